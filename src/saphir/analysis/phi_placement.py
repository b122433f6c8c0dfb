"""Where a variable needs φ-functions: the iterated dominance frontier of its definitions.

Block y is in the frontier of x if x dominates a predecessor of y, but does not strictly dominate y
(Cytron, Ferrante, Rosen, Wegman and Zadeck, 1991). Stored frontiers can be quadratic, and a walk of
the dominator tree per variable is quadratic too. So the frontier is a range query here.

Number the blocks in preorder of the dominator tree, and list the edges by their source's number.
The edges that leave x's subtree are then one slice of the list. Give an edge into y a *floor*: the
number of the previous source of an edge into y, or that of y's immediate dominator for the first.
The frontier of x is the targets of those edges in its slice whose floor is below x's own number,
and each target turns up once. A table of range minima finds each such edge in constant time.

As in Sreedhar and Gao, "A Linear Time Algorithm for Placing φ-Nodes" (1995), deep blocks go first,
and no subtree is searched twice.
"""

from __future__ import annotations

from bisect import bisect_left
from heapq import heappop, heappush

from saphir.analysis.dominators import Dominators
from saphir.ir.graph import Block

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Container, Iterable, Iterator


class PhiPlacement:
    """Build it once for a control-flow graph, and ask it once for each variable.

    By block id, `number` is the place in preorder (-1 if unreachable), and `end` is one past the
    last number in the block's subtree.
    """

    __slots__ = ("_dominators", "_minima", "_starts", "_targets", "end", "number")

    def __init__(self, dominators: Dominators) -> None:
        self._dominators = dominators
        preorder, idom = dominators.preorder, dominators.idom
        number = self.number = [-1] * len(idom)
        end = self.end = number.copy()
        for position in range(len(preorder) - 1, -1, -1):
            block = preorder[position]
            children = dominators.children[block.id]
            number[block.id] = position
            end[block.id] = end[children[-1].id] if children else position + 1

        self._starts: list[int] = []  # By number: the index of the block's first edge.
        self._targets: list[Block] = []
        floors: list[int] = []
        previous: dict[Block, int] = {}
        for position, block in enumerate(preorder):
            self._starts.append(len(floors))
            for edge in block.succs:
                target = edge.target
                parent = idom[target.id]
                if parent is not block and parent is not None:
                    floors.append(previous.get(target, number[parent.id]))
                    previous[target] = position
                    self._targets.append(target)
        count = len(floors)
        self._starts.append(count)

        # Row k has the least (floor, index), packed in one integer, of each 2**k edges in a row.
        row = [floor * count + index for index, floor in enumerate(floors)]
        self._minima = [row]
        span = 1
        while span < len(row):
            row = list(map(min, row, row[span:]))
            self._minima.append(row)
            span *= 2

    def iterated_frontier(self, definitions: Iterable[Block]) -> Iterator[Block]:
        """Yield the blocks where the definitions meet. Stopping early saves the rest."""
        queued = set(definitions)
        queue = self._deepest_first(queued)
        found: set[Block] = set()
        searched: list[int] = []  # The starts and stops of disjoint slices, in order.
        while queue:
            for join in self._frontier(self._dominators.preorder[heappop(queue)[1]], searched):
                if join not in found:
                    found.add(join)
                    yield join
                    if join not in queued:
                        heappush(queue, (-self._dominators.depth[join.id], self.number[join.id]))

    def live_frontier(
        self, definitions: Collection[Block], readers: Iterable[Block]
    ) -> Iterator[Block]:
        """Yield those of the same blocks where the variable is live, at the cost of its live range.

        Each definition spreads along the edges that carry the variable, and needs a φ wherever it
        leaves the blocks that it strictly dominates. Deep ones go first, so no block is seen twice.
        """
        number, end = self.number, self.end
        onward = _live_edges(readers, definitions)
        queue = self._deepest_first([block for block in onward if block in definitions])
        found: set[Block] = set()
        while queue:
            root = self._dominators.preorder[heappop(queue)[1]]
            work = onward.pop(root, [])
            while work:
                block = work.pop()
                if number[root.id] < number[block.id] < end[root.id]:
                    work += onward.pop(block, ())
                elif block not in found:
                    found.add(block)
                    yield block
                    heappush(queue, (-self._dominators.depth[block.id], number[block.id]))

    def _deepest_first(self, blocks: Iterable[Block]) -> list[tuple[int, int]]:
        """Return a heap of the reachable blocks' negated depths and numbers."""
        number, depth = self.number, self._dominators.depth
        return sorted([(-depth[b.id], number[b.id]) for b in blocks if number[b.id] >= 0])

    def _frontier(self, root: Block, searched: list[int]) -> Iterator[Block]:
        """Yield a block's frontier, but for what its `searched` subtrees have already given."""
        first, end = self.number[root.id], self.end[root.id]
        starts, targets = self._starts, self._targets
        if starts[first] == starts[end]:
            return
        # A slice that stops just where this one starts stays: `+ 1` steps over its stop.
        low = (bisect_left(searched, first) + 1) & ~1
        high = (bisect_left(searched, end) + 1) & ~1
        gaps = [starts[position] for position in (first, *searched[low:high], end)]
        searched[low:high] = [first, end]

        count = len(targets)
        while gaps:
            stop, start = gaps.pop(), gaps.pop()
            if start < stop:
                level = (stop - start).bit_length() - 1
                row = self._minima[level]
                least = min(row[start], row[stop - (1 << level)])
                if least < first * count:
                    index = least % count
                    yield targets[index]
                    gaps += (start, index, index + 1, stop)


def _live_edges(
    readers: Iterable[Block], definitions: Container[Block]
) -> dict[Block, list[Block]]:
    """Map each block to the successors that need one variable from it.

    `readers` are the blocks that read the variable before they write it.
    """
    onward: dict[Block, list[Block]] = {}
    work = list(readers)
    reading = set(work)
    while work:
        block = work.pop()
        for edge in block.preds:
            source = edge.source
            if source in onward:
                onward[source].append(block)
                continue
            onward[source] = [block]
            if source not in reading and source not in definitions:
                work.append(source)
    return onward
