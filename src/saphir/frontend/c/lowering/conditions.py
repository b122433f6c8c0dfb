"""Expressions for their truth: as branches, or as an `i1`."""

from __future__ import annotations

from saphir.frontend.c import constants, tree
from saphir.frontend.c.lowering import arithmetic, expressions
from saphir.frontend.c.lowering.state import Lowering
from saphir.frontend.c.tokens import Token
from saphir.frontend.c.tree import Expr
from saphir.frontend.c.types import BOOL
from saphir.ir import ops
from saphir.ir.graph import FALSE, TRUE, Block, Value
from saphir.ir.types import I1

_BOOLEANS = (tree.Comparison, tree.Logical, tree.Not)


def branch(
    f: Lowering,
    expr: Expr,
    if_true: Block,
    if_false: Block,
    token: Token,
    cold: Block | None = None,
) -> None:
    """End the block with branches located at `token`. Edges into `cold` are unlikely."""
    expr, is_negated = _tested(expr)
    if is_negated:
        if_true, if_false = if_false, if_true
    if isinstance(expr, tree.Query):
        f.jump(if_true if expressions.value(f, expr).aux else if_false)
    elif isinstance(expr, tree.Constant):
        f.jump(if_true if constants.is_true(expr.type, expr.value) else if_false)
    elif isinstance(expr, tree.Logical):
        for operand in expr.operands[:-1]:
            undecided = f.function.new_block()
            if expr.operator == "&&":
                branch(f, operand, undecided, if_false, token, cold)
            else:
                branch(f, operand, if_true, undecided, token, cold)
            f.resume(undecided)
        branch(f, expr.operands[-1], if_true, if_false, token, cold)
    elif isinstance(expr, tree.Comma):
        for effect in expr.effects:
            expressions.discard(f, effect)
        branch(f, expr.last, if_true, if_false, token, cold)
    elif isinstance(expr, tree.Conditional) and expr.if_true is not None:
        if isinstance(expr.condition, tree.Query):  # The arms may share their operands.
            arm = expr.if_true if expressions.value(f, expr.condition).aux else expr.if_false
            branch(f, arm, if_true, if_false, token, cold)
            return
        first, second = f.function.new_block(), f.function.new_block()
        branch(f, expr.condition, first, second, token)
        for block, arm in ((first, expr.if_true), (second, expr.if_false)):
            f.resume(block)
            branch(f, arm, if_true, if_false, token, cold)
    elif isinstance(expr, tree.Intrinsic) and (expected := _expected(expr)) is not None:
        branch(f, expr.args[0], if_true, if_false, token, if_false if expected else if_true)
    else:
        condition = _simple_truth(f, expr, False)
        f.builder.location = token
        for edge in f.builder.branch(condition, if_true, if_false):
            edge.unlikely = edge.target is cold and if_true is not if_false
        f.stop()


def truth(f: Lowering, expr: Expr) -> Value:
    expr, is_negated = _tested(expr)
    if not isinstance(expr, tree.Logical):
        return _simple_truth(f, expr, is_negated)
    # Only the last operand can be left as a value.
    last, decided, done = f.function.new_block(), f.function.new_block(), f.function.new_block()
    others = tree.Logical(expr.type, expr.token, expr.operator, expr.operands[:-1])
    is_and = expr.operator == "&&"
    branch(f, others, last if is_and else decided, decided if is_and else last, expr.token)
    f.resume(last)
    f.jump(done, [truth(f, expr.operands[-1])])
    f.resume(decided)
    f.jump(done, [FALSE if is_and else TRUE])
    f.start(done)
    result = done.add_param(I1)
    return f.builder.binary(ops.XOR, result, TRUE) if is_negated else result


def _simple_truth(f: Lowering, expr: Expr, is_negated: bool) -> Value:
    builder = f.builder
    if not isinstance(expr, tree.Comparison):
        value = expressions.value(f, expr)
        return (arithmetic.is_zero if is_negated else arithmetic.is_nonzero)(builder, value)
    left, right = expressions.value(f, expr.left), expressions.value(f, expr.right)
    builder.location = expr.token
    result = arithmetic.compare(builder, expr.operator, expr.left.type, left, right)
    return builder.binary(ops.XOR, result, TRUE) if is_negated else result


def _tested(expr: Expr) -> tuple[Expr, bool]:
    """Strip `!`, `!= 0`, `== 0` and casts that keep the truth. Say whether it is now negated."""
    is_negated = False
    while True:
        if isinstance(expr, tree.Not):
            expr, is_negated = expr.operand, not is_negated
        elif isinstance(expr, tree.Cast) and _keeps_truth(expr):
            expr = expr.operand
        elif isinstance(expr, tree.Comparison) and _compares_with_zero(expr):
            is_negated ^= expr.operator == "=="
            expr = expr.left
        else:
            return expr, is_negated


def _compares_with_zero(expr: tree.Comparison) -> bool:
    right = expr.right
    return isinstance(right, tree.Constant) and right.value == 0 and expr.operator in ("==", "!=")


def _keeps_truth(cast: tree.Cast) -> bool:
    source, target = cast.operand.type, cast.type
    if target.underlying is BOOL:
        return True
    if source.is_floating or target.is_floating or not source.is_scalar:
        return False
    return target.size >= source.size or _is_boolean(cast.operand)


def _is_boolean(expr: Expr) -> bool:
    """Is the value known to be 0 or 1?"""
    while True:
        if isinstance(expr, tree.Cast) and expr.operand.type.is_scalar:
            expr = expr.operand
        elif isinstance(expr, tree.Intrinsic) and expr.name == "expect":
            expr = expr.args[0]
        else:
            return isinstance(expr, _BOOLEANS) or expr.type.underlying is BOOL


def _expected(expr: tree.Intrinsic) -> bool | None:
    """Return the truth that `__builtin_expect` predicts, if this is such a prediction."""
    if expr.name == "expect" and isinstance(expr.args[1], tree.Constant):
        return expr.args[1].value != 0
    return None
