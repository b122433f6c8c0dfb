"""Versioning: a loop or nest runs under some conditions, and a copy of it runs if one fails.

    preheader                  preheader
      │                          condition ── fails ──┐
    loop               =>        condition ── fails ──┤
      │                        loop                 fallback
    exit                       exit <─────────────────┘

The original stays on the fast path, so what a pass has found out about it remains true, and the
pass may go on to edit it. A whole batch costs one recomputation of the analyses:

1. Call `establish_forms`, and only then analyze the loops.
2. Make a `Version` of each that `can_copy` accepts, outer loops ahead of those inside them.
3. Add conditions and edit the originals.
4. Call `finish_copies`.
"""

from __future__ import annotations

from saphir.analysis.loops import Loop
from saphir.analysis.manager import Analyses
from saphir.analysis.sums import Sum
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Value
from saphir.ir.module import is_unique_call
from saphir.transform.clone import clone_blocks
from saphir.transform.edges import split_edge
from saphir.transform.expander import Expander
from saphir.transform.loop_forms import (
    establish_forms,
    is_closed,
    loop_location,
    preheader_of,
)
from saphir.transform.unreachable import remove_unreachable_blocks


class Version:
    """`blocks` and `values` map the loop's to the fallback's.

    `expander` emits behind the conditions so far. A cold fallback is reached by `unlikely` edges,
    which keeps the passes that trade size for speed away from it.
    """

    __slots__ = ("_fallback", "_is_cold", "blocks", "expander", "values")

    def __init__(self, loop: Loop, is_cold: bool = True) -> None:
        preheader = preheader_of(loop)
        assert preheader is not None
        self._is_cold = is_cold
        self.values: dict[Value, Value] = {}
        self.blocks = clone_blocks(loop.blocks(), preheader.function, self.values)
        self._fallback = preheader.function.new_block()
        builder = Builder(self._fallback)
        builder.location = loop_location(loop)
        builder.jump(self.blocks[loop.header], preheader.succs[0].args.copy())
        self.expander = Expander(Builder.ahead_of(preheader.terminator))

    def require(self, condition: Value) -> None:
        """Go to the fallback unless the condition is true."""
        builder = self.expander.builder
        block = builder.block
        following = split_edge(block.succs[0])
        block.terminator.op = ops.BRANCH
        block.terminator.set_args([condition])
        block.add_edge(self._fallback, []).unlikely = self._is_cold
        builder.block, builder.before = following, following.terminator

    def require_at_most(self, small: Sum, large: Sum) -> None:
        """Go to the fallback unless small ≤ large, without sign."""
        expander = self.expander
        left, right = expander.expand(small), expander.expand(large)
        self.require(expander.builder.compare(ops.ULE, left, right))


def can_copy(loop: Loop, most_instructions: int) -> bool:
    """Is a loop small enough, and free of labels, `setjmp` and barriers, which must stay unique?"""
    size = 0
    work = [loop]
    while work:
        inner = work.pop()
        work += inner.children
        for block in inner.own_blocks:
            value = block.first
            while value is not None:
                size += 1
                if size > most_instructions or (value.op is ops.CALL and is_unique_call(value)):
                    return False
                value = value.next
    return is_closed(loop)


def finish_copies(analyses: Analyses) -> None:
    """Remove what the edits have cut off, and give all loops their forms again."""
    analyses.invalidate()
    remove_unreachable_blocks(analyses.function, analyses)
    establish_forms(analyses.function, analyses)
