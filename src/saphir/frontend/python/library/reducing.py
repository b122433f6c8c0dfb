"""The loops of a reduction, fused with the expression that it reads.

Memory is read in its own order. The innermost axes that are reduced add up in a register, and
any others in the result.
"""

from __future__ import annotations

from math import inf, nan

from saphir.frontend.python import arrays, elementwise, kernels, sweeps
from saphir.frontend.python.arrays import View
from saphir.frontend.python.conversions import for_storing, is_integer, limits
from saphir.frontend.python.elementwise import dtype_of, shape_of
from saphir.frontend.python.emitter import ONE, ZERO
from saphir.frontend.python.library import intrinsic
from saphir.frontend.python.library.arguments import (
    by_axes,
    checked_axis,
    dtype_argument,
    fixed,
    operand,
)
from saphir.frontend.python.machine import Machine
from saphir.frontend.python.operations import force
from saphir.frontend.python.promotion import resolve
from saphir.frontend.python.types import BOOL_, DTYPES, INT64, NONE, UINT64, Number
from saphir.frontend.python.unions import cast
from saphir.frontend.python.values import NOTHING, Val, constant, known, make_tuple, number_constant
from saphir.ir import ops
from saphir.ir.graph import Value, const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_0, _FALSE = constant(0), constant(False)
_IDENTITIES = {
    **dict.fromkeys(["add", "bitwise_or", "bitwise_xor", "logical_or", "logical_xor"], 0),
    **dict.fromkeys(["hypot", "gcd"], 0),
    **{"multiply": 1, "logical_and": 1, "bitwise_and": -1},
}
_EXTREMES = ("maximum", "minimum", "fmax", "fmin")
_LOGICAL = {f"logical_{name}": f"bitwise_{name}" for name in ("and", "or", "xor")}


def result_dtype(m: Machine, name: str, source: Number, dtype: Val = NOTHING) -> Number:
    """Return the dtype that `reduce` and `accumulate` work in."""
    if dtype.type != NONE:
        source = dtype_argument(m, dtype)
    elif name in ("add", "multiply") and source.kind in "biu":
        source = UINT64 if source.kind == "u" else INT64
    result = resolve(name, (source, source), m)[-1]
    if result is BOOL_ and source is not BOOL_ and name not in _LOGICAL:
        raise m.error(f"numpy.{name} cannot reduce '{source}'")
    return result


class Reduction:
    """`widens` lets single precision add up in double, which makes up for not adding pairwise."""

    def __init__(self, m: Machine, name: str, dtype: Number, widens: bool = True) -> None:
        if name not in _IDENTITIES and name not in _EXTREMES:
            raise m.error(f"numpy.{name}.reduce is not supported; write the loop")
        self.m, self.name, self.dtype = m, _LOGICAL.get(name, name), dtype
        is_single = widens and name == "add" and dtype.name in ("float32", "complex64")
        self.wide = DTYPES[dtype.kind, 2 * dtype.size] if is_single else dtype
        # A test for NaN beside a plain maximum vectorizes better than one that passes NaN on.
        self.watches_nan = dtype.kind == "f" and name in _EXTREMES[:2]

    def identity(self) -> Val:
        dtype = self.dtype
        if self.name in _IDENTITIES:
            return number_constant(dtype, _IDENTITIES[self.name])
        is_least = self.name.endswith(("min", "minimum"))
        if dtype.kind in "biu":
            return number_constant(dtype, is_least if dtype is BOOL_ else limits(dtype)[is_least])
        end = nan if self.name[0] == "f" else inf if is_least else -inf
        return number_constant(dtype, complex(end, end) if dtype.kind == "c" else end)

    def combine(self, so_far: Val, element: Val, regroups: bool = False) -> Val:
        m, type = self.m, so_far.number
        element = cast(m, element, type)
        if regroups and (self.name, type.kind) in (("add", "f"), ("add", "c"), ("multiply", "f")):
            op = ops.FADD if self.name == "add" else ops.FMUL
            pairs = zip(so_far.parts, element.parts, strict=True)
            return Val(type, [m.op(op, *pair, ops.REASSOC | kernels.licences(m)) for pair in pairs])
        return kernels.compute(m, self.name, [so_far, element], type)

    def total(self, read: sweeps.Reader, shape: list[Value], order: str, start: Val) -> Val:
        """Reduce all the elements of a shape, in registers."""
        m, dtype = self.m, self.dtype

        def step(at: list[Value], so_far: Val) -> Val:
            return self.combine(so_far, cast(m, read(at), dtype), True)

        if m.launches_kernels and shape:
            from saphir.frontend.python.parallel.grid import run_sweep

            identity = cast(m, self.identity(), self.wide)
            total = run_sweep(m, shape, order, step, identity, self.name, self.combine)
            return cast(m, self.combine(cast(m, start, self.wide), total), dtype)
        if not self.watches_nan:
            return cast(m, sweeps.sweep(m, shape, step, cast(m, start, self.wide), order), dtype)
        flags = DTYPES["i", dtype.size]

        def watch(at: list[Value], so_far: Val) -> Val:
            (best, seen), x = so_far.parts, cast(m, read(at), dtype).value
            best = m.op(ops.FMAX if self.name == "maximum" else ops.FMIN, x, best, ops.FINITE)
            seen = m.op(ops.OR, seen, m.resized(m.test(ops.FNE, x, x), seen.type, True))
            return Val(so_far.type, [best, seen])

        first = make_tuple([self.identity(), number_constant(flags, 0)])
        best, seen = sweeps.sweep(m, shape, watch, first, order).parts
        is_clean = m.test(ops.EQ, seen, const(seen.type, 0))
        result = Val(dtype, [m.pick(is_clean, best, number_constant(dtype, nan).value)])
        return result if start.parts == first.parts[:1] else self.combine(start, result)

    def over(self, a: Val, axes: list[int], keeps: bool = False, start: Val | None = None) -> Val:
        m, shape, order = self.m, shape_of(a), sweeps.layout(a)
        if start is None and self.name in _EXTREMES:
            words = f"zero-size array to reduction operation {self.name} which has no identity"
            m.check(m.all_of(m.test(ops.NE, shape[n], ZERO) for n in axes), ValueError, words)
        start = start or self.identity()
        if len(axes) == len(shape) and not (keeps and shape):
            a = (sweeps.flattened(m, a, shape, order) if shape[1:] else None) or a
            return self.total(sweeps.reader(m, a, shape_of(a)), shape_of(a), order, start)
        kept = [n for n in range(len(shape)) if keeps or n not in axes]
        result = arrays.new(
            m, self.dtype, [ONE if n in axes else shape[n] for n in kept], order=order
        )
        target = View(result)
        nest = list(range(len(shape)))[:: -1 if order == "F" else 1]
        if m.launches_kernels:  # Each result gets a thread.
            nest.sort(key=axes.__contains__)
        split = max([depth + 1 for depth, n in enumerate(nest) if n not in axes], default=0)
        outer, inner = nest[:split], nest[split:]
        revisits = any(n in axes for n in outer)
        if revisits:
            sweeps.fill(m, target, start)
        read = sweeps.reader(m, a, shape)

        def body(at: list[Value], nothing: Val) -> Val:
            index = dict(zip(outer, at, strict=True))
            place = [ZERO if n in axes else index[n] for n in kept]

            def element(more: Sequence[Value]) -> Val:
                index.update(zip(inner, more, strict=True))
                return read([index[n] for n in range(len(shape))])

            first = target.load(m, place) if revisits else start
            if inner:
                target.store(m, place, self.total(element, [shape[n] for n in inner], "C", first))
            else:
                target.store(m, place, self.combine(first, element([])))
            return nothing

        (sweeps.sweep if revisits else sweeps.sweep_apart)(m, [shape[n] for n in outer], body)
        return result


