"""New arrays and scalars, and the objects that describe dtypes."""

from __future__ import annotations

import numpy

from saphir.frontend.python import arrays, elementwise, sweeps
from saphir.frontend.python.conversions import for_storing, numbers
from saphir.frontend.python.elementwise import dtype_of, shape_of
from saphir.frontend.python.library import intrinsic, traits
from saphir.frontend.python.library.arguments import (
    dtype_argument,
    fixed,
    operand,
    order_argument,
    shape_argument,
)
from saphir.frontend.python.machine import Machine
from saphir.frontend.python.promotion import common
from saphir.frontend.python.typeof import to_dtype
from saphir.frontend.python.types import NONE, Static
from saphir.frontend.python.unions import cast
from saphir.frontend.python.values import NOTHING, Val, constant, known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_0, _TRUE = constant(0), constant(True)


def _new(m: Machine, shape: Val, dtype: Val, order: Val, zeroed: bool) -> Val:
    lengths = shape_argument(m, shape)
    return arrays.new(m, dtype_argument(m, dtype), lengths, zeroed, order_argument(m, order))


@intrinsic("unions", "fuses")
def empty(m: Machine, shape: Val, dtype: Val = NOTHING, order: Val = NOTHING) -> Val:
    return _new(m, shape, dtype, order, False)


@intrinsic("unions", "fuses")
def zeros(m: Machine, shape: Val, dtype: Val = NOTHING, order: Val = NOTHING) -> Val:
    return _new(m, shape, dtype, order, True)


@traits("fuses")
def ones(shape: Any, dtype: Any = None, order: str = "C") -> Any:
    return _set(empty(shape, dtype, order), 1)


@traits("fuses")
def full(shape: Any, fill_value: Any, dtype: Any = None, order: str = "C") -> Any:
    if dtype is None:
        return _set(empty(shape, _dtype(fill_value), order), fill_value)
    return _set(empty(shape, dtype, order), fill_value)


@intrinsic("fuses")
def _dtype(m: Machine, a: Val) -> Any:
    return to_dtype(dtype_of(operand(m, a)))


@intrinsic("fuses")
def _set(m: Machine, a: Val, value: Val) -> Val:
    """Fill a new array. Only Python's integers must fit."""
    is_cast = value.type.family == "number" and value.number.name != "int"
    sweeps.assign(m, a, cast(m, value, dtype_of(a)) if is_cast else value)
    return a


def _like(m: Machine, a: Val, dtype: Val, order: Val, shape: Val, zeroed: bool) -> Val:
    a = operand(m, a)
    lengths = shape_of(a) if shape.type == NONE else shape_argument(m, shape)
    layout = order_argument(m, order, a if len(lengths) == len(shape_of(a)) else _0)
    return arrays.new(m, dtype_argument(m, dtype, dtype_of(a)), lengths, zeroed, layout)


@intrinsic("fuses")
def empty_like(
    m: Machine, a: Val, /, dtype: Val = NOTHING, order: Val = NOTHING, *, shape: Val = NOTHING
) -> Val:
    return _like(m, a, dtype, order, shape, False)


@intrinsic("fuses")
def zeros_like(
    m: Machine, a: Val, dtype: Val = NOTHING, order: Val = NOTHING, *, shape: Val = NOTHING
) -> Val:
    return _like(m, a, dtype, order, shape, True)


@traits("fuses")
def ones_like(a: Any, dtype: Any = None, order: str = "K", *, shape: Any = None) -> Any:
    return _set(empty_like(a, dtype, order, shape=shape), 1)


@traits("fuses")
def full_like(
    a: Any, fill_value: Any, dtype: Any = None, order: str = "K", *, shape: Any = None
) -> Any:
    return _set(empty_like(a, dtype, order, shape=shape), fill_value)


@intrinsic("fuses")
def copy(m: Machine, a: Val, /, order: Val = NOTHING) -> Val:
    layout = "C" if order.type == NONE else order_argument(m, order, a)
    return sweeps.copy(m, a, dtype_of(a), layout)


@intrinsic("fuses")
def astype(m: Machine, a: Val, /, dtype: Val, *, copy: Val = _TRUE) -> Val:
    to = dtype_argument(m, dtype)
    if to is dtype_of(a) and not fixed(m, copy, "copy"):
        return a
    is_boxed = a.type.family == "ndarray" and not shape_of(a)
    return sweeps.copy(m, a, to) if is_boxed else elementwise.converted(m, operand(m, a), to)


@intrinsic("mutates")
def fill(m: Machine, a: Val, value: Val) -> None:
    if shape_of(value) or value.type.family in elementwise.SEQUENCES:
        m.fail(ValueError, "setting an array element with a sequence.")
    sweeps.assign(m, a, value)


@intrinsic("fuses")
def scalar(m: Machine, cls: Val, x: Val = _0, /) -> Val:
    """Translate a call of a scalar type, such as `numpy.float32(x)`."""
    dtype = dtype_argument(m, cls)
    if x.type.family in elementwise.SEQUENCES:
        return m.invoke("numpy.array", x, cls)
    x = elementwise.as_operand(m, x)
    if elementwise.is_array(x):
        return x if dtype_of(x) is dtype else elementwise.converted(m, x, dtype)
    return cast(m, x, dtype) if x.parts and not x.number.weak else for_storing(m, x, dtype)


@intrinsic()
def dtype(m: Machine, dtype: Val) -> Any:
    return to_dtype(dtype_argument(m, dtype))


def _information(m: Machine, cls: Any, dtype: Val) -> Any:
    number = dtype.number if dtype.type.family == "number" else dtype_argument(m, dtype)
    try:
        return cls(to_dtype(number))
    except ValueError as error:
        m.fail(ValueError, str(error))


@intrinsic()
def finfo(m: Machine, dtype: Val) -> Any:
    return _information(m, numpy.finfo, dtype)


@intrinsic()
def iinfo(m: Machine, int_type: Val) -> Any:
    return _information(m, numpy.iinfo, int_type)


@intrinsic("fuses")
def result_type(m: Machine, first: Val, /, *others: Val) -> Any:
    return to_dtype(
        common(
            dtype_argument(m, val)
            if isinstance(val.type, Static)
            else (numbers(val) or [dtype_of(operand(m, val))])[0]
            for val in (first, *others)
        )
    )


@intrinsic()
def issubdtype(m: Machine, arg1: Val, arg2: Val) -> bool:
    return bool(numpy.issubdtype(to_dtype(dtype_argument(m, arg1)), known(arg2)))
