"""Generated from conditions.rules by `python -m saphir.rules`. Do not edit."""

from __future__ import annotations

from saphir.ir.graph import Value
from saphir.ir.ops import AND, ASHR, CONST, EQ, FEQ, FLE, FLT, FNE, LSHR, NE, Op, SEXT, SHL, SLE, SLT, ULE, ULT, ZEXT
from saphir.ir.types import I16, I32, I8
from saphir.targets.aarch64.select.operands import Immediate, Operands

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
                if v1.aux == 0:
                    if v0.block is s.block:
                        if v0.has_one_use():
                            if s.is_mask(v01):
                                v00 = v0.args[0]
                                return s.holds("eq", s.emit("TSTn", v0.type, [s.use(v00), s.immediate(v01)]))  # (eq (and! x #c) 0) => (holds eq (TSTn x #c)) if (is_mask #c)
            if v1.aux == 0:
                if v0.block is s.block:
                    if v0.has_one_use():
                        v00 = v0.args[0]
                        return s.holds("eq", s.emit("TSTn", v0.type, [s.use(v00), s.use(v01)]))  # (eq (and! x y) 0) => (holds eq (TSTn x y))
        if s.is_small(v1):
            return s.holds("eq", s.emit("CMPn", v0.type, [s.use(v0), s.immediate(v1)]))  # (eq x #c) => (holds eq (CMPn x #c)) if (is_small #c)
        if s.fits_add((0 - v1.aux) & v1.type.mask):
            return s.holds("eq", s.emit("CMNn", v0.type, [s.use(v0), Immediate((0 - v1.aux) & v1.type.mask)]))  # (eq x #c) => (holds eq (CMNn x (sub 0 #c))) if (fits_add (sub 0 #c))
    elif v1.op is SEXT:
        if v1.block is s.block:
            if v1.has_one_use():
                v10 = v1.args[0]
                if v10.type is I8:
                    v0 = v.args[0]
                    return s.holds("eq", s.emit("CMPn_SXTB", v0.type, [s.use(v0), s.use(v10), Immediate(0)]))  # (eq x (sext! y:i8)) => (holds eq (CMPn_SXTB x y 0))
    v0 = v.args[0]
    if v0.op is SEXT:
        if v0.block is s.block:
            if v0.has_one_use():
                v00 = v0.args[0]
                if v00.type is I8:
                    return s.holds("eq", s.emit("CMPn_SXTB", v0.type, [s.use(v1), s.use(v00), Immediate(0)]))  # (eq x (sext! y:i8)) => (holds eq (CMPn_SXTB x y 0))
    if v1.op is SEXT:
        if v1.block is s.block:
            if v1.has_one_use():
                v10 = v1.args[0]
                if v10.type is I16:
                    return s.holds("eq", s.emit("CMPn_SXTH", v0.type, [s.use(v0), s.use(v10), Immediate(0)]))  # (eq x (sext! y:i16)) => (holds eq (CMPn_SXTH x y 0))
    if v0.op is SEXT:
        if v0.block is s.block:
            if v0.has_one_use():
                v00 = v0.args[0]
                if v00.type is I16:
                    return s.holds("eq", s.emit("CMPn_SXTH", v0.type, [s.use(v1), s.use(v00), Immediate(0)]))  # (eq x (sext! y:i16)) => (holds eq (CMPn_SXTH x y 0))
    if v1.op is SEXT:
        if v1.block is s.block:
            if v1.has_one_use():
                v10 = v1.args[0]
                if v10.type is I32:
                    return s.holds("eq", s.emit("CMPn_SXTW", v0.type, [s.use(v0), s.use(v10), Immediate(0)]))  # (eq x (sext! y:i32)) => (holds eq (CMPn_SXTW x y 0))
    if v0.op is SEXT:
        if v0.block is s.block:
            if v0.has_one_use():
                v00 = v0.args[0]
                if v00.type is I32:
                    return s.holds("eq", s.emit("CMPn_SXTW", v0.type, [s.use(v1), s.use(v00), Immediate(0)]))  # (eq x (sext! y:i32)) => (holds eq (CMPn_SXTW x y 0))
    if v1.op is ZEXT:
        if v1.block is s.block:
            if v1.has_one_use():
                v10 = v1.args[0]
                if v10.type is I8:
                    return s.holds("eq", s.emit("CMPn_UXTB", v0.type, [s.use(v0), s.use(v10), Immediate(0)]))  # (eq x (zext! y:i8)) => (holds eq (CMPn_UXTB x y 0))
    if v0.op is ZEXT:
        if v0.block is s.block:
            if v0.has_one_use():
                v00 = v0.args[0]
                if v00.type is I8:
                    return s.holds("eq", s.emit("CMPn_UXTB", v0.type, [s.use(v1), s.use(v00), Immediate(0)]))  # (eq x (zext! y:i8)) => (holds eq (CMPn_UXTB x y 0))
    if v1.op is ZEXT:
        if v1.block is s.block:
            if v1.has_one_use():
                v10 = v1.args[0]
                if v10.type is I16:
                    return s.holds("eq", s.emit("CMPn_UXTH", v0.type, [s.use(v0), s.use(v10), Immediate(0)]))  # (eq x (zext! y:i16)) => (holds eq (CMPn_UXTH x y 0))
    if v0.op is ZEXT:
        if v0.block is s.block:
            if v0.has_one_use():
                v00 = v0.args[0]
                if v00.type is I16:
                    return s.holds("eq", s.emit("CMPn_UXTH", v0.type, [s.use(v1), s.use(v00), Immediate(0)]))  # (eq x (zext! y:i16)) => (holds eq (CMPn_UXTH x y 0))
    if v1.op is ZEXT:
        if v1.block is s.block:
            if v1.has_one_use():
                v10 = v1.args[0]
                if v10.type is I32:
                    return s.holds("eq", s.emit("CMPn_UXTW", v0.type, [s.use(v0), s.use(v10), Immediate(0)]))  # (eq x (zext! y:i32)) => (holds eq (CMPn_UXTW x y 0))
    if v0.op is ZEXT:
        if v0.block is s.block:
            if v0.has_one_use():
                v00 = v0.args[0]
                if v00.type is I32:
                    return s.holds("eq", s.emit("CMPn_UXTW", v0.type, [s.use(v1), s.use(v00), Immediate(0)]))  # (eq x (zext! y:i32)) => (holds eq (CMPn_UXTW x y 0))
    if v1.op is SHL:
        v11 = v1.args[1]
        if v11.op is CONST:
            if v1.block is s.block:
                if v1.has_one_use():
                    v10 = v1.args[0]
                    return s.holds("eq", s.emit("CMPn_LSL", v0.type, [s.use(v0), s.use(v10), Immediate(v11.aux & (v11.type.bits - 1))]))  # (eq x (shl! y #s)) => (holds eq (CMPn_LSL x y (and #s TOP)))
    if v0.op is SHL:
        v01 = v0.args[1]
        if v01.op is CONST:
            if v0.block is s.block:
                if v0.has_one_use():
                    v00 = v0.args[0]
                    return s.holds("eq", s.emit("CMPn_LSL", v0.type, [s.use(v1), s.use(v00), Immediate(v01.aux & (v01.type.bits - 1))]))  # (eq x (shl! y #s)) => (holds eq (CMPn_LSL x y (and #s TOP)))
    if v1.op is LSHR:
        v11 = v1.args[1]
        if v11.op is CONST:
            if v1.block is s.block:
                if v1.has_one_use():
                    v10 = v1.args[0]
                    return s.holds("eq", s.emit("CMPn_LSR", v0.type, [s.use(v0), s.use(v10), Immediate(v11.aux & (v11.type.bits - 1))]))  # (eq x (lshr! y #s)) => (holds eq (CMPn_LSR x y (and #s TOP)))
    if v0.op is LSHR:
        v01 = v0.args[1]
        if v01.op is CONST:
            if v0.block is s.block:
                if v0.has_one_use():
                    v00 = v0.args[0]
                    return s.holds("eq", s.emit("CMPn_LSR", v0.type, [s.use(v1), s.use(v00), Immediate(v01.aux & (v01.type.bits - 1))]))  # (eq x (lshr! y #s)) => (holds eq (CMPn_LSR x y (and #s TOP)))
    if v1.op is ASHR:
        v11 = v1.args[1]
        if v11.op is CONST:
            if v1.block is s.block:
                if v1.has_one_use():
                    v10 = v1.args[0]
                    return s.holds("eq", s.emit("CMPn_ASR", v0.type, [s.use(v0), s.use(v10), Immediate(v11.aux & (v11.type.bits - 1))]))  # (eq x (ashr! y #s)) => (holds eq (CMPn_ASR x y (and #s TOP)))
    if v0.op is ASHR:
        v01 = v0.args[1]
        if v01.op is CONST:
            if v0.block is s.block:
                if v0.has_one_use():
                    v00 = v0.args[0]
                    return s.holds("eq", s.emit("CMPn_ASR", v0.type, [s.use(v1), s.use(v00), Immediate(v01.aux & (v01.type.bits - 1))]))  # (eq x (ashr! y #s)) => (holds eq (CMPn_ASR x y (and #s TOP)))
    return s.holds("eq", s.emit("CMPn", v0.type, [s.use(v0), s.use(v1)]))  # (eq x y) => (holds eq (CMPn x y))


