"""Arrays from other things: numbers, nested sequences, and arrays of another dtype or order."""

from __future__ import annotations

from saphir.frontend.python import arrays, elementwise, indexing, operations, sweeps
from saphir.frontend.python.arrays import View
from saphir.frontend.python.conversions import for_storing, is_number, numbers
from saphir.frontend.python.elementwise import dtype_of, is_array, shape_of
from saphir.frontend.python.emitter import ZERO
from saphir.frontend.python.library import intrinsic, traits
from saphir.frontend.python.library.arguments import (
    DISPLAYS,
    dtype_argument,
    fixed,
    order_argument,
    replaced,
    shown,
)
from saphir.frontend.python.limits import Refused
from saphir.frontend.python.machine import Machine
from saphir.frontend.python.promotion import common
from saphir.frontend.python.typeof import to_dtype
from saphir.frontend.python.types import FLOAT64, INT, NONE, UINT64, Number, Union
from saphir.frontend.python.unions import by_dtype, is_one_of, numbers_together
from saphir.frontend.python.values import (
    NOTHING,
    Val,
    boolean,
    constant,
    integer,
    known,
    static,
    word,
)
from saphir.ir import ops
from saphir.ir.graph import Value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_TRUE = constant(True)
_RAGGED = "setting an array element with a sequence. The requested array has an inhomogeneous shape"


@intrinsic("fuses", "lists")
def array(
    m: Machine, object: Val, dtype: Val = NOTHING, *, copy: Val = _TRUE, order: Val = NOTHING
) -> Val:
    wanted, a = fixed(m, copy, "copy"), object
    if wanted is not None and not wanted:
        raise m.error("copy=False is not supported; use numpy.asarray")
    layout = order_argument(m, order, a)
    if a.type.family == "range":
        a = m.invoke("numpy.arange", *a.items())
    if not is_array(a):
        return _from_items(m, a, None if dtype.type == NONE else dtype_argument(m, dtype), layout)
    to = dtype_argument(m, dtype, dtype_of(a))
    if wanted or to is not dtype_of(a) or a.type.family == "expression":
        return sweeps.copy(m, a, to, layout)
    if known(order) in (None, "K"):
        return a
    view = View(a)
    is_dense = view.is_contiguous(m, layout)

    def relabelled() -> Val:
        if view.order != layout:
            view.order, view.strides = layout, arrays.dense_strides(m, view.shape, to, layout)
        return view.val()

    return m.choose(is_dense, relabelled, lambda: sweeps.copy(m, a, to, layout))


def _from_items(m: Machine, val: Val, dtype: Number | None, order: str) -> Val:
    def again(leaf: Val) -> Callable[[Val], Val]:
        return lambda own: _from_items(m, replaced(val, leaf, own), dtype, order)

    if val.type.family == "list":
        return _from_list(m, val, dtype, order)
    leaves = shown(val)
    for leaf in leaves:
        if isinstance(leaf.type, Union) and not is_number(leaf):
            return m.dispatch(leaf, again(leaf), numbers_together)
        if leaf.type.family in ("list", "range"):
            return m.dispatch(m.invoke("numpy.array", leaf), again(leaf))
    if dtype is None:
        options = [_dtypes(m, leaf) for leaf in leaves]
        found = common([own[0] for own in options] or [FLOAT64])
        for leaf, own in zip(leaves, options, strict=True):
            if common([found, *own]) is not found:
                return m.dispatch(leaf, again(leaf), by_dtype)
    result = arrays.new(m, dtype or found, _shape(m, val), order=order)
    _store(m, result, [], val)
    return result


def _dtypes(m: Machine, leaf: Val) -> list[Number]:
    if is_array(leaf):
        return [dtype_of(leaf)]
    if leaf.type.family == "int":
        return [UINT64]
    if not is_number(leaf):
        raise m.error(f"an array cannot hold '{leaf.type}'")
    return sorted({number.dtype for number in numbers(leaf)}, key=lambda number: number.rank)


def _shape(m: Machine, val: Val) -> list[Value]:
    if val.type.family not in DISPLAYS:
        return shape_of(val)
    shapes = [_shape(m, item) for item in val.items()]
    for shape in shapes[1:]:
        _check_same(m, shape, shapes[0])
    return [word(len(shapes)), *(shapes[0] if shapes else [])]


def _check_same(m: Machine, shape: list[Value], wanted: list[Value]) -> None:
    if len(shape) != len(wanted):
        m.fail(ValueError, _RAGGED)
    for pair in zip(shape, wanted, strict=True):
        m.check(elementwise.are_equal(m, *pair), ValueError, _RAGGED)


