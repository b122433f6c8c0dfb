"""Where the members of a structure or union go, by the System V rules as gcc applies them."""

from __future__ import annotations

from saphir.frontend.c.types import UNKNOWN, BitRange, Field, RecordType


class Request:
    """A member, with what its attributes ask of the layout."""

    __slots__ = ("align", "bit", "field", "is_packed")

    def __init__(self, field: Field, align: int, is_packed: bool) -> None:
        self.field = field
        self.align = align  # 0 if there is no `aligned` attribute or `_Alignas`.
        self.is_packed = is_packed
        self.bit = 0  # The result: how many bits into the record the member starts.


def lay_out(
    type: RecordType, members: list[Request], align: int, pack: int, unnamed_align: bool = False
) -> None:
    """Complete `type`. It has at least the alignment `align`. `pack` is `#pragma pack`'s, or 0.

    `unnamed_align` says that bit-fields without a name also raise its alignment.
    """
    is_union = type.record.is_union
    end = 0
    for member in members:
        field = member.field
        start = 0 if is_union else end
        if field.width == UNKNOWN:
            needed = _alignment(member, pack)
            member.bit = round_up(start, 8 * needed)
            bits = 8 * max(field.type.size, 0)  # A flexible array member takes no room.
        else:
            needed = _bit_field_alignment(member, pack) if field.name or unnamed_align else 1
            member.bit = _bit_field_position(member, start, pack)
            bits = field.width
        field.offset, field.align = member.bit // 8, needed
        end = max(end, member.bit + bits)
        align = max(align, needed)
    type.align = align
    type.size = round_up(end, 8 * align) // 8
    type.update_variants()
    choose_accesses(members, type.size, is_union)


def _alignment(member: Request, pack: int) -> int:
    align = max(1 if member.is_packed else member.field.type.align, member.align)
    return min(align, pack) if pack else align


def _bit_field_alignment(member: Request, pack: int) -> int:
    """Return what a bit-field asks of the alignment of its record."""
    if member.field.width == 0:  # No packing affects it.
        return max(member.field.type.align, member.align)
    if pack:
        return min(max(member.field.type.align, member.align), pack)
    return _alignment(member, 0)


def _bit_field_position(member: Request, bit: int, pack: int) -> int:
    type, width = member.field.type, member.field.width
    unit = 8 * type.align
    if width == 0:
        return round_up(bit, max(unit, 8 * member.align))
    if member.align:
        bit = round_up(bit, 8 * min(member.align, pack or member.align))
    # Unless it is packed, a bit-field lies within one aligned object of its type.
    if not member.is_packed and not pack and bit % unit + width > 8 * type.size:
        return round_up(bit, unit)
    return bit


def choose_accesses(members: list[Request], size: int, is_union: bool) -> None:
    """Split the bit-fields into loads and stores that stay inside their memory location.

    A run of adjacent bit-fields is one memory location (C17 3.14), which here includes the padding
    after it. Another thread may be writing whatever lies beyond.
    """
    run: list[Request] = []
    for member in members:
        if member.field.width > 0:
            run.append(member)
        elif run and not is_union:
            _split_run(run, member.field.offset)
            run = []
    _split_run(run, size)


def _split_run(run: list[Request], limit: int) -> None:
    for member in run:
        field = member.field
        bit, end = member.bit, member.bit + field.width
        while bit < end:
            offset, size = _window(bit // 8, (end + 7) // 8, field, run[0].field.offset, limit)
            width = min(end, 8 * (offset + size)) - bit
            field.parts.append(BitRange(offset, size, bit - 8 * offset, width))
            bit += width


def _window(start: int, end: int, field: Field, first: int, limit: int) -> tuple[int, int]:
    """Choose an access between `first` and `limit` that covers the bytes `start` to `end`.

    If there is none, return one that covers the first of them.
    """
    # Prefer the declared type's unit: neighbours then share it, and stores forward to loads.
    for size in (min(field.type.size, 8), 1, 2, 4, 8):
        offset = start - start % size
        if first <= offset and end <= offset + size <= limit:
            return offset, size
    for size in (2, 4, 8):
        offset = min(start, limit - size)
        if first <= offset and end <= offset + size:
            return offset, size
    return start, max(size for size in (1, 2, 4, 8) if size <= end - start)


def round_up(number: int, step: int) -> int:
    return -(-number // step) * step
