"""Pickles a decorated function as its source function would be: by name, or else by value.

Of a function in `__main__`, pickle stores the name and cloudpickle the code. We cannot tell which
of them is asking, so we hand it a plain function that has a name which leads back to it.
"""

from __future__ import annotations

import copyreg
import sys
from types import FunctionType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SUFFIX = "._pickled_function"


def reduce(dispatcher: Any, *arguments: object) -> Any:
    """The state is set last, as a function may refer to itself."""
    function = dispatcher.py_func
    if _named(function.__module__, function.__qualname__) is dispatcher:
        cloudpickle = sys.modules.get("cloudpickle")
        by_value = cloudpickle is not None and cloudpickle.list_registry_pickle_by_value()
        if function.__module__ != "__main__" and not by_value:
            return function.__qualname__
        function = dispatcher._pickled_function
    return copyreg.__newobj__, (type(dispatcher),), (function, *arguments)  # type: ignore[attr-defined]


def alias_of(function: Any, known: Any) -> Any:
    """Return the copy that is pickled. `known` is an earlier one, or None."""
    if known is None or known.__code__ is not function.__code__:
        return _renamed(function, function.__qualname__ + _SUFFIX)
    known.__defaults__, known.__kwdefaults__ = function.__defaults__, function.__kwdefaults__
    return known


def restore(function: Any) -> tuple[Any, Any]:
    """Return the source function, and the decorated one if this process has it too."""
    name = function.__qualname__.removesuffix(_SUFFIX)
    if name == function.__qualname__:
        return function, None
    twin = _named(function.__module__, name)
    if getattr(twin, "_alias", None) is function:
        return twin.py_func, twin
    return _renamed(function, name), None


def _named(module: str, qualified_name: str) -> Any:
    found: Any = sys.modules.get(module)
    for name in qualified_name.split("."):
        found = getattr(found, name, None)
    return found


def _renamed(function: Any, qualified_name: str) -> Any:
    parts = function.__globals__, function.__name__, function.__defaults__, function.__closure__
    copy = FunctionType(function.__code__, *parts)
    copy.__kwdefaults__, copy.__doc__ = function.__kwdefaults__, function.__doc__
    copy.__module__, copy.__qualname__ = function.__module__, qualified_name
    return copy