def _ne(v: Value, s: Operands) -> str | None:
    v1 = v.args[1]
    if v1.op is CONST:
        v0 = v.args[0]
        if v0.op is AND:
            v01 = v0.args[1]
            if v01.op is CONST:
                if v1.aux == 0:
                    if v0.block is s.block:
                        if v0.has_one_use():
                            if s.is_mask(v01):
                                v00 = v0.args[0]
                                return s.holds("ne", s.emit("TSTn", v0.type, [s.use(v00), s.immediate(v01)]))  # (ne (and! x #c) 0) => (holds ne (TSTn x #c)) if (is_mask #c)
            if v1.aux == 0:
                if v0.block is s.block:
                    if v0.has_one_use():
                        v00 = v0.args[0]
                        return s.holds("ne", s.emit("TSTn", v0.type, [s.use(v00), s.use(v01)]))  # (ne (and! x y) 0) => (holds ne (TSTn x y))
        if s.is_small(v1):
            return s.holds("ne", s.emit("CMPn", v0.type, [s.use(v0), s.immediate(v1)]))  # (ne x #c) => (holds ne (CMPn x #c)) if (is_small #c)
        if s.fits_add((0 - v1.aux) & v1.type.mask):
            return s.holds("ne", s.emit("CMNn", v0.type, [s.use(v0), Immediate((0 - v1.aux) & v1.type.mask)]))  # (ne x #c) => (holds ne (CMNn x (sub 0 #c))) if (fits_add (sub 0 #c))
    elif v1.op is SEXT:
        if v1.block is s.block:
            if v1.has_one_use():
                v10 = v1.args[0]
                if v10.type is I8:
                    v0 = v.args[0]
                    return s.holds("ne", s.emit("CMPn_SXTB", v0.type, [s.use(v0), s.use(v10), Immediate(0)]))  # (ne x (sext! y:i8)) => (holds ne (CMPn_SXTB x y 0))
    v0 = v.args[0]
    if v0.op is SEXT:
        if v0.block is s.block:
            if v0.has_one_use():
                v00 = v0.args[0]
                if v00.type is I8:
                    return s.holds("ne", s.emit("CMPn_SXTB", v0.type, [s.use(v1), s.use(v00), Immediate(0)]))  # (ne x (sext! y:i8)) => (holds ne (CMPn_SXTB x y 0))
    if v1.op is SEXT:
        if v1.block is s.block:
            if v1.has_one_use():
                v10 = v1.args[0]
                if v10.type is I16:
                    return s.holds("ne", s.emit("CMPn_SXTH", v0.type, [s.use(v0), s.use(v10), Immediate(0)]))  # (ne x (sext! y:i16)) => (holds ne (CMPn_SXTH x y 0))
    if v0.op is SEXT:
        if v0.block is s.block:
            if v0.has_one_use():
                v00 = v0.args[0]
                if v00.type is I16:
                    return s.holds("ne", s.emit("CMPn_SXTH", v0.type, [s.use(v1), s.use(v00), Immediate(0)]))  # (ne x (sext! y:i16)) => (holds ne (CMPn_SXTH x y 0))
    if v1.op is SEXT:
        if v1.block is s.block:
            if v1.has_one_use():
                v10 = v1.args[0]
                if v10.type is I32:
                    return s.holds("ne", s.emit("CMPn_SXTW", v0.type, [s.use(v0), s.use(v10), Immediate(0)]))  # (ne x (sext! y:i32)) => (holds ne (CMPn_SXTW x y 0))
    if v0.op is SEXT:
        if v0.block is s.block:
            if v0.has_one_use():
                v00 = v0.args[0]
                if v00.type is I32:
                    return s.holds("ne", s.emit("CMPn_SXTW", v0.type, [s.use(v1), s.use(v00), Immediate(0)]))  # (ne x (sext! y:i32)) => (holds ne (CMPn_SXTW x y 0))
    if v1.op is ZEXT:
        if v1.block is s.block:
            if v1.has_one_use():
                v10 = v1.args[0]
                if v10.type is I8:
                    return s.holds("ne", s.emit("CMPn_UXTB", v0.type, [s.use(v0), s.use(v10), Immediate(0)]))  # (ne x (zext! y:i8)) => (holds ne (CMPn_UXTB x y 0))
    if v0.op is ZEXT:
        if v0.block is s.block:
            if v0.has_one_use():
                v00 = v0.args[0]
                if v00.type is I8:
                    return s.holds("ne", s.emit("CMPn_UXTB", v0.type, [s.use(v1), s.use(v00), Immediate(0)]))  # (ne x (zext! y:i8)) => (holds ne (CMPn_UXTB x y 0))
    if v1.op is ZEXT:
        if v1.block is s.block:
            if v1.has_one_use():
                v10 = v1.args[0]
                if v10.type is I16:
                    return s.holds("ne", s.emit("CMPn_UXTH", v0.type, [s.use(v0), s.use(v10), Immediate(0)]))  # (ne x (zext! y:i16)) => (holds ne (CMPn_UXTH x y 0))
    if v0.op is ZEXT:
        if v0.block is s.block:
            if v0.has_one_use():
                v00 = v0.args[0]
                if v00.type is I16:
                    return s.holds("ne", s.emit("CMPn_UXTH", v0.type, [s.use(v1), s.use(v00), Immediate(0)]))  # (ne x (zext! y:i16)) => (holds ne (CMPn_UXTH x y 0))
    if v1.op is ZEXT:
        if v1.block is s.block:
            if v1.has_one_use():
                v10 = v1.args[0]
                if v10.type is I32:
                    return s.holds("ne", s.emit("CMPn_UXTW", v0.type, [s.use(v0), s.use(v10), Immediate(0)]))  # (ne x (zext! y:i32)) => (holds ne (CMPn_UXTW x y 0))
    if v0.op is ZEXT:
        if v0.block is s.block:
            if v0.has_one_use():
                v00 = v0.args[0]
                if v00.type is I32:
                    return s.holds("ne", s.emit("CMPn_UXTW", v0.type, [s.use(v1), s.use(v00), Immediate(0)]))  # (ne x (zext! y:i32)) => (holds ne (CMPn_UXTW x y 0))
    if v1.op is SHL:
        v11 = v1.args[1]
        if v11.op is CONST:
            if v1.block is s.block:
                if v1.has_one_use():
                    v10 = v1.args[0]
                    return s.holds("ne", s.emit("CMPn_LSL", v0.type, [s.use(v0), s.use(v10), Immediate(v11.aux & (v11.type.bits - 1))]))  # (ne x (shl! y #s)) => (holds ne (CMPn_LSL x y (and #s TOP)))
    if v0.op is SHL:
        v01 = v0.args[1]
        if v01.op is CONST:
            if v0.block is s.block:
                if v0.has_one_use():
                    v00 = v0.args[0]
                    return s.holds("ne", s.emit("CMPn_LSL", v0.type, [s.use(v1), s.use(v00), Immediate(v01.aux & (v01.type.bits - 1))]))  # (ne x (shl! y #s)) => (holds ne (CMPn_LSL x y (and #s TOP)))
    if v1.op is LSHR:
        v11 = v1.args[1]
        if v11.op is CONST:
            if v1.block is s.block:
                if v1.has_one_use():
                    v10 = v1.args[0]
                    return s.holds("ne", s.emit("CMPn_LSR", v0.type, [s.use(v0), s.use(v10), Immediate(v11.aux & (v11.type.bits - 1))]))  # (ne x (lshr! y #s)) => (holds ne (CMPn_LSR x y (and #s TOP)))
    if v0.op is LSHR:
        v01 = v0.args[1]
        if v01.op is CONST:
            if v0.block is s.block:
                if v0.has_one_use():
                    v00 = v0.args[0]
                    return s.holds("ne", s.emit("CMPn_LSR", v0.type, [s.use(v1), s.use(v00), Immediate(v01.aux & (v01.type.bits - 1))]))  # (ne x (lshr! y #s)) => (holds ne (CMPn_LSR x y (and #s TOP)))
    if v1.op is ASHR:
        v11 = v1.args[1]
        if v11.op is CONST:
            if v1.block is s.block:
                if v1.has_one_use():
                    v10 = v1.args[0]
                    return s.holds("ne", s.emit("CMPn_ASR", v0.type, [s.use(v0), s.use(v10), Immediate(v11.aux & (v11.type.bits - 1))]))  # (ne x (ashr! y #s)) => (holds ne (CMPn_ASR x y (and #s TOP)))
    if v0.op is ASHR:
        v01 = v0.args[1]
        if v01.op is CONST:
            if v0.block is s.block:
                if v0.has_one_use():
                    v00 = v0.args[0]
                    return s.holds("ne", s.emit("CMPn_ASR", v0.type, [s.use(v1), s.use(v00), Immediate(v01.aux & (v01.type.bits - 1))]))  # (ne x (ashr! y #s)) => (holds ne (CMPn_ASR x y (and #s TOP)))
    return s.holds("ne", s.emit("CMPn", v0.type, [s.use(v0), s.use(v1)]))  # (ne x y) => (holds ne (CMPn x y))


