"""The vectorizer's own picture of one iteration: a graph of scalar operations, without branches.

Legality and planning rewrite nodes freely, since the function itself does not know of them. A
pointer is an i64 here, and an integer knows its range.
"""

from __future__ import annotations

from saphir.analysis.bits import possible_ones
from saphir.ir import ops
from saphir.ir.graph import FALSE, TRUE, Value, const
from saphir.ir.ops import Op
from saphir.ir.types import I1, I64, Type

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

# The kinds of node, with their `args` and their `aux`.
INVARIANT = "invariant"  # aux: the Value, which may be wider than the node.
INDUCTION = "induction"  # aux: the Recurrence, likewise.
COMPUTE = "compute"  # The operands of `op`.
CALL = "call"  # The arguments of a mathematical function.
LOAD = "load"  # A mask, then the index if there is one. aux: the Stream.
STORE = "store"  # A mask, the value, then the index if there is one. aux: the Stream.
STORE_GROUP = "store group"  # The values of neighbouring members. aux: their Streams.
EXIT = "exit"  # The mask of those who leave the loop early.
CARRIED = "carried"  # aux: a Variable whose way from one iteration to the next is not yet known.
PREVIOUS = "previous"  # The value that the iteration before had. aux: the Variable.
LAST = "last"  # The value that the last iteration leaves. aux: the Variable.
REDUCTION = "reduction"  # What `op` combines with the Variable in aux.
GROUPED_SUM = "grouped sum"  # The operands of `op`, whose results are added to the Variable in aux.
SCAN = "scan"  # Like a reduction, but each iteration sees the result so far.
SELECTION = "selection"  # A key or a mask, then values to keep. aux: the Selection.
ENTER = "enter"  # The start of the inner loop.
PHI = "phi"  # The ENTER, and what the parameter of the inner loop that is its origin starts as.
REPEAT = "repeat"  # Each PHI, then its next value. aux: the last iteration of the inner loop.

RESIZING = frozenset([ops.ZEXT, ops.SEXT, ops.TRUNC])
ORDERED = frozenset([ops.SMIN, ops.SMAX, ops.UMIN, ops.UMAX])
UNSIGNED = {ops.SLT: ops.ULT, ops.SLE: ops.ULE, ops.SMIN: ops.UMIN, ops.SMAX: ops.UMAX}


class Refusal(Exception):
    """Its message completes the sentence "loop not vectorized: ..."."""


class Node:
    """`origin` is the value that it stands for, which gives its place in the body and its line.

    An integer, read with its sign, lies between `low` and `high`. A node is replaced by setting
    `forward`, which the next `walk` applies.
    """

    __slots__ = ("args", "aux", "flags", "forward", "high", "kind", "low", "op", "origin", "type")

    def __init__(
        self,
        kind: str,
        type: Type,
        args: list[Node],
        origin: Value,
        aux: Any = None,
        op: Op = ops.CONST,
        flags: int = 0,
    ) -> None:
        self.kind = kind
        self.type = type
        self.args = args
        self.origin = origin
        self.aux = aux
        self.op = op
        self.flags = flags
        self.forward: Node | None = None
        self.high = type.mask >> 1
        self.low = -self.high - 1

    def bound(self, low: int, high: int) -> Node:
        """Record the range that the node would have if it did not wrap."""
        if self.low <= low and high <= self.high:
            self.low, self.high = low, high
        return self

    def fits(self, bits: int, signed: bool) -> bool:
        lowest = -(1 << (bits - 1)) if signed else 0
        return lowest <= self.low and self.high < lowest + (1 << bits)

    def number(self) -> int | None:
        """Return the value of an integer constant."""
        is_number = self.kind == INVARIANT and self.type.is_int and self.low == self.high
        return self.low if is_number else None

    def does(self, *opcodes: Op) -> bool:
        return self.kind == COMPUTE and self.op in opcodes

    def resolved(self) -> Node:
        node = self
        while node.forward is not None:
            node = node.forward
        return node


def lane_of(type: Type) -> Type:
    return I64 if type.is_pointer else type


