"""Assembles instructions into an object file."""

from __future__ import annotations

from struct import pack

from saphir.codegen.object_output import ObjectOutput
from saphir.codegen.output import function_alignment
from saphir.ir.module import Symbol
from saphir.objects.model import Section
from saphir.support.diagnostics import CompileError, InternalError
from saphir.targets.aarch64 import relocations
from saphir.targets.aarch64.fields import Memory
from saphir.targets.aarch64.instructions import TABLE, Row

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_NOP = TABLE["nop_"][1]
_RELOCATIONS = {
    "": relocations.PAGE,
    "lo12": relocations.ADD_LOW,
    "got": relocations.GOT_PAGE,
    "got_lo12": relocations.GOT_LOW,
    "gottprel": relocations.GOT_TPREL_PAGE,
    "gottprel_lo12": relocations.GOT_TPREL_LOW,
    "tprel_hi12": relocations.TPREL_HIGH,
    "tprel_lo12_nc": relocations.TPREL_LOW,
    "tlsdesc": relocations.DESCRIPTOR_PAGE,
    "tlsdesc_lo12": relocations.DESCRIPTOR_ADD,
    "tlsdesccall": relocations.DESCRIPTOR_CALL,
}


class Assembler(ObjectOutput):
    """A place is the number of instructions before it. The emitter has kept jumps within reach."""

    __slots__ = ("_code", "_encoded", "_jumps", "_labels", "_references")

    def __init__(self) -> None:
        super().__init__(relocations.ARCHITECTURE)
        # Programs repeat their instructions, so most are encoded by one look-up.
        self._encoded: dict[object, int] = {}
        self._code: list[int] = []
        self._labels: list[int] = []
        self._jumps: list[tuple[int, int, int]] = []  # (place, label, bits of the distance)
        self._references: list[tuple[int, int, Symbol, int]] = []  # (place, type, symbol, addend)

    def _start_code(self) -> None:
        self._code, self._labels, self._jumps, self._references = [], [], [], []

    def emit(self, row: Row, *operands: Any) -> None:
        role, place = row.roles[-1:], len(self._code)
        key: object = operands
        if role == "l":
            key, target = operands[:-1], operands[-1]
            if isinstance(target, Symbol):
                type = relocations.CALL if row.name == "bl_l" else relocations.JUMP
                self._references.append((place, type, target, 0))
            else:
                self._jumps.append((place, target, row.fields[-1].size))
        elif role == "m" or role == "s":
            memory: Memory = operands[-1]
            if memory.symbol is not None:
                type = _RELOCATIONS[memory.relocation]
                if role == "m" and type == relocations.ADD_LOW:
                    type = relocations.ACCESS_LOW[row.fields[-1].size]
                elif role == "m" and type == relocations.DESCRIPTOR_ADD:
                    type = relocations.DESCRIPTOR_LOAD
                self._references.append((place, type, memory.symbol, memory.offset))
            if memory.symbol is not None or memory.index >= 0:
                self._code.append(row.encode(operands))
                return
            key = (operands[:-1], memory.base, memory.offset)
        word = self._encoded.get((row, key))
        if word is None:
            word = self._encoded[row, key] = row.encode(operands)
        self._code.append(word)

    def new_label(self) -> int:
        self._labels.append(-1)
        return len(self._labels) - 1

    def bind(self, label: int) -> None:
        if self._labels[label] >= 0:
            raise InternalError(f"label {label} of {self.function} is bound twice")
        self._labels[label] = len(self._code)

    def align(self, alignment: int, max_skip: int) -> None:
        assert alignment <= function_alignment(self.function)
        padding = -4 * len(self._code) % alignment
        if padding <= max_skip:
            self._code += [_NOP] * (padding // 4)

    def _padding(self, size: int) -> bytes:
        return bytes(size % 4) + pack("<I", _NOP) * (size // 4)

    def _write_code(self, section: Section) -> list[int]:
        code, start = self._code, section.size
        if len(code) >= 1 << 25:
            message = f"the code of '{self.function.name}' takes more than 128 MiB"
            raise CompileError(message, self.function.location)
        for place, label, bits in self._jumps:
            distance = self._labels[label] - place
            if self._labels[label] < 0 or not -(1 << bits - 1) <= distance < 1 << bits - 1:
                raise InternalError(f"label {label} of {self.function} is out of reach")
            code[place] |= distance % (1 << bits) << (0 if bits == 26 else 5)
        section.data += pack(f"<{len(code)}I", *code)
        for place, type, symbol, addend in self._references:
            relocation = (start + 4 * place, type, self._builder.symbol(symbol), addend)
            section.relocations.append(relocation)
        return [start + 4 * place for place in self._labels]
