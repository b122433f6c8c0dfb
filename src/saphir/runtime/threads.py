"""The one thread pool of this process, which all loaded code shares."""

from __future__ import annotations

from saphir.driver.lock import compiler_lock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from saphir.runtime.loader import Library

_loaded: dict[str, Library] = {}


def address(name: str) -> int:
    """Find a function of the OpenMP run time, which is loaded on first use. 0 if there is none."""
    for part in ("host", "devices"):
        library = _loaded.get(part) or _load(part)
        if library.defines(name):
            return library.address(name)
    return 0


def _load(part: str) -> Library:
    from saphir.driver.openmp import runtime_object
    from saphir.runtime.loader import load

    with compiler_lock:
        if part not in _loaded:
            _loaded[part] = load([runtime_object(part)], [])
    return _loaded[part]
