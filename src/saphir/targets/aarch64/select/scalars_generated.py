"""Generated from scalars.rules by `python -m saphir.rules`. Do not edit."""

from __future__ import annotations

from saphir.ir.graph import Value
from saphir.ir.ops import ABS, ADD, AND, ASHR, BITCAST, BSWAP, CLZ, CONST, CTZ, EQ, FABS, FADD, FCEIL, FDIV, FEQ, FFLOOR, FLE, FLT, FMA, FMUL, FNE, FNEAREST, FNEG, FPEXT, FPTOSI, FPTOUI, FPTRUNC, FSQRT, FSUB, FTRUNC, LOAD, LSHR, MUL, NE, OR, Op, POPCOUNT, PTRADD, ROTL, SADD_OVERFLOW, SDIV, SELECT, SEXT, SHL, SITOFP, SLE, SLT, SMULH, SREM, SSUB_OVERFLOW, SUB, TRUNC, UADD_OVERFLOW, UDIV, UITOFP, ULE, ULT, UMULH, UREM, USUB_OVERFLOW, XOR, ZEXT
from saphir.ir.semantics import evaluate
from saphir.ir.types import F32, F64, I1, I16, I32, I64, I8
from saphir.targets.aarch64.select.idioms import Idioms, Immediate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def _add(v: Value, s: Idioms) -> int | None:
    v1 = v.args[1]
    if v1.op is ZEXT:
        v0 = v.args[0]
        if v0.op is ADD:
            v10 = v1.args[0]
            if v10.op is UADD_OVERFLOW:
                if v.type is I64:
                    if v1.block is s.block:
                        if v1.has_one_use():
                            if v0.block is s.block:
                                if v0.has_one_use():
                                    v00 = v0.args[0]
                                    v01 = v0.args[1]
                                    return s.with_carry("adc", v00, v01, v10)  # (add:i64 (add! x y) (zext! c@(uadd_overflow _ _))) => (with_carry adc x y c)
    elif v1.op is ADD:
        v0 = v.args[0]
        if v0.op is ZEXT:
            v00 = v0.args[0]
            if v00.op is UADD_OVERFLOW:
                if v.type is I64:
                    if v1.block is s.block:
                        if v1.has_one_use():
                            if v0.block is s.block:
                                if v0.has_one_use():
                                    v10 = v1.args[0]
                                    v11 = v1.args[1]
                                    return s.with_carry("adc", v10, v11, v00)  # (add:i64 (add! x y) (zext! c@(uadd_overflow _ _))) => (with_carry adc x y c)
    v0 = v.args[0]
    if v0.op is ADD:
        v01 = v0.args[1]
        if v01.op is ZEXT:
            v010 = v01.args[0]
            if v010.op is UADD_OVERFLOW:
                if v.type is I64:
                    if v0.block is s.block:
                        if v0.has_one_use():
                            if v01.block is s.block:
                                if v01.has_one_use():
                                    v00 = v0.args[0]
                                    return s.with_carry("adc", v00, v1, v010)  # (add:i64 (add! x (zext! c@(uadd_overflow _ _))) y) => (with_carry adc x y c)
        v00 = v0.args[0]
        if v00.op is ZEXT:
            v000 = v00.args[0]
            if v000.op is UADD_OVERFLOW:
                if v.type is I64:
                    if v0.block is s.block:
                        if v0.has_one_use():
                            if v00.block is s.block:
                                if v00.has_one_use():
                                    return s.with_carry("adc", v01, v1, v000)  # (add:i64 (add! x (zext! c@(uadd_overflow _ _))) y) => (with_carry adc x y c)
    if v1.op is ADD:
        v11 = v1.args[1]
        if v11.op is ZEXT:
            v110 = v11.args[0]
            if v110.op is UADD_OVERFLOW:
                if v.type is I64:
                    if v1.block is s.block:
                        if v1.has_one_use():
                            if v11.block is s.block:
                                if v11.has_one_use():
                                    v10 = v1.args[0]
                                    return s.with_carry("adc", v10, v0, v110)  # (add:i64 (add! x (zext! c@(uadd_overflow _ _))) y) => (with_carry adc x y c)
        v10 = v1.args[0]
        if v10.op is ZEXT:
            v100 = v10.args[0]
            if v100.op is UADD_OVERFLOW:
                if v.type is I64:
                    if v1.block is s.block:
                        if v1.has_one_use():
                            if v10.block is s.block:
                                if v10.has_one_use():
                                    return s.with_carry("adc", v11, v0, v100)  # (add:i64 (add! x (zext! c@(uadd_overflow _ _))) y) => (with_carry adc x y c)
    elif v1.op is ZEXT:
        v10 = v1.args[0]
        if v10.op is UADD_OVERFLOW:
            if v.type is I64:
                if v1.block is s.block:
                    if v1.has_one_use():
                        return s.only_carry("adc", v0, v10)  # (add:i64 x (zext! c@(uadd_overflow _ _))) => (only_carry adc x c)
    if v0.op is ZEXT:
        v00 = v0.args[0]
        if v00.op is UADD_OVERFLOW:
            if v.type is I64:
                if v0.block is s.block:
                    if v0.has_one_use():
                        return s.only_carry("adc", v1, v00)  # (add:i64 x (zext! c@(uadd_overflow _ _))) => (only_carry adc x c)
    if v1.op is CONST:
        if s.is_small(v1):
            return s.emit("ADDn", v.type, [s.use(v0), s.immediate(v1)], s.result)  # (add x #c) => (ADDn x #c) if (is_small #c)
        if s.fits_add((0 - v1.aux) & v1.type.mask):
            return s.emit("SUBn", v.type, [s.use(v0), Immediate((0 - v1.aux) & v1.type.mask)], s.result)  # (add x #c) => (SUBn x (sub 0 #c)) if (fits_add (sub 0 #c))
    elif v1.op is ZEXT:
        if v1.block is s.block:
            if v1.has_one_use():
                v10 = v1.args[0]
                if v10.type is I1:
                    if s.is_flag(v10):
                        return s.emit("CSINCn", v.type, [s.use(v0), s.use(v0), s.contrary(v10)], s.result)  # (add x (zext! c:i1)) => (CSINCn x x (contrary c)) if (is_flag c)
    if v0.op is ZEXT:
        if v0.block is s.block:
            if v0.has_one_use():
                v00 = v0.args[0]
                if v00.type is I1:
                    if s.is_flag(v00):
                        return s.emit("CSINCn", v.type, [s.use(v1), s.use(v1), s.contrary(v00)], s.result)  # (add x (zext! c:i1)) => (CSINCn x x (contrary c)) if (is_flag c)
    if v1.op is MUL:
        v11 = v1.args[1]
        if v11.op is SEXT:
            v10 = v1.args[0]
            if v10.op is SEXT:
                if v1.block is s.block:
                    if v1.has_one_use():
                        v110 = v11.args[0]
                        if v110.type is I32:
                            v100 = v10.args[0]
                            if v100.type is I32:
                                return s.emit("SMADDL64", v.type, [s.use(v100), s.use(v110), s.rz(v0)], s.result)  # (add x (mul! (sext y:i32) (sext z:i32))) => (SMADDL64 y z (rz x))
    if v0.op is MUL:
        v01 = v0.args[1]
        if v01.op is SEXT:
            v00 = v0.args[0]
            if v00.op is SEXT:
                if v0.block is s.block:
                    if v0.has_one_use():
                        v010 = v01.args[0]
                        if v010.type is I32:
                            v000 = v00.args[0]
                            if v000.type is I32:
                                return s.emit("SMADDL64", v.type, [s.use(v000), s.use(v010), s.rz(v1)], s.result)  # (add x (mul! (sext y:i32) (sext z:i32))) => (SMADDL64 y z (rz x))
    if v1.op is MUL:
        v11 = v1.args[1]
        if v11.op is ZEXT:
            v10 = v1.args[0]
            if v10.op is ZEXT:
                if v1.block is s.block:
                    if v1.has_one_use():
                        v110 = v11.args[0]
                        if v110.type is I32:
                            v100 = v10.args[0]
                            if v100.type is I32:
                                return s.emit("UMADDL64", v.type, [s.use(v100), s.use(v110), s.rz(v0)], s.result)  # (add x (mul! (zext y:i32) (zext z:i32))) => (UMADDL64 y z (rz x))
    if v0.op is MUL:
        v01 = v0.args[1]
        if v01.op is ZEXT:
            v00 = v0.args[0]
            if v00.op is ZEXT:
                if v0.block is s.block:
                    if v0.has_one_use():
                        v010 = v01.args[0]
                        if v010.type is I32:
                            v000 = v00.args[0]
                            if v000.type is I32:
                                return s.emit("UMADDL64", v.type, [s.use(v000), s.use(v010), s.rz(v1)], s.result)  # (add x (mul! (zext y:i32) (zext z:i32))) => (UMADDL64 y z (rz x))
    if v1.op is MUL:
        v11 = v1.args[1]
        if v11.op is CONST:
            v10 = v1.args[0]
            if v10.op is SEXT:
                if v1.block is s.block:
                    if v1.has_one_use():
                        v100 = v10.args[0]
                        if v100.type is I32:
                            if (evaluate(SEXT, I64, I32, [(v11.aux & I32.mask)], 0) == v11.aux):
                                return s.emit("SMADDL64", v.type, [s.use(v100), s.use(v11), s.rz(v0)], s.result)  # (add x (mul! (sext y:i32) #c)) => (SMADDL64 y (use #c) (rz x)) if (eq (sext:i64 (trunc:i32 #c)) #c)
    if v0.op is MUL:
        v01 = v0.args[1]
        if v01.op is CONST:
            v00 = v0.args[0]
            if v00.op is SEXT:
                if v0.block is s.block:
                    if v0.has_one_use():
                        v000 = v00.args[0]
                        if v000.type is I32:
                            if (evaluate(SEXT, I64, I32, [(v01.aux & I32.mask)], 0) == v01.aux):
                                return s.emit("SMADDL64", v.type, [s.use(v000), s.use(v01), s.rz(v1)], s.result)  # (add x (mul! (sext y:i32) #c)) => (SMADDL64 y (use #c) (rz x)) if (eq (sext:i64 (trunc:i32 #c)) #c)
    if v1.op is MUL:
        v11 = v1.args[1]
        if v11.op is CONST:
            v10 = v1.args[0]
            if v10.op is ZEXT:
                if v1.block is s.block:
                    if v1.has_one_use():
                        v100 = v10.args[0]
                        if v100.type is I32:
                            if (v11.aux <= (0xFFFFFFFF & v11.type.mask)):
                                return s.emit("UMADDL64", v.type, [s.use(v100), s.use(v11), s.rz(v0)], s.result)  # (add x (mul! (zext y:i32) #c)) => (UMADDL64 y (use #c) (rz x)) if (ule #c 0xFFFFFFFF)
    if v0.op is MUL:
        v01 = v0.args[1]
        if v01.op is CONST:
            v00 = v0.args[0]
            if v00.op is ZEXT:
                if v0.block is s.block:
                    if v0.has_one_use():
                        v000 = v00.args[0]
                        if v000.type is I32:
                            if (v01.aux <= (0xFFFFFFFF & v01.type.mask)):
                                return s.emit("UMADDL64", v.type, [s.use(v000), s.use(v01), s.rz(v1)], s.result)  # (add x (mul! (zext y:i32) #c)) => (UMADDL64 y (use #c) (rz x)) if (ule #c 0xFFFFFFFF)
    if v1.op is MUL:
        if v1.block is s.block:
            if v1.has_one_use():
                v10 = v1.args[0]
                v11 = v1.args[1]
                return s.emit("MADDn", v.type, [s.use(v10), s.use(v11), s.rz(v0)], s.result)  # (add x (mul! y z)) => (MADDn y z (rz x))
    if v0.op is MUL:
        if v0.block is s.block:
            if v0.has_one_use():
                v00 = v0.args[0]
                v01 = v0.args[1]
                return s.emit("MADDn", v.type, [s.use(v00), s.use(v01), s.rz(v1)], s.result)  # (add x (mul! y z)) => (MADDn y z (rz x))
    if v1.op is SHL:
        v11 = v1.args[1]
        if v11.op is CONST:
            v10 = v1.args[0]
            if v10.op is SEXT:
                v100 = v10.args[0]
                if v100.type is I8:
                    if (v11.aux <= (4 & v11.type.mask)):
                        if s.is_local(v1):
                            if s.takes_code(v10):
                                return s.emit("ADDn_SXTB", v.type, [s.use(v0), s.use(v100), s.immediate(v11)], s.result)  # (add x t@(shl e@(sext y:i8) #s)) => (ADDn_SXTB x y #s) if (ule #s 4) (is_local t) (takes_code e)
    if v0.op is SHL:
        v01 = v0.args[1]
        if v01.op is CONST:
            v00 = v0.args[0]
            if v00.op is SEXT:
                v000 = v00.args[0]
                if v000.type is I8:
                    if (v01.aux <= (4 & v01.type.mask)):
                        if s.is_local(v0):
                            if s.takes_code(v00):
                                return s.emit("ADDn_SXTB", v.type, [s.use(v1), s.use(v000), s.immediate(v01)], s.result)  # (add x t@(shl e@(sext y:i8) #s)) => (ADDn_SXTB x y #s) if (ule #s 4) (is_local t) (takes_code e)
    if v1.op is SHL:
        v11 = v1.args[1]
        if v11.op is CONST:
            v10 = v1.args[0]
            if v10.op is SEXT:
                v100 = v10.args[0]
                if v100.type is I16:
                    if (v11.aux <= (4 & v11.type.mask)):
                        if s.is_local(v1):
                            if s.takes_code(v10):
                                return s.emit("ADDn_SXTH", v.type, [s.use(v0), s.use(v100), s.immediate(v11)], s.result)  # (add x t@(shl e@(sext y:i16) #s)) => (ADDn_SXTH x y #s) if (ule #s 4) (is_local t) (takes_code e)
    if v0.op is SHL:
        v01 = v0.args[1]
        if v01.op is CONST:
            v00 = v0.args[0]
            if v00.op is SEXT:
                v000 = v00.args[0]
                if v000.type is I16:
                    if (v01.aux <= (4 & v01.type.mask)):
                        if s.is_local(v0):
                            if s.takes_code(v00):
                                return s.emit("ADDn_SXTH", v.type, [s.use(v1), s.use(v000), s.immediate(v01)], s.result)  # (add x t@(shl e@(sext y:i16) #s)) => (ADDn_SXTH x y #s) if (ule #s 4) (is_local t) (takes_code e)
    if v1.op is SHL:
        v11 = v1.args[1]
        if v11.op is CONST:
            v10 = v1.args[0]
            if v10.op is SEXT:
                v100 = v10.args[0]
                if v100.type is I32:
                    if (v11.aux <= (4 & v11.type.mask)):
                        if s.is_local(v1):
                            if s.takes_code(v10):
                                return s.emit("ADDn_SXTW", v.type, [s.use(v0), s.use(v100), s.immediate(v11)], s.result)  # (add x t@(shl e@(sext y:i32) #s)) => (ADDn_SXTW x y #s) if (ule #s 4) (is_local t) (takes_code e)
    if v0.op is SHL:
        v01 = v0.args[1]
        if v01.op is CONST:
            v00 = v0.args[0]
            if v00.op is SEXT:
                v000 = v00.args[0]
                if v000.type is I32:
                    if (v01.aux <= (4 & v01.type.mask)):
                        if s.is_local(v0):
                            if s.takes_code(v00):
                                return s.emit("ADDn_SXTW", v.type, [s.use(v1), s.use(v000), s.immediate(v01)], s.result)  # (add x t@(shl e@(sext y:i32) #s)) => (ADDn_SXTW x y #s) if (ule #s 4) (is_local t) (takes_code e)
    if v1.op is SHL:
        v11 = v1.args[1]
        if v11.op is CONST:
            v10 = v1.args[0]
            if v10.op is ZEXT:
                v100 = v10.args[0]
                if v100.type is I8:
                    if (v11.aux <= (4 & v11.type.mask)):
                        if s.is_local(v1):
                            if s.takes_code(v10):
                                return s.emit("ADDn_UXTB", v.type, [s.use(v0), s.use(v100), s.immediate(v11)], s.result)  # (add x t@(shl e@(zext y:i8) #s)) => (ADDn_UXTB x y #s) if (ule #s 4) (is_local t) (takes_code e)
    if v0.op is SHL:
        v01 = v0.args[1]
        if v01.op is CONST:
            v00 = v0.args[0]
            if v00.op is ZEXT:
                v000 = v00.args[0]
                if v000.type is I8:
                    if (v01.aux <= (4 & v01.type.mask)):
                        if s.is_local(v0):
                            if s.takes_code(v00):
                                return s.emit("ADDn_UXTB", v.type, [s.use(v1), s.use(v000), s.immediate(v01)], s.result)  # (add x t@(shl e@(zext y:i8) #s)) => (ADDn_UXTB x y #s) if (ule #s 4) (is_local t) (takes_code e)
    if v1.op is SHL:
        v11 = v1.args[1]
        if v11.op is CONST:
            v10 = v1.args[0]
            if v10.op is ZEXT:
                v100 = v10.args[0]
                if v100.type is I16:
                    if (v11.aux <= (4 & v11.type.mask)):
                        if s.is_local(v1):
                            if s.takes_code(v10):
                                return s.emit("ADDn_UXTH", v.type, [s.use(v0), s.use(v100), s.immediate(v11)], s.result)  # (add x t@(shl e@(zext y:i16) #s)) => (ADDn_UXTH x y #s) if (ule #s 4) (is_local t) (takes_code e)
    if v0.op is SHL:
        v01 = v0.args[1]
        if v01.op is CONST:
            v00 = v0.args[0]
            if v00.op is ZEXT:
                v000 = v00.args[0]
                if v000.type is I16:
                    if (v01.aux <= (4 & v01.type.mask)):
                        if s.is_local(v0):
                            if s.takes_code(v00):
                                return s.emit("ADDn_UXTH", v.type, [s.use(v1), s.use(v000), s.immediate(v01)], s.result)  # (add x t@(shl e@(zext y:i16) #s)) => (ADDn_UXTH x y #s) if (ule #s 4) (is_local t) (takes_code e)
    if v1.op is SHL:
        v11 = v1.args[1]
        if v11.op is CONST:
            v10 = v1.args[0]
            if v10.op is ZEXT:
                v100 = v10.args[0]
                if v100.type is I32:
                    if (v11.aux <= (4 & v11.type.mask)):
                        if s.is_local(v1):
                            if s.takes_code(v10):
                                return s.emit("ADDn_UXTW", v.type, [s.use(v0), s.use(v100), s.immediate(v11)], s.result)  # (add x t@(shl e@(zext y:i32) #s)) => (ADDn_UXTW x y #s) if (ule #s 4) (is_local t) (takes_code e)
    if v0.op is SHL:
        v01 = v0.args[1]
        if v01.op is CONST:
            v00 = v0.args[0]
            if v00.op is ZEXT:
                v000 = v00.args[0]
                if v000.type is I32:
                    if (v01.aux <= (4 & v01.type.mask)):
                        if s.is_local(v0):
                            if s.takes_code(v00):
                                return s.emit("ADDn_UXTW", v.type, [s.use(v1), s.use(v000), s.immediate(v01)], s.result)  # (add x t@(shl e@(zext y:i32) #s)) => (ADDn_UXTW x y #s) if (ule #s 4) (is_local t) (takes_code e)
    if v1.op is SHL:
        v11 = v1.args[1]
        if v11.op is CONST:
            if s.is_local(v1):
                v10 = v1.args[0]
                return s.emit("ADDn_LSL", v.type, [s.use(v0), s.use(v10), Immediate(v11.aux & (v11.type.bits - 1))], s.result)  # (add x t@(shl y #s)) => (ADDn_LSL x y (and #s TOP)) if (is_local t)
    if v0.op is SHL:
        v01 = v0.args[1]
        if v01.op is CONST:
            if s.is_local(v0):
                v00 = v0.args[0]
                return s.emit("ADDn_LSL", v.type, [s.use(v1), s.use(v00), Immediate(v01.aux & (v01.type.bits - 1))], s.result)  # (add x t@(shl y #s)) => (ADDn_LSL x y (and #s TOP)) if (is_local t)
    if v1.op is LSHR:
        v11 = v1.args[1]
        if v11.op is CONST:
            if s.is_local(v1):
                v10 = v1.args[0]
                return s.emit("ADDn_LSR", v.type, [s.use(v0), s.use(v10), Immediate(v11.aux & (v11.type.bits - 1))], s.result)  # (add x t@(lshr y #s)) => (ADDn_LSR x y (and #s TOP)) if (is_local t)
    if v0.op is LSHR:
        v01 = v0.args[1]
        if v01.op is CONST:
            if s.is_local(v0):
                v00 = v0.args[0]
                return s.emit("ADDn_LSR", v.type, [s.use(v1), s.use(v00), Immediate(v01.aux & (v01.type.bits - 1))], s.result)  # (add x t@(lshr y #s)) => (ADDn_LSR x y (and #s TOP)) if (is_local t)
    if v1.op is ASHR:
        v11 = v1.args[1]
        if v11.op is CONST:
            if s.is_local(v1):
                v10 = v1.args[0]
                return s.emit("ADDn_ASR", v.type, [s.use(v0), s.use(v10), Immediate(v11.aux & (v11.type.bits - 1))], s.result)  # (add x t@(ashr y #s)) => (ADDn_ASR x y (and #s TOP)) if (is_local t)
    if v0.op is ASHR:
        v01 = v0.args[1]
        if v01.op is CONST:
            if s.is_local(v0):
                v00 = v0.args[0]
                return s.emit("ADDn_ASR", v.type, [s.use(v1), s.use(v00), Immediate(v01.aux & (v01.type.bits - 1))], s.result)  # (add x t@(ashr y #s)) => (ADDn_ASR x y (and #s TOP)) if (is_local t)
    if v1.op is SEXT:
        v10 = v1.args[0]
        if v10.type is I8:
            if s.takes_code(v1):
                return s.emit("ADDn_SXTB", v.type, [s.use(v0), s.use(v10), Immediate(0)], s.result)  # (add x e@(sext y:i8)) => (ADDn_SXTB x y 0) if (takes_code e)
    if v0.op is SEXT:
        v00 = v0.args[0]
        if v00.type is I8:
            if s.takes_code(v0):
                return s.emit("ADDn_SXTB", v.type, [s.use(v1), s.use(v00), Immediate(0)], s.result)  # (add x e@(sext y:i8)) => (ADDn_SXTB x y 0) if (takes_code e)
    if v1.op is SEXT:
        v10 = v1.args[0]
        if v10.type is I16:
            if s.takes_code(v1):
                return s.emit("ADDn_SXTH", v.type, [s.use(v0), s.use(v10), Immediate(0)], s.result)  # (add x e@(sext y:i16)) => (ADDn_SXTH x y 0) if (takes_code e)
    if v0.op is SEXT:
        v00 = v0.args[0]
        if v00.type is I16:
            if s.takes_code(v0):
                return s.emit("ADDn_SXTH", v.type, [s.use(v1), s.use(v00), Immediate(0)], s.result)  # (add x e@(sext y:i16)) => (ADDn_SXTH x y 0) if (takes_code e)
    if v1.op is SEXT:
        v10 = v1.args[0]
        if v10.type is I32:
            if s.takes_code(v1):
                return s.emit("ADDn_SXTW", v.type, [s.use(v0), s.use(v10), Immediate(0)], s.result)  # (add x e@(sext y:i32)) => (ADDn_SXTW x y 0) if (takes_code e)
    if v0.op is SEXT:
        v00 = v0.args[0]
        if v00.type is I32:
            if s.takes_code(v0):
                return s.emit("ADDn_SXTW", v.type, [s.use(v1), s.use(v00), Immediate(0)], s.result)  # (add x e@(sext y:i32)) => (ADDn_SXTW x y 0) if (takes_code e)
    if v1.op is ZEXT:
        v10 = v1.args[0]
        if v10.type is I8:
            if s.takes_code(v1):
                return s.emit("ADDn_UXTB", v.type, [s.use(v0), s.use(v10), Immediate(0)], s.result)  # (add x e@(zext y:i8)) => (ADDn_UXTB x y 0) if (takes_code e)
    if v0.op is ZEXT:
        v00 = v0.args[0]
        if v00.type is I8:
            if s.takes_code(v0):
                return s.emit("ADDn_UXTB", v.type, [s.use(v1), s.use(v00), Immediate(0)], s.result)  # (add x e@(zext y:i8)) => (ADDn_UXTB x y 0) if (takes_code e)
    if v1.op is ZEXT:
        v10 = v1.args[0]
        if v10.type is I16:
            if s.takes_code(v1):
                return s.emit("ADDn_UXTH", v.type, [s.use(v0), s.use(v10), Immediate(0)], s.result)  # (add x e@(zext y:i16)) => (ADDn_UXTH x y 0) if (takes_code e)
    if v0.op is ZEXT:
        v00 = v0.args[0]
        if v00.type is I16:
            if s.takes_code(v0):
                return s.emit("ADDn_UXTH", v.type, [s.use(v1), s.use(v00), Immediate(0)], s.result)  # (add x e@(zext y:i16)) => (ADDn_UXTH x y 0) if (takes_code e)
    if v1.op is ZEXT:
        v10 = v1.args[0]
        if v10.type is I32:
            if s.takes_code(v1):
                return s.emit("ADDn_UXTW", v.type, [s.use(v0), s.use(v10), Immediate(0)], s.result)  # (add x e@(zext y:i32)) => (ADDn_UXTW x y 0) if (takes_code e)
    if v0.op is ZEXT:
        v00 = v0.args[0]
        if v00.type is I32:
            if s.takes_code(v0):
                return s.emit("ADDn_UXTW", v.type, [s.use(v1), s.use(v00), Immediate(0)], s.result)  # (add x e@(zext y:i32)) => (ADDn_UXTW x y 0) if (takes_code e)
    if v1.op is AND:
        v11 = v1.args[1]
        if v11.op is CONST:
            if v11.aux == (0xFF & v11.type.mask):
                if v1.block is s.block:
                    if v1.has_one_use():
                        if v1.type is I32 or v1.type is I64:
                            v10 = v1.args[0]
                            return s.emit("ADDn_UXTB", v.type, [s.use(v0), s.use(v10), Immediate(0)], s.result)  # (add x (and!:i32/i64 y 0xFF)) => (ADDn_UXTB x y 0)
    if v0.op is AND:
        v01 = v0.args[1]
        if v01.op is CONST:
            if v01.aux == (0xFF & v01.type.mask):
                if v0.block is s.block:
                    if v0.has_one_use():
                        if v0.type is I32 or v0.type is I64:
                            v00 = v0.args[0]
                            return s.emit("ADDn_UXTB", v.type, [s.use(v1), s.use(v00), Immediate(0)], s.result)  # (add x (and!:i32/i64 y 0xFF)) => (ADDn_UXTB x y 0)
    if v1.op is AND:
        v11 = v1.args[1]
        if v11.op is CONST:
            if v11.aux == (0xFFFF & v11.type.mask):
                if v1.block is s.block:
                    if v1.has_one_use():
                        if v1.type is I32 or v1.type is I64:
                            v10 = v1.args[0]
                            return s.emit("ADDn_UXTH", v.type, [s.use(v0), s.use(v10), Immediate(0)], s.result)  # (add x (and!:i32/i64 y 0xFFFF)) => (ADDn_UXTH x y 0)
    if v0.op is AND:
        v01 = v0.args[1]
        if v01.op is CONST:
            if v01.aux == (0xFFFF & v01.type.mask):
                if v0.block is s.block:
                    if v0.has_one_use():
                        if v0.type is I32 or v0.type is I64:
                            v00 = v0.args[0]
                            return s.emit("ADDn_UXTH", v.type, [s.use(v1), s.use(v00), Immediate(0)], s.result)  # (add x (and!:i32/i64 y 0xFFFF)) => (ADDn_UXTH x y 0)
    return s.emit("ADDn", v.type, [s.use(v0), s.use(v1)], s.result)  # (add x y) => (ADDn x y)


