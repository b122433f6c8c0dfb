"""A relocatable object in memory. Types and flags have ELF's numbers."""

from __future__ import annotations

# Section types.
PROGBITS = 1
NOTE = 7
NOBITS = 8  # All zeros, which take no room in the file.
INIT_ARRAY = 14
FINI_ARRAY = 15
PREINIT_ARRAY = 16

# Section flags.
WRITE = 0x1
ALLOC = 0x2
EXECUTE = 0x4
TLS = 0x400

# Symbol bindings.
LOCAL = 0
GLOBAL = 1
WEAK = 2

# Symbol visibilities.
DEFAULT = 0
HIDDEN = 2
PROTECTED = 3

# Symbol types.
UNTYPED = 0
OBJECT = 1
FUNCTION = 2
SECTION = 3
THREAD_LOCAL = 6

# The section of common variables. It is not written: the linker finds them their room.
COMMON = "*COM*"

# How to find the caller's frame, by DWARF's register numbers. The canonical frame address (CFA) is
# a register plus an offset, and each saved register lies at an offset from that address.
FrameState = tuple[int, int, tuple[tuple[int, int], ...]]


class Architecture:
    """What a processor's ABI says about object files."""

    __slots__ = (
        "absolute32",
        "absolute64",
        "entry_state",
        "instruction_size",
        "machine",
        "protection_property",
        "relative32",
        "return_register",
        "thread_offset",
    )

    def __init__(
        self,
        *,
        machine: int,
        absolute64: int,
        absolute32: int,
        relative32: int,
        instruction_size: int,
        return_register: int,
        entry_state: FrameState,
        thread_offset: int = 0,
        protection_property: int = 0,
    ) -> None:
        self.machine = machine
        # Relocation types. The last, if there is one, is `@dtpoff` in 32 bits.
        self.absolute64 = absolute64
        self.absolute32 = absolute32
        self.relative32 = relative32
        self.thread_offset = thread_offset
        self.instruction_size = instruction_size  # The size of each is a multiple of this.
        self.return_register = return_register
        self.entry_state = entry_state
        # The GNU property that lists the control-flow checks, if the target's code can pass them.
        self.protection_property = protection_property


class ObjectSymbol:
    """A place `offset` bytes into `section`, or, without a section, in some other object."""

    __slots__ = ("align", "binding", "name", "offset", "section", "size", "type", "visibility")

    def __init__(self, name: str, binding: int = GLOBAL, type: int = UNTYPED) -> None:
        self.name = name
        self.binding = binding
        self.type = type
        self.visibility = DEFAULT
        self.section: Section | None = None
        self.offset = 0
        self.size = 0
        self.align = 0  # Only a common variable has one.


class Section:
    __slots__ = ("align", "data", "flags", "name", "relocations", "start", "type", "zeros")

    def __init__(self, name: str, type: int, flags: int) -> None:
        self.name = name
        self.type = type
        self.flags = flags
        self.align = 1
        self.data = bytearray()
        self.zeros = 0  # The size of a NOBITS section, which has no data.
        # (offset, the target's relocation type, symbol, addend)
        self.relocations: list[tuple[int, int, ObjectSymbol, int]] = []
        self.start = ObjectSymbol("", LOCAL, SECTION)
        self.start.section = self

    @property
    def size(self) -> int:
        return len(self.data) + self.zeros

    def reserve(self, size: int, align: int) -> int:
        """Append `size` aligned bytes of zeros, and return their offset."""
        self.align = max(self.align, align)
        padding = -self.size % align
        if self.type == NOBITS:
            self.zeros += padding + size
        else:
            self.data += bytes(padding + size)
        return self.size - size


class ObjectFile:
    """`name` is that of the source, and `machine` is ELF's number for the architecture."""

    __slots__ = ("_by_name", "machine", "name", "sections", "symbols")

    def __init__(self, name: str, machine: int) -> None:
        self.name = name
        self.machine = machine
        self.sections: dict[str, Section] = {}
        self.symbols: list[ObjectSymbol] = []
        self._by_name: dict[str, ObjectSymbol] = {}

    def section(self, name: str, type: int, flags: int) -> Section:
        """Return the section called `name`, which is made if it is new."""
        section = self.sections.get(name)
        if section is None:
            section = self.sections[name] = Section(name, type, flags)
        return section

    def symbol(self, name: str) -> ObjectSymbol:
        """Return the symbol called `name`, which is undefined if it is new."""
        symbol = self._by_name.get(name)
        if symbol is None:
            symbol = self._by_name[name] = ObjectSymbol(name)
            self.symbols.append(symbol)
        return symbol


def encode_name(name: str) -> bytes:
    """Names are UTF-8, and keep any stray bytes that the source had."""
    return name.encode("utf-8", "surrogateescape")


def uleb128(value: int) -> bytes:
    """Seven bits to a byte, lowest first, with the top bit set in all but the last."""
    data = bytearray()
    while value > 127:
        data.append(value & 127 | 128)
        value >>= 7
    data.append(value)
    return bytes(data)


def sleb128(value: int) -> bytes:
    data = bytearray()
    while not -64 <= value < 64:
        data.append(value & 127 | 128)
        value >>= 7
    data.append(value & 127)
    return bytes(data)
