"""What is known about an integer: its signed range, its unsigned range, and some of its bits.

Each view says what the others cannot, such as -1 to 1, 100 to 200 in a byte, or a multiple of 8.
`_tighten` lets them teach each other (a reduced product: Cousot and Cousot, "Systematic Design of
Program Analysis Frameworks", 1979). None stands for no value at all: the code never runs.
"""

from __future__ import annotations

from saphir.ir import ops
from saphir.ir.ops import NSW, NUW, Op
from saphir.ir.types import I1, Type


class Bounds:
    """`least` to `greatest` as signed, and `low` to `high` as unsigned, all inclusive.

    The bits of `sure` are set, and those outside `maybe` are clear.
    """

    __slots__ = ("greatest", "high", "least", "low", "maybe", "sure", "type")

    def __init__(
        self, type: Type, least: int, greatest: int, low: int, high: int, sure: int, maybe: int
    ) -> None:
        self.type = type
        self.least = least
        self.greatest = greatest
        self.low = low
        self.high = high
        self.sure = sure
        self.maybe = maybe

    def parts(self) -> tuple[int, int, int, int, int, int]:
        return self.least, self.greatest, self.low, self.high, self.sure, self.maybe

    def fits(self, type: Type, signed: bool) -> bool:
        """Would the value survive being truncated to `type` and extended again?"""
        if signed:
            return ~(type.mask >> 1) <= self.least and self.greatest <= type.mask >> 1
        return self.high <= type.mask


_ANYTHING: dict[Type, Bounds] = {}


def anything(type: Type) -> Bounds:
    if type not in _ANYTHING:
        top = type.mask >> 1
        _ANYTHING[type] = Bounds(type, ~top, top, 0, type.mask, 0, type.mask)
    return _ANYTHING[type]


def exactly(type: Type, pattern: int) -> Bounds:
    signed = type.signed(pattern)
    return Bounds(type, signed, signed, pattern, pattern, pattern, pattern)


def join(a: Bounds, b: Bounds) -> Bounds:
    """Cover both."""
    least, greatest = min(a.least, b.least), max(a.greatest, b.greatest)
    low, high = min(a.low, b.low), max(a.high, b.high)
    return Bounds(a.type, least, greatest, low, high, a.sure & b.sure, a.maybe | b.maybe)


def widen(old: Bounds, new: Bounds) -> Bounds:
    """Cover `new`, and send whatever has moved since `old` as far as it can go."""
    limit = anything(old.type)
    moved = (old.sure ^ new.sure) | (old.maybe ^ new.maybe)
    unknown = -(moved & -moved) & limit.maybe  # A carry reaches only the higher bits.
    widened = _tighten(
        old.type,
        limit.least if new.least < old.least else old.least,
        limit.greatest if new.greatest > old.greatest else old.greatest,
        limit.low if new.low < old.low else old.low,
        limit.high if new.high > old.high else old.high,
        new.sure & ~unknown,
        new.maybe | unknown,
    )
    return join(widened or new, new)


def assume(a: Bounds, op: Op, b: Bounds, is_left: bool) -> Bounds | None:
    """Return what remains of `a` given `a op b`, or `b op a` if it is not the left operand."""
    least, greatest, low, high, sure, maybe = a.parts()
    gap = int(op is ops.SLT or op is ops.ULT)
    if op is ops.NE:
        if b.low == b.high:
            least, greatest = least + (least == b.least), greatest - (greatest == b.least)
            low, high = low + (low == b.low), high - (high == b.low)
    elif op is ops.EQ:
        least, greatest = max(least, b.least), min(greatest, b.greatest)
        low, high = max(low, b.low), min(high, b.high)
        sure, maybe = sure | b.sure, maybe & b.maybe
    elif op is ops.SLT or op is ops.SLE:
        if is_left:
            greatest = min(greatest, b.greatest - gap)
        else:
            least = max(least, b.least + gap)
    elif is_left:
        high = min(high, b.high - gap)
    else:
        low = max(low, b.low + gap)
    return _tighten(a.type, least, greatest, low, high, sure, maybe)


