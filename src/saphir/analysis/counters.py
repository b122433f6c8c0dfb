"""Counters: the parameters of a loop's header that go up or down by the same amount each time.

Whether a counter can wrap decides whether it may be widened. Signed arithmetic says so with a
flag. For `for (unsigned i = 0; i < n; i++)` the proof is that a counter which goes up by one can
wrap only from the largest value, and that neither its start nor a value below `n` is that.
"""

from __future__ import annotations

from saphir.analysis.dominators import Dominators
from saphir.analysis.loops import Loop
from saphir.ir import ops
from saphir.ir.graph import Block, Edge, Value, const
from saphir.ir.ops import Op

_GUARDS_SEARCHED = 12


class Counter:
    """`param` begins as `start`, and each back edge passes `next`: `param` plus or minus `stride`.

    A counter is exact, read as signed or as unsigned, if `next` never wraps where it is computed.
    """

    __slots__ = ("_exact_signed", "_exact_unsigned", "next", "param", "start", "stride")

    def __init__(self, param: Value, start: Value, next: Value, stride: Value) -> None:
        self.param = param
        self.start = start
        self.next = next
        self.stride = stride
        self._exact_signed = False
        self._exact_unsigned = False

    def is_exact(self, signed: bool) -> bool:
        return self._exact_signed if signed else self._exact_unsigned

    def stride_is_signed(self, signed: bool) -> bool:
        """A constant stride has a sign even on an unsigned counter, which may count down."""
        return signed or self.stride.op is ops.CONST

    def constant_step(self) -> int | None:
        if self.stride.op is not ops.CONST:
            return None
        stride = self.stride.type.signed(self.stride.aux)
        return -stride if self.next.op is ops.SUB else stride


def find_counter(param: Value, loop: Loop, dominators: Dominators) -> Counter | None:
    next = loop.back_edges[0].args[param.aux]
    stride = stride_of(param, next)
    if stride is None or not loop.is_invariant(stride):
        return None
    entry = entry_edge(loop)
    if entry is None or any(edge.args[param.aux] is not next for edge in loop.back_edges):
        return None
    counter = Counter(param, entry.args[param.aux], next, stride)
    counter._exact_signed = bool(next.flags & ops.NSW) or (
        param.type.is_int and _stops_short(counter, True, loop, dominators)
    )
    counter._exact_unsigned = _is_exact_unsigned(counter) or _stops_short(
        counter, False, loop, dominators
    )
    return counter


def entry_edge(loop: Loop) -> Edge | None:
    """Return the edge into a loop, if there is only one."""
    entries = loop.entry_edges()
    return entries[0] if len(entries) == 1 else None


def stride_of(param: Value, next: Value) -> Value | None:
    """If `next` adds something to `param` or subtracts it, return that."""
    op = next.op
    if (op is ops.ADD or op is ops.SUB or op is ops.PTRADD) and next.args[0] is param:
        return next.args[1]
    return next.args[0] if op is ops.ADD and next.args[1] is param else None


def comparison_on(edge: Edge) -> tuple[Op, Value, Value] | None:
    """Return the comparison of integers or pointers that is true when this edge is taken."""
    branch = edge.source.terminator
    if branch.op is not ops.BRANCH or branch.args[0].op.shape != "int_compare":
        return None
    test = branch.args[0]
    if edge is edge.source.succs[0]:
        return test.op, test.args[0], test.args[1]
    return ops.NEGATED[test.op], test.args[1], test.args[0]


def _is_exact_unsigned(counter: Counter) -> bool:
    next, stride, start = counter.next, counter.stride, counter.start
    if next.op is ops.PTRADD:
        return True  # No object wraps around the address space.
    if stride.op is not ops.CONST:
        return bool(next.flags & ops.NUW)
    if stride.type.signed(stride.aux) < 0:
        return False
    rises_from_zero = next.op is ops.ADD and start.op is ops.CONST
    rises_from_zero = rises_from_zero and start.type.signed(start.aux) >= 0
    return bool(next.flags & ops.NUW) or (rises_from_zero and counter.is_exact(True))


def _stops_short(counter: Counter, signed: bool, loop: Loop, dominators: Dominators) -> bool:
    """Do the tests on the way into the header keep the counter away from where it would wrap?"""
    step = counter.constant_step()
    test = comparison_on(loop.back_edges[0])
    entry = entry_edge(loop)
    if not step or test is None or entry is None or len(loop.back_edges) > 1:
        return False
    op, left, right = test
    tested, limit = (left, right) if step > 0 else (right, left)
    if op is ops.NE and loop.is_invariant(tested):
        tested, limit = limit, tested
    start, type = counter.start, counter.param.type
    less = ops.SLT if signed else ops.ULT
    if op is not less and op is not ops.NE:
        return False
    if tested is not counter.next and tested is not counter.param:
        return False

    # Flipping bits turns the four cases into one: unsigned, and counting up.
    flip = (1 << (type.bits - 1) if signed else 0) ^ (type.mask if step < 0 else 0)
    if start.op is ops.CONST and limit.op is ops.CONST:
        first: int = start.aux ^ flip
        bound: int = limit.aux ^ flip
        if op is ops.NE and ((bound - first) % step or bound <= first):
            return False
        highest = bound if op is ops.NE else max(first + abs(step), bound - 1 + abs(step))
        return highest + (abs(step) if tested is counter.param else 0) <= type.mask
    if abs(step) != 1 or tested is not counter.next:
        return False
    if op is less and start.op is ops.CONST:
        return bool(start.aux ^ flip != type.mask)
    if not loop.is_invariant(limit):
        return False
    guards = guards_of(entry, dominators)
    if ((less, start, limit) if step > 0 else (less, limit, start)) in guards:
        return True
    # Where one of the two is the first value of the range, "differs" says as much as "is less".
    lowest, highest_value = const(type, flip), const(type, flip ^ type.mask)
    differ = (ops.NE, start, limit) in guards or (ops.NE, limit, start) in guards
    return differ and (start is lowest or limit is highest_value)


def guards_of(entry: Edge, dominators: Dominators) -> list[tuple[Op, Value, Value] | None]:
    """List some comparisons that are true whenever a loop is entered."""
    guards = [comparison_on(entry)]
    block: Block | None = entry.source
    for _ in range(_GUARDS_SEARCHED):
        if block is None:
            break
        if len(block.preds) == 1:
            guards.append(comparison_on(block.preds[0]))
        block = dominators.idom[block.id]
    return guards
