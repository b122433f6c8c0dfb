"""Other views of an array's memory."""

from __future__ import annotations

import numpy as np

from saphir.frontend.python import arrays, indexing, sweeps
from saphir.frontend.python.arrays import View
from saphir.frontend.python.conversions import as_index
from saphir.frontend.python.elementwise import dtype_of, shape_of, spelled
from saphir.frontend.python.emitter import LONGEST, ONE, ZERO
from saphir.frontend.python.library import intrinsic, traits
from saphir.frontend.python.library.arguments import (
    array_argument,
    by_axes,
    by_axis,
    dtype_argument,
    order_argument,
    several,
    shape_argument,
)
from saphir.frontend.python.limits import Refused
from saphir.frontend.python.machine import Machine
from saphir.frontend.python.types import NONE
from saphir.frontend.python.values import NOTHING, Val, constant, make_tuple, record, word
from saphir.ir import ops
from saphir.ir.graph import FALSE, Value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_0, _1 = constant(0), constant(1)


def _permuted(a: Val, axes: list[int]) -> Val:
    view = View(a)
    moving = [n for n in axes if view.shape[n] is not ONE]
    if moving != sorted(moving):
        is_reversed = moving == sorted(moving, reverse=True) and view.order != "A"
        view.order = "CF"[view.order == "C"] if is_reversed else "A"
    view.shape, view.strides = [view.shape[n] for n in axes], [view.strides[n] for n in axes]
    return view.val()


@intrinsic("attribute")
def T(m: Machine, a: Val) -> Val:
    return _permuted(a, list(range(len(shape_of(a))))[::-1])


@intrinsic("fuses")
def transpose(m: Machine, a: Val, axes: Val = NOTHING) -> Val:
    a = array_argument(m, a)
    ndim = len(shape_of(a))
    if axes.type == NONE:
        return _permuted(a, list(range(ndim))[::-1])
    if len(several(axes)) != ndim:
        m.fail(ValueError, "axes don't match array")
    return by_axes(m, axes, ndim, lambda found: _permuted(a, found))


@intrinsic("fuses")
def transposed(m: Machine, a: Val, /, *axes: Val) -> Val:
    given = make_tuple(axes) if axes[1:] else [*axes, NOTHING][0]
    return m.invoke(constant(transpose), a, given)


@intrinsic()
def swapaxes(m: Machine, a: Val, axis1: Val, axis2: Val) -> Val:
    a = array_argument(m, a)
    ndim = len(shape_of(a))

    def swap(i: int, j: int) -> Val:
        return _permuted(a, [{i: j, j: i}.get(n, n) for n in range(ndim)])

    return by_axis(m, axis1, ndim, lambda i: by_axis(m, axis2, ndim, lambda j: swap(i, j)))


@intrinsic("fuses")
def moveaxis(m: Machine, a: Val, source: Val, destination: Val) -> Val:
    a = array_argument(m, a)
    ndim = len(shape_of(a))

    def move(sources: list[int], places: list[int]) -> Val:
        if len(sources) != len(places):
            m.fail(ValueError, "`source` and `destination` must have the same number of elements")
        axes = [n for n in range(ndim) if n not in sources]
        for place, n in sorted(zip(places, sources, strict=True)):
            axes.insert(place, n)
        return _permuted(a, axes)

    return by_axes(
        m, source, ndim, lambda own: by_axes(m, destination, ndim, lambda to: move(own, to))
    )


def _new_shape(m: Machine, size: Value, wanted: list[Value]) -> list[Value]:
    """Check a shape against a size, and work out the length that is negative."""
    words = "cannot reshape array of size ", size, " into shape ", *spelled(wanted)
    unknown = [m.test(ops.SLT, length, ZERO) for length in wanted]
    product, is_open, is_bad = ONE, FALSE, FALSE
    for length, is_unknown in zip(wanted, unknown, strict=True):
        factor = m.pick(is_unknown, ONE, length)
        overflows = FALSE if product is ONE else m.test(ops.SMUL_OVERFLOW, product, factor)
        is_bad = m.any_of([is_bad, overflows, m.all_of([is_open, is_unknown])])
        product, is_open = m.op(ops.MUL, product, factor), m.any_of([is_open, is_unknown])
    is_bad = m.any_of([is_bad, m.all_of([is_open, m.test(ops.EQ, product, ZERO)])])
    m.check(m.opposite(is_bad), ValueError, *words)
    is_rare = is_open.op is not ops.CONST
    rest = m.choose(
        is_open,
        lambda: Val(_0.type, [size if product is ONE else m.op(ops.UDIV, size, product)]),
        lambda: _1,
        is_rare,
    ).value
    m.check(m.test(ops.EQ, m.op(ops.MUL, rest, product), size), ValueError, *words)
    lengths = [m.pick(flag, rest, length) for flag, length in zip(unknown, wanted, strict=True)]
    m.check(m.all_of(m.test(ops.SLE, n, word(LONGEST)) for n in lengths), ValueError, *words)
    return [m.bounded(length, 0, LONGEST) for length in lengths]


