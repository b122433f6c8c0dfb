"""Where instructions go: the interface that a target's assembler and its listing share."""

from __future__ import annotations

from saphir.ir.module import Function, Label, Symbol

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FUNCTION_ALIGNMENT = 16


class Output:
    """Takes one function after another. Then `finish(module)` adds the data and returns it all."""

    __slots__ = ()

    def begin_function(self, function: Function) -> None:
        """Start the function in its section, aligned."""
        raise NotImplementedError

    def end_function(self) -> None:
        raise NotImplementedError

    def emit(self, row: Any, *operands: Any) -> None:
        """Add an instruction, with an operand for each role of a row of the target's table.

        Registers are numbers. An immediate may be signed or an unsigned pattern. The target of a
        jump is a local label or a Symbol, and that of a call is a Symbol.
        """
        raise NotImplementedError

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
