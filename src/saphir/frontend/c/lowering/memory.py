"""Reading and writing places: scalars, bit-fields and whole records."""

from __future__ import annotations

from saphir.frontend.c import types
from saphir.frontend.c.lowering.state import Lowering
from saphir.frontend.c.types import VOLATILE, CType, Field
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import ANY, Access, Value, access, const
from saphir.ir.types import I8, I32, I64, I128, INTEGERS, SCALARS, VOID, Type

# Characters may alias anything. Other scalars are classed by format, so signedness plays no part.
_ACCESSES = {type: access("" if type is I8 else name) for name, type in SCALARS.items()}


class Place:
    """Where an lvalue is. For a bit-field, `address` is that of its record.

    A place `is_punned` if the program may also reach its bytes through another type. One that is
    a known `lane` of a local vector is reached through the `whole`, which can stay in a register.
    """

    __slots__ = ("address", "align", "field", "is_punned", "lane", "owner", "type", "whole")

    def __init__(
        self,
        address: Value,
        type: CType,
        is_punned: bool = False,
        field: Field | None = None,
        owner: str = "",
    ) -> None:
        self.address = address
        self.align = 1  # Of the address, as far as the options ask for promises.
        self.type = type
        self.is_punned = is_punned
        self.field = field
        self.owner = owner
        self.whole: Place | None = None
        self.lane = 0


def _access(f: Lowering, place: Place) -> Access:
    if place.is_punned or place.type.qualifiers & types.MAY_ALIAS or not f.options.strict_aliasing:
        return _unclassed(place, 0)
    by_type = _ACCESSES.get(place.type.ir)
    if by_type is None:  # A vector overlaps its lanes, and programs cast between vectors freely.
        return ANY
    if place.field is not None:
        return access(by_type.kind, place.owner, place.field.offset, place.align)
    return by_type if place.align == 1 else access(by_type.kind, align=place.align)


def _unclassed(place: Place, offset: int) -> Access:
    both = place.align | offset
    return access(align=both & -both)


def _load(builder: Builder, type: Type, address: Value, how: Access, qualifiers: int) -> Value:
    op = ops.VOLATILE_LOAD if qualifiers & VOLATILE else ops.LOAD
    return builder.emit(op, type, [address], how)


def _store(builder: Builder, address: Value, value: Value, how: Access, qualifiers: int) -> None:
    op = ops.VOLATILE_STORE if qualifiers & VOLATILE else ops.STORE
    builder.emit(op, VOID, [address, value], how)


def read(f: Lowering, place: Place) -> Value:
    type = place.type
    if place.field is not None and place.field.parts:
        return _read_bits(f.builder, place, place.field)
    if place.whole is not None:
        return f.builder.emit(ops.EXTRACT, type.ir, [read(f, place.whole)], place.lane)
    if type.qualifiers & types.ATOMIC:
        from saphir.frontend.c.lowering import atomics

        return atomics.load(f, place.address, type)
    if type.is_value:
        return _load(f.builder, type.ir, place.address, _access(f, place), type.qualifiers)
    if type.size > 0 and types.deep_qualifiers(type) & VOLATILE:
        copy = temporary(f, type)
        _copy_volatile(f, copy, 0, place.address, VOLATILE, type)
        return copy
    return place.address


def write(f: Lowering, place: Place, value: Value) -> None:
    type = place.type
    if place.field is not None and place.field.parts:
        _write_bits(f.builder, place, place.field, value)
    elif place.whole is not None:
        old = read(f, place.whole)
        write(f, place.whole, f.builder.emit(ops.INSERT, old.type, [old, value], place.lane))
    elif type.qualifiers & types.ATOMIC:
        from saphir.frontend.c.lowering import atomics

        atomics.store(f, place.address, type, value)
    elif type.is_value:
        _store(f.builder, place.address, value, _access(f, place), type.qualifiers)
    elif types.deep_qualifiers(type) & VOLATILE:
        _copy_volatile(f, place.address, VOLATILE, value, 0, type)
    else:
        copy(f, place.address, value, type.size)


