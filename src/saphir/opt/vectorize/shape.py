"""The control flow of a loop: how it ends, and which ways lead through one iteration.

A set of ways is a truth table over the conditions of the branches, held in an integer. So "these
two blocks exclude each other" and "one of these stores always runs" are tests of bits.
"""

from __future__ import annotations

from saphir.analysis.execution import every_iteration
from saphir.analysis.loops import Loop
from saphir.analysis.manager import Analyses
from saphir.analysis.scev import Evolution, Recurrence
from saphir.analysis.sums import Sum, apply, number, opaque
from saphir.analysis.trip_count import trip_count
from saphir.ir import ops
from saphir.ir.graph import Block, Edge, Value
from saphir.ir.module import direct_callee
from saphir.ir.types import I1, I64
from saphir.opt.vectorize.inner_loop import InnerLoop
from saphir.opt.vectorize.nodes import Refusal, describe
from saphir.opt.vectorize.unit_strides import likely_ones

_LARGEST_BODY = 400
_MOST_BLOCKS = 40
_MOST_CONDITIONS = 12
_MOST_EXITS = 6


class Shape:
    """The loop gets no further than iteration `last`, if that is known, and `early` exits may stop
    it sooner. Vector code may run only if a ≤ b, without sign, for each pair of `provisos`, which
    also rule out the `untaken` edges.

    `final_exit` is the exit that follows a whole iteration, if the loop has no other. An outer loop
    has an `inner` one, which all lanes run together.
    """

    __slots__ = (
        "all_ways",
        "blocks",
        "early",
        "evolution",
        "final_exit",
        "inner",
        "last",
        "loop",
        "positions",
        "provisos",
        "untaken",
        "ways",
    )

    def __init__(self, loop: Loop, analyses: Analyses) -> None:
        self.loop = loop
        self.provisos: list[tuple[Sum, Sum]] = []
        self.untaken: set[Edge] = set()
        self.blocks = self._blocks_of_nest(analyses) if loop.children else loop.own_blocks
        self.positions = _number_values(self.blocks)
        self.evolution = Evolution(loop, analyses)
        accesses = [value for value in self.positions if value.op in (ops.LOAD, ops.STORE)]
        for stride in [] if loop.children else likely_ones(loop, accesses, analyses):
            self.evolution.assume(stride, 1)
            self._require_equal(stride, 1)
        self.last: Sum | None = None
        self.early: list[Edge] = []
        self.final_exit: Edge | None = None
        self._count(analyses)
        self.ways: dict[Block | Edge, int] = {}
        self.all_ways = 0
        self._trace_ways()
        self.inner: InnerLoop | None = None
        if loop.children:
            if self.early or self.ways[loop.children[0].header] != self.all_ways:
                raise Refusal("it contains a loop that not all iterations run")
            self.inner = InnerLoop(loop.children[0], self.evolution, analyses)
            self.provisos += self.inner.provisos

    def _blocks_of_nest(self, analyses: Analyses) -> list[Block]:
        """List the blocks in order, on the assumption that an invariant guard lets the inner loop
        run."""
        loop, inner = self.loop, self.loop.children[0]
        if len(loop.children) > 1 or inner.children or len(inner.own_blocks) > 1:
            raise Refusal("it contains another loop")
        if len(loop.own_blocks) > _MOST_BLOCKS:
            raise Refusal("it has too many branches")
        dominators = analyses.dominators()
        # The inner loop goes ahead of the first block that it leads to.
        blocks = loop.own_blocks.copy()
        following = [edge.target for edge in inner.header.succs if edge.target in blocks]
        blocks.insert(min(map(blocks.index, following), default=0), inner.header)
        kept = []
        for block in blocks:
            test = block.terminator
            if block is not loop.header and not self.edges_into(block):
                self.untaken.update(block.succs)
                continue
            kept.append(block)
            if test.op is not ops.BRANCH or not dominators.dominates(block, inner.header):
                continue
            leads_in = [dominators.dominates(edge.target, inner.header) for edge in block.succs]
            if block is not inner.header and sum(leads_in) == 1:
                condition = _invariant_condition(test.args[0], loop)
                if condition is not None:
                    self.untaken.add(block.succs[leads_in[0]])
                    self.provisos.append((condition.offset(-leads_in[0]), number(I64, 0)))
        return kept

    def _require_equal(self, value: Value, constant: int) -> None:
        self.provisos.append((opaque(value).offset(-constant), number(value.type, 0)))

    def induction(self, value: Value) -> Recurrence | None:
        """Return the recurrence of a value, if it holds in every iteration."""
        recurrence = self.evolution.recurrence(value)
        return None if recurrence is None or recurrence.horizons else recurrence

    def limit(self, last: Sum) -> None:
        """Leave what comes after an iteration to the scalar loop, as if an exit were there."""
        self.last = last if self.last is None else apply(ops.UMIN, I64, self.last, last)

    def require_at_most(self, last: Sum) -> None:
        """Keep vector code from going beyond an iteration."""
        if self.final_exit is not None and self.last is not None:
            self.provisos.append((self.last, last))
        else:
            self.limit(last)

    def edges_into(self, block: Block) -> list[Edge]:
        """List the edges by which an iteration may reach a block other than the header."""
        return [e for e in block.preds if e not in self.untaken and e.source is not block]

    def edges_on(self, block: Block) -> list[Edge]:
        """List the edges by which an iteration may go on from a block, or end and go round."""
        loop = self.loop
        return [
            edge
            for edge in block.succs
            if loop.contains(edge.target) and edge not in self.untaken
            if edge.target is not block or block is loop.header
        ]

    def _count(self, analyses: Analyses) -> None:
        loop = self.loop
        exits = loop.exit_edges()
        if not exits or len(exits) > _MOST_EXITS:
            raise Refusal("it has too many exits" if exits else "it never ends")
        tested = every_iteration(loop, analyses.dominators())
        for exit in exits:
            count = trip_count(self.evolution, exit) if exit.source in tested else None
            if count is None:
                self.early.append(exit)
            else:
                self.limit(count.last)
                self.provisos += count.provisos
        at_latch = all(edge.source is exits[0].source for edge in loop.back_edges)
        if len(exits) == 1 and at_latch and not self.early:
            self.final_exit = exits[0]

    def _trace_ways(self) -> None:
        """Vector code goes on only if no lane leaves, so an exit takes no ways with it."""
        count = sum([len(self.edges_on(block)) - 1 for block in self.blocks])
        if count > _MOST_CONDITIONS:
            raise Refusal("it has too many branches")
        self.all_ways = self.ways[self.loop.header] = (1 << (1 << count)) - 1
        fresh = [self.all_ways // ((1 << (1 << index)) + 1) for index in range(count)]
        tables: dict[Value, int] = {}
        for block in self.blocks:
            if block is not self.loop.header:
                if any(edge not in self.ways for edge in self.edges_into(block)):
                    raise Refusal("it contains a cycle of jumps")
                self.ways[block] = 0
                for edge in self.edges_into(block):
                    self.ways[block] |= self.ways[edge]
            rest = self.ways[block]
            edges = self.edges_on(block)
            if not (edges and rest):
                raise Refusal("it contains a branch that is never taken")
            for edge in edges[:-1]:
                table = fresh.pop()
                if block.terminator.op is ops.BRANCH:
                    table = tables.setdefault(block.terminator.args[0], table)
                self.ways[edge] = rest & table
                rest &= ~table
            self.ways[edges[-1]] = rest


def _invariant_condition(test: Value, loop: Loop) -> Sum | None:
    """Return a condition as 0 or 1. Hoisting leaves a comparison beside its branch."""
    if loop.is_invariant(test):
        return apply(ops.ZEXT, I64, opaque(test))
    if test.op.shape != "int_compare" or not all(loop.is_invariant(arg) for arg in test.args):
        return None
    if test.args[0].type.is_pointer:
        return None
    return apply(ops.ZEXT, I64, apply(test.op, I1, *[opaque(arg) for arg in test.args]))


def _number_values(blocks: list[Block]) -> dict[Value, int]:
    if len(blocks) > _MOST_BLOCKS:
        raise Refusal("it has too many branches")
    positions: dict[Value, int] = {}
    for block in blocks:
        for value in (*block.params, *block.instructions()):
            positions[value] = len(positions)
            if len(positions) > _LARGEST_BODY:
                raise Refusal("it is too large")
            _check(value)
    return positions


def _check(value: Value) -> None:
    op = value.op
    if op is ops.CALL:
        callee = direct_callee(value)
        is_numeric = value.type.is_float and len(value.args) > 1
        if callee is None or "const" not in callee.attributes or not is_numeric:
            raise Refusal(call_refusal(value))
    elif op in ops.CHECKED:
        raise Refusal("it checks for overflow")
    elif not (
        op.is_pure or op in (ops.PARAM, ops.LOAD, ops.STORE, ops.JUMP, ops.BRANCH, ops.SWITCH)
    ):
        raise Refusal(f"{describe(value)} must run once in each iteration")
    for operand in (value, *value.args):
        if operand.type.is_vector:
            raise Refusal("it works on vectors already")
        if operand.type.bits > 64:
            raise Refusal(f"there are no vectors of {operand.type}")


def call_refusal(call: Value) -> str:
    callee = direct_callee(call)
    if callee is None:
        return "it calls a function through a pointer"
    name = callee.name.removesuffix("f")
    if name in ("exp", "log", "sin", "cos", "pow", "tanh"):
        return f"it calls '{callee.name}', which has a vector form only under -ffast-math"
    if name == "sqrt":
        return f"it calls '{callee.name}', which may set errno; -fno-math-errno would help"
    return f"it calls '{callee.name}'"
