"""Builds and runs programs. Compilers take turns at each step, so that noise hits them alike."""

from __future__ import annotations

import re
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from filecmp import cmp
from pathlib import Path

from benchmarks.catalog import Compiler, Program
from tools.commands import run

_USAGE = (sys.executable, "-I", "-S", str(Path(__file__).with_name("usage.py")))
_COMPILE_TIMEOUT = 900
_RUN_TIMEOUT = 120

# Told what is about to be done, once for each of `count_steps`.
Announce = Callable[[str], None]


@dataclass
class Result:
    """What one compiler made of one program. Times are CPU seconds."""

    compile_seconds: float | None = None
    compile_megabytes: float | None = None
    code_kilobytes: float | None = None
    # For each workload whose output was right, the time of every run.
    run_seconds: dict[str, list[float]] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Usage:
    stdout: bytes
    stderr: bytes
    seconds: float
    megabytes: float
    was_stopped: bool


class Failure(Exception):
    """A command did not succeed."""


def count_steps(program: Program, compilers: Sequence[Compiler], runs: int) -> int:
    timed = [compiler for compiler in compilers if not compiler.only_compiles]
    compilations = len(compilers) * len(program.sources) * program.builds
    return compilations + len(timed) * len(program.workloads) * runs


def measure(
    program: Program, compilers: Sequence[Compiler], runs: int, announce: Announce
) -> dict[Compiler, Result]:
    """Measure one program. The first compiler's output is taken to be right."""
    results = {compiler: Result() for compiler in compilers}
    timed = {compiler: results[compiler] for compiler in compilers if not compiler.only_compiles}
    with tempfile.TemporaryDirectory(prefix="saphir-bench-") as name:
        executables = build(program, results, Path(name), announce)
        for workload, arguments in program.workloads.items():
            commands = {compiler: [str(path), *arguments] for compiler, path in executables.items()}
            _time(workload, commands, timed, runs, announce)
    return results


def build(
    program: Program, results: dict[Compiler, Result], scratch: Path, announce: Announce
) -> dict[Compiler, Path]:
    """Compile each file on its own, as `make` would. Return the executables that could be made."""
    folders = {compiler: Path(tempfile.mkdtemp(dir=scratch)) for compiler in results}
    for _ in range(program.builds):
        _compile(program, results, folders, announce)
    executables = {}
    for compiler, result in results.items():
        if result.failures or compiler.only_compiles:
            continue
        executable = folders[compiler] / program.name
        objects = sorted(folders[compiler].glob("*.o"))
        result.code_kilobytes = _code_size(objects) / 1000
        if program.has_main:
            linked = run([*compiler.command, *objects, "-lm", "-o", executable], _COMPILE_TIMEOUT)
            if linked.status == 0:
                executables[compiler] = executable
            else:
                result.failures.append(f"linking {program.name} {linked.describe()}")
    return executables


def _compile(
    program: Program,
    results: dict[Compiler, Result],
    folders: dict[Compiler, Path],
    announce: Announce,
) -> None:
    usages: dict[Compiler, list[Usage]] = {compiler: [] for compiler in results}
    for index, source in enumerate(program.sources):
        made = {compiler: folder / f"{index:03}.o" for compiler, folder in folders.items()}
        for compiler, result in results.items():
            announce(f"compiling {source.name} with {compiler.label}")
            if result.failures:
                continue
            flags = [*compiler.flags, *program.flags, "-ffp-contract=off", "-w", "-c"]
            command = [*compiler.command, *flags, str(source), "-o", str(made[compiler])]
            try:
                usages[compiler].append(use(command, _COMPILE_TIMEOUT))
                twin = compiler.twin
                if twin and not (made[twin].exists() and cmp(made[twin], made[compiler], False)):
                    raise Failure(f"gave other bytes than {twin.label}")
            except Failure as failure:
                result.failures.append(f"compiling {source.name} {failure}")
                result.compile_seconds = result.compile_megabytes = None
    for compiler, result in results.items():
        if not result.failures:
            seconds = sum(usage.seconds for usage in usages[compiler])
            result.compile_seconds = min(seconds, result.compile_seconds or seconds)
            result.compile_megabytes = max(usage.megabytes for usage in usages[compiler])


def _code_size(objects: list[Path]) -> int:
    """Add up the sections that hold instructions."""
    listing = run(["size", "-A", *objects], _RUN_TIMEOUT).stdout.decode(errors="replace")
    return sum(map(int, re.findall(r"^\.text\S* +(\d+)", listing, re.MULTILINE)))


def _time(
    workload: str,
    commands: dict[Compiler, list[str]],
    results: dict[Compiler, Result],
    runs: int,
    announce: Announce,
) -> None:
    reference, wanted = next(iter(results)), None
    for compiler, result in list(results.items()) * runs:
        announce(f"running {workload} from {compiler.label}")
        if compiler not in commands:
            continue
        try:
            usage = use(commands[compiler], _RUN_TIMEOUT)
            if wanted is None and compiler is reference:
                wanted = usage.stdout
            if wanted is None:
                raise Failure("has no output to be checked against")
            if usage.stdout != wanted:
                raise Failure(f"printed {usage.stdout[:60]!r}, not {wanted[:60]!r}")
            result.run_seconds.setdefault(workload, []).append(usage.seconds)
        except Failure as failure:
            result.failures.append(f"{workload} {failure}")
            result.run_seconds.pop(workload, None)
            del commands[compiler]


def use(command: list[str], timeout: float, cpu_cap: int = 0) -> Usage:
    """Run a command that must succeed, unless it is stopped after `cpu_cap` seconds of CPU."""
    if cpu_cap:
        command = ["sh", "-c", f'ulimit -t {cpu_cap} && exec "$@"', "sh", *command]
    with tempfile.NamedTemporaryFile("r") as report:
        outcome = run([*_USAGE, report.name, *command], timeout)
        seconds, kilobytes = map(float, report.read().split() or (0, 0))
    # The kernel enforces the cap by clock ticks, which may run a little ahead of the usage.
    was_stopped = outcome.status != 0 and seconds > 0.9 * cpu_cap > 0
    if outcome.status != 0 and not was_stopped:
        raise Failure(outcome.describe())
    return Usage(outcome.stdout, outcome.stderr, seconds, kilobytes * 1024 / 1e6, was_stopped)
