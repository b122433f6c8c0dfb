"""`heapq` and `bisect`. A heap's items end up where CPython puts them, since users can see that."""

from __future__ import annotations

from saphir.frontend.python.library.primitives import refuse
from saphir.frontend.python.library.storage import at, length, put

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _size(heap: Any) -> Any:
    if not isinstance(heap, list):
        refuse("a heap must be a list, not '", heap, "'")
    return length(heap)


def _rise(heap: Any, top: int, hole: int, item: Any) -> None:
    while hole > top and item < at(heap, (hole - 1) >> 1):
        put(heap, hole, at(heap, (hole - 1) >> 1))
        hole = (hole - 1) >> 1
    put(heap, hole, item)


def _sink(heap: Any, top: int, item: Any) -> None:
    """Move a hole down to a leaf, and let the item rise from there. That saves comparisons."""
    hole, child, size = top, 2 * top + 1, length(heap)
    while child < size:
        if child + 1 < size:
            child += not at(heap, child) < at(heap, child + 1)
        put(heap, hole, at(heap, child))
        hole, child = child, 2 * child + 1
    _rise(heap, top, hole, item)


def heappush(heap: Any, item: Any, /) -> None:
    hole = _size(heap)
    heap.append(item)
    _rise(heap, 0, hole, item)


def heappop(heap: Any, /) -> Any:
    if _size(heap) == 0:
        raise IndexError("index out of range")
    last = heap.pop()
    return heapreplace(heap, last) if heap else last


def heapreplace(heap: Any, item: Any, /) -> Any:
    if _size(heap) == 0:
        raise IndexError("index out of range")
    least = at(heap, 0)
    _sink(heap, 0, item)
    return least


def heappushpop(heap: Any, item: Any, /) -> Any:
    return heapreplace(heap, item) if _size(heap) and at(heap, 0) < item else item


def heapify(heap: Any, /) -> None:
    for top in range(_size(heap) // 2 - 1, -1, -1):
        _sink(heap, top, at(heap, top))


def _search(a: Any, lo: Any, hi: Any, key: Any, is_after: Any) -> Any:
    low, high = lo.__index__(), -1 if hi is None else hi.__index__()
    if low < 0:
        raise ValueError("lo must be non-negative")
    high = len(a) if high == -1 else high
    while low < high:
        middle = low + (high - low) // 2
        if is_after(a[middle] if key is None else key(a[middle])):
            low = middle + 1
        else:
            high = middle
    return low


def bisect_left(a: Any, x: Any, lo: Any = 0, hi: Any = None, *, key: Any = None) -> Any:
    return _search(a, lo, hi, key, lambda item: item < x)


def bisect_right(a: Any, x: Any, lo: Any = 0, hi: Any = None, *, key: Any = None) -> Any:
    return _search(a, lo, hi, key, lambda item: not x < item)


def insort_left(a: Any, x: Any, lo: Any = 0, hi: Any = None, *, key: Any = None) -> None:
    a.insert(bisect_left(a, x if key is None else key(x), lo, hi, key=key), x)


def insort_right(a: Any, x: Any, lo: Any = 0, hi: Any = None, *, key: Any = None) -> None:
    a.insert(bisect_right(a, x if key is None else key(x), lo, hi, key=key), x)
