"""Sorting, searching and counting.

NumPy's vector sorts beat ours on all but short rows, where the call into CPython would cost more.
"""

from __future__ import annotations

import numpy as np

from saphir.frontend.python.library import traits
from saphir.frontend.python.library.elements import (
    at,
    by_rows,
    converted,
    dtype_kind,
    in_numpy,
    normal_axis,
    pick,
    put,
)
from saphir.frontend.python.library.primitives import refuse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SHORT = 12  # Any number of rows up to this length are ours.
_FEW_STEPS = 160 * 160


def _precedes(x: Any, y: Any) -> Any:
    """NaNs come last."""
    return (x < y) | ((y != y) & (x == x))


def _is_ours(a: Any, axis: int, kind: Any) -> Any:
    if not (kind is None or kind == "stable" or kind == "quicksort" or kind == "mergesort"):
        return False
    length = a.shape[normal_axis(axis, a.ndim)]
    return dtype_kind(a) != "c" and (length <= _SHORT or float(a.size) * length <= _FEW_STEPS)


def _insertion_sort(row: Any) -> None:
    for n in range(1, len(row)):
        element, place = at(row, n), np.int64(n)
        while place > 0 and _precedes(element, at(row, place - 1)):
            put(row, place, at(row, place - 1))
            place -= 1
        put(row, place, element)


@traits("mutates")
def sort_in_place(a: Any, /, axis: int = -1, kind: Any = None) -> None:
    if not a.flags.writeable:
        raise ValueError("sort array is read-only")
    if _is_ours(a, axis, kind):
        by_rows(_insertion_sort, np.moveaxis(a, axis, -1))
    else:
        in_numpy(".sort", a, axis, kind)


@traits("fuses")
def sort(a: Any, axis: Any = -1, kind: Any = None) -> Any:
    result = np.array(a, order="C").ravel() if axis is None else np.array(a)
    sort_in_place(result, -1 if axis is None else axis, kind)
    return result


def argsort(a: Any, axis: Any = -1, kind: Any = None) -> Any:
    if axis is None:
        return argsort(np.reshape(a, -1), -1, kind)
    a = np.atleast_1d(a)
    if a.ndim == 1 and _is_ours(a, axis, kind):
        order, has_ties = np.empty(len(a), np.int64), False
        for n in range(len(a)):
            element, place = at(a, n), np.int64(n)
            while place > 0 and _precedes(element, at(a, at(order, place - 1))):
                put(order, place, at(order, place - 1))
                place -= 1
            put(order, place, n)
            if place > 0:
                has_ties |= not _precedes(at(a, at(order, place - 1)), element)
        # Only NumPy knows where its unstable sort puts equal elements.
        if not has_ties or kind == "stable" or kind == "mergesort":
            return order
    return in_numpy("argsort", a, axis, kind)


