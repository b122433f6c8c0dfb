"""Loops over the elements of arrays and array expressions: reading, copying and assigning."""

from __future__ import annotations

from saphir.frontend.python import arrays, kernels, library
from saphir.frontend.python.arrays import View
from saphir.frontend.python.conversions import for_storing, is_number
from saphir.frontend.python.elementwise import (
    SEQUENCES,
    are_equal,
    as_operand,
    fits,
    is_array,
    node,
    shape_of,
    spelled,
)
from saphir.frontend.python.emitter import ONE, ZERO
from saphir.frontend.python.machine import Machine
from saphir.frontend.python.typeof import to_dtype
from saphir.frontend.python.types import INT64, Array, Number, Union
from saphir.frontend.python.unions import cast, numbers_together
from saphir.frontend.python.values import NOTHING, Val, static, word
from saphir.ir import ops
from saphir.ir.graph import FALSE, TRUE, Value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    Reader = Callable[[Sequence[Value]], Val]


def _step(m: Machine, length: Value, wanted: Value, stride: Value) -> Value:
    """An axis that is broadcast does not move."""
    is_whole = FALSE if m.bounds(length)[1] <= 1 else are_equal(m, length, wanted)
    return m.mul(m.resized(is_whole, stride.type, False), stride)


def stretched(m: Machine, array: Val, shape: Sequence[Value]) -> View:
    """View an array in a shape that it is known to broadcast to."""
    view = View(array)
    added = len(shape) - len(view.shape)
    axes = zip(view.shape, shape[added:], view.strides, strict=True)
    view.strides = [ZERO] * added + [_step(m, *axis) for axis in axes]
    view.shape, view.order = list(shape), "A"
    return view


def reader(m: Machine, val: Val, shape: Sequence[Value]) -> Reader:
    """Prepare to read a value, broadcast to a shape. Return what emits one element."""
    if isinstance(val.type, Array):
        view = stretched(m, val, shape)
        return lambda indices: view.load(m, indices)
    if val.type.family != "expression":
        return lambda indices: val
    kernel, types = val.info
    if isinstance(kernel, int):
        step = _step(m, shape_of(val)[kernel], shape[kernel], ONE)
        return lambda indices: Val(INT64, [m.mul(indices[kernel], step)])
    readers = [reader(m, operand, shape) for operand in val.items()[1:]]
    if kernel == "gather":
        table = View(val.items()[1].items()[0])
        return lambda at: table.load(m, [cast(m, own(at), INT64).value for own in readers[1:]])
    if isinstance(kernel, str):
        kernel = library.find("array kernel", f"{kernel}_{types[0].kind}") or kernel

    def read(indices: Sequence[Value]) -> Val:
        args = [cast(m, own(indices), type) for own, type in zip(readers, types, strict=False)]
        return kernels.compute(m, kernel, args, types[-1])

    return read


def sweep(
    m: Machine,
    shape: Sequence[Value],
    body: Callable[[list[Value], Val], Val],
    carried: Val = NOTHING,
    order: str = "C",
) -> Val:
    """Translate `carried = body(indices, carried)` for each element of a shape."""
    lengths = list(shape if order != "F" else shape[::-1])

    def nest(indices: list[Value], current: Val) -> Val:
        if len(indices) == len(lengths):
            return body(indices if order != "F" else indices[::-1], current)
        return m.repeat(lengths[len(indices)], lambda i, own: nest([*indices, i], own), current)

    return nest([], carried)


def sweep_apart(
    m: Machine, shape: Sequence[Value], body: Callable[[list[Value], Val], Val], order: str = "C"
) -> None:
    """Like `sweep`, where no element depends on another. So it can be a device's kernel."""
    if m.launches_kernels and shape:
        from saphir.frontend.python.parallel.grid import run_sweep

        run_sweep(m, shape, order, body)
    else:
        sweep(m, shape, body, order=order)


def leaves(val: Val, family: str = "ndarray") -> list[Val]:
    """List the arrays that a value reads in step, or else its tables."""
    if val.type.family == "expression":
        return [leaf for operand in val.items()[1:] for leaf in leaves(operand, family)]
    return [val] if val.type.family == family else []


def layout(*vals: Val) -> str:
    """Return "F" if the first axis is the fastest in each array that has a say, and else "C"."""
    votes = []
    for view in [View(leaf) for val in vals for leaf in leaves(val)]:
        strides = [s for n, s in zip(view.shape, view.strides, strict=True) if n is not ONE]
        if len(strides) > 1:
            unit = word(view.dtype.size)
            votes.append(view.order == "F" or (strides[0] is unit and strides[-1] is not unit))
    return "F" if votes and all(votes) else "C"


