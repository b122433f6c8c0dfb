"""The checks of arithmetic and conversions. Each comes ahead of the operation that it guards."""

from __future__ import annotations

from saphir.frontend.c import tree
from saphir.frontend.c.lowering import arithmetic, expressions
from saphir.frontend.c.lowering.checks.failures import Operand, fail_if
from saphir.frontend.c.lowering.state import Lowering
from saphir.frontend.c.tokens import Token
from saphir.frontend.c.types import BOOL, CType
from saphir.ir import floats, ops, semantics
from saphir.ir.graph import FALSE, Value, const
from saphir.ir.types import I1

_OVERFLOW = "signed-integer-overflow"
_OVERFLOW_TESTS = {"+": ops.SADD_OVERFLOW, "-": ops.SSUB_OVERFLOW, "*": ops.SMUL_OVERFLOW}


def compare(f: Lowering, op: ops.Op, left: Value, right: Value) -> Value:
    """Most divisors, counts and many subscripts are constants, and need no code even at -O0."""
    if left.op is ops.CONST and right.op is ops.CONST:
        return const(I1, semantics.evaluate(op, I1, left.type, [left.aux, right.aux]))
    return f.builder.compare(op, left, right)


def shift_count(f: Lowering, operator: Token, expr: tree.Expr) -> Value:
    """Evaluate a count. A wide one must be checked before it is cut to the type that is shifted."""
    # An implicit conversion has no token of its own.
    if not (isinstance(expr, tree.Cast) and expr.token is expr.operand.token):
        return expressions.value(f, expr)
    type = expr.operand.type
    if not expr.type.is_integer or type.size <= expr.type.size:
        return expressions.value(f, expr)
    count = expressions.value(f, expr.operand)
    f.builder.location = operator
    _count(f, expr.type, (count, type))
    return arithmetic.convert(f.builder, count, type, expr.type)


def binary(f: Lowering, operator: str, type: CType, left: Value, right: Value) -> None:
    if operator in ("/", "%"):
        _division(f, operator, type, left, right)
    elif not type.is_integer:
        return
    elif operator in ("<<", ">>"):
        _count(f, type, (right, type))
        if operator == "<<" and type.signed and "shift-base" in f.checks:
            _shifted(f, type, left, right)
    elif operator in _OVERFLOW_TESTS and _may_overflow(f, type):
        overflows = compare(f, _OVERFLOW_TESTS[operator], left, right)
        _overflow(f, overflows, operator, type, left, right)


def negation(f: Lowering, type: CType, operand: Value) -> None:
    """Check `-x` or `abs(x)`."""
    if _may_overflow(f, type):
        is_least = compare(f, ops.EQ, operand, _least(type))
        message = "the negation of {} does not fit in '{type}'"
        fail_if(f, _OVERFLOW, is_least, message, (operand, type), type=type)


def _may_overflow(f: Lowering, type: CType) -> bool:
    is_checked = _OVERFLOW in f.checks and not f.options.wrap_signed
    return is_checked and type.is_integer and type.signed


def _least(type: CType) -> Value:
    return const(type.ir, 1 << type.ir.bits - 1)


def _overflow(
    f: Lowering, condition: Value, operator: str, type: CType, left: Value, right: Value
) -> None:
    message = "{} " + operator + " {} overflows '{type}'"
    fail_if(f, _OVERFLOW, condition, message, (left, type), (right, type), type=type)


def _division(f: Lowering, operator: str, type: CType, left: Value, right: Value) -> None:
    check = "float-divide-by-zero" if type.is_floating else "integer-divide-by-zero"
    if check in f.checks and type.is_arithmetic:
        is_zero = compare(f, ops.FEQ if type.is_floating else ops.EQ, right, const(type.ir, 0))
        fail_if(f, check, is_zero, "division by zero")
    # This one has no result even under -fwrapv.
    if type.is_integer and type.signed and _OVERFLOW in f.checks:
        is_minus_one = compare(f, ops.EQ, right, const(type.ir, -1))
        if is_minus_one is not FALSE:
            both = f.builder.binary(ops.AND, is_minus_one, compare(f, ops.EQ, left, _least(type)))
            _overflow(f, both, operator, type, left, right)


def _count(f: Lowering, type: CType, count: Operand) -> None:
    if "shift-exponent" in f.checks:
        is_large = compare(f, ops.ULE, const(count[0].type, type.ir.bits), count[0])
        message = "the shift count {} is out of range for '{type}'"
        fail_if(f, "shift-exponent", is_large, message, count, type=type)


def _shifted(f: Lowering, type: CType, left: Value, count: Value) -> None:
    """No bit may be in the sign, or reach it. A count that is out of range is another fault."""
    builder = f.builder
    largest = builder.binary(ops.LSHR, const(type.ir, type.ir.mask >> 1), count)
    is_lost = builder.compare(ops.ULT, largest, left)
    if "shift-exponent" not in f.checks:
        is_in_range = compare(f, ops.ULT, count, const(type.ir, type.ir.bits))
        is_lost = builder.binary(ops.AND, is_lost, is_in_range)
    message = "{} << {} is negative or overflows '{type}'"
    fail_if(f, "shift-base", is_lost, message, (left, type), (count, type), type=type)


def conversion(f: Lowering, value: Value, source: CType, target: CType, token: Token) -> None:
    """A float must lie strictly between the integers on either side of the target's range."""
    is_rounded = source.is_floating and target.is_integer and target.underlying is not BOOL
    if not is_rounded or "float-cast-overflow" not in f.checks:
        return
    builder, type = f.builder, source.ir
    builder.location = token
    end = (target.ir.mask >> target.signed) + 1
    least = -end if target.signed else 0
    below = floats.from_int(type, least - 1)
    is_exact = below != floats.from_int(type, least)  # If not, no float lies between the two.
    above_start = builder.compare(ops.FLT if is_exact else ops.FLE, const(type, below), value)
    below_end = builder.compare(ops.FLT, value, const(type, floats.from_int(type, end)))
    is_outside = builder.binary_const(ops.XOR, builder.binary(ops.AND, above_start, below_end), 1)
    message = "{} is outside the range of '{type}'"
    fail_if(f, "float-cast-overflow", is_outside, message, (value, source), type=target)


def bit_count(f: Lowering, name: str, operand: Value) -> None:
    if "builtin" in f.checks:
        is_zero = compare(f, ops.EQ, operand, const(operand.type, 0))
        fail_if(f, "builtin", is_zero, f"the argument of __builtin_{name} is zero")


def array_length(f: Lowering, length: Value, type: CType) -> None:
    if "vla-bound" in f.checks:
        is_empty = compare(f, ops.SLE if type.signed else ops.EQ, length, const(type.ir, 0))
        fail_if(f, "vla-bound", is_empty, "an array is given the length {}", (length, type))


def loaded(f: Lowering, value: Value, type: CType) -> None:
    """Only a boolean has bits that are no value. An enumeration has all those of its type."""
    check = "bool" if type.plain is BOOL else "enum"
    if type.underlying is BOOL and check in f.checks:
        is_invalid = f.builder.compare(ops.ULT, const(value.type, 1), value)
        message = "load of {}, which is not a value of '{type}'"
        fail_if(f, check, is_invalid, message, (value, type), type=type.plain)
