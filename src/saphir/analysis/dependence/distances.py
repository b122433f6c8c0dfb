"""Distance vectors: how many iterations apart two references can touch the same bytes.

The counters of the second reference are those of the first plus an unknown distance in each loop
that they share. The distances are bounded from the outside in, and each range is split by sign
(Burke and Cytron, "Interprocedural Dependence Analysis and Parallelization", 1986).
"""

from __future__ import annotations

from saphir.analysis.dependence.arrays import Reference
from saphir.analysis.dependence.assumptions import Range
from saphir.analysis.dependence.inequalities import UNBOUNDED, Rows, add_row, bounds
from saphir.analysis.dependence.polynomials import Monomial, Polynomial, unknown

# One number for each loop that two references share, outermost first. Its sign is the direction:
# positive if the second reference comes in a later iteration. No distance is nearer to zero.
Vector = tuple[int, ...]

_MOST_SYSTEMS = 400

# Added to a counter, these name its distance and its value at the second reference.
_DISTANCE = 1 << 20
_SECOND = 2 << 20


class Dependences:
    """Answers for one nest. Once its budget is spent, any direction is possible."""

    __slots__ = ("_budget", "_known", "_ranges")

    def __init__(self, ranges: dict[int, Range]) -> None:
        self._ranges = ranges
        self._budget = _MOST_SYSTEMS
        self._known: dict[tuple[object, ...], list[Vector]] = {}

    def between(self, first: Reference, second: Reference) -> list[Vector]:
        """List vectors that cover all the pairs of iterations in which the two overlap."""
        if first.array != second.array:
            return []
        key = (_identity(first), _identity(second))
        vectors = self._known.get(key)
        if vectors is None:
            vectors = self._solve(first, second)
            self._known[key[1], key[0]] = [tuple([-d for d in vector]) for vector in vectors]
            self._known[key] = vectors
        return vectors

    def _solve(self, first: Reference, second: Reference) -> list[Vector]:
        shared = [counter for counter in first.counters if counter in second.counters]
        rows = _rows(self._system(first, second, shared), shared)
        partial: list[tuple[Vector, Rows]] = [((), rows)]
        for level in range(len(shared)):
            longer = []
            for vector, rows in partial:
                self._budget -= 1
                found = bounds(rows, level) if self._budget > 0 else (-UNBOUNDED, UNBOUNDED)
                for least, most in _split_by_sign(found):
                    nearest = least if least > 0 else most
                    longer.append(((*vector, nearest), _restricted(rows, level, least, most)))
            partial = longer
        return [vector for vector, _ in partial]

    def _system(self, first: Reference, second: Reference, shared: list[int]) -> list[Polynomial]:
        """List polynomials that are not negative where the references overlap."""
        system = self._domain(first)
        system += [_at_second(bound, shared) for bound in self._domain(second)]
        last = len(first.subscripts) - 1
        for index, subscript in enumerate(first.subscripts):
            gap = _at_second(second.subscripts[index], shared).minus(subscript)
            system.append(gap.offset(second.size - 1 if index == last else 0))
            system.append(gap.scaled(-1).offset(first.size - 1 if index == last else 0))
        return system

    def _domain(self, reference: Reference) -> list[Polynomial]:
        domain = []
        for counter in reference.counters:
            range = self._ranges[counter]
            domain += [unknown(counter).minus(range.lower), range.upper.minus(unknown(counter))]
        return domain


def are_apart(
    first: tuple[Polynomial, ...], first_size: int, second: tuple[Polynomial, ...], second_size: int
) -> bool:
    """Do two lists of subscripts name different bytes, if their counters have the same values?"""
    gaps = [b.minus(a) for a, b in zip(first, second, strict=True)]
    last = gaps.pop()
    if last.is_constant() and not -second_size < last.constant < first_size:
        return True
    return any(gap.is_constant() and gap.constant != 0 for gap in gaps)


def _identity(reference: Reference) -> tuple[object, ...]:
    return reference.subscripts, reference.size, reference.counters


def _at_second(polynomial: Polynomial, shared: list[int]) -> Polynomial:
    for counter in polynomial.counters():
        if counter in shared:
            renamed = unknown(counter).plus(unknown(counter + _DISTANCE))
        else:
            renamed = unknown(counter + _SECOND)
        polynomial = polynomial.substitute(counter, renamed)
    return polynomial


def _rows(system: list[Polynomial], shared: list[int]) -> Rows:
    """Make each monomial an unknown of its own. The distances take the first columns."""
    columns: dict[Monomial, None] = {(counter + _DISTANCE,): None for counter in shared}
    columns.update({monomial: None for p in system for monomial in p.terms if monomial})
    rows: Rows = {}
    for polynomial in system:
        terms = polynomial.terms
        add_row(rows, [terms.get(monomial, 0) for monomial in columns], polynomial.constant)
    return rows


def _split_by_sign(found: tuple[int, int] | None) -> list[tuple[int, int]]:
    if found is None:
        return []
    least, most = found
    parts = [(least, min(most, -1)), (max(least, 0), min(most, 0)), (max(least, 1), most)]
    return [(low, high) for low, high in parts if low <= high]


def _restricted(rows: Rows, column: int, least: int, most: int) -> Rows:
    rows = rows.copy()
    width = len(next(iter(rows)))
    for sign, end in ((1, least), (-1, most)):
        if abs(end) < UNBOUNDED:
            add_row(rows, [sign * (n == column) for n in range(width)], -sign * end)
    return rows
