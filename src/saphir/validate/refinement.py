"""The ways in which the target, a pass's output, could fail to refine the source, its input.

Up to any moment at which the source has been well defined, the target must

- have the same events, which see the same memory,
- keep its own promises,
- and touch no byte that the source does not, unless that is known to be harmless.

Whatever the two traces have in common term for term cancels here. Only the rest needs a solver.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from saphir.ir import ops
from saphir.ir.types import I1, I8
from saphir.validate.algebra import add, below, cast, equal, operation, subtract
from saphir.validate.assumptions import extent
from saphir.validate.effects import may_be_any_nan
from saphir.validate.memory import Reader, contains, differing_writes, words
from saphir.validate.terms import FALSE, TRUE, Term, every, some
from saphir.validate.trace import EPOCH, Event, Touch, Trace, probe

_MOST_BYTES = 64  # A longer block is compared at the probe.


class Risk(NamedTuple):
    """The target goes wrong in `epoch` if both `guard` and `failure` hold."""

    guard: Term
    epoch: Term
    failure: Term


def risks(source: Trace, target: Trace) -> list[Risk]:
    found = [*_of_events(source, target), *_of_promises(source, target)]
    found += _of_touches(source, target)
    return [risk for risk in found if risk.guard is not FALSE and risk.failure is not FALSE]


def no_later(a: Term, b: Term) -> Term:
    """Compare two epochs. They are small, so a constant difference decides."""
    difference = subtract(b, a)
    if difference.kind == "const":
        return TRUE if EPOCH.signed(difference.detail) >= 0 else FALSE
    return ~below(b, a)


def _allows(ours: Term, theirs: Term) -> Term:
    """The bits must be the same, except that arithmetic may give any NaN."""
    number = ours.args[0] if ours.kind == "cast" else ours
    if ours is theirs or not may_be_any_nan(number.detail, number.type):
        return equal(ours, theirs)
    nans = [operation(ops.FNE, I1, x, x) for x in (number, cast(number.type, theirs))]
    return some([equal(ours, theirs), every(nans)])


def _bytes(start: Term, size: Term) -> list[tuple[Term, Term]]:
    """Return addresses that stand for all of a range, each with the condition that it is inside."""
    if size.kind == "const" and size.detail <= _MOST_BYTES:
        return [(add(start, n), TRUE) for n in range(size.detail)]
    return [(add(start, probe()), below(probe(), size))]


def _by_event(trace: Trace) -> dict[Event, Term]:
    guards: dict[Event, Term] = {}
    for event in trace.events:
        key = event._replace(guard=TRUE)
        guards[key] = guards.get(key, FALSE) | event.guard
    return guards


def _of_events(source: Trace, target: Trace) -> Iterator[Risk]:
    """Each of the source's events needs its like. The last ends the run, so none can be added."""
    ours, theirs, reader = _by_event(source), _by_event(target), Reader()
    spare = {e: g & ~ours.get(e, FALSE) for e, g in theirs.items() if g is not ours.get(e)}
    objects = source.objects | target.objects
    frame = [root for root in objects if objects[root].is_local]
    frame = [root for root in frame if root in source.escaped or root in target.escaped]

    dying = [extent(root, objects[root]) for root in frame]

    def agree(a: Event, b: Event) -> Term:
        facts = [equal(a.epoch, b.epoch), equal(a.era, b.era), *map(_allows, a.args, b.args)]
        if a.memory and b.memory and FALSE not in facts:
            for write in differing_writes(a.memory, b.memory):
                if not (a.shape[0] is ops.RETURN and write.detail in frame):
                    facts.append(agree_at(write, a.memory, b.memory, a.shape[0] is ops.RETURN))
        return every(facts)

    def agree_at(write: Term, a: Term, b: Term, is_return: bool) -> Term:
        start, owner = write.args[1], write.detail
        if write.kind == "store":
            places = [(start, write.args[2].type, TRUE)]
        elif write.args[2].kind == "const" and write.args[2].detail <= _MOST_BYTES:
            places = [(add(start, n), word, TRUE) for n, word in words(write.args[2].detail)]
        else:
            places = [(place, I8, is_inside) for place, is_inside in _bytes(start, write.args[2])]
        facts = []
        for place, type, is_inside in places:
            same = _allows(reader.load(a, place, type, owner), reader.load(b, place, type, owner))
            last = add(place, type.size - 1)
            dies = [contains(*slot, place) & contains(*slot, last) for slot in dying * is_return]
            facts.append(some([~is_inside, same, *dies]))
        return every(facts)

    for event, guard in ours.items():
        if guard is not theirs.get(event):
            guard = guard & ~theirs.get(event, FALSE) & ~source.cut
            likes = [e for e in spare if e.shape == event.shape and guard & spare[e] is not FALSE]
            matches = [every([spare[other], agree(event, other)]) for other in likes]
            yield Risk(guard, event.epoch, ~some(matches))