def _slt(v: Value, s: Operands) -> str | None:
    v1 = v.args[1]
    if v1.op is CONST:
        if s.is_small(v1):
            v0 = v.args[0]
            return s.holds("lt", s.emit("CMPn", v0.type, [s.use(v0), s.immediate(v1)]))  # (slt x #c) => (holds lt (CMPn x #c)) if (is_small #c)
        if s.fits_add((0 - v1.aux) & v1.type.mask):
            v0 = v.args[0]
            return s.holds("lt", s.emit("CMNn", v0.type, [s.use(v0), Immediate((0 - v1.aux) & v1.type.mask)]))  # (slt x #c) => (holds lt (CMNn x (sub 0 #c))) if (fits_add (sub 0 #c))
    v0 = v.args[0]
    if v0.op is CONST:
        if s.is_small(v0):
            return s.holds("gt", s.emit("CMPn", v0.type, [s.use(v1), s.immediate(v0)]))  # (slt #c x) => (holds gt (CMPn x #c)) if (is_small #c)
        if s.fits_add((0 - v0.aux) & v0.type.mask):
            return s.holds("gt", s.emit("CMNn", v0.type, [s.use(v1), Immediate((0 - v0.aux) & v0.type.mask)]))  # (slt #c x) => (holds gt (CMNn x (sub 0 #c))) if (fits_add (sub 0 #c))
    if v1.op is CONST:
        if s.fits_add((v1.aux - 1) & v1.type.mask):
            return s.holds("le", s.emit("CMPn", v0.type, [s.use(v0), Immediate((v1.aux - 1) & v1.type.mask)]))  # (slt x #c) => (holds le (CMPn x (sub #c 1))) if (fits_add (sub #c 1))
    if v0.op is CONST:
        if s.fits_add((v0.aux + 1) & v0.type.mask):
            return s.holds("ge", s.emit("CMPn", v0.type, [s.use(v1), Immediate((v0.aux + 1) & v0.type.mask)]))  # (slt #c x) => (holds ge (CMPn x (add #c 1))) if (fits_add (add #c 1))
    if v1.op is SEXT:
        if v1.block is s.block:
            if v1.has_one_use():
                v10 = v1.args[0]
                if v10.type is I8:
                    return s.holds("lt", s.emit("CMPn_SXTB", v0.type, [s.use(v0), s.use(v10), Immediate(0)]))  # (slt x (sext! y:i8)) => (holds lt (CMPn_SXTB x y 0))
                elif v10.type is I16:
                    return s.holds("lt", s.emit("CMPn_SXTH", v0.type, [s.use(v0), s.use(v10), Immediate(0)]))  # (slt x (sext! y:i16)) => (holds lt (CMPn_SXTH x y 0))
                elif v10.type is I32:
                    return s.holds("lt", s.emit("CMPn_SXTW", v0.type, [s.use(v0), s.use(v10), Immediate(0)]))  # (slt x (sext! y:i32)) => (holds lt (CMPn_SXTW x y 0))
    elif v1.op is ZEXT:
        if v1.block is s.block:
            if v1.has_one_use():
                v10 = v1.args[0]
                if v10.type is I8:
                    return s.holds("lt", s.emit("CMPn_UXTB", v0.type, [s.use(v0), s.use(v10), Immediate(0)]))  # (slt x (zext! y:i8)) => (holds lt (CMPn_UXTB x y 0))
                elif v10.type is I16:
                    return s.holds("lt", s.emit("CMPn_UXTH", v0.type, [s.use(v0), s.use(v10), Immediate(0)]))  # (slt x (zext! y:i16)) => (holds lt (CMPn_UXTH x y 0))
                elif v10.type is I32:
                    return s.holds("lt", s.emit("CMPn_UXTW", v0.type, [s.use(v0), s.use(v10), Immediate(0)]))  # (slt x (zext! y:i32)) => (holds lt (CMPn_UXTW x y 0))
    elif v1.op is SHL:
        v11 = v1.args[1]
        if v11.op is CONST:
            if v1.block is s.block:
                if v1.has_one_use():
                    v10 = v1.args[0]
                    return s.holds("lt", s.emit("CMPn_LSL", v0.type, [s.use(v0), s.use(v10), Immediate(v11.aux & (v11.type.bits - 1))]))  # (slt x (shl! y #s)) => (holds lt (CMPn_LSL x y (and #s TOP)))
    elif v1.op is LSHR:
        v11 = v1.args[1]
        if v11.op is CONST:
            if v1.block is s.block:
                if v1.has_one_use():
                    v10 = v1.args[0]
                    return s.holds("lt", s.emit("CMPn_LSR", v0.type, [s.use(v0), s.use(v10), Immediate(v11.aux & (v11.type.bits - 1))]))  # (slt x (lshr! y #s)) => (holds lt (CMPn_LSR x y (and #s TOP)))
    elif v1.op is ASHR:
        v11 = v1.args[1]
        if v11.op is CONST:
            if v1.block is s.block:
                if v1.has_one_use():
                    v10 = v1.args[0]
                    return s.holds("lt", s.emit("CMPn_ASR", v0.type, [s.use(v0), s.use(v10), Immediate(v11.aux & (v11.type.bits - 1))]))  # (slt x (ashr! y #s)) => (holds lt (CMPn_ASR x y (and #s TOP)))
    return s.holds("lt", s.emit("CMPn", v0.type, [s.use(v0), s.use(v1)]))  # (slt x y) => (holds lt (CMPn x y))


