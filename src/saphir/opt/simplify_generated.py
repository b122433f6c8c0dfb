"""Generated from simplify.rules by `python -m saphir.rules`. Do not edit."""

from __future__ import annotations

from saphir.analysis.bits import possible_ones
from saphir.ir.builder import Builder
from saphir.ir.floats import from_float
from saphir.ir.graph import Value, const
from saphir.ir.ops import ABS, ADD, AND, ASHR, BITCAST, BSWAP, CLZ, CONST, CTZ, EQ, FABS, FADD, FCEIL, FDIV, FEQ, FFLOOR, FLE, FLT, FMA, FMUL, FNE, FNEAREST, FNEG, FPEXT, FPTOSI, FPTRUNC, FSQRT, FSUB, FTRUNC, INTTOPTR, IN_RANGE, LSHR, MUL, NE, NSW, OR, Op, POPCOUNT, PTRADD, PTRTOINT, ROTL, SADD_OVERFLOW, SDIV, SELECT, SEXT, SHL, SITOFP, SLE, SLT, SMAX, SMIN, SMULH, SMUL_OVERFLOW, SREM, SSUB_OVERFLOW, SUB, TRUNC, UADD_OVERFLOW, UDIV, UITOFP, ULE, ULT, UMAX, UMIN, UMULH, UMUL_OVERFLOW, UREM, USUB_OVERFLOW, XOR, ZEXT
from saphir.ir.semantics import evaluate
from saphir.ir.types import F32, F64, I1, I128, I16, I32, I64, I8
from saphir.rules.guards import is_defined

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def _add(v: Value, b: Builder) -> Value | None:
    v1 = v.args[1]
    if v1.op is CONST:
        if v1.aux == 0:
            v0 = v.args[0]
            return v0  # (add x 0) => x
        v0 = v.args[0]
        if v0.op is ADD:
            v01 = v0.args[1]
            if v01.op is CONST:
                if v.flags & NSW:
                    if v0.flags & NSW:
                        if is_defined(ADD, v01.type, v01.type, [v01.aux, v1.aux], NSW):
                            v00 = v0.args[0]
                            return b.emit(ADD, v00.type, [v00, const(v01.type, ((v01.aux + v1.aux) & v01.type.mask))], None, NSW)  # (add.nsw (add.nsw x #a) #b) => (add.nsw x (add #a #b)) if (defined (add.nsw #a #b))
                v00 = v0.args[0]
                return b.emit(ADD, v00.type, [v00, const(v01.type, ((v01.aux + v1.aux) & v01.type.mask))])  # (add (add x #a) #b) => (add x (add #a #b))
        elif v0.op is SUB:
            v00 = v0.args[0]
            if v00.op is CONST:
                if v.flags & NSW:
                    if v0.flags & NSW:
                        if is_defined(ADD, v00.type, v00.type, [v00.aux, v1.aux], NSW):
                            v01 = v0.args[1]
                            return b.emit(SUB, v00.type, [const(v00.type, ((v00.aux + v1.aux) & v00.type.mask)), v01], None, NSW)  # (add.nsw (sub.nsw #a x) #b) => (sub.nsw (add #a #b) x) if (defined (add.nsw #a #b))
                v01 = v0.args[1]
                return b.emit(SUB, v00.type, [const(v00.type, ((v00.aux + v1.aux) & v00.type.mask)), v01])  # (add (sub #a x) #b) => (sub (add #a #b) x)
        elif v0.op is XOR:
            v01 = v0.args[1]
            if v01.op is CONST:
                if v01.aux == v01.type.mask:
                    v00 = v0.args[0]
                    return b.emit(SUB, v1.type, [const(v1.type, ((v1.aux + v1.type.mask) & v1.type.mask)), v00])  # (add (not x) #c) => (sub (add #c -1) x)
    elif v1.op is SUB:
        v10 = v1.args[0]
        if v10.op is CONST:
            if v10.aux == 0:
                if v.flags & NSW:
                    if v1.flags & NSW:
                        v0 = v.args[0]
                        v11 = v1.args[1]
                        return b.emit(SUB, v0.type, [v0, v11], None, NSW)  # (add.nsw x (neg.nsw y)) => (sub.nsw x y)
    v0 = v.args[0]
    if v0.op is SUB:
        v00 = v0.args[0]
        if v00.op is CONST:
            if v00.aux == 0:
                if v.flags & NSW:
                    if v0.flags & NSW:
                        v01 = v0.args[1]
                        return b.emit(SUB, v1.type, [v1, v01], None, NSW)  # (add.nsw x (neg.nsw y)) => (sub.nsw x y)
    if v1.op is SUB:
        v10 = v1.args[0]
        if v10.op is CONST:
            if v10.aux == 0:
                v11 = v1.args[1]
                return b.emit(SUB, v0.type, [v0, v11])  # (add x (neg y)) => (sub x y)
    if v0.op is SUB:
        v00 = v0.args[0]
        if v00.op is CONST:
            if v00.aux == 0:
                v01 = v0.args[1]
                return b.emit(SUB, v1.type, [v1, v01])  # (add x (neg y)) => (sub x y)
        v01 = v0.args[1]
        if v01 is v1:
            return v00  # (add (sub x y) y) => x
    if v1.op is SUB:
        v11 = v1.args[1]
        if v0 is v11:
            v10 = v1.args[0]
            return v10  # (add (sub x y) y) => x
        if v0.op is SUB:
            v01 = v0.args[1]
            v10 = v1.args[0]
            if v01 is v10:
                v00 = v0.args[0]
                return b.emit(SUB, v00.type, [v00, v11])  # (add (sub x y) (sub y z)) => (sub x z)
            v00 = v0.args[0]
            if v00 is v11:
                return b.emit(SUB, v10.type, [v10, v01])  # (add (sub x y) (sub y z)) => (sub x z)
    elif v1.op is XOR:
        v11 = v1.args[1]
        if v11.op is CONST:
            v10 = v1.args[0]
            if v0 is v10:
                if v11.aux == v11.type.mask:
                    return const(v.type, v.type.mask)  # (add x (not x)) => -1
    if v0.op is XOR:
        v01 = v0.args[1]
        if v01.op is CONST:
            v00 = v0.args[0]
            if v00 is v1:
                if v01.aux == v01.type.mask:
                    return const(v.type, v.type.mask)  # (add x (not x)) => -1
    if v0 is v1:
        if v.flags & NSW:
            if (1 < (v1.type.bits & I64.mask)):
                return b.emit(SHL, v1.type, [v1, const(v1.type, 1)], None, NSW)  # (add.nsw x x) => (shl.nsw x 1) if (not_boolean x)
        if (1 < (v1.type.bits & I64.mask)):
            return b.emit(SHL, v1.type, [v1, const(v1.type, 1)])  # (add x x) => (shl x 1) if (not_boolean x)
    if v0.op is MUL:
        v01 = v0.args[1]
        if v01.op is CONST:
            v00 = v0.args[0]
            if v00 is v1:
                if v.flags & NSW:
                    if v0.flags & NSW:
                        if v0.has_one_use():
                            if (v01.aux != (v01.type.mask >> 1)):
                                return b.emit(MUL, v1.type, [v1, const(v01.type, ((v01.aux + 1) & v01.type.mask))], None, NSW)  # (add.nsw (mul.nsw! x #c) x) => (mul.nsw x (add #c 1)) if (ne #c MAX)
    if v1.op is MUL:
        v11 = v1.args[1]
        if v11.op is CONST:
            v10 = v1.args[0]
            if v0 is v10:
                if v.flags & NSW:
                    if v1.flags & NSW:
                        if v1.has_one_use():
                            if (v11.aux != (v11.type.mask >> 1)):
                                return b.emit(MUL, v0.type, [v0, const(v11.type, ((v11.aux + 1) & v11.type.mask))], None, NSW)  # (add.nsw (mul.nsw! x #c) x) => (mul.nsw x (add #c 1)) if (ne #c MAX)
    if v0.op is MUL:
        v01 = v0.args[1]
        if v01.op is CONST:
            v00 = v0.args[0]
            if v00 is v1:
                if v0.has_one_use():
                    return b.emit(MUL, v1.type, [v1, const(v01.type, ((v01.aux + 1) & v01.type.mask))])  # (add (mul! x #c) x) => (mul x (add #c 1))
    if v1.op is MUL:
        v11 = v1.args[1]
        if v11.op is CONST:
            v10 = v1.args[0]
            if v0 is v10:
                if v1.has_one_use():
                    return b.emit(MUL, v0.type, [v0, const(v11.type, ((v11.aux + 1) & v11.type.mask))])  # (add (mul! x #c) x) => (mul x (add #c 1))
        if v0.op is MUL:
            if v11.op is CONST:
                v01 = v0.args[1]
                if v01.op is CONST:
                    v00 = v0.args[0]
                    v10 = v1.args[0]
                    if v00 is v10:
                        if not v.flags:
                            if v1.has_one_use():
                                if v0.has_one_use():
                                    return b.emit(MUL, v10.type, [v10, const(v01.type, ((v01.aux + v11.aux) & v01.type.mask))])  # (add.plain (mul! x #a) (mul! x #b)) => (mul x (add #a #b))
    if v0.op is ADD:
        v01 = v0.args[1]
        if v01.op is CONST:
            if not v.flags:
                if v0.has_one_use():
                    v00 = v0.args[0]
                    return b.emit(ADD, v00.type, [b.emit(ADD, v00.type, [v00, v1]), v01])  # (add.plain (add! x #c) y) => (add (add x y) #c)
    if v1.op is ADD:
        v11 = v1.args[1]
        if v11.op is CONST:
            if not v.flags:
                if v1.has_one_use():
                    v10 = v1.args[0]
                    return b.emit(ADD, v10.type, [b.emit(ADD, v10.type, [v10, v0]), v11])  # (add.plain (add! x #c) y) => (add (add x y) #c)
    elif v1.op is LSHR:
        if v0.op is SHL:
            v11 = v1.args[1]
            if v11.op is CONST:
                v01 = v0.args[1]
                if v01.op is CONST:
                    v00 = v0.args[0]
                    v10 = v1.args[0]
                    if v00 is v10:
                        if ((v01.aux | v11.aux) < v01.type.bits):
                            if (((v01.aux + v11.aux) & v01.type.mask) == v01.type.bits):
                                return b.emit(ROTL, v10.type, [v10, v01])  # (add (shl x #a) (lshr x #b)) => (rotl x #a) if (is_count (or #a #b)) (eq (add #a #b) BITS)
    elif v1.op is SHL:
        if v0.op is LSHR:
            v11 = v1.args[1]
            if v11.op is CONST:
                v01 = v0.args[1]
                if v01.op is CONST:
                    v00 = v0.args[0]
                    v10 = v1.args[0]
                    if v00 is v10:
                        if ((v11.aux | v01.aux) < v11.type.bits):
                            if (((v11.aux + v01.aux) & v11.type.mask) == v11.type.bits):
                                return b.emit(ROTL, v10.type, [v10, v11])  # (add (shl x #a) (lshr x #b)) => (rotl x #a) if (is_count (or #a #b)) (eq (add #a #b) BITS)
    return None


def _sub(v: Value, b: Builder) -> Value | None:
    v1 = v.args[1]
    if v1.op is CONST:
        if v1.aux == 0:
            v0 = v.args[0]
            return v0  # (sub x 0) => x
    v0 = v.args[0]
    if v0 is v1:
        return const(v.type, 0)  # (sub x x) => 0
    if v1.op is CONST:
        if v.flags & NSW:
            if (v1.aux != ((v1.type.mask >> 1) + 1)):
                return b.emit(ADD, v0.type, [v0, const(v1.type, ((0 - v1.aux) & v1.type.mask))], None, NSW)  # (sub.nsw x #c) => (add.nsw x (neg #c)) if (ne #c MIN)
        return b.emit(ADD, v0.type, [v0, const(v1.type, ((0 - v1.aux) & v1.type.mask))])  # (sub x #c) => (add x (neg #c))
    if v0.op is CONST:
        if v0.aux == v0.type.mask:
            return b.emit(XOR, v1.type, [v1, const(v1.type, v1.type.mask)])  # (sub -1 x) => (not x)
    if v1.op is SUB:
        v10 = v1.args[0]
        if v10.op is CONST:
            if v10.aux == 0:
                if v.flags & NSW:
                    if v1.flags & NSW:
                        v11 = v1.args[1]
                        return b.emit(ADD, v0.type, [v0, v11], None, NSW)  # (sub.nsw x (neg.nsw y)) => (add.nsw x y)
                v11 = v1.args[1]
                return b.emit(ADD, v0.type, [v0, v11])  # (sub x (neg y)) => (add x y)
    if v0.op is ADD:
        v01 = v0.args[1]
        if v01 is v1:
            v00 = v0.args[0]
            return v00  # (sub (add x y) y) => x
        v00 = v0.args[0]
        if v00 is v1:
            return v01  # (sub (add x y) y) => x
    if v1.op is ADD:
        v10 = v1.args[0]
        if v0 is v10:
            if v.flags & NSW:
                if v1.flags & NSW:
                    v11 = v1.args[1]
                    return b.emit(SUB, v11.type, [const(v11.type, 0), v11], None, NSW)  # (sub.nsw x (add.nsw x y)) => (neg.nsw y)
        v11 = v1.args[1]
        if v0 is v11:
            if v.flags & NSW:
                if v1.flags & NSW:
                    return b.emit(SUB, v10.type, [const(v10.type, 0), v10], None, NSW)  # (sub.nsw x (add.nsw x y)) => (neg.nsw y)
        if v0 is v10:
            return b.emit(SUB, v11.type, [const(v11.type, 0), v11])  # (sub x (add x y)) => (neg y)
        if v0 is v11:
            return b.emit(SUB, v10.type, [const(v10.type, 0), v10])  # (sub x (add x y)) => (neg y)
        if v0.op is ADD:
            v00 = v0.args[0]
            if v00 is v10:
                if v.flags & NSW:
                    if v1.flags & NSW:
                        if v0.flags & NSW:
                            v01 = v0.args[1]
                            return b.emit(SUB, v01.type, [v01, v11], None, NSW)  # (sub.nsw (add.nsw x y) (add.nsw x z)) => (sub.nsw y z)
            if v00 is v11:
                if v.flags & NSW:
                    if v1.flags & NSW:
                        if v0.flags & NSW:
                            v01 = v0.args[1]
                            return b.emit(SUB, v01.type, [v01, v10], None, NSW)  # (sub.nsw (add.nsw x y) (add.nsw x z)) => (sub.nsw y z)
            v01 = v0.args[1]
            if v01 is v10:
                if v.flags & NSW:
                    if v1.flags & NSW:
                        if v0.flags & NSW:
                            return b.emit(SUB, v00.type, [v00, v11], None, NSW)  # (sub.nsw (add.nsw x y) (add.nsw x z)) => (sub.nsw y z)
            if v01 is v11:
                if v.flags & NSW:
                    if v1.flags & NSW:
                        if v0.flags & NSW:
                            return b.emit(SUB, v00.type, [v00, v10], None, NSW)  # (sub.nsw (add.nsw x y) (add.nsw x z)) => (sub.nsw y z)
            if v00 is v10:
                return b.emit(SUB, v01.type, [v01, v11])  # (sub (add x y) (add x z)) => (sub y z)
            if v00 is v11:
                return b.emit(SUB, v01.type, [v01, v10])  # (sub (add x y) (add x z)) => (sub y z)
            if v01 is v10:
                return b.emit(SUB, v00.type, [v00, v11])  # (sub (add x y) (add x z)) => (sub y z)
            if v01 is v11:
                return b.emit(SUB, v00.type, [v00, v10])  # (sub (add x y) (add x z)) => (sub y z)
        elif v0.op is CONST:
            if v11.op is CONST:
                if v.flags & NSW:
                    if v1.flags & NSW:
                        if is_defined(SUB, v0.type, v0.type, [v0.aux, v11.aux], NSW):
                            return b.emit(SUB, v0.type, [const(v0.type, ((v0.aux - v11.aux) & v0.type.mask)), v10], None, NSW)  # (sub.nsw #a (add.nsw x #b)) => (sub.nsw (sub #a #b) x) if (defined (sub.nsw #a #b))
                return b.emit(SUB, v0.type, [const(v0.type, ((v0.aux - v11.aux) & v0.type.mask)), v10])  # (sub #a (add x #b)) => (sub (sub #a #b) x)
    elif v1.op is SUB:
        v10 = v1.args[0]
        if v0 is v10:
            v11 = v1.args[1]
            return v11  # (sub x (sub x y)) => y
        if v0.op is CONST:
            if v10.op is CONST:
                if v.flags & NSW:
                    if v1.flags & NSW:
                        if is_defined(SUB, v0.type, v0.type, [v0.aux, v10.aux], NSW):
                            v11 = v1.args[1]
                            return b.emit(ADD, v11.type, [v11, const(v0.type, ((v0.aux - v10.aux) & v0.type.mask))], None, NSW)  # (sub.nsw #a (sub.nsw #b x)) => (add.nsw x (sub #a #b)) if (defined (sub.nsw #a #b))
                v11 = v1.args[1]
                return b.emit(ADD, v11.type, [v11, const(v0.type, ((v0.aux - v10.aux) & v0.type.mask))])  # (sub #a (sub #b x)) => (add x (sub #a #b))
            if v0.aux == 0:
                if v.flags & NSW:
                    if v1.flags & NSW:
                        if v1.has_one_use():
                            v11 = v1.args[1]
                            return b.emit(SUB, v11.type, [v11, v10], None, NSW)  # (neg.nsw (sub.nsw! x y)) => (sub.nsw y x)
                if v1.has_one_use():
                    v11 = v1.args[1]
                    return b.emit(SUB, v11.type, [v11, v10])  # (neg (sub! x y)) => (sub y x)
    if v0.op is SUB:
        v00 = v0.args[0]
        if v00 is v1:
            v01 = v0.args[1]
            return b.emit(SUB, v01.type, [const(v01.type, 0), v01])  # (sub (sub x y) x) => (neg y)
    if v1.op is XOR:
        if v0.op is CONST:
            v11 = v1.args[1]
            if v11.op is CONST:
                if v11.aux == v11.type.mask:
                    v10 = v1.args[0]
                    return b.emit(ADD, v10.type, [v10, const(v0.type, ((v0.aux + 1) & v0.type.mask))])  # (sub #c (not x)) => (add x (add #c 1))
    elif v1.op is ZEXT:
        if v0.op is CONST:
            if v0.aux == 0:
                v10 = v1.args[0]
                if v10.type is I1:
                    return b.emit(SEXT, v.type, [v10])  # (neg (zext x:i1)) => (sext x)
    elif v1.op is SEXT:
        if v0.op is CONST:
            if v0.aux == 0:
                v10 = v1.args[0]
                if v10.type is I1:
                    return b.emit(ZEXT, v.type, [v10])  # (neg (sext x:i1)) => (zext x)
    if v0.op is MUL:
        v01 = v0.args[1]
        if v01.op is CONST:
            v00 = v0.args[0]
            if v00 is v1:
                if not v.flags:
                    if v0.has_one_use():
                        return b.emit(MUL, v1.type, [v1, const(v01.type, ((v01.aux + v01.type.mask) & v01.type.mask))])  # (sub.plain (mul! x #c) x) => (mul x (add #c -1))
    elif v0.op is ADD:
        v01 = v0.args[1]
        if v01.op is CONST:
            if not v.flags:
                if v0.has_one_use():
                    v00 = v0.args[0]
                    return b.emit(ADD, v00.type, [b.emit(SUB, v00.type, [v00, v1]), v01])  # (sub.plain (add! x #c) y) => (add (sub x y) #c)
    if v1.op is ADD:
        v11 = v1.args[1]
        if v11.op is CONST:
            if not v.flags:
                if v1.has_one_use():
                    v10 = v1.args[0]
                    return b.emit(ADD, v0.type, [b.emit(SUB, v0.type, [v0, v10]), const(v11.type, ((0 - v11.aux) & v11.type.mask))])  # (sub.plain x (add! y #c)) => (add (sub x y) (neg #c))
    elif v1.op is PTRTOINT:
        if v0.op is PTRTOINT:
            v00 = v0.args[0]
            if v00.op is PTRADD:
                v000 = v00.args[0]
                v10 = v1.args[0]
                if v000 is v10:
                    v001 = v00.args[1]
                    return v001  # (sub (ptrtoint (ptradd p x)) (ptrtoint p)) => x
            v10 = v1.args[0]
            if v10.op is PTRADD:
                v100 = v10.args[0]
                if v00 is v100:
                    v101 = v10.args[1]
                    return b.emit(SUB, v101.type, [const(v101.type, 0), v101])  # (sub (ptrtoint p) (ptrtoint (ptradd p x))) => (neg x)
                if v00.op is PTRADD:
                    v000 = v00.args[0]
                    if v000 is v100:
                        v001 = v00.args[1]
                        v101 = v10.args[1]
                        return b.emit(SUB, v001.type, [v001, v101])  # (sub (ptrtoint (ptradd p x)) (ptrtoint (ptradd p y))) => (sub x y)
    return None


def _mul(v: Value, b: Builder) -> Value | None:
    v1 = v.args[1]
    if v1.op is CONST:
        if v1.aux == 0:
            return const(v.type, 0)  # (mul x 0) => 0
        if v1.aux == 1:
            v0 = v.args[0]
            return v0  # (mul x 1) => x
        if v1.aux == v1.type.mask:
            if v.flags & NSW:
                v0 = v.args[0]
                return b.emit(SUB, v0.type, [const(v0.type, 0), v0], None, NSW)  # (mul.nsw x -1) => (neg.nsw x)
            v0 = v.args[0]
            return b.emit(SUB, v0.type, [const(v0.type, 0), v0])  # (mul x -1) => (neg x)
        v0 = v.args[0]
        if v0.op is MUL:
            v01 = v0.args[1]
            if v01.op is CONST:
                if v.flags & NSW:
                    if v0.flags & NSW:
                        if is_defined(MUL, v01.type, v01.type, [v01.aux, v1.aux], NSW):
                            v00 = v0.args[0]
                            return b.emit(MUL, v00.type, [v00, const(v01.type, evaluate(MUL, v01.type, v01.type, [v01.aux, v1.aux], 0))], None, NSW)  # (mul.nsw (mul.nsw x #a) #b) => (mul.nsw x (mul #a #b)) if (defined (mul.nsw #a #b))
                v00 = v0.args[0]
                return b.emit(MUL, v00.type, [v00, const(v01.type, evaluate(MUL, v01.type, v01.type, [v01.aux, v1.aux], 0))])  # (mul (mul x #a) #b) => (mul x (mul #a #b))
        if v.flags & NSW:
            if (evaluate(POPCOUNT, v1.type, v1.type, [v1.aux], 0) == 1):
                if (v1.aux != ((v1.type.mask >> 1) + 1)):
                    return b.emit(SHL, v0.type, [v0, const(v1.type, evaluate(CTZ, v1.type, v1.type, [v1.aux], 0))], None, NSW)  # (mul.nsw x #c) => (shl.nsw x (ctz #c)) if (power_of_two #c) (ne #c MIN)
        if (evaluate(POPCOUNT, v1.type, v1.type, [v1.aux], 0) == 1):
            return b.emit(SHL, v0.type, [v0, const(v1.type, evaluate(CTZ, v1.type, v1.type, [v1.aux], 0))])  # (mul x #c) => (shl x (ctz #c)) if (power_of_two #c)
        if v0.op is SHL:
            v01 = v0.args[1]
            if v01.op is CONST:
                if v.flags & NSW:
                    if v0.flags & NSW:
                        if is_defined(SHL, v1.type, v1.type, [v1.aux, v01.aux], NSW):
                            v00 = v0.args[0]
                            return b.emit(MUL, v00.type, [v00, const(v1.type, evaluate(SHL, v1.type, v1.type, [v1.aux, v01.aux], 0))], None, NSW)  # (mul.nsw (shl.nsw x #a) #b) => (mul.nsw x (shl #b #a)) if (defined (shl.nsw #b #a))
                v00 = v0.args[0]
                return b.emit(MUL, v00.type, [v00, const(v1.type, evaluate(SHL, v1.type, v1.type, [v1.aux, v01.aux], 0))])  # (mul (shl x #a) #b) => (mul x (shl #b #a))
        elif v0.op is SUB:
            v00 = v0.args[0]
            if v00.op is CONST:
                if v00.aux == 0:
                    if v.flags & NSW:
                        if v0.flags & NSW:
                            if (v1.aux != ((v1.type.mask >> 1) + 1)):
                                v01 = v0.args[1]
                                return b.emit(MUL, v01.type, [v01, const(v1.type, ((0 - v1.aux) & v1.type.mask))], None, NSW)  # (mul.nsw (neg.nsw x) #c) => (mul.nsw x (neg #c)) if (ne #c MIN)
                    v01 = v0.args[1]
                    return b.emit(MUL, v01.type, [v01, const(v1.type, ((0 - v1.aux) & v1.type.mask))])  # (mul (neg x) #c) => (mul x (neg #c))
    elif v1.op is SUB:
        v0 = v.args[0]
        if v0.op is SUB:
            v10 = v1.args[0]
            if v10.op is CONST:
                v00 = v0.args[0]
                if v00.op is CONST:
                    if v00.aux == 0:
                        if v10.aux == 0:
                            if v.flags & NSW:
                                if v1.flags & NSW:
                                    if v0.flags & NSW:
                                        v01 = v0.args[1]
                                        v11 = v1.args[1]
                                        return b.emit(MUL, v01.type, [v01, v11], None, NSW)  # (mul.nsw (neg.nsw x) (neg.nsw y)) => (mul.nsw x y)
                            v01 = v0.args[1]
                            v11 = v1.args[1]
                            return b.emit(MUL, v01.type, [v01, v11])  # (mul (neg x) (neg y)) => (mul x y)
    elif v1.op is SHL:
        v10 = v1.args[0]
        if v10.op is CONST:
            if v10.aux == 1:
                if not v.flags:
                    if v1.has_one_use():
                        v0 = v.args[0]
                        v11 = v1.args[1]
                        return b.emit(SHL, v0.type, [v0, v11])  # (mul.plain x (shl! 1 y)) => (shl x y)
    v0 = v.args[0]
    if v0.op is SHL:
        v00 = v0.args[0]
        if v00.op is CONST:
            if v00.aux == 1:
                if not v.flags:
                    if v0.has_one_use():
                        v01 = v0.args[1]
                        return b.emit(SHL, v1.type, [v1, v01])  # (mul.plain x (shl! 1 y)) => (shl x y)
    return None


