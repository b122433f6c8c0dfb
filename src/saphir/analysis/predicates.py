"""Tests to make before a loop, which prove that a condition holds in all its iterations.

Each is a pair (a, b) of sums that says a ≤ b, without sign. Every comparison can be put that way:
a signed one after adding half the range to both sides.

Let x move by a step s in each of the iterations 0 to `last`, and so by span = |s| × last in all.
It stays at most n, and never wraps, if

    span does not overflow,    span ≤ n,    and    lowest x ≤ n - span.

None of these can overflow in its turn. They are pairs again, and in a rectangular nest only
`lowest x` changes in the next loop out, so the same rule takes them there.
"""

from __future__ import annotations

from saphir.analysis.counters import comparison_on
from saphir.analysis.loops import Loop
from saphir.analysis.manager import Analyses
from saphir.analysis.recurrences import Recurrence, chain
from saphir.analysis.scev import Evolution
from saphir.analysis.sums import Sum, apply, number, opaque, upper_bound
from saphir.analysis.tallies import find_tally, magnitude
from saphir.analysis.trip_count import Proviso, latch_count, undecided
from saphir.ir import ops
from saphir.ir.graph import TRUE, Value
from saphir.ir.ops import Op
from saphir.ir.types import I1, I64

_MOST_PREDICATES = 24  # For one check.
_MOST_CONDITIONS = 8


