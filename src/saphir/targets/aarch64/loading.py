"""What the in-process linker must know of AArch64. `runtime/linker.py` describes each name."""

from __future__ import annotations

import sys
from struct import pack

from saphir.support.diagnostics import InternalError
from saphir.targets.aarch64 import relocations

ARCHITECTURE = relocations.ARCHITECTURE
VIA_GOT = (relocations.GOT_PAGE, relocations.GOT_LOW)
CALLS = (relocations.CALL, relocations.JUMP)
# adrp x16, entry; ldr x16, [x16, #:lo12:entry]; br x16
STUB = pack("<3I", 0x9000_0010, 0xF940_0210, 0xD61F_0200)
STUB_RELOCATIONS = ((0, relocations.PAGE, 0), (4, relocations.ACCESS_LOW[8], 0))
STAT_VERSION = 0
CHAR_IS_SIGNED = sys.platform == "darwin"
LONG_DOUBLE = "f64" if sys.platform == "darwin" else "f128"
PUSHED = 0  # A trampoline's stub reads its address by the `native` instruction "static_chain".

# The bytes that each counts the offset in a page by.
_UNITS = {type: size for size, type in relocations.ACCESS_LOW.items()}
_UNITS.update({relocations.ADD_LOW: 1, relocations.GOT_LOW: 8})


def trampoline(distance: int) -> bytes:
    """Return code that hands its own address to the stub whose address lies so far behind it."""
    # ldr x16, (distance ahead); adr x17, (the ldr); br x16; brk #0
    return pack("<4I", 0x5800_0010 | distance // 4 << 5, 0x10FF_FFF1, 0xD61F_0200, 0xD420_0000)


def patch(memory: memoryview, place: int, type: int, target: int, address: int) -> bool:
    if type in _UNITS:
        number, bits = (target & 0xFFF) // _UNITS[type], 13
        field = number << 10
    elif type in CALLS:
        number, bits = target - address >> 2, 26
        field = number % (1 << bits)
    elif type in (relocations.PAGE, relocations.GOT_PAGE):
        number, bits = (target >> 12) - (address >> 12), 21
        field = (number & 3) << 29 | (number >> 2 & 0x7FFFF) << 5
    elif type == relocations.PC32:
        number, bits = target - address, 32
        field = number % (1 << bits)
    else:
        raise InternalError(f"the loader met the relocation type {type}")
    word = int.from_bytes(memory[place : place + 4], "little")
    memory[place : place + 4] = (word | field).to_bytes(4, "little")
    return -(1 << bits - 1) <= number < 1 << bits - 1
