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

_ALIAS = "_pickled_function"


def reduce(dispatcher: Any, *arguments: object) -> Any:
    """The state is given to `restore`. It is set last, as a function may refer to itself."""
    function = dispatcher.py_func
    found: Any = sys.modules.get(function.__module__)
    for name in function.__qualname__.split("."):
        found = getattr(found, name, None)
    if found is dispatcher:
        cloudpickle = sys.modules.get("cloudpickle")
        by_value = cloudpickle is not None and cloudpickle.list_registry_pickle_by_value()
        if function.__module__ != "__main__" and not by_value:
            return function.__qualname__
        alias = vars(dispatcher).get(_ALIAS)
        if alias is None or alias.__code__ is not function.__code__:
            alias = vars(dispatcher)[_ALIAS] = _renamed(function, f"{found.__qualname__}.{_ALIAS}")
        alias.__defaults__, alias.__kwdefaults__ = function.__defaults__, function.__kwdefaults__
        function = alias
    return copyreg.__newobj__, (type(dispatcher),), (function, *arguments)  # type: ignore[attr-defined]


def restore(function: Any) -> Any:
    name = function.__qualname__.removesuffix(f".{_ALIAS}")
    return function if name == function.__qualname__ else _renamed(function, name)


def _renamed(function: Any, qualified_name: str) -> Any:
    parts = function.__globals__, function.__name__, function.__defaults__, function.__closure__
    copy = FunctionType(function.__code__, *parts)
    copy.__kwdefaults__, copy.__doc__ = function.__kwdefaults__, function.__doc__
    copy.__module__, copy.__qualname__ = function.__module__, qualified_name
    return copy
