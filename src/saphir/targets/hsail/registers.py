"""Register allocation within HSAIL's limits, by linear scan (Poletto and Sarkar, 1999).

A function may name 128 `$c` registers, and `$s` and `$d` registers of 2048 words in all. The
finalizer allocates again, so the aim is only to fit, and to leave few copies. When a class runs
out, the interval that ends last lives in the spill segment and visits a scratch register.
"""

from __future__ import annotations

from heapq import heappop, heappush

from saphir.codegen.gpu.emit import Line, Register
from saphir.ir.graph import Block

_CONTROL_REGISTERS = 128
_WORDS = 2048
_SCRATCH = 5  # Of each class: a vector of four, and its address.
_PREFIXES = {1: "$c", 32: "$s", 64: "$d"}
# gccbrig remembers that a register has held a work-item's index, and puts the index in place of
# later copies and conversions of it, even once it holds something else. So this one holds no other.
INDEX_REGISTER = "$s0"


def allocate_registers(blocks: dict[Block, list[Line]]) -> list[tuple[str, int]]:
    """Name every register, and return the name and the bits of each spill variable."""
    intervals = _intervals(blocks)
    hints: dict[Register, list[Register]] = {}
    for line in [line for lines in blocks.values() for line in lines if line.is_copy]:
        target, source = line.registers()
        hints.setdefault(target, []).append(source)
        hints.setdefault(source, []).append(target)
    classes = {
        bits: {r: span for r, span in intervals.items() if r.bits == bits} for bits in _PREFIXES
    }
    singles, doubles = _pressure(classes[32]), _pressure(classes[64])
    room = _WORDS - 3 * _SCRATCH - 1
    if singles + 2 * doubles > room:
        singles = room * singles // (singles + 2 * doubles)
        doubles = (room - singles) // 2
    limits = {1: _CONTROL_REGISTERS - _SCRATCH, 32: singles, 64: doubles}

    homes: dict[Register, str] = {}
    for bits, members in classes.items():
        for register in _scan(members, limits[bits], hints):
            homes[register] = f"%spill{len(homes)}"
    for lines in blocks.values():
        visited = [new for line in lines for new in _visit(line, homes, limits)] if homes else lines
        lines[:] = [
            line for line in visited if not line.is_copy or len(set(map(str, line.registers()))) > 1
        ]
    return [(name, max(register.bits, 32)) for register, name in homes.items()]


def _name(bits: int, number: int) -> str:
    return f"{_PREFIXES[bits]}{number + (bits == 32)}"


def _intervals(blocks: dict[Block, list[Line]]) -> dict[Register, list[int]]:
    """Return each register's first and last position. Line n reads at 2n and writes at 2n + 1."""
    spans: dict[Register, list[int]] = {}
    bounds: dict[Block, tuple[int, int]] = {}
    written: dict[Block, set[Register]] = {}
    work: list[tuple[Block, Register]] = []

    def extend(register: Register, position: int) -> None:
        span = spans.setdefault(register, [position, position])
        span[0], span[1] = min(span[0], position), max(span[1], position)

    position = 0
    for block, lines in blocks.items():
        start, own = position, written.setdefault(block, set())
        for line in lines:
            registers = line.registers()
            for register in registers[line.written :]:
                extend(register, position)
                work += [] if register in own else [(block, register)]
            for register in registers[: line.written]:
                # The lanes of a vector are written in turn, so none may be its address.
                extend(register, position + (line.written == 1))
                own.add(register)
            position += 2
        bounds[block] = start, position - 1

    # Walk back from each use to the definitions.
    seen = set()
    while work:
        block, register = item = work.pop()
        if item not in seen:
            seen.add(item)
            extend(register, bounds[block][0])
            for edge in block.preds:
                extend(register, bounds[edge.source][1])
                work += [] if register in written[edge.source] else [(edge.source, register)]
    return spans


def _pressure(intervals: dict[Register, list[int]]) -> int:
    events = [event for start, end in intervals.values() for event in ((start, 1), (end + 1, -1))]
    live = most = 0
    for _, change in sorted(events):
        live += change
        most = max(most, live)
    return most


def _scan(
    intervals: dict[Register, list[int]], limit: int, hints: dict[Register, list[Register]]
) -> list[Register]:
    """Name the registers of one class, and return those that do not fit."""
    numbers: dict[Register, int] = {}
    holders: dict[int, Register] = {}
    free = list(range(limit))  # A heap, which may still list numbers that a hint has taken.
    endings: list[tuple[int, int]] = []
    spilled = []
    for register in sorted(intervals, key=intervals.__getitem__):
        start, end = intervals[register]
        while endings and endings[0][0] < start:
            number = heappop(endings)[1]
            if number in holders and intervals[holders[number]][1] < start:
                del holders[number]
                heappush(free, number)
        while free and free[0] in holders:
            heappop(free)
        wished = [numbers[other] for other in hints.get(register, ()) if other in numbers]
        choices = [number for number in wished if number not in holders] or free[:1]
        if not choices:
            victim = max([register, *holders.values()], key=lambda other: intervals[other][1])
            spilled.append(victim)
            if victim is register:
                continue
            choices = [numbers.pop(victim)]
        numbers[register], holders[choices[0]] = choices[0], register
        heappush(endings, (end, choices[0]))
    for register, number in numbers.items():
        register.name = _name(register.bits, number)
    return spilled


def _visit(line: Line, homes: dict[Register, str], limits: dict[int, int]) -> list[Line]:
    """Put a line's spilled registers in scratch ones, between their loads and their stores."""
    before: list[Line] = []
    after: list[Line] = []
    counts = dict.fromkeys(_PREFIXES, 0)
    # A control register can only be stored by way of a word.
    word = _name(32, limits[32] + _SCRATCH - 1)
    places = [index for index, part in enumerate(line.parts) if isinstance(part, Register)]
    for rank, (index, register) in enumerate(zip(places, line.registers(), strict=True)):
        if register not in homes:
            continue
        bits, home = register.bits, homes[register]
        scratch = line.parts[index] = Register(bits)
        scratch.name = _name(bits, limits[bits] + counts[bits])
        counts[bits] += 1
        operands = f"_spill_u{max(bits, 32)} {word if bits == 1 else scratch}, [{home}]"
        if rank < line.written:
            texts = [f"cmov_b32 {word}, {scratch}, 1, 0"] * (bits == 1) + ["st" + operands]
            after += [Line([text], 0) for text in texts]
        else:
            texts = ["ld" + operands] + [f"cmp_ne_b1_u32 {scratch}, {word}, 0"] * (bits == 1)
            before += [Line([text], 0) for text in texts]
    return [*before, line, *after]