def _uncovered(guard: Term, epoch: Term, covers: dict[Term, Term]) -> Term:
    """Take from a guard those of `covers`, which has one for each epoch, that are in time."""
    if covers.get(epoch) is guard:
        return FALSE
    for other, cover in covers.items():
        if other is epoch or no_later(other, epoch) is TRUE:
            guard &= ~cover
    return guard


def _of_promises(source: Trace, target: Trace) -> Iterator[Risk]:
    made: dict[Term, dict[Term, Term]] = {}
    same = set(source.promises)
    new = [promise for promise in dict.fromkeys(target.promises) if promise not in same]
    for guard, epoch, condition in source.promises + source.dead_ends if new else ():
        covers = made.setdefault(condition, {})
        covers[epoch] = covers.get(epoch, FALSE) | guard
    for guard, epoch, condition in new:
        guard = _uncovered(guard, epoch, made.get(condition, {}))
        yield Risk(guard & ~source.cut & ~condition, epoch, TRUE)


def _is_harmless(touch: Touch, trace: Trace) -> bool:
    """Its bounds are a promise, and no other thread could mind it."""
    object = trace.objects.get(touch.root)
    return object is not None and object.size is not None and (object.is_local or not touch.writes)


def _of_touches(source: Trace, target: Trace) -> Iterator[Risk]:
    same = set(source.touches)
    new = [t for t in dict.fromkeys(target.touches) if not (t in same or _is_harmless(t, target))]
    made: dict[tuple[object, ...], dict[Term, Term]] = {}
    for old in source.touches if new else ():
        for writes in {old.writes, False}:
            covers = made.setdefault((old.address, old.size, old.era, writes), {})
            covers[old.epoch] = covers.get(old.epoch, FALSE) | old.guard
    for touch in new:
        covers = made.get((touch.address, touch.size, touch.era, touch.writes), {})
        guard = _uncovered(touch.guard, touch.epoch, covers) & ~source.cut
        if guard is not FALSE:
            yield Risk(guard, touch.epoch, _strays(touch, guard, source))


def _strays(touch: Touch, guard: Term, source: Trace) -> Term:
    """The condition that an access has a byte which the source leaves alone."""
    olds = [old for old in source.touches if old.writes >= touch.writes]
    olds = [old for old in olds if old.root in source.escaped or not _is_private(old, source)]
    olds = [old for old in olds if equal(old.era, touch.era) is not FALSE]
    olds = [old for old in olds if guard & old.guard is not FALSE]
    olds = [old for old in olds if old.root is touch.root] or olds
    timely = [
        every([old.guard, equal(old.era, touch.era), no_later(old.epoch, touch.epoch)])
        for old in olds
    ]
    strays = []
    for place, is_inside in _bytes(touch.address, touch.size):
        inside = [contains(old.address, old.size, place) for old in olds]
        strays.append(every([is_inside, ~some(map(every, zip(timely, inside, strict=True)))]))
    return some(strays)


def _is_private(touch: Touch, trace: Trace) -> bool:
    return touch.root in trace.objects and trace.objects[touch.root].is_local
