"""Polynomials over the integers, which never wrap, unlike the sums of scalar evolution.

An unknown is a number. Counters of loops count up from 0, inner ones later than outer ones.
Symbols, which stand for the invariants of a nest, are negative.
"""

from __future__ import annotations

# The unknowns of a product, sorted, so that a counter comes last. The constant term has none.
Monomial = tuple[int, ...]


class Polynomial:
    """Never changed once made. No coefficient is zero."""

    __slots__ = ("terms",)

    def __init__(self, terms: dict[Monomial, int]) -> None:
        self.terms = terms

    @property
    def constant(self) -> int:
        return self.terms.get((), 0)

    def is_constant(self) -> bool:
        return not any(self.terms)

    def plus(self, other: Polynomial, factor: int = 1) -> Polynomial:
        """Return self + factor × other."""
        terms = self.terms.copy()
        for monomial, coefficient in other.terms.items():
            _add(terms, monomial, coefficient * factor)
        return Polynomial(terms)

    def minus(self, other: Polynomial) -> Polynomial:
        return self.plus(other, -1)

    def offset(self, count: int) -> Polynomial:
        return self.plus(ONE, count) if count else self

    def scaled(self, factor: int) -> Polynomial:
        return ZERO.plus(self, factor)

    def times(self, other: Polynomial) -> Polynomial:
        terms: dict[Monomial, int] = {}
        for left, a in self.terms.items():
            for right, b in other.terms.items():
                _add(terms, tuple(sorted(left + right)), a * b)
        return Polynomial(terms)

    def counters(self) -> list[int]:
        """List the counters that occur, outermost first."""
        return sorted({monomial[-1] for monomial in self.terms if monomial and monomial[-1] >= 0})

    def is_affine(self) -> bool:
        """Is no counter multiplied by a counter? `stride` and `substitute` rely on that."""
        return all(len(monomial) < 2 or monomial[-2] < 0 for monomial in self.terms)

    def stride(self, counter: int) -> Polynomial:
        """Return what a counter is multiplied by."""
        return Polynomial({m[:-1]: n for m, n in self.terms.items() if m and m[-1] == counter})

    def substitute(self, counter: int, value: Polynomial) -> Polynomial:
        return self.plus(self.stride(counter).times(value.minus(unknown(counter))))

    def leading(self) -> Monomial:
        """Return a monomial of the highest degree."""
        return max(self.terms, key=lambda monomial: (len(monomial), monomial), default=())

    def sign(self) -> int:
        """Guess the sign, supposing that symbols are large and positive."""
        return -1 if self.terms.get(self.leading(), 0) < 0 else 1

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Polynomial) and self.terms == other.terms

    def __hash__(self) -> int:
        return hash(frozenset(self.terms.items()))

    def __repr__(self) -> str:
        terms = [
            "*".join([str(n), *[f"i{u}" if u >= 0 else f"s{-u}" for u in monomial]])
            for monomial, n in self.terms.items()
        ]
        return " + ".join(terms) or "0"


ZERO = Polynomial({})
ONE = Polynomial({(): 1})


def constant(number: int) -> Polynomial:
    return ONE.scaled(number)


def unknown(number: int) -> Polynomial:
    return Polynomial({(number,): 1})


def cofactor(monomial: Monomial, divisor: Monomial) -> Monomial | None:
    """Divide one monomial by another, if that leaves no remainder."""
    rest = list(monomial)
    for factor in divisor:
        if factor not in rest:
            return None
        rest.remove(factor)
    return tuple(rest)


def extremes(polynomials: list[Polynomial], sign: int) -> list[Polynomial]:
    """Of those that differ only by a constant, keep the largest, or with a sign of -1 the least."""
    best: dict[Polynomial, Polynomial] = {}
    for polynomial in polynomials:
        key = polynomial.offset(-polynomial.constant)
        if key not in best or sign * polynomial.constant > sign * best[key].constant:
            best[key] = polynomial
    return list(best.values())


def _add(terms: dict[Monomial, int], monomial: Monomial, coefficient: int) -> None:
    total = terms.get(monomial, 0) + coefficient
    if total:
        terms[monomial] = total
    else:
        terms.pop(monomial, None)
