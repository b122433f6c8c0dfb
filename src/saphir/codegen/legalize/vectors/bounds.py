"""Bounds on the lanes of an integer vector, which often allow a cheaper instruction."""

from __future__ import annotations

from saphir.codegen.legalize.vectors.builder import VectorBuilder
from saphir.ir import ops
from saphir.ir.graph import Value

_DEPTH = 4


def within(at: VectorBuilder, value: Value, bits: int, signed: bool) -> bool:
    """Is each lane the extension of its low `bits`?"""
    low, high = bounds(at, value)
    least = -(1 << bits - 1) if signed else 0
    return least <= low and high < least + (1 << bits)


def bounds(at: VectorBuilder, value: Value, depth: int = _DEPTH) -> tuple[int, int]:
    """Return a least and a greatest signed number between which all lanes lie."""
    type = value.type
    if value.op is ops.CONST:
        lanes = [type.signed(lane) for lane in (value.aux if type.is_vector else [value.aux])]
        return min(lanes), max(lanes)
    limit = type.mask >> 1
    found = _of_operation(at, at.meaning(value), depth - 1) if depth else None
    if found is None or found[0] < ~limit or found[1] > limit:
        return ~limit, limit
    return found


def _of_operation(at: VectorBuilder, value: Value, depth: int) -> tuple[int, int] | None:
    """Bound the exact result, which may not fit the type."""
    op, args = value.op, value.args
    if op is ops.SPLAT or op is ops.SEXT:
        return bounds(at, args[0], depth)
    if op is ops.ZEXT:
        return 0, args[0].type.mask
    if op.shape != "int_binary" and op is not ops.SELECT:
        return None
    (a_low, a_high), (b_low, b_high) = bounds(at, args[-2], depth), bounds(at, args[-1], depth)
    if op is ops.ADD:
        return a_low + b_low, a_high + b_high
    if op is ops.SUB:
        return a_low - b_high, a_high - b_low
    if op is ops.MUL:
        corners = [a * b for a in (a_low, a_high) for b in (b_low, b_high)]
        return min(corners), max(corners)
    if op is ops.SMIN:
        return min(a_low, b_low), min(a_high, b_high)
    if op is ops.SMAX:
        return max(a_low, b_low), max(a_high, b_high)
    if op is ops.SELECT:
        return min(a_low, b_low), max(a_high, b_high)
    if (op is ops.AND or op is ops.UMIN) and b_low >= 0:
        return 0, b_high
    if op is ops.ASHR and 0 <= b_low == b_high < value.type.bits:
        return a_low >> b_low, a_high >> b_low
    if op is ops.LSHR and 0 <= b_low == b_high < value.type.bits:
        return 0, (a_high if a_low >= 0 else value.type.mask) >> b_low
    return None
