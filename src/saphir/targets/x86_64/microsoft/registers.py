"""A callee also keeps rsi, rdi, and the low 16 bytes of xmm6 to xmm15."""

from __future__ import annotations

from saphir.codegen.machine import RegisterFile
from saphir.targets.x86_64 import registers
from saphir.targets.x86_64.registers import RBP, RDI, RSI, XMM, mask

KEPT_VECTORS = mask(*XMM[6:])
CALLEE_SAVED = registers.CALLEE_SAVED | mask(RSI, RDI) | KEPT_VECTORS
CALLER_SAVED = registers.CALLER_SAVED & ~CALLEE_SAVED

WITHOUT_FRAME_POINTER = RegisterFile(registers.WITHOUT_FRAME_POINTER.order, CALLEE_SAVED)
WITH_FRAME_POINTER = RegisterFile(registers.WITH_FRAME_POINTER.order, CALLEE_SAVED & ~mask(RBP))
