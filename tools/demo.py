"""Compile the example with and without the vectorizer, run both, and show the gain."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

_ROOT = Path(__file__).resolve().parent.parent
_EXAMPLE = "examples/pluck.c"
_RUNS = 3


def _compile(program: Path, flag: str) -> None:
    arguments = ["-O2", "-march=native", flag, _EXAMPLE, "-o", str(program)]
    print("$ saphir-cc", *arguments[:-1], program.name, flush=True)
    subprocess.run([sys.executable, "-m", "saphir", "cc", *arguments], cwd=_ROOT, check=True)


def _measure(program: Path) -> tuple[str, float]:
    """Return what the program prints, and its best time in seconds."""
    times = []
    for _ in range(_RUNS):
        start = time.perf_counter()
        output = subprocess.check_output([program], text=True)
        times.append(time.perf_counter() - start)
    return output, min(times)


def describe_gain(scalar_time: float, vector_time: float) -> str:
    return (
        f"scalar      {scalar_time:.3f} s\n"
        f"vectorized  {vector_time:.3f} s\n"
        f"The vectorized program is {scalar_time / vector_time:.1f} times as fast "
        f"(best of {_RUNS} runs each, with the same output)."
    )


def main() -> int:
    with tempfile.TemporaryDirectory(prefix="saphir-demo-") as folder:
        scalar, vector = Path(folder, "scalar"), Path(folder, "vectorized")
        try:
            _compile(scalar, "-fno-tree-vectorize")
            _compile(vector, "-fopt-info-vec")
            scalar_output, scalar_time = _measure(scalar)
            vector_output, vector_time = _measure(vector)
        except subprocess.CalledProcessError as error:
            return _fail(f"{os.path.basename(error.cmd[-1])} failed with status {error.returncode}")
    if scalar_output != vector_output:
        return _fail("the two programs print different things, which is a bug in saphir")
    print(f"$ ./{vector.name}\n{vector_output}")
    print(describe_gain(scalar_time, vector_time))
    return 0


def _fail(message: str) -> int:
    print(f"demo: {message}", file=sys.stderr)
    return 1


if __name__ == "__main__":
    sys.exit(main())
