"""Which symbols refer to which, and an order that puts callees before their callers.

Taking a function's address counts like calling it, since the call may become direct later. The
order and the cycles come from Tarjan, "Depth-First Search and Linear Graph Algorithms" (1972).
"""

from __future__ import annotations

from saphir.ir import ops
from saphir.ir.module import Function, Label, Module, Symbol, Variable


def references(user: Symbol) -> dict[Symbol, int]:
    """Count how often a body or an initializer names each symbol. A label means its function."""
    named: list[Symbol] = []
    if user.aliasee is not None:
        named = [user.aliasee]
    elif isinstance(user, Variable):
        named = [symbol for _, symbol, _ in user.relocations]
    elif isinstance(user, Function):
        for block in user.blocks:
            value = block.first
            while value is not None:
                for arg in value.args:
                    if arg.op is ops.SYMBOL:
                        named.append(arg.aux)
                value = value.next
            for edge in block.succs:
                for arg in edge.args:
                    if arg.op is ops.SYMBOL:
                        named.append(arg.aux)
    counts: dict[Symbol, int] = {}
    for symbol in named:
        owner = symbol.function if isinstance(symbol, Label) else symbol
        if owner is symbol or owner is not user:
            counts[owner] = counts.get(owner, 0) + 1
    return counts


class CallGraph:
    """`bottom_up` lists the defined functions, each after those it names, cycles apart.

    `recursive` holds those that lie on a cycle.
    """

    __slots__ = ("_references", "_use_counts", "bottom_up", "recursive")

    def __init__(self, module: Module) -> None:
        self._references: dict[Symbol, dict[Symbol, int]] = {}
        self._use_counts: dict[Symbol, int] = {}
        self.bottom_up: list[Function] = []
        self.recursive: set[Function] = set()
        for symbol in module.symbols.values():
            self.refresh(symbol)
        self._find_cycles(module.functions())

    def use_count(self, symbol: Symbol) -> int:
        return self._use_counts.get(symbol, 0)

    def refresh(self, user: Symbol) -> None:
        """Count a symbol's references again, after its body has changed."""
        self.forget(user)
        self._references[user] = references(user)
        for symbol, count in self._references[user].items():
            self._use_counts[symbol] = self._use_counts.get(symbol, 0) + count

    def forget(self, user: Symbol) -> None:
        """Stop counting the references of a symbol that will be dropped."""
        for symbol, count in self._references.pop(user, {}).items():
            self._use_counts[symbol] -= count

    def _find_cycles(self, functions: list[Function]) -> None:
        number: dict[Function, int] = {}
        lowest: dict[Function, int] = {}  # Only for functions whose component is still open.
        open_functions: list[Function] = []
        for root in functions:
            if root in number:
                continue
            number[root] = lowest[root] = len(number)
            open_functions.append(root)
            path = [(root, iter(self._references[root]))]
            while path:
                caller, callees = path[-1]
                for callee in callees:
                    if not isinstance(callee, Function) or not callee.is_defined():
                        continue
                    if callee not in number:
                        number[callee] = lowest[callee] = len(number)
                        open_functions.append(callee)
                        path.append((callee, iter(self._references[callee])))
                        break
                    if callee in lowest:
                        lowest[caller] = min(lowest[caller], number[callee])
                        self.recursive.add(callee)
                else:
                    path.pop()
                    self.bottom_up.append(caller)
                    if lowest[caller] < number[caller]:
                        self.recursive.add(caller)
                        lowest[path[-1][0]] = min(lowest[path[-1][0]], lowest[caller])
                    else:
                        while caller in lowest:
                            del lowest[open_functions.pop()]