def _smulh(v: Value, b: Builder) -> Value | None:
    v1 = v.args[1]
    if v1.op is CONST:
        if v1.aux == 0:
            return const(v.type, 0)  # (smulh x 0) => 0
    return None


def _umulh(v: Value, b: Builder) -> Value | None:
    v1 = v.args[1]
    if v1.op is CONST:
        if v1.aux == 0:
            return const(v.type, 0)  # (umulh x 0) => 0
    return None


def _sdiv(v: Value, b: Builder) -> Value | None:
    v1 = v.args[1]
    if v1.op is CONST:
        if v1.aux == 1:
            v0 = v.args[0]
            return v0  # (sdiv x 1) => x
        if v1.aux == v1.type.mask:
            v0 = v.args[0]
            return b.emit(SUB, v0.type, [const(v0.type, 0), v0], None, NSW)  # (sdiv x -1) => (neg.nsw x)
        v0 = v.args[0]
        if v0.op is SHL:
            v01 = v0.args[1]
            if v01.op is CONST:
                if v0.flags & NSW:
                    if (evaluate(SHL, v01.type, v01.type, [1, v01.aux], 0) == v1.aux):
                        if evaluate(SLT, I1, v1.type, [0, v1.aux], 0):
                            v00 = v0.args[0]
                            return v00  # (sdiv (shl.nsw x #a) #b) => x if (eq (shl 1 #a) #b) (slt 0 #b)
    v0 = v.args[0]
    if v0.op is MUL:
        v01 = v0.args[1]
        if v01 is v1:
            if v0.flags & NSW:
                v00 = v0.args[0]
                return v00  # (sdiv (mul.nsw x y) y) => x
        v00 = v0.args[0]
        if v00 is v1:
            if v0.flags & NSW:
                return v01  # (sdiv (mul.nsw x y) y) => x
    if not possible_ones(v1) & ~(v1.type.mask >> 1):
        if not possible_ones(v0) & ~(v0.type.mask >> 1):
            return b.emit(UDIV, v0.type, [v0, v1])  # (sdiv x y) => (udiv x y) if (nonnegative y) (nonnegative x)
    return None


def _udiv(v: Value, b: Builder) -> Value | None:
    v1 = v.args[1]
    if v1.op is CONST:
        if v1.aux == 1:
            v0 = v.args[0]
            return v0  # (udiv x 1) => x
        if (evaluate(POPCOUNT, v1.type, v1.type, [v1.aux], 0) == 1):
            v0 = v.args[0]
            return b.emit(LSHR, v0.type, [v0, const(v1.type, evaluate(CTZ, v1.type, v1.type, [v1.aux], 0))])  # (udiv x #c) => (lshr x (ctz #c)) if (power_of_two #c)
        v0 = v.args[0]
        if v0.op is ZEXT:
            if v.type is I64:
                v00 = v0.args[0]
                if v00.type is I32:
                    if (v1.aux <= (v00.type.mask & v1.type.mask)):
                        return b.emit(ZEXT, v.type, [b.emit(UDIV, v00.type, [v00, const(v00.type, (v1.aux & v00.type.mask))])])  # (udiv:i64 (zext x:i32) #c) => (zext (udiv x (trunc #c))) if (ule #c (ones x))
    elif v1.op is SHL:
        v10 = v1.args[0]
        if v10.op is CONST:
            if v10.aux == 1:
                v0 = v.args[0]
                v11 = v1.args[1]
                return b.emit(LSHR, v0.type, [v0, v11])  # (udiv x (shl 1 y)) => (lshr x y)
    elif v1.op is ZEXT:
        v0 = v.args[0]
        if v0.op is ZEXT:
            if v.type is I64:
                v10 = v1.args[0]
                if v10.type is I32:
                    v00 = v0.args[0]
                    if v00.type is I32:
                        return b.emit(ZEXT, v.type, [b.emit(UDIV, v00.type, [v00, v10])])  # (udiv:i64 (zext x:i32) (zext y:i32)) => (zext (udiv x y))
    return None


def _srem(v: Value, b: Builder) -> Value | None:
    v1 = v.args[1]
    if v1.op is CONST:
        if v1.aux == 1:
            return const(v.type, 0)  # (srem x 1) => 0
        if v1.aux == v1.type.mask:
            return const(v.type, 0)  # (srem x -1) => 0
    v0 = v.args[0]
    if v0.op is MUL:
        v01 = v0.args[1]
        if v01 is v1:
            if v0.flags & NSW:
                return const(v.type, 0)  # (srem (mul.nsw _ y) y) => 0
        v00 = v0.args[0]
        if v00 is v1:
            if v0.flags & NSW:
                return const(v.type, 0)  # (srem (mul.nsw _ y) y) => 0
    if not possible_ones(v1) & ~(v1.type.mask >> 1):
        if not possible_ones(v0) & ~(v0.type.mask >> 1):
            return b.emit(UREM, v0.type, [v0, v1])  # (srem x y) => (urem x y) if (nonnegative y) (nonnegative x)
    return None


def _urem(v: Value, b: Builder) -> Value | None:
    v1 = v.args[1]
    if v1.op is CONST:
        if v1.aux == 1:
            return const(v.type, 0)  # (urem x 1) => 0
        if (evaluate(POPCOUNT, v1.type, v1.type, [v1.aux], 0) == 1):
            v0 = v.args[0]
            return b.emit(AND, v0.type, [v0, const(v1.type, ((v1.aux + v1.type.mask) & v1.type.mask))])  # (urem x #c) => (and x (add #c -1)) if (power_of_two #c)
        v0 = v.args[0]
        if v0.op is ZEXT:
            if v.type is I64:
                v00 = v0.args[0]
                if v00.type is I32:
                    if (v1.aux <= (v00.type.mask & v1.type.mask)):
                        return b.emit(ZEXT, v.type, [b.emit(UREM, v00.type, [v00, const(v00.type, (v1.aux & v00.type.mask))])])  # (urem:i64 (zext x:i32) #c) => (zext (urem x (trunc #c))) if (ule #c (ones x))
    elif v1.op is SHL:
        v10 = v1.args[0]
        if v10.op is CONST:
            if v10.aux == 1:
                v0 = v.args[0]
                return b.emit(AND, v0.type, [v0, b.emit(ADD, v1.type, [v1, const(v1.type, v1.type.mask)])])  # (urem x d@(shl 1 _)) => (and x (add d -1))
    elif v1.op is ZEXT:
        v0 = v.args[0]
        if v0.op is ZEXT:
            if v.type is I64:
                v10 = v1.args[0]
                if v10.type is I32:
                    v00 = v0.args[0]
                    if v00.type is I32:
                        return b.emit(ZEXT, v.type, [b.emit(UREM, v00.type, [v00, v10])])  # (urem:i64 (zext x:i32) (zext y:i32)) => (zext (urem x y))
    return None


def _and(v: Value, b: Builder) -> Value | None:
    v0 = v.args[0]
    v1 = v.args[1]
    if v0 is v1:
        return v1  # (and x x) => x
    if v1.op is CONST:
        if v1.aux == 0:
            return const(v.type, 0)  # (and x 0) => 0
        if v1.aux == v1.type.mask:
            return v0  # (and x -1) => x
        if not possible_ones(v0) & ~v1.aux:
            return v0  # (and x #c) => x if (within x #c)
        if not possible_ones(v0) & ~(v1.aux ^ v1.type.mask):
            return const(v.type, 0)  # (and x #c) => 0 if (within x (not #c))
        if v0.op is AND:
            v01 = v0.args[1]
            if v01.op is CONST:
                v00 = v0.args[0]
                return b.emit(AND, v00.type, [v00, const(v01.type, (v01.aux & v1.aux))])  # (and (and x #a) #b) => (and x (and #a #b))
            v00 = v0.args[0]
            if v00.op is AND:
                v001 = v00.args[1]
                if v001.op is CONST:
                    if v0.has_one_use():
                        if v00.has_one_use():
                            v000 = v00.args[0]
                            return b.emit(AND, v000.type, [b.emit(AND, v000.type, [v000, v01]), const(v001.type, (v001.aux & v1.aux))])  # (and (and! (and! x #a) y) #b) => (and (and x y) (and #a #b))
            if v01.op is AND:
                v011 = v01.args[1]
                if v011.op is CONST:
                    if v0.has_one_use():
                        if v01.has_one_use():
                            v010 = v01.args[0]
                            return b.emit(AND, v010.type, [b.emit(AND, v010.type, [v010, v00]), const(v011.type, (v011.aux & v1.aux))])  # (and (and! (and! x #a) y) #b) => (and (and x y) (and #a #b))
    elif v1.op is XOR:
        v11 = v1.args[1]
        if v11.op is CONST:
            v10 = v1.args[0]
            if v0 is v10:
                if v11.aux == v11.type.mask:
                    return const(v.type, 0)  # (and x (not x)) => 0
    if v0.op is XOR:
        v01 = v0.args[1]
        if v01.op is CONST:
            v00 = v0.args[0]
            if v00 is v1:
                if v01.aux == v01.type.mask:
                    return const(v.type, 0)  # (and x (not x)) => 0
    if v1.op is OR:
        v10 = v1.args[0]
        if v0 is v10:
            return v0  # (and x (or x _)) => x
        v11 = v1.args[1]
        if v0 is v11:
            return v0  # (and x (or x _)) => x
    if v0.op is OR:
        v00 = v0.args[0]
        if v00 is v1:
            return v1  # (and x (or x _)) => x
        v01 = v0.args[1]
        if v01 is v1:
            return v1  # (and x (or x _)) => x
    if v1.op is AND:
        v10 = v1.args[0]
        if v0 is v10:
            return v1  # (and x y@(and x _)) => y
        v11 = v1.args[1]
        if v0 is v11:
            return v1  # (and x y@(and x _)) => y
    if v0.op is AND:
        v00 = v0.args[0]
        if v00 is v1:
            return v0  # (and x y@(and x _)) => y
        v01 = v0.args[1]
        if v01 is v1:
            return v0  # (and x y@(and x _)) => y
    if v1.op is XOR:
        if v0.op is XOR:
            v11 = v1.args[1]
            if v11.op is CONST:
                v01 = v0.args[1]
                if v01.op is CONST:
                    if v01.aux == v01.type.mask:
                        if v11.aux == v11.type.mask:
                            if v1.has_one_use():
                                if v0.has_one_use():
                                    v00 = v0.args[0]
                                    v10 = v1.args[0]
                                    return b.emit(XOR, v00.type, [b.emit(OR, v00.type, [v00, v10]), const(v00.type, v00.type.mask)])  # (and (not! x) (not! y)) => (not (or x y))
    elif v1.op is ZEXT:
        if v0.op is ZEXT:
            if v1.has_one_use():
                if v0.has_one_use():
                    v00 = v0.args[0]
                    v10 = v1.args[0]
                    if v00.type is v10.type:
                        return b.emit(ZEXT, v.type, [b.emit(AND, v00.type, [v00, v10])])  # (and (zext! x:T) (zext! y:T)) => (zext (and x y))
    elif v1.op is SEXT:
        if v0.op is SEXT:
            if v1.has_one_use():
                if v0.has_one_use():
                    v00 = v0.args[0]
                    v10 = v1.args[0]
                    if v00.type is v10.type:
                        return b.emit(SEXT, v.type, [b.emit(AND, v00.type, [v00, v10])])  # (and (sext! x:T) (sext! y:T)) => (sext (and x y))
    elif v1.op is CONST:
        if v0.op is OR:
            v01 = v0.args[1]
            if v01.op is CONST:
                if ((v01.aux & v1.aux) == v1.aux):
                    return v1  # (and (or _ #a) #b) => #b if (eq (and #a #b) #b)
            if not possible_ones(v01) & ~(v1.aux ^ v1.type.mask):
                v00 = v0.args[0]
                return b.emit(AND, v00.type, [v00, v1])  # (and (or x y) #c) => (and x #c) if (within y (not #c))
            v00 = v0.args[0]
            if not possible_ones(v00) & ~(v1.aux ^ v1.type.mask):
                return b.emit(AND, v01.type, [v01, v1])  # (and (or x y) #c) => (and x #c) if (within y (not #c))
            if v00.op is AND:
                v001 = v00.args[1]
                if v001.op is CONST:
                    if v0.has_one_use():
                        if v00.has_one_use():
                            if not possible_ones(v01) & ~v1.aux:
                                v000 = v00.args[0]
                                return b.emit(OR, v000.type, [b.emit(AND, v000.type, [v000, const(v001.type, (v001.aux & v1.aux))]), v01])  # (and (or! (and! x #a) y) #b) => (or (and x (and #a #b)) y) if (within y #b)
            if v01.op is AND:
                v011 = v01.args[1]
                if v011.op is CONST:
                    if v0.has_one_use():
                        if v01.has_one_use():
                            if not possible_ones(v00) & ~v1.aux:
                                v010 = v01.args[0]
                                return b.emit(OR, v010.type, [b.emit(AND, v010.type, [v010, const(v011.type, (v011.aux & v1.aux))]), v00])  # (and (or! (and! x #a) y) #b) => (or (and x (and #a #b)) y) if (within y #b)
        elif v0.op is XOR:
            v01 = v0.args[1]
            if not possible_ones(v01) & ~(v1.aux ^ v1.type.mask):
                v00 = v0.args[0]
                return b.emit(AND, v00.type, [v00, v1])  # (and (xor x y) #c) => (and x #c) if (within y (not #c))
            v00 = v0.args[0]
            if not possible_ones(v00) & ~(v1.aux ^ v1.type.mask):
                return b.emit(AND, v01.type, [v01, v1])  # (and (xor x y) #c) => (and x #c) if (within y (not #c))
        elif v0.op is SEXT:
            if v0.has_one_use():
                v00 = v0.args[0]
                if (v1.aux <= (v00.type.mask & v1.type.mask)):
                    return b.emit(AND, v1.type, [b.emit(ZEXT, v1.type, [v00]), v1])  # (and (sext! x) #c) => (and (zext x) #c) if (ule #c (ones x))
        elif v0.op is ASHR:
            v01 = v0.args[1]
            if v01.op is CONST:
                if v0.has_one_use():
                    if (v1.aux <= evaluate(LSHR, v01.type, v01.type, [v01.type.mask, v01.aux], 0)):
                        v00 = v0.args[0]
                        return b.emit(AND, v00.type, [b.emit(LSHR, v00.type, [v00, v01]), v1])  # (and (ashr! x #a) #c) => (and (lshr x #a) #c) if (ule #c (lshr -1 #a))
    elif v1.op is SLT:
        if v0.op is SLT:
            v11 = v1.args[1]
            if v11.op is CONST:
                v00 = v0.args[0]
                if v00.op is CONST:
                    v01 = v0.args[1]
                    v10 = v1.args[0]
                    if v01 is v10:
                        if v1.has_one_use():
                            if v0.has_one_use():
                                if v01.type.is_int:
                                    if evaluate(SLT, I1, v00.type, [v00.aux, v11.aux], 0):
                                        return b.emit(ULT, I1, [b.emit(ADD, v10.type, [v10, const(v00.type, (v00.aux ^ v00.type.mask))]), const(v11.type, ((v11.aux + (v00.aux ^ v00.type.mask)) & v11.type.mask))])  # (and (slt! #a x:int) (slt! x #b)) => (ult (add x (not #a)) (add #b (not #a))) if (slt #a #b)
            v10 = v1.args[0]
            if v10.op is CONST:
                v01 = v0.args[1]
                if v01.op is CONST:
                    v00 = v0.args[0]
                    if v00 is v11:
                        if v1.has_one_use():
                            if v0.has_one_use():
                                if v11.type.is_int:
                                    if evaluate(SLT, I1, v10.type, [v10.aux, v01.aux], 0):
                                        return b.emit(ULT, I1, [b.emit(ADD, v11.type, [v11, const(v10.type, (v10.aux ^ v10.type.mask))]), const(v01.type, ((v01.aux + (v10.aux ^ v10.type.mask)) & v01.type.mask))])  # (and (slt! #a x:int) (slt! x #b)) => (ult (add x (not #a)) (add #b (not #a))) if (slt #a #b)
    elif v1.op is ULT:
        if v0.op is ULT:
            v11 = v1.args[1]
            if v11.op is CONST:
                v00 = v0.args[0]
                if v00.op is CONST:
                    v01 = v0.args[1]
                    v10 = v1.args[0]
                    if v01 is v10:
                        if v1.has_one_use():
                            if v0.has_one_use():
                                if v01.type.is_int:
                                    if (v00.aux < v11.aux):
                                        return b.emit(ULT, I1, [b.emit(ADD, v10.type, [v10, const(v00.type, (v00.aux ^ v00.type.mask))]), const(v11.type, ((v11.aux + (v00.aux ^ v00.type.mask)) & v11.type.mask))])  # (and (ult! #a x:int) (ult! x #b)) => (ult (add x (not #a)) (add #b (not #a))) if (ult #a #b)
            v10 = v1.args[0]
            if v10.op is CONST:
                v01 = v0.args[1]
                if v01.op is CONST:
                    v00 = v0.args[0]
                    if v00 is v11:
                        if v1.has_one_use():
                            if v0.has_one_use():
                                if v11.type.is_int:
                                    if (v10.aux < v01.aux):
                                        return b.emit(ULT, I1, [b.emit(ADD, v11.type, [v11, const(v10.type, (v10.aux ^ v10.type.mask))]), const(v01.type, ((v01.aux + (v10.aux ^ v10.type.mask)) & v01.type.mask))])  # (and (ult! #a x:int) (ult! x #b)) => (ult (add x (not #a)) (add #b (not #a))) if (ult #a #b)
    elif v1.op is NE:
        if v0.op is NE:
            v11 = v1.args[1]
            if v11.op is CONST:
                v01 = v0.args[1]
                if v01.op is CONST:
                    v00 = v0.args[0]
                    v10 = v1.args[0]
                    if v00 is v10:
                        if v1.has_one_use():
                            if v0.has_one_use():
                                if v00.type.is_int:
                                    if (evaluate(POPCOUNT, v01.type, v01.type, [(v01.aux ^ v11.aux)], 0) == 1):
                                        return b.emit(NE, I1, [b.emit(OR, v10.type, [v10, const(v01.type, (v01.aux ^ v11.aux))]), const(v01.type, (v01.aux | v11.aux))])  # (and (ne! x:int #a) (ne! x #b)) => (ne (or x (xor #a #b)) (or #a #b)) if (power_of_two (xor #a #b))
                                if v10.type.is_int:
                                    if (evaluate(POPCOUNT, v11.type, v11.type, [(v11.aux ^ v01.aux)], 0) == 1):
                                        return b.emit(NE, I1, [b.emit(OR, v10.type, [v10, const(v11.type, (v11.aux ^ v01.aux))]), const(v11.type, (v11.aux | v01.aux))])  # (and (ne! x:int #a) (ne! x #b)) => (ne (or x (xor #a #b)) (or #a #b)) if (power_of_two (xor #a #b))
                                if v00.type.is_int:
                                    if (((v01.aux + 1) & v01.type.mask) == v11.aux):
                                        return b.emit(ULT, I1, [const(v10.type, 1), b.emit(SUB, v10.type, [v10, v01])])  # (and (ne! x:int #a) (ne! x #b)) => (ult 1 (sub x #a)) if (eq (add #a 1) #b)
                                if v10.type.is_int:
                                    if (((v11.aux + 1) & v11.type.mask) == v01.aux):
                                        return b.emit(ULT, I1, [const(v10.type, 1), b.emit(SUB, v10.type, [v10, v11])])  # (and (ne! x:int #a) (ne! x #b)) => (ult 1 (sub x #a)) if (eq (add #a 1) #b)
    elif v1.op is EQ:
        if v0.op is EQ:
            v11 = v1.args[1]
            if v11.op is CONST:
                v01 = v0.args[1]
                if v01.op is CONST:
                    if v01.aux == 0:
                        if v11.aux == 0:
                            if v1.has_one_use():
                                if v0.has_one_use():
                                    v00 = v0.args[0]
                                    v10 = v1.args[0]
                                    if v00.type is v10.type:
                                        if v00.type.is_int:
                                            return b.emit(EQ, I1, [b.emit(OR, v00.type, [v00, v10]), const(v00.type, 0)])  # (and (eq! x:T:int 0) (eq! y:T 0)) => (eq (or x y) 0)
                                    if v10.type.is_int:
                                        if v00.type is v10.type:
                                            return b.emit(EQ, I1, [b.emit(OR, v10.type, [v10, v00]), const(v10.type, 0)])  # (and (eq! x:T:int 0) (eq! y:T 0)) => (eq (or x y) 0)
    return None


