"""Removal of writes that nothing can read.

    %s = slot 4, align 4
    store i32 %s, %x                store i32 %p, 2
    store i32 %p, 1         =>      return
    store i32 %p, 2
    return

A write is dead if its block overwrites it, or returns and so ends its slot, before anything can
read it. So is every write to a slot that is never read. Value numbering removes the stores of a
value that is already there.
"""

from __future__ import annotations

from saphir.analysis.alias import AliasAnalysis, Footprint
from saphir.analysis.manager import Analyses
from saphir.ir.graph import Block, Value
from saphir.ir.module import Function
from saphir.ir.ops import CONST, MEMCPY, MEMSET, PTRADD, RETURN, SLOT, STORE

# The most readers that are examined between a write and what overwrites it.
_MOST_READERS = 32


def remove_dead_stores(function: Function, analyses: Analyses) -> bool:
    alias = AliasAnalysis(function)
    changed = False
    for block in analyses.order():
        changed |= _remove_overwritten(block, alias)
    return _remove_unread_slots(function, alias) or changed


def _remove_overwritten(block: Block, alias: AliasAnalysis) -> bool:
    changed = False
    returns = block.terminator.op is RETURN
    readers: list[Value] = []
    # The next store to each base and offset, and the next memset or memcpy to each base, with the
    # number of readers that come after it.
    next_writes: dict[tuple[Value, int | None], tuple[Footprint, int]] = {}
    for value in reversed(block.instructions()):
        op = value.op
        if op is STORE or op is MEMSET or op is MEMCPY:
            place = alias.footprint(value)
            base, offset = place.address.base, place.address.offset
            ends = [0] if returns and base.op is SLOT else []
            for key in ((base, offset), (base, None)):
                if key in next_writes and _covers(next_writes[key][0], place):
                    ends.append(next_writes[key][1])
            if ends and _is_unread(place, readers, max(ends), alias):
                value.remove()
                changed = True
                continue
            if op is STORE or value.args[2].op is CONST:
                next_writes[base, offset if op is STORE else None] = (place, len(readers))
        if op.reads:
            readers.append(value)
    return changed


def _covers(later: Footprint, earlier: Footprint) -> bool:
    distance = later.address.distance_to(earlier.address)
    return distance is not None and 0 <= distance <= later.size - earlier.size


def _is_unread(place: Footprint, readers: list[Value], start: int, alias: AliasAnalysis) -> bool:
    if len(readers) - start > _MOST_READERS:
        return False
    return not any(alias.may_read(reader, place) for reader in readers[start:])


def _remove_unread_slots(function: Function, alias: AliasAnalysis) -> bool:
    changed = False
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
        changed = True
    return changed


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
