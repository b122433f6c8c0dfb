"""Scalar evolution: how the integers and pointers of one loop change with each iteration.

    loop(i32 %i):                   %i = {0, +, 1}
      %wide = sext i64 %i           %wide = {0, +, 1}, since %i cannot wrap
      %offset = shl i64 %wide, 2    %offset = {0, +, 4}
      %address = ptradd %a, %offset %address = {%a, +, 4}

The recurrence {base, +, step} is base + k × step in iteration k, counted from 0, modulo the width
(Bachmann, Wang and Zima, "Chains of Recurrences", 1994). An extension of a narrow value has a
recurrence only as long as that value does not wrap: for ever if a flag or the exit test says so,
and otherwise up to a horizon. "Unknown" is None, and searches that go too deep end in it.
"""

from __future__ import annotations

from saphir.analysis.counters import Counter, find_counter
from saphir.analysis.loops import Loop
from saphir.analysis.manager import Analyses
from saphir.analysis.sums import Sum, number, opaque, quotient
from saphir.ir import ops
from saphir.ir.graph import Value
from saphir.ir.types import I64, Type

_DEPTH = 12
_LARGEST_SUM = 16

_ARITHMETIC = frozenset([ops.ADD, ops.SUB, ops.MUL, ops.SHL, ops.PTRADD])
_EXTENSIONS = frozenset([ops.SEXT, ops.ZEXT])


class Recurrence:
    """It holds in iteration k if k is at most each of the `horizons`, which are unsigned i64s."""

    __slots__ = ("base", "horizons", "step")

    def __init__(self, base: Sum, step: Sum, horizons: tuple[Sum, ...] = ()) -> None:
        self.base = base
        self.step = step
        self.horizons = horizons

    def at(self, iteration: Value) -> Sum:
        count = opaque(iteration).converted(self.step.type, False)
        return self.base.plus(self.step.times(count))

    def __repr__(self) -> str:
        return f"{{{self.base}, +, {self.step}}}"


class Evolution:
    """The recurrences of one loop, found on demand. An edit of the loop makes them stale."""

    __slots__ = ("_counters", "_dominators", "_extended", "_loops", "_plain", "loop")

    def __init__(self, loop: Loop, analyses: Analyses) -> None:
        self.loop = loop
        self._loops = analyses.loops()
        self._dominators = analyses.dominators()
        self._counters: dict[Value, Counter | None] = {}
        self._plain: dict[Value, Recurrence | None] = {}
        self._extended: dict[tuple[Value, bool], Recurrence | None] = {}

    def recurrence(self, value: Value, depth: int = _DEPTH) -> Recurrence | None:
        """Describe a value of the loop, or one that it uses, wherever that value is computed."""
        if value in self._plain:
            return self._plain[value]
        if not _is_described(value.type):
            return None
        result = _unless_large(self._derive(value, depth - 1)) if depth else None
        if self.loop.is_invariant(value):
            result = result or _invariant(opaque(value))
            result.base.remember(value)
        self._plain[value] = result
        return result

    def counter_of(self, value: Value) -> Counter | None:
        """Return the counter whose parameter or increment this value is."""
        header = self.loop.header
        for param in [value] if value.op is ops.PARAM else value.args:
            if param.op is ops.PARAM and param.block is header and _is_described(param.type):
                if param not in self._counters:
                    self._counters[param] = find_counter(param, self.loop, self._dominators)
                counter = self._counters[param]
                if counter is not None and (value is param or value is counter.next):
                    return counter
        return None

    def _derive(self, value: Value, depth: int) -> Recurrence | None:
        op = value.op
        if not self._is_transparent(value):
            return None
        if op in _ARITHMETIC:
            left = self.recurrence(value.args[0], depth)
            return left and _combine(value, left, self.recurrence(value.args[1], depth))
        if op in _EXTENSIONS:
            return _truncate(self._extend(value.args[0], op is ops.SEXT, depth), value.type)
        if op is ops.TRUNC:
            return _truncate(self.recurrence(value.args[0], depth), value.type)
        counter = self.counter_of(value) if op is ops.PARAM else None
        if counter is None:
            return None
        start = self.recurrence(counter.start, depth)
        return _count(counter, start, self.recurrence(counter.stride, depth))

    def _is_transparent(self, value: Value) -> bool:
        """Looking into a loop that has ended would give its inner values uses outside it."""
        if value.block is None:
            return False
        home = self._loops.loop_of(value.block)
        return home is None or home.contains(self.loop.header)

    def _extend(self, value: Value, signed: bool, depth: int) -> Recurrence | None:
        """Return the recurrence of a narrow value's extension to i64."""
        key = (value, signed)
        if key in self._extended:
            return self._extended[key]
        result = None
        if depth and self._is_transparent(value):
            result = _unless_large(self._extend_exactly(value, signed, depth - 1))
        if result is None:
            narrow = self.recurrence(value, depth)
            result = narrow and _extend_until_wrap(narrow, signed)
        self._extended[key] = result
        return result

    def _extend_exactly(self, value: Value, signed: bool, depth: int) -> Recurrence | None:
        """Move an extension inside an operation that is known not to wrap."""
        op = value.op
        if op is ops.ZEXT or (op is ops.SEXT and signed):
            return self._extend(value.args[0], op is ops.SEXT, depth)
        counter = self.counter_of(value)
        if counter is not None and counter.is_exact(signed):
            start = self._extend(counter.start, signed, depth)
            stride = self._extend(counter.stride, counter.stride_is_signed(signed), depth)
            result = _count(counter, start, stride)
            if result is None or value is counter.param:
                return result
            return Recurrence(result.base.plus(result.step), result.step)
        if op in _ARITHMETIC and value.flags & (ops.NSW if signed else ops.NUW):
            left = self._extend(value.args[0], signed, depth)
            return left and _combine(value, left, self._extend(value.args[1], signed, depth))
        return None


