"""Chooses which queries to put to the solver, and in what order. No proof rests on the choice."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from saphir.rules.prover.bitvectors import BitVectors
from saphir.rules.prover.integers import Integers
from saphir.rules.prover.solver import Inputs, Solver, Unknown, has_floats
from saphir.rules.prover.terms import Number, Term, subterms, width

_TRIFLING = 2_000
_QUICK = 300_000
_MODEST = 3_000_000
_THOROUGH = 25_000_000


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
        yield partial(solver.by_values, condition, factor, powers, _THOROUGH)
    if not factors:
        yield partial(solver.ask, BitVectors, condition, _QUICK)
    if not has_floats(terms):
        yield partial(solver.ask, Integers, condition, _QUICK)
    if counts and isinstance(condition, Term):
        # A shift by a known count is only wiring, which Z3's simplifier mostly sees through.
        bits = width(*counts)[0]
        sources = {term: None for count in counts for term in subterms(count)}
        variables = [t for t in sources if t.kind == "variable" and width(t)[0] > bits]
        if len(variables) > 1:
            yield partial(solver.by_low_bits, condition, variables[:2], bits, _TRIFLING)
        yield partial(solver.by_low_bits, condition, variables[:1], bits, _QUICK)
    budget = _MODEST if any(map(_is_daunting, terms)) else _THOROUGH
    yield partial(solver.ask, BitVectors, condition, budget)


def _is_daunting(term: Term) -> bool:
    """A quotient of unknown floats, or a second rounding. These are seldom settled at all."""
    known = any(not isinstance(arg, Term) for arg in term.args)
    operand = term.args[0] if term.args else None
    rounds_again = isinstance(operand, Term) and operand.kind in ("fadd", "fsub", "fmul", "fsqrt")
    return (term.kind == "fdiv" and not known) or (term.kind == "convert" and rounds_again)


def _right_operands(terms: list[Term], kinds: tuple[str, ...]) -> list[Term]:
    operands = [term.args[1] for term in terms if term.kind in kinds]
    return [operand for operand in operands if isinstance(operand, Term)]
