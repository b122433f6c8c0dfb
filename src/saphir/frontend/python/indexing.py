"""Subscripts of arrays: elements and views. The library does masks and arrays of indices."""

from __future__ import annotations

from saphir.frontend.python import elementwise, sweeps
from saphir.frontend.python.arrays import View
from saphir.frontend.python.conversions import as_index, for_storing, is_integer, is_number, numbers
from saphir.frontend.python.emitter import LONGEST, ONE, ZERO
from saphir.frontend.python.machine import Machine
from saphir.frontend.python.types import ELLIPSIS, NONE, UINT64, Union
from saphir.frontend.python.unions import numbers_together
from saphir.frontend.python.values import NOTHING, Val, as_number, integer, make_tuple, record, word
from saphir.ir import ops
from saphir.ir.graph import FALSE, TRUE, Value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

EVERYTHING = record("slice", [NOTHING] * 3)


def position(m: Machine, index: Value, length: Value, message: Sequence[str | Value]) -> Value:
    """Check an index, and count a negative one from the end.

    That is the rare way, behind the same test as an error, so the usual one stays an affine index.
    """
    key = ("position", index, length)
    if key in m.computed:
        return m.computed[key]
    low, high = m.bounds(index)
    is_inside = m.test(ops.ULT, index, length)

    def from_end() -> Val:
        wrapped = m.op(ops.ADD, index, length)
        m.check(m.test(ops.ULT, wrapped, length), IndexError, *message)
        return integer(wrapped)

    if low >= 0:
        m.check(is_inside, IndexError, *message)
        found = index
    elif high < 0 or is_inside is FALSE:
        found = from_end().value
    else:
        found = m.choose(
            m.opposite(is_inside), from_end, lambda: integer(index), unlikely=True
        ).value
        if found is not index:  # Its bounds would hold on other paths too.
            m.declare_bounds(found, 0, max(m.bounds(length)[1] - 1, 0))
    m.computed[key] = found
    return found


def checked_position(m: Machine, index: Val, length: Value, axis: int) -> Value:
    if any(number.kind == "b" for number in numbers(index)):
        raise m.error("a single True or False as an index adds an axis; convert it with int()")
    if index.type is UINT64:
        message = "index ", index, f" is out of bounds for axis {axis} with size ", length
        m.check(m.test(ops.ULT, index.value, length), IndexError, *message)
        return index.value
    value = as_index(m, index)
    words = "index ", value, f" is out of bounds for axis {axis} with size ", length
    return position(m, value, length, words)


def slice_of(m: Machine, bounds: Val, length: Value) -> tuple[Value, Value, Value]:
    """Return the start, the length and the step of a slice of a sequence."""
    items = bounds.items()
    for n, item in enumerate(items):
        if isinstance(item.type, Union) and not is_number(item):

            def resolve(own: Val, n: int = n) -> Val:
                narrower = record("slice", [*items[:n], own, *items[n + 1 :]])
                return make_tuple(map(integer, slice_of(m, narrower, length)))

            start, count, stride = m.dispatch(item, resolve, numbers_together).parts
            return start, count, stride
    first, last, given = [None if item.type == NONE else as_index(m, item) for item in items]
    step = given or ONE
    m.check(m.test(ops.NE, step, ZERO), ValueError, "slice step cannot be zero")
    if step is ONE:
        return _plain_slice(m, first, last, length)
    step = m.op(ops.SMAX, m.op(ops.SMIN, step, word(LONGEST)), word(-LONGEST))
    falls = m.test(ops.SLT, step, ZERO)
    lowest, highest = m.pick(falls, word(-1), ZERO), m.pick(falls, m.sub(length, ONE), length)
    start, stop = m.pick(falls, highest, lowest), m.pick(falls, lowest, highest)
    start = start if first is None else _clamp(m, first, length, lowest, highest)
    stop = stop if last is None else _clamp(m, last, length, lowest, highest)
    span = m.op(ops.SMAX, m.pick(falls, m.sub(start, stop), m.sub(stop, start)), ZERO)
    stride = m.pick(falls, m.sub(ZERO, step), step)
    count = span if stride is ONE else m.op(ops.UDIV, m.add(span, m.sub(stride, ONE)), stride)
    return start, m.bounded(count, 0, LONGEST), step


def _clamp(m: Machine, bound: Value, length: Value, lowest: Value, highest: Value) -> Value:
    is_negative = m.test(ops.SLT, bound, ZERO)
    if is_negative is FALSE:
        return m.op(ops.SMIN, bound, highest)
    from_end = m.op(ops.SMAX, m.add(m.op(ops.SMIN, bound, ZERO), length), lowest)
    if is_negative is TRUE:
        return from_end
    return m.bounded(m.pick(is_negative, from_end, m.op(ops.SMIN, bound, highest)), -1, LONGEST)


