"""Putting a variable with several definitions into SSA form, for construction and for repair.

    b1: x = 1; jump b3          b1: jump b3(1)
    b2: x = 2; jump b3    =>    b2: jump b3(2)
    b3: use x                   b3(%x): use %x

Definitions meet on their iterated dominance frontier (Cytron et al., 1991). Where those φs would
have few arguments in all, they are all candidates, as in semi-pruned form. Otherwise only those
where the variable is live are, which keeps a short-lived variable from climbing a deep nest.

There is no renaming walk. The definition that reaches a block is the nearest above it in the
dominator tree, found by binary search, and a candidate becomes a parameter only when a use reaches
it. So the result is pruned, each φ is finished in one go, and the cost follows the variable.
"""

from __future__ import annotations

from bisect import bisect_right

from saphir.analysis.manager import Analyses
from saphir.analysis.phi_placement import PhiPlacement
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Block, Edge, User, Value, const
from saphir.ir.module import Function
from saphir.ir.types import Type

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

# Liveness is worth computing once a variable's φs would have more arguments than this.
_ARGUMENTS_PER_VARIABLE = 16
_ARGUMENTS_PER_DEFINITION = 8
# A φ gets its arguments only if a use reaches it, so a wide join counts as no more than this.
_ARGUMENTS_PER_JOIN = 4
_UNLIMITED = 1 << 60


class SsaBuilder:
    """Serves any number of variables, as long as no block or edge changes."""

    __slots__ = ("_idom", "_placement")

    def __init__(self, analyses: Analyses) -> None:
        dominators = analyses.dominators()
        self._idom = dominators.idom
        self._placement = PhiPlacement(dominators)

    def values_on_entry(
        self, type: Type, definitions: dict[Block, Value], readers: list[Block]
    ) -> dict[Block, Value] | None:
        """Return a variable's value on entry to each of `readers`, adding parameters as needed.

        `definitions` has its value at the end of each block that assigns it. It starts as zero.
        If a landing block would need a parameter, nothing changes and the result is None.
        """
        if not readers:
            return {}
        joins = self._place(definitions, readers)
        if joins is None:
            return None
        variable = _Variable(type, definitions, joins, self._placement)
        values = {}
        for block in readers:
            above = self._idom[block.id]
            if block in variable.joins:
                values[block] = variable.param(block)
            else:
                values[block] = variable.zero if above is None else variable.at_end(above)
        while variable.unfinished:
            for edge in variable.unfinished.pop().preds:
                edge.add_arg(variable.at_end(edge.source))
        return values

    def _place(self, definitions: dict[Block, Value], readers: list[Block]) -> list[Block] | None:
        budget = _ARGUMENTS_PER_VARIABLE + _ARGUMENTS_PER_DEFINITION * len(definitions)
        joins = _accept(
            self._placement.iterated_frontier(self._rivals(definitions, readers)), budget
        )
        if joins is None:
            joins = _accept(self._placement.live_frontier(definitions, readers), _UNLIMITED)
        return joins

    def _rivals(self, definitions: dict[Block, Value], readers: list[Block]) -> list[Block]:
        """List the definitions that may call for a φ.

        One that strictly dominates every reader hides all but those below it. So a variable that
        is assigned once costs nothing, however far it lives.
        """
        number, end = self._placement.number, self._placement.end
        positions = [number[block.id] for block in readers]
        first, last = min(positions), max(positions)
        low, high = -1, len(number)
        for block in definitions:
            if low < number[block.id] < first and last < end[block.id]:
                low, high = number[block.id], end[block.id]
        return [block for block in definitions if low < number[block.id] < high]


def _accept(frontier: Iterable[Block], budget: int) -> list[Block] | None:
    """List the joins, but give up at a landing block, or after `budget` arguments in all."""
    joins = []
    for join in frontier:
        budget -= min(len(join.preds), _ARGUMENTS_PER_JOIN)
        if budget < 0 or join.label is not None:
            return None
        joins.append(join)
    return joins


