"""Removing the blocks that no path from the entry reaches."""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.ir.module import Function


def remove_unreachable_blocks(function: Function, analyses: Analyses) -> bool:
    """Call `analyses.invalidate()` first if edges have changed. Nothing here needs another."""
    order = analyses.order()
    blocks = function.blocks
    if len(order) == len(blocks):
        return False
    reachable = set(order)
    for block in blocks:
        if block not in reachable:
            function.remove_block(block)
    analyses.invalidate()
    return True
