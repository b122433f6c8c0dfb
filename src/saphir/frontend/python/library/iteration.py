"""Going through an array's elements or indices one at a time, in C order."""

from __future__ import annotations

import numpy as np

from saphir.frontend.python import arrays, indexing
from saphir.frontend.python.arrays import View
from saphir.frontend.python.conversions import as_index, for_storing, is_integer
from saphir.frontend.python.emitter import LONGEST, ONE, ZERO
from saphir.frontend.python.library import intrinsic
from saphir.frontend.python.library.arguments import shape_argument
from saphir.frontend.python.library.elements import at
from saphir.frontend.python.machine import Machine
from saphir.frontend.python.types import BOOL_, INT64
from saphir.frontend.python.values import Val, constant, integer, make_tuple, record, word
from saphir.ir import ops
from saphir.ir.graph import TRUE, Value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any


@intrinsic("attribute")
def flat(m: Machine, a: Val) -> Val:
    return record("flatiter", [a])


@intrinsic()
def length(m: Machine, flat: Val) -> Val:
    return integer(arrays.size_of(m, View(flat.items()[0]).shape))


def _unravelled(m: Machine, position: Value, shape: list[Value]) -> list[Value]:
    index = []
    for own in shape[:0:-1]:
        index.append(m.op(ops.UREM, position, own))
        position = m.op(ops.UDIV, position, own)
    return [position, *index[::-1]][: len(shape)]


def _locate(m: Machine, flat: Val, index: Val) -> tuple[View, list[Value]]:
    if not is_integer(index):
        raise m.error(f"'flat' takes an integer here, not '{index.type}'; use ravel()")
    view = View(flat.items()[0])
    size = arrays.size_of(m, view.shape)
    position = indexing.checked_position(m, index, size, 0)
    if view.order == "C":
        view.shape, view.strides = [size], [word(view.dtype.size)]
    return view, _unravelled(m, position, view.shape)


@intrinsic()
def get(m: Machine, flat: Val, index: Val) -> Val:
    view, place = _locate(m, flat, index)
    return view.load(m, place)


@intrinsic("mutates")
def put(m: Machine, flat: Val, index: Val, value: Val) -> None:
    View(flat.items()[0]).will_write(m)
    view, place = _locate(m, flat, index)
    view.store(m, place, for_storing(m, value, view.dtype))


@intrinsic("unions")
def ndindex(m: Machine, *shape: Val) -> Val:
    given = shape[0] if len(shape) == 1 else make_tuple(shape)
    lengths, size = arrays.checked_shape(m, BOOL_, shape_argument(m, given))
    first = arrays.shape_tuple([ZERO] * len(lengths))
    return m.invoke(constant(_indices), first, arrays.shape_tuple(lengths), integer(size))


def _indices(index: Any, shape: Any, size: int) -> Iterator[Any]:
    for _ in range(size):
        yield index
        index = _following(index, shape)


@intrinsic()
def _following(m: Machine, index: Val, shape: Val) -> Val:
    carries, result = TRUE, []
    for own, length in zip(index.parts[::-1], shape.parts[::-1], strict=True):
        own = m.add(m.bounded(own, 0, LONGEST), m.resized(carries, ONE.type, False))
        carries = m.test(ops.EQ, own, length)
        result.append(m.pick(carries, ZERO, own))
    return arrays.shape_tuple(result[::-1])


def ndenumerate(arr: Any) -> Iterator[Any]:
    a = np.asarray(arr)
    for index in ndindex(a.shape):
        yield index, at(a, *index)


@intrinsic()
def unravel_index(m: Machine, indices: Val, shape: Val) -> Val:
    if not is_integer(indices):
        from saphir.frontend.python.library.host import call_numpy

        return call_numpy(m, "unravel_index", [indices, shape], {})
    lengths, size = arrays.checked_shape(m, BOOL_, shape_argument(m, shape))
    position = as_index(m, indices)
    words = "index ", position, " is out of bounds for array with size ", size
    m.check(m.test(ops.ULT, position, size), ValueError, *words)
    return make_tuple(Val(INT64, [n]) for n in _unravelled(m, position, lengths))
