"""The template of inline assembly with its operands, and the part of writing it that is shared."""

from __future__ import annotations

import re

from saphir.codegen.machine import Instruction
from saphir.codegen.output import SERIAL
from saphir.ir.assembly import Assembly
from saphir.ir.module import Symbol
from saphir.support.diagnostics import CompileError

# Where an operand is.
INPUT = "input"  # In the register of a use.
OUTPUT = "output"  # In that of a definition.
MEMORY = "memory"  # At a symbol, or where a use points.
CONSTANT = "constant"  # A number, or a symbol plus a number.
FLAGS = "flags"
STACK = "stack"  # So deep in a stack of registers, such as the x87's.

_PIECE = re.compile(r"%([a-zA-Z]?)(\d+)|%(.?)|\|[^}]*}|([{}])", re.DOTALL)


class Operand:
    """`number` indexes the uses or the definitions, or is a constant that `symbol` is added to."""

    __slots__ = ("number", "place", "size", "symbol")

    def __init__(self, place: str, number: int, size: int, symbol: Symbol | None = None) -> None:
        self.place = place
        self.number = number
        self.size = size
        self.symbol = symbol


class Template:
    """With labels, the definition numbered `taken` learns which one the template took."""

    __slots__ = ("assembly", "operands", "taken")

    def __init__(self, assembly: Assembly, operands: list[Operand], taken: int) -> None:
        self.assembly = assembly
        self.operands = operands
        self.taken = taken


class TemplateWriter:
    """Cuts a template into text, symbols and local labels."""

    has_dialects = False  # Braces hold the text for each syntax, as in `{AT&T|Intel}`.

    def __init__(self, instruction: Instruction, labels: list[int]) -> None:
        self.instruction = instruction
        self.template: Template = instruction.immediate
        self.labels = labels
        self.parts: list[str | Symbol | int] = []

    def run(self) -> list[str | Symbol | int]:
        text, done, in_choice = self.template.assembly.template, 0, False
        while match := _PIECE.search(text, done):
            self.parts.append(text[done : match.start()])
            done = match.end()
            if match[2]:
                self._operand(match[1], int(match[2]))
            elif match[0] == "%=":
                self.parts.append(SERIAL)
            elif match[3] in ("%", "{", "|", "}"):
                self.parts.append(match[3])
            elif match[0][0] == "%":
                raise self.error(f"'{match[0]}' means nothing in an asm")
            elif self.has_dialects and (in_choice or match[0] == "{"):  # The first one is kept.
                in_choice = match[0] == "{"
            else:
                done = match.start() + 1
                self.parts.append(match[0][0])
        return [*self.parts, text[done:]]

    def error(self, message: str) -> CompileError:
        return CompileError(message, self.instruction.location)

    def _operand(self, modifier: str, number: int) -> None:
        operands = self.template.operands
        if number >= len(operands):
            label = number - len(operands)
            if modifier != "l" or not 0 <= label < len(self.labels):
                raise self.error(f"the asm has no operand {number}")
            self.parts.append(self.labels[label])
            return
        self.operand(operands[number], modifier, number)

    def operand(self, operand: Operand, modifier: str, number: int) -> None:
        """Append an operand to `parts`, in the target's syntax."""
        raise NotImplementedError
