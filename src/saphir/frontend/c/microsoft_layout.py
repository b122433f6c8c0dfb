"""Where the members of a structure or union go, by Microsoft's rules.

A bit-field takes a whole unit of its type, and shares it only with neighbours of the same size.
Packing never lowers an alignment that an attribute asks for.
"""

from __future__ import annotations

from saphir.frontend.c.layout import Request, choose_accesses, round_up
from saphir.frontend.c.types import UNKNOWN, ArrayType, CType, RecordType, VectorType

_LARGEST_PACK = 8  # Any larger one is like none.
_EMPTY_SIZE = 4


def lay_out(type: RecordType, members: list[Request], align: int, pack: int) -> None:
    """Complete `type`. `align` is its attribute's and `pack` is `#pragma pack`'s, or they are 0."""
    record, required = type.record, align
    size = unit = free = 0  # The last member's unit, if it is a bit-field, and its unused bits.
    is_asked, align = bool(align), max(align, 1)
    for member in members:
        field, bytes = member.field, max(member.field.type.size, 0)
        demand = max(member.align, _required_alignment(field.type))
        natural = 1 if member.is_packed else _natural_alignment(field.type)
        field.align = max(min(natural, pack) if 0 < pack <= _LARGEST_PACK else natural, demand)
        if field.width == UNKNOWN:
            required = max(required, demand)
        if field.width == 0 and not unit:
            member.bit = 0 if record.is_union else 8 * size  # Only a bit-field heeds it.
        elif record.is_union:
            size = max(size, bytes)
            align = max(align, field.align if field.width == UNKNOWN else 1)
        elif 0 < field.width <= free and unit == bytes:
            member.bit, free = 8 * size - free, free - field.width
        else:
            member.bit = 8 * round_up(size, field.align)
            size = member.bit // 8 + (bytes if field.width else 0)
            align, free = max(align, field.align), 8 * bytes - field.width
        field.offset, unit = member.bit // 8, bytes if field.width > 0 else 0
    type.align = align
    type.size = round_up(size, align) or (align if required >= _EMPTY_SIZE else _EMPTY_SIZE)
    record.required_align = align if is_asked else required
    type.update_variants()
    choose_accesses(members, type.size, record.is_union)


def _natural_alignment(type: CType) -> int:
    return type.align if isinstance(type, ArrayType) else type.plain.align


def _required_alignment(type: CType) -> int:
    """Vectors count, since Microsoft's headers declare theirs with an alignment."""
    while isinstance(type, ArrayType):
        type = type.element
    inner = type.record.required_align if isinstance(type, RecordType) else 0
    is_asked = type.align != type.plain.align or isinstance(type, VectorType)
    return max(inner, type.align if is_asked else 0)
