"""Compiles each shape and graph at two scales, checks what it prints, and compares the costs."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from rich import box
from rich.table import Table

from benchmarks.catalog import Compiler, peer, saphir
from benchmarks.measure import Announce, Failure, use
from benchmarks.stress import graphs, shapes
from saphir.ir.printer import print_module

GROUP = "shapes"
_SHAPES = {shape.__name__: shape for shape in shapes.CHECKSUMS}
_GRAPHS = {graph.__name__: graph for graph in graphs.CHECKSUMS}
NAMES = (*_SHAPES, *_GRAPHS)

_SCALES = (1, 10)
_SAPHIR = saphir("-O2")
_GCC = peer("gcc", "-O2")
_GCC_SECONDS = 40
_TIMEOUT = 900


@dataclass
class Cost:
    """One compiler on one input at one scale. Each figure is the least of its runs."""

    seconds: float = float("inf")
    megabytes: float = float("inf")
    was_stopped: bool = False  # At the cap, so the figures are lower bounds.
    checksum: str | None = None
    failure: str | None = None
    elements: int | None = None  # The size of a graph.


@dataclass
class Growth:
    """The measurements of the group: by input and compiler, a cost for each scale."""

    names: list[str]
    without: Sequence[str]
    runs: int
    costs: dict[str, dict[Compiler, list[Cost]]] = field(default_factory=dict)

    def _turns(self, name: str) -> list[Compiler]:
        """List the compiles of one input at one scale. gcc is too slow to repeat."""
        turns = [_SAPHIR] * self.runs + [_GCC] * (name in _SHAPES)
        return [compiler for compiler in turns if compiler.name not in self.without]

    def count_steps(self) -> int:
        return len(_SCALES) * sum(len(self._turns(name)) for name in self.names)

    def measure(self, announce: Announce) -> None:
        for name in self.names:
            turns = self._turns(name)
            costs = self.costs[name] = {c: [Cost() for _ in _SCALES] for c in turns}
            with tempfile.TemporaryDirectory(prefix="saphir-bench-") as folder:
                inputs = [_write(name, scale, Path(folder)) for scale in _SCALES if turns]
                # The scales take turns, so that a busy moment slows them alike.
                for compiler in turns:
                    for (source, elements), cost, checksum in zip(
                        inputs, costs[compiler], _checksums(name), strict=True
                    ):
                        announce(f"compiling {source.name} with {compiler.label}")
                        cost.elements = elements
                        if cost.failure is None:
                            _try(compiler, source, checksum, cost)

    def failures(self) -> list[str]:
        return [
            f"{compiler.label}: {name} at scale {scale} {cost.failure}"
            for name, row in self.costs.items()
            for compiler, costs in row.items()
            for scale, cost in zip(_SCALES, costs, strict=True)
            if cost.failure is not None
        ]

    def tables(self) -> list[Table]:
        tables = []
        for compiler in (_SAPHIR, _GCC):
            table = _table(
                f"{GROUP}: {compiler.label} at scales 1 and 10; linear growth is 10",
                ["time, 1", "time, 10", "growth", "memory, 1", "memory, 10", "growth", "checksums"],
            )
            for name, row in self.costs.items():
                if name in _SHAPES and compiler in row:
                    table.add_row(name, *_shape_cells(*row[compiler]))
            tables.append(table)
        table = _table(
            f"{GROUP}: {_SAPHIR.label} on graphs built in IR, per element; linear growth is 1",
            ["elements, 1", "elements, 10", "time, 1", "time, 10", "growth", "checksums"],
        )
        for name, row in self.costs.items():
            if name in _GRAPHS and _SAPHIR in row:
                table.add_row(name, *_graph_cells(*row[_SAPHIR]))
        return [table for table in (*tables, table) if table.row_count]

    def to_json(self) -> dict[str, object]:
        return {
            name: {
                compiler.label: {
                    str(scale): asdict(cost) if cost.failure is None else {"failure": cost.failure}
                    for scale, cost in zip(_SCALES, costs, strict=True)
                }
                for compiler, costs in row.items()
            }
            for name, row in self.costs.items()
        }


def _checksums(name: str) -> tuple[str, str]:
    return shapes.CHECKSUMS[_SHAPES[name]] if name in _SHAPES else graphs.CHECKSUMS[_GRAPHS[name]]


def _write(name: str, scale: int, folder: Path) -> tuple[Path, int | None]:
    """Return a new source file, and the number of its elements if it is a graph."""
    if name in _SHAPES:
        source = folder / f"{name}{scale}.c"
        source.write_text(shapes.generate(_SHAPES[name], scale))
        return source, None
    module = graphs.build(_GRAPHS[name], scale)
    source = folder / f"{name}{scale}.sir"
    source.write_text(print_module(module))
    return source, graphs.count_elements(module)


def _try(compiler: Compiler, source: Path, checksum: str, cost: Cost) -> None:
    """Compile, link and run once, and enter the outcome in `cost`."""
    compiled, program = str(source.with_suffix(".o")), str(source.with_suffix(""))
    command = [*compiler.command, *compiler.flags, "-ffp-contract=off", "-c", str(source)]
    if cost.elements is not None:
        command.append("-ftime-report")
    try:
        usage = use([*command, "-o", compiled], _TIMEOUT, _GCC_SECONDS if compiler is _GCC else 0)
        seconds = usage.seconds if cost.elements is None else _seconds_after_reading(usage.stderr)
        cost.seconds = min(cost.seconds, seconds)
        cost.megabytes = min(cost.megabytes, usage.megabytes)
        cost.was_stopped = usage.was_stopped
        if not usage.was_stopped:
            use([*compiler.command, compiled, "-o", program], _TIMEOUT)
            cost.checksum = use([program], _TIMEOUT).stdout.decode(errors="replace").strip()
            if cost.checksum != checksum:
                raise Failure(f"printed {cost.checksum[:60]!r}, not {checksum!r}")
    except Failure as failure:
        cost.failure = str(failure)


def _seconds_after_reading(report: bytes) -> float:
    """Start-up would flatter the growth of a graph, and so would the time to parse its text."""
    phases = dict(re.findall(r"^(\S.*?) +([\d.]+) s", report.decode(), re.MULTILINE))
    return float(phases["total"]) - float(phases["read"]) - float(phases["import"])


def _table(title: str, columns: list[str]) -> Table:
    table = Table("", title=title, title_justify="left", box=box.SIMPLE, collapse_padding=True)
    for column in columns:
        table.add_column(column, justify="right", overflow="fold")
    return table


def _shape_cells(small: Cost, large: Cost) -> list[str]:
    if small.failure or large.failure:
        return ["failed"]
    at_least = ">" if large.was_stopped else ""
    return [
        f"{small.seconds:.2f} s",
        f"{at_least}{large.seconds:.2f} s",
        f"{at_least}{large.seconds / small.seconds:.1f}",
        f"{small.megabytes:.0f} MB",
        f"{at_least}{large.megabytes:.0f} MB",
        f"{at_least}{large.megabytes / small.megabytes:.1f}",
        _checksum_cell(small, large),
    ]


def _graph_cells(small: Cost, large: Cost) -> list[str]:
    if small.failure or large.failure:
        return ["failed"]
    assert small.elements and large.elements
    before, after = small.seconds / small.elements, large.seconds / large.elements
    return [
        f"{small.elements:,}",
        f"{large.elements:,}",
        f"{before * 1e6:.1f} µs",
        f"{after * 1e6:.1f} µs",
        f"{after / before:.2f}",
        _checksum_cell(small, large),
    ]


def _checksum_cell(small: Cost, large: Cost) -> str:
    return f"{small.checksum or '-'} {large.checksum or '-':>8}"
