"""The dominator tree.

Block a dominates block b if every path from the entry to b passes through a.

This is Semi-NCA (Georgiadis, "Linear-Time Algorithms for Dominators and Related Problems", 2005).
Semidominators come from Lengauer and Tarjan's forest with path compression. A block's immediate
dominator is then the nearest common ancestor of its DFS parent and its semidominator.
"""

from __future__ import annotations

from saphir.ir.graph import Block
from saphir.ir.module import Function


class Dominators:
    """The tables are indexed by block id. Unreachable blocks are in no relation."""

    __slots__ = ("_enter", "_leave", "children", "depth", "idom", "preorder")

    def __init__(self, function: Function, order: list[Block]) -> None:
        """`order` is the reverse postorder, and children are listed in it."""
        count = function.block_count
        self.idom = _immediate_dominators(function)
        self.children: list[list[Block]] = [[] for _ in range(count)]
        self.depth = [0] * count
        size = [1] * count
        for block in reversed(order):
            parent = self.idom[block.id]
            if parent is not None:
                size[parent.id] += size[block.id]

        # A subtree is an interval of the preorder, which makes `dominates` two comparisons.
        enter = self._enter = [-1] * count
        leave = self._leave = [-1] * count
        self.preorder = order.copy()
        for block in order:
            parent = self.idom[block.id]
            position = 0
            if parent is not None:
                siblings = self.children[parent.id]
                position = leave[siblings[-1].id] if siblings else enter[parent.id] + 1
                siblings.append(block)
                self.depth[block.id] = self.depth[parent.id] + 1
            enter[block.id] = position
            leave[block.id] = position + size[block.id]
            self.preorder[position] = block

    def is_reachable(self, block: Block) -> bool:
        return self._enter[block.id] >= 0

    def dominates(self, a: Block, b: Block) -> bool:
        """Every reachable block dominates itself."""
        return self._enter[a.id] <= self._enter[b.id] < self._leave[a.id]

    def common_dominator(self, a: Block, b: Block) -> Block:
        while not self.dominates(a, b):
            parent = self.idom[a.id]
            assert parent is not None
            a = parent
        return a


def _immediate_dominators(function: Function) -> list[Block | None]:
    # Blocks go by their depth-first numbers here.
    number = [-1] * function.block_count
    blocks: list[Block] = []
    parent: list[int] = []
    stack = [(function.entry, 0)]
    while stack:
        block, origin = stack.pop()
        if number[block.id] < 0:
            here = number[block.id] = len(blocks)
            blocks.append(block)
            parent.append(origin)
            for edge in block.succs:
                if number[edge.target.id] < 0:
                    stack.append((edge.target, here))

    semi = list(range(len(blocks)))
    lowest = semi.copy()  # The least semidominator on the way up to `ancestor`.
    ancestor = parent.copy()
    for w in range(len(blocks) - 1, 0, -1):
        best = parent[w]
        for edge in blocks[w].preds:
            v = number[edge.source.id]
            if v > w:
                if ancestor[v] > w:
                    _compress(v, w, ancestor, lowest)
                v = lowest[v]
            if 0 <= v < best:
                best = v
        semi[w] = lowest[w] = best

    idom: list[Block | None] = [None] * function.block_count
    for w in range(1, len(blocks)):
        candidate = parent[w]
        while candidate > semi[w]:
            candidate = parent[candidate]
        parent[w] = candidate  # From now on, its parent in the dominator tree.
        idom[blocks[w].id] = blocks[candidate]
    return idom


def _compress(v: int, limit: int, ancestor: list[int], lowest: list[int]) -> None:
    """Shorten the path from v through the finished blocks, which are those above `limit`."""
    path = []
    while ancestor[v] > limit:
        path.append(v)
        v = ancestor[v]
    for u in reversed(path):
        if lowest[v] < lowest[u]:
            lowest[u] = lowest[v]
        ancestor[u] = ancestor[v]
        v = u
