"""How many times a loop goes round, worked out from the recurrence in an exit test."""

from __future__ import annotations

from saphir.analysis.counters import comparison_on
from saphir.analysis.scev import Evolution, Recurrence
from saphir.analysis.sums import Sum, apply, number, quotient
from saphir.ir import ops
from saphir.ir.graph import Edge, Value
from saphir.ir.ops import Op
from saphir.ir.types import I64


class TripCount:
    """If the loop leaves by this exit, it does so in iteration `last`, counted from 0.

    `last` is an unsigned i64. It is right provided that a ≤ b, without sign, for each pair (a, b)
    of `provisos`. If it is a constant and there are none, the loop goes no further than that.
    """

    __slots__ = ("last", "provisos")

    def __init__(self, last: Sum, provisos: list[tuple[Sum, Sum]]) -> None:
        self.last = last
        self.provisos = provisos

    def constant(self) -> int | None:
        """Return the number of times that the header runs, if that is certain."""
        return None if self.last.terms or self.provisos else (self.last.constant & I64.mask) + 1


def trip_count(evolution: Evolution, exit: Edge) -> TripCount | None:
    """Count up to an exit from the header or the only latch, which every iteration tests."""
    loop, block = evolution.loop, exit.source
    at_latch = len(loop.back_edges) == 1 and block is loop.back_edges[0].source
    if len(block.succs) != 2 or not (at_latch or block is loop.header):
        return None
    stay = block.succs[1] if block.succs[0] is exit else block.succs[0]
    test = comparison_on(stay)
    if test is None or test[0] is ops.EQ or not loop.contains(stay.target):
        return None
    op, left, right = test
    low, high = evolution.recurrence(left), evolution.recurrence(right)
    if low is None or high is None or low.step.terms or high.step.terms:
        return None

    if op is ops.NE:
        count = _until_equal(low, high)
    elif low.step.constant > 0 and high.step.is_zero():
        count = _until_past(op, low.base, high.base, low.step.constant)
    elif high.step.constant < 0 and low.step.is_zero():
        count = _until_past(op, low.base, high.base, high.step.constant)
    else:
        return None
    if count is None:
        return None

    # So far, the provisos say that the counter does not jump the limit and wrap.
    last = count.last.converted(I64, False)
    exact = _is_exact(evolution, op, left, right)
    needed = [pair for pair in count.provisos if not (exact and (pair[0].terms or pair[1].terms))]
    provisos = undecided(needed + [(last, horizon) for horizon in low.horizons + high.horizons])
    return None if provisos is None else TripCount(last, provisos)


def undecided(provisos: list[tuple[Sum, Sum]]) -> list[tuple[Sum, Sum]] | None:
    """Drop the provisos that are true of constants. Return None if one is false."""
    result = []
    for small, large in dict.fromkeys(provisos):
        if small.terms or large.terms:
            result.append((small, large))
        elif small.constant & small.type.mask > large.constant & large.type.mask:
            return None
    return result


def _is_exact(evolution: Evolution, op: Op, left: Value, right: Value) -> bool:
    counter = evolution.counter_of(left) or evolution.counter_of(right)
    if counter is None:
        return False
    if op is ops.NE:
        return counter.is_exact(True) or counter.is_exact(False)
    return counter.is_exact(op is ops.SLT or op is ops.SLE)


def _until_equal(left: Recurrence, right: Recurrence) -> TripCount | None:
    step = left.step.minus(right.step).constant
    if step == 0 or not (left.step.is_zero() or right.step.is_zero()):
        return None
    distance = right.base.minus(left.base) if step > 0 else left.base.minus(right.base)
    step = abs(step)
    last = quotient(distance, step)
    if step == 1:
        return TripCount(last, [])
    return TripCount(last, [(distance.minus(last.scaled(step)), number(distance.type, 0))])


def _until_past(op: Op, low: Sum, high: Sum, step: int) -> TripCount:
    """Count while low < high or low ≤ high. A positive step moves `low`, a negative one `high`."""
    signed = op is ops.SLT or op is ops.SLE
    inclusive = op is ops.SLE or op is ops.ULE
    if low.type.is_pointer:
        low, high = Sum(I64, low.terms, low.constant), Sum(I64, high.terms, high.constant)
    type = low.type
    lowest = number(type, 1 << (type.bits - 1) if signed else 0)

    # The value that fails the test lies this far beyond the limit, and must not wrap.
    overshoot = abs(step) if inclusive else abs(step) - 1
    room = lowest.offset(-1).minus(high) if step > 0 else low.minus(lowest)
    provisos = [(number(type, overshoot), room)] if overshoot else []

    if inclusive:
        low, high = (low, high.offset(1)) if step > 0 else (low.offset(-1), high)
    distance = apply(ops.SMAX if signed else ops.UMAX, type, high, low).minus(low)
    if abs(step) == 1:
        return TripCount(distance, provisos)
    # Round up in a way that cannot overflow.
    first = apply(ops.UMIN, type, distance, number(type, 1))
    return TripCount(quotient(distance.minus(first), abs(step)).plus(first), provisos)
