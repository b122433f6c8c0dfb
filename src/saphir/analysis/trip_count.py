"""How many times a loop goes round, worked out from the recurrences in an exit test."""

from __future__ import annotations

from saphir.analysis.counters import comparison_on, entry_edge, guards_of
from saphir.analysis.recurrences import Recurrence
from saphir.analysis.scev import Evolution
from saphir.analysis.sums import Sum, apply, number, quotient, upper_bound
from saphir.ir import ops
from saphir.ir.graph import Edge, Value
from saphir.ir.ops import Op
from saphir.ir.types import I64, Type

Proviso = tuple[Sum, Sum]


class TripCount:
    """If the loop leaves by this exit, it does so in iteration `last`, counted from 0.

    `last` is an unsigned i64. It is right provided that a ≤ b, without sign, for each pair (a, b)
    of `provisos`. Then the loop goes no further than that, if it has other exits, too.

    If one of the `promises`, which are such pairs, is false, a counter overflows in the end. That
    is undefined, so they may be assumed, unless a call could leave the loop first.
    """

    __slots__ = ("last", "promises", "provisos")

    def __init__(self, last: Sum, provisos: list[Proviso], promises: list[Proviso]) -> None:
        self.last = last
        self.provisos = provisos
        self.promises = promises

    def constant(self) -> int | None:
        """Return the number of times that the header runs, if that is certain."""
        return None if self.last.terms or self.provisos else (self.last.constant & I64.mask) + 1

    def most(self) -> int:
        """Return a bound on the number of times that the header runs, given the provisos."""
        return upper_bound(self.last) + 1


def trip_count(evolution: Evolution, exit: Edge) -> TripCount | None:
    """Count up to an exit that every iteration tests."""
    loop, block = evolution.loop, exit.source
    if len(block.succs) != 2:
        return None
    if not all(evolution.dominators.dominates(block, edge.source) for edge in loop.back_edges):
        return None
    stay = block.succs[1] if block.succs[0] is exit else block.succs[0]
    test = comparison_on(stay)
    if test is None or test[0] is ops.EQ or not loop.contains(stay.target):
        return None
    op, left, right = test
    low = evolution.recurrence(left)
    high = low and evolution.recurrence(right)
    if low is None or high is None:
        return None
    count = _until_equal(low, high) if op is ops.NE else _until_past(op, low, high, evolution)
    if count is None:
        return None

    last = count.last.converted(I64, False)
    provisos = undecided(count.provisos + [(last, h) for h in low.horizons + high.horizons])
    promises = undecided(count.promises)
    if provisos is None or promises is None:
        return None
    moving = [value for value, own in ((left, low), (right, high)) if not own.is_invariant()]
    if promises and not (_is_exact(evolution, op, moving) and len(loop.exit_edges()) == 1):
        return TripCount(last, promises + provisos, [])
    return TripCount(last, provisos, promises)


def latch_count(evolution: Evolution) -> TripCount | None:
    """Count up to the exit at the bottom of a rotated loop."""
    loop = evolution.loop
    for exit in loop.back_edges[0].source.succs:
        if not loop.contains(exit.target):
            return trip_count(evolution, exit)
    return None


def undecided(provisos: list[Proviso]) -> list[Proviso] | None:
    """Drop the provisos that are always true. Return None if one is always false."""
    result = []
    for small, large in dict.fromkeys(provisos):
        if not large.terms and upper_bound(small) <= large.constant & large.type.mask:
            continue
        if not small.terms and small.constant & small.type.mask > upper_bound(large):
            return None
        if not small.is_zero() and small != large:
            result.append((small, large))
    return result


def _is_exact(evolution: Evolution, op: Op, moving: list[Value]) -> bool:
    """Is each side that moves a counter that cannot wrap?"""
    if op is ops.NE and len(moving) > 1:
        return False
    senses = (True, False) if op is ops.NE else (op is ops.SLT or op is ops.SLE,)
    for value in moving:
        counter = evolution.counter_of(value)
        if counter is None or not any(counter.is_exact(signed) for signed in senses):
            return False
    return True


def _until_equal(left: Recurrence, right: Recurrence) -> TripCount | None:
    closing = left.step.minus(right.step)
    step = closing.constant
    if step == 0 or closing.terms:
        return None
    distance = right.base.minus(left.base) if step > 0 else left.base.minus(right.base)
    step = abs(step)
    last = quotient(distance, step)
    remainder = distance.minus(last.scaled(step))
    return TripCount(last, [], [(remainder, number(distance.type, 0))])


