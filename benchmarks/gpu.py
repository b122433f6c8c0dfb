"""Seven algorithms on a GPU, against nvcc: `python -m benchmarks.gpu`.

A time is the least of several calls, as the host sees it, with the arrays already on the device.
Without a GPU, it compares only the code: ptxas's registers, and the PTX of the loop that does the
work.
"""

from __future__ import annotations

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np

from benchmarks.catalog import PROGRAMS
from benchmarks.programs import gpu_kernels
from benchmarks.programs.gpu_kernels import BINS, TILE
from saphir import gpu
from saphir.runtime.cuda.driver import device

_SOURCE = PROGRAMS / "gpu_kernels.cu"
_ARCHITECTURE = "-arch=sm_90"  # For comparing code, where no device chooses one.
_TOLERANCE = 1e-3  # Of the largest element. Sums of single precision are regrouped.


@dataclass(frozen=True)
class Case:
    """`passes` is how often the size of the input must cross the memory bus, if that counts."""

    name: str
    size: int
    tiny: int
    shape: Callable[[int], tuple[int, ...]]
    passes: int
    expected: Callable[[Any], Any]

    def arrays(self, size: int) -> tuple[Any, Any]:
        random = np.random.default_rng(0)
        if self.name == "histogram":
            return random.integers(0, BINS, size, np.uint8), np.zeros(BINS, np.int32)
        x = random.random(self.shape(size), np.float32)
        return x, np.zeros(1 if self.name == "reduction" else x.shape, np.float32)

    def launcher(self, size: int) -> Any:
        function = getattr(gpu_kernels, self.name)
        if self.name == "histogram":
            return function[8 * device().multiprocessors, BINS]
        is_tiled = self.name in ("transpose", "product")
        return function[(size // TILE,) * 2, (TILE, TILE)] if is_tiled else function


def _stencil(x: Any) -> Any:
    return np.pad((x[:-2, 1:-1] + x[2:, 1:-1] + x[1:-1, :-2] + x[1:-1, 2:]) / 4, 1)


def _nbody(x: Any) -> Any:
    """Only the first bodies, since all of them would take the host too long."""
    gaps = x[None, :, :3] - x[:16, None, :3]
    pulls = x[:, 3] / ((gaps**2).sum(axis=2) + 0.01) ** 1.5
    return np.pad((gaps * pulls[..., None]).sum(axis=1), ((0, 0), (0, 1)))


CASES = [
    Case("saxpy", 1 << 28, 100, lambda n: (n,), 3, lambda x: 2 * x),
    Case("reduction", 1 << 28, 100, lambda n: (n,), 1, lambda x: x.sum(dtype=float, keepdims=True)),
    Case("stencil", 1 << 14, 12, lambda n: (n, n), 2, _stencil),
    Case("transpose", 1 << 14, TILE, lambda n: (n, n), 2, lambda x: x.T),
    Case("histogram", 1 << 30, 100, lambda n: (n,), 1, lambda x: np.bincount(x, minlength=BINS)),
    Case("nbody", 1 << 17, 16, lambda n: (n, 4), 0, _nbody),
    Case("product", 1 << 12, TILE, lambda n: (n, n), 0, lambda x: x[:16] @ x),
]


def _check(case: Case, who: str, result: Any, expected: Any) -> None:
    error = np.abs(result[: len(expected)] - expected).max()
    if not error <= _TOLERANCE * np.abs(expected).max() * (result.dtype.kind == "f"):
        sys.exit(f"{case.name} is wrong under {who}, by {error}")


def time_ours(case: Case, size: int, runs: int) -> float:
    x, out = case.arrays(size)
    launch, arrays = case.launcher(size), (gpu.to_device(x), gpu.to_device(out))
    launch(*arrays)
    _check(case, "saphir", arrays[1].to_numpy(), case.expected(x))
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        launch(*arrays)
        times.append(time.perf_counter() - start)
    return min(times)


def time_theirs(case: Case, size: int, runs: int, program: Path) -> tuple[float, float]:
    """Return the seconds, and the peak bandwidth."""
    x, out = case.arrays(size)
    files = program.with_name("input"), program.with_name("output")
    x.tofile(files[0])
    out.tofile(files[1])
    seconds, peak = _run(program, case.name, str(size), *files, str(runs)).split()
    _check(case, "nvcc", np.fromfile(files[1], out.dtype).reshape(out.shape), case.expected(x))
    return float(seconds), float(peak)


def time_table(rows: list[tuple[Case, float, float, float]]) -> str:
    """A row has the input's bytes over the peak bandwidth, and then both times, all in seconds."""
    lines = [
        "| Kernel | saphir (ms) | nvcc (ms) | Against nvcc | Of peak bandwidth | nvcc's share |",
        "|---|--:|--:|--:|--:|--:|",
    ]
    for case, least, ours, theirs in rows:
        shares = [f"{case.passes * least / t:.0%}" if case.passes else "" for t in (ours, theirs)]
        times = f"{ours * 1e3:.3f} | {theirs * 1e3:.3f} | {theirs / ours:.2f}"
        lines.append(f"| {case.name} | {times} | {' | '.join(shares)} |")
    mean = geometric_mean([theirs / ours for _, _, ours, theirs in rows])
    return "\n".join([*lines, f"| Geometric mean | | | {mean:.2f} | | |"])


def code_table(folder: Path) -> str:
    theirs = folder / "theirs.ptx"
    _run("nvcc", "-O3", _ARCHITECTURE, "-ptx", _SOURCE, "-o", theirs)
    lines = [
        "| Kernel | Registers | nvcc's | Instructions per load | nvcc's |",
        "|---|--:|--:|--:|--:|",
    ]
    for case in CASES:
        ours = folder / f"{case.name}.ptx"
        ours.write_text(getattr(gpu_kernels, case.name).ptx(*case.arrays(case.tiny)))
        pairs = zip(_describe(ours, case.name), _describe(theirs, case.name), strict=True)
        lines.append(f"| {case.name} | {' | '.join(own for pair in pairs for own in pair)} |")
    return "\n".join(lines)


def _describe(ptx: Path, stem: str) -> tuple[str, str]:
    """Of our two copies of a kernel, the second is the one that runs when no check fails."""
    name, body = re.findall(rf"\.entry ({stem}\w*)(.*?)^\}}", ptx.read_text(), re.S | re.M)[-1]
    output = _run("ptxas", "-v", _ARCHITECTURE, "--entry", name, ptx, "-o", ptx.with_name("cubin"))
    (registers,) = re.findall(r"Used (\d+) registers", output)
    return registers, instructions_per_load(body)


def instructions_per_load(body: str) -> str:
    """Describe the leanest loop that reads global memory."""
    lines = [line.strip() for line in body.splitlines()]
    ratios = []
    for end, line in enumerate(lines):
        label = line.split()[-1].replace(";", ":") if re.search(r"\bbra\b", line) else None
        loop = lines[lines.index(label) : end + 1] if label in lines[:end] else []
        loads = sum(own.startswith("ld.global") for own in loop)
        if loads:
            ratios.append(sum(own.endswith(";") for own in loop) / loads)
    return f"{min(ratios):.1f}" if ratios else "no loop"


def _run(*command: str | Path) -> str:
    done = subprocess.run(command, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if done.returncode:
        sys.exit(f"{command[0]} failed:\n{done.stdout}")
    return done.stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10)
    runs = max(parser.parse_args().runs, 1)
    try:
        device()
        missing = ""
    except RuntimeError as error:
        missing = str(error)
    if not shutil.which("nvcc") or not shutil.which("ptxas"):
        print("nvcc is not installed, so nothing is compared.")
        for case in () if missing else CASES:
            print(f"{case.name}: {time_ours(case, case.size, runs) * 1e3:.3f} ms")
        print(missing and f"Nothing is timed: {missing}")
        return
    with tempfile.TemporaryDirectory(prefix="saphir-bench-") as name:
        program = Path(name, "theirs")
        _run("nvcc", "-O3", _ARCHITECTURE if missing else "-arch=native", _SOURCE, "-o", program)
        print(code_table(Path(name)), end="\n\n")
        if missing:
            print(f"Nothing is timed: {missing}")
            return
        rows = []
        for case in CASES:
            theirs, peak = time_theirs(case, case.size, runs, program)
            least = program.with_name("input").stat().st_size / peak
            rows.append((case, least, time_ours(case, case.size, runs), theirs))
        print(time_table(rows))


if __name__ == "__main__":
    main()
