"""A branch on `a & b` or `a | b` becomes two branches.

    %both = and i1 %a, %b                     branch %a, second, no
    branch %both, yes, no           =>      second:
                                              branch %b, yes, no

Where comparisons set flags, combining two means turning each into a number first. That takes nine
instructions, and two branches take four. It comes late, since other passes prefer one branch.
"""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Block, Value
from saphir.ir.module import Function


def split_conditions(function: Function, analyses: Analyses) -> bool:
    if analyses.target.combines_conditions:
        return False
    diagnostics = analyses.context.diagnostics
    changed = False
    # A pair from another block may have been hoisted out of a loop.
    work = [b for b in analyses.order() if any(arg.block is b for arg in b.terminator.args)]
    while work:
        block = work.pop()
        branch = block.terminator
        if branch.op is ops.BRANCH and _is_pair(branch.args[0]) and analyses.allows(branch):
            diagnostics.optimized("split-conditions", "gave each test a branch", branch.location)
            diagnostics.count("split-conditions", "branches added")
            work += [block, _split(block)]
            changed = True
    if changed:
        analyses.invalidate()
    return changed


def _is_pair(condition: Value) -> bool:
    if (condition.op is not ops.AND and condition.op is not ops.OR) or not condition.has_one_use():
        return False
    return any(arg.op.shape.endswith("compare") for arg in condition.args)


def _split(block: Block) -> Block:
    """Leave the first test in the block, and return a new block with the second."""
    branch = block.terminator
    pair = branch.args[0]
    second = block.function.new_block()
    builder = Builder(second)
    builder.location = branch.location
    copies = builder.branch(pair.args[1], block.succs[0].target, block.succs[1].target)
    for copy, edge in zip(copies, block.succs, strict=True):
        copy.set_args(edge.args.copy())
        copy.unlikely = edge.unlikely
    undecided = block.succs[0 if pair.op is ops.AND else 1]
    undecided.redirect(second, [])
    undecided.unlikely = False
    branch.set_arg(0, pair.args[0])
    pair.remove()
    return second