def _sle(v: Value, s: Operands) -> str | None:
    v1 = v.args[1]
    if v1.op is CONST:
        if s.is_small(v1):
            v0 = v.args[0]
            return s.holds("le", s.emit("CMPn", v0.type, [s.use(v0), s.immediate(v1)]))  # (sle x #c) => (holds le (CMPn x #c)) if (is_small #c)
        if s.fits_add((0 - v1.aux) & v1.type.mask):
            v0 = v.args[0]
            return s.holds("le", s.emit("CMNn", v0.type, [s.use(v0), Immediate((0 - v1.aux) & v1.type.mask)]))  # (sle x #c) => (holds le (CMNn x (sub 0 #c))) if (fits_add (sub 0 #c))
    v0 = v.args[0]
    if v0.op is CONST:
        if s.is_small(v0):
            return s.holds("ge", s.emit("CMPn", v0.type, [s.use(v1), s.immediate(v0)]))  # (sle #c x) => (holds ge (CMPn x #c)) if (is_small #c)
        if s.fits_add((0 - v0.aux) & v0.type.mask):
            return s.holds("ge", s.emit("CMNn", v0.type, [s.use(v1), Immediate((0 - v0.aux) & v0.type.mask)]))  # (sle #c x) => (holds ge (CMNn x (sub 0 #c))) if (fits_add (sub 0 #c))
    if v1.op is SEXT:
        if v1.block is s.block:
            if v1.has_one_use():
                v10 = v1.args[0]
                if v10.type is I8:
                    return s.holds("le", s.emit("CMPn_SXTB", v0.type, [s.use(v0), s.use(v10), Immediate(0)]))  # (sle x (sext! y:i8)) => (holds le (CMPn_SXTB x y 0))
                elif v10.type is I16:
                    return s.holds("le", s.emit("CMPn_SXTH", v0.type, [s.use(v0), s.use(v10), Immediate(0)]))  # (sle x (sext! y:i16)) => (holds le (CMPn_SXTH x y 0))
                elif v10.type is I32:
                    return s.holds("le", s.emit("CMPn_SXTW", v0.type, [s.use(v0), s.use(v10), Immediate(0)]))  # (sle x (sext! y:i32)) => (holds le (CMPn_SXTW x y 0))
    elif v1.op is ZEXT:
        if v1.block is s.block:
            if v1.has_one_use():
                v10 = v1.args[0]
                if v10.type is I8:
                    return s.holds("le", s.emit("CMPn_UXTB", v0.type, [s.use(v0), s.use(v10), Immediate(0)]))  # (sle x (zext! y:i8)) => (holds le (CMPn_UXTB x y 0))
                elif v10.type is I16:
                    return s.holds("le", s.emit("CMPn_UXTH", v0.type, [s.use(v0), s.use(v10), Immediate(0)]))  # (sle x (zext! y:i16)) => (holds le (CMPn_UXTH x y 0))
                elif v10.type is I32:
                    return s.holds("le", s.emit("CMPn_UXTW", v0.type, [s.use(v0), s.use(v10), Immediate(0)]))  # (sle x (zext! y:i32)) => (holds le (CMPn_UXTW x y 0))
    elif v1.op is SHL:
        v11 = v1.args[1]
        if v11.op is CONST:
            if v1.block is s.block:
                if v1.has_one_use():
                    v10 = v1.args[0]
                    return s.holds("le", s.emit("CMPn_LSL", v0.type, [s.use(v0), s.use(v10), Immediate(v11.aux & (v11.type.bits - 1))]))  # (sle x (shl! y #s)) => (holds le (CMPn_LSL x y (and #s TOP)))
    elif v1.op is LSHR:
        v11 = v1.args[1]
        if v11.op is CONST:
            if v1.block is s.block:
                if v1.has_one_use():
                    v10 = v1.args[0]
                    return s.holds("le", s.emit("CMPn_LSR", v0.type, [s.use(v0), s.use(v10), Immediate(v11.aux & (v11.type.bits - 1))]))  # (sle x (lshr! y #s)) => (holds le (CMPn_LSR x y (and #s TOP)))
    elif v1.op is ASHR:
        v11 = v1.args[1]
        if v11.op is CONST:
            if v1.block is s.block:
                if v1.has_one_use():
                    v10 = v1.args[0]
                    return s.holds("le", s.emit("CMPn_ASR", v0.type, [s.use(v0), s.use(v10), Immediate(v11.aux & (v11.type.bits - 1))]))  # (sle x (ashr! y #s)) => (holds le (CMPn_ASR x y (and #s TOP)))
    return s.holds("le", s.emit("CMPn", v0.type, [s.use(v0), s.use(v1)]))  # (sle x y) => (holds le (CMPn x y))


