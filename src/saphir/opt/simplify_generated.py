"""Generated from simplify.rules by `python -m saphir.rules`. Do not edit."""

from __future__ import annotations

from saphir.analysis.bits import possible_ones
from saphir.ir.builder import Builder
from saphir.ir.graph import Value, const
from saphir.ir.ops import ADD, AND, CONST, CTZ, MUL, NSW, Op, POPCOUNT, SEXT, SHL, SUB, TRUNC, ZEXT
from saphir.ir.semantics import evaluate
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
    elif v1.op is SUB:
        v10 = v1.args[0]
        if v10.op is CONST:
            if v10.aux == 0:
                v0 = v.args[0]
                v11 = v1.args[1]
                return b.emit(SUB, v0.type, [v0, v11])  # (add x (neg y)) => (sub x y)
    v0 = v.args[0]
    if v0.op is SUB:
        v00 = v0.args[0]
        if v00.op is CONST:
            if v00.aux == 0:
                v01 = v0.args[1]
                return b.emit(SUB, v1.type, [v1, v01])  # (add x (neg y)) => (sub x y)
    return None


def _mul(v: Value, b: Builder) -> Value | None:
    v1 = v.args[1]
    if v1.op is CONST:
        if (evaluate(POPCOUNT, v1.type, v1.type, [v1.aux], 0) == 1):
            v0 = v.args[0]
            return b.emit(SHL, v0.type, [v0, const(v1.type, evaluate(CTZ, v1.type, v1.type, [v1.aux], 0))])  # (mul x #c) => (shl x (ctz #c)) if (eq (popcount #c) 1)
    return None


def _trunc(v: Value, b: Builder) -> Value | None:
    v0 = v.args[0]
    if v0.op is ZEXT:
        v00 = v0.args[0]
        if v00.type is v.type:
            return v00  # (trunc:T (zext x:T)) => x
    elif v0.op is SEXT:
        v00 = v0.args[0]
        if v00.type is v.type:
            return v00  # (trunc:T (sext x:T)) => x
    return None


def _and(v: Value, b: Builder) -> Value | None:
    v1 = v.args[1]
    if v1.op is CONST:
        v0 = v.args[0]
        if not possible_ones(v0) & ~v1.aux:
            return v0  # (and x #c) => x if (within x #c)
    return None


MATCHERS: dict[Op, Callable[[Value, Builder], Value | None]] = {
    ADD: _add,
    MUL: _mul,
    TRUNC: _trunc,
    AND: _and,
}
