"""Array expressions. `a * b + c` is a tree, and becomes one loop nest where its value is needed.

An "expression" record holds its shape and its operands. Its `info` is the kernel, and the types of
the kernel's operands and result. Shapes are checked, and scalars converted, as the tree is built,
so errors come in Python's order.
"""

from __future__ import annotations

from saphir.frontend.python import arrays, kernels
from saphir.frontend.python.arrays import View, shape_tuple
from saphir.frontend.python.conversions import for_arithmetic, for_storing, is_number, numbers
from saphir.frontend.python.emitter import ONE, ZERO
from saphir.frontend.python.machine import Machine
from saphir.frontend.python.promotion import resolve
from saphir.frontend.python.typeof import to_dtype
from saphir.frontend.python.types import INT, NONE, UINT64, Array, Number, Type, Union
from saphir.frontend.python.unions import KINDS, cast, numbers_together
from saphir.frontend.python.values import NOTHING, Val, record, static
from saphir.ir import ops
from saphir.ir.graph import FALSE, Value
from saphir.support.diagnostics import CompileError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any


def is_array(val: Val) -> bool:
    return isinstance(val.type, Array) or val.type.family == "expression"


def shape_of(val: Val) -> list[Value]:
    """A number has no axes."""
    if isinstance(val.type, Array):
        return View(val).shape
    return list(val.items()[0].parts) if val.type.family == "expression" else []


def dtype_of(val: Val) -> Number:
    if isinstance(val.type, Array):
        return val.type.dtype
    dtype: Number = val.info[1][-1] if val.type.family == "expression" else val.number
    return dtype


def as_operand(m: Machine, val: Val) -> Val:
    """Return a number, an integer of over 64 bits, or an array with at least one axis."""
    if isinstance(val.type, Array) and val.type.ndim == 0:
        return View(val).load(m, [])
    if val.type.family in ("tuple", "list", "list display", "range"):
        return m.invoke("numpy.array", val)
    if is_array(val) or isinstance(val.type, Union) or val.type.family in ("number", "int"):
        return val
    raise m.error(f"'{val.type}' is neither a number nor an array")


def call_ufunc(m: Machine, ufunc: Any, args: list[Val], keywords: dict[str, Val]) -> Val:
    name, count = ufunc.__name__, ufunc.nin
    outputs = [*args[count:], *[val for key, val in keywords.items() if key == "out"]]
    if keywords.keys() - {"out"} or len(args) < count or len(outputs) > 1 or ufunc.nout > 1:
        raise m.error(f"numpy.{name} takes {count} operands here, and at most 'out'")
    out = outputs[0] if outputs and outputs[0].type != NONE else None
    if out is None:
        return apply(m, name, args[:count])
    return m.dispatch(out, lambda own: apply(m, name, args[:count], evaluate(m, own)))


def apply(m: Machine, name: str, operands: list[Val], out: Val | None = None) -> Val:
    """Translate a call of the ufunc of this name."""
    operands = [as_operand(m, val) for val in operands]
    for n, val in enumerate(operands):
        if not isinstance(val.type, Union):
            continue

        def sort(member: Type, n: int = n) -> object:
            """Alternatives that lead to the same loops share them."""
            if not isinstance(member, Number) or not all(map(_is_operand, operands[n + 1 :])):
                return member
            rows = [[member] if k == n else _types(own) for k, own in enumerate(operands)]
            try:
                return tuple([resolve(name, row) for row in _combinations(rows)])
            except CompileError:
                return member

        if not is_number(val) or len({sort(member) for member in val.type.members}) > 1:
            return m.dispatch_nth(operands, n, lambda row: apply(m, name, row, out), sort)
    types = resolve(name, tuple([_types(val)[0] for val in operands]), m)
    if name in kernels.COMPARISONS and any(val.type.family == "int" for val in operands):
        types = (*[UINT64 if UINT64 in types else type for type in types[:2]], types[2])
    result = expression(m, name, types, operands)
    if out is None:
        return result
    if not isinstance(out.type, Array):
        raise m.error(f"'out' must be an array, not '{out.type}'")
    source, target = types[-1], out.type.dtype
    if KINDS[source.kind] > KINDS[target.kind] or (source.kind, target.kind) == ("i", "u"):
        raise m.error(
            f"cannot cast the output of '{name}' from {source} to {target} with casting rule "
            "'same_kind'; convert with astype()"
        )
    assign(m, out, cast(m, result, target) if is_number(result) else result, is_output=True)
    return out


def _is_operand(val: Val) -> bool:
    return is_number(val) or not isinstance(val.type, Union)


def _types(val: Val) -> list[Number]:
    return [dtype_of(val)] if is_array(val) else numbers(val) or [INT]


def _combinations(rows: list[list[Number]]) -> list[tuple[Number, ...]]:
    result: list[tuple[Number, ...]] = [()]
    for row in rows:
        result = [(*start, number) for start in result for number in row]
    return result


def expression(m: Machine, kernel: Any, types: tuple[Number, ...], operands: list[Val]) -> Val:
    """Apply a kernel to each element. `types` are those of its operands, and then of its result."""
    operands = [
        val if is_array(val) else for_arithmetic(m, val, type)
        for val, type in zip(operands, types, strict=False)
    ]
    if not any(map(is_array, operands)):
        return kernels.compute(m, kernel, operands, types[-1])
    shape = broadcast(m, [shape_of(val) for val in operands if is_array(val)])
    return record("expression", [shape_tuple(shape), *operands], (kernel, types))