def _or(v: Value, b: Builder) -> Value | None:
    v0 = v.args[0]
    v1 = v.args[1]
    if v0 is v1:
        return v1  # (or x x) => x
    if v1.op is CONST:
        if v1.aux == 0:
            return v0  # (or x 0) => x
        if v1.aux == v1.type.mask:
            return const(v.type, v.type.mask)  # (or x -1) => -1
        if not possible_ones(v0) & ~v1.aux:
            return v1  # (or x #c) => #c if (within x #c)
        if v0.op is OR:
            v01 = v0.args[1]
            if v01.op is CONST:
                v00 = v0.args[0]
                return b.emit(OR, v00.type, [v00, const(v01.type, (v01.aux | v1.aux))])  # (or (or x #a) #b) => (or x (or #a #b))
            v00 = v0.args[0]
            if v00.op is OR:
                v001 = v00.args[1]
                if v001.op is CONST:
                    if v0.has_one_use():
                        if v00.has_one_use():
                            v000 = v00.args[0]
                            return b.emit(OR, v000.type, [b.emit(OR, v000.type, [v000, v01]), const(v001.type, (v001.aux | v1.aux))])  # (or (or! (or! x #a) y) #b) => (or (or x y) (or #a #b))
            if v01.op is OR:
                v011 = v01.args[1]
                if v011.op is CONST:
                    if v0.has_one_use():
                        if v01.has_one_use():
                            v010 = v01.args[0]
                            return b.emit(OR, v010.type, [b.emit(OR, v010.type, [v010, v00]), const(v011.type, (v011.aux | v1.aux))])  # (or (or! (or! x #a) y) #b) => (or (or x y) (or #a #b))
    elif v1.op is XOR:
        v11 = v1.args[1]
        if v11.op is CONST:
            v10 = v1.args[0]
            if v0 is v10:
                if v11.aux == v11.type.mask:
                    return const(v.type, v.type.mask)  # (or x (not x)) => -1
    if v0.op is XOR:
        v01 = v0.args[1]
        if v01.op is CONST:
            v00 = v0.args[0]
            if v00 is v1:
                if v01.aux == v01.type.mask:
                    return const(v.type, v.type.mask)  # (or x (not x)) => -1
    if v1.op is AND:
        v10 = v1.args[0]
        if v0 is v10:
            return v0  # (or x (and x _)) => x
        v11 = v1.args[1]
        if v0 is v11:
            return v0  # (or x (and x _)) => x
    if v0.op is AND:
        v00 = v0.args[0]
        if v00 is v1:
            return v1  # (or x (and x _)) => x
        v01 = v0.args[1]
        if v01 is v1:
            return v1  # (or x (and x _)) => x
    if v1.op is OR:
        v10 = v1.args[0]
        if v0 is v10:
            return v1  # (or x y@(or x _)) => y
        v11 = v1.args[1]
        if v0 is v11:
            return v1  # (or x y@(or x _)) => y
    if v0.op is OR:
        v00 = v0.args[0]
        if v00 is v1:
            return v0  # (or x y@(or x _)) => y
        v01 = v0.args[1]
        if v01 is v1:
            return v0  # (or x y@(or x _)) => y
    if v1.op is XOR:
        if v0.op is XOR:
            v11 = v1.args[1]
            if v11.op is CONST:
                v01 = v0.args[1]
                if v01.op is CONST:
                    if v01.aux == v01.type.mask:
                        if v11.aux == v11.type.mask:
                            if v1.has_one_use():
                                if v0.has_one_use():
                                    v00 = v0.args[0]
                                    v10 = v1.args[0]
                                    return b.emit(XOR, v00.type, [b.emit(AND, v00.type, [v00, v10]), const(v00.type, v00.type.mask)])  # (or (not! x) (not! y)) => (not (and x y))
    elif v1.op is AND:
        if v0.op is AND:
            v00 = v0.args[0]
            v10 = v1.args[0]
            if v00 is v10:
                if v1.has_one_use():
                    if v0.has_one_use():
                        v01 = v0.args[1]
                        v11 = v1.args[1]
                        return b.emit(AND, v10.type, [v10, b.emit(OR, v01.type, [v01, v11])])  # (or (and! x y) (and! x z)) => (and x (or y z))
            v11 = v1.args[1]
            if v00 is v11:
                if v1.has_one_use():
                    if v0.has_one_use():
                        v01 = v0.args[1]
                        return b.emit(AND, v11.type, [v11, b.emit(OR, v01.type, [v01, v10])])  # (or (and! x y) (and! x z)) => (and x (or y z))
            v01 = v0.args[1]
            if v01 is v10:
                if v1.has_one_use():
                    if v0.has_one_use():
                        return b.emit(AND, v10.type, [v10, b.emit(OR, v00.type, [v00, v11])])  # (or (and! x y) (and! x z)) => (and x (or y z))
            if v01 is v11:
                if v1.has_one_use():
                    if v0.has_one_use():
                        return b.emit(AND, v11.type, [v11, b.emit(OR, v00.type, [v00, v10])])  # (or (and! x y) (and! x z)) => (and x (or y z))
    elif v1.op is ZEXT:
        if v0.op is ZEXT:
            if v1.has_one_use():
                if v0.has_one_use():
                    v00 = v0.args[0]
                    v10 = v1.args[0]
                    if v00.type is v10.type:
                        return b.emit(ZEXT, v.type, [b.emit(OR, v00.type, [v00, v10])])  # (or (zext! x:T) (zext! y:T)) => (zext (or x y))
    elif v1.op is SEXT:
        if v0.op is SEXT:
            if v1.has_one_use():
                if v0.has_one_use():
                    v00 = v0.args[0]
                    v10 = v1.args[0]
                    if v00.type is v10.type:
                        return b.emit(SEXT, v.type, [b.emit(OR, v00.type, [v00, v10])])  # (or (sext! x:T) (sext! y:T)) => (sext (or x y))
    elif v1.op is LSHR:
        if v0.op is SHL:
            v11 = v1.args[1]
            if v11.op is CONST:
                v01 = v0.args[1]
                if v01.op is CONST:
                    v00 = v0.args[0]
                    v10 = v1.args[0]
                    if v00 is v10:
                        if ((v01.aux | v11.aux) < v01.type.bits):
                            if (((v01.aux + v11.aux) & v01.type.mask) == v01.type.bits):
                                return b.emit(ROTL, v10.type, [v10, v01])  # (or (shl x #a) (lshr x #b)) => (rotl x #a) if (is_count (or #a #b)) (eq (add #a #b) BITS)
            elif v11.op is SUB:
                v110 = v11.args[0]
                if v110.op is CONST:
                    v01 = v0.args[1]
                    v111 = v11.args[1]
                    if v01 is v111:
                        v00 = v0.args[0]
                        v10 = v1.args[0]
                        if v00 is v10:
                            if ((v110.aux & (v110.type.bits - 1)) == 0):
                                return b.emit(ROTL, v10.type, [v10, v01])  # (or (shl x n) (lshr x (sub #c n))) => (rotl x n) if (eq (and #c TOP) 0)
            v01 = v0.args[1]
            if v01.op is SUB:
                v010 = v01.args[0]
                if v010.op is CONST:
                    v011 = v01.args[1]
                    if v011 is v11:
                        v00 = v0.args[0]
                        v10 = v1.args[0]
                        if v00 is v10:
                            if ((v010.aux & (v010.type.bits - 1)) == 0):
                                return b.emit(ROTL, v10.type, [v10, v01])  # (or (lshr x n) (shl x m@(sub #c n))) => (rotl x m) if (eq (and #c TOP) 0)
            if v11.op is ZEXT:
                if v01.op is ZEXT:
                    v110 = v11.args[0]
                    if v110.op is SUB:
                        v1100 = v110.args[0]
                        if v1100.op is CONST:
                            v010 = v01.args[0]
                            v1101 = v110.args[1]
                            if v010 is v1101:
                                v00 = v0.args[0]
                                v10 = v1.args[0]
                                if v00 is v10:
                                    if v.type is I64:
                                        if v010.type is I32:
                                            if ((v1100.aux & (63 & v1100.type.mask)) == 0):
                                                return b.emit(ROTL, v10.type, [v10, v01])  # (or:i64 (shl x m@(zext n:i32)) (lshr x (zext (sub #c n)))) => (rotl x m) if (eq (and #c 63) 0)
                    v010 = v01.args[0]
                    if v010.op is SUB:
                        v0100 = v010.args[0]
                        if v0100.op is CONST:
                            v0101 = v010.args[1]
                            if v0101 is v110:
                                v00 = v0.args[0]
                                v10 = v1.args[0]
                                if v00 is v10:
                                    if v.type is I64:
                                        if v110.type is I32:
                                            if ((v0100.aux & (63 & v0100.type.mask)) == 0):
                                                return b.emit(ROTL, v10.type, [v10, v01])  # (or:i64 (lshr x (zext n:i32)) (shl x m@(zext (sub #c n)))) => (rotl x m) if (eq (and #c 63) 0)
            elif v11.op is SEXT:
                if v01.op is SEXT:
                    v110 = v11.args[0]
                    if v110.op is SUB:
                        v1100 = v110.args[0]
                        if v1100.op is CONST:
                            v010 = v01.args[0]
                            v1101 = v110.args[1]
                            if v010 is v1101:
                                v00 = v0.args[0]
                                v10 = v1.args[0]
                                if v00 is v10:
                                    if v.type is I64:
                                        if v010.type is I32:
                                            if ((v1100.aux & (63 & v1100.type.mask)) == 0):
                                                return b.emit(ROTL, v10.type, [v10, v01])  # (or:i64 (shl x m@(sext n:i32)) (lshr x (sext (sub #c n)))) => (rotl x m) if (eq (and #c 63) 0)
                    v010 = v01.args[0]
                    if v010.op is SUB:
                        v0100 = v010.args[0]
                        if v0100.op is CONST:
                            v0101 = v010.args[1]
                            if v0101 is v110:
                                v00 = v0.args[0]
                                v10 = v1.args[0]
                                if v00 is v10:
                                    if v.type is I64:
                                        if v110.type is I32:
                                            if ((v0100.aux & (63 & v0100.type.mask)) == 0):
                                                return b.emit(ROTL, v10.type, [v10, v01])  # (or:i64 (lshr x (sext n:i32)) (shl x m@(sext (sub #c n)))) => (rotl x m) if (eq (and #c 63) 0)
    elif v1.op is SHL:
        if v0.op is LSHR:
            v11 = v1.args[1]
            if v11.op is CONST:
                v01 = v0.args[1]
                if v01.op is CONST:
                    v00 = v0.args[0]
                    v10 = v1.args[0]
                    if v00 is v10:
                        if ((v11.aux | v01.aux) < v11.type.bits):
                            if (((v11.aux + v01.aux) & v11.type.mask) == v11.type.bits):
                                return b.emit(ROTL, v10.type, [v10, v11])  # (or (shl x #a) (lshr x #b)) => (rotl x #a) if (is_count (or #a #b)) (eq (add #a #b) BITS)
            v01 = v0.args[1]
            if v01.op is SUB:
                v010 = v01.args[0]
                if v010.op is CONST:
                    v011 = v01.args[1]
                    if v011 is v11:
                        v00 = v0.args[0]
                        v10 = v1.args[0]
                        if v00 is v10:
                            if ((v010.aux & (v010.type.bits - 1)) == 0):
                                return b.emit(ROTL, v10.type, [v10, v11])  # (or (shl x n) (lshr x (sub #c n))) => (rotl x n) if (eq (and #c TOP) 0)
            if v11.op is SUB:
                v110 = v11.args[0]
                if v110.op is CONST:
                    v111 = v11.args[1]
                    if v01 is v111:
                        v00 = v0.args[0]
                        v10 = v1.args[0]
                        if v00 is v10:
                            if ((v110.aux & (v110.type.bits - 1)) == 0):
                                return b.emit(ROTL, v10.type, [v10, v11])  # (or (lshr x n) (shl x m@(sub #c n))) => (rotl x m) if (eq (and #c TOP) 0)
            elif v11.op is ZEXT:
                if v01.op is ZEXT:
                    v010 = v01.args[0]
                    if v010.op is SUB:
                        v0100 = v010.args[0]
                        if v0100.op is CONST:
                            v0101 = v010.args[1]
                            v110 = v11.args[0]
                            if v0101 is v110:
                                v00 = v0.args[0]
                                v10 = v1.args[0]
                                if v00 is v10:
                                    if v.type is I64:
                                        if v110.type is I32:
                                            if ((v0100.aux & (63 & v0100.type.mask)) == 0):
                                                return b.emit(ROTL, v10.type, [v10, v11])  # (or:i64 (shl x m@(zext n:i32)) (lshr x (zext (sub #c n)))) => (rotl x m) if (eq (and #c 63) 0)
                    v110 = v11.args[0]
                    if v110.op is SUB:
                        v1100 = v110.args[0]
                        if v1100.op is CONST:
                            v1101 = v110.args[1]
                            if v010 is v1101:
                                v00 = v0.args[0]
                                v10 = v1.args[0]
                                if v00 is v10:
                                    if v.type is I64:
                                        if v010.type is I32:
                                            if ((v1100.aux & (63 & v1100.type.mask)) == 0):
                                                return b.emit(ROTL, v10.type, [v10, v11])  # (or:i64 (lshr x (zext n:i32)) (shl x m@(zext (sub #c n)))) => (rotl x m) if (eq (and #c 63) 0)
            elif v11.op is SEXT:
                if v01.op is SEXT:
                    v010 = v01.args[0]
                    if v010.op is SUB:
                        v0100 = v010.args[0]
                        if v0100.op is CONST:
                            v0101 = v010.args[1]
                            v110 = v11.args[0]
                            if v0101 is v110:
                                v00 = v0.args[0]
                                v10 = v1.args[0]
                                if v00 is v10:
                                    if v.type is I64:
                                        if v110.type is I32:
                                            if ((v0100.aux & (63 & v0100.type.mask)) == 0):
                                                return b.emit(ROTL, v10.type, [v10, v11])  # (or:i64 (shl x m@(sext n:i32)) (lshr x (sext (sub #c n)))) => (rotl x m) if (eq (and #c 63) 0)
                    v110 = v11.args[0]
                    if v110.op is SUB:
                        v1100 = v110.args[0]
                        if v1100.op is CONST:
                            v1101 = v110.args[1]
                            if v010 is v1101:
                                v00 = v0.args[0]
                                v10 = v1.args[0]
                                if v00 is v10:
                                    if v.type is I64:
                                        if v010.type is I32:
                                            if ((v1100.aux & (63 & v1100.type.mask)) == 0):
                                                return b.emit(ROTL, v10.type, [v10, v11])  # (or:i64 (lshr x (sext n:i32)) (shl x m@(sext (sub #c n)))) => (rotl x m) if (eq (and #c 63) 0)
    elif v1.op is SLT:
        if v0.op is SLT:
            v10 = v1.args[0]
            if v10.op is CONST:
                v01 = v0.args[1]
                if v01.op is CONST:
                    v00 = v0.args[0]
                    v11 = v1.args[1]
                    if v00 is v11:
                        if v1.has_one_use():
                            if v0.has_one_use():
                                if v00.type.is_int:
                                    if evaluate(SLE, I1, v01.type, [v01.aux, v10.aux], 0):
                                        return b.emit(ULT, I1, [const(v10.type, ((v10.aux - v01.aux) & v10.type.mask)), b.emit(SUB, v11.type, [v11, v01])])  # (or (slt! x:int #a) (slt! #b x)) => (ult (sub #b #a) (sub x #a)) if (sle #a #b)
            v11 = v1.args[1]
            if v11.op is CONST:
                v00 = v0.args[0]
                if v00.op is CONST:
                    v01 = v0.args[1]
                    if v01 is v10:
                        if v1.has_one_use():
                            if v0.has_one_use():
                                if v10.type.is_int:
                                    if evaluate(SLE, I1, v11.type, [v11.aux, v00.aux], 0):
                                        return b.emit(ULT, I1, [const(v00.type, ((v00.aux - v11.aux) & v00.type.mask)), b.emit(SUB, v10.type, [v10, v11])])  # (or (slt! x:int #a) (slt! #b x)) => (ult (sub #b #a) (sub x #a)) if (sle #a #b)
        elif v0.op is EQ:
            v00 = v0.args[0]
            v10 = v1.args[0]
            if v00 is v10:
                v01 = v0.args[1]
                v11 = v1.args[1]
                if v01 is v11:
                    return b.emit(SLE, I1, [v10, v11])  # (or (slt x y) (eq x y)) => (sle x y)
            v11 = v1.args[1]
            if v00 is v11:
                v01 = v0.args[1]
                if v01 is v10:
                    return b.emit(SLE, I1, [v10, v11])  # (or (slt x y) (eq x y)) => (sle x y)
    elif v1.op is ULT:
        if v0.op is ULT:
            v10 = v1.args[0]
            if v10.op is CONST:
                v01 = v0.args[1]
                if v01.op is CONST:
                    v00 = v0.args[0]
                    v11 = v1.args[1]
                    if v00 is v11:
                        if v1.has_one_use():
                            if v0.has_one_use():
                                if v00.type.is_int:
                                    if (v01.aux <= v10.aux):
                                        return b.emit(ULT, I1, [const(v10.type, ((v10.aux - v01.aux) & v10.type.mask)), b.emit(SUB, v11.type, [v11, v01])])  # (or (ult! x:int #a) (ult! #b x)) => (ult (sub #b #a) (sub x #a)) if (ule #a #b)
            v11 = v1.args[1]
            if v11.op is CONST:
                v00 = v0.args[0]
                if v00.op is CONST:
                    v01 = v0.args[1]
                    if v01 is v10:
                        if v1.has_one_use():
                            if v0.has_one_use():
                                if v10.type.is_int:
                                    if (v11.aux <= v00.aux):
                                        return b.emit(ULT, I1, [const(v00.type, ((v00.aux - v11.aux) & v00.type.mask)), b.emit(SUB, v10.type, [v10, v11])])  # (or (ult! x:int #a) (ult! #b x)) => (ult (sub #b #a) (sub x #a)) if (ule #a #b)
        elif v0.op is EQ:
            v00 = v0.args[0]
            v10 = v1.args[0]
            if v00 is v10:
                v01 = v0.args[1]
                v11 = v1.args[1]
                if v01 is v11:
                    return b.emit(ULE, I1, [v10, v11])  # (or (ult x y) (eq x y)) => (ule x y)
            v11 = v1.args[1]
            if v00 is v11:
                v01 = v0.args[1]
                if v01 is v10:
                    return b.emit(ULE, I1, [v10, v11])  # (or (ult x y) (eq x y)) => (ule x y)
    elif v1.op is EQ:
        if v0.op is EQ:
            v11 = v1.args[1]
            if v11.op is CONST:
                v01 = v0.args[1]
                if v01.op is CONST:
                    v00 = v0.args[0]
                    v10 = v1.args[0]
                    if v00 is v10:
                        if v1.has_one_use():
                            if v0.has_one_use():
                                if v00.type.is_int:
                                    if (evaluate(POPCOUNT, v01.type, v01.type, [(v01.aux ^ v11.aux)], 0) == 1):
                                        return b.emit(EQ, I1, [b.emit(OR, v10.type, [v10, const(v01.type, (v01.aux ^ v11.aux))]), const(v01.type, (v01.aux | v11.aux))])  # (or (eq! x:int #a) (eq! x #b)) => (eq (or x (xor #a #b)) (or #a #b)) if (power_of_two (xor #a #b))
                                if v10.type.is_int:
                                    if (evaluate(POPCOUNT, v11.type, v11.type, [(v11.aux ^ v01.aux)], 0) == 1):
                                        return b.emit(EQ, I1, [b.emit(OR, v10.type, [v10, const(v11.type, (v11.aux ^ v01.aux))]), const(v11.type, (v11.aux | v01.aux))])  # (or (eq! x:int #a) (eq! x #b)) => (eq (or x (xor #a #b)) (or #a #b)) if (power_of_two (xor #a #b))
                                if v00.type.is_int:
                                    if (((v01.aux + 1) & v01.type.mask) == v11.aux):
                                        return b.emit(ULE, I1, [b.emit(SUB, v10.type, [v10, v01]), const(v10.type, 1)])  # (or (eq! x:int #a) (eq! x #b)) => (ule (sub x #a) 1) if (eq (add #a 1) #b)
                                if v10.type.is_int:
                                    if (((v11.aux + 1) & v11.type.mask) == v01.aux):
                                        return b.emit(ULE, I1, [b.emit(SUB, v10.type, [v10, v11]), const(v10.type, 1)])  # (or (eq! x:int #a) (eq! x #b)) => (ule (sub x #a) 1) if (eq (add #a 1) #b)
        elif v0.op is SLT:
            v00 = v0.args[0]
            v10 = v1.args[0]
            if v00 is v10:
                v01 = v0.args[1]
                v11 = v1.args[1]
                if v01 is v11:
                    return b.emit(SLE, I1, [v10, v11])  # (or (slt x y) (eq x y)) => (sle x y)
            v11 = v1.args[1]
            if v00 is v11:
                v01 = v0.args[1]
                if v01 is v10:
                    return b.emit(SLE, I1, [v11, v10])  # (or (slt x y) (eq x y)) => (sle x y)
        elif v0.op is ULT:
            v00 = v0.args[0]
            v10 = v1.args[0]
            if v00 is v10:
                v01 = v0.args[1]
                v11 = v1.args[1]
                if v01 is v11:
                    return b.emit(ULE, I1, [v10, v11])  # (or (ult x y) (eq x y)) => (ule x y)
            v11 = v1.args[1]
            if v00 is v11:
                v01 = v0.args[1]
                if v01 is v10:
                    return b.emit(ULE, I1, [v11, v10])  # (or (ult x y) (eq x y)) => (ule x y)
    elif v1.op is NE:
        if v0.op is NE:
            v11 = v1.args[1]
            if v11.op is CONST:
                v01 = v0.args[1]
                if v01.op is CONST:
                    if v01.aux == 0:
                        if v11.aux == 0:
                            if v1.has_one_use():
                                if v0.has_one_use():
                                    v00 = v0.args[0]
                                    v10 = v1.args[0]
                                    if v00.type is v10.type:
                                        if v00.type.is_int:
                                            return b.emit(NE, I1, [b.emit(OR, v00.type, [v00, v10]), const(v00.type, 0)])  # (or (ne! x:T:int 0) (ne! y:T 0)) => (ne (or x y) 0)
                                    if v10.type.is_int:
                                        if v00.type is v10.type:
                                            return b.emit(NE, I1, [b.emit(OR, v10.type, [v10, v00]), const(v10.type, 0)])  # (or (ne! x:T:int 0) (ne! y:T 0)) => (ne (or x y) 0)
    return None


def _xor(v: Value, b: Builder) -> Value | None:
    v0 = v.args[0]
    v1 = v.args[1]
    if v0 is v1:
        return const(v.type, 0)  # (xor x x) => 0
    if v1.op is CONST:
        if v1.aux == 0:
            return v0  # (xor x 0) => x
        if v0.op is XOR:
            v01 = v0.args[1]
            if v01.op is CONST:
                v00 = v0.args[0]
                return b.emit(XOR, v00.type, [v00, const(v01.type, (v01.aux ^ v1.aux))])  # (xor (xor x #a) #b) => (xor x (xor #a #b))
            v00 = v0.args[0]
            if v00.op is XOR:
                v001 = v00.args[1]
                if v001.op is CONST:
                    if v0.has_one_use():
                        if v00.has_one_use():
                            v000 = v00.args[0]
                            return b.emit(XOR, v000.type, [b.emit(XOR, v000.type, [v000, v01]), const(v001.type, (v001.aux ^ v1.aux))])  # (xor (xor! (xor! x #a) y) #b) => (xor (xor x y) (xor #a #b))
            if v01.op is XOR:
                v011 = v01.args[1]
                if v011.op is CONST:
                    if v0.has_one_use():
                        if v01.has_one_use():
                            v010 = v01.args[0]
                            return b.emit(XOR, v010.type, [b.emit(XOR, v010.type, [v010, v00]), const(v011.type, (v011.aux ^ v1.aux))])  # (xor (xor! (xor! x #a) y) #b) => (xor (xor x y) (xor #a #b))
        elif v0.op is ADD:
            v01 = v0.args[1]
            if v01.op is CONST:
                if v1.aux == v1.type.mask:
                    if v0.has_one_use():
                        v00 = v0.args[0]
                        return b.emit(SUB, v01.type, [const(v01.type, (v01.aux ^ v01.type.mask)), v00])  # (not (add! x #c)) => (sub (not #c) x)
        elif v0.op is SUB:
            v00 = v0.args[0]
            if v00.op is CONST:
                if v1.aux == v1.type.mask:
                    if v0.has_one_use():
                        v01 = v0.args[1]
                        return b.emit(ADD, v01.type, [v01, const(v00.type, (v00.aux ^ v00.type.mask))])  # (not (sub! #c x)) => (add x (not #c))
        elif v0.op is ZEXT:
            if v1.aux == 1:
                v00 = v0.args[0]
                if v00.type is I1:
                    return b.emit(ZEXT, v.type, [b.emit(XOR, v00.type, [v00, const(v00.type, v00.type.mask)])])  # (xor (zext x:i1) 1) => (zext (not x))
        elif v0.op is EQ:
            if v1.aux == v1.type.mask:
                v00 = v0.args[0]
                v01 = v0.args[1]
                return b.emit(NE, I1, [v00, v01])  # (not (eq x y)) => (ne x y)
        elif v0.op is NE:
            if v1.aux == v1.type.mask:
                v00 = v0.args[0]
                v01 = v0.args[1]
                return b.emit(EQ, I1, [v00, v01])  # (not (ne x y)) => (eq x y)
        elif v0.op is FEQ:
            if v1.aux == v1.type.mask:
                v00 = v0.args[0]
                v01 = v0.args[1]
                return b.emit(FNE, I1, [v00, v01])  # (not (feq x y)) => (fne x y)
        elif v0.op is FNE:
            if v1.aux == v1.type.mask:
                v00 = v0.args[0]
                v01 = v0.args[1]
                return b.emit(FEQ, I1, [v00, v01])  # (not (fne x y)) => (feq x y)
        elif v0.op is SLT:
            if v1.aux == v1.type.mask:
                v01 = v0.args[1]
                v00 = v0.args[0]
                return b.emit(SLE, I1, [v01, v00])  # (not (slt x y)) => (sle y x)
        elif v0.op is SLE:
            if v1.aux == v1.type.mask:
                v01 = v0.args[1]
                v00 = v0.args[0]
                return b.emit(SLT, I1, [v01, v00])  # (not (sle x y)) => (slt y x)
        elif v0.op is ULT:
            if v1.aux == v1.type.mask:
                v01 = v0.args[1]
                v00 = v0.args[0]
                return b.emit(ULE, I1, [v01, v00])  # (not (ult x y)) => (ule y x)
        elif v0.op is ULE:
            if v1.aux == v1.type.mask:
                v01 = v0.args[1]
                v00 = v0.args[0]
                return b.emit(ULT, I1, [v01, v00])  # (not (ule x y)) => (ult y x)
    elif v1.op is XOR:
        v11 = v1.args[1]
        if v11.op is CONST:
            v10 = v1.args[0]
            if v0 is v10:
                if v11.aux == v11.type.mask:
                    return const(v.type, v.type.mask)  # (xor x (not x)) => -1
    if v0.op is XOR:
        v01 = v0.args[1]
        if v01.op is CONST:
            v00 = v0.args[0]
            if v00 is v1:
                if v01.aux == v01.type.mask:
                    return const(v.type, v.type.mask)  # (xor x (not x)) => -1
    if v1.op is XOR:
        v10 = v1.args[0]
        if v0 is v10:
            v11 = v1.args[1]
            return v11  # (xor x (xor x y)) => y
        v11 = v1.args[1]
        if v0 is v11:
            return v10  # (xor x (xor x y)) => y
    if v0.op is XOR:
        v00 = v0.args[0]
        if v00 is v1:
            v01 = v0.args[1]
            return v01  # (xor x (xor x y)) => y
        v01 = v0.args[1]
        if v01 is v1:
            return v00  # (xor x (xor x y)) => y
    if v1.op is XOR:
        if v0.op is XOR:
            v00 = v0.args[0]
            v10 = v1.args[0]
            if v00 is v10:
                v01 = v0.args[1]
                v11 = v1.args[1]
                return b.emit(XOR, v01.type, [v01, v11])  # (xor (xor x y) (xor x z)) => (xor y z)
            v11 = v1.args[1]
            if v00 is v11:
                v01 = v0.args[1]
                return b.emit(XOR, v01.type, [v01, v10])  # (xor (xor x y) (xor x z)) => (xor y z)
            v01 = v0.args[1]
            if v01 is v10:
                return b.emit(XOR, v00.type, [v00, v11])  # (xor (xor x y) (xor x z)) => (xor y z)
            if v01 is v11:
                return b.emit(XOR, v00.type, [v00, v10])  # (xor (xor x y) (xor x z)) => (xor y z)
    elif v1.op is AND:
        if v0.op is AND:
            v00 = v0.args[0]
            v10 = v1.args[0]
            if v00 is v10:
                if v1.has_one_use():
                    if v0.has_one_use():
                        v01 = v0.args[1]
                        v11 = v1.args[1]
                        return b.emit(AND, v10.type, [v10, b.emit(XOR, v01.type, [v01, v11])])  # (xor (and! x y) (and! x z)) => (and x (xor y z))
            v11 = v1.args[1]
            if v00 is v11:
                if v1.has_one_use():
                    if v0.has_one_use():
                        v01 = v0.args[1]
                        return b.emit(AND, v11.type, [v11, b.emit(XOR, v01.type, [v01, v10])])  # (xor (and! x y) (and! x z)) => (and x (xor y z))
            v01 = v0.args[1]
            if v01 is v10:
                if v1.has_one_use():
                    if v0.has_one_use():
                        return b.emit(AND, v10.type, [v10, b.emit(XOR, v00.type, [v00, v11])])  # (xor (and! x y) (and! x z)) => (and x (xor y z))
            if v01 is v11:
                if v1.has_one_use():
                    if v0.has_one_use():
                        return b.emit(AND, v11.type, [v11, b.emit(XOR, v00.type, [v00, v10])])  # (xor (and! x y) (and! x z)) => (and x (xor y z))
    elif v1.op is ZEXT:
        if v0.op is ZEXT:
            if v1.has_one_use():
                if v0.has_one_use():
                    v00 = v0.args[0]
                    v10 = v1.args[0]
                    if v00.type is v10.type:
                        return b.emit(ZEXT, v.type, [b.emit(XOR, v00.type, [v00, v10])])  # (xor (zext! x:T) (zext! y:T)) => (zext (xor x y))
    elif v1.op is SEXT:
        if v0.op is SEXT:
            if v1.has_one_use():
                if v0.has_one_use():
                    v00 = v0.args[0]
                    v10 = v1.args[0]
                    if v00.type is v10.type:
                        return b.emit(SEXT, v.type, [b.emit(XOR, v00.type, [v00, v10])])  # (xor (sext! x:T) (sext! y:T)) => (sext (xor x y))
    elif v1.op is LSHR:
        if v0.op is SHL:
            v11 = v1.args[1]
            if v11.op is CONST:
                v01 = v0.args[1]
                if v01.op is CONST:
                    v00 = v0.args[0]
                    v10 = v1.args[0]
                    if v00 is v10:
                        if ((v01.aux | v11.aux) < v01.type.bits):
                            if (((v01.aux + v11.aux) & v01.type.mask) == v01.type.bits):
                                return b.emit(ROTL, v10.type, [v10, v01])  # (xor (shl x #a) (lshr x #b)) => (rotl x #a) if (is_count (or #a #b)) (eq (add #a #b) BITS)
    elif v1.op is SHL:
        if v0.op is LSHR:
            v11 = v1.args[1]
            if v11.op is CONST:
                v01 = v0.args[1]
                if v01.op is CONST:
                    v00 = v0.args[0]
                    v10 = v1.args[0]
                    if v00 is v10:
                        if ((v11.aux | v01.aux) < v11.type.bits):
                            if (((v11.aux + v01.aux) & v11.type.mask) == v11.type.bits):
                                return b.emit(ROTL, v10.type, [v10, v11])  # (xor (shl x #a) (lshr x #b)) => (rotl x #a) if (is_count (or #a #b)) (eq (add #a #b) BITS)
    return None