def _sub(v: Value, s: Idioms) -> int | None:
    v1 = v.args[1]
    if v1.op is ZEXT:
        v0 = v.args[0]
        if v0.op is SUB:
            v10 = v1.args[0]
            if v10.op is USUB_OVERFLOW:
                if v.type is I64:
                    if v1.block is s.block:
                        if v1.has_one_use():
                            if v0.block is s.block:
                                if v0.has_one_use():
                                    v00 = v0.args[0]
                                    v01 = v0.args[1]
                                    return s.with_carry("sbc", v00, v01, v10)  # (sub:i64 (sub! x y) (zext! c@(usub_overflow _ _))) => (with_carry sbc x y c)
        v10 = v1.args[0]
        if v10.op is USUB_OVERFLOW:
            if v.type is I64:
                if v1.block is s.block:
                    if v1.has_one_use():
                        return s.only_carry("sbc", v0, v10)  # (sub:i64 x (zext! c@(usub_overflow _ _))) => (only_carry sbc x c)
    elif v1.op is MUL:
        v11 = v1.args[1]
        if v11.op is SEXT:
            v10 = v1.args[0]
            if v10.op is SEXT:
                if v1.block is s.block:
                    if v1.has_one_use():
                        v110 = v11.args[0]
                        if v110.type is I32:
                            v100 = v10.args[0]
                            if v100.type is I32:
                                v0 = v.args[0]
                                return s.emit("SMSUBL64", v.type, [s.use(v100), s.use(v110), s.rz(v0)], s.result)  # (sub x (mul! (sext y:i32) (sext z:i32))) => (SMSUBL64 y z (rz x))
        elif v11.op is ZEXT:
            v10 = v1.args[0]
            if v10.op is ZEXT:
                if v1.block is s.block:
                    if v1.has_one_use():
                        v110 = v11.args[0]
                        if v110.type is I32:
                            v100 = v10.args[0]
                            if v100.type is I32:
                                v0 = v.args[0]
                                return s.emit("UMSUBL64", v.type, [s.use(v100), s.use(v110), s.rz(v0)], s.result)  # (sub x (mul! (zext y:i32) (zext z:i32))) => (UMSUBL64 y z (rz x))
        elif v11.op is CONST:
            v10 = v1.args[0]
            if v10.op is SEXT:
                if v1.block is s.block:
                    if v1.has_one_use():
                        v100 = v10.args[0]
                        if v100.type is I32:
                            if (evaluate(SEXT, I64, I32, [(v11.aux & I32.mask)], 0) == v11.aux):
                                v0 = v.args[0]
                                return s.emit("SMSUBL64", v.type, [s.use(v100), s.use(v11), s.rz(v0)], s.result)  # (sub x (mul! (sext y:i32) #c)) => (SMSUBL64 y (use #c) (rz x)) if (eq (sext:i64 (trunc:i32 #c)) #c)
            elif v10.op is ZEXT:
                if v1.block is s.block:
                    if v1.has_one_use():
                        v100 = v10.args[0]
                        if v100.type is I32:
                            if (v11.aux <= (0xFFFFFFFF & v11.type.mask)):
                                v0 = v.args[0]
                                return s.emit("UMSUBL64", v.type, [s.use(v100), s.use(v11), s.rz(v0)], s.result)  # (sub x (mul! (zext y:i32) #c)) => (UMSUBL64 y (use #c) (rz x)) if (ule #c 0xFFFFFFFF)
        if v1.block is s.block:
            if v1.has_one_use():
                v10 = v1.args[0]
                v0 = v.args[0]
                return s.emit("MSUBn", v.type, [s.use(v10), s.use(v11), s.rz(v0)], s.result)  # (sub x (mul! y z)) => (MSUBn y z (rz x))
    elif v1.op is SHL:
        v0 = v.args[0]
        if v0.op is CONST:
            v11 = v1.args[1]
            if v11.op is CONST:
                if v0.aux == 0:
                    if v1.block is s.block:
                        if v1.has_one_use():
                            v10 = v1.args[0]
                            return s.emit("NEGn_LSL", v.type, [s.use(v10), Immediate(v11.aux & (v11.type.bits - 1))], s.result)  # (sub 0 (shl! y #s)) => (NEGn_LSL y (and #s TOP))
    elif v1.op is LSHR:
        v0 = v.args[0]
        if v0.op is CONST:
            v11 = v1.args[1]
            if v11.op is CONST:
                if v0.aux == 0:
                    if v1.block is s.block:
                        if v1.has_one_use():
                            v10 = v1.args[0]
                            return s.emit("NEGn_LSR", v.type, [s.use(v10), Immediate(v11.aux & (v11.type.bits - 1))], s.result)  # (sub 0 (lshr! y #s)) => (NEGn_LSR y (and #s TOP))
    elif v1.op is ASHR:
        v0 = v.args[0]
        if v0.op is CONST:
            v11 = v1.args[1]
            if v11.op is CONST:
                if v0.aux == 0:
                    if v1.block is s.block:
                        if v1.has_one_use():
                            v10 = v1.args[0]
                            return s.emit("NEGn_ASR", v.type, [s.use(v10), Immediate(v11.aux & (v11.type.bits - 1))], s.result)  # (sub 0 (ashr! y #s)) => (NEGn_ASR y (and #s TOP))
    v0 = v.args[0]
    if v0.op is CONST:
        if v0.aux == 0:
            return s.emit("NEGn", v.type, [s.use(v1)], s.result)  # (sub 0 x) => (NEGn x)
    if v1.op is SHL:
        v11 = v1.args[1]
        if v11.op is CONST:
            v10 = v1.args[0]
            if v10.op is SEXT:
                v100 = v10.args[0]
                if v100.type is I8:
                    if (v11.aux <= (4 & v11.type.mask)):
                        if s.is_local(v1):
                            if s.takes_code(v10):
                                return s.emit("SUBn_SXTB", v.type, [s.use(v0), s.use(v100), s.immediate(v11)], s.result)  # (sub x t@(shl e@(sext y:i8) #s)) => (SUBn_SXTB x y #s) if (ule #s 4) (is_local t) (takes_code e)
                elif v100.type is I16:
                    if (v11.aux <= (4 & v11.type.mask)):
                        if s.is_local(v1):
                            if s.takes_code(v10):
                                return s.emit("SUBn_SXTH", v.type, [s.use(v0), s.use(v100), s.immediate(v11)], s.result)  # (sub x t@(shl e@(sext y:i16) #s)) => (SUBn_SXTH x y #s) if (ule #s 4) (is_local t) (takes_code e)
                elif v100.type is I32:
                    if (v11.aux <= (4 & v11.type.mask)):
                        if s.is_local(v1):
                            if s.takes_code(v10):
                                return s.emit("SUBn_SXTW", v.type, [s.use(v0), s.use(v100), s.immediate(v11)], s.result)  # (sub x t@(shl e@(sext y:i32) #s)) => (SUBn_SXTW x y #s) if (ule #s 4) (is_local t) (takes_code e)
            elif v10.op is ZEXT:
                v100 = v10.args[0]
                if v100.type is I8:
                    if (v11.aux <= (4 & v11.type.mask)):
                        if s.is_local(v1):
                            if s.takes_code(v10):
                                return s.emit("SUBn_UXTB", v.type, [s.use(v0), s.use(v100), s.immediate(v11)], s.result)  # (sub x t@(shl e@(zext y:i8) #s)) => (SUBn_UXTB x y #s) if (ule #s 4) (is_local t) (takes_code e)
                elif v100.type is I16:
                    if (v11.aux <= (4 & v11.type.mask)):
                        if s.is_local(v1):
                            if s.takes_code(v10):
                                return s.emit("SUBn_UXTH", v.type, [s.use(v0), s.use(v100), s.immediate(v11)], s.result)  # (sub x t@(shl e@(zext y:i16) #s)) => (SUBn_UXTH x y #s) if (ule #s 4) (is_local t) (takes_code e)
                elif v100.type is I32:
                    if (v11.aux <= (4 & v11.type.mask)):
                        if s.is_local(v1):
                            if s.takes_code(v10):
                                return s.emit("SUBn_UXTW", v.type, [s.use(v0), s.use(v100), s.immediate(v11)], s.result)  # (sub x t@(shl e@(zext y:i32) #s)) => (SUBn_UXTW x y #s) if (ule #s 4) (is_local t) (takes_code e)
            if s.is_local(v1):
                return s.emit("SUBn_LSL", v.type, [s.use(v0), s.use(v10), Immediate(v11.aux & (v11.type.bits - 1))], s.result)  # (sub x t@(shl y #s)) => (SUBn_LSL x y (and #s TOP)) if (is_local t)
    elif v1.op is LSHR:
        v11 = v1.args[1]
        if v11.op is CONST:
            if s.is_local(v1):
                v10 = v1.args[0]
                return s.emit("SUBn_LSR", v.type, [s.use(v0), s.use(v10), Immediate(v11.aux & (v11.type.bits - 1))], s.result)  # (sub x t@(lshr y #s)) => (SUBn_LSR x y (and #s TOP)) if (is_local t)
    elif v1.op is ASHR:
        v11 = v1.args[1]
        if v11.op is CONST:
            if s.is_local(v1):
                v10 = v1.args[0]
                return s.emit("SUBn_ASR", v.type, [s.use(v0), s.use(v10), Immediate(v11.aux & (v11.type.bits - 1))], s.result)  # (sub x t@(ashr y #s)) => (SUBn_ASR x y (and #s TOP)) if (is_local t)
    elif v1.op is SEXT:
        v10 = v1.args[0]
        if v10.type is I8:
            if s.takes_code(v1):
                return s.emit("SUBn_SXTB", v.type, [s.use(v0), s.use(v10), Immediate(0)], s.result)  # (sub x e@(sext y:i8)) => (SUBn_SXTB x y 0) if (takes_code e)
        elif v10.type is I16:
            if s.takes_code(v1):
                return s.emit("SUBn_SXTH", v.type, [s.use(v0), s.use(v10), Immediate(0)], s.result)  # (sub x e@(sext y:i16)) => (SUBn_SXTH x y 0) if (takes_code e)
        elif v10.type is I32:
            if s.takes_code(v1):
                return s.emit("SUBn_SXTW", v.type, [s.use(v0), s.use(v10), Immediate(0)], s.result)  # (sub x e@(sext y:i32)) => (SUBn_SXTW x y 0) if (takes_code e)
    elif v1.op is ZEXT:
        v10 = v1.args[0]
        if v10.type is I8:
            if s.takes_code(v1):
                return s.emit("SUBn_UXTB", v.type, [s.use(v0), s.use(v10), Immediate(0)], s.result)  # (sub x e@(zext y:i8)) => (SUBn_UXTB x y 0) if (takes_code e)
        elif v10.type is I16:
            if s.takes_code(v1):
                return s.emit("SUBn_UXTH", v.type, [s.use(v0), s.use(v10), Immediate(0)], s.result)  # (sub x e@(zext y:i16)) => (SUBn_UXTH x y 0) if (takes_code e)
        elif v10.type is I32:
            if s.takes_code(v1):
                return s.emit("SUBn_UXTW", v.type, [s.use(v0), s.use(v10), Immediate(0)], s.result)  # (sub x e@(zext y:i32)) => (SUBn_UXTW x y 0) if (takes_code e)
    elif v1.op is AND:
        v11 = v1.args[1]
        if v11.op is CONST:
            if v11.aux == (0xFF & v11.type.mask):
                if v1.block is s.block:
                    if v1.has_one_use():
                        if v1.type is I32 or v1.type is I64:
                            v10 = v1.args[0]
                            return s.emit("SUBn_UXTB", v.type, [s.use(v0), s.use(v10), Immediate(0)], s.result)  # (sub x (and!:i32/i64 y 0xFF)) => (SUBn_UXTB x y 0)
            if v11.aux == (0xFFFF & v11.type.mask):
                if v1.block is s.block:
                    if v1.has_one_use():
                        if v1.type is I32 or v1.type is I64:
                            v10 = v1.args[0]
                            return s.emit("SUBn_UXTH", v.type, [s.use(v0), s.use(v10), Immediate(0)], s.result)  # (sub x (and!:i32/i64 y 0xFFFF)) => (SUBn_UXTH x y 0)
    return s.emit("SUBn", v.type, [s.use(v0), s.use(v1)], s.result)  # (sub x y) => (SUBn x y)


