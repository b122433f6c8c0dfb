"""Prints instructions for the GNU assembler.

The syntax is AT&T's, in which a symbol called `rax` is not a register.
"""

from __future__ import annotations

from saphir.codegen.listing import LOCAL, TextOutput
from saphir.ir.module import Symbol
from saphir.targets.x86_64.encoder import encode
from saphir.targets.x86_64.instructions import Row
from saphir.targets.x86_64.output import Memory
from saphir.targets.x86_64.relocations import ARCHITECTURE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _register_names(low_eight: str, suffix: str) -> list[str]:
    return ["%" + name for name in low_eight.split()] + [f"%r{n}{suffix}" for n in range(8, 16)]


_REGISTERS = {
    "r8": _register_names("al cl dl bl spl bpl sil dil", "b"),
    "r16": _register_names("ax cx dx bx sp bp si di", "w"),
    "r32": _register_names("eax ecx edx ebx esp ebp esi edi", "d"),
    "r64": _register_names("rax rcx rdx rbx rsp rbp rsi rdi", ""),
    "xmm": [f"%xmm{n}" for n in range(16)],
    "ymm": [f"%ymm{n}" for n in range(16)],
    "zmm": [f"%zmm{n}" for n in range(16)],
    "k": [f"%k{n}" for n in range(8)],
}
_RELOCATIONS = {"": "", "got": "@GOTPCREL", "gottpoff": "@gottpoff", "tpoff": "@tpoff"}


class Listing(TextOutput):
    __slots__ = ()

    def __init__(self) -> None:
        super().__init__(ARCHITECTURE)

    def emit(self, row: Row, *operands: Any) -> None:
        encoding = encode(row, operands)[1]
        texts = []
        for role, kind, operand in zip(row.roles, encoding.kinds, operands, strict=True):
            if role == "m":
                segment = "%fs:" if kind == "fs:m" else ""
                texts.append(segment + self._address(operand, encoding.index_kind))
            elif role == "i":
                texts.append(f"${encoding.immediate_value(operand) if kind[0] == 's' else operand}")
            elif role != "l":
                texts.append(_REGISTERS[kind][operand & 15])
            elif isinstance(operand, Symbol):
                texts.append(self._name(operand) + "@PLT")
            else:
                texts.append(f"{LOCAL}{operand}")
        if encoding.mask >= 0:
            mask = texts.pop(encoding.mask)
            texts[0] += f"{{{mask}}}" + "{z}" * encoding.zeroes
        space = " " if texts and not encoding.mnemonic.endswith("*") else ""
        self._lines.append(f"\t{encoding.mnemonic}{space}{', '.join(reversed(texts))}")

    def _address(self, memory: Memory, index_kind: str) -> str:
        registers = _REGISTERS["r64"][memory.base] if memory.base >= 0 else ""
        if memory.index >= 0:
            registers += f",{_REGISTERS[index_kind][memory.index & 15]},{memory.scale}"
        if memory.is_rip_relative():
            registers = "%rip"
        if memory.symbol is not None:
            displacement = self._name(memory.symbol) + _RELOCATIONS[memory.relocation]
            displacement += f"{memory.offset:+}" if memory.offset else ""
        else:
            displacement = str(memory.offset) if memory.offset or not registers else ""
        return f"{displacement}({registers})" if registers else displacement
