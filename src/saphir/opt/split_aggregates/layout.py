"""Deciding which slots to split, and into which pieces."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from itertools import pairwise

from saphir.ir import ops
from saphir.ir.graph import Value
from saphir.ir.types import I64, INTEGERS, Type
from saphir.transform.bits import can_reinterpret, is_plain

# Beyond this many pieces, a block copy or fill is cheaper than one access for each.
_MOST_COPIED = 16
_MOST_FILLED = 64
_MOST_FIELDS = 256


class Piece:
    """A filler holds bytes that only copies read: padding, and fields that nothing names."""

    __slots__ = ("end", "is_filler", "start", "type")

    def __init__(self, start: int, type: Type, is_filler: bool = False) -> None:
        self.is_filler = is_filler
        self.start = start
        self.end = start + type.size
        self.type = type


class Layout:
    """How one slot is used. Bytes that nothing reads may be in no piece."""

    __slots__ = ("_ends", "_starts", "addresses", "bulk_accesses", "fields", "pieces", "slot")

    def __init__(self, slot: Value) -> None:
        self.slot = slot
        self.addresses = {slot: 0}  # Each pointer into the slot, with its offset.
        self.fields: dict[tuple[int, Type], bool] = {}  # (offset, type): is it ever stored?
        self.bulk_accesses: list[tuple[Value, int]] = []  # (memcpy or memset, offset).
        self.pieces: list[Piece] = []
        self._starts: list[int] = []
        self._ends: list[int] = []

    def set_pieces(self, pieces: list[Piece]) -> None:
        self.pieces = sorted(pieces, key=lambda piece: piece.start)
        self._starts = [piece.start for piece in self.pieces]
        self._ends = [piece.end for piece in self.pieces]

    def pieces_within(self, start: int, end: int) -> list[Piece]:
        """List the pieces that overlap a range of bytes."""
        if start == end:
            return []
        return self.pieces[bisect_right(self._ends, start) : bisect_left(self._starts, end)]


def plan_layouts(slots: list[Value]) -> list[Layout]:
    """Return the layouts of the slots that can be split, and are not plain variables already."""
    layouts = []
    for slot in slots:
        if not _is_scalar(slot):
            layout = Layout(slot)
            if _collect_accesses(layout):
                layouts.append(layout)
    _share_fields(layouts)
    return [layout for layout in layouts if _choose_pieces(layout)]


def _is_scalar(slot: Value) -> bool:
    size = 0
    for user in slot.uses:
        if not isinstance(user, Value) or (user.op is not ops.LOAD and user.op is not ops.STORE):
            return False
        accessed = (user if user.op is ops.LOAD else user.args[1]).type.size
        if size and accessed != size:
            return False
        size = accessed
    return True


def _collect_accesses(layout: Layout) -> bool:
    """Follow the slot's address. Fail if it escapes, or if an access may be out of bounds."""
    work = [layout.slot]
    while work:
        address = work.pop()
        offset = layout.addresses[address]
        for user, count in address.uses.items():
            if not isinstance(user, Value):
                return False
            op, last = user.op, user.args[-1]
            size = 0
            if op is ops.PTRADD and last.op is ops.CONST:
                layout.addresses[user] = offset + I64.signed(last.aux)
                work.append(user)
            elif op is ops.LOAD:
                size = user.type.size
                layout.fields.setdefault((offset, user.type), False)
            elif op is ops.STORE and last is not address:
                size = last.type.size
                layout.fields[offset, last.type] = True
            elif last.op is ops.CONST and count == 1 and _is_bulk_access(user):
                size = last.aux
                layout.bulk_accesses.append((user, offset))
            else:
                return False
            if size and not 0 <= offset <= layout.slot.aux[0] - size:
                return False
    return True


def _is_bulk_access(user: Value) -> bool:
    return user.op is ops.MEMCPY or (user.op is ops.MEMSET and user.args[1].op is ops.CONST)


def _share_fields(layouts: list[Layout]) -> None:
    """Let the two sides of each copy learn each other's fields, so that their pieces agree."""
    first_sides: dict[Value, tuple[Layout, int]] = {}
    links: dict[Layout, dict[tuple[int, int, Layout, int], None]] = {}
    for layout in layouts:
        for copy, start in layout.bulk_accesses:
            if copy not in first_sides:
                first_sides[copy] = (layout, start)
                continue
            other, other_start = first_sides[copy]
            size = copy.args[2].aux
            links.setdefault(layout, {})[start, size, other, other_start] = None
            links.setdefault(other, {})[other_start, size, layout, start] = None

    work = [(layout, field) for layout in links for field in layout.fields]
    while work:
        layout, (offset, type) = work.pop()
        if len(layout.fields) > _MOST_FIELDS:
            continue
        for start, size, other, other_start in links[layout]:
            field = (offset - start + other_start, type)
            if start <= offset <= start + size - type.size and field not in other.fields:
                other.fields[field] = layout.fields[offset, type]
                work.append((other, field))


