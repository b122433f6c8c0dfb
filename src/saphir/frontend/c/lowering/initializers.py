"""Runs the initializer of an automatic object."""

from __future__ import annotations

from saphir.frontend.c import constants, tree, types
from saphir.frontend.c.entities import Image, Object
from saphir.frontend.c.lowering import arithmetic, expressions, memory
from saphir.frontend.c.lowering.memory import Place
from saphir.frontend.c.lowering.state import Lowering
from saphir.frontend.c.tree import Piece
from saphir.ir import ops
from saphir.ir.graph import Value, const
from saphir.ir.types import I8, VOID
from saphir.support.diagnostics import CompileError

# More constants than this are copied from read-only data. Fewer are left for the optimizer to see.
_MOST_STORES = 16
# Read-only data may be at most this many times as large as the values in it.
_SPARSEST_IMAGE = 8


def initialize(f: Lowering, object: Object) -> None:
    pieces, type = object.initializer, object.type
    assert pieces is not None
    if type.qualifiers & types.ATOMIC:  # No other thread can see it yet.
        type = types.unqualify(type)
    if type.is_value and pieces:
        value = expressions.value(f, pieces[0].value)
        f.builder.location = object.token
        memory.write(f, Place(f.slot_of(object), type), value)
        return
    f.builder.location = object.token
    address = f.address_of(object)
    if type.size == types.UNKNOWN:
        f.builder.emit(ops.MEMSET, VOID, [address, const(I8, 0), arithmetic.size_of(f, type)])
        return
    image = _image(pieces)
    if image is not None:
        memory.copy(f, address, f.symbols.constant(".init", image, type.align).address, image.size)
        memory.clear(f, f.builder.offset(address, image.size), type.size - image.size)
        return
    is_cleared = not _covers(pieces, type.size)
    if is_cleared:
        memory.clear(f, address, type.size)
    _store_pieces(f, address, pieces, type.qualifiers & types.VOLATILE, is_cleared)


def _image(pieces: list[Piece]) -> Image | None:
    if len(pieces) <= _MOST_STORES:
        return None
    if pieces[-1].offset > _SPARSEST_IMAGE * sum([piece.size for piece in pieces]):
        return None
    try:
        return constants.image_of(pieces)
    except CompileError:
        return None


def _covers(pieces: list[Piece], size: int) -> bool:
    """Do the pieces set every byte?"""
    end = 0
    for piece in pieces:
        if piece.bit_field is None and piece.offset <= end:
            end = max(end, piece.offset + piece.size)
    return end >= size


def _store_pieces(
    f: Lowering, address: Value, pieces: list[Piece], qualifiers: int, is_cleared: bool
) -> None:
    # The elements of a range share one expression, which is evaluated once.
    values: dict[tree.Expr, Value] = {}
    for piece in pieces:
        expr = piece.value
        if is_cleared and isinstance(expr, tree.Constant) and expr.value == 0:
            continue
        if isinstance(expr, tree.StringLiteral):
            text = f.symbols.of_string(expr).address
            memory.copy(f, f.builder.offset(address, piece.offset), text, piece.size)
        else:
            if expr not in values:
                values[expr] = expressions.value(f, expr)
            type = types.qualify(expr.type.plain, qualifiers)
            place = Place(f.builder.offset(address, piece.offset), type, True, piece.bit_field)
            memory.write(f, place, values[expr])
        # A later piece may overwrite part of a string or record, even with zero.
        is_cleared = is_cleared and expr.type.is_value