def _ptradd(v: Value, s: Idioms) -> int | None:
    v1 = v.args[1]
    if v1.op is CONST:
        if s.is_small(v1):
            v0 = v.args[0]
            return s.emit("ADDn", v.type, [s.use(v0), s.immediate(v1)], s.result)  # (ptradd x #c) => (ADDn x #c) if (is_small #c)
        if s.fits_add((0 - v1.aux) & v1.type.mask):
            v0 = v.args[0]
            return s.emit("SUBn", v.type, [s.use(v0), Immediate((0 - v1.aux) & v1.type.mask)], s.result)  # (ptradd x #c) => (SUBn x (sub 0 #c)) if (fits_add (sub 0 #c))
    elif v1.op is MUL:
        v11 = v1.args[1]
        if v11.op is SEXT:
            v10 = v1.args[0]
            if v10.op is SEXT:
                if v1.block is s.block:
                    if v1.has_one_use():
                        v110 = v11.args[0]
                        if v110.type is I32:
                            v100 = v10.args[0]
                            if v100.type is I32:
                                v0 = v.args[0]
                                return s.emit("SMADDL64", v.type, [s.use(v100), s.use(v110), s.rz(v0)], s.result)  # (ptradd x (mul! (sext y:i32) (sext z:i32))) => (SMADDL64 y z (rz x))
        elif v11.op is ZEXT:
            v10 = v1.args[0]
            if v10.op is ZEXT:
                if v1.block is s.block:
                    if v1.has_one_use():
                        v110 = v11.args[0]
                        if v110.type is I32:
                            v100 = v10.args[0]
                            if v100.type is I32:
                                v0 = v.args[0]
                                return s.emit("UMADDL64", v.type, [s.use(v100), s.use(v110), s.rz(v0)], s.result)  # (ptradd x (mul! (zext y:i32) (zext z:i32))) => (UMADDL64 y z (rz x))
        elif v11.op is CONST:
            v10 = v1.args[0]
            if v10.op is SEXT:
                if v1.block is s.block:
                    if v1.has_one_use():
                        v100 = v10.args[0]
                        if v100.type is I32:
                            if (evaluate(SEXT, I64, I32, [(v11.aux & I32.mask)], 0) == v11.aux):
                                v0 = v.args[0]
                                return s.emit("SMADDL64", v.type, [s.use(v100), s.use(v11), s.rz(v0)], s.result)  # (ptradd x (mul! (sext y:i32) #c)) => (SMADDL64 y (use #c) (rz x)) if (eq (sext:i64 (trunc:i32 #c)) #c)
            elif v10.op is ZEXT:
                if v1.block is s.block:
                    if v1.has_one_use():
                        v100 = v10.args[0]
                        if v100.type is I32:
                            if (v11.aux <= (0xFFFFFFFF & v11.type.mask)):
                                v0 = v.args[0]
                                return s.emit("UMADDL64", v.type, [s.use(v100), s.use(v11), s.rz(v0)], s.result)  # (ptradd x (mul! (zext y:i32) #c)) => (UMADDL64 y (use #c) (rz x)) if (ule #c 0xFFFFFFFF)
        if v1.block is s.block:
            if v1.has_one_use():
                v10 = v1.args[0]
                v0 = v.args[0]
                return s.emit("MADDn", v.type, [s.use(v10), s.use(v11), s.rz(v0)], s.result)  # (ptradd x (mul! y z)) => (MADDn y z (rz x))
    elif v1.op is SHL:
        v11 = v1.args[1]
        if v11.op is CONST:
            v10 = v1.args[0]
            if v10.op is SEXT:
                v100 = v10.args[0]
                if v100.type is I8:
                    if (v11.aux <= (4 & v11.type.mask)):
                        if s.is_local(v1):
                            if s.takes_code(v10):
                                v0 = v.args[0]
                                return s.emit("ADDn_SXTB", v.type, [s.use(v0), s.use(v100), s.immediate(v11)], s.result)  # (ptradd x t@(shl e@(sext y:i8) #s)) => (ADDn_SXTB x y #s) if (ule #s 4) (is_local t) (takes_code e)
                elif v100.type is I16:
                    if (v11.aux <= (4 & v11.type.mask)):
                        if s.is_local(v1):
                            if s.takes_code(v10):
                                v0 = v.args[0]
                                return s.emit("ADDn_SXTH", v.type, [s.use(v0), s.use(v100), s.immediate(v11)], s.result)  # (ptradd x t@(shl e@(sext y:i16) #s)) => (ADDn_SXTH x y #s) if (ule #s 4) (is_local t) (takes_code e)
                elif v100.type is I32:
                    if (v11.aux <= (4 & v11.type.mask)):
                        if s.is_local(v1):
                            if s.takes_code(v10):
                                v0 = v.args[0]
                                return s.emit("ADDn_SXTW", v.type, [s.use(v0), s.use(v100), s.immediate(v11)], s.result)  # (ptradd x t@(shl e@(sext y:i32) #s)) => (ADDn_SXTW x y #s) if (ule #s 4) (is_local t) (takes_code e)
            elif v10.op is ZEXT:
                v100 = v10.args[0]
                if v100.type is I8:
                    if (v11.aux <= (4 & v11.type.mask)):
                        if s.is_local(v1):
                            if s.takes_code(v10):
                                v0 = v.args[0]
                                return s.emit("ADDn_UXTB", v.type, [s.use(v0), s.use(v100), s.immediate(v11)], s.result)  # (ptradd x t@(shl e@(zext y:i8) #s)) => (ADDn_UXTB x y #s) if (ule #s 4) (is_local t) (takes_code e)
                elif v100.type is I16:
                    if (v11.aux <= (4 & v11.type.mask)):
                        if s.is_local(v1):
                            if s.takes_code(v10):
                                v0 = v.args[0]
                                return s.emit("ADDn_UXTH", v.type, [s.use(v0), s.use(v100), s.immediate(v11)], s.result)  # (ptradd x t@(shl e@(zext y:i16) #s)) => (ADDn_UXTH x y #s) if (ule #s 4) (is_local t) (takes_code e)
                elif v100.type is I32:
                    if (v11.aux <= (4 & v11.type.mask)):
                        if s.is_local(v1):
                            if s.takes_code(v10):
                                v0 = v.args[0]
                                return s.emit("ADDn_UXTW", v.type, [s.use(v0), s.use(v100), s.immediate(v11)], s.result)  # (ptradd x t@(shl e@(zext y:i32) #s)) => (ADDn_UXTW x y #s) if (ule #s 4) (is_local t) (takes_code e)
            if s.is_local(v1):
                v0 = v.args[0]
                return s.emit("ADDn_LSL", v.type, [s.use(v0), s.use(v10), Immediate(v11.aux & (v11.type.bits - 1))], s.result)  # (ptradd x t@(shl y #s)) => (ADDn_LSL x y (and #s TOP)) if (is_local t)
    elif v1.op is LSHR:
        v11 = v1.args[1]
        if v11.op is CONST:
            if s.is_local(v1):
                v0 = v.args[0]
                v10 = v1.args[0]
                return s.emit("ADDn_LSR", v.type, [s.use(v0), s.use(v10), Immediate(v11.aux & (v11.type.bits - 1))], s.result)  # (ptradd x t@(lshr y #s)) => (ADDn_LSR x y (and #s TOP)) if (is_local t)
    elif v1.op is ASHR:
        v11 = v1.args[1]
        if v11.op is CONST:
            if s.is_local(v1):
                v0 = v.args[0]
                v10 = v1.args[0]
                return s.emit("ADDn_ASR", v.type, [s.use(v0), s.use(v10), Immediate(v11.aux & (v11.type.bits - 1))], s.result)  # (ptradd x t@(ashr y #s)) => (ADDn_ASR x y (and #s TOP)) if (is_local t)
    elif v1.op is SEXT:
        v10 = v1.args[0]
        if v10.type is I8:
            if s.takes_code(v1):
                v0 = v.args[0]
                return s.emit("ADDn_SXTB", v.type, [s.use(v0), s.use(v10), Immediate(0)], s.result)  # (ptradd x e@(sext y:i8)) => (ADDn_SXTB x y 0) if (takes_code e)
        elif v10.type is I16:
            if s.takes_code(v1):
                v0 = v.args[0]
                return s.emit("ADDn_SXTH", v.type, [s.use(v0), s.use(v10), Immediate(0)], s.result)  # (ptradd x e@(sext y:i16)) => (ADDn_SXTH x y 0) if (takes_code e)
        elif v10.type is I32:
            if s.takes_code(v1):
                v0 = v.args[0]
                return s.emit("ADDn_SXTW", v.type, [s.use(v0), s.use(v10), Immediate(0)], s.result)  # (ptradd x e@(sext y:i32)) => (ADDn_SXTW x y 0) if (takes_code e)
    elif v1.op is ZEXT:
        v10 = v1.args[0]
        if v10.type is I8:
            if s.takes_code(v1):
                v0 = v.args[0]
                return s.emit("ADDn_UXTB", v.type, [s.use(v0), s.use(v10), Immediate(0)], s.result)  # (ptradd x e@(zext y:i8)) => (ADDn_UXTB x y 0) if (takes_code e)
        elif v10.type is I16:
            if s.takes_code(v1):
                v0 = v.args[0]
                return s.emit("ADDn_UXTH", v.type, [s.use(v0), s.use(v10), Immediate(0)], s.result)  # (ptradd x e@(zext y:i16)) => (ADDn_UXTH x y 0) if (takes_code e)
        elif v10.type is I32:
            if s.takes_code(v1):
                v0 = v.args[0]
                return s.emit("ADDn_UXTW", v.type, [s.use(v0), s.use(v10), Immediate(0)], s.result)  # (ptradd x e@(zext y:i32)) => (ADDn_UXTW x y 0) if (takes_code e)
    elif v1.op is AND:
        v11 = v1.args[1]
        if v11.op is CONST:
            if v11.aux == (0xFF & v11.type.mask):
                if v1.block is s.block:
                    if v1.has_one_use():
                        if v1.type is I32 or v1.type is I64:
                            v0 = v.args[0]
                            v10 = v1.args[0]
                            return s.emit("ADDn_UXTB", v.type, [s.use(v0), s.use(v10), Immediate(0)], s.result)  # (ptradd x (and!:i32/i64 y 0xFF)) => (ADDn_UXTB x y 0)
            if v11.aux == (0xFFFF & v11.type.mask):
                if v1.block is s.block:
                    if v1.has_one_use():
                        if v1.type is I32 or v1.type is I64:
                            v0 = v.args[0]
                            v10 = v1.args[0]
                            return s.emit("ADDn_UXTH", v.type, [s.use(v0), s.use(v10), Immediate(0)], s.result)  # (ptradd x (and!:i32/i64 y 0xFFFF)) => (ADDn_UXTH x y 0)
    v0 = v.args[0]
    return s.emit("ADDn", v.type, [s.use(v0), s.use(v1)], s.result)  # (ptradd x y) => (ADDn x y)


