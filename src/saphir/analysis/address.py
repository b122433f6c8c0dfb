"""An address as base + Σ coefficient × term + constant offset.

    %scaled = shl i64 %i, 3
    %item = ptradd %array, %scaled          %array + 8 × %i + 4
    %field = ptradd %item, 4

The sum is exact modulo 2^64, so it needs no flags. It stops at extensions, since the rules have
already moved constants out of those that allow it.
"""

from __future__ import annotations

from saphir.ir.graph import Value
from saphir.ir.ops import ADD, CONST, MUL, PTRADD, SHL, SUB
from saphir.ir.types import I64

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_STEPS = 16


class Address:
    """`terms` maps i64 values to coefficients, none zero. Those and `offset` are signed."""

    __slots__ = ("base", "offset", "terms")

    def __init__(self, base: Value, terms: dict[Value, int], offset: int) -> None:
        self.base = base
        self.terms = terms
        self.offset = offset

    def distance_to(self, other: Address) -> int | None:
        """Return `other - self` in bytes, if that is a constant."""
        if self.base is other.base and self.terms == other.terms:
            return _wrap(other.offset - self.offset)
        return None


def decompose(pointer: Value, may_open: Callable[[Value], bool] | None = None) -> Address:
    """Take a scalar pointer apart, as far as `may_open` and a fixed number of steps allow."""
    steps = _STEPS
    offset = 0
    work = []
    while pointer.op is PTRADD and steps and (may_open is None or may_open(pointer)):
        steps -= 1
        pointer, count = pointer.args
        if count.op is CONST:
            offset += count.aux
        else:
            work.append((count, 1))

    terms: dict[Value, int] = {}
    while work:
        value, scale = work.pop()
        op, args = value.op, value.args
        steps -= 1
        opens = steps > 0 and (may_open is None or may_open(value))
        if op is CONST:
            offset += scale * value.aux
        elif opens and (op is ADD or op is SUB):
            work.append((args[1], scale if op is ADD else -scale))
            work.append((args[0], scale))
        elif opens and (op is MUL or op is SHL) and args[1].op is CONST:
            factor = args[1].aux if op is MUL else 1 << args[1].aux % 64
            work.append((args[0], scale * factor))
        else:
            coefficient = _wrap(terms.pop(value, 0) + scale)
            if coefficient:
                terms[value] = coefficient
    return Address(pointer, terms, _wrap(offset))


def _wrap(number: int) -> int:
    return I64.signed(number & I64.mask)
