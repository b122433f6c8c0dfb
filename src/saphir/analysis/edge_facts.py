"""What is known about a block's values when control enters it by one particular edge."""

from __future__ import annotations

from saphir.ir import ops
from saphir.ir.graph import Edge, Value, const
from saphir.ir.ops import Op
from saphir.ir.semantics import Undefined, evaluate

_LONGEST_PATH = 4  # How many blocks back to look for tests.
_DEEPEST_EXPRESSION = 3


class EdgeFacts:
    """Combines the edge's arguments with the tests on the only path to it.

    The target must not dominate the source: a test of its values would be of an earlier visit.
    """

    __slots__ = ("_edge", "_known", "_tests")

    def __init__(self, edge: Edge) -> None:
        self._edge = edge
        self._known: dict[Value, int] = {}
        self._tests: list[tuple[Op, Value, Value]] = []  # Integer comparisons that hold.
        for _ in range(_LONGEST_PATH):
            source = edge.source
            test = source.terminator
            if test.op is ops.BRANCH:
                self._learn(test.args[0], edge is source.succs[0])
            elif test.op is ops.SWITCH and len(source.succs) <= 64 and edge is not source.succs[0]:
                self._known[test.args[0]] = test.aux[source.succs.index(edge) - 1]
            if len(source.preds) != 1:
                break
            edge = source.preds[0]

    def _learn(self, condition: Value, holds: bool) -> None:
        self._known[condition] = int(holds)
        op = condition.op
        if op.shape == "int_compare":
            left, right = condition.args
            test = (op, left, right) if holds else (ops.NEGATED[op], right, left)
            self._tests.append(test)
            if test[0] is ops.EQ and right.op is ops.CONST:
                self._known[left] = right.aux

    def constant(self, value: Value) -> int | None:
        """Return the pattern that a scalar has in the edge's target, if the edge decides it."""
        result = self._resolve(value, _DEEPEST_EXPRESSION)
        pattern: int | None = result.aux if result.op is ops.CONST else None
        return pattern

    def _resolve(self, value: Value, depth: int) -> Value:
        """Return a constant, or else the best name that the edge's source has for the value."""
        if value.op is ops.PARAM and value.block is self._edge.target:
            value = self._edge.args[value.aux]
        if value.id < 0:
            return value
        if value in self._known:
            return const(value.type, self._known[value])
        op = value.op
        if not depth or not op.is_pure or value.type.is_vector or value.args[-1].type.is_vector:
            return value
        args = [self._resolve(arg, depth - 1) for arg in value.args]
        if all(arg.op is ops.CONST for arg in args):
            try:
                patterns = [arg.aux for arg in args]
                return const(value.type, evaluate(op, value.type, args[-1].type, patterns))
            except Undefined:
                return value
        if op.shape == "int_compare":
            left, right = args
            for test in self._tests:
                if _implies(test, (op, left, right)):
                    return const(value.type, 1)
                if _implies(test, (ops.NEGATED[op], right, left)):
                    return const(value.type, 0)
            if left.op is ops.SLOT and right.op is ops.CONST and not right.aux and op.commutative:
                return const(value.type, op is ops.NE)
        return value


def _implies(fact: tuple[Op, Value, Value], claim: tuple[Op, Value, Value]) -> bool:
    op, left, right = fact
    if claim == fact or (op.commutative and claim == (op, right, left)):
        return True
    if claim[1:] == (left, right) and (op, claim[0]) in ((ops.SLT, ops.SLE), (ops.ULT, ops.ULE)):
        return True
    known, wanted = _as_interval(*fact), _as_interval(*claim)
    if known is None or wanted is None or known[0] is not wanted[0]:
        return False
    return ((known[1] - wanted[1]) & left.type.mask) + known[2] <= wanted[2]


def _as_interval(op: Op, left: Value, right: Value) -> tuple[Value, int, int] | None:
    """Read a comparison with a constant as (value, first, count), which may wrap around."""
    total = left.type.mask + 1
    if right.op is not ops.CONST:
        opposite = _as_interval(ops.NEGATED[op], right, left) if left.op is ops.CONST else None
        return opposite and (right, opposite[1] + opposite[2], total - opposite[2])
    if op is ops.EQ:
        return left, right.aux, 1
    if op is ops.NE:
        return left, right.aux + 1, total - 1
    lowest = total // 2 if op is ops.SLT or op is ops.SLE else 0
    return left, lowest, (right.aux - lowest) % total + (op is ops.SLE or op is ops.ULE)
