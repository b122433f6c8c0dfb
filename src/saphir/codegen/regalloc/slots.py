"""Gives spilled values their stack slots.

A block parameter that lives in memory shares its slot with its arguments wherever their lives do
not overlap. Otherwise a variable that a loop seldom touches would be copied from slot to slot on
every edge. Beyond that, values that are never live in the same block take turns in one slot, which
keeps the frame small and its offsets short.
"""

from __future__ import annotations

from saphir.codegen.machine import RELOAD, SPILL, MachineFunction, Slot
from saphir.codegen.regalloc.next_use import NextUses
from saphir.codegen.regalloc.spill import Residence

# The most pairs of values that one merge may test.
_MOST_PAIRS = 400
_MOST_SLOTS_TRIED = 32


class SpillSlots:
    def __init__(
        self, function: MachineFunction, next_uses: NextUses, residence: Residence
    ) -> None:
        self._function = function
        self._next_uses = next_uses
        self._groups: dict[int, list[int]] = {}
        self.by_value: dict[int, Slot] = {}
        self._definition: dict[int, tuple[int, int]] = {}
        self._last_use: list[dict[int, int]] = []
        self._taken: list[tuple[Slot, set[int]]] = []  # Each slot, and the blocks that need it.
        # After `longjmp`, a slot must still hold what it held when `setjmp` first returned.
        if residence.memory_params and not function.calls_setjmp:
            self._index()
            self._share(residence.memory_params)
        self._lives = self._find_lives(residence)

    def of(self, value: int) -> Slot:
        slot = self.by_value.get(value)
        if slot is None:
            group = self._groups.get(value, [value])
            size = max([self._function.sizes[member] for member in group])
            if self._function.calls_setjmp or value in self._next_uses.banished:
                slot = self._function.new_slot(size, min(size, 16))
            else:
                slot = self._vacant_slot(size, set().union(*[self._lives[v] for v in group]))
            for member in group:
                self.by_value[member] = slot
        return slot

    def _vacant_slot(self, size: int, blocks: set[int]) -> Slot:
        for slot, taken in self._taken[-_MOST_SLOTS_TRIED:]:
            if slot.size == size and taken.isdisjoint(blocks):
                taken |= blocks
                return slot
        self._taken.append((self._function.new_slot(size, min(size, 16)), blocks))
        return self._taken[-1][0]

    def _find_lives(self, residence: Residence) -> dict[int, set[int]]:
        """Return the blocks in which each value that gets a slot may need it."""
        blocks, next_uses = self._function.blocks, self._next_uses
        lives: dict[int, set[int]] = {v: set() for group in self._groups.values() for v in group}
        for block in blocks:
            for param in block.params:
                if param in residence.memory_params:  # The edges write it.
                    sources = [edge.source.id for edge in block.preds]
                    lives.setdefault(param, set()).update([block.id, *sources])
            stored = [i.uses[0] for i in block.instructions if i.form is SPILL]
            for edge in block.succs:
                stored += residence.stores.get(edge, ())
            for value in stored:
                lives.setdefault(value, set()).add(block.id)
        for block in blocks if lives else ():
            for value in (*next_uses.at_entry[block.id], *next_uses.at_exit[block.id]):
                if value in lives:
                    lives[value].add(block.id)
        return lives

    def _index(self) -> None:
        for block in self._function.blocks:
            last_use: dict[int, int] = {}
            self._last_use.append(last_use)
            for param in block.params:
                self._definition[param] = (block.id, -1)
            for position, instruction in enumerate(block.instructions):
                for value in (*instruction.uses, instruction.spilled):
                    last_use[value] = position
                if instruction.form is not RELOAD:
                    for value in instruction.defs:
                        self._definition[value] = (block.id, position)

    def _share(self, memory_params: set[int]) -> None:
        # Banished values have no liveness to test.
        excluded = self._next_uses.banished | self._function.recipes.keys()
        copies = []
        for block in self._function.blocks:
            for index, param in enumerate(block.params):
                if param in memory_params and param not in excluded:
                    for edge in block.preds:
                        if edge.args[index] not in excluded:
                            cost = edge.frequency
                            copies.append((-cost, param, edge.args[index]))
        groups = self._groups
        for _, param, arg in sorted(copies):
            ours, theirs = groups.setdefault(param, [param]), groups.setdefault(arg, [arg])
            if ours is theirs or len(ours) * len(theirs) > _MOST_PAIRS:
                continue
            if not any(self._outlives(a, b) or self._outlives(b, a) for a in ours for b in theirs):
                ours.extend(theirs)
                for member in theirs:
                    groups[member] = ours

    def _outlives(self, value: int, other: int) -> bool:
        """Is `value` live just after `other` is defined? In SSA form, all overlaps show so."""
        block, position = self._definition[other]
        own_block, own_position = self._definition[value]
        if own_block == block and own_position >= position:
            return own_position == position
        return (
            value in self._next_uses.at_exit[block]
            or self._last_use[block].get(value, -1) > position
        )
