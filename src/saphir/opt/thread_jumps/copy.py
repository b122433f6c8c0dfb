"""Making threads: copying their blocks, redirecting their entries, and repairing SSA."""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Block, Edge, Value
from saphir.ir.module import Function
from saphir.ir.types import VOID
from saphir.opt.thread_jumps.search import Thread
from saphir.transform.clone import clone_edge, clone_instruction
from saphir.transform.ssa import repair_ssa
from saphir.transform.unreachable import remove_unreachable_blocks

_LONGEST_HINT_WALK = 8


def make_threads(threads: list[Thread], function: Function, analyses: Analyses) -> None:
    """No two threads may share an entry. They may share anything else."""
    # All entries move first, so that a copy of an entry is threaded as well.
    started = [(thread, _start(thread, function)) for thread in threads]
    stand_ins: dict[Value, dict[Block, Value]] = {}
    for thread, copies in started:
        _fill(thread, copies, stand_ins)
    analyses.invalidate()
    repair_ssa(function, analyses, stand_ins)
    for _, copies in started:
        for copy in copies.values():
            _remove_unused(copy)
    remove_unreachable_blocks(function, analyses)


def _start(thread: Thread, function: Function) -> dict[Block, Block]:
    copies = {block: function.new_block() for block in thread.blocks}
    for edge in thread.entries:
        edge.redirect(copies[edge.target], edge.args.copy())
        if thread.is_unlikely:
            _mark_unlikely(edge)
    return copies


def _fill(
    thread: Thread, copies: dict[Block, Block], stand_ins: dict[Value, dict[Block, Value]]
) -> None:
    taken = thread.taken
    function = taken.source.function
    for block, copy in copies.items():
        # A thread has several entries, so each copy leaves the values of other blocks to repair.
        values = {param: copy.add_param(param.type) for param in block.params}
        for original in block.instructions()[:-1]:
            copy.insert(clone_instruction(original, function, values))
        if block is taken.source:
            builder = Builder(copy)
            builder.location = block.terminator.location
            builder.emit(ops.JUMP, VOID, [])
            clone_edge(taken, copy, taken.target, values).unlikely = False
        else:
            copy.insert(clone_instruction(block.terminator, function, values))
            for edge in block.succs:
                target = copies[thread.route[edge]] if edge in thread.route else edge.target
                clone_edge(edge, copy, target, values)
        for original, stand_in in values.items():
            stand_ins.setdefault(original, {})[copy] = stand_in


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
