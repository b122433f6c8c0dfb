"""Compares the working tree with a commit, by counts of instructions, which noise does not move.

One table is of the code that each generates, and one of the compiler itself, as pure Python. Both
trees compile the working tree's programs. The exit status is 1 if any count has grown too much.
"""

from __future__ import annotations

import argparse
import shutil
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import geometric_mean

from benchmarks import packages
from benchmarks.catalog import PROGRAMS
from benchmarks.instructions import (
    SHRINK,
    Count,
    Failure,
    Workload,
    cachegrind,
    count_workload,
    find_workloads,
    lua_workload,
    succeed,
)
from tools.commands import SAPHIR_CC

ROOT = Path(__file__).resolve().parent.parent

_GROUPS = ("decided", "scalar", "vector", "kernels")
# The compiler runs some forty times slower while it is counted, so these few stand for all.
_COMPILED = ("small/greet.c", "small/total.c", "scalar/json.c", "scalar/ray_tracer.c")


@dataclass(frozen=True)
class _Tree:
    """A copy of the compiler. The two have paths of one length, since even that moves a count."""

    folder: Path

    @property
    def settings(self) -> tuple[str, ...]:
        return f"PYTHONPATH={self.folder / 'src'}", "PYTHONHASHSEED=0", "SAPHIR_VERIFY="

    @property
    def compiler(self) -> tuple[str, ...]:
        return "env", *self.settings, *SAPHIR_CC


# Counts one thing, with one compiler.
_Row = Callable[[_Tree], Count]


def _copy_trees(revision: str, repository: Path, scratch: Path) -> tuple[_Tree, _Tree]:
    old, new = scratch / "old", scratch / "new"
    old.mkdir()
    archive = scratch / "old.tar"
    succeed(["git", "archive", "-o", archive, "--end-of-options", revision, "src"], repository)
    succeed(["tar", "-xf", archive], old)
    shutil.copytree(repository / "src", new / "src", ignore=shutil.ignore_patterns("__pycache__"))
    succeed([sys.executable, "-m", "compileall", "-q", old, new])
    return _Tree(old), _Tree(new)


def _generated_code(names: Sequence[str], scratch: Path) -> dict[str, _Row]:
    workloads = find_workloads(_GROUPS, names, SHRINK)
    rows: dict[str, _Row] = {w.name: partial(_count_program, w, scratch) for w in workloads}
    if not names or "lua" in names:
        rows["lua"] = lambda tree: _count_program(
            lua_workload(scratch, tree.compiler), scratch, tree
        )
    return rows


def _count_program(workload: Workload, scratch: Path, tree: _Tree) -> Count:
    return count_workload(workload, tree.compiler, ["-ftree-vectorize"], scratch)[0]


def _count_compiler(source: str, scratch: Path, tree: _Tree) -> Count:
    command: list[str | Path] = [
        *SAPHIR_CC,
        "-O2",
        "-c",
        PROGRAMS / source,
        "-o",
        scratch / "out.o",
    ]
    return cachegrind(command, scratch / "compiler.cachegrind", tree.settings)


def _compare(title: str, rows: dict[str, _Row], old: _Tree, new: _Tree) -> dict[str, float]:
    """Print a table as it grows, and return each row's ratio."""
    ratios = {}
    if rows:
        print(f"\n| {title} | Before | Now | Change |\n|---|--:|--:|--:|")
    for name, row in rows.items():
        before, now = row(old), row(new)
        if before.output != now.output:
            raise Failure(f"{name} printed {now.output!r}, and before {before.output!r}")
        ratio = ratios[name] = now.instructions / before.instructions
        counts = f"{before.instructions:,} | {now.instructions:,}"
        print(f"| {name} | {counts} | {ratio - 1:+.1%} |", flush=True)
    if len(ratios) > 1:
        print(f"| Geometric mean | | | {geometric_mean(ratios.values()) - 1:+.1%} |")
    return ratios


def main(arguments: Sequence[str] | None = None, repository: Path = ROOT) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.against", description=__doc__)
    parser.add_argument("revision", help="a commit, as git names it")
    parser.add_argument("names", nargs="*", help=f"programs, {', '.join(_GROUPS)}, lua or compiler")
    parser.add_argument(
        "--tolerance", type=float, default=2, metavar="PERCENT", help="of growth (default: 2)"
    )
    options = parser.parse_args(arguments)
    names = options.names
    known = {workload.name for workload in find_workloads(_GROUPS, [])}
    for name in set(names) - {*known, *_GROUPS, "lua", "compiler"}:
        parser.error(f"no program or group is called {name!r}")
    for tool in ("git", "valgrind", "gcc"):
        if shutil.which(tool) is None:
            parser.error(f"{tool} is not installed")
    try:
        with tempfile.TemporaryDirectory(prefix="saphir-against-") as folder:
            scratch = Path(folder)
            trees = _copy_trees(options.revision, repository, scratch)
            sources = _COMPILED if not names or "compiler" in names else ()
            compiles: dict[str, _Row] = {s: partial(_count_compiler, s, scratch) for s in sources}
            ratios = _compare("Generated code", _generated_code(names, scratch), *trees)
            ratios |= _compare("The compiler, on", compiles, *trees)
    except (Failure, packages.DownloadError) as failure:
        print(f"error: {failure}", file=sys.stderr)
        return 1
    grown = [name for name, ratio in ratios.items() if ratio > 1 + options.tolerance / 100]
    if grown:
        print(f"error: grown by over {options.tolerance:g}%: {', '.join(grown)}", file=sys.stderr)
    return 1 if grown else 0


if __name__ == "__main__":
    sys.exit(main())
