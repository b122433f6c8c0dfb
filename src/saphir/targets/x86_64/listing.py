"""Prints instructions for the GNU assembler.

The syntax is AT&T's, in which a symbol called `rax` is not a register.
"""

from __future__ import annotations

from saphir.codegen.listing import LOCAL, TextOutput
from saphir.ir.module import Symbol
from saphir.targets.x86_64.encoder import encode
from saphir.targets.x86_64.instructions import Row
from saphir.targets.x86_64.output import Memory
from saphir.targets.x86_64.registers import NAMES
from saphir.targets.x86_64.relocations import ARCHITECTURE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SIZES = {"r8": 1, "r16": 2, "r32": 4, "r64": 8, "xmm": 16, "ymm": 32, "zmm": 64}
_REGISTERS = {kind: ["%" + name for name in NAMES[size]] for kind, size in _SIZES.items()}
_REGISTERS["k"] = [f"%k{n}" for n in range(8)]
_RELOCATIONS = {"": "", "got": "@GOTPCREL", **{n: "@" + n for n in ("gottpoff", "tpoff", "tlsgd")}}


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
