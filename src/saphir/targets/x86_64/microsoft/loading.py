"""What the in-process linker must know of x86-64 Windows."""

from __future__ import annotations

from saphir.targets.x86_64.loading import (
    ARCHITECTURE,
    CALLS,
    STUB,
    STUB_RELOCATIONS,
    VIA_GOT,
    patch,
)

__all__ = ["ARCHITECTURE", "CALLS", "STUB", "STUB_RELOCATIONS", "VIA_GOT", "patch"]

CHAR_IS_SIGNED = True
LONG_DOUBLE = "f64"
PUSHED = 0  # A trampoline's stub reads its address by the `native` instruction "static_chain".


def trampoline(distance: int) -> bytes:
    """Return code that hands its own address to the stub whose address lies so far behind it."""
    return (
        b"\x4c\x8d\x15\xf9\xff\xff\xff"  # lea (this instruction), %r10
        b"\x41\xff\xa2%b" % distance.to_bytes(4, "little")  # jmp *distance(%r10)
    ).ljust(16, b"\xcc")
