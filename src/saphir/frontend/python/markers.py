"""Names that mean something to the compiler, and that also work in plain Python."""

from __future__ import annotations


def prange(*bounds: int) -> range:
    """Like `range`. Under `parallel=True`, the loop's iterations may run at the same time."""
    return range(*bounds)
