"""Liveness, with how soon each live value is needed.

Belady's rule evicts the value whose next use is furthest away. Across branches "furthest" needs a
definition. Ours is *urgency*: 1 at a use, fading with each instruction before it, and at a branch
the mean over the successors, weighted by probability. The plain minimum distance of Braun and Hack
would rank a value that one rare case of an interpreter needs with one that all cases need.
"""

from __future__ import annotations

from math import log

from saphir.codegen.machine import MachineBlock, MachineFunction

_FADE = 0.98
_LOG_FADE = log(_FADE)
# A use after a loop is further away than any use in it.
_AFTER_LOOP = 1e-3
_FAINTEST = 1e-300
# Past this many live values, the least urgent are left to memory for the whole function. That
# bounds the size of every per-block set, and so keeps allocation linear.
_MOST_LIVE = 150


def distance(urgency: float) -> float:
    """Return the number of instructions of straight code that would give this urgency."""
    return log(urgency + _FAINTEST) / _LOG_FADE if urgency < 1 else 0.0


class NextUses:
    """`at_entry` and `at_exit` map the live values of each block to their urgencies.

    A block's own parameters are not in `at_entry`: the live ones are in `params`. Edge arguments
    count as live at the exit. The values in `banished` are tracked only within blocks.
    """

    __slots__ = ("at_entry", "at_exit", "banished", "params")

    def __init__(self, function: MachineFunction) -> None:
        blocks = function.blocks
        self.at_entry: list[dict[int, float]] = [{} for _ in blocks]
        self.at_exit: list[dict[int, float]] = [{} for _ in blocks]
        self.params: dict[int, float] = {}
        self.banished: set[int] = set()

        summaries = [_summarize(block) for block in blocks]
        stale = [True] * len(blocks)
        first_sweep = True
        while True in stale:
            for block in reversed(blocks):
                if stale[block.id]:
                    # Only a second look sees the urgencies that come round a back edge.
                    stale[block.id] = first_sweep and block.loop is not None
                    if self._update(block, *summaries[block.id]):
                        for edge in block.preds:
                            stale[edge.source.id] = True
            first_sweep = False

        if self.banished:
            for live in self.at_entry + self.at_exit:
                for value in self.banished.intersection(live):
                    del live[value]

    def _update(self, block: MachineBlock, used: dict[int, float], defined: set[int]) -> bool:
        """Recompute one block from its successors. Return whether more is live at its entry."""
        at_exit: dict[int, float] = {}
        params = self.params
        loop = block.loop
        for edge in block.succs:
            target = edge.target
            weight = edge.probability
            if loop is not None and target.loop is not loop:
                inner = target.loop
                if inner is None or inner.parent is not loop:
                    weight *= _AFTER_LOOP
            if at_exit:
                for value, urgency in self.at_entry[target.id].items():
                    at_exit[value] = at_exit.get(value, 0.0) + urgency * weight
            else:
                at_exit = {v: u * weight for v, u in self.at_entry[target.id].items()}
            for param, arg in zip(target.params, edge.args, strict=True):
                at_exit[arg] = min(at_exit.get(arg, 0.0) + params.get(param, 0.0) * weight, 1.0)
        self.at_exit[block.id] = at_exit

        fade = _FADE ** len(block.instructions)
        at_entry = {v: u * fade for v, u in at_exit.items() if v not in defined}
        at_entry.update(used)
        for param in block.params:
            if param in at_entry:
                params[param] = at_entry.pop(param)
        if self.banished:
            at_entry = {v: u for v, u in at_entry.items() if v not in self.banished}
        if len(at_entry) > _MOST_LIVE:
            ranked = sorted(at_entry, key=at_entry.__getitem__, reverse=True)
            for value in ranked[_MOST_LIVE // 2 :]:
                self.banished.add(value)
                del at_entry[value]
        grew = not at_entry.keys() <= self.at_entry[block.id].keys()
        self.at_entry[block.id] = at_entry
        return grew


def _summarize(block: MachineBlock) -> tuple[dict[int, float], set[int]]:
    """Return the urgencies of what a block uses from outside, and what its instructions define."""
    used: dict[int, float] = {}
    defined: set[int] = set()
    urgency = 1.0
    for instruction in block.instructions:
        for value in instruction.uses:
            if value not in defined and value not in used:
                used[value] = urgency
        defined.update(instruction.defs)
        urgency *= _FADE
    return used, defined
