"""Turns measurements into ratios, tables and JSON."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from statistics import geometric_mean

from rich import box
from rich.table import Table

from benchmarks.catalog import LUA, PACKAGES, Compiler, Group, Program
from benchmarks.measure import Result

# For each row, a figure for each compiler, or None where it failed.
Figures = dict[str, dict[Compiler, float | None]]


@dataclass
class Report:
    """The measurements of one group."""

    group: Group
    compilers: list[Compiler]
    run_seconds: Figures = field(default_factory=dict)
    compile_seconds: Figures = field(default_factory=dict)
    compile_megabytes: Figures = field(default_factory=dict)
    code_kilobytes: Figures = field(default_factory=dict)
    results: dict[str, dict[Compiler, Result]] = field(default_factory=dict)

    def add(self, program: Program, results: dict[Compiler, Result]) -> None:
        self.results[program.name] = results
        self.compile_seconds[program.name] = {c: r.compile_seconds for c, r in results.items()}
        self.compile_megabytes[program.name] = {c: r.compile_megabytes for c, r in results.items()}
        timed = {c: r for c, r in results.items() if not c.only_compiles}
        self.code_kilobytes[program.name] = {c: r.code_kilobytes for c, r in timed.items()}
        for name in program.workloads:
            self.run_seconds[name] = {
                c: min(r.run_seconds.get(name, []), default=None) for c, r in timed.items()
            }

    def failures(self) -> list[str]:
        return [
            f"{compiler.label}: {failure}"
            for results in self.results.values()
            for compiler, result in results.items()
            for failure in result.failures
        ]

    def tables(self) -> list[Table]:
        tables = [
            self._table("size of code, lower is better", self.code_kilobytes, "{:.4g} kB"),
            self._table("compile time, lower is better", self.compile_seconds, "{:.3g} s"),
            self._table("compile memory, lower is better", self.compile_megabytes, "{:.0f} MB"),
        ]
        if not self.run_seconds:
            return tables
        speed = self._table("speed of code, higher is better", self.run_seconds, "{:.3f} s", True)
        if self.group.second_baseline in self.compilers:
            means = mean_ratios(self.run_seconds, self.group.second_baseline, inverse=True)
            speed.add_row("mean gain", *map(_ratio_text, means.values()))
            speed.caption = f"The gain is against {self.group.second_baseline.label}."
        return [speed, *tables]

    def _against_fastest(self) -> list[str]:
        """Give the last compiler's speed against the fastest other, by row and then as a mean."""
        *peers, ours = _columns(self.run_seconds)
        ratios = []
        for row in self.run_seconds.values():
            _, fastest = min((row[peer] or float("inf"), n) for n, peer in enumerate(peers))
            ratios.append(_ratio(row, ours, peers[fastest], inverse=True))
        return [_ratio_text(ratio) for ratio in [*ratios, _mean(ratios)]]

    def _table(self, title: str, figures: Figures, form: str, inverse: bool = False) -> Table:
        compilers = _columns(figures)
        unit = compilers[0]
        title = f"{self.group.name}: {title} ({unit.label} = 1)"
        table = Table("", title=title, title_justify="left", box=box.SIMPLE, min_width=60)
        for compiler in compilers:
            table.add_column(compiler.label, justify="right", overflow="fold")
        last_column = []
        if figures is self.run_seconds and self.group.against_fastest and len(compilers) > 1:
            table.add_column("to the faster", justify="right")
            last_column = self._against_fastest()
        for index, (name, row) in enumerate(figures.items()):
            cells = []
            for compiler, figure in row.items():
                text = _ratio_text(_ratio(row, compiler, unit, inverse))
                if figure is None:
                    text = "failed"
                elif compiler is unit:
                    text += f" ({form.format(figure)})"
                cells.append(text)
            table.add_row(name, *cells, *last_column[index : index + 1])
        if len(figures) > 1:
            table.add_section()
            means = map(_ratio_text, mean_ratios(figures, unit, inverse).values())
            table.add_row("geometric mean", *means, *last_column[-1:])
        return table

    def to_json(self) -> dict[str, object]:
        unit = self.compilers[0]
        means = {
            "speed": mean_ratios(self.run_seconds, unit, inverse=True),
            "code_size": mean_ratios(self.code_kilobytes, unit),
            "compile_time": mean_ratios(self.compile_seconds, unit),
            "compile_memory": mean_ratios(self.compile_megabytes, unit),
        }
        if self.group.second_baseline in self.compilers:
            means["gain"] = mean_ratios(self.run_seconds, self.group.second_baseline, inverse=True)
        return {
            "baseline": unit.label,
            "means": {
                key: {c.label: mean for c, mean in row.items()} for key, row in means.items()
            },
            "programs": {
                name: {compiler.label: asdict(result) for compiler, result in results.items()}
                for name, results in self.results.items()
            },
        }


def real_programs(reports: list[Report]) -> Report | None:
    """Put Lua beside the libraries, as one row for each, if both groups were measured."""
    parts = [report for report in reports if report.group in (LUA, PACKAGES)]
    if len(parts) < 2:
        return None
    whole = Report(Group("lua and packages", ()), parts[0].compilers)
    for part in parts:
        for name, results in part.results.items():
            whole.add(Program(name, (), {}), results)
    whole.run_seconds["lua"] = {
        compiler: _mean([row[compiler] for row in parts[0].run_seconds.values()])
        for compiler in _columns(parts[0].run_seconds)
    }
    whole.run_seconds |= parts[1].run_seconds
    return whole


def _columns(figures: Figures) -> list[Compiler]:
    return list(next(iter(figures.values()), ()))


def _mean(figures: list[float | None]) -> float | None:
    known = [figure for figure in figures if figure]
    return geometric_mean(known) if len(known) == len(figures) else None


def mean_ratios(
    figures: Figures, unit: Compiler, inverse: bool = False
) -> dict[Compiler, float | None]:
    """Return each compiler's geometric mean. It has none if it failed on any row."""
    return {
        compiler: _mean([_ratio(row, compiler, unit, inverse) for row in figures.values()])
        for compiler in _columns(figures)
    }


def _ratio(
    row: dict[Compiler, float | None], compiler: Compiler, unit: Compiler, inverse: bool
) -> float | None:
    figure, base = row[compiler], row[unit]
    if not figure or not base:
        return None
    return base / figure if inverse else figure / base


def _ratio_text(ratio: float | None) -> str:
    return "-" if ratio is None else f"{ratio:.2f}"
