"""Expansions of scalar arithmetic and conversions."""

from __future__ import annotations

from saphir.codegen.legalize.arithmetic import float_const
from saphir.codegen.legalize.driver import Legalizer
from saphir.ir import floats, ops
from saphir.ir.graph import Value, const
from saphir.ir.types import F32, F64, F80, I32, I64, Type

_SIGNED = (ops.SDIV, ops.SREM, ops.SMULH, ops.ASHR, ops.ABS, ops.SLT, ops.SLE)
_SHIFTS = (ops.SHL, ops.LSHR, ops.ASHR)
_FMA_FUNCTIONS = {F32: "fmaf", F64: "fma", F80: "fmal"}


def _extend(at: Legalizer, value: Value, type: Type, signed: bool) -> Value:
    if value.op is ops.CONST:
        return const(type, value.type.signed(value.aux) if signed else value.aux)
    return at.resize(value, type, signed)


def promote(at: Legalizer, value: Value) -> Value:
    """Compute an operation on narrow integers in 32 bits, or the high half of 32 in 64."""
    op, narrow = value.op, value.args[0].type
    wide, bits = I64 if narrow is I32 else I32, narrow.bits
    args = [_extend(at, arg, wide, op in _SIGNED) for arg in value.args]
    if op.shape == "int_compare":
        return at.compare(op, args[0], args[1])
    if op is ops.SMULH or op is ops.UMULH:
        result = at.binary_const(ops.LSHR, at.binary(ops.MUL, args[0], args[1]), bits)
    elif op is ops.CLZ:
        result = at.binary_const(ops.ADD, at.unary(op, args[0]), bits - 32)
    elif op is ops.CTZ:
        result = at.unary(op, at.binary_const(ops.OR, args[0], 1 << bits))
    elif op in _SHIFTS:
        result = at.binary(op, args[0], _wrap_count(at, args[1], bits))
    else:
        result = at.emit(op, wide, args)
    return at.convert(ops.TRUNC, narrow, result)


def _wrap_count(at: Legalizer, count: Value, bits: int) -> Value:
    if count.op is ops.CONST:
        return const(count.type, count.aux % bits)
    return at.binary_const(ops.AND, count, bits - 1)


def identity(at: Legalizer, value: Value) -> Value:
    """For reordering the bits or bytes of what has only one."""
    return value.args[0]


def fma(at: Legalizer, value: Value) -> Value:
    return at.call_library(_FMA_FUNCTIONS[value.type], value.args.copy(), (value.type,))


def select_by_branch(at: Legalizer, value: Value) -> Value:
    condition, if_true, if_false = value.args
    join = at.split()
    taken, not_taken = at.branch(condition, join, join)
    taken.add_arg(if_true)
    not_taken.add_arg(if_false)
    return join.add_param(value.type)


def int_to_float(at: Legalizer, value: Value) -> Value:
    """Convert by way of a signed integer of 32 or 64 bits."""
    x, type = value.args[0], value.type
    if x.type is not I64:
        wide = _extend(at, x, I64 if x.type is I32 else I32, value.op is ops.SITOFP)
        return at.convert(ops.SITOFP, type, wide)

    def from_upper_half() -> Value:
        if floats.precision(type) >= 64:
            return at.binary(ops.FADD, at.convert(ops.SITOFP, type, x), float_const(type, 1 << 64))
        # The bit that is shifted out stays as a sticky bit, so that there is one rounding.
        half = at.binary(ops.OR, at.binary_const(ops.LSHR, x, 1), at.binary_const(ops.AND, x, 1))
        converted = at.convert(ops.SITOFP, type, half)
        return at.binary(ops.FADD, converted, converted)

    small = at.compare(ops.SLE, const(I64, 0), x)
    return at.conditional(small, lambda: at.convert(ops.SITOFP, type, x), from_upper_half)


def float_to_int(at: Legalizer, value: Value) -> Value:
    """Convert by way of a signed integer of 32 or 64 bits that is known to be in range."""
    x, type = value.args[0], value.type
    if not value.flags & ops.IN_RANGE:
        return _saturate(at, value)

    def convert(operand: Value, to: Type) -> Value:
        return at.convert(ops.FPTOSI, to, operand, ops.IN_RANGE)

    if type is not I64:
        return at.convert(ops.TRUNC, type, convert(x, I64 if type is I32 else I32))
    half = float_const(x.type, 1 << 63)
    return at.conditional(
        at.compare(ops.FLT, x, half),
        lambda: convert(x, I64),
        lambda: at.binary_const(ops.XOR, convert(at.binary(ops.FSUB, x, half), I64), 1 << 63),
    )


def _saturate(at: Legalizer, value: Value) -> Value:
    x, type = value.args[0], value.type
    lowest = -(1 << type.bits - 1) if value.op is ops.FPTOSI else 0
    beyond = lowest + (1 << type.bits)
    not_below = at.compare(ops.FLE, float_const(x.type, lowest), x)

    def nearest() -> Value:
        below = at.compare(ops.FLT, x, float_const(x.type, 0))
        lowest_or_nan = at.select(below, const(type, lowest), const(type, 0))
        return at.select(not_below, const(type, beyond - 1), lowest_or_nan)

    fits = at.binary(ops.AND, not_below, at.compare(ops.FLT, x, float_const(x.type, beyond)))
    return at.conditional(fits, lambda: at.convert(value.op, type, x, ops.IN_RANGE), nearest)
