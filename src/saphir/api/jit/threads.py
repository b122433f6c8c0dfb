"""The number of threads that `prange` loops use."""

from __future__ import annotations

import ctypes
import operator

from saphir.frontend.python.translation import MOST_THREADS
from saphir.runtime import threads


def get_num_threads() -> int:
    """Return how many threads the `prange` loops that this thread starts will use."""
    return int(ctypes.CFUNCTYPE(ctypes.c_int)(threads.address("omp_get_max_threads"))())


def set_num_threads(count: int) -> None:
    """Choose how many threads the `prange` loops that this thread starts will use."""
    if not 1 <= operator.index(count) <= MOST_THREADS:
        raise ValueError(f"the number of threads must be from 1 to {MOST_THREADS}")
    ctypes.CFUNCTYPE(None, ctypes.c_int)(threads.address("omp_set_num_threads"))(count)