def _choose_pieces(layout: Layout) -> bool:
    if layout.bulk_accesses and len(layout.fields) > _MOST_FIELDS:
        return False
    pieces = []
    for cluster in _clusters(layout):
        chosen = _cover_cluster(cluster, layout)
        if not chosen:
            return False
        pieces += chosen
    layout.set_pieces(pieces)

    for bulk, start in layout.bulk_accesses:
        end = start + bulk.args[2].aux
        if bulk.op is ops.MEMCPY and layout.addresses.get(bulk.args[1]) == start:
            if end - start > 8 * _MOST_COPIED:
                return False
            _cover_gaps(layout, start, end)
    return all(_is_worth_expanding(bulk, start, layout) for bulk, start in layout.bulk_accesses)


def _clusters(layout: Layout) -> list[list[Piece]]:
    """Group the fields that overlap, directly or through others."""
    clusters: list[list[Piece]] = []
    end = 0
    for offset, type in sorted(layout.fields, key=lambda field: (field[0], -field[1].size)):
        if offset >= end:
            clusters.append([])
        clusters[-1].append(Piece(offset, type))
        end = max(end, offset + type.size)
    return clusters


def _cover_cluster(fields: list[Piece], layout: Layout) -> list[Piece]:
    """Return the pieces for overlapping fields, or none if their types cannot be reconciled."""
    first = fields[0]
    end = max([field.end for field in fields])
    whole = [field for field in fields if field.start == first.start and field.end == end]
    best = next((field for field in whole if field.type.is_pointer), first)
    # A union is moved, tested and passed more cheaply in an integer register.
    if best.type.name in ("f32", "f64") and any(field.type.is_int for field in fields):
        best = Piece(best.start, INTEGERS[best.type.bits])
    if len(whole) == len(fields):
        return [best] if all(can_reinterpret(f.type, best.type) for f in fields) else []
    if not all(_is_divisible(field.type) for field in fields):
        return []

    # Reading part of a word takes a shift. Writing part takes masks too, so that part is better
    # off on its own, unless the word would crumble, or is also used as one number or address.
    cuts = sorted({cut for field in fields for cut in (field.start, field.end)})
    is_part_stored = any(layout.fields[f.start, f.type] for f in fields if f not in whole)
    is_union = any(f.type.is_float for f in whole) and not any(
        f.type.is_float for f in fields if f not in whole
    )
    stays_whole = best.type.is_pointer or is_union or not is_part_stored or len(cuts) > 3
    if whole and best.type.size <= 8 and stays_whole:
        return [best]
    types = {(field.start, field.end): field.type for field in fields}
    pieces = []
    for start, stop in pairwise(cuts):
        exact = types.get((start, stop))
        chunks = [(start, exact)] if exact else integer_chunks(start, stop)
        pieces += [Piece(offset, type) for offset, type in chunks]
    return pieces


def _cover_gaps(layout: Layout, start: int, end: int) -> None:
    """Add fillers for the bytes of a range that are in no piece."""
    added = []
    for piece in layout.pieces_within(start, end):
        added += integer_chunks(start, piece.start)
        start = piece.end
    added += integer_chunks(start, end)
    if added:
        layout.set_pieces(layout.pieces + [Piece(*chunk, is_filler=True) for chunk in added])


def _is_worth_expanding(bulk: Value, start: int, layout: Layout) -> bool:
    end = start + bulk.args[2].aux
    pieces = layout.pieces_within(start, end)
    for piece in pieces:
        if piece.type.bits == 1:  # An i1 does not keep the other bits of its byte.
            return False
        if (piece.start < start or piece.end > end) and not _is_divisible(piece.type):
            return False
    return len(pieces) <= (_MOST_COPIED if bulk.op is ops.MEMCPY else _MOST_FILLED)


def _is_divisible(type: Type) -> bool:
    return is_plain(type) and not type.is_vector


def integer_chunks(start: int, end: int) -> list[tuple[int, Type]]:
    """Cover a range of bytes with aligned integers."""
    chunks = []
    while start < end:
        size = 8
        while start % size or start + size > end:
            size //= 2
        chunks.append((start, INTEGERS[8 * size]))
        start += size
    return chunks