def _lshr(v: Value, b: Builder) -> Value | None:
    v1 = v.args[1]
    if v1.op is CONST:
        v0 = v.args[0]
        if not possible_ones(v0) & ~((evaluate(SHL, v1.type, v1.type, [1, v1.aux], 0) + v1.type.mask) & v1.type.mask):
            return const(v.type, 0)  # (lshr x #c) => 0 if (within x (low_bits #c))
        if v0.op is OR:
            v01 = v0.args[1]
            if not possible_ones(v01) & ~((evaluate(SHL, v1.type, v1.type, [1, v1.aux], 0) + v1.type.mask) & v1.type.mask):
                v00 = v0.args[0]
                return b.emit(LSHR, v00.type, [v00, v1])  # (lshr (or x y) #c) => (lshr x #c) if (within y (low_bits #c))
            v00 = v0.args[0]
            if not possible_ones(v00) & ~((evaluate(SHL, v1.type, v1.type, [1, v1.aux], 0) + v1.type.mask) & v1.type.mask):
                return b.emit(LSHR, v01.type, [v01, v1])  # (lshr (or x y) #c) => (lshr x #c) if (within y (low_bits #c))
        elif v0.op is AND:
            v01 = v0.args[1]
            if v01.op is CONST:
                if v0.has_one_use():
                    v00 = v0.args[0]
                    return b.emit(AND, v00.type, [b.emit(LSHR, v00.type, [v00, v1]), const(v01.type, evaluate(LSHR, v01.type, v01.type, [v01.aux, v1.aux], 0))])  # (lshr (and! x #m) #c) => (and (lshr x #c) (lshr #m #c))
        if v1.aux == 0:
            return v0  # (lshr x 0) => x
    v0 = v.args[0]
    if v0.op is CONST:
        if v0.aux == 0:
            return const(v.type, 0)  # (lshr 0 _) => 0
    if v1.op is CONST:
        if (v1.type.bits <= v1.aux):
            return b.emit(LSHR, v0.type, [v0, const(v1.type, (v1.aux & (v1.type.bits - 1)))])  # (lshr x #c) => (lshr x (and #c TOP)) if (ule BITS #c)
        if v0.op is LSHR:
            v01 = v0.args[1]
            if v01.op is CONST:
                if ((v01.aux | v1.aux) < v01.type.bits):
                    if (((v01.aux + v1.aux) & v01.type.mask) < v01.type.bits):
                        v00 = v0.args[0]
                        return b.emit(LSHR, v00.type, [v00, const(v01.type, ((v01.aux + v1.aux) & v01.type.mask))])  # (lshr (lshr x #a) #b) => (lshr x (add #a #b)) if (is_count (or #a #b)) (is_count (add #a #b))
        elif v0.op is SHL:
            v01 = v0.args[1]
            if v01.op is CONST:
                if v01 is v1:
                    v00 = v0.args[0]
                    return b.emit(AND, v00.type, [v00, const(v1.type, evaluate(LSHR, v1.type, v1.type, [v1.type.mask, v1.aux], 0))])  # (lshr (shl x #c) #c) => (and x (lshr -1 #c))
                if v0.has_one_use():
                    if (v01.aux < v1.aux):
                        if (v1.aux < v1.type.bits):
                            v00 = v0.args[0]
                            return b.emit(AND, v00.type, [b.emit(LSHR, v00.type, [v00, const(v1.type, ((v1.aux - v01.aux) & v1.type.mask))]), const(v1.type, evaluate(LSHR, v1.type, v1.type, [v1.type.mask, v1.aux], 0))])  # (lshr (shl! x #a) #b) => (and (lshr x (sub #b #a)) (lshr -1 #b)) if (ult #a #b) (is_count #b)
        elif v0.op is ASHR:
            if v1.aux == (v1.type.bits - 1):
                v00 = v0.args[0]
                return b.emit(LSHR, v00.type, [v00, const(v00.type, (v00.type.bits - 1))])  # (lshr (ashr x _) TOP) => (lshr x TOP)
    elif v1.op is AND:
        v11 = v1.args[1]
        if v11.op is CONST:
            if ((v11.aux & (v11.type.bits - 1)) == (v11.type.bits - 1)):
                v10 = v1.args[0]
                return b.emit(LSHR, v0.type, [v0, v10])  # (lshr x (and y #m)) => (lshr x y) if (eq (and #m TOP) TOP)
    elif v1.op is ZEXT:
        v10 = v1.args[0]
        if v10.op is AND:
            v101 = v10.args[1]
            if v101.op is CONST:
                if v1.has_one_use():
                    if ((v101.aux & (v.type.bits - 1)) == (v.type.bits - 1)):
                        v100 = v10.args[0]
                        return b.emit(LSHR, v0.type, [v0, b.emit(ZEXT, v0.type, [v100])])  # (lshr:T x (zext! (and y #m))) => (lshr x (zext y)) if (eq (and (zext:T #m) TOP) TOP)
    return None


def _shl(v: Value, b: Builder) -> Value | None:
    v1 = v.args[1]
    if v1.op is CONST:
        v0 = v.args[0]
        if v0.op is OR:
            v01 = v0.args[1]
            if not possible_ones(v01) & ~(evaluate(LSHR, v1.type, v1.type, [v1.type.mask, v1.aux], 0) ^ v1.type.mask):
                v00 = v0.args[0]
                return b.emit(SHL, v00.type, [v00, v1])  # (shl (or x y) #c) => (shl x #c) if (within y (not (lshr -1 #c)))
            v00 = v0.args[0]
            if not possible_ones(v00) & ~(evaluate(LSHR, v1.type, v1.type, [v1.type.mask, v1.aux], 0) ^ v1.type.mask):
                return b.emit(SHL, v01.type, [v01, v1])  # (shl (or x y) #c) => (shl x #c) if (within y (not (lshr -1 #c)))
        if v1.aux == 0:
            return v0  # (shl x 0) => x
    v0 = v.args[0]
    if v0.op is CONST:
        if v0.aux == 0:
            return const(v.type, 0)  # (shl 0 _) => 0
    if v1.op is CONST:
        if (v1.type.bits <= v1.aux):
            return b.emit(SHL, v0.type, [v0, const(v1.type, (v1.aux & (v1.type.bits - 1)))])  # (shl x #c) => (shl x (and #c TOP)) if (ule BITS #c)
        if v0.op is SHL:
            v01 = v0.args[1]
            if v01.op is CONST:
                if v.flags & NSW:
                    if v0.flags & NSW:
                        if ((v01.aux | v1.aux) < v01.type.bits):
                            if (((v01.aux + v1.aux) & v01.type.mask) < v01.type.bits):
                                v00 = v0.args[0]
                                return b.emit(SHL, v00.type, [v00, const(v01.type, ((v01.aux + v1.aux) & v01.type.mask))], None, NSW)  # (shl.nsw (shl.nsw x #a) #b) => (shl.nsw x (add #a #b)) if (is_count (or #a #b)) (is_count (add #a #b))
                if ((v01.aux | v1.aux) < v01.type.bits):
                    if (((v01.aux + v1.aux) & v01.type.mask) < v01.type.bits):
                        v00 = v0.args[0]
                        return b.emit(SHL, v00.type, [v00, const(v01.type, ((v01.aux + v1.aux) & v01.type.mask))])  # (shl (shl x #a) #b) => (shl x (add #a #b)) if (is_count (or #a #b)) (is_count (add #a #b))
        elif v0.op is MUL:
            v01 = v0.args[1]
            if v01.op is CONST:
                if v.flags & NSW:
                    if v0.flags & NSW:
                        if v0.has_one_use():
                            if is_defined(SHL, v01.type, v01.type, [v01.aux, v1.aux], NSW):
                                v00 = v0.args[0]
                                return b.emit(MUL, v00.type, [v00, const(v01.type, evaluate(SHL, v01.type, v01.type, [v01.aux, v1.aux], 0))], None, NSW)  # (shl.nsw (mul.nsw! x #a) #b) => (mul.nsw x (shl #a #b)) if (defined (shl.nsw #a #b))
                if v0.has_one_use():
                    v00 = v0.args[0]
                    return b.emit(MUL, v00.type, [v00, const(v01.type, evaluate(SHL, v01.type, v01.type, [v01.aux, v1.aux], 0))])  # (shl (mul! x #a) #b) => (mul x (shl #a #b))
        elif v0.op is LSHR:
            v01 = v0.args[1]
            if v01.op is CONST:
                if v01 is v1:
                    if v0.has_one_use():
                        v00 = v0.args[0]
                        return b.emit(AND, v00.type, [v00, const(v1.type, evaluate(SHL, v1.type, v1.type, [v1.type.mask, v1.aux], 0))])  # (shl (lshr! x #c) #c) => (and x (shl -1 #c))
        elif v0.op is ASHR:
            v01 = v0.args[1]
            if v01.op is CONST:
                if v01 is v1:
                    if v0.has_one_use():
                        v00 = v0.args[0]
                        return b.emit(AND, v00.type, [v00, const(v1.type, evaluate(SHL, v1.type, v1.type, [v1.type.mask, v1.aux], 0))])  # (shl (ashr! x #c) #c) => (and x (shl -1 #c))
    elif v1.op is AND:
        v11 = v1.args[1]
        if v11.op is CONST:
            if ((v11.aux & (v11.type.bits - 1)) == (v11.type.bits - 1)):
                v10 = v1.args[0]
                return b.emit(SHL, v0.type, [v0, v10])  # (shl x (and y #m)) => (shl x y) if (eq (and #m TOP) TOP)
    elif v1.op is ZEXT:
        v10 = v1.args[0]
        if v10.op is AND:
            v101 = v10.args[1]
            if v101.op is CONST:
                if v1.has_one_use():
                    if ((v101.aux & (v.type.bits - 1)) == (v.type.bits - 1)):
                        v100 = v10.args[0]
                        return b.emit(SHL, v0.type, [v0, b.emit(ZEXT, v0.type, [v100])])  # (shl:T x (zext! (and y #m))) => (shl x (zext y)) if (eq (and (zext:T #m) TOP) TOP)
    return None


def _ashr(v: Value, b: Builder) -> Value | None:
    v1 = v.args[1]
    if v1.op is CONST:
        if v1.aux == 0:
            v0 = v.args[0]
            return v0  # (ashr x 0) => x
    v0 = v.args[0]
    if v0.op is CONST:
        if v0.aux == 0:
            return const(v.type, 0)  # (ashr 0 _) => 0
    if v1.op is CONST:
        if (v1.type.bits <= v1.aux):
            return b.emit(ASHR, v0.type, [v0, const(v1.type, (v1.aux & (v1.type.bits - 1)))])  # (ashr x #c) => (ashr x (and #c TOP)) if (ule BITS #c)
        if v0.op is ASHR:
            v01 = v0.args[1]
            if v01.op is CONST:
                if ((v01.aux | v1.aux) < v01.type.bits):
                    v00 = v0.args[0]
                    return b.emit(ASHR, v00.type, [v00, const(v01.type, evaluate(UMIN, v01.type, v01.type, [((v01.aux + v1.aux) & v01.type.mask), (v01.type.bits - 1)], 0))])  # (ashr (ashr x #a) #b) => (ashr x (umin (add #a #b) TOP)) if (is_count (or #a #b))
    elif v1.op is AND:
        v11 = v1.args[1]
        if v11.op is CONST:
            if ((v11.aux & (v11.type.bits - 1)) == (v11.type.bits - 1)):
                v10 = v1.args[0]
                return b.emit(ASHR, v0.type, [v0, v10])  # (ashr x (and y #m)) => (ashr x y) if (eq (and #m TOP) TOP)
    if v0.op is SHL:
        v01 = v0.args[1]
        if v01 is v1:
            if v0.flags & NSW:
                v00 = v0.args[0]
                return v00  # (ashr (shl.nsw x y) y) => x
    if v1.op is CONST:
        if v0.op is SHL:
            v01 = v0.args[1]
            if v01.op is CONST:
                v00 = v0.args[0]
                if v00.op is ZEXT:
                    if v01 is v1:
                        v000 = v00.args[0]
                        if (v1.aux == ((v1.type.bits - (v000.type.bits & v1.type.mask)) & v1.type.mask)):
                            return b.emit(SEXT, v.type, [v000])  # (ashr (shl (zext x) #c) #c) => (sext x) if (eq #c (sub BITS (bits x)))
                elif v00.op is SEXT:
                    if v01 is v1:
                        v000 = v00.args[0]
                        if (v1.aux == ((v1.type.bits - (v000.type.bits & v1.type.mask)) & v1.type.mask)):
                            return b.emit(SEXT, v.type, [v000])  # (ashr (shl (sext x) #c) #c) => (sext x) if (eq #c (sub BITS (bits x)))
    if v.flags & IN_RANGE:
        if not possible_ones(v0) & ~(v0.type.mask >> 1):
            return b.emit(LSHR, v0.type, [v0, v1], None, IN_RANGE)  # (ashr.inrange x y) => (lshr.inrange x y) if (nonnegative x)
    if not possible_ones(v0) & ~(v0.type.mask >> 1):
        return b.emit(LSHR, v0.type, [v0, v1])  # (ashr x y) => (lshr x y) if (nonnegative x)
    return None


def _rotl(v: Value, b: Builder) -> Value | None:
    v1 = v.args[1]
    if v1.op is CONST:
        if v1.aux == 0:
            v0 = v.args[0]
            return v0  # (rotl x 0) => x
    v0 = v.args[0]
    if v0.op is CONST:
        if v0.aux == 0:
            return const(v.type, 0)  # (rotl 0 _) => 0
    if v1.op is CONST:
        if (v1.type.bits <= v1.aux):
            return b.emit(ROTL, v0.type, [v0, const(v1.type, (v1.aux & (v1.type.bits - 1)))])  # (rotl x #c) => (rotl x (and #c TOP)) if (ule BITS #c)
        if v0.op is ROTL:
            v01 = v0.args[1]
            if v01.op is CONST:
                v00 = v0.args[0]
                return b.emit(ROTL, v00.type, [v00, const(v01.type, ((v01.aux + v1.aux) & v01.type.mask))])  # (rotl (rotl x #a) #b) => (rotl x (add #a #b))
    elif v1.op is AND:
        v11 = v1.args[1]
        if v11.op is CONST:
            if ((v11.aux & (v11.type.bits - 1)) == (v11.type.bits - 1)):
                v10 = v1.args[0]
                return b.emit(ROTL, v0.type, [v0, v10])  # (rotl x (and y #m)) => (rotl x y) if (eq (and #m TOP) TOP)
    return None


def _bswap(v: Value, b: Builder) -> Value | None:
    v0 = v.args[0]
    if v0.op is BSWAP:
        v00 = v0.args[0]
        return v00  # (bswap (bswap x)) => x
    return None


def _zext(v: Value, b: Builder) -> Value | None:
    v0 = v.args[0]
    if v0.op is ZEXT:
        v00 = v0.args[0]
        return b.emit(ZEXT, v.type, [v00])  # (zext (zext x)) => (zext x)
    elif v0.op is TRUNC:
        v00 = v0.args[0]
        if v00.type is v.type:
            if not possible_ones(v00) & ~(v0.type.mask & v00.type.mask):
                return v00  # (zext:T t@(trunc x:T)) => x if (within x (ones t))
        if v0.has_one_use():
            if v0.type is I8 or v0.type is I16:
                if v00.type is v.type:
                    return b.emit(AND, v00.type, [v00, const(v00.type, (v0.type.mask & v00.type.mask))])  # (zext:T t@(trunc!:i8/i16 x:T)) => (and x (ones t))
    return None


def _sext(v: Value, b: Builder) -> Value | None:
    v0 = v.args[0]
    if v0.op is ZEXT:
        v00 = v0.args[0]
        return b.emit(ZEXT, v.type, [v00])  # (sext (zext x)) => (zext x)
    elif v0.op is SEXT:
        v00 = v0.args[0]
        return b.emit(SEXT, v.type, [v00])  # (sext (sext x)) => (sext x)
    elif v0.op is ADD:
        v01 = v0.args[1]
        if v01.op is CONST:
            if v.type is I64:
                if v0.flags & NSW:
                    v00 = v0.args[0]
                    return b.emit(ADD, v.type, [b.emit(SEXT, v.type, [v00]), const(v.type, evaluate(SEXT, v.type, v01.type, [v01.aux], 0))], None, NSW)  # (sext:i64 (add.nsw x #c)) => (add.nsw (sext x) (sext #c))
    elif v0.op is SUB:
        v00 = v0.args[0]
        if v00.op is CONST:
            if v.type is I64:
                if v0.flags & NSW:
                    if v0.has_one_use():
                        v01 = v0.args[1]
                        return b.emit(SUB, v.type, [const(v.type, evaluate(SEXT, v.type, v00.type, [v00.aux], 0)), b.emit(SEXT, v.type, [v01])], None, NSW)  # (sext:i64 (sub.nsw! #c x)) => (sub.nsw (sext #c) (sext x))
    elif v0.op is MUL:
        v01 = v0.args[1]
        if v01.op is CONST:
            if v.type is I64:
                if v0.flags & NSW:
                    if v0.has_one_use():
                        v00 = v0.args[0]
                        return b.emit(MUL, v.type, [b.emit(SEXT, v.type, [v00]), const(v.type, evaluate(SEXT, v.type, v01.type, [v01.aux], 0))], None, NSW)  # (sext:i64 (mul.nsw! x #c)) => (mul.nsw (sext x) (sext #c))
    elif v0.op is SHL:
        v01 = v0.args[1]
        if v01.op is CONST:
            if v.type is I64:
                if v0.flags & NSW:
                    if v0.has_one_use():
                        if (v01.aux < v01.type.bits):
                            v00 = v0.args[0]
                            return b.emit(SHL, v.type, [b.emit(SEXT, v.type, [v00]), const(v.type, v01.aux)], None, NSW)  # (sext:i64 (shl.nsw! x #c)) => (shl.nsw (sext x) (zext #c)) if (is_count #c)
    if not possible_ones(v0) & ~(v0.type.mask >> 1):
        return b.emit(ZEXT, v.type, [v0])  # (sext x) => (zext x) if (nonnegative x)
    return None


