"""Asks Z3 whether a condition can hold.

A query returns None if it cannot, and otherwise values of the variables, which the caller must
check. Budgets are in Z3's units of work, not in seconds, so that answers repeat.
"""

from __future__ import annotations

from typing import Any

import z3

from saphir.rules.prover.bitvectors import BitVectors
from saphir.rules.prover.integers import Integers
from saphir.rules.prover.terms import Number, Term, negate, substitute, subterms, variable

Inputs = dict[str, int]


class Unknown(Exception):
    """The solver could not finish."""


class Solver:
    def __init__(self) -> None:
        self._context = z3.Context()

    def split(self, condition: Number, term: Term, values: list[int], budget: int) -> Inputs | None:
        """Try each of some values of a term, and then all others together."""
        others: Number = 1
        for value in values:
            others &= negate(term == value)
            case = substitute(condition, {term: value}) & (term == value)
            found = self.ask(BitVectors, case, budget)
            if found is not None:
                return found
        if len(values) > term.high - term.low:
            return None
        return self.ask(BitVectors, others & _without_products(condition), budget)

    def ask(self, theory: Any, condition: Number, budget: int) -> Inputs | None:
        if not isinstance(condition, Term):
            return {} if condition else None
        translation = theory(self._context)
        formula = z3.simplify(translation.truth(condition))
        if z3.is_false(formula):
            return None
        terms = list(subterms(condition))
        if theory is Integers:
            solver = z3.SimpleSolver(self._context)
        else:
            has_floats = any(term.detail and term.kind != "variable" for term in terms)
            solver = z3.Tactic("qffpbv" if has_floats else "qfbv", self._context).solver()
        solver.set("rlimit", budget)
        solver.add(formula, *translation.facts)
        answer = solver.check()
        if answer == z3.unknown:
            raise Unknown
        if answer == z3.unsat:
            return None
        model = solver.model()
        return {t.detail[0]: translation.value(model, t) for t in terms if t.kind == "variable"}


def _without_products(condition: Number) -> Number:
    """Let each product and quotient be any number in its range, which allows only more models."""
    products = [term for term in subterms(condition) if term.kind in ("mul", "div", "mod")]
    free: dict[Term, Number] = {
        term: variable(f"product {n}", (term.high - term.low).bit_length()) + term.low
        for n, term in enumerate(products)
    }
    return substitute(condition, free)
