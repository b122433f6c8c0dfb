"""`saphir.jit` against Numba on our loop kernels: `python -m benchmarks.python_kernels [NAME...]`.

saphir's checks are on, and Numba's bounds checks are off, as is its default. Each compiler gets a
fresh process for each kernel, with NumPy loaded and an empty cache. Times are CPU time: that of the
import and the first call less one later call, and the least of the later calls.
"""

from __future__ import annotations

import argparse
import copy
import importlib
import os
import pickle
import runpy
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy

_KERNELS = runpy.run_path(str(Path(__file__).parent / "programs" / "python_kernels.py"))["KERNELS"]
_BY_NAME = {kernel.__name__: kernel for kernel in _KERNELS}


def _timed(function: Any, args: tuple[Any, ...]) -> tuple[float, Any]:
    args = copy.deepcopy(args)
    start = time.process_time()
    result = function(*args)
    return time.process_time() - start, result


def _work(compiler: str, name: str, calls: int) -> None:
    kernel = _BY_NAME[name]
    args = _KERNELS[kernel](numpy.random.default_rng(1))
    start = time.process_time()
    compiled = importlib.import_module(compiler).njit(kernel)
    decorating = time.process_time() - start
    first, result = _timed(compiled, args)
    best = min(_timed(compiled, args)[0] for _ in range(calls))
    pickle.dump((decorating + first - best, best, result), sys.stdout.buffer)


def _measure(compiler: str, name: str, calls: int) -> tuple[float, float, Any]:
    command = [sys.executable, "-m", __spec__.name, name, f"--calls={calls}", f"--work={compiler}"]
    with tempfile.TemporaryDirectory() as folder:
        environment = {**os.environ, "XDG_CACHE_HOME": folder, "OPENBLAS_NUM_THREADS": "1"}
        for variable in ("SAPHIR_CACHE_DIR", "SAPHIR_CACHE_MB", "SAPHIR_VERIFY"):
            environment.pop(variable, None)
        figures: tuple[float, float, Any] = pickle.loads(
            subprocess.check_output(command, env=environment)
        )
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(_BY_NAME))
    parser.add_argument("--runs", type=int, default=3, help="processes for each figure")
    parser.add_argument("--calls", type=int, default=9, help="timed calls in each process")
    parser.add_argument("--work", help=argparse.SUPPRESS)
    options = parser.parse_args()
    for name in set(options.names) - set(_BY_NAME):
        parser.error(f"there is no kernel '{name}'")
    if options.work:
        _work(options.work, options.names[0], options.calls)
        return
    print("| Kernel | saphir (ms) | Numba (ms) | Speed | First result (ms) | Numba (ms) | Ratio |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    speeds, starts = [], []
    for name in options.names or _BY_NAME:
        runs = [
            [_measure(compiler, name, options.calls) for compiler in ("saphir", "numba")]
            for _ in range(options.runs)
        ]
        numpy.testing.assert_allclose(runs[0][0][2], runs[0][1][2], rtol=1e-9, err_msg=name)
        (start, run), (their_start, their_run) = [
            [1e3 * min(run[side][figure] for run in runs) for figure in (0, 1)] for side in (0, 1)
        ]
        speeds.append(their_run / run)
        starts.append(start / their_start)
        print(
            f"| {name} | {run:.1f} | {their_run:.1f} | {speeds[-1]:.2f} "
            f"| {start:.0f} | {their_start:.0f} | {starts[-1]:.2f} |",
            flush=True,
        )
    print(
        f"| Geometric mean | | | {geometric_mean(speeds):.2f} | | | {geometric_mean(starts):.2f} |"
    )


if __name__ == "__main__":
    main()
