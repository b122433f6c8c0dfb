"""Puts functions and data into an object file. A target adds the encoding of its instructions."""

from __future__ import annotations

from saphir.codegen.output import Output
from saphir.ir.module import Function, Label, Module, Symbol
from saphir.objects.data import ObjectBuilder, code_section_name, table_section_name
from saphir.objects.model import ALLOC, PROGBITS, Architecture, FrameState, ObjectFile, Section
from saphir.objects.unwind import UnwindTable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from saphir.objects.dwarf.lines import Sequence
    from saphir.objects.dwarf.record import Row


class ObjectOutput(Output):
    """Labels are numbered from 0 in each function, and get their offsets when it is written."""

    __slots__ = ("_builder", "_rows", "_sequences", "_states", "_symbols", "_tables", "_unwinding")

    def __init__(
        self, architecture: Architecture, unwinding: type[UnwindTable] = UnwindTable
    ) -> None:
        super().__init__(architecture)
        self._builder = ObjectBuilder(architecture)
        self._unwinding = unwinding(self._builder.obj, architecture)
        self._sequences: list[Sequence] = []
        # What the current function has, by its labels.
        self._symbols: list[tuple[Label, int]] = []
        self._tables: list[tuple[Label, list[int]]] = []
        self._states: list[tuple[int, FrameState]] = []
        self._rows: list[tuple[int, Row]] = []

    def _start_code(self) -> None:
        """Forget the previous function's code and labels."""
        raise NotImplementedError

    def _padding(self, size: int) -> bytes:
        """Return no-ops."""
        raise NotImplementedError

    def _write_code(self, section: Section) -> list[int]:
        """Append the function's code and relocations. Return each label's offset in the section."""
        raise NotImplementedError

    def bind_symbol(self, label: Label) -> None:
        self._symbols.append((label, self._here()))

    def jump_table(self, labels: list[int]) -> Symbol:
        table = Label("table", self.function)
        self._tables.append((table, labels.copy()))
        return table

    def _open_function(self) -> None:
        self._symbols, self._tables, self._states, self._rows = [], [], [], []
        self._start_code()

    def _close_function(self) -> None:
        function, builder = self.function, self._builder
        section = builder.code_section(code_section_name(function))
        alignment = self._alignment()
        section.align = max(section.align, alignment)
        section.data += self._padding(-section.size % alignment)
        start = section.size
        offsets = self._write_code(section)
        size = section.size - start

        builder.define(function, section, start, size)
        for label, local in self._symbols:
            builder.define(label, section, offsets[local], 0)
        for table, labels in self._tables:
            self._write_table(function, table, section, [offsets[label] for label in labels])
        self._unwinding.add(section, start, [(offsets[at], state) for at, state in self._states])
        if self._record is not None:
            rows = [(offsets[at] - start, row) for at, row in self._rows]
            self._sequences.append((self._record.functions[-1].start, size, rows))

    def _write_table(
        self, function: Function, table: Label, code: Section, targets: list[int]
    ) -> None:
        section = self._builder.obj.section(table_section_name(function), PROGBITS, ALLOC)
        start = section.reserve(4 * len(targets), 4)
        self._builder.define(table, section, start, 4 * len(targets))
        for n, target in enumerate(targets):
            # The relocation measures from the entry, which is 4n bytes past the table.
            relocation = (start + 4 * n, self._architecture.relative32, code.start, target + 4 * n)
            section.relocations.append(relocation)

    def _change_frame(self, old: FrameState, new: FrameState) -> None:
        self._states.append((self._here(), new))

    def _add_row(self, row: Row) -> None:
        self._rows.append((self._here(), row))

    def _here(self) -> int:
        label = self.new_label()
        self.bind(label)
        return label

    def finish(self, module: Module) -> ObjectFile:
        obj = self._builder.finish(module)
        fragments = self._fragments()
        if self._record is not None:
            from saphir.objects.dwarf.lines import line_table

            fragments.append(line_table(self._record.paths(), self._sequences))
        for fragment in fragments:
            self._builder.add_fragment(fragment)
        return obj
