"""Build and run every C program in a folder under saphir and gcc, and compare what they do.

Each NAME.c is a whole program. saphir, with its verifiers on, must match gcc's standard output and
exit status at every level. NAME.expected or NAME.c.expected, if there is one, gives the output.
A program is skipped if there is no such file and gcc cannot build it or run it to its end.
"""

from __future__ import annotations

import argparse
import os
import shlex
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import TypeVar

from tools.commands import SAPHIR, SAPHIR_CC, Outcome, positive, printable, progress_display, run
from tools.machines import HOST, Machine, add_target_option

PASSED, FAILED, SKIPPED = "passed", "failed", "skipped"

_COMPILE_TIMEOUT = 600
_INTERPRETER_SLOWDOWN = 10  # The factor by which its time limit is longer.
_Job = TypeVar("_Job")


@dataclass(frozen=True)
class Settings:
    levels: tuple[str, ...] = ("0", "2")
    flags: tuple[str, ...] = ()
    interpret: bool = False
    timeout: float = 10
    reference_timeout: float = 10
    reference: tuple[str, ...] = ("gcc", "-O0")
    compiler: tuple[str, ...] = (*SAPHIR_CC, "-fverify")
    machine: Machine = HOST


@dataclass(frozen=True)
class Verdict:
    name: str
    kind: str
    reasons: tuple[str, ...] = ()

    def __str__(self) -> str:
        lines = [f"{self.kind} {printable(self.name)}: {reason}" for reason in self.reasons]
        return "\n".join(lines)


def check(source: Path, settings: Settings) -> Verdict:
    """Judge one program at each level."""
    source = source.absolute()
    with tempfile.TemporaryDirectory(prefix="saphir-compare-") as name:
        scratch = Path(name)
        wanted = _wanted(source, settings, scratch)
        if isinstance(wanted, str):
            return Verdict(source.name, SKIPPED, (wanted,))
        reasons = []
        for level in settings.levels:
            got = _under_saphir(source, level, settings, scratch)
            reason = got if isinstance(got, str) else _difference(wanted, got)
            if reason is not None:
                reasons.append(f"at -O{level}, {reason}")
    return Verdict(source.name, FAILED if reasons else PASSED, tuple(reasons))


def _wanted(source: Path, settings: Settings, scratch: Path) -> Outcome | str:
    """Return what the program should do, or why nobody knows."""
    command = [*settings.reference, "-ffp-contract=off", str(source), *settings.flags]
    outcome = _build_and_run(command, settings.machine, settings.reference_timeout, scratch)
    if isinstance(outcome, Outcome) and (outcome.status is None or outcome.status < 0):
        outcome = f"the program {outcome.describe()}"
    for expected in (source.with_suffix(".expected"), source.with_suffix(".c.expected")):
        if expected.is_file():
            return Outcome(
                0 if isinstance(outcome, str) else outcome.status, expected.read_bytes(), b""
            )
    return f"under {settings.reference[0]}, {outcome}" if isinstance(outcome, str) else outcome


def _under_saphir(source: Path, level: str, settings: Settings, scratch: Path) -> Outcome | str:
    arguments = [f"-O{level}", *settings.machine.flags, str(source), *settings.flags]
    if not settings.interpret:
        command = [*settings.compiler, *arguments]
        return _build_and_run(command, settings.machine, settings.timeout, scratch)
    command = [*SAPHIR, "run", "--interpret", "-fverify", "-w", *arguments]
    folder = Path(tempfile.mkdtemp(dir=scratch))
    return run(command, settings.timeout * _INTERPRETER_SLOWDOWN, folder)


def _build_and_run(
    command: list[str], machine: Machine, timeout: float, scratch: Path
) -> Outcome | str:
    # Each run has a folder of its own, so it cannot see the files that another has left.
    folder = Path(tempfile.mkdtemp(dir=scratch))
    built = run([*command, "-w", "-lm", "-o", folder / "program"], _COMPILE_TIMEOUT)
    if built.status != 0:
        return f"the compiler {built.describe()}"
    return run([*machine.runner, "./program"], timeout, folder)


def _difference(wanted: Outcome, got: Outcome) -> str | None:
    if got.status != wanted.status:
        return f"the program {got.describe()} (expected status {wanted.status})"
    pairs = zip_longest(wanted.stdout.splitlines(True), got.stdout.splitlines(True), fillvalue=b"")
    for number, (expected, line) in enumerate(pairs, 1):
        if line != expected:
            return f"line {number} of the output is {line[:100]!r} (expected {expected[:100]!r})"
    return None


def in_parallel(
    work: Callable[[_Job], Verdict], jobs: Iterable[_Job], workers: int
) -> Iterator[Verdict]:
    """Yield the verdicts in the order of the jobs."""
    pool = ThreadPoolExecutor(workers)
    try:
        yield from pool.map(work, jobs)
    finally:
        pool.shutdown(cancel_futures=True)


def summarize(counts: Counter[str]) -> int:
    """Print the totals, and return the exit status."""
    print(", ".join(f"{counts[kind]} {kind}" for kind in (PASSED, FAILED, SKIPPED)))
    return 0 if counts[PASSED] and not counts[FAILED] else 1


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--levels", type=_levels, default="0,2", help="saphir's -O levels (default: 0,2)")
    add("--flags", type=_words, default="", help="for both compilers, as --flags='-DX -lz'")
    add("--reference", type=_words, default="gcc -O0", help="the other compiler (default: gcc -O0)")
    add_target_option(parser)
    add("--interpret", action="store_true", help="run saphir's IR in the reference interpreter")
    add("--timeout", type=positive, default=10, help="seconds for a program to run (default: 10)")
    add("--jobs", type=positive, default=os.cpu_count() or 1, help="programs to check at once")


def read_options(parser: argparse.ArgumentParser, options: argparse.Namespace) -> Settings:
    if options.reference[:1] == ("gcc",):
        options.reference = (options.target.gcc, *options.reference[1:])
    if not options.reference or shutil.which(options.reference[0]) is None:
        parser.error(f"the reference compiler is not installed: {shlex.join(options.reference)}")
    # The interpreter compiles in the folder where the program runs.
    flags = ["-I" + os.path.abspath(f[2:]) if f[:2] == "-I" and f[2:] else f for f in options.flags]
    return Settings(
        levels=options.levels,
        flags=tuple(flags),
        interpret=options.interpret,
        timeout=options.timeout,
        reference_timeout=options.timeout,
        reference=options.reference,
        machine=options.target,
    )


def _words(text: str) -> tuple[str, ...]:
    return tuple(shlex.split(text))


def _levels(text: str) -> tuple[str, ...]:
    levels = tuple(text.split(","))
    if not set(levels) <= {"0", "1", "2", "3"}:
        raise argparse.ArgumentTypeError(f"{text!r} is not a list of levels from 0 to 3")
    return levels


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.compare", description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, metavar="FOLDER", help="or a C file")
    add_options(parser)
    options = parser.parse_args(arguments)
    settings = read_options(parser, options)
    sources = []
    for path in options.paths:
        found = [path] if path.is_file() else sorted(path.glob("*.c"))
        if not found:
            parser.error(f"there is no C program in {path}")
        sources += found

    counts: Counter[str] = Counter()
    with progress_display() as progress:
        task = progress.add_task("", total=len(sources))
        for verdict in in_parallel(lambda source: check(source, settings), sources, options.jobs):
            counts[verdict.kind] += 1
            progress.update(task, advance=1, description=f"{counts[FAILED]} failed")
            if verdict.reasons:
                print(verdict, flush=True)
    return summarize(counts)


if __name__ == "__main__":
    sys.exit(main())