def _ult(v: Value, s: Operands) -> str | None:
    v1 = v.args[1]
    if v1.op is CONST:
        if s.is_small(v1):
            v0 = v.args[0]
            return s.holds("lo", s.emit("CMPn", v0.type, [s.use(v0), s.immediate(v1)]))  # (ult x #c) => (holds lo (CMPn x #c)) if (is_small #c)
        if s.fits_add((0 - v1.aux) & v1.type.mask):
            v0 = v.args[0]
            return s.holds("lo", s.emit("CMNn", v0.type, [s.use(v0), Immediate((0 - v1.aux) & v1.type.mask)]))  # (ult x #c) => (holds lo (CMNn x (sub 0 #c))) if (fits_add (sub 0 #c))
    v0 = v.args[0]
    if v0.op is CONST:
        if s.is_small(v0):
            return s.holds("hi", s.emit("CMPn", v0.type, [s.use(v1), s.immediate(v0)]))  # (ult #c x) => (holds hi (CMPn x #c)) if (is_small #c)
        if s.fits_add((0 - v0.aux) & v0.type.mask):
            return s.holds("hi", s.emit("CMNn", v0.type, [s.use(v1), Immediate((0 - v0.aux) & v0.type.mask)]))  # (ult #c x) => (holds hi (CMNn x (sub 0 #c))) if (fits_add (sub 0 #c))
    if v1.op is CONST:
        if s.fits_add((v1.aux - 1) & v1.type.mask):
            return s.holds("ls", s.emit("CMPn", v0.type, [s.use(v0), Immediate((v1.aux - 1) & v1.type.mask)]))  # (ult x #c) => (holds ls (CMPn x (sub #c 1))) if (fits_add (sub #c 1))
    if v0.op is CONST:
        if s.fits_add((v0.aux + 1) & v0.type.mask):
            return s.holds("hs", s.emit("CMPn", v0.type, [s.use(v1), Immediate((v0.aux + 1) & v0.type.mask)]))  # (ult #c x) => (holds hs (CMPn x (add #c 1))) if (fits_add (add #c 1))
    if v1.op is SEXT:
        if v1.block is s.block:
            if v1.has_one_use():
                v10 = v1.args[0]
                if v10.type is I8:
                    return s.holds("lo", s.emit("CMPn_SXTB", v0.type, [s.use(v0), s.use(v10), Immediate(0)]))  # (ult x (sext! y:i8)) => (holds lo (CMPn_SXTB x y 0))
                elif v10.type is I16:
                    return s.holds("lo", s.emit("CMPn_SXTH", v0.type, [s.use(v0), s.use(v10), Immediate(0)]))  # (ult x (sext! y:i16)) => (holds lo (CMPn_SXTH x y 0))
                elif v10.type is I32:
                    return s.holds("lo", s.emit("CMPn_SXTW", v0.type, [s.use(v0), s.use(v10), Immediate(0)]))  # (ult x (sext! y:i32)) => (holds lo (CMPn_SXTW x y 0))
    elif v1.op is ZEXT:
        if v1.block is s.block:
            if v1.has_one_use():
                v10 = v1.args[0]
                if v10.type is I8:
                    return s.holds("lo", s.emit("CMPn_UXTB", v0.type, [s.use(v0), s.use(v10), Immediate(0)]))  # (ult x (zext! y:i8)) => (holds lo (CMPn_UXTB x y 0))
                elif v10.type is I16:
                    return s.holds("lo", s.emit("CMPn_UXTH", v0.type, [s.use(v0), s.use(v10), Immediate(0)]))  # (ult x (zext! y:i16)) => (holds lo (CMPn_UXTH x y 0))
                elif v10.type is I32:
                    return s.holds("lo", s.emit("CMPn_UXTW", v0.type, [s.use(v0), s.use(v10), Immediate(0)]))  # (ult x (zext! y:i32)) => (holds lo (CMPn_UXTW x y 0))
    elif v1.op is SHL:
        v11 = v1.args[1]
        if v11.op is CONST:
            if v1.block is s.block:
                if v1.has_one_use():
                    v10 = v1.args[0]
                    return s.holds("lo", s.emit("CMPn_LSL", v0.type, [s.use(v0), s.use(v10), Immediate(v11.aux & (v11.type.bits - 1))]))  # (ult x (shl! y #s)) => (holds lo (CMPn_LSL x y (and #s TOP)))
    elif v1.op is LSHR:
        v11 = v1.args[1]
        if v11.op is CONST:
            if v1.block is s.block:
                if v1.has_one_use():
                    v10 = v1.args[0]
                    return s.holds("lo", s.emit("CMPn_LSR", v0.type, [s.use(v0), s.use(v10), Immediate(v11.aux & (v11.type.bits - 1))]))  # (ult x (lshr! y #s)) => (holds lo (CMPn_LSR x y (and #s TOP)))
    elif v1.op is ASHR:
        v11 = v1.args[1]
        if v11.op is CONST:
            if v1.block is s.block:
                if v1.has_one_use():
                    v10 = v1.args[0]
                    return s.holds("lo", s.emit("CMPn_ASR", v0.type, [s.use(v0), s.use(v10), Immediate(v11.aux & (v11.type.bits - 1))]))  # (ult x (ashr! y #s)) => (holds lo (CMPn_ASR x y (and #s TOP)))
    return s.holds("lo", s.emit("CMPn", v0.type, [s.use(v0), s.use(v1)]))  # (ult x y) => (holds lo (CMPn x y))