def median(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    a = np.asarray(a)
    if axis is not None or keepdims or dtype_kind(a) == "c" or not 0 < a.size <= 160:
        return in_numpy("median", a, axis, None, False, keepdims)
    row = a.flatten()
    _insertion_sort(row)
    middle = np.mean(row[(len(row) - 1) // 2 : len(row) // 2 + 1])
    return pick(np.isnan(row[-1]), np.nan, middle)


def _rank(a: Any, x: Any, is_right: bool) -> Any:
    """Count the elements that go ahead of a new one. The search has no branch to mispredict."""
    low, length = np.int64(0), np.int64(len(a))
    while length > 0:
        half = length >> 1
        element = converted(at(a, low + half), x.dtype)
        is_ahead = not _precedes(x, element) if is_right else _precedes(element, x)
        low = pick(is_ahead, low + length - half, low)
        length = half
    return low


def searchsorted(a: Any, v: Any, side: str = "left") -> Any:
    a = np.asarray(a)
    if a.ndim != 1:
        raise ValueError("searchsorted needs an array with one axis")
    if side != "left" and side != "right":
        raise ValueError("search side must be 'left' or 'right'")
    if dtype_kind(a) == "c" or np.iscomplexobj(v):
        return in_numpy("searchsorted", a, v, side)
    if np.ndim(v) == 0:
        x = converted(v, np.result_type(v))
        return _rank(a, converted(x, np.result_type(a, x)), side == "right")
    wanted = np.asarray(v)
    flat, result = np.reshape(wanted, -1), np.empty(wanted.size, np.int64)
    for n in range(len(flat)):
        put(result, n, _rank(a, converted(at(flat, n), np.result_type(a, flat)), side == "right"))
    return result.reshape(wanted.shape)


def digitize(x: Any, bins: Any, right: bool = False) -> Any:
    bins = np.asarray(bins)
    side = "left" if right else "right"
    if np.all(bins[1:] >= bins[:-1]):
        return searchsorted(bins, x, side)
    if np.all(bins[1:] <= bins[:-1]):
        return len(bins) - searchsorted(bins[::-1], x, side)
    return in_numpy("digitize", x, bins, right)  # It refuses them, unless NaNs are the cause.


def bincount(x: Any, /, weights: Any = None, minlength: int = 0) -> Any:
    x = np.asarray(x)
    if x.ndim != 1:
        raise ValueError("bincount needs an array with one axis")
    if (
        dtype_kind(x) == "f"
        or dtype_kind(x) == "c"
        or (weights is not None and np.iscomplexobj(weights))
    ):
        raise TypeError("bincount needs integers, and real weights")
    if minlength < 0:
        raise ValueError("'minlength' must not be negative")
    # Without its sign, a negative number is larger than any other.
    top = np.int64(np.max(converted(converted(x, np.int64), np.uint64), initial=0))
    if top < 0:
        raise ValueError("'list' argument must have no negative elements")
    length = max(int(top) + 1 if len(x) else 0, minlength.__index__())
    if weights is None:
        result = np.zeros(length, np.int64)
        for element in x:
            result[np.int64(element)] += 1
        return result
    weights = np.asarray(weights)
    if weights.ndim != 1 or len(weights) != len(x):
        raise ValueError("The weights and list don't have the same length.")
    if len(x) == 0:
        return np.zeros(length, np.int64)
    totals = np.zeros(length)
    for n in range(len(x)):
        totals[np.int64(at(x, n))] += at(weights, n)
    return totals


def histogram(
    a: Any, bins: Any = 10, range: Any = None, density: Any = None, weights: Any = None
) -> Any:
    a = np.asarray(a)
    is_plain = density is None and weights is None and isinstance(bins, (int, np.integer))
    if is_plain and a.dtype == np.float64 and a.size and bins > 0:
        low, high = (a.min(), a.max()) if range is None else range
        first, last = np.float64(low), np.float64(high)
        if np.result_type(low, high, a) == np.result_type(low, high, 1.0) and first < last:
            edges = np.linspace(first, last, bins + 1)
            if np.all(edges[1:] > edges[:-1]) and last - first < np.inf:
                return _count(np.reshape(a, -1), edges), edges
    return in_numpy("histogram", a, bins, range, density, weights)


def _count(row: Any, edges: Any) -> Any:
    """Count elements in even bins. Arithmetic gives a guess, and the edges decide."""
    counts, last = np.zeros(len(edges) - 1, np.int64), np.int64(len(edges) - 2)
    low, high = edges[0], edges[-1]
    for x in row:
        if low <= x <= high:
            guess = np.minimum(np.int64((x - low) / (high - low) * len(counts)), last)
            if x < at(edges, guess):
                guess -= 1
            elif x >= at(edges, guess + 1) and guess < last:
                guess += 1
            put(counts, guess, at(counts, guess) + 1)
    return counts


def interp(x: Any, xp: Any, fp: Any, left: Any = None, right: Any = None) -> Any:
    if np.iscomplexobj(x) or np.iscomplexobj(xp) or np.iscomplexobj(fp):
        return in_numpy("interp", x, xp, fp, left, right)
    xs, ys = np.asarray(xp, np.float64), np.asarray(fp, np.float64)
    if xs.ndim != 1 or ys.ndim != 1:
        refuse("interp needs 'xp' and 'fp' with one axis")
    if len(xs) != len(ys):
        raise ValueError("fp and xp are not of the same length.")
    if len(xs) == 0:
        if np.size(x):
            raise ValueError("array of sample points is empty")
        xs = ys = np.zeros(1)
    below = ys[0] if left is None else np.float64(left)
    above = ys[-1] if right is None else np.float64(right)
    if np.ndim(x) == 0:
        return _interpolated(converted(x, np.float64), xs, ys, below, above)
    result = np.array(x, np.float64, order="C")
    flat = result.reshape(-1)
    for n in range(len(flat)):
        put(flat, n, _interpolated(at(flat, n), xs, ys, below, above))
    return result


def _interpolated(x: Any, xs: Any, ys: Any, below: Any, above: Any) -> Any:
    if x != x and len(xs) > 1:
        return x
    if x < xs[0]:
        return below
    if x > xs[-1]:
        return above
    n = np.maximum(_rank(xs, x, True) - 1, 0)
    if n == len(xs) - 1 or at(xs, n) == x:
        return at(ys, n)
    x0, x1, y0, y1 = at(xs, n), at(xs, n + 1), at(ys, n), at(ys, n + 1)
    slope = (y1 - y0) / (x1 - x0)
    result = slope * (x - x0) + y0
    if result != result:  # An end is infinite.
        result = slope * (x - x1) + y1
    return pick((result != result) & (y0 == y1), y0, result)
