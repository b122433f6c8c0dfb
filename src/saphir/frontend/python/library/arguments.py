"""How intrinsics read the arguments that NumPy's functions share."""

from __future__ import annotations

import numpy

from saphir.frontend.python import elementwise
from saphir.frontend.python.conversions import as_index, is_number, numbers
from saphir.frontend.python.library import has_trait
from saphir.frontend.python.machine import Machine
from saphir.frontend.python.promotion import common
from saphir.frontend.python.typeof import from_dtype
from saphir.frontend.python.types import NONE, Number, Static
from saphir.frontend.python.unions import by_dtype
from saphir.frontend.python.values import UNKNOWN, Val, known, record, word
from saphir.ir import ops
from saphir.ir.graph import FALSE, Value
from saphir.support.diagnostics import CompileError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

DISPLAYS = ("tuple", "list display")


def with_arrays(m: Machine, function: Any, row: list[Val], act: Callable[[list[Val]], Val]) -> Val:
    """Prepare the arguments of one of NumPy's functions, so that each has a single dtype and rank.

    A list or a range becomes an array, also inside a display. That becomes a tuple, whose items
    need not have one type.
    """
    is_lazy = has_trait(function, "fuses")

    def settled(val: Val) -> Val:
        if val.type.family in DISPLAYS and not is_lazy:
            items = [settled(item) for item in val.items()]
            return record("tuple", [elementwise.evaluate(m, item) for item in items])
        return val

    def again(leaf: Val) -> Callable[[Val], Val]:
        return lambda own: with_arrays(m, function, [replaced(v, leaf, own) for v in row], act)

    for n, val in enumerate(row):
        if _has_several_dtypes(val):
            return m.dispatch_nth(row, n, lambda own: with_arrays(m, function, own, act), by_dtype)
    for val in [] if has_trait(function, "lists") else row:
        leaves = shown(val)
        for leaf in leaves:
            if leaf.type.family in ("list", "range"):
                return m.dispatch(m.invoke("numpy.array", leaf), again(leaf))
            if _has_several_dtypes(leaf) and _may_decide_dtype(leaf, leaves):
                return m.dispatch(leaf, again(leaf), by_dtype)
    return act([settled(val) if val.type.family == "list display" else val for val in row])


def _has_several_dtypes(val: Val) -> bool:
    return len(set(map(by_dtype, val.type.alternatives()))) > 1


def _may_decide_dtype(leaf: Val, leaves: list[Val]) -> bool:
    """Could the dtype of an array of these items depend on this one's type?"""
    if not is_number(leaf):
        return True
    least = common(
        [min(numbers(own), key=lambda n: n.rank).dtype for own in leaves if is_number(own)]
    )
    return common([least, *[number.dtype for number in numbers(leaf)]]) is not least


def shown(val: Val) -> list[Val]:
    """List what nested tuples and displays hold."""
    if val.type.family not in DISPLAYS:
        return [val]
    return [leaf for item in val.items() for leaf in shown(item)]


def replaced(val: Val, old: Val, new: Val) -> Val:
    if val.type.family in DISPLAYS:
        return record(val.type.family, [replaced(item, old, new) for item in val.items()], val.info)
    return new if (val.type, val.parts) == (old.type, old.parts) else val


def fixed(m: Machine, val: Val, name: str) -> Any:
    """Return an argument that decides the type of the result."""
    if known(val) is UNKNOWN:
        raise m.error(f"'{name}' must be a constant, since the type of the result depends on it")
    return known(val)


def dtype_argument(m: Machine, val: Val, default: Number | None = None) -> Number:
    if default is not None and val.type == NONE:
        return default.dtype
    if not isinstance(val.type, Static):
        raise m.error(f"a dtype must be known while compiling, and this is '{val.type}'")
    try:
        return from_dtype(numpy.dtype(val.type.value))
    except (TypeError, CompileError) as error:
        raise m.error(str(error.args[0])) from None


def order_argument(m: Machine, val: Val, model: Val | None = None) -> str:
    """Return "C" or "F". Given a `model`, "K" follows it."""
    from saphir.frontend.python.sweeps import layout

    order = fixed(m, val, "order") or ("K" if model else "C")
    if order not in ("C", "F", *(["K"] if model else [])):
        raise m.error(f"order={order!r} is not supported here; use 'C' or 'F'")
    return layout(model) if model and order == "K" else str(order)


def several(val: Val) -> list[Val]:
    """Return the items of a tuple or a display, or else the value alone."""
    return val.items() if val.type.family in DISPLAYS else [val]


def shape_argument(m: Machine, val: Val) -> list[Value]:
    if val.type.family in ("list", "ndarray", "expression"):
        raise m.error("the length of a shape must be known while compiling; use a tuple")
    return [as_index(m, item) for item in several(val)]


def operand(m: Machine, val: Val) -> Val:
    """Return an array with axes, an expression, or one of NumPy's scalars."""
    val = elementwise.as_operand(m, val)
    if val.type.family == "int":
        raise m.error("an integer of over 64 bits cannot be used here; convert it with uint64()")
    return val if elementwise.is_array(val) else Val(val.number.dtype, val.parts)


def array_argument(m: Machine, val: Val) -> Val:
    """Return an array that has memory."""
    if val.type.family == "ndarray":
        return val
    return elementwise.evaluate(m, m.invoke("numpy.array", val))


def checked_axis(m: Machine, axis: Val, ndim: int) -> Value:
    given = as_index(m, axis)
    position = m.pick(m.test(ops.SLT, given, word(0)), m.op(ops.ADD, given, word(ndim)), given)
    words = "axis ", given, f" is out of bounds for array of dimension {ndim}"
    fits = m.test(ops.ULT, position, word(ndim)) if ndim else FALSE
    m.check(fits, numpy.exceptions.AxisError, *words)
    return position


def by_axis(m: Machine, axis: Val, ndim: int, act: Callable[[int], Val]) -> Val:
    """Translate `act` for each axis that an argument may name."""
    position = checked_axis(m, axis, ndim)

    def attempt(n: int) -> Val:
        if n == ndim - 1:
            return act(n)
        return m.choose(m.test(ops.EQ, position, word(n)), lambda: act(n), lambda: attempt(n + 1))

    return attempt(0)


def by_axes(m: Machine, axes: Val, ndim: int, act: Callable[[list[int]], Val]) -> Val:
    """Like `by_axis`, for one axis, a tuple of them, or None for all."""
    if axes.type == NONE:
        return act(list(range(ndim)))
    items = several(axes)

    def attempt(found: list[int]) -> Val:
        if len(found) < len(items):
            return by_axis(m, items[len(found)], ndim, lambda n: attempt([*found, n]))
        if len(set(found)) < len(found):
            m.fail(ValueError, "duplicate value in 'axis'")
        return act(found)

    return attempt([])
