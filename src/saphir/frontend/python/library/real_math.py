"""The `math` module. Like CPython, it raises where the C library would give a NaN or overflow."""

from __future__ import annotations

from math import inf, pi

from saphir.frontend.python.library.primitives import libm, scaled
from saphir.frontend.python.library.scalars import kernel, real

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

DOMAIN = "math domain error"
RANGE = "math range error"


def _within(name: str, x: float, is_outside: bool) -> Any:
    if is_outside:
        raise ValueError(DOMAIN)
    return libm(name, x)


def _growing(name: str, x: float) -> Any:
    result = libm(name, x)
    if abs(result) == inf and abs(x) != inf:
        raise OverflowError(RANGE)
    return result


def sqrt(x: Any, /) -> Any:
    if real(x) < 0:
        raise ValueError(DOMAIN)
    return kernel("sqrt", real(x))


def log(x: Any, /, *base: Any) -> Any:
    result = _within("log", real(x), real(x) <= 0)
    return result / log(*base) if base else result


def exp(x: Any, /) -> Any:
    return _growing("exp", real(x))


def exp2(x: Any, /) -> Any:
    return _growing("exp2", real(x))


def expm1(x: Any, /) -> Any:
    return _growing("expm1", real(x))


def sinh(x: Any, /) -> Any:
    return _growing("sinh", real(x))


def cosh(x: Any, /) -> Any:
    return _growing("cosh", real(x))


def log2(x: Any, /) -> Any:
    return _within("log2", real(x), real(x) <= 0)


def log10(x: Any, /) -> Any:
    return _within("log10", real(x), real(x) <= 0)


def log1p(x: Any, /) -> Any:
    return _within("log1p", real(x), real(x) <= -1)


def sin(x: Any, /) -> Any:
    return _within("sin", real(x), isinf(x))


def cos(x: Any, /) -> Any:
    return _within("cos", real(x), isinf(x))


def tan(x: Any, /) -> Any:
    return _within("tan", real(x), isinf(x))


def asin(x: Any, /) -> Any:
    return _within("asin", real(x), fabs(x) > 1)


def acos(x: Any, /) -> Any:
    return _within("acos", real(x), fabs(x) > 1)


def acosh(x: Any, /) -> Any:
    return _within("acosh", real(x), real(x) < 1)


def atanh(x: Any, /) -> Any:
    return _within("atanh", real(x), fabs(x) >= 1)


def atan(x: Any, /) -> Any:
    return libm("atan", real(x))


def tanh(x: Any, /) -> Any:
    return libm("tanh", real(x))


def asinh(x: Any, /) -> Any:
    return libm("asinh", real(x))


def cbrt(x: Any, /) -> Any:
    return libm("cbrt", real(x))


def erf(x: Any, /) -> Any:
    return libm("erf", real(x))


def erfc(x: Any, /) -> Any:
    return libm("erfc", real(x))


def atan2(x: Any, y: Any, /) -> Any:
    return libm("atan2", real(x), real(y))


def copysign(x: Any, y: Any, /) -> Any:
    return libm("copysign", real(x), real(y))


def nextafter(x: Any, y: Any, /) -> Any:
    return libm("nextafter", real(x), real(y))


def floor(x: Any, /) -> int:
    return int(x if isinstance(x, int) else kernel("floor", real(x)))


def ceil(x: Any, /) -> int:
    return int(x if isinstance(x, int) else kernel("ceil", real(x)))


def trunc(x: Any, /) -> int:
    return int(x if isinstance(x, int) else kernel("trunc", real(x)))


def fabs(x: Any, /) -> Any:
    return abs(real(x))


def isnan(x: Any, /) -> Any:
    return real(x) != real(x)


def isinf(x: Any, /) -> Any:
    return fabs(x) == inf


def isfinite(x: Any, /) -> Any:
    return fabs(x) < inf


def isclose(a: Any, b: Any, *, rel_tol: Any = 1e-9, abs_tol: Any = 0.0) -> Any:
    if rel_tol < 0 or abs_tol < 0:
        raise ValueError("tolerances must be non-negative")
    a, b = real(a), real(b)
    if a == b or isinf(a) or isinf(b):
        return a == b
    return abs(a - b) <= real(rel_tol) * max(abs(a), abs(b)) or abs(a - b) <= real(abs_tol)


