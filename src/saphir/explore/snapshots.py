"""The IR of one function after each step, stored as edits of the step before."""

from __future__ import annotations

from bisect import bisect_left

from saphir.codegen.gpu.model import ACCESS, ADDRESS_OF, TO_FLAT, Reference
from saphir.explore.sources import Sources, visible
from saphir.ir.graph import Value
from saphir.ir.module import Function, Variable
from saphir.ir.ops import NATIVE
from saphir.ir.printer import FunctionPrinter
from saphir.ir.types import VOID
from saphir.support.location import Location

# A positive number keeps that many rows, a negative one drops them, and a list inserts these.
Edits = list[int | list[int]]


class Snapshots:
    """`rows` has each line that the function ever had: its text, its place, and what it defines."""

    def __init__(self, sources: Sources) -> None:
        self.rows: list[tuple[str, str, str]] = []
        self._sources = sources
        self._numbers: dict[tuple[str, str], int] = {}
        self._current: list[int] = []

    def take(self, function: Function) -> Edits | None:
        """Return what has changed since the last snapshot, if anything has."""
        printer = _Printer(function)
        new = [self._row(printer.declaration(), function.location, "")]
        for block, body in printer.bodies.items():
            new.append(self._row(printer.header(block), None, repr(block)))
            new += [self._row("  " + printer.instruction(v), v.location, repr(v)) for v in body]
        old, self._current = self._current, new
        return None if old == new else edits_between(old, new)

    def _row(self, text: str, location: Location | None, subject: str) -> int:
        number = self._numbers.setdefault((text, subject), len(self.rows))
        if number == len(self.rows):
            self.rows.append((visible(text), self._sources.place(location), subject))
        return number


def edits_between(old: list[int], new: list[int]) -> Edits:
    """Neither list repeats a number, so the most that can stay is a longest increasing run."""
    position = {row: index for index, row in enumerate(old)}
    tails: list[int] = []  # By length, the lowest position in `old` at which such a run ends.
    before: dict[int, int] = {}
    for row in new:
        if row in position:
            length = bisect_left(tails, position[row])
            before[position[row]] = tails[length - 1] if length else -1
            tails[length : length + 1] = [position[row]]
    kept, index = set(), tails[-1] if tails else -1
    while index >= 0:
        kept.add(old[index])
        index = before[index]

    edits: Edits = []
    done = 0
    added: list[int] = []
    for row in [*new, -1]:
        if row >= 0 and row not in kept:
            added.append(row)
            continue
        dropped = position.get(row, len(old)) - done
        edits += [edit for edit in (-dropped, added) if edit]
        done, added = done + dropped + 1, []
        if row >= 0:
            last = edits.pop() if edits and isinstance(edits[-1], int) and edits[-1] > 0 else 0
            assert isinstance(last, int)
            edits.append(last + 1)
    return edits


def spell_symbol(symbol: Variable | Value) -> str:
    return repr(symbol if isinstance(symbol, Value) else symbol.address)


class _Printer(FunctionPrinter):
    """Names values and blocks by their ids, and knows what only the code generators make."""

    def __init__(self, function: Function) -> None:
        super().__init__(function, False)
        self.names = {value: repr(value) for value in self.names}
        self.block_names = {block: repr(block) for block in self.bodies}

    def operation(self, value: Value) -> str:
        operands = self.each_operand(value.args, [])
        if value.op is ACCESS:
            reference: Reference = value.aux
            parts = [] if reference.symbol is None else [spell_symbol(reference.symbol)]
            parts += operands[:1] if value.args[0].id >= 0 else []
            parts += [str(reference.offset)] if reference.offset or not parts else []
            type = "" if value.type is VOID else f" {value.type}"
            address = f"{reference.segment}[{' + '.join(parts)}]"
            return f"{reference.op}{type} {', '.join([address, *operands[1:]])}"
        if value.op is ADDRESS_OF:
            return f"address_of {value.type} {value.aux[0]} {spell_symbol(value.aux[1])}"
        if value.op is TO_FLAT:
            return f"to_flat {value.aux} {operands[0]}"
        if value.op.shape == "native" and value.op is not NATIVE and value.aux is not None:
            return f"{_mnemonic(value)} {value.type} {', '.join(operands)}"
        return super().operation(value)


def _mnemonic(value: Value) -> str:
    """Name a vector instruction of NEON, whose `aux` starts with its stem, or of x86-64."""
    name: str = value.aux[0] if isinstance(value.aux, tuple) else value.aux.row.lines[0][0]
    return name.partition(" ")[0].partition("_")[0].lower()
