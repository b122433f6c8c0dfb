"""Times the `prange` loops under one compiler, for `benchmarks.openmp`.

`python -m benchmarks.prange saphir|numba` prints each loop's name, seconds and checksum.
"""

from __future__ import annotations

import sys
import time
from importlib import import_module

from benchmarks.programs import prange_kernels


def main(name: str) -> None:
    compiler = import_module(name)
    vars(prange_kernels)["prange"] = compiler.prange
    for function, size in prange_kernels.SIZES.items():
        compiled = compiler.njit(parallel=True, cache=True)(function)
        compiled(4)
        start = time.perf_counter()
        checksum = compiled(size)
        print(function.__name__.replace("_", "-"), time.perf_counter() - start, checksum)


if __name__ == "__main__":
    main(*sys.argv[1:])