def _trunc(v: Value, b: Builder) -> Value | None:
    v0 = v.args[0]
    if v0.op is TRUNC:
        v00 = v0.args[0]
        return b.emit(TRUNC, v.type, [v00])  # (trunc (trunc x)) => (trunc x)
    elif v0.op is ZEXT:
        v00 = v0.args[0]
        if v00.type is v.type:
            return v00  # (trunc:T (zext x:T)) => x
        if ((v00.type.bits & I64.mask) < (v.type.bits & I64.mask)):
            return b.emit(ZEXT, v.type, [v00])  # t@(trunc (zext x)) => (zext x) if (narrower x t)
        if ((v.type.bits & I64.mask) < (v00.type.bits & I64.mask)):
            return b.emit(TRUNC, v.type, [v00])  # t@(trunc (zext x)) => (trunc x) if (narrower t x)
    elif v0.op is SEXT:
        v00 = v0.args[0]
        if v00.type is v.type:
            return v00  # (trunc:T (sext x:T)) => x
        if ((v00.type.bits & I64.mask) < (v.type.bits & I64.mask)):
            return b.emit(SEXT, v.type, [v00])  # t@(trunc (sext x)) => (sext x) if (narrower x t)
        if ((v.type.bits & I64.mask) < (v00.type.bits & I64.mask)):
            return b.emit(TRUNC, v.type, [v00])  # t@(trunc (sext x)) => (trunc x) if (narrower t x)
    elif v0.op is AND:
        v01 = v0.args[1]
        if v01.op is CONST:
            if ((v01.aux & (v.type.mask & v01.type.mask)) == (v.type.mask & v01.type.mask)):
                v00 = v0.args[0]
                return b.emit(TRUNC, v.type, [v00])  # t@(trunc (and x #m)) => (trunc x) if (eq (and #m (ones t)) (ones t))
            if v0.has_one_use():
                if (1 < (v.type.bits & I64.mask)):
                    v00 = v0.args[0]
                    return b.emit(AND, v.type, [b.emit(TRUNC, v.type, [v00]), const(v.type, (v01.aux & v.type.mask))])  # t@(trunc (and! x #c)) => (and (trunc x) (trunc #c)) if (not_boolean t)
        v00 = v0.args[0]
        if v00.op is ZEXT:
            if v0.has_one_use():
                v000 = v00.args[0]
                if v000.type is v.type:
                    if (1 < (v000.type.bits & I64.mask)):
                        return b.emit(AND, v000.type, [v000, b.emit(TRUNC, v000.type, [v01])])  # (trunc:T (and! (zext x:T) y)) => (and x (trunc y)) if (not_boolean x)
        if v01.op is ZEXT:
            if v0.has_one_use():
                v010 = v01.args[0]
                if v010.type is v.type:
                    if (1 < (v010.type.bits & I64.mask)):
                        return b.emit(AND, v010.type, [v010, b.emit(TRUNC, v010.type, [v00])])  # (trunc:T (and! (zext x:T) y)) => (and x (trunc y)) if (not_boolean x)
        if v00.op is SEXT:
            if v0.has_one_use():
                v000 = v00.args[0]
                if v000.type is v.type:
                    if (1 < (v000.type.bits & I64.mask)):
                        return b.emit(AND, v000.type, [v000, b.emit(TRUNC, v000.type, [v01])])  # (trunc:T (and! (sext x:T) y)) => (and x (trunc y)) if (not_boolean x)
        if v01.op is SEXT:
            if v0.has_one_use():
                v010 = v01.args[0]
                if v010.type is v.type:
                    if (1 < (v010.type.bits & I64.mask)):
                        return b.emit(AND, v010.type, [v010, b.emit(TRUNC, v010.type, [v00])])  # (trunc:T (and! (sext x:T) y)) => (and x (trunc y)) if (not_boolean x)
    elif v0.op is ADD:
        v01 = v0.args[1]
        if v01.op is CONST:
            if v0.has_one_use():
                if (1 < (v.type.bits & I64.mask)):
                    v00 = v0.args[0]
                    return b.emit(ADD, v.type, [b.emit(TRUNC, v.type, [v00]), const(v.type, (v01.aux & v.type.mask))])  # t@(trunc (add! x #c)) => (add (trunc x) (trunc #c)) if (not_boolean t)
        v00 = v0.args[0]
        if v00.op is ZEXT:
            if v0.has_one_use():
                v000 = v00.args[0]
                if v000.type is v.type:
                    if (1 < (v000.type.bits & I64.mask)):
                        return b.emit(ADD, v000.type, [v000, b.emit(TRUNC, v000.type, [v01])])  # (trunc:T (add! (zext x:T) y)) => (add x (trunc y)) if (not_boolean x)
        if v01.op is ZEXT:
            if v0.has_one_use():
                v010 = v01.args[0]
                if v010.type is v.type:
                    if (1 < (v010.type.bits & I64.mask)):
                        return b.emit(ADD, v010.type, [v010, b.emit(TRUNC, v010.type, [v00])])  # (trunc:T (add! (zext x:T) y)) => (add x (trunc y)) if (not_boolean x)
        if v00.op is SEXT:
            if v0.has_one_use():
                v000 = v00.args[0]
                if v000.type is v.type:
                    if (1 < (v000.type.bits & I64.mask)):
                        return b.emit(ADD, v000.type, [v000, b.emit(TRUNC, v000.type, [v01])])  # (trunc:T (add! (sext x:T) y)) => (add x (trunc y)) if (not_boolean x)
        if v01.op is SEXT:
            if v0.has_one_use():
                v010 = v01.args[0]
                if v010.type is v.type:
                    if (1 < (v010.type.bits & I64.mask)):
                        return b.emit(ADD, v010.type, [v010, b.emit(TRUNC, v010.type, [v00])])  # (trunc:T (add! (sext x:T) y)) => (add x (trunc y)) if (not_boolean x)
    elif v0.op is MUL:
        v01 = v0.args[1]
        if v01.op is CONST:
            if v0.has_one_use():
                if (1 < (v.type.bits & I64.mask)):
                    v00 = v0.args[0]
                    return b.emit(MUL, v.type, [b.emit(TRUNC, v.type, [v00]), const(v.type, (v01.aux & v.type.mask))])  # t@(trunc (mul! x #c)) => (mul (trunc x) (trunc #c)) if (not_boolean t)
        v00 = v0.args[0]
        if v00.op is ZEXT:
            if v0.has_one_use():
                v000 = v00.args[0]
                if v000.type is v.type:
                    if (1 < (v000.type.bits & I64.mask)):
                        return b.emit(MUL, v000.type, [v000, b.emit(TRUNC, v000.type, [v01])])  # (trunc:T (mul! (zext x:T) y)) => (mul x (trunc y)) if (not_boolean x)
        if v01.op is ZEXT:
            if v0.has_one_use():
                v010 = v01.args[0]
                if v010.type is v.type:
                    if (1 < (v010.type.bits & I64.mask)):
                        return b.emit(MUL, v010.type, [v010, b.emit(TRUNC, v010.type, [v00])])  # (trunc:T (mul! (zext x:T) y)) => (mul x (trunc y)) if (not_boolean x)
        if v00.op is SEXT:
            if v0.has_one_use():
                v000 = v00.args[0]
                if v000.type is v.type:
                    if (1 < (v000.type.bits & I64.mask)):
                        return b.emit(MUL, v000.type, [v000, b.emit(TRUNC, v000.type, [v01])])  # (trunc:T (mul! (sext x:T) y)) => (mul x (trunc y)) if (not_boolean x)
        if v01.op is SEXT:
            if v0.has_one_use():
                v010 = v01.args[0]
                if v010.type is v.type:
                    if (1 < (v010.type.bits & I64.mask)):
                        return b.emit(MUL, v010.type, [v010, b.emit(TRUNC, v010.type, [v00])])  # (trunc:T (mul! (sext x:T) y)) => (mul x (trunc y)) if (not_boolean x)
    elif v0.op is OR:
        v01 = v0.args[1]
        if v01.op is CONST:
            if v0.has_one_use():
                if (1 < (v.type.bits & I64.mask)):
                    v00 = v0.args[0]
                    return b.emit(OR, v.type, [b.emit(TRUNC, v.type, [v00]), const(v.type, (v01.aux & v.type.mask))])  # t@(trunc (or! x #c)) => (or (trunc x) (trunc #c)) if (not_boolean t)
        v00 = v0.args[0]
        if v00.op is ZEXT:
            if v0.has_one_use():
                v000 = v00.args[0]
                if v000.type is v.type:
                    if (1 < (v000.type.bits & I64.mask)):
                        return b.emit(OR, v000.type, [v000, b.emit(TRUNC, v000.type, [v01])])  # (trunc:T (or! (zext x:T) y)) => (or x (trunc y)) if (not_boolean x)
        if v01.op is ZEXT:
            if v0.has_one_use():
                v010 = v01.args[0]
                if v010.type is v.type:
                    if (1 < (v010.type.bits & I64.mask)):
                        return b.emit(OR, v010.type, [v010, b.emit(TRUNC, v010.type, [v00])])  # (trunc:T (or! (zext x:T) y)) => (or x (trunc y)) if (not_boolean x)
        if v00.op is SEXT:
            if v0.has_one_use():
                v000 = v00.args[0]
                if v000.type is v.type:
                    if (1 < (v000.type.bits & I64.mask)):
                        return b.emit(OR, v000.type, [v000, b.emit(TRUNC, v000.type, [v01])])  # (trunc:T (or! (sext x:T) y)) => (or x (trunc y)) if (not_boolean x)
        if v01.op is SEXT:
            if v0.has_one_use():
                v010 = v01.args[0]
                if v010.type is v.type:
                    if (1 < (v010.type.bits & I64.mask)):
                        return b.emit(OR, v010.type, [v010, b.emit(TRUNC, v010.type, [v00])])  # (trunc:T (or! (sext x:T) y)) => (or x (trunc y)) if (not_boolean x)
    elif v0.op is XOR:
        v01 = v0.args[1]
        if v01.op is CONST:
            if v0.has_one_use():
                if (1 < (v.type.bits & I64.mask)):
                    v00 = v0.args[0]
                    return b.emit(XOR, v.type, [b.emit(TRUNC, v.type, [v00]), const(v.type, (v01.aux & v.type.mask))])  # t@(trunc (xor! x #c)) => (xor (trunc x) (trunc #c)) if (not_boolean t)
        v00 = v0.args[0]
        if v00.op is ZEXT:
            if v0.has_one_use():
                v000 = v00.args[0]
                if v000.type is v.type:
                    if (1 < (v000.type.bits & I64.mask)):
                        return b.emit(XOR, v000.type, [v000, b.emit(TRUNC, v000.type, [v01])])  # (trunc:T (xor! (zext x:T) y)) => (xor x (trunc y)) if (not_boolean x)
        if v01.op is ZEXT:
            if v0.has_one_use():
                v010 = v01.args[0]
                if v010.type is v.type:
                    if (1 < (v010.type.bits & I64.mask)):
                        return b.emit(XOR, v010.type, [v010, b.emit(TRUNC, v010.type, [v00])])  # (trunc:T (xor! (zext x:T) y)) => (xor x (trunc y)) if (not_boolean x)
        if v00.op is SEXT:
            if v0.has_one_use():
                v000 = v00.args[0]
                if v000.type is v.type:
                    if (1 < (v000.type.bits & I64.mask)):
                        return b.emit(XOR, v000.type, [v000, b.emit(TRUNC, v000.type, [v01])])  # (trunc:T (xor! (sext x:T) y)) => (xor x (trunc y)) if (not_boolean x)
        if v01.op is SEXT:
            if v0.has_one_use():
                v010 = v01.args[0]
                if v010.type is v.type:
                    if (1 < (v010.type.bits & I64.mask)):
                        return b.emit(XOR, v010.type, [v010, b.emit(TRUNC, v010.type, [v00])])  # (trunc:T (xor! (sext x:T) y)) => (xor x (trunc y)) if (not_boolean x)
    elif v0.op is SUB:
        v00 = v0.args[0]
        if v00.op is ZEXT:
            if v0.has_one_use():
                v000 = v00.args[0]
                if v000.type is v.type:
                    if (1 < (v000.type.bits & I64.mask)):
                        v01 = v0.args[1]
                        return b.emit(SUB, v000.type, [v000, b.emit(TRUNC, v000.type, [v01])])  # (trunc:T (sub! (zext x:T) y)) => (sub x (trunc y)) if (not_boolean x)
        elif v00.op is SEXT:
            if v0.has_one_use():
                v000 = v00.args[0]
                if v000.type is v.type:
                    if (1 < (v000.type.bits & I64.mask)):
                        v01 = v0.args[1]
                        return b.emit(SUB, v000.type, [v000, b.emit(TRUNC, v000.type, [v01])])  # (trunc:T (sub! (sext x:T) y)) => (sub x (trunc y)) if (not_boolean x)
        v01 = v0.args[1]
        if v01.op is ZEXT:
            if v0.has_one_use():
                v010 = v01.args[0]
                if v010.type is v.type:
                    if (1 < (v010.type.bits & I64.mask)):
                        return b.emit(SUB, v010.type, [b.emit(TRUNC, v010.type, [v00]), v010])  # (trunc:T (sub! x (zext y:T))) => (sub (trunc x) y) if (not_boolean y)
        elif v01.op is SEXT:
            if v0.has_one_use():
                v010 = v01.args[0]
                if v010.type is v.type:
                    if (1 < (v010.type.bits & I64.mask)):
                        return b.emit(SUB, v010.type, [b.emit(TRUNC, v010.type, [v00]), v010])  # (trunc:T (sub! x (sext y:T))) => (sub (trunc x) y) if (not_boolean y)
    elif v0.op is SHL:
        v01 = v0.args[1]
        if v01.op is CONST:
            v00 = v0.args[0]
            if v00.op is ZEXT:
                if v0.has_one_use():
                    v000 = v00.args[0]
                    if v000.type is v.type:
                        if (v01.aux < (v000.type.bits & v01.type.mask)):
                            return b.emit(SHL, v000.type, [v000, const(v000.type, (v01.aux & v000.type.mask))])  # (trunc:T (shl! (zext x:T) #c)) => (shl x (trunc #c)) if (ult #c (bits x))
            elif v00.op is SEXT:
                if v0.has_one_use():
                    v000 = v00.args[0]
                    if v000.type is v.type:
                        if (v01.aux < (v000.type.bits & v01.type.mask)):
                            return b.emit(SHL, v000.type, [v000, const(v000.type, (v01.aux & v000.type.mask))])  # (trunc:T (shl! (sext x:T) #c)) => (shl x (trunc #c)) if (ult #c (bits x))
    elif v0.op is LSHR:
        v01 = v0.args[1]
        if v01.op is CONST:
            v00 = v0.args[0]
            if v00.op is ZEXT:
                if v0.has_one_use():
                    v000 = v00.args[0]
                    if v000.type is v.type:
                        if (v01.aux < (v000.type.bits & v01.type.mask)):
                            return b.emit(LSHR, v000.type, [v000, const(v000.type, (v01.aux & v000.type.mask))])  # (trunc:T (lshr! (zext x:T) #c)) => (lshr x (trunc #c)) if (ult #c (bits x))
            elif v00.op is MUL:
                v001 = v00.args[1]
                if v001.op is ZEXT:
                    v000 = v00.args[0]
                    if v000.op is ZEXT:
                        if v01.aux == (64 & v01.type.mask):
                            if v.type is I64:
                                if v0.has_one_use():
                                    if v00.has_one_use():
                                        v0010 = v001.args[0]
                                        if v0010.type is I64:
                                            v0000 = v000.args[0]
                                            if v0000.type is I64:
                                                return b.emit(UMULH, v0000.type, [v0000, v0010])  # (trunc:i64 (lshr! (mul! (zext x:i64) (zext y:i64)) 64)) => (umulh x y)
                elif v001.op is SEXT:
                    v000 = v00.args[0]
                    if v000.op is SEXT:
                        if v01.aux == (64 & v01.type.mask):
                            if v.type is I64:
                                if v0.has_one_use():
                                    if v00.has_one_use():
                                        v0010 = v001.args[0]
                                        if v0010.type is I64:
                                            v0000 = v000.args[0]
                                            if v0000.type is I64:
                                                return b.emit(SMULH, v0000.type, [v0000, v0010])  # (trunc:i64 (lshr! (mul! (sext x:i64) (sext y:i64)) 64)) => (smulh x y)
    elif v0.op is ASHR:
        v01 = v0.args[1]
        if v01.op is CONST:
            v00 = v0.args[0]
            if v00.op is SEXT:
                if v0.has_one_use():
                    v000 = v00.args[0]
                    if v000.type is v.type:
                        if (v01.aux < (v000.type.bits & v01.type.mask)):
                            return b.emit(ASHR, v000.type, [v000, const(v000.type, (v01.aux & v000.type.mask))])  # (trunc:T (ashr! (sext x:T) #c)) => (ashr x (trunc #c)) if (ult #c (bits x))
    return None


def _smin(v: Value, b: Builder) -> Value | None:
    v1 = v.args[1]
    if v1.op is SEXT:
        v0 = v.args[0]
        if v0.op is SEXT:
            if v1.has_one_use():
                if v0.has_one_use():
                    v00 = v0.args[0]
                    v10 = v1.args[0]
                    if v00.type is v10.type:
                        if (1 < (v00.type.bits & I64.mask)):
                            return b.emit(SEXT, v.type, [b.emit(SMIN, v00.type, [v00, v10])])  # (smin (sext! x:T) (sext! y:T)) => (sext (smin x y)) if (not_boolean x)
                        if (1 < (v10.type.bits & I64.mask)):
                            return b.emit(SEXT, v.type, [b.emit(SMIN, v10.type, [v10, v00])])  # (smin (sext! x:T) (sext! y:T)) => (sext (smin x y)) if (not_boolean x)
    elif v1.op is ZEXT:
        v0 = v.args[0]
        if v0.op is ZEXT:
            if v1.has_one_use():
                if v0.has_one_use():
                    v00 = v0.args[0]
                    v10 = v1.args[0]
                    if v00.type is v10.type:
                        if (1 < (v00.type.bits & I64.mask)):
                            return b.emit(ZEXT, v.type, [b.emit(UMIN, v00.type, [v00, v10])])  # (smin (zext! x:T) (zext! y:T)) => (zext (umin x y)) if (not_boolean x)
                        if (1 < (v10.type.bits & I64.mask)):
                            return b.emit(ZEXT, v.type, [b.emit(UMIN, v10.type, [v10, v00])])  # (smin (zext! x:T) (zext! y:T)) => (zext (umin x y)) if (not_boolean x)
    v0 = v.args[0]
    if v0 is v1:
        return v1  # (smin x x) => x
    if v1.op is CONST:
        if v1.aux == (v1.type.mask >> 1):
            return v0  # (smin x MAX) => x
        if v0.op is SMIN:
            v01 = v0.args[1]
            if v01.op is CONST:
                v00 = v0.args[0]
                return b.emit(SMIN, v00.type, [v00, const(v01.type, evaluate(SMIN, v01.type, v01.type, [v01.aux, v1.aux], 0))])  # (smin (smin x #a) #b) => (smin x (smin #a #b))
    return None


def _smax(v: Value, b: Builder) -> Value | None:
    v1 = v.args[1]
    if v1.op is SEXT:
        v0 = v.args[0]
        if v0.op is SEXT:
            if v1.has_one_use():
                if v0.has_one_use():
                    v00 = v0.args[0]
                    v10 = v1.args[0]
                    if v00.type is v10.type:
                        if (1 < (v00.type.bits & I64.mask)):
                            return b.emit(SEXT, v.type, [b.emit(SMAX, v00.type, [v00, v10])])  # (smax (sext! x:T) (sext! y:T)) => (sext (smax x y)) if (not_boolean x)
                        if (1 < (v10.type.bits & I64.mask)):
                            return b.emit(SEXT, v.type, [b.emit(SMAX, v10.type, [v10, v00])])  # (smax (sext! x:T) (sext! y:T)) => (sext (smax x y)) if (not_boolean x)
    elif v1.op is ZEXT:
        v0 = v.args[0]
        if v0.op is ZEXT:
            if v1.has_one_use():
                if v0.has_one_use():
                    v00 = v0.args[0]
                    v10 = v1.args[0]
                    if v00.type is v10.type:
                        if (1 < (v00.type.bits & I64.mask)):
                            return b.emit(ZEXT, v.type, [b.emit(UMAX, v00.type, [v00, v10])])  # (smax (zext! x:T) (zext! y:T)) => (zext (umax x y)) if (not_boolean x)
                        if (1 < (v10.type.bits & I64.mask)):
                            return b.emit(ZEXT, v.type, [b.emit(UMAX, v10.type, [v10, v00])])  # (smax (zext! x:T) (zext! y:T)) => (zext (umax x y)) if (not_boolean x)
    v0 = v.args[0]
    if v0 is v1:
        return v1  # (smax x x) => x
    if v1.op is CONST:
        if v1.aux == ((v1.type.mask >> 1) + 1):
            return v0  # (smax x MIN) => x
        if v0.op is SMAX:
            v01 = v0.args[1]
            if v01.op is CONST:
                v00 = v0.args[0]
                return b.emit(SMAX, v00.type, [v00, const(v01.type, evaluate(SMAX, v01.type, v01.type, [v01.aux, v1.aux], 0))])  # (smax (smax x #a) #b) => (smax x (smax #a #b))
    return None


def _umin(v: Value, b: Builder) -> Value | None:
    v1 = v.args[1]
    if v1.op is ZEXT:
        v0 = v.args[0]
        if v0.op is ZEXT:
            if v1.has_one_use():
                if v0.has_one_use():
                    v00 = v0.args[0]
                    v10 = v1.args[0]
                    if v00.type is v10.type:
                        if (1 < (v00.type.bits & I64.mask)):
                            return b.emit(ZEXT, v.type, [b.emit(UMIN, v00.type, [v00, v10])])  # (umin (zext! x:T) (zext! y:T)) => (zext (umin x y)) if (not_boolean x)
                        if (1 < (v10.type.bits & I64.mask)):
                            return b.emit(ZEXT, v.type, [b.emit(UMIN, v10.type, [v10, v00])])  # (umin (zext! x:T) (zext! y:T)) => (zext (umin x y)) if (not_boolean x)
    v0 = v.args[0]
    if v0 is v1:
        return v1  # (umin x x) => x
    if v1.op is CONST:
        if v1.aux == v1.type.mask:
            return v0  # (umin x -1) => x
        if v0.op is UMIN:
            v01 = v0.args[1]
            if v01.op is CONST:
                v00 = v0.args[0]
                return b.emit(UMIN, v00.type, [v00, const(v01.type, evaluate(UMIN, v01.type, v01.type, [v01.aux, v1.aux], 0))])  # (umin (umin x #a) #b) => (umin x (umin #a #b))
    return None


def _umax(v: Value, b: Builder) -> Value | None:
    v1 = v.args[1]
    if v1.op is ZEXT:
        v0 = v.args[0]
        if v0.op is ZEXT:
            if v1.has_one_use():
                if v0.has_one_use():
                    v00 = v0.args[0]
                    v10 = v1.args[0]
                    if v00.type is v10.type:
                        if (1 < (v00.type.bits & I64.mask)):
                            return b.emit(ZEXT, v.type, [b.emit(UMAX, v00.type, [v00, v10])])  # (umax (zext! x:T) (zext! y:T)) => (zext (umax x y)) if (not_boolean x)
                        if (1 < (v10.type.bits & I64.mask)):
                            return b.emit(ZEXT, v.type, [b.emit(UMAX, v10.type, [v10, v00])])  # (umax (zext! x:T) (zext! y:T)) => (zext (umax x y)) if (not_boolean x)
    v0 = v.args[0]
    if v0 is v1:
        return v1  # (umax x x) => x
    if v1.op is CONST:
        if v1.aux == 0:
            return v0  # (umax x 0) => x
        if v0.op is UMAX:
            v01 = v0.args[1]
            if v01.op is CONST:
                v00 = v0.args[0]
                return b.emit(UMAX, v00.type, [v00, const(v01.type, evaluate(UMAX, v01.type, v01.type, [v01.aux, v1.aux], 0))])  # (umax (umax x #a) #b) => (umax x (umax #a #b))
    return None


def _ptradd(v: Value, b: Builder) -> Value | None:
    v1 = v.args[1]
    if v1.op is CONST:
        if v1.aux == 0:
            v0 = v.args[0]
            return v0  # (ptradd p 0) => p
        v0 = v.args[0]
        if v0.op is PTRADD:
            v01 = v0.args[1]
            if v01.op is CONST:
                v00 = v0.args[0]
                return b.emit(PTRADD, v00.type, [v00, const(v01.type, ((v01.aux + v1.aux) & v01.type.mask))])  # (ptradd (ptradd p #a) #b) => (ptradd p (add #a #b))
    v0 = v.args[0]
    if v0.op is PTRADD:
        v01 = v0.args[1]
        if v01.op is CONST:
            v00 = v0.args[0]
            return b.emit(PTRADD, v00.type, [b.emit(PTRADD, v00.type, [v00, v1]), v01])  # (ptradd (ptradd p #c) x) => (ptradd (ptradd p x) #c)
    if v1.op is ADD:
        v11 = v1.args[1]
        if v11.op is CONST:
            v10 = v1.args[0]
            return b.emit(PTRADD, v0.type, [b.emit(PTRADD, v0.type, [v0, v10]), v11])  # (ptradd p (add x #c)) => (ptradd (ptradd p x) #c)
    elif v1.op is SHL:
        v11 = v1.args[1]
        if v11.op is CONST:
            v10 = v1.args[0]
            if v10.op is ADD:
                v101 = v10.args[1]
                if v101.op is CONST:
                    v100 = v10.args[0]
                    return b.emit(PTRADD, v0.type, [b.emit(PTRADD, v0.type, [v0, b.emit(SHL, v100.type, [v100, v11])]), const(v101.type, evaluate(SHL, v101.type, v101.type, [v101.aux, v11.aux], 0))])  # (ptradd p (shl (add x #a) #b)) => (ptradd (ptradd p (shl x #b)) (shl #a #b))
    elif v1.op is MUL:
        v11 = v1.args[1]
        if v11.op is CONST:
            v10 = v1.args[0]
            if v10.op is ADD:
                v101 = v10.args[1]
                if v101.op is CONST:
                    v100 = v10.args[0]
                    return b.emit(PTRADD, v0.type, [b.emit(PTRADD, v0.type, [v0, b.emit(MUL, v100.type, [v100, v11])]), const(v101.type, evaluate(MUL, v101.type, v101.type, [v101.aux, v11.aux], 0))])  # (ptradd p (mul (add x #a) #b)) => (ptradd (ptradd p (mul x #b)) (mul #a #b))
    elif v1.op is SUB:
        if v0.op is PTRADD:
            v10 = v1.args[0]
            if v10.op is CONST:
                v01 = v0.args[1]
                v11 = v1.args[1]
                if v01 is v11:
                    if v10.aux == 0:
                        v00 = v0.args[0]
                        return v00  # (ptradd (ptradd p x) (neg x)) => p
    return None


def _ptrtoint(v: Value, b: Builder) -> Value | None:
    v0 = v.args[0]
    if v0.op is INTTOPTR:
        v00 = v0.args[0]
        return v00  # (ptrtoint (inttoptr x)) => x
    return None


def _inttoptr(v: Value, b: Builder) -> Value | None:
    v0 = v.args[0]
    if v0.op is PTRTOINT:
        v00 = v0.args[0]
        if v00.type is v.type:
            return v00  # (inttoptr:T (ptrtoint p:T)) => p
    return None


def _eq(v: Value, b: Builder) -> Value | None:
    v0 = v.args[0]
    if v0.op is PTRADD:
        v00 = v0.args[0]
        v1 = v.args[1]
        if v00 is v1:
            v01 = v0.args[1]
            return b.emit(EQ, I1, [v01, const(v01.type, 0)])  # (eq (ptradd p x) p) => (eq x 0)
    v1 = v.args[1]
    if v1.op is PTRADD:
        v10 = v1.args[0]
        if v0 is v10:
            v11 = v1.args[1]
            return b.emit(EQ, I1, [v11, const(v11.type, 0)])  # (eq (ptradd p x) p) => (eq x 0)
        if v0.op is PTRADD:
            v00 = v0.args[0]
            if v00 is v10:
                if v1.has_one_use():
                    if v0.has_one_use():
                        v01 = v0.args[1]
                        v11 = v1.args[1]
                        return b.emit(EQ, I1, [v01, v11])  # (eq (ptradd! p x) (ptradd! p y)) => (eq x y)
    elif v1.op is CONST:
        if v0.op is PTRTOINT:
            if v1.aux == 0:
                v00 = v0.args[0]
                return b.emit(EQ, I1, [v00, const(v00.type, 0)])  # (eq (ptrtoint p) 0) => (eq p 0)
    if v0 is v1:
        return const(v.type, 1)  # (eq x x) => true
    if v1.op is CONST:
        if v0.op is AND:
            v01 = v0.args[1]
            if v01.op is CONST:
                if ((v1.aux & v01.aux) != v1.aux):
                    return const(v.type, 0)  # (eq (and _ #m) #c) => false if (ne (and #c #m) #c)
        if v1.aux == 1:
            if v0.type is I1:
                return v0  # (eq x:i1 true) => x
        if v1.aux == 0:
            if v0.type is I1:
                return b.emit(XOR, v0.type, [v0, const(v0.type, v0.type.mask)])  # (eq x:i1 false) => (not x)
    if v0.type is I1:
        return b.emit(XOR, v0.type, [b.emit(XOR, v0.type, [v0, v1]), const(v0.type, v0.type.mask)])  # (eq x:i1 y) => (not (xor x y))
    if v1.type is I1:
        return b.emit(XOR, v1.type, [b.emit(XOR, v1.type, [v1, v0]), const(v1.type, v1.type.mask)])  # (eq x:i1 y) => (not (xor x y))
    if v1.op is CONST:
        if v0.op is SELECT:
            v02 = v0.args[2]
            if v02.op is CONST:
                v01 = v0.args[1]
                if v01.op is CONST:
                    v00 = v0.args[0]
                    return b.emit(SELECT, I1, [v00, const(I1, (v01.aux == v1.aux)), const(I1, (v02.aux == v1.aux))])  # (eq (select c #a #b) #k) => (select c (eq #a #k) (eq #b #k))
        elif v0.op is ZEXT:
            v00 = v0.args[0]
            if ((v1.aux <= (v00.type.mask & v1.type.mask)) ^ I1.mask):
                return const(v.type, 0)  # (eq (zext x) #c) => false if (not (survives_zext #c x))
            if v00.type is I1:
                if (v1.aux <= (v00.type.mask & v1.type.mask)):
                    return b.emit(EQ, I1, [v00, const(v00.type, (v1.aux & v00.type.mask))])  # (eq (zext x:i1) #c) => (eq x (trunc #c)) if (survives_zext #c x)
            if v0.has_one_use():
                if (v1.aux <= (v00.type.mask & v1.type.mask)):
                    return b.emit(EQ, I1, [v00, const(v00.type, (v1.aux & v00.type.mask))])  # (eq (zext! x) #c) => (eq x (trunc #c)) if (survives_zext #c x)
        elif v0.op is SEXT:
            v00 = v0.args[0]
            if ((((v1.aux + ((evaluate(LSHR, v1.type, v1.type, [(v00.type.mask & v1.type.mask), 1], 0) + 1) & v1.type.mask)) & v1.type.mask) <= (v00.type.mask & v1.type.mask)) ^ I1.mask):
                return const(v.type, 0)  # (eq (sext x) #c) => false if (not (survives_sext #c x))
            if v00.type is I1:
                if (((v1.aux + ((evaluate(LSHR, v1.type, v1.type, [(v00.type.mask & v1.type.mask), 1], 0) + 1) & v1.type.mask)) & v1.type.mask) <= (v00.type.mask & v1.type.mask)):
                    return b.emit(EQ, I1, [v00, const(v00.type, (v1.aux & v00.type.mask))])  # (eq (sext x:i1) #c) => (eq x (trunc #c)) if (survives_sext #c x)
            if v0.has_one_use():
                if (((v1.aux + ((evaluate(LSHR, v1.type, v1.type, [(v00.type.mask & v1.type.mask), 1], 0) + 1) & v1.type.mask)) & v1.type.mask) <= (v00.type.mask & v1.type.mask)):
                    return b.emit(EQ, I1, [v00, const(v00.type, (v1.aux & v00.type.mask))])  # (eq (sext! x) #c) => (eq x (trunc #c)) if (survives_sext #c x)
        elif v0.op is ADD:
            v01 = v0.args[1]
            if v01.op is CONST:
                if v0.has_one_use():
                    v00 = v0.args[0]
                    return b.emit(EQ, I1, [v00, const(v1.type, ((v1.aux - v01.aux) & v1.type.mask))])  # (eq (add! x #a) #b) => (eq x (sub #b #a))
        elif v0.op is SUB:
            v00 = v0.args[0]
            if v00.op is CONST:
                if v0.has_one_use():
                    v01 = v0.args[1]
                    return b.emit(EQ, I1, [v01, const(v00.type, ((v00.aux - v1.aux) & v00.type.mask))])  # (eq (sub! #a x) #b) => (eq x (sub #a #b))
            if v1.aux == 0:
                if v0.has_one_use():
                    v01 = v0.args[1]
                    return b.emit(EQ, I1, [v00, v01])  # (eq (sub! x y) 0) => (eq x y)
        elif v0.op is XOR:
            v01 = v0.args[1]
            if v01.op is CONST:
                if v0.has_one_use():
                    v00 = v0.args[0]
                    return b.emit(EQ, I1, [v00, const(v01.type, (v01.aux ^ v1.aux))])  # (eq (xor! x #a) #b) => (eq x (xor #a #b))
            if v1.aux == 0:
                if v0.has_one_use():
                    v00 = v0.args[0]
                    return b.emit(EQ, I1, [v00, v01])  # (eq (xor! x y) 0) => (eq x y)
        elif v0.op is AND:
            v01 = v0.args[1]
            if v01.op is CONST:
                if v01 is v1:
                    if (evaluate(POPCOUNT, v1.type, v1.type, [v1.aux], 0) == 1):
                        return b.emit(NE, I1, [v0, const(v0.type, 0)])  # (eq m@(and _ #c) #c) => (ne m 0) if (power_of_two #c)
                if v01.aux == ((v01.type.mask >> 1) + 1):
                    if v1.aux == 0:
                        if v0.has_one_use():
                            v00 = v0.args[0]
                            return b.emit(SLT, I1, [const(v00.type, v00.type.mask), v00])  # (eq (and! x MIN) 0) => (slt -1 x)
                v00 = v0.args[0]
                if v00.op is LSHR:
                    v001 = v00.args[1]
                    if v001.op is CONST:
                        if v1.aux == 0:
                            if v0.has_one_use():
                                if v00.has_one_use():
                                    if (evaluate(SHL, v01.type, v01.type, [v01.aux, v001.aux], 0) < (0x7fffffff & v01.type.mask)):
                                        v000 = v00.args[0]
                                        return b.emit(EQ, I1, [b.emit(AND, v000.type, [v000, const(v01.type, evaluate(SHL, v01.type, v01.type, [v01.aux, v001.aux], 0))]), const(v000.type, 0)])  # (eq (and! (lshr! x #a) #m) 0) => (eq (and x (shl #m #a)) 0) if (ult (shl #m #a) 0x7fffffff)
                elif v00.op is ZEXT:
                    if v0.has_one_use():
                        if v00.has_one_use():
                            v000 = v00.args[0]
                            if (v1.aux <= (v000.type.mask & v1.type.mask)):
                                return b.emit(EQ, I1, [b.emit(AND, v000.type, [v000, const(v000.type, (v01.aux & v000.type.mask))]), const(v000.type, (v1.aux & v000.type.mask))])  # (eq (and! (zext! x) #m) #c) => (eq (and x (trunc #m)) (trunc #c)) if (survives_zext #c x)
        elif v0.op is LSHR:
            v01 = v0.args[1]
            if v01.op is CONST:
                if v01.aux == (v01.type.bits - 1):
                    if v1.aux == 0:
                        if v0.has_one_use():
                            v00 = v0.args[0]
                            return b.emit(SLT, I1, [const(v00.type, v00.type.mask), v00])  # (eq (lshr! x TOP) 0) => (slt -1 x)
        elif v0.op is SREM:
            v01 = v0.args[1]
            if v01.op is CONST:
                if v1.aux == 0:
                    if v0.has_one_use():
                        if (evaluate(POPCOUNT, v01.type, v01.type, [v01.aux], 0) == 1):
                            v00 = v0.args[0]
                            return b.emit(EQ, I1, [b.emit(AND, v00.type, [v00, const(v01.type, ((v01.aux + v01.type.mask) & v01.type.mask))]), const(v00.type, 0)])  # (eq (srem! x #c) 0) => (eq (and x (add #c -1)) 0) if (power_of_two #c)
    elif v1.op is ZEXT:
        if v0.op is ZEXT:
            if v1.has_one_use():
                if v0.has_one_use():
                    v00 = v0.args[0]
                    v10 = v1.args[0]
                    if v00.type is v10.type:
                        return b.emit(EQ, I1, [v00, v10])  # (eq (zext! x:T) (zext! y:T)) => (eq x y)
    elif v1.op is SEXT:
        if v0.op is SEXT:
            if v1.has_one_use():
                if v0.has_one_use():
                    v00 = v0.args[0]
                    v10 = v1.args[0]
                    if v00.type is v10.type:
                        return b.emit(EQ, I1, [v00, v10])  # (eq (sext! x:T) (sext! y:T)) => (eq x y)
    if v0.op is ADD:
        v00 = v0.args[0]
        if v00 is v1:
            v01 = v0.args[1]
            return b.emit(EQ, I1, [v01, const(v01.type, 0)])  # (eq (add x y) x) => (eq y 0)
        v01 = v0.args[1]
        if v01 is v1:
            return b.emit(EQ, I1, [v00, const(v00.type, 0)])  # (eq (add x y) x) => (eq y 0)
    if v1.op is ADD:
        v10 = v1.args[0]
        if v0 is v10:
            v11 = v1.args[1]
            return b.emit(EQ, I1, [v11, const(v11.type, 0)])  # (eq (add x y) x) => (eq y 0)
        v11 = v1.args[1]
        if v0 is v11:
            return b.emit(EQ, I1, [v10, const(v10.type, 0)])  # (eq (add x y) x) => (eq y 0)
        if v0.op is ADD:
            v01 = v0.args[1]
            if v01 is v11:
                if v1.has_one_use():
                    if v0.has_one_use():
                        v00 = v0.args[0]
                        return b.emit(EQ, I1, [v00, v10])  # (eq (add! x z) (add! y z)) => (eq x y)
            if v01 is v10:
                if v1.has_one_use():
                    if v0.has_one_use():
                        v00 = v0.args[0]
                        return b.emit(EQ, I1, [v00, v11])  # (eq (add! x z) (add! y z)) => (eq x y)
            v00 = v0.args[0]
            if v00 is v11:
                if v1.has_one_use():
                    if v0.has_one_use():
                        return b.emit(EQ, I1, [v01, v10])  # (eq (add! x z) (add! y z)) => (eq x y)
            if v00 is v10:
                if v1.has_one_use():
                    if v0.has_one_use():
                        return b.emit(EQ, I1, [v01, v11])  # (eq (add! x z) (add! y z)) => (eq x y)
    if v0.op is SUB:
        v00 = v0.args[0]
        if v00 is v1:
            v01 = v0.args[1]
            return b.emit(EQ, I1, [v01, const(v01.type, 0)])  # (eq (sub x y) x) => (eq y 0)
    if v1.op is SUB:
        v10 = v1.args[0]
        if v0 is v10:
            v11 = v1.args[1]
            return b.emit(EQ, I1, [v11, const(v11.type, 0)])  # (eq (sub x y) x) => (eq y 0)
    if v0.op is XOR:
        v00 = v0.args[0]
        if v00 is v1:
            v01 = v0.args[1]
            return b.emit(EQ, I1, [v01, const(v01.type, 0)])  # (eq (xor x y) x) => (eq y 0)
        v01 = v0.args[1]
        if v01 is v1:
            return b.emit(EQ, I1, [v00, const(v00.type, 0)])  # (eq (xor x y) x) => (eq y 0)
    if v1.op is XOR:
        v10 = v1.args[0]
        if v0 is v10:
            v11 = v1.args[1]
            return b.emit(EQ, I1, [v11, const(v11.type, 0)])  # (eq (xor x y) x) => (eq y 0)
        v11 = v1.args[1]
        if v0 is v11:
            return b.emit(EQ, I1, [v10, const(v10.type, 0)])  # (eq (xor x y) x) => (eq y 0)
    return None


