"""Whether a loop can be vectorized at all, and what one iteration of it then consists of."""

from __future__ import annotations

from saphir.analysis.alias import AliasAnalysis
from saphir.analysis.loops import Loop
from saphir.analysis.manager import Analyses
from saphir.analysis.sums import Sum, number
from saphir.ir import ops
from saphir.ir.graph import Value
from saphir.ir.types import I64
from saphir.opt.vectorize import nodes
from saphir.opt.vectorize.carried import Variable, resolve_variables
from saphir.opt.vectorize.flatten import Flattener
from saphir.opt.vectorize.memory import group_accesses
from saphir.opt.vectorize.nodes import ALWAYS, Node, Refusal, describe
from saphir.opt.vectorize.shape import Shape
from saphir.opt.vectorize.streams import Stream, keep_inside_object
from saphir.transform.loop_forms import outside_users

_MOST_VARIABLES = 24
_LAST_NUMBERED = (1 << 31) - 256  # A selection numbers the iterations in 32 bits.


class Candidate:
    """`roots` are the stores, the exits and the updates of `variables`. The constructor raises
    `Refusal` if the loop has no such form.

    `resumed` gives the variable of each header parameter that is no induction. `escaping` lists the
    values used after the loop, and `finals` gives their variables likewise. It is None if only the
    scalar loop can give them, which then runs the last iteration.

    `cells` are the accesses that variables have replaced. Each node comes `after` some exits.
    The loop `is_split` if it is a chunk between pivots.
    """

    __slots__ = (
        "after",
        "alias",
        "cells",
        "escaping",
        "finals",
        "is_split",
        "resumed",
        "roots",
        "shape",
        "variables",
    )

    def __init__(
        self, loop: Loop, analyses: Analyses, alias: AliasAnalysis, is_split: bool
    ) -> None:
        shape = self.shape = Shape(loop, analyses)
        self.is_split = is_split
        self.alias = alias
        flat = Flattener(shape, alias)
        back_edges = [edge for edge in loop.back_edges if edge not in shape.untaken]
        self.resumed = {
            param: Variable(param.type, current, flat.join(back_edges, param))
            for param, current in flat.carried.items()
        }
        self.variables = list(self.resumed.values())
        self.roots = flat.memory.stores.copy()
        self.escaping = [value for value in shape.positions if outside_users(loop, value)]
        self.finals = None if shape.final_exit is None else self._find_finals(flat)
        self.cells: list[Stream] = []
        if shape.inner is not None:
            nexts = [variable.next for variable in self.variables]
            self.roots += [flat.enter, flat.repeat(shape.inner, self.roots + nexts)]
        elif not shape.early:
            self._keep_cells_in_variables()
        if len(self.variables) > _MOST_VARIABLES:
            raise Refusal("it has too many variables")
        self.roots = resolve_variables(self.variables, self.roots + flat.exits)
        if shape.inner is None:
            self.roots = group_accesses(self.roots, not shape.early)
        elif any(node.kind in (nodes.PREVIOUS, nodes.SCAN) for node in nodes.walk(self.roots)):
            raise Refusal("it contains a loop, and needs a value from the iteration before")
        self.after: dict[Node, list[Node]] = {}
        if shape.early:
            self._order_exits(flat.exits, flat.memory.unsafe_loads)
        if any(root.kind == nodes.SELECTION for root in self.roots):
            shape.require_at_most(number(I64, _LAST_NUMBERED))
        results = [root for root in self.roots if root.kind not in (nodes.ENTER, nodes.REPEAT)]
        if all(root.kind == nodes.LAST and root.aux.cell is None for root in results):
            raise Refusal("it neither stores, reduces nor searches anything")

    def vector_trips(self) -> Sum | None:
        """Return how many iterations vector code may take. 2^64 reads as 0, which is safe."""
        last = self.shape.last
        return last if last is None or self.finals is None else last.offset(1)

    def _find_finals(self, flat: Flattener) -> dict[Value, Variable] | None:
        by_next = {variable.next: variable for variable in self.variables}
        finals = {}
        for value in self.escaping:
            node = flat.node(value)
            if node in by_next and by_next[node].type is value.type:
                finals[value] = by_next[node]
            elif self.shape.induction(value) is None:
                if any(other.kind == nodes.CARRIED for other in nodes.walk([node])):
                    return None
                finals[value] = Variable(
                    value.type, Node(nodes.CARRIED, node.type, [], value), node
                )
        self.variables = list(dict.fromkeys([*self.variables, *finals.values()]))
        return finals

    def _keep_cells_in_variables(self) -> None:
        """Hand on in a variable what one iteration stores and the next one loads."""
        live = nodes.walk([*self.roots, *[variable.next for variable in self.variables]])
        loads = [node for node in live if node.kind == nodes.LOAD]
        stores = self.roots.copy()
        for store in stores:
            stream: Stream = store.aux
            if stream.stride == 0:
                self._promote(store, [node for node in loads if node.aux.distance_to(stream) == 0])
            elif stream.stride and abs(stream.stride) >= stream.size and store.args[0] is ALWAYS:
                for load in loads:
                    if load.aux.distance_to(stream) == stream.stride:
                        self._forward(store, load, stores)

    def _promote(self, store: Node, loads: list[Node]) -> None:
        """Make a variable of an invariant place. The overlap checks keep other accesses off it."""
        stream, positions = store.aux, self.shape.positions
        mask, value = store.args
        if any(
            n.type is not store.type or positions[n.origin] > positions[store.origin] for n in loads
        ):
            return
        is_read = any(load.args[0] is ALWAYS for load in loads)
        if not (mask is ALWAYS or is_read or keep_inside_object(stream, self.shape, self.alias)):
            return
        current = Node(nodes.CARRIED, store.type, [], store.origin)
        for load in loads:
            load.forward = current
        nodes.walk([store])
        mask, value = store.args
        next = nodes.select(mask, value, current, store.origin)
        self.variables.append(Variable(store.type, current, next, stream))
        self.variables[-1].is_always_stored = mask is ALWAYS
        self.roots.remove(store)
        self.cells.append(stream)

    def _forward(self, store: Node, load: Node, stores: list[Node]) -> None:
        """A vector load that straddled two recent stores would wait for both to reach the cache."""
        if load.type is not store.type or load.args[0] is not ALWAYS:
            return
        if any(
            other is not store and self.alias.may_ever_alias(other.origin, load.origin)
            for other in stores
        ):
            return
        load.forward = Node(nodes.CARRIED, load.type, [], load.origin)
        self.variables.append(Variable(load.type, load.forward, store.args[1], load.aux))

    def _order_exits(self, exits: list[Node], unsafe_loads: list[Node]) -> None:
        """Test the exits in turn, and in one go if no load between them could trap. Store last, so
        that the scalar loop can start a vector's iterations afresh."""
        positions = self.shape.positions
        live = nodes.walk(self.roots)
        loads = [load for load in unsafe_loads if load in live]
        tests = exits[:1]
        for exit in exits[1:]:
            start, end = positions[tests[-1].origin], positions[exit.origin]
            if any(start < positions[load.origin] < end for load in loads):
                self.after[exit] = [tests[-1]]
            else:
                merged = tests.pop()
                exit.args = [nodes.either(merged.args[0], exit.args[0])]
                self.after[exit] = tests[-1:]
                self.roots.remove(merged)
            tests.append(exit)
        for load in loads:
            self.after[load] = [
                test for test in tests if positions[test.origin] < positions[load.origin]
            ]
        stores = [root for root in self.roots if root.kind in (nodes.STORE, nodes.STORE_GROUP)]
        for store in stores:
            self.after[store] = tests[-1:]

        paged = [load for load in loads if load.aux.is_paged]
        if not any(
            node.kind in (nodes.LOAD, nodes.STORE) and node.aux.stride != 0 for node in live
        ):
            raise Refusal("the number of iterations is not known when it starts")
        if paged and stores:
            raise Refusal(
                f"{describe(paged[0].origin)} may run past its array ahead of an early exit, "
                "which only a loop without stores can allow"
            )
        if any(root.kind == nodes.SCAN and root.op is not ops.ADD for root in self.roots):
            raise Refusal("it has both an early exit and a running result")