def _ule(v: Value, s: Operands) -> str | None:
    v1 = v.args[1]
    if v1.op is CONST:
        if s.is_small(v1):
            v0 = v.args[0]
            return s.holds("ls", s.emit("CMPn", v0.type, [s.use(v0), s.immediate(v1)]))  # (ule x #c) => (holds ls (CMPn x #c)) if (is_small #c)
        if s.fits_add((0 - v1.aux) & v1.type.mask):
            v0 = v.args[0]
            return s.holds("ls", s.emit("CMNn", v0.type, [s.use(v0), Immediate((0 - v1.aux) & v1.type.mask)]))  # (ule x #c) => (holds ls (CMNn x (sub 0 #c))) if (fits_add (sub 0 #c))
    v0 = v.args[0]
    if v0.op is CONST:
        if s.is_small(v0):
            return s.holds("hs", s.emit("CMPn", v0.type, [s.use(v1), s.immediate(v0)]))  # (ule #c x) => (holds hs (CMPn x #c)) if (is_small #c)
        if s.fits_add((0 - v0.aux) & v0.type.mask):
            return s.holds("hs", s.emit("CMNn", v0.type, [s.use(v1), Immediate((0 - v0.aux) & v0.type.mask)]))  # (ule #c x) => (holds hs (CMNn x (sub 0 #c))) if (fits_add (sub 0 #c))
    if v1.op is SEXT:
        if v1.block is s.block:
            if v1.has_one_use():
                v10 = v1.args[0]
                if v10.type is I8:
                    return s.holds("ls", s.emit("CMPn_SXTB", v0.type, [s.use(v0), s.use(v10), Immediate(0)]))  # (ule x (sext! y:i8)) => (holds ls (CMPn_SXTB x y 0))
                elif v10.type is I16:
                    return s.holds("ls", s.emit("CMPn_SXTH", v0.type, [s.use(v0), s.use(v10), Immediate(0)]))  # (ule x (sext! y:i16)) => (holds ls (CMPn_SXTH x y 0))
                elif v10.type is I32:
                    return s.holds("ls", s.emit("CMPn_SXTW", v0.type, [s.use(v0), s.use(v10), Immediate(0)]))  # (ule x (sext! y:i32)) => (holds ls (CMPn_SXTW x y 0))
    elif v1.op is ZEXT:
        if v1.block is s.block:
            if v1.has_one_use():
                v10 = v1.args[0]
                if v10.type is I8:
                    return s.holds("ls", s.emit("CMPn_UXTB", v0.type, [s.use(v0), s.use(v10), Immediate(0)]))  # (ule x (zext! y:i8)) => (holds ls (CMPn_UXTB x y 0))
                elif v10.type is I16:
                    return s.holds("ls", s.emit("CMPn_UXTH", v0.type, [s.use(v0), s.use(v10), Immediate(0)]))  # (ule x (zext! y:i16)) => (holds ls (CMPn_UXTH x y 0))
                elif v10.type is I32:
                    return s.holds("ls", s.emit("CMPn_UXTW", v0.type, [s.use(v0), s.use(v10), Immediate(0)]))  # (ule x (zext! y:i32)) => (holds ls (CMPn_UXTW x y 0))
    elif v1.op is SHL:
        v11 = v1.args[1]
        if v11.op is CONST:
            if v1.block is s.block:
                if v1.has_one_use():
                    v10 = v1.args[0]
                    return s.holds("ls", s.emit("CMPn_LSL", v0.type, [s.use(v0), s.use(v10), Immediate(v11.aux & (v11.type.bits - 1))]))  # (ule x (shl! y #s)) => (holds ls (CMPn_LSL x y (and #s TOP)))
    elif v1.op is LSHR:
        v11 = v1.args[1]
        if v11.op is CONST:
            if v1.block is s.block:
                if v1.has_one_use():
                    v10 = v1.args[0]
                    return s.holds("ls", s.emit("CMPn_LSR", v0.type, [s.use(v0), s.use(v10), Immediate(v11.aux & (v11.type.bits - 1))]))  # (ule x (lshr! y #s)) => (holds ls (CMPn_LSR x y (and #s TOP)))
    elif v1.op is ASHR:
        v11 = v1.args[1]
        if v11.op is CONST:
            if v1.block is s.block:
                if v1.has_one_use():
                    v10 = v1.args[0]
                    return s.holds("ls", s.emit("CMPn_ASR", v0.type, [s.use(v0), s.use(v10), Immediate(v11.aux & (v11.type.bits - 1))]))  # (ule x (ashr! y #s)) => (holds ls (CMPn_ASR x y (and #s TOP)))
    return s.holds("ls", s.emit("CMPn", v0.type, [s.use(v0), s.use(v1)]))  # (ule x y) => (holds ls (CMPn x y))