def _spelled(shape: Sequence[Value]) -> list[str | Value]:
    pieces = [piece for length in shape for piece in (length, ",")]
    return ["(", *(pieces[:-1] if len(shape) > 1 else pieces), ")"]


def broadcast(m: Machine, shapes: list[list[Value]]) -> list[Value]:
    result = [ONE] * max(map(len, shapes))
    agree = []
    for shape in shapes:
        for axis, length in enumerate(shape, len(result) - len(shape)):
            so_far = result[axis]
            result[axis] = m.pick(m.test(ops.EQ, so_far, ONE), length, so_far)
            agree.append(_fits(m, length, result[axis]))
    words = [piece for shape in shapes for piece in (*_spelled(shape), " ")]
    m.check(
        m.all_of(agree), ValueError, "operands could not be broadcast together with shapes ", *words
    )
    return result


def _fits(m: Machine, length: Value, wanted: Value) -> Value:
    return m.any_of([m.test(ops.EQ, length, wanted), m.test(ops.EQ, length, ONE)])


def stretched(m: Machine, array: Val, shape: Sequence[Value]) -> View:
    """View an array in a shape that it is known to broadcast to."""
    view = View(array)
    added = len(shape) - len(view.shape)
    strides = [ZERO] * added
    for length, wanted, stride in zip(view.shape, shape[added:], view.strides, strict=True):
        is_whole = FALSE if length is ONE else m.test(ops.EQ, length, wanted)
        strides.append(m.mul(m.resized(is_whole, stride.type, False), stride))
    view.shape, view.strides, view.order = list(shape), strides, "A"
    return view


def reader(m: Machine, val: Val, shape: Sequence[Value]) -> Callable[[Sequence[Value]], Val]:
    """Prepare to read a value, broadcast to a shape. Return what emits one element."""
    if isinstance(val.type, Array):
        view = stretched(m, val, shape)
        return lambda indices: view.load(m, indices)
    if val.type.family != "expression":
        return lambda indices: val
    kernel, types = val.info
    readers = [reader(m, operand, shape) for operand in val.items()[1:]]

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


def evaluate(m: Machine, val: Val) -> Val:
    """Give an expression an array of its own. Anything else is returned as it is."""
    return copy(m, val, dtype_of(val)) if val.type.family == "expression" else val


def copy(m: Machine, val: Val, dtype: Number, order: str = "C") -> Val:
    result = arrays.new(m, dtype, shape_of(val), order=order)
    _fill(m, View(result), val, shape_of(val))
    return result


def _fill(m: Machine, target: View, source: Val, shape: Sequence[Value]) -> None:
    read = reader(m, source, shape)

    def body(indices: list[Value], nothing: Val) -> Val:
        target.store(m, indices, cast(m, read(indices), target.dtype))
        return nothing

    sweep(m, shape, body, order=target.order)


def leaves(val: Val) -> list[Val]:
    """List the arrays that a value reads."""
    if val.type.family == "expression":
        return [leaf for operand in val.items()[1:] for leaf in leaves(operand)]
    return [val] if isinstance(val.type, Array) else []


def assign(m: Machine, array: Val, source: Val, is_output: bool = False) -> Val:
    """Translate `array[...] = source`, which reads all of the source before it writes."""
    if isinstance(source.type, Union) and not is_number(source):
        return m.dispatch(source, lambda own: assign(m, array, own), numbers_together)
    target = View(array)
    target.will_write(m)
    if source.parts == array.parts:  # As after `a[i:j] += b`.
        return NOTHING
    if source.type.family in ("tuple", "list", "list display", "range"):
        source = m.invoke("numpy.array", source, static(to_dtype(target.dtype)))
    source = as_operand(m, source) if not is_array(source) else source
    if not is_array(source):
        _fill(m, target, for_storing(m, source, target.dtype), target.shape)
        return NOTHING
    shape, wanted = shape_of(source), _spelled(target.shape)
    extra = max(len(shape) - len(target.shape), 0)
    target.shape, target.strides = [ONE] * extra + target.shape, [ZERO] * extra + target.strides
    fits = m.all_of(_fits(m, *pair) for pair in zip(shape[::-1], target.shape[::-1], strict=False))
    words = "could not broadcast input array from shape ", *_spelled(shape), " into shape ", *wanted
    m.check(FALSE if is_output and extra else fits, ValueError, *words)

    def write(source: Val) -> Val:
        _fill(m, target, source, target.shape)
        return NOTHING

    clashes = m.any_of(_clashes(m, target, leaf) for leaf in leaves(source))
    return m.choose(
        clashes, lambda: write(copy(m, source, target.dtype)), lambda: write(source), unlikely=True
    )


def _clashes(m: Machine, target: View, leaf: Val) -> Value:
    """Could writing the target change an element of this array before it is read?"""
    own = View(leaf)
    if not m.may_overlap(target.owner, own.owner):
        return FALSE
    view = stretched(m, leaf, target.shape)
    pairs = zip([view.data, *view.strides], [target.data, *target.strides], strict=True)
    in_step = m.all_of(m.test(ops.EQ, *pair) for pair in pairs)
    if own.dtype.size != target.dtype.size:
        in_step = FALSE
    (low, high), (start, end) = own.extent(m), target.extent(m)
    return m.all_of([m.opposite(in_step), m.test(ops.ULT, low, end), m.test(ops.ULT, start, high)])
