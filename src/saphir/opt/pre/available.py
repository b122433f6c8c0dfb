"""The available sets: which values have been computed on every path to a point.

In SSA form, a value is available exactly where one of its instructions or parameters dominates.
That one is its leader. The paper copies a set into every block, which is quadratic. Here each value
keeps its leaders instead. They head disjoint subtrees of the dominator tree, so in preorder only
the nearest one before a block can dominate it.
"""

from __future__ import annotations

from bisect import bisect_right

from saphir.analysis.dominators import Dominators
from saphir.ir.graph import Block, Value
from saphir.ir.ops import PARAM
from saphir.opt.pre.numbers import Number, Numbers


class Available:
    __slots__ = ("_leaders", "_position", "_starts", "_tree")

    def __init__(self, numbers: Numbers, dominators: Dominators) -> None:
        self._tree = dominators
        self._position = {block: index for index, block in enumerate(dominators.preorder)}
        # For each number: where its leaders' blocks are in preorder, and the leaders.
        self._starts: dict[Number, list[int]] = {}
        self._leaders: dict[Number, list[Value]] = {}
        for block, instructions in numbers.instructions.items():
            for instruction in instructions:
                number = numbers.of(instruction)
                if self.at_exit(number, block) is None:
                    self.add(number, instruction, block)

    def at_exit(self, number: Number, block: Block) -> Value | None:
        """Return the leader of a value at the end of a block, if it is available there."""
        if not number.operands:
            return number.model
        starts = self._starts.get(number)
        if starts is None:
            return None
        index = bisect_right(starts, self._position[block]) - 1
        if index < 0 or not self._tree.dominates(self._tree.preorder[starts[index]], block):
            return None
        return self._leaders[number][index]

    def at_entry(self, number: Number, block: Block) -> Value | None:
        leader = self.at_exit(number, block)
        is_later = leader is not None and leader.block is block and leader.op is not PARAM
        return None if is_later else leader

    def add(self, number: Number, leader: Value, block: Block) -> None:
        """Make a value available from `block` on. The leaders below there step down."""
        starts = self._starts.setdefault(number, [])
        position = self._position[block]
        first = last = bisect_right(starts, position - 1)
        while last < len(starts) and self._tree.dominates(block, self._tree.preorder[starts[last]]):
            last += 1
        starts[first:last] = [position]
        self._leaders.setdefault(number, [])[first:last] = [leader]
