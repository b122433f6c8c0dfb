"""The numbers that the x86-64 psABI gives to the machine and to its relocations."""

from __future__ import annotations

MACHINE = 62

ABSOLUTE = 1  # The symbol's address, in 64 bits. The others are 32 bits wide.
PC32 = 2  # The distance to the symbol.
PLT32 = 4  # The distance to the function, or to a stub that jumps to it.
GOTPCREL = 9  # The distance to a word that holds the symbol's address.
GOTTPOFF = 22  # The distance to a word that holds TPOFF32's value.
TPOFF32 = 23  # The symbol's distance from the thread pointer.
# GOTPCREL in an instruction, without and with REX, that the linker may rewrite to skip the load.
GOTPCRELX = 41
REX_GOTPCRELX = 42
