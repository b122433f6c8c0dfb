"""Scalar replacement of aggregates: one slot for each field, ready for promotion.

    %s = slot 8, align 4                    %x = slot 4, align 4
    memcpy %s, %p, 8                        %y = slot 4, align 4
    %f = ptradd %s, 4               =>      store i32 %x, (load i32 %p)
    %v = load i32 %f                        store i32 %y, (load i32 %p + 4)
                                            %v = load i32 %y

A slot is split if every access lies at a constant offset. It has no type, so the accesses decide
on its pieces (`layout.py`). A copy becomes a load and a store for each piece, padding included. An
access that is not exactly one piece is put together, or taken apart, by shifts and masks.
"""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Value, const
from saphir.ir.module import Function
from saphir.ir.types import INTEGERS, Type
from saphir.opt.split_aggregates.layout import Layout, Piece, integer_chunks, plan_layouts
from saphir.transform.bits import reinterpret


def split_aggregates(function: Function, analyses: Analyses) -> bool:
    layouts = plan_layouts([v for v in function.entry.instructions() if v.op is ops.SLOT])
    places = {
        address: (layout, offset)
        for layout in layouts
        for address, offset in layout.addresses.items()
    }
    for layout in layouts:
        for bulk, offset in layout.bulk_accesses:
            if bulk.block is not None:  # A copy between two slots is listed by both.
                _expand(bulk, layout, offset, places)
    diagnostics = analyses.context.diagnostics
    for layout in layouts:
        message = f"split {layout.slot.aux[0]} bytes into {len(layout.pieces)} scalars"
        diagnostics.optimized("split-aggregates", message, layout.slot.location)
        diagnostics.count("split-aggregates", "slots split")
        _split(layout)
    return bool(layouts)


def _expand(
    bulk: Value, layout: Layout, offset: int, places: dict[Value, tuple[Layout, int]]
) -> None:
    """Replace a memcpy or a memset by scalar accesses that follow the pieces of one side."""
    builder = Builder.ahead_of(bulk)
    target, source, size = bulk.args

    def address(base: Value, distance: int) -> Value:
        result = builder.offset(base, distance)
        if base in places:
            owner, start = places[base]
            owner.addresses[result] = start + distance
        return result

    end = offset + size.aux
    pieces = layout.pieces_within(offset, end)
    for piece in pieces if target in places else _with_fillers_attached(pieces):
        parts = [(piece.start, piece.type)]
        if piece.start < offset or piece.end > end:
            parts = integer_chunks(max(piece.start, offset), min(piece.end, end))
        for start, type in parts:
            if bulk.op is ops.MEMSET:
                value = const(type, int.from_bytes(bytes([source.aux]) * type.size, "little"))
            else:
                value = builder.load(type, address(source, start - offset))
            builder.store(address(target, start - offset), value)
    bulk.remove()


def _with_fillers_attached(pieces: list[Piece]) -> list[Piece]:
    """Widen integers over the fillers behind them. A union that is written as one word can be
    read as one, where two halves would make the load wait."""
    words: list[Piece] = []
    for piece in pieces:
        if words and piece.is_filler:
            low, size = words[-1], piece.type.size
            is_pair = low.type is piece.type and low.end == piece.start
            if is_pair and size < 8 and low.start % (2 * size) == 0:
                words[-1] = Piece(low.start, INTEGERS[16 * size])
                continue
        words.append(piece)
    return words


def _split(layout: Layout) -> None:
    builder = Builder.ahead_of(layout.slot)
    slots = {
        piece: builder.slot(piece.type.size, min(piece.type.size & -piece.type.size, 16))
        for piece in layout.pieces
    }
    # Each address comes after the one that it is derived from, so it goes first.
    for address, offset in reversed(layout.addresses.items()):
        for user in list(address.uses):
            assert isinstance(user, Value)
            builder = Builder.ahead_of(user)
            type = user.type if user.op is ops.LOAD else user.args[1].type
            pieces = layout.pieces_within(offset, offset + type.size)
            if len(pieces) == 1 and pieces[0].start == offset and pieces[0].type is type:
                user.set_arg(0, slots[pieces[0]])
            elif user.op is ops.LOAD:
                user.replace_with(_load(builder, type, offset, pieces, slots))
            else:
                for piece in pieces:
                    _store(builder, user.args[1], offset, piece, slots[piece])
                user.remove()
        address.remove()


def _load(
    builder: Builder, type: Type, offset: int, pieces: list[Piece], slots: dict[Piece, Value]
) -> Value:
    result = None
    for piece in pieces:
        value = builder.load(piece.type, slots[piece])
        if piece.start == offset and piece.type.size == type.size:
            return reinterpret(builder, value, type)
        part = _align(builder, value, piece.start - offset, INTEGERS[type.bits])
        result = part if result is None else builder.binary(ops.OR, result, part)
    assert result is not None
    return reinterpret(builder, result, type)


def _store(builder: Builder, value: Value, offset: int, piece: Piece, slot: Value) -> None:
    end = offset + value.type.size
    if offset != piece.start or end != piece.end:
        bits = INTEGERS[piece.type.bits]
        value = _align(builder, value, offset - piece.start, bits)
        low, high = max(offset, piece.start) - piece.start, min(end, piece.end) - piece.start
        kept = bits.mask & ~((1 << 8 * high) - (1 << 8 * low))
        if kept:
            old = reinterpret(builder, builder.load(piece.type, slot), bits)
            value = builder.binary(ops.OR, builder.binary_const(ops.AND, old, kept), value)
    builder.store(slot, reinterpret(builder, value, piece.type))


def _align(builder: Builder, value: Value, distance: int, type: Type) -> Value:
    """Return an integer in which the value's bytes start at byte `distance`, among zeros."""
    value = reinterpret(builder, value, INTEGERS[value.type.bits])
    if distance < 0:
        value = builder.binary_const(ops.LSHR, value, -8 * distance)
    value = builder.resize(value, type, signed=False)
    return builder.binary_const(ops.SHL, value, 8 * distance) if distance > 0 else value
