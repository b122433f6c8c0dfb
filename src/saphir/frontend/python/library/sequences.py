"""What tuples, ranges and lists share, and the built-ins that take any iterable."""

from __future__ import annotations

import sys
from math import isfinite

from saphir.frontend.python import iterators, texts
from saphir.frontend.python.conversions import TOO_BIG, as_index
from saphir.frontend.python.emitter import ZERO
from saphir.frontend.python.library import intrinsic
from saphir.frontend.python.library.primitives import forever, refuse
from saphir.frontend.python.library.storage import position
from saphir.frontend.python.limits import TooBig
from saphir.frontend.python.machine import Machine
from saphir.frontend.python.operations import force
from saphir.frontend.python.types import FLOAT
from saphir.frontend.python.unions import is_one_of
from saphir.frontend.python.values import (
    HIGHEST,
    NOTHING,
    Val,
    boolean,
    integer,
    known,
    make_tuple,
    record,
    text,
)
from saphir.ir import ops

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_COMPENSATES = sys.version_info >= (3, 12)


def contains(items: Any, wanted: Any) -> bool:
    for item in items:  # noqa: SIM110
        if item == wanted:
            return True
    return False


def tuple_contains(items: Any, wanted: Any) -> bool:
    return len(items) > 0 and (bool(items[0] == wanted) or tuple_contains(items[1:], wanted))


@intrinsic()
def _members(m: Machine, constants: Val) -> tuple[Any, ...]:
    return tuple(sorted(known(constants), key=repr))


def frozen_contains(constants: Any, wanted: Any) -> bool:
    return tuple_contains(_members(constants), wanted)


def index(items: Any, wanted: Any, first: Any = 0, end: Any = HIGHEST, /) -> int:
    low, high = first.__index__(), end.__index__()
    low, high = low + len(items) * (low < 0), high + len(items) * (high < 0)
    for n, item in enumerate(items):
        if low <= n < high and item == wanted:
            return n
    raise ValueError("the item is not in the sequence")


def count(items: Any, wanted: Any, /) -> int:
    return sum(1 for item in items if item == wanted)


def _compare(left: Any, right: Any, test: Any) -> Any:
    """Apply a comparison to the first items that differ, or else to the lengths."""
    if isinstance(left, tuple) != isinstance(right, tuple) or not isinstance(right, (tuple, list)):
        refuse("'", left, "' and '", right, "' have no order")
    if isinstance(left, list):
        for a, b in zip(left, right):  # noqa: B905
            if a != b:
                return test(a, b)
    elif len(left) and len(right):
        return (
            test(left[0], right[0]) if left[0] != right[0] else _compare(left[1:], right[1:], test)
        )
    return test(len(left), len(right))


def equal(left: Any, right: Any) -> bool:
    if not isinstance(right, tuple if isinstance(left, tuple) else list) or len(left) != len(right):
        return False
    return bool(_compare(left, right, lambda a, b: a == b))


def not_equal(left: Any, right: Any) -> bool:
    return not equal(left, right)


def less(left: Any, right: Any) -> Any:
    return _compare(left, right, lambda a, b: a < b)


def less_equal(left: Any, right: Any) -> Any:
    return _compare(left, right, lambda a, b: a <= b)


def greater(left: Any, right: Any) -> Any:
    return _compare(left, right, lambda a, b: a > b)


def greater_equal(left: Any, right: Any) -> Any:
    return _compare(left, right, lambda a, b: a >= b)


@intrinsic()
def repeated(m: Machine, items: Val, times: Val) -> Val:
    copies = known(integer(as_index(m, times)))
    if not isinstance(copies, int) or copies > 1000:
        raise m.error("a tuple can be repeated only a small, constant number of times; use a list")
    return make_tuple(items.items() * copies)


@intrinsic("fuses")
def to_tuple(m: Machine, source: Val, /) -> Val:
    if source.type.family not in ("tuple", "list display"):
        raise m.error("the length of a tuple must be known while compiling; use a list")
    return make_tuple([force(m, item) for item in source.items()])


@intrinsic()
def range_length(m: Machine, numbers: Val) -> Val:
    found = iterators.range_length(m, *numbers.parts)
    m.check(m.test(ops.SLE, ZERO, found), TooBig, TOO_BIG)
    return integer(m.bounded(found, 0, HIGHEST))


@intrinsic("attribute")
def start(m: Machine, bounds: Val) -> Val:
    return bounds.items()[0]


@intrinsic("attribute")
def stop(m: Machine, bounds: Val) -> Val:
    return bounds.items()[1]


@intrinsic("attribute")
def step(m: Machine, bounds: Val) -> Val:
    return bounds.items()[2]


