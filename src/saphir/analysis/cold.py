"""Which blocks rarely run."""

from __future__ import annotations

from saphir.ir import ops
from saphir.ir.graph import Block
from saphir.ir.module import direct_callee


def cold_blocks(order: list[Block]) -> set[Block]:
    """Find the blocks that lead only to an error exit, or that only unlikely edges lead to.

    `order` is the reverse postorder. A loop is not cold for what comes after it, and neither is
    what leads to the loop: `main` may well end in `exit`.
    """
    cold: set[Block] = set()
    for block in reversed(order):
        if _is_cold_itself(block) or (block.succs and all(e.target in cold for e in block.succs)):
            cold.add(block)
    cold.discard(order[0])
    seen = {order[0]}
    for block in order[1:]:
        if all(e.unlikely or e.source in cold or e.source not in seen for e in block.preds):
            cold.add(block)
        seen.add(block)
    return cold


def _is_cold_itself(block: Block) -> bool:
    value = block.last
    if value is not None and value.op.shape == "stop":
        return True
    while value is not None:
        if value.op is ops.CALL:
            callee = direct_callee(value)
            if callee is not None and "cold" in callee.attributes:
                return True
        value = value.prev
    return False
