"""The contents of memory as a term, and what a load finds there. Addresses are `i64` terms.

| `kind`     | `args`                                      | Means                     |
|------------|---------------------------------------------|---------------------------|
| "zeros"    |                                             | A new slot                |
| "anything" | An epoch                                    | What an event left behind |
| "store"    | Before, address, value                      |                           |
| "fill"     | Before, address, size, byte                 | `memset`                  |
| "copy"     | Before, address, size, source, its memory   | `memcpy`                  |
| "read"     | An epoch, address                           | Bytes of "anything"       |
| "overlay"  | Old, value, its offset, if it hits, if at 0 | Old, with value written   |

A write's `detail` is its owner: the object that it is known to lie in, or None.
"""

from __future__ import annotations

from saphir.ir import ops
from saphir.ir.types import I1, I8, I64, Type
from saphir.validate.algebra import add, below, cast, equal, integer, operation, resize, subtract
from saphir.validate.terms import (
    FALSE,
    TRUE,
    Term,
    cases,
    choice,
    constant,
    node,
    select,
    spend,
)

MEMORY = Type("memory", "int", 64)  # As an operand of a pure call, it is an opaque token.
_LONGEST_SPLIT = 64  # A block of so many bytes is read word by word.


def contains(start: Term, size: Term, address: Term) -> Term:
    return below(subtract(address, start), size)


def overlap(a: Term, a_size: Term, b: Term, b_size: Term) -> Term:
    """Have two ranges a byte in common?"""
    if b < a:
        a, a_size, b, b_size = b, b_size, a, a_size
    if a_size.kind == b_size.kind == "const" and a_size.detail and b_size.detail:
        reach = constant(I64, a_size.detail + b_size.detail - 1)
        return contains(a, reach, add(b, b_size.detail - 1))
    zero = constant(I64, 0)
    return (contains(a, a_size, b) & below(zero, b_size)) | (
        contains(b, b_size, a) & below(zero, a_size)
    )


def size_of(type: Type) -> Term:
    return constant(I64, type.size)


def to_bits(value: Term) -> Term:
    """A value as the integer that its bytes spell."""
    return resize(I8, value) if value.type is I1 else cast(integer(value.type.bits), value)


def from_bits(type: Type, bits: Term) -> Term:
    return resize(I1, bits) if type is I1 else cast(type, bits)


def part(bits: Term, start: int, size: int) -> Term:
    if bits.kind == "read":
        return node("read", integer(8 * size), (bits.args[0], add(bits.args[1], start)))
    shifted = operation(ops.LSHR, bits.type, bits, constant(bits.type, 8 * start))
    return resize(integer(8 * size), shifted)


def join(parts: list[Term]) -> Term:
    """Put integers of one size side by side, with the first lowest."""
    type = integer(sum([bits.type.bits for bits in parts]))
    result = constant(type, 0)
    for index, bits in enumerate(parts):
        place = constant(type, index * bits.type.bits)
        result = add(result, operation(ops.SHL, type, resize(type, bits), place))
    return result


def store(memory: Term, address: Term, value: Term, owner: Term | None) -> Term:
    if memory.kind == "store" and memory.args[1] is address and memory.args[2].type is value.type:
        memory = memory.args[0]
    return node("store", MEMORY, (memory, address, value), owner)


def differing_writes(a: Term, b: Term) -> list[Term]:
    """Two memories that start out alike can differ only where these write."""
    writes: dict[Term, None] = {}
    seen = set()
    work = [(a, b)]
    while work:
        older, newer = pair = tuple(sorted(work.pop()))
        if older is newer or pair in seen:
            continue
        seen.add(pair)
        spend(1)
        if older.kind == "choice" or newer.kind == "choice":
            both = [(c & d, x, y) for c, x in cases(older) for d, y in cases(newer)]
            work += [(x, y) for condition, x, y in both if condition is not FALSE]
        elif older.kind == newer.kind != "anything" and older.args[1:] == newer.args[1:]:
            work.append((older.args[0], newer.args[0]))
        elif older.kind != "anything" or newer.kind != "anything":
            write, other = (older, newer) if newer.kind == "anything" else (newer, older)
            writes[write] = None
            work.append((write.args[0], other))
    return list(writes)


