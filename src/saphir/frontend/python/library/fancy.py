"""Masks and arrays of indices as subscripts.

Indices are checked first, in a pass of their own. So reading is an expression that cannot fail,
and a bad index leaves the target untouched.
"""

from __future__ import annotations

import numpy as np

from saphir.frontend.python import arrays, elementwise, indexing, sweeps
from saphir.frontend.python.arrays import View
from saphir.frontend.python.conversions import is_number
from saphir.frontend.python.elementwise import dtype_of, is_array, shape_of
from saphir.frontend.python.emitter import LONGEST, ONE, ZERO
from saphir.frontend.python.library import intrinsic, traits
from saphir.frontend.python.library.arguments import array_argument, by_axis
from saphir.frontend.python.library.elements import (
    at,
    converted,
    fold,
    mapped,
    pick,
    positions,
    put,
)
from saphir.frontend.python.library.primitives import refuse
from saphir.frontend.python.machine import Machine
from saphir.frontend.python.types import BOOL, BOOL_, ELLIPSIS, INT64, NONE, Union
from saphir.frontend.python.unions import cast, numbers_together
from saphir.frontend.python.values import (
    NOTHING,
    Val,
    boolean,
    constant,
    integer,
    make_tuple,
    static,
    word,
)
from saphir.ir import ops
from saphir.ir.graph import Value
from saphir.ir.types import I64

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_RUN = word(8)


@traits("fuses")
def _check(index: Any, length: int, axis: int) -> None:
    if np.any(mapped(_is_outside, bool, converted(index, np.int64), length)):
        first = fold(_first_outside, np.int64(0), converted(index, np.int64), length)
        raise IndexError(f"index {first} is out of bounds for axis {axis} with size {length}")


def _is_outside(index: Any, length: Any) -> Any:
    return np.uint64(index + length) >= np.uint64(2 * length)


def _first_outside(found: Any, index: Any, length: int) -> Any:
    return pick((found == 0) & _is_outside(index, np.int64(length)), index, found)


def _wrapped(index: Any, length: Any) -> Any:
    return pick(index < 0, index + length, index)


def _check_mask(m: Machine, mask: Val, shape: list[Value], first: int = 0) -> None:
    """NumPy lets an empty axis of the mask pass, whatever the array's length."""
    for axis, (own, wanted) in enumerate(zip(shape_of(mask), shape, strict=False), first):
        words = f"boolean index did not match indexed array along axis {axis}; size of axis is "
        more = " but size of corresponding boolean axis is "
        fits = m.any_of([elementwise.are_equal(m, own, wanted), m.test(ops.EQ, own, ZERO)])
        m.check(fits, IndexError, words, wanted, more, own)


def _is_mask(val: Val) -> bool:
    return is_array(val) and dtype_of(val) is BOOL_


def _items(m: Machine, index: Val) -> list[Val]:
    items = indexing.items_of(index)
    for n, item in enumerate(items):
        if item.type.family in elementwise.SEQUENCES:
            items[n] = item = _from_sequence(m, item)
        if is_array(item) and dtype_of(item).kind in "fc":
            raise m.error("arrays used as indices must be of integer (or boolean) type")
        if item.type in (NONE, ELLIPSIS) or item.type.family == "slice":
            continue
        if not (is_array(item) or is_number(item)):
            raise m.error(f"'{item.type}' is not a valid index")
        if not shape_of(item):
            items[n] = item = elementwise.as_operand(m, item)
            if item.type.alternatives()[0].parts == BOOL_.parts:
                raise m.error("a single True or False as an index adds an axis; use int()")
    return items


def _from_sequence(m: Machine, items: Val) -> Val:
    """An empty list makes an array of floats, but is a valid index."""
    if getattr(items.type, "item", None) in (BOOL, BOOL_):
        return m.invoke("numpy.array", items, static(bool))
    return m.dispatch(m.invoke("numpy.array", items), lambda a: _as_integers(m, a))


