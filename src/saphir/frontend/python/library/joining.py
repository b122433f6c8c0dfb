"""Arrays that are put together from others."""

from __future__ import annotations

import numpy as np

from saphir.frontend.python import arrays, elementwise, sweeps
from saphir.frontend.python.arrays import View
from saphir.frontend.python.elementwise import dtype_of, shape_of
from saphir.frontend.python.emitter import ONE, ZERO
from saphir.frontend.python.library import intrinsic, traits
from saphir.frontend.python.library.arguments import (
    DISPLAYS,
    array_argument,
    by_axis,
    fixed,
    operand,
    shape_argument,
)
from saphir.frontend.python.library.elements import at, each, normal_axis, put, with_length
from saphir.frontend.python.library.primitives import refuse
from saphir.frontend.python.library.views import cut
from saphir.frontend.python.limits import Refused
from saphir.frontend.python.machine import Machine
from saphir.frontend.python.promotion import common
from saphir.frontend.python.types import NONE, Union
from saphir.frontend.python.values import Val, constant, make_tuple

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_0, _XY = constant(0), constant("xy")


@intrinsic("fuses", "lists")
def concatenate(m: Machine, pieces: Val, /, axis: Val = _0) -> Val:
    if pieces.type.family not in ("list", *DISPLAYS):
        raise m.error(f"the arrays to join must be in a tuple, not '{pieces.type}'")
    if axis.type == NONE:
        pieces, axis = m.invoke(constant(_each), constant(np.ravel), pieces), _0
    if pieces.type.family == "list":
        return m.invoke(constant(_concatenate_list), pieces, axis)
    return _join(m, pieces.items(), axis)


def _join(m: Machine, pieces: list[Val], axis: Val) -> Val:
    # A list of integers has two dtypes, since it makes an array of floats if it is empty.
    pieces = [elementwise.as_operand(m, piece) for piece in pieces]
    for n, piece in enumerate(pieces):
        if isinstance(piece.type, Union):
            return m.dispatch_nth(pieces, n, lambda row: _join(m, row, axis))
    items = [operand(m, piece) for piece in pieces]
    shapes = [shape_of(item) for item in items]
    if not items or not all(shapes):
        m.fail(ValueError, "need at least one array, and none with zero dimensions, to concatenate")
    if len(set(map(len, shapes))) > 1:
        m.fail(ValueError, "all the input arrays must have same number of dimensions")

    def along(axis: int) -> Val:
        total = ZERO
        for shape in shapes:
            for n, pair in enumerate(zip(shape, shapes[0], strict=True)):
                if n != axis:
                    words = "the input dimensions, except for the concatenation axis, must match"
                    m.check(elementwise.are_equal(m, *pair), ValueError, words)
            total = m.add(total, shape[axis])
        whole = [total if n == axis else length for n, length in enumerate(shapes[0])]
        result = arrays.new(m, common(map(dtype_of, items)), whole, order=sweeps.layout(*items))
        part = View(result)
        if axis != (0 if part.order == "C" else len(whole) - 1):
            part.order = "A"
        for item, shape in zip(items, shapes, strict=True):
            part.shape = shape
            sweeps.fill(m, part, item)
            part.data = m.at(part.data, m.mul(shape[axis], part.strides[axis]))
        return result

    return by_axis(m, axis, len(shapes[0]), along)


@traits("lists")
def _concatenate_list(items: Any, axis: int) -> Any:
    pieces = [np.asarray(item) for item in items]
    if len(pieces) == 0:
        raise ValueError("need at least one array to concatenate")
    first = pieces[0]
    axis, total = normal_axis(axis, first.ndim), 0
    for piece in pieces:
        if piece.dtype != first.dtype:
            raise Refused("the arrays in a list must have one dtype to be joined; use a tuple")
        if with_length(piece.shape, axis, 0) != with_length(first.shape, axis, 0):
            raise ValueError("the input dimensions, except for the concatenation axis, must match")
        total += piece.shape[axis]
    result, done = np.empty(with_length(first.shape, axis, total), first.dtype), 0
    for piece in pieces:
        cut(result, axis, done, done + piece.shape[axis])[...] = piece
        done += piece.shape[axis]
    return result


@intrinsic("fuses", "lists")
def _each(m: Machine, function: Val, items: Val, *args: Val) -> Val:
    helper = _each_listed if items.type.family == "list" else each
    return m.invoke(constant(helper), function, items, *args)


@traits("lists")
def _each_listed(function: Any, items: Any, *args: Any) -> Any:
    return [function(item, *args) for item in items]


@traits("fuses", "lists")
def stack(arrays: Any, axis: int = 0) -> Any:
    return concatenate(_each(np.expand_dims, arrays, axis), axis)


