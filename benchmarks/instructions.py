"""Counts executed instructions, which unlike times are the same on every run.

By default, the programs in `programs/decided/` are compared with gcc's. With `--ablate`, each pass
is turned off in turn, on short runs of those programs, of the scalar ones and of Lua.

With `--target`, the scalar programs are compared with gcc -O2 and the vector ones with gcc -O3,
under qemu. A vector program counts for what it executes beyond a run of one round.
"""

from __future__ import annotations

import argparse
import functools
import hashlib
import json
import re
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from benchmarks import packages
from benchmarks.catalog import PROGRAMS
from saphir.opt.pipeline import PASS_NAMES
from tools.commands import SAPHIR_CC, Outcome, progress_display, run
from tools.machines import Machine, add_target_option

_CACHE = Path(__file__).resolve().parent / ".cache" / "instructions"
_TIMEOUT = 900
_COMMON = ("-O2", "-fno-tree-vectorize", "-ffp-contract=off", "-w")
SHRINK = "-DSHRINK=200"
# For another machine: each group's level, and the most that its mean ratio may be.
_GOALS = {"scalar": ("-O2", 1.15), "vector": ("-O3", 1.25), "kernels": ("-O3", 1.25)}

# Turning one of these off leaves no optimizer to measure, or changes nothing.
_NOT_ABLATED = ("unreachable", "always-inline", "drop-inline-only", "build-ssa", "vectorize")
# Lua's workload spends nearly all its time in these files. The others are compiled only once.
_HOT_IN_LUA = ("lvm", "ltable")
# Lua's hashes would otherwise depend on the clock.
_LUA_FLAGS = (*packages.LUA.flags, "-Dluai_makeseed(L)=1")

_TIME = re.compile(r"^(\S+(?: \S+)*) +(\d+\.\d+) s ", re.MULTILINE)
_CHANGE = re.compile(r"^ *\d+ (\S+): runs that changed", re.MULTILINE)


class Failure(Exception):
    """A program did not build, did not run, or gave the wrong answer."""


@dataclass(frozen=True)
class Count:
    instructions: int
    output: str


@dataclass(frozen=True)
class Workload:
    name: str
    sources: tuple[Path, ...]
    flags: tuple[str, ...]
    arguments: tuple[str, ...] = ()
    objects: tuple[Path, ...] = ()


def count(executable: Path, arguments: Sequence[str] = (), cache: Path = _CACHE) -> Count:
    """Run a program under cachegrind, unless an identical one has been counted before."""
    inputs = [executable, *[Path(word) for word in arguments if Path(word).is_file()]]
    contents = [*[path.read_bytes() for path in inputs], repr(arguments).encode()]
    known = cache / hashlib.sha256(b"\0".join(contents)).hexdigest()
    if not known.is_file():
        counted = cachegrind([executable, *arguments], executable.with_suffix(".cachegrind"))
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=cache, delete=False) as entry:
            json.dump([counted.instructions, counted.output], entry)
        Path(entry.name).replace(known)
    return Count(*json.loads(known.read_text()))


def cachegrind(command: Sequence[str | Path], report: Path, settings: Sequence[str] = ()) -> Count:
    """`settings` are for the command's environment, as `env` takes them."""
    tool = ["valgrind", "--tool=cachegrind", "--cache-sim=no", "--read-inline-info=no"]
    outcome = succeed(["env", *settings, *tool, f"--cachegrind-out-file={report}", *command])
    total = re.search(r"^summary: (\d+)", report.read_text(errors="replace"), re.MULTILINE)
    if total is None:
        raise Failure(f"cachegrind gave no count for {command[0]}")
    return Count(int(total[1]), outcome.stdout.decode(errors="replace"))


def succeed(command: Sequence[str | Path], folder: Path | None = None) -> Outcome:
    outcome = run(command, _TIMEOUT, folder)
    if outcome.status != 0:
        raise Failure(f"{' '.join(map(str, command))} {outcome.describe()}")
    return outcome


@functools.cache
def _start_up(scratch: Path) -> int:
    """Count what it takes to load and leave a program that does nothing."""
    source = scratch / "nothing.c"
    source.write_text("int main(void) { return 0; }\n")
    succeed(["gcc", "-O2", source, "-o", scratch / "nothing"])
    return count(scratch / "nothing").instructions