def _ne(v: Value, b: Builder) -> Value | None:
    v0 = v.args[0]
    if v0.op is PTRADD:
        v00 = v0.args[0]
        v1 = v.args[1]
        if v00 is v1:
            v01 = v0.args[1]
            return b.emit(NE, I1, [v01, const(v01.type, 0)])  # (ne (ptradd p x) p) => (ne x 0)
    v1 = v.args[1]
    if v1.op is PTRADD:
        v10 = v1.args[0]
        if v0 is v10:
            v11 = v1.args[1]
            return b.emit(NE, I1, [v11, const(v11.type, 0)])  # (ne (ptradd p x) p) => (ne x 0)
        if v0.op is PTRADD:
            v00 = v0.args[0]
            if v00 is v10:
                if v1.has_one_use():
                    if v0.has_one_use():
                        v01 = v0.args[1]
                        v11 = v1.args[1]
                        return b.emit(NE, I1, [v01, v11])  # (ne (ptradd! p x) (ptradd! p y)) => (ne x y)
    elif v1.op is CONST:
        if v0.op is PTRTOINT:
            if v1.aux == 0:
                v00 = v0.args[0]
                return b.emit(NE, I1, [v00, const(v00.type, 0)])  # (ne (ptrtoint p) 0) => (ne p 0)
    if v0 is v1:
        return const(v.type, 0)  # (ne x x) => false
    if v1.op is CONST:
        if v0.op is AND:
            v01 = v0.args[1]
            if v01.op is CONST:
                if ((v1.aux & v01.aux) != v1.aux):
                    return const(v.type, 1)  # (ne (and _ #m) #c) => true if (ne (and #c #m) #c)
        if v1.aux == 0:
            if v0.type is I1:
                return v0  # (ne x:i1 false) => x
        if v1.aux == 1:
            if v0.type is I1:
                return b.emit(XOR, v0.type, [v0, const(v0.type, v0.type.mask)])  # (ne x:i1 true) => (not x)
    if v0.type is I1:
        return b.emit(XOR, v0.type, [v0, v1])  # (ne x:i1 y) => (xor x y)
    if v1.type is I1:
        return b.emit(XOR, v1.type, [v1, v0])  # (ne x:i1 y) => (xor x y)
    if v1.op is CONST:
        if v0.op is SELECT:
            v02 = v0.args[2]
            if v02.op is CONST:
                v01 = v0.args[1]
                if v01.op is CONST:
                    v00 = v0.args[0]
                    return b.emit(SELECT, I1, [v00, const(I1, (v01.aux != v1.aux)), const(I1, (v02.aux != v1.aux))])  # (ne (select c #a #b) #k) => (select c (ne #a #k) (ne #b #k))
        elif v0.op is ZEXT:
            v00 = v0.args[0]
            if ((v1.aux <= (v00.type.mask & v1.type.mask)) ^ I1.mask):
                return const(v.type, 1)  # (ne (zext x) #c) => true if (not (survives_zext #c x))
            if v00.type is I1:
                if (v1.aux <= (v00.type.mask & v1.type.mask)):
                    return b.emit(NE, I1, [v00, const(v00.type, (v1.aux & v00.type.mask))])  # (ne (zext x:i1) #c) => (ne x (trunc #c)) if (survives_zext #c x)
            if v0.has_one_use():
                if (v1.aux <= (v00.type.mask & v1.type.mask)):
                    return b.emit(NE, I1, [v00, const(v00.type, (v1.aux & v00.type.mask))])  # (ne (zext! x) #c) => (ne x (trunc #c)) if (survives_zext #c x)
        elif v0.op is SEXT:
            v00 = v0.args[0]
            if ((((v1.aux + ((evaluate(LSHR, v1.type, v1.type, [(v00.type.mask & v1.type.mask), 1], 0) + 1) & v1.type.mask)) & v1.type.mask) <= (v00.type.mask & v1.type.mask)) ^ I1.mask):
                return const(v.type, 1)  # (ne (sext x) #c) => true if (not (survives_sext #c x))
            if v00.type is I1:
                if (((v1.aux + ((evaluate(LSHR, v1.type, v1.type, [(v00.type.mask & v1.type.mask), 1], 0) + 1) & v1.type.mask)) & v1.type.mask) <= (v00.type.mask & v1.type.mask)):
                    return b.emit(NE, I1, [v00, const(v00.type, (v1.aux & v00.type.mask))])  # (ne (sext x:i1) #c) => (ne x (trunc #c)) if (survives_sext #c x)
            if v0.has_one_use():
                if (((v1.aux + ((evaluate(LSHR, v1.type, v1.type, [(v00.type.mask & v1.type.mask), 1], 0) + 1) & v1.type.mask)) & v1.type.mask) <= (v00.type.mask & v1.type.mask)):
                    return b.emit(NE, I1, [v00, const(v00.type, (v1.aux & v00.type.mask))])  # (ne (sext! x) #c) => (ne x (trunc #c)) if (survives_sext #c x)
        elif v0.op is ADD:
            v01 = v0.args[1]
            if v01.op is CONST:
                if v0.has_one_use():
                    v00 = v0.args[0]
                    return b.emit(NE, I1, [v00, const(v1.type, ((v1.aux - v01.aux) & v1.type.mask))])  # (ne (add! x #a) #b) => (ne x (sub #b #a))
        elif v0.op is SUB:
            v00 = v0.args[0]
            if v00.op is CONST:
                if v0.has_one_use():
                    v01 = v0.args[1]
                    return b.emit(NE, I1, [v01, const(v00.type, ((v00.aux - v1.aux) & v00.type.mask))])  # (ne (sub! #a x) #b) => (ne x (sub #a #b))
            if v1.aux == 0:
                if v0.has_one_use():
                    v01 = v0.args[1]
                    return b.emit(NE, I1, [v00, v01])  # (ne (sub! x y) 0) => (ne x y)
        elif v0.op is XOR:
            v01 = v0.args[1]
            if v01.op is CONST:
                if v0.has_one_use():
                    v00 = v0.args[0]
                    return b.emit(NE, I1, [v00, const(v01.type, (v01.aux ^ v1.aux))])  # (ne (xor! x #a) #b) => (ne x (xor #a #b))
            if v1.aux == 0:
                if v0.has_one_use():
                    v00 = v0.args[0]
                    return b.emit(NE, I1, [v00, v01])  # (ne (xor! x y) 0) => (ne x y)
        elif v0.op is AND:
            v01 = v0.args[1]
            if v01.op is CONST:
                if v01 is v1:
                    if (evaluate(POPCOUNT, v1.type, v1.type, [v1.aux], 0) == 1):
                        return b.emit(EQ, I1, [v0, const(v0.type, 0)])  # (ne m@(and _ #c) #c) => (eq m 0) if (power_of_two #c)
                if v01.aux == ((v01.type.mask >> 1) + 1):
                    if v1.aux == 0:
                        if v0.has_one_use():
                            v00 = v0.args[0]
                            return b.emit(SLT, I1, [v00, const(v00.type, 0)])  # (ne (and! x MIN) 0) => (slt x 0)
                v00 = v0.args[0]
                if v00.op is LSHR:
                    v001 = v00.args[1]
                    if v001.op is CONST:
                        if v1.aux == 0:
                            if v0.has_one_use():
                                if v00.has_one_use():
                                    if (evaluate(SHL, v01.type, v01.type, [v01.aux, v001.aux], 0) < (0x7fffffff & v01.type.mask)):
                                        v000 = v00.args[0]
                                        return b.emit(NE, I1, [b.emit(AND, v000.type, [v000, const(v01.type, evaluate(SHL, v01.type, v01.type, [v01.aux, v001.aux], 0))]), const(v000.type, 0)])  # (ne (and! (lshr! x #a) #m) 0) => (ne (and x (shl #m #a)) 0) if (ult (shl #m #a) 0x7fffffff)
                elif v00.op is ZEXT:
                    if v0.has_one_use():
                        if v00.has_one_use():
                            v000 = v00.args[0]
                            if (v1.aux <= (v000.type.mask & v1.type.mask)):
                                return b.emit(NE, I1, [b.emit(AND, v000.type, [v000, const(v000.type, (v01.aux & v000.type.mask))]), const(v000.type, (v1.aux & v000.type.mask))])  # (ne (and! (zext! x) #m) #c) => (ne (and x (trunc #m)) (trunc #c)) if (survives_zext #c x)
        elif v0.op is LSHR:
            v01 = v0.args[1]
            if v01.op is CONST:
                if v01.aux == (v01.type.bits - 1):
                    if v1.aux == 0:
                        if v0.has_one_use():
                            v00 = v0.args[0]
                            return b.emit(SLT, I1, [v00, const(v00.type, 0)])  # (ne (lshr! x TOP) 0) => (slt x 0)
        elif v0.op is SREM:
            v01 = v0.args[1]
            if v01.op is CONST:
                if v1.aux == 0:
                    if v0.has_one_use():
                        if (evaluate(POPCOUNT, v01.type, v01.type, [v01.aux], 0) == 1):
                            v00 = v0.args[0]
                            return b.emit(NE, I1, [b.emit(AND, v00.type, [v00, const(v01.type, ((v01.aux + v01.type.mask) & v01.type.mask))]), const(v00.type, 0)])  # (ne (srem! x #c) 0) => (ne (and x (add #c -1)) 0) if (power_of_two #c)
    elif v1.op is ZEXT:
        if v0.op is ZEXT:
            if v1.has_one_use():
                if v0.has_one_use():
                    v00 = v0.args[0]
                    v10 = v1.args[0]
                    if v00.type is v10.type:
                        return b.emit(NE, I1, [v00, v10])  # (ne (zext! x:T) (zext! y:T)) => (ne x y)
    elif v1.op is SEXT:
        if v0.op is SEXT:
            if v1.has_one_use():
                if v0.has_one_use():
                    v00 = v0.args[0]
                    v10 = v1.args[0]
                    if v00.type is v10.type:
                        return b.emit(NE, I1, [v00, v10])  # (ne (sext! x:T) (sext! y:T)) => (ne x y)
    if v0.op is ADD:
        v00 = v0.args[0]
        if v00 is v1:
            v01 = v0.args[1]
            return b.emit(NE, I1, [v01, const(v01.type, 0)])  # (ne (add x y) x) => (ne y 0)
        v01 = v0.args[1]
        if v01 is v1:
            return b.emit(NE, I1, [v00, const(v00.type, 0)])  # (ne (add x y) x) => (ne y 0)
    if v1.op is ADD:
        v10 = v1.args[0]
        if v0 is v10:
            v11 = v1.args[1]
            return b.emit(NE, I1, [v11, const(v11.type, 0)])  # (ne (add x y) x) => (ne y 0)
        v11 = v1.args[1]
        if v0 is v11:
            return b.emit(NE, I1, [v10, const(v10.type, 0)])  # (ne (add x y) x) => (ne y 0)
        if v0.op is ADD:
            v01 = v0.args[1]
            if v01 is v11:
                if v1.has_one_use():
                    if v0.has_one_use():
                        v00 = v0.args[0]
                        return b.emit(NE, I1, [v00, v10])  # (ne (add! x z) (add! y z)) => (ne x y)
            if v01 is v10:
                if v1.has_one_use():
                    if v0.has_one_use():
                        v00 = v0.args[0]
                        return b.emit(NE, I1, [v00, v11])  # (ne (add! x z) (add! y z)) => (ne x y)
            v00 = v0.args[0]
            if v00 is v11:
                if v1.has_one_use():
                    if v0.has_one_use():
                        return b.emit(NE, I1, [v01, v10])  # (ne (add! x z) (add! y z)) => (ne x y)
            if v00 is v10:
                if v1.has_one_use():
                    if v0.has_one_use():
                        return b.emit(NE, I1, [v01, v11])  # (ne (add! x z) (add! y z)) => (ne x y)
    if v0.op is SUB:
        v00 = v0.args[0]
        if v00 is v1:
            v01 = v0.args[1]
            return b.emit(NE, I1, [v01, const(v01.type, 0)])  # (ne (sub x y) x) => (ne y 0)
    if v1.op is SUB:
        v10 = v1.args[0]
        if v0 is v10:
            v11 = v1.args[1]
            return b.emit(NE, I1, [v11, const(v11.type, 0)])  # (ne (sub x y) x) => (ne y 0)
    if v0.op is XOR:
        v00 = v0.args[0]
        if v00 is v1:
            v01 = v0.args[1]
            return b.emit(NE, I1, [v01, const(v01.type, 0)])  # (ne (xor x y) x) => (ne y 0)
        v01 = v0.args[1]
        if v01 is v1:
            return b.emit(NE, I1, [v00, const(v00.type, 0)])  # (ne (xor x y) x) => (ne y 0)
    if v1.op is XOR:
        v10 = v1.args[0]
        if v0 is v10:
            v11 = v1.args[1]
            return b.emit(NE, I1, [v11, const(v11.type, 0)])  # (ne (xor x y) x) => (ne y 0)
        v11 = v1.args[1]
        if v0 is v11:
            return b.emit(NE, I1, [v10, const(v10.type, 0)])  # (ne (xor x y) x) => (ne y 0)
    return None


def _sle(v: Value, b: Builder) -> Value | None:
    v0 = v.args[0]
    v1 = v.args[1]
    if v0 is v1:
        return const(v.type, 1)  # (sle x x) => true
    if v1.op is CONST:
        if v1.aux == (v1.type.mask >> 1):
            return const(v.type, 1)  # (sle _ MAX) => true
    if v0.op is CONST:
        if v0.aux == ((v0.type.mask >> 1) + 1):
            return const(v.type, 1)  # (sle MIN _) => true
    if v1.op is CONST:
        if (v1.aux != (v1.type.mask >> 1)):
            return b.emit(SLT, I1, [v0, const(v1.type, ((v1.aux + 1) & v1.type.mask))])  # (sle x #c) => (slt x (add #c 1)) if (ne #c MAX)
    if v0.op is CONST:
        if (v0.aux != ((v0.type.mask >> 1) + 1)):
            return b.emit(SLT, I1, [const(v0.type, ((v0.aux + v0.type.mask) & v0.type.mask)), v1])  # (sle #c x) => (slt (add #c -1) x) if (ne #c MIN)
    if v1.op is ZEXT:
        if v0.op is ZEXT:
            if v1.has_one_use():
                if v0.has_one_use():
                    v00 = v0.args[0]
                    v10 = v1.args[0]
                    if v00.type is v10.type:
                        if (1 < (v00.type.bits & I64.mask)):
                            return b.emit(ULE, I1, [v00, v10])  # (sle (zext! x:T) (zext! y:T)) => (ule x y) if (not_boolean x)
    elif v1.op is SEXT:
        if v0.op is SEXT:
            if v1.has_one_use():
                if v0.has_one_use():
                    v00 = v0.args[0]
                    v10 = v1.args[0]
                    if v00.type is v10.type:
                        if (1 < (v00.type.bits & I64.mask)):
                            return b.emit(SLE, I1, [v00, v10])  # (sle (sext! x:T) (sext! y:T)) => (sle x y) if (not_boolean x)
    if v0.op is ADD:
        v00 = v0.args[0]
        if v00 is v1:
            if v0.flags & NSW:
                v01 = v0.args[1]
                return b.emit(SLE, I1, [v01, const(v01.type, 0)])  # (sle (add.nsw x y) x) => (sle y 0)
        v01 = v0.args[1]
        if v01 is v1:
            if v0.flags & NSW:
                return b.emit(SLE, I1, [v00, const(v00.type, 0)])  # (sle (add.nsw x y) x) => (sle y 0)
    if v1.op is ADD:
        v10 = v1.args[0]
        if v0 is v10:
            if v1.flags & NSW:
                v11 = v1.args[1]
                return b.emit(SLE, I1, [const(v11.type, 0), v11])  # (sle x (add.nsw x y)) => (sle 0 y)
        v11 = v1.args[1]
        if v0 is v11:
            if v1.flags & NSW:
                return b.emit(SLE, I1, [const(v10.type, 0), v10])  # (sle x (add.nsw x y)) => (sle 0 y)
        if v0.op is ADD:
            v01 = v0.args[1]
            if v01 is v11:
                if v1.flags & NSW:
                    if v1.has_one_use():
                        if v0.flags & NSW:
                            if v0.has_one_use():
                                v00 = v0.args[0]
                                return b.emit(SLE, I1, [v00, v10])  # (sle (add.nsw! x z) (add.nsw! y z)) => (sle x y)
            if v01 is v10:
                if v1.flags & NSW:
                    if v1.has_one_use():
                        if v0.flags & NSW:
                            if v0.has_one_use():
                                v00 = v0.args[0]
                                return b.emit(SLE, I1, [v00, v11])  # (sle (add.nsw! x z) (add.nsw! y z)) => (sle x y)
            v00 = v0.args[0]
            if v00 is v11:
                if v1.flags & NSW:
                    if v1.has_one_use():
                        if v0.flags & NSW:
                            if v0.has_one_use():
                                return b.emit(SLE, I1, [v01, v10])  # (sle (add.nsw! x z) (add.nsw! y z)) => (sle x y)
            if v00 is v10:
                if v1.flags & NSW:
                    if v1.has_one_use():
                        if v0.flags & NSW:
                            if v0.has_one_use():
                                return b.emit(SLE, I1, [v01, v11])  # (sle (add.nsw! x z) (add.nsw! y z)) => (sle x y)
    if v0.op is ADD:
        v01 = v0.args[1]
        if v01.op is CONST:
            if v01.aux == 1:
                if v0.flags & NSW:
                    if v0.has_one_use():
                        v00 = v0.args[0]
                        if (1 < (v00.type.bits & I64.mask)):
                            return b.emit(SLT, I1, [v00, v1])  # (sle (add.nsw! x 1) y) => (slt x y) if (not_boolean x)
    if v1.op is ADD:
        v11 = v1.args[1]
        if v11.op is CONST:
            if v11.aux == v11.type.mask:
                if v1.flags & NSW:
                    if v1.has_one_use():
                        v10 = v1.args[0]
                        return b.emit(SLT, I1, [v0, v10])  # (sle x (add.nsw! y -1)) => (slt x y)
    return None


def _ule(v: Value, b: Builder) -> Value | None:
    v0 = v.args[0]
    v1 = v.args[1]
    if v0 is v1:
        return const(v.type, 1)  # (ule x x) => true
    if v1.op is CONST:
        if v1.aux == v1.type.mask:
            return const(v.type, 1)  # (ule _ -1) => true
    if v0.op is CONST:
        if v0.aux == 0:
            return const(v.type, 1)  # (ule 0 _) => true
    if v1.op is CONST:
        if (v1.aux != v1.type.mask):
            return b.emit(ULT, I1, [v0, const(v1.type, ((v1.aux + 1) & v1.type.mask))])  # (ule x #c) => (ult x (add #c 1)) if (ne #c -1)
    if v0.op is CONST:
        if (v0.aux != 0):
            return b.emit(ULT, I1, [const(v0.type, ((v0.aux + v0.type.mask) & v0.type.mask)), v1])  # (ule #c x) => (ult (add #c -1) x) if (ne #c 0)
    if v1.op is ZEXT:
        if v0.op is ZEXT:
            if v1.has_one_use():
                if v0.has_one_use():
                    v00 = v0.args[0]
                    v10 = v1.args[0]
                    if v00.type is v10.type:
                        if (1 < (v00.type.bits & I64.mask)):
                            return b.emit(ULE, I1, [v00, v10])  # (ule (zext! x:T) (zext! y:T)) => (ule x y) if (not_boolean x)
    elif v1.op is SEXT:
        if v0.op is SEXT:
            if v1.has_one_use():
                if v0.has_one_use():
                    v00 = v0.args[0]
                    v10 = v1.args[0]
                    if v00.type is v10.type:
                        if (1 < (v00.type.bits & I64.mask)):
                            return b.emit(ULE, I1, [v00, v10])  # (ule (sext! x:T) (sext! y:T)) => (ule x y) if (not_boolean x)
    return None