def _as_integers(m: Machine, a: Val) -> Val:
    if dtype_of(a).kind not in "fc":
        return a
    is_empty = m.test(ops.EQ, arrays.size_of(m, shape_of(a)), ZERO)
    m.check(is_empty, IndexError, "arrays used as indices must be of integer (or boolean) type")
    return arrays.new(m, INT64, shape_of(a))


class _Selection:
    """The elements `table[indices]`, where the indices are expressions that fit `shape`."""

    def __init__(self, m: Machine, a: Val, items: list[Val]) -> None:
        lengths = shape_of(a)
        widths = [
            len(shape_of(i)) if _is_mask(i) else int(i.type not in (NONE, ELLIPSIS)) for i in items
        ]
        if sum(widths) > len(lengths) or sum(i.type == ELLIPSIS for i in items) > 1:
            raise m.error(f"too many indices for array: array is {len(lengths)}-dimensional")
        basic: list[Val] = []
        advanced: dict[int, tuple[Val, int]] = {}  # By axis of the table, with the array's axis.
        places, axis = [], 0
        for n, (item, width) in enumerate(zip(items, widths, strict=True)):
            if item.type == ELLIPSIS:
                width = len(lengths) - sum(widths)
                basic += [indexing.EVERYTHING] * width
            elif item.type == NONE or item.type.family == "slice":
                basic.append(item)
            else:
                places.append(n)
                if _is_mask(item):
                    _check_mask(m, item, lengths[axis:], axis)
                found = m.invoke("numpy.nonzero", item).items() if _is_mask(item) else [item]
                for offset, own in enumerate(found):
                    advanced[len(basic)] = own, axis + offset
                    basic.append(indexing.EVERYTHING)
            axis += width
        self.table = indexing.view_of(m, a, basic + [indexing.EVERYTHING] * (len(lengths) - axis))
        shapes = [shape_of(own) for own, _ in advanced.values()]
        block = elementwise.broadcast(m, shapes, IndexError)
        others = [n for n in range(len(shape_of(self.table))) if n not in advanced]
        # The new axes replace the indexed ones if those are side by side, and else come first.
        before = min(advanced) if places[-1] - places[0] < len(places) else 0
        kept = [shape_of(self.table)[n] for n in others]
        self.shape = kept[:before] + block + kept[before:]
        self.indices = []
        for n in range(len(shape_of(self.table))):
            if n in advanced:
                own, axis = advanced[n]
                self.indices.append(_index(m, own, lengths[axis], axis, len(kept) - before))
            else:
                place = others.index(n)
                place += len(block) * (place >= before)
                self.indices.append(elementwise.positions(self.shape, place))


def _index(m: Machine, index: Val, length: Value, axis: int, trailing: int) -> Val:
    if not is_array(index):
        return integer(indexing.checked_position(m, index, length, axis))
    if trailing:
        whole = [indexing.EVERYTHING] * len(shape_of(index))
        index = indexing.view_of(m, array_argument(m, index), whole + [NOTHING] * trailing)
    m.invoke(constant(_check), index, integer(length), constant(axis))
    return elementwise.expression(m, _wrapped, (INT64,) * 3, [index, integer(length)])


def _is_whole_mask(a: Val, items: list[Val]) -> bool:
    return len(items) == 1 and _is_mask(items[0]) and len(shape_of(items[0])) == len(shape_of(a))


@intrinsic("fuses", "lists")
def get_fancy(m: Machine, a: Val, index: Val) -> Val:
    items = _items(m, index)
    if not any(map(is_array, items)):
        found = indexing.get(m, a, make_tuple(items))
        return sweeps.copy(m, found, dtype_of(a)) if is_array(found) else found
    if _is_whole_mask(a, items):
        _check_mask(m, items[0], shape_of(a))
        return m.invoke(constant(_compressed), a, items[0])
    chosen = _Selection(m, elementwise.evaluate(m, a), items)
    return elementwise.gathered(chosen.table, chosen.shape, chosen.indices)


