"""Generated from scalars.rules by `python -m saphir.rules`. Do not edit."""

from __future__ import annotations

from saphir.ir.graph import Value
from saphir.ir.ops import ABS, ADD, AND, ASHR, BITCAST, BSWAP, CLZ, CONST, CTZ, EQ, FABS, FADD, FCEIL, FDIV, FEQ, FFLOOR, FLE, FLT, FMA, FMUL, FNE, FNEAREST, FNEG, FPEXT, FPTOSI, FPTRUNC, FSQRT, FSUB, FTRUNC, IN_RANGE, LOAD, LSHR, MUL, NE, OR, Op, POPCOUNT, PTRADD, ROTL, SADD_OVERFLOW, SDIV, SELECT, SEXT, SHL, SITOFP, SLE, SLT, SMULH, SMUL_OVERFLOW, SREM, SSUB_OVERFLOW, STORE, SUB, TRUNC, UADD_OVERFLOW, UDIV, ULE, ULT, UMULH, UMUL_OVERFLOW, UREM, USUB_OVERFLOW, VOLATILE_LOAD, VOLATILE_STORE, XOR, ZEXT
from saphir.ir.semantics import evaluate
from saphir.ir.types import F32, F64, I1, I16, I32, I64, I8
from saphir.targets.x86_64.select.idioms import Idioms, Immediate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def _store(v: Value, s: Idioms) -> int | None:
    v1 = v.args[1]
    if v1.op is ADD:
        v10 = v1.args[0]
        if v10.op is LOAD:
            v0 = v.args[0]
            v100 = v10.args[0]
            if v0 is v100:
                if v1.block is s.block:
                    if v1.has_one_use():
                        if v1.type is I8 or v1.type is I16 or v1.type is I32 or v1.type is I64:
                            if s.can_fold(v10):
                                if v10.has_one_use():
                                    v11 = v1.args[1]
                                    return s.emit("ADDb", v1.type, [s.mem(v0), s.ri(v11)], s.result)  # (store p (add!:i8/i16/i32/i64 (load! p) x)) => (ADDb (mem p) (ri x))
        v11 = v1.args[1]
        if v11.op is LOAD:
            v0 = v.args[0]
            v110 = v11.args[0]
            if v0 is v110:
                if v1.block is s.block:
                    if v1.has_one_use():
                        if v1.type is I8 or v1.type is I16 or v1.type is I32 or v1.type is I64:
                            if s.can_fold(v11):
                                if v11.has_one_use():
                                    return s.emit("ADDb", v1.type, [s.mem(v0), s.ri(v10)], s.result)  # (store p (add!:i8/i16/i32/i64 (load! p) x)) => (ADDb (mem p) (ri x))
    elif v1.op is SUB:
        v10 = v1.args[0]
        if v10.op is LOAD:
            v0 = v.args[0]
            v100 = v10.args[0]
            if v0 is v100:
                if v1.block is s.block:
                    if v1.has_one_use():
                        if v1.type is I8 or v1.type is I16 or v1.type is I32 or v1.type is I64:
                            if s.can_fold(v10):
                                if v10.has_one_use():
                                    v11 = v1.args[1]
                                    return s.emit("SUBb", v1.type, [s.mem(v0), s.ri(v11)], s.result)  # (store p (sub!:i8/i16/i32/i64 (load! p) x)) => (SUBb (mem p) (ri x))
    elif v1.op is AND:
        v10 = v1.args[0]
        if v10.op is LOAD:
            v0 = v.args[0]
            v100 = v10.args[0]
            if v0 is v100:
                if v1.block is s.block:
                    if v1.has_one_use():
                        if v1.type is I8 or v1.type is I16 or v1.type is I32 or v1.type is I64:
                            if s.can_fold(v10):
                                if v10.has_one_use():
                                    v11 = v1.args[1]
                                    return s.emit("ANDb", v1.type, [s.mem(v0), s.ri(v11)], s.result)  # (store p (and!:i8/i16/i32/i64 (load! p) x)) => (ANDb (mem p) (ri x))
        v11 = v1.args[1]
        if v11.op is LOAD:
            v0 = v.args[0]
            v110 = v11.args[0]
            if v0 is v110:
                if v1.block is s.block:
                    if v1.has_one_use():
                        if v1.type is I8 or v1.type is I16 or v1.type is I32 or v1.type is I64:
                            if s.can_fold(v11):
                                if v11.has_one_use():
                                    return s.emit("ANDb", v1.type, [s.mem(v0), s.ri(v10)], s.result)  # (store p (and!:i8/i16/i32/i64 (load! p) x)) => (ANDb (mem p) (ri x))
    elif v1.op is OR:
        v10 = v1.args[0]
        if v10.op is LOAD:
            v0 = v.args[0]
            v100 = v10.args[0]
            if v0 is v100:
                if v1.block is s.block:
                    if v1.has_one_use():
                        if v1.type is I8 or v1.type is I16 or v1.type is I32 or v1.type is I64:
                            if s.can_fold(v10):
                                if v10.has_one_use():
                                    v11 = v1.args[1]
                                    return s.emit("ORb", v1.type, [s.mem(v0), s.ri(v11)], s.result)  # (store p (or!:i8/i16/i32/i64 (load! p) x)) => (ORb (mem p) (ri x))
        v11 = v1.args[1]
        if v11.op is LOAD:
            v0 = v.args[0]
            v110 = v11.args[0]
            if v0 is v110:
                if v1.block is s.block:
                    if v1.has_one_use():
                        if v1.type is I8 or v1.type is I16 or v1.type is I32 or v1.type is I64:
                            if s.can_fold(v11):
                                if v11.has_one_use():
                                    return s.emit("ORb", v1.type, [s.mem(v0), s.ri(v10)], s.result)  # (store p (or!:i8/i16/i32/i64 (load! p) x)) => (ORb (mem p) (ri x))
    elif v1.op is XOR:
        v10 = v1.args[0]
        if v10.op is LOAD:
            v0 = v.args[0]
            v100 = v10.args[0]
            if v0 is v100:
                if v1.block is s.block:
                    if v1.has_one_use():
                        if v1.type is I8 or v1.type is I16 or v1.type is I32 or v1.type is I64:
                            if s.can_fold(v10):
                                if v10.has_one_use():
                                    v11 = v1.args[1]
                                    return s.emit("XORb", v1.type, [s.mem(v0), s.ri(v11)], s.result)  # (store p (xor!:i8/i16/i32/i64 (load! p) x)) => (XORb (mem p) (ri x))
        v11 = v1.args[1]
        if v11.op is LOAD:
            v0 = v.args[0]
            v110 = v11.args[0]
            if v0 is v110:
                if v1.block is s.block:
                    if v1.has_one_use():
                        if v1.type is I8 or v1.type is I16 or v1.type is I32 or v1.type is I64:
                            if s.can_fold(v11):
                                if v11.has_one_use():
                                    return s.emit("XORb", v1.type, [s.mem(v0), s.ri(v10)], s.result)  # (store p (xor!:i8/i16/i32/i64 (load! p) x)) => (XORb (mem p) (ri x))
    elif v1.op is PTRADD:
        v10 = v1.args[0]
        if v10.op is LOAD:
            v0 = v.args[0]
            v100 = v10.args[0]
            if v0 is v100:
                if v1.block is s.block:
                    if v1.has_one_use():
                        if s.can_fold(v10):
                            if v10.has_one_use():
                                v11 = v1.args[1]
                                return s.emit("ADD64", v1.type, [s.mem(v0), s.ri(v11)], s.result)  # (store p (ptradd! (load! p) x)) => (ADD64 (mem p) (ri x))
    elif v1.op is SHL:
        v11 = v1.args[1]
        if v11.op is CONST:
            v10 = v1.args[0]
            if v10.op is LOAD:
                v0 = v.args[0]
                v100 = v10.args[0]
                if v0 is v100:
                    if v1.block is s.block:
                        if v1.has_one_use():
                            if v1.type is I32 or v1.type is I64:
                                if s.can_fold(v10):
                                    if v10.has_one_use():
                                        return s.emit("SHLb", v1.type, [s.mem(v0), Immediate(v11.aux & (v11.type.bits - 1))], s.result)  # (store p (shl!:i32/i64 (load! p) #c)) => (SHLb (mem p) (and #c TOP))
    elif v1.op is LSHR:
        v11 = v1.args[1]
        if v11.op is CONST:
            v10 = v1.args[0]
            if v10.op is LOAD:
                v0 = v.args[0]
                v100 = v10.args[0]
                if v0 is v100:
                    if v1.block is s.block:
                        if v1.has_one_use():
                            if v1.type is I32 or v1.type is I64:
                                if s.can_fold(v10):
                                    if v10.has_one_use():
                                        return s.emit("SHRb", v1.type, [s.mem(v0), Immediate(v11.aux & (v11.type.bits - 1))], s.result)  # (store p (lshr!:i32/i64 (load! p) #c)) => (SHRb (mem p) (and #c TOP))
    elif v1.op is ASHR:
        v11 = v1.args[1]
        if v11.op is CONST:
            v10 = v1.args[0]
            if v10.op is LOAD:
                v0 = v.args[0]
                v100 = v10.args[0]
                if v0 is v100:
                    if v1.block is s.block:
                        if v1.has_one_use():
                            if v1.type is I32 or v1.type is I64:
                                if s.can_fold(v10):
                                    if v10.has_one_use():
                                        return s.emit("SARb", v1.type, [s.mem(v0), Immediate(v11.aux & (v11.type.bits - 1))], s.result)  # (store p (ashr!:i32/i64 (load! p) #c)) => (SARb (mem p) (and #c TOP))
    v0 = v.args[0]
    return s.store(s.mem(v0), v1)  # (store p x) => (store (mem p) x)