def as_written(f: Lowering, place: Place, value: Value) -> Value:
    """Return the value that a place has after `write`, without reading it."""
    if not place.type.is_value:
        is_shared = types.deep_qualifiers(place.type) & (VOLATILE | types.ATOMIC)
        return value if is_shared else place.address
    if place.field is None or not place.field.parts:
        return value
    return _extract(f.builder, value, 0, place.field.width, place.type.signed)


def temporary(f: Lowering, type: CType) -> Value:
    return f.builder.slot(max(type.size, 1), type.align)


def pair(f: Lowering, type: CType, parts: list[Value]) -> Value:
    """Make a complex number."""
    result = temporary(f, type)
    for index, part in enumerate(parts):
        f.builder.store(f.builder.offset(result, index * type.size // 2), part)
    return result


def copy(f: Lowering, target: Value, source: Value, size: int) -> None:
    if size:
        f.builder.memcpy(target, source, size)


def clear(f: Lowering, address: Value, size: int) -> None:
    if size:
        f.builder.emit(ops.MEMSET, VOID, [address, const(I8, 0), const(I64, size)])


def _copy_volatile(
    f: Lowering, target: Value, writing: int, source: Value, reading: int, type: CType
) -> None:
    """Copy a record in a loop, since `memcpy` cannot be volatile."""
    if type.size == 0:
        return
    builder = f.builder
    unit = INTEGERS[8 * min(type.plain.align, 8)]
    loop, done = f.function.new_block(), f.function.new_block()
    offset = loop.add_param(I64)
    builder.jump(loop, [const(I64, 0)])
    f.start(loop)
    value = _load(builder, unit, builder.binary(ops.PTRADD, source, offset), ANY, reading)
    _store(builder, builder.binary(ops.PTRADD, target, offset), value, ANY, writing)
    following = builder.binary_const(ops.ADD, offset, unit.size)
    again, _ = builder.branch(
        builder.compare(ops.ULT, following, const(I64, type.size)), loop, done
    )
    again.add_arg(following)
    f.start(done)


def _shift(builder: Builder, op: ops.Op, value: Value, count: int) -> Value:
    return builder.binary_const(op, value, count, ops.IN_RANGE) if count else value


def _extract(builder: Builder, value: Value, shift: int, width: int, signed: bool) -> Value:
    bits = value.type.bits
    if signed:
        return _shift(
            builder, ops.ASHR, _shift(builder, ops.SHL, value, bits - shift - width), bits - width
        )
    value = _shift(builder, ops.LSHR, value, shift)
    return builder.binary_const(ops.AND, value, (1 << width) - 1) if shift + width < bits else value


def _read_bits(builder: Builder, place: Place, field: Field) -> Value:
    type = place.type
    size = max(type.size, *[part.size for part in field.parts])
    wide = I128 if size == 16 else I64 if size == 8 else I32
    result, position = const(wide, 0), 0
    for part in field.parts:
        address = builder.offset(place.address, part.offset)
        how = _unclassed(place, part.offset)
        unit = _load(builder, INTEGERS[8 * part.size], address, how, type.qualifiers)
        has_sign = type.signed and part is field.parts[-1]
        bits = _extract(
            builder, builder.resize(unit, wide, False), part.shift, part.width, has_sign
        )
        if position:
            bits = builder.binary(ops.OR, result, _shift(builder, ops.SHL, bits, position))
        result, position = bits, position + part.width
    return builder.resize(result, type.ir, False)


def _write_bits(builder: Builder, place: Place, field: Field, value: Value) -> None:
    position, qualifiers = 0, place.type.qualifiers
    for part in field.parts:
        address, unit = builder.offset(place.address, part.offset), INTEGERS[8 * part.size]
        how = _unclassed(place, part.offset)
        bits = builder.resize(_shift(builder, ops.LSHR, value, position), unit, False)
        if part.width < unit.bits:
            mask = ((1 << part.width) - 1) << part.shift
            bits = builder.binary_const(ops.AND, _shift(builder, ops.SHL, bits, part.shift), mask)
            others = builder.binary_const(
                ops.AND, _load(builder, unit, address, how, qualifiers), ~mask
            )
            bits = builder.binary(ops.OR, others, bits)
        _store(builder, address, bits, how, qualifiers)
        position += part.width