def _feq(v: Value, s: Operands) -> str | None:
    v1 = v.args[1]
    if v1.op is CONST:
        if v1.aux == 0:
            v0 = v.args[0]
            return s.holds("eq", s.emit("FCMPn_ZERO", v0.type, [s.use(v0)]))  # (feq x 0) => (holds eq (FCMPn_ZERO x))
    v0 = v.args[0]
    return s.holds("eq", s.emit("FCMPn", v0.type, [s.use(v0), s.use(v1)]))  # (feq x y) => (holds eq (FCMPn x y))


def _fne(v: Value, s: Operands) -> str | None:
    v1 = v.args[1]
    if v1.op is CONST:
        if v1.aux == 0:
            v0 = v.args[0]
            return s.holds("ne", s.emit("FCMPn_ZERO", v0.type, [s.use(v0)]))  # (fne x 0) => (holds ne (FCMPn_ZERO x))
    v0 = v.args[0]
    return s.holds("ne", s.emit("FCMPn", v0.type, [s.use(v0), s.use(v1)]))  # (fne x y) => (holds ne (FCMPn x y))


def _flt(v: Value, s: Operands) -> str | None:
    v1 = v.args[1]
    if v1.op is CONST:
        if v1.aux == 0:
            v0 = v.args[0]
            return s.holds("mi", s.emit("FCMPn_ZERO", v0.type, [s.use(v0)]))  # (flt x 0) => (holds mi (FCMPn_ZERO x))
    v0 = v.args[0]
    if v0.op is CONST:
        if v0.aux == 0:
            return s.holds("gt", s.emit("FCMPn_ZERO", v0.type, [s.use(v1)]))  # (flt 0 x) => (holds gt (FCMPn_ZERO x))
    return s.holds("mi", s.emit("FCMPn", v0.type, [s.use(v0), s.use(v1)]))  # (flt x y) => (holds mi (FCMPn x y))


def _fle(v: Value, s: Operands) -> str | None:
    v1 = v.args[1]
    if v1.op is CONST:
        if v1.aux == 0:
            v0 = v.args[0]
            return s.holds("ls", s.emit("FCMPn_ZERO", v0.type, [s.use(v0)]))  # (fle x 0) => (holds ls (FCMPn_ZERO x))
    v0 = v.args[0]
    if v0.op is CONST:
        if v0.aux == 0:
            return s.holds("ge", s.emit("FCMPn_ZERO", v0.type, [s.use(v1)]))  # (fle 0 x) => (holds ge (FCMPn_ZERO x))
    return s.holds("ls", s.emit("FCMPn", v0.type, [s.use(v0), s.use(v1)]))  # (fle x y) => (holds ls (FCMPn x y))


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