def flattened(m: Machine, val: Val, shape: Sequence[Value], order: str) -> Val | None:
    """Return a value with one axis, if all that it reads is contiguous and has this shape."""
    if not is_array(val):
        return val
    own = shape_of(val)
    if len(own) != len(shape) or any(
        are_equal(m, *pair) is not TRUE for pair in zip(own, shape, strict=True)
    ):
        return None
    size = arrays.size_of(m, shape)
    if isinstance(val.type, Array):
        view = View(val)
        view.shape, view.strides = [size], [word(view.dtype.size)]
        return view.val() if view.order == order != "A" else None
    operands = [flattened(m, operand, shape, order) for operand in val.items()[1:]]
    if not operands or None in operands:
        return None
    return node(val.info[0], val.info[1], [size], [own for own in operands if own])


def copy(m: Machine, val: Val, dtype: Number, order: str = "C") -> Val:
    shape = shape_of(val)
    result = arrays.new(m, dtype, shape, order=order)
    target = View(result)
    target.shape = shape
    fill(m, target, val)
    return result


def fill(m: Machine, target: View, source: Val, mask: Val | None = None) -> None:
    """Store each element as it is read. The source must broadcast to the target."""
    if len(target.shape) > 1 and mask is None:
        flat = [flattened(m, own, target.shape, target.order) for own in (target.val(), source)]
        if flat[0] and flat[1]:
            target, source = View(flat[0]), flat[1]
    read, wanted = reader(m, source, target.shape), mask and reader(m, mask, target.shape)

    def body(indices: list[Value], nothing: Val) -> Val:
        def write() -> Val:
            target.store(m, indices, cast(m, read(indices), target.dtype))
            return nothing

        return m.choose(wanted(indices).value if wanted else TRUE, write)

    sweep_apart(m, target.shape, body, layout(target.val()))


def as_source(m: Machine, source: Val, dtype: Number, is_fancy: bool = False) -> Val:
    """Convert what is assigned to an array of this dtype."""
    if source.type.family in SEQUENCES:
        return m.invoke("numpy.array", source, static(to_dtype(dtype)))
    if is_array(source):
        return source
    wraps = is_fancy or isinstance(source.type, Array)  # An array without axes is cast like any.
    return for_storing(m, as_operand(m, source), dtype, wraps)


def check_fit(m: Machine, source: Val, wanted: list[Value]) -> list[Value]:
    """Check that a source can be assigned to a shape. Return that, with as many axes at least."""
    shape = shape_of(source)
    padded = [ONE] * (len(shape) - len(wanted)) + wanted
    agree = m.all_of(fits(m, *pair) for pair in zip(shape[::-1], padded[::-1], strict=False))
    words = "could not broadcast input array from shape ", *spelled(shape), " into shape "
    m.check(agree, ValueError, *words, *spelled(wanted))
    return padded


def assign(m: Machine, array: Val, source: Val, is_output: bool = False) -> Val:
    """Translate `array[...] = source`, which reads all of the source before it writes."""
    if isinstance(source.type, Union) and not is_number(source):
        return m.dispatch(source, lambda own: assign(m, array, own), numbers_together)
    target = View(array)
    target.will_write(m)
    if source.parts == array.parts and source.type == array.type:  # As after `a[i:j] += b`.
        return NOTHING
    source = as_source(m, source, target.dtype)
    extra = max(len(shape_of(source)) - len(target.shape), 0)
    if is_output and extra:
        m.fail(ValueError, "the output has fewer dimensions than the operands")
    target.shape = check_fit(m, source, target.shape)
    target.strides = [ZERO] * extra + target.strides

    def write(source: Val) -> Val:
        fill(m, target, source)
        return NOTHING

    return m.choose(
        clashes(m, target, source),
        lambda: write(copy(m, source, target.dtype)),
        lambda: write(source),
        unlikely=True,
    )


def clashes(m: Machine, target: View, source: Val, in_step: bool = True) -> Value:
    """Could writing the target change an element of the source before it is read?"""
    tables = [_clash(m, target, table.items()[0], False) for table in leaves(source, "table")]
    return m.any_of([*tables, *[_clash(m, target, leaf, in_step) for leaf in leaves(source)]])


def _clash(m: Machine, target: View, leaf: Val, in_step: bool) -> Value:
    own = View(leaf)
    if not m.may_overlap(target.owner, own.owner):
        return FALSE
    is_same = FALSE
    if in_step and own.dtype.size == target.dtype.size:
        view = stretched(m, leaf, target.shape)
        moving = zip(target.shape, view.strides, target.strides, strict=True)
        pairs = [(view.data, target.data), *[(a, b) for n, a, b in moving if n is not ONE]]
        is_same = m.all_of(m.test(ops.EQ, *pair) for pair in pairs)
    if is_same is TRUE:
        return FALSE
    (low, high), (start, end) = own.extent(m), target.extent(m)
    return m.all_of([m.opposite(is_same), m.test(ops.ULT, low, end), m.test(ops.ULT, start, high)])
