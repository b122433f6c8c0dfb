"""The operators on Python's own numbers that take more than a few instructions."""

from __future__ import annotations

from math import inf

from saphir.frontend.python.library.primitives import libm
from saphir.frontend.python.limits import Unsupported

_EXACT = 2**53


def int_power(base: int, exponent: int) -> int | float:
    if exponent < 0:
        return float_power(float(base), float(exponent))
    if exponent == 2:
        return base * base
    result = 1
    while True:
        if exponent & 1:
            result *= base
        exponent >>= 1
        if exponent == 0:
            return result
        base *= base


def float_power(base: float, exponent: float) -> float:
    if exponent < 0 and base == 0 and exponent != -inf:
        raise ZeroDivisionError("0.0 cannot be raised to a negative power")
    result: float = base * base if exponent == 2 else libm("pow", base, exponent)
    if not abs(result) < inf and abs(base) < inf and abs(exponent) < inf:
        if result != result:
            raise Unsupported("a negative number to a fractional power is complex; use complex(x)")
        raise OverflowError(34, "Numerical result out of range")
    return result


def int_divide(a: int, b: int) -> float:
    """The quotient is rounded once, even where the operands do not fit in floats."""
    if (-_EXACT <= a <= _EXACT and -_EXACT <= b <= _EXACT) or a == 0 or b == 0:
        return float(a) / float(b)
    return _long_division(a, b)


def _long_division(a: int, b: int) -> float:
    # Negative, because the lowest integer has no positive twin.
    rest, divisor = (a if a < 0 else -a), (b if b < 0 else -b)
    if divisor == -1:
        return float(a) * b
    bits, rest, scale = rest // divisor, rest % divisor, 1.0
    while bits < 1 << 55:
        bits, scale = 2 * bits, scale / 2
        if rest <= divisor - rest:
            bits, rest = bits + 1, rest - (divisor - rest)
        else:
            rest *= 2
    result = float(bits | (rest != 0)) * scale
    return result if (a < 0) == (b < 0) else -result


def excess(whole: int, real: float) -> float:
    """Return a number with the sign of `whole - real`, worked out exactly."""
    near = float(whole)
    if near != real:
        return near - real
    return -1.0 if real >= 2.0**63 else float(whole - int(real))
