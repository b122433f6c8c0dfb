"""The settings of the Python interpreter that compiling needs."""

from __future__ import annotations

import gc
import sys
from _thread import allocate_lock

# The parser recurses as deeply as the program nests.
_RECURSION_LIMIT = 100_000


class _Compiling:
    """Within `with compiling:` the collector is off and recursion may go deep.

    The collector would take a third of the time, walking a graph that is all still in use. Both
    settings belong to the process, so the last thread to leave restores them.
    """

    def __init__(self) -> None:
        self._lock = allocate_lock()
        self._users = 0
        self._was_collecting = False
        self._old_limit = 0
        self._is_first = True

    def __enter__(self) -> None:
        with self._lock:
            if self._users == 0:
                self._was_collecting = gc.isenabled()
                self._old_limit = sys.getrecursionlimit()
                gc.disable()
                sys.setrecursionlimit(max(self._old_limit, _RECURSION_LIMIT))
            self._users += 1

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._users -= 1
            if self._users == 0:
                sys.setrecursionlimit(self._old_limit)
                if self._was_collecting:
                    self._skip_first_collection()
                    gc.enable()

    def _skip_first_collection(self) -> None:
        """It would spend 10 ms on the compiler's own modules, so call all objects old instead."""
        if self._is_first and not gc.get_freeze_count():
            gc.freeze()
            gc.unfreeze()
        self._is_first = False


compiling = _Compiling()
