"""Reduces the operations on 128 bits to those that `pairs` knows, and to calls of routines."""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.codegen.legalize import arithmetic, atomics, overflow, scalars
from saphir.codegen.legalize.driver import Legalizer
from saphir.ir import floats, ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Value, const
from saphir.ir.module import INTERNAL, Function
from saphir.ir.types import F80, F128, I16, I32, I64, I128, INTEGERS, Signature, Type
from saphir.lib import division, soft_floats
from saphir.lib.words import Word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from saphir.codegen.legalize.driver import Expansion

# The results of `soft_floats.compare` for which each comparison holds, as a test against zero.
_ORDERS = {ops.FEQ: ops.EQ, ops.FNE: ops.NE, ops.FLT: ops.SLT, ops.FLE: ops.SLE}
_ARITHMETIC = {
    ops.FADD: soft_floats.add,
    ops.FMUL: soft_floats.multiply,
    ops.FDIV: soft_floats.divide,
}


class Expander(Legalizer):
    __slots__ = ("new_routines",)

    def __init__(self, function: Function, analyses: Analyses) -> None:
        super().__init__(function, analyses)
        self.new_routines: list[Function] = []

    def choose(self, value: Value) -> Expansion | None:
        types = [value.type, *[arg.type for arg in value.args]]
        if I128 not in types and F128 not in types:
            return None
        if value.op in ops.ATOMICS and F128 in types:
            is_sum = value.op is ops.ATOMIC_RMW and value.aux[0] == "fadd"
            return atomics.update_by_swap if is_sum else atomics.as_integer
        return _EXPANSIONS.get(value.op)


def _call(
    at: Legalizer, name: str, formula: Callable[..., Word], args: list[Value], result: Type = I128
) -> Value:
    """Call a routine on bit patterns, which is built when a module first needs it."""
    assert isinstance(at, Expander)
    module, name = at.analyses.module, f"saphir.{name}"
    signature = Signature((I128,) * len(args), (result,))
    if name not in module.symbols:
        routine = Function(name, signature, INTERNAL)
        builder = Builder(routine.new_entry())
        builder.ret([formula(*[Word(builder, param) for param in routine.entry.params]).value])
        module.add(routine)
        at.new_routines.append(routine)
    return at.call(module.symbols[name].address, signature, args)


# Integers.


def _divide(at: Legalizer, value: Value) -> Value:
    op, (a, b) = value.op, [Word(at, arg) for arg in value.args]
    if op is ops.UDIV:
        native = at.analyses.target.long_division
        return _call(at, "udiv", lambda x, y: division.divide(x, y, native), value.args.copy())
    if op is ops.SDIV:
        quotient = a.apply(ops.ABS) // b.apply(ops.ABS)
        return (a ^ b).is_negative().choose(-quotient, quotient).value
    return (a - a.apply(ops.UDIV if op is ops.UREM else ops.SDIV, b) * b).value


def _absolute(at: Legalizer, value: Value) -> Value:
    x = Word(at, value.args[0])
    sign = x.apply(ops.ASHR, 127)
    return ((x ^ sign) - sign).value


def _rotate(at: Legalizer, value: Value) -> Value:
    x, count = [Word(at, arg) for arg in value.args]
    return (x << count | x >> -count).value


def _multiply_high(at: Legalizer, value: Value) -> Value:
    a, b = [Word(at, arg) for arg in value.args]
    if value.op is ops.SMULH:
        high = a.apply(ops.UMULH, b)
        return (high - (a.apply(ops.ASHR, 127) & b) - (b.apply(ops.ASHR, 127) & a)).value
    a_low, a_high = a.low().wide(), a >> 64
    first = a_high * b.low() + (a_low * b.low()).high()
    second = a_low * b.high() + first.low()
    return (a_high * b.high() + first.high() + second.high()).value


def _switch(at: Legalizer, value: Value) -> None:
    """Number the cases, and switch on that."""
    number = const(I32, len(value.aux))
    for index, case in enumerate(value.aux):
        is_case = at.compare(ops.EQ, value.args[0], const(I128, case))
        number = at.select(is_case, const(I32, index), number)
    value.set_arg(0, number)
    value.aux = tuple(range(len(value.aux)))


# Floats.


def _to_bits(at: Legalizer, x: Value) -> Value:
    if x.type is not F80:
        return at.resize(at.convert(ops.BITCAST, INTEGERS[x.type.bits], x), I128, False)
    slot = at.slot(16, 16)
    at.store(slot, x)
    fraction, head = Word(at, at.load(I64, slot)), Word(at, at.load(I16, at.offset(slot, 8)))
    return (head.wide() << 63 | fraction & I64.mask >> 1).value


