"""Where each line of assembly comes from, and what became of registers and addresses."""

from __future__ import annotations

import re
from collections.abc import Iterator

from saphir.analysis.manager import Analyses
from saphir.codegen.gpu.emit import Emitter
from saphir.codegen.gpu.model import ACCESS, Reference, instructions
from saphir.codegen.machine import (
    FLOAT,
    INTEGER,
    NO_VALUE,
    RELOAD,
    SPILL,
    Instruction,
    MachineBlock,
    MachineFunction,
    RegisterFile,
    Slot,
)
from saphir.codegen.regalloc.next_use import NextUses
from saphir.explore.findings import Cell, Row, listed
from saphir.explore.snapshots import spell_symbol
from saphir.ir import ops
from saphir.ir.graph import Value
from saphir.ir.module import Function
from saphir.support.location import Location, location_at

_NOWHERE = location_at("saphir", 0, 0)
_LABEL = re.compile(r"\.L\d+")


class Origin(Location):
    """A location that also names a value and its block. Selection hands it on like any other."""

    __slots__ = ("block", "note", "value")

    def __init__(self, location: Location | None, value: str, block: str, note: str = "") -> None:
        location = location or _NOWHERE
        super().__init__(location.source, location.offset)
        self.value = value
        self.block = block
        self.note = note


Listing = list[tuple[str, Origin]]

_NO_ORIGIN = Origin(None, "", "")


def mark_values(function: Function) -> None:
    for block in function.blocks:
        for value in block.instructions():
            value.location = Origin(value.location, repr(value), repr(block))


class Registers:
    """Follows one function from selection to its layout. `homes` has each value's register."""

    def __init__(
        self, code: MachineFunction, file: RegisterFile, analyses: Analyses, homes: list[int]
    ) -> None:
        self._blocks = dict(zip(code.blocks, analyses.order(), strict=True))
        self._limits = [len(file.order[kind]) for kind in (INTEGER, FLOAT)]
        live = NextUses(code).at_exit
        self._peaks = [_peaks(block, set(live[block.id]), code) for block in code.blocks]
        self._values: dict[int, str] = {}  # By virtual register.
        self._traffic: dict[Instruction, str] = {}  # The value that each spill or reload moves.
        self._present = {block: _named_in(block).union(live[block.id]) for block in code.blocks}
        for block, source in self._blocks.items():
            self._values.update([(homes[param.id], repr(param)) for param in source.params])
            for instruction in block.instructions:
                origin = instruction.location
                for register in instruction.defs:
                    if isinstance(origin, Origin) and register not in code.recipes:
                        self._values[register] = origin.value

    def table(self, slots: dict[int, Slot]) -> Iterator[Row]:
        """Describe each block, once registers are allocated."""
        for (block, source), peaks in zip(self._blocks.items(), self._peaks, strict=True):
            code = block.instructions + [move for edge in block.succs for move in edge.moves]
            cells: list[Cell] = [repr(source), f"{block.frequency:.3g}"]
            cells += zip(peaks, self._limits, strict=True)
            # Values take turns in a slot, but within one block it holds one variable.
            present = sorted(self._present[block] & slots.keys() & self._values.keys())
            tenants: dict[Slot | None, str] = {slots[r]: self._values[r] for r in present}
            for kind in ("spill", "reload"):
                moves = [instruction for instruction in code if _traffic_of(instruction) == kind]
                for move in moves:
                    self._traffic[move] = tenants.get(move.address.slot, "") if move.address else ""
                names = listed(dict.fromkeys(filter(None, map(self._traffic.get, moves))))
                cells.append(f"{len(moves) or ''}{': ' * bool(names)}{names}")
            yield source.terminator.location, cells

    def mark_the_rest(self, code: MachineFunction) -> None:
        """What the allocator and the frame have added belongs to a block, and to no value."""
        for block in code.blocks:
            name = repr(self._blocks[block]) if block in self._blocks else ""
            for instruction in block.instructions:
                where, note = instruction.location, _traffic_of(instruction)
                if instruction.form in (SPILL, RELOAD):
                    where, value = None, self._traffic.get(instruction, "")
                else:
                    value = where.value if isinstance(where, Origin) else ""
                if note or not isinstance(where, Origin):
                    instruction.location = Origin(where, value, name, note)


