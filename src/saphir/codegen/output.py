"""Where instructions go: the interface that a target's assembler and its listing share."""

from __future__ import annotations

from saphir.codegen.machine import MachineFunction
from saphir.ir.graph import Value
from saphir.ir.module import Function, Label, Module, Symbol
from saphir.objects.data import separate_sections
from saphir.objects.model import Architecture, FrameState
from saphir.support.diagnostics import CompileError
from saphir.support.location import Location
from saphir.support.options import Options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from saphir.objects.dwarf.record import Record, Row
    from saphir.objects.fragments import Fragment

NEEDS_ASSEMBLER = "inline assembly needs the system's assembler, and so cannot be used in-process"

SERIAL = "%="  # Among the parts of inline assembly: a number that no other piece of it gets.

_FUNCTION_ALIGNMENT = 16


def function_alignment(function: Function) -> int:
    return max(function.align, _FUNCTION_ALIGNMENT)


class Output:
    """Takes one function after another. Then `finish(module)` adds the data and returns it all."""

    __slots__ = (
        "_architecture",
        "_for_size",
        "_protection",
        "_record",
        "_state",
        "function",
        "is_debugging",
    )

    function: Function

    def __init__(self, architecture: Architecture) -> None:
        self.is_debugging = False
        self._architecture = architecture
        self._state = architecture.entry_state
        self._record: Record | None = None
        self._protection = ""
        self._for_size = False

    def begin_module(self, module: Module, options: Options) -> None:
        for text in module.assembly:
            self.inline([text], None)
        separate_sections(module, options)
        self._for_size = options.for_size
        self._protection = options.branch_protection
        if self._protection and not self._architecture.protection_property:
            raise CompileError("-fcf-protection is not supported for this target")
        if options.debug:
            from saphir.objects.dwarf.record import Record

            self._record, self.is_debugging = Record(module, options), True

    def begin_function(self, function: Function) -> None:
        """Start the function in its section, aligned."""
        self.function, self._state = function, self._architecture.entry_state
        self._open_function()
        if self._record is not None:
            self.bind_symbol(self._record.begin(function).start)
            self.locate(function.location)

    def end_function(self) -> None:
        if self._record is not None:
            self.bind_symbol(self._record.functions[-1].end)
        self._close_function()

    def unwind(self, state: FrameState) -> None:
        """Say how to find the caller from the next instruction on."""
        if state != self._state:
            self._change_frame(self._state, state)
            self._state = state

    def locate(self, location: Location | None) -> None:
        """Say where in the source the next instruction comes from."""
        if self._record is None or location is None:
            return
        label, row = self._record.scope_label_at(location), self._record.row_at(location)
        if label is not None:
            self.bind_symbol(label)
        if row is not None:
            self._add_row(row)

    def place_slots(
        self, function: MachineFunction, bottom: int, arguments: list[int] | None = None
    ) -> None:
        """Say how far from the CFA the offsets of the function's slots begin.

        `arguments` says the same of each large aggregate that is passed to it on the stack.
        """
        if self.is_debugging:
            places = {value: bottom + slot.offset for value, slot in function.slot_of.items()}
            self.place(places, arguments or [])

    def place(self, places: dict[Value, int], arguments: list[int]) -> None:
        """Like `place_slots`, given each value's offset from the CFA."""
        if self._record is not None:
            self._record.place_arguments(arguments)
            self._record.places.update(places)

    def emit(self, row: Any, *operands: Any) -> None:
        """Add an instruction, with an operand for each role of a row of the target's table.

        Registers are numbers. An immediate may be signed or an unsigned pattern. The target of a
        jump is a local label or a Symbol, and that of a call is a Symbol.
        """
        raise NotImplementedError

    def inline(self, parts: list[str | Symbol | int], location: Location | None) -> None:
        """Add inline assembly: its text, and the symbols and local labels within it."""
        raise CompileError(NEEDS_ASSEMBLER, location)

    def new_label(self) -> int:
        """Make a label that is local to the current function."""
        raise NotImplementedError

    def bind(self, label: int) -> None:
        """Put the label before the next instruction."""
        raise NotImplementedError

    def bind_symbol(self, label: Label) -> None:
        raise NotImplementedError

    def align(self, alignment: int, max_skip: int) -> None:
        """Pad with no-ops to a multiple of `alignment`, unless that takes over `max_skip` bytes."""
        raise NotImplementedError

    def jump_table(self, labels: list[int]) -> Symbol:
        """Make a read-only table of the labels' 32-bit distances from the table itself."""
        raise NotImplementedError

    # What object files and text each do in their own way.

    def _open_function(self) -> None:
        raise NotImplementedError

    def _close_function(self) -> None:
        raise NotImplementedError

    def _change_frame(self, old: FrameState, new: FrameState) -> None:
        raise NotImplementedError

    def _add_row(self, row: Row) -> None:
        raise NotImplementedError

    def _alignment(self) -> int:
        if self._for_size:
            return max(self.function.align, self._architecture.instruction_size)
        return function_alignment(self.function)

    def _fragments(self) -> list[Fragment]:
        """Return the sections that the options ask for, other than the line table."""
        fragments = []
        if self._protection:
            from saphir.objects.fragments import protection_note

            fragments.append(protection_note(self._architecture, self._protection))
        if self._record is not None:
            from saphir.objects.dwarf.info import describe_unit

            fragments += describe_unit(self._record, self._architecture)
        return fragments
