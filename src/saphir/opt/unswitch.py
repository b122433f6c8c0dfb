"""Unswitching: a branch on an invariant moves ahead of its loop, and each outcome gets a copy.

    do {                              if (clip) do a[i] = min(a[i], top); while (++i < n);
      if (clip) a[i] = ...;     =>    else      do a[i] += 1;             while (++i < n);
      else a[i] += 1;
    } while (++i < n);

The gain is a branch in each iteration, and loops that are simple enough to vectorize. Only small
innermost loops without calls are worth the copies. Each round takes one condition from each loop.

See Allen and Cocke, "A Catalogue of Optimizing Transformations", 1971.
"""

from __future__ import annotations

from saphir.analysis.cold import cold_blocks
from saphir.analysis.loops import Loop
from saphir.analysis.manager import Analyses
from saphir.ir import ops
from saphir.ir.graph import FALSE, TRUE, Block, Value
from saphir.ir.module import Function
from saphir.opt.hoist import hoist_invariants
from saphir.transform.clone import clone_instruction
from saphir.transform.ssa import block_of
from saphir.transform.versioning import Version, can_copy, finish_copies

# By optimization level: how many conditions may leave one loop, and its size in instructions.
_ROUNDS = (0, 0, 2, 3)
_LARGEST_LOOP = (0, 0, 48, 120)


def unswitch_loops(function: Function, analyses: Analyses) -> bool:
    level = 0 if "cold" in function.attributes else min(analyses.context.options.level, 3)
    diagnostics = analyses.context.diagnostics
    changed = False
    for _ in range(_ROUNDS[level]):
        found = [
            (loop, branch)
            for loop in analyses.loops().all
            if not loop.children and len(loop.own_blocks) > 1
            if can_copy(loop, _LARGEST_LOOP[level]) and (branch := _invariant_branch(loop))
        ]
        cold = cold_blocks(analyses.order()) if found else set()
        found = [(loop, branch) for loop, branch in found if loop.header not in cold]
        found = [(loop, branch) for loop, branch in found if analyses.allows(branch)]
        if not found:
            break
        for loop, branch in found:
            diagnostics.count("unswitch", "conditions moved")
            diagnostics.optimized("unswitch", "branch moved ahead of the loop", branch.location)
            _unswitch(loop, branch, cold)
        finish_copies(analyses)
        hoist_invariants(function, analyses)  # What the branch guarded is now certain to run.
        changed = True
    return changed


def _invariant_branch(loop: Loop) -> Value | None:
    found = None
    for block in loop.own_blocks:
        if any(value.op is ops.CALL for value in block.instructions()):
            return None
        last = block.terminator
        if found is None and last.op is ops.BRANCH and last.args[0].op is not ops.CONST:
            test = last.args[0]
            operands = test.args if test.op.shape.endswith("compare") else [test]
            if all(loop.is_invariant(operand) for operand in operands):
                found = last
    return found


def _unswitch(loop: Loop, branch: Value, cold: set[Block]) -> None:
    """The original takes the outcome true, unless that is rare: then a cold copy takes it."""
    test = branch.args[0]
    rare = [edge.unlikely or edge.target in cold for edge in block_of(branch).succs]
    truth = not rare[0]
    version = Version(loop, any(rare))
    builder = version.expander.builder
    condition = test
    if not loop.is_invariant(test):
        condition = clone_instruction(test, builder.function, {})
        builder.block.insert(condition, builder.before)
    version.require(condition if truth else builder.binary_const(ops.XOR, condition, 1))

    _decide(test, truth, loop.own_blocks)
    _decide(version.values.get(test, test), not truth, list(version.blocks.values()))


def _decide(test: Value, truth: bool, blocks: list[Block]) -> None:
    for block in blocks:
        for user in block.instructions():
            if test in user.args:
                user.replace_arg(test, TRUE if truth else FALSE)
                if user.op is ops.BRANCH:
                    block.keep_only(block.succs[0 if truth else 1])
