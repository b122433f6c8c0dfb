"""The one thread pool of this process, which all loaded code shares."""

from __future__ import annotations

from saphir.driver.lock import compiler_lock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from saphir.runtime.loader import Library

_loaded: list[Library] = []


def address(name: str) -> int:
    """Find a function of the OpenMP run time, which is loaded on first use. 0 if there is none."""
    if not _loaded:
        with compiler_lock:
            if not _loaded:
                _loaded.append(_load())
    return _loaded[0].address(name) if _loaded[0].defines(name) else 0


def _load() -> Library:
    from saphir.driver.openmp import runtime_object
    from saphir.runtime.loader import load

    return load([runtime_object("host")], [])
