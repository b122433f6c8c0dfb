"""Asks Z3 whether a condition can hold.

A query returns None if it cannot, and otherwise values of the variables, which the caller must
check. Budgets are in Z3's units of work, not in seconds, so that answers repeat.
"""

from __future__ import annotations

from typing import Any

import z3

from saphir.rules.prover.bitvectors import BitVectors
from saphir.rules.prover.integers import Integers
from saphir.rules.prover.terms import Number, Term, negate, substitute, subterms, variable, width

Inputs = dict[str, int]

_GLANCE = 300_000


class Unknown(Exception):
    """The solver could not finish."""


class Solver:
    def __init__(self) -> None:
        self._context = z3.Context()

    def ask(self, theory: Any, condition: Number, budget: int) -> Inputs | None:
        if not isinstance(condition, Term):
            return {} if condition else None
        translation = theory(self._context)
        return self._check(
            translation, condition, z3.simplify(translation.truth(condition)), budget
        )

    def by_values(
        self, condition: Number, term: Term, values: list[int], budget: int
    ) -> Inputs | None:
        """Try each of some values of a term, and then all others together."""
        others: Number = 1
        for value in values:
            others &= negate(term == value)
            case = substitute(condition, {term: value}) & (term == value)
            found = self.ask(BitVectors, case, budget)
            if found is not None:
                return found
        return self.ask(BitVectors, others & _without_products(condition), budget)

    def by_low_bits(
        self, condition: Term, variables: list[Term], count: int, budget: int
    ) -> Inputs | None:
        """Try each way to set the lowest `count` bits of some variables, which have more."""
        translation = BitVectors(self._context)
        levels = []
        for term in variables:
            whole = translation.bits(term, width(term)[0])
            high = z3.Extract(whole.size() - 1, count, whole)
            if self._is_impossible(condition & (term >> count != 0)):
                high = translation.bits(0, high.size())
            lows = [translation.bits(low, count) for low in range(1 << count)]
            levels.append([(whole, z3.Concat(high, low)) for low in lows])

        def descend(formula: Any, chosen: list[tuple[Any, Any]]) -> Inputs | None:
            if len(chosen) == len(levels):
                fixed = z3.And(formula, *[whole == case for whole, case in chosen])
                return self._check(translation, condition, fixed, budget)
            for choice in levels[len(chosen)]:
                case = z3.simplify(z3.substitute(formula, choice))
                found = None if z3.is_false(case) else descend(case, [*chosen, choice])
                if found is not None:
                    return found
            return None

        return descend(translation.truth(condition), [])

    def _is_impossible(self, condition: Number) -> bool:
        try:
            return self.ask(BitVectors, condition, _GLANCE) is None
        except Unknown:
            return False

    def _check(self, translation: Any, condition: Term, formula: Any, budget: int) -> Inputs | None:
        if z3.is_false(formula):
            return None
        terms = list(subterms(condition))
        if isinstance(translation, Integers):
            solver = z3.SimpleSolver(self._context)
        else:
            logic = "qffpbv" if has_floats(terms) else "qfbv"
            solver = z3.Tactic(logic, self._context).solver()
        solver.set("rlimit", budget)
        solver.add(formula, *translation.facts)
        answer = solver.check()
        if answer == z3.unknown:
            raise Unknown
        if answer == z3.unsat:
            return None
        model = solver.model()
        return {t.detail[0]: translation.value(model, t) for t in terms if t.kind == "variable"}


def has_floats(terms: list[Term]) -> bool:
    return any(term.detail and term.kind != "variable" for term in terms)


def _without_products(condition: Number) -> Number:
    """Let each product and quotient be any number in its range, which allows only more models."""
    products = [term for term in subterms(condition) if term.kind in ("mul", "div", "mod")]
    free: dict[Term, Number] = {
        term: variable(f"product {n}", (term.high - term.low).bit_length()) + term.low
        for n, term in enumerate(products)
    }
    return substitute(condition, free)