def _slt(v: Value, b: Builder) -> Value | None:
    v0 = v.args[0]
    v1 = v.args[1]
    if v0 is v1:
        return const(v.type, 0)  # (slt x x) => false
    if v1.op is CONST:
        if v1.aux == ((v1.type.mask >> 1) + 1):
            return const(v.type, 0)  # (slt _ MIN) => false
    if v0.op is CONST:
        if v0.aux == (v0.type.mask >> 1):
            return const(v.type, 0)  # (slt MAX _) => false
    if v1.op is CONST:
        if evaluate(SLE, I1, v1.type, [v1.aux, 0], 0):
            if not possible_ones(v0) & ~(v0.type.mask >> 1):
                return const(v.type, 0)  # (slt x #c) => false if (sle #c 0) (nonnegative x)
    if v0.op is CONST:
        if evaluate(SLT, I1, v0.type, [v0.aux, 0], 0):
            if not possible_ones(v1) & ~(v1.type.mask >> 1):
                return const(v.type, 1)  # (slt #c x) => true if (slt #c 0) (nonnegative x)
    if v1.op is CONST:
        if v1.aux == 0:
            if v0.type is I1:
                return v0  # (slt x:i1 false) => x
        if v0.op is SELECT:
            v02 = v0.args[2]
            if v02.op is CONST:
                v01 = v0.args[1]
                if v01.op is CONST:
                    v00 = v0.args[0]
                    return b.emit(SELECT, I1, [v00, const(I1, evaluate(SLT, I1, v01.type, [v01.aux, v1.aux], 0)), const(I1, evaluate(SLT, I1, v02.type, [v02.aux, v1.aux], 0))])  # (slt (select c #a #b) #k) => (select c (slt #a #k) (slt #b #k))
        elif v0.op is ZEXT:
            if v0.has_one_use():
                v00 = v0.args[0]
                if (v1.aux <= (v00.type.mask & v1.type.mask)):
                    return b.emit(ULT, I1, [v00, const(v00.type, (v1.aux & v00.type.mask))])  # (slt (zext! x) #c) => (ult x (trunc #c)) if (survives_zext #c x)
        elif v0.op is SEXT:
            if v0.has_one_use():
                v00 = v0.args[0]
                if (((v1.aux + ((evaluate(LSHR, v1.type, v1.type, [(v00.type.mask & v1.type.mask), 1], 0) + 1) & v1.type.mask)) & v1.type.mask) <= (v00.type.mask & v1.type.mask)):
                    return b.emit(SLT, I1, [v00, const(v00.type, (v1.aux & v00.type.mask))])  # (slt (sext! x) #c) => (slt x (trunc #c)) if (survives_sext #c x)
        elif v0.op is ADD:
            v01 = v0.args[1]
            if v01.op is CONST:
                if v0.flags & NSW:
                    if v0.has_one_use():
                        if is_defined(SUB, v1.type, v1.type, [v1.aux, v01.aux], NSW):
                            v00 = v0.args[0]
                            return b.emit(SLT, I1, [v00, const(v1.type, ((v1.aux - v01.aux) & v1.type.mask))])  # (slt (add.nsw! x #a) #b) => (slt x (sub #b #a)) if (defined (sub.nsw #b #a))
        elif v0.op is SUB:
            if v1.aux == 0:
                if v0.flags & NSW:
                    if v0.has_one_use():
                        v00 = v0.args[0]
                        v01 = v0.args[1]
                        return b.emit(SLT, I1, [v00, v01])  # (slt (sub.nsw! x y) 0) => (slt x y)
            if v1.aux == 1:
                if v0.flags & NSW:
                    if v0.has_one_use():
                        v00 = v0.args[0]
                        if (1 < (v00.type.bits & I64.mask)):
                            v01 = v0.args[1]
                            return b.emit(SLE, I1, [v00, v01])  # (slt (sub.nsw! x y) 1) => (sle x y) if (not_boolean x)
    if v0.op is CONST:
        if v0.aux == 1:
            if v1.type is I1:
                return b.emit(XOR, v1.type, [v1, const(v1.type, v1.type.mask)])  # (slt true x:i1) => (not x)
    if v1.op is SELECT:
        if v0.op is CONST:
            v12 = v1.args[2]
            if v12.op is CONST:
                v11 = v1.args[1]
                if v11.op is CONST:
                    v10 = v1.args[0]
                    return b.emit(SELECT, I1, [v10, const(I1, evaluate(SLT, I1, v0.type, [v0.aux, v11.aux], 0)), const(I1, evaluate(SLT, I1, v0.type, [v0.aux, v12.aux], 0))])  # (slt #k (select c #a #b)) => (select c (slt #k #a) (slt #k #b))
    elif v1.op is ZEXT:
        if v0.op is CONST:
            if v1.has_one_use():
                v10 = v1.args[0]
                if (v0.aux <= (v10.type.mask & v0.type.mask)):
                    return b.emit(ULT, I1, [const(v10.type, (v0.aux & v10.type.mask)), v10])  # (slt #c (zext! x)) => (ult (trunc #c) x) if (survives_zext #c x)
        elif v0.op is ZEXT:
            if v1.has_one_use():
                if v0.has_one_use():
                    v00 = v0.args[0]
                    v10 = v1.args[0]
                    if v00.type is v10.type:
                        if (1 < (v00.type.bits & I64.mask)):
                            return b.emit(ULT, I1, [v00, v10])  # (slt (zext! x:T) (zext! y:T)) => (ult x y) if (not_boolean x)
    elif v1.op is SEXT:
        if v0.op is CONST:
            if v1.has_one_use():
                v10 = v1.args[0]
                if (((v0.aux + ((evaluate(LSHR, v0.type, v0.type, [(v10.type.mask & v0.type.mask), 1], 0) + 1) & v0.type.mask)) & v0.type.mask) <= (v10.type.mask & v0.type.mask)):
                    return b.emit(SLT, I1, [const(v10.type, (v0.aux & v10.type.mask)), v10])  # (slt #c (sext! x)) => (slt (trunc #c) x) if (survives_sext #c x)
        elif v0.op is SEXT:
            if v1.has_one_use():
                if v0.has_one_use():
                    v00 = v0.args[0]
                    v10 = v1.args[0]
                    if v00.type is v10.type:
                        if (1 < (v00.type.bits & I64.mask)):
                            return b.emit(SLT, I1, [v00, v10])  # (slt (sext! x:T) (sext! y:T)) => (slt x y) if (not_boolean x)
    elif v1.op is ADD:
        if v0.op is CONST:
            v11 = v1.args[1]
            if v11.op is CONST:
                if v1.flags & NSW:
                    if v1.has_one_use():
                        if is_defined(SUB, v0.type, v0.type, [v0.aux, v11.aux], NSW):
                            v10 = v1.args[0]
                            return b.emit(SLT, I1, [const(v0.type, ((v0.aux - v11.aux) & v0.type.mask)), v10])  # (slt #b (add.nsw! x #a)) => (slt (sub #b #a) x) if (defined (sub.nsw #b #a))
    if v0.op is ADD:
        v00 = v0.args[0]
        if v00 is v1:
            if v0.flags & NSW:
                v01 = v0.args[1]
                return b.emit(SLT, I1, [v01, const(v01.type, 0)])  # (slt (add.nsw x y) x) => (slt y 0)
        v01 = v0.args[1]
        if v01 is v1:
            if v0.flags & NSW:
                return b.emit(SLT, I1, [v00, const(v00.type, 0)])  # (slt (add.nsw x y) x) => (slt y 0)
    if v1.op is ADD:
        v10 = v1.args[0]
        if v0 is v10:
            if v1.flags & NSW:
                v11 = v1.args[1]
                return b.emit(SLT, I1, [const(v11.type, 0), v11])  # (slt x (add.nsw x y)) => (slt 0 y)
        v11 = v1.args[1]
        if v0 is v11:
            if v1.flags & NSW:
                return b.emit(SLT, I1, [const(v10.type, 0), v10])  # (slt x (add.nsw x y)) => (slt 0 y)
        if v0.op is ADD:
            v01 = v0.args[1]
            if v01 is v11:
                if v1.flags & NSW:
                    if v1.has_one_use():
                        if v0.flags & NSW:
                            if v0.has_one_use():
                                v00 = v0.args[0]
                                return b.emit(SLT, I1, [v00, v10])  # (slt (add.nsw! x z) (add.nsw! y z)) => (slt x y)
            if v01 is v10:
                if v1.flags & NSW:
                    if v1.has_one_use():
                        if v0.flags & NSW:
                            if v0.has_one_use():
                                v00 = v0.args[0]
                                return b.emit(SLT, I1, [v00, v11])  # (slt (add.nsw! x z) (add.nsw! y z)) => (slt x y)
            v00 = v0.args[0]
            if v00 is v11:
                if v1.flags & NSW:
                    if v1.has_one_use():
                        if v0.flags & NSW:
                            if v0.has_one_use():
                                return b.emit(SLT, I1, [v01, v10])  # (slt (add.nsw! x z) (add.nsw! y z)) => (slt x y)
            if v00 is v10:
                if v1.flags & NSW:
                    if v1.has_one_use():
                        if v0.flags & NSW:
                            if v0.has_one_use():
                                return b.emit(SLT, I1, [v01, v11])  # (slt (add.nsw! x z) (add.nsw! y z)) => (slt x y)
    elif v1.op is SUB:
        if v0.op is CONST:
            if v0.aux == 0:
                if v1.flags & NSW:
                    if v1.has_one_use():
                        v11 = v1.args[1]
                        v10 = v1.args[0]
                        return b.emit(SLT, I1, [v11, v10])  # (slt 0 (sub.nsw! x y)) => (slt y x)
            if v0.aux == v0.type.mask:
                if v1.flags & NSW:
                    if v1.has_one_use():
                        v11 = v1.args[1]
                        v10 = v1.args[0]
                        return b.emit(SLE, I1, [v11, v10])  # (slt -1 (sub.nsw! x y)) => (sle y x)
    return None


def _ult(v: Value, b: Builder) -> Value | None:
    v0 = v.args[0]
    v1 = v.args[1]
    if v0 is v1:
        return const(v.type, 0)  # (ult x x) => false
    if v1.op is CONST:
        if v1.aux == 0:
            return const(v.type, 0)  # (ult _ 0) => false
    if v0.op is CONST:
        if v0.aux == v0.type.mask:
            return const(v.type, 0)  # (ult -1 _) => false
    if v1.op is CONST:
        if v1.aux == 1:
            return b.emit(EQ, I1, [v0, const(v0.type, 0)])  # (ult x 1) => (eq x 0)
    if v0.op is CONST:
        if v0.aux == 0:
            return b.emit(NE, I1, [v1, const(v1.type, 0)])  # (ult 0 x) => (ne x 0)
    if v1.op is CONST:
        if (v1.aux != 0):
            if not possible_ones(v0) & ~evaluate(LSHR, v1.type, v1.type, [(v1.type.mask >> 1), evaluate(CLZ, v1.type, v1.type, [v1.aux], 0)], 0):
                return const(v.type, 1)  # (ult x #c) => true if (ne #c 0) (within x (lshr MAX (clz #c)))
        if v0.op is SELECT:
            v02 = v0.args[2]
            if v02.op is CONST:
                v01 = v0.args[1]
                if v01.op is CONST:
                    v00 = v0.args[0]
                    return b.emit(SELECT, I1, [v00, const(I1, (v01.aux < v1.aux)), const(I1, (v02.aux < v1.aux))])  # (ult (select c #a #b) #k) => (select c (ult #a #k) (ult #b #k))
        elif v0.op is ZEXT:
            if v0.has_one_use():
                v00 = v0.args[0]
                if (v1.aux <= (v00.type.mask & v1.type.mask)):
                    return b.emit(ULT, I1, [v00, const(v00.type, (v1.aux & v00.type.mask))])  # (ult (zext! x) #c) => (ult x (trunc #c)) if (survives_zext #c x)
        elif v0.op is SEXT:
            if v0.has_one_use():
                v00 = v0.args[0]
                if (((v1.aux + ((evaluate(LSHR, v1.type, v1.type, [(v00.type.mask & v1.type.mask), 1], 0) + 1) & v1.type.mask)) & v1.type.mask) <= (v00.type.mask & v1.type.mask)):
                    return b.emit(ULT, I1, [v00, const(v00.type, (v1.aux & v00.type.mask))])  # (ult (sext! x) #c) => (ult x (trunc #c)) if (survives_sext #c x)
    if v0.op is CONST:
        if not possible_ones(v1) & ~v0.aux:
            return const(v.type, 0)  # (ult #c x) => false if (within x #c)
    if v1.op is SELECT:
        if v0.op is CONST:
            v12 = v1.args[2]
            if v12.op is CONST:
                v11 = v1.args[1]
                if v11.op is CONST:
                    v10 = v1.args[0]
                    return b.emit(SELECT, I1, [v10, const(I1, (v0.aux < v11.aux)), const(I1, (v0.aux < v12.aux))])  # (ult #k (select c #a #b)) => (select c (ult #k #a) (ult #k #b))
    elif v1.op is ZEXT:
        if v0.op is CONST:
            if v1.has_one_use():
                v10 = v1.args[0]
                if (v0.aux <= (v10.type.mask & v0.type.mask)):
                    return b.emit(ULT, I1, [const(v10.type, (v0.aux & v10.type.mask)), v10])  # (ult #c (zext! x)) => (ult (trunc #c) x) if (survives_zext #c x)
        elif v0.op is ZEXT:
            if v1.has_one_use():
                if v0.has_one_use():
                    v00 = v0.args[0]
                    v10 = v1.args[0]
                    if v00.type is v10.type:
                        if (1 < (v00.type.bits & I64.mask)):
                            return b.emit(ULT, I1, [v00, v10])  # (ult (zext! x:T) (zext! y:T)) => (ult x y) if (not_boolean x)
    elif v1.op is SEXT:
        if v0.op is CONST:
            if v1.has_one_use():
                v10 = v1.args[0]
                if (((v0.aux + ((evaluate(LSHR, v0.type, v0.type, [(v10.type.mask & v0.type.mask), 1], 0) + 1) & v0.type.mask)) & v0.type.mask) <= (v10.type.mask & v0.type.mask)):
                    return b.emit(ULT, I1, [const(v10.type, (v0.aux & v10.type.mask)), v10])  # (ult #c (sext! x)) => (ult (trunc #c) x) if (survives_sext #c x)
        elif v0.op is SEXT:
            if v1.has_one_use():
                if v0.has_one_use():
                    v00 = v0.args[0]
                    v10 = v1.args[0]
                    if v00.type is v10.type:
                        if (1 < (v00.type.bits & I64.mask)):
                            return b.emit(ULT, I1, [v00, v10])  # (ult (sext! x:T) (sext! y:T)) => (ult x y) if (not_boolean x)
    return None


def _select(v: Value, b: Builder) -> Value | None:
    v0 = v.args[0]
    if v0.op is CONST:
        if v0.aux == 1:
            v1 = v.args[1]
            return v1  # (select true x _) => x
        if v0.aux == 0:
            v2 = v.args[2]
            return v2  # (select false _ y) => y
    v1 = v.args[1]
    v2 = v.args[2]
    if v1 is v2:
        return v2  # (select _ x x) => x
    if v0.op is XOR:
        v01 = v0.args[1]
        if v01.op is CONST:
            if v01.aux == v01.type.mask:
                v00 = v0.args[0]
                return b.emit(SELECT, v2.type, [v00, v2, v1])  # (select (not c) x y) => (select c y x)
    if v1.op is SELECT:
        v10 = v1.args[0]
        if v0 is v10:
            v11 = v1.args[1]
            return b.emit(SELECT, v11.type, [v0, v11, v2])  # (select c (select c x _) y) => (select c x y)
    if v2.op is SELECT:
        v20 = v2.args[0]
        if v0 is v20:
            v22 = v2.args[2]
            return b.emit(SELECT, v1.type, [v0, v1, v22])  # (select c x (select c _ y)) => (select c x y)
    if v1.op is CONST:
        if v1.aux == 1:
            if v.type is I1:
                return b.emit(OR, v0.type, [v0, v2])  # (select:i1 c true y) => (or c y)
    if v0 is v1:
        if v.type is I1:
            return b.emit(OR, v1.type, [v1, v2])  # (select:i1 c c y) => (or c y)
    if v2.op is CONST:
        if v2.aux == 0:
            if v.type is I1:
                return b.emit(AND, v0.type, [v0, v1])  # (select:i1 c x false) => (and c x)
    if v0 is v2:
        if v.type is I1:
            return b.emit(AND, v2.type, [v2, v1])  # (select:i1 c x c) => (and c x)
    if v1.op is CONST:
        if v1.aux == 0:
            if v.type is I1:
                return b.emit(AND, v0.type, [b.emit(XOR, v0.type, [v0, const(v0.type, v0.type.mask)]), v2])  # (select:i1 c false y) => (and (not c) y)
    if v2.op is CONST:
        if v2.aux == 1:
            if v.type is I1:
                return b.emit(OR, v0.type, [b.emit(XOR, v0.type, [v0, const(v0.type, v0.type.mask)]), v1])  # (select:i1 c x true) => (or (not c) x)
        if v1.op is CONST:
            if v1.aux == 1:
                if v2.aux == 0:
                    if v.type.is_int:
                        if (1 < (v.type.bits & I64.mask)):
                            return b.emit(ZEXT, v.type, [v0])  # s@(select:int c 1 0) => (zext c) if (not_boolean s)
            if v1.aux == v1.type.mask:
                if v2.aux == 0:
                    if v.type.is_int:
                        if (1 < (v.type.bits & I64.mask)):
                            return b.emit(SEXT, v.type, [v0])  # s@(select:int c -1 0) => (sext c) if (not_boolean s)
            if v1.aux == 0:
                if v2.aux == 1:
                    if v.type.is_int:
                        if (1 < (v.type.bits & I64.mask)):
                            return b.emit(ZEXT, v.type, [b.emit(XOR, v0.type, [v0, const(v0.type, v0.type.mask)])])  # s@(select:int c 0 1) => (zext (not c)) if (not_boolean s)
                if v2.aux == v2.type.mask:
                    if v.type.is_int:
                        if (1 < (v.type.bits & I64.mask)):
                            return b.emit(SEXT, v.type, [b.emit(XOR, v0.type, [v0, const(v0.type, v0.type.mask)])])  # s@(select:int c 0 -1) => (sext (not c)) if (not_boolean s)
            if v.type.is_int:
                if (((v2.aux + 1) & v2.type.mask) == v1.aux):
                    if (1 < (v1.type.bits & I64.mask)):
                        return b.emit(ADD, v2.type, [b.emit(ZEXT, v2.type, [v0]), v2])  # (select:int c #a #b) => (add (zext c) #b) if (eq (add #b 1) #a) (not_boolean #a)
    if v1.op is ADD:
        v11 = v1.args[1]
        if v11.op is CONST:
            v10 = v1.args[0]
            if v10 is v2:
                if v11.aux == 1:
                    if v1.has_one_use():
                        if (1 < (v2.type.bits & I64.mask)):
                            return b.emit(ADD, v2.type, [v2, b.emit(ZEXT, v2.type, [v0])])  # (select c (add! x 1) x) => (add x (zext c)) if (not_boolean x)
                if v11.aux == v11.type.mask:
                    if v1.has_one_use():
                        if (1 < (v2.type.bits & I64.mask)):
                            return b.emit(SUB, v2.type, [v2, b.emit(ZEXT, v2.type, [v0])])  # (select c (add! x -1) x) => (sub x (zext c)) if (not_boolean x)
    if v2.op is ADD:
        v21 = v2.args[1]
        if v21.op is CONST:
            v20 = v2.args[0]
            if v1 is v20:
                if v21.aux == 1:
                    if v2.has_one_use():
                        if (1 < (v1.type.bits & I64.mask)):
                            return b.emit(ADD, v1.type, [v1, b.emit(ZEXT, v1.type, [b.emit(XOR, v0.type, [v0, const(v0.type, v0.type.mask)])])])  # (select c x (add! x 1)) => (add x (zext (not c))) if (not_boolean x)
                if v21.aux == v21.type.mask:
                    if v2.has_one_use():
                        if (1 < (v1.type.bits & I64.mask)):
                            return b.emit(SUB, v1.type, [v1, b.emit(ZEXT, v1.type, [b.emit(XOR, v0.type, [v0, const(v0.type, v0.type.mask)])])])  # (select c x (add! x -1)) => (sub x (zext (not c))) if (not_boolean x)
    if v0.op is EQ:
        v00 = v0.args[0]
        if v00 is v1:
            v01 = v0.args[1]
            if v01 is v2:
                if v00.type.is_int:
                    return v2  # (select (eq x:int y) x y) => y
        if v00 is v2:
            v01 = v0.args[1]
            if v01 is v1:
                if v01.type.is_int:
                    return v2  # (select (eq x:int y) x y) => y
    elif v0.op is NE:
        v00 = v0.args[0]
        if v00 is v1:
            v01 = v0.args[1]
            if v01 is v2:
                if v00.type.is_int:
                    return v1  # (select (ne x:int y) x y) => x
        if v00 is v2:
            v01 = v0.args[1]
            if v01 is v1:
                if v01.type.is_int:
                    return v1  # (select (ne x:int y) x y) => x
    elif v0.op is SLT:
        v00 = v0.args[0]
        if v00 is v1:
            v01 = v0.args[1]
            if v01 is v2:
                if v00.type.is_int:
                    return b.emit(SMIN, v1.type, [v1, v2])  # (select (slt x:int y) x y) => (smin x y)
        if v00 is v2:
            v01 = v0.args[1]
            if v01 is v1:
                if v00.type.is_int:
                    return b.emit(SMAX, v2.type, [v2, v1])  # (select (slt x:int y) y x) => (smax x y)
    elif v0.op is SLE:
        v00 = v0.args[0]
        if v00 is v1:
            v01 = v0.args[1]
            if v01 is v2:
                if v00.type.is_int:
                    return b.emit(SMIN, v1.type, [v1, v2])  # (select (sle x:int y) x y) => (smin x y)
        if v00 is v2:
            v01 = v0.args[1]
            if v01 is v1:
                if v00.type.is_int:
                    return b.emit(SMAX, v2.type, [v2, v1])  # (select (sle x:int y) y x) => (smax x y)
    elif v0.op is ULT:
        v00 = v0.args[0]
        if v00 is v1:
            v01 = v0.args[1]
            if v01 is v2:
                if v00.type.is_int:
                    return b.emit(UMIN, v1.type, [v1, v2])  # (select (ult x:int y) x y) => (umin x y)
        if v00 is v2:
            v01 = v0.args[1]
            if v01 is v1:
                if v00.type.is_int:
                    return b.emit(UMAX, v2.type, [v2, v1])  # (select (ult x:int y) y x) => (umax x y)
    elif v0.op is ULE:
        v00 = v0.args[0]
        if v00 is v1:
            v01 = v0.args[1]
            if v01 is v2:
                if v00.type.is_int:
                    return b.emit(UMIN, v1.type, [v1, v2])  # (select (ule x:int y) x y) => (umin x y)
        if v00 is v2:
            v01 = v0.args[1]
            if v01 is v1:
                if v00.type.is_int:
                    return b.emit(UMAX, v2.type, [v2, v1])  # (select (ule x:int y) y x) => (umax x y)
    if v2.op is CONST:
        if v0.op is SLT:
            v01 = v0.args[1]
            if v01.op is CONST:
                v00 = v0.args[0]
                if v00 is v1:
                    if v00.type.is_int:
                        if (((v2.aux + 1) & v2.type.mask) == v01.aux):
                            if evaluate(SLT, I1, v2.type, [v2.aux, v01.aux], 0):
                                return b.emit(SMIN, v1.type, [v1, v2])  # (select (slt x:int #a) x #b) => (smin x #b) if (eq (add #b 1) #a) (slt #b #a)
        elif v0.op is ULT:
            v01 = v0.args[1]
            if v01.op is CONST:
                v00 = v0.args[0]
                if v00 is v1:
                    if v00.type.is_int:
                        if (((v2.aux + 1) & v2.type.mask) == v01.aux):
                            if (v2.aux < v01.aux):
                                return b.emit(UMIN, v1.type, [v1, v2])  # (select (ult x:int #a) x #b) => (umin x #b) if (eq (add #b 1) #a) (ult #b #a)
    if v1.op is CONST:
        if v0.op is SLT:
            v01 = v0.args[1]
            if v01.op is CONST:
                v00 = v0.args[0]
                if v00 is v2:
                    if v00.type.is_int:
                        if (((v1.aux + 1) & v1.type.mask) == v01.aux):
                            if evaluate(SLT, I1, v1.type, [v1.aux, v01.aux], 0):
                                return b.emit(SMAX, v2.type, [v2, v1])  # (select (slt x:int #a) #b x) => (smax x #b) if (eq (add #b 1) #a) (slt #b #a)
        elif v0.op is ULT:
            v01 = v0.args[1]
            if v01.op is CONST:
                v00 = v0.args[0]
                if v00 is v2:
                    if v00.type.is_int:
                        if (((v1.aux + 1) & v1.type.mask) == v01.aux):
                            if (v1.aux < v01.aux):
                                return b.emit(UMAX, v2.type, [v2, v1])  # (select (ult x:int #a) #b x) => (umax x #b) if (eq (add #b 1) #a) (ult #b #a)
    if v2.op is CONST:
        if v0.op is SLT:
            v00 = v0.args[0]
            if v00.op is CONST:
                v01 = v0.args[1]
                if v01 is v1:
                    if v01.type.is_int:
                        if (((v00.aux + 1) & v00.type.mask) == v2.aux):
                            if evaluate(SLT, I1, v00.type, [v00.aux, v2.aux], 0):
                                return b.emit(SMAX, v1.type, [v1, v2])  # (select (slt #a x:int) x #b) => (smax x #b) if (eq (add #a 1) #b) (slt #a #b)
        elif v0.op is ULT:
            v00 = v0.args[0]
            if v00.op is CONST:
                v01 = v0.args[1]
                if v01 is v1:
                    if v01.type.is_int:
                        if (((v00.aux + 1) & v00.type.mask) == v2.aux):
                            if (v00.aux < v2.aux):
                                return b.emit(UMAX, v1.type, [v1, v2])  # (select (ult #a x:int) x #b) => (umax x #b) if (eq (add #a 1) #b) (ult #a #b)
    if v1.op is CONST:
        if v0.op is SLT:
            v00 = v0.args[0]
            if v00.op is CONST:
                v01 = v0.args[1]
                if v01 is v2:
                    if v01.type.is_int:
                        if (((v00.aux + 1) & v00.type.mask) == v1.aux):
                            if evaluate(SLT, I1, v00.type, [v00.aux, v1.aux], 0):
                                return b.emit(SMIN, v2.type, [v2, v1])  # (select (slt #a x:int) #b x) => (smin x #b) if (eq (add #a 1) #b) (slt #a #b)
        elif v0.op is ULT:
            v00 = v0.args[0]
            if v00.op is CONST:
                v01 = v0.args[1]
                if v01 is v2:
                    if v01.type.is_int:
                        if (((v00.aux + 1) & v00.type.mask) == v1.aux):
                            if (v00.aux < v1.aux):
                                return b.emit(UMIN, v2.type, [v2, v1])  # (select (ult #a x:int) #b x) => (umin x #b) if (eq (add #a 1) #b) (ult #a #b)
    elif v1.op is SUB:
        if v0.op is SLT:
            v10 = v1.args[0]
            if v10.op is CONST:
                v01 = v0.args[1]
                if v01.op is CONST:
                    v00 = v0.args[0]
                    if v00 is v2:
                        if v01.aux == 0:
                            if v10.aux == 0:
                                v11 = v1.args[1]
                                if v11 is v2:
                                    return b.emit(ABS, v2.type, [v2])  # (select (slt x 0) (neg x) x) => (abs x)
                        if v01.aux == 1:
                            if v10.aux == 0:
                                v11 = v1.args[1]
                                if v11 is v2:
                                    return b.emit(ABS, v2.type, [v2])  # (select (slt x 1) (neg x) x) => (abs x)
    if v2.op is SUB:
        if v0.op is SLT:
            v20 = v2.args[0]
            if v20.op is CONST:
                v00 = v0.args[0]
                if v00.op is CONST:
                    if v00.aux == 0:
                        v01 = v0.args[1]
                        if v01 is v1:
                            if v20.aux == 0:
                                v21 = v2.args[1]
                                if v1 is v21:
                                    return b.emit(ABS, v1.type, [v1])  # (select (slt 0 x) x (neg x)) => (abs x)
                    if v00.aux == v00.type.mask:
                        v01 = v0.args[1]
                        if v01 is v1:
                            if v20.aux == 0:
                                v21 = v2.args[1]
                                if v1 is v21:
                                    return b.emit(ABS, v1.type, [v1])  # (select (slt -1 x) x (neg x)) => (abs x)
    return None


