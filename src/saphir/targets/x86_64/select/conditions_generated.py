"""Generated from conditions.rules by `python -m saphir.rules`. Do not edit."""

from __future__ import annotations

from saphir.ir.graph import Value
from saphir.ir.ops import ADD, AND, CONST, CTZ, EQ, FEQ, FLE, FLT, FNE, LOAD, LSHR, NE, OR, Op, POPCOUNT, SHL, SLE, SLT, SUB, ULE, ULT, XOR, ZEXT
from saphir.ir.semantics import evaluate
from saphir.ir.types import I16, I32, I64, I8
from saphir.targets.x86_64.select.operands import Immediate, Operands

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def _eq(v: Value, s: Operands) -> str | None:
    v1 = v.args[1]
    if v1.op is CONST:
        v0 = v.args[0]
        if v0.op is AND:
            v01 = v0.args[1]
            if v01.op is CONST:
                v00 = v0.args[0]
                if v00.op is LSHR:
                    v001 = v00.args[1]
                    if v001.op is CONST:
                        if v01.aux == 1:
                            if v1.aux == 0:
                                if v0.block is s.block:
                                    if v0.has_one_use():
                                        if v00.block is s.block:
                                            if v00.has_one_use():
                                                v000 = v00.args[0]
                                                if v000.type is I32 or v000.type is I64:
                                                    return s.holds("ae", s.emit("BTn", v0.type, [s.use(v000), Immediate(v001.aux & (v001.type.bits - 1))]))  # (eq (and! (lshr! x:i32/i64 #n) 1) 0) => (holds ae (BTn x (and #n TOP)))
                    if v01.aux == 1:
                        if v1.aux == 0:
                            if v0.block is s.block:
                                if v0.has_one_use():
                                    if v00.block is s.block:
                                        if v00.has_one_use():
                                            v000 = v00.args[0]
                                            if v000.type is I32 or v000.type is I64:
                                                return s.holds("ae", s.test_bit(v000, v001))  # (eq (and! (lshr! x:i32/i64 n) 1) 0) => (holds ae (test_bit x n))
                elif v00.op is LOAD:
                    if v1.aux == 0:
                        if v0.block is s.block:
                            if v0.has_one_use():
                                if s.can_fold(v00):
                                    if v00.has_one_use():
                                        if v00.type is I8 or v00.type is I16 or v00.type is I32 or v00.type is I64:
                                            if s.is_immediate(v01):
                                                v000 = v00.args[0]
                                                return s.holds("e", s.emit("TESTb", v0.type, [s.mem(v000), s.immediate(v01)]))  # (eq (and! (load!:i8/i16/i32/i64 p) #c) 0) => (holds e (TESTb (mem p) #c)) if (is_immediate #c)
                elif v00.op is ZEXT:
                    v000 = v00.args[0]
                    if v000.op is LOAD:
                        if v1.aux == 0:
                            if v0.block is s.block:
                                if v0.has_one_use():
                                    if v00.block is s.block:
                                        if v00.has_one_use():
                                            if s.can_fold(v000):
                                                if v000.has_one_use():
                                                    if v000.type is I8 or v000.type is I16:
                                                        v0000 = v000.args[0]
                                                        return s.holds("e", s.emit("TESTb", v000.type, [s.mem(v0000), Immediate(v01.aux & v000.type.mask)]))  # (eq (and! (zext! (load!:i8/i16:T p)) #c) 0) => (holds e (TESTb:T (mem p) (trunc:T #c)))
            v00 = v0.args[0]
            if v00.op is SHL:
                v000 = v00.args[0]
                if v000.op is CONST:
                    if v000.aux == 1:
                        if v1.aux == 0:
                            if v0.block is s.block:
                                if v0.has_one_use():
                                    if v01.type is I32 or v01.type is I64:
                                        if v00.block is s.block:
                                            if v00.has_one_use():
                                                v001 = v00.args[1]
                                                return s.holds("ae", s.test_bit(v01, v001))  # (eq (and! (shl! 1 n) x:i32/i64) 0) => (holds ae (test_bit x n))
            if v01.op is SHL:
                v010 = v01.args[0]
                if v010.op is CONST:
                    if v010.aux == 1:
                        if v1.aux == 0:
                            if v0.block is s.block:
                                if v0.has_one_use():
                                    if v01.block is s.block:
                                        if v01.has_one_use():
                                            if v00.type is I32 or v00.type is I64:
                                                v011 = v01.args[1]
                                                return s.holds("ae", s.test_bit(v00, v011))  # (eq (and! (shl! 1 n) x:i32/i64) 0) => (holds ae (test_bit x n))
            elif v01.op is CONST:
                if v1.aux == 0:
                    if v0.block is s.block:
                        if v0.has_one_use():
                            if (v01.aux <= (0x7F & v01.type.mask)):
                                return s.holds("e", s.emit("TEST8", v0.type, [s.use(v00), Immediate(v01.aux & I8.mask)]))  # (eq (and! x #c) 0) => (holds e (TEST8 x (trunc:i8 #c))) if (ule #c 0x7F)
                            if s.is_immediate(v01):
                                return s.holds("e", s.emit("TESTb", v0.type, [s.use(v00), s.immediate(v01)]))  # (eq (and! x #c) 0) => (holds e (TESTb x #c)) if (is_immediate #c)
                            if (evaluate(POPCOUNT, v01.type, v01.type, [v01.aux], 0) == 1):
                                return s.holds("ae", s.emit("BT64", v0.type, [s.use(v00), Immediate(evaluate(CTZ, v01.type, v01.type, [v01.aux], 0))]))  # (eq (and! x #c) 0) => (holds ae (BT64 x (ctz #c))) if (eq (popcount #c) 1)
            if v1.aux == 0:
                if v0.block is s.block:
                    if v0.has_one_use():
                        return s.holds("e", s.emit("TESTb", v0.type, [s.use(v00), s.use(v01)]))  # (eq (and! x y) 0) => (holds e (TESTb x y))
                if s.just_computed(v0):
                    return s.holds("e", s.compute_flags(v0))  # (eq x@(and _ _) 0) => (holds e (compute_flags x)) if (just_computed x)
        elif v0.op is ADD:
            if v1.aux == 0:
                if s.just_computed(v0):
                    return s.holds("e", s.compute_flags(v0))  # (eq x@(add _ _) 0) => (holds e (compute_flags x)) if (just_computed x)
        elif v0.op is SUB:
            if v1.aux == 0:
                if s.just_computed(v0):
                    return s.holds("e", s.compute_flags(v0))  # (eq x@(sub _ _) 0) => (holds e (compute_flags x)) if (just_computed x)
        elif v0.op is OR:
            if v1.aux == 0:
                if s.just_computed(v0):
                    return s.holds("e", s.compute_flags(v0))  # (eq x@(or _ _) 0) => (holds e (compute_flags x)) if (just_computed x)
        elif v0.op is XOR:
            if v1.aux == 0:
                if s.just_computed(v0):
                    return s.holds("e", s.compute_flags(v0))  # (eq x@(xor _ _) 0) => (holds e (compute_flags x)) if (just_computed x)
        if s.in_memory(v0):
            if s.is_immediate(v1):
                return s.holds("e", s.emit("CMPb", v0.type, [s.exact(v0), s.immediate(v1)]))  # (eq x #c) => (holds e (CMPb (exact x) #c)) if (in_memory x) (is_immediate #c)
    v0 = v.args[0]
    if s.in_memory(v0):
        return s.holds("e", s.emit("CMPb", v0.type, [s.exact(v0), s.use(v1)]))  # (eq x y) => (holds e (CMPb (exact x) y)) if (in_memory x)
    if s.in_memory(v1):
        return s.holds("e", s.emit("CMPb", v0.type, [s.exact(v1), s.use(v0)]))  # (eq x y) => (holds e (CMPb (exact x) y)) if (in_memory x)
    if v1.op is CONST:
        if v1.aux == 0:
            return s.holds("e", s.emit("TESTb", v0.type, [s.use(v0), s.use(v0)]))  # (eq x 0) => (holds e (TESTb x x))
        if s.is_immediate(v1):
            return s.holds("e", s.emit("CMPb", v0.type, [s.use(v0), s.immediate(v1)]))  # (eq x #c) => (holds e (CMPb x #c)) if (is_immediate #c)
    return s.holds("e", s.emit("CMPb", v0.type, [s.use(v0), s.exact(v1)]))  # (eq x y) => (holds e (CMPb x (exact y)))


