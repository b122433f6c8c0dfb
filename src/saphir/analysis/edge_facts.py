"""What is known about a block's values when control enters it by one particular edge.

Over a back edge, one name stands for two values: that of the iteration that ends, and that of the
next. So values are resolved either *before* the edge or *after* it, and only the former have facts.
"""

from __future__ import annotations

from saphir.ir import ops
from saphir.ir.graph import Block, Edge, Value, const
from saphir.ir.module import is_object
from saphir.ir.ops import Op
from saphir.ir.semantics import Undefined, evaluate

_LONGEST_CLIMB = 8  # How many dominators to search for tests.
_LARGEST_SWITCH = 64
_MOST_EXCLUDED = 8
_DEEPEST_EXPRESSION = 3


class EdgeFacts:
    """Combines the edge's arguments with the outcomes of the tests that dominate it."""

    __slots__ = ("_edge", "_known", "_tests")

    def __init__(self, edge: Edge, idom: list[Block | None]) -> None:
        self._edge = edge
        self._known: dict[Value, Value] = {}
        self._tests: list[tuple[Op, Value, Value]] = []  # Integer comparisons that hold.
        self._learn(edge)
        block: Block | None = edge.source
        for _ in range(_LONGEST_CLIMB):
            if block is None:
                break
            if len(block.preds) == 1:
                self._learn(block.preds[0])
            block = idom[block.id]

    def constant(self, value: Value, steps: list[Value]) -> int | None:
        """Return the pattern of a scalar of the target, after `steps` have been applied to it.

        Each step is a pure instruction, whose one operand that is no constant takes the result so
        far. `value` must be available at the end of the target.
        """
        result = self._after(value, _DEEPEST_EXPRESSION)
        for step in steps:
            if result is None:
                break
            args = [arg if arg.op is ops.CONST else result for arg in step.args]
            folded = self._fold(step, args)
            # With its own operands, a step is a value about which there may be facts.
            result = folded or (self._known.get(step, step) if args == step.args else None)
        pattern: int | None = result.aux if result is not None and result.op is ops.CONST else None
        return pattern

    def _learn(self, edge: Edge) -> None:
        succs, test = edge.source.succs, edge.source.terminator
        if test.op is ops.BRANCH:
            self._learn_condition(test.args[0], edge is succs[0], _DEEPEST_EXPRESSION)
        elif test.op is ops.SWITCH and len(succs) <= _LARGEST_SWITCH:
            value = test.args[0]
            if edge is not succs[0]:
                self._learn_constant(value, const(value.type, test.aux[succs.index(edge) - 1]))
            elif len(test.aux) <= _MOST_EXCLUDED:
                self._tests += [(ops.NE, value, const(value.type, case)) for case in test.aux]

    def _learn_condition(self, condition: Value, holds: bool, depth: int) -> None:
        self._known[condition] = const(condition.type, holds)
        op = condition.op
        if op.shape == "int_compare":
            left, right = condition.args
            test = (op, left, right) if holds else (ops.NEGATED[op], right, left)
            self._tests.append(test)
            if test[0] is ops.EQ and right.op is ops.CONST:
                self._learn_constant(left, right)
        elif depth and op is (ops.AND if holds else ops.OR):
            for arg in condition.args:
                self._learn_condition(arg, holds, depth - 1)

    def _learn_constant(self, value: Value, constant: Value) -> None:
        self._known[value] = constant
        if value.op is ops.ZEXT or value.op is ops.SEXT:
            self._known[value.args[0]] = const(value.args[0].type, constant.aux)

    def _after(self, value: Value, depth: int) -> Value | None:
        """Return a constant, or the name that the value had before the edge, if it had one."""
        if value.block is not self._edge.target:
            return self._before(value, depth)
        if value.op is ops.PARAM:
            return self._before(self._edge.args[value.aux], depth)
        if not depth or not is_foldable(value):
            return None
        args = [found for arg in value.args if (found := self._after(arg, depth - 1)) is not None]
        return self._fold(value, args) if len(args) == len(value.args) else None

    def _before(self, value: Value, depth: int) -> Value:
        """Return a constant, or else the value itself."""
        if value.id < 0:
            return value
        if value in self._known:
            return self._known[value]
        if not depth or not is_foldable(value):
            return value
        return self._fold(value, [self._before(arg, depth - 1) for arg in value.args]) or value

    def _fold(self, value: Value, args: list[Value]) -> Value | None:
        """Return the constant that an instruction yields with these operands, if they decide it."""
        op = value.op
        if all(arg.op is ops.CONST for arg in args):
            try:
                patterns = [arg.aux for arg in args]
                return const(value.type, evaluate(op, value.type, args[-1].type, patterns))
            except Undefined:
                return None
        if op.shape == "int_compare":
            left, right = args
            for test in self._tests:
                if _implies(test, (op, left, right)):
                    return const(value.type, 1)
                if _implies(test, (ops.NEGATED[op], right, left)):
                    return const(value.type, 0)
            if op.commutative and right.op is ops.CONST and not right.aux and is_object(left):
                return const(value.type, op is ops.NE)
        elif op is ops.AND or op is ops.OR:
            absorbing = const(value.type, 0 if op is ops.AND else -1)
            return absorbing if absorbing in args else None
        return None


def is_foldable(value: Value) -> bool:
    """Is this a pure instruction on scalars?"""
    if not value.op.is_pure or not value.args:
        return False
    return not (value.type.is_vector or value.args[-1].type.is_vector)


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
