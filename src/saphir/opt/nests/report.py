"""Remarks and counters, held back until it is certain that a nest changes."""

from __future__ import annotations

from saphir.opt.nests.order import Dependence
from saphir.opt.nests.tree import Node
from saphir.support.diagnostics import Diagnostics

ORIGIN = "nests"


class Report:
    """`changes` lists the counter, the remark and the loop of each transformation."""

    __slots__ = ("_diagnostics", "changes")

    def __init__(self, diagnostics: Diagnostics) -> None:
        self._diagnostics = diagnostics
        self.changes: list[tuple[str, str, Node]] = []

    def done(self, event: str, message: str, loop: Node) -> None:
        self.changes.append((event, message, loop))

    def missed(self, message: str, loop: Node) -> None:
        self._diagnostics.missed(ORIGIN, message, loop.location)

    def publish(self, overlap_checks: int) -> None:
        plural = "s" if overlap_checks > 1 else ""
        how = f", after {overlap_checks} run-time overlap check{plural}" if overlap_checks else ""
        for event, message, loop in self.changes:
            self._diagnostics.count(ORIGIN, event)
            self._diagnostics.optimized(ORIGIN, message + how, loop.location)

    def describe(self, dependence: Dependence) -> str:
        sink, source = _name(dependence.sink), _name(dependence.source)
        return f"{sink} must stay after {source} of an earlier iteration"


def _name(statement: Node) -> str:
    location = statement.location
    return (
        "an assignment" if location is None else f"the assignment on line {location.resolve()[1]}"
    )
