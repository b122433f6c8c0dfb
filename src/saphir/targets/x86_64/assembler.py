"""Assembles instructions into an object file."""

from __future__ import annotations

from saphir.codegen.object_output import ObjectOutput
from saphir.ir.module import Symbol
from saphir.objects.model import Section
from saphir.objects.unwind import UnwindTable
from saphir.support.diagnostics import InternalError
from saphir.targets.x86_64 import relocations
from saphir.targets.x86_64.encoder import encode, encodings
from saphir.targets.x86_64.instructions import Row
from saphir.targets.x86_64.output import Memory
from saphir.targets.x86_64.relaxation import SHORT_JUMP_SIZE, Gap, relax

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The no-op of each length that processors decode fastest.
_NOPS = (
    b"",
    b"\x90",
    b"\x66\x90",
    b"\x0f\x1f\x00",
    b"\x0f\x1f\x40\x00",
    b"\x0f\x1f\x44\x00\x00",
    b"\x66\x0f\x1f\x44\x00\x00",
    b"\x0f\x1f\x80\x00\x00\x00\x00",
    b"\x0f\x1f\x84\x00\x00\x00\x00\x00",
    b"\x66\x0f\x1f\x84\x00\x00\x00\x00\x00",
    b"\x66\x2e\x0f\x1f\x84\x00\x00\x00\x00\x00",
    b"\x66\x66\x2e\x0f\x1f\x84\x00\x00\x00\x00\x00",
)

_RELOCATIONS = {
    "": relocations.PC32,
    "got": relocations.GOTPCREL,
    "gottpoff": relocations.GOTTPOFF,
    "tpoff": relocations.TPOFF32,
    "tlsgd": relocations.TLSGD,
}
_RELAXABLE_GOT_LOADS = {
    "mov64_rm": relocations.REX_GOTPCRELX,
    "call_m": relocations.GOTPCRELX,
    "jmp_m": relocations.GOTPCRELX,
}

_UNBOUND = (-1, -1)


class Assembler(ObjectOutput):
    """Collects a function's code with gaps for its jumps and padding, and fills them at its end.

    Until then a place is a position in the code and the number of gaps before it.
    """

    __slots__ = ("_code", "_encoded", "_gaps", "_jump_opcodes", "_jumps", "_labels", "_references")

    def __init__(self, unwinding: type[UnwindTable] = UnwindTable) -> None:
        super().__init__(relocations.ARCHITECTURE, unwinding)
        # Programs repeat their instructions, so most are encoded by one look-up.
        self._encoded: dict[object, bytes] = {}
        self._jump_opcodes: dict[Row, list[bytes]] = {}  # Short, if there is one, then long.
        self._code = bytearray()
        self._gaps: list[Gap] = []
        self._jumps: dict[Gap, list[bytes]] = {}
        self._labels: list[tuple[int, int]] = []
        # (position, gaps before it, relocation type, symbol, addend)
        self._references: list[tuple[int, int, int, Symbol, int]] = []

    def _start_code(self) -> None:
        self._code, self._gaps, self._jumps, self._labels = bytearray(), [], {}, []
        self._references = []

    def emit(self, row: Row, *operands: Any) -> None:
        roles = row.roles
        key: object
        if "m" in roles:
            at = roles.index("m")
            memory: Memory = operands[at]
            if memory.symbol is not None:
                self._emit_symbolic(row, operands, memory, memory.symbol)
                return
            others = operands[:at] + operands[at + 1 :]
            key = (row, others, memory.base, memory.index, memory.scale, memory.offset)
        elif roles == "l":
            self._emit_jump(row, operands[0])
            return
        else:
            key = (row, operands)
        code = self._encoded.get(key)
        if code is None:
            code = self._encoded[key] = encode(row, operands)[0]
        self._code += code

    def _emit_symbolic(
        self, row: Row, operands: tuple[Any, ...], memory: Memory, symbol: Symbol
    ) -> None:
        code, encoding = encode(row, operands)
        self._code += code
        type = _RELOCATIONS[memory.relocation]
        if type == relocations.GOTPCREL:
            type = _RELAXABLE_GOT_LOADS.get(row.name, type)
        # rip points past the whole instruction, and the linker measures from the field.
        field = 4 + encoding.trailer
        addend = memory.offset - field if memory.is_rip_relative() else memory.offset
        self._references.append((len(self._code) - field, len(self._gaps), type, symbol, addend))

    def _emit_jump(self, row: Row, target: int | Symbol) -> None:
        opcodes = self._jump_opcodes.get(row)
        if opcodes is None:
            opcodes = [(e.encode((0,)) or b"")[: -e.trailer] for e in encodings(row)]
            self._jump_opcodes[row] = opcodes
        code = self._code
        if isinstance(target, Symbol):
            code += opcodes[-1]
            self._references.append((len(code), len(self._gaps), relocations.PLT32, target, -4))
            code += bytes(4)
        else:
            gap = Gap(len(code), len(opcodes[-1]) + 4, target)
            if len(opcodes) == 1:
                gap.size = gap.longest
            self._gaps.append(gap)
            self._jumps[gap] = opcodes

    def new_label(self) -> int:
        self._labels.append(_UNBOUND)
        return len(self._labels) - 1

    def bind(self, label: int) -> None:
        if self._labels[label] != _UNBOUND:
            raise InternalError(f"label {label} of {self.function} is bound twice")
        self._labels[label] = (len(self._code), len(self._gaps))

    def align(self, alignment: int, max_skip: int) -> None:
        self._gaps.append(Gap(len(self._code), min(max_skip, alignment - 1), -1, alignment))

    def _write_code(self, section: Section) -> list[int]:
        self._check_labels()
        section.align = max([section.align, *[gap.alignment for gap in self._gaps]])
        shifts = relax(self._gaps, self._labels, section.size)
        offsets = [position + shifts[count] for position, count in self._labels]
        self._fill_gaps(section.data, offsets)
        for position, count, type, symbol, addend in self._references:
            offset = position + shifts[count]
            section.relocations.append((offset, type, self._builder.symbol(symbol), addend))
        return offsets

    def _check_labels(self) -> None:
        used = [gap.label for gap in self._jumps]
        for _, labels in self._tables:
            used += labels
        for label in used:
            if self._labels[label] == _UNBOUND:
                raise InternalError(f"label {label} of {self.function} is never bound")

    def _fill_gaps(self, data: bytearray, offsets: list[int]) -> None:
        code, copied = self._code, 0
        for gap in self._gaps:
            data += code[copied : gap.position]
            copied = gap.position
            if gap.alignment:
                data += self._padding(gap.size)
            else:
                distance = offsets[gap.label] - len(data) - gap.size
                opcode = self._jumps[gap][0 if gap.size == SHORT_JUMP_SIZE else -1]
                data += opcode + distance.to_bytes(gap.size - len(opcode), "little", signed=True)
        data += code[copied:]

    def _padding(self, size: int) -> bytes:
        count, rest = divmod(size, len(_NOPS) - 1)
        return _NOPS[-1] * count + _NOPS[rest]
