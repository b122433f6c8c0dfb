"""Kernels for whole arrays, where NumPy's own loops also differ from what it does to a scalar."""

from __future__ import annotations

from math import inf

from saphir.frontend.python import kernels
from saphir.frontend.python.library import intrinsic
from saphir.frontend.python.library.complex_ufuncs import pair
from saphir.frontend.python.library.elements import pick
from saphir.frontend.python.library.primitives import libm
from saphir.frontend.python.machine import Machine
from saphir.frontend.python.values import Val, constant
from saphir.ir import ops

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


@intrinsic()
def _approximate(m: Machine, name: Val, *args: Val) -> Val:
    """Call the C library, or in a vector loop a routine that may be a few ulps off."""
    result = m.invoke(constant(libm), name, *args)
    result.value.flags |= ops.REASSOC
    return result


@intrinsic()
def _root(m: Machine, x: Val) -> Val:
    return kernels.compute(m, "sqrt", [x], x.number)


@intrinsic()
def _is_constant(m: Machine, x: Val) -> bool:
    return x.value.op is ops.CONST


def power_by_scalar(x: Any, y: Any) -> Any:
    if _is_constant(y) and (y == 3 or y == 4):  # As close as the vector routine, and for any sign.
        return x * x * (x if y == 3 else x * x)
    if y == 2:
        return x * x
    if y == 0.5:
        return _root(x)
    if y == -1:
        return 1 / x
    return x if y == 1 else power(x, y)


def power(x: Any, y: Any) -> Any:
    return _approximate("pow", x, y)


def exp(x: Any) -> Any:
    return _approximate("exp", x)


def complex_exp(z: Any) -> Any:
    x, y = z.real, z.imag
    # The parts may be finite though their length is not.
    is_large = x > 80
    length = exp(pick(is_large, x / 2, x))
    rest = pick(is_large, length, 1)
    real, imag = length * cos(y) * rest, pick(y == 0, y, length * sin(y) * rest)
    is_lost = (abs(x) == inf) & (not abs(y) < inf)
    return pair(pick(is_lost, length, real), pick(is_lost & (x < 0), 0, imag))


def log(x: Any) -> Any:
    return _approximate("log", x)


def sin(x: Any) -> Any:
    return _approximate("sin", x)


def cos(x: Any) -> Any:
    return _approximate("cos", x)


def tanh(x: Any) -> Any:
    return _approximate("tanh", x)
