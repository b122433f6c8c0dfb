"""Finds the instruction for a shuffle, on patterns of bytes. A table look-up does the rest."""

from __future__ import annotations

from saphir.codegen.legalize.vectors.builder import UNSPECIFIED
from saphir.ir.graph import Value, vector_const
from saphir.ir.types import I8, Type, vector
from saphir.targets.aarch64.vectors.native import NativeBuilder, stem_of

_BYTES = vector(I8, 16)
_OUTSIDE = 0xFF  # In a table look-up: leave the byte alone.

# The stem, its numbers, and the source of each operand: 0 or 1.
_Step = tuple[str, tuple[int, ...], tuple[int, ...]]
_Pattern = tuple[int, ...]  # For each byte, its place in the 32 of both sources.

_candidates: list[tuple[str, tuple[int, ...], int, _Pattern]] = []
_found: dict[_Pattern, _Step | None] = {}


def shuffle(at: NativeBuilder, value: Value) -> Value:
    sources, type = value.args, value.type
    size, count = type.element.size, sources[0].type.lanes
    second = 0 if sources[0] is sources[1] else 16
    places = [
        UNSPECIFIED if lane == UNSPECIFIED else lane // count * second + lane % count * size + byte
        for lane in value.aux
        for byte in range(size)
    ]
    pattern = tuple(places + [UNSPECIFIED] * (16 - len(places)))
    for number, source in enumerate(sources):
        if _matches(pattern, tuple(range(16 * number, 16 * number + 16))):
            return source
    if stem_of(sources[1]) == "fcvtn_32" and _matches(pattern, (*range(8), *range(16, 24))):
        return at.native("fcvtn2_32", type, [sources[0], *sources[1].args])
    if pattern not in _found:
        _found[pattern] = _search(pattern)
    step = _found[pattern]
    if step is None:
        return _look_up(at, type, sources, pattern)
    return at.native(step[0], type, [sources[number] for number in step[2]], *step[1])


def _look_up(at: NativeBuilder, type: Type, sources: list[Value], pattern: _Pattern) -> Value:
    result: list[Value] = []
    for number, source in enumerate(sources):
        indices = tuple([place % 16 if place // 16 == number else _OUTSIDE for place in pattern])
        if set(indices) != {_OUTSIDE}:
            args = [*result, source, vector_const(_BYTES, indices)]
            result = [at.native("tbx" if result else "tbl", type, args)]
    return result[0]


def _matches(wanted: _Pattern, given: _Pattern) -> bool:
    return all(a in (UNSPECIFIED, b) for a, b in zip(wanted, given, strict=True))


def _search(pattern: _Pattern) -> _Step | None:
    if not _candidates:
        _list_candidates()
    used = sorted({place // 16 for place in pattern if place != UNSPECIFIED})
    orders = [(0, 1), (1, 0)] if len(used) == 2 else [(used[0], used[0])]
    for stem, numbers, count, given in _candidates:
        for order in orders:
            if _matches(pattern, tuple([16 * order[place // 16] + place % 16 for place in given])):
                return stem, numbers, order[:count]
    return None


def _list_candidates() -> None:
    """Those that overwrite an operand come last."""

    def add(stem: str, numbers: tuple[int, ...], size: int, lanes: list[int]) -> None:
        pattern = tuple([lane * size + byte for lane in lanes for byte in range(size)])
        _candidates.append((stem, numbers, 1 if max(pattern) < 16 else 2, pattern))

    for size in (8, 4, 2, 1):
        count, bits = 16 // size, 8 * size
        lanes = range(count)
        for odd in (0, 1):
            zipped = [n // 2 + odd * count // 2 + n % 2 * count for n in lanes]
            add(f"zip{odd + 1}_{bits}", (), size, zipped)
            add(f"uzp{odd + 1}_{bits}", (), size, [2 * n + odd for n in lanes])
            add(f"trn{odd + 1}_{bits}", (), size, [(n & ~1) + odd + n % 2 * count for n in lanes])
        for lane in lanes:
            add(f"dup_lane{bits}", (lane,), size, [lane] * count)
        for group in (16, 32, 64):
            if bits < group:
                add(f"rev{group}_{bits}", (), size, [n ^ group // bits - 1 for n in lanes])
    for start in range(1, 16):
        add("ext", (start,), 1, list(range(start, start + 16)))
    for size in (8, 4, 2, 1):
        count = 16 // size
        for target in range(count):
            for source in range(count):
                replaced = [count + source if n == target else n for n in range(count)]
                add(f"ins_lane{8 * size}", (target, source), size, replaced)
