"""Orders the blocks so that the frequent edges fall through.

Edges are taken from the most frequent down, and each joins two chains of blocks end to end if it
can (Pettis and Hansen, "Profile Guided Code Positioning", 1990). An edge that would need a jump of
its own counts for more than one side of a branch, which brings a loop's test to its bottom.
"""

from __future__ import annotations

from saphir.codegen.machine import JUMP, MachineBlock, MachineFunction

_OWN_JUMP = 1.4
_ONLY_WAY_IN = 1.01
_COLD = 0.03  # The share of a neighbour's executions, or of the function's.


def lay_out(function: MachineFunction) -> None:
    """Keep the chains in the order of the source, but with the cold ones last."""

    def key(chain: list[MachineBlock]) -> tuple[bool, int]:
        cold = max([block.frequency for block in chain]) < _COLD
        return cold, min([block.id for block in chain])

    if len(function.blocks) > 2:
        chains = sorted(_chains(function.blocks), key=key)
        function.blocks = [block for chain in chains for block in chain]


def deserves_alignment(block: MachineBlock, previous: MachineBlock) -> bool:
    """Is a block of a loop mostly reached by jumps, so that padding before it seldom runs?"""
    if block.loop is None or block.frequency < 2:
        return bool(block.labels)
    falling = sum([edge.frequency for edge in previous.succs if edge.target is block])
    return falling * 4 < block.frequency


def _chains(blocks: list[MachineBlock]) -> list[list[MachineBlock]]:
    candidates = []
    for block in blocks:
        if len(block.succs) <= 2:
            bonus = _OWN_JUMP if block.instructions[-1].form is JUMP else 1.0
            for edge in block.succs:
                target = edge.target
                # Cold code is not worth a place next to hot code, save to enter or leave a loop.
                hotter = max(block.frequency, target.frequency)
                if edge.frequency >= hotter * _COLD or target.loop is not block.loop:
                    tie_break = _ONLY_WAY_IN if len(target.preds) == 1 else 1.0
                    candidates.append((edge.frequency * bonus * tie_break, edge))
    candidates.sort(key=lambda candidate: -candidate[0])

    following: dict[MachineBlock, MachineBlock] = {}
    followers: set[MachineBlock] = set()
    other_end = {block: block for block in blocks}
    for _, edge in candidates:
        tail, head = edge.source, edge.target
        if tail in following or head in followers or other_end[tail] is head:
            continue
        following[tail] = head
        followers.add(head)
        first, last = other_end[tail], other_end[head]
        other_end[first], other_end[last] = last, first

    chains = []
    for block in blocks:
        if block not in followers:
            chain = [block]
            while chain[-1] in following:
                chain.append(following[chain[-1]])
            chains.append(chain)
    return chains
