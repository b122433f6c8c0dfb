"""The numbers that the ELF supplement for AArch64 gives to the machine and to its relocations."""

from __future__ import annotations

from saphir.objects.model import Architecture

MACHINE = 183

ABSOLUTE = 257  # The symbol's address, in 64 bits.
ABSOLUTE32 = 258
PC32 = 261  # The distance to the symbol, in 32 bits.
PAGE = 275  # For `adrp`: the distance to the symbol's page of 4 KiB.
ADD_LOW = 277  # For `add`: the symbol's offset in that page.
ACCESS_LOW = {1: 278, 2: 284, 4: 285, 8: 286, 16: 299}  # The same for an access, by its size.
JUMP = 282  # The distance to the function, or to a stub that jumps to it.
CALL = 283
GOT_PAGE = 311  # Like PAGE and ACCESS_LOW, for a word that holds the symbol's address.
GOT_LOW = 312
GOT_TPREL_PAGE = 541  # The same for a word that holds its distance from the thread pointer.
GOT_TPREL_LOW = 542
TPREL_HIGH = 549  # For two `add`s: twelve bits each of that distance.
TPREL_LOW = 551
DESCRIPTOR_PAGE = 562  # The four steps of a call through a thread-local variable's descriptor.
DESCRIPTOR_LOAD = 563
DESCRIPTOR_ADD = 564
DESCRIPTOR_CALL = 569

ARCHITECTURE = Architecture(
    machine=MACHINE,
    absolute64=ABSOLUTE,
    absolute32=ABSOLUTE32,
    relative32=PC32,
    instruction_size=4,
    return_register=30,
    entry_state=(31, 0, ()),
)
