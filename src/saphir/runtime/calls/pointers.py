"""Finds the address that a Python object stands for, and checks that it may be used as asked.

In this package, `where` names the argument or variable for an error message.
"""

from __future__ import annotations

import ctypes
import sys

from saphir.runtime.calls import cpython, foreign, shapes
from saphir.runtime.calls.shapes import Shape

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_BY_REFERENCE = type(ctypes.byref(ctypes.c_int()))
_CTYPES_POINTERS = (ctypes._Pointer, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_wchar_p)


def mismatch(where: str, needs: str, got: str, error: type[Exception] = TypeError) -> Exception:
    return error(f"{where} needs {needs}, got {got}")


def foreign_pointer(value: Any) -> tuple[int, Shape] | None:
    """Return the address in a pointer of ctypes or cffi, and what it points to."""
    if isinstance(value, (*_CTYPES_POINTERS, foreign.CTYPES_FUNCTION)):
        address = ctypes.c_void_p.from_address(ctypes.addressof(value)).value or 0
        if isinstance(value, _CTYPES_POINTERS):
            return address, foreign.from_ctypes(type(value)).inner
        return address, foreign.from_ctypes_function(value)
    if type(value) is _BY_REFERENCE:
        address = ctypes.cast(value, ctypes.c_void_p).value or 0
        return address, foreign.from_ctypes(type(value._obj))  # type: ignore[attr-defined]
    if isinstance(value, foreign.CTYPES_DATA):
        return ctypes.addressof(value), foreign.from_ctypes(type(value))
    return foreign.cffi_pointer(value)


def data_address(
    target: Shape,
    value: Any,
    where: str,
    held: list[object],
    expectation: cpython.Expectation | None = None,
) -> int:
    """The address is good while what is added to `held` lives."""
    held.append(value)
    pointer = foreign_pointer(value)
    if pointer is not None:
        address, given = pointer
        if given.kind != shapes.VOID:
            _check_items(target, given, (), where, f"{type(value).__name__} of")
        _check_alignment(target, address, where)
        return address

    view = _view(target, value, where)
    held.append(view)
    noun = type(value).__name__
    given = item_shape(value, view)
    if _holds_objects(value, view):
        raise mismatch(where, "plain data", f"{noun} of Python objects")
    _check_items(target, given, view.shape or (), where, f"{noun} of")
    if not view.c_contiguous:
        raise mismatch(where, "a C-contiguous buffer", f"the strides {view.strides}", ValueError)
    if view.readonly and not target.is_const:
        raise mismatch(where, "a writable buffer", f"read-only {noun}", ValueError)
    address = cpython.buffer_address(view)
    if view.nbytes:
        _check_alignment(target, address, where)
    # A stub does not compare dimensions.
    if expectation is not None and target.kind != shapes.ARRAY:
        _expect(expectation, value, view, given)
    return address


def _view(target: Shape, value: Any, where: str) -> memoryview:
    try:
        return memoryview(value)
    except (TypeError, ValueError):
        items = "" if target.kind == shapes.VOID else f" of {foreign.describe(target)}"
        got = type(value).__name__ + (f" of {value.dtype}" if _is_numpy(value) else "")
        raise mismatch(where, f"a buffer{items}, a pointer or None", got) from None


def _is_numpy(value: object) -> bool:
    numpy = sys.modules.get("numpy")
    return numpy is not None and isinstance(value, (numpy.ndarray, numpy.generic))


def _holds_objects(value: Any, view: memoryview) -> bool:
    # The names of a structure's members stand between colons.
    return any("O" in piece for piece in view.format.split(":")[::2])


def item_shape(value: Any, view: memoryview) -> Shape:
    if _is_numpy(value):
        return foreign.from_dtype(value.dtype)
    if view.format.startswith("T{"):
        import numpy

        return foreign.from_dtype(numpy.asarray(view).dtype)
    return foreign.from_format(view.format, view.itemsize)


def _check_items(target: Shape, given: Shape, outer: tuple[int, ...], where: str, got: str) -> None:
    """Rows, as in `double (*)[3]`, must be the last dimensions, or fill a flat buffer evenly."""
    if target.kind in (shapes.VOID, shapes.OPAQUE):
        return
    element, rows = target.innermost()
    given_element, inner = given.innermost()
    if not shapes.fits(element, given_element):
        needs = f"items of {foreign.describe(element)}"
        raise mismatch(where, needs, f"{got} {foreign.describe(given)}")
    lengths = outer + inner
    if rows and lengths and lengths[-len(rows) :] != rows:
        is_flat = len(lengths) == 1 and target.size and lengths[0] * element.size % target.size == 0
        if not is_flat:
            raise mismatch(where, f"rows of the shape {rows}", f"the shape {lengths}", ValueError)


def _check_alignment(target: Shape, address: int, where: str) -> None:
    if address % target.align:
        needs = f"an address aligned to {target.align} bytes"
        raise mismatch(where, needs, hex(address), ValueError)


def _expect(expectation: cpython.Expectation, value: Any, view: memoryview, given: Shape) -> None:
    """Each store is valid by itself, so another thread may run the stub between any two."""
    numpy = sys.modules.get("numpy")
    if numpy is not None and type(value) is numpy.ndarray:
        expectation[cpython.EXPECTED_ARRAY_TYPE] = type(value)
        expectation[cpython.EXPECTED_DTYPE] = value.dtype
    if given.kind != shapes.STRUCT:  # A structure's format can leave out its padding.
        expectation[cpython.EXPECTED_FORMAT] = view.format.encode()
        expectation[cpython.EXPECTED_EXPORTER] = type(value)