@intrinsic("fuses")
def reduce(
    m: Machine,
    ufunc: Val,
    array: Val,
    axis: Val = _0,
    dtype: Val = NOTHING,
    out: Val = NOTHING,
    *,
    keepdims: Val = _FALSE,
    initial: Val = NOTHING,
) -> Val:
    name, a = known(ufunc).__name__, operand(m, array)
    reduction = Reduction(m, name, result_dtype(m, name, dtype_of(a), dtype))
    start = None if initial.type == NONE else for_storing(m, initial, reduction.dtype)
    keeps, ndim = bool(fixed(m, keepdims, "keepdims")), len(shape_of(a))
    if not ndim and is_integer(axis):  # NumPy lets a scalar have the axes 0 and -1 here.
        checked_axis(m, axis, 1)
        axis = NOTHING
    result = by_axes(m, axis, ndim, lambda axes: reduction.over(a, axes, keeps, start))
    return m.dispatch(result, lambda own: deliver(m, own, out))


@intrinsic("fuses")
def deliver(m: Machine, result: Val, out: Val) -> Val:
    """Copy a result to `out`, if there is one. With another dtype, NumPy would compute in that."""
    if out.type == NONE:
        return result
    result, out = force(m, result), force(m, out)
    if out.type.family != "ndarray" or dtype_of(out) is not dtype_of(result):
        raise m.error(f"'out' must be an array of '{dtype_of(result)}' here, as the result is")
    target, shape = View(out), shape_of(result)
    if not shape:
        raise m.error("'out' needs a result with axes; assign this one")
    words = "output parameter for reduction operation has the wrong shape"
    if len(target.shape) != len(shape):
        m.fail(ValueError, words)
    for pair in zip(target.shape, shape, strict=True):
        m.check(elementwise.are_equal(m, *pair), ValueError, words)
    return elementwise.deliver(m, "reduce", result, out)


@intrinsic("fuses")
def contract(m: Machine, a: Val, b: Val, axis: Val) -> Val:
    """Add up the products along an axis, in their own dtype, as BLAS does."""
    products = elementwise.apply(m, "multiply", [a, b])
    reduction = Reduction(m, "add", dtype_of(products), widens=False)
    return reduction.over(products, [known(axis) % len(shape_of(products))])


@intrinsic("fuses")
def reduced_dtype(m: Machine, ufunc: Val, a: Val, dtype: Val) -> object:
    from saphir.frontend.python.typeof import to_dtype

    return to_dtype(result_dtype(m, known(ufunc).__name__, dtype_of(a), dtype))


@intrinsic("fuses")
def count(m: Machine, a: Val, axis: Val) -> Val:
    """Count the elements that make up each result."""
    shape = shape_of(a)
    return by_axes(
        m, axis, len(shape), lambda axes: Val(INT64, [arrays.size_of(m, [shape[n] for n in axes])])
    )