def no_wrap_flags(op: Op, a: Bounds, b: Bounds) -> int:
    """Return the flags whose promises an add, sub, mul or shl of such operands is sure to keep."""
    least, greatest, low, high = _exact_result(op, a, b)
    limit = anything(a.type)
    signed = NSW if limit.least <= least and greatest <= limit.greatest else 0
    return signed | (NUW if low >= 0 and high <= limit.high else 0)


def apply(op: Op, type: Type, flags: int, args: list[Bounds]) -> Bounds | None:
    """Bound the result of one of the `UNDERSTOOD` operations."""
    a, b = args[0], args[-1]
    if op in ARITHMETIC:
        return _arithmetic(op, flags, a, b)
    if op.shape == "int_compare":
        if assume(a, op, b, True) is None:
            return _FALSE
        return _TRUE if assume(a, ops.NEGATED[op], b, False) is None else anything(I1)
    if op in ops.CHECKED:
        arithmetic, signed = ops.CHECKED[op]
        is_safe = no_wrap_flags(arithmetic, a, b) & (NSW if signed else NUW)
        return _FALSE if is_safe else anything(I1)
    if op is ops.SELECT:
        return join(args[1], b) if a.low != a.high else args[1] if a.low else b
    if len(args) == 1:
        return _unary(op, type, a)
    return _divide(op, a, b) if op.can_trap else _binary(op, a, b)


def _exact_result(op: Op, a: Bounds, b: Bounds) -> tuple[int, int, int, int]:
    """Bound the mathematical result for signed operands, and for unsigned ones."""
    if op is ops.ADD:
        return a.least + b.least, a.greatest + b.greatest, a.low + b.low, a.high + b.high
    if op is ops.SUB:
        return a.least - b.greatest, a.greatest - b.least, a.low - b.high, a.high - b.low
    least, greatest, low, high = b.least, b.greatest, b.low, b.high
    if op is ops.SHL:
        fewest, most = _counts(b)
        least, greatest = low, high = 1 << fewest, 1 << most
    corners = [x * y for x in (a.least, a.greatest) for y in (least, greatest)]
    return min(corners), max(corners), a.low * low, a.high * high


def _arithmetic(op: Op, flags: int, a: Bounds, b: Bounds) -> Bounds | None:
    limit = anything(a.type)
    least, greatest, low, high = _exact_result(op, a, b)
    if not flags & NSW and (least < limit.least or greatest > limit.greatest):
        least, greatest = limit.least, limit.greatest
    if not flags & NUW and (low < 0 or high > limit.high):
        low, high = 0, limit.high
    sure = 0
    if op is ops.SHL and b.low == b.high:
        count = b.low % a.type.bits
        sure, maybe = a.sure << count & limit.maybe, a.maybe << count
    elif op is ops.MUL or op is ops.SHL:  # The zeros at the bottom stay.
        maybe = -(a.maybe & -a.maybe) * (b.maybe & -b.maybe if op is ops.MUL else 1)
    else:
        either = a.maybe | b.maybe
        maybe = -(either & -either)
    least, greatest = max(least, limit.least), min(greatest, limit.greatest)
    return _tighten(a.type, least, greatest, low, high, sure, maybe & limit.maybe)


def _unary(op: Op, type: Type, a: Bounds) -> Bounds | None:
    least, greatest, low, high, sure, maybe = anything(type).parts()
    if op is ops.ZEXT:
        low, high, sure, maybe = a.low, a.high, a.sure, a.maybe
    elif op is ops.SEXT:
        least, greatest = a.least, a.greatest
        sure, maybe = a.type.signed(a.sure) & maybe, a.type.signed(a.maybe) & maybe
    elif op is ops.TRUNC:
        if a.fits(type, signed=True):
            least, greatest = a.least, a.greatest
        if a.fits(type, signed=False):
            low, high = a.low, a.high
        sure, maybe = a.sure & maybe, a.maybe & maybe
    elif op is ops.ABS:
        high = max(-a.least, a.greatest)
    elif op is ops.POPCOUNT:
        low, high = a.sure.bit_count(), a.maybe.bit_count()
    else:  # Only zero has as many leading or trailing zeros as it has bits.
        high = type.bits - (a.low > 0)
    return _tighten(type, least, greatest, low, high, sure, maybe)


