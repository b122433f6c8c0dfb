"""Prints instructions for the GNU assembler."""

from __future__ import annotations

from saphir.codegen.listing import LOCAL, TextOutput
from saphir.ir.module import Symbol
from saphir.targets.aarch64.features import directive
from saphir.targets.aarch64.instructions import Row
from saphir.targets.aarch64.relocations import ARCHITECTURE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_BARE = ("", "tlsdesccall")  # These relocations follow from the instruction.


class Listing(TextOutput):
    __slots__ = ()

    def __init__(self, features: frozenset[str]) -> None:
        super().__init__(ARCHITECTURE)
        self._lines.append("\t" + directive(features))

    def emit(self, row: Row, *operands: Any) -> None:
        row.encode(operands)  # The assembler must not get to choose another instruction.
        line = "\t" + row.texts[0]
        for place, operand, after in zip(row.fields, operands, row.texts[1:], strict=True):
            text = place.text(operand)
            if place.role == "l":
                text = self._name(operand) if isinstance(operand, Symbol) else f"{LOCAL}{operand}"
            elif place.role in "ms" and operand.symbol is not None:
                part = f":{operand.relocation}:" if operand.relocation not in _BARE else ""
                offset = f"{operand.offset:+}" if operand.offset else ""
                text = text.replace("{}", part + self._name(operand.symbol) + offset)
            line += text + after
        self._lines.append(line)
