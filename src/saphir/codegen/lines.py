"""With `-g`, decides which line each machine instruction belongs to."""

from __future__ import annotations

from saphir.codegen.machine import ENTRY, PROLOGUE, Instruction, MachineFunction


def settle_locations(function: MachineFunction) -> None:
    """Moves and constants take the location of what they lead up to.

    A constant serves several statements, and its own location would start a later line too soon.
    """
    for block in function.blocks:
        location, settled = None, []
        for old in reversed(block.instructions):
            if old.form is PROLOGUE or old.form is ENTRY:
                is_first = block is function.blocks[0]
                location = function.source.location if is_first else location
            elif not (old.defs and old.defs[0] in function.recipes):
                location = old.location or location
            # Blocks may share an instruction, so each gets a copy.
            new = Instruction(
                old.form, old.defs, old.uses, old.immediate, old.address, old.constraint, location
            )
            new.def_regs, new.use_regs = old.def_regs, old.use_regs
            settled.append(new)
        block.instructions = settled[::-1]
