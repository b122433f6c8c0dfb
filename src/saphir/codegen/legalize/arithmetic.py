"""Expansions that serve scalars and vectors alike."""

from __future__ import annotations

from saphir.ir import floats, ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Value, const
from saphir.ir.types import INTEGERS, Type

_ORDERS = {
    **dict.fromkeys((ops.SMIN, ops.SMAX), ops.SLT),
    **dict.fromkeys((ops.UMIN, ops.UMAX), ops.ULT),
    **dict.fromkeys((ops.FMIN, ops.FMAX), ops.FLT),
}
_MINIMA = (ops.SMIN, ops.UMIN, ops.FMIN)


def float_const(type: Type, number: int) -> Value:
    return const(type, floats.from_int(type.element, number))


def min_max(at: Builder, value: Value) -> Value:
    a, b = value.args
    if value.op is ops.FMAX:  # A NaN or equal zeros must give b.
        return at.select(at.compare(ops.FLT, b, a), a, b)
    is_less = at.compare(_ORDERS[value.op], a, b)  # The same for both, which may then share it.
    return at.select(is_less, a, b) if value.op in _MINIMA else at.select(is_less, b, a)


def saturate_unsigned(at: Builder, value: Value) -> Value:
    """Clamp an operand, so that the result cannot wrap."""
    a, b = value.args
    if value.op is ops.USUB_SAT:
        return at.binary(ops.SUB, at.binary(ops.UMAX, a, b), b)
    return at.binary(ops.ADD, at.binary(ops.UMIN, a, at.binary_const(ops.XOR, b, -1)), b)


def saturate_signed(at: Builder, value: Value) -> Value:
    """A sum has wrapped if its sign is that of neither term."""
    (a, b), type = value.args, value.type
    adds = value.op is ops.SADD_SAT
    result = at.binary(ops.ADD if adds else ops.SUB, a, b)
    signs = at.binary(ops.XOR, a, result), at.binary(ops.XOR, b, result if adds else a)
    wrapped = at.compare(ops.SLT, at.binary(ops.AND, *signs), const(type, 0))
    limit = at.binary_const(ops.XOR, at.binary_const(ops.ASHR, a, type.bits - 1), type.mask >> 1)
    return at.select(wrapped, limit, result)


def average(at: Builder, value: Value) -> Value:
    a, b = value.args
    either = at.binary(ops.OR, a, b)
    if value.type.bits == 1:
        return either
    return at.binary(ops.SUB, either, at.binary_const(ops.LSHR, at.binary(ops.XOR, a, b), 1))


def _with_sign(at: Builder, magnitude: Value, x: Value) -> Value:
    """Give a float that is not negative the sign of `x`."""
    type = x.type
    if type.bits not in INTEGERS:
        zero = const(type, 0)
        signed = at.select(at.compare(ops.FLT, x, zero), at.unary(ops.FNEG, magnitude), magnitude)
        return at.select(at.compare(ops.FEQ, x, zero), x, signed)
    bits = type.with_element(INTEGERS[type.bits])
    sign = at.binary_const(ops.AND, at.convert(ops.BITCAST, bits, x), floats.sign_bit(type))
    both = at.binary(ops.OR, at.convert(ops.BITCAST, bits, magnitude), sign)
    return at.convert(ops.BITCAST, type, both)


def round_float(at: Builder, value: Value) -> Value:
    """Adding 2^(precision - 1) rounds to nearest, and the other directions derive from that."""
    op, x, type = value.op, value.args[0], value.type
    if op is ops.FCEIL:
        return at.unary(ops.FNEG, at.unary(ops.FFLOOR, at.unary(ops.FNEG, x)))
    if op is ops.FTRUNC:
        return _with_sign(at, at.unary(ops.FFLOOR, at.unary(ops.FABS, x)), x)
    if op is ops.FFLOOR:
        nearest = at.unary(ops.FNEAREST, x)
        excess = at.select(at.compare(ops.FLT, x, nearest), float_const(type, 1), const(type, 0))
        return at.binary(ops.FSUB, nearest, excess)
    size = at.unary(ops.FABS, x)
    big = float_const(type, 1 << floats.precision(type.element) - 1)
    # What is bigger still is whole already.
    shift = at.select(at.compare(ops.FLT, size, big), big, const(type, 0))
    return _with_sign(at, at.binary(ops.FSUB, at.binary(ops.FADD, size, shift), shift), x)


def popcount(at: Builder, value: Value) -> Value:
    """Add neighbouring fields of 1, 2 and 4 bits, and then all the bytes."""
    x, ones = value.args[0], value.type.mask

    def fields(of: Value, shift: int, mask: int) -> Value:
        return at.binary_const(ops.AND, at.binary_const(ops.LSHR, of, shift), mask)

    x = at.binary(ops.SUB, x, fields(x, 1, ones // 3))
    x = at.binary(ops.ADD, at.binary_const(ops.AND, x, ones // 5), fields(x, 2, ones // 5))
    x = at.binary(ops.ADD, x, at.binary_const(ops.LSHR, x, 4))
    x = at.binary_const(ops.AND, x, ones // 17)
    if x.type.bits == 8:
        return x
    return at.binary_const(ops.LSHR, at.binary_const(ops.MUL, x, ones // 255), x.type.bits - 8)
