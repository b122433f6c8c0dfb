"""Start-up and call cost from Python, against Numba: `python -m benchmarks.python_calls`.

Each figure is the least CPU time of several fresh processes, in which NumPy is loaded already.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

_SAPHIR = """
import saphir
add = saphir.compile_c('''
    void add(double *out, const double *a, const double *b, long n) {
        for (long i = 0; i < n; i++) out[i] = a[i] + b[i];
    }''').add
"""
_NUMBA = """
import numba
@numba.njit(cache=True)
def add(out, a, b, n):
    for i in range(n):
        out[i] = a[i] + b[i]
"""
_JIT = _NUMBA.replace("numba", "saphir")
_KERNEL = """
import time, timeit, numpy
out, a, b = numpy.zeros(4), numpy.ones(4), numpy.ones(4)
start = time.process_time()
{}
add(out, a, b, 4)
first = time.process_time() - start
assert list(out) == [2] * 4
calls = timeit.repeat("add(out, a, b, 4)", "", time.process_time, 5, 100_000, globals())
print(first * 1e3, min(calls) * 1e4)
"""
_IMPORT = "import time; t = time.process_time(); import {}; print((time.process_time() - t) * 1e3)"


def _run(*arguments: str, cache: str = "") -> list[float]:
    # saphir finds its folder as it does for users, since that takes time too.
    environment = {**os.environ, "XDG_CACHE_HOME": cache, "NUMBA_CACHE_DIR": cache}
    for name in ("SAPHIR_CACHE_DIR", "SAPHIR_CACHE_MB", "SAPHIR_VERIFY"):
        environment.pop(name, None)
    output = subprocess.check_output([sys.executable, *arguments], env=environment)
    return [float(word) for word in output.split()]


def _measure(definition: str, modules: str) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "kernel.py")
        script.write_text(_KERNEL.format(definition))
        cold, call = _run(str(script), cache=folder)
        warm, warm_call = _run(str(script), cache=folder)
    return [cold, warm, min(call, warm_call), *_run("-c", _IMPORT.format(modules))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=7)
    ours, jitted, theirs = [], [], []
    for _ in range(max(parser.parse_args().runs, 1)):
        ours.append(_measure(_SAPHIR, "saphir"))
        jitted.append(_measure(_JIT, "saphir"))
        theirs.append(_measure(_NUMBA, "argparse, typing"))
    rows = [
        "Import and first result, empty caches (ms)",
        "Import and first result, warm caches (ms)",
        "A call with three arrays and an integer (ns)",
        "`import saphir`, against `import argparse, typing` (ms)",
    ]
    print("| | compile_c | jit | Numba | Ratios |\n|---|--:|--:|--:|--:|")
    for index, row in enumerate(rows):
        a, j, b = [min([run[index] for run in runs]) for runs in (ours, jitted, theirs)]
        print(f"| {row} | {a:.1f} | {j:.1f} | {b:.1f} | {a / b:.3f}, {j / b:.3f} |")


if __name__ == "__main__":
    main()
