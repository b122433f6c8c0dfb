"""Watches a compilation, and keeps a trace of each function."""

from __future__ import annotations

from collections.abc import Iterable
from time import process_time
from typing import Any

from saphir.analysis.manager import Analyses
from saphir.codegen.listing import TextOutput
from saphir.explore import findings, graphs, machine
from saphir.explore.findings import Row
from saphir.explore.snapshots import Snapshots
from saphir.explore.sources import Sources, visible
from saphir.ir.module import Function
from saphir.support.diagnostics import Remark
from saphir.support.location import Source
from saphir.support.observer import Observer
from saphir.support.options import Context

# The steps before which recurrences are listed: as the source has them, and as vectors need them.
_WITH_RECURRENCES = ("widen", "vectorize")


class Trace:
    """One function's steps, tables and listing, in the form that the page reads."""

    def __init__(self, function: Function, sources: Sources) -> None:
        self.name = visible(function.name)
        self.is_kernel = "kernel" in function.attributes
        self.place = sources.place(function.location)
        self.snapshots = Snapshots(sources)
        self.steps: list[dict[str, Any]] = []
        self.shapes: dict[graphs.Shape, int] = {}
        self.tables: dict[tuple[str, int], list[list[Any]]] = {}  # By topic and step.
        self.listing: list[tuple[str, str, str, str, str]] = []


class Recorder(Observer):
    """Becomes the observer of a context. `language` is "c", "ir" or "python"."""

    def __init__(self, context: Context, language: str, units: list[Source] | None = None) -> None:
        context.observer = self
        context.options.debug = False  # It would move the locations that link values to code.
        self.sources = Sources(context.files, units or [], language)
        self.traces: dict[Function, Trace] = {}
        self.speakers: dict[Remark, tuple[Trace, int]] = {}  # The step that made each remark.
        self._diagnostics = context.diagnostics
        self._remarks_before = 0
        self._since = process_time()
        self._subject: Analyses  # Of the running step.
        self._first_new_value = 0
        self._variables: list[findings.Variable] = []
        self._homes: list[int] = []
        self._registers: machine.Registers

    def begin(self, step: str, subjects: list[Analyses]) -> None:
        for subject in subjects:
            if subject.function not in self.traces:
                self._record("input", subject, True, 0.0)
            self._subject, self._first_new_value = subject, subject.function.value_count
            if step in _WITH_RECURRENCES:
                self._add("recurrences", findings.recurrences(_fresh(subject)))
            elif step == "select":
                machine.mark_values(subject.function)
        self._remarks_before = len(self._diagnostics.remarks)
        self._since = process_time()

    def end(self, step: str, subjects: list[Analyses], changed: bool = True) -> None:
        seconds = process_time() - self._since
        for subject in subjects:
            self._subject = subject
            if self._variables:
                rows = findings.phis(subject.function, self._variables, self._first_new_value)
                self._add("phis", rows)
                self._variables = []
            if step == "lower-addresses":
                self._add("addresses", machine.addresses(subject.function))
            trace = self._record(step, subject, changed, seconds)
            if len(subjects) > 1:
                trace.steps[-1]["shared"] = True
            else:
                for remark in self._diagnostics.remarks[self._remarks_before :]:
                    self.speakers[remark] = trace, len(trace.steps) - 1
        self._remarks_before = len(self._diagnostics.remarks)
        self._since = process_time()

    def found(self, topic: str, *facts: Any) -> None:
        start = process_time()
        match topic:
            case "variable":
                slot, stores, readers = facts
                end = self._subject.function.value_count
                self._variables.append(findings.Variable(slot, stores, readers, end))
            case "sets":
                self._add("sets", findings.sets(*facts))
            case "streams":
                self._add("streams", findings.stream_dependences(*facts))
            case "nest":
                self._add("nests", findings.nest_dependences(*facts))
            case "homes":
                (self._homes,) = facts
            case "select":
                self._registers = machine.Registers(facts[0], facts[1], self._subject, self._homes)
            case "allocate":
                self._add("registers", self._registers.table(*facts))
            case "lay-out" if isinstance(facts[1], TextOutput):
                self._registers.mark_the_rest(facts[0])
                facts[1].start_trace()
            case "emit" if isinstance(facts[0], TextOutput):
                self._list(machine.processor_listing(facts[0].end_trace()))
            case "device code":
                self._list(machine.device_listing(*facts))
        self._since += process_time() - start  # The step is not charged for being watched.

    def _trace(self, function: Function) -> Trace:
        if function not in self.traces:
            self.traces[function] = Trace(function, self.sources)
        return self.traces[function]

    def _record(self, name: str, subject: Analyses, changed: bool, seconds: float) -> Trace:
        trace = self._trace(subject.function)
        step: dict[str, Any] = {"name": name, "ms": round(seconds * 1000, 2)}
        edits = trace.snapshots.take(subject.function) if changed or not trace.steps else None
        if edits is not None:
            shape = graphs.shape_of(_fresh(subject))
            step.update(edits=edits, graph=trace.shapes.setdefault(shape, len(trace.shapes)))
        trace.steps.append(step)
        return trace

    def _add(self, topic: str, rows: Iterable[Row]) -> None:
        trace = self._trace(self._subject.function)
        for location, cells in rows:
            shown = [_readable(cell) if isinstance(cell, str) else cell for cell in cells]
            table = trace.tables.setdefault((topic, len(trace.steps)), [])
            table.append([self.sources.place(location), *shown])

    def _list(self, listing: machine.Listing) -> None:
        self._trace(self._subject.function).listing = [
            (visible(text), self.sources.place(origin), origin.value, origin.block, origin.note)
            for text, origin in listing
        ]


def _fresh(subject: Analyses) -> Analyses:
    """Filling the passes' own cache could change the order in which they visit blocks."""
    return Analyses(subject.function, subject.module, subject.target, subject.context)


def _readable(text: str) -> str:
    return "\n".join(map(visible, text.replace(" + -", " - ").split("\n")))
