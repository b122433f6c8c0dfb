"""Where instructions go: the interface that `Assembler` (bytes) and `Listing` (text) share."""

from __future__ import annotations

from saphir.ir.module import Function, Label, Symbol
from saphir.targets.x86_64.instructions import Row

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FUNCTION_ALIGNMENT = 16


class Memory:
    """The operand `[base + index × scale + offset]`, where -1 means no register.

    With a `symbol`, `relocation` says what is meant:

    - "": the symbol plus the offset, relative to rip and so without registers.
    - "got": the symbol's entry in the global offset table, likewise.
    - "gottpoff": the entry there that holds its distance from the thread pointer, likewise.
    - "tpoff": that distance is added to the offset.
    """

    __slots__ = ("base", "index", "offset", "relocation", "scale", "symbol")

    def __init__(
        self,
        base: int = -1,
        index: int = -1,
        scale: int = 1,
        offset: int = 0,
        symbol: Symbol | None = None,
        relocation: str = "",
    ) -> None:
        self.base = base
        self.index = index
        self.scale = scale
        self.offset = offset
        self.symbol = symbol
        self.relocation = relocation

    def is_rip_relative(self) -> bool:
        return self.symbol is not None and self.relocation != "tpoff"

    def __repr__(self) -> str:
        symbol = f" + {self.symbol}({self.relocation})" if self.symbol else ""
        return f"[{self.base} + {self.index} * {self.scale} + {self.offset}{symbol}]"


class Output:
    """Takes one function after another. Then `finish(module)` adds the data and returns it all."""

    __slots__ = ()

    def begin_function(self, function: Function) -> None:
        """Start the function in its section, aligned."""
        raise NotImplementedError

    def end_function(self) -> None:
        raise NotImplementedError

    def emit(self, row: Row, *operands: Any) -> None:
        """Add an instruction, with an operand for each of the row's roles.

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