class _Variable:
    """The definitions and φs of one variable, by the part of the dominator tree that each rules."""

    __slots__ = (
        "_definitions",
        "_number",
        "_rulers",
        "_starts",
        "joins",
        "unfinished",
        "zero",
    )

    def __init__(
        self,
        type: Type,
        definitions: dict[Block, Value],
        joins: list[Block],
        placement: PhiPlacement,
    ) -> None:
        self.zero = const(type, 0)
        self.joins: dict[Block, Value | None] = dict.fromkeys(joins)
        self.unfinished: list[Block] = []  # Their newest parameter has no arguments yet.
        self._definitions = definitions
        number, end = placement.number, placement.end
        self._number = number

        # Subtrees are nested intervals of the preorder. Cut them into consecutive pieces, each
        # ruled by the innermost block that assigns the variable.
        starts = self._starts = [-1]
        rulers: list[Block | None] = [None]
        self._rulers = rulers
        by_number = {number[block.id]: block for block in (*definitions, *joins)}
        by_number.pop(-1, None)
        enclosing: list[Block] = []
        for position in (*sorted(by_number), len(number)):
            while enclosing and end[enclosing[-1].id] <= position:
                starts.append(end[enclosing.pop().id])
                rulers.append(enclosing[-1] if enclosing else None)
            if position in by_number:
                enclosing.append(by_number[position])
                starts.append(position)
                rulers.append(enclosing[-1])

    def at_end(self, block: Block) -> Value:
        ruler = self._rulers[bisect_right(self._starts, self._number[block.id]) - 1]
        if ruler is None:
            return self.zero
        return self._definitions.get(ruler) or self.param(ruler)

    def param(self, join: Block) -> Value:
        param = self.joins[join]
        if param is None:
            param = self.joins[join] = join.add_param(self.zero.type)
            self.unfinished.append(join)
        return param


def repair_ssa(
    function: Function, analyses: Analyses, stand_ins: dict[Value, dict[Block, Value]]
) -> None:
    """Give each use of a cloned value the original, a copy, or a parameter that joins them.

    `stand_ins[original][block]` takes the original's place from the end of `block` on, outgoing
    edges included. It may be a copy, a constant or any value that is available there, even another
    original. Finish all edits of the graph, call `analyses.invalidate()`, and then call this once.
    Unreachable blocks are ignored: remove them afterwards, since they may hold originals.
    """
    # An original that stands in for another needs repair itself, so give it a use for a while.
    anchors = []
    variables = {original: others.copy() for original, others in stand_ins.items()}
    for definitions in variables.values():
        for block, other in definitions.items():
            if other in variables:
                definitions[block] = Builder.ahead_of(block.terminator).unary(ops.BITCAST, other)
                anchors.append(definitions[block])

    builder = None
    for original, definitions in variables.items():
        users = [user for user in original.uses if block_of(user) is not original.block]
        if users:
            builder = builder or SsaBuilder(analyses)
            _repair(builder, original, definitions, users)
    for anchor in anchors:
        anchor.replace_with(anchor.args[0])


def block_of(user: User) -> Block:
    """Return the block in which a use happens. That of an edge is the end of its source."""
    if isinstance(user, Edge):
        return user.source
    assert isinstance(user, Value) and user.block is not None
    return user.block


def _repair(
    builder: SsaBuilder, original: Value, definitions: dict[Block, Value], users: list[User]
) -> None:
    home = original.block
    assert home is not None
    definitions[home] = original
    exposed = []
    for user in users:
        block = block_of(user)
        if isinstance(user, Edge) and block in definitions:
            user.replace_arg(original, definitions[block])
        else:
            exposed.append(user)
    readers = list(dict.fromkeys([block_of(user) for user in exposed]))
    values = builder.values_on_entry(original.type, definitions, readers)
    if values is None:
        values = _pass_through_memory(original.type, definitions, readers)
    for user in exposed:
        user.replace_arg(original, values[block_of(user)])


def _pass_through_memory(
    type: Type, definitions: dict[Block, Value], readers: list[Block]
) -> dict[Block, Value]:
    """Carry a variable past a landing block, which can have no parameters, in a slot."""
    slot = Builder(readers[0]).slot(type.size, min(type.size & -type.size, 16))
    for block, value in definitions.items():
        Builder.ahead_of(block.terminator).store(slot, value)
    return {block: Builder(block, block.first).load(type, slot) for block in readers}
