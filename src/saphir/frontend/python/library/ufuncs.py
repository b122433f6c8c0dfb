"""What each ufunc does to one element. The operands already have the types of NumPy's loop."""

from __future__ import annotations

from saphir.frontend.python.library.primitives import kind, libm, like

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def power(x: Any, y: Any) -> Any:
    if kind(x) == "f":
        return x * x if y == 2 else libm("pow", x, y)
    if y < 0:
        raise ValueError("Integers to negative integer powers are not allowed.")
    if y == 2:
        return x * x
    result = like(x, 1)
    while y:
        if y & 1:
            result *= x
        x *= x
        y >>= 1
    return result


def exp(x: Any) -> Any:
    return libm("exp", x)


def log(x: Any) -> Any:
    return libm("log", x)


def sin(x: Any) -> Any:
    return libm("sin", x)


def cos(x: Any) -> Any:
    return libm("cos", x)


def tanh(x: Any) -> Any:
    return libm("tanh", x)