@intrinsic("fuses")
def _compressed(m: Machine, a: Val, mask: Val) -> Val:
    """Each element is stored, and counted if it is wanted, so that no branch is mispredicted.

    That needs room for one more. Runs of eight that are all unwanted are skipped.
    """
    mask = m.invoke("numpy.ascontiguousarray", mask)
    total = m.bounded(m.invoke("numpy.count_nonzero", mask).value, 0, LONGEST - 1)
    result, shape = View(arrays.new(m, dtype_of(a), [m.add(total, ONE)])), shape_of(mask)
    flat = [sweeps.flattened(m, val, shape, "C") for val in (a, mask)]
    if flat[0] and flat[1]:
        a, mask, shape = flat[0], flat[1], shape_of(flat[1])
    read, flags, length = sweeps.reader(m, a, shape), View(mask), shape[-1]

    def keep(at: list[Value], count: Val) -> Val:
        result.store(m, [count.value], read(at))
        following = m.add(count.value, cast(m, flags.load(m, at), INT64).value)
        # Another thread may have changed the mask since it was counted.
        return integer(m.op(ops.SMIN, following, total))

    def run(outer: list[Value], start: Value, count: Val) -> Val:
        size = m.op(ops.SMIN, m.sub(length, start), _RUN)

        def is_wanted() -> Val:
            eight = m.load(I64, flags.address(m, [*outer, start]), arrays.ELEMENT)
            return boolean(m.test(ops.NE, eight, ZERO))

        def keep_all() -> Val:
            return m.repeat(size, lambda n, own: keep([*outer, m.add(start, n)], own), count)

        is_short = m.test(ops.NE, size, _RUN)
        wanted = m.choose(is_short, lambda: constant(True), is_wanted).value
        return m.choose(wanted, keep_all, lambda: count)

    runs = m.op(ops.UDIV, m.add(length, word(7)), _RUN)
    sweeps.sweep(
        m,
        [*shape[:-1], runs],
        lambda at, count: run(at[:-1], m.mul(at[-1], _RUN), count),
        integer(ZERO),
    )
    result.shape = [total]
    return result.val()


@intrinsic("fuses", "mutates", "unions", "lists")
def put_fancy(m: Machine, a: Val, index: Val, value: Val) -> Val:
    if isinstance(value.type, Union) and not is_number(value):
        return m.dispatch(
            value, lambda own: m.invoke(constant(put_fancy), a, index, own), numbers_together
        )
    items, target = _items(m, index), View(a)
    if not any(map(is_array, items)):
        return indexing.put(m, a, make_tuple(items), value)
    target.will_write(m)
    is_masked = _is_whole_mask(a, items)
    if is_masked:  # NumPy looks at the mask before the value.
        _check_mask(m, items[0], target.shape)
    source = sweeps.as_source(m, value, target.dtype, is_fancy=True)
    if is_masked:
        if len(shape_of(source)) > 1:
            m.fail(TypeError, "assignment through a mask needs a 0 or 1-dimensional input")
        if not is_array(source):
            mask = items[0]
            is_empty = m.test(ops.EQ, arrays.size_of(m, shape_of(mask)), ZERO)
            return m.choose(is_empty, lambda: NOTHING, lambda: _put_masked(m, target, mask, source))
    items = [_detached(m, target, item) for item in items]
    source = _detached(m, target, source)
    chosen = _Selection(m, a, items)
    shape, table = sweeps.check_fit(m, source, chosen.shape), View(chosen.table)
    read, *readers = [sweeps.reader(m, val, shape) for val in (source, *chosen.indices)]

    def body(at: list[Value], nothing: Val) -> Val:
        table.store(m, [own(at).value for own in readers], cast(m, read(at), table.dtype))
        return nothing

    return sweeps.sweep(m, shape, body)


def _detached(m: Machine, target: View, val: Val) -> Val:
    """Return an array that writing the target cannot change."""
    if not is_array(val):
        return val
    clashes = sweeps.clashes(m, target, val, in_step=False)
    if val.type.family == "expression" and clashes.op is not ops.CONST:
        return elementwise.evaluate(m, val)

    def copied() -> Val:
        view = View(sweeps.copy(m, val, dtype_of(val)))
        view.writable = getattr(val.type, "writable", True)
        return view.val()

    return m.choose(clashes, copied, lambda: val, unlikely=True)


