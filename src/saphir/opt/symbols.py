"""Passes over a module's symbols: dropping what nothing needs, and finding constant variables.

    var @limit internal = i32 10
    func @unused() internal {...}      =>     var @limit internal readonly = i32 10
    func @f() { load i32 @limit }             func @f() { load i32 @limit }

Each pass returns the functions whose code could now be simplified further.
"""

from __future__ import annotations

from saphir.analysis.call_graph import references
from saphir.ir import ops
from saphir.ir.graph import User, Value
from saphir.ir.module import (
    EXTERNAL,
    INLINE_ONLY,
    INTERNAL,
    Function,
    Module,
    Symbol,
    Variable,
)
from saphir.support.diagnostics import Diagnostics

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable


def remove_dead_symbols(module: Module, diagnostics: Diagnostics) -> list[Function]:
    """Drop the internal symbols and the declarations that no visible symbol leads to."""
    remove_unreachable_symbols(module, diagnostics, references)
    return []


def remove_unreachable_symbols(
    module: Module, diagnostics: Diagnostics, leads_to: Callable[[Symbol], Iterable[Symbol]]
) -> None:
    work = [symbol for symbol in module.symbols.values() if _is_root(symbol)]
    live = set(work)
    while work:
        for symbol in leads_to(work.pop()):
            if symbol not in live:
                live.add(symbol)
                work.append(symbol)
    for symbol in list(module.symbols.values()):
        if symbol not in live:
            del module.symbols[symbol.name]
            if symbol.is_defined():
                _report(diagnostics, "dead-symbols", "dropped", symbol)
            if isinstance(symbol, Function):
                symbol.discard_body()


def _report(diagnostics: Diagnostics, origin: str, event: str, symbol: Symbol) -> None:
    diagnostics.optimized(origin, f"{symbol.name} {event}", symbol.location)
    diagnostics.count(origin, f"symbols {event}")


def _is_root(symbol: Symbol) -> bool:
    if isinstance(symbol, Function) and symbol.attributes & {"constructor", "destructor", "kernel"}:
        return True
    is_ours = symbol.resolve().is_defined()
    return symbol.keep or (is_ours and symbol.linkage not in (INTERNAL, INLINE_ONLY))


def drop_inline_only_bodies(module: Module, diagnostics: Diagnostics) -> list[Function]:
    """Once inlining is over, the calls that remain go to another module's definition."""
    for function in module.functions():
        if function.linkage == INLINE_ONLY:
            function.discard_body()
            function.remove_block(function.entry)
            assert not function.blocks
            function.linkage = EXTERNAL
            function.labels = []
            _report(diagnostics, "drop-inline-only", "left to another module", function)
    return []


def mark_readonly_variables(module: Module, diagnostics: Diagnostics) -> list[Function]:
    """Mark the internal variables that are only ever read, and whose address goes nowhere."""
    readers: dict[Symbol, list[Function]] = {
        variable: [] for variable in module.variables() if _might_be_readonly(variable)
    }
    for alias in module.aliases():
        readers.pop(alias.resolve(), None)
    for variable in module.variables():
        for _, symbol, _ in variable.relocations:
            readers.pop(symbol, None)
    for function in module.functions():
        if not readers:
            break
        for block in function.blocks:
            users: list[User] = [*block.instructions(), *block.succs]
            for user in users:
                for arg in user.args:
                    if arg.op is ops.SYMBOL and arg.aux in readers:
                        if _only_reads(user, arg):
                            readers[arg.aux].append(function)
                        else:
                            del readers[arg.aux]
    for symbol in readers:
        assert isinstance(symbol, Variable)
        symbol.readonly = True
        _report(diagnostics, "readonly", "made read-only", symbol)
    return [function for functions in readers.values() for function in functions]


def _might_be_readonly(variable: Variable) -> bool:
    if (
        variable.linkage != INTERNAL
        or variable.keep
        or variable.section is not None
        or variable.group
    ):
        return False
    # A large array of zeros takes no room in the file only as long as it is writable.
    is_small = variable.size <= 2 * len(variable.data or b"") + 8 * len(variable.relocations) + 256
    return is_small and not variable.readonly and not variable.thread_local


def _only_reads(first_user: User, address: Value) -> bool:
    work = [(first_user, address)]
    while work:
        user, address = work.pop()
        if not isinstance(user, Value):
            return False
        if user.op is ops.PTRADD:
            work.extend([(further, user) for further in user.uses])
        elif user.op is not ops.LOAD and (user.op is not ops.MEMCPY or user.args[0] is address):
            return False
    return True