def _dense(m: Machine, a: Val, shape: list[Value]) -> Val:
    view = View(a)
    view.shape, view.order = shape, "C"
    view.strides = arrays.dense_strides(m, shape, view.dtype, "C")
    return view.val()


def _regrouped(m: Machine, a: Val, shape: list[Value]) -> tuple[Value, Val]:
    """Return whether strides can give an array another shape, and that view.

    They can if, wherever the old axes do not continue one another, a new axis starts too.
    """
    old, view = View(a), View(a)
    starts = [arrays.size_of(m, shape[n + 1 :]) for n in range(len(shape))]
    following = word(old.dtype.size)
    axes, agree = [], []
    for n in reversed(range(len(old.shape))):
        length, stride = old.shape[n], old.strides[n]
        step, is_idle = arrays.size_of(m, old.shape[n + 1 :]), m.test(ops.EQ, length, ONE)
        meets = [m.test(ops.EQ, step, start) for start in starts]
        agree.append(m.any_of([is_idle, m.test(ops.EQ, stride, following), *meets]))
        axes.append((m.opposite(is_idle), meets, stride))
        following = m.pick(is_idle, following, m.op(ops.MUL, stride, length))
    view.shape, view.strides, view.order = shape, [], "A"
    following = word(old.dtype.size)
    for n in reversed(range(len(shape))):
        for moves, meets, stride in axes:
            following = m.pick(m.all_of([moves, meets[n]]), stride, following)
        view.strides.insert(0, following)
        following = m.op(ops.MUL, following, shape[n])
    is_empty = m.test(ops.EQ, arrays.size_of(m, old.shape), ZERO)
    return m.any_of([m.all_of(agree), is_empty]), view.val()


@intrinsic("fuses", "unions")
def reshape(m: Machine, a: Val, /, shape: Val, order: Val = NOTHING) -> Val:
    wanted, layout = shape_argument(m, shape), order_argument(m, order)

    def in_c_order(own: Val, wanted: list[Value]) -> Val:
        lengths = _new_shape(m, arrays.size_of(m, shape_of(own)), wanted)

        def copied() -> Val:
            return _dense(m, sweeps.copy(m, own, dtype_of(own)), lengths)

        if own.type.family == "expression":
            return copied()
        if View(own).order == "C":
            return _dense(m, own, lengths)
        is_possible, view = _regrouped(m, own, lengths)
        return m.choose(is_possible, lambda: view, copied)

    def act(own: Val) -> Val:
        if layout == "C":
            is_lazy = own.type.family == "expression"
            return in_c_order(own if is_lazy else array_argument(m, own), wanted)
        flip = constant(T)
        return m.invoke(flip, in_c_order(m.invoke(flip, array_argument(m, own)), wanted[::-1]))

    return m.dispatch(a, act)


@intrinsic("fuses", "unions")
def reshaped(m: Machine, a: Val, first: Val, /, *others: Val, order: Val = NOTHING) -> Val:
    return m.invoke(constant(reshape), a, make_tuple([first, *others]) if others else first, order)


@traits("fuses")
def ravel(a: Any, order: str = "C") -> Any:
    if _is_fortran(order):
        a = np.transpose(a)
    return reshape(np.asarray(a, None, "C"), -1)


@traits("fuses")
def flatten(a: Any, order: str = "C") -> Any:
    if _is_fortran(order):
        a = np.transpose(a)
    return reshape(a.copy(), -1)


@intrinsic()
def _is_fortran(m: Machine, order: Val) -> bool:
    return order_argument(m, order) == "F"


@intrinsic("fuses")
def expand_dims(m: Machine, a: Val, axis: Val) -> Val:
    a = array_argument(m, a)
    ndim = len(shape_of(a)) + len(several(axis))

    def expand(axes: list[int]) -> Val:
        items = [NOTHING if n in axes else indexing.EVERYTHING for n in range(ndim)]
        return indexing.view_of(m, a, items)

    return by_axes(m, axis, ndim, expand)


@intrinsic()
def squeeze(m: Machine, a: Val, axis: Val = NOTHING) -> Val:
    a = array_argument(m, a)
    shape = shape_of(a)

    def drop(axes: list[int]) -> Val:
        words = "cannot select an axis to squeeze out which has size not equal to one"
        m.check(m.all_of(m.test(ops.EQ, shape[n], ONE) for n in axes), ValueError, words)
        view = View(a)
        view.shape = [length for n, length in enumerate(shape) if n not in axes]
        view.strides = [stride for n, stride in enumerate(view.strides) if n not in axes]
        return view.val()

    if axis.type != NONE:
        return by_axes(m, axis, len(shape), drop)
    others = [m.test(ops.NE, length, ONE) for length in shape if length is not ONE]
    words = "squeeze() needs 'axis' in compiled code, where an array's rank is fixed"
    m.check(m.all_of(others), Refused, words)
    return drop([n for n, length in enumerate(shape) if length is ONE])