def _put_masked(m: Machine, target: View, mask: Val, element: Val) -> Val:
    for own, wanted in zip(shape_of(mask), target.shape, strict=True):
        m.assume(elementwise.are_equal(m, own, wanted))  # It was checked, and is not empty.

    def write(mask: Val) -> Val:
        sweeps.fill(m, target, element, mask)
        return NOTHING

    return m.choose(
        sweeps.clashes(m, target, mask),
        lambda: write(sweeps.copy(m, mask, BOOL_)),
        lambda: write(mask),
        unlikely=True,
    )


@traits("fuses")
def nonzero(a: Any) -> Any:
    mask = np.asarray(a, bool)
    if mask.ndim == 0:
        raise ValueError("Calling nonzero on 0d arrays is not allowed.")
    return _coordinates(mask, 0)


def _coordinates(mask: Any, axis: int) -> Any:
    own = (_compressed(positions(mask.shape, axis), mask),)
    return own + _coordinates(mask, axis + 1) if axis + 1 < mask.ndim else own


@traits("fuses")
def flatnonzero(a: Any) -> Any:
    return nonzero(np.ravel(np.asarray(a, bool)))[0]


@traits("fuses")
def argwhere(a: Any) -> Any:
    return np.transpose(np.stack(nonzero(a)))


@intrinsic("fuses", "lists")
def take(m: Machine, a: Val, indices: Val, axis: Val = NOTHING) -> Val:
    a = array_argument(m, a)
    if isinstance(a.type, Union):  # An empty list of integers makes floats.
        return m.invoke(constant(take), a, indices, axis)
    if axis.type == NONE:
        a, axis = m.invoke("numpy.reshape", a, constant(-1)), constant(0)
    if indices.type.family in elementwise.SEQUENCES:
        indices = _from_sequence(m, indices)
    if _is_mask(indices):
        indices = m.invoke("ndarray.astype", indices, static(int))

    def along(axis: int) -> Val:
        index = make_tuple([*[indexing.EVERYTHING] * axis, indices])
        return m.invoke(constant(get_fancy), a, index)

    return by_axis(m, axis, len(shape_of(a)), along)


@intrinsic()
def take_along_axis(m: Machine, arr: Val, indices: Val, axis: Val) -> Val:
    shape = shape_of(arr)
    if len(shape_of(indices)) != len(shape):
        m.fail(ValueError, "`indices` and `arr` must have the same number of dimensions")
    if dtype_of(indices).kind not in "iu":
        m.fail(IndexError, "`indices` must be an integer array")

    def counting(axis: int) -> Val:
        return elementwise.positions([n if k == axis else ONE for k, n in enumerate(shape)], axis)

    def along(axis: int) -> Val:
        index = [indices if n == axis else counting(n) for n in range(len(shape))]
        return m.invoke(constant(get_fancy), arr, make_tuple(index))

    return by_axis(m, axis, len(shape), along)


@traits("fuses", "mutates")
def ufunc_at(ufunc: Any, a: Any, indices: Any, b: Any, /) -> None:
    if a.ndim != 1 or isinstance(indices, tuple):
        refuse("ufunc.at takes an array with one axis here; write the loop")
    a, where = np.asarray(a), np.array(indices)
    if where.dtype.kind != "i" and where.dtype.kind != "u":
        refuse("ufunc.at takes integers as its indices here")
    _check(where, len(a), 0)
    values, where = np.broadcast_to(b, where.shape).flatten(), where.ravel()
    for n in range(len(where)):
        place = _wrapped(np.int64(at(where, n)), np.int64(len(a)))
        put(a, place, ufunc(at(a, place), at(values, n)))


def extract(condition: Any, arr: Any) -> Any:
    return np.ravel(arr)[flatnonzero(condition)]