def _from_bits(at: Legalizer, bits: Value, type: Type) -> Value:
    if type is not F80:
        return at.convert(ops.BITCAST, type, at.resize(bits, INTEGERS[type.bits], False))
    head, slot = (Word(at, bits) >> 63).resize(I16), at.slot(16, 16)
    leading = (head << 1).differs(0).low() << 63
    at.store(slot, (Word(at, bits).low() & I64.mask >> 1 | leading).value)
    at.store(at.offset(slot, 8), head.value)
    return at.load(F80, slot)


def _compute(at: Legalizer, value: Value) -> Value:
    args = [_to_bits(at, arg) for arg in value.args]
    return _from_bits(at, _call(at, f"{value.op}.f128", _ARITHMETIC[value.op], args), F128)


def _subtract(at: Legalizer, value: Value) -> Value:
    return at.binary(ops.FADD, value.args[0], at.unary(ops.FNEG, value.args[1]))


def _change_sign(at: Legalizer, value: Value) -> Value:
    bits, sign = Word(at, _to_bits(at, value.args[0])), floats.sign_bit(F128)
    return _from_bits(at, (bits ^ sign if value.op is ops.FNEG else bits & ~sign).value, F128)


def _compare(at: Legalizer, value: Value) -> Value:
    args = [_to_bits(at, arg) for arg in value.args]
    order = _call(at, "compare.f128", soft_floats.compare, args, I32)
    return at.compare(_ORDERS[value.op], order, const(I32, 0))


def _call_libm(at: Legalizer, value: Value) -> Value:
    name = "fmaf128" if value.op is ops.FMA else "sqrtf128"
    return at.call_library(name, value.args.copy(), (F128,))


def _resize_float(at: Legalizer, value: Value) -> Value:
    source, type = value.args[0].type, value.type
    args = [_to_bits(at, value.args[0])]
    bits = _call(at, f"{source}.to.{type}", lambda x: soft_floats.convert(x, source, type), args)
    return _from_bits(at, bits, type)


def _int_to_float(at: Legalizer, value: Value) -> Value:
    x, type = value.args[0], value.type
    args = [at.resize(x, I128, value.op is ops.SITOFP)]
    signed = value.op is ops.SITOFP or x.type is not I128
    name = f"{'i' if signed else 'u'}128.to.{type}"
    bits = _call(at, name, lambda x: soft_floats.from_integer(x, signed, type), args)
    return _from_bits(at, bits, type)


def _float_to_int(at: Legalizer, value: Value) -> Value:
    if not value.flags & ops.IN_RANGE:
        return scalars.float_to_int(at, value)
    source, args = value.args[0].type, [_to_bits(at, value.args[0])]
    whole = _call(at, f"{source}.to.i128", lambda x: soft_floats.to_integer(x, source), args)
    return at.resize(whole, value.type, False)


_EXPANSIONS: dict[ops.Op, Expansion] = {
    **dict.fromkeys((ops.SDIV, ops.UDIV, ops.SREM, ops.UREM), _divide),
    **dict.fromkeys((ops.SMULH, ops.UMULH), _multiply_high),
    **dict.fromkeys((ops.SMIN, ops.SMAX, ops.UMIN, ops.UMAX), arithmetic.min_max),
    **dict.fromkeys((ops.SADD_SAT, ops.SSUB_SAT), arithmetic.saturate_signed),
    **dict.fromkeys((ops.UADD_SAT, ops.USUB_SAT), arithmetic.saturate_unsigned),
    **dict.fromkeys(ops.CHECKED, overflow.compute),
    ops.UAVG: arithmetic.average,
    ops.ABS: _absolute,
    ops.ROTL: _rotate,
    ops.SWITCH: _switch,
    ops.ATOMIC_LOAD: atomics.load_by_swap,
    ops.ATOMIC_STORE: atomics.store_by_exchange,
    ops.ATOMIC_RMW: atomics.update_by_swap,
    ops.FSUB: _subtract,
    **dict.fromkeys(_ARITHMETIC, _compute),
    **dict.fromkeys(_ORDERS, _compare),
    **dict.fromkeys((ops.FNEG, ops.FABS), _change_sign),
    **dict.fromkeys((ops.FMIN, ops.FMAX), arithmetic.min_max),
    **dict.fromkeys((ops.FFLOOR, ops.FCEIL, ops.FTRUNC, ops.FNEAREST), arithmetic.round_float),
    **dict.fromkeys((ops.FSQRT, ops.FMA), _call_libm),
    **dict.fromkeys((ops.FPEXT, ops.FPTRUNC), _resize_float),
    **dict.fromkeys((ops.SITOFP, ops.UITOFP), _int_to_float),
    **dict.fromkeys((ops.FPTOSI, ops.FPTOUI), _float_to_int),
}
