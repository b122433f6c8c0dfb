"""Windows' unwind data, from the states that a prologue goes through.

`.xdata` has each function's UNWIND_INFO. An entry of `.pdata` has three distances from itself: to
the function's start, its end and that record. The loader turns it into a RUNTIME_FUNCTION.
"""

from __future__ import annotations

from struct import pack

from saphir.objects.model import ALLOC, PROGBITS, FrameState, Section
from saphir.objects.unwind import UnwindTable
from saphir.targets.x86_64.registers import RBP
from saphir.targets.x86_64.relocations import DWARF_NUMBERS, FIRST_DWARF_VECTOR, PC32

_VERSION = 1
_PUSH_NONVOL, _ALLOC_LARGE, _ALLOC_SMALL, _SET_FPREG = range(4)
_SAVE_XMM128, _SAVE_XMM128_FAR = 8, 9


class FunctionTable(UnwindTable):
    __slots__ = ()

    def add(self, code: Section, start: int, states: list[tuple[int, FrameState]]) -> None:
        if not states:
            return  # Without an entry, a function is taken to be a leaf with no frame.
        codes, length, old = b"", 0, self._architecture.entry_state
        for offset, new in states:
            if (
                new[1] < old[1]
                or len(new[2]) < len(old[2])
                or old[0] == DWARF_NUMBERS[RBP] != new[0]
            ):
                break  # An epilogue.
            length = offset - start
            codes, old = bytes([length]) + _step(old, new) + codes, new
        frame_register = RBP if old[0] == DWARF_NUMBERS[RBP] else 0
        records = self._obj.section(".xdata", PROGBITS, ALLOC)
        record = records.reserve(0, 4)
        records.data += bytes([_VERSION, length, len(codes) // 2, frame_register])
        records.data += codes + bytes(len(codes) % 4)

        table = self._obj.section(".pdata", PROGBITS, ALLOC)
        entry = table.reserve(12, 4)
        for at, section, offset in ((0, code, start), (4, code, code.size), (8, records, record)):
            table.relocations.append((entry + at, PC32, section.start, offset + at))


def _step(old: FrameState, new: FrameState) -> bytes:
    """Encode one instruction: the operation with four bits of detail, and any further operand."""
    if new[0] != old[0]:
        return bytes([_SET_FPREG])
    if new[2] == old[2]:
        size = new[1] - old[1]
        if size <= 128:
            return bytes([_ALLOC_SMALL | size // 8 - 1 << 4])
        if size < 8 << 16:
            return pack("<BH", _ALLOC_LARGE, size // 8)
        return pack("<BI", _ALLOC_LARGE | 1 << 4, size)
    register, from_top = new[2][-1]
    if register < FIRST_DWARF_VECTOR:
        return bytes([_PUSH_NONVOL | DWARF_NUMBERS.index(register) << 4])
    detail, offset = register - FIRST_DWARF_VECTOR << 4, new[1] + from_top
    if offset < 16 << 16:
        return pack("<BH", _SAVE_XMM128 | detail, offset // 16)
    return pack("<BI", _SAVE_XMM128_FAR | detail, offset)
