"""New arrays and scalars."""

from __future__ import annotations

import numpy

from saphir.frontend.python import arrays, elementwise
from saphir.frontend.python.conversions import as_index, for_storing
from saphir.frontend.python.library import intrinsic
from saphir.frontend.python.machine import Machine
from saphir.frontend.python.typeof import from_dtype
from saphir.frontend.python.types import Number, Static
from saphir.frontend.python.unions import cast
from saphir.frontend.python.values import NOTHING, Val, constant
from saphir.ir.graph import Value
from saphir.support.diagnostics import CompileError

_0 = constant(0)


def dtype_argument(m: Machine, val: Val) -> Number:
    if not isinstance(val.type, Static):
        raise m.error(f"a dtype must be known while compiling, and this is '{val.type}'")
    try:
        return from_dtype(numpy.dtype(val.type.value))
    except (TypeError, CompileError) as error:
        raise m.error(str(error.args[0])) from None


def shape_argument(m: Machine, val: Val) -> list[Value]:
    items = val.items() if val.type.family in ("tuple", "list display") else [val]
    return [as_index(m, item) for item in items]


@intrinsic("unions", "fuses")
def empty(m: Machine, shape: Val, dtype: Val = NOTHING) -> Val:
    return arrays.new(m, dtype_argument(m, dtype), shape_argument(m, shape))


@intrinsic("unions", "fuses")
def zeros(m: Machine, shape: Val, dtype: Val = NOTHING) -> Val:
    return arrays.new(m, dtype_argument(m, dtype), shape_argument(m, shape), zeroed=True)


@intrinsic("fuses")
def copy(m: Machine, a: Val) -> Val:
    return elementwise.copy(m, a, elementwise.dtype_of(a))


@intrinsic("fuses")
def scalar(m: Machine, cls: Val, x: Val = _0, /) -> Val:
    """Translate a call of a scalar type, such as `numpy.float32(x)`."""
    dtype, x = dtype_argument(m, cls), elementwise.as_operand(m, x)
    if elementwise.is_array(x):
        return elementwise.copy(m, x, dtype)
    return cast(m, x, dtype) if x.parts and not x.number.weak else for_storing(m, x, dtype)