def words(size: int) -> list[tuple[int, Type]]:
    """Cut a block into integers, each after its offset."""
    found, start = [], 0
    for width in (8, 4, 2, 1):
        while size - start >= width:
            found.append((start, integer(8 * width)))
            start += width
    return found


def _is_within(offset: Term, type: Type, size: Term) -> Term:
    return below(offset, size) & ~below(subtract(size, offset), size_of(type))


def _overlay(old: Term, address: Term, value: Term, start: Term) -> Term:
    """What the bytes `old` at `address` become when `value` is written at `start`."""
    hits = overlap(start, size_of(value.type), address, size_of(old.type))
    offset = subtract(address, start)
    if hits is FALSE:
        return old
    if offset.kind == "const" and offset.detail + old.type.size <= value.type.size:
        return part(value, offset.detail, old.type.size)
    operands = (old, value, subtract(start, address), hits, equal(start, address))
    return node("overlay", old.type, operands)


class Reader:
    """Remembers its answers. `disguised` gets each stored pointer that is read as mere bits."""

    def __init__(self) -> None:
        self.disguised: list[Term] = []
        self._known: dict[tuple[Term, Term, Type, Term | None], Term] = {}

    def load(self, memory: Term, address: Term, type: Type, owner: Term | None = None) -> Term:
        key = (memory, address, type, owner)
        value = self._known.get(key)
        if value is None:
            spend(1)
            value = self._known[key] = self._load(*key)
        return value

    def _load(self, memory: Term, address: Term, type: Type, owner: Term | None) -> Term:
        kind, args, bits = memory.kind, memory.args, integer(8 * type.size)
        if kind == "zeros":
            return constant(type, 0)
        if kind == "anything":
            return from_bits(type, node("read", bits, (args[0], address)))
        if kind == "choice":
            return choice([(c, self.load(case, address, type, owner)) for c, case in cases(memory)])
        before, start = args[:2]
        if kind == "store" and start is address and args[2].type is type:
            return args[2]
        size = size_of(args[2].type) if kind == "store" else args[2]
        is_elsewhere = owner and memory.detail and owner is not memory.detail
        hits = FALSE if is_elsewhere else overlap(start, size, address, size_of(type))
        if hits is FALSE:
            return self.load(before, address, type, owner)

        offset = subtract(address, start)
        is_within = _is_within(offset, type, size)
        if kind == "store":
            if args[2].type.is_pointer:
                self.disguised.append(args[2])
            pieces = [(start, to_bits(args[2]))]
        elif is_within is TRUE:
            return self._from_block(memory, offset, type)
        elif size.kind == "const" and size.detail <= _LONGEST_SPLIT:
            each = [(constant(I64, n), word) for n, word in words(size.detail)]
            pieces = [(add(start, n), self._from_block(memory, n, word)) for n, word in each]
        else:
            mixed = self.load(before, address, bits, owner)
            if type.size > 1:
                parts = [self.load(memory, add(address, n), I8, owner) for n in range(type.size)]
                mixed = select(hits, join(parts), mixed)
            return from_bits(type, select(is_within, self._from_block(memory, offset, bits), mixed))
        old = constant(bits, 0) if is_within is TRUE else self.load(before, address, bits, owner)
        for place, piece in pieces:
            old = _overlay(old, address, piece, place)
        return from_bits(type, old)

    def _from_block(self, write: Term, offset: Term, type: Type) -> Term:
        if write.kind == "fill":
            return from_bits(type, join([write.args[3]] * type.size))
        return self.load(write.args[4], add(write.args[3], offset), type)
