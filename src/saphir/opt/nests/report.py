"""Remarks and counters, held back until it is certain that a nest changes."""

from __future__ import annotations

from saphir.opt.nests.order import Dependence
from saphir.opt.nests.tree import For, Node
from saphir.support.diagnostics import Diagnostics

_EVENTS = {
    "interchange": "loops interchanged",
    "distribute": "loops distributed",
    "unroll-and-jam": "loops unrolled and jammed",
}


class Report:
    """`step` names the transformation that is running.

    `innermost` lists the counters of the innermost loops that the changes are meant to speed up.
    """

    __slots__ = ("_changes", "_diagnostics", "innermost", "step")

    def __init__(self, diagnostics: Diagnostics) -> None:
        self._diagnostics = diagnostics
        self._changes: list[tuple[str, str, For]] = []
        self.innermost: list[int] = []
        self.step = ""

    def done(self, message: str, loop: For, innermost: For) -> None:
        self._changes.append((self.step, message, loop))
        self.innermost.append(innermost.counter)

    def missed(self, message: str, loop: For) -> None:
        self._diagnostics.missed(self.step, message, loop.location)

    def steps_done(self) -> set[str]:
        return {step for step, _, _ in self._changes}

    def publish(self, overlap_checks: int) -> None:
        plural = "s" if overlap_checks > 1 else ""
        how = f", after {overlap_checks} run-time overlap check{plural}" if overlap_checks else ""
        for step, message, loop in self._changes:
            self._diagnostics.count(step, _EVENTS[step])
            self._diagnostics.optimized(step, message + how, loop.location)


def describe(dependence: Dependence) -> str:
    sink, source = _name(dependence.sink), _name(dependence.source)
    return f"{sink} must stay after {source} of an earlier iteration"


def _name(statement: Node) -> str:
    if statement.location is None:
        return "an assignment"
    return f"the assignment on line {statement.location.resolve()[1]}"
