"""In a shared library, finding a thread-local variable takes a call. Each function makes one."""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Block, User, Value
from saphir.ir.module import Variable
from saphir.ir.types import PTR

LOOK_UP = "tls_address"  # The `native` instruction, whose operand is the variable.


def look_up_thread_locals(analyses: Analyses) -> None:
    """Put each look-up ahead of all its users, and of the loops around them."""
    users: dict[Value, list[tuple[User, Block]]] = {}
    for block in analyses.order():
        candidates: list[User] = [*block.instructions(), *block.succs]
        for user in candidates:
            for arg in user.args:
                if arg.op is ops.SYMBOL and isinstance(arg.aux, Variable) and arg.aux.thread_local:
                    users.setdefault(arg, []).append((user, block))
    for symbol, found in users.items():
        dominators, home = analyses.dominators(), found[0][1]
        for _, block in found:
            home = dominators.common_dominator(home, block)
        while analyses.loops().loop_of(home) is not None:
            home = dominators.idom[home.id] or home
        first = found[0][0]  # In reverse postorder, so it is the first of any in that block.
        before = first if isinstance(first, Value) and first.block is home else home.terminator
        address = Builder(home, before).emit(ops.NATIVE, PTR, [symbol], LOOK_UP)
        for user, _ in found:
            user.set_args([address if arg is symbol else arg for arg in user.args])
