"""The registers, numbered as the hardware does with vector and mask registers after the rest."""

from __future__ import annotations

from saphir.codegen.machine import RegisterFile

RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15 = range(16)
XMM0 = 16
XMM = tuple(range(XMM0, XMM0 + 16))
K0 = 32
K = tuple(range(K0 + 1, K0 + 8))  # As an instruction's mask, k0 means none.


def _names(low_eight: str, suffix: str) -> list[str]:
    return low_eight.split() + [f"r{n}{suffix}" for n in range(8, 16)]


# By the bytes that they hold, and then by number within their class.
NAMES = {
    1: _names("al cl dl bl spl bpl sil dil", "b"),
    2: _names("ax cx dx bx sp bp si di", "w"),
    4: _names("eax ecx edx ebx esp ebp esi edi", "d"),
    8: _names("rax rcx rdx rbx rsp rbp rsi rdi", ""),
    **{size: [f"{v}mm{n}" for n in range(16)] for size, v in ((16, "x"), (32, "y"), (64, "z"))},
}


def mask(*registers: int) -> int:
    return sum([1 << register for register in registers])


CALLEE_SAVED = mask(RBX, RBP, R12, R13, R14, R15)
CALLER_SAVED = mask(RAX, RCX, RDX, RSI, RDI, R8, R9, R10, R11, *XMM, *K)

_INTEGER_ORDER = (RAX, RCX, RDX, RSI, RDI, R8, R9, R10, R11, RBX, RBP, R14, R15, R12, R13)

WITHOUT_FRAME_POINTER = RegisterFile((_INTEGER_ORDER, XMM), CALLEE_SAVED)
WITH_FRAME_POINTER = RegisterFile(
    (tuple([r for r in _INTEGER_ORDER if r != RBP]), XMM), CALLEE_SAVED & ~mask(RBP)
)


def with_masks(registers: RegisterFile) -> RegisterFile:
    """Add the mask registers. Functions that have no masks are spared a third class."""
    return RegisterFile((*registers.order, K), registers.callee_saved)
