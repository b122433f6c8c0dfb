"""Measure the speed and size of code, compile time and peak memory, beside gcc and clang."""

from __future__ import annotations

import argparse
import json
import platform
import shutil
import sys
from pathlib import Path

from rich.console import Console

from benchmarks.catalog import GROUPS, Program, compiled_build
from benchmarks.measure import count_steps, measure
from benchmarks.packages import DownloadError
from benchmarks.report import Report, real_programs
from benchmarks.stress import growth
from tools.commands import positive, progress_display, run


def _parse(arguments: list[str] | None) -> argparse.Namespace:
    groups = {group.name: tuple(group.workloads()) for group in GROUPS}
    groups[growth.GROUP] = growth.NAMES
    known = "; ".join(f"{group}: {', '.join(names)}" for group, names in groups.items())
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__, epilog=known)
    add = parser.add_argument
    add(
        "names",
        nargs="*",
        default=list(groups),
        help="groups or workloads (default: all)",
    )
    add("--runs", type=positive, default=7, help="of each workload; the best counts (default: 7)")
    add("--json", type=Path, metavar="FILE", help="write every measurement here too")
    add(
        "--without",
        action="append",
        default=[],
        choices=["gcc", "clang", "saphir"],
        help="leave it out",
    )
    add(
        "--compiled",
        type=Path,
        metavar="PYTHON",
        help="also time the compiled build that this Python has, which must give the same bytes",
    )
    options = parser.parse_args(arguments)
    if options.compiled is not None:
        version = run([options.compiled, "-I", "-m", "saphir", "--version"], 60).stdout
        if b"compiled with" not in version:
            parser.error(f"{options.compiled} has no compiled build; `make compiled` makes one")
    for name in options.names:
        if not any(name == group or name in names for group, names in groups.items()):
            parser.error(f"there is no benchmark {name!r}. There are {known}")
        if "gcc" in options.without and name not in (growth.GROUP, *growth.NAMES):
            parser.error(f"gcc is the baseline of {name!r}; only {growth.GROUP} can do without it")
    if shutil.which("gcc") is None and "gcc" not in options.without:
        parser.error("gcc, which is the baseline, is not installed")
    if options.json is not None and (options.json.is_dir() or not options.json.parent.is_dir()):
        parser.error(f"cannot write a file at {options.json}")
    if shutil.which("clang") is None and "clang" not in options.without:
        print("clang is not installed, and is left out.", file=sys.stderr)
        options.without.append("clang")
    return options


def _cpu_fact(key: str) -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    return next((line.partition(":")[2].strip() for line in lines if line.startswith(key)), "")


def _plan(
    names: list[str], without: list[str], compiled: Path | None
) -> list[tuple[Report, list[Program]]]:
    plan = []
    for group in GROUPS:
        programs = group.programs(names)
        if programs and group.cpu_feature not in (None, *_cpu_fact("flags").split()):
            print(f"This CPU lacks {group.cpu_feature}: {group.name} is left out.", file=sys.stderr)
        elif programs:
            compilers = [compiler for compiler in group.compilers if compiler.name not in without]
            if compiled is not None and compilers[-1].name == "saphir":
                compilers.append(compiled_build(compilers[-1], compiled))
            plan.append((Report(group, compilers), programs))
    return plan


def _describe_machine(without: list[str]) -> dict[str, str]:
    facts = {"cpu": _cpu_fact("model name"), "python": f"Python {platform.python_version()}"}
    for name in ("gcc", "clang"):
        if name not in without:
            facts[name] = run([name, "--version"], 60).stdout.decode().partition("\n")[0]
    return facts


def main(arguments: list[str] | None = None) -> int:
    options = _parse(arguments)
    try:
        plan = _plan(options.names, options.without, options.compiled)
    except DownloadError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    jobs = [(report, program) for report, programs in plan for program in programs]
    chosen = [n for n in growth.NAMES if n in options.names or growth.GROUP in options.names]
    shapes = growth.Growth(chosen, options.without, options.runs)
    with progress_display() as progress:
        steps = sum(count_steps(program, r.compilers, options.runs) for r, program in jobs)
        task = progress.add_task("", total=steps + shapes.count_steps())

        def announce(step: str) -> None:
            progress.update(task, advance=1, description=step)

        for report, program in jobs:
            report.add(program, measure(program, report.compilers, options.runs, announce))
        shapes.measure(announce)

    machine = _describe_machine(options.without)
    console = Console(width=None if sys.stdout.isatty() else 100, markup=False, highlight=False)
    console.print("; ".join(machine.values()), end="\n\n")
    for report, _ in plan:
        console.print(*report.tables())
    if whole := real_programs([report for report, _ in plan]):
        console.print(*whole.tables())
    console.print(*shapes.tables())
    failures = [failure for report, _ in plan for failure in report.failures()] + shapes.failures()
    for failure in failures:
        print(f"error: {failure}", file=sys.stderr)
    if options.json is not None:
        groups = {report.group.name: report.to_json() for report, _ in plan}
        if whole:
            groups[whole.group.name] = whole.to_json()
        if chosen:
            groups[growth.GROUP] = shapes.to_json()
        options.json.write_text(json.dumps({"machine": machine, "groups": groups}, indent=1) + "\n")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
