"""The builtins that become instructions. Their arguments are already evaluated."""

from __future__ import annotations

from saphir.frontend.c import constants, tree
from saphir.frontend.c.builtins import CLASSIFIERS
from saphir.frontend.c.lowering import memory
from saphir.frontend.c.lowering.arithmetic import is_zero
from saphir.frontend.c.lowering.signatures import passed_as
from saphir.frontend.c.lowering.state import Lowering
from saphir.frontend.c.operations import binary_op
from saphir.frontend.c.types import CType, PointerType
from saphir.ir import floats, ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Value, const
from saphir.ir.types import F80, I8, I32, I64, I128, INTEGERS, PTR, VOID, Type

_BIT_COUNTS = {"clz": ops.CLZ, "ctz": ops.CTZ, "popcount": ops.POPCOUNT}
_ALLOCA_ALIGNMENT = 16
# The exponent of the least normal number, by the width of the format.
_LOWEST_EXPONENTS = {32: 126, 64: 1022, 80: 16382, 128: 16382}
_OVERFLOW_TESTS = {arithmetic: test for test, arithmetic in ops.CHECKED.items()}


def intrinsic(f: Lowering, expr: tree.Intrinsic, args: list[Value]) -> Value | None:
    builder, name = f.builder, expr.name
    if name == "expect" or name == "array length":
        return args[0]
    if name.startswith("vector "):
        from saphir.frontend.c.lowering import vectors

        return vectors.intrinsic(builder, expr, args)
    if name.startswith("ir "):
        from saphir.frontend.c.lowering import machine

        return machine.intrinsic(builder, expr, args)
    if name.startswith("atomic "):
        from saphir.frontend.c.lowering import atomics

        return atomics.intrinsic(f, expr, args)
    if name == "return_address" or name == "frame_address":
        return builder.emit(ops.BY_NAME[name], PTR, [])
    if name == "prefetch":
        builder.emit(ops.PREFETCH, VOID, args[:1], args[1].aux)
        return None
    if name == "fabs":
        return builder.unary(ops.FABS, args[0])
    if name == "copysign":
        return copy_sign(builder, args[0], args[1])
    if name == "trap" or name == "unreachable":
        builder.emit(ops.TRAP if name == "trap" else ops.UNREACHABLE, VOID, [])
        f.stop()
        return None
    if name == "alloca":
        align = max([_ALLOCA_ALIGNMENT] + [arg.aux for arg in args[1:]])
        return builder.emit(ops.ALLOCA, PTR, args[:1], align)
    if name == "va_start":
        builder.emit(ops.VA_START, VOID, args)
        return None
    if name == "va_arg":
        return _va_arg(f, expr, args[0])
    if name in ("+", "-", "*"):
        return builder.convert(ops.ZEXT, I8, _checked(f, expr, args))
    if name == "fpclassify":
        return _fpclassify(builder, args)
    if name in CLASSIFIERS:
        return _classify(builder, name, args[0])
    if name == "islessgreater" or name == "isunordered":
        return builder.convert(ops.ZEXT, I32, _order(builder, name, args[0], args[1]))
    return builder.resize(_bits(builder, name, args[0]), expr.type.ir, False)


def _va_arg(f: Lowering, expr: tree.Intrinsic, va_list: Value) -> Value:
    type = expr.type
    if type.size == 0:
        return memory.temporary(f, type)
    address = f.target.expand_va_arg(f.builder, va_list, passed_as(type, expr.token))
    return f.builder.load(type.ir, address) if type.is_value else address


def _bits(builder: Builder, name: str, x: Value) -> Value:
    if name in _BIT_COUNTS:
        return builder.unary(_BIT_COUNTS[name], x)
    if name == "bswap":
        return builder.unary(ops.BSWAP, x)
    if name == "parity":
        return builder.binary_const(ops.AND, builder.unary(ops.POPCOUNT, x), 1)
    if name == "ffs":
        position = builder.binary_const(ops.ADD, builder.unary(ops.CTZ, x), 1)
        return builder.select(is_zero(builder, x), const(x.type, 0), position)
    assert name == "clrsb"
    unlike_sign = builder.binary(ops.XOR, x, _sign_fill(builder, x))
    return builder.binary_const(ops.SUB, builder.unary(ops.CLZ, unlike_sign), 1)


def _sign_fill(builder: Builder, x: Value) -> Value:
    return builder.binary_const(ops.ASHR, x, x.type.bits - 1, ops.IN_RANGE)


def _is_negative(builder: Builder, x: Value) -> Value:
    return builder.compare(ops.SLT, x, const(x.type, 0))


def _sign_bit(builder: Builder, x: Value) -> Value:
    if x.type is not F80:
        return _is_negative(builder, builder.convert(ops.BITCAST, INTEGERS[x.type.bits], x))
    slot = builder.slot(16, 16)
    builder.store(slot, x)
    return _is_negative(builder, builder.load(I8, builder.offset(slot, F80.size - 1)))


def copy_sign(builder: Builder, x: Value, sign: Value) -> Value:
    if x.type is F80:
        magnitude = builder.unary(ops.FABS, x)
        negated = builder.unary(ops.FNEG, magnitude)
        return builder.select(_sign_bit(builder, sign), negated, magnitude)
    unit, top = INTEGERS[x.type.bits], floats.sign_bit(x.type)
    low = builder.binary_const(ops.AND, builder.convert(ops.BITCAST, unit, x), top - 1)
    high = builder.binary_const(ops.AND, builder.convert(ops.BITCAST, unit, sign), top)
    return builder.convert(ops.BITCAST, x.type, builder.binary(ops.OR, low, high))


