"""Sums, extremes and moments."""

from __future__ import annotations

import numpy as np

from saphir.frontend.python.library import traits
from saphir.frontend.python.library.elements import converted, dtype_kind
from saphir.frontend.python.library.reducing import count, deliver, reduce

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


@traits("fuses")
def sum_(
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    *,
    keepdims: bool = False,
    initial: Any = None,
) -> Any:
    return reduce(np.add, a, axis, dtype, out, keepdims=keepdims, initial=initial)


@traits("fuses")
def prod(
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    *,
    keepdims: bool = False,
    initial: Any = None,
) -> Any:
    return reduce(np.multiply, a, axis, dtype, out, keepdims=keepdims, initial=initial)


@traits("fuses")
def max_(
    a: Any, axis: Any = None, out: Any = None, *, keepdims: bool = False, initial: Any = None
) -> Any:
    return reduce(np.maximum, a, axis, None, out, keepdims=keepdims, initial=initial)


@traits("fuses")
def min_(
    a: Any, axis: Any = None, out: Any = None, *, keepdims: bool = False, initial: Any = None
) -> Any:
    return reduce(np.minimum, a, axis, None, out, keepdims=keepdims, initial=initial)


@traits("fuses")
def any_(a: Any, axis: Any = None, out: Any = None, *, keepdims: bool = False) -> Any:
    return reduce(np.logical_or, a, axis, None, out, keepdims=keepdims)


@traits("fuses")
def all_(a: Any, axis: Any = None, out: Any = None, *, keepdims: bool = False) -> Any:
    return reduce(np.logical_and, a, axis, None, out, keepdims=keepdims)


@traits("fuses")
def count_nonzero(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    return sum_(converted(a, bool), axis, keepdims=keepdims)


def ptp(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    return max_(a, axis, keepdims=keepdims) - min_(a, axis, keepdims=keepdims)


@traits("fuses")
def _inexact(a: Any, dtype: Any) -> Any:
    """Return the dtype of a mean."""
    if dtype is not None:
        return dtype
    return a.dtype if dtype_kind(a) == "f" or dtype_kind(a) == "c" else np.float64


@traits("fuses")
def _divided(total: Any, number: Any) -> Any:
    return converted(total / number, total.dtype)


@traits("fuses")
def mean(
    a: Any, axis: Any = None, dtype: Any = None, out: Any = None, *, keepdims: bool = False
) -> Any:
    if not isinstance(a, np.ndarray):
        a = np.asarray(a)
    dtype = _inexact(a, dtype)
    return deliver(_divided(sum_(a, axis, dtype, keepdims=keepdims), count(a, axis)), out)


@traits("fuses")
def squared(a: Any) -> Any:
    """Return the square of each element's size."""
    if dtype_kind(a) == "c":
        a = np.asarray(a)
        return a.real * a.real + a.imag * a.imag
    return np.square(a)


def var(
    a: Any, axis: Any = None, dtype: Any = None, *, ddof: Any = 0, keepdims: bool = False
) -> Any:
    a = np.asarray(a)
    centre = mean(a, None, dtype) if axis is None else mean(a, axis, dtype, keepdims=True)
    if dtype_kind(centre) == "c":
        total = sum_(squared(a - centre), axis, dtype, keepdims=keepdims)
    else:
        total = sum_(np.square(a - centre), axis, dtype, keepdims=keepdims)
    return _divided(total, np.maximum(count(a, axis) - ddof, 0))


def std(
    a: Any, axis: Any = None, dtype: Any = None, *, ddof: Any = 0, keepdims: bool = False
) -> Any:
    variance = var(a, axis, dtype, ddof=ddof, keepdims=keepdims)
    return converted(np.sqrt(variance), variance.dtype)


def _filled(a: Any, filler: int) -> Any:
    return np.where(np.isnan(a), a.dtype.type(filler), a)


def nansum(a: Any, axis: Any = None, dtype: Any = None, *, keepdims: bool = False) -> Any:
    return sum_(_filled(np.asarray(a), 0), axis, dtype, keepdims=keepdims)


def nanprod(a: Any, axis: Any = None, dtype: Any = None, *, keepdims: bool = False) -> Any:
    return prod(_filled(np.asarray(a), 1), axis, dtype, keepdims=keepdims)


def nancumsum(a: Any, axis: Any = None, dtype: Any = None) -> Any:
    return np.cumsum(_filled(np.asarray(a), 0), axis, dtype)


def nancumprod(a: Any, axis: Any = None, dtype: Any = None) -> Any:
    return np.cumprod(_filled(np.asarray(a), 1), axis, dtype)


@traits("fuses")
def nanmax(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    return reduce(np.fmax, a, axis, keepdims=keepdims)


@traits("fuses")
def nanmin(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    return reduce(np.fmin, a, axis, keepdims=keepdims)


def nanmean(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    a = np.asarray(a)
    total = nansum(a, axis, _inexact(a, None), keepdims=keepdims)
    return _divided(total, sum_(~np.isnan(a), axis, keepdims=keepdims))


def nanvar(a: Any, axis: Any = None, *, ddof: Any = 0, keepdims: bool = False) -> Any:
    a = np.asarray(a)
    if dtype_kind(a) != "f" and dtype_kind(a) != "c":
        return var(a, axis, ddof=ddof, keepdims=keepdims)
    gaps = squared(a - nanmean(a, axis, keepdims=True))
    total = sum_(np.where(np.isnan(a), 0, gaps), axis, keepdims=keepdims)
    freedom = sum_(~np.isnan(a), axis, keepdims=keepdims) - ddof
    return _divided(total, np.where(freedom > 0, freedom, np.nan))


def nanstd(a: Any, axis: Any = None, *, ddof: Any = 0, keepdims: bool = False) -> Any:
    return np.sqrt(nanvar(a, axis, ddof=ddof, keepdims=keepdims))


def trace(a: Any, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: Any = None) -> Any:
    return sum_(np.diagonal(a, offset, axis1, axis2), -1, dtype)
