"""Loop rotation: a loop that tests at the top becomes a guard and a loop that tests at the bottom.

    while (i < n) { body }    =>    if (i < n) do { body } while (i < n);

Each iteration then takes one branch instead of two. And since the body is certain to run once the
guard is passed, its invariant loads and divisions can be hoisted.

The header is copied into the preheader. The original, now reached only by back edges, is the latch.
"""

from __future__ import annotations

from saphir.analysis.dominators import Dominators
from saphir.analysis.loops import Loop
from saphir.analysis.manager import Analyses
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Block, Value, const
from saphir.ir.module import Function, is_unique_call
from saphir.transform.clone import clone_edge, clone_instruction
from saphir.transform.loop_forms import ensure_preheaders, preheader_of
from saphir.transform.ssa import block_of, repair_ssa

_LARGEST_HEADER = 16

_INDEXING = frozenset([ops.SEXT, ops.ZEXT, ops.SHL, ops.PTRADD])


def rotate_loops(function: Function, analyses: Analyses) -> bool:
    worthy = filter(_is_worth_rotating, analyses.loops().all)
    headers = {loop.header for loop in worthy if analyses.allows(loop)}
    if not headers:
        return False
    # Inner loops need preheaders too, or rotation could merge one with the loop around it.
    ensure_preheaders(analyses, analyses.loops().all)
    loops = [loop for loop in analyses.loops().all if loop.header in headers]
    diagnostics = analyses.context.diagnostics
    diagnostics.count("rotate", "loops rotated", len(loops))
    for loop in loops:
        location = loop.header.terminator.location
        diagnostics.optimized("rotate", "exit test moved to the bottom of the loop", location)
        _recompute_indices(loop)
        _count_back(loop)
        _pass_along_edges(loop.header, analyses.dominators())
    preheaders = [preheader_of(loop) for loop in loops]
    stand_ins: dict[Value, dict[Block, Value]] = {}
    for preheader in preheaders:
        assert preheader is not None
        for original, copy in _copy_header(preheader).items():
            if any(block_of(user) is not original.block for user in original.uses):
                stand_ins[original] = {preheader: copy}
    analyses.invalidate()
    repair_ssa(function, analyses, stand_ins)
    return True


def _is_worth_rotating(loop: Loop) -> bool:
    header = loop.header
    if header.label is not None or not _exits(loop, header):
        return False
    if all(_exits(loop, _past_empty(edge.source)) for edge in loop.back_edges):
        return False
    instructions = header.instructions()
    return len(instructions) <= _LARGEST_HEADER and not any(
        value.op is ops.CALL and is_unique_call(value) for value in instructions
    )


def _exits(loop: Loop, block: Block) -> bool:
    if block.terminator.op is not ops.BRANCH:
        return False
    return not (loop.contains(block.succs[0].target) and loop.contains(block.succs[1].target))


def _past_empty(latch: Block) -> Block:
    """A latch that only jumps leaves the test ahead of it at the bottom of the loop."""
    is_empty = latch.first is latch.last and len(latch.succs) == 1
    return latch.preds[0].source if is_empty and len(latch.preds) == 1 else latch


def _recompute_indices(loop: Loop) -> None:
    """Give the body its own copy of the indices and addresses that the header derives.

    Each would otherwise become a parameter, which takes a register and hides the counter.
    """
    header = loop.header
    body = next(edge.target for edge in header.succs if loop.contains(edge.target))
    start = body.first
    copies: dict[Value, Value] = {}
    for value in header.instructions():
        # An increment, as in `while (*p++)`, is the counter of the rotated loop.
        if value.op not in _INDEXING or loop.back_edges[0] in value.uses:
            continue
        if all(
            arg.op is ops.PARAM or arg in copies or arg.block is not header for arg in value.args
        ):
            copy = clone_instruction(value, header.function, copies)
            body.insert(copy, start)
            for user in list(value.uses):
                if block_of(user) is not header and loop.contains(block_of(user)):
                    user.replace_arg(value, copy)
    for copy in reversed(copies.values()):
        if not copy.uses:
            copy.remove()


def _count_back(loop: Loop) -> None:
    """In `for (; i + 1 < n; i++)`, let the body derive `i` from the header's `i + 1`.

    Both would otherwise become parameters.
    """
    header = loop.header
    body = next(edge.target for edge in header.succs if loop.contains(edge.target))
    for old, new in zip(header.params, loop.back_edges[0].args.copy(), strict=True):
        is_step = new.op in (ops.ADD, ops.PTRADD) and new.block is header and new.args[0] is old
        if not is_step or new.args[1].op is not ops.CONST or new.type.is_vector:
            continue
        users = [u for u in old.uses if block_of(u) is not header and loop.contains(block_of(u))]
        if users:
            step = new.args[1]
            back = const(step.type, -step.aux)
            flags = 0 if back is step else new.flags & ops.NSW
            earlier = Builder(body, body.first).emit(new.op, new.type, [new, back], None, flags)
            for user in users:
                user.replace_arg(old, earlier)


def _pass_along_edges(header: Block, dominators: Dominators) -> None:
    """Make the header's values arguments of its edges, so that its copy can pass its own.

    This fails only for a use that a `break` reaches too. That is left to SSA repair, whose cost
    grows with the depth of the nest.
    """
    edges = [edge for edge in header.succs if len(edge.target.preds) == 1]
    for value in (*header.params, *header.instructions()):
        users = [user for user in value.uses if block_of(user) is not header]
        groups = [
            [user for user in users if dominators.dominates(edge.target, block_of(user))]
            for edge in edges
        ]
        if sum([len(group) for group in groups]) < len(users):
            continue
        for edge, group in zip(edges, groups, strict=True):
            if group:
                param = edge.target.add_param(value.type)
                for user in group:
                    user.replace_arg(value, param)
                edge.add_arg(value)


def _copy_header(preheader: Block) -> dict[Value, Value]:
    entry = preheader.succs[0]
    header = entry.target
    copies = dict(zip(header.params, entry.args, strict=True))
    preheader.remove_terminator()
    for original in header.instructions():
        preheader.insert(clone_instruction(original, header.function, copies))
    for edge in header.succs:
        clone_edge(edge, preheader, edge.target, copies)
    return copies
