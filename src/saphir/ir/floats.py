"""Floats as bit patterns: IEEE 754 binary32, binary64 and binary128, and the x87's 80-bit format.

Every result is rounded once, to nearest with ties to even. `type` is always a scalar type.
The host's doubles do the work where they give the same answer, and exact integer ratios elsewhere.
"""

from __future__ import annotations

import math
from struct import Struct

from saphir.ir.types import F32, F64, F80, F128, Type


class _Format:
    __slots__ = ("bias", "field_bits", "highest_exponent", "infinity", "precision", "quiet_bit")

    def __init__(self, precision: int, exponent_bits: int, stores_leading_one: bool) -> None:
        self.precision = precision
        self.field_bits = precision if stores_leading_one else precision - 1
        self.highest_exponent = (1 << exponent_bits) - 1
        self.bias = self.highest_exponent >> 1
        self.quiet_bit = 1 << (precision - 2)
        self.infinity = self.pack(self.highest_exponent, 1 << (precision - 1))

    def pack(self, exponent: int, significand: int) -> int:
        return exponent << self.field_bits | significand & ((1 << self.field_bits) - 1)


_FORMATS = {
    F32: _Format(24, 8, False),
    F64: _Format(53, 11, False),
    F80: _Format(64, 15, True),
    F128: _Format(113, 15, False),
}
_SINGLE = Struct("<f")
_DOUBLE = Struct("<d")


def precision(type: Type) -> int:
    """Return the number of significant bits."""
    return _FORMATS[type].precision


def sign_bit(type: Type) -> int:
    return 1 << (type.bits - 1)


def infinity(type: Type, negative: bool = False) -> int:
    return _FORMATS[type].infinity | (sign_bit(type) if negative else 0)


def nan(type: Type) -> int:
    """Return the positive quiet NaN with no payload."""
    format = _FORMATS[type]
    return format.infinity | format.quiet_bit


def is_negative(type: Type, pattern: int) -> bool:
    """Is the sign bit set? It is for -0.0."""
    return pattern >> (type.bits - 1) != 0


def is_zero(type: Type, pattern: int) -> bool:
    return pattern & (type.mask >> 1) == 0


def is_infinite(type: Type, pattern: int) -> bool:
    return pattern & (type.mask >> 1) == _FORMATS[type].infinity


def is_finite(type: Type, pattern: int) -> bool:
    format = _FORMATS[type]
    exponent = pattern >> format.field_bits & format.highest_exponent
    if type is F80 and exponent != 0 and not pattern >> 63 & 1:
        return False  # The x87 treats a number that lacks its leading one as a NaN.
    return exponent != format.highest_exponent


def is_nan(type: Type, pattern: int) -> bool:
    return not is_finite(type, pattern) and not is_infinite(type, pattern)


def from_ratio(type: Type, numerator: int, denominator: int) -> int:
    """Round `numerator / denominator`. What is too large becomes an infinity."""
    if numerator == 0:
        return 0
    format = _FORMATS[type]
    sign = sign_bit(type) if (numerator < 0) != (denominator < 0) else 0
    numerator, denominator = abs(numerator), abs(denominator)

    # Find the exponent of the leading bit, and from it that of the last bit that is kept.
    leading = numerator.bit_length() - denominator.bit_length()
    if numerator << max(-leading, 0) < denominator << max(leading, 0):
        leading -= 1
    leading = max(leading, 1 - format.bias)
    last = leading - format.precision + 1

    denominator <<= max(last, 0)
    significand, remainder = divmod(numerator << max(-last, 0), denominator)
    if 2 * remainder + (significand & 1) > denominator:
        significand += 1
    if significand >> format.precision:
        significand >>= 1
        leading += 1

    exponent = leading + format.bias if significand >> (format.precision - 1) else 0
    if exponent >= format.highest_exponent:
        return sign | format.infinity
    return sign | format.pack(exponent, significand)


def to_ratio(type: Type, pattern: int) -> tuple[int, int]:
    """Return a finite float's exact numerator, and a denominator that is a power of two."""
    format = _FORMATS[type]
    exponent = pattern >> format.field_bits & format.highest_exponent
    significand = pattern & ((1 << format.field_bits) - 1)
    if significand == 0 and exponent == 0:
        return 0, 1
    if exponent != 0:
        significand |= 1 << (format.precision - 1)
    if is_negative(type, pattern):
        significand = -significand
    last = max(exponent, 1) - format.bias - format.precision + 1
    return significand << max(last, 0), 1 << max(-last, 0)


def from_int(type: Type, number: int) -> int:
    return from_ratio(type, number, 1)


def to_int(type: Type, pattern: int) -> int:
    """Round a finite float towards zero."""
    numerator, denominator = to_ratio(type, pattern)
    return numerator // denominator if numerator >= 0 else -(-numerator // denominator)