class Predicates:
    """An answer is None if there is no such test, or if it could never pass."""

    __slots__ = ("_count", "_evolution", "_loop")

    def __init__(self, loop: Loop, analyses: Analyses) -> None:
        self._loop = loop
        self._evolution = Evolution(loop, analyses)
        self._count = latch_count(self._evolution)

    def is_invariant(self, condition: Value) -> bool:
        """Hoisting leaves a comparison of invariants beside its branch."""
        loop = self._loop
        if loop.is_invariant(condition):
            return True
        is_comparison = condition.op.shape.endswith("compare")
        return is_comparison and all(loop.is_invariant(arg) for arg in condition.args)

    def is_predictable(self, condition: Value) -> bool:
        """Does a condition depend on counters or invariants, and not only on data?"""
        work = [condition]
        for value in work[:1] if condition.type is not I1 else work:
            if value.op in (ops.AND, ops.OR, ops.XOR) and len(work) < _MOST_CONDITIONS:
                work += [arg for arg in value.args if arg.id >= 0]
            elif self.is_invariant(value):
                return True
            else:
                sides = value.args if value.op.shape == "int_compare" else [value]
                found = [self._evolution.recurrence(side) for side in sides]
                if any(own is not None and not own.is_invariant() for own in found):
                    return True
        return False

    def for_condition(self, condition: Value, truth: bool) -> list[Proviso] | None:
        """Prove that an i1, which every iteration computes, always has this truth."""
        found: list[Proviso] = []
        work = [(condition, truth)]
        for value, wanted in work:
            op = value.op
            if len(work) > _MOST_CONDITIONS:
                return None
            if op is (ops.AND if wanted else ops.OR):
                work += [(arg, wanted) for arg in value.args]
            elif op is ops.XOR and value.args[1] is TRUE:
                work.append((value.args[0], not wanted))
            else:
                own = self._for_test(value, wanted)
                if own is None:
                    return None
                found += own
        return _finished(found)

    def for_all(self, predicates: list[Proviso]) -> list[Proviso] | None:
        """Prove the predicates of an inner loop, for every time that it is entered."""
        found: list[Proviso] = []
        for small, large in predicates:
            own = self._at_most(self._evolution.of_sum(small), self._evolution.of_sum(large))
            if own is None:
                return None
            found += own
        return _finished(found)

    def _for_test(self, test: Value, truth: bool) -> list[Proviso] | None:
        op = test.op
        if op.shape == "int_compare":
            left, right = [self._evolution.recurrence(arg) for arg in test.args]
            if left is not None and right is not None:
                if truth:
                    return self._compare(op, left, right)
                return self._compare(ops.NEGATED[op], right, left)
        if op in ops.CHECKED and not truth and not self._loop.is_invariant(test):
            return self._without_overflow(test)
        if self._loop.is_invariant(test):
            outcome = opaque(test)
        elif op.shape == "float_compare" and self.is_invariant(test):
            outcome = apply(op, I1, *[opaque(arg) for arg in test.args])
        else:
            return None
        wide = outcome.converted(I64, False)
        return [(number(I64, 1), wide) if truth else (wide, number(I64, 0))]

    def _without_overflow(self, test: Value) -> list[Proviso] | None:
        """Ask for operands that are small enough whatever they are, as they nearly always are."""
        arithmetic, signed = ops.CHECKED[test.op]
        type, (left, right) = test.args[0].type, test.args
        if not signed or type is not I64:
            return None
        limit = 1 << (31 if arithmetic is ops.MUL else 61)
        if arithmetic is ops.MUL and right.op is ops.CONST:
            return self._within(left, (1 << 62) // max(abs(type.signed(right.aux)), 1))
        first, second = self._within(left, limit), self._within(right, limit)
        return None if first is None or second is None else first + second

    def _within(self, value: Value, limit: int) -> list[Proviso] | None:
        """Prove that an i64 stays between -limit and limit."""
        if magnitude(value) <= limit:
            return []
        own = self._evolution.recurrence(value)
        if own is not None:
            return self._at_most(
                own.plus(chain([number(I64, limit)])), chain([number(I64, 2 * limit)])
            )
        tally, count = find_tally(value, self._loop), self._count
        if tally is None or count is None:
            return None
        start, most_added = tally
        half = limit // 2
        ends = [(opaque(start).offset(half), number(I64, 2 * half))]
        trips = (count.last, number(I64, half // most_added - 1))
        return [*count.provisos, *count.promises, *ends, trips] if half > most_added else None

    def _compare(self, op: Op, left: Recurrence, right: Recurrence) -> list[Proviso] | None:
        type = left.step.type
        zero, one = chain([number(type, 0)]), chain([number(type, 1)])
        if op is ops.EQ or op is ops.NE:
            difference = left.plus(right, -1)
            if op is ops.EQ:
                return self._at_most(difference, zero)
            return self._at_most(one, difference)
        signed = op is ops.SLT or op is ops.SLE
        bias = chain([number(type, 1 << (type.bits - 1) if signed else 0)])
        left, right = bias.plus(left), bias.plus(right)
        if op is ops.SLE or op is ops.ULE:
            return self._at_most(left, right)
        # Make it inclusive by moving a side that stands still, which must have room for that.
        if left.is_invariant():
            room = self._at_most(left, chain([number(type, -2)]))
            rest = self._at_most(left.plus(one), right)
        else:
            room, rest = self._at_most(one, right), self._at_most(left, right.plus(one, -1))
        return None if room is None or rest is None else room + rest

    def _at_most(self, small: Recurrence | None, large: Recurrence | None) -> list[Proviso] | None:
        if small is None or large is None or small.higher or large.higher:
            return None
        if large.base.terms and _is_just_below_zero(small.base):
            return None  # As `i - 1` is at first. No length is that large.
        horizons = small.horizons + large.horizons
        if small.is_invariant() and large.is_invariant() and not horizons:
            return [(small.base, large.base)]
        if large.is_invariant() and small.step.terms and not horizons:
            bounded = self._below_own_limit(small, large.base)
            if bounded is not None:
                return bounded
        count = self._count
        if count is None:
            return None
        # The checks themselves leave the loop, so nothing may rest on an overflow further on.
        last = count.last
        found = count.provisos + count.promises + [(last, horizon) for horizon in horizons]
        top = number(small.step.type, -1)
        if large.is_invariant():
            return found + _stays_below(small, large.base, last)
        if small.is_invariant():  # Complementing both sides reverses their order.
            return found + _stays_below(chain([top]).plus(large, -1), top.minus(small.base), last)
        # Two lines that do not wrap are in order everywhere if they are at both ends.
        found += _stays_below(small, top, last) + _stays_below(large, top, last)
        return [*found, (small.base, large.base), (small.at(last), large.at(last))]

    def _below_own_limit(self, moving: Recurrence, bound: Sum) -> list[Proviso] | None:
        """Bound the counter that the latch tests by that test, for its count needs a division."""
        edges = self._loop.back_edges
        test = comparison_on(edges[0]) if len(edges) == 1 else None
        if test is None or test[0] not in (ops.SLT, ops.ULT) or not test[1].type.is_int:
            return None
        tested, limit = [self._evolution.recurrence(side) for side in test[1:]]
        if tested is None or limit is None or not limit.is_invariant():
            return None
        if tested.higher or tested.horizons or limit.horizons or tested.step != moving.step:
            return None
        if tested.base != moving.base.plus(moving.step):
            return None
        # Each value but the first has passed the test.
        extremes = [moving.base, limit.base.offset(-1)]
        found = [(extreme, bound) for extreme in extremes]
        if test[0] is ops.SLT:  # No sum of two such numbers is negative.
            quarter = number(bound.type, bound.type.mask >> 2)
            found += [(part, quarter) for part in (*extremes, moving.step)]
        return found


def _is_just_below_zero(sum: Sum) -> bool:
    return not sum.terms and sum.type.bits >= 32 and -1024 <= sum.constant < 0


def _stays_below(moving: Recurrence, limit: Sum, last: Sum) -> list[Proviso]:
    step = moving.step
    type = step.type
    # Either direction is sound. With the wrong one the step reads as huge, and the test fails.
    falls = all(n < 0 for n in step.terms.values()) if step.terms else step.constant < 0
    stride = step.scaled(-1) if falls else step
    trips = last.converted(type, False)
    span = stride.times(trips)
    if not stride.terms:
        fits = [(last, number(I64, type.mask // max(stride.constant & type.mask, 1)))]
    elif type is I64:
        fits = [(apply(ops.UMULH, I64, stride, last), number(I64, 0))]
        if upper_bound(stride) * upper_bound(last) <= I64.mask:
            fits = []
    else:
        top = number(I64, type.mask)
        fits = [(last, top), (stride.converted(I64, False).times(last), top)]
    lowest = moving.base.minus(span) if falls else moving.base
    return [*fits, (span, limit), (lowest, limit.minus(span))]


def _finished(predicates: list[Proviso]) -> list[Proviso] | None:
    result = undecided(predicates)
    return result if result is not None and len(result) <= _MOST_PREDICATES else None
