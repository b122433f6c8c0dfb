"""Reading the bits of a value as another type, as a store and a load would."""

from __future__ import annotations

from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Value, const
from saphir.ir.types import I64, Type


def can_reinterpret(source: Type, target: Type) -> bool:
    alike = source.size == target.size and source.is_vector == target.is_vector
    return source is target or (alike and is_plain(source) and is_plain(target))


def is_plain(type: Type) -> bool:
    """Is each lane just the bits of its bytes, which one conversion can give as an integer?"""
    return type.bits in (8, 16, 32, 64, 128) and not (type.is_pointer and type.is_vector)


def reinterpret(builder: Builder, value: Value, type: Type) -> Value:
    if value.type is type:
        return value
    if value.op is ops.CONST and not type.is_vector and not value.type.is_vector:
        return const(type, value.aux)
    if value.type.is_pointer:
        value = builder.convert(ops.PTRTOINT, I64, value)
    bits = I64 if type.is_pointer else type
    if value.type is not bits:
        value = builder.convert(ops.BITCAST, bits, value)
    return builder.convert(ops.INTTOPTR, type, value) if type.is_pointer else value


def swap_bytes(builder: Builder, value: Value) -> Value:
    """Two bytes swap by a rotation, which is their canonical form."""
    if value.type.bits == 16:
        return builder.binary_const(ops.ROTL, value, 8)
    return builder.unary(ops.BSWAP, value)
