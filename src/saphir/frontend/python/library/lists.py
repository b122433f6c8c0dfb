"""Lists."""

from __future__ import annotations

from saphir.frontend.python.emitter import LONGEST
from saphir.frontend.python.library import traits
from saphir.frontend.python.library.primitives import refuse
from saphir.frontend.python.library.sequences import in_any_order
from saphir.frontend.python.library.storage import (
    at,
    field,
    length,
    new,
    position,
    put,
    reallocate,
    set_field,
    slice_indices,
)
from saphir.frontend.python.translation import CAPACITY, LENGTH

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_RUN = 8  # Sorting starts from runs of this length.


def make(iterable: Any = (), /) -> Any:
    result = new("list")
    for item in iterable:
        append(result, item)
    return result


def leading(iterable: Any, count: int) -> Any:
    """Unpacking takes one item more than it needs from an iterator, which may have no end."""
    return [item for _, item in zip(range(count), iterable)]  # noqa: B905


def around_rest(iterable: Any, before: int, after: int) -> Any:
    """Return a list of what a starred target leaves to the others, and a list of what it gets."""
    items = make(iterable)
    if len(items) < before + after:
        raise ValueError(
            f"not enough values to unpack (expected at least {before + after}, got {len(items)})"
        )
    end = len(items) - after
    return items[:before] + items[end:], items[before:end]


def _resize(items: Any, count: int) -> None:
    if count > field(items, CAPACITY):
        reallocate(items, max(count, 2 * length(items), 4), 0)
    set_field(items, LENGTH, count)


def append(items: Any, item: Any, /) -> None:
    count = length(items)
    _resize(items, count + 1)
    put(items, count, item)


def extend(items: Any, more: Any, /) -> None:
    if isinstance(more, list):  # It may be the same list.
        for index in range(len(more)):
            append(items, at(more, index))
    else:
        for item in more:
            append(items, item)


def get_item(items: Any, index: Any) -> Any:
    if not isinstance(index, slice):
        return at(items, position(index, length(items), "list index out of range"))
    start, count, step = slice_indices(index, length(items))
    result = new("list")
    _resize(result, count)
    for n in range(count):
        put(result, n, at(items, start + n * step))
    return result


def set_item(items: Any, index: Any, value: Any) -> None:
    if not isinstance(index, slice):
        put(items, position(index, length(items), "list assignment index out of range"), value)
        return
    given = make(value)
    start, count, step = slice_indices(index, length(items))
    if step == 1:
        start = min(start, length(items))
        _shift_tail(items, start + count, len(given) - count)
    elif len(given) != count:
        raise ValueError(
            f"attempt to assign sequence of size {len(given)} to extended slice of size {count}"
        )
    for n in range(len(given)):
        put(items, start + n * step, at(given, n))


def _shift_tail(items: Any, start: int, by: int) -> None:
    """Move the items from `start` on, which makes or closes a gap."""
    count = length(items)
    _resize(items, count + by)
    for n in range(count - start):
        source = count - 1 - n if by > 0 else start + n
        put(items, source + by, at(items, source))


def delete_item(items: Any, index: Any) -> None:
    if not isinstance(index, slice):
        found = position(index, length(items), "list assignment index out of range")
        _shift_tail(items, found + 1, -1)
        return
    start, count, step = slice_indices(index, length(items))
    if step < 0:
        start, step = start + (count - 1) * step, -step
    kept = 0
    for n in range(length(items)):
        if n < start or (n - start) % step or (n - start) // step >= count:
            put(items, kept, at(items, n))
            kept += 1
    set_field(items, LENGTH, kept)


def pop(items: Any, index: Any = None, /) -> Any:
    count = length(items)
    if count == 0:
        raise IndexError("pop from empty list")
    if index is None:
        set_field(items, LENGTH, count - 1)
        return at(items, count - 1)
    found = position(index, count, "pop index out of range")
    item = at(items, found)
    _shift_tail(items, found + 1, -1)
    return item


def insert(items: Any, index: Any, item: Any, /) -> None:
    place = index.__index__()
    place = max(place + length(items), 0) if place < 0 else min(place, length(items))
    _shift_tail(items, place, 1)
    put(items, place, item)


def remove(items: Any, item: Any, /) -> None:
    _shift_tail(items, items.index(item) + 1, -1)


def clear(items: Any, /) -> None:
    set_field(items, LENGTH, 0)


def reverse(items: Any, /) -> None:
    last = length(items) - 1
    for n in range(length(items) // 2):
        first = at(items, n)
        put(items, n, at(items, last - n))
        put(items, last - n, first)


def joined(items: Any, more: Any) -> Any:
    if not isinstance(more, list):
        refuse("can only concatenate list (not '", more, "') to list")
    return extended(make(items), more)


@traits("mutates")
def extended(items: Any, more: Any) -> Any:
    extend(items, more)
    return items


def repeated(items: Any, times: Any) -> Any:
    return repeat(make(items), times)


def repeat(items: Any, times: Any) -> Any:
    count, copies = length(items), max(times.__index__(), 0)
    if count and copies > LONGEST // count:
        raise MemoryError
    _resize(items, count * copies)
    for n in range(count, count * copies):
        put(items, n, at(items, n - count))
    return items


def sorted_copy(iterable: Any, /, *, key: Any = None, reverse: Any = False) -> Any:
    result = make(in_any_order(iterable) if key is None else iterable)
    sort(result, key=key, reverse=reverse)
    return result


def sort(items: Any, /, *, key: Any = None, reverse: Any = False) -> None:
    # Reversing twice keeps equal items in their order.
    rows = make(items) if key is None else [(key(item), item) for item in items]
    if reverse:
        rows.reverse()
    rows = _merge_sorted(rows, key is not None)
    for n in range(min(len(rows), length(items))):
        row = at(rows, len(rows) - 1 - n if reverse else n)
        put(items, n, row if key is None else row[1])


def _is_before(row: Any, other: Any, has_key: bool) -> Any:
    return row[0] < other[0] if has_key else row < other


def _merge_sorted(rows: Any, has_key: bool) -> Any:
    count = len(rows)
    for n in range(count):
        row, place = at(rows, n), n
        while place % _RUN and _is_before(row, at(rows, place - 1), has_key):
            put(rows, place, at(rows, place - 1))
            place -= 1
        put(rows, place, row)
    spare, width = make(rows), _RUN
    while width < count:
        for start in range(0, count, 2 * width):
            left, middle = start, min(start + width, count)
            right, end = middle, min(middle + width, count)
            for place in range(start, end):
                takes_right = left == middle or (
                    right < end and bool(_is_before(at(rows, right), at(rows, left), has_key))
                )
                put(spare, place, at(rows, right if takes_right else left))
                left, right = left + (not takes_right), right + takes_right
        rows, spare, width = spare, rows, 2 * width
    return rows