def _ne(v: Value, s: Operands) -> str | None:
    v1 = v.args[1]
    if v1.op is CONST:
        v0 = v.args[0]
        if v0.op is AND:
            v01 = v0.args[1]
            if v01.op is CONST:
                v00 = v0.args[0]
                if v00.op is LSHR:
                    v001 = v00.args[1]
                    if v001.op is CONST:
                        if v01.aux == 1:
                            if v1.aux == 0:
                                if v0.block is s.block:
                                    if v0.has_one_use():
                                        if v00.block is s.block:
                                            if v00.has_one_use():
                                                v000 = v00.args[0]
                                                if v000.type is I32 or v000.type is I64:
                                                    return s.holds("b", s.emit("BTn", v0.type, [s.use(v000), Immediate(v001.aux & (v001.type.bits - 1))]))  # (ne (and! (lshr! x:i32/i64 #n) 1) 0) => (holds b (BTn x (and #n TOP)))
                    if v01.aux == 1:
                        if v1.aux == 0:
                            if v0.block is s.block:
                                if v0.has_one_use():
                                    if v00.block is s.block:
                                        if v00.has_one_use():
                                            v000 = v00.args[0]
                                            if v000.type is I32 or v000.type is I64:
                                                return s.holds("b", s.test_bit(v000, v001))  # (ne (and! (lshr! x:i32/i64 n) 1) 0) => (holds b (test_bit x n))
                elif v00.op is LOAD:
                    if v1.aux == 0:
                        if v0.block is s.block:
                            if v0.has_one_use():
                                if s.can_fold(v00):
                                    if v00.has_one_use():
                                        if v00.type is I8 or v00.type is I16 or v00.type is I32 or v00.type is I64:
                                            if s.is_immediate(v01):
                                                v000 = v00.args[0]
                                                return s.holds("ne", s.emit("TESTb", v0.type, [s.mem(v000), s.immediate(v01)]))  # (ne (and! (load!:i8/i16/i32/i64 p) #c) 0) => (holds ne (TESTb (mem p) #c)) if (is_immediate #c)
                elif v00.op is ZEXT:
                    v000 = v00.args[0]
                    if v000.op is LOAD:
                        if v1.aux == 0:
                            if v0.block is s.block:
                                if v0.has_one_use():
                                    if v00.block is s.block:
                                        if v00.has_one_use():
                                            if s.can_fold(v000):
                                                if v000.has_one_use():
                                                    if v000.type is I8 or v000.type is I16:
                                                        v0000 = v000.args[0]
                                                        return s.holds("ne", s.emit("TESTb", v000.type, [s.mem(v0000), Immediate(v01.aux & v000.type.mask)]))  # (ne (and! (zext! (load!:i8/i16:T p)) #c) 0) => (holds ne (TESTb:T (mem p) (trunc:T #c)))
            v00 = v0.args[0]
            if v00.op is SHL:
                v000 = v00.args[0]
                if v000.op is CONST:
                    if v000.aux == 1:
                        if v1.aux == 0:
                            if v0.block is s.block:
                                if v0.has_one_use():
                                    if v01.type is I32 or v01.type is I64:
                                        if v00.block is s.block:
                                            if v00.has_one_use():
                                                v001 = v00.args[1]
                                                return s.holds("b", s.test_bit(v01, v001))  # (ne (and! (shl! 1 n) x:i32/i64) 0) => (holds b (test_bit x n))
            if v01.op is SHL:
                v010 = v01.args[0]
                if v010.op is CONST:
                    if v010.aux == 1:
                        if v1.aux == 0:
                            if v0.block is s.block:
                                if v0.has_one_use():
                                    if v01.block is s.block:
                                        if v01.has_one_use():
                                            if v00.type is I32 or v00.type is I64:
                                                v011 = v01.args[1]
                                                return s.holds("b", s.test_bit(v00, v011))  # (ne (and! (shl! 1 n) x:i32/i64) 0) => (holds b (test_bit x n))
            elif v01.op is CONST:
                if v1.aux == 0:
                    if v0.block is s.block:
                        if v0.has_one_use():
                            if (v01.aux <= (0x7F & v01.type.mask)):
                                return s.holds("ne", s.emit("TEST8", v0.type, [s.use(v00), Immediate(v01.aux & I8.mask)]))  # (ne (and! x #c) 0) => (holds ne (TEST8 x (trunc:i8 #c))) if (ule #c 0x7F)
                            if s.is_immediate(v01):
                                return s.holds("ne", s.emit("TESTb", v0.type, [s.use(v00), s.immediate(v01)]))  # (ne (and! x #c) 0) => (holds ne (TESTb x #c)) if (is_immediate #c)
                            if (evaluate(POPCOUNT, v01.type, v01.type, [v01.aux], 0) == 1):
                                return s.holds("b", s.emit("BT64", v0.type, [s.use(v00), Immediate(evaluate(CTZ, v01.type, v01.type, [v01.aux], 0))]))  # (ne (and! x #c) 0) => (holds b (BT64 x (ctz #c))) if (eq (popcount #c) 1)
            if v1.aux == 0:
                if v0.block is s.block:
                    if v0.has_one_use():
                        return s.holds("ne", s.emit("TESTb", v0.type, [s.use(v00), s.use(v01)]))  # (ne (and! x y) 0) => (holds ne (TESTb x y))
                if s.just_computed(v0):
                    return s.holds("ne", s.compute_flags(v0))  # (ne x@(and _ _) 0) => (holds ne (compute_flags x)) if (just_computed x)
        elif v0.op is ADD:
            if v1.aux == 0:
                if s.just_computed(v0):
                    return s.holds("ne", s.compute_flags(v0))  # (ne x@(add _ _) 0) => (holds ne (compute_flags x)) if (just_computed x)
        elif v0.op is SUB:
            if v1.aux == 0:
                if s.just_computed(v0):
                    return s.holds("ne", s.compute_flags(v0))  # (ne x@(sub _ _) 0) => (holds ne (compute_flags x)) if (just_computed x)
        elif v0.op is OR:
            if v1.aux == 0:
                if s.just_computed(v0):
                    return s.holds("ne", s.compute_flags(v0))  # (ne x@(or _ _) 0) => (holds ne (compute_flags x)) if (just_computed x)
        elif v0.op is XOR:
            if v1.aux == 0:
                if s.just_computed(v0):
                    return s.holds("ne", s.compute_flags(v0))  # (ne x@(xor _ _) 0) => (holds ne (compute_flags x)) if (just_computed x)
        if s.in_memory(v0):
            if s.is_immediate(v1):
                return s.holds("ne", s.emit("CMPb", v0.type, [s.exact(v0), s.immediate(v1)]))  # (ne x #c) => (holds ne (CMPb (exact x) #c)) if (in_memory x) (is_immediate #c)
    v0 = v.args[0]
    if s.in_memory(v0):
        return s.holds("ne", s.emit("CMPb", v0.type, [s.exact(v0), s.use(v1)]))  # (ne x y) => (holds ne (CMPb (exact x) y)) if (in_memory x)
    if s.in_memory(v1):
        return s.holds("ne", s.emit("CMPb", v0.type, [s.exact(v1), s.use(v0)]))  # (ne x y) => (holds ne (CMPb (exact x) y)) if (in_memory x)
    if v1.op is CONST:
        if v1.aux == 0:
            return s.holds("ne", s.emit("TESTb", v0.type, [s.use(v0), s.use(v0)]))  # (ne x 0) => (holds ne (TESTb x x))
        if s.is_immediate(v1):
            return s.holds("ne", s.emit("CMPb", v0.type, [s.use(v0), s.immediate(v1)]))  # (ne x #c) => (holds ne (CMPb x #c)) if (is_immediate #c)
    return s.holds("ne", s.emit("CMPb", v0.type, [s.use(v0), s.exact(v1)]))  # (ne x y) => (holds ne (CMPb x (exact y)))