def describe(value: Value) -> str:
    """Name an instruction for a remark."""
    if value.op is ops.PARAM:
        return "a variable"
    line = "" if value.location is None else f" on line {value.location.resolve()[1]}"
    return f"the {value.op}{line}"


def invariant(value: Value, type: Type | None = None) -> Node:
    node = Node(INVARIANT, type or lane_of(value.type), [], value, value)
    if not value.type.is_int:
        return node
    if value.op is ops.CONST:
        signed = node.type.signed(value.aux & node.type.mask)
        return node.bound(signed, signed)
    if value.op is ops.SEXT:
        half = 1 << (value.args[0].type.bits - 1)
        return node.bound(-half, half - 1)
    return node.bound(0, possible_ones(value))


def constant(type: Type, pattern: int) -> Node:
    if type is I1:
        return ALWAYS if pattern else NEVER
    return invariant(const(type, pattern))


ALWAYS = invariant(TRUE)
NEVER = invariant(FALSE)


def compute(op: Op, type: Type, args: list[Node], origin: Value, flags: int = 0) -> Node:
    return tightened(Node(COMPUTE, type, args, origin, None, op, flags))


def tightened(node: Node) -> Node:
    """Give an operation the range that its operands now allow, if that is smaller."""
    if node.kind == COMPUTE and node.type.is_int and node.args[-1].type.is_int:
        span = _range_of(node.op, node.args)
        if span is not None:
            half = 1 << (node.type.bits - 1)
            if -half <= span[0] and span[1] < half:
                node.low, node.high = max(node.low, span[0]), min(node.high, span[1])
    return node


def binary(op: Op, left: Node, right: Node | int, origin: Value, flags: int = 0) -> Node:
    operand = constant(left.type, right) if isinstance(right, int) else right
    type = I1 if op.shape.endswith("compare") else left.type
    return compute(op, type, [left, operand], origin, flags)


def resize(node: Node, type: Type, signed: bool) -> Node:
    """Extend or truncate an integer, undoing earlier conversions where that is the same."""
    origin = node.origin
    if type.bits < node.type.bits:
        while node.does(*RESIZING) and node.type.bits > type.bits:
            signed = node.op is ops.SEXT
            node = node.args[0]
    elif node.does(ops.ZEXT) or (signed and node.does(ops.SEXT)):
        node, signed = node.args[0], node.op is ops.SEXT
    if node.type is type:
        return node
    number = node.number()
    if number is not None and type is not I1:
        return constant(type, number if signed else number & node.type.mask)
    if type.bits > node.type.bits:
        return compute(ops.SEXT if signed else ops.ZEXT, type, [node], origin)
    if node.kind in (INVARIANT, INDUCTION) and type is not I1:
        return Node(node.kind, type, [], origin, node.aux).bound(node.low, node.high)
    return compute(ops.TRUNC, type, [node], origin)


def negation(mask: Node) -> Node:
    if mask is ALWAYS or mask is NEVER:
        return NEVER if mask is ALWAYS else ALWAYS
    return mask.args[0] if is_negation(mask) else binary(ops.XOR, mask, ALWAYS, mask.origin)


def is_negation(mask: Node) -> bool:
    return mask.does(ops.XOR) and mask.args[1] is ALWAYS


def both(a: Node, b: Node) -> Node:
    if a is ALWAYS or b is NEVER:
        return b
    return a if b is ALWAYS or a is NEVER else binary(ops.AND, a, b, b.origin)


def either(a: Node, b: Node) -> Node:
    if a is NEVER or b is ALWAYS:
        return b
    return a if b is NEVER or a is ALWAYS else binary(ops.OR, a, b, b.origin)


