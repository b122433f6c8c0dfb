"""Sharing the large stack slots of inlined callees.

    call @f()       ; has a slot of 400 bytes           %shared = slot 600
    call @g()       ; has a slot of 600 bytes     =>    ...both bodies use %shared...

A callee's slots live only during its call, and the calls that one round inlines into one caller
never overlap. Small slots are not shared, since they may yet become registers.

Accesses of different types are assumed not to alias, so they could be moved from one callee's time
into the other's. When different callees share, those accesses therefore lose their types. A callee
that may bring in more of them, by calls that are inlined later, shares only with itself.
"""

from __future__ import annotations

from saphir.analysis.origins import OUTSIDE, Origins
from saphir.ir.graph import ANY, Access, Value
from saphir.ir.module import Function, direct_callee

_SMALLEST_SHARED = 128  # In bytes.

# Slots are shared if their places are equal: (the callee or None, whether it escapes, its rank).
_Place = tuple[Function | None, bool, int]


class LargeSlots:
    """Those of one callee."""

    __slots__ = ("_slots", "function", "places")

    def __init__(self, function: Function) -> None:
        self.function = function
        self.places: dict[_Place, Value] = {}
        self._slots: list[Value] = []

    def add(self, slot: Value) -> None:
        if slot.aux[0] >= _SMALLEST_SHARED:
            self._slots.append(slot)

    def classify(self, calls: list[Value]) -> None:
        """Give each slot its place, once all have been added. `calls` are the function's."""
        if not self._slots:
            return
        origins = Origins(self.function)
        is_final = not any(_may_be_inlined(call) for call in calls)
        counts = [0, 0]
        for slot in sorted(self._slots, key=lambda slot: -slot.aux[0]):
            # A slot that escapes would spoil what is known about one that does not.
            escapes = origins.escapes(slot)
            owner = self.function if escapes and not is_final else None
            self.places[owner, escapes, counts[escapes]] = slot
            counts[escapes] += 1

    def accesses(self, slot: Value) -> list[Value]:
        """List the loads and stores that may reach a slot."""
        origins = Origins(self.function)
        found = []
        for block in self.function.blocks:
            for value in block.instructions():
                if isinstance(value.aux, Access):
                    bases = origins.of(value.args[0])
                    if (
                        bases is None
                        or slot in bases
                        or (OUTSIDE in bases and origins.escapes(slot))
                    ):
                        found.append(value)
        return found


class SlotPool:
    """The room that the callees chosen so far will take in their caller's frame."""

    __slots__ = ("_sizes",)

    def __init__(self) -> None:
        self._sizes: dict[_Place, int] = {}

    def saving(self, slots: LargeSlots) -> int:
        """Return how many bytes of these slots fit in room that is taken already."""
        return sum([min(s.aux[0], self._sizes.get(place, 0)) for place, s in slots.places.items()])

    def reserve(self, slots: LargeSlots) -> None:
        for place, slot in slots.places.items():
            self._sizes[place] = max(slot.aux[0], self._sizes.get(place, 0))


def share_slots(copies: list[tuple[LargeSlots, dict[Value, Value]]]) -> int:
    """Merge the slots of bodies that have just been inlined, and return how many have gone."""
    tenants: dict[_Place, list[tuple[LargeSlots, dict[Value, Value]]]] = {}
    for slots, values in copies:
        for place in slots.places:
            tenants.setdefault(place, []).append((slots, values))
    for place, group in tenants.items():
        merged = [values[slots.places[place]] for slots, values in group]
        merged[0].aux = (max([s.aux[0] for s in merged]), max([s.aux[1] for s in merged]))
        for slot in merged[1:]:
            slot.replace_with(merged[0])
        if any(slots is not group[0][0] for slots, _ in group):
            for slots, values in group:
                for access in slots.accesses(slots.places[place]):
                    values[access].aux = ANY
    return sum([len(group) - 1 for group in tenants.values()])


def _may_be_inlined(call: Value) -> bool:
    callee = direct_callee(call)
    return callee is None or (callee.is_defined() and "noinline" not in callee.attributes)
