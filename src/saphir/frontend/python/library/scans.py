"""Functions that go along one axis in order."""

from __future__ import annotations

import numpy as np

from saphir.frontend.python.library import traits
from saphir.frontend.python.library.elements import (
    at,
    by_rows,
    converted,
    dtype_kind,
    normal_axis,
    pick,
    put,
)
from saphir.frontend.python.library.reducing import deliver, reduced_dtype
from saphir.frontend.python.library.views import cut, padded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def accumulate(ufunc: Any, array: Any, axis: int = 0, dtype: Any = None, out: Any = None) -> Any:
    a = np.asarray(array)
    if a.ndim == 0:
        raise TypeError("cannot accumulate on a scalar")
    result = np.empty_like(a, reduced_dtype(ufunc, a, dtype))
    if normal_axis(axis, a.ndim) == a.ndim - 1 or a.ndim == 1:
        by_rows(_scan, a, result, ufunc)
    else:
        source, target = np.moveaxis(a, axis, 0), np.moveaxis(result, axis, 0)
        target[:1] = source[:1]
        for n in range(1, len(source)):
            target[n] = ufunc(target[n - 1], converted(source[n], result.dtype))
    return deliver(result, out)


def _scan(row: Any, result: Any, ufunc: Any) -> None:
    if len(row):
        so_far = converted(at(row, 0), result.dtype)
        put(result, 0, so_far)
        for n in range(1, len(row)):
            so_far = ufunc(so_far, converted(at(row, n), result.dtype))
            put(result, n, so_far)


def _running(ufunc: Any, a: Any, axis: Any, dtype: Any, out: Any) -> Any:
    if axis is None:
        return accumulate(ufunc, np.reshape(a, -1), 0, dtype, out)
    return accumulate(ufunc, np.atleast_1d(a), axis, dtype, out)


def cumsum(a: Any, axis: Any = None, dtype: Any = None, out: Any = None) -> Any:
    return _running(np.add, a, axis, dtype, out)


def cumprod(a: Any, axis: Any = None, dtype: Any = None, out: Any = None) -> Any:
    return _running(np.multiply, a, axis, dtype, out)


def diff(a: Any, n: int = 1, axis: int = -1) -> Any:
    if n < 0:
        raise ValueError(f"order must be non-negative but got {n}")
    a = np.asarray(a)
    if n == 1:
        return _differences(a, axis)
    for _ in range(n):
        a = _differences(a, axis)
    return a


def _differences(a: Any, axis: int) -> Any:
    if a.ndim == 0:
        raise ValueError("diff requires input that is at least one dimensional")
    ufunc = np.not_equal if dtype_kind(a) == "b" else np.subtract
    return ufunc(cut(a, axis, 1, None), cut(a, axis, None, -1))


@traits("fuses")
def argmax(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    return _places(a, axis, keepdims, np.greater)


@traits("fuses")
def argmin(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    return _places(a, axis, keepdims, np.less)


@traits("fuses")
def _places(a: Any, axis: Any, keepdims: bool, beats: Any) -> Any:
    if axis is None:
        if isinstance(a, np.ndarray) and a.ndim == 1:
            place = _place(a, beats)
        else:
            place = _place(np.reshape(a, -1), beats)
        return padded(np.asarray(place), np.ndim(a)) if keepdims else place
    rows = np.moveaxis(np.atleast_1d(a), axis, -1)
    if rows.ndim == 1:
        result = _place(rows, beats)
    else:
        _refuse_empty(rows.shape[-1])
        result = np.empty(rows.shape[:-1], np.int64)
        by_rows(_store_place, rows, result, beats)
    return np.expand_dims(result, axis) if keepdims else result


def _refuse_empty(length: int) -> None:
    if length == 0:
        raise ValueError("attempt to get argmin or argmax of an empty sequence")


def _store_place(row: Any, result: Any, beats: Any) -> None:
    put(result, (), _place(row, beats))


@traits("fuses")
def _place(row: Any, beats: Any) -> Any:
    """The first NaN wins. Looking for it afterwards keeps the first loop simple."""
    _refuse_empty(len(row))
    best, place, has_nan = at(row, 0), 0, np.int64(0)
    for n in range(len(row)):
        element = at(row, n)
        has_nan |= np.int64(element != element)
        is_better = beats(element, best)
        best, place = pick(is_better, element, best), pick(is_better, n, place)
    if (dtype_kind(row) == "f" or dtype_kind(row) == "c") and has_nan:
        for n in range(len(row) - 1, -1, -1):
            place = pick(np.isnan(at(row, n)), n, place)
    return np.int64(place)
