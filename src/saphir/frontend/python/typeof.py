"""The types of CPython's objects, and NumPy's names for ours."""

from __future__ import annotations

import sys
from types import BuiltinFunctionType, FunctionType, ModuleType

from saphir.frontend.python.translation import Compiled
from saphir.frontend.python.types import (
    BOOL,
    COMPLEX,
    DTYPES,
    FLOAT,
    INT,
    MOST_ALTERNATIVES,
    NONE,
    NUMBERS,
    Array,
    Container,
    Number,
    Object,
    Record,
    Static,
    Type,
    union,
)
from saphir.support.diagnostics import CompileError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PYTHON_NUMBERS: dict[type, Number] = {bool: BOOL, int: INT, float: FLOAT, complex: COMPLEX}
_DEEPEST = 8
_HARMLESS_METHODS = (
    *("__new__", "__repr__", "__str__", "__getnewargs__", "__replace__"),
    *("__annotate__", "__annotate_func__"),
)
_STATIC = (str, type, FunctionType, BuiltinFunctionType, ModuleType, Compiled)


def type_of(value: Any, depth: int = 0) -> Type:
    """Return the type of an argument."""
    cls = type(value)
    if cls in PYTHON_NUMBERS:
        return PYTHON_NUMBERS[cls]
    if value is None or value is ... or isinstance(value, _STATIC):
        return Static(value)
    if is_tuple(value):
        return Record(
            "tuple", tuple([type_of(item, depth) for item in value]), None if cls is tuple else cls
        )
    if cls is list or cls is set or cls is dict:
        return _container_type(value, depth + 1)
    if cls is range or cls is slice:
        return Record(cls.__name__, tuple(map(type_of, (value.start, value.stop, value.step))))
    numpy = sys.modules.get("numpy")
    if numpy is not None:
        if cls is numpy.ndarray or cls is numpy.memmap:
            flags = value.flags
            order = "C" if flags.c_contiguous else "F" if flags.f_contiguous else "A"
            return Array(from_dtype(value.dtype), value.ndim, order, flags.writeable)
        if isinstance(value, numpy.generic):
            return from_dtype(value.dtype)
        if isinstance(value, numpy.dtype | numpy.ufunc) or cls is type(numpy.sum):
            return Static(value)
        if cls.__name__ == "Generator" and cls is numpy.random.Generator:
            return Object(cls)
    raise CompileError(
        f"an object of type '{cls.__name__}' cannot be used in compiled code; "
        "pass numbers, NumPy arrays, or tuples, lists and dicts of them"
    )


def _container_type(value: Any, depth: int) -> Type:
    cls = type(value)
    if depth > _DEEPEST:
        raise CompileError(f"the {cls.__name__} is nested too deeply, or holds itself")
    if not value:
        return Container(cls.__name__, None)
    item = _common_type(value, depth)
    if cls is not list:
        item = Record(
            "tuple", (BOOL, item, _common_type(value.values(), depth) if cls is dict else NONE)
        )
    return Container(cls.__name__, item)


def _common_type(items: Any, depth: int) -> Type:
    examples = dict(zip(map(type, items), items, strict=True))
    if all(cls in PYTHON_NUMBERS or cls.__name__ in NUMBERS for cls in examples):
        items = examples.values()
    found = union(dict.fromkeys([type_of(item, depth) for item in items]))
    if len(found.alternatives()) > MOST_ALTERNATIVES:
        raise CompileError("the container holds too many different types, or strings")
    return found


def is_tuple(value: Any) -> bool:
    cls = type(value)
    return cls is tuple or is_named_tuple(cls)


def is_named_tuple(cls: type) -> bool:
    """Refuse one with operators of its own, since compiled code would use those of a tuple."""
    if not issubclass(cls, tuple) or not hasattr(cls, "_fields"):
        return False
    for base in cls.__mro__[: cls.__mro__.index(tuple)]:
        for name, member in vars(base).items():
            if name.startswith("__") and callable(member) and name not in _HARMLESS_METHODS:
                raise CompileError(
                    f"the named tuple '{cls.__name__}' defines {name}, which compiled code "
                    "cannot use; make that an ordinary method or a function"
                )
    return True


def from_dtype(dtype: Any) -> Number:
    number = DTYPES.get((dtype.kind, dtype.itemsize))
    if number is None or not dtype.isnative:
        raise CompileError(
            f"the dtype '{dtype}' is not supported; convert with astype() to bool, an integer, "
            "float32, float64, complex64 or complex128"
        )
    return number


def class_of(number: Number) -> Any:
    """Return what `type()` gives for such a number."""
    if number.weak:
        return next(cls for cls, own in PYTHON_NUMBERS.items() if own is number)
    import numpy

    return getattr(numpy, number.name)


def to_dtype(number: Number) -> Any:
    import numpy

    return numpy.dtype(class_of(number.dtype))