def _mul(v: Value, s: Idioms) -> int | None:
    v1 = v.args[1]
    if v1.op is CONST:
        if (evaluate(POPCOUNT, v1.type, v1.type, [v1.aux], 0) == 1):
            v0 = v.args[0]
            return s.emit("LSLn", v.type, [s.use(v0), Immediate(evaluate(CTZ, v1.type, v1.type, [v1.aux], 0))], s.result)  # (mul x #c) => (LSLn x (ctz #c)) if (eq (popcount #c) 1)
        if (evaluate(POPCOUNT, v1.type, v1.type, [((v1.aux - 1) & v1.type.mask)], 0) == 1):
            v0 = v.args[0]
            return s.emit("ADDn_LSL", v.type, [s.use(v0), s.use(v0), Immediate(evaluate(CTZ, v1.type, v1.type, [((v1.aux - 1) & v1.type.mask)], 0))], s.result)  # (mul x #c) => (ADDn_LSL x x (ctz (sub #c 1))) if (eq (popcount (sub #c 1)) 1)
        if (evaluate(POPCOUNT, v1.type, v1.type, [((1 - v1.aux) & v1.type.mask)], 0) == 1):
            v0 = v.args[0]
            return s.emit("SUBn_LSL", v.type, [s.use(v0), s.use(v0), Immediate(evaluate(CTZ, v1.type, v1.type, [((1 - v1.aux) & v1.type.mask)], 0))], s.result)  # (mul x #c) => (SUBn_LSL x x (ctz (sub 1 #c))) if (eq (popcount (sub 1 #c)) 1)
        if (evaluate(POPCOUNT, v1.type, v1.type, [((v1.aux + 1) & v1.type.mask)], 0) == 1):
            v0 = v.args[0]
            return s.emit("SUBn", v.type, [s.emit("LSLn", v.type, [s.use(v0), Immediate(evaluate(CTZ, v1.type, v1.type, [((v1.aux + 1) & v1.type.mask)], 0))]), s.use(v0)], s.result)  # (mul x #c) => (SUBn (LSLn x (ctz (add #c 1))) x) if (eq (popcount (add #c 1)) 1)
        v0 = v.args[0]
        if v0.op is SEXT:
            v00 = v0.args[0]
            if v00.type is I32:
                if (evaluate(SEXT, I64, I32, [(v1.aux & I32.mask)], 0) == v1.aux):
                    return s.emit("SMULL64", v.type, [s.use(v00), s.use(v1)], s.result)  # (mul (sext x:i32) #c) => (SMULL64 x (use #c)) if (eq (sext:i64 (trunc:i32 #c)) #c)
        elif v0.op is ZEXT:
            v00 = v0.args[0]
            if v00.type is I32:
                if (v1.aux <= (0xFFFFFFFF & v1.type.mask)):
                    return s.emit("UMULL64", v.type, [s.use(v00), s.use(v1)], s.result)  # (mul (zext x:i32) #c) => (UMULL64 x (use #c)) if (ule #c 0xFFFFFFFF)
    elif v1.op is SEXT:
        v0 = v.args[0]
        if v0.op is SEXT:
            v10 = v1.args[0]
            if v10.type is I32:
                v00 = v0.args[0]
                if v00.type is I32:
                    return s.emit("SMULL64", v.type, [s.use(v00), s.use(v10)], s.result)  # (mul (sext x:i32) (sext y:i32)) => (SMULL64 x y)
    elif v1.op is ZEXT:
        v0 = v.args[0]
        if v0.op is ZEXT:
            v10 = v1.args[0]
            if v10.type is I32:
                v00 = v0.args[0]
                if v00.type is I32:
                    return s.emit("UMULL64", v.type, [s.use(v00), s.use(v10)], s.result)  # (mul (zext x:i32) (zext y:i32)) => (UMULL64 x y)
    v0 = v.args[0]
    return s.emit("MULn", v.type, [s.use(v0), s.use(v1)], s.result)  # (mul x y) => (MULn x y)


