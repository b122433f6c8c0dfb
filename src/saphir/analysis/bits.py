"""Which bits of an integer can be set, as far as its nearest operands show."""

from __future__ import annotations

from saphir.ir.graph import Value
from saphir.ir.ops import (
    ADD,
    AND,
    CLZ,
    CONST,
    CTZ,
    LSHR,
    MUL,
    OR,
    POPCOUNT,
    SELECT,
    SEXT,
    SHL,
    TRUNC,
    UDIV,
    UMAX,
    UMIN,
    UREM,
    XOR,
    ZEXT,
)

_DEPTH = 4
_UNDERSTOOD = frozenset(
    [
        ADD,
        AND,
        CLZ,
        CTZ,
        LSHR,
        MUL,
        OR,
        POPCOUNT,
        SELECT,
        SEXT,
        SHL,
        TRUNC,
        UDIV,
        UMAX,
        UMIN,
        UREM,
        XOR,
        ZEXT,
    ]
)


def possible_ones(value: Value, depth: int = _DEPTH) -> int:
    """Return a mask with every bit that may be set in a scalar, which is also an upper bound."""
    op, type = value.op, value.type
    if op is CONST:
        pattern: int = value.aux
        return pattern
    if depth == 0 or op not in _UNDERSTOOD:
        return type.mask
    depth -= 1
    args = value.args
    last = args[-1]
    if op is SHL or op is LSHR:
        if last.op is not CONST:
            return type.mask if op is SHL else _up_to(possible_ones(args[0], depth))
        ones = possible_ones(args[0], depth)
        count: int = last.aux % type.bits
        return ones << count & type.mask if op is SHL else ones >> count
    if op is CLZ or op is CTZ or op is POPCOUNT:
        return _up_to(type.bits)
    right = possible_ones(last, depth)
    if op is ZEXT or op is TRUNC:
        return right & type.mask
    if op is SEXT:
        return last.type.signed(right) & type.mask
    left = possible_ones(args[-2], depth)
    if op is AND:
        return left & right
    if op is ADD or op is MUL:
        either = left | right
        lowest = either & -either if op is ADD else (left & -left) * (right & -right)
        return _up_to(left + right if op is ADD else left * right) & -lowest & type.mask
    if op is UDIV:
        return _up_to(left // right if last.op is CONST and right else left)
    if op is UREM or op is UMIN:
        return _up_to(min(left, right))
    return left | right


def _up_to(bound: int) -> int:
    return (1 << bound.bit_length()) - 1
