"""What a function may take for granted about memory, as conditions on its trace."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

from saphir.ir import ops
from saphir.ir.types import I64
from saphir.validate.algebra import add, below, cast, equal, operation, subtract
from saphir.validate.memory import overlap
from saphir.validate.terms import FALSE, TRUE, Term, constant, every, some, spend
from saphir.validate.trace import EPOCH, Object, Promise, Touch, Trace

# A counterexample keeps to addresses that a process can have, and to blocks that are quick to copy.
_LOWEST, _HIGHEST, _LONGEST = 1 << 16, 1 << 46, 1 << 12


def extent(root: Term, object: Object) -> tuple[Term, Term]:
    return cast(I64, root), constant(I64, object.size or 1)


def layout(objects: dict[Term, Object]) -> list[Term]:
    """Objects are aligned, are not at null, and lie apart."""
    extents = [extent(*item) for item in objects.items()]
    facts = [_is_in_memory(*range) for range in extents]
    facts += [_is_aligned(cast(I64, root), object.align) for root, object in objects.items()]
    return facts + [~overlap(*a, *b) for a, b in combinations(extents, 2)]


def aliasing(trace: Trace, touches: list[Touch]) -> Iterator[Promise]:
    """Yield what some of a trace's accesses promise. None of it spans a call, which may free."""
    yield from [promise for root, promise in trace.exclusions if root not in trace.escaped]
    frame = [root for root in trace.escaped if _is_local(trace, root)]
    touches = [t for t in touches if t.root in trace.escaped or not _is_local(trace, t.root)]
    spend(len(touches) ** 2 // 16)
    for index, touch in enumerate(touches):
        facts = []
        if touch.root not in trace.objects:
            facts.append(_is_in_memory(touch.address, touch.size))
        if touch.root in trace.params:
            places = [extent(root, trace.objects[root]) for root in frame]
            facts += [~overlap(touch.address, touch.size, *place) for place in places]
        earlier = [t for t in touches[:index] if t.writes or touch.writes]
        facts += [~_meet(t, touch) for t in earlier if _are_apart(trace, t, touch)]
        if not touch.writes:
            facts.append(~_reads_another_type(touch, earlier))
        yield from [Promise(touch.guard, touch.epoch, fact) for fact in facts if fact is not TRUE]


def tameness(trace: Trace) -> Iterator[Promise]:
    """Yield more than any promise asks, so that no doubt hangs over a counterexample."""
    for root in trace.objects:
        yield Promise(TRUE, constant(EPOCH, 0), _is_ordinary(cast(I64, root)))
    spend(len(trace.touches) ** 2 // 16)
    for index, touch in enumerate(trace.touches):
        facts = [_is_ordinary(touch.address), _is_aligned(touch.address, touch.access.align)]
        facts.append(below(touch.size, constant(I64, _LONGEST)))
        for other in trace.touches[:index]:
            if _types_differ(other, touch) or _are_apart(trace, other, touch):
                facts.append(some([~other.guard, ~_overlap(other, touch)]))
        yield Promise(touch.guard, touch.epoch, every(facts))


def _is_local(trace: Trace, root: Term) -> bool:
    return root in trace.objects and trace.objects[root].is_local


def _is_in_memory(address: Term, size: Term) -> Term:
    """No byte is at null, and the end does not wrap around."""
    fits = below(add(address, -1), subtract(constant(I64, -1), size))
    return fits | equal(size, constant(I64, 0))


def _is_ordinary(address: Term) -> Term:
    return below(add(address, -_LOWEST), constant(I64, _HIGHEST))


def _is_aligned(address: Term, align: int) -> Term:
    return equal(operation(ops.AND, I64, address, constant(I64, align - 1)), constant(I64, 0))


def _overlap(a: Touch, b: Touch) -> Term:
    return overlap(a.address, a.size, b.address, b.size)


def _meet(earlier: Touch, later: Touch) -> Term:
    same_era = equal(earlier.era, later.era)
    if same_era is FALSE:
        return FALSE
    return every([earlier.guard, same_era, _overlap(earlier, later)])


def _types_differ(a: Touch, b: Touch) -> bool:
    return "" != a.access.kind != b.access.kind != "" or _members_differ(a, b)


def _members_differ(a: Touch, b: Touch) -> bool:
    return a.access.owner == b.access.owner != "" and a.access.member != b.access.member


def _are_apart(trace: Trace, a: Touch, b: Touch) -> bool:
    """Do two accesses, of which one writes, promise to have no byte in common?"""
    if a.root is b.root:
        return False
    if a.root in trace.objects and b.root in trace.objects:
        return None in (trace.objects[a.root].size, trace.objects[b.root].size)  # Else by layout.
    return _excludes(trace, a.root, b.root) or _excludes(trace, b.root, a.root)


def _excludes(trace: Trace, root: Term, other: Term) -> bool:
    """Is `root` the only way to its object, and `other` not derived from it?"""
    if root not in trace.allocations and (root not in trace.restricted or root in trace.numbered):
        return False
    is_original = other in trace.params or other in trace.objects or other in trace.allocations
    return is_original or root not in trace.escaped


def _reads_another_type(load: Touch, stores: list[Touch]) -> Term:
    """A store gives memory its type, so only the last one that the load meets matters."""
    clash = FALSE
    for store in stores:
        if _types_differ(store, load) and not _is_plain_pun(store, load):
            clash = some([clash, _meet(store, load)])
        elif clash is not FALSE:
            clash = every([clash, ~_meet(store, load)])
    return clash


def _is_plain_pun(store: Touch, load: Touch) -> bool:
    if _members_differ(store, load):
        return subtract(store.address, load.address).kind == "const"
    return store.root is load.root
