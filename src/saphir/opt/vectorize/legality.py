"""Whether a loop has a shape that can be vectorized, and what its parts are."""

from __future__ import annotations

from saphir.analysis.loops import Loop
from saphir.analysis.manager import Analyses
from saphir.analysis.scev import Evolution, Recurrence
from saphir.analysis.sums import Sum
from saphir.analysis.trip_count import trip_count
from saphir.ir import ops
from saphir.ir.graph import Edge, Value
from saphir.ir.module import direct_callee
from saphir.ir.ops import Op
from saphir.ir.types import I1
from saphir.transform.loop_forms import outside_users

_LARGEST_BODY = 400
_MOST_STREAMS = 64

# The low bits of these depend only on the low bits of their operands.
_WRAPPING = frozenset([ops.ADD, ops.MUL, ops.AND, ops.OR, ops.XOR])
_REDUCING = _WRAPPING | {ops.SMIN, ops.SMAX, ops.UMIN, ops.UMAX}
RESIZING = frozenset([ops.ZEXT, ops.SEXT, ops.TRUNC])


class Refusal(Exception):
    """Its message completes the sentence "loop not vectorized: ..."."""


class Stream:
    """A load or store of `size` bytes at `base` + k × `step`. The step is ±`size`, or else 0."""

    __slots__ = ("access", "base", "size", "step")

    def __init__(self, access: Value, size: int, base: Sum, step: int) -> None:
        self.access = access
        self.size = size
        self.base = base
        self.step = step


class Reduction:
    """Each iteration combines `param` with other values by `op`, and passes on `result`."""

    __slots__ = ("op", "param", "result")

    def __init__(self, param: Value, op: Op, result: Value) -> None:
        self.param = param
        self.op = op
        self.result = result


class Candidate:
    """A counted loop of one block. The constructor raises `Refusal` for any other.

    The scalar loop gets through iteration `last`. Vector code may run only if a ≤ b, without sign,
    for each pair (a, b) of `provisos`.
    """

    __slots__ = (
        "body",
        "direction",
        "escaping",
        "evolution",
        "exit",
        "last",
        "loop",
        "provisos",
        "reductions",
        "streams",
    )

    def __init__(self, loop: Loop, analyses: Analyses) -> None:
        self.loop = loop
        self.exit = _only_exit(loop)
        self.body = loop.header.instructions()[:-1]
        if len(self.body) > _LARGEST_BODY:
            raise Refusal("it is too large")
        for value in self.body:
            _check_instruction(value)

        self.evolution = Evolution(loop, analyses)
        count = trip_count(self.evolution, self.exit)
        if count is None:
            raise Refusal("the number of iterations is not known when it starts")
        self.last = count.last
        self.provisos = count.provisos

        params = loop.header.params
        self.reductions = {p: _reduction(p, loop) for p in params if self.induction(p) is None}
        self.streams = {value: self._stream(value) for value in self.body if _is_access(value)}
        if len(self.streams) > _MOST_STREAMS:
            raise Refusal("it has too many loads and stores")
        steps = [stream.step for stream in self.streams.values()]
        self.direction = -1 if any(step < 0 for step in steps) else 1
        if any(step * self.direction < 0 for step in steps):
            raise Refusal("it goes up through one array and down through another")
        self.escaping = [value for value in (*params, *self.body) if outside_users(loop, value)]

    def induction(self, value: Value) -> Recurrence | None:
        """Return the recurrence of a value, if it holds in every iteration."""
        recurrence = self.evolution.recurrence(value)
        return None if recurrence is None or recurrence.horizons else recurrence

    def is_uniform(self, value: Value) -> bool:
        """Is this an invariant? Hoisting leaves some in the loop, such as comparisons."""
        if self.loop.is_invariant(value):
            return True
        return value.op.is_pure and all(self.loop.is_invariant(arg) for arg in value.args)

    def needs_scalar_end(self) -> bool:
        """Is a value used afterwards that only running the last iteration on its own can give?"""
        results = {reduction.result for reduction in self.reductions.values()}
        return any(v not in results and self.induction(v) is None for v in self.escaping)

    def vector_trips(self) -> Sum:
        """Return how many iterations vector code may take. 2^64 reads as 0, which is safe."""
        return self.last if self.needs_scalar_end() else self.last.offset(1)

    def _stream(self, access: Value) -> Stream:
        size = access.type.size or access.args[1].type.size
        recurrence = self.evolution.recurrence(access.args[0])
        if recurrence is None:
            raise Refusal(f"the address of {describe(access)} does not advance by a fixed step")
        step = recurrence.step.constant
        if recurrence.step.terms or abs(step) not in (0, size):
            raise Refusal(f"{describe(access)} skips elements")
        if step == 0 and access.op is ops.STORE:
            raise Refusal(f"{describe(access)} writes the same place in every iteration")
        self.provisos += [(self.last, horizon) for horizon in recurrence.horizons]
        return Stream(access, size, recurrence.base, step)


def describe(value: Value) -> str:
    """Name an instruction for a remark."""
    line = "" if value.location is None else f" on line {value.location.resolve()[1]}"
    return f"the {value.op}{line}"


def _is_access(value: Value) -> bool:
    return value.op is ops.LOAD or value.op is ops.STORE


def _only_exit(loop: Loop) -> Edge:
    if loop.children:
        raise Refusal("it contains another loop")
    exits = loop.exit_edges()
    if len(exits) != 1:
        raise Refusal("it has more than one exit" if exits else "it never ends")
    if len(loop.own_blocks) > 1 or loop.header.terminator.op is not ops.BRANCH:
        raise Refusal("it has branches that could not be turned into selects")
    return exits[0]


def _check_instruction(value: Value) -> None:
    if value.op is ops.CALL:
        callee = direct_callee(value)
        raise Refusal("it calls a function" if callee is None else f"it calls '{callee.name}'")
    if not (value.op.is_pure or _is_access(value)):
        raise Refusal(f"{describe(value)} must run once in each iteration")
    if value.type.is_vector or any(arg.type.is_vector for arg in value.args):
        raise Refusal("it works on vectors already")


def _reduction(param: Value, loop: Loop) -> Reduction:
    """Check that all that depends on a parameter only adds to it, in some sense of adding."""
    if param.type is I1:
        raise Refusal("a truth value passes from one iteration to the next")
    back = loop.back_edges[0]
    chain = {param: None}
    combining: set[Op] = set()
    resized = False
    value = loop.header.first
    while value is not None:
        linked = [arg in chain for arg in value.args]
        op = value.op
        if any(linked):
            if op.shape in ("float_binary", "float_ternary"):
                raise Refusal("a floating-point reduction would round differently in lanes")
            if op is ops.SELECT and linked == [False, True, True]:
                pass
            elif op in RESIZING and value.type.bits >= param.type.bits:
                resized = True
            elif op is ops.SUB and linked == [True, False]:
                combining.add(ops.ADD)
            elif op in _REDUCING and not all(linked):
                combining.add(op)
            else:
                raise Refusal(f"{describe(value)} needs a value from the iteration before")
            chain[value] = None
        value = value.next

    passed = [index for index, arg in enumerate(back.args) if arg in chain]
    if passed != [param.aux] or len(combining) != 1 or (resized and not combining <= _WRAPPING):
        raise Refusal("a value passes from one iteration to the next, and is not a reduction")
    return Reduction(param, combining.pop(), back.args[param.aux])
