"""exp, log, sin, cos, tanh and pow on vectors of f32 or f64, without branches or tables.

Each reduces its argument to a small interval, in steps that lose almost nothing (Cody and Waite,
"Software Manual for the Elementary Functions", 1980), and sums a Taylor series there. Each returns
its result and a mask of the lanes for which that is good. The rest are rare: NaNs, infinities,
results that overflow or are subnormal, huge angles. The caller leaves those to the C library.
"""

from __future__ import annotations

from math import factorial, ldexp, log, pi, sqrt

from saphir.ir import ops
from saphir.ir.types import F32, F64
from saphir.lib.lanes import Lanes

# In units of 2**-128.
_PI = 0x3_243F6A88_85A308D3_13198A2E_03707344
_LN_2 = 0xB17217F7_D1CF79AB_C9E3B398_03F2F6AF


def exponential(x: Lanes) -> tuple[Lanes, Lanes]:
    vanishes = x.is_below(-104 if x.is_single else -746)
    result = vanishes.choose(x.constant(0), _exponential(x, None, 7 if x.is_single else 13))
    return result, x.apply(ops.FABS).is_below(86 if x.is_single else 707) | vanishes


def logarithm(x: Lanes) -> tuple[Lanes, Lanes]:
    return _logarithm(x, 4 if x.is_single else 10), _is_positive_and_normal(x)


def sine(x: Lanes) -> tuple[Lanes, Lanes]:
    turns, bits = _round(x, 1 / pi)
    return _sine_after_turns(x, turns, bits)


def cosine(x: Lanes) -> tuple[Lanes, Lanes]:
    # cos x = sin(x + π/2), and the quarter turn joins the reduction, where it loses nothing.
    turns, bits = _round(x.times_plus(1 / pi, 0.5), 1)
    return _sine_after_turns(x, turns - 0.5, bits)


def hyperbolic_tangent(x: Lanes) -> tuple[Lanes, Lanes]:
    """tanh |x| = t / (t + 2), where t = exp(2|x|) - 1 is computed without cancellation."""
    size = x.apply(ops.FABS)
    limited = size.apply(ops.FMIN, 10 if x.is_single else 20)
    small, exponent = _reduce_for_exp(limited + limited, None, 7 if x.is_single else 13)
    scale = (exponent + x.pattern(1)).as_floats(x)
    t = small.times_plus(scale, scale - 1)
    sign = x.bits() ^ size.bits()
    return ((t / (t + 2)).bits() | sign).as_floats(x), size.is_below(float("inf"))


def power(x: Lanes, y: Lanes) -> tuple[Lanes, Lanes]:
    """exp(y log x), with enough extra bits in the product for exp to magnify its error."""
    if x.is_single:
        z = _logarithm(x.convert(ops.FPEXT, F64), 6) * y.convert(ops.FPEXT, F64)
        result = _exponential(z, None, 8).convert(ops.FPTRUNC, F32)
        z = z.convert(ops.FPTRUNC, F32)
    else:
        high, low = _long_logarithm(x)
        z, lost = y.exact_product(high)
        result = _exponential(z, y.times_plus(low, lost), 13)
    tame = z.apply(ops.FABS).is_below(86) & y.apply(ops.FABS).is_below(2.0**100)
    return result, _is_positive_and_normal(x) & tame


def _pieces(constant: int, *widths: int) -> list[float]:
    """Split a constant into a sum. Short pieces can be multiplied by small integers exactly."""
    pieces = []
    for width in widths:
        shift = constant.bit_length() - width
        pieces.append(ldexp(constant >> shift, shift - 128))
        constant &= (1 << shift) - 1
    return [*pieces, ldexp(constant, -128)]


def _ln_2(like: Lanes) -> list[float]:
    return _pieces(_LN_2, 15 if like.is_single else 40)


def _round(x: Lanes, factor: float) -> tuple[Lanes, Lanes]:
    """Round x × factor to an integer. Return it as a float, and in the low bits of a pattern."""
    # From here up, consecutive floats are consecutive integers.
    shifter = ldexp(3, x.fraction_bits - 1)
    shifted = x + shifter if factor == 1 else x.times_plus(factor, shifter)
    return shifted - shifter, shifted.bits()


