"""What the library's Python needs to work on arrays of any rank. Nothing here checks bounds."""

from __future__ import annotations

from saphir.frontend.python import arrays, elementwise, sweeps
from saphir.frontend.python.arrays import View
from saphir.frontend.python.conversions import as_index, numbers
from saphir.frontend.python.elementwise import dtype_of, is_array, shape_of
from saphir.frontend.python.library import intrinsic
from saphir.frontend.python.library.arguments import (
    DISPLAYS,
    checked_axis,
    dtype_argument,
    operand,
    several,
    shape_argument,
)
from saphir.frontend.python.machine import Machine
from saphir.frontend.python.operations import force, truth
from saphir.frontend.python.types import INT64
from saphir.frontend.python.unions import cast
from saphir.frontend.python.values import NOTHING, Val, integer, known, make_tuple, word
from saphir.ir import ops
from saphir.ir.graph import Value


@intrinsic("fuses")
def at(m: Machine, a: Val, *index: Val) -> Val:
    return sweeps.reader(m, a, shape_of(a))([as_index(m, own) for own in index])


@intrinsic("mutates")
def put(m: Machine, a: Val, index: Val, element: Val) -> None:
    view = View(a)
    view.will_write(m)
    view.store(m, shape_argument(m, index), cast(m, element, view.dtype))


@intrinsic()
def pick(m: Machine, condition: Val, a: Val, b: Val) -> Val:
    """Translate `a if condition else b` without a branch, in the type of the one of NumPy's."""
    type, holds = b.number if a.number.weak else a.number, truth(m, condition)
    pairs = zip(cast(m, a, type).parts, cast(m, b, type).parts, strict=True)
    return Val(type, [m.pick(holds, *pair) for pair in pairs])


@intrinsic("fuses")
def dtype_kind(m: Machine, a: Val) -> str:
    """Return NumPy's letter for the elements of an array, or for a number."""
    return dtype_of(a).kind if is_array(a) else max(numbers(a), key=lambda n: n.rank).kind


@intrinsic("fuses")
def mapped(m: Machine, function: Val, dtype: Val, *operands: Val) -> Val:
    """Apply a function of the library's to each element, as an expression."""
    row = [operand(m, val) for val in operands]
    types = (*map(dtype_of, row), dtype_argument(m, dtype))
    return elementwise.expression(m, known(function), types, row)


@intrinsic("fuses")
def converted(m: Machine, a: Val, dtype: Val) -> Val:
    return elementwise.converted(m, operand(m, a), dtype_argument(m, dtype))


@intrinsic("fuses")
def positions(m: Machine, shape: Val, axis: Val) -> Val:
    """Return the index of each element along one axis, as an expression."""
    lengths, _ = arrays.checked_shape(m, INT64, shape_argument(m, shape))
    return elementwise.positions(lengths, known(axis))


@intrinsic("fuses")
def gather(m: Machine, table: Val, *indices: Val) -> Val:
    """Return `table[indices]`, as an expression."""
    row = [operand(m, val) for val in indices]
    shape = elementwise.broadcast(m, [shape_of(val) for val in row])
    result = elementwise.gathered(force(m, table), shape, row)
    return result if shape else sweeps.reader(m, result, [])([])


@intrinsic("fuses", "mutates")
def fold(m: Machine, step: Val, start: Val, *operands: Val) -> Val:
    """Translate `start = step(start, *elements)` in C order. All have the shape of the first."""
    shape = shape_of(operands[0])
    flat = [sweeps.flattened(m, val, shape, "C") for val in operands] if shape[1:] else [None]
    if None not in flat:
        operands = tuple([val for val in flat if val])
        shape = shape_of(operands[0])
    readers = [sweeps.reader(m, val, shape) for val in operands]
    return sweeps.sweep(
        m, shape, lambda at, so_far: m.invoke(step, so_far, *[own(at) for own in readers]), start
    )


@intrinsic("mutates")
def by_rows(m: Machine, function: Val, *operands: Val) -> None:
    """Call a function on each row of the first array, and on what the others have at that index."""
    outer = shape_of(operands[0])[:-1]

    def row(array: Val, index: list[Value]) -> Val:
        view = View(array)
        view.data = view.address(m, index + [word(0)] * (len(view.shape) - len(index)))
        view.shape, view.strides = view.shape[len(index) :], view.strides[len(index) :]
        view.order = "C" if view.order == "C" else "A"
        return view.val()

    def body(index: list[Value], nothing: Val) -> Val:
        m.invoke(function, *[row(val, index) if is_array(val) else val for val in operands])
        return nothing

    sweeps.sweep(m, outer, body, NOTHING)


@intrinsic("fuses")
def each(m: Machine, function: Val, items: Val, *args: Val) -> Val:
    """Return a tuple of `function(item, *args)`."""
    if items.type.family not in DISPLAYS:
        raise m.error(f"a tuple is needed here, not '{items.type}'")
    return make_tuple([force(m, m.invoke(function, item, *args)) for item in several(items)])


@intrinsic()
def normal_axis(m: Machine, axis: Val, ndim: Val) -> Val:
    return integer(checked_axis(m, axis, known(ndim)))


@intrinsic()
def with_length(m: Machine, shape: Val, axis: Val, length: Val) -> Val:
    """Return a shape with another length along one axis."""
    where, new = checked_axis(m, axis, len(shape.parts)), as_index(m, length)
    return arrays.shape_tuple(
        m.pick(m.test(ops.EQ, where, word(n)), new, old) for n, old in enumerate(shape.parts)
    )


@intrinsic()
def assume_equal(m: Machine, a: Val, b: Val) -> None:
    """Say that the caller has checked that two lengths agree, so that neither is broadcast."""
    m.assume(m.test(ops.EQ, a.value, b.value))


@intrinsic("mutates")
def in_numpy(m: Machine, name: Val, *args: Val) -> Val:
    """Leave a case to NumPy's own routine: see `host.py`."""
    from saphir.frontend.python.library.host import call_numpy

    return call_numpy(m, known(name), list(args), {})