def range_item(numbers: Any, index: Any) -> Any:
    if isinstance(index, slice):
        refuse("a range cannot be sliced; use reversed(), or a range with other bounds")
    found = position(index, len(numbers), "range object index out of range")
    return numbers.start + found * numbers.step


def range_contains(numbers: Any, x: Any) -> bool:
    if not isinstance(x, int):
        return contains(numbers, x)
    first, end = numbers.start, numbers.stop
    is_between = first <= x < end if numbers.step > 0 else end < x <= first
    return bool(is_between and (x - first) % numbers.step == 0)


@intrinsic("unions")
def make_slice(m: Machine, first: Val, /, *others: Val) -> Val:
    bounds = [first, *others, NOTHING] if others else [NOTHING, first, NOTHING]
    return record("slice", bounds[:3])


def backwards(items: Any, /) -> Any:
    if isinstance(items, range):
        first, by = items.start, items.step
        return iter(range(first + (len(items) - 1) * by, first - by, -by))
    if isinstance(items, (dict, set)):
        refuse("reversed() needs a sequence, not '", items, "'")
    if isinstance(items, list):
        return _while_there(items, len(items))
    return (own[n] for n, own in zip(range(len(items) - 1, -1, -1), forever(items), strict=False))


def _while_there(items: Any, count: int) -> Any:
    while 0 < count <= len(items):
        count -= 1
        yield items[count]


@intrinsic("unions")
def iterate(m: Machine, items: Val, /) -> Val:
    return iterators.iterate(m, items)


def first_of(items: Any, /, *default: Any) -> Any:
    for item in items:
        return item
    if not default:
        raise StopIteration
    return default[0]


def mapped(function: Any, /, *iterables: Any) -> Any:
    return (own(*row) for row, own in zip(zip(*iterables), forever(function)))  # noqa: B905


def filtered(function: Any, items: Any, /) -> Any:
    pairs = zip(items, forever(function), strict=False)
    return (item for item, test in pairs if (item if test is None else test(item)))


def any_of(items: Any, /) -> bool:
    for item in items:  # noqa: SIM110
        if item:
            return True
    return False


def all_of(items: Any, /) -> bool:
    for item in items:  # noqa: SIM110
        if not item:
            return False
    return True


@intrinsic("unions")
def _is_plain_float(m: Machine, x: Val) -> Val:
    return boolean(is_one_of(m, x, FLOAT.__eq__))


def total(items: Any, /, start: Any = 0) -> Any:
    """From 3.12 on, CPython keeps what rounding loses while it adds its own floats (Neumaier)."""
    result, lost = start, 0.0
    for item in items:
        if _COMPENSATES and _is_plain_float(item) and _is_plain_float(result):
            a, b = float(result), float(item)
            lost += (a - (a + b)) + b if abs(a) >= abs(b) else (b - (a + b)) + a
        result = result + item
    if lost and isfinite(lost) and _is_plain_float(result):
        return float(result) + lost
    return result


@intrinsic()
def in_any_order(m: Machine, items: Val) -> Val:
    """Let a set be iterated, where its order cannot show in the result."""
    return m.invoke("dict.keys", items) if items.type.family == "set" else items


def extreme(items: Any, key: Any, default: Any, is_least: bool) -> Any:
    is_empty = True
    for item in in_any_order(items) if key is None else items:
        own = item if key is None else key(item)
        if is_empty or (own < rank if is_least else own > rank):  # type: ignore[has-type]  # noqa: F821
            best, rank = item, own  # noqa: F841
        is_empty = False
    if not is_empty:
        return best
    if not default:
        raise ValueError("min() of an empty sequence" if is_least else "max() of an empty sequence")
    return default[0]


@intrinsic("unions")
def to_text(m: Machine, x: Val, /) -> Val:
    return texts.formatted(m, x, "{!s}")


@intrinsic()
def text_length(m: Machine, own: Val) -> int:
    return len(known(own))


@intrinsic()
def code_point(m: Machine, character: Val, /) -> int:
    if character.type.family != "str" or len(known(character)) != 1:
        raise m.error(f"ord() needs one constant character{texts.advice(character)}")
    return ord(known(character))


@intrinsic("unions")
def with_fields(m: Machine, own: Val, /, **fields: Val) -> Val:
    """Translate `_replace` of a named tuple."""
    names = getattr(own.info, "_fields", ())
    if not names or fields.keys() - names:
        raise m.error(f"_replace() needs a named tuple with the fields {', '.join(fields)}")
    items = [fields.get(name, item) for name, item in zip(names, own.items(), strict=True)]
    return record("tuple", items, own.info)


@intrinsic()
def concatenated(m: Machine, left: Val, right: Val) -> Val:
    if right.type.family not in ("str", "text"):
        raise m.error(f"can only concatenate str (not '{right.type}') to str")
    return text(*[known(val) if val.type.family == "str" else val for val in (left, right)])
