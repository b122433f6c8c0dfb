"""Unsigned division of 128 bits, from divisions of 64 (Knuth, algorithm 4.3.1 D)."""

from __future__ import annotations

from saphir.ir import ops
from saphir.ir.types import I64
from saphir.lib.words import Word, unless

_DIGIT = 0xFFFF_FFFF


def divide(dividend: Word, divisor: Word, native: str) -> Word:
    """`native` names the target's instruction for `_divide_long`, if it has one."""
    high, low = dividend.high(), divisor.low()
    is_short = divisor.high().equals(0)

    arm = unless(is_short & (high < low))
    arm.ret([_divide_long(Word(arm, dividend.value), low, native).wide().value])

    arm = unless(is_short)
    top = Word(arm, high.value)
    upper = top // low
    rest = (top - upper * low).wide() << 64 | Word(arm, dividend.value).low()
    arm.ret([(upper.wide() << 64 | _divide_long(rest, low, native)).value])

    # The divisor's leading 64 bits give the quotient, or one more. Halving keeps that in range.
    zeros = divisor.high().apply(ops.CLZ)
    guess = _divide_long(dividend >> 1, (divisor << zeros).high(), native) >> (zeros ^ 63)
    least = (guess - guess.differs(0)).wide()
    return least + ~(dividend - least * divisor < divisor)


def _divide_long(dividend: Word, divisor: Word, native: str) -> Word:
    """Divide 128 bits by 64, where the quotient fits in 64."""
    at = dividend.builder
    divisor = Word(at, divisor.value)
    if native:
        args = [dividend.high().value, dividend.low().value, divisor.value]
        return Word(at, at.emit(ops.NATIVE, I64, args, native))
    zeros = divisor.apply(ops.CLZ)
    dividend, divisor = dividend << zeros, divisor << zeros
    rest, quotient = dividend.high(), divisor.constant(0)
    for next_digit in (dividend.low() >> 32, dividend.low() & _DIGIT):
        digit = (rest // (divisor >> 32)).apply(ops.UMIN, _DIGIT)
        remainder = (rest.wide() << 32 | next_digit) - digit.wide() * divisor
        for _ in range(2):  # The estimate is at most two too high.
            is_over = remainder.is_negative()
            digit, remainder = digit - is_over, is_over.choose(remainder + divisor, remainder)
        rest, quotient = remainder.low(), quotient << 32 | digit
    return quotient
