"""Tidies the control flow of allocated code, which is no longer in SSA form afterwards.

The allocator's edge moves get a place, and jumps to jumps are cut short. A short block that leaves
by an indirect jump is copied into its predecessors, so that each has a branch of its own for the
CPU to predict. So is a short block that returns, and, once the layout is known, a short test that
would be reached by a jump.
"""

from __future__ import annotations

from saphir.codegen.machine import (
    ASSEMBLY,
    INDIRECT_JUMP,
    JUMP,
    RETURN,
    TIED_ASSEMBLY,
    Instruction,
    MachineBlock,
    MachineEdge,
    MachineFunction,
)

_LONGEST_COPIED_DISPATCH = 10
_LONGEST_COPIED_RETURN = 3
_WORTH_A_RETURN = 0.1  # Executions per call.
_LONGEST_COPIED_TEST = 4
_WORTH_A_TEST = 0.02  # The share of the test's executions that come by this jump.


def tidy_jumps(function: MachineFunction) -> None:
    _place_edge_moves(function)
    _skip_empty_blocks(function.blocks)
    for block in function.blocks:
        if block.instructions[-1].form is JUMP:
            _absorb_short_successor(block)
    drop_unreachable(function)


def copy_short_tests(function: MachineFunction) -> None:
    """After layout, replace hot jumps in loops by copies of the tests that they lead to.

    The lists of predecessors go stale.
    """
    blocks = function.blocks
    for block, following in zip(blocks, [*blocks[1:], None], strict=True):
        if block.instructions[-1].form is not JUMP or block.loop is None:
            continue
        test = block.succs[0].target
        is_short = len(test.succs) == 2 and can_copy(test, _LONGEST_COPIED_TEST)
        if test is following or not is_short or block.frequency < test.frequency * _WORTH_A_TEST:
            continue
        # The copy needs a jump of its own for one outcome, unless that one comes next.
        if any(edge.target is following or edge.probability < 0.2 for edge in test.succs):
            block.instructions[-1:] = test.instructions
            block.succs = []
            for edge in test.succs:
                MachineEdge(block, edge.target, [], edge.probability)


def can_copy(block: MachineBlock, longest: int) -> bool:
    """Is a block short, and free of inline assembly that might define a label?"""
    return len(block.instructions) <= longest and not any(
        instruction.form in (ASSEMBLY, TIED_ASSEMBLY)
        and ":" in instruction.immediate.assembly.template
        for instruction in block.instructions
    )


def divert(function: MachineFunction, edge: MachineEdge, code: list[Instruction]) -> MachineBlock:
    """Send an edge through a new block of `code`. The lists of predecessors go stale."""
    middle = MachineBlock(len(function.blocks), edge.frequency, edge.source.loop)
    function.blocks.append(middle)
    middle.instructions = [*code, Instruction(JUMP, [], [])]
    MachineEdge(middle, edge.target, [], 1.0)
    edge.target = middle
    return middle


def divert_shared(
    function: MachineFunction,
    edge: MachineEdge,
    code: list[Instruction],
    detours: dict[object, MachineBlock],
) -> MachineBlock:
    """Like `divert`, but edges that need the same code on the way to one block share it."""
    key = (edge.target, edge.source.loop, *[_effect(instruction) for instruction in code])
    if key in detours:
        edge.target = detours[key]
        edge.target.frequency += edge.frequency
    else:
        detours[key] = divert(function, edge, code)
    return detours[key]


def drop_unreachable(function: MachineFunction) -> None:
    """Drop the blocks that nothing jumps to any more, and rebuild the lists of predecessors."""
    blocks = function.blocks
    for block in blocks:
        block.preds = []
    work = [block for block in blocks if block.labels or block is blocks[0]]
    seen = set(work)
    while work:
        for edge in work.pop().succs:
            edge.target.preds.append(edge)
            if edge.target not in seen:
                seen.add(edge.target)
                work.append(edge.target)
    function.blocks = [block for block in blocks if block in seen]
    for id, block in enumerate(function.blocks):
        block.id = id


def _place_edge_moves(function: MachineFunction) -> None:
    ordered = []
    detours: dict[object, MachineBlock] = {}
    for block in function.blocks.copy():
        ordered.append(block)
        for edge in block.succs:
            if not edge.moves:
                continue
            if block.instructions[-1].form is JUMP:
                block.instructions[-1:-1] = edge.moves
            elif len(edge.target.preds) == 1:
                edge.target.instructions[:0] = edge.moves
            else:
                ordered.append(divert_shared(function, edge, edge.moves, detours))
    function.blocks = list(dict.fromkeys(ordered))


def _effect(move: Instruction) -> tuple[object, ...]:
    at = move.address
    place = None if at is None else (at.slot, at.symbol, at.offset, at.relocation)
    return move.form, move.immediate, place, *move.def_regs, *move.use_regs


def _skip_empty_blocks(blocks: list[MachineBlock]) -> None:
    for block in blocks:
        if block.labels and block.instructions[0].form is JUMP:
            labels, block.labels = block.labels, ()
            block.succs[0].target.labels += labels
    # Later blocks first, so that one step crosses a whole run of them.
    for block in reversed(blocks):
        for edge in block.succs:
            for _ in range(2):
                target = edge.target
                if target.instructions[0].form is JUMP and not target.labels:
                    edge.target = target.succs[0].target


def _absorb_short_successor(block: MachineBlock) -> None:
    target = block.succs[0].target
    last = target.instructions[-1].form
    is_dispatch = last is INDIRECT_JUMP and can_copy(target, _LONGEST_COPIED_DISPATCH)
    is_return = last is RETURN and can_copy(target, _LONGEST_COPIED_RETURN)
    if is_dispatch or (is_return and block.frequency > _WORTH_A_RETURN):
        block.instructions[-1:] = target.instructions
        block.succs = []  # Labelled blocks stay whether or not an edge leads to them.
