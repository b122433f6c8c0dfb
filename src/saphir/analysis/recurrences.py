"""Chains of recurrences, and their algebra.

{c0, +, c1, +, c2} starts as c0, and each iteration adds {c1, +, c2} to it. In iteration k, counted
from 0, it is therefore c0 + c1 × C(k, 1) + c2 × C(k, 2), modulo the width. Every polynomial in k
is such a chain: k² is {0, +, 1, +, 2} (Bachmann, Wang and Zima, "Chains of Recurrences", 1994).
"""

from __future__ import annotations

from math import comb, factorial

from saphir.analysis.sums import Sum, apply, number, opaque, quotient
from saphir.ir import ops
from saphir.ir.graph import Value
from saphir.ir.types import I64, Type


class Recurrence:
    """{base, +, step, +, higher...}, whose coefficients are invariant in its loop.

    It holds in iteration k if k is at most each of the `horizons`, which are unsigned i64s.
    """

    __slots__ = ("base", "higher", "horizons", "step")

    def __init__(
        self, base: Sum, step: Sum, horizons: tuple[Sum, ...] = (), higher: tuple[Sum, ...] = ()
    ) -> None:
        self.base = base
        self.step = step
        self.horizons = horizons
        self.higher = higher

    def coefficients(self) -> list[Sum]:
        return [self.base] if self.is_invariant() else [self.base, self.step, *self.higher]

    def is_invariant(self) -> bool:
        return not self.higher and self.step.is_zero()

    def size(self) -> int:
        return (
            self.base.size
            + self.step.size
            + len(self.horizons)
            + sum([c.size for c in self.higher])
        )

    def plus(self, other: Recurrence, factor: int = 1) -> Recurrence:
        """Return self + factor × other."""
        totals = self.coefficients()
        for index, addend in enumerate(other.coefficients()):
            if index < len(totals):
                totals[index] = totals[index].plus(addend, factor)
            else:
                totals.append(addend.scaled(factor))
        return chain(totals, self.horizons + other.horizons)

    def scaled(self, factor: int) -> Recurrence:
        return chain([c.scaled(factor) for c in self.coefficients()], self.horizons)

    def times(self, other: Recurrence) -> Recurrence:
        """Multiply out, by C(k, i) × C(k, j) = Σ C(m, i) × C(i, m - j) × C(k, m)."""
        these, those = self.coefficients(), other.coefficients()
        totals = [number(self.step.type, 0)] * (len(these) + len(those) - 1)
        for i, this in enumerate(these):
            for j, that in enumerate(those):
                product = this.times(that)
                for m in range(max(i, j), i + j + 1):
                    totals[m] = totals[m].plus(product, comb(m, i) * comb(i, m - j))
        return chain(totals, self.horizons + other.horizons)

    def truncated(self, type: Type) -> Recurrence:
        return chain([c.converted(type, False) for c in self.coefficients()], self.horizons)

    def extended(self, signed: bool) -> Recurrence | None:
        """Extend to i64, up to the iteration after which the narrow value wraps."""
        if self.higher or self.step.terms:
            return None
        step = self.step.constant
        base = self.base.converted(I64, signed)
        if step == 0:
            return chain([base], self.horizons)
        mask = self.base.type.mask
        lowest = -(mask >> 1) - 1 if signed else 0
        room = base.scaled(-1).offset(lowest + mask) if step > 0 else base.offset(-lowest)
        return Recurrence(base, number(I64, step), (*self.horizons, quotient(room, abs(step))))

    def summed(self, start: Sum) -> Recurrence:
        """Describe what begins as `start`, and has this added to it in each iteration."""
        return chain([start, *self.coefficients()], self.horizons)

    def delayed(self) -> Recurrence:
        """Describe the value of the iteration before, extrapolated for the first."""
        earlier = self.coefficients()
        for index in reversed(range(len(earlier) - 1)):
            earlier[index] = earlier[index].minus(earlier[index + 1])
        return chain(earlier, self.horizons)

    def at(self, iteration: Value | Sum) -> Sum:
        """Return the value in an iteration, whose number has no sign."""
        count = opaque(iteration) if isinstance(iteration, Value) else iteration
        type = self.step.type
        total = self.base.advanced(self.step.times(count.converted(type, False)))
        for degree, coefficient in enumerate(self.higher, 2):
            total = total.plus(
                coefficient.times(binomial(count.converted(I64, False), degree, type))
            )
        return total

    def __repr__(self) -> str:
        return "{" + ", +, ".join([repr(c) for c in (self.base, self.step, *self.higher)]) + "}"


def chain(coefficients: list[Sum], horizons: tuple[Sum, ...] = ()) -> Recurrence:
    """Make a recurrence of the lowest degree that these coefficients allow."""
    base, count = coefficients[0], len(coefficients)
    if count == 1:
        return Recurrence(base, number(I64 if base.type.is_pointer else base.type, 0), horizons)
    while count > 2 and coefficients[count - 1].is_zero():
        count -= 1
    return Recurrence(base, coefficients[1], horizons, tuple(coefficients[2:count]))


def binomial(k: Sum, m: int, type: Type) -> Sum:
    """Return C(k, m) = k (k - 1) ... (k - m + 1) / m! for an i64 k, exactly modulo `type`.

    The odd part of m! has an inverse. Its twos must go before the product wraps: the even factors,
    halved, are a run like the whole, of half the length, which starts at k / 2.
    """
    divisor = factorial(m)
    factors = []
    while m:
        narrow = k.converted(type, False)
        if m % 2:
            factors.append(narrow.offset(1 - m))
        m //= 2
        if m:
            odd = apply(ops.OR, type, narrow.offset(-1), number(type, 1))
            factors += [odd.offset(-2 * index) for index in range(m)]
            k = quotient(k, 2)
    product = factors[0] if factors else number(type, 1)
    for factor in factors[1:]:
        product = apply(ops.MUL, type, product, factor)
    return product.scaled(pow(divisor // (divisor & -divisor), -1, type.mask + 1))
