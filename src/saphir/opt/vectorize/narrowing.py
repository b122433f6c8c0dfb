"""Doing in 8 or 16 bits what C has promoted to `int`, which fits more lanes in a vector.

    c[i] = (a[i] + b[i] + 1) >> 1;      on bytes: the sum is below 512, so 16 bits are enough

A narrow lane holds the low bits of the true value. For sums, products and logic that is all that
a later truncation needs. Comparisons need the whole value, so its range must fit in the lane. A
right shift of a value that does not fit leaves fewer correct bits.
"""

from __future__ import annotations

from saphir.analysis.bits import possible_ones
from saphir.ir import ops
from saphir.ir.graph import Value
from saphir.ir.ops import Op
from saphir.ir.types import I32, Type

_LOWEST, _HIGHEST = -(1 << 31), (1 << 31) - 1

_ORDERED = frozenset([ops.SMIN, ops.SMAX, ops.UMIN, ops.UMAX])
_UNSIGNED = {ops.SLT: ops.ULT, ops.SLE: ops.ULE, ops.SMIN: ops.UMIN, ops.SMAX: ops.UMAX}


class _Fact:
    """An i32 lies between `low` and `high`, and the lowest `correct` bits of its lane are right."""

    __slots__ = ("correct", "high", "low")

    def __init__(self, low: int, high: int, correct: int) -> None:
        wraps = low < _LOWEST or high > _HIGHEST
        self.low = _LOWEST if wraps else low
        self.high = _HIGHEST if wraps else high
        self.correct = correct

    def is_whole(self, bits: int, signed: bool) -> bool:
        """Does extending a lane of this width give the true value?"""
        lowest = -(1 << (bits - 1)) if signed else 0
        return self.correct >= bits and lowest <= self.low and self.high < lowest + (1 << bits)


def narrowed_opcodes(inputs: list[Value], work: list[Value], lane: Type) -> dict[Value, Op] | None:
    """If every i32 can be computed in `lane`, return the opcodes that change, and otherwise None.

    `inputs` are invariants and counters, and `work` lists the other values in order. No value of
    another type may be wider than `lane`.
    """
    narrower = _Narrower(lane.bits)
    for value in inputs:
        if value.type is I32:
            narrower.facts[value] = _Fact(*_range_of(value), lane.bits)
    for value in work:
        if value.type is I32:
            fact = narrower.compute(value)
            if fact is None:
                return None
            narrower.facts[value] = fact
        elif any(arg.type is I32 for arg in value.args) and not narrower.consume(value):
            return None
    return narrower.opcodes


def _range_of(value: Value) -> tuple[int, int]:
    if value.op is ops.CONST:
        return I32.signed(value.aux), I32.signed(value.aux)
    if value.op is ops.SEXT:
        half = 1 << (value.args[0].type.bits - 1)
        return -half, half - 1
    return 0, possible_ones(value)


class _Narrower:
    __slots__ = ("_bits", "facts", "opcodes")

    def __init__(self, bits: int) -> None:
        self._bits = bits
        self.facts: dict[Value, _Fact] = {}
        self.opcodes: dict[Value, Op] = {}

    def consume(self, value: Value) -> bool:
        """Can an instruction that takes an i32, and gives something else, do with the lane?"""
        if value.op is ops.TRUNC:
            return self.facts[value.args[0]].correct >= value.type.bits
        return value.op.shape == "int_compare" and self._order(value)

    def compute(self, value: Value) -> _Fact | None:
        op, bits = value.op, self._bits
        if op is ops.ZEXT or op is ops.SEXT:
            return _Fact(*_range_of(value), bits)
        if op is ops.ABS:
            a = self.facts[value.args[0]]
            return _Fact(0, max(-a.low, a.high), bits) if a.is_whole(bits, True) else None
        if op.shape != "int_binary" and op is not ops.SELECT:
            return None
        if op is ops.SHL or op is ops.LSHR or op is ops.ASHR:
            return self._shift(value)

        a, b = self.facts[value.args[-2]], self.facts[value.args[-1]]
        correct = min(a.correct, b.correct)
        natural = a.low >= 0 and b.low >= 0
        if op is ops.ADD:
            return _Fact(a.low + b.low, a.high + b.high, correct)
        if op is ops.SUB:
            return _Fact(a.low - b.high, a.high - b.low, correct)
        if op is ops.MUL:
            corners = [x * y for x in (a.low, a.high) for y in (b.low, b.high)]
            return _Fact(min(corners), max(corners), correct)
        if op is ops.AND and b.low >= 0:
            # A mask clears the bits that are wrong, if it is right itself.
            return _Fact(0, b.high, b.correct if b.high >> a.correct == 0 else correct)
        if op is ops.AND or op is ops.OR or op is ops.XOR:
            ones = (1 << max(a.high, b.high).bit_length()) - 1
            return _Fact(0, ones, correct) if natural else _Fact(_LOWEST, _HIGHEST, correct)
        if op in _ORDERED and not self._order(value):
            return None
        if op is ops.SMIN or (op is ops.UMIN and natural):
            return _Fact(min(a.low, b.low), min(a.high, b.high), correct)
        if op is ops.SMAX or (op is ops.UMAX and natural):
            return _Fact(max(a.low, b.low), max(a.high, b.high), correct)
        if op is ops.SELECT or op in _ORDERED:
            return _Fact(min(a.low, b.low), max(a.high, b.high), correct)
        return None

    def _order(self, value: Value) -> bool:
        """Can the lanes of both operands be compared in place of their true values?"""
        a, b = self.facts[value.args[0]], self.facts[value.args[1]]
        if a.is_whole(self._bits, True) and b.is_whole(self._bits, True):
            return True
        self.opcodes[value] = _UNSIGNED.get(value.op, value.op)
        return a.is_whole(self._bits, False) and b.is_whole(self._bits, False)

    def _shift(self, value: Value) -> _Fact | None:
        op, bits = value.op, self._bits
        if value.args[1].op is not ops.CONST or value.args[1].aux >= bits:
            return None
        a = self.facts[value.args[0]]
        count: int = value.args[1].aux
        if op is ops.SHL:
            return _Fact(a.low << count, a.high << count, min(a.correct + count, bits))
        if op is ops.ASHR and a.is_whole(bits, True):
            return _Fact(a.low >> count, a.high >> count, bits)
        self.opcodes[value] = ops.LSHR
        correct = bits if a.is_whole(bits, False) else max(a.correct - count, 0)
        if op is ops.LSHR and a.low < 0:
            return _Fact(0, I32.mask >> count, correct)
        return _Fact(a.low >> count, a.high >> count, correct)
