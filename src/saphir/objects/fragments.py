"""Sections that are about the code. Both an object file and assembly text can take them."""

from __future__ import annotations

from struct import pack

from saphir.ir.module import Symbol
from saphir.objects.model import ALLOC, NOTE, PROGBITS, Architecture, Section

_NT_GNU_PROPERTY_TYPE_0 = 5
_PROTECTION_BITS = {"branch": 1, "return": 2, "full": 3}


class Fragment:
    """The contents of a section, with holes for what only the linker knows.

    A hole is an offset, a target and an addend. For a symbol it takes eight bytes, and gets the
    address, or the offset of a thread-local variable in its block. For the name of a section it
    takes four, and gets the offset in that section.
    """

    __slots__ = ("data", "header", "holes")

    def __init__(self, name: str, type: int = PROGBITS, flags: int = 0) -> None:
        self.header = Section(name, type, flags)
        self.data = bytearray()
        self.holes: list[tuple[int, Symbol | str, int]] = []

    def number(self, value: int, size: int) -> None:
        self.data += value.to_bytes(size, "little")

    def address(self, symbol: Symbol) -> None:
        self.holes.append((len(self.data), symbol, 0))
        self.data += bytes(8)

    def offset_in(self, section: str, offset: int = 0) -> None:
        self.holes.append((len(self.data), section, offset))
        self.data += bytes(4)

    def close_length(self, at: int) -> None:
        """Set the four bytes at `at` to the number of those that follow them."""
        self.data[at : at + 4] = (len(self.data) - at - 4).to_bytes(4, "little")


def protection_note(architecture: Architecture, protection: str) -> Fragment:
    """The loader turns a control-flow check on only if every object says that it is fit for it."""
    note = Fragment(".note.gnu.property", NOTE, ALLOC)
    note.header.align = 8
    note.data += pack("<III4s", 4, 16, _NT_GNU_PROPERTY_TYPE_0, b"GNU")
    note.data += pack("<III4x", architecture.protection_property, 4, _PROTECTION_BITS[protection])
    return note
