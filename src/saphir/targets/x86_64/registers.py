"""The registers, numbered as the hardware does with the vector registers after the others."""

from __future__ import annotations

from saphir.codegen.machine import RegisterFile

RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15 = range(16)
XMM0 = 16
XMM = tuple(range(XMM0, XMM0 + 16))


def mask(*registers: int) -> int:
    return sum([1 << register for register in registers])


CALLEE_SAVED = mask(RBX, RBP, R12, R13, R14, R15)
CALLER_SAVED = mask(RAX, RCX, RDX, RSI, RDI, R8, R9, R10, R11, *XMM)

_INTEGER_ORDER = (RAX, RCX, RDX, RSI, RDI, R8, R9, R10, R11, RBX, RBP, R14, R15, R12, R13)

WITHOUT_FRAME_POINTER = RegisterFile((_INTEGER_ORDER, XMM), CALLEE_SAVED)
WITH_FRAME_POINTER = RegisterFile(
    (tuple([r for r in _INTEGER_ORDER if r != RBP]), XMM), CALLEE_SAVED & ~mask(RBP)
)
