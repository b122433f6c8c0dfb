"""Which functions get a stack protector, and which of their slots could overflow.

The IR knows no arrays. A buffer is a slot that is reached by anything but loads and stores at
constant offsets, which takes in all that gcc's `-fstack-protector-strong` does and could be hurt.
"""

from __future__ import annotations

from saphir.codegen.machine import MachineFunction, Slot
from saphir.ir import ops
from saphir.ir.graph import Value

_SMALLEST_BUFFER = 8  # That plain `-fstack-protector` cares about.


def buffers_to_guard(code: MachineFunction, level: str) -> list[Slot] | None:
    """Return None if the function gets no protector at this level."""
    function = code.source
    if "no_stack_protector" in function.attributes:
        return None
    buffers = [slot for value, slot in code.slot_of.items() if _is_buffer(value)]
    if level == "all" or "stack_protector" in function.attributes:
        return buffers
    if level == "explicit":
        return None
    smallest = 0 if level == "strong" else _SMALLEST_BUFFER
    is_at_risk = any(slot.size >= smallest for slot in buffers) or any(
        value.op is ops.ALLOCA for block in function.blocks for value in block.instructions()
    )
    return buffers if is_at_risk else None


def _is_buffer(slot: Value) -> bool:
    work = [(slot, 0)]
    while work:
        pointer, offset = work.pop()
        for user in pointer.uses:
            if not isinstance(user, Value) or pointer in user.args[1:]:
                return True
            if user.op is ops.PTRADD and user.args[1].op is ops.CONST:
                work.append((user, offset + user.args[1].type.signed(user.args[1].aux)))
            elif user.op.shape not in ("load", "store") or not 0 <= offset < slot.aux[0]:
                return True
    return False
