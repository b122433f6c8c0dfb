"""What the in-process linker must know of x86-64. `runtime/linker.py` describes each name."""

from __future__ import annotations

from saphir.support.diagnostics import InternalError
from saphir.targets.x86_64 import relocations

ARCHITECTURE = relocations.ARCHITECTURE
VIA_GOT = (relocations.GOTPCREL, relocations.GOTPCRELX, relocations.REX_GOTPCRELX)
CALLS = (relocations.PLT32,)
STUB = b"\xff\x25\0\0\0\0\xcc\xcc"  # jmp *entry(%rip), padded with traps.
STUB_RELOCATIONS = ((2, relocations.PC32, -4),)
STAT_VERSION = 1
CHAR_IS_SIGNED = True
LONG_DOUBLE = "f80"
# To a trampoline's stub, the pushed words and the caller's return address are a structure of this
# size that is passed on the stack, ahead of the real arguments.
PUSHED = 32


def trampoline(distance: int) -> bytes:
    """Return code that hands its own address to the stub whose address lies so far behind it."""
    return (
        b"\x4c\x8d\x1d\xf9\xff\xff\xff"  # lea (this instruction), %r11
        b"\x41\x53\x41\x53\x41\x53"  # push %r11, three times to keep the stack aligned
        b"\x41\xff\x93%b"  # call *distance(%r11)
        b"\x48\x83\xc4\x18"  # add $24, %rsp
        b"\xc3" % distance.to_bytes(4, "little")  # ret
    ).ljust(32, b"\xcc")


def patch(memory: memoryview, place: int, type: int, target: int, address: int) -> bool:
    if type not in (relocations.PC32, *CALLS, *VIA_GOT):
        raise InternalError(f"the loader met the relocation type {type}")
    fits = -(1 << 31) <= target - address < 1 << 31
    if fits:
        memory[place : place + 4] = (target - address).to_bytes(4, "little", signed=True)
    return fits