def _smulh(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    v1 = v.args[1]
    return s.emit("SMULHn", v.type, [s.use(v0), s.use(v1)], s.result)  # (smulh x y) => (SMULHn x y)


def _umulh(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    v1 = v.args[1]
    return s.emit("UMULHn", v.type, [s.use(v0), s.use(v1)], s.result)  # (umulh x y) => (UMULHn x y)


def _sdiv(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    v1 = v.args[1]
    return s.emit("SDIVn", v.type, [s.use(v0), s.use(v1)], s.result)  # (sdiv x y) => (SDIVn x y)


def _udiv(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    v1 = v.args[1]
    return s.emit("UDIVn", v.type, [s.use(v0), s.use(v1)], s.result)  # (udiv x y) => (UDIVn x y)


def _srem(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    v1 = v.args[1]
    return s.emit("MSUBn", v.type, [s.emit("SDIVn", v.type, [s.use(v0), s.use(v1)]), s.use(v1), s.use(v0)], s.result)  # (srem x y) => (MSUBn (SDIVn x y) y x)


def _urem(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    v1 = v.args[1]
    return s.emit("MSUBn", v.type, [s.emit("UDIVn", v.type, [s.use(v0), s.use(v1)]), s.use(v1), s.use(v0)], s.result)  # (urem x y) => (MSUBn (UDIVn x y) y x)


def _and(v: Value, s: Idioms) -> int | None:
    v1 = v.args[1]
    if v1.op is CONST:
        v0 = v.args[0]
        if v0.op is LSHR:
            v01 = v0.args[1]
            if v01.op is CONST:
                if v0.block is s.block:
                    if v0.has_one_use():
                        if s.is_low_mask(v1):
                            if (v01.aux <= evaluate(CLZ, v1.type, v1.type, [v1.aux], 0)):
                                v00 = v0.args[0]
                                return s.emit("UBFXn", v.type, [s.use(v00), s.immediate(v01), Immediate(evaluate(POPCOUNT, v1.type, v1.type, [v1.aux], 0))], s.result)  # (and (lshr! x #s) #m) => (UBFXn x #s (popcount #m)) if (is_low_mask #m) (ule #s (clz #m))
        elif v0.op is ASHR:
            v01 = v0.args[1]
            if v01.op is CONST:
                if v0.block is s.block:
                    if v0.has_one_use():
                        if s.is_low_mask(v1):
                            if (v01.aux <= evaluate(CLZ, v1.type, v1.type, [v1.aux], 0)):
                                v00 = v0.args[0]
                                return s.emit("UBFXn", v.type, [s.use(v00), s.immediate(v01), Immediate(evaluate(POPCOUNT, v1.type, v1.type, [v1.aux], 0))], s.result)  # (and (ashr! x #s) #m) => (UBFXn x #s (popcount #m)) if (is_low_mask #m) (ule #s (clz #m))
        elif v0.op is SHL:
            v01 = v0.args[1]
            if v01.op is CONST:
                if v.type is I32 or v.type is I64:
                    if v0.block is s.block:
                        if v0.has_one_use():
                            if (evaluate(CTZ, v1.type, v1.type, [v1.aux], 0) == v01.aux):
                                if s.is_run(v1):
                                    v00 = v0.args[0]
                                    return s.emit("UBFIZn", v.type, [s.use(v00), s.immediate(v01), Immediate(evaluate(POPCOUNT, v1.type, v1.type, [v1.aux], 0))], s.result)  # (and:i32/i64 (shl! x #s) #m) => (UBFIZn x #s (popcount #m)) if (eq (ctz #m) #s) (is_run #m)
    if v.type is I1:
        if s.is_chain(v):
            return s.emit("CSET32", v.type, [s.condition(v)], s.result)  # c@(and:i1 _ _) => (CSET32 (condition c)) if (is_chain c)
    if v1.op is CONST:
        if s.is_mask(v1):
            v0 = v.args[0]
            return s.emit("ANDn", v.type, [s.use(v0), s.immediate(v1)], s.result)  # (and x #c) => (ANDn x #c) if (is_mask #c)
        v0 = v.args[0]
        return s.emit("ANDn", v.type, [s.use(v0), s.use(v1)], s.result)  # (and x #c) => (ANDn x (use #c))
    elif v1.op is XOR:
        v11 = v1.args[1]
        if v11.op is CONST:
            if v11.aux == v11.type.mask:
                if v.type is I8 or v.type is I16 or v.type is I32 or v.type is I64:
                    if s.is_local(v1):
                        v0 = v.args[0]
                        v10 = v1.args[0]
                        return s.emit("BICn", v.type, [s.use(v0), s.use(v10)], s.result)  # (and:i8/i16/i32/i64 x t@(xor y -1)) => (BICn x y) if (is_local t)
    v0 = v.args[0]
    if v0.op is XOR:
        v01 = v0.args[1]
        if v01.op is CONST:
            if v01.aux == v01.type.mask:
                if v.type is I8 or v.type is I16 or v.type is I32 or v.type is I64:
                    if s.is_local(v0):
                        v00 = v0.args[0]
                        return s.emit("BICn", v.type, [s.use(v1), s.use(v00)], s.result)  # (and:i8/i16/i32/i64 x t@(xor y -1)) => (BICn x y) if (is_local t)
    if v1.op is SHL:
        v11 = v1.args[1]
        if v11.op is CONST:
            if v.type is I8 or v.type is I16 or v.type is I32 or v.type is I64:
                if s.is_local(v1):
                    v10 = v1.args[0]
                    return s.emit("ANDn_LSL", v.type, [s.use(v0), s.use(v10), Immediate(v11.aux & (v11.type.bits - 1))], s.result)  # (and:i8/i16/i32/i64 x t@(shl y #s)) => (ANDn_LSL x y (and #s TOP)) if (is_local t)
    if v0.op is SHL:
        v01 = v0.args[1]
        if v01.op is CONST:
            if v.type is I8 or v.type is I16 or v.type is I32 or v.type is I64:
                if s.is_local(v0):
                    v00 = v0.args[0]
                    return s.emit("ANDn_LSL", v.type, [s.use(v1), s.use(v00), Immediate(v01.aux & (v01.type.bits - 1))], s.result)  # (and:i8/i16/i32/i64 x t@(shl y #s)) => (ANDn_LSL x y (and #s TOP)) if (is_local t)
    if v1.op is LSHR:
        v11 = v1.args[1]
        if v11.op is CONST:
            if v.type is I8 or v.type is I16 or v.type is I32 or v.type is I64:
                if s.is_local(v1):
                    v10 = v1.args[0]
                    return s.emit("ANDn_LSR", v.type, [s.use(v0), s.use(v10), Immediate(v11.aux & (v11.type.bits - 1))], s.result)  # (and:i8/i16/i32/i64 x t@(lshr y #s)) => (ANDn_LSR x y (and #s TOP)) if (is_local t)
    if v0.op is LSHR:
        v01 = v0.args[1]
        if v01.op is CONST:
            if v.type is I8 or v.type is I16 or v.type is I32 or v.type is I64:
                if s.is_local(v0):
                    v00 = v0.args[0]
                    return s.emit("ANDn_LSR", v.type, [s.use(v1), s.use(v00), Immediate(v01.aux & (v01.type.bits - 1))], s.result)  # (and:i8/i16/i32/i64 x t@(lshr y #s)) => (ANDn_LSR x y (and #s TOP)) if (is_local t)
    if v1.op is ASHR:
        v11 = v1.args[1]
        if v11.op is CONST:
            if v.type is I8 or v.type is I16 or v.type is I32 or v.type is I64:
                if s.is_local(v1):
                    v10 = v1.args[0]
                    return s.emit("ANDn_ASR", v.type, [s.use(v0), s.use(v10), Immediate(v11.aux & (v11.type.bits - 1))], s.result)  # (and:i8/i16/i32/i64 x t@(ashr y #s)) => (ANDn_ASR x y (and #s TOP)) if (is_local t)
    if v0.op is ASHR:
        v01 = v0.args[1]
        if v01.op is CONST:
            if v.type is I8 or v.type is I16 or v.type is I32 or v.type is I64:
                if s.is_local(v0):
                    v00 = v0.args[0]
                    return s.emit("ANDn_ASR", v.type, [s.use(v1), s.use(v00), Immediate(v01.aux & (v01.type.bits - 1))], s.result)  # (and:i8/i16/i32/i64 x t@(ashr y #s)) => (ANDn_ASR x y (and #s TOP)) if (is_local t)
    if v1.op is ROTL:
        v11 = v1.args[1]
        if v11.op is CONST:
            if s.is_local(v1):
                v10 = v1.args[0]
                return s.emit("ANDn_ROR", v.type, [s.use(v0), s.use(v10), Immediate(((0 - v11.aux) & v11.type.mask) & (v11.type.bits - 1))], s.result)  # (and x t@(rotl y #s)) => (ANDn_ROR x y (and (sub 0 #s) TOP)) if (is_local t)
    if v0.op is ROTL:
        v01 = v0.args[1]
        if v01.op is CONST:
            if s.is_local(v0):
                v00 = v0.args[0]
                return s.emit("ANDn_ROR", v.type, [s.use(v1), s.use(v00), Immediate(((0 - v01.aux) & v01.type.mask) & (v01.type.bits - 1))], s.result)  # (and x t@(rotl y #s)) => (ANDn_ROR x y (and (sub 0 #s) TOP)) if (is_local t)
    return s.emit("ANDn", v.type, [s.use(v0), s.use(v1)], s.result)  # (and x y) => (ANDn x y)


def _shl(v: Value, s: Idioms) -> int | None:
    v1 = v.args[1]
    if v1.op is CONST:
        v0 = v.args[0]
        if v0.op is AND:
            v01 = v0.args[1]
            if v01.op is CONST:
                if v.type is I32 or v.type is I64:
                    if v0.block is s.block:
                        if v0.has_one_use():
                            if s.is_low_mask(v01):
                                if (v1.aux <= evaluate(CLZ, v01.type, v01.type, [v01.aux], 0)):
                                    v00 = v0.args[0]
                                    return s.emit("UBFIZn", v.type, [s.use(v00), s.immediate(v1), Immediate(evaluate(POPCOUNT, v01.type, v01.type, [v01.aux], 0))], s.result)  # (shl:i32/i64 (and! x #m) #s) => (UBFIZn x #s (popcount #m)) if (is_low_mask #m) (ule #s (clz #m))
        elif v0.op is SEXT:
            if v.type is I32 or v.type is I64:
                v00 = v0.args[0]
                if v00.type is I8:
                    if (v1.aux <= ((v1.type.bits - (8 & v1.type.mask)) & v1.type.mask)):
                        if s.takes_code(v0):
                            return s.emit("SBFIZn", v.type, [s.use(v00), s.immediate(v1), Immediate(8)], s.result)  # (shl:i32/i64 e@(sext x:i8) #s) => (SBFIZn x #s 8) if (ule #s (sub BITS 8)) (takes_code e)
                elif v00.type is I16:
                    if (v1.aux <= ((v1.type.bits - (16 & v1.type.mask)) & v1.type.mask)):
                        if s.takes_code(v0):
                            return s.emit("SBFIZn", v.type, [s.use(v00), s.immediate(v1), Immediate(16)], s.result)  # (shl:i32/i64 e@(sext x:i16) #s) => (SBFIZn x #s 16) if (ule #s (sub BITS 16)) (takes_code e)
                elif v00.type is I32:
                    if (v1.aux <= ((v1.type.bits - (32 & v1.type.mask)) & v1.type.mask)):
                        if s.takes_code(v0):
                            return s.emit("SBFIZn", v.type, [s.use(v00), s.immediate(v1), Immediate(32)], s.result)  # (shl:i32/i64 e@(sext x:i32) #s) => (SBFIZn x #s 32) if (ule #s (sub BITS 32)) (takes_code e)
        elif v0.op is ZEXT:
            if v.type is I32 or v.type is I64:
                v00 = v0.args[0]
                if v00.type is I8:
                    if (v1.aux <= ((v1.type.bits - (8 & v1.type.mask)) & v1.type.mask)):
                        if s.takes_code(v0):
                            return s.emit("UBFIZn", v.type, [s.use(v00), s.immediate(v1), Immediate(8)], s.result)  # (shl:i32/i64 e@(zext x:i8) #s) => (UBFIZn x #s 8) if (ule #s (sub BITS 8)) (takes_code e)
                elif v00.type is I16:
                    if (v1.aux <= ((v1.type.bits - (16 & v1.type.mask)) & v1.type.mask)):
                        if s.takes_code(v0):
                            return s.emit("UBFIZn", v.type, [s.use(v00), s.immediate(v1), Immediate(16)], s.result)  # (shl:i32/i64 e@(zext x:i16) #s) => (UBFIZn x #s 16) if (ule #s (sub BITS 16)) (takes_code e)
                elif v00.type is I32:
                    if (v1.aux <= ((v1.type.bits - (32 & v1.type.mask)) & v1.type.mask)):
                        if s.takes_code(v0):
                            return s.emit("UBFIZn", v.type, [s.use(v00), s.immediate(v1), Immediate(32)], s.result)  # (shl:i32/i64 e@(zext x:i32) #s) => (UBFIZn x #s 32) if (ule #s (sub BITS 32)) (takes_code e)
        return s.emit("LSLn", v.type, [s.use(v0), Immediate(v1.aux & (v1.type.bits - 1))], s.result)  # (shl x #s) => (LSLn x (and #s TOP))
    v0 = v.args[0]
    return s.emit("LSLn", v.type, [s.use(v0), s.count(v1)], s.result)  # (shl x n) => (LSLn x (count n))


def _ashr(v: Value, s: Idioms) -> int | None:
    v1 = v.args[1]
    if v1.op is CONST:
        v0 = v.args[0]
        if v0.op is SHL:
            v01 = v0.args[1]
            if v01.op is CONST:
                if v0.block is s.block:
                    if v0.has_one_use():
                        if (v01.aux <= v1.aux):
                            if (v1.aux < v1.type.bits):
                                v00 = v0.args[0]
                                return s.emit("SBFXn", v.type, [s.use(v00), Immediate((v1.aux - v01.aux) & v1.type.mask), Immediate((v1.type.bits - v1.aux) & v1.type.mask)], s.result)  # (ashr (shl! x #a) #b) => (SBFXn x (sub #b #a) (sub BITS #b)) if (ule #a #b) (ult #b BITS)
        elif v0.op is SEXT:
            v00 = v0.args[0]
            if v00.type is I8:
                if (v1.aux < (8 & v1.type.mask)):
                    if s.takes_code(v0):
                        return s.emit("SBFXn", v.type, [s.use(v00), s.immediate(v1), Immediate(((8 & v1.type.mask) - v1.aux) & v1.type.mask)], s.result)  # (ashr e@(sext x:i8) #s) => (SBFXn x #s (sub 8 #s)) if (ult #s 8) (takes_code e)
            elif v00.type is I16:
                if (v1.aux < (16 & v1.type.mask)):
                    if s.takes_code(v0):
                        return s.emit("SBFXn", v.type, [s.use(v00), s.immediate(v1), Immediate(((16 & v1.type.mask) - v1.aux) & v1.type.mask)], s.result)  # (ashr e@(sext x:i16) #s) => (SBFXn x #s (sub 16 #s)) if (ult #s 16) (takes_code e)
            elif v00.type is I32:
                if (v1.aux < (32 & v1.type.mask)):
                    if s.takes_code(v0):
                        return s.emit("SBFXn", v.type, [s.use(v00), s.immediate(v1), Immediate(((32 & v1.type.mask) - v1.aux) & v1.type.mask)], s.result)  # (ashr e@(sext x:i32) #s) => (SBFXn x #s (sub 32 #s)) if (ult #s 32) (takes_code e)
        elif v0.op is TRUNC:
            v00 = v0.args[0]
            if v00.op is LSHR:
                v001 = v00.args[1]
                if v001.op is CONST:
                    if v001.aux == (32 & v001.type.mask):
                        if v.type is I32:
                            if v0.block is s.block:
                                if v0.has_one_use():
                                    if v00.block is s.block:
                                        if v00.has_one_use():
                                            v000 = v00.args[0]
                                            if v000.type is I64:
                                                return s.emit("ASR64", v.type, [s.use(v000), Immediate(((v1.aux & (v1.type.bits - 1)) + (32 & v1.type.mask)) & v1.type.mask)], s.result)  # (ashr:i32 (trunc! (lshr! x:i64 32)) #s) => (ASR64 x (add (and #s TOP) 32))
        return s.emit("ASRn", v.type, [s.use(v0), Immediate(v1.aux & (v1.type.bits - 1))], s.result)  # (ashr x #s) => (ASRn x (and #s TOP))
    v0 = v.args[0]
    return s.emit("ASRn", v.type, [s.use(v0), s.count(v1)], s.result)  # (ashr x n) => (ASRn x (count n))


def _lshr(v: Value, s: Idioms) -> int | None:
    v1 = v.args[1]
    if v1.op is CONST:
        v0 = v.args[0]
        if v0.op is SHL:
            v01 = v0.args[1]
            if v01.op is CONST:
                if v0.block is s.block:
                    if v0.has_one_use():
                        if (v01.aux <= v1.aux):
                            if (v1.aux < v1.type.bits):
                                v00 = v0.args[0]
                                return s.emit("UBFXn", v.type, [s.use(v00), Immediate((v1.aux - v01.aux) & v1.type.mask), Immediate((v1.type.bits - v1.aux) & v1.type.mask)], s.result)  # (lshr (shl! x #a) #b) => (UBFXn x (sub #b #a) (sub BITS #b)) if (ule #a #b) (ult #b BITS)
        elif v0.op is ZEXT:
            v00 = v0.args[0]
            if v00.type is I8:
                if (v1.aux < (8 & v1.type.mask)):
                    if s.takes_code(v0):
                        return s.emit("UBFXn", v.type, [s.use(v00), s.immediate(v1), Immediate(((8 & v1.type.mask) - v1.aux) & v1.type.mask)], s.result)  # (lshr e@(zext x:i8) #s) => (UBFXn x #s (sub 8 #s)) if (ult #s 8) (takes_code e)
            elif v00.type is I16:
                if (v1.aux < (16 & v1.type.mask)):
                    if s.takes_code(v0):
                        return s.emit("UBFXn", v.type, [s.use(v00), s.immediate(v1), Immediate(((16 & v1.type.mask) - v1.aux) & v1.type.mask)], s.result)  # (lshr e@(zext x:i16) #s) => (UBFXn x #s (sub 16 #s)) if (ult #s 16) (takes_code e)
            elif v00.type is I32:
                if (v1.aux < (32 & v1.type.mask)):
                    if s.takes_code(v0):
                        return s.emit("UBFXn", v.type, [s.use(v00), s.immediate(v1), Immediate(((32 & v1.type.mask) - v1.aux) & v1.type.mask)], s.result)  # (lshr e@(zext x:i32) #s) => (UBFXn x #s (sub 32 #s)) if (ult #s 32) (takes_code e)
        elif v0.op is TRUNC:
            v00 = v0.args[0]
            if v00.op is LSHR:
                v001 = v00.args[1]
                if v001.op is CONST:
                    if v001.aux == (32 & v001.type.mask):
                        if v.type is I32:
                            if v0.block is s.block:
                                if v0.has_one_use():
                                    if v00.block is s.block:
                                        if v00.has_one_use():
                                            v000 = v00.args[0]
                                            if v000.type is I64:
                                                return s.emit("LSR64", v.type, [s.use(v000), Immediate(((v1.aux & (v1.type.bits - 1)) + (32 & v1.type.mask)) & v1.type.mask)], s.result)  # (lshr:i32 (trunc! (lshr! x:i64 32)) #s) => (LSR64 x (add (and #s TOP) 32))
        return s.emit("LSRn", v.type, [s.use(v0), Immediate(v1.aux & (v1.type.bits - 1))], s.result)  # (lshr x #s) => (LSRn x (and #s TOP))
    v0 = v.args[0]
    return s.emit("LSRn", v.type, [s.use(v0), s.count(v1)], s.result)  # (lshr x n) => (LSRn x (count n))


def _or(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    if v0.op is AND:
        v01 = v0.args[1]
        if v01.op is CONST:
            if v.type is I32 or v.type is I64:
                if v0.block is s.block:
                    if v0.has_one_use():
                        v1 = v.args[1]
                        if s.fills_field(v01, v1):
                            v00 = v0.args[0]
                            return s.insert_field(v00, v01, v1)  # (or:i32/i64 (and! x #m) y) => (insert_field x #m y) if (fills_field #m y)
    v1 = v.args[1]
    if v1.op is AND:
        v11 = v1.args[1]
        if v11.op is CONST:
            if v.type is I32 or v.type is I64:
                if v1.block is s.block:
                    if v1.has_one_use():
                        if s.fills_field(v11, v0):
                            v10 = v1.args[0]
                            return s.insert_field(v10, v11, v0)  # (or:i32/i64 (and! x #m) y) => (insert_field x #m y) if (fills_field #m y)
    elif v1.op is LSHR:
        if v0.op is SHL:
            v11 = v1.args[1]
            if v11.op is CONST:
                v01 = v0.args[1]
                if v01.op is CONST:
                    if v.type is I32 or v.type is I64:
                        if v1.block is s.block:
                            if v1.has_one_use():
                                if v0.block is s.block:
                                    if v0.has_one_use():
                                        if (v01.aux < v01.type.bits):
                                            if (v11.aux < v11.type.bits):
                                                if (((v01.aux + v11.aux) & v01.type.mask) == v01.type.bits):
                                                    v00 = v0.args[0]
                                                    v10 = v1.args[0]
                                                    return s.emit("EXTRn", v.type, [s.use(v00), s.use(v10), s.immediate(v11)], s.result)  # (or:i32/i64 (shl! x #a) (lshr! y #b)) => (EXTRn x y #b) if (ult #a BITS) (ult #b BITS) (eq (add #a #b) BITS)
    elif v1.op is SHL:
        if v0.op is LSHR:
            v11 = v1.args[1]
            if v11.op is CONST:
                v01 = v0.args[1]
                if v01.op is CONST:
                    if v.type is I32 or v.type is I64:
                        if v1.block is s.block:
                            if v1.has_one_use():
                                if v0.block is s.block:
                                    if v0.has_one_use():
                                        if (v11.aux < v11.type.bits):
                                            if (v01.aux < v01.type.bits):
                                                if (((v11.aux + v01.aux) & v11.type.mask) == v11.type.bits):
                                                    v10 = v1.args[0]
                                                    v00 = v0.args[0]
                                                    return s.emit("EXTRn", v.type, [s.use(v10), s.use(v00), s.immediate(v01)], s.result)  # (or:i32/i64 (shl! x #a) (lshr! y #b)) => (EXTRn x y #b) if (ult #a BITS) (ult #b BITS) (eq (add #a #b) BITS)
    if v.type is I1:
        if s.is_chain(v):
            return s.emit("CSET32", v.type, [s.condition(v)], s.result)  # c@(or:i1 _ _) => (CSET32 (condition c)) if (is_chain c)
    if v1.op is CONST:
        if s.is_mask(v1):
            return s.emit("ORRn", v.type, [s.use(v0), s.immediate(v1)], s.result)  # (or x #c) => (ORRn x #c) if (is_mask #c)
        return s.emit("ORRn", v.type, [s.use(v0), s.use(v1)], s.result)  # (or x #c) => (ORRn x (use #c))
    elif v1.op is XOR:
        v11 = v1.args[1]
        if v11.op is CONST:
            if v11.aux == v11.type.mask:
                if v.type is I8 or v.type is I16 or v.type is I32 or v.type is I64:
                    if s.is_local(v1):
                        v10 = v1.args[0]
                        return s.emit("ORNn", v.type, [s.use(v0), s.use(v10)], s.result)  # (or:i8/i16/i32/i64 x t@(xor y -1)) => (ORNn x y) if (is_local t)
    if v0.op is XOR:
        v01 = v0.args[1]
        if v01.op is CONST:
            if v01.aux == v01.type.mask:
                if v.type is I8 or v.type is I16 or v.type is I32 or v.type is I64:
                    if s.is_local(v0):
                        v00 = v0.args[0]
                        return s.emit("ORNn", v.type, [s.use(v1), s.use(v00)], s.result)  # (or:i8/i16/i32/i64 x t@(xor y -1)) => (ORNn x y) if (is_local t)
    if v1.op is SHL:
        v11 = v1.args[1]
        if v11.op is CONST:
            if v.type is I8 or v.type is I16 or v.type is I32 or v.type is I64:
                if s.is_local(v1):
                    v10 = v1.args[0]
                    return s.emit("ORRn_LSL", v.type, [s.use(v0), s.use(v10), Immediate(v11.aux & (v11.type.bits - 1))], s.result)  # (or:i8/i16/i32/i64 x t@(shl y #s)) => (ORRn_LSL x y (and #s TOP)) if (is_local t)
    if v0.op is SHL:
        v01 = v0.args[1]
        if v01.op is CONST:
            if v.type is I8 or v.type is I16 or v.type is I32 or v.type is I64:
                if s.is_local(v0):
                    v00 = v0.args[0]
                    return s.emit("ORRn_LSL", v.type, [s.use(v1), s.use(v00), Immediate(v01.aux & (v01.type.bits - 1))], s.result)  # (or:i8/i16/i32/i64 x t@(shl y #s)) => (ORRn_LSL x y (and #s TOP)) if (is_local t)
    if v1.op is LSHR:
        v11 = v1.args[1]
        if v11.op is CONST:
            if v.type is I8 or v.type is I16 or v.type is I32 or v.type is I64:
                if s.is_local(v1):
                    v10 = v1.args[0]
                    return s.emit("ORRn_LSR", v.type, [s.use(v0), s.use(v10), Immediate(v11.aux & (v11.type.bits - 1))], s.result)  # (or:i8/i16/i32/i64 x t@(lshr y #s)) => (ORRn_LSR x y (and #s TOP)) if (is_local t)
    if v0.op is LSHR:
        v01 = v0.args[1]
        if v01.op is CONST:
            if v.type is I8 or v.type is I16 or v.type is I32 or v.type is I64:
                if s.is_local(v0):
                    v00 = v0.args[0]
                    return s.emit("ORRn_LSR", v.type, [s.use(v1), s.use(v00), Immediate(v01.aux & (v01.type.bits - 1))], s.result)  # (or:i8/i16/i32/i64 x t@(lshr y #s)) => (ORRn_LSR x y (and #s TOP)) if (is_local t)
    if v1.op is ASHR:
        v11 = v1.args[1]
        if v11.op is CONST:
            if v.type is I8 or v.type is I16 or v.type is I32 or v.type is I64:
                if s.is_local(v1):
                    v10 = v1.args[0]
                    return s.emit("ORRn_ASR", v.type, [s.use(v0), s.use(v10), Immediate(v11.aux & (v11.type.bits - 1))], s.result)  # (or:i8/i16/i32/i64 x t@(ashr y #s)) => (ORRn_ASR x y (and #s TOP)) if (is_local t)
    if v0.op is ASHR:
        v01 = v0.args[1]
        if v01.op is CONST:
            if v.type is I8 or v.type is I16 or v.type is I32 or v.type is I64:
                if s.is_local(v0):
                    v00 = v0.args[0]
                    return s.emit("ORRn_ASR", v.type, [s.use(v1), s.use(v00), Immediate(v01.aux & (v01.type.bits - 1))], s.result)  # (or:i8/i16/i32/i64 x t@(ashr y #s)) => (ORRn_ASR x y (and #s TOP)) if (is_local t)
    if v1.op is ROTL:
        v11 = v1.args[1]
        if v11.op is CONST:
            if s.is_local(v1):
                v10 = v1.args[0]
                return s.emit("ORRn_ROR", v.type, [s.use(v0), s.use(v10), Immediate(((0 - v11.aux) & v11.type.mask) & (v11.type.bits - 1))], s.result)  # (or x t@(rotl y #s)) => (ORRn_ROR x y (and (sub 0 #s) TOP)) if (is_local t)
    if v0.op is ROTL:
        v01 = v0.args[1]
        if v01.op is CONST:
            if s.is_local(v0):
                v00 = v0.args[0]
                return s.emit("ORRn_ROR", v.type, [s.use(v1), s.use(v00), Immediate(((0 - v01.aux) & v01.type.mask) & (v01.type.bits - 1))], s.result)  # (or x t@(rotl y #s)) => (ORRn_ROR x y (and (sub 0 #s) TOP)) if (is_local t)
    return s.emit("ORRn", v.type, [s.use(v0), s.use(v1)], s.result)  # (or x y) => (ORRn x y)


def _xor(v: Value, s: Idioms) -> int | None:
    v1 = v.args[1]
    if v1.op is CONST:
        if v1.aux == 1:
            if v.type is I1:
                v0 = v.args[0]
                if s.is_flag(v0):
                    return s.emit("CSET32", v.type, [s.contrary(v0)], s.result)  # (xor:i1 c true) => (CSET32 (contrary c)) if (is_flag c)
        v0 = v.args[0]
        if v0.op is XOR:
            if v1.aux == v1.type.mask:
                if v.type is I8 or v.type is I16 or v.type is I32 or v.type is I64:
                    if v0.block is s.block:
                        if v0.has_one_use():
                            v00 = v0.args[0]
                            v01 = v0.args[1]
                            return s.emit("EONn", v.type, [s.use(v00), s.use(v01)], s.result)  # (xor:i8/i16/i32/i64 (xor! x y) -1) => (EONn x y)
        if v1.aux == v1.type.mask:
            if v.type is I8 or v.type is I16 or v.type is I32 or v.type is I64:
                return s.emit("MVNn", v.type, [s.use(v0)], s.result)  # (xor:i8/i16/i32/i64 x -1) => (MVNn x)
        if s.is_mask(v1):
            return s.emit("EORn", v.type, [s.use(v0), s.immediate(v1)], s.result)  # (xor x #c) => (EORn x #c) if (is_mask #c)
        return s.emit("EORn", v.type, [s.use(v0), s.use(v1)], s.result)  # (xor x #c) => (EORn x (use #c))
    elif v1.op is XOR:
        v11 = v1.args[1]
        if v11.op is CONST:
            if v11.aux == v11.type.mask:
                if v.type is I8 or v.type is I16 or v.type is I32 or v.type is I64:
                    if s.is_local(v1):
                        v0 = v.args[0]
                        v10 = v1.args[0]
                        return s.emit("EONn", v.type, [s.use(v0), s.use(v10)], s.result)  # (xor:i8/i16/i32/i64 x t@(xor y -1)) => (EONn x y) if (is_local t)
    v0 = v.args[0]
    if v0.op is XOR:
        v01 = v0.args[1]
        if v01.op is CONST:
            if v01.aux == v01.type.mask:
                if v.type is I8 or v.type is I16 or v.type is I32 or v.type is I64:
                    if s.is_local(v0):
                        v00 = v0.args[0]
                        return s.emit("EONn", v.type, [s.use(v1), s.use(v00)], s.result)  # (xor:i8/i16/i32/i64 x t@(xor y -1)) => (EONn x y) if (is_local t)
    if v1.op is SHL:
        v11 = v1.args[1]
        if v11.op is CONST:
            if v.type is I8 or v.type is I16 or v.type is I32 or v.type is I64:
                if s.is_local(v1):
                    v10 = v1.args[0]
                    return s.emit("EORn_LSL", v.type, [s.use(v0), s.use(v10), Immediate(v11.aux & (v11.type.bits - 1))], s.result)  # (xor:i8/i16/i32/i64 x t@(shl y #s)) => (EORn_LSL x y (and #s TOP)) if (is_local t)
    if v0.op is SHL:
        v01 = v0.args[1]
        if v01.op is CONST:
            if v.type is I8 or v.type is I16 or v.type is I32 or v.type is I64:
                if s.is_local(v0):
                    v00 = v0.args[0]
                    return s.emit("EORn_LSL", v.type, [s.use(v1), s.use(v00), Immediate(v01.aux & (v01.type.bits - 1))], s.result)  # (xor:i8/i16/i32/i64 x t@(shl y #s)) => (EORn_LSL x y (and #s TOP)) if (is_local t)
    if v1.op is LSHR:
        v11 = v1.args[1]
        if v11.op is CONST:
            if v.type is I8 or v.type is I16 or v.type is I32 or v.type is I64:
                if s.is_local(v1):
                    v10 = v1.args[0]
                    return s.emit("EORn_LSR", v.type, [s.use(v0), s.use(v10), Immediate(v11.aux & (v11.type.bits - 1))], s.result)  # (xor:i8/i16/i32/i64 x t@(lshr y #s)) => (EORn_LSR x y (and #s TOP)) if (is_local t)
    if v0.op is LSHR:
        v01 = v0.args[1]
        if v01.op is CONST:
            if v.type is I8 or v.type is I16 or v.type is I32 or v.type is I64:
                if s.is_local(v0):
                    v00 = v0.args[0]
                    return s.emit("EORn_LSR", v.type, [s.use(v1), s.use(v00), Immediate(v01.aux & (v01.type.bits - 1))], s.result)  # (xor:i8/i16/i32/i64 x t@(lshr y #s)) => (EORn_LSR x y (and #s TOP)) if (is_local t)
    if v1.op is ASHR:
        v11 = v1.args[1]
        if v11.op is CONST:
            if v.type is I8 or v.type is I16 or v.type is I32 or v.type is I64:
                if s.is_local(v1):
                    v10 = v1.args[0]
                    return s.emit("EORn_ASR", v.type, [s.use(v0), s.use(v10), Immediate(v11.aux & (v11.type.bits - 1))], s.result)  # (xor:i8/i16/i32/i64 x t@(ashr y #s)) => (EORn_ASR x y (and #s TOP)) if (is_local t)
    if v0.op is ASHR:
        v01 = v0.args[1]
        if v01.op is CONST:
            if v.type is I8 or v.type is I16 or v.type is I32 or v.type is I64:
                if s.is_local(v0):
                    v00 = v0.args[0]
                    return s.emit("EORn_ASR", v.type, [s.use(v1), s.use(v00), Immediate(v01.aux & (v01.type.bits - 1))], s.result)  # (xor:i8/i16/i32/i64 x t@(ashr y #s)) => (EORn_ASR x y (and #s TOP)) if (is_local t)
    if v1.op is ROTL:
        v11 = v1.args[1]
        if v11.op is CONST:
            if s.is_local(v1):
                v10 = v1.args[0]
                return s.emit("EORn_ROR", v.type, [s.use(v0), s.use(v10), Immediate(((0 - v11.aux) & v11.type.mask) & (v11.type.bits - 1))], s.result)  # (xor x t@(rotl y #s)) => (EORn_ROR x y (and (sub 0 #s) TOP)) if (is_local t)
    if v0.op is ROTL:
        v01 = v0.args[1]
        if v01.op is CONST:
            if s.is_local(v0):
                v00 = v0.args[0]
                return s.emit("EORn_ROR", v.type, [s.use(v1), s.use(v00), Immediate(((0 - v01.aux) & v01.type.mask) & (v01.type.bits - 1))], s.result)  # (xor x t@(rotl y #s)) => (EORn_ROR x y (and (sub 0 #s) TOP)) if (is_local t)
    return s.emit("EORn", v.type, [s.use(v0), s.use(v1)], s.result)  # (xor x y) => (EORn x y)


def _rotl(v: Value, s: Idioms) -> int | None:
    v1 = v.args[1]
    if v1.op is CONST:
        v0 = v.args[0]
        return s.emit("RORn", v.type, [s.use(v0), Immediate(((0 - v1.aux) & v1.type.mask) & (v1.type.bits - 1))], s.result)  # (rotl x #s) => (RORn x (and (sub 0 #s) TOP))
    elif v1.op is SUB:
        v10 = v1.args[0]
        if v10.op is CONST:
            if v10.aux == 0:
                if v1.block is s.block:
                    if v1.has_one_use():
                        v0 = v.args[0]
                        v11 = v1.args[1]
                        return s.emit("RORn", v.type, [s.use(v0), s.count(v11)], s.result)  # (rotl x (sub! 0 n)) => (RORn x (count n))
    v0 = v.args[0]
    return s.emit("RORn", v.type, [s.use(v0), s.emit("NEGn", v.type, [s.count(v1)])], s.result)  # (rotl x n) => (RORn x (NEGn (count n)))


def _bswap(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    if v0.type is I16:
        return s.emit("REVH32", v.type, [s.use(v0)], s.result)  # (bswap x:i16) => (REVH32 x)
    return s.emit("REVn", v.type, [s.use(v0)], s.result)  # (bswap x) => (REVn x)


def _clz(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    return s.emit("CLZn", v.type, [s.use(v0)], s.result)  # (clz x) => (CLZn x)


def _ctz(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    return s.emit("CLZn", v.type, [s.emit("RBITn", v.type, [s.use(v0)])], s.result)  # (ctz x) => (CLZn (RBITn x))


def _popcount(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    return s.emit("FMOV32_OUT", v.type, [s.emit("ADDV_HALF", F64, [s.emit("CNT_HALF", F64, [s.in_float_register(v0)])])], s.result)  # (popcount x) => (FMOV32_OUT (ADDV_HALF:f64 (CNT_HALF:f64 (in_float_register x))))


def _abs(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    return s.emit("CSNEGn", v.type, [s.use(v0), s.use(v0), s.holds("ge", s.emit("CMPn", v.type, [s.use(v0), Immediate(0)]))], s.result)  # (abs x) => (CSNEGn x x (holds ge (CMPn x 0)))


def _eq(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    return s.emit("CSET32", v0.type, [s.condition(v)], s.result)  # c@(eq _ _) => (CSET32 (condition c))


def _ne(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    return s.emit("CSET32", v0.type, [s.condition(v)], s.result)  # c@(ne _ _) => (CSET32 (condition c))


def _slt(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    return s.emit("CSET32", v0.type, [s.condition(v)], s.result)  # c@(slt _ _) => (CSET32 (condition c))


def _sle(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    return s.emit("CSET32", v0.type, [s.condition(v)], s.result)  # c@(sle _ _) => (CSET32 (condition c))


def _ult(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    return s.emit("CSET32", v0.type, [s.condition(v)], s.result)  # c@(ult _ _) => (CSET32 (condition c))


def _ule(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    return s.emit("CSET32", v0.type, [s.condition(v)], s.result)  # c@(ule _ _) => (CSET32 (condition c))


def _feq(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    return s.emit("CSET32", v0.type, [s.condition(v)], s.result)  # c@(feq _ _) => (CSET32 (condition c))


def _fne(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    return s.emit("CSET32", v0.type, [s.condition(v)], s.result)  # c@(fne _ _) => (CSET32 (condition c))


def _flt(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    return s.emit("CSET32", v0.type, [s.condition(v)], s.result)  # c@(flt _ _) => (CSET32 (condition c))


def _fle(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    return s.emit("CSET32", v0.type, [s.condition(v)], s.result)  # c@(fle _ _) => (CSET32 (condition c))


def _sadd_overflow(v: Value, s: Idioms) -> int | None:
    return s.emit("CSET32", v.type, [s.condition(v)], s.result)  # c@(sadd_overflow _ _) => (CSET32 (condition c))


def _ssub_overflow(v: Value, s: Idioms) -> int | None:
    return s.emit("CSET32", v.type, [s.condition(v)], s.result)  # c@(ssub_overflow _ _) => (CSET32 (condition c))


def _uadd_overflow(v: Value, s: Idioms) -> int | None:
    return s.emit("CSET32", v.type, [s.condition(v)], s.result)  # c@(uadd_overflow _ _) => (CSET32 (condition c))


def _usub_overflow(v: Value, s: Idioms) -> int | None:
    return s.emit("CSET32", v.type, [s.condition(v)], s.result)  # c@(usub_overflow _ _) => (CSET32 (condition c))


def _select(v: Value, s: Idioms) -> int | None:
    if v.type.is_float:
        v1 = v.args[1]
        v2 = v.args[2]
        v0 = v.args[0]
        return s.emit("FCSELn", v.type, [s.use(v1), s.use(v2), s.condition(v0)], s.result)  # (select:float c x y) => (FCSELn x y (condition c))
    v2 = v.args[2]
    if v2.op is CONST:
        if v2.aux == 1:
            v1 = v.args[1]
            v0 = v.args[0]
            return s.emit("CSINCn", v.type, [s.rz(v1), s.zero(), s.condition(v0)], s.result)  # (select c x 1) => (CSINCn (rz x) (zero) (condition c))
        if v2.aux == v2.type.mask:
            v1 = v.args[1]
            v0 = v.args[0]
            return s.emit("CSINVn", v.type, [s.rz(v1), s.zero(), s.condition(v0)], s.result)  # (select c x -1) => (CSINVn (rz x) (zero) (condition c))
    v1 = v.args[1]
    if v1.op is CONST:
        if v1.aux == 1:
            v0 = v.args[0]
            return s.emit("CSINCn", v.type, [s.rz(v2), s.zero(), s.contrary(v0)], s.result)  # (select c 1 x) => (CSINCn (rz x) (zero) (contrary c))
        if v1.aux == v1.type.mask:
            v0 = v.args[0]
            return s.emit("CSINVn", v.type, [s.rz(v2), s.zero(), s.contrary(v0)], s.result)  # (select c -1 x) => (CSINVn (rz x) (zero) (contrary c))
    if v2.op is ADD:
        v21 = v2.args[1]
        if v21.op is CONST:
            if v21.aux == 1:
                if v2.block is s.block:
                    if v2.has_one_use():
                        v20 = v2.args[0]
                        v0 = v.args[0]
                        return s.emit("CSINCn", v.type, [s.rz(v1), s.use(v20), s.condition(v0)], s.result)  # (select c x (add! y 1)) => (CSINCn (rz x) y (condition c))
    elif v2.op is XOR:
        v21 = v2.args[1]
        if v21.op is CONST:
            if v21.aux == v21.type.mask:
                if v2.block is s.block:
                    if v2.has_one_use():
                        v20 = v2.args[0]
                        v0 = v.args[0]
                        return s.emit("CSINVn", v.type, [s.rz(v1), s.use(v20), s.condition(v0)], s.result)  # (select c x (xor! y -1)) => (CSINVn (rz x) y (condition c))
    if v1.op is ADD:
        v11 = v1.args[1]
        if v11.op is CONST:
            if v11.aux == 1:
                if v1.block is s.block:
                    if v1.has_one_use():
                        v10 = v1.args[0]
                        v0 = v.args[0]
                        return s.emit("CSINCn", v.type, [s.rz(v2), s.use(v10), s.contrary(v0)], s.result)  # (select c (add! y 1) x) => (CSINCn (rz x) y (contrary c))
    elif v1.op is XOR:
        v11 = v1.args[1]
        if v11.op is CONST:
            if v11.aux == v11.type.mask:
                if v1.block is s.block:
                    if v1.has_one_use():
                        v10 = v1.args[0]
                        v0 = v.args[0]
                        return s.emit("CSINVn", v.type, [s.rz(v2), s.use(v10), s.contrary(v0)], s.result)  # (select c (xor! y -1) x) => (CSINVn (rz x) y (contrary c))
    if v2.op is SUB:
        v20 = v2.args[0]
        if v20.op is CONST:
            if v20.aux == 0:
                if v2.block is s.block:
                    if v2.has_one_use():
                        v21 = v2.args[1]
                        v0 = v.args[0]
                        return s.emit("CSNEGn", v.type, [s.rz(v1), s.use(v21), s.condition(v0)], s.result)  # (select c x (sub! 0 y)) => (CSNEGn (rz x) y (condition c))
    if v1.op is SUB:
        v10 = v1.args[0]
        if v10.op is CONST:
            if v10.aux == 0:
                if v1.block is s.block:
                    if v1.has_one_use():
                        v11 = v1.args[1]
                        v0 = v.args[0]
                        return s.emit("CSNEGn", v.type, [s.rz(v2), s.use(v11), s.contrary(v0)], s.result)  # (select c (sub! 0 y) x) => (CSNEGn (rz x) y (contrary c))
    v0 = v.args[0]
    return s.emit("CSELn", v.type, [s.rz(v1), s.rz(v2), s.condition(v0)], s.result)  # (select c x y) => (CSELn (rz x) (rz y) (condition c))


def _zext(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    if v0.type is I1:
        return s.emit("AND32", v.type, [s.use(v0), Immediate(1)], s.result)  # (zext x:i1) => (AND32 x 1)
    elif v0.type is I8:
        return s.emit("UXTB32", v.type, [s.use(v0)], s.result)  # (zext x:i8) => (UXTB32 x)
    elif v0.type is I16:
        return s.emit("UXTH32", v.type, [s.use(v0)], s.result)  # (zext x:i16) => (UXTH32 x)
    return s.emit("MOV32", v.type, [s.use(v0)], s.result)  # (zext x) => (MOV32 x)


def _sext(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    if v0.type is I1:
        if s.is_flag(v0):
            return s.emit("CSETMn", v.type, [s.condition(v0)], s.result)  # (sext c:i1) => (CSETMn (condition c)) if (is_flag c)
        return s.emit("SBFXn", v.type, [s.use(v0), Immediate(0), Immediate(1)], s.result)  # (sext x:i1) => (SBFXn x 0 1)
    if v0.op is LOAD:
        if s.can_fold(v0):
            if v0.has_one_use():
                if v0.type is I8:
                    v00 = v0.args[0]
                    return s.emit("LDRSn_8", v.type, [s.mem(v00, 1)], s.result)  # (sext (load!:i8 p)) => (LDRSn_8 (mem p 1))
                elif v0.type is I16:
                    v00 = v0.args[0]
                    return s.emit("LDRSn_16", v.type, [s.mem(v00, 2)], s.result)  # (sext (load!:i16 p)) => (LDRSn_16 (mem p 2))
                elif v0.type is I32:
                    v00 = v0.args[0]
                    return s.emit("LDRSn_32", v.type, [s.mem(v00, 4)], s.result)  # (sext (load!:i32 p)) => (LDRSn_32 (mem p 4))
    if v0.type is I8:
        return s.emit("SXTBn", v.type, [s.use(v0)], s.result)  # (sext x:i8) => (SXTBn x)
    elif v0.type is I16:
        return s.emit("SXTHn", v.type, [s.use(v0)], s.result)  # (sext x:i16) => (SXTHn x)
    elif v0.type is I32:
        return s.emit("SXTWn", v.type, [s.use(v0)], s.result)  # (sext x:i32) => (SXTWn x)
    return None


def _fneg(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    if v0.op is FMUL:
        if v0.block is s.block:
            if v0.has_one_use():
                v00 = v0.args[0]
                v01 = v0.args[1]
                return s.emit("FNMULn", v.type, [s.use(v00), s.use(v01)], s.result)  # (fneg (fmul! x y)) => (FNMULn x y)
    return s.emit("FNEGn", v.type, [s.use(v0)], s.result)  # (fneg x) => (FNEGn x)


def _fabs(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    if v0.op is FSUB:
        if v0.block is s.block:
            if v0.has_one_use():
                v00 = v0.args[0]
                v01 = v0.args[1]
                return s.emit("FABDn", v.type, [s.use(v00), s.use(v01)], s.result)  # (fabs (fsub! x y)) => (FABDn x y)
    return s.emit("FABSn", v.type, [s.use(v0)], s.result)  # (fabs x) => (FABSn x)


def _fadd(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    v1 = v.args[1]
    return s.emit("FADDn", v.type, [s.use(v0), s.use(v1)], s.result)  # (fadd x y) => (FADDn x y)


def _fsub(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    v1 = v.args[1]
    return s.emit("FSUBn", v.type, [s.use(v0), s.use(v1)], s.result)  # (fsub x y) => (FSUBn x y)


def _fmul(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    v1 = v.args[1]
    return s.emit("FMULn", v.type, [s.use(v0), s.use(v1)], s.result)  # (fmul x y) => (FMULn x y)


def _fdiv(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    v1 = v.args[1]
    return s.emit("FDIVn", v.type, [s.use(v0), s.use(v1)], s.result)  # (fdiv x y) => (FDIVn x y)


def _fsqrt(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    return s.emit("FSQRTn", v.type, [s.use(v0)], s.result)  # (fsqrt x) => (FSQRTn x)


def _fnearest(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    return s.emit("FRINTNn", v.type, [s.use(v0)], s.result)  # (fnearest x) => (FRINTNn x)


def _ffloor(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    return s.emit("FRINTMn", v.type, [s.use(v0)], s.result)  # (ffloor x) => (FRINTMn x)


def _fceil(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    return s.emit("FRINTPn", v.type, [s.use(v0)], s.result)  # (fceil x) => (FRINTPn x)


def _ftrunc(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    return s.emit("FRINTZn", v.type, [s.use(v0)], s.result)  # (ftrunc x) => (FRINTZn x)


def _fma(v: Value, s: Idioms) -> int | None:
    v2 = v.args[2]
    if v2.op is FNEG:
        v0 = v.args[0]
        if v0.op is FNEG:
            v00 = v0.args[0]
            v1 = v.args[1]
            v20 = v2.args[0]
            return s.emit("FNMADDn", v.type, [s.use(v00), s.use(v1), s.use(v20)], s.result)  # (fma (fneg x) y (fneg z)) => (FNMADDn x y z)
    v0 = v.args[0]
    if v0.op is FNEG:
        v00 = v0.args[0]
        v1 = v.args[1]
        return s.emit("FMSUBn", v.type, [s.use(v00), s.use(v1), s.use(v2)], s.result)  # (fma (fneg x) y z) => (FMSUBn x y z)
    v1 = v.args[1]
    if v1.op is FNEG:
        v10 = v1.args[0]
        return s.emit("FMSUBn", v.type, [s.use(v0), s.use(v10), s.use(v2)], s.result)  # (fma x (fneg y) z) => (FMSUBn x y z)
    if v2.op is FNEG:
        v20 = v2.args[0]
        return s.emit("FNMSUBn", v.type, [s.use(v0), s.use(v1), s.use(v20)], s.result)  # (fma x y (fneg z)) => (FNMSUBn x y z)
    return s.emit("FMADDn", v.type, [s.use(v0), s.use(v1), s.use(v2)], s.result)  # (fma x y z) => (FMADDn x y z)


def _fpext(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    return s.emit("FCVTn", v.type, [s.use(v0)], s.result)  # (fpext x) => (FCVTn x)


def _fptrunc(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    return s.emit("FCVTn", v.type, [s.use(v0)], s.result)  # (fptrunc x) => (FCVTn x)


def _sitofp(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    if v0.type is I32:
        return s.emit("SCVTFn_32", v.type, [s.use(v0)], s.result)  # (sitofp x:i32) => (SCVTFn_32 x)
    elif v0.type is I64:
        return s.emit("SCVTFn_64", v.type, [s.use(v0)], s.result)  # (sitofp x:i64) => (SCVTFn_64 x)
    return None


def _uitofp(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    if v0.type is I32:
        return s.emit("UCVTFn_32", v.type, [s.use(v0)], s.result)  # (uitofp x:i32) => (UCVTFn_32 x)
    elif v0.type is I64:
        return s.emit("UCVTFn_64", v.type, [s.use(v0)], s.result)  # (uitofp x:i64) => (UCVTFn_64 x)
    return None


def _fptosi(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    if v0.type is F32:
        return s.emit("FCVTZSn_32", v.type, [s.use(v0)], s.result)  # (fptosi x:f32) => (FCVTZSn_32 x)
    elif v0.type is F64:
        return s.emit("FCVTZSn_64", v.type, [s.use(v0)], s.result)  # (fptosi x:f64) => (FCVTZSn_64 x)
    return None


def _fptoui(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    if v0.type is F32:
        return s.emit("FCVTZUn_32", v.type, [s.use(v0)], s.result)  # (fptoui x:f32) => (FCVTZUn_32 x)
    elif v0.type is F64:
        return s.emit("FCVTZUn_64", v.type, [s.use(v0)], s.result)  # (fptoui x:f64) => (FCVTZUn_64 x)
    return None


def _bitcast(v: Value, s: Idioms) -> int | None:
    if v.type.is_float:
        v0 = v.args[0]
        return s.emit("FMOVn_IN", v.type, [s.rz(v0)], s.result)  # (bitcast:float x) => (FMOVn_IN (rz x))
    v0 = v.args[0]
    return s.emit("FMOVn_OUT", v.type, [s.use(v0)], s.result)  # (bitcast x) => (FMOVn_OUT x)


MATCHERS: dict[Op, Callable[[Value, Idioms], int | None]] = {
    ADD: _add,
    SUB: _sub,
    PTRADD: _ptradd,
    MUL: _mul,
    SMULH: _smulh,
    UMULH: _umulh,
    SDIV: _sdiv,
    UDIV: _udiv,
    SREM: _srem,
    UREM: _urem,
    AND: _and,
    SHL: _shl,
    ASHR: _ashr,
    LSHR: _lshr,
    OR: _or,
    XOR: _xor,
    ROTL: _rotl,
    BSWAP: _bswap,
    CLZ: _clz,
    CTZ: _ctz,
    POPCOUNT: _popcount,
    ABS: _abs,
    EQ: _eq,
    NE: _ne,
    SLT: _slt,
    SLE: _sle,
    ULT: _ult,
    ULE: _ule,
    FEQ: _feq,
    FNE: _fne,
    FLT: _flt,
    FLE: _fle,
    SADD_OVERFLOW: _sadd_overflow,
    SSUB_OVERFLOW: _ssub_overflow,
    UADD_OVERFLOW: _uadd_overflow,
    USUB_OVERFLOW: _usub_overflow,
    SELECT: _select,
    ZEXT: _zext,
    SEXT: _sext,
    FNEG: _fneg,
    FABS: _fabs,
    FADD: _fadd,
    FSUB: _fsub,
    FMUL: _fmul,
    FDIV: _fdiv,
    FSQRT: _fsqrt,
    FNEAREST: _fnearest,
    FFLOOR: _ffloor,
    FCEIL: _fceil,
    FTRUNC: _ftrunc,
    FMA: _fma,
    FPEXT: _fpext,
    FPTRUNC: _fptrunc,
    SITOFP: _sitofp,
    UITOFP: _uitofp,
    FPTOSI: _fptosi,
    FPTOUI: _fptoui,
    BITCAST: _bitcast,
}
