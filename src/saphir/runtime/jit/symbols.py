"""Supplies what jitted code imports: CPython, NumPy, our objects and the support routines.

Support code is compiled when something first needs it, and is never unmapped.
"""

from __future__ import annotations

import ctypes
from ctypes import c_void_p, py_object
from importlib import import_module

import numpy

from saphir.driver.cache import Cache, make_key
from saphir.driver.limits import compiling
from saphir.driver.lock import compiler_lock, is_verifying
from saphir.frontend.python import translation
from saphir.objects.flat import inflate
from saphir.runtime.calls import cpython
from saphir.runtime.jit import layout
from saphir.runtime.loader import Library, load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The module in native/ that writes each routine, along with its relatives.
_WRITERS = {
    translation.ALLOCATE: "memory",
    translation.RETAIN: "memory",
    translation.RELEASE: "memory",
    layout.SWEEP: "memory",
    layout.EXPORT: "memory",
    layout.TO_PYTHON: "requests",
    layout.POLL: "requests",
    layout.TICK: "requests",
    layout.BOX_ARRAY: "arrays",
    translation.GATHER: "team",
    layout.RUN_TEAM: "team",
    layout.RETAIN_SHARED: "team",
    layout.RELEASE_SHARED: "team",
}

# What code may import as `python.NAME`, besides the C API. See `share`.
_objects: dict[str, object] = {}
_libraries: dict[tuple[Any, ...], Library] = {}


def api(name: str, result: Any, *parameters: Any) -> Any:
    """Wrap a function of CPython or NumPy, or a support routine. It runs with the GIL."""
    symbol = name if name in _WRITERS else cpython.PREFIX + name
    return ctypes.PYFUNCTYPE(result, *parameters)(address(symbol))


def address(symbol: str) -> int:
    """Return 0 for a symbol that is not ours."""
    if symbol in _WRITERS:
        return generated(_WRITERS[symbol]).address(symbol)
    if symbol.startswith(translation.DISTRIBUTIONS):
        routines = ctypes.CDLL(import_module("numpy.random._generator").__file__)
        return ctypes.cast(routines[symbol.partition(".")[2]], c_void_p).value or 0
    name = symbol.removeprefix(cpython.PREFIX)
    if name == symbol:
        return 0
    if name in (layout.RECRUIT, layout.DISBAND):
        import_module("saphir.runtime.jit.workers")
    if name in _objects:
        return id(_objects[name])
    if name in layout.NUMPY_API:
        unwrap = api("PyCapsule_GetPointer", c_void_p, py_object, c_void_p)
        table = unwrap(numpy._core._multiarray_umath._ARRAY_API, None)  # type: ignore[attr-defined]
        return c_void_p.from_address(table + 8 * layout.NUMPY_API[name]).value or 0
    kind, _, dtype = name.partition(".")
    if kind in ("dtype", "scalar"):
        return id(numpy.dtype(dtype) if kind == "dtype" else numpy.dtype(dtype).type)
    return cpython.api_address(name)


keep_for_ever = api("Py_IncRef", None, py_object)


def share(name: str, value: object) -> None:
    """Let code import an object. It outlives this module, as arrays that need it may."""
    keep_for_ever(value)
    _objects[name] = value


def generated(writer: str, *plan: Any, use_cache: bool = True) -> Library:
    """Return the code that a module of native/ writes for `plan`, whose `repr` must say it all."""
    library = _libraries.get((writer, *plan))
    if library is None:
        with compiler_lock:
            library = _libraries.get((writer, *plan))
            if library is None:
                library = load([inflate(_flat_object(writer, plan, use_cache))], [], address)
                keep_for_ever(library)
                _libraries[writer, *plan] = library
    return library


def _flat_object(writer: str, plan: tuple[Any, ...], use_cache: bool) -> Any:
    key = make_key("jit support", writer, plan, is_verifying()) if use_cache else ""
    flat = Cache().get(key) if use_cache else None
    if flat is None:
        with compiling:
            from saphir.runtime.jit.native import compile_support

            flat = compile_support(writer, plan)
        if use_cache:
            Cache().put(key, flat)
    return flat


for _name, _value in ("None", None), ("True", True), ("False", False), ("ndarray", numpy.ndarray):
    share(_name, _value)