def count_workload(
    workload: Workload, compiler: Sequence[str], flags: Sequence[str], scratch: Path
) -> tuple[Count, str]:
    """Return a workload's count, and what the compiler had to say."""
    executable = scratch / workload.name
    files: list[str | Path] = [*workload.sources, *workload.objects, "-lm", "-o", executable]
    built = succeed([*compiler, *_COMMON, *workload.flags, *flags, *files])
    total = count(executable, workload.arguments)
    return Count(total.instructions - _start_up(scratch), total.output), built.stderr.decode(
        errors="replace"
    )


def _ratio(workload: Workload, measured: Count, unit: Count, how: str) -> float:
    if measured.output != unit.output:
        raise Failure(f"{workload.name} printed {measured.output!r} {how}, not {unit.output!r}")
    return measured.instructions / unit.instructions


def find_workloads(groups: Sequence[str], names: Sequence[str], *flags: str) -> list[Workload]:
    paths = [path for group in groups for path in sorted((PROGRAMS / group).glob("*.c"))]
    chosen = [path for path in paths if not names or {path.stem, path.parent.name} & set(names)]
    return [Workload(path.stem, (path,), flags) for path in chosen]


def lua_workload(scratch: Path, compiler: Sequence[str] = SAPHIR_CC) -> Workload:
    sources = packages.LUA.sources()
    cold = [path for path in sources if path.stem not in _HOT_IN_LUA]
    succeed([*compiler, *_COMMON, *_LUA_FLAGS, "-c", *cold], scratch)
    hot = tuple(path for path in sources if path not in cold)
    objects = tuple(scratch / f"{path.stem}.o" for path in cold)
    return Workload("lua", hot, _LUA_FLAGS, (str(PROGRAMS / "brief.lua"),), objects)


def _compare(workloads: list[Workload], scratch: Path) -> None:
    print("| Program | gcc -O2 | saphir -O2 | Ratio |\n|---|--:|--:|--:|")
    ratios = []
    for workload in workloads:
        theirs, _ = count_workload(workload, ["gcc"], [], scratch)
        ours, _ = count_workload(workload, SAPHIR_CC, [], scratch)
        ratios.append(_ratio(workload, ours, theirs, "under saphir"))
        counts = f"{theirs.instructions:,} | {ours.instructions:,}"
        print(f"| {workload.name} | {counts} | {ratios[-1]:.3f} |", flush=True)
    print(f"| Geometric mean | | | {geometric_mean(ratios):.3f} |")


@functools.cache
def _plugin(qemu: str, scratch: Path) -> Path:
    """Build the plugin that counts. qemu 9 raised the version of its interface."""
    major = re.search(rb"version (\d+)", succeed([qemu, "--version"]).stdout)
    version = 2 if major and int(major[1]) >= 9 else 1
    source, plugin = Path(__file__).with_name("qemu_count.c"), scratch / "count.so"
    succeed(["gcc", "-O2", "-shared", "-fPIC", f"-DVERSION={version}", source, "-o", plugin])
    return plugin


def _emulated(source: Path, compiler: list[str], machine: Machine, scratch: Path) -> Count:
    """Count a short run, less that of one round or, for a scalar program, of nothing at all."""
    qemu, *flags = machine.runner
    counter: list[str | Path] = [qemu, *flags, "-plugin", _plugin(qemu, scratch)]
    nothing, executable = scratch / "nothing.c", scratch / source.stem
    nothing.write_text("int main(void) { return 0; }\n")
    counts, output = [], ""
    for file, shrink in (
        (source, 100),
        (nothing if source.parent.name == "scalar" else source, 10**9),
    ):
        succeed(
            [
                *compiler,
                "-ffp-contract=off",
                "-w",
                f"-DSHRINK={shrink}",
                file,
                "-lm",
                "-o",
                executable,
            ]
        )
        outcome = succeed([*counter, executable])
        counts.append(int(outcome.stderr.rpartition(b"summary: ")[2]))
        output += outcome.stdout.decode(errors="replace")
    # A program may have too few rounds to leave any out.
    return Count(counts[0] - counts[1] if counts[0] > 1.01 * counts[1] else counts[0], output)


