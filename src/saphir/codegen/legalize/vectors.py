"""Expansions of vector operations, for targets whose masks are as wide as their lanes.

A mask is never computed as such. Each of its users asks for it at the width that it needs, and the
request travels up to the comparisons. Afterwards masks appear in two places only:

    sext (eq, slt or a float comparison)     to the width of what is compared
    select (trunc m), a, b                   where each lane of m is 0 or -1, and as wide as a's
"""

from __future__ import annotations

from saphir.codegen.legalize.driver import Legalizer
from saphir.codegen.legalize.scalars import wrap_count
from saphir.ir import ops, semantics
from saphir.ir.graph import Value, const, vector_const
from saphir.ir.ops import Op
from saphir.ir.types import I1, I8, I16, I32, INTEGERS, Type, vector
from saphir.support.diagnostics import CompileError

_MASK_LOGIC = (ops.AND, ops.OR, ops.XOR)
_NEGATIVE = (ops.NE, ops.SLE)


def _integers(type: Type) -> Type:
    return type.with_element(INTEGERS[type.bits])


def _binary(at: Legalizer, op: Op, a: Value, b: Value) -> Value:
    """Build an operation, or fold it: no optimizer comes after us."""
    if a.op is not ops.CONST or b.op is not ops.CONST:
        return at.binary(op, a, b)
    pattern = semantics.evaluate(op, a.type, a.type, [a.aux, b.aux])
    return vector_const(a.type, pattern) if a.type.is_vector else const(a.type, pattern)


def uniform(value: Value) -> Value | None:
    """Return the scalar that is in every lane, if that is plain to see."""
    if value.op is ops.SPLAT:
        return value.args[0]
    if value.op is ops.CONST and len(set(value.aux)) == 1:
        return const(value.type.element, value.aux[0])
    return None


def _splat(at: Legalizer, type: Type, scalar: Value) -> Value:
    if scalar.op is ops.CONST:
        return const(type, scalar.aux)
    return at.emit(ops.SPLAT, type, [at.resize(scalar, type.element, False)])


# Masks.


def _wide(at: Legalizer, mask: Value, type: Type) -> Value:
    """Return the mask's sign extension, built once, where all users of the mask can reach it."""
    if mask.op is ops.CONST:
        return vector_const(type, tuple([-lane for lane in mask.aux]))
    wide = at.wide_masks.get((mask, type))
    if wide is not None:
        return wide
    if not mask.op.is_pure:
        raise CompileError("masks cannot be passed or stored on this target", at.location)
    own = _own_type(mask) or type
    source = mask if own is type else _wide(at, mask, own)
    resume = at.before
    assert resume is not None and source.next is not None
    at.move_ahead_of(source.next)
    # The bitcast stays in place when the extension is expanded, so it is safe to remember.
    wide = at.convert(ops.BITCAST, type, at.resize(source, type, True))
    at.wide_masks[mask, type] = wide
    at.move_ahead_of(resume)
    return wide


def _own_type(mask: Value) -> Type | None:
    """Return the lanes that a mask is made from. One that combines others can have any."""
    made = mask.op is ops.TRUNC or mask.op.shape.endswith("compare")
    return _integers(mask.args[0].type) if made else None


def is_native_mask(extension: Value) -> bool:
    mask = extension.args[0]
    compares = mask.op is ops.EQ or mask.op is ops.SLT or mask.op.shape == "float_compare"
    return compares and mask.args[0].type.bits == extension.type.bits


