"""Jump threading: an edge that already decides a block's branch skips the branch.

    yes:  jump join(true)                   yes:  jump then
    no:   jump join(%c)             =>      no:   jump join(%c)
    join(i1 %b):                            join(i1 %b):
          branch %b, then, else                   branch %b, then, else

An edge decides by passing a constant, or by the tests just made on the way to it. The block is
copied once for each outcome, without its branch (Mueller and Whalley, "Avoiding Conditional
Branches by Code Replication", 1995). A loop's header is never copied, since that could give the
loop a second entry. All decisions of a round are made first, and SSA is repaired in one batch.
"""

from __future__ import annotations

from saphir.analysis.edge_facts import EdgeFacts
from saphir.analysis.manager import Analyses
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Block, Edge, Value
from saphir.ir.module import Function, returns_twice
from saphir.ir.types import VOID
from saphir.opt.clean_cfg import clean_cfg
from saphir.transform.clone import clone_edge, clone_instruction
from saphir.transform.ssa import repair_ssa
from saphir.transform.unreachable import remove_unreachable_blocks

_ROUNDS = 3  # Each takes an edge through one more block.
_MOST_COPIED = (8, 4, 8, 14)  # Instructions, by optimization level.
_LONGEST_HINT_WALK = 8


def thread_jumps(function: Function, analyses: Analyses) -> bool:
    limit = _MOST_COPIED[min(analyses.context.options.level, 3)]
    changed = False
    for _ in range(_ROUNDS):
        threads = _find_threads(analyses.order(), limit)
        if not threads:
            break
        stand_ins: dict[Value, dict[Block, Value]] = {}
        # Later blocks go first, so that a copy inherits an edge that has been threaded already.
        copies = [_thread(taken, threads[taken], stand_ins) for taken in reversed(threads)]
        analyses.invalidate()
        repair_ssa(function, analyses, stand_ins)
        for copy in copies:
            _remove_unused(copy)
        remove_unreachable_blocks(function, analyses)
        clean_cfg(function, analyses)
        changed = True
    return changed


def _find_threads(order: list[Block], limit: int) -> dict[Edge, list[Edge]]:
    """For each edge out of a block, list the edges into it that are sure to continue there."""
    threads: dict[Edge, list[Edge]] = {}
    seen = set()
    for block in order:
        if (
            len(block.preds) > 1
            and len(block.succs) > 1
            and _is_copyable(block, limit)
            and all(edge.source in seen for edge in block.preds)
        ):
            test = block.terminator
            cases = dict(zip(test.aux, block.succs[1:], strict=True)) if test.aux else {}
            for edge in block.preds:
                outcome = EdgeFacts(edge).constant(test.args[0])
                if outcome is not None:
                    is_false = test.op is ops.BRANCH and not outcome
                    taken = block.succs[1] if is_false else cases.get(outcome, block.succs[0])
                    threads.setdefault(taken, []).append(edge)
        seen.add(block)
    return threads


def _is_copyable(block: Block, limit: int) -> bool:
    if block.label is not None or block.terminator.op is ops.INDIRECT_JUMP:
        return False
    value = block.terminator.prev
    while value is not None and limit >= 0:
        if value.op is ops.CALL and returns_twice(value):
            return False
        limit -= 1 + len(value.args) if value.op is ops.CALL else 1
        value = value.prev
    return limit >= 0


def _thread(taken: Edge, edges: list[Edge], stand_ins: dict[Value, dict[Block, Value]]) -> Block:
    block = taken.source
    copy = block.function.new_block()
    values = {param: copy.add_param(param.type) for param in block.params}
    for original in block.instructions()[:-1]:
        copy.insert(clone_instruction(original, block.function, values))
    builder = Builder(copy)
    builder.location = block.terminator.location
    builder.emit(ops.JUMP, VOID, [])
    clone_edge(taken, copy, taken.target, values).unlikely = False
    for original, stand_in in values.items():
        stand_ins.setdefault(original, {})[copy] = stand_in
    for edge in edges:
        edge.redirect(copy, edge.args.copy())
        if taken.unlikely:
            _mark_unlikely(edge)
    return copy


def _mark_unlikely(edge: Edge) -> None:
    """Hand the hint of the skipped branch to the one that now decides in its place."""
    for _ in range(_LONGEST_HINT_WALK):
        source = edge.source
        if len(source.succs) > 1:
            if source.terminator.op is not ops.BRANCH or not any(e.unlikely for e in source.succs):
                edge.unlikely = edge.target.label is None
            return
        if len(source.preds) != 1:
            return
        edge = source.preds[0]


def _remove_unused(copy: Block) -> None:
    """Drop what only fed the branch, which often leaves the copy empty."""
    for value in reversed(copy.instructions()):
        if value.op.is_pure and not value.uses:
            value.remove()
