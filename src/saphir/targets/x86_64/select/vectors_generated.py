"""Generated from vectors.rules by `python -m saphir.rules`. Do not edit."""

from __future__ import annotations

from saphir.ir.graph import Value, const
from saphir.ir.ops import ABS, ADD, AND, ASHR, BITCAST, CONST, EQ, FABS, FADD, FDIV, FEQ, FLE, FLT, FMA, FMUL, FNE, FNEG, FPEXT, FPTOSI, FPTRUNC, FSQRT, FSUB, LSHR, MUL, OR, Op, SELECT, SEXT, SHL, SITOFP, SLT, SMAX, SMIN, SMULH, SPLAT, SUB, TRUNC, UMAX, UMIN, UMULH, VOLATILE_LOAD, XOR, ZEXT
from saphir.ir.types import I64
from saphir.targets.x86_64.select.idioms import Idioms, Immediate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def _volatile_load(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    return s.load_result(s.mem(v0))  # (volatile_load p) => (load_result (mem p))


def _splat(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    return s.emit("VPBROADCASTlv", v.type, [s.spreadable(v0)], s.result)  # (splat x) => (VPBROADCASTlv (spreadable x))


def _bitcast(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    if v0.type.is_float:
        return s.emit("MOVAPS", v.type, [s.use(v0)], s.result)  # (bitcast x:float) => (MOVAPS x)
    if v0.type is I64:
        return s.emit("VMOVQ_TO_XMM", v.type, [s.use(v0)], s.result)  # (bitcast x:i64) => (VMOVQ_TO_XMM x)
    return s.emit("VMOVD_TO_XMM", v.type, [s.use(v0)], s.result)  # (bitcast x) => (VMOVD_TO_XMM x)


def _mul(v: Value, s: Idioms) -> int | None:
    v1 = v.args[1]
    if v1.op is ZEXT:
        v0 = v.args[0]
        if v0.op is ZEXT:
            v00 = v0.args[0]
            if ((v00.type.bits & I64.mask) == (32 & I64.mask)):
                v10 = v1.args[0]
                if ((v10.type.bits & I64.mask) == (32 & I64.mask)):
                    return s.emit("VPMULUDQv", v.type, [s.operand(0), s.operand(1)], s.result)  # (mul (zext x) (zext y)) => (VPMULUDQv (operand 0) (operand 1)) if (lanes x 32) (lanes y 32)
    elif v1.op is SEXT:
        v0 = v.args[0]
        if v0.op is SEXT:
            v00 = v0.args[0]
            if ((v00.type.bits & I64.mask) == (32 & I64.mask)):
                v10 = v1.args[0]
                if ((v10.type.bits & I64.mask) == (32 & I64.mask)):
                    return s.emit("VPMULDQv", v.type, [s.operand(0), s.operand(1)], s.result)  # (mul (sext x) (sext y)) => (VPMULDQv (operand 0) (operand 1)) if (lanes x 32) (lanes y 32)
    v0 = v.args[0]
    if ((v0.type.bits & I64.mask) == (64 & I64.mask)):
        return s.emit("VPADDQv", v.type, [s.emit("VPMULUDQv", v.type, [s.use(v0), s.use(v1)]), s.emit("VPSLLQv", v.type, [s.emit("VPADDQv", v.type, [s.emit("VPMULUDQv", v.type, [s.emit("VPSRLQv", v.type, [s.use(v0), Immediate(32)]), s.use(v1)]), s.emit("VPMULUDQv", v.type, [s.use(v0), s.emit("VPSRLQv", v.type, [s.use(v1), Immediate(32)])])]), Immediate(32)])], s.result)  # (mul x y) => (VPADDQv (VPMULUDQv x y) (VPSLLQv (cross x y) 32)) if (lanes x 64)
    if ((v1.type.bits & I64.mask) == (64 & I64.mask)):
        return s.emit("VPADDQv", v.type, [s.emit("VPMULUDQv", v.type, [s.use(v1), s.use(v0)]), s.emit("VPSLLQv", v.type, [s.emit("VPADDQv", v.type, [s.emit("VPMULUDQv", v.type, [s.emit("VPSRLQv", v.type, [s.use(v1), Immediate(32)]), s.use(v0)]), s.emit("VPMULUDQv", v.type, [s.use(v1), s.emit("VPSRLQv", v.type, [s.use(v0), Immediate(32)])])]), Immediate(32)])], s.result)  # (mul x y) => (VPADDQv (VPMULUDQv x y) (VPSLLQv (cross x y) 32)) if (lanes x 64)
    if s.in_memory(v1):
        return s.emit("VPMULLlv", v.type, [s.use(v0), s.rm(v1)], s.result)  # (mul x y) => (VPMULLlv x (rm y)) if (in_memory y)
    if s.in_memory(v0):
        return s.emit("VPMULLlv", v.type, [s.use(v1), s.rm(v0)], s.result)  # (mul x y) => (VPMULLlv x (rm y)) if (in_memory y)
    return s.emit("VPMULLlv", v.type, [s.use(v0), s.rm(v1)], s.result)  # (mul x y) => (VPMULLlv x (rm y))


def _smulh(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    if ((v0.type.bits & I64.mask) == (16 & I64.mask)):
        v1 = v.args[1]
        return s.emit("VPMULHWv", v.type, [s.use(v0), s.rm(v1)], s.result)  # (smulh x y) => (VPMULHWv x (rm y)) if (lanes x 16)
    v1 = v.args[1]
    if ((v1.type.bits & I64.mask) == (16 & I64.mask)):
        return s.emit("VPMULHWv", v.type, [s.use(v1), s.rm(v0)], s.result)  # (smulh x y) => (VPMULHWv x (rm y)) if (lanes x 16)
    return s.emit("VPBLENDDv", v.type, [s.emit("VPSRLQv", v.type, [s.emit("VPMULDQv", v.type, [s.use(v0), s.use(v1)]), Immediate(32)]), s.emit("VPMULDQv", v.type, [s.emit("VPSRLQv", v.type, [s.use(v0), Immediate(32)]), s.emit("VPSRLQv", v.type, [s.use(v1), Immediate(32)])]), Immediate(0xAA)], s.result)  # (smulh x y) => (VPBLENDDv (high (VPMULDQv x y)) (VPMULDQv (high x) (high y)) 0xAA)


def _umulh(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    if ((v0.type.bits & I64.mask) == (16 & I64.mask)):
        v1 = v.args[1]
        return s.emit("VPMULHUWv", v.type, [s.use(v0), s.rm(v1)], s.result)  # (umulh x y) => (VPMULHUWv x (rm y)) if (lanes x 16)
    v1 = v.args[1]
    if ((v1.type.bits & I64.mask) == (16 & I64.mask)):
        return s.emit("VPMULHUWv", v.type, [s.use(v1), s.rm(v0)], s.result)  # (umulh x y) => (VPMULHUWv x (rm y)) if (lanes x 16)
    return s.emit("VPBLENDDv", v.type, [s.emit("VPSRLQv", v.type, [s.emit("VPMULUDQv", v.type, [s.use(v0), s.use(v1)]), Immediate(32)]), s.emit("VPMULUDQv", v.type, [s.emit("VPSRLQv", v.type, [s.use(v0), Immediate(32)]), s.emit("VPSRLQv", v.type, [s.use(v1), Immediate(32)])]), Immediate(0xAA)], s.result)  # (umulh x y) => (VPBLENDDv (high (VPMULUDQv x y)) (VPMULUDQv (high x) (high y)) 0xAA)


def _add(v: Value, s: Idioms) -> int | None:
    v1 = v.args[1]
    if s.in_memory(v1):
        v0 = v.args[0]
        return s.emit("VPADDlv", v.type, [s.use(v0), s.rm(v1)], s.result)  # (add x y) => (VPADDlv x (rm y)) if (in_memory y)
    v0 = v.args[0]
    if s.in_memory(v0):
        return s.emit("VPADDlv", v.type, [s.use(v1), s.rm(v0)], s.result)  # (add x y) => (VPADDlv x (rm y)) if (in_memory y)
    return s.emit("VPADDlv", v.type, [s.use(v0), s.rm(v1)], s.result)  # (add x y) => (VPADDlv x (rm y))


def _and(v: Value, s: Idioms) -> int | None:
    v1 = v.args[1]
    if s.in_memory(v1):
        v0 = v.args[0]
        return s.emit("VPANDv", v.type, [s.use(v0), s.rm(v1)], s.result)  # (and x y) => (VPANDv x (rm y)) if (in_memory y)
    v0 = v.args[0]
    if s.in_memory(v0):
        return s.emit("VPANDv", v.type, [s.use(v1), s.rm(v0)], s.result)  # (and x y) => (VPANDv x (rm y)) if (in_memory y)
    return s.emit("VPANDv", v.type, [s.use(v0), s.rm(v1)], s.result)  # (and x y) => (VPANDv x (rm y))


def _or(v: Value, s: Idioms) -> int | None:
    v1 = v.args[1]
    if s.in_memory(v1):
        v0 = v.args[0]
        return s.emit("VPORv", v.type, [s.use(v0), s.rm(v1)], s.result)  # (or x y) => (VPORv x (rm y)) if (in_memory y)
    v0 = v.args[0]
    if s.in_memory(v0):
        return s.emit("VPORv", v.type, [s.use(v1), s.rm(v0)], s.result)  # (or x y) => (VPORv x (rm y)) if (in_memory y)
    return s.emit("VPORv", v.type, [s.use(v0), s.rm(v1)], s.result)  # (or x y) => (VPORv x (rm y))


def _xor(v: Value, s: Idioms) -> int | None:
    v1 = v.args[1]
    if s.in_memory(v1):
        v0 = v.args[0]
        return s.emit("VPXORv", v.type, [s.use(v0), s.rm(v1)], s.result)  # (xor x y) => (VPXORv x (rm y)) if (in_memory y)
    v0 = v.args[0]
    if s.in_memory(v0):
        return s.emit("VPXORv", v.type, [s.use(v1), s.rm(v0)], s.result)  # (xor x y) => (VPXORv x (rm y)) if (in_memory y)
    return s.emit("VPXORv", v.type, [s.use(v0), s.rm(v1)], s.result)  # (xor x y) => (VPXORv x (rm y))


def _smin(v: Value, s: Idioms) -> int | None:
    v1 = v.args[1]
    if s.in_memory(v1):
        v0 = v.args[0]
        return s.emit("VPMINSlv", v.type, [s.use(v0), s.rm(v1)], s.result)  # (smin x y) => (VPMINSlv x (rm y)) if (in_memory y)
    v0 = v.args[0]
    if s.in_memory(v0):
        return s.emit("VPMINSlv", v.type, [s.use(v1), s.rm(v0)], s.result)  # (smin x y) => (VPMINSlv x (rm y)) if (in_memory y)
    return s.emit("VPMINSlv", v.type, [s.use(v0), s.use(v1)], s.result)  # (smin x y) => (VPMINSlv x y)


def _smax(v: Value, s: Idioms) -> int | None:
    v1 = v.args[1]
    if s.in_memory(v1):
        v0 = v.args[0]
        return s.emit("VPMAXSlv", v.type, [s.use(v0), s.rm(v1)], s.result)  # (smax x y) => (VPMAXSlv x (rm y)) if (in_memory y)
    v0 = v.args[0]
    if s.in_memory(v0):
        return s.emit("VPMAXSlv", v.type, [s.use(v1), s.rm(v0)], s.result)  # (smax x y) => (VPMAXSlv x (rm y)) if (in_memory y)
    return s.emit("VPMAXSlv", v.type, [s.use(v0), s.use(v1)], s.result)  # (smax x y) => (VPMAXSlv x y)


def _umin(v: Value, s: Idioms) -> int | None:
    v1 = v.args[1]
    if s.in_memory(v1):
        v0 = v.args[0]
        return s.emit("VPMINUlv", v.type, [s.use(v0), s.rm(v1)], s.result)  # (umin x y) => (VPMINUlv x (rm y)) if (in_memory y)
    v0 = v.args[0]
    if s.in_memory(v0):
        return s.emit("VPMINUlv", v.type, [s.use(v1), s.rm(v0)], s.result)  # (umin x y) => (VPMINUlv x (rm y)) if (in_memory y)
    return s.emit("VPMINUlv", v.type, [s.use(v0), s.use(v1)], s.result)  # (umin x y) => (VPMINUlv x y)


def _umax(v: Value, s: Idioms) -> int | None:
    v1 = v.args[1]
    if s.in_memory(v1):
        v0 = v.args[0]
        return s.emit("VPMAXUlv", v.type, [s.use(v0), s.rm(v1)], s.result)  # (umax x y) => (VPMAXUlv x (rm y)) if (in_memory y)
    v0 = v.args[0]
    if s.in_memory(v0):
        return s.emit("VPMAXUlv", v.type, [s.use(v1), s.rm(v0)], s.result)  # (umax x y) => (VPMAXUlv x (rm y)) if (in_memory y)
    return s.emit("VPMAXUlv", v.type, [s.use(v0), s.use(v1)], s.result)  # (umax x y) => (VPMAXUlv x y)


def _sub(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    v1 = v.args[1]
    return s.emit("VPSUBlv", v.type, [s.use(v0), s.rm(v1)], s.result)  # (sub x y) => (VPSUBlv x (rm y))


def _abs(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    return s.emit("VPABSlv", v.type, [s.rm(v0)], s.result)  # (abs x) => (VPABSlv (rm x))


def _shl(v: Value, s: Idioms) -> int | None:
    v1 = v.args[1]
    if s.is_uniform_constant(v1):
        v0 = v.args[0]
        return s.emit("VPSLLlv", v.type, [s.use(v0), s.first_lane(v1)], s.result)  # (shl x n) => (VPSLLlv x (first_lane n)) if (is_uniform_constant n)
    v0 = v.args[0]
    if ((v0.type.bits & I64.mask) == (16 & I64.mask)):
        return s.emit("VPSLLWv", v.type, [s.use(v0), s.emit("VPMOVZXWQ128", v.type, [s.use(v1)])], s.result)  # (shl x n) => (VPSLLWv x (VPMOVZXWQ128 n)) if (lanes x 16)
    return s.emit("VPSLLVlv", v.type, [s.use(v0), s.rm(v1)], s.result)  # (shl x n) => (VPSLLVlv x (rm n))


def _lshr(v: Value, s: Idioms) -> int | None:
    v1 = v.args[1]
    if s.is_uniform_constant(v1):
        v0 = v.args[0]
        return s.emit("VPSRLlv", v.type, [s.use(v0), s.first_lane(v1)], s.result)  # (lshr x n) => (VPSRLlv x (first_lane n)) if (is_uniform_constant n)
    v0 = v.args[0]
    if ((v0.type.bits & I64.mask) == (16 & I64.mask)):
        return s.emit("VPSRLWv", v.type, [s.use(v0), s.emit("VPMOVZXWQ128", v.type, [s.use(v1)])], s.result)  # (lshr x n) => (VPSRLWv x (VPMOVZXWQ128 n)) if (lanes x 16)
    return s.emit("VPSRLVlv", v.type, [s.use(v0), s.rm(v1)], s.result)  # (lshr x n) => (VPSRLVlv x (rm n))


def _ashr(v: Value, s: Idioms) -> int | None:
    v1 = v.args[1]
    if s.is_uniform_constant(v1):
        v0 = v.args[0]
        return s.emit("VPSRAlv", v.type, [s.use(v0), s.first_lane(v1)], s.result)  # (ashr x n) => (VPSRAlv x (first_lane n)) if (is_uniform_constant n)
    v0 = v.args[0]
    if ((v0.type.bits & I64.mask) == (16 & I64.mask)):
        return s.emit("VPSRAWv", v.type, [s.use(v0), s.emit("VPMOVZXWQ128", v.type, [s.use(v1)])], s.result)  # (ashr x n) => (VPSRAWv x (VPMOVZXWQ128 n)) if (lanes x 16)
    return s.emit("VPSRAVlv", v.type, [s.use(v0), s.rm(v1)], s.result)  # (ashr x n) => (VPSRAVlv x (rm n))


def _fadd(v: Value, s: Idioms) -> int | None:
    v1 = v.args[1]
    if s.in_memory(v1):
        v0 = v.args[0]
        return s.emit("VADDpv", v.type, [s.use(v0), s.rm(v1)], s.result)  # (fadd x y) => (VADDpv x (rm y)) if (in_memory y)
    v0 = v.args[0]
    if s.in_memory(v0):
        return s.emit("VADDpv", v.type, [s.use(v1), s.rm(v0)], s.result)  # (fadd x y) => (VADDpv x (rm y)) if (in_memory y)
    return s.emit("VADDpv", v.type, [s.use(v0), s.rm(v1)], s.result)  # (fadd x y) => (VADDpv x (rm y))


def _fmul(v: Value, s: Idioms) -> int | None:
    v1 = v.args[1]
    if s.in_memory(v1):
        v0 = v.args[0]
        return s.emit("VMULpv", v.type, [s.use(v0), s.rm(v1)], s.result)  # (fmul x y) => (VMULpv x (rm y)) if (in_memory y)
    v0 = v.args[0]
    if s.in_memory(v0):
        return s.emit("VMULpv", v.type, [s.use(v1), s.rm(v0)], s.result)  # (fmul x y) => (VMULpv x (rm y)) if (in_memory y)
    return s.emit("VMULpv", v.type, [s.use(v0), s.rm(v1)], s.result)  # (fmul x y) => (VMULpv x (rm y))


def _fsub(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    v1 = v.args[1]
    return s.emit("VSUBpv", v.type, [s.use(v0), s.rm(v1)], s.result)  # (fsub x y) => (VSUBpv x (rm y))


def _fdiv(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    v1 = v.args[1]
    return s.emit("VDIVpv", v.type, [s.use(v0), s.rm(v1)], s.result)  # (fdiv x y) => (VDIVpv x (rm y))


def _fneg(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    return s.emit("VXORpv", v.type, [s.use(v0), s.number((v.type.mask >> 1) + 1)], s.result)  # (fneg x) => (VXORpv x (number MIN))


def _fabs(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    return s.emit("VANDpv", v.type, [s.use(v0), s.number(v.type.mask >> 1)], s.result)  # (fabs x) => (VANDpv x (number MAX))


def _fsqrt(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    return s.emit("VSQRTpv", v.type, [s.rm(v0)], s.result)  # (fsqrt x) => (VSQRTpv (rm x))


def _fma(v: Value, s: Idioms) -> int | None:
    v2 = v.args[2]
    if v2.has_one_use():
        if s.in_register(v2):
            v0 = v.args[0]
            v1 = v.args[1]
            return s.emit("VFMADD231pv", v.type, [s.use(v2), s.use(v0), s.rm(v1)], s.result)  # (fma x y z!) => (VFMADD231pv z x (rm y)) if (in_register z)
    v0 = v.args[0]
    v1 = v.args[1]
    return s.emit("VFMADD213pv", v.type, [s.use(v0), s.use(v1), s.rm(v2)], s.result)  # (fma x y z) => (VFMADD213pv x y (rm z))


def _sext(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    if v0.op is EQ:
        v01 = v0.args[1]
        if s.in_memory(v01):
            v00 = v0.args[0]
            return s.emit("VPCMPEQlv", v.type, [s.use(v00), s.rm(v01)], s.result)  # (sext (eq x y)) => (VPCMPEQlv x (rm y)) if (in_memory y)
        v00 = v0.args[0]
        if s.in_memory(v00):
            return s.emit("VPCMPEQlv", v.type, [s.use(v01), s.rm(v00)], s.result)  # (sext (eq x y)) => (VPCMPEQlv x (rm y)) if (in_memory y)
        return s.emit("VPCMPEQlv", v.type, [s.use(v00), s.use(v01)], s.result)  # (sext (eq x y)) => (VPCMPEQlv x y)
    elif v0.op is SLT:
        v01 = v0.args[1]
        v00 = v0.args[0]
        return s.emit("VPCMPGTlv", v.type, [s.use(v01), s.rm(v00)], s.result)  # (sext (slt x y)) => (VPCMPGTlv y (rm x))
    elif v0.op is FEQ:
        v00 = v0.args[0]
        v01 = v0.args[1]
        return s.emit("VCMPpv", v.type, [s.use(v00), s.rm(v01), Immediate(0)], s.result)  # (sext (feq x y)) => (VCMPpv x (rm y) 0)
    elif v0.op is FLT:
        v00 = v0.args[0]
        v01 = v0.args[1]
        return s.emit("VCMPpv", v.type, [s.use(v00), s.rm(v01), Immediate(1)], s.result)  # (sext (flt x y)) => (VCMPpv x (rm y) 1)
    elif v0.op is FLE:
        v00 = v0.args[0]
        v01 = v0.args[1]
        return s.emit("VCMPpv", v.type, [s.use(v00), s.rm(v01), Immediate(2)], s.result)  # (sext (fle x y)) => (VCMPpv x (rm y) 2)
    elif v0.op is FNE:
        v00 = v0.args[0]
        v01 = v0.args[1]
        return s.emit("VCMPpv", v.type, [s.use(v00), s.rm(v01), Immediate(4)], s.result)  # (sext (fne x y)) => (VCMPpv x (rm y) 4)
    if ((v0.type.bits & I64.mask) == (8 & I64.mask)):
        return s.emit("VPMOVSXBlv", v.type, [s.widened(v0)], s.result)  # (sext x) => (VPMOVSXBlv (widened x)) if (lanes x 8)
    if ((v0.type.bits & I64.mask) == (16 & I64.mask)):
        return s.emit("VPMOVSXWlv", v.type, [s.widened(v0)], s.result)  # (sext x) => (VPMOVSXWlv (widened x)) if (lanes x 16)
    if ((v0.type.bits & I64.mask) == (32 & I64.mask)):
        return s.emit("VPMOVSXDlv", v.type, [s.widened(v0)], s.result)  # (sext x) => (VPMOVSXDlv (widened x)) if (lanes x 32)
    return None


def _select(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    if v0.op is FLT:
        v00 = v0.args[0]
        v1 = v.args[1]
        if v00 is v1:
            v01 = v0.args[1]
            v2 = v.args[2]
            if v01 is v2:
                return s.emit("VMINpv", v.type, [s.use(v1), s.rm(v2)], s.result)  # (select (flt x y) x y) => (VMINpv x (rm y))
        v2 = v.args[2]
        if v00 is v2:
            v01 = v0.args[1]
            if v01 is v1:
                return s.emit("VMAXpv", v.type, [s.use(v1), s.rm(v2)], s.result)  # (select (flt y x) x y) => (VMAXpv x (rm y))
    v2 = v.args[2]
    if v2.op is CONST:
        if v0.op is TRUNC:
            if v2 is const(v2.type, 0):
                v00 = v0.args[0]
                v1 = v.args[1]
                return s.emit("VPANDv", v.type, [s.use(v00), s.rm(v1)], s.result)  # (select (trunc m) x 0) => (VPANDv m (rm x))
    v1 = v.args[1]
    if v1.op is CONST:
        if v0.op is TRUNC:
            if v1 is const(v1.type, 0):
                v00 = v0.args[0]
                return s.emit("VPANDNv", v.type, [s.use(v00), s.rm(v2)], s.result)  # (select (trunc m) 0 y) => (VPANDNv m (rm y))
    if v0.op is TRUNC:
        if v1.type.is_float:
            v00 = v0.args[0]
            return s.emit("VBLENDVpv", v.type, [s.use(v2), s.rm(v1), s.use(v00)], s.result)  # (select (trunc m) x:float y) => (VBLENDVpv y (rm x) m)
        v00 = v0.args[0]
        return s.emit("VPBLENDVBv", v.type, [s.use(v2), s.rm(v1), s.use(v00)], s.result)  # (select (trunc m) x y) => (VPBLENDVBv y (rm x) m)
    return None


def _zext(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    if ((v0.type.bits & I64.mask) == (8 & I64.mask)):
        return s.emit("VPMOVZXBlv", v.type, [s.widened(v0)], s.result)  # (zext x) => (VPMOVZXBlv (widened x)) if (lanes x 8)
    if ((v0.type.bits & I64.mask) == (16 & I64.mask)):
        return s.emit("VPMOVZXWlv", v.type, [s.widened(v0)], s.result)  # (zext x) => (VPMOVZXWlv (widened x)) if (lanes x 16)
    if ((v0.type.bits & I64.mask) == (32 & I64.mask)):
        return s.emit("VPMOVZXDlv", v.type, [s.widened(v0)], s.result)  # (zext x) => (VPMOVZXDlv (widened x)) if (lanes x 32)
    return None


def _trunc(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    return s.truncate(v0)  # (trunc x) => (truncate x)


def _fpext(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    return s.emit("VCVTPS2PDv", v.type, [s.widened(v0)], s.result)  # (fpext x) => (VCVTPS2PDv (widened x))


def _fptrunc(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    return s.emit("VCVTPD2PSv", v0.type, [s.rm(v0)], s.result)  # (fptrunc x:T) => (VCVTPD2PSv:T (rm x))


def _sitofp(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    return s.emit("VCVTDQ2pv", v.type, [s.widened(v0)], s.result)  # (sitofp x) => (VCVTDQ2pv (widened x))


def _fptosi(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    return s.emit("VCVTTp2DQv", v0.type, [s.rm(v0)], s.result)  # (fptosi x:T) => (VCVTTp2DQv:T (rm x))


MATCHERS: dict[Op, Callable[[Value, Idioms], int | None]] = {
    VOLATILE_LOAD: _volatile_load,
    SPLAT: _splat,
    BITCAST: _bitcast,
    MUL: _mul,
    SMULH: _smulh,
    UMULH: _umulh,
    ADD: _add,
    AND: _and,
    OR: _or,
    XOR: _xor,
    SMIN: _smin,
    SMAX: _smax,
    UMIN: _umin,
    UMAX: _umax,
    SUB: _sub,
    ABS: _abs,
    SHL: _shl,
    LSHR: _lshr,
    ASHR: _ashr,
    FADD: _fadd,
    FMUL: _fmul,
    FSUB: _fsub,
    FDIV: _fdiv,
    FNEG: _fneg,
    FABS: _fabs,
    FSQRT: _fsqrt,
    FMA: _fma,
    SEXT: _sext,
    SELECT: _select,
    ZEXT: _zext,
    TRUNC: _trunc,
    FPEXT: _fpext,
    FPTRUNC: _fptrunc,
    SITOFP: _sitofp,
    FPTOSI: _fptosi,
}
