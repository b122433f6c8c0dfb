"""Finds a short sequence of instructions for a shuffle of two registers.

The search works on bytes, so that one pattern serves every type. A pattern has an entry for each
byte of the result: an index into the two sources, end to end, or `ANY`. Most instructions work
within blocks of 16 bytes, and repeat themselves in each.

If no single instruction fits, each strategy that applies breaks the pattern into simpler ones, and
the cheapest result wins. Simpler means: with one source, or within blocks, or of coarser elements.
"""

from __future__ import annotations

from saphir.codegen.legalize.vectors.builder import UNSPECIFIED as ANY
from saphir.ir.graph import Value, const, vector_const
from saphir.ir.types import I8, vector
from saphir.targets.x86_64.vectors.native import NativeBuilder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

Pattern = list[int]

_BLOCK = 16
_UNPACKS = {1: "BW", 2: "WD", 4: "DQ", 8: "QDQ"}
_LANES = {1: "B", 2: "W", 4: "D", 8: "Q"}

# Costs are in quarters of an instruction, so that a constant or a slow instruction breaks ties.
_INSTRUCTION = 4


class _Step:
    """An instruction of `size` bytes. Leaves are the sources, and constants, which have `data`."""

    __slots__ = ("cost", "data", "immediate", "operands", "reads", "size", "stem")

    def __init__(
        self, stem: str, size: int, operands: list[_Step], immediate: int | None = None
    ) -> None:
        self.stem = stem
        self.size = size
        self.operands = operands
        self.immediate = immediate
        self.reads = size
        self.data: Pattern = []
        self.cost = _INSTRUCTION + stem.startswith("PERM") if operands else 0

    def total_cost(self) -> int:
        steps = [self]
        for step in steps:
            steps += [operand for operand in dict.fromkeys(step.operands) if operand not in steps]
        return sum([step.cost for step in steps])


_FIRST, _SECOND = _Step("first", 0, []), _Step("second", 0, [])
_SELECT = "select"  # By a constant mask, in whatever way the processor does that.

_plans: dict[tuple[frozenset[str], bool, tuple[int, ...]], _Step] = {}


