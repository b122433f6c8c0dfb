"""Removes a comparison whose result is still in the flags.

    cmp a, b; cmovl x, y; cmp a, b; cmovge z, w     =>     cmp a, b; cmovl x, y; cmovge z, w

Selection gives each user of a condition its own comparison. The allocator keeps the flags intact.
"""

from __future__ import annotations

from saphir.codegen.machine import Address, Instruction, MachineBlock
from saphir.targets.x86_64.instructions import Row


def share_comparisons(block: MachineBlock) -> None:
    in_flags: Instruction | None = None
    kept = []
    for instruction in block.instructions:
        form = instruction.form
        if form.name.startswith(("cmp", "test")) and not instruction.defs:
            if in_flags is not None and _is_same(instruction, in_flags):
                continue
            in_flags = instruction
        elif in_flags is not None and not _is_harmless(instruction):
            in_flags = None
        kept.append(instruction)
    block.instructions = kept


def _is_harmless(instruction: Instruction) -> bool:
    """Does it write only a register: neither the flags nor memory?"""
    form = instruction.form
    is_move = form.name.startswith(("cmov", "set", "lea", "mov")) and isinstance(form, Row)
    return is_move and bool(instruction.defs)


def _is_same(a: Instruction, b: Instruction) -> bool:
    if a.form is not b.form or a.uses != b.uses or a.immediate != b.immediate:
        return False
    return _parts(a.address) == _parts(b.address)


def _parts(at: Address | None) -> tuple[object, ...] | None:
    if at is None:
        return None
    return (at.has_base, at.scale, at.offset, at.slot, at.symbol, at.relocation)
