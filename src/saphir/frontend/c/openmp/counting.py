"""How often a canonical loop runs, and what its variable is in each iteration."""

from __future__ import annotations

from saphir.frontend.c import tree
from saphir.frontend.c.lowering import arithmetic, expressions
from saphir.frontend.c.lowering.state import Lowering
from saphir.frontend.c.openmp.constructs import Level
from saphir.frontend.c.tree import Expr
from saphir.frontend.c.types import CType, PointerType
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Value, const
from saphir.ir.types import I64, PTR


class Counter:
    """A variable that goes from `start` by `step`, which for a pointer is in bytes."""

    __slots__ = ("start", "step")

    def __init__(self, f: Lowering, type: CType, start: Value, step: Expr) -> None:
        self.start = start
        amount = expressions.value(f, step)
        if isinstance(type, PointerType):
            stride = arithmetic.size_of(f, type.target) if type.target.is_complete() else None
            self.step = f.builder.binary(ops.MUL, amount, stride) if stride else amount
        else:
            self.step = f.builder.resize(amount, type.ir, step.type.signed)

    def at(self, builder: Builder, index: Value) -> Value:
        distance = builder.binary(ops.MUL, builder.resize(index, self.step.type, False), self.step)
        return builder.binary(
            ops.PTRADD if self.start.type is PTR else ops.ADD, self.start, distance
        )


def count(f: Lowering, level: Level) -> tuple[Counter, Value]:
    """Evaluate a loop's header. Nothing here overflows, even if the ends are far apart."""
    builder, type, compared = f.builder, level.variable.type, level.limit.type
    counter = Counter(f, type, expressions.value(f, level.start), level.step)
    limit = expressions.value(f, level.limit)
    builder.location = level.token
    forwards = counter.step
    backwards = builder.binary(ops.SUB, const(forwards.type, 0), forwards)
    if level.is_subtracted:
        counter.step, forwards, backwards = backwards, backwards, forwards

    start = arithmetic.convert(builder, counter.start, type, compared)
    runs = arithmetic.compare(builder, level.operator, compared, start, limit)
    if start.type is PTR:
        start, limit = [builder.convert(ops.PTRTOINT, I64, end) for end in (start, limit)]
    low, high, pace = (
        (start, limit, forwards) if "<" in level.operator else (limit, start, backwards)
    )
    distance = builder.resize(builder.binary(ops.SUB, high, low), I64, False)
    if "=" not in level.operator:
        distance = builder.binary_const(ops.SUB, distance, 1)
    pace = builder.binary_const(ops.UMAX, builder.resize(pace, I64, False), 1)
    trips = builder.binary_const(ops.ADD, builder.binary(ops.UDIV, distance, pace), 1)
    return counter, builder.select(runs, trips, const(I64, 0))


def is_plain(expr: Expr) -> bool:
    """Is this harmless arithmetic on variables, which anyone may evaluate once more?"""
    if isinstance(expr, tree.Binary):
        is_safe = expr.operator in "+-*&|^" or isinstance(expr.right, tree.Constant)
        return is_safe and is_plain(expr.left) and is_plain(expr.right)
    if isinstance(expr, (tree.Cast, tree.Unary)):
        return is_plain(expr.operand)
    return isinstance(expr, (tree.Constant, tree.Name))