def shuffle(at: NativeBuilder, value: Value) -> Value:
    a, b = value.args
    size, lanes = value.type.element.size, a.type.lanes
    width = max(_BLOCK, a.type.size, value.type.size)
    starts = [0, 0 if a is b else width]
    pattern = [
        ANY if lane == ANY else starts[lane // lanes] + lane % lanes * size + byte
        for lane in value.aux
        for byte in range(size)
    ]
    pattern += [ANY] * (width - len(pattern))
    zero = const(a.type, 0)
    if a is zero and b is not zero:
        pattern, a, b = _swapped(pattern), b, a
    key = (at.features, b is zero, tuple(pattern))
    if key not in _plans:
        planner = _Planner(at.features)
        options = [planner.plan(pattern, _FIRST, _SECOND)]
        if b is zero and 1 in _used(pattern, width):
            options += _with_zeros(pattern, planner)
        _plans[key] = min(options, key=_Step.total_cost)
    return _build(at, _plans[key], {_FIRST: a, _SECOND: b})


def _with_zeros(pattern: Pattern, planner: _Planner) -> Iterator[_Step]:
    """List ways to shuffle that use the fact that the second source is all zeros."""
    width = len(pattern)
    alike = [min(index, width) for index in pattern]
    for count in range(1 - _BLOCK, _BLOCK):
        effect = [n + count if 0 <= n % _BLOCK + count < _BLOCK else width for n in range(width)]
        if _fits(alike, effect):
            step = _Step("PSRLDQv" if count > 0 else "PSLLDQv", width, [_FIRST], abs(count))
            step.cost -= 1  # Any other single instruction needs the zeros in a register.
            yield step
    moved = planner.plan([ANY if index == width else index for index in alike], _FIRST, _FIRST)
    yield _Step("PANDv", width, [moved, _constant([-(index != width) for index in alike])])


def _build(at: NativeBuilder, step: _Step, built: dict[_Step, Value]) -> Value:
    if step not in built:
        type = vector(I8, step.size)
        args = [_build(at, operand, built) for operand in step.operands]
        if step.data:
            built[step] = vector_const(type, tuple(step.data))
        elif step.stem == _SELECT:
            first, second = at.view(args[1], type), at.view(args[2], type)
            built[step] = at.select(at.as_mask(args[0]), first, second)
        else:
            result = vector(I8, step.size // 2) if step.stem.startswith("EXTRACT") else type
            built[step] = at.native(step.stem, type, args, step.immediate, result, step.reads)
    return built[step]


def _constant(data: Pattern) -> _Step:
    step = _Step("constant", len(data), [])
    step.data, step.cost = data, 1
    return step


# Reading patterns.


def _fits(pattern: Pattern, effect: Pattern) -> bool:
    return all(wanted in (ANY, given) for wanted, given in zip(pattern, effect, strict=True))


def _merge(into: Pattern, place: int, index: int) -> bool:
    """Put an index in a place, unless another is there."""
    if into[place] == ANY:
        into[place] = index
    return into[place] == index


def _coarse(pattern: Pattern, size: int) -> Pattern | None:
    """Return the pattern in elements of `size` bytes, if it moves those whole."""
    result = [ANY] * (len(pattern) // size)
    for place, index in enumerate(pattern):
        if index != ANY and not (
            index % size == place % size and _merge(result, place // size, index // size)
        ):
            return None
    return result


def _fine(elements: Pattern, size: int) -> Pattern:
    return [ANY if n == ANY else n * size + byte for n in elements for byte in range(size)]


def _crosses(pattern: Pattern) -> bool:
    width = len(pattern)
    return any(i != ANY and i % width // _BLOCK != n // _BLOCK for n, i in enumerate(pattern))


def _repeated(pattern: Pattern) -> Pattern | None:
    """Return the pattern for one block of a shuffle that does the same in each."""
    result, width = [ANY] * _BLOCK, len(pattern)
    for place, index in enumerate(pattern):
        local = index // width * _BLOCK + index % _BLOCK
        if index != ANY and not _merge(result, place % _BLOCK, local):
            return None
    return result


def _swapped(pattern: Pattern) -> Pattern:
    return [ANY if index == ANY else index ^ len(pattern) for index in pattern]


def _immediate(elements: Pattern, bits: int) -> int:
    """Pack selectors into fields. Those that are free stay in place, so that equal steps merge."""
    limit = 1 << bits
    return sum([(n if i == ANY else i) % limit << bits * n for n, i in enumerate(elements)])


def _from_only(elements: Pattern, least: int, beyond: int) -> bool:
    return all(index == ANY or least <= index < beyond for index in elements)


def _used(pattern: Pattern, size: int) -> Pattern:
    """List the elements of `size` bytes that a pattern draws on."""
    return sorted({index // size for index in pattern if index != ANY})


class _Planner:
    def __init__(self, features: frozenset[str], packs: int = 2) -> None:
        self.features = features
        self.packs = packs  # How often it may still pack, which need not make a pattern simpler.
        self.ssse3 = "ssse3" in features
        self.avx = "avx2" in features
        self.avx512 = "avx512f" in features

    def plan(self, pattern: Pattern, a: _Step, b: _Step) -> _Step:
        width = len(pattern)
        sources = _used(pattern, width)
        if len(sources) < 2 or a is b:
            a = b = b if sources == [1] else a
            pattern = [ANY if index == ANY else index % width for index in pattern]
            if _fits(pattern, list(range(width))):
                return a
        narrow, single = self._at_half_width(pattern, a, b), self._one_instruction(pattern, a, b)
        options = [option for option in (narrow, single) if option]
        two_instructions = _Step("", 0, [a, b]).total_cost() + 2 * _INSTRUCTION - 1
        for option in self._strategies(pattern, a, b) if single is None else ():
            if option is not None:
                options.append(option)
                if option.total_cost() <= two_instructions:
                    break
        return min(options, key=_Step.total_cost)

    def _at_half_width(self, pattern: Pattern, a: _Step, b: _Step) -> _Step | None:
        width, half = len(pattern), len(pattern) // 2
        used = _used(pattern, half)
        if half < _BLOCK or len(used) > 2 or _used(pattern[half:], 1):
            return None
        stem = "EXTRACTI128" if width == 32 else "EXTRACTI64X4"
        halves = [b if n >= 2 else a for n in used]
        halves = [
            _Step(stem, width, [x], 1) if n % 2 else x for n, x in zip(used, halves, strict=True)
        ]
        narrow = [ANY if i == ANY else used.index(i // half) * half + i % half for i in pattern]
        return self.plan(narrow[:half], halves[0], halves[-1])

    # Single instructions.

    def _one_instruction(self, pattern: Pattern, a: _Step, b: _Step) -> _Step | None:
        width = len(pattern)
        if all(index == ANY or index % width == n for n, index in enumerate(pattern)):
            return self._blend(pattern, a, b)
        if _crosses(pattern):
            step = self._across(pattern, a, b)
            if step is None and a is not b:
                step = self._across(_swapped(pattern), b, a)
            return step or self._by_indices(pattern, a, b)
        block = _repeated(pattern)
        step = None if block is None else self._within(block, width, a, b)
        if step is None and a is b and self.ssse3:
            return _pick_bytes(pattern, a)
        return step or self._by_indices(pattern, a, b)

    def _blend(self, pattern: Pattern, a: _Step, b: _Step) -> _Step:
        width, block = len(pattern), _repeated(pattern)
        dwords, words = _coarse(pattern, 4), None if block is None else _coarse(block, 2)
        if width <= 32 and self.avx and dwords is not None:
            return _Step(
                "PBLENDDv", width, [a, b], _immediate([int(i >= width // 4) for i in dwords], 1)
            )
        if width <= 32 and "sse4.1" in self.features and words is not None:
            return _Step("PBLENDWv", width, [a, b], _immediate([int(i >= 8) for i in words], 1))
        for x, y, lanes in ((a, b, pattern), (b, a, _swapped(pattern))):
            if width == _BLOCK and _fits(lanes, _fine([4, 1, 2, 3], 4)):
                return _Step("MOVSSLOW", width, [x, y])
        step = None if block is None else self._within(block, width, a, b)
        if step is None:
            step = _Step(_SELECT, width, [_constant([-(i >= width) for i in pattern]), b, a])
            step.cost *= 1 if self.avx512 else 2 if self.avx else 3
        return step

    def _within(self, block: Pattern, width: int, a: _Step, b: _Step) -> _Step | None:
        """Find an instruction that does the same in each block, and needs no indices."""
        if a is b:
            return _rearrange(block, width, a) or self._combine(block, width, a, a)
        return self._combine(block, width, a, b) or self._combine(_swapped(block), width, b, a)

    def _combine(self, block: Pattern, width: int, a: _Step, b: _Step) -> _Step | None:
        """Find an instruction that takes from `a` and then from `b`, in each block."""
        second = 0 if a is b else _BLOCK
        for size, lanes in _UNPACKS.items():
            for half, start in (("L", 0), ("H", 8)):
                firsts = range(start // size, (start + 8) // size)
                if _fits(block, _fine([n + k for n in firsts for k in (0, second // size)], size)):
                    return _Step(f"PUNPCK{half}{lanes}v", width, [a, b])
        dwords = _coarse(block, 4)
        if dwords and _from_only(dwords[:2], 0, 4) and _from_only(dwords[2:], 4, 8):
            return _Step("SHUFPSv", width, [a, b], _immediate(dwords, 2))
        for start in range(1, _BLOCK) if self.ssse3 else ():
            if _fits(block, [(start + n) % (_BLOCK + second) for n in range(_BLOCK)]):
                return _Step("PALIGNRv", width, [b, a], start)
        return None

    def _across(self, pattern: Pattern, a: _Step, b: _Step) -> _Step | None:
        """Find an instruction that moves bytes between blocks, and needs no indices."""
        width, half = len(pattern), len(pattern) // 2
        second = 0 if a is b else width
        for size, lane in _LANES.items():
            if a is b and _fits(pattern, [n % size for n in range(width)]):
                step = _Step(f"PBROADCAST{lane}v", width, [a])
                step.reads = size
                return step
        if _fits(pattern, [*range(half), *range(second, second + half)]):
            step = _Step("INSERTI128" if width == 32 else "INSERTI64X4", width, [a, b], 1)
            step.reads = half
            return step
        quadwords, blocks = _coarse(pattern, 8), _coarse(pattern, _BLOCK)
        if width == 32 and a is b and quadwords:
            return _Step("PERMQv", width, [a], _immediate(quadwords, 2))
        if width == 32 and blocks:
            return _Step("PERM2I128", width, [a, b], _immediate(blocks, 4))
        if blocks and _from_only(blocks[:2], 0, 4) and (a is b or _from_only(blocks[2:], 4, 8)):
            return _Step("SHUFI64X2", width, [a, b], _immediate(blocks, 2))
        return None

    def _by_indices(self, pattern: Pattern, a: _Step, b: _Step) -> _Step | None:
        width = len(pattern)
        for size, is_there in (
            (4, self.avx512 or (self.avx and a is b)),
            (2, self.avx512),
            (1, "avx512vbmi" in self.features),
        ):
            elements = _coarse(pattern, size) if is_there else None
            if elements is not None:
                indices = _constant(
                    [byte for i in elements for byte in max(i, 0).to_bytes(size, "little")]
                )
                if a is b:
                    return _Step(f"PERM{_LANES[size]}v", width, [indices, a])
                return _Step(f"PERMT2{_LANES[size]}v", width, [a, indices, b])
        return None

    # Strategies. Among equals the first wins.

    def _strategies(self, pattern: Pattern, a: _Step, b: _Step) -> Iterator[_Step | None]:
        if _crosses(pattern):
            for size in (8, 4):
                yield self._permute_last(pattern, a, b, size)
            yield self._blocks_last(pattern, a, b)
            for stays in (False, True):
                yield self._blocks_first(pattern, a, b, stays)
            for size in (8, 4):
                yield self._permute_first(pattern, a, b, size)
            yield self._words_first(pattern, a, b) if self.avx512 else None
        elif a is b:
            yield self._half_by_half(pattern, a)
            for size in (4, 2):
                yield self._coarse_then_fine(pattern, a, size)
            yield self._pack_first(pattern, a, b)
            yield _by_distance(pattern, a)
        else:
            yield self._pairs_first(pattern, a, b)
            yield self._pack_first(pattern, a, b)
            yield _slide_both(pattern, a, b)
        if a is not b:
            yield self._blend_first(pattern, a, b)
            yield from self._blend_last(pattern, a, b)

    def _pack_first(self, pattern: Pattern, a: _Step, b: _Step) -> _Step | None:
        """If only every second byte or word is wanted, pack those into one register."""
        width = len(pattern)
        for size in (1, 2) if self.packs else ():
            parities = {n % 2 for n in _used(pattern, size)}
            if len(parities) == 1:
                packed = _pack(a, b, width, size, 1 in parities)
                rest = [ANY if i == ANY else _packed_place(i, width, size) for i in pattern]
                return _Planner(self.features, self.packs - 1).plan(rest, packed, packed)
        return None

    def _blend_last(self, pattern: Pattern, a: _Step, b: _Step) -> list[_Step]:
        """Move the bytes of each source into place by themselves."""
        width = len(pattern)
        first = [index if index < width else ANY for index in pattern]
        second = [index - width if index >= width else ANY for index in pattern]
        blend = [ANY if i == ANY else i // width * width + n for n, i in enumerate(pattern)]
        options = [self.plan(blend, self.plan(first, a, a), self.plan(second, b, b))]
        if self.ssse3 and not _crosses(pattern):
            options.append(_Step("PORv", width, [_pick_bytes(first, a), _pick_bytes(second, b)]))
        return options

    def _blend_first(self, pattern: Pattern, a: _Step, b: _Step) -> _Step | None:
        width, blend = len(pattern), [ANY] * len(pattern)
        if not all(index == ANY or _merge(blend, index % width, index) for index in pattern):
            return None
        both = self.plan(blend, a, b)
        return self.plan(pattern, both, both)

    def _pairs_first(self, pattern: Pattern, a: _Step, b: _Step) -> _Step | None:
        """Bring two doublewords of each source together, and then put them in order."""
        block = _repeated(pattern)
        used = _used(block or [], 4)
        first, second = [n for n in used if n < 4], [n for n in used if n >= 4]
        if block is None or len(first) > 2 or len(second) > 2:
            return None
        chosen = [first[0], first[-1], second[0], second[-1]]
        both = _Step("SHUFPSv", len(pattern), [a, b], _immediate(chosen, 2))
        order = [ANY if i == ANY else 4 * chosen.index(i // 4) + i % 4 for i in block]
        starts = range(0, len(pattern), _BLOCK)
        return self.plan([ANY if i == ANY else n + i for n in starts for i in order], both, both)

    def _blocks_last(self, pattern: Pattern, a: _Step, b: _Step) -> _Step | None:
        """Make each of two blocks where its bytes are. Both halves of a zip share this work."""
        if len(pattern) != 32:
            return None
        made, blocks = [], []
        for number, block in enumerate((pattern[:_BLOCK], pattern[_BLOCK:])):
            homes = {n % 2 for n in _used(block, _BLOCK)}
            if len(homes) != 1:
                return None
            anywhere = [ANY if i == ANY else i // 32 * 32 + i % _BLOCK for i in block]
            twice = anywhere + [ANY if i == ANY else i + _BLOCK for i in anywhere]
            made.append(self.plan(twice, a, b))
            blocks.append(2 * number + homes.pop())
        return self.plan(_fine(blocks, _BLOCK), made[0], made[1])

    def _permute_last(self, pattern: Pattern, a: _Step, b: _Step, size: int) -> _Step | None:
        """Make each element of the result in the block where its bytes are."""
        width = len(pattern)
        inner, outer, filled = [ANY] * width, [], [0] * (width // _BLOCK)
        for start in range(0, width, size):
            element = pattern[start : start + size]
            homes = list({n % len(filled) for n in _used(element, _BLOCK)})
            if not homes:
                outer.append(ANY)
                continue
            if len(homes) > 1 or filled[homes[0]] == _BLOCK:
                return None
            place = homes[0] * _BLOCK + filled[homes[0]]
            filled[homes[0]] += size
            inner[place : place + size] = element
            outer.append(place // size)
        made = self.plan(inner, a, b)
        return self.plan(_fine(outer, size), made, made)

    def _blocks_first(self, pattern: Pattern, a: _Step, b: _Step, stays: bool) -> _Step | None:
        """Bring the two blocks that each block draws on into its place, in two registers.

        With `stays`, a block that is in its place already goes into the first register.
        """
        width, count = len(pattern), len(pattern) // _BLOCK
        first, second, inner = [], [], []
        for number in range(count):
            block = pattern[number * _BLOCK : (number + 1) * _BLOCK]
            used = _used(block, _BLOCK)
            if len(used) > 2:
                return None
            used += [ANY] * (2 - len(used))
            if stays and used[0] % count != number:
                used.reverse()
            first.append(used[0])
            second.append(used[1])
            inner += [
                ANY if i == ANY else used.index(i // _BLOCK) * width + number * _BLOCK + i % _BLOCK
                for i in block
            ]
        x, y = self.plan(_fine(first, _BLOCK), a, b), self.plan(_fine(second, _BLOCK), a, b)
        return self.plan(inner, x, y)

    def _permute_first(self, pattern: Pattern, a: _Step, b: _Step, size: int) -> _Step | None:
        """Bring the elements that each block draws on into that block, for each source."""
        width, room = len(pattern), _BLOCK // size
        outers: tuple[Pattern, Pattern] = ([], [])
        inner = []
        for start in range(0, width, _BLOCK):
            block, places = pattern[start : start + _BLOCK], {}
            for source, outer in enumerate(outers):
                used = [n for n in _used(block, size) if n * size // width == source]
                if len(used) > room:
                    return None
                places.update({n: source * width + start + k * size for k, n in enumerate(used)})
                outer.extend(used + [ANY] * (room - len(used)))
            inner += [ANY if i == ANY else places[i // size] + i % size for i in block]
        x, y = self.plan(_fine(outers[0], size), a, b), self.plan(_fine(outers[1], size), a, b)
        return self.plan(inner, x, y)

    def _words_first(self, pattern: Pattern, a: _Step, b: _Step) -> _Step:
        """Fetch the word around each even byte, and that around each odd one."""
        width = len(pattern)
        even, odd = [self.plan(_fine([i // 2 for i in pattern[n::2]], 2), a, b) for n in (0, 1)]
        inner = [
            ANY if i == ANY else n % 2 * width + (n & -2) + i % 2 for n, i in enumerate(pattern)
        ]
        return self.plan(inner, even, odd)

    # For one source and no `pshufb`.

    def _coarse_then_fine(self, pattern: Pattern, a: _Step, size: int) -> _Step | None:
        """Move whole elements, and then the bytes within each."""
        outer = [ANY] * (_BLOCK // size)
        if not all(i == ANY or _merge(outer, n // size, i // size) for n, i in enumerate(pattern)):
            return None
        if _fits(outer, list(range(len(outer)))) or _coarse(pattern, size) is not None:
            return None
        moved = self.plan(_fine(outer, size), a, a)
        inner = [ANY if i == ANY else n // size * size + i % size for n, i in enumerate(pattern)]
        return self.plan(inner, moved, moved)

    def _half_by_half(self, pattern: Pattern, a: _Step) -> _Step | None:
        words = _coarse(pattern, 2)
        if words is None or not (_from_only(words[:4], 0, 4) and _from_only(words[4:], 4, 8)):
            return None
        low = _Step("PSHUFLWv", _BLOCK, [a], _immediate(words[:4], 2))
        return _Step("PSHUFHWv", _BLOCK, [low], _immediate(words[4:], 2))


def _rearrange(block: Pattern, width: int, a: _Step) -> _Step | None:
    """Find an instruction with one source and an immediate."""
    dwords, words = _coarse(block, 4), _coarse(block, 2)
    if dwords:
        return _Step("PSHUFDv", width, [a], _immediate(dwords, 2))
    if words and _from_only(words[:4], 0, 4) and _fits(words[4:], [4, 5, 6, 7]):
        return _Step("PSHUFLWv", width, [a], _immediate(words[:4], 2))
    if words and _from_only(words[4:], 4, 8) and _fits(words[:4], [0, 1, 2, 3]):
        return _Step("PSHUFHWv", width, [a], _immediate(words[4:], 2))
    distances = {index - n for n, index in enumerate(block) if index != ANY}
    return _slide(a, width, distances.pop()) if len(distances) == 1 else None


def _slide(a: _Step, width: int, distance: int) -> _Step:
    return _Step("PSRLDQv" if distance > 0 else "PSLLDQv", width, [a], abs(distance))


def _pick_bytes(pattern: Pattern, a: _Step) -> _Step:
    """Bytes that are free become zero."""
    indices = _constant([0x80 if index == ANY else index % _BLOCK for index in pattern])
    return _Step("PSHUFBv", len(pattern), [a, indices])


def _pack(a: _Step, b: _Step, width: int, size: int, odd: bool) -> _Step:
    """Extend every second byte or word over its neighbour, and narrow that again."""
    wide = []
    for x in dict.fromkeys((a, b)):
        if size == 2:
            upper = x if odd else _Step("PSLLDv", width, [x], 16)
            wide.append(_Step("PSRADv", width, [upper], 16))
        elif odd:
            wide.append(_Step("PSRLWv", width, [x], 8))
        else:
            wide.append(_Step("PANDv", width, [x, _constant([0xFF, 0] * (width // 2))]))
    return _Step("PACKUSWBv" if size == 1 else "PACKSSDWv", width, [wide[0], wide[-1]])


def _packed_place(index: int, width: int, size: int) -> int:
    source, place = divmod(index, width)
    return (place & -_BLOCK) + 8 * source + place % _BLOCK // (2 * size) * size + place % size


def _slide_both(pattern: Pattern, a: _Step, b: _Step) -> _Step | None:
    """Stand in for `palignr`."""
    for start in range(1, _BLOCK) if len(pattern) == _BLOCK else ():
        if _fits(pattern, list(range(start, start + _BLOCK))):
            parts = [_slide(a, _BLOCK, start), _slide(b, _BLOCK, start - _BLOCK)]
            return _Step("PORv", _BLOCK, parts)
    return None


def _by_distance(pattern: Pattern, a: _Step) -> _Step:
    """The last resort: slide the whole register once for each distance that a byte moves."""
    parts = []
    for distance in sorted({index - n for n, index in enumerate(pattern) if index != ANY}):
        kept = _constant([-(i != ANY and i - n == distance) for n, i in enumerate(pattern)])
        parts.append(_Step("PANDv", _BLOCK, [_slide(a, _BLOCK, distance) if distance else a, kept]))
    while len(parts) > 1:
        parts = [*parts[2:], _Step("PORv", _BLOCK, parts[:2])]
    return parts[0]