def _slt(v: Value, s: Operands) -> str | None:
    v1 = v.args[1]
    if v1.op is CONST:
        v0 = v.args[0]
        if s.in_memory(v0):
            if s.is_immediate(v1):
                return s.holds("l", s.emit("CMPb", v0.type, [s.exact(v0), s.immediate(v1)]))  # (slt x #c) => (holds l (CMPb (exact x) #c)) if (in_memory x) (is_immediate #c)
    v0 = v.args[0]
    if v0.op is CONST:
        if s.in_memory(v1):
            if s.is_immediate(v0):
                return s.holds("g", s.emit("CMPb", v0.type, [s.exact(v1), s.immediate(v0)]))  # (slt #c x) => (holds g (CMPb (exact x) #c)) if (in_memory x) (is_immediate #c)
    if s.in_memory(v0):
        return s.holds("l", s.emit("CMPb", v0.type, [s.exact(v0), s.use(v1)]))  # (slt x y) => (holds l (CMPb (exact x) y)) if (in_memory x)
    if v1.op is CONST:
        if v1.aux == 0:
            return s.holds("l", s.emit("TESTb", v0.type, [s.use(v0), s.use(v0)]))  # (slt x 0) => (holds l (TESTb x x))
    if v0.op is CONST:
        if v0.aux == 0:
            return s.holds("g", s.emit("TESTb", v0.type, [s.use(v1), s.use(v1)]))  # (slt 0 x) => (holds g (TESTb x x))
    if v1.op is CONST:
        if s.is_immediate(v1):
            return s.holds("l", s.emit("CMPb", v0.type, [s.use(v0), s.immediate(v1)]))  # (slt x #c) => (holds l (CMPb x #c)) if (is_immediate #c)
    if v0.op is CONST:
        if s.is_immediate(v0):
            return s.holds("g", s.emit("CMPb", v0.type, [s.use(v1), s.immediate(v0)]))  # (slt #c x) => (holds g (CMPb x #c)) if (is_immediate #c)
    return s.holds("l", s.emit("CMPb", v0.type, [s.use(v0), s.exact(v1)]))  # (slt x y) => (holds l (CMPb x (exact y)))


