"""Versions of memory: SSA form for all of memory as one variable, kept outside the IR.

A version is named by what made it: an instruction that may write, or a block where different
versions meet. The entry block stands for memory as the caller left it.

    entry:  store %p, 1         version 1
    loop:                       version 2, from 1 and 3
            store %q, %i        version 3, from 2
            load %p             reads version 3, in which %p is unchanged since version 1

See Novillo, "Memory SSA: A Unified Approach for Sparsely Representing Memory Operations" (2007).
"""

from __future__ import annotations

from saphir.analysis.alias import AliasAnalysis, Footprint, call_writes
from saphir.analysis.dominators import Dominators
from saphir.analysis.phi_placement import PhiPlacement
from saphir.ir.graph import Block, Value
from saphir.ir.ops import CALL, VOLATILE_LOAD

Version = Value | Block

# The most versions that one question may visit.
_STEPS = 100
_CLIMB = 24


class MemoryVersions:
    """It survives the removal of instructions and edges, but not the addition of either."""

    __slots__ = ("_alias", "_at_entry", "_at_exit", "_previous", "_tree")

    def __init__(self, dominators: Dominators, alias: AliasAnalysis) -> None:
        self._alias = alias
        self._tree = dominators
        self._previous: dict[Value, Version] = {}
        self._at_entry: dict[Block, Version] = {}
        self._at_exit: dict[Block, Version] = {}
        blocks = dominators.preorder
        writers = {block: found for block in blocks if (found := _writers(block))}
        joins: set[Block] = set()
        if writers and len(blocks) > 1:
            joins.update(PhiPlacement(dominators).iterated_frontier(writers))
        for block in blocks:
            parent = dominators.idom[block.id]
            version: Version = block if parent is None or block in joins else self._at_exit[parent]
            self._at_entry[block] = version
            for writer in writers.get(block, ()):
                self._previous[writer] = version
                version = writer
            self._at_exit[block] = version

    def at_entry(self, block: Block) -> Version:
        return self._at_entry[block]

    def at_exit(self, block: Block) -> Version:
        return self._at_exit[block]

    def makes_version(self, instruction: Value) -> bool:
        return instruction in self._previous

    def last_writer(self, place: Footprint, now: Version, home: Block) -> Version:
        """Go back up the dominator tree from `now`, for as long as the place keeps its contents.

        `home` is where the address is defined. The walk stops at a join above that, since around
        a loop the same address would be another place.
        """
        for _ in range(_CLIMB):
            if isinstance(now, Block):
                parent = self._tree.idom[now.id]
                if parent is None or self._tree.dominates(now, home):
                    break
                earlier = self._at_exit[parent]
                if not self.is_unchanged(place, earlier, now, _CLIMB):
                    break
                now = earlier
            elif self._alias.may_write(now, place):
                break
            else:
                now = self._previous[now]
        return now

    def is_unchanged(
        self, place: Footprint, since: Version, now: Version, budget: int = _STEPS
    ) -> bool:
        """Does nothing write the place between two points, of which the first dominates?

        Every path back from `now` leads to `since`, so the walk sees through joins and loops.
        """
        seen = {since}
        work = [now]
        while work:
            version = work.pop()
            if version in seen:
                continue
            seen.add(version)
            budget -= len(version.preds) if isinstance(version, Block) else 1
            if budget < 0:
                return False
            if isinstance(version, Block):
                work += [self._at_exit[edge.source] for edge in version.preds]
            elif version.block is not None and self._alias.may_write(version, place):
                return False
            else:
                work.append(self._previous[version])
        return True


def _writers(block: Block) -> list[Value]:
    found = []
    value = block.first
    while value is not None:
        op = value.op
        if op.writes and op is not VOLATILE_LOAD and (op is not CALL or call_writes(value)):
            found.append(value)
        value = value.next
    return found
