"""Brings a return next to the call whose result it returns, where selection can see both."""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Block


def expose_tail_calls(analyses: Analyses) -> None:
    reshaped = False
    for block in analyses.order():
        reshaped |= _expose(block)
    if reshaped:
        analyses.invalidate()


def _expose(block: Block) -> bool:
    """After a call, turn a jump to a block that only returns into a return."""
    jump = block.terminator
    if jump.op is not ops.JUMP or jump.prev is None or jump.prev.op is not ops.CALL:
        return False
    edge = block.succs[0]
    leave = edge.target.first
    if leave is None or leave.op is not ops.RETURN:
        return False
    results = [edge.args[r.aux] if r.block is edge.target else r for r in leave.args]
    if results and results != list(jump.prev.results or (jump.prev,)):
        return False
    block.remove_terminator()
    builder = Builder(block)
    builder.location = leave.location
    builder.ret(results)
    return True
