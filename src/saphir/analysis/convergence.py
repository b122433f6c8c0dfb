"""Which functions may wait for the other threads of their group.

All threads must meet at the same barrier, so a call that may lead to one is never copied: some
threads could take the copy and the others the original. Passes ask `ir.module.is_unique_call`.
"""

from __future__ import annotations

from saphir.analysis.call_graph import references
from saphir.ir import kernels, ops
from saphir.ir.module import Function, Module, Symbol, direct_callee


def mark_convergent(module: Module) -> None:
    """Give the attribute `convergent` to barriers, and to whatever may call one."""
    work: list[Symbol] = [
        symbol
        for symbol in module.symbols.values()
        if isinstance(symbol, Function) and _waits(symbol)
    ]
    if not work:
        return
    work += [function for function in module.functions() if _calls_by_pointer(function)]
    users: dict[Symbol, list[Symbol]] = {}
    for user in module.symbols.values():
        for symbol in references(user):
            users.setdefault(symbol, []).append(user)
    while work:
        symbol = work.pop()
        work += users.pop(symbol, [])
        if isinstance(symbol, Function):
            symbol.attributes -= {"const", "pure"}
            symbol.attributes.add("convergent")


def _waits(function: Function) -> bool:
    name = function.name
    is_known = name == kernels.BARRIER or name in kernels.REDUCTIONS
    return is_known or "convergent" in function.attributes


def _calls_by_pointer(function: Function) -> bool:
    return any(
        value.op is ops.CALL and direct_callee(value) is None
        for block in function.blocks
        for value in block.instructions()
    )