def extend_mask(at: Legalizer, value: Value) -> Value:
    mask, type = value.args[0], value.type
    op = mask.op
    if value.op is ops.ZEXT:
        return at.binary_const(ops.AND, _wide(at, mask, type), 1)
    if op is ops.SPLAT:
        return at.emit(ops.SPLAT, type, [at.convert(ops.SEXT, type.element, mask.args[0])])
    if op in _MASK_LOGIC:
        return at.binary(op, _wide(at, mask.args[0], type), _wide(at, mask.args[1], type))
    if op is ops.SELECT:
        return at.select(mask.args[0], _wide(at, mask.args[1], type), _wide(at, mask.args[2], type))
    if _own_type(mask) is not type:
        return _wide(at, mask, type)
    if op is ops.TRUNC:
        return at.binary(ops.SUB, const(type, 0), at.binary_const(ops.AND, mask.args[0], 1))
    a, b = mask.args
    if op is ops.ULT:
        sign = const(type, 1 << type.bits - 1)
        less = at.compare(ops.SLT, _binary(at, ops.XOR, a, sign), _binary(at, ops.XOR, b, sign))
        return at.convert(ops.SEXT, type, less)
    if op is ops.ULE and type.bits < 64:
        return at.convert(ops.SEXT, type, at.compare(ops.EQ, at.binary(ops.UMIN, a, b), a))
    opposite = at.convert(ops.SEXT, type, at.compare(ops.NEGATED[op], b, a))
    return at.binary_const(ops.XOR, opposite, -1)


def is_zero_extended_mask(value: Value) -> bool:
    return value.op is ops.ZEXT and value.args[0].type.bits == 1


def count_mask(at: Legalizer, value: Value) -> Value:
    """To add 1 where a mask is set, subtract its -1."""
    total, ones = value.args if is_zero_extended_mask(value.args[1]) else value.args[::-1]
    return at.binary(ops.SUB, total, _wide(at, ones.args[0], value.type))


def select(at: Legalizer, value: Value) -> None:
    condition, a, b = value.args
    mask_type = value.type.with_element(I1)
    if not condition.type.is_vector:
        condition = at.emit(ops.SPLAT, mask_type, [condition])
    elif condition.op in _NEGATIVE:
        condition = at.compare(ops.NEGATED[condition.op], condition.args[1], condition.args[0])
        a, b = b, a
    wide = _wide(at, condition, _integers(value.type))
    value.set_args([at.convert(ops.TRUNC, mask_type, wide), a, b])


def read_mask(at: Legalizer, value: Value) -> Value:
    """For extracting a lane of a mask, or reducing it."""
    mask = value.args[0]
    wide = _wide(at, mask, _own_type(mask) or mask.type.with_element(I8))
    return at.convert(ops.TRUNC, I1, at.emit(value.op, wide.type.element, [wide], value.aux))


# Arithmetic.