def _store(m: Machine, result: Val, index: list[Value], val: Val) -> None:
    view = View(result)
    if val.type.family in DISPLAYS:
        for n, item in enumerate(val.items()):
            _store(m, result, [*index, word(n)], item)
    elif is_array(val):
        for position, length in zip(index, view.shape, strict=False):
            m.assume(m.test(ops.ULT, position, length))
        rest = [indexing.EVERYTHING] * len(shape_of(val))
        sweeps.fill(m, View(indexing.view_of(m, result, [*map(integer, index), *rest])), val)
    else:
        view.store(m, index, for_storing(m, val, view.dtype))


def _from_list(m: Machine, val: Val, dtype: Number | None, order: str) -> Val:
    """The first item decides the shape, and the widest the dtype, which is float64 for none."""
    length = operations.call_method(m, val, "__len__").value
    is_empty = m.test(ops.EQ, length, ZERO)
    sample = getattr(val.type, "item", None)

    def item(index: Value) -> Val:
        own = operations.get_item(m, val, integer(index))
        return own if is_number(own) else m.invoke("numpy.asarray", own, wanted)

    def filled(first: Val, dtype: Number) -> Val:
        result = arrays.new(m, dtype, [length, *shape_of(first)], order=order)

        def write(index: Value, own: Val) -> Val:
            _check_same(m, shape_of(own), shape_of(first))
            if is_array(own) and dtype_of(own) is not dtype:
                m.fail(Refused, "the items of this list differ in dtype; give the array one")
            _store(m, result, [index], own)
            return NOTHING

        m.repeat(length, lambda n, _: m.dispatch(item(n), lambda own: write(n, own), by_dtype))
        return result

    def widest(first: Val, options: list[Number]) -> Val:
        if len(options) == 1:
            return filled(first, options[0])
        if common(options) is not options[-1]:
            raise m.error(f"the items of this list are '{first.type}'; give the array a dtype")

        def look(index: Value, seen: Val) -> Val:
            is_top = is_one_of(m, item(index), lambda own: by_dtype(own) is options[-1])
            return boolean(m.any_of([seen.value, is_top]))

        has_top = m.repeat(length, look, constant(False)).value
        return m.choose(
            has_top, lambda: filled(first, options[-1]), lambda: widest(first, options[:-1])
        )

    def not_empty() -> Val:
        return m.dispatch(
            item(ZERO),
            lambda first: widest(first, [dtype] if dtype else _dtypes(m, first)),
            numbers_together,
        )

    wanted = static(to_dtype(dtype)) if dtype else NOTHING
    if sample is not None and sample.alternatives()[-1].family != "number":
        words = "an empty list cannot become an array here, since its rank would differ"
        m.check(m.opposite(is_empty), Refused, words)
        return not_empty()
    return m.choose(is_empty, lambda: arrays.new(m, dtype or FLOAT64, [ZERO]), not_empty)


@traits("fuses", "lists")
def asarray(a: Any, dtype: Any = None, order: Any = None) -> Any:
    return array(a, dtype, copy=None, order=order)


@traits("fuses", "lists")
def ascontiguousarray(a: Any, dtype: Any = None) -> Any:
    result = array(a, dtype, copy=None, order="C")
    return result if result.ndim else result[None]


@traits("fuses", "lists")
def asfortranarray(a: Any, dtype: Any = None) -> Any:
    result = array(a, dtype, copy=None, order="F")
    return result if result.ndim else result[None]


@traits("fuses", "lists")
def copy(a: Any, order: str = "K") -> Any:
    return array(a, order=order)


@intrinsic("fuses", "mutates")
def copyto(m: Machine, dst: Val, src: Val) -> None:
    target, source = elementwise.evaluate(m, dst), elementwise.as_operand(m, src)
    if target.type.family != "ndarray":
        raise m.error(f"copyto needs an array to write to, not '{dst.type}'")
    if not (source.type is INT and dtype_of(target).kind != "b"):
        elementwise.check_same_kind(m, "copyto", dtype_of(source), dtype_of(target))
    sweeps.assign(m, target, source)


@intrinsic("fuses", "lists")
def isscalar(m: Machine, element: Val) -> bool:
    return element.type.family in ("number", "int", "str", "text")


def tolist(a: Any) -> Any:
    if a.ndim == 0:
        return a.item()
    return [x.item() for x in a] if a.ndim == 1 else [tolist(row) for row in a]