def _compare_emulated(names: Sequence[str], machine: Machine, scratch: Path) -> bool:
    """Return whether each group meets its goal."""
    is_met = True
    for group, (level, goal) in _GOALS.items():
        ratios: list[float] = []
        for workload in find_workloads([group], names):
            if not ratios:
                print(f"\n| Program | gcc {level} | saphir {level} | Ratio |\n|---|--:|--:|--:|")
            theirs = _emulated(workload.sources[0], [machine.gcc, level], machine, scratch)
            ours = _emulated(
                workload.sources[0], [*SAPHIR_CC, *machine.flags, level], machine, scratch
            )
            ratios.append(_ratio(workload, ours, theirs, "under saphir"))
            counts = f"{theirs.instructions:,} | {ours.instructions:,}"
            print(f"| {workload.name} | {counts} | {ratios[-1]:.3f} |", flush=True)
        if ratios:
            print(f"| Geometric mean (goal: {goal}) | | | {geometric_mean(ratios):.3f} |")
            is_met &= geometric_mean(ratios) <= goal
    return is_met


def _ablate(workloads: list[Workload], passes: Sequence[str], scratch: Path) -> None:
    ratios: dict[str, dict[str, float]] = {name: {} for name in passes}
    seconds: Counter[str] = Counter()
    with progress_display() as progress:
        for workload in progress.track(workloads, description="turning passes off"):
            unit, report = count_workload(
                workload, SAPHIR_CC, ["-ftime-report", "-fstats"], scratch
            )
            for phase, time in _TIME.findall(report):
                seconds[phase] += round(1000 * float(time))
            active = _CHANGE.findall(report)
            for name in passes:
                ratios[name][workload.name] = 1.0
                if name in active:  # Otherwise the executable would be the same.
                    without, _ = count_workload(workload, SAPHIR_CC, [f"-fno-{name}"], scratch)
                    ratios[name][workload.name] = _ratio(workload, without, unit, f"without {name}")

    print("| Without | Mean | Most | Least | The pass's share of compile time |")
    print("|---|--:|--:|--:|--:|")
    for name in sorted(passes, key=lambda name: -geometric_mean(ratios[name].values())):
        ranked = sorted(ratios[name].items(), key=lambda item: item[1])
        cells = [_change(geometric_mean(ratios[name].values()))]
        cells += [_change(ratio, program) for program, ratio in (ranked[-1], ranked[0])]
        print(f"| `{name}` | {' | '.join(cells)} | {seconds[name] / seconds['total']:.1%} |")


def _change(ratio: float, program: str = "") -> str:
    text = f"{ratio - 1:+.1%}"
    if float(text[:-1]) == 0:
        return "0.0%"
    return f"{text} ({program})" if program else text


def main(arguments: Sequence[str] | None = None) -> int:
    passes = [name for name in PASS_NAMES if name not in _NOT_ABLATED]
    parser = argparse.ArgumentParser(prog="python -m benchmarks.instructions", description=__doc__)
    parser.add_argument("names", nargs="*", help="programs or groups: decided, scalar or lua")
    parser.add_argument("--ablate", action="store_true", help="turn off each pass in turn")
    parser.add_argument(
        "--only", action="append", choices=passes, metavar="PASS", help="turn off only this pass"
    )
    add_target_option(parser)
    options = parser.parse_args(arguments)
    is_emulated = options.target.is_foreign
    names, ablate = options.names, options.ablate or options.only
    if is_emulated and ablate:
        parser.error("passes can be turned off only for this machine")
    for tool in ("gcc",) if is_emulated else ("valgrind", "gcc"):
        if shutil.which(tool) is None:
            parser.error(f"{tool} is not installed")
    groups = list(_GOALS) if is_emulated else ["decided", "scalar"]
    known = {workload.name for workload in find_workloads(groups, [])}
    for name in names:
        if name not in {*known, *groups, *(["lua"] if ablate else [])}:
            parser.error(f"no program or group is called {name!r}")

    try:
        with tempfile.TemporaryDirectory(prefix="saphir-count-") as folder:
            scratch = Path(folder)
            if is_emulated:
                return int(not _compare_emulated(names, options.target, scratch))
            if ablate:
                workloads = find_workloads(["decided", "scalar"], names, SHRINK)
                workloads += [lua_workload(scratch)] if not names or "lua" in names else []
                _ablate(workloads, options.only or passes, scratch)
            else:
                shrunk = find_workloads(["scalar"], names, SHRINK) if names else []
                _compare(find_workloads(["decided"], names) + shrunk, scratch)
    except (Failure, packages.DownloadError) as failure:
        print(f"error: {failure}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
