"""Sinking: compute a value only on the paths that need it.

    %m = mul i32 %a, %b
    branch %c, rare, done           =>      branch %c, rare, done
    rare: use %m                            rare: %m = mul i32 %a, %b
                                                  use %m

A pure instruction may go anywhere in the dominator tree between its block and the common dominator
of its uses (Click, "Global Code Motion / Global Value Numbering", 1995). It moves only to where it
runs less often: behind a branch or out of a loop, and never into one. A load moves too, if
nothing on the way may overwrite what it reads.
"""

from __future__ import annotations

from saphir.analysis.alias import AliasAnalysis, Footprint
from saphir.analysis.cold import cold_blocks
from saphir.analysis.dominators import Dominators
from saphir.analysis.loops import Loops
from saphir.analysis.manager import Analyses
from saphir.ir import ops
from saphir.ir.graph import ANY, Block, Value
from saphir.ir.module import Function
from saphir.transform.edges import split_edge
from saphir.transform.ssa import block_of

_LONGEST_CLIMB = 32
_LONGEST_WAY = 64  # How many instructions and edges a load may pass.

# Other writers, such as volatile accesses, may order memory beyond their own bytes.
_PLAIN_WRITERS = (ops.STORE, ops.MEMCPY, ops.MEMSET, ops.CALL)


def sink(function: Function, analyses: Analyses) -> bool:
    order = analyses.order()
    if len(order) == 1:
        return False
    dominators, loops = analyses.dominators(), analyses.loops()
    if not _is_reducible(order, dominators):  # A block behind a branch may then run more often.
        return False
    changed = _split_rare_edges(order, loops)
    if changed:
        analyses.invalidate()
        order, dominators, loops = analyses.order(), analyses.dominators(), analyses.loops()
    cold = cold_blocks(order)
    rarer = {block for block in order if _is_rarer_than_above(block, cold)}
    alias = AliasAnalysis(function)
    diagnostics = analyses.context.diagnostics
    # Users move before their operands, which can then follow them.
    for block in reversed(order):
        if not dominators.children[block.id]:
            continue
        value = block.terminator.prev
        while value is not None:
            previous = value.prev
            latest = _latest_block(value, dominators) if _is_movable(value) else None
            target = latest and _choose(latest, block, rarer, dominators, loops)
            if target is not None and value.op is ops.LOAD:
                if _is_clobbered(value, target, alias):
                    message = "did not sink a load, as memory may change on the way"
                    diagnostics.missed("sink", message, value.location)
                    target = None
                else:
                    diagnostics.optimized("sink", "sank a load to its uses", value.location)
            if target is not None and analyses.allows(value):
                diagnostics.count("sink", "instructions sunk")
                value.unlink()
                target.insert(value, target.first)
                changed = True
            value = previous
    return changed


def _is_movable(value: Value) -> bool:
    return value.op.is_pure or value.op is ops.LOAD


def _is_clobbered(load: Value, target: Block, alias: AliasAnalysis) -> bool:
    """Might something write the load's bytes between it and the start of a block below it?"""
    # Types prove nothing here: a later store may put the same memory to another use.
    place = Footprint(alias.address(load.args[0]), load.type.size, ANY)
    budget = _LONGEST_WAY
    seen = set()
    work = [target]
    while work:
        for edge in work.pop().preds:
            budget -= 1
            if budget < 0:
                return True
            if edge.source in seen:
                continue
            seen.add(edge.source)
            value = edge.source.last
            while value is not None and value is not load:
                budget -= 1
                if budget < 0 or (value.op.writes and value.op not in _PLAIN_WRITERS):
                    return True
                if alias.may_write(value, place):
                    return True
                value = value.prev
            if value is None:
                work.append(edge.source)
    return False


def _split_rare_edges(order: list[Block], loops: Loops) -> bool:
    """Make room on each loop exit or unlikely edge for the values that only it needs."""
    rare = []
    for block in order:
        if len(block.succs) > 1:
            loop = loops.loop_of(block)
            for edge in block.succs:
                if edge.unlikely or (loop is not None and not loop.contains(edge.target)):
                    own = [arg for arg in edge.args if _is_movable(arg) and len(arg.uses) == 1]
                    if any(arg.block and loops.loop_of(arg.block) is loop for arg in own):
                        rare.append(edge)
    for edge in rare:
        split_edge(edge)
    return bool(rare)


def _is_reducible(order: list[Block], dominators: Dominators) -> bool:
    seen = set()
    for block in order:
        seen.add(block)
        for edge in block.succs:
            if edge.target in seen and not dominators.dominates(edge.target, block):
                return False
    return True


def _is_rarer_than_above(block: Block, cold: set[Block]) -> bool:
    if len(block.preds) != 1:
        return block in cold and not all(edge.source in cold for edge in block.preds)
    # What follows a check that never fails runs just as often as the check.
    return block in cold or any(
        edge.target is not block and not edge.unlikely and edge.target not in cold
        for edge in block.preds[0].source.succs[:3]
    )


def _latest_block(value: Value, dominators: Dominators) -> Block | None:
    """Return the common dominator of the uses, if it is below the value's block and near them."""
    latest = None
    budget = _LONGEST_CLIMB
    for user in value.uses:
        block = block_of(user)
        latest = latest or block
        while latest is not None and budget and not dominators.dominates(latest, block):
            latest = dominators.idom[latest.id]
            budget -= 1
        if latest is value.block or not budget:
            return None
    return latest


def _choose(
    latest: Block, home: Block, rarer: set[Block], dominators: Dominators, loops: Loops
) -> Block | None:
    block: Block | None = latest
    for _ in range(_LONGEST_CLIMB):
        if block is None or block is home:
            break
        loop = loops.loop_of(block)
        if loop is not None and not loop.contains(home):
            block = loop.header
        elif block in rarer or loop is not loops.loop_of(home):
            return block
        block = dominators.idom[block.id]
    return None
