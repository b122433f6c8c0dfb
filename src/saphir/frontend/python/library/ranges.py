"""Arrays whose elements follow from their indices. Most are expressions, and so need no memory."""

from __future__ import annotations

import numpy as np

from saphir.frontend.python.library import traits
from saphir.frontend.python.library.elements import converted, mapped, pick, positions
from saphir.frontend.python.library.primitives import kind, like, refuse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def arange(start: Any, stop: Any = None, step: Any = 1, dtype: Any = None) -> Any:
    if stop is None:
        start, stop = 0, start
    if step is None:
        step = 1
    own = np.result_type(np.int64, _own(start), _own(stop), _own(step))
    if dtype is None:
        dtype = own
    if own.kind == "c" or np.dtype(dtype).kind == "b":
        refuse("arange makes integers and real floats only")
    if step == 0:
        raise ZeroDivisionError("division by zero")
    if own.kind == "i":
        count = max(-((int(start) - int(stop)) // int(step)), 0)
    else:
        span = np.float64((stop - start) / step)
        if not abs(span) < 2.0**63:
            raise ValueError("arange: cannot compute length")
        is_sliver = span == 0 and start != stop and not np.signbit(span)
        count = max(int(np.ceil(span)), int(is_sliver))
    first = np.dtype(dtype).type(start if count > 0 else 0)
    second = np.dtype(dtype).type(start + step if count > 1 else 0)
    if own.kind == "i" and np.dtype(dtype) == own:
        first, second = np.int64(start), np.int64(start) + np.int64(step)
    return mapped(_stepped, dtype, positions(count, 0), first, second)


def _own(x: Any) -> Any:
    return np.result_type(x)


def _stepped(index: Any, first: Any, second: Any) -> Any:
    element = first + like(first, index) * (second - first)
    return pick(index > 1, element, pick(index, second, first)) if kind(first) == "f" else element


def linspace(
    start: Any, stop: Any, num: int = 50, endpoint: bool = True, *, dtype: Any = None
) -> Any:
    if np.ndim(start) or np.ndim(stop):
        refuse("linspace takes numbers as its ends, not arrays")
    if num < 0:
        raise ValueError(f"Number of samples, {num}, must be non-negative.")
    own = np.result_type(start, stop, 1.0)
    first, last = own.type(start), own.type(stop)
    parts = int(num) - 1 if endpoint else int(num)
    result = mapped(_spaced, own, positions(num, 0), first, last - first, parts)
    if endpoint and num > 1:
        result[-1] = last
    if dtype is None:
        return result
    return (np.floor(result) if np.issubdtype(dtype, np.integer) else result).astype(dtype)


def _spaced(index: Any, first: Any, span: Any, parts: Any) -> Any:
    number, count = like(first, index), like(first, pick(parts > 0, parts, 1))
    step = span / count
    return pick(step == 0, number / count * span, number * step) + first


def logspace(start: Any, stop: Any, num: int = 50, endpoint: bool = True, base: Any = 10.0) -> Any:
    return np.power(base, linspace(start, stop, num, endpoint))


def eye(N: int, M: Any = None, k: int = 0, dtype: Any = float) -> Any:
    result = np.zeros((N, N if M is None else M), dtype)
    for row in range(max(-int(k), 0), min(int(N), result.shape[1] - int(k))):
        result[row, row + k] = 1
    return result


def identity(n: int, dtype: Any = None) -> Any:
    return eye(n, None, 0, dtype)


def _is_lower(rows: int, columns: int, k: int) -> Any:
    return positions((1, columns), 1) - positions((rows, 1), 0) <= k


def tri(N: int, M: Any = None, k: int = 0, dtype: Any = float) -> Any:
    columns = N if M is None else M
    return converted(_is_lower(max(int(N), 0), max(int(columns), 0), k), dtype)


@traits("fuses")
def tril(m: Any, k: int = 0) -> Any:
    if not isinstance(m, np.ndarray):
        m = np.asarray(m)
    rows, zero = m.shape[-2 if m.ndim > 1 else 0], m.dtype.type(0)
    return np.where(_is_lower(rows, m.shape[-1], k), m, zero)


@traits("fuses")
def triu(m: Any, k: int = 0) -> Any:
    if not isinstance(m, np.ndarray):
        m = np.asarray(m)
    rows, zero = m.shape[-2 if m.ndim > 1 else 0], m.dtype.type(0)
    return np.where(_is_lower(rows, m.shape[-1], k - 1), zero, m)


def tril_indices(n: int, k: int = 0, m: Any = None) -> Any:
    return np.nonzero(tri(n, m, k, bool))


def triu_indices(n: int, k: int = 0, m: Any = None) -> Any:
    return np.nonzero(~tri(n, m, k - 1, bool))


def diag(v: Any, k: int = 0) -> Any:
    v = np.asarray(v)
    if v.ndim == 2:
        return np.diagonal(v, k)
    if v.ndim != 1:
        raise ValueError("Input must be 1- or 2-d.")
    size = len(v) + abs(int(k))
    result = np.zeros((size, size), v.dtype)
    for n in range(len(v)):
        result[n + max(-int(k), 0), n + max(int(k), 0)] = v[n]
    return result


@traits("mutates")
def fill_diagonal(a: Any, val: Any) -> None:
    if a.ndim != 2:
        refuse("fill_diagonal takes a matrix")
    values = np.ravel(val)
    for n in range(min(a.shape[0], a.shape[1]) if len(values) else 0):
        a[n, n] = values[n % len(values)]