def _sle(v: Value, s: Operands) -> str | None:
    v1 = v.args[1]
    if v1.op is CONST:
        v0 = v.args[0]
        if s.in_memory(v0):
            if s.is_immediate(v1):
                return s.holds("le", s.emit("CMPb", v0.type, [s.exact(v0), s.immediate(v1)]))  # (sle x #c) => (holds le (CMPb (exact x) #c)) if (in_memory x) (is_immediate #c)
    v0 = v.args[0]
    if v0.op is CONST:
        if s.in_memory(v1):
            if s.is_immediate(v0):
                return s.holds("ge", s.emit("CMPb", v0.type, [s.exact(v1), s.immediate(v0)]))  # (sle #c x) => (holds ge (CMPb (exact x) #c)) if (in_memory x) (is_immediate #c)
    if s.in_memory(v0):
        return s.holds("le", s.emit("CMPb", v0.type, [s.exact(v0), s.use(v1)]))  # (sle x y) => (holds le (CMPb (exact x) y)) if (in_memory x)
    if v1.op is CONST:
        if v1.aux == 0:
            return s.holds("le", s.emit("TESTb", v0.type, [s.use(v0), s.use(v0)]))  # (sle x 0) => (holds le (TESTb x x))
    if v0.op is CONST:
        if v0.aux == 0:
            return s.holds("ge", s.emit("TESTb", v0.type, [s.use(v1), s.use(v1)]))  # (sle 0 x) => (holds ge (TESTb x x))
    if v1.op is CONST:
        if s.is_immediate(v1):
            return s.holds("le", s.emit("CMPb", v0.type, [s.use(v0), s.immediate(v1)]))  # (sle x #c) => (holds le (CMPb x #c)) if (is_immediate #c)
    if v0.op is CONST:
        if s.is_immediate(v0):
            return s.holds("ge", s.emit("CMPb", v0.type, [s.use(v1), s.immediate(v0)]))  # (sle #c x) => (holds ge (CMPb x #c)) if (is_immediate #c)
    return s.holds("le", s.emit("CMPb", v0.type, [s.use(v0), s.exact(v1)]))  # (sle x y) => (holds le (CMPb x (exact y)))


