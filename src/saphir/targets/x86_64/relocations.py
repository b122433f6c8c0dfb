"""The numbers that the x86-64 psABI gives to the machine, its registers and relocations."""

from __future__ import annotations

from saphir.objects.model import Architecture

MACHINE = 62

ABSOLUTE = 1  # The symbol's address, in 64 bits. The others are 32 bits wide.
PC32 = 2  # The distance to the symbol.
PLT32 = 4  # The distance to the function, or to a stub that jumps to it.
GOTPCREL = 9  # The distance to a word that holds the symbol's address.
ABSOLUTE32 = 10
DTPOFF32 = 21  # The offset of a thread-local variable in its block.
TLSGD = 19  # The distance to the argument with which `__tls_get_addr` finds the variable.
GOTTPOFF = 22  # The distance to a word that holds TPOFF32's value.
TPOFF32 = 23  # The symbol's distance from the thread pointer.
# GOTPCREL in an instruction, without and with REX, that the linker may rewrite to skip the load.
GOTPCRELX = 41
REX_GOTPCRELX = 42

# DWARF's number for each general register, in the hardware's order.
DWARF_NUMBERS = (0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15)
RETURN_ADDRESS = 16
FIRST_DWARF_VECTOR = 17

ARCHITECTURE = Architecture(
    machine=MACHINE,
    absolute64=ABSOLUTE,
    absolute32=ABSOLUTE32,
    relative32=PC32,
    thread_offset=DTPOFF32,
    instruction_size=1,
    return_register=RETURN_ADDRESS,
    entry_state=(7, 8, ((RETURN_ADDRESS, -8),)),
    protection_property=0xC0000002,  # GNU_PROPERTY_X86_FEATURE_1_AND
)
