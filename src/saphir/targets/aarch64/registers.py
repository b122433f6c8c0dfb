"""The registers, numbered as the hardware does with the vector registers after the rest."""

from __future__ import annotations

from saphir.codegen.machine import RegisterFile

X = tuple(range(31))
V = tuple(range(32, 64))
# Both are encoded as 31, and the operand's place says which is meant.
ZR = 31
SP = 95

RESULT_POINTER = 8  # Holds the address of a result that is returned in memory.
# Never allocated: the emitter builds far offsets and constants in it. So do a linker's veneers.
SCRATCH = 16
CALLEE = 17  # Holds the address of a tail call's callee, or of a trampoline to its stub.
PLATFORM = 18  # Some systems keep it for themselves.
FP = 29
LR = 30


def mask(*registers: int) -> int:
    return sum([1 << register for register in registers])


# A callee preserves only the low eight bytes of these.
HALF_SAVED = mask(*V[8:16])
CALLEE_SAVED = mask(*X[19:30]) | HALF_SAVED
CALLER_SAVED = mask(*X[:19], *V) & ~HALF_SAVED

_files: dict[tuple[bool, bool], RegisterFile] = {}


def register_file(has_frame_pointer: bool, has_platform_register: bool) -> RegisterFile:
    key = (has_frame_pointer, has_platform_register)
    if key not in _files:
        reserved = mask(SCRATCH, LR) | has_frame_pointer << FP | has_platform_register << PLATFORM
        integers = tuple([register for register in X if not reserved >> register & 1])
        _files[key] = RegisterFile((integers, V[:8] + V[16:] + V[8:16]), CALLEE_SAVED & ~reserved)
    return _files[key]


def dwarf_number(register: int) -> int:
    return 31 if register == SP else register if register < V[0] else register + 32
