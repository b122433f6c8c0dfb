"""The forest of natural loops.

An edge whose target dominates its source is a back edge, and the target heads a loop. The loop is
what reaches its back edges without passing the header. A cycle with several entries is no loop.

Inner loops are found first and then stand for their blocks, so that each block is visited once
(Tarjan, "Testing Flow Graph Reducibility", 1974).
"""

from __future__ import annotations

from saphir.analysis.dominators import Dominators
from saphir.ir.graph import Block, Edge, Value
from saphir.ir.module import Function


class Loop:
    """`own_blocks` leaves out those of inner loops. It is in reverse postorder, header first."""

    __slots__ = (
        "_enter",
        "_forest",
        "_leave",
        "back_edges",
        "children",
        "depth",
        "header",
        "own_blocks",
        "parent",
    )

    def __init__(self, forest: Loops, header: Block, back_edges: list[Edge]) -> None:
        self.header = header
        self.back_edges = back_edges
        self.parent: Loop | None = None
        self.children: list[Loop] = []
        self.own_blocks: list[Block] = []
        self.depth = 1
        self._forest = forest
        self._enter = 0
        self._leave = 1

    def contains(self, block: Block) -> bool:
        inner = self._forest.loop_of(block)
        return inner is not None and self._enter <= inner._enter < self._leave

    def is_invariant(self, value: Value) -> bool:
        return value.block is None or not self.contains(value.block)

    def blocks(self) -> list[Block]:
        """List all blocks, those of inner loops too, in no useful order but header first."""
        nest = self._forest.all[self._enter : self._leave]
        return [block for loop in nest for block in loop.own_blocks]

    def entry_edges(self) -> list[Edge]:
        return [edge for edge in self.header.preds if not self.contains(edge.source)]

    def exit_edges(self) -> list[Edge]:
        return [e for block in self.blocks() for e in block.succs if not self.contains(e.target)]


class Loops:
    """`all` lists every loop ahead of those inside it. Walk it backwards for inner loops first."""

    __slots__ = ("_innermost", "all", "roots")

    def __init__(self, function: Function, order: list[Block], dominators: Dominators) -> None:
        self._innermost: list[Loop | None] = [None] * function.block_count
        self.roots: list[Loop] = []
        self.all: list[Loop] = []
        outermost: dict[Loop, Loop] = {}
        for block in reversed(order):
            back_edges = [e for e in block.preds if dominators.dominates(block, e.source)]
            if back_edges:
                self._collect(Loop(self, block, back_edges), dominators, outermost)
        if outermost:
            self._link(order)

    def loop_of(self, block: Block) -> Loop | None:
        """Return the innermost loop around a block. A block made since is in none, until added."""
        return self._innermost[block.id] if block.id < len(self._innermost) else None

    def depth(self, block: Block) -> int:
        loop = self.loop_of(block)
        return 0 if loop is None else loop.depth

    def add_block(self, block: Block, loop: Loop | None) -> None:
        """Record a new block. It comes last in `own_blocks`, whatever its true order."""
        self._innermost.extend([None] * (block.id + 1 - len(self._innermost)))
        self._innermost[block.id] = loop
        if loop is not None:
            loop.own_blocks.append(block)

    def add_split_edge(self, block: Block) -> None:
        """Record a block that has been put on an edge. It is in the loops that hold both ends."""
        onward = block.succs[0]
        loop = self.loop_of(block.preds[0].source)
        while loop is not None and not loop.contains(onward.target):
            loop = loop.parent
        self.add_block(block, loop)
        if loop is not None and onward.target is loop.header:
            loop.back_edges[loop.back_edges.index(block.preds[0])] = onward

    def _collect(self, loop: Loop, dominators: Dominators, outermost: dict[Loop, Loop]) -> None:
        innermost = self._innermost
        innermost[loop.header.id] = outermost[loop] = loop
        work = loop.back_edges.copy()
        while work:
            block = work.pop().source
            inner = innermost[block.id]
            if inner is None:
                if dominators.is_reachable(block):
                    innermost[block.id] = loop
                    work.extend(block.preds)
                continue
            while outermost[inner] is not inner:  # Union-find, with path halving.
                outermost[inner] = outermost[outermost[inner]]
                inner = outermost[inner]
            if inner is not loop:
                inner.parent = outermost[inner] = loop
                loop._leave += inner._leave  # For now, the number of loops in the nest.
                work.extend(inner.header.preds)

    def _link(self, order: list[Block]) -> None:
        """Fill in the lists, and number the loops so that a nest is an interval of `all`."""
        found = []
        for block in order:
            loop = self._innermost[block.id]
            if loop is None:
                continue
            loop.own_blocks.append(block)
            if block is loop.header:
                parent = loop.parent
                siblings = self.roots if parent is None else parent.children
                if parent is not None:
                    loop.depth = parent.depth + 1
                    loop._enter = parent._enter + 1
                if siblings:
                    loop._enter = siblings[-1]._leave
                loop._leave += loop._enter
                siblings.append(loop)
                found.append(loop)
        self.all = sorted(found, key=lambda loop: loop._enter)