def _subtract_multiple(x: Lanes, count: Lanes, pieces: list[float]) -> Lanes:
    for piece in pieces:
        x = count.times_plus(-piece, x)
    return x


def _reduce_for_exp(x: Lanes, extra: Lanes | None, degree: int) -> tuple[Lanes, Lanes]:
    """With x + extra = k ln 2 + r, return exp(r) - 1, and k in the place of a float's exponent."""
    k, bits = _round(x, 1 / log(2))
    r = _subtract_multiple(x, k, _ln_2(x))
    if extra is not None:
        r = r + extra
    series = r.polynomial([1 / factorial(n) for n in range(2, degree + 1)])
    return series.times_plus(r * r, r), bits << x.fraction_bits


def _exponential(x: Lanes, extra: Lanes | None, degree: int) -> Lanes:
    small, exponent = _reduce_for_exp(x, extra, degree)
    return ((small + 1).bits() + exponent).as_floats(x)


def _is_positive_and_normal(x: Lanes) -> Lanes:
    least = x.constant(2.0 ** (-126 if x.is_single else -1022))
    return least.is_below(x) & x.is_below(float("inf"))


def _reduce_for_log(x: Lanes) -> tuple[Lanes, Lanes]:
    """Return k and f, where x = 2**k × (1 + f) and 1 + f lies between √½ and √2."""
    width, lowest = x.fraction_bits, x.pattern(sqrt(0.5))
    bits = x.bits() + (x.pattern(1) - lowest)
    bias = x.pattern(1) >> width
    k = (bits >> width | x.pattern(2.0**width)).as_floats(x) - (2.0**width + bias)
    return k, ((bits & (1 << width) - 1) + lowest).as_floats(x) - 1


def _log_series(s: Lanes, terms: int) -> Lanes:
    """With s = f / (2 + f), log(1 + f) is 2s + s × this."""
    square = s * s
    return square * square.polynomial([2 / (2 * n + 3) for n in range(terms)])


def _logarithm(x: Lanes, terms: int) -> Lanes:
    k, f = _reduce_for_log(x)
    s = f / (f + 2)
    high, low = _ln_2(x)
    # 2s = f - s f, which keeps the largest term exact.
    return k.times_plus(high, s.times_plus(_log_series(s, terms) - f, k * low) + f)


def _long_logarithm(x: Lanes) -> tuple[Lanes, Lanes]:
    """Return the logarithm as a sum of two floats."""
    k, f = _reduce_for_log(x)
    divisor = f + 2
    s = f / divisor
    product, lost = s.exact_product(divisor)
    s_low = (f - product - lost - s * (f - (divisor - 2))) / divisor
    high, low = _ln_2(x)
    whole, twice = k * high, s + s
    head = whole + twice
    # The series changes by 2s² for each unit of s.
    correction = s_low * (twice.times_plus(s, 2))
    tail = s.times_plus(_log_series(s, 11), k.times_plus(low, correction)) + (whole - head + twice)
    total = head + tail
    return total, head - total + tail


def _sine_after_turns(x: Lanes, turns: Lanes, bits: Lanes) -> tuple[Lanes, Lanes]:
    """Return the sine of x - turns × π, negated if the integer in `bits` is odd."""
    single = x.is_single
    r = _subtract_multiple(x, turns, _pieces(_PI, 11, 11, 11) if single else _pieces(_PI, 30, 30))
    square = r * r
    orders = range(3, 14 if single else 22, 2)
    series = square.polynomial([(-1) ** (n // 2) / factorial(n) for n in orders])
    result = r * square.times_plus(series, 1)
    size = x.apply(ops.FABS)
    # Very near a zero, so many bits cancel that those of π do not suffice.
    precise = (turns.apply(ops.FABS) * 2.0 ** (-27 if single else -53) - 2.0**-100).is_below(
        r.apply(ops.FABS)
    )
    good = size.is_below(1e4 if single else 1e7) & precise
    return (result.bits() ^ bits << x.value.type.bits - 1).as_floats(x), good
