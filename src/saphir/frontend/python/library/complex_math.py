"""Python's complex numbers, and the `cmath` module."""

from __future__ import annotations

import math

from saphir.frontend.python.library.primitives import libm
from saphir.frontend.python.library.real_math import DOMAIN, RANGE
from saphir.frontend.python.library.scalars import kernel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# CPython's complex power divides by exp(x) or multiplies by exp(-x), by its patch release.
_DIVIDES = all((1j ** (n * 1j)).real == 1 / math.exp(n * math.pi / 2) for n in range(1, 20))


def absolute(z: complex) -> Any:
    result = libm("hypot", z.real, z.imag)
    if math.isinf(result) and isfinite(z):
        raise OverflowError("absolute value too large")
    return result


def divide(a: complex, b: complex) -> Any:
    """Smith's method, which scales by the larger half of the divisor."""
    if b == 0:  # Only under `error_model="numpy"`.
        return kernel("divide", a, b)
    if abs(b.real) >= abs(b.imag):
        ratio = b.imag / b.real
        size = b.real + b.imag * ratio
        return complex((a.real + a.imag * ratio) / size, (a.imag - a.real * ratio) / size)
    if not abs(b.imag) >= abs(b.real):
        return complex(math.nan, math.nan)
    ratio = b.real / b.imag
    size = b.real * ratio + b.imag
    return complex((a.real * ratio + a.imag) / size, (a.imag * ratio - a.real) / size)


def power(z: complex, w: complex) -> complex:
    if z == 0 and (w.imag != 0 or w.real < 0):
        raise ZeroDivisionError("zero to a negative or complex power")
    if w == 2:
        result = (1 + 0j) * (z * z)
    elif w.imag == 0 and abs(w.real) <= 100 and w.real == kernel("floor", w.real):
        result = _whole_power(z, int(abs(w.real)))
        result = result if w.real > 0 else (1 + 0j) / result
    elif z == 0:
        result = 0j
    else:
        radius, angle = libm("hypot", z.real, z.imag), phase(z)
        size, turn = libm("pow", radius, w.real), angle * w.real
        if w.imag != 0:
            if _DIVIDES:
                size = kernel("divide", size, libm("exp", angle * w.imag))
            else:
                size *= libm("exp", -angle * w.imag)
            turn += w.imag * libm("log", radius)
        result = complex(size * libm("cos", turn), size * libm("sin", turn))
    if isinf(result):
        raise OverflowError("complex exponentiation")
    return result


def _whole_power(z: complex, exponent: int) -> complex:
    result = 1 + 0j
    while exponent:
        if exponent & 1:
            result *= z
        z, exponent = z * z, exponent >> 1
    return result


def isnan(z: Any, /) -> bool:
    return math.isnan(z.real) or math.isnan(z.imag)


def isinf(z: Any, /) -> bool:
    return math.isinf(z.real) or math.isinf(z.imag)


def isfinite(z: Any, /) -> bool:
    return math.isfinite(z.real) and math.isfinite(z.imag)


def isclose(a: Any, b: Any, *, rel_tol: Any = 1e-9, abs_tol: Any = 0.0) -> Any:
    if rel_tol < 0 or abs_tol < 0:
        raise ValueError("tolerances must be non-negative")
    a, b = complex(a), complex(b)
    if a == b or isinf(a) or isinf(b):
        return a == b
    return abs(a - b) <= float(rel_tol) * max(abs(a), abs(b)) or abs(a - b) <= float(abs_tol)


def phase(z: Any, /) -> float:
    return math.atan2(z.imag, z.real)


def polar(z: Any, /) -> tuple[float, float]:
    return abs(complex(z)), phase(z)


def rect(r: Any, phi: Any, /) -> complex:
    size, angle = float(r), float(phi)
    if angle == 0:
        return complex(size, angle * math.copysign(1.0, size))
    return complex(size * math.cos(angle), size * math.sin(angle))


def _apply(name: str, z: Any, has_poles: bool = False) -> Any:
    result = kernel(name, complex(z))
    if not isfinite(result) and isfinite(z):
        if has_poles:
            raise ValueError(DOMAIN)
        raise OverflowError(RANGE)
    if isnan(result) and not isnan(z):
        raise ValueError(DOMAIN)
    return result


def log(z: Any, /, *base: Any) -> Any:
    result = _apply("log", z, True)
    if base and base[0] == 1:
        raise ValueError(DOMAIN)
    return result / log(*base) if base else result


def sqrt(z: Any, /) -> Any:
    return _apply("sqrt", z)


def exp(z: Any, /) -> Any:
    return _apply("exp", z)


def log10(z: Any, /) -> Any:
    return _apply("log10", z, True)


def sin(z: Any, /) -> Any:
    return _apply("sin", z)


def cos(z: Any, /) -> Any:
    return _apply("cos", z)


def tan(z: Any, /) -> Any:
    return _apply("tan", z)


def sinh(z: Any, /) -> Any:
    return _apply("sinh", z)


def cosh(z: Any, /) -> Any:
    return _apply("cosh", z)


def tanh(z: Any, /) -> Any:
    return _apply("tanh", z)


def asin(z: Any, /) -> Any:
    return _apply("arcsin", z)


def acos(z: Any, /) -> Any:
    return _apply("arccos", z)


def atan(z: Any, /) -> Any:
    return _apply("arctan", z, True)


def asinh(z: Any, /) -> Any:
    return _apply("arcsinh", z)


def acosh(z: Any, /) -> Any:
    return _apply("arccosh", z)


def atanh(z: Any, /) -> Any:
    return _apply("arctanh", z, True)
