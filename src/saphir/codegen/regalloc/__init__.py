"""Register allocation on SSA form, with no interference graph.

    next_use.py      which values are live, and how soon each is needed
    spill.py         which of them are in registers at each point
    slots.py         the stack slots of the others
    preferences.py   where registers fall free, and which register suits each value
    assign.py        which register each value gets
    moves.py         the copies that make it all fit, before constraints and on edges

Once the spiller has brought the pressure down to the number of registers, one walk in dominance
order can always colour a program in SSA form (Hack, "Register Allocation for Programs in SSA
Form", 2007). So the two questions are answered apart, and neither answer is ever revised.
"""

from __future__ import annotations

from saphir.codegen.machine import MachineFunction, RegisterFile, Slot
from saphir.codegen.regalloc.assign import assign_registers
from saphir.codegen.regalloc.next_use import NextUses
from saphir.codegen.regalloc.preferences import Preferences
from saphir.codegen.regalloc.slots import SpillSlots
from saphir.codegen.regalloc.spill import spill


def allocate_registers(function: MachineFunction, registers: RegisterFile) -> dict[int, Slot]:
    """Return the slot of each value that has one."""
    next_uses = NextUses(function)
    residence = spill(function, registers, next_uses)
    slots = SpillSlots(function, next_uses, residence)
    preferences = Preferences(function, registers, residence)
    assign_registers(function, registers, residence, preferences, slots)
    return slots.by_value
