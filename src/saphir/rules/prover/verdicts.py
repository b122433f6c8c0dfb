"""Decides whether a rule is right, at every typing of its pattern."""

from __future__ import annotations

from saphir.rules.prover.claims import Claim
from saphir.rules.prover.samples import cases
from saphir.rules.prover.search import find
from saphir.rules.prover.solver import Solver, Unknown
from saphir.rules.prover.typings import typings
from saphir.rules.reader import Rule
from saphir.support.diagnostics import CompileError

# A test says little unless the guards hold this often.
_FEWEST_CASES = 20


class Refuted(CompileError):
    """The rule is wrong for `inputs`, as `ir/semantics.py` confirms."""

    def __init__(self, claim: Claim, inputs: dict[str, int]) -> None:
        case = _case(claim, inputs)
        self.inputs = inputs
        self.fault = next(name for name, holds in case.faults.items() if holds)
        values = [f"{name} = {t} {inputs.get(name, 0):#x}" for name, t in claim.unknowns.items()]
        message = f"{claim.rule.text} is wrong: {self.fault} for {', '.join(values)}"
        if case.after.aux != case.before.aux:
            message += f" ({case.before.aux:#x} becomes {case.after.aux:#x})"
        super().__init__(message, claim.rule.location)


def prove(rule: Rule) -> list[str]:
    """Return the typings that could only be tested, or raise `Refuted`."""
    claims = [Claim(rule, typing) for typing in typings(rule)]
    if not claims:
        raise CompileError(f"no types fit {rule.text}", rule.location)
    solver = Solver()
    tested: list[str] = []
    for claim in sorted(claims, key=_size):
        # What is too hard at one width is harder still at the next.
        if tested or not _solve(solver, claim):
            _test(claim)
            tested.append(_describe(claim))
    if not tested and not any(_can_apply(solver, claim) for claim in claims):
        raise CompileError(f"found no operands that {rule.text} applies to", rule.location)
    return tested


def _size(claim: Claim) -> int:
    return sum([type.bits for type in claim.typing.values()])


def _describe(claim: Claim) -> str:
    types = [claim.typing[node].name for node in claim.rule.pattern.walk()]
    return "/".join(dict.fromkeys(types))


def _case(claim: Claim, inputs: dict[str, int]) -> Claim:
    """An input that the solver leaves out does not matter."""
    return Claim(claim.rule, claim.typing, dict.fromkeys(claim.unknowns, 0) | inputs)


def _can_apply(solver: Solver, claim: Claim) -> bool:
    """Anything follows from guards that never hold, so a proof needs a witness that they can."""
    try:
        found = find(solver, claim.applies, lambda inputs: bool(_case(claim, inputs).applies))
    except Unknown:
        return False
    return found is not None


def _solve(solver: Solver, claim: Claim) -> bool:
    try:
        inputs = find(solver, claim.failure, lambda inputs: bool(_case(claim, inputs).failure))
    except Unknown:
        return False
    if inputs is not None:
        raise Refuted(claim, inputs)
    return True


def _test(claim: Claim) -> None:
    rule, applied = claim.rule, 0
    for inputs in cases(claim.unknowns, rule.text):
        case = Claim(rule, claim.typing, inputs)
        if case.failure:
            raise Refuted(claim, inputs)
        applied += bool(case.applies)
    if applied < _FEWEST_CASES:
        message = f"{rule.text} is not proved at {_describe(claim)}, and too few tests reach it"
        raise CompileError(message, rule.location)