def from_float(type: Type, number: float) -> int:
    if type is F32:
        try:
            return int.from_bytes(_SINGLE.pack(number), "little")
        except OverflowError:
            return infinity(F32, number < 0)
    double = int.from_bytes(_DOUBLE.pack(number), "little")
    return double if type is F64 else convert(type, F64, double)


def to_float(type: Type, pattern: int) -> float:
    """Return the nearest Python float, which is exact up to f64."""
    if type.bits > 64:
        pattern = convert(F64, type, pattern)
    layout = _SINGLE if type is F32 else _DOUBLE
    number: float = layout.unpack(pattern.to_bytes(layout.size, "little"))[0]
    return number


def convert(type: Type, source: Type, pattern: int) -> int:
    """Round a float of the type `source` to `type`."""
    if is_finite(source, pattern):
        numerator, denominator = to_ratio(source, pattern)
        result = from_ratio(type, numerator, denominator)
    else:
        result = infinity(type) if is_infinite(source, pattern) else nan(type)
    return result | sign_bit(type) if is_negative(source, pattern) else result


def compare(type: Type, a: int, b: int) -> int | None:
    """Return -1, 0 or 1 as `a` is below, equal to or above `b`, or None if either is a NaN."""
    if is_nan(type, a) or is_nan(type, b):
        return None
    # Apart from the sign, floats are ordered like their patterns.
    sign = sign_bit(type)
    x = sign - a if a & sign else a
    y = sign - b if b & sign else b
    return -1 if x < y else 1 if x > y else 0


# Arithmetic. A double has over twice the precision of a single, so for these five operations,
# rounding first to double and then to single is harmless (Figueroa, 1995).


def add(type: Type, a: int, b: int) -> int:
    if type.bits > 64:
        return fma(type, a, from_int(type, 1), b)
    return from_float(type, to_float(type, a) + to_float(type, b))


def subtract(type: Type, a: int, b: int) -> int:
    return add(type, a, b ^ sign_bit(type))


def multiply(type: Type, a: int, b: int) -> int:
    if type.bits > 64:
        return fma(type, a, b, sign_bit(type))  # Adding -0.0 changes nothing.
    return from_float(type, to_float(type, a) * to_float(type, b))


def divide(type: Type, a: int, b: int) -> int:
    if is_zero(type, b):
        return multiply(type, a, infinity(type, is_negative(type, b)))
    if type.bits <= 64:
        return from_float(type, to_float(type, a) / to_float(type, b))
    if is_zero(type, a) or not is_finite(type, a) or not is_finite(type, b):
        return from_float(type, _stand_in(type, a) / _stand_in(type, b))
    a_above, a_below = to_ratio(type, a)
    b_above, b_below = to_ratio(type, b)
    return from_ratio(type, a_above * b_below, a_below * b_above)


def square_root(type: Type, a: int) -> int:
    if is_zero(type, a):
        return a
    if is_negative(type, a) or is_nan(type, a):
        return nan(type)
    if type.bits <= 64 or is_infinite(type, a):
        return from_float(type, math.sqrt(to_float(type, a)))
    # Take the root to spare bits, and let one more bit say whether it was inexact.
    numerator, denominator = to_ratio(type, a)
    spare = precision(type) + 2
    square = numerator * denominator << 2 * spare
    root = math.isqrt(square)
    return from_ratio(type, 2 * root + int(root * root != square), denominator << (spare + 1))


def to_whole(type: Type, a: int, direction: str) -> int:
    """Round to a whole number: "down", "up", towards "zero" or to the "nearest"."""
    if not is_finite(type, a):
        return a if is_infinite(type, a) else nan(type)
    numerator, denominator = to_ratio(type, a)
    whole, rest = divmod(numerator, denominator)
    if direction == "nearest":
        whole += 2 * rest + (whole & 1) > denominator
    elif direction == "up" or (direction == "zero" and numerator < 0):
        whole += rest != 0
    return from_int(type, whole) | a & sign_bit(type)


def fma(type: Type, a: int, b: int, c: int) -> int:
    """Return `a * b + c`, rounded once."""
    if is_finite(type, a) and is_finite(type, b) and is_finite(type, c):
        a_above, a_below = to_ratio(type, a)
        b_above, b_below = to_ratio(type, b)
        c_above, c_below = to_ratio(type, c)
        numerator = a_above * b_above * c_below + c_above * a_below * b_below
        if numerator != 0:
            return from_ratio(type, numerator, a_below * b_below * c_below)
    return from_float(type, _stand_in(type, a) * _stand_in(type, b) + _stand_in(type, c))


def _stand_in(type: Type, pattern: int) -> float:
    """Return a double of the same sign and class: enough to work out a zero, infinity or NaN."""
    if is_zero(type, pattern) or not is_finite(type, pattern):
        return to_float(type, pattern)
    return -1.0 if is_negative(type, pattern) else 1.0
