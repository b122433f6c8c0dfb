"""Which parts of a loop are sure to run."""

from __future__ import annotations

from saphir.analysis.dominators import Dominators
from saphir.analysis.loops import Loop
from saphir.ir import ops
from saphir.ir.graph import Block, Value

# A call may not return, and a volatile access may wait for ever or raise a signal on purpose.
# After an atomic access, another thread may have made a place safe to touch.
_MAY_NOT_FINISH = ops.ATOMICS | {ops.CALL, ops.ASM, ops.VOLATILE_LOAD, ops.VOLATILE_STORE}


def certain_instructions(loop: Loop) -> set[Value]:
    """Return the instructions that run whenever the loop is entered.

    In reverse postorder, a block is certain if every edge that has been seen and not yet followed
    leads to it. An exit, a back edge or the way into an inner loop is never followed.
    """
    certain: set[Value] = set()
    arriving: dict[Block, int] = {}
    open_edges = 0
    for block in loop.own_blocks:
        open_edges -= arriving.get(block, 0)
        is_certain = open_edges == 0
        for value in block.instructions():
            if value.op in _MAY_NOT_FINISH:
                return certain
            if is_certain:
                certain.add(value)
        for edge in block.succs:
            if not loop.contains(edge.target):
                return certain
            open_edges += 1
            arriving[edge.target] = arriving.get(edge.target, 0) + 1
    return certain


def every_iteration(loop: Loop, dominators: Dominators) -> set[Block]:
    """Return the loop's own blocks that lie on every way round it."""
    last = loop.back_edges[0].source
    for edge in loop.back_edges:
        last = dominators.common_dominator(last, edge.source)
    return {block for block in loop.own_blocks if dominators.dominates(block, last)}
