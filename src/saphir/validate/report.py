"""Says what the validator found."""

from __future__ import annotations

from collections import Counter

from saphir.ir.printer import print_function
from saphir.support.diagnostics import printable
from saphir.validate.check import PROVED, REFUTED, UNKNOWN
from saphir.validate.observer import Run


def describe(run: Run) -> str:
    """One line, unless it is a counterexample."""
    answer, notes, bound = run.verdict
    head = printable(f"{run.before.name}: {run.step}: {answer}")
    if answer == PROVED:
        return head if bound is None else f"{head}, with loops unrolled to {bound}"
    if answer == UNKNOWN:
        return f"{head}: {notes[0]}"
    lines = [head, *[f"  {printable(note)}" for note in notes]]
    for title, function in (("before", run.before), ("after", run.after)):
        lines += [f"; {title} {run.step}", print_function(function).rstrip()]
    return "\n".join(lines)


class Tally:
    def __init__(self) -> None:
        self.answers: Counter[str] = Counter()
        self.bounded = 0  # The proofs that leave out some executions.
        self.reasons: Counter[str] = Counter()  # For "unknown".

    def add(self, run: Run) -> None:
        answer, notes, bound = run.verdict
        self.answers[answer] += 1
        self.bounded += bound is not None
        self.reasons.update(notes if answer == UNKNOWN else ())

    def share(self, answer: str) -> float:
        return self.answers[answer] / max(self.answers.total(), 1)

    def __str__(self) -> str:
        answers, total = self.answers, self.answers.total()
        if not total:
            return "no pass changed anything, so nothing is proved"
        proved = (
            f"{answers[PROVED]} proved ({self.share(PROVED):.1%}, {self.bounded} up to a bound)"
        )
        unknown = f"{answers[UNKNOWN]} unknown ({self.share(UNKNOWN):.1%})"
        runs = f"{total} pass run{'s' * (total != 1)}"
        return f"{runs}: {proved}, {unknown}, {answers[REFUTED]} refuted"
