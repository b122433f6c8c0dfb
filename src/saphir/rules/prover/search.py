"""Chooses which queries to put to the solver, and in what order. No proof rests on the choice."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from saphir.rules.prover.bitvectors import BitVectors
from saphir.rules.prover.integers import Integers
from saphir.rules.prover.solver import Inputs, Solver, Unknown
from saphir.rules.prover.terms import Number, Term, subterms, width

_QUICK = 300_000
_THOROUGH = 5_000_000


def find(solver: Solver, condition: Number, confirm: Callable[[Inputs], bool]) -> Inputs | None:
    """Return values that meet a condition and that `confirm` accepts, or None if none can."""
    for query in _queries(solver, condition):
        try:
            found = query()
        except Unknown:
            continue
        if found is None or confirm(found):
            return found
    raise Unknown


def _queries(solver: Solver, condition: Number) -> Iterator[Callable[[], Inputs | None]]:
    terms = list(subterms(condition))
    factors = _right_operands(terms, ("mul", "div", "mod"))
    counts = _right_operands(terms, ("shl", "shr"))
    if factors and any(term.kind == "count" for term in terms):
        # A guard that counts bits asks for a power of two.
        factor = next(subterms(factors[0]))
        powers = [1 << n for n in range(width(factor)[0])]
        yield partial(solver.split, condition, factor, powers, _THOROUGH)
    if factors:
        yield partial(solver.ask, Integers, condition, _QUICK)
    if counts:
        yield partial(solver.ask, BitVectors, condition, _QUICK)
        every = list(range(counts[0].low, counts[0].high + 1))
        yield partial(solver.split, condition, counts[0], every, _THOROUGH)
    yield partial(solver.ask, BitVectors, condition, _THOROUGH)


def _right_operands(terms: list[Term], kinds: tuple[str, ...]) -> list[Term]:
    operands = [term.args[1] for term in terms if term.kind in kinds]
    return [operand for operand in operands if isinstance(operand, Term)]