@intrinsic()
def flip(m: Machine, a: Val, /, axis: Val = NOTHING) -> Val:
    a = array_argument(m, a)

    def turn(axes: list[int]) -> Val:
        view = View(a)
        for n in axes:
            view.data = m.at(view.data, m.mul(m.sub(view.shape[n], ONE), view.strides[n]))
            view.strides[n], view.order = m.sub(ZERO, view.strides[n]), "A"
        return view.val() if view.shape else view.load(m, [])

    return by_axes(m, axis, len(shape_of(a)), turn)


def flipud(m: Any) -> Any:
    if np.ndim(m) < 1:
        raise ValueError("Input must be >= 1-d.")
    return flip(m, 0)


def fliplr(m: Any) -> Any:
    if np.ndim(m) < 2:
        raise ValueError("Input must be >= 2-d.")
    return flip(m, 1)


@intrinsic()
def cut(m: Machine, a: Val, axis: Val, start: Val, stop: Val) -> Val:
    """Slice one axis."""
    ndim, bounds = len(shape_of(a)), record("slice", [start, stop, NOTHING])

    def along(axis: int) -> Val:
        items = [bounds if n == axis else indexing.EVERYTHING for n in range(ndim)]
        return indexing.view_of(m, a, items)

    return by_axis(m, axis, ndim, along)


@intrinsic("fuses")
def broadcast_to(m: Machine, array: Val, shape: Val) -> Val:
    a = array_argument(m, array)
    lengths, _ = arrays.checked_shape(m, dtype_of(a), shape_argument(m, shape))
    if len(lengths) < len(shape_of(a)):
        m.fail(ValueError, "input operand has more dimensions than allowed by the axis remapping")
    sweeps.check_fit(m, a, lengths)
    view = sweeps.stretched(m, a, lengths)
    view.writable = False
    return view.val()


@intrinsic()
def diagonal(m: Machine, a: Val, offset: Val = _0, axis1: Val = _0, axis2: Val = _1) -> Val:
    a, k = array_argument(m, a), as_index(m, offset)
    ndim = len(shape_of(a))
    if ndim < 2:
        m.fail(ValueError, "diag requires an array of at least two dimensions")
    k = m.op(ops.SMAX, m.op(ops.SMIN, k, word(LONGEST)), word(-LONGEST))

    def take(axes: list[int]) -> Val:
        view, starts = View(a), [m.op(ops.SMAX, own, ZERO) for own in (m.sub(ZERO, k), k)]
        room = [m.sub(view.shape[n], start) for n, start in zip(axes, starts, strict=True)]
        for n, start in zip(axes, starts, strict=True):
            view.data = m.at(view.data, m.op(ops.MUL, start, view.strides[n]))
        length = m.op(ops.SMAX, m.op(ops.SMIN, room[0], room[1]), ZERO)
        stride = m.add(view.strides[axes[0]], view.strides[axes[1]])
        view.shape = [*[own for n, own in enumerate(view.shape) if n not in axes], length]
        view.strides = [*[own for n, own in enumerate(view.strides) if n not in axes], stride]
        view.order, view.writable = "A", False
        return view.val()

    return by_axes(m, make_tuple([axis1, axis2]), ndim, take)


@intrinsic()
def view(m: Machine, a: Val, dtype: Val = NOTHING) -> Val:
    own = View(a)
    old, own.dtype = own.dtype, dtype_argument(m, dtype, own.dtype)
    if old.size == own.dtype.size:
        return own.val()
    if not own.shape:
        m.fail(ValueError, "the dtype of a 0d array can change only to one of the same size")
    is_dense = [
        m.test(ops.EQ, own.strides[-1], word(old.size)),
        m.test(ops.EQ, own.shape[-1], ONE),
        m.test(ops.EQ, arrays.size_of(m, own.shape), ZERO),
    ]
    words = "To change to a dtype of a different size, the last axis must be contiguous"
    m.check(m.any_of(is_dense), ValueError, words)
    size, unit = m.mul(own.shape[-1], word(old.size)), word(own.dtype.size)
    words = "the size of the new dtype must divide that of the last axis"
    m.check(m.test(ops.EQ, m.op(ops.UREM, size, unit), ZERO), ValueError, words)
    own.shape[-1], own.strides[-1] = m.op(ops.UDIV, size, unit), unit
    own.order = "C" if own.order == "C" else "A"
    return own.val()


def atleast_1d(a: Any, /) -> Any:
    a = np.asarray(a)
    return a if a.ndim else a[None]


def atleast_2d(a: Any, /) -> Any:
    a = atleast_1d(a)
    return a if a.ndim > 1 else a[None]


def atleast_3d(a: Any, /) -> Any:
    a = atleast_2d(a)
    return a if a.ndim > 2 else a[..., None]


def padded(a: Any, count: int) -> Any:
    """Add axes of length 1 at the end."""
    return padded(a[..., None], count - 1) if count else a