def _is_described(type: Type) -> bool:
    return not type.is_vector and not type.is_float and 8 <= type.bits <= 64


def _invariant(base: Sum) -> Recurrence:
    return Recurrence(base, number(I64 if base.type.is_pointer else base.type, 0))


def _unless_large(recurrence: Recurrence | None) -> Recurrence | None:
    if recurrence is None:
        return None
    size = recurrence.base.size + recurrence.step.size + len(recurrence.horizons)
    return recurrence if size <= _LARGEST_SUM else None


def _count(
    counter: Counter, start: Recurrence | None, stride: Recurrence | None
) -> Recurrence | None:
    if start is None or stride is None:
        return None
    return Recurrence(start.base, stride.base.scaled(-1 if counter.next.op is ops.SUB else 1))


def _combine(value: Value, left: Recurrence, right: Recurrence | None) -> Recurrence | None:
    """Do the arithmetic of `value` on the recurrences of its operands."""
    if right is None:
        return None
    op = value.op
    horizons = left.horizons + right.horizons
    if op is ops.SHL:
        count = value.args[1]
        if count.op is not ops.CONST or count.aux >= value.type.bits:
            return None
        factor = 1 << count.aux
        return Recurrence(left.base.scaled(factor), left.step.scaled(factor), horizons)
    if op is ops.MUL:
        if not right.step.is_zero():
            left, right = right, left
        if not right.step.is_zero():
            return None
        return Recurrence(left.base.times(right.base), left.step.times(right.base), horizons)
    sign = -1 if op is ops.SUB else 1
    return Recurrence(left.base.plus(right.base, sign), left.step.plus(right.step, sign), horizons)


def _truncate(wide: Recurrence | None, type: Type) -> Recurrence | None:
    if wide is None:
        return None
    base, step = wide.base.converted(type, False), wide.step.converted(type, False)
    return Recurrence(base, step, wide.horizons)


def _extend_until_wrap(narrow: Recurrence, signed: bool) -> Recurrence | None:
    if narrow.step.terms:
        return None
    step = narrow.step.constant
    base = narrow.base.converted(I64, signed)
    if step == 0:
        return Recurrence(base, number(I64, 0), narrow.horizons)
    mask = narrow.base.type.mask
    lowest = -(mask >> 1) - 1 if signed else 0
    room = base.scaled(-1).offset(lowest + mask) if step > 0 else base.offset(-lowest)
    return Recurrence(base, number(I64, step), (*narrow.horizons, quotient(room, abs(step))))
