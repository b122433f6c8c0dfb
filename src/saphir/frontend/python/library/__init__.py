"""Python's built-ins, `math` and NumPy, written in the Python that saphir compiles.

To add a function, write it in one of these modules and put its name in `index.py`. It is
translated in line at each call, so a test of a type, a rank or a constant costs nothing. What
Python cannot say is an `intrinsic`, which runs while compiling and emits IR.
"""

from __future__ import annotations

from importlib import import_module

from saphir.frontend.python.library.index import INDEX

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_tables: dict[str, dict[str, tuple[str, str]]] = {}


def traits(*names: str) -> Callable[[Any], Any]:
    """Say how a function is called.

    "intrinsic"    It runs now, on the `Machine` and a `Val` for each argument. It returns a `Val`
                   or a constant. Each union is split first, unless it also has "unions".
    "fuses"        Array expressions and displays arrive unevaluated. It reads each element once,
                   and before it writes to an array that it did not make.
    "mutates"      It may write to an array that it is given, other than by a parameter `out`.
    "outlined"     It is large or rare, so its calls share one function for each row of types.
    "lists"        It is one of NumPy's, but takes a list as such, and not as an array.
    "attribute"    It is read, not called.
    """

    def mark(function: Any) -> Any:
        function.traits = (*getattr(function, "traits", ()), *names)
        return function

    return mark


def intrinsic(*names: str) -> Callable[[Any], Any]:
    return traits("intrinsic", *names)


def has_trait(function: Any, name: str) -> bool:
    return name in getattr(function, "traits", ())


def takes_arrays(function: Any) -> bool:
    """Is it in a module of NumPy's functions? See `arguments.with_arrays`."""
    module = function.__module__.rpartition(".")[2]
    return module in INDEX["numpy"] or module in INDEX["Generator"] or module == "reducing"


def table(family: str) -> dict[str, tuple[str, str]]:
    """Map each name of a module or a type to the library's module and function."""
    if family not in _tables:
        _tables[family] = {
            entry.partition("=")[0]: (module, entry.rpartition("=")[2])
            for module, entries in INDEX.get(family, {}).items()
            for entry in entries.split()
        }
    return _tables[family]


def find(family: str, name: str) -> Any:
    """Return a function, or None. Only the modules that a program needs are imported."""
    place = table(family).get(name)
    return place and getattr(import_module(f"{__name__}.{place[0]}"), place[1])


def public_name(code: Any) -> str:
    """Return the name by which users know one of the library's functions, or any other."""
    for family in INDEX:
        for name, (module, own) in table(family).items():
            if own == code.co_name and code.co_filename.endswith(f"{module}.py"):
                return name
    return str(code.co_name)


def suggestion(family: str, name: str) -> str:
    from difflib import get_close_matches

    near = get_close_matches(name, [own for own in table(family) if own[0] != "_"], 1, 0.8)
    return f"; did you mean '{near[0]}'?" if near else ""
