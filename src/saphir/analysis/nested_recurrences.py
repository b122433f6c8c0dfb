"""A value as a recurrence in all the loops around it.

    for (i = 0; ; i++)
      for (j = 0; ; j++) a[i * n + j]     the index is {{0, +, n}_i, +, 1}_j

Multiplied out, that is a sum of invariant coefficients, each times one C(k, degree) for each loop,
where k counts that loop's iterations. In this form no loop is special, and each question about one
of them picks out some terms.
"""

from __future__ import annotations

from saphir.analysis.loops import Loop
from saphir.analysis.manager import Analyses
from saphir.analysis.recurrences import Recurrence, binomial, chain
from saphir.analysis.scev import Evolution
from saphir.analysis.sums import Sum, number
from saphir.ir.graph import Value
from saphir.ir.types import I64, Type

_MOST_TERMS = 32


class NestedRecurrence:
    """`terms` maps a degree for each of `loops`, which go from the outside in, to a coefficient."""

    __slots__ = ("loops", "terms", "type")

    def __init__(
        self, loops: list[Loop], type: Type, terms: list[tuple[tuple[int, ...], Sum]]
    ) -> None:
        self.loops = loops
        self.type = type
        totals: dict[tuple[int, ...], Sum] = {}
        for degrees, addend in terms:
            totals[degrees] = addend.plus(totals[degrees]) if degrees in totals else addend
        self.terms = {degrees: total for degrees, total in totals.items() if not total.is_zero()}

    def is_invariant(self, loop: Loop) -> bool:
        """Is it the same in all iterations of one loop, while the others stand still?"""
        index = self.loops.index(loop)
        return not any(degrees[index] for degrees in self.terms)

    def initial(self, loop: Loop) -> NestedRecurrence:
        return self.at(loop, number(I64, 0))

    def step(self, loop: Loop) -> NestedRecurrence:
        """Describe what one iteration of a loop adds."""
        index = self.loops.index(loop)
        terms = [(_moved(key, index, -1), own) for key, own in self.terms.items() if key[index]]
        return NestedRecurrence(self.loops, I64 if self.type.is_pointer else self.type, terms)

    def with_step(self, loop: Loop, step: NestedRecurrence) -> NestedRecurrence:
        index = self.loops.index(loop)
        terms = [(_moved(key, index, 1), own) for key, own in step.terms.items()]
        return NestedRecurrence(self.loops, self.type, [*self.initial(loop).terms.items(), *terms])

    def at(self, loop: Loop, iteration: Sum) -> NestedRecurrence:
        """Hold one loop at an iteration, whose number is an unsigned i64."""
        index = self.loops.index(loop)
        terms = []
        for key, own in sorted(self.terms.items(), key=lambda item: -item[0][index]):
            if key[index]:
                own = own.times(binomial(iteration, key[index], own.type))
            terms.append((_moved(key, index, -key[index]), own))
        return NestedRecurrence(self.loops, self.type, terms)

    def seen_from(self, loop: Loop) -> Recurrence:
        """Hide the other loops, by holding each at its first iteration."""
        index = self.loops.index(loop)
        own = {key[index]: own for key, own in self.terms.items() if sum(key) == key[index]}
        zero = number(I64 if self.type.is_pointer else self.type, 0)
        return chain([own.get(degree, zero) for degree in range(max(own, default=0) + 1)])

    def __repr__(self) -> str:
        for loop in reversed(self.loops):
            if not self.is_invariant(loop):
                return f"{{{self.initial(loop)}, +, {self.step(loop)}}}_{loop.depth}"
        return repr(next(iter(self.terms.values()), 0))


def nested_recurrence(value: Value, innermost: Loop, analyses: Analyses) -> NestedRecurrence | None:
    """Describe a value of a loop, unless it is unknown in some loop or holds only to a horizon."""
    own = Evolution(innermost, analyses).polynomial(value)
    if own is None or own.horizons:
        return None
    loops = [innermost]
    terms: list[tuple[tuple[int, ...], Sum]] = [((n,), c) for n, c in enumerate(own.coefficients())]
    while loops[0].parent is not None:
        loops.insert(0, loops[0].parent)
        evolution = Evolution(loops[0], analyses)
        inner, terms = terms, []
        for degrees, coefficient in inner:
            outer = evolution.of_sum(coefficient)
            if outer is None or outer.horizons or len(terms) > _MOST_TERMS:
                return None
            terms += [((n, *degrees), c) for n, c in enumerate(outer.coefficients())]
    return NestedRecurrence(loops, value.type, terms)


def _moved(degrees: tuple[int, ...], index: int, change: int) -> tuple[int, ...]:
    return (*degrees[:index], degrees[index] + change, *degrees[index + 1 :])
