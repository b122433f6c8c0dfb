"""Parallel loops on one thread and several, against gcc and Numba: `python -m benchmarks.openmp`.

Each figure is the least wall time of several runs, so the machine must be quiet.
"""

from __future__ import annotations

import argparse
import math
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

from benchmarks.catalog import PROGRAMS

_COMPILERS = {"gcc": ["gcc"], "saphir": [sys.executable, "-m", "saphir", "cc"]}
_TOLERANCE = 1e-9  # A reduction may be regrouped.

# For each loop, the seconds of each compiler with each number of threads.
Times = dict[str, dict[tuple[str, int], float]]


def measure(flags: list[str], threads: int, runs: int) -> Times:
    with tempfile.TemporaryDirectory(prefix="saphir-bench-") as folder:
        for name, command in _COMPILERS.items():
            output = ["-o", str(Path(folder, name)), "-lm"]
            subprocess.run([*command, *flags, str(PROGRAMS / "openmp.c"), *output], check=True)
        return _take_turns({name: [str(Path(folder, name))] for name in _COMPILERS}, threads, runs)


def measure_prange(threads: int, runs: int) -> Times:
    command = [sys.executable, "-m", "benchmarks.prange"]
    with tempfile.TemporaryDirectory(prefix="saphir-bench-") as folder:
        commands = {name: [*command, name] for name in ("numba", "saphir")}
        return _take_turns(commands, threads, runs, NUMBA_CACHE_DIR=folder)


def _take_turns(commands: dict[str, list[str]], threads: int, runs: int, **settings: str) -> Times:
    """Noise then hits all alike. The first run's checksums are right."""
    times: Times = {}
    checksums: dict[str, float] = {}
    for key in [(name, count) for count in (1, threads) for name in commands] * runs:
        counts = dict.fromkeys(["OMP_NUM_THREADS", "NUMBA_NUM_THREADS"], str(key[1]))
        lines = subprocess.check_output(
            commands[key[0]], env={**os.environ, **counts, **settings}, text=True
        )
        for loop, seconds, checksum in map(str.split, lines.splitlines()):
            expected = checksums.setdefault(loop, float(checksum))
            if not math.isclose(float(checksum), expected, rel_tol=_TOLERANCE):
                sys.exit(f"{loop} gave {checksum} under {key[0]}, and not {expected}")
            row = times.setdefault(loop, {})
            row[key] = min(row.get(key, math.inf), float(seconds))
    return times


def report(times: Times, threads: int, peer: str = "gcc") -> str:
    lines = [
        f"| Loop | 1 thread (ms) | {threads} threads (ms) | Gain | {peer}'s | Against {peer} |",
        "|---|--:|--:|--:|--:|--:|",
    ]
    ratios = []
    for loop, row in times.items():
        alone, together, theirs = row["saphir", 1], row["saphir", threads], row[peer, threads]
        ratios.append((alone / together, row[peer, 1] / theirs, theirs / together))
        figures = " | ".join(f"{ratio:.2f}" for ratio in ratios[-1])
        lines.append(f"| {loop} | {alone * 1e3:.0f} | {together * 1e3:.0f} | {figures} |")
    means = " | ".join(f"{geometric_mean(column):.2f}" for column in zip(*ratios, strict=True))
    return "\n".join([*lines, f"| Geometric mean | | | {means} |"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--flags", default="-O3", help="for both compilers, besides -fopenmp")
    parser.add_argument("--only", choices=["c", "python"])
    options = parser.parse_args()
    flags = ["-fopenmp", *shlex.split(options.flags)]
    threads, runs = options.threads, max(options.runs, 1)
    if options.only != "python":
        print(report(measure(flags, threads, runs), threads), end="\n\n")
    if options.only != "c":
        print(report(measure_prange(threads, runs), threads, "numba"))


if __name__ == "__main__":
    main()
