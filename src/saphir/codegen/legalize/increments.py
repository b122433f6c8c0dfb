"""Delay each increment until its operand has been read for the last time.

    %next = ptradd %p, 4              %x = load i32 %p
    %x = load i32 %p            =>    %next = ptradd %p, 4

On the left, as `*p++` leaves it, both pointers are live at once and a loop needs a copy.
"""

from __future__ import annotations

from saphir.ir import ops
from saphir.ir.graph import Block, Value

_FARTHEST = 32


def delay_increments(block: Block) -> bool:
    changed = False
    value = block.last
    while value is not None:
        earlier = value.prev
        if (value.op is ops.ADD or value.op is ops.PTRADD) and value.args[1].op is ops.CONST:
            last = _last_reader(value) if len(value.args[0].uses) > 1 else None
            if last is not None:
                value.unlink()
                block.insert(value, last.next)
                changed = True
        value = earlier
    return changed


def _last_reader(increment: Value) -> Value | None:
    """Find the last instruction that reads the operand before any reads the increment."""
    old = [increment.args[0]]  # And the addresses made from it, which selection folds.
    last = None
    value = increment.next
    for _ in range(_FARTHEST):
        if value is None or value.op.is_terminator or increment in value.args:
            break
        for arg in value.args:
            if arg in old:
                last = value
                if value.op is ops.PTRADD or value.op is ops.SHL:
                    old.append(value)
        value = value.next
    return last
