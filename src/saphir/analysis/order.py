"""Orders in which to visit the blocks that the entry can reach."""

from __future__ import annotations

from saphir.ir.graph import Block
from saphir.ir.module import Function


def reverse_postorder(function: Function) -> list[Block]:
    """List the reachable blocks so that only retreating edges point backwards.

    Every block comes after its dominators, so every definition comes before its uses.
    """
    seen = [False] * function.block_count
    entry = function.entry
    seen[entry.id] = True
    order = []
    stack = [(entry, reversed(entry.succs))]
    while stack:
        block, edges = stack[-1]
        for edge in edges:
            target = edge.target
            if not seen[target.id]:
                seen[target.id] = True
                stack.append((target, reversed(target.succs)))
                break
        else:
            order.append(block)
            stack.pop()
    order.reverse()
    return order