def _ult(v: Value, s: Operands) -> str | None:
    v1 = v.args[1]
    if v1.op is CONST:
        v0 = v.args[0]
        if s.in_memory(v0):
            if s.is_immediate(v1):
                return s.holds("b", s.emit("CMPb", v0.type, [s.exact(v0), s.immediate(v1)]))  # (ult x #c) => (holds b (CMPb (exact x) #c)) if (in_memory x) (is_immediate #c)
    v0 = v.args[0]
    if v0.op is CONST:
        if s.in_memory(v1):
            if s.is_immediate(v0):
                return s.holds("a", s.emit("CMPb", v0.type, [s.exact(v1), s.immediate(v0)]))  # (ult #c x) => (holds a (CMPb (exact x) #c)) if (in_memory x) (is_immediate #c)
    if s.in_memory(v0):
        return s.holds("b", s.emit("CMPb", v0.type, [s.exact(v0), s.use(v1)]))  # (ult x y) => (holds b (CMPb (exact x) y)) if (in_memory x)
    if v1.op is CONST:
        if s.is_immediate(v1):
            return s.holds("b", s.emit("CMPb", v0.type, [s.use(v0), s.immediate(v1)]))  # (ult x #c) => (holds b (CMPb x #c)) if (is_immediate #c)
    if v0.op is CONST:
        if s.is_immediate(v0):
            return s.holds("a", s.emit("CMPb", v0.type, [s.use(v1), s.immediate(v0)]))  # (ult #c x) => (holds a (CMPb x #c)) if (is_immediate #c)
    return s.holds("b", s.emit("CMPb", v0.type, [s.use(v0), s.exact(v1)]))  # (ult x y) => (holds b (CMPb x (exact y)))


