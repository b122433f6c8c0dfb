"""Write measurements into the manual's tables, and draw its plots from those tables."""

from __future__ import annotations

import argparse
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent

_GROUPS = {
    "lua": "Lua 5.4",
    "packages": "{} C libraries",
    "scalar": "{} scalar programs",
    "vector": "{} simple loops",
    "kernels": "{} loop kernels",
}
_MEASURED = re.compile(r"(<!-- measured: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
_PLOT = re.compile(
    r"<!-- plot: (higher|lower) is better; columns? (\d+(?:, \d+)?) -->\n!\[(.+)\]\((.+)\)\n"
)
_TABLE = re.compile(r"(?:^\|.*\n)+", re.MULTILINE)


@dataclass
class Plot:
    file: str
    title: str
    labels: list[str]
    series: dict[str, list[float | None]]
    higher_is_better: bool


def plots(page: str) -> Iterator[Plot]:
    """Find each marked image, and read its figures from the next table."""
    for mark in _PLOT.finditer(page):
        table = _TABLE.search(page, mark.end())
        if table is None:
            raise ValueError(f"no table follows the plot {mark[4]}")
        head, _, *rows = [
            [cell.strip(" `*") for cell in line.strip("|").split("|")]
            for line in table[0].splitlines()
        ]
        columns = [int(number) - 1 for number in mark[2].split(",")]
        series = {head[column]: [_number(row[column]) for row in rows] for column in columns}
        yield Plot(mark[4], mark[3], [row[0] for row in rows], series, mark[1] == "higher")


def _number(cell: str) -> float | None:
    match = re.match(r"\d+\.?\d*", cell)
    return float(match[0]) if match else None


def fill(page: str, run: dict[str, Any]) -> str:
    """Rewrite the marked parts of a page from the JSON of `python -m benchmarks`."""
    groups = {name: run["groups"][name] for name in _GROUPS if name in run["groups"]}
    if not groups:
        raise ValueError(f"the measurements have none of the groups {', '.join(_GROUPS)}")
    return _MEASURED.sub(lambda part: part[1] + _PARTS[part[2]](groups) + part[3], page)


def _of(compiler: str, by_label: dict[str, Any]) -> Any:
    """Pick a compiler's entry. If it has several sets of flags, the last is the one that counts."""
    found = [entry for label, entry in by_label.items() if label.split()[0] == compiler]
    return found[-1] if found else None


def _cell(ratio: float | None) -> str:
    return "-" if ratio is None else f"{ratio:.2f}"


def _table(head: list[str], rows: list[list[str]]) -> str:
    first, *others = [f"| {' | '.join(row)} |\n" for row in [head, *rows]]
    return "".join([first, "|---|", "--:|" * (len(head) - 1), "\n", *others])


def _means(group: dict[str, Any], figures: tuple[str, ...], *compilers: str) -> list[str]:
    return [_cell(_of(name, group["means"][figure])) for figure in figures for name in compilers]


def _describe(name: str, group: dict[str, Any]) -> str:
    return _GROUPS[name].format(len(group["programs"]))


def _headline(groups: dict[str, Any]) -> str:
    rows = [
        [_describe(name, group), *_means(group, ("speed", "compile_time"), "saphir")]
        for name, group in groups.items()
    ]
    return _table(["With gcc as 1", "Speed of code", "Compile time"], rows)


def _summary(groups: dict[str, Any]) -> str:
    figures = ("speed", "compile_time", "compile_memory")
    rows = [[f"`{name}`", *_means(g, figures, "saphir", "clang")] for name, g in groups.items()]
    head = ["Group"]
    for title in ("Speed of code", "Compile time", "Compile memory"):
        head += [f"{title}, saphir", "clang"]
    return _table(head, rows)


def _speed(results: dict[str, Any], compiler: str, workload: str) -> float | None:
    unit, ours = [(_of(c, results) or {}).get("run_seconds", {}) for c in ("gcc", compiler)]
    if not unit.get(workload) or not ours.get(workload):
        return None
    return float(min(unit[workload]) / min(ours[workload]))


def _workloads(groups: dict[str, Any]) -> str:
    parts = []
    for name, group in groups.items():
        speeds = {
            workload: [_speed(results, compiler, workload) for compiler in ("saphir", "clang")]
            for results in group["programs"].values()
            for workload in _of("gcc", results)["run_seconds"]
        }
        worst_first = sorted(speeds, key=lambda workload: speeds[workload][0] or 0)
        rows = [[f"`{workload}`", *map(_cell, speeds[workload])] for workload in worst_first]
        parts.append(
            "<!-- plot: higher is better; columns 2, 3 -->\n"
            f"![{_describe(name, group)}: speed of code, with gcc as 1](plots/{name}.svg)\n\n"
            "<details><summary>The figures</summary>\n\n"
            f"{_table(['Workload', 'saphir', 'clang'], rows)}\n</details>\n\n"
        )
    return "".join(parts)


_PARTS: dict[str, Callable[[dict[str, Any]], str]] = {
    "headline": _headline,
    "summary": _summary,
    "workloads": _workloads,
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.figures", description=__doc__)
    parser.add_argument("json", nargs="?", type=Path, help="from `python -m benchmarks --json`")
    options = parser.parse_args()
    from benchmarks.plots import draw  # Only drawing needs matplotlib.

    try:
        run = json.loads(options.json.read_text()) if options.json else None
        for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]:
            text = page.read_text()
            if run is not None and _MEASURED.search(text):
                page.write_text(text := fill(text, run))
            for plot in plots(text):
                path = page.parent / plot.file
                path.parent.mkdir(exist_ok=True)
                draw(path, plot.title, plot.labels, plot.series, plot.higher_is_better)
                print(path.relative_to(ROOT))
    except (OSError, ValueError) as error:
        parser.exit(1, f"error: {error}\n")


if __name__ == "__main__":
    main()
