"""The iterations of a nest, and what must be checked before it for the analysis to hold.

The machine computes modulo its width, and polynomials do not. The two agree while numbers stay
small, so one check bounds all the symbols, by the largest limit at which nothing can overflow.
"""

from __future__ import annotations

from saphir.analysis.dependence.polynomials import Polynomial, extremes

_LARGEST_LIMIT = 1 << 30


class Range:
    """The values of a counter, both ends included. They may depend on outer counters."""

    __slots__ = ("lower", "upper")

    def __init__(self, lower: Polynomial, upper: Polynomial) -> None:
        self.lower = lower
        self.upper = upper


class Checks:
    """Each symbol must be at least -`limit` and below `limit`, and no condition negative."""

    __slots__ = ("conditions", "limit", "symbols")

    def __init__(self, symbols: list[int], limit: int, conditions: list[Polynomial]) -> None:
        self.symbols = symbols
        self.limit = limit
        self.conditions = conditions


class Assumptions:
    __slots__ = ("_bits", "_computed", "_required", "ranges")

    def __init__(self, bits: int = 64) -> None:
        self.ranges: dict[int, Range] = {}
        self._bits = bits
        self._required: dict[Polynomial, None] = {}
        self._computed: dict[Polynomial, None] = {}

    def require(self, polynomial: Polynomial) -> None:
        """Assume that it is not negative in any iteration."""
        self._required[polynomial] = None

    def require_exact(self, polynomial: Polynomial) -> None:
        """Assume that the machine can compute it, and its difference from another such."""
        self._computed[polynomial] = None

    def least(self, polynomial: Polynomial) -> Polynomial:
        """Return a lower bound over all iterations, in symbols alone."""
        while counters := polynomial.counters():
            stride, range = polynomial.stride(counters[-1]), self.ranges[counters[-1]]
            sign = stride.sign()
            if not stride.is_constant():
                self.require(stride.scaled(sign))
            polynomial = polynomial.substitute(
                counters[-1], range.lower if sign > 0 else range.upper
            )
        return polynomial

    def most(self, polynomial: Polynomial) -> Polynomial:
        return self.least(polynomial.scaled(-1)).scaled(-1)

    def checks(self, lowest_limit: int) -> Checks | None:
        """Return None if the assumptions are false, or hold only for symbols below that limit."""
        bounded = [self.least(polynomial) for polynomial in list(self._required)]
        signs = [polynomial for polynomial in self._required if not polynomial.counters()]
        conditions = extremes(bounded + signs, -1)
        if any(c.is_constant() and c.constant < 0 for c in conditions):
            return None
        ends = [end for range in self.ranges.values() for end in (range.lower, range.upper)]
        computed = [*self._computed, *ends, *conditions]
        limit = _LARGEST_LIMIT
        while max(self._magnitudes(computed, limit)) >> (self._bits - 2):
            limit //= 2
            if limit < lowest_limit:
                return None
        symbols = {u for p in computed for monomial in p.terms for u in monomial if u < 0}
        doubtful = [
            condition
            for condition, size in zip(conditions, self._magnitudes(conditions, limit), strict=True)
            if size > 2 * condition.constant
        ]
        return Checks(sorted(symbols, reverse=True), limit, doubtful)

    def _magnitudes(self, polynomials: list[Polynomial], limit: int) -> list[int]:
        sizes: dict[int, int] = {}
        for counter in sorted(self.ranges):
            range = self.ranges[counter]
            sizes[counter] = max([_magnitude(p, sizes, limit) for p in (range.lower, range.upper)])
        return [_magnitude(polynomial, sizes, limit) for polynomial in polynomials]


def _magnitude(polynomial: Polynomial, sizes: dict[int, int], limit: int) -> int:
    total = 0
    for monomial, coefficient in polynomial.terms.items():
        for factor in monomial:
            coefficient *= limit if factor < 0 else sizes[factor]
        total += abs(coefficient)
    return total