def _abs(v: Value, b: Builder) -> Value | None:
    v0 = v.args[0]
    if v0.op is ABS:
        v00 = v0.args[0]
        return b.emit(ABS, v00.type, [v00])  # (abs (abs x)) => (abs x)
    elif v0.op is SUB:
        v00 = v0.args[0]
        if v00.op is CONST:
            if v00.aux == 0:
                v01 = v0.args[1]
                return b.emit(ABS, v01.type, [v01])  # (abs (neg x)) => (abs x)
    if not possible_ones(v0) & ~(v0.type.mask >> 1):
        return v0  # (abs x) => x if (nonnegative x)
    return None


def _sadd_overflow(v: Value, b: Builder) -> Value | None:
    v1 = v.args[1]
    if v1.op is CONST:
        if v1.aux == 0:
            return const(v.type, 0)  # (sadd_overflow x 0) => false
    return None


def _ssub_overflow(v: Value, b: Builder) -> Value | None:
    v1 = v.args[1]
    if v1.op is CONST:
        if v1.aux == 0:
            return const(v.type, 0)  # (ssub_overflow x 0) => false
    v0 = v.args[0]
    if v0 is v1:
        return const(v.type, 0)  # (ssub_overflow x x) => false
    if v1.op is CONST:
        if (v1.aux != ((v1.type.mask >> 1) + 1)):
            return b.emit(SADD_OVERFLOW, I1, [v0, const(v1.type, ((0 - v1.aux) & v1.type.mask))])  # (ssub_overflow x #c) => (sadd_overflow x (sub 0 #c)) if (ne #c MIN)
    return None


def _smul_overflow(v: Value, b: Builder) -> Value | None:
    v1 = v.args[1]
    if v1.op is CONST:
        if v1.aux == 0:
            return const(v.type, 0)  # (smul_overflow x 0) => false
        if v1.aux == 1:
            v0 = v.args[0]
            if v0.type is I8 or v0.type is I16 or v0.type is I32 or v0.type is I64 or v0.type is I128:
                return const(v.type, 0)  # (smul_overflow x:i8/i16/i32/i64/i128 1) => false
    return None


def _uadd_overflow(v: Value, b: Builder) -> Value | None:
    v1 = v.args[1]
    if v1.op is CONST:
        if v1.aux == 0:
            return const(v.type, 0)  # (uadd_overflow x 0) => false
    return None


def _usub_overflow(v: Value, b: Builder) -> Value | None:
    v1 = v.args[1]
    if v1.op is CONST:
        if v1.aux == 0:
            return const(v.type, 0)  # (usub_overflow x 0) => false
    v0 = v.args[0]
    if v0 is v1:
        return const(v.type, 0)  # (usub_overflow x x) => false
    return None


def _umul_overflow(v: Value, b: Builder) -> Value | None:
    v1 = v.args[1]
    if v1.op is CONST:
        if v1.aux == 0:
            return const(v.type, 0)  # (umul_overflow x 0) => false
        if v1.aux == 1:
            v0 = v.args[0]
            if v0.type is I8 or v0.type is I16 or v0.type is I32 or v0.type is I64 or v0.type is I128:
                return const(v.type, 0)  # (umul_overflow x:i8/i16/i32/i64/i128 1) => false
    return None


def _fneg(v: Value, b: Builder) -> Value | None:
    v0 = v.args[0]
    if v0.op is FNEG:
        v00 = v0.args[0]
        return v00  # (fneg (fneg x)) => x
    return None


def _fabs(v: Value, b: Builder) -> Value | None:
    v0 = v.args[0]
    if v0.op is FABS:
        v00 = v0.args[0]
        return b.emit(FABS, v00.type, [v00])  # (fabs (fabs x)) => (fabs x)
    elif v0.op is FNEG:
        v00 = v0.args[0]
        return b.emit(FABS, v00.type, [v00])  # (fabs (fneg x)) => (fabs x)
    return None


def _flt(v: Value, b: Builder) -> Value | None:
    v1 = v.args[1]
    if v1.op is CONST:
        v0 = v.args[0]
        if v0.op is FABS:
            if v1.aux == from_float(v1.type, 0.0):
                return const(v.type, 0)  # (flt (fabs x) 0.0) => false
        elif v0.op is FPEXT:
            v00 = v0.args[0]
            if v00.type is F32:
                if evaluate(FEQ, I1, v1.type, [evaluate(FPEXT, v1.type, F32, [evaluate(FPTRUNC, F32, v1.type, [v1.aux], 0)], 0), v1.aux], 0):
                    return b.emit(FLT, I1, [v00, const(v00.type, evaluate(FPTRUNC, v00.type, v1.type, [v1.aux], 0))])  # (flt (fpext x:f32) #c) => (flt x (fptrunc #c)) if (survives_fptrunc #c)
    elif v1.op is FPEXT:
        v0 = v.args[0]
        if v0.op is FPEXT:
            v00 = v0.args[0]
            v10 = v1.args[0]
            if v00.type is v10.type:
                return b.emit(FLT, I1, [v00, v10])  # (flt (fpext x:T) (fpext y:T)) => (flt x y)
        elif v0.op is CONST:
            v10 = v1.args[0]
            if v10.type is F32:
                if evaluate(FEQ, I1, v0.type, [evaluate(FPEXT, v0.type, F32, [evaluate(FPTRUNC, F32, v0.type, [v0.aux], 0)], 0), v0.aux], 0):
                    return b.emit(FLT, I1, [const(v10.type, evaluate(FPTRUNC, v10.type, v0.type, [v0.aux], 0)), v10])  # (flt #c (fpext x:f32)) => (flt (fptrunc #c) x) if (survives_fptrunc #c)
    return None


def _fadd(v: Value, b: Builder) -> Value | None:
    v1 = v.args[1]
    if v1.op is CONST:
        if v1.aux == from_float(v1.type, -0.0):
            v0 = v.args[0]
            return v0  # (fadd x -0.0) => x
    elif v1.op is FNEG:
        v0 = v.args[0]
        v10 = v1.args[0]
        return b.emit(FSUB, v0.type, [v0, v10])  # (fadd x (fneg y)) => (fsub x y)
    v0 = v.args[0]
    if v0.op is FNEG:
        v00 = v0.args[0]
        return b.emit(FSUB, v1.type, [v1, v00])  # (fadd x (fneg y)) => (fsub x y)
    return None


def _fsub(v: Value, b: Builder) -> Value | None:
    v1 = v.args[1]
    if v1.op is CONST:
        if v1.aux == from_float(v1.type, 0.0):
            v0 = v.args[0]
            return v0  # (fsub x 0.0) => x
    v0 = v.args[0]
    if v0.op is CONST:
        if v0.aux == from_float(v0.type, -0.0):
            return b.emit(FNEG, v1.type, [v1])  # (fsub -0.0 x) => (fneg x)
    if v1.op is FNEG:
        v10 = v1.args[0]
        return b.emit(FADD, v0.type, [v0, v10])  # (fsub x (fneg y)) => (fadd x y)
    return None


def _fmul(v: Value, b: Builder) -> Value | None:
    v1 = v.args[1]
    if v1.op is CONST:
        if v1.aux == from_float(v1.type, 1.0):
            v0 = v.args[0]
            return v0  # (fmul x 1.0) => x
        if v1.aux == from_float(v1.type, -1.0):
            v0 = v.args[0]
            return b.emit(FNEG, v0.type, [v0])  # (fmul x -1.0) => (fneg x)
        if v1.aux == from_float(v1.type, 2.0):
            v0 = v.args[0]
            return b.emit(FADD, v0.type, [v0, v0])  # (fmul x 2.0) => (fadd x x)
        v0 = v.args[0]
        if v0.op is FNEG:
            v00 = v0.args[0]
            return b.emit(FMUL, v00.type, [v00, const(v1.type, evaluate(FNEG, v1.type, v1.type, [v1.aux], 0))])  # (fmul (fneg x) #c) => (fmul x (fneg #c))
    elif v1.op is FNEG:
        v0 = v.args[0]
        if v0.op is FNEG:
            v00 = v0.args[0]
            v10 = v1.args[0]
            return b.emit(FMUL, v00.type, [v00, v10])  # (fmul (fneg x) (fneg y)) => (fmul x y)
    return None


def _fdiv(v: Value, b: Builder) -> Value | None:
    v1 = v.args[1]
    if v1.op is CONST:
        if v1.aux == from_float(v1.type, 1.0):
            v0 = v.args[0]
            return v0  # (fdiv x 1.0) => x
        if v1.aux == from_float(v1.type, -1.0):
            v0 = v.args[0]
            return b.emit(FNEG, v0.type, [v0])  # (fdiv x -1.0) => (fneg x)
        v0 = v.args[0]
        if v0.op is FNEG:
            v00 = v0.args[0]
            return b.emit(FDIV, v00.type, [v00, const(v1.type, evaluate(FNEG, v1.type, v1.type, [v1.aux], 0))])  # (fdiv (fneg x) #c) => (fdiv x (fneg #c))
        if evaluate(FEQ, I1, v1.type, [evaluate(FMA, v1.type, v1.type, [v1.aux, evaluate(FDIV, v1.type, v1.type, [from_float(v1.type, 1.0), v1.aux], 0), from_float(v1.type, -1.0)], 0), from_float(v1.type, 0.0)], 0):
            return b.emit(FMUL, v0.type, [v0, const(v1.type, evaluate(FDIV, v1.type, v1.type, [from_float(v1.type, 1.0), v1.aux], 0))])  # (fdiv x #c) => (fmul x (fdiv 1.0 #c)) if (feq (fma #c (fdiv 1.0 #c) -1.0) 0.0)
    elif v1.op is FNEG:
        v0 = v.args[0]
        if v0.op is FNEG:
            v00 = v0.args[0]
            v10 = v1.args[0]
            return b.emit(FDIV, v00.type, [v00, v10])  # (fdiv (fneg x) (fneg y)) => (fdiv x y)
    return None


def _bitcast(v: Value, b: Builder) -> Value | None:
    v0 = v.args[0]
    if v0.op is BITCAST:
        v00 = v0.args[0]
        if v00.type is v.type:
            return v00  # (bitcast:T (bitcast x:T)) => x
    return None


def _fpext(v: Value, b: Builder) -> Value | None:
    v0 = v.args[0]
    if v0.op is FPEXT:
        v00 = v0.args[0]
        return b.emit(FPEXT, v.type, [v00])  # (fpext (fpext x)) => (fpext x)
    return None


def _fptrunc(v: Value, b: Builder) -> Value | None:
    v0 = v.args[0]
    if v0.op is FPEXT:
        v00 = v0.args[0]
        if v00.type is v.type:
            return v00  # (fptrunc:T (fpext x:T)) => x
    elif v0.op is FADD:
        v01 = v0.args[1]
        if v01.op is FPEXT:
            v00 = v0.args[0]
            if v00.op is FPEXT:
                if v0.has_one_use():
                    if v0.type is F64:
                        v000 = v00.args[0]
                        v010 = v01.args[0]
                        return b.emit(FADD, v000.type, [v000, v010])  # (fptrunc (fadd!:f64 (fpext x) (fpext y))) => (fadd x y)
        elif v01.op is CONST:
            v00 = v0.args[0]
            if v00.op is FPEXT:
                if v0.has_one_use():
                    if v0.type is F64:
                        if evaluate(FEQ, I1, v01.type, [evaluate(FPEXT, v01.type, F32, [evaluate(FPTRUNC, F32, v01.type, [v01.aux], 0)], 0), v01.aux], 0):
                            v000 = v00.args[0]
                            return b.emit(FADD, v000.type, [v000, const(v000.type, evaluate(FPTRUNC, v000.type, v01.type, [v01.aux], 0))])  # (fptrunc (fadd!:f64 (fpext x) #c)) => (fadd x (fptrunc #c)) if (survives_fptrunc #c)
    elif v0.op is FSUB:
        v01 = v0.args[1]
        if v01.op is FPEXT:
            v00 = v0.args[0]
            if v00.op is FPEXT:
                if v0.has_one_use():
                    if v0.type is F64:
                        v000 = v00.args[0]
                        v010 = v01.args[0]
                        return b.emit(FSUB, v000.type, [v000, v010])  # (fptrunc (fsub!:f64 (fpext x) (fpext y))) => (fsub x y)
        elif v01.op is CONST:
            v00 = v0.args[0]
            if v00.op is FPEXT:
                if v0.has_one_use():
                    if v0.type is F64:
                        if evaluate(FEQ, I1, v01.type, [evaluate(FPEXT, v01.type, F32, [evaluate(FPTRUNC, F32, v01.type, [v01.aux], 0)], 0), v01.aux], 0):
                            v000 = v00.args[0]
                            return b.emit(FSUB, v000.type, [v000, const(v000.type, evaluate(FPTRUNC, v000.type, v01.type, [v01.aux], 0))])  # (fptrunc (fsub!:f64 (fpext x) #c)) => (fsub x (fptrunc #c)) if (survives_fptrunc #c)
    elif v0.op is FMUL:
        v01 = v0.args[1]
        if v01.op is FPEXT:
            v00 = v0.args[0]
            if v00.op is FPEXT:
                if v0.has_one_use():
                    if v0.type is F64:
                        v000 = v00.args[0]
                        v010 = v01.args[0]
                        return b.emit(FMUL, v000.type, [v000, v010])  # (fptrunc (fmul!:f64 (fpext x) (fpext y))) => (fmul x y)
        elif v01.op is CONST:
            v00 = v0.args[0]
            if v00.op is FPEXT:
                if v0.has_one_use():
                    if v0.type is F64:
                        if evaluate(FEQ, I1, v01.type, [evaluate(FPEXT, v01.type, F32, [evaluate(FPTRUNC, F32, v01.type, [v01.aux], 0)], 0), v01.aux], 0):
                            v000 = v00.args[0]
                            return b.emit(FMUL, v000.type, [v000, const(v000.type, evaluate(FPTRUNC, v000.type, v01.type, [v01.aux], 0))])  # (fptrunc (fmul!:f64 (fpext x) #c)) => (fmul x (fptrunc #c)) if (survives_fptrunc #c)
    elif v0.op is FDIV:
        v01 = v0.args[1]
        if v01.op is FPEXT:
            v00 = v0.args[0]
            if v00.op is FPEXT:
                if v0.has_one_use():
                    if v0.type is F64:
                        v000 = v00.args[0]
                        v010 = v01.args[0]
                        return b.emit(FDIV, v000.type, [v000, v010])  # (fptrunc (fdiv!:f64 (fpext x) (fpext y))) => (fdiv x y)
        elif v01.op is CONST:
            v00 = v0.args[0]
            if v00.op is FPEXT:
                if v0.has_one_use():
                    if v0.type is F64:
                        if evaluate(FEQ, I1, v01.type, [evaluate(FPEXT, v01.type, F32, [evaluate(FPTRUNC, F32, v01.type, [v01.aux], 0)], 0), v01.aux], 0):
                            v000 = v00.args[0]
                            return b.emit(FDIV, v000.type, [v000, const(v000.type, evaluate(FPTRUNC, v000.type, v01.type, [v01.aux], 0))])  # (fptrunc (fdiv!:f64 (fpext x) #c)) => (fdiv x (fptrunc #c)) if (survives_fptrunc #c)
    elif v0.op is FSQRT:
        v00 = v0.args[0]
        if v00.op is FPEXT:
            if v0.has_one_use():
                if v0.type is F64:
                    v000 = v00.args[0]
                    return b.emit(FSQRT, v000.type, [v000])  # (fptrunc (fsqrt!:f64 (fpext x))) => (fsqrt x)
    elif v0.op is FNEG:
        v00 = v0.args[0]
        if v00.op is FPEXT:
            if v0.has_one_use():
                if v0.type is F64:
                    v000 = v00.args[0]
                    return b.emit(FNEG, v000.type, [v000])  # (fptrunc (fneg!:f64 (fpext x))) => (fneg x)
    elif v0.op is FABS:
        v00 = v0.args[0]
        if v00.op is FPEXT:
            if v0.has_one_use():
                if v0.type is F64:
                    v000 = v00.args[0]
                    return b.emit(FABS, v000.type, [v000])  # (fptrunc (fabs!:f64 (fpext x))) => (fabs x)
    return None


def _ffloor(v: Value, b: Builder) -> Value | None:
    v0 = v.args[0]
    if v0.op is FPEXT:
        if v0.has_one_use():
            v00 = v0.args[0]
            if v00.type is F32:
                return b.emit(FPEXT, v.type, [b.emit(FFLOOR, F32, [v00])])  # (ffloor (fpext! x:f32)) => (fpext (ffloor:f32 x))
    return None


def _fceil(v: Value, b: Builder) -> Value | None:
    v0 = v.args[0]
    if v0.op is FPEXT:
        if v0.has_one_use():
            v00 = v0.args[0]
            if v00.type is F32:
                return b.emit(FPEXT, v.type, [b.emit(FCEIL, F32, [v00])])  # (fceil (fpext! x:f32)) => (fpext (fceil:f32 x))
    return None


def _ftrunc(v: Value, b: Builder) -> Value | None:
    v0 = v.args[0]
    if v0.op is FPEXT:
        if v0.has_one_use():
            v00 = v0.args[0]
            if v00.type is F32:
                return b.emit(FPEXT, v.type, [b.emit(FTRUNC, F32, [v00])])  # (ftrunc (fpext! x:f32)) => (fpext (ftrunc:f32 x))
    return None


def _fnearest(v: Value, b: Builder) -> Value | None:
    v0 = v.args[0]
    if v0.op is FPEXT:
        if v0.has_one_use():
            v00 = v0.args[0]
            if v00.type is F32:
                return b.emit(FPEXT, v.type, [b.emit(FNEAREST, F32, [v00])])  # (fnearest (fpext! x:f32)) => (fpext (fnearest:f32 x))
    return None


def _feq(v: Value, b: Builder) -> Value | None:
    v1 = v.args[1]
    if v1.op is FPEXT:
        v0 = v.args[0]
        if v0.op is FPEXT:
            v00 = v0.args[0]
            v10 = v1.args[0]
            if v00.type is v10.type:
                return b.emit(FEQ, I1, [v00, v10])  # (feq (fpext x:T) (fpext y:T)) => (feq x y)
    elif v1.op is CONST:
        v0 = v.args[0]
        if v0.op is FPEXT:
            v00 = v0.args[0]
            if v00.type is F32:
                if evaluate(FEQ, I1, v1.type, [evaluate(FPEXT, v1.type, F32, [evaluate(FPTRUNC, F32, v1.type, [v1.aux], 0)], 0), v1.aux], 0):
                    return b.emit(FEQ, I1, [v00, const(v00.type, evaluate(FPTRUNC, v00.type, v1.type, [v1.aux], 0))])  # (feq (fpext x:f32) #c) => (feq x (fptrunc #c)) if (survives_fptrunc #c)
    return None


def _fne(v: Value, b: Builder) -> Value | None:
    v1 = v.args[1]
    if v1.op is FPEXT:
        v0 = v.args[0]
        if v0.op is FPEXT:
            v00 = v0.args[0]
            v10 = v1.args[0]
            if v00.type is v10.type:
                return b.emit(FNE, I1, [v00, v10])  # (fne (fpext x:T) (fpext y:T)) => (fne x y)
    elif v1.op is CONST:
        v0 = v.args[0]
        if v0.op is FPEXT:
            v00 = v0.args[0]
            if v00.type is F32:
                if evaluate(FEQ, I1, v1.type, [evaluate(FPEXT, v1.type, F32, [evaluate(FPTRUNC, F32, v1.type, [v1.aux], 0)], 0), v1.aux], 0):
                    return b.emit(FNE, I1, [v00, const(v00.type, evaluate(FPTRUNC, v00.type, v1.type, [v1.aux], 0))])  # (fne (fpext x:f32) #c) => (fne x (fptrunc #c)) if (survives_fptrunc #c)
    return None


def _fle(v: Value, b: Builder) -> Value | None:
    v1 = v.args[1]
    if v1.op is FPEXT:
        v0 = v.args[0]
        if v0.op is FPEXT:
            v00 = v0.args[0]
            v10 = v1.args[0]
            if v00.type is v10.type:
                return b.emit(FLE, I1, [v00, v10])  # (fle (fpext x:T) (fpext y:T)) => (fle x y)
        elif v0.op is CONST:
            v10 = v1.args[0]
            if v10.type is F32:
                if evaluate(FEQ, I1, v0.type, [evaluate(FPEXT, v0.type, F32, [evaluate(FPTRUNC, F32, v0.type, [v0.aux], 0)], 0), v0.aux], 0):
                    return b.emit(FLE, I1, [const(v10.type, evaluate(FPTRUNC, v10.type, v0.type, [v0.aux], 0)), v10])  # (fle #c (fpext x:f32)) => (fle (fptrunc #c) x) if (survives_fptrunc #c)
    elif v1.op is CONST:
        v0 = v.args[0]
        if v0.op is FPEXT:
            v00 = v0.args[0]
            if v00.type is F32:
                if evaluate(FEQ, I1, v1.type, [evaluate(FPEXT, v1.type, F32, [evaluate(FPTRUNC, F32, v1.type, [v1.aux], 0)], 0), v1.aux], 0):
                    return b.emit(FLE, I1, [v00, const(v00.type, evaluate(FPTRUNC, v00.type, v1.type, [v1.aux], 0))])  # (fle (fpext x:f32) #c) => (fle x (fptrunc #c)) if (survives_fptrunc #c)
    return None


def _sitofp(v: Value, b: Builder) -> Value | None:
    v0 = v.args[0]
    if v0.op is SEXT:
        v00 = v0.args[0]
        if v00.type is I32 or v00.type is I64:
            return b.emit(SITOFP, v.type, [v00])  # (sitofp (sext x:i32/i64)) => (sitofp x)
    return None


def _uitofp(v: Value, b: Builder) -> Value | None:
    v0 = v.args[0]
    if not possible_ones(v0) & ~(v0.type.mask >> 1):
        return b.emit(SITOFP, v.type, [v0])  # (uitofp x) => (sitofp x) if (nonnegative x)
    return None


def _fptosi(v: Value, b: Builder) -> Value | None:
    v0 = v.args[0]
    if v0.op is SITOFP:
        if v.type is I32:
            if v0.type is F64:
                v00 = v0.args[0]
                if v00.type is I32:
                    return v00  # (fptosi:i32 (sitofp:f64 x:i32)) => x
    return None


MATCHERS: dict[Op, Callable[[Value, Builder], Value | None]] = {
    ADD: _add,
    SUB: _sub,
    MUL: _mul,
    SMULH: _smulh,
    UMULH: _umulh,
    SDIV: _sdiv,
    UDIV: _udiv,
    SREM: _srem,
    UREM: _urem,
    AND: _and,
    OR: _or,
    XOR: _xor,
    LSHR: _lshr,
    SHL: _shl,
    ASHR: _ashr,
    ROTL: _rotl,
    BSWAP: _bswap,
    ZEXT: _zext,
    SEXT: _sext,
    TRUNC: _trunc,
    SMIN: _smin,
    SMAX: _smax,
    UMIN: _umin,
    UMAX: _umax,
    PTRADD: _ptradd,
    PTRTOINT: _ptrtoint,
    INTTOPTR: _inttoptr,
    EQ: _eq,
    NE: _ne,
    SLE: _sle,
    ULE: _ule,
    SLT: _slt,
    ULT: _ult,
    SELECT: _select,
    ABS: _abs,
    SADD_OVERFLOW: _sadd_overflow,
    SSUB_OVERFLOW: _ssub_overflow,
    SMUL_OVERFLOW: _smul_overflow,
    UADD_OVERFLOW: _uadd_overflow,
    USUB_OVERFLOW: _usub_overflow,
    UMUL_OVERFLOW: _umul_overflow,
    FNEG: _fneg,
    FABS: _fabs,
    FLT: _flt,
    FADD: _fadd,
    FSUB: _fsub,
    FMUL: _fmul,
    FDIV: _fdiv,
    BITCAST: _bitcast,
    FPEXT: _fpext,
    FPTRUNC: _fptrunc,
    FFLOOR: _ffloor,
    FCEIL: _fceil,
    FTRUNC: _ftrunc,
    FNEAREST: _fnearest,
    FEQ: _feq,
    FNE: _fne,
    FLE: _fle,
    SITOFP: _sitofp,
    UITOFP: _uitofp,
    FPTOSI: _fptosi,
}