def _until_past(
    op: Op, rising: Recurrence, falling: Recurrence, evolution: Evolution
) -> TripCount | None:
    """Count while rising < falling, or rising ≤ falling. One of the two may stand still."""
    signed = op is ops.SLT or op is ops.SLE
    gap = 0 if op is ops.SLE or op is ops.ULE else 1
    low, high = rising.base.as_integer(), falling.base.as_integer()
    up, down = rising.step, falling.step.scaled(-1)
    step = up.plus(down)
    type = low.type
    one = number(type, 1)
    lowest = number(type, 1 << (type.bits - 1) if signed else 0)
    provisos = []
    if up.terms or down.terms:
        if not (up.is_zero() or down.is_zero()):
            return None
        provisos.append((step.offset(-1), number(type, (type.mask >> 1) - 1)))  # It is positive.
    elif up.constant < 0 or down.constant < 0 or step.constant <= 0:
        return None

    # The value that fails the test lies up to a step beyond the other's start, and must not wrap.
    promises = []
    if not up.is_zero():
        promises.append((up.offset(-gap), lowest.offset(-1).minus(high)))
    if not down.is_zero():
        promises.append((down.offset(-gap), low.minus(lowest)))
    # The count needs the number after `high`. A side that falls from the top overflows nothing.
    if not (gap or up.is_zero() or down.is_zero() or falling.base.type.is_pointer):
        provisos.append((one, lowest.offset(-1).minus(high)))

    start = low.offset(gap - 1) if up.is_zero() else low
    end = high if up.is_zero() else high.offset(1 - gap)
    slack = (0, 1 - gap) if up.is_zero() else (1 - gap, 0)
    if not _is_guarded(low, high, signed, slack, evolution):
        end = apply(ops.SMAX if signed else ops.UMAX, type, end, start)
    distance = end.minus(start)
    if step == one:
        return TripCount(distance, provisos, promises)
    # Round up in a way that cannot overflow.
    first = apply(ops.UMIN, type, distance, one)
    rest = distance.minus(first)
    if step.terms:
        rounds = apply(ops.UDIV, type, rest, apply(ops.UMAX, type, step, one))
    else:
        rounds = quotient(rest, step.constant)
    return TripCount(rounds.plus(first), provisos, promises)


def _is_guarded(
    low: Sum, high: Sum, signed: bool, slack: tuple[int, int], evolution: Evolution
) -> bool:
    """Does a test ahead of the loop show that low ≤ high, as that of a rotated loop does?

    `slack` says by how much `low` may have risen past the other, or `high` have fallen.
    """
    entry = entry_edge(evolution.loop)
    if entry is None or not (low.terms or high.terms):
        return False
    for guard in guards_of(entry, evolution.dominators):
        for first, second, gap in _orders(guard, low.type, signed, evolution) if guard else ():
            risen, fallen = low.minus(first), second.minus(high)
            for moved, still, more in ((risen, fallen, slack[0]), (fallen, risen, slack[1])):
                if still.is_zero() and not moved.terms and 0 <= moved.constant <= more + gap:
                    return True
    return False


def _orders(
    guard: tuple[Op, Value, Value], type: Type, signed: bool, evolution: Evolution
) -> list[tuple[Sum, Sum, int]]:
    """List the ways to read a guard as a + gap ≤ b, in the given type and sense."""
    op, left, right = guard
    if op is ops.NE and right.op is ops.CONST and right.aux == 0:
        op, left, right = ops.ULT, right, left
    if op.commutative:
        return []
    gap = 1 if op is ops.SLT or op is ops.ULT else 0
    guard_is_signed = op is ops.SLT or op is ops.SLE
    if guard_is_signed and left.op is ops.CONST and left.type.signed(left.aux) >= 0:
        extensions = [True, False]  # Neither side is negative.
    elif guard_is_signed == signed or (not guard_is_signed and left.type.bits < type.bits):
        extensions = [guard_is_signed]
    else:
        return []
    found = []
    for extension in extensions:
        first, second = [_as_sum(value, type, extension, evolution) for value in (left, right)]
        if first is not None and second is not None:
            found.append((first, second, gap))
    return found


def _as_sum(invariant: Value, type: Type, signed: bool, evolution: Evolution) -> Sum | None:
    recurrence = None
    if invariant.type.bits == type.bits:
        recurrence = evolution.recurrence(invariant)
    elif type is I64 and invariant.type.bits < 64:
        recurrence = evolution.extension(invariant, signed)
    return None if recurrence is None else recurrence.base.as_integer()