def select(mask: Node, a: Node, b: Node, origin: Value) -> Node:
    if is_negation(mask):
        mask, a, b = mask.args[0], b, a
    if mask is ALWAYS or a is b:
        return a
    if mask is NEVER:
        return b
    if a.type is I1:
        return either(both(mask, a), both(negation(mask), b))
    if mask.kind == COMPUTE and mask.args in ([a, b], [b, a]):
        smaller = mask.args[0] is a
        if mask.op is ops.FLT or (mask.op is ops.FLE and mask.flags & ops.FINITE):
            return binary(ops.FMIN if smaller else ops.FMAX, a, b, origin, mask.flags)
        if mask.op is ops.SLT or mask.op is ops.SLE:
            return binary(ops.SMIN if smaller else ops.SMAX, a, b, origin)
        if mask.op is ops.ULT or mask.op is ops.ULE:
            return binary(ops.UMIN if smaller else ops.UMAX, a, b, origin)
    return compute(ops.SELECT, a.type, [mask, a, b], origin)


def walk(roots: Iterable[Node], after: dict[Node, list[Node]] | None = None) -> list[Node]:
    """List what the roots need, each node behind its operands and behind those that `after` names.

    A cycle is a value that needs itself from the iteration before, which lanes cannot give.
    """
    order: list[Node] = []
    finished: dict[Node, bool] = {}
    work = [(root.resolved(), False) for root in roots][::-1]
    while work:
        node, is_ready = work.pop()
        if is_ready:
            finished[node] = True
            order.append(node)
        elif node not in finished:
            finished[node] = False
            if node.args:
                node.args = [arg.resolved() for arg in node.args]
            work.append((node, True))
            needed = node.args if after is None else [*after.get(node, ()), *node.args]
            work += [(other, False) for other in reversed(needed)]
        elif not finished[node]:
            path = [other for other, is_open in work if is_open]
            raise Refusal(_explain_cycle(path[path.index(node) :]))
    return order


def _explain_cycle(cycle: list[Node]) -> str:
    loads = [node.origin for node in cycle if node.kind == LOAD]
    stores = [node.origin for node in cycle if node.kind in (STORE, STORE_GROUP)]
    if stores and any(node.kind == EXIT for node in cycle):
        return f"whether it leaves early depends on {describe(stores[0])}"
    if loads and stores:
        return f"{describe(loads[0])} depends on {describe(stores[0])} of an earlier iteration"
    origins = [node.origin for node in cycle if node.origin.op is not ops.PARAM]
    user = describe(origins[0]) if origins else "a variable"
    return f"{user} needs its own result from the iteration before"


def _range_of(op: Op, args: list[Node]) -> tuple[int, int] | None:
    a, b = args[-2 if len(args) > 1 else 0], args[-1]
    natural = a.low >= 0 and b.low >= 0
    count = b.number()
    if op is ops.ZEXT and not natural:
        return 0, a.type.mask
    if op in RESIZING or op is ops.SELECT:
        return min(a.low, b.low), max(a.high, b.high)
    if op is ops.ADD:
        return a.low + b.low, a.high + b.high
    if op is ops.SUB:
        return a.low - b.high, a.high - b.low
    if op is ops.MUL or op is ops.SMULH or (op is ops.UMULH and natural):
        shift = 0 if op is ops.MUL else a.type.bits
        corners = [x * y >> shift for x in (a.low, a.high) for y in (b.low, b.high)]
        return min(corners), max(corners)
    if op is ops.ABS:
        return 0, max(-a.low, a.high)
    if op is ops.SMIN or (op is ops.UMIN and natural):
        return min(a.low, b.low), min(a.high, b.high)
    if op is ops.SMAX or (op is ops.UMAX and natural):
        return max(a.low, b.low), max(a.high, b.high)
    if (op is ops.AND or op is ops.UMIN) and (a.low >= 0 or b.low >= 0):
        return 0, min([node.high for node in args if node.low >= 0])
    if (op is ops.OR or op is ops.XOR) and natural:
        return 0, (1 << max(a.high, b.high).bit_length()) - 1
    if count is None or not 0 <= count < a.type.bits:
        return None
    if op is ops.SHL:
        return a.low << count, a.high << count
    if op is ops.ASHR or (op is ops.LSHR and a.low >= 0):
        return a.low >> count, a.high >> count
    return (0, a.type.mask >> count) if op is ops.LSHR else None
