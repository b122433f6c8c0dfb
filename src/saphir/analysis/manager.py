"""What a pass is handed beside its function: analyses on demand, and its surroundings."""

from __future__ import annotations

from saphir.analysis.dominators import Dominators
from saphir.analysis.loops import Loop, Loops
from saphir.analysis.order import reverse_postorder
from saphir.ir.graph import Block, Edge, Value
from saphir.ir.module import Function, Module
from saphir.ir.target import Target
from saphir.support.diagnostics import InternalError
from saphir.support.options import Context


class Analyses:
    """Caches the facts that depend only on the shape of one function's control-flow graph."""

    __slots__ = ("_dominators", "_loops", "_order", "context", "function", "module", "target")

    def __init__(
        self, function: Function, module: Module, target: Target, context: Context
    ) -> None:
        self.function = function
        self.module = module
        self.target = target.with_features(function.features) if function.features else target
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

    def allows(self, subject: Value | Loop) -> bool:
        """May a pass transform this? It asks last, when nothing else stands in the way."""
        fuel = self.context.fuel
        if fuel is None:
            return True
        if isinstance(subject, Loop):
            what, location = "a loop", subject.back_edges[0].source.terminator.location
        else:
            what, location = f"the {subject.op} {subject}", subject.location
        return fuel.spend(f"{what} in {self.function.name}", location)

    def verify(self) -> None:
        """Check that whatever is cached agrees with a fresh analysis."""
        fresh = Analyses(self.function, self.module, self.target, self.context)
        if self._order is not None and not _is_valid_order(self._order, fresh):
            raise InternalError(f"the kept order of {self.function} is stale")
        if self._dominators is not None:
            kept, idom = self._dominators.idom, fresh.dominators().idom
            if any(b.id >= len(kept) or kept[b.id] is not idom[b.id] for b in fresh.order()):
                raise InternalError(f"the kept dominator tree of {self.function} is stale")
        self._verify_loops(fresh)

    def verify_loops(self) -> None:
        """With `-fverify`, check a loop forest that has been updated in place."""
        if self.context.options.verify:
            self._verify_loops(Analyses(self.function, self.module, self.target, self.context))

    def _verify_loops(self, fresh: Analyses) -> None:
        if self._loops is not None:
            order = fresh.order()
            if _describe(self._loops, order) != _describe(fresh.loops(), order):
                raise InternalError(f"the kept loop forest of {self.function} is stale")


def _is_valid_order(order: list[Block], fresh: Analyses) -> bool:
    """Swapping a branch's edges leaves an order valid, and so it need not be the very same."""

    def retreating(blocks: list[Block]) -> list[Edge]:
        rank = {block: rank for rank, block in enumerate(blocks)}
        edges = [e for block in blocks for e in block.succs if rank[e.target] <= rank[block]]
        return [e for e in edges if not fresh.dominators().dominates(e.target, e.source)]

    if set(order) != set(fresh.order()):
        return False
    return not retreating(order) or bool(retreating(fresh.order()))


def _describe(loops: Loops, blocks: list[Block]) -> tuple[object, object]:
    """Return what defines a forest, with each loop named by its header."""
    members = [(loop := loops.loop_of(block)) and loop.header for block in blocks]
    shapes = {
        loop.header: (
            loop.parent and loop.parent.header,
            set(loop.back_edges),
            set(loop.own_blocks),
        )
        for loop in loops.all
    }
    return members, shapes