def _traffic_of(instruction: Instruction) -> str:
    """An operand that is read from its spill slot counts as a reload."""
    if instruction.form is RELOAD or instruction.spilled != NO_VALUE:
        return "reload"
    return "spill" if instruction.form is SPILL else ""


def _named_in(block: MachineBlock) -> set[int]:
    registers = {r for i in block.instructions for r in (*i.uses, *i.defs)}
    for edge in block.succs:
        registers.update(edge.args, edge.target.params)
    return registers


def _peaks(block: MachineBlock, live: set[int], code: MachineFunction) -> list[int]:
    """Return the most integer and float registers that are live at once."""
    counts = [0] * 3
    for register in live:
        counts[code.classes[register]] += 1
    peaks = counts.copy()
    for instruction in reversed(block.instructions):
        for register in live.intersection(instruction.defs):
            live.remove(register)
            counts[code.classes[register]] -= 1
        for register in set(instruction.uses) - live:
            live.add(register)
            counts[code.classes[register]] += 1
        peaks = list(map(max, peaks, counts))
    return [peaks[INTEGER], peaks[FLOAT]]


def processor_listing(traced: list[tuple[str, Location | None]]) -> Listing:
    """Leave out directives, and labels that nothing names."""
    lines = [(line, where) for text, where in traced for line in text.split("\n")]
    named = {name for line, _ in lines if line[:1] == "\t" for name in _LABEL.findall(line)}
    listing = []
    for line, where in lines:
        if line.endswith(":") and line[0] != "\t":
            if line[:-1] in named or not _LABEL.fullmatch(line[:-1]):
                listing.append((line, _NO_ORIGIN))
        elif line and not line.startswith(("\t.", "# ")):
            listing.append(
                ("  " + line.strip(), where if isinstance(where, Origin) else _NO_ORIGIN)
            )
    return listing


def device_listing(emitter: Emitter, text: str) -> Listing:
    """`text` has the emitter's lines in order, among declarations and labels."""
    pending = [(str(line), line.origin, b) for b, lines in emitter.lines.items() for line in lines]
    pending.reverse()
    listing = []
    for line in text.split("\n"):
        origin = _NO_ORIGIN
        if pending and line.strip().removesuffix(";") == pending[-1][0] and line[0] == " ":
            _, value, block = pending.pop()
            if value is None:
                origin = Origin(None, "", repr(block), "spill")
            else:
                origin = Origin(value.location, repr(value), repr(block))
        listing.append((line.replace("    ", "  ", 1), origin))
    return listing


def addresses(function: Function) -> Iterator[Row]:
    for value in instructions(function):
        if value.op is ACCESS:
            reference: Reference = value.aux
            register, defined = value.args[0], value.results or (value,)
            subject = listed(defined) if value.uses or value.results else listed(value.args[1:])
            cells: list[Cell] = [f"{reference.op} {subject}", reference.segment]
            cells.append("" if reference.symbol is None else spell_symbol(reference.symbol))
            terms = _terms(register)
            sum = "" if terms == repr(register) else f" = {terms}"
            cells.append("" if register.id < 0 else f"{register}{sum}")
            align = f"{reference.align}" + ", read-only" * reference.is_invariant
            yield value.location, [*cells, str(reference.offset), align]


def _terms(value: Value, depth: int = 6) -> str:
    """Spell the sum that a register holds."""
    if value.op is ops.CONST:
        return str(value.type.signed(value.aux))
    if value.op is ops.ADD and depth:
        return " + ".join([_terms(arg, depth - 1) for arg in value.args])
    if value.op in (ops.SHL, ops.MUL) and value.args[1].op is ops.CONST:
        factor = value.type.signed(value.args[1].aux)
        return f"{1 << factor % value.type.bits if value.op is ops.SHL else factor}*{value.args[0]}"
    return repr(value)