def _ule(v: Value, s: Operands) -> str | None:
    v1 = v.args[1]
    if v1.op is CONST:
        v0 = v.args[0]
        if s.in_memory(v0):
            if s.is_immediate(v1):
                return s.holds("be", s.emit("CMPb", v0.type, [s.exact(v0), s.immediate(v1)]))  # (ule x #c) => (holds be (CMPb (exact x) #c)) if (in_memory x) (is_immediate #c)
    v0 = v.args[0]
    if v0.op is CONST:
        if s.in_memory(v1):
            if s.is_immediate(v0):
                return s.holds("ae", s.emit("CMPb", v0.type, [s.exact(v1), s.immediate(v0)]))  # (ule #c x) => (holds ae (CMPb (exact x) #c)) if (in_memory x) (is_immediate #c)
    if s.in_memory(v0):
        return s.holds("be", s.emit("CMPb", v0.type, [s.exact(v0), s.use(v1)]))  # (ule x y) => (holds be (CMPb (exact x) y)) if (in_memory x)
    if v1.op is CONST:
        if s.is_immediate(v1):
            return s.holds("be", s.emit("CMPb", v0.type, [s.use(v0), s.immediate(v1)]))  # (ule x #c) => (holds be (CMPb x #c)) if (is_immediate #c)
    if v0.op is CONST:
        if s.is_immediate(v0):
            return s.holds("ae", s.emit("CMPb", v0.type, [s.use(v1), s.immediate(v0)]))  # (ule #c x) => (holds ae (CMPb x #c)) if (is_immediate #c)
    return s.holds("be", s.emit("CMPb", v0.type, [s.use(v0), s.exact(v1)]))  # (ule x y) => (holds be (CMPb x (exact y)))


def _feq(v: Value, s: Operands) -> str | None:
    v0 = v.args[0]
    v1 = v.args[1]
    if v0 is v1:
        return s.holds("np", s.emit("UCOMIf", v0.type, [s.use(v1), s.use(v1)]))  # (feq x x) => (holds np (UCOMIf x x))
    return s.holds("e_and_np", s.emit("UCOMIf", v0.type, [s.use(v0), s.rm(v1)]))  # (feq x y) => (holds e_and_np (UCOMIf x (rm y)))


def _fne(v: Value, s: Operands) -> str | None:
    v0 = v.args[0]
    v1 = v.args[1]
    if v0 is v1:
        return s.holds("p", s.emit("UCOMIf", v0.type, [s.use(v1), s.use(v1)]))  # (fne x x) => (holds p (UCOMIf x x))
    return s.holds("ne_or_p", s.emit("UCOMIf", v0.type, [s.use(v0), s.rm(v1)]))  # (fne x y) => (holds ne_or_p (UCOMIf x (rm y)))


def _flt(v: Value, s: Operands) -> str | None:
    v0 = v.args[0]
    v1 = v.args[1]
    return s.holds("a", s.emit("UCOMIf", v0.type, [s.use(v1), s.rm(v0)]))  # (flt x y) => (holds a (UCOMIf y (rm x)))


def _fle(v: Value, s: Operands) -> str | None:
    v0 = v.args[0]
    v1 = v.args[1]
    return s.holds("ae", s.emit("UCOMIf", v0.type, [s.use(v1), s.rm(v0)]))  # (fle x y) => (holds ae (UCOMIf y (rm x)))


MATCHERS: dict[Op, Callable[[Value, Operands], str | None]] = {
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
}