def _as_words(at: Legalizer, value: Value) -> Value:
    words = vector(I16, value.type.lanes // 2)
    if value.op is ops.CONST:
        data = semantics.to_bytes(value.type, value.aux)
        return vector_const(words, semantics.from_bytes(words, data))
    return at.convert(ops.BITCAST, words, value)


def multiply_bytes(at: Legalizer, value: Value) -> Value:
    """Multiply the even and the odd bytes apart, in lanes of 16 bits."""
    op = value.op
    a, b = [_as_words(at, arg) for arg in value.args]
    eight, low, high = const(a.type, 8), const(a.type, 0xFF), const(a.type, 0xFF00)
    odd_b = _binary(at, ops.AND, b, high)
    if op is ops.MUL:
        even = at.binary(ops.AND, at.binary(op, a, b), low)
        odd = at.binary(op, _binary(at, ops.LSHR, a, eight), odd_b)
    else:
        product = at.binary(op, _binary(at, ops.SHL, a, eight), _binary(at, ops.SHL, b, eight))
        even = at.binary(ops.LSHR, product, eight)
        odd = at.binary(ops.AND, at.binary(op, _binary(at, ops.AND, a, high), odd_b), high)
    return at.convert(ops.BITCAST, value.type, at.binary(ops.OR, even, odd))


def _wrapped_count(at: Legalizer, value: Value) -> Value:
    count, type = value.args[1], value.type
    scalar = uniform(count)
    if value.flags & ops.IN_RANGE:
        return count
    if scalar is not None:
        return _splat(at, type, wrap_count(at, scalar, type.bits))
    return _binary(at, ops.AND, count, const(type, type.bits - 1))


def shift_in_range(at: Legalizer, value: Value) -> Value:
    return at.binary(value.op, value.args[0], _wrapped_count(at, value), ops.IN_RANGE)


def shift_bit_by_bit(at: Legalizer, value: Value) -> Value:
    """Shift each lane by its own count, with a constant shift for each bit of the count."""
    x, count = value.args
    for position in range(value.type.bits.bit_length() - 1):
        step = const(value.type, 1 << position)
        is_set = at.compare(ops.EQ, _binary(at, ops.AND, count, step), step)
        x = at.select(is_set, at.binary(value.op, x, step), x)
    return x


def shift_bytes(at: Legalizer, value: Value) -> Value:
    """Shift by one count in lanes of 16 bits, and clear what came from the neighbour."""
    op, type = value.op, value.type
    count = uniform(_wrapped_count(at, value))
    assert count is not None
    words = _as_words(at, value.args[0])
    shifted = at.binary(op, words, _splat(at, words.type, count), ops.IN_RANGE)
    kept = _splat(at, type, _binary(at, op, const(I8, 0xFF), count))
    return at.binary(ops.AND, at.convert(ops.BITCAST, type, shifted), kept)


def shift_signed(at: Legalizer, value: Value) -> Value:
    """Shift in zeros, then extend the sign from where it has landed."""
    x, count = value.args
    sign = _binary(at, ops.LSHR, const(value.type, 1 << value.type.bits - 1), count)
    shifted = at.binary(ops.LSHR, x, count, value.flags)
    return at.binary(ops.SUB, at.binary(ops.XOR, shifted, sign), sign)


def rotate(at: Legalizer, value: Value) -> Value:
    x, count = value.args
    scalar = uniform(count)
    if scalar is None:
        back = _binary(at, ops.SUB, const(count.type, 0), count)
    else:
        back = _splat(at, count.type, _binary(at, ops.SUB, const(scalar.type, 0), scalar))
    return at.binary(ops.OR, at.binary(ops.SHL, x, count), at.binary(ops.LSHR, x, back))


def absolute(at: Legalizer, value: Value) -> Value:
    x = value.args[0]
    sign = at.convert(ops.SEXT, x.type, at.compare(ops.SLT, x, const(x.type, 0)))
    return at.binary(ops.SUB, at.binary(ops.XOR, x, sign), sign)


def int_to_float(at: Legalizer, value: Value) -> Value:
    """Convert narrow lanes by way of 32 bits."""
    wide = at.resize(value.args[0], value.type.with_element(I32), value.op is ops.SITOFP)
    return at.convert(ops.SITOFP, value.type, wide)


def saturate(at: Legalizer, value: Value) -> Value:
    """Convert floats to signed integers, of which any may be out of range."""
    x, type = value.args[0], value.type
    half = 1 << type.bits - 1
    lowest, beyond = [
        const(x.type, semantics.evaluate(ops.SITOFP, x.type.element, INTEGERS[64], [n % 2**64]))
        for n in (-half, half)
    ]
    number = at.select(at.compare(ops.FEQ, x, x), x, const(x.type, 0))
    too_big = at.compare(ops.FLE, beyond, number)
    outside = at.binary(ops.OR, too_big, at.compare(ops.FLT, number, lowest))
    converted = at.convert(ops.FPTOSI, type, at.select(outside, lowest, number), ops.IN_RANGE)
    return at.binary(ops.XOR, converted, at.convert(ops.SEXT, type, too_big))


def reduce_by_lanes(at: Legalizer, value: Value) -> Value:
    x = value.args[0]
    result = at.emit(ops.EXTRACT, value.type, [x], 0)
    for lane in range(1, x.type.lanes):
        result = at.binary(value.aux, result, at.emit(ops.EXTRACT, value.type, [x], lane))
    return result
