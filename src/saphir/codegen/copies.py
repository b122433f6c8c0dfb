"""Removes the allocator's copies whose target already holds the value.

    mov rbx, rdi                mov rbx, rdi
    mov rdi, rbx        =>      call f
    call f

The assigner knows one register for each value, and forgets that a copy leaves the original behind.
Here each integer register and spill slot gets a number for its contents, which blocks with one
predecessor inherit.
"""

from __future__ import annotations

from saphir.codegen.machine import (
    INTEGER,
    MOVE,
    RELOAD,
    SPILL,
    Instruction,
    MachineBlock,
    MachineFunction,
    RegisterFile,
)


def remove_redundant_copies(function: MachineFunction, registers: RegisterFile) -> None:
    integers = registers.masks[INTEGER]
    at_exit: dict[MachineBlock, dict[object, Instruction]] = {}
    for block in function.blocks:
        # Places with the same contents map to the copy that first read them.
        contents: dict[object, Instruction] = {}
        if len(block.preds) == 1 and not block.labels:
            contents.update(at_exit.get(block.preds[0].source, ()))
        kept = []
        for instruction in block.instructions:
            form = instruction.form
            if form is MOVE or form is SPILL or form is RELOAD:
                if _is_redundant(instruction, contents, integers):
                    continue
            elif contents:
                if instruction.constraint is not None and instruction.constraint.clobbers:
                    contents.clear()
                for register in instruction.def_regs:
                    contents.pop(register, None)
            kept.append(instruction)
        block.instructions = kept
        if len(contents) <= 2 * integers.bit_count():
            at_exit[block] = contents


def _is_redundant(copy: Instruction, contents: dict[object, Instruction], integers: int) -> bool:
    slot = None if copy.address is None else copy.address.slot
    target = slot if copy.form is SPILL else copy.def_regs[0]
    source = slot if copy.form is RELOAD else copy.use_regs[0]
    if not all(integers >> register & 1 for register in copy.def_regs + copy.use_regs):
        contents.pop(target, None)
        return False
    origin = contents.setdefault(source, copy)
    if contents.get(target) is origin:
        return True
    contents[target] = origin
    return False