def _plain_slice(
    m: Machine, first: Value | None, last: Value | None, length: Value
) -> tuple[Value, Value, Value]:
    first = first or ZERO
    skipped, dropped = m.bounds(first), (0, 0) if last is None else m.bounds(last)
    is_margin = 0 <= skipped[0] == skipped[1] < 1024 and -1024 < dropped[0] == dropped[1]
    if is_margin and (last is None or dropped[0] < 0):
        # So the views of a stencil, `a[1:-1]` and `a[2:]`, have one length and constant offsets.
        # Only an empty view can start past the end.
        return first, m.op(ops.SMAX, m.sub(length, word(skipped[0] - dropped[0])), ZERO), ONE
    start = _clamp(m, first, length, ZERO, length)
    stop = length if last is None else _clamp(m, last, length, ZERO, length)
    return start, m.bounded(m.op(ops.SMAX, m.sub(stop, start), ZERO), 0, LONGEST), ONE


def items_of(index: Val) -> list[Val]:
    return [
        as_number(item) for item in (index.items() if index.type.family == "tuple" else [index])
    ]


def _subscripts(m: Machine, index: Val, ndim: int) -> list[Val] | None:
    """Return integers, slices and Nones that cover every axis, or None if arrays are among them."""
    items = items_of(index)
    for item in items:
        if is_number(item) and not is_integer(item) and numbers(item)[0].kind != "b":
            raise m.error(f"an index must be an integer, not '{item.type}'; use int() or //")
    if not all(
        is_number(i) or i.type.family == "slice" or i.type in (NONE, ELLIPSIS) for i in items
    ):
        return None
    used = sum(item.type not in (NONE, ELLIPSIS) for item in items)
    if used > ndim:
        problem = f"array is {ndim}-dimensional, but {used} were indexed"
        raise m.error(f"too many indices for array: {problem}")
    dots = [n for n, item in enumerate(items) if item.type == ELLIPSIS]
    if len(dots) > 1:
        raise m.error("an index can only have a single ellipsis ('...')")
    at = dots[0] if dots else len(items)
    return items[:at] + [EVERYTHING] * (ndim - used) + items[at + 1 :]


def _mixed_item(index: Val) -> int | None:
    """Find an item that is only sometimes a number. -1 stands for the index as a whole."""
    items = index.items() if index.type.family == "tuple" else []
    mixed = [
        n
        for n, v in enumerate([index, *items], -1)
        if isinstance(v.type, Union) and not is_number(v)
    ]
    return mixed[0] if mixed else None


def _by_item(m: Machine, index: Val, n: int, act: Callable[[Val], Val]) -> Val:
    if n < 0:
        return m.dispatch(index, act, numbers_together)
    return m.dispatch_nth(index.items(), n, lambda row: act(make_tuple(row)), numbers_together)


def _is_element(index: Val, items: list[Val]) -> bool:
    given = items_of(index)
    return len(given) == len(items) and all(map(is_number, given))


def checked_positions(m: Machine, items: list[Val], shape: list[Value]) -> list[Value]:
    return [
        checked_position(m, i, n, axis)
        for axis, (i, n) in enumerate(zip(items, shape, strict=True))
    ]


def view_of(m: Machine, array: Val, items: list[Val]) -> Val:
    source, view = View(array), View(array)
    view.shape, view.strides = [], []
    starts: list[Value] = []
    pattern = ""  # For each axis: an integer, all of it, a part, or steps.
    for item in items:
        if item.type == NONE:
            view.shape.append(ONE)
            view.strides.append(ZERO)
            continue
        axis = len(starts)
        length, stride = source.shape[axis], source.strides[axis]
        if item.type.family != "slice":
            starts.append(checked_position(m, item, length, axis))
            pattern += "i"
            continue
        start, count, step = slice_of(m, item, length)
        starts.append(start)
        view.shape.append(count)
        view.strides.append(m.op(ops.MUL, stride, step))
        pattern += "s" if step is not ONE else "a" if count is length else "p"
    view.data = source.address(m, starts)
    inwards = pattern if source.order == "C" else pattern[::-1]
    is_dense = inwards.lstrip("i").rstrip("a") in ("", "p")
    view.order = source.order if is_dense else "A"
    return view.val()


def get(m: Machine, array: Val, index: Val) -> Val:
    mixed = _mixed_item(index)
    if mixed is not None:
        return _by_item(m, index, mixed, lambda own: get(m, array, own))
    shape = elementwise.shape_of(array)
    items = _subscripts(m, index, len(shape))
    if items is None:
        return m.invoke("ndarray.get_fancy", array, index)
    if _is_element(index, items):
        return sweeps.reader(m, array, shape)(checked_positions(m, items, shape))
    return view_of(m, elementwise.evaluate(m, array), items)


def put(m: Machine, array: Val, index: Val, value: Val) -> Val:
    mixed = _mixed_item(index)
    if mixed is not None:
        return _by_item(m, index, mixed, lambda own: put(m, array, own, value))
    view = View(array)
    items = _subscripts(m, index, len(view.shape))
    if items is None:
        return m.invoke("ndarray.put_fancy", array, index, value)
    view.will_write(m)
    is_scalar = any(member.family in ("number", "int") for member in value.type.alternatives())
    if _is_element(index, items) and (is_scalar or elementwise.shape_of(value) == []):
        positions = checked_positions(m, items, view.shape)
        view.store(m, positions, for_storing(m, elementwise.as_operand(m, value), view.dtype))
    elif _is_element(index, items):
        raise m.error("setting an array element with a sequence; index the value too")
    else:
        sweeps.assign(m, view_of(m, array, items), value)
    return NOTHING
