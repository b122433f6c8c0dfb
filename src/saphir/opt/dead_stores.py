"""Removal of writes that nothing can read.

      %s = slot 4, align 4
      store i32 %s, %x
      store i32 %p, 1                       branch %c, yes, no
      branch %c, yes, no            =>    yes: store i32 %p, 2
    yes: store i32 %p, 2                    return
      return                              no: store i32 %p, 3
    no: store i32 %p, 3                     return
      return

A write is dead if every path from it overwrites it, or returns and so ends its slot, before
anything can read it. So is every write to a slot that is never read. One backward sweep of each
block finds the near cases, and a short search along the edges finds the rest. Value numbering
removes the stores of a value that is already there.
"""

from __future__ import annotations

from saphir.analysis.alias import AliasAnalysis, Footprint
from saphir.analysis.manager import Analyses
from saphir.ir.graph import Block, Value
from saphir.ir.module import Function
from saphir.ir.ops import CONST, MEMCPY, MEMSET, PTRADD, RETURN, SLOT, STORE

# The most readers that are examined between a write and what overwrites it.
_MOST_READERS = 32
# The most edges and accesses that are examined beyond a write's own block.
_MOST_STEPS = 64


def remove_dead_stores(function: Function, analyses: Analyses) -> bool:
    alias = AliasAnalysis(function)
    finder = _Finder(analyses.order(), alias)
    diagnostics = analyses.context.diagnostics
    dead = 0
    for block in analyses.order():
        for write in filter(analyses.allows, finder.dead_writes(block)):
            diagnostics.optimized(
                "dead-stores", "removed a store that nothing reads", write.location
            )
            write.remove()
            dead += 1
    slots = _remove_unread_slots(function, alias)
    diagnostics.count("dead-stores", "stores removed", dead)
    diagnostics.count("dead-stores", "unread slots removed", slots)
    return dead + slots > 0


class _Finder:
    __slots__ = ("_accesses", "_alias", "_position", "_writing")

    def __init__(self, order: list[Block], alias: AliasAnalysis) -> None:
        self._alias = alias
        self._position = {block: index for index, block in enumerate(order)}
        self._accesses: dict[Block, list[Value]] = {}
        self._writing: dict[Value, Block] = {}  # For each base, the last block that writes there.
        for block in order:
            accesses = [v for v in block.instructions() if v.op.reads or v.op.writes]
            self._accesses[block] = accesses
            for access in accesses:
                if _is_plain_write(access):
                    self._writing[alias.address(access.args[0]).base] = block

    def dead_writes(self, block: Block) -> list[Value]:
        dead = []
        readers: list[Value] = []
        # The next store to each base and offset, and the next memset or memcpy to each base, with
        # the number of readers that come after it.
        next_writes: dict[tuple[Value, int | None], tuple[Footprint, int]] = {}
        for value in reversed(self._accesses[block]):
            op = value.op
            if _is_plain_write(value):
                place = self._alias.footprint(value)
                base, offset = place.address.base, place.address.offset
                later = [next_writes.get((base, offset)), next_writes.get((base, None))]
                ends = [write[1] for write in later if write and _covers(write[0], place)]
                if ends:
                    is_dead = self._is_unread(place, readers, max(ends))
                else:
                    is_dead = (
                        (base.op is SLOT or self._writing[base] is not block)
                        and self._is_unread(place, readers, 0)
                        and self._dies_beyond(block, place)
                    )
                if is_dead:
                    dead.append(value)
                    continue
                if op is STORE or value.args[2].op is CONST:
                    next_writes[base, offset if op is STORE else None] = (place, len(readers))
            if op.reads:
                readers.append(value)
        return dead

    def _is_unread(self, place: Footprint, readers: list[Value], start: int) -> bool:
        if len(readers) - start > _MOST_READERS:
            return False
        return not any(self._alias.may_read(reader, place) for reader in readers[start:])

    def _dies_beyond(self, start: Block, place: Footprint) -> bool:
        """Does every path out of a block overwrite the place, or end it, before reading it?"""
        is_local = place.address.base.op is SLOT
        # Around a loop, an index would name another place, and the loop might never end.
        may_loop = is_local and not place.address.terms
        budget = _MOST_STEPS
        seen = set()
        work = [start]
        while work:
            block = work.pop()
            budget -= len(block.succs)
            if budget < 0 or not (block.succs or (is_local and block.terminator.op is RETURN)):
                return False
            for edge in block.succs:
                target = edge.target
                if self._position[target] <= self._position[block] and not may_loop:
                    return False
                if target in seen:
                    continue
                seen.add(target)
                for access in self._accesses[target]:
                    budget -= 1
                    if access.block is None:
                        continue
                    if budget < 0 or self._alias.may_read(access, place):
                        return False
                    if self._overwrites(access, place):
                        break
                else:
                    work.append(target)
        return True

    def _overwrites(self, access: Value, place: Footprint) -> bool:
        is_exact = access.op is STORE or (_is_plain_write(access) and access.args[2].op is CONST)
        return is_exact and _covers(self._alias.footprint(access), place)


def _is_plain_write(value: Value) -> bool:
    return value.op is STORE or value.op is MEMSET or value.op is MEMCPY


def _covers(later: Footprint, earlier: Footprint) -> bool:
    distance = later.address.distance_to(earlier.address)
    return distance is not None and 0 <= distance <= later.size - earlier.size


def _remove_unread_slots(function: Function, alias: AliasAnalysis) -> int:
    removed = 0
    slots = [value for value in function.entry.instructions() if value.op is SLOT]
    retried: set[Value] = set()
    while slots:
        slot = slots.pop()
        writes = _only_writes(slot) if slot.block is not None else None
        if writes is None:
            continue
        for value in reversed(writes):
            if value.op is MEMCPY:  # This may have been its source's last reader.
                source = alias.address(value.args[1]).base
                if source.op is SLOT and source not in retried:
                    retried.add(source)
                    slots.append(source)
            value.remove()
        removed += 1
    return removed


def _only_writes(slot: Value) -> list[Value] | None:
    """List a slot, the addresses in it and the writes to those, or None if it has other uses."""
    found = [slot]
    for value in found:
        for user, count in value.uses.items():
            if not isinstance(user, Value) or count > 1 or user.args[0] is not value:
                return None
            if user.op not in (PTRADD, STORE, MEMSET, MEMCPY):
                return None
            found.append(user)
    return found