def _binary(op: Op, a: Bounds, b: Bounds) -> Bounds | None:
    least, greatest, low, high, sure, maybe = anything(a.type).parts()
    if op is ops.AND:
        high, sure, maybe = min(a.high, b.high), a.sure & b.sure, a.maybe & b.maybe
    elif op is ops.OR:
        low, sure, maybe = max(a.low, b.low), a.sure | b.sure, a.maybe | b.maybe
    elif op is ops.XOR:
        sure = a.sure & ~b.maybe | b.sure & ~a.maybe
        maybe = (a.maybe | b.maybe) & ~(a.sure & b.sure)
    elif op is ops.LSHR:
        fewest, most = _counts(b)
        low, high = a.low >> most, a.high >> fewest
        if fewest == most:
            sure, maybe = a.sure >> most, a.maybe >> most
    elif op is ops.ASHR:
        fewest, most = _counts(b)
        least = min(a.least >> fewest, a.least >> most)
        greatest = max(a.greatest >> fewest, a.greatest >> most)
    else:
        choose = min if op is ops.SMIN or op is ops.UMIN else max
        least, greatest, low, high, sure, maybe = join(a, b).parts()
        if op is ops.SMIN or op is ops.SMAX:
            least, greatest = choose(a.least, b.least), choose(a.greatest, b.greatest)
        else:
            low, high = choose(a.low, b.low), choose(a.high, b.high)
    return _tighten(a.type, least, greatest, low, high, sure, maybe)


def _divide(op: Op, a: Bounds, b: Bounds) -> Bounds | None:
    """The divisor is not zero, or there would be no result."""
    least, greatest, low, high, sure, maybe = anything(a.type).parts()
    if op is ops.UDIV:
        low, high = a.low // max(b.high, 1), a.high // max(b.low, 1)
    elif op is ops.UREM:
        high = min(a.high, b.high - 1)
    elif op is ops.SREM:  # It has the dividend's sign, and is smaller than both operands.
        largest = max(-b.least, b.greatest) - 1
        least, greatest = max(min(a.least, 0), -largest), min(max(a.greatest, 0), largest)
    elif b.least >= 0:
        divisor = max(b.least, 1)
        least, greatest = -(max(-a.least, 0) // divisor), max(a.greatest, 0) // divisor
    return _tighten(a.type, least, greatest, low, high, sure, maybe)


def _counts(count: Bounds) -> tuple[int, int]:
    """Bound a shift count, which wraps at the width."""
    return (count.low, count.high) if count.high < count.type.bits else (0, count.type.bits - 1)


def _tighten(
    type: Type, least: int, greatest: int, low: int, high: int, sure: int, maybe: int
) -> Bounds | None:
    """Return the values that all three views allow."""
    top, wrap = type.mask >> 1, type.mask + 1
    low, high = max(low, sure), min(high, maybe)
    # Once the sign is known, the two ranges say the same thing.
    if least >= 0 or high <= top:
        least = low = max(least, low)
        greatest = high = min(greatest, high)
    elif greatest < 0 or low > top:
        low, high = max(low, least + wrap), min(high, greatest + wrap)
        least, greatest = low - wrap, high - wrap
    if low > high or least > greatest:
        return None
    # The bits above the highest difference between the ends are the same throughout.
    varying = (1 << (low ^ high).bit_length()) - 1
    sure, maybe = sure | low & ~varying, maybe & (high | varying)
    return None if sure & ~maybe else Bounds(type, least, greatest, low, high, sure, maybe)


_FALSE = exactly(I1, 0)
_TRUE = exactly(I1, 1)

ARITHMETIC = frozenset([ops.ADD, ops.SUB, ops.MUL, ops.SHL])
UNDERSTOOD = frozenset(
    ops.BY_NAME[name]
    for names in (
        "add sub mul shl sdiv udiv srem urem and or xor lshr ashr smin smax umin umax",
        "abs clz ctz popcount zext sext trunc select eq ne slt sle ult ule",
        "sadd_overflow ssub_overflow smul_overflow uadd_overflow usub_overflow umul_overflow",
    )
    for name in names.split()
)