@traits("fuses", "lists")
def hstack(tup: Any) -> Any:
    pieces = _each(np.atleast_1d, tup)
    if len(pieces) == 0:
        raise ValueError("need at least one array to concatenate")
    return concatenate(pieces, 0 if pieces[0].ndim == 1 else 1)


@traits("fuses", "lists")
def vstack(tup: Any) -> Any:
    return concatenate(_each(np.atleast_2d, tup), 0)


@traits("fuses", "lists")
def dstack(tup: Any) -> Any:
    return concatenate(_each(np.atleast_3d, tup), 2)


def _column(a: Any) -> Any:
    a = np.atleast_1d(a)
    return a if a.ndim > 1 else a[:, None]


@traits("fuses", "lists")
def column_stack(tup: Any) -> Any:
    return concatenate(_each(_column, tup), 1)


def append(arr: Any, values: Any, axis: Any = None) -> Any:
    return concatenate((arr, values), axis)


@traits("fuses")
def roll(a: Any, shift: Any, axis: Any = None) -> Any:
    a = np.asarray(a)
    if np.ndim(shift) or isinstance(axis, tuple):
        if not isinstance(shift, tuple) or not isinstance(axis, tuple) or len(shift) != len(axis):
            refuse("roll takes one shift and one axis, or two tuples of the same length")
        rolled = roll(a, shift[0], axis[0])
        return roll(rolled, shift[1:], axis[1:]) if len(axis) > 1 else rolled
    if axis is None:
        return np.reshape(roll(np.reshape(a, -1), shift, 0), a.shape)
    length = a.shape[normal_axis(axis, a.ndim)]
    moved = int(shift) % max(length, 1)
    result = np.empty_like(a)
    cut(result, axis, moved, None)[...] = cut(a, axis, None, length - moved)
    cut(result, axis, None, moved)[...] = cut(a, axis, length - moved, None)
    return result


@traits("fuses")
def repeat(a: Any, repeats: Any, axis: Any = None) -> Any:
    if axis is None:
        return repeat(np.reshape(a, -1), repeats, 0)
    a, counts = np.atleast_1d(a), np.asarray(repeats)
    if counts.dtype.kind == "f" or counts.dtype.kind == "c":
        refuse("repeat needs integers as its counts")
    counts = np.broadcast_to(counts, a.shape[normal_axis(axis, a.ndim)])
    total = 0
    for n in range(len(counts)):
        if at(counts, n) < 0:
            raise ValueError("repeats may not contain negative values.")
        total += int(at(counts, n))
    result = np.empty(with_length(a.shape, axis, total), a.dtype)
    source, target = np.moveaxis(a, axis, 0), np.moveaxis(result, axis, 0)
    done = 0
    for n in range(len(counts)):
        for _ in range(int(at(counts, n))):
            if a.ndim == 1:
                put(target, done, at(source, n))
            else:
                target[done] = source[n]
            done += 1
    return result


@intrinsic("fuses")
def tile(m: Machine, A: Val, reps: Val) -> Val:
    view, counts = View(array_argument(m, A)), shape_argument(m, reps)
    extra = len(counts) - len(view.shape)
    counts, shape = [ONE] * -extra + counts, [ONE] * extra + view.shape
    strides = [ZERO] * extra + view.strides
    doubled = [n for pair in zip(counts, shape, strict=True) for n in pair]
    view.shape, _ = arrays.checked_shape(m, view.dtype, doubled)
    view.strides, view.order = [n for stride in strides for n in (ZERO, stride)], "A"
    result = View(sweeps.copy(m, view.val(), view.dtype))
    result.shape = [arrays.size_of(m, view.shape[n : n + 2]) for n in range(0, len(doubled), 2)]
    result.strides = result.strides[1::2]
    return result.val()


@intrinsic()
def meshgrid(m: Machine, *xi: Val, indexing: Val = _XY) -> Val:
    if fixed(m, indexing, "indexing") not in ("xy", "ij"):
        m.fail(ValueError, "Valid values for `indexing` are 'xy' and 'ij'.")
    views = [View(m.invoke("numpy.reshape", val, constant(-1))) for val in xi]
    axes = list(range(len(views)))
    if fixed(m, indexing, "indexing") == "xy":
        axes[:2] = axes[:2][::-1]
    shape = [views[n].shape[0] for n in axes]
    for view, axis in zip(views, axes, strict=True):
        view.strides = [view.strides[0] if n == axis else ZERO for n in range(len(axes))]
        view.shape, view.order = shape, "A"
    return make_tuple([sweeps.copy(m, view.val(), view.dtype) for view in views])
