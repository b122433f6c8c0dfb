"""Kernels for whole arrays, where NumPy's own loops also differ from what it does to a scalar."""

from __future__ import annotations

from saphir.frontend.python import kernels
from saphir.frontend.python.library import intrinsic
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


def power_by_scalar(x: Any, y: Any) -> Any:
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


def log(x: Any) -> Any:
    return _approximate("log", x)


def sin(x: Any) -> Any:
    return _approximate("sin", x)


def cos(x: Any) -> Any:
    return _approximate("cos", x)


def tanh(x: Any) -> Any:
    return _approximate("tanh", x)
