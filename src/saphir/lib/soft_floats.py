"""binary128 arithmetic, and the conversions that involve 128 bits, on bit patterns.

Every float is held in an i128. Results are rounded to nearest, and no exception flag is raised.
The x87's format comes without its explicit leading bit, which makes it one more of IEEE's kind.
"""

from __future__ import annotations

from saphir.ir import floats, ops
from saphir.ir.types import F80, F128, I32, Type
from saphir.lib.words import Word, return_if

_QUOTIENT_STEP = 15  # The bits of an i128 that a significand leaves free.


class _Format:
    def __init__(self, type: Type) -> None:
        self.fraction_bits = floats.precision(type) - 1
        self.sign_place = type.bits - (2 if type is F80 else 1)
        self.highest_exponent = (1 << self.sign_place - self.fraction_bits) - 1
        self.bias = self.highest_exponent >> 1
        self.infinity = self.highest_exponent << self.fraction_bits
        self.nan = self.infinity | 1 << self.fraction_bits - 1

    def with_sign(self, magnitude: Word, is_negative: Word) -> Word:
        return magnitude | is_negative.wide() << self.sign_place


_QUAD = _Format(F128)


class _Number:
    """A float, taken apart. It is significand × 2^(exponent - 127), and bit 127 is set unless 0."""

    def __init__(self, bits: Word, format: _Format = _QUAD) -> None:
        self.is_negative = (bits >> format.sign_place).differs(0)
        self.magnitude = bits & (1 << format.sign_place) - 1
        self.is_zero = self.magnitude.equals(0)
        self.is_infinite = self.magnitude.equals(format.infinity)
        self.is_nan = self.magnitude > format.infinity
        # Taking one from a field that is not zero leaves it as the leading bit.
        field = (self.magnitude >> format.fraction_bits).low().apply(ops.UMAX, 1)
        whole = self.magnitude - ((field - 1).wide() << format.fraction_bits)
        self.significand, self.exponent = _normalize(
            whole, field + (127 - format.bias - format.fraction_bits)
        )


def _normalize(significand: Word, exponent: Word) -> tuple[Word, Word]:
    zeros = significand.apply(ops.CLZ).low()
    return significand << zeros, exponent - zeros


def _shift_sticky(significand: Word, count: Word) -> Word:
    """Shift right, and set the lowest bit if any that is lost was set."""
    count = count.apply(ops.UMIN, 127)
    kept = significand >> count
    return kept | (kept << count).differs(significand)


def _round(is_negative: Word, significand: Word, exponent: Word, format: _Format = _QUAD) -> Word:
    """Put a float together from a significand whose lowest bit may be sticky."""
    significand, exponent = _normalize(significand, exponent + format.bias)
    field = exponent.apply(ops.SMAX, 1)
    shifted = _shift_sticky(significand, field - exponent)
    spare = 127 - format.fraction_bits
    kept = shifted >> spare
    rounds_up = (shifted & (1 << spare) - 1) + (kept & 1) > 1 << spare - 1
    # The leading bit adds one to the field, and so may the carry of rounding.
    magnitude = ((field - 1).wide() << format.fraction_bits) + kept + rounds_up
    magnitude = (field < format.highest_exponent).choose(magnitude, format.infinity)
    return format.with_sign(significand.differs(0).choose(magnitude, 0), is_negative)


def _return_special(is_nan: Word, is_infinite: Word, is_negative: Word) -> None:
    infinity = _QUAD.with_sign(is_negative.wide().constant(_QUAD.infinity), is_negative)
    return_if(is_nan | is_infinite, (~is_nan).choose(infinity, _QUAD.nan))


def add(x: Word, y: Word) -> Word:
    swaps = x << 1 < y << 1
    a, b = _Number(swaps.choose(y, x)), _Number(swaps.choose(x, y))
    subtracts = a.is_negative ^ b.is_negative
    _return_special(a.is_nan | b.is_infinite & subtracts, a.is_infinite, a.is_negative)
    smaller = _shift_sticky(b.significand, a.exponent - b.exponent + 1)
    total = (a.significand >> 1) + subtracts.choose(-smaller, smaller)
    is_negative = a.is_negative & (total.differs(0) | b.is_negative)
    return _round(is_negative, total, a.exponent + 1)


def multiply(x: Word, y: Word) -> Word:
    a, b = _Number(x), _Number(y)
    is_negative, is_infinite = a.is_negative ^ b.is_negative, a.is_infinite | b.is_infinite
    is_nan = a.is_nan | b.is_nan | is_infinite & (a.is_zero | b.is_zero)
    _return_special(is_nan, is_infinite, is_negative)
    is_inexact = (a.significand * b.significand).differs(0)
    product = a.significand.apply(ops.UMULH, b.significand) | is_inexact
    return _round(is_negative, product, a.exponent + b.exponent + 1)


def divide(x: Word, y: Word) -> Word:
    a, b = _Number(x), _Number(y)
    is_negative = a.is_negative ^ b.is_negative
    is_nan = a.is_nan | b.is_nan | a.is_infinite & b.is_infinite | a.is_zero & b.is_zero
    _return_special(is_nan, a.is_infinite | b.is_zero, is_negative)
    quotient, steps = x.constant(0), 8
    return_if(b.is_infinite, _QUAD.with_sign(quotient, is_negative))
    rest, divisor = a.significand >> _QUOTIENT_STEP, b.significand >> _QUOTIENT_STEP
    for _ in range(steps):
        rest <<= _QUOTIENT_STEP
        digit = (rest // divisor).low().wide()
        rest, quotient = rest - digit * divisor, quotient << _QUOTIENT_STEP | digit
    exponent = a.exponent - b.exponent + (127 - steps * _QUOTIENT_STEP)
    return _round(is_negative, quotient | rest.differs(0), exponent)


def compare(x: Word, y: Word) -> Word:
    """Return an i32: -1, 0 or 1 as `x` is below, equal to or above `y`, and 2 for a NaN."""
    sizes = [bits & F128.mask >> 1 for bits in (x, y)]
    a, b = x.is_negative().choose(-sizes[0], sizes[0]), y.is_negative().choose(-sizes[1], sizes[1])
    order = b.compare(ops.SLT, a).resize(I32) - a.compare(ops.SLT, b)
    return (~((sizes[0] > _QUAD.infinity) | (sizes[1] > _QUAD.infinity))).choose(order, 2)


def convert(x: Word, source: Type, result: Type) -> Word:
    a, format = _Number(x, _Format(source)), _Format(result)
    special = a.is_nan.choose(x.constant(format.nan), format.infinity)
    return_if(a.is_nan | a.is_infinite, format.with_sign(special, a.is_negative))
    return _round(a.is_negative, a.significand, a.exponent, format)


def from_integer(x: Word, signed: bool, result: Type) -> Word:
    is_negative = x.is_negative() if signed else x < 0
    return _round(is_negative, is_negative.choose(-x, x), x.low().constant(127), _Format(result))


def to_integer(x: Word, source: Type) -> Word:
    """Round towards zero. The result is known to fit, as a signed or an unsigned number."""
    a = _Number(x, _Format(source))
    whole = (a.exponent < 128).choose(a.significand >> (a.exponent ^ 127), 0)
    return a.is_negative.choose(-whole, whole)