def _least_normal(type: Type) -> Value:
    return const(type, floats.from_ratio(type, 1, 1 << _LOWEST_EXPONENTS[type.bits]))


def _classify(builder: Builder, name: str, x: Value) -> Value:
    infinity = const(x.type, floats.infinity(x.type))
    if name == "signbit":
        result = _sign_bit(builder, x)
    elif name == "isnan":
        result = builder.compare(ops.FNE, x, x)
    elif name == "isinf_sign":
        below = builder.compare(ops.FEQ, x, const(x.type, floats.infinity(x.type, True)))
        above = builder.convert(ops.ZEXT, I32, builder.compare(ops.FEQ, x, infinity))
        return builder.select(below, const(I32, -1), above)
    else:
        magnitude = builder.unary(ops.FABS, x)
        result = builder.compare(ops.FEQ if name == "isinf" else ops.FLT, magnitude, infinity)
        if name == "isnormal":
            is_large = builder.compare(ops.FLE, _least_normal(x.type), magnitude)
            result = builder.binary(ops.AND, result, is_large)
    return builder.convert(ops.ZEXT, I32, result)


def _fpclassify(builder: Builder, args: list[Value]) -> Value:
    result, infinite, normal, subnormal, zero, x = args
    magnitude = builder.unary(ops.FABS, x)
    # Each class is a lower bound on the magnitude, and a NaN passes none.
    for op, bound, answer in (
        (ops.FLE, const(x.type, 0), zero),
        (ops.FLT, const(x.type, 0), subnormal),
        (ops.FLE, _least_normal(x.type), normal),
        (ops.FLE, const(x.type, floats.infinity(x.type)), infinite),
    ):
        result = builder.select(builder.compare(op, bound, magnitude), answer, result)
    return result


def _order(builder: Builder, name: str, x: Value, y: Value) -> Value:
    if name == "isunordered":
        return builder.binary(
            ops.OR, builder.compare(ops.FNE, x, x), builder.compare(ops.FNE, y, y)
        )
    return builder.binary(ops.OR, builder.compare(ops.FLT, x, y), builder.compare(ops.FLT, y, x))


def _checked(f: Lowering, expr: tree.Intrinsic, args: list[Value]) -> Value:
    """Store the wrapped result of `+`, `-` or `*`, and return whether the exact one differs."""
    builder, (left, right, pointer) = f.builder, expr.args
    assert isinstance(pointer.type, PointerType)
    type = pointer.type.target
    op = binary_op(expr.name, type)
    fits = _fits(left, type) and _fits(right, type)
    is_wide = I128 in (type.ir, left.type.ir, right.type.ir)
    width = type.ir if fits else I128 if is_wide else I64
    a = builder.resize(args[0], width, left.type.signed)
    b = builder.resize(args[1], width, right.type.signed)
    low = builder.binary(op, a, b)
    if fits:
        overflows = builder.compare(_OVERFLOW_TESTS[op, type.signed], a, b)
        memory.write(f, memory.Place(args[2], type), low)
        return overflows
    result = builder.resize(low, type.ir, False)
    memory.write(f, memory.Place(args[2], type), result)
    is_cut = builder.compare(ops.NE, builder.resize(result, width, type.signed), low)
    high = _high_half(builder, op, a, left.type.signed, b, right.type.signed)
    expected = _sign_fill(builder, low) if type.signed else const(width, 0)
    return builder.binary(ops.OR, is_cut, builder.compare(ops.NE, high, expected))


def _fits(operand: tree.Expr, type: CType) -> bool:
    if isinstance(operand, tree.Constant):
        return constants.wrap(type, operand.value) == operand.value
    source = operand.type
    if source.signed == type.signed:
        return source.size <= type.size
    return type.signed and source.size < type.size


def _upper_product(builder: Builder, a: Value, b: Value) -> Value:
    """Return the upper half of an unsigned product."""
    if a.type is not I128:
        return builder.binary(ops.UMULH, a, b)
    x, y = [_halves(builder, operand) for operand in (a, b)]
    carry = _halves(builder, builder.binary(ops.MUL, x[0], y[0]))[1]
    middle = _halves(builder, builder.binary(ops.ADD, builder.binary(ops.MUL, x[1], y[0]), carry))
    other = builder.binary(ops.ADD, builder.binary(ops.MUL, x[0], y[1]), middle[0])
    carries = builder.binary(ops.ADD, middle[1], _halves(builder, other)[1])
    return builder.binary(ops.ADD, builder.binary(ops.MUL, x[1], y[1]), carries)


def _halves(builder: Builder, x: Value) -> tuple[Value, Value]:
    return builder.binary_const(ops.AND, x, I64.mask), builder.binary_const(ops.LSHR, x, I64.bits)


def _high_half(
    builder: Builder, op: ops.Op, a: Value, a_is_signed: bool, b: Value, b_is_signed: bool
) -> Value:
    """Return the upper half of the operation done in twice the width."""
    a_high = _sign_fill(builder, a) if a_is_signed else const(a.type, 0)
    b_high = _sign_fill(builder, b) if b_is_signed else const(a.type, 0)
    if op is ops.MUL:
        a_part, b_part = builder.binary(ops.MUL, a_high, b), builder.binary(ops.MUL, b_high, a)
        cross = builder.binary(ops.ADD, a_part, b_part)
        return builder.binary(ops.ADD, _upper_product(builder, a, b), cross)
    carry = builder.compare(ops.ULT, *((builder.binary(op, a, b), a) if op is ops.ADD else (a, b)))
    high = builder.binary(op, a_high, b_high)
    return builder.binary(op, high, builder.convert(ops.ZEXT, a.type, carry))
