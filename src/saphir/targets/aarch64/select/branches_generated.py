"""Generated from branches.rules by `python -m saphir.rules`. Do not edit."""

from __future__ import annotations

from saphir.ir.graph import Value
from saphir.ir.ops import AND, CONST, CTZ, EQ, LSHR, NE, Op, POPCOUNT, SLE, SLT, ZEXT
from saphir.ir.semantics import evaluate
from saphir.ir.types import I32, I64
from saphir.targets.aarch64.select.operands import Operands

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def _eq(v: Value, s: Operands) -> int | None:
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
                                                return s.jump_on_bit("tbz", v000, v001.aux & (v001.type.bits - 1))  # (eq (and! (lshr! x #n) 1) 0) => (jump_on_bit tbz x (and #n TOP))
                if v1.aux == 0:
                    if v0.block is s.block:
                        if v0.has_one_use():
                            if (evaluate(POPCOUNT, v01.type, v01.type, [v01.aux], 0) == 1):
                                return s.jump_on_bit("tbz", v00, evaluate(CTZ, v01.type, v01.type, [v01.aux], 0))  # (eq (and! x #c) 0) => (jump_on_bit tbz x (ctz #c)) if (eq (popcount #c) 1)
        elif v0.op is ZEXT:
            v00 = v0.args[0]
            if v00.op is AND:
                v001 = v00.args[1]
                if v001.op is CONST:
                    if v1.aux == 0:
                        if v0.block is s.block:
                            if v0.has_one_use():
                                if v00.block is s.block:
                                    if v00.has_one_use():
                                        if (evaluate(POPCOUNT, v001.type, v001.type, [v001.aux], 0) == 1):
                                            v000 = v00.args[0]
                                            return s.jump_on_bit("tbz", v000, evaluate(CTZ, v001.type, v001.type, [v001.aux], 0))  # (eq (zext! (and! x #c)) 0) => (jump_on_bit tbz x (ctz #c)) if (eq (popcount #c) 1)
        if v1.aux == 0:
            return s.jump_if("cbz", v0)  # (eq x 0) => (jump_if cbz x)
    return None


def _ne(v: Value, s: Operands) -> int | None:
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
                                                return s.jump_on_bit("tbnz", v000, v001.aux & (v001.type.bits - 1))  # (ne (and! (lshr! x #n) 1) 0) => (jump_on_bit tbnz x (and #n TOP))
                if v1.aux == 0:
                    if v0.block is s.block:
                        if v0.has_one_use():
                            if (evaluate(POPCOUNT, v01.type, v01.type, [v01.aux], 0) == 1):
                                return s.jump_on_bit("tbnz", v00, evaluate(CTZ, v01.type, v01.type, [v01.aux], 0))  # (ne (and! x #c) 0) => (jump_on_bit tbnz x (ctz #c)) if (eq (popcount #c) 1)
        elif v0.op is ZEXT:
            v00 = v0.args[0]
            if v00.op is AND:
                v001 = v00.args[1]
                if v001.op is CONST:
                    if v1.aux == 0:
                        if v0.block is s.block:
                            if v0.has_one_use():
                                if v00.block is s.block:
                                    if v00.has_one_use():
                                        if (evaluate(POPCOUNT, v001.type, v001.type, [v001.aux], 0) == 1):
                                            v000 = v00.args[0]
                                            return s.jump_on_bit("tbnz", v000, evaluate(CTZ, v001.type, v001.type, [v001.aux], 0))  # (ne (zext! (and! x #c)) 0) => (jump_on_bit tbnz x (ctz #c)) if (eq (popcount #c) 1)
        if v1.aux == 0:
            return s.jump_if("cbnz", v0)  # (ne x 0) => (jump_if cbnz x)
    return None


def _slt(v: Value, s: Operands) -> int | None:
    v1 = v.args[1]
    if v1.op is CONST:
        if v1.aux == 0:
            v0 = v.args[0]
            if v0.type is I32:
                return s.jump_on_bit("tbnz", v0, 31)  # (slt x:i32 0) => (jump_on_bit tbnz x 31)
            elif v0.type is I64:
                return s.jump_on_bit("tbnz", v0, 63)  # (slt x:i64 0) => (jump_on_bit tbnz x 63)
    v0 = v.args[0]
    if v0.op is CONST:
        if v0.aux == v0.type.mask:
            if v1.type is I32:
                return s.jump_on_bit("tbz", v1, 31)  # (slt -1 x:i32) => (jump_on_bit tbz x 31)
            elif v1.type is I64:
                return s.jump_on_bit("tbz", v1, 63)  # (slt -1 x:i64) => (jump_on_bit tbz x 63)
    return None


def _sle(v: Value, s: Operands) -> int | None:
    v0 = v.args[0]
    if v0.op is CONST:
        if v0.aux == 0:
            v1 = v.args[1]
            if v1.type is I32:
                return s.jump_on_bit("tbz", v1, 31)  # (sle 0 x:i32) => (jump_on_bit tbz x 31)
            elif v1.type is I64:
                return s.jump_on_bit("tbz", v1, 63)  # (sle 0 x:i64) => (jump_on_bit tbz x 63)
    return None


MATCHERS: dict[Op, Callable[[Value, Operands], int | None]] = {
    EQ: _eq,
    NE: _ne,
    SLT: _slt,
    SLE: _sle,
}
