"""What a pass is handed beside its function: analyses on demand, and its surroundings."""

from __future__ import annotations

from saphir.analysis.dominators import Dominators
from saphir.analysis.loops import Loops
from saphir.analysis.order import reverse_postorder
from saphir.ir.graph import Block
from saphir.ir.module import Function, Module
from saphir.ir.target import Target
from saphir.support.options import Context


class Analyses:
    """Caches the facts that depend only on the shape of one function's control-flow graph."""

    __slots__ = ("_dominators", "_loops", "_order", "context", "function", "module", "target")

    def __init__(
        self, function: Function, module: Module, target: Target, context: Context
    ) -> None:
        self.function = function
        self.module = module
        self.target = target
        self.context = context
        self._order: list[Block] | None = None
        self._dominators: Dominators | None = None
        self._loops: Loops | None = None

    def order(self) -> list[Block]:
        """Return the reachable blocks in reverse postorder. Do not change the list."""
        if self._order is None:
            self._order = reverse_postorder(self.function)
        return self._order

    def dominators(self) -> Dominators:
        if self._dominators is None:
            self._dominators = Dominators(self.function, self.order())
        return self._dominators

    def loops(self) -> Loops:
        if self._loops is None:
            self._loops = Loops(self.function, self.order(), self.dominators())
        return self._loops

    def invalidate(self) -> None:
        """Forget everything, after blocks or edges have changed."""
        self._order = self._dominators = self._loops = None