def _volatile_store(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    v1 = v.args[1]
    return s.store(s.mem(v0), v1)  # (volatile_store p x) => (store (mem p) x)


def _load(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    return s.load_result(s.mem(v0))  # (load p) => (load_result (mem p))


def _volatile_load(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    return s.load_result(s.mem(v0))  # (volatile_load p) => (load_result (mem p))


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
        if v0.op is ADD:
            v01 = v0.args[1]
            if v01.op is SHL:
                v011 = v01.args[1]
                if v011.op is CONST:
                    if v0.block is s.block:
                        if v0.has_one_use():
                            if v01.block is s.block:
                                if v01.has_one_use():
                                    if (v011.aux <= (3 & v011.type.mask)):
                                        if s.is_immediate(v1):
                                            v00 = v0.args[0]
                                            v010 = v01.args[0]
                                            return s.emit("LEAn", v.type, [s.indexed(v00, v010, v011.aux, v1.aux)], s.result)  # (add (add! x (shl! y #s)) #c) => (LEAn (indexed x y (zext #s) (zext #c))) if (ule #s 3) small
            v00 = v0.args[0]
            if v00.op is SHL:
                v001 = v00.args[1]
                if v001.op is CONST:
                    if v0.block is s.block:
                        if v0.has_one_use():
                            if v00.block is s.block:
                                if v00.has_one_use():
                                    if (v001.aux <= (3 & v001.type.mask)):
                                        if s.is_immediate(v1):
                                            v000 = v00.args[0]
                                            return s.emit("LEAn", v.type, [s.indexed(v01, v000, v001.aux, v1.aux)], s.result)  # (add (add! x (shl! y #s)) #c) => (LEAn (indexed x y (zext #s) (zext #c))) if (ule #s 3) small
            if v0.block is s.block:
                if v0.has_one_use():
                    if s.is_immediate(v1):
                        if s.in_register(v00):
                            if s.in_register(v01):
                                return s.emit("LEAn", v.type, [s.indexed(v00, v01, 0, v1.aux)], s.result)  # (add (add! x y) #c) => (LEAn (indexed x y 0 (zext #c))) if small (in_register x) (in_register y)
        elif v0.op is SHL:
            v01 = v0.args[1]
            if v01.op is CONST:
                if v0.block is s.block:
                    if v0.has_one_use():
                        if (v01.aux <= (3 & v01.type.mask)):
                            if s.is_immediate(v1):
                                v00 = v0.args[0]
                                return s.emit("LEAn", v.type, [s.scaled(v00, v01.aux, v1.aux)], s.result)  # (add (shl! y #s) #c) => (LEAn (scaled y (zext #s) (zext #c))) if (ule #s 3) small
        if s.is_immediate(v1):
            if s.dies(v0):
                return s.emit("ADDn", v.type, [s.use(v0), s.immediate(v1)], s.result)  # (add x #c) => (ADDn x #c) if small (dies x)
            return s.emit("LEAn", v.type, [s.displaced(v0, v1)], s.result)  # (add x #c) => (LEAn (displaced x #c)) if small
    elif v1.op is SHL:
        v11 = v1.args[1]
        if v11.op is CONST:
            if v1.block is s.block:
                if v1.has_one_use():
                    if (v11.aux <= (3 & v11.type.mask)):
                        v10 = v1.args[0]
                        return s.emit("LEAn", v.type, [s.indexed(v0, v10, v11.aux, 0)], s.result)  # (add x (shl! y #s)) => (LEAn (indexed x y (zext #s) 0)) if (ule #s 3)
    if v0.op is SHL:
        v01 = v0.args[1]
        if v01.op is CONST:
            if v0.block is s.block:
                if v0.has_one_use():
                    if (v01.aux <= (3 & v01.type.mask)):
                        v00 = v0.args[0]
                        return s.emit("LEAn", v.type, [s.indexed(v1, v00, v01.aux, 0)], s.result)  # (add x (shl! y #s)) => (LEAn (indexed x y (zext #s) 0)) if (ule #s 3)
    if s.in_memory(v1):
        return s.emit("ADDn", v.type, [s.use(v0), s.rm(v1)], s.result)  # (add x y) => (ADDn x (rm y)) if (in_memory y)
    if s.in_memory(v0):
        return s.emit("ADDn", v.type, [s.use(v1), s.rm(v0)], s.result)  # (add x y) => (ADDn x (rm y)) if (in_memory y)
    if s.dies(v0):
        return s.emit("ADDn", v.type, [s.use(v0), s.use(v1)], s.result)  # (add x y) => (ADDn x y) if (dies x)
    if s.dies(v1):
        return s.emit("ADDn", v.type, [s.use(v1), s.use(v0)], s.result)  # (add x y) => (ADDn x y) if (dies x)
    return s.emit("LEAn", v.type, [s.indexed(v0, v1, 0, 0)], s.result)  # (add x y) => (LEAn (indexed x y 0 0))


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
                                    return s.with_carry("sbb", v00, v01, v10)  # (sub:i64 (sub! x y) (zext! c@(usub_overflow _ _))) => (with_carry sbb x y c)
        v10 = v1.args[0]
        if v10.op is USUB_OVERFLOW:
            if v.type is I64:
                if v1.block is s.block:
                    if v1.has_one_use():
                        return s.only_carry("sbb", v0, v10)  # (sub:i64 x (zext! c@(usub_overflow _ _))) => (only_carry sbb x c)
    v0 = v.args[0]
    if v0.op is CONST:
        if v0.aux == 0:
            return s.emit("NEGn", v.type, [s.use(v1)], s.result)  # (sub 0 x) => (NEGn x)
    if v1.op is MUL:
        v10 = v1.args[0]
        if v10.op is SDIV:
            v100 = v10.args[0]
            if v0 is v100:
                v101 = v10.args[1]
                v11 = v1.args[1]
                if v101 is v11:
                    if v1.block is s.block:
                        if v1.has_one_use():
                            if s.can_share(v10):
                                return s.remainder(v10)  # (sub x (mul! q@(sdiv x y) y)) => (remainder q) if (can_share q)
        v11 = v1.args[1]
        if v11.op is SDIV:
            v110 = v11.args[0]
            if v0 is v110:
                v111 = v11.args[1]
                if v10 is v111:
                    if v1.block is s.block:
                        if v1.has_one_use():
                            if s.can_share(v11):
                                return s.remainder(v11)  # (sub x (mul! q@(sdiv x y) y)) => (remainder q) if (can_share q)
        if v10.op is UDIV:
            v100 = v10.args[0]
            if v0 is v100:
                v101 = v10.args[1]
                if v101 is v11:
                    if v1.block is s.block:
                        if v1.has_one_use():
                            if s.can_share(v10):
                                return s.remainder(v10)  # (sub x (mul! q@(udiv x y) y)) => (remainder q) if (can_share q)
        if v11.op is UDIV:
            v110 = v11.args[0]
            if v0 is v110:
                v111 = v11.args[1]
                if v10 is v111:
                    if v1.block is s.block:
                        if v1.has_one_use():
                            if s.can_share(v11):
                                return s.remainder(v11)  # (sub x (mul! q@(udiv x y) y)) => (remainder q) if (can_share q)
    return s.emit("SUBn", v.type, [s.own(v0), s.rmi(v1)], s.result)  # (sub x y) => (SUBn (own x) (rmi y))


def _ptradd(v: Value, s: Idioms) -> int | None:
    v1 = v.args[1]
    if v1.op is CONST:
        if s.is_immediate(v1):
            v0 = v.args[0]
            if s.dies(v0):
                if s.in_register(v0):
                    return s.emit("ADD64", v.type, [s.use(v0), s.immediate(v1)], s.result)  # (ptradd p #c) => (ADD64 p #c) if small (dies p) (in_register p)
    return s.emit("LEA64", v.type, [s.sum(v)], s.result)  # p@(ptradd _ _) => (LEA64 (sum p))


def _mul(v: Value, s: Idioms) -> int | None:
    v1 = v.args[1]
    if v1.op is CONST:
        if v1.aux == (2 & v1.type.mask):
            v0 = v.args[0]
            return s.emit("LEAn", v.type, [s.indexed(v0, v0, 0, 0)], s.result)  # (mul x 2) => (LEAn (indexed x x 0 0))
        if v1.aux == (3 & v1.type.mask):
            v0 = v.args[0]
            return s.emit("LEAn", v.type, [s.indexed(v0, v0, 1, 0)], s.result)  # (mul x 3) => (LEAn (indexed x x 1 0))
        if v1.aux == (5 & v1.type.mask):
            v0 = v.args[0]
            return s.emit("LEAn", v.type, [s.indexed(v0, v0, 2, 0)], s.result)  # (mul x 5) => (LEAn (indexed x x 2 0))
        if v1.aux == (9 & v1.type.mask):
            v0 = v.args[0]
            return s.emit("LEAn", v.type, [s.indexed(v0, v0, 3, 0)], s.result)  # (mul x 9) => (LEAn (indexed x x 3 0))
        if (evaluate(POPCOUNT, v1.type, v1.type, [v1.aux], 0) == 1):
            v0 = v.args[0]
            return s.emit("SHLn", v.type, [s.use(v0), Immediate(evaluate(CTZ, v1.type, v1.type, [v1.aux], 0))], s.result)  # (mul x #c) => (SHLn x (ctz #c)) if (eq (popcount #c) 1)
        if (evaluate(LSHR, v1.type, v1.type, [v1.aux, evaluate(CTZ, v1.type, v1.type, [v1.aux], 0)], 0) == (3 & v1.type.mask)):
            v0 = v.args[0]
            return s.emit("SHLn", v.type, [s.emit("LEAn", v.type, [s.indexed(v0, v0, 1, 0)]), Immediate(evaluate(CTZ, v1.type, v1.type, [v1.aux], 0))], s.result)  # (mul x #c) => (SHLn (LEAn (indexed x x 1 0)) (ctz #c)) if (eq (lshr #c (ctz #c)) 3)
        if (evaluate(LSHR, v1.type, v1.type, [v1.aux, evaluate(CTZ, v1.type, v1.type, [v1.aux], 0)], 0) == (5 & v1.type.mask)):
            v0 = v.args[0]
            return s.emit("SHLn", v.type, [s.emit("LEAn", v.type, [s.indexed(v0, v0, 2, 0)]), Immediate(evaluate(CTZ, v1.type, v1.type, [v1.aux], 0))], s.result)  # (mul x #c) => (SHLn (LEAn (indexed x x 2 0)) (ctz #c)) if (eq (lshr #c (ctz #c)) 5)
        if (evaluate(LSHR, v1.type, v1.type, [v1.aux, evaluate(CTZ, v1.type, v1.type, [v1.aux], 0)], 0) == (9 & v1.type.mask)):
            v0 = v.args[0]
            return s.emit("SHLn", v.type, [s.emit("LEAn", v.type, [s.indexed(v0, v0, 3, 0)]), Immediate(evaluate(CTZ, v1.type, v1.type, [v1.aux], 0))], s.result)  # (mul x #c) => (SHLn (LEAn (indexed x x 3 0)) (ctz #c)) if (eq (lshr #c (ctz #c)) 9)
        if (evaluate(POPCOUNT, v1.type, v1.type, [((v1.aux - 1) & v1.type.mask)], 0) == 1):
            v0 = v.args[0]
            return s.emit("ADDn", v.type, [s.emit("SHLn", v.type, [s.use(v0), Immediate(evaluate(CTZ, v1.type, v1.type, [((v1.aux - 1) & v1.type.mask)], 0))]), s.use(v0)], s.result)  # (mul x #c) => (ADDn (SHLn x (ctz (sub #c 1))) x) if (eq (popcount (sub #c 1)) 1)
        if (evaluate(POPCOUNT, v1.type, v1.type, [((v1.aux + 1) & v1.type.mask)], 0) == 1):
            v0 = v.args[0]
            return s.emit("SUBn", v.type, [s.emit("SHLn", v.type, [s.use(v0), Immediate(evaluate(CTZ, v1.type, v1.type, [((v1.aux + 1) & v1.type.mask)], 0))]), s.use(v0)], s.result)  # (mul x #c) => (SUBn (SHLn x (ctz (add #c 1))) x) if (eq (popcount (add #c 1)) 1)
        if s.is_immediate(v1):
            v0 = v.args[0]
            return s.emit("IMULn", v.type, [s.rm(v0), s.immediate(v1)], s.result)  # (mul x #c) => (IMULn (rm x) #c) if small
    if s.in_memory(v1):
        v0 = v.args[0]
        return s.emit("IMULn", v.type, [s.use(v0), s.rm(v1)], s.result)  # (mul x y) => (IMULn x (rm y)) if (in_memory y)
    v0 = v.args[0]
    if s.in_memory(v0):
        return s.emit("IMULn", v.type, [s.use(v1), s.rm(v0)], s.result)  # (mul x y) => (IMULn x (rm y)) if (in_memory y)
    return s.emit("IMULn", v.type, [s.use(v0), s.use(v1)], s.result)  # (mul x y) => (IMULn x y)


def _smulh(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    v1 = v.args[1]
    return s.multiply_high("imul64_r", v0, v1)  # (smulh x y) => (multiply_high imul64_r x y)


def _umulh(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    v1 = v.args[1]
    return s.multiply_high("mul64_r", v0, v1)  # (umulh x y) => (multiply_high mul64_r x y)


def _sdiv(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    v1 = v.args[1]
    return s.divide(v0, v1)  # (sdiv x y) => (divide x y)


def _udiv(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    v1 = v.args[1]
    return s.divide(v0, v1)  # (udiv x y) => (divide x y)


def _srem(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    v1 = v.args[1]
    return s.divide(v0, v1)  # (srem x y) => (divide x y)


def _urem(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    v1 = v.args[1]
    return s.divide(v0, v1)  # (urem x y) => (divide x y)


def _or(v: Value, s: Idioms) -> int | None:
    if v.type is I1:
        if s.compares_pairs(v):
            return s.materialize(v)  # c@(or:i1 _ _) => (materialize c) if (compares_pairs c)
    v1 = v.args[1]
    if v1.op is SHL:
        v10 = v1.args[0]
        if v10.op is CONST:
            if v10.aux == 1:
                if v.type is I32 or v.type is I64:
                    if v1.block is s.block:
                        if v1.has_one_use():
                            v0 = v.args[0]
                            v11 = v1.args[1]
                            return s.emit("BTSn", v.type, [s.use(v0), s.count(v11)], s.result)  # (or:i32/i64 x (shl! 1 n)) => (BTSn x (count n))
    v0 = v.args[0]
    if v0.op is SHL:
        v00 = v0.args[0]
        if v00.op is CONST:
            if v00.aux == 1:
                if v.type is I32 or v.type is I64:
                    if v0.block is s.block:
                        if v0.has_one_use():
                            v01 = v0.args[1]
                            return s.emit("BTSn", v.type, [s.use(v1), s.count(v01)], s.result)  # (or:i32/i64 x (shl! 1 n)) => (BTSn x (count n))
    if v1.op is CONST:
        if s.is_immediate(v1):
            return s.emit("ORn", v.type, [s.use(v0), s.immediate(v1)], s.result)  # (or x #c) => (ORn x #c) if small
    if s.in_memory(v1):
        return s.emit("ORn", v.type, [s.use(v0), s.rm(v1)], s.result)  # (or x y) => (ORn x (rm y)) if (in_memory y)
    if s.in_memory(v0):
        return s.emit("ORn", v.type, [s.use(v1), s.rm(v0)], s.result)  # (or x y) => (ORn x (rm y)) if (in_memory y)
    return s.emit("ORn", v.type, [s.use(v0), s.use(v1)], s.result)  # (or x y) => (ORn x y)


def _and(v: Value, s: Idioms) -> int | None:
    v1 = v.args[1]
    if v1.op is CONST:
        if v1.aux == (0xFF & v1.type.mask):
            v0 = v.args[0]
            if v0.type is I32 or v0.type is I64:
                return s.emit("MOVZX32_8", v.type, [s.use(v0)], s.result)  # (and x:i32/i64 0xFF) => (MOVZX32_8 x)
        if v1.aux == (0xFFFF & v1.type.mask):
            v0 = v.args[0]
            if v0.type is I32 or v0.type is I64:
                return s.emit("MOVZX32_16", v.type, [s.use(v0)], s.result)  # (and x:i32/i64 0xFFFF) => (MOVZX32_16 x)
        if v1.aux == (0xFFFFFFFF & v1.type.mask):
            v0 = v.args[0]
            if v0.type is I64:
                return s.emit("MOV32", v.type, [s.use(v0)], s.result)  # (and x:i64 0xFFFFFFFF) => (MOV32 x)
        v0 = v.args[0]
        if v0.type is I64:
            if (v1.aux <= (0xFFFFFFFF & v1.type.mask)):
                return s.emit("AND32", v.type, [s.use(v0), s.immediate(v1)], s.result)  # (and x:i64 #c) => (AND32 x #c) if (ule #c 0xFFFFFFFF)
    v0 = v.args[0]
    if v0.op is ADD:
        v01 = v0.args[1]
        if v01.op is CONST:
            v00 = v0.args[0]
            if v00 is v1:
                if v01.aux == v01.type.mask:
                    if v.type is I32 or v.type is I64:
                        if v0.block is s.block:
                            if v0.has_one_use():
                                if s.has("bmi1"):
                                    return s.emit("BLSRn", v.type, [s.use(v1)], s.result)  # (and:i32/i64 (add! x -1) x) => (BLSRn x) if (has bmi1)
    if v1.op is ADD:
        v11 = v1.args[1]
        if v11.op is CONST:
            v10 = v1.args[0]
            if v0 is v10:
                if v11.aux == v11.type.mask:
                    if v.type is I32 or v.type is I64:
                        if v1.block is s.block:
                            if v1.has_one_use():
                                if s.has("bmi1"):
                                    return s.emit("BLSRn", v.type, [s.use(v0)], s.result)  # (and:i32/i64 (add! x -1) x) => (BLSRn x) if (has bmi1)
    if v0.op is SUB:
        v00 = v0.args[0]
        if v00.op is CONST:
            if v00.aux == 0:
                v01 = v0.args[1]
                if v01 is v1:
                    if v.type is I32 or v.type is I64:
                        if v0.block is s.block:
                            if v0.has_one_use():
                                if s.has("bmi1"):
                                    return s.emit("BLSIn", v.type, [s.use(v1)], s.result)  # (and:i32/i64 (sub! 0 x) x) => (BLSIn x) if (has bmi1)
    if v1.op is SUB:
        v10 = v1.args[0]
        if v10.op is CONST:
            if v10.aux == 0:
                v11 = v1.args[1]
                if v0 is v11:
                    if v.type is I32 or v.type is I64:
                        if v1.block is s.block:
                            if v1.has_one_use():
                                if s.has("bmi1"):
                                    return s.emit("BLSIn", v.type, [s.use(v0)], s.result)  # (and:i32/i64 (sub! 0 x) x) => (BLSIn x) if (has bmi1)
    elif v1.op is ADD:
        v11 = v1.args[1]
        if v11.op is CONST:
            v10 = v1.args[0]
            if v10.op is SHL:
                v100 = v10.args[0]
                if v100.op is CONST:
                    if v100.aux == 1:
                        if v11.aux == v11.type.mask:
                            if v.type is I32 or v.type is I64:
                                if v1.block is s.block:
                                    if v1.has_one_use():
                                        if v10.block is s.block:
                                            if v10.flags & IN_RANGE:
                                                if v10.has_one_use():
                                                    if s.has("bmi2"):
                                                        v101 = v10.args[1]
                                                        return s.emit("BZHIn", v.type, [s.use(v0), s.use(v101)], s.result)  # (and:i32/i64 x (add! (shl.inrange! 1 n) -1)) => (BZHIn x n) if (has bmi2)
    if v0.op is ADD:
        v01 = v0.args[1]
        if v01.op is CONST:
            v00 = v0.args[0]
            if v00.op is SHL:
                v000 = v00.args[0]
                if v000.op is CONST:
                    if v000.aux == 1:
                        if v01.aux == v01.type.mask:
                            if v.type is I32 or v.type is I64:
                                if v0.block is s.block:
                                    if v0.has_one_use():
                                        if v00.block is s.block:
                                            if v00.flags & IN_RANGE:
                                                if v00.has_one_use():
                                                    if s.has("bmi2"):
                                                        v001 = v00.args[1]
                                                        return s.emit("BZHIn", v.type, [s.use(v1), s.use(v001)], s.result)  # (and:i32/i64 x (add! (shl.inrange! 1 n) -1)) => (BZHIn x n) if (has bmi2)
    elif v0.op is XOR:
        v01 = v0.args[1]
        if v01.op is CONST:
            if v01.aux == v01.type.mask:
                if v.type is I32 or v.type is I64:
                    if v0.block is s.block:
                        if v0.has_one_use():
                            if s.has("bmi1"):
                                if s.in_register(v1):
                                    v00 = v0.args[0]
                                    return s.emit("ANDNn", v.type, [s.use(v00), s.use(v1)], s.result)  # (and:i32/i64 (xor! x -1) y) => (ANDNn x y) if (has bmi1) (in_register y)
    if v1.op is XOR:
        v11 = v1.args[1]
        if v11.op is CONST:
            if v11.aux == v11.type.mask:
                if v.type is I32 or v.type is I64:
                    if v1.block is s.block:
                        if v1.has_one_use():
                            if s.has("bmi1"):
                                if s.in_register(v0):
                                    v10 = v1.args[0]
                                    return s.emit("ANDNn", v.type, [s.use(v10), s.use(v0)], s.result)  # (and:i32/i64 (xor! x -1) y) => (ANDNn x y) if (has bmi1) (in_register y)
    elif v1.op is CONST:
        if s.is_immediate(v1):
            return s.emit("ANDn", v.type, [s.use(v0), s.immediate(v1)], s.result)  # (and x #c) => (ANDn x #c) if small
    if s.in_memory(v1):
        return s.emit("ANDn", v.type, [s.use(v0), s.rm(v1)], s.result)  # (and x y) => (ANDn x (rm y)) if (in_memory y)
    if s.in_memory(v0):
        return s.emit("ANDn", v.type, [s.use(v1), s.rm(v0)], s.result)  # (and x y) => (ANDn x (rm y)) if (in_memory y)
    return s.emit("ANDn", v.type, [s.use(v0), s.use(v1)], s.result)  # (and x y) => (ANDn x y)


def _xor(v: Value, s: Idioms) -> int | None:
    v1 = v.args[1]
    if v1.op is CONST:
        if v1.aux == v1.type.mask:
            if v.type is I8 or v.type is I16 or v.type is I32 or v.type is I64:
                v0 = v.args[0]
                return s.emit("NOTn", v.type, [s.use(v0)], s.result)  # (xor:i8/i16/i32/i64 x -1) => (NOTn x)
    elif v1.op is SHL:
        v10 = v1.args[0]
        if v10.op is CONST:
            if v10.aux == 1:
                if v.type is I32 or v.type is I64:
                    if v1.block is s.block:
                        if v1.has_one_use():
                            v0 = v.args[0]
                            v11 = v1.args[1]
                            return s.emit("BTCn", v.type, [s.use(v0), s.count(v11)], s.result)  # (xor:i32/i64 x (shl! 1 n)) => (BTCn x (count n))
    v0 = v.args[0]
    if v0.op is SHL:
        v00 = v0.args[0]
        if v00.op is CONST:
            if v00.aux == 1:
                if v.type is I32 or v.type is I64:
                    if v0.block is s.block:
                        if v0.has_one_use():
                            v01 = v0.args[1]
                            return s.emit("BTCn", v.type, [s.use(v1), s.count(v01)], s.result)  # (xor:i32/i64 x (shl! 1 n)) => (BTCn x (count n))
    if v1.op is CONST:
        if s.is_immediate(v1):
            return s.emit("XORn", v.type, [s.use(v0), s.immediate(v1)], s.result)  # (xor x #c) => (XORn x #c) if small
    if s.in_memory(v1):
        return s.emit("XORn", v.type, [s.use(v0), s.rm(v1)], s.result)  # (xor x y) => (XORn x (rm y)) if (in_memory y)
    if s.in_memory(v0):
        return s.emit("XORn", v.type, [s.use(v1), s.rm(v0)], s.result)  # (xor x y) => (XORn x (rm y)) if (in_memory y)
    return s.emit("XORn", v.type, [s.use(v0), s.use(v1)], s.result)  # (xor x y) => (XORn x y)


def _shl(v: Value, s: Idioms) -> int | None:
    v1 = v.args[1]
    if v1.op is CONST:
        if v1.aux == 1:
            v0 = v.args[0]
            if s.survives(v0):
                return s.emit("LEAn", v.type, [s.scaled(v0, 1, 0)], s.result)  # (shl x 1) => (LEAn (scaled x 1 0)) if (survives x)
        if v1.aux == (2 & v1.type.mask):
            v0 = v.args[0]
            if s.survives(v0):
                return s.emit("LEAn", v.type, [s.scaled(v0, 2, 0)], s.result)  # (shl x 2) => (LEAn (scaled x 2 0)) if (survives x)
        if v1.aux == (3 & v1.type.mask):
            v0 = v.args[0]
            if s.survives(v0):
                return s.emit("LEAn", v.type, [s.scaled(v0, 3, 0)], s.result)  # (shl x 3) => (LEAn (scaled x 3 0)) if (survives x)
        v0 = v.args[0]
        return s.emit("SHLn", v.type, [s.use(v0), Immediate(v1.aux & (v1.type.bits - 1))], s.result)  # (shl x #c) => (SHLn x (and #c TOP))
    if s.has("bmi2"):
        v0 = v.args[0]
        return s.emit("SHLXn", v.type, [s.rm(v0), s.count(v1)], s.result)  # (shl x n) => (SHLXn (rm x) (count n)) if (has bmi2)
    v0 = v.args[0]
    return s.shift_by_cl("shl", v0, v1)  # (shl x n) => (shift_by_cl shl x n)


def _lshr(v: Value, s: Idioms) -> int | None:
    v1 = v.args[1]
    if v1.op is CONST:
        v0 = v.args[0]
        return s.emit("SHRn", v.type, [s.use(v0), Immediate(v1.aux & (v1.type.bits - 1))], s.result)  # (lshr x #c) => (SHRn x (and #c TOP))
    if s.has("bmi2"):
        v0 = v.args[0]
        return s.emit("SHRXn", v.type, [s.rm(v0), s.count(v1)], s.result)  # (lshr x n) => (SHRXn (rm x) (count n)) if (has bmi2)
    v0 = v.args[0]
    return s.shift_by_cl("shr", v0, v1)  # (lshr x n) => (shift_by_cl shr x n)


def _ashr(v: Value, s: Idioms) -> int | None:
    v1 = v.args[1]
    if v1.op is CONST:
        v0 = v.args[0]
        return s.emit("SARn", v.type, [s.use(v0), Immediate(v1.aux & (v1.type.bits - 1))], s.result)  # (ashr x #c) => (SARn x (and #c TOP))
    if s.has("bmi2"):
        v0 = v.args[0]
        return s.emit("SARXn", v.type, [s.rm(v0), s.count(v1)], s.result)  # (ashr x n) => (SARXn (rm x) (count n)) if (has bmi2)
    v0 = v.args[0]
    return s.shift_by_cl("sar", v0, v1)  # (ashr x n) => (shift_by_cl sar x n)


def _rotl(v: Value, s: Idioms) -> int | None:
    v1 = v.args[1]
    if v1.op is CONST:
        v0 = v.args[0]
        if v0.type is I32 or v0.type is I64:
            if s.has("bmi2"):
                return s.emit("RORXn", v.type, [s.rm(v0), Immediate(((0 - v1.aux) & v1.type.mask) & (v1.type.bits - 1))], s.result)  # (rotl x:i32/i64 #c) => (RORXn (rm x) (and (sub 0 #c) TOP)) if (has bmi2)
        return s.emit("ROLb", v.type, [s.use(v0), Immediate(v1.aux & (v1.type.bits - 1))], s.result)  # (rotl x #c) => (ROLb x (and #c TOP))
    elif v1.op is SUB:
        v10 = v1.args[0]
        if v10.op is CONST:
            if v10.aux == 0:
                if v1.block is s.block:
                    if v1.has_one_use():
                        v0 = v.args[0]
                        v11 = v1.args[1]
                        return s.shift_by_cl("ror", v0, v11)  # (rotl x (sub! 0 n)) => (shift_by_cl ror x n)
    v0 = v.args[0]
    return s.shift_by_cl("rol", v0, v1)  # (rotl x n) => (shift_by_cl rol x n)


def _bswap(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    if v0.type is I16:
        return s.emit("ROL16", v.type, [s.use(v0), Immediate(8)], s.result)  # (bswap x:i16) => (ROL16 x 8)
    return s.emit("BSWAPn", v.type, [s.use(v0)], s.result)  # (bswap x) => (BSWAPn x)


def _popcount(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    return s.emit("POPCNTn", v.type, [s.rm(v0)], s.result)  # (popcount x) => (POPCNTn (rm x))


def _clz(v: Value, s: Idioms) -> int | None:
    if s.has("lzcnt"):
        v0 = v.args[0]
        return s.emit("LZCNTn", v.type, [s.rm(v0)], s.result)  # (clz x) => (LZCNTn (rm x)) if (has lzcnt)
    v0 = v.args[0]
    if v0.type is I32:
        return s.emit("XOR32", v.type, [s.emit("CMOVEn", v.type, [s.emit("BSRn", v.type, [s.use(v0)]), s.number(63)]), Immediate(v.type.bits - 1)], s.result)  # (clz x:i32) => (XOR32 (CMOVEn (BSRn x) (number 63)) TOP)
    elif v0.type is I64:
        return s.emit("XOR32", v.type, [s.emit("CMOVEn", v.type, [s.emit("BSRn", v.type, [s.use(v0)]), s.number(127)]), Immediate(v.type.bits - 1)], s.result)  # (clz x:i64) => (XOR32 (CMOVEn (BSRn x) (number 127)) TOP)
    return None


def _ctz(v: Value, s: Idioms) -> int | None:
    if s.has("bmi1"):
        v0 = v.args[0]
        return s.emit("TZCNTn", v.type, [s.rm(v0)], s.result)  # (ctz x) => (TZCNTn (rm x)) if (has bmi1)
    v0 = v.args[0]
    return s.emit("TZCNTn_INTO", v.type, [s.number(v.type.bits), s.use(v0)], s.result)  # (ctz x) => (TZCNTn_INTO (number BITS) x)


def _abs(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    return s.emit("CMOVSn", v.type, [s.emit("NEGn", v.type, [s.use(v0)]), s.use(v0)], s.result)  # (abs x) => (CMOVSn (NEGn x) x)


def _eq(v: Value, s: Idioms) -> int | None:
    return s.materialize(v)  # c@(eq _ _) => (materialize c)


def _ne(v: Value, s: Idioms) -> int | None:
    return s.materialize(v)  # c@(ne _ _) => (materialize c)


def _slt(v: Value, s: Idioms) -> int | None:
    return s.materialize(v)  # c@(slt _ _) => (materialize c)


def _sle(v: Value, s: Idioms) -> int | None:
    return s.materialize(v)  # c@(sle _ _) => (materialize c)


def _ult(v: Value, s: Idioms) -> int | None:
    return s.materialize(v)  # c@(ult _ _) => (materialize c)


def _ule(v: Value, s: Idioms) -> int | None:
    return s.materialize(v)  # c@(ule _ _) => (materialize c)


def _feq(v: Value, s: Idioms) -> int | None:
    return s.materialize(v)  # c@(feq _ _) => (materialize c)


def _fne(v: Value, s: Idioms) -> int | None:
    return s.materialize(v)  # c@(fne _ _) => (materialize c)


def _flt(v: Value, s: Idioms) -> int | None:
    return s.materialize(v)  # c@(flt _ _) => (materialize c)


def _fle(v: Value, s: Idioms) -> int | None:
    return s.materialize(v)  # c@(fle _ _) => (materialize c)


def _sadd_overflow(v: Value, s: Idioms) -> int | None:
    return s.materialize(v)  # c@(sadd_overflow _ _) => (materialize c)


def _ssub_overflow(v: Value, s: Idioms) -> int | None:
    return s.materialize(v)  # c@(ssub_overflow _ _) => (materialize c)


def _smul_overflow(v: Value, s: Idioms) -> int | None:
    return s.materialize(v)  # c@(smul_overflow _ _) => (materialize c)


def _uadd_overflow(v: Value, s: Idioms) -> int | None:
    return s.materialize(v)  # c@(uadd_overflow _ _) => (materialize c)


def _usub_overflow(v: Value, s: Idioms) -> int | None:
    return s.materialize(v)  # c@(usub_overflow _ _) => (materialize c)


def _umul_overflow(v: Value, s: Idioms) -> int | None:
    return s.materialize(v)  # c@(umul_overflow _ _) => (materialize c)


def _select(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    if v0.op is FLT:
        v00 = v0.args[0]
        v1 = v.args[1]
        if v00 is v1:
            v01 = v0.args[1]
            v2 = v.args[2]
            if v01 is v2:
                if v.type.is_float:
                    return s.emit("MINf", v.type, [s.use(v1), s.rm(v2)], s.result)  # (select:float (flt x y) x y) => (MINf x (rm y))
        v2 = v.args[2]
        if v00 is v2:
            v01 = v0.args[1]
            if v01 is v1:
                if v.type.is_float:
                    return s.emit("MAXf", v.type, [s.use(v1), s.rm(v2)], s.result)  # (select:float (flt y x) x y) => (MAXf x (rm y))
    v2 = v.args[2]
    if v2.op is CONST:
        if v2.aux == 0:
            if v.type.is_float:
                v1 = v.args[1]
                return s.emit("ANDPS", v.type, [s.float_mask(v0), s.use(v1)], s.result)  # (select:float c x 0) => (ANDPS (float_mask c) x)
    v1 = v.args[1]
    if v1.op is CONST:
        if v1.aux == 0:
            if v.type.is_float:
                return s.emit("ANDNPS", v.type, [s.float_mask(v0), s.use(v2)], s.result)  # (select:float c 0 y) => (ANDNPS (float_mask c) y)
    if v.type.is_float:
        return s.blend(s.float_mask(v0), v1, v2)  # (select:float c x y) => (blend (float_mask c) x y)
    return s.conditional_move(v0, v1, v2)  # (select c x y) => (conditional_move c x y)


def _trunc(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    return s.emit("AND32", v.type, [s.use(v0), Immediate(1)], s.result)  # (trunc x) => (AND32 x 1)


def _zext(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    if v0.type is I32:
        return s.emit("MOV32", v.type, [s.use(v0)], s.result)  # (zext x:i32) => (MOV32 x)
    return s.emit("MOVZX32_b", v0.type, [s.use(v0)], s.result)  # (zext x:T) => (MOVZX32_b:T x)


def _sext(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    if v0.type is I1:
        return s.emit("NEGn", v.type, [s.emit("MOVZX32_8", v.type, [s.use(v0)])], s.result)  # (sext x:i1) => (NEGn (MOVZX32_8 x))
    elif v0.type is I8:
        return s.emit("MOVSXn_8", v.type, [s.exact(v0)], s.result)  # (sext x:i8) => (MOVSXn_8 (exact x))
    elif v0.type is I16:
        return s.emit("MOVSXn_16", v.type, [s.exact(v0)], s.result)  # (sext x:i16) => (MOVSXn_16 (exact x))
    elif v0.type is I32:
        return s.emit("MOVSXn_32", v.type, [s.exact(v0)], s.result)  # (sext x:i32) => (MOVSXn_32 (exact x))
    return None


def _fadd(v: Value, s: Idioms) -> int | None:
    v1 = v.args[1]
    if s.in_memory(v1):
        v0 = v.args[0]
        return s.emit("ADDf", v.type, [s.use(v0), s.rm(v1)], s.result)  # (fadd x y) => (ADDf x (rm y)) if (in_memory y)
    v0 = v.args[0]
    if s.in_memory(v0):
        return s.emit("ADDf", v.type, [s.use(v1), s.rm(v0)], s.result)  # (fadd x y) => (ADDf x (rm y)) if (in_memory y)
    return s.emit("ADDf", v.type, [s.use(v0), s.rm(v1)], s.result)  # (fadd x y) => (ADDf x (rm y))


def _fmul(v: Value, s: Idioms) -> int | None:
    v1 = v.args[1]
    if s.in_memory(v1):
        v0 = v.args[0]
        return s.emit("MULf", v.type, [s.use(v0), s.rm(v1)], s.result)  # (fmul x y) => (MULf x (rm y)) if (in_memory y)
    v0 = v.args[0]
    if s.in_memory(v0):
        return s.emit("MULf", v.type, [s.use(v1), s.rm(v0)], s.result)  # (fmul x y) => (MULf x (rm y)) if (in_memory y)
    return s.emit("MULf", v.type, [s.use(v0), s.rm(v1)], s.result)  # (fmul x y) => (MULf x (rm y))


def _fsub(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    v1 = v.args[1]
    return s.emit("SUBf", v.type, [s.use(v0), s.rm(v1)], s.result)  # (fsub x y) => (SUBf x (rm y))


def _fdiv(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    v1 = v.args[1]
    return s.emit("DIVf", v.type, [s.use(v0), s.rm(v1)], s.result)  # (fdiv x y) => (DIVf x (rm y))


def _fneg(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    return s.emit("XORPS", v.type, [s.use(v0), s.number((v.type.mask >> 1) + 1)], s.result)  # (fneg x) => (XORPS x (number MIN))


def _fabs(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    return s.emit("ANDPS", v.type, [s.use(v0), s.number(v.type.mask >> 1)], s.result)  # (fabs x) => (ANDPS x (number MAX))


def _fma(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    if v0.op is FNEG:
        v2 = v.args[2]
        v00 = v0.args[0]
        v1 = v.args[1]
        return s.emit("VFNMADD231f", v.type, [s.use(v2), s.use(v00), s.rm(v1)], s.result)  # (fma (fneg x) y z) => (VFNMADD231f z x (rm y))
    v2 = v.args[2]
    if v2.op is FNEG:
        v1 = v.args[1]
        v20 = v2.args[0]
        return s.emit("VFMSUB213f", v.type, [s.use(v0), s.use(v1), s.rm(v20)], s.result)  # (fma x y (fneg z)) => (VFMSUB213f x y (rm z))
    if v2.has_one_use():
        if s.in_register(v2):
            v1 = v.args[1]
            return s.emit("VFMADD231f", v.type, [s.use(v2), s.use(v0), s.rm(v1)], s.result)  # (fma x y z!) => (VFMADD231f z x (rm y)) if (in_register z)
    v1 = v.args[1]
    return s.emit("VFMADD213f", v.type, [s.use(v0), s.use(v1), s.rm(v2)], s.result)  # (fma x y z) => (VFMADD213f x y (rm z))


def _fsqrt(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    return s.emit("SQRTf", v.type, [s.use(v0), s.use(v0)], s.result)  # (fsqrt x) => (SQRTf x x)


def _fnearest(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    return s.emit("ROUNDf", v.type, [s.use(v0), s.use(v0), Immediate(8)], s.result)  # (fnearest x) => (ROUNDf x x 8)


def _ffloor(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    return s.emit("ROUNDf", v.type, [s.use(v0), s.use(v0), Immediate(9)], s.result)  # (ffloor x) => (ROUNDf x x 9)


def _fceil(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    return s.emit("ROUNDf", v.type, [s.use(v0), s.use(v0), Immediate(10)], s.result)  # (fceil x) => (ROUNDf x x 10)


def _ftrunc(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    return s.emit("ROUNDf", v.type, [s.use(v0), s.use(v0), Immediate(11)], s.result)  # (ftrunc x) => (ROUNDf x x 11)


def _fpext(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    return s.emit("CVTSS2SD", v.type, [s.use(v0), s.use(v0)], s.result)  # (fpext x) => (CVTSS2SD x x)


def _fptrunc(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    return s.emit("CVTSD2SS", v.type, [s.use(v0), s.use(v0)], s.result)  # (fptrunc x) => (CVTSD2SS x x)


def _sitofp(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    if v0.type is I32:
        return s.emit("CVTSI2f32", v.type, [s.number(0), s.rm(v0)], s.result)  # (sitofp x:i32) => (CVTSI2f32 (number 0) (rm x))
    elif v0.type is I64:
        return s.emit("CVTSI2f64", v.type, [s.number(0), s.rm(v0)], s.result)  # (sitofp x:i64) => (CVTSI2f64 (number 0) (rm x))
    return None


def _bitcast(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    if v0.op is TRUNC:
        v00 = v0.args[0]
        if v00.op is BITCAST:
            if v.type is F32:
                v000 = v00.args[0]
                if v000.type is F64:
                    return s.emit("MOVAPS", v.type, [s.use(v000)], s.result)  # (bitcast:f32 (trunc (bitcast x:f64))) => (MOVAPS x)
        elif v00.op is LSHR:
            v001 = v00.args[1]
            if v001.op is CONST:
                v000 = v00.args[0]
                if v000.op is BITCAST:
                    if v001.aux == (32 & v001.type.mask):
                        if v.type is F32:
                            v0000 = v000.args[0]
                            if v0000.type is F64:
                                return s.emit("PSHUFD", v.type, [s.use(v0000), Immediate(1)], s.result)  # (bitcast:f32 (trunc (lshr (bitcast x:f64) 32))) => (PSHUFD x 1)
    elif v0.op is OR:
        v01 = v0.args[1]
        if v01.op is SHL:
            v00 = v0.args[0]
            if v00.op is ZEXT:
                v011 = v01.args[1]
                if v011.op is CONST:
                    v010 = v01.args[0]
                    if v010.op is ZEXT:
                        v000 = v00.args[0]
                        if v000.op is BITCAST:
                            v0100 = v010.args[0]
                            if v0100.op is BITCAST:
                                if v011.aux == (32 & v011.type.mask):
                                    if v.type is F64:
                                        v0000 = v000.args[0]
                                        if v0000.type is F32:
                                            v01000 = v0100.args[0]
                                            if v01000.type is F32:
                                                return s.emit("UNPCKLPS", v.type, [s.use(v0000), s.use(v01000)], s.result)  # (bitcast:f64 (or (zext (bitcast x:f32)) (shl (zext (bitcast y:f32)) 32))) => (UNPCKLPS x y)
        elif v01.op is ZEXT:
            v00 = v0.args[0]
            if v00.op is SHL:
                v010 = v01.args[0]
                if v010.op is BITCAST:
                    v001 = v00.args[1]
                    if v001.op is CONST:
                        v000 = v00.args[0]
                        if v000.op is ZEXT:
                            v0000 = v000.args[0]
                            if v0000.op is BITCAST:
                                if v001.aux == (32 & v001.type.mask):
                                    if v.type is F64:
                                        v0100 = v010.args[0]
                                        if v0100.type is F32:
                                            v00000 = v0000.args[0]
                                            if v00000.type is F32:
                                                return s.emit("UNPCKLPS", v.type, [s.use(v0100), s.use(v00000)], s.result)  # (bitcast:f64 (or (zext (bitcast x:f32)) (shl (zext (bitcast y:f32)) 32))) => (UNPCKLPS x y)
    if v.type is I32:
        return s.emit("MOVD_FROM_XMM", v.type, [s.use(v0)], s.result)  # (bitcast:i32 x) => (MOVD_FROM_XMM x)
    elif v.type is I64:
        return s.emit("MOVQ_FROM_XMM", v.type, [s.use(v0)], s.result)  # (bitcast:i64 x) => (MOVQ_FROM_XMM x)
    elif v.type is F32:
        return s.emit("MOVD_TO_XMM", v.type, [s.use(v0)], s.result)  # (bitcast:f32 x) => (MOVD_TO_XMM x)
    elif v.type is F64:
        return s.emit("MOVQ_TO_XMM", v.type, [s.use(v0)], s.result)  # (bitcast:f64 x) => (MOVQ_TO_XMM x)
    return None


def _fptosi(v: Value, s: Idioms) -> int | None:
    v0 = v.args[0]
    if v0.type is F32:
        return s.emit("CVTTSS2SIn", v.type, [s.rm(v0)], s.result)  # (fptosi x:f32) => (CVTTSS2SIn (rm x))
    elif v0.type is F64:
        return s.emit("CVTTSD2SIn", v.type, [s.rm(v0)], s.result)  # (fptosi x:f64) => (CVTTSD2SIn (rm x))
    return None


MATCHERS: dict[Op, Callable[[Value, Idioms], int | None]] = {
    STORE: _store,
    VOLATILE_STORE: _volatile_store,
    LOAD: _load,
    VOLATILE_LOAD: _volatile_load,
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
    OR: _or,
    AND: _and,
    XOR: _xor,
    SHL: _shl,
    LSHR: _lshr,
    ASHR: _ashr,
    ROTL: _rotl,
    BSWAP: _bswap,
    POPCOUNT: _popcount,
    CLZ: _clz,
    CTZ: _ctz,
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
    SMUL_OVERFLOW: _smul_overflow,
    UADD_OVERFLOW: _uadd_overflow,
    USUB_OVERFLOW: _usub_overflow,
    UMUL_OVERFLOW: _umul_overflow,
    SELECT: _select,
    TRUNC: _trunc,
    ZEXT: _zext,
    SEXT: _sext,
    FADD: _fadd,
    FMUL: _fmul,
    FSUB: _fsub,
    FDIV: _fdiv,
    FNEG: _fneg,
    FABS: _fabs,
    FMA: _fma,
    FSQRT: _fsqrt,
    FNEAREST: _fnearest,
    FFLOOR: _ffloor,
    FCEIL: _fceil,
    FTRUNC: _ftrunc,
    FPEXT: _fpext,
    FPTRUNC: _fptrunc,
    SITOFP: _sitofp,
    BITCAST: _bitcast,
    FPTOSI: _fptosi,
}