def degrees(x: Any, /) -> Any:
    return real(x) * (180 / pi)


def radians(x: Any, /) -> Any:
    return real(x) * (pi / 180)


def _is_pole(x: float) -> Any:
    return x <= 0 and x == kernel("floor", x)


def gamma(x: Any, /) -> Any:
    if _is_pole(real(x)):
        raise ValueError(DOMAIN)
    return _growing("tgamma", real(x))


def lgamma(x: Any, /) -> Any:
    if _is_pole(real(x)) and not isinf(x):
        raise ValueError(DOMAIN)
    return _growing("lgamma", real(x))


def power(x: Any, y: Any, /) -> Any:
    x, y = real(x), real(y)
    result = x * x if y == 2 else libm("pow", x, y)
    if not isfinite(result) and isfinite(x) and isfinite(y):
        if isnan(result) or x == 0:
            raise ValueError(DOMAIN)
        raise OverflowError(RANGE)
    return result


def _rest(name: str, x: float, y: float) -> Any:
    result = libm(name, x, y)
    if isnan(result) and not isnan(x) and not isnan(y):
        raise ValueError(DOMAIN)
    return result


def fmod(x: Any, y: Any, /) -> Any:
    return _rest("fmod", real(x), real(y))


def remainder(x: Any, y: Any, /) -> Any:
    return _rest("remainder", real(x), real(y))


def hypot(*sides: Any) -> Any:
    if len(sides) < 2:
        return fabs(sides[0]) if sides else 0.0
    return libm("hypot", real(sides[0]), hypot(*sides[1:]))


def dist(p: Any, q: Any, /) -> Any:
    if len(p) != len(q):
        raise ValueError("both points must have the same number of dimensions")
    result = 0.0
    for n in range(len(p)):
        result = hypot(result, real(p[n]) - real(q[n]))
    return result


def modf(x: Any, /) -> Any:
    whole = kernel("trunc", real(x))
    return copysign(0.0 if isinf(x) else real(x) - whole, x), whole


def frexp(x: Any, /) -> Any:
    if real(x) == 0 or not isfinite(x):
        return real(x), 0
    exponent = int(libm("logb", real(x))) + 1
    return float(scaled(real(x), -exponent)), exponent


def ldexp(x: Any, exponent: int, /) -> Any:
    result = float(scaled(real(x), max(-5000, min(exponent.__index__(), 5000))))
    if isinf(result) and not isinf(x):
        raise OverflowError(RANGE)
    return result


def gcd(*numbers: Any) -> Any:
    if not numbers:
        return 0
    a, b = abs(numbers[0].__index__()), gcd(*numbers[1:])
    while b:
        a, b = b, a % b
    return a


def lcm(*numbers: Any) -> Any:
    if not numbers:
        return 1
    a, b = abs(numbers[0].__index__()), lcm(*numbers[1:])
    return a and b and a // gcd(a, b) * b


def isqrt(n: Any, /) -> int:
    n = n.__index__()
    if n < 0:
        raise ValueError("isqrt() argument must be nonnegative")
    root = int(sqrt(n))  # Rounding can make it one too large, and never too small.
    return root - 1 if root and root > n // root else root


def factorial(n: Any, /) -> int:
    return perm(n, n)


def _counts(n: Any, k: Any) -> tuple[int, int]:
    if n < 0 or k < 0:
        raise ValueError("the arguments must be non-negative integers")
    return n.__index__(), k.__index__()


def perm(n: Any, k: Any = None, /) -> int:
    n, k = _counts(n, n if k is None else k)
    result = 0 if k > n else 1
    for step in range(k * result):
        result *= n - step
    return result


def comb(n: Any, k: Any, /) -> int:
    n, k = _counts(n, k)
    result = 0 if k > n else 1
    for step in range(1, min(k, n - k) + 1):
        common = gcd(result, step)
        result = result // common * ((n - step + 1) // (step // common))
    return result


def prod(items: Any, /, *, start: Any = 1) -> Any:
    for item in items:
        start = start * item
    return start
