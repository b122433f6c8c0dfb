"""What it gains and what it costs to keep a value instead of computing it again.

Costs are in simple instructions, weighted by how often they run. Keeping a value holds a register
from its leader to the join. Where none is free, that means a store and a load, which only an
expensive operation is worth.
"""

from __future__ import annotations

from saphir.analysis.frequency import Frequencies
from saphir.analysis.manager import Analyses
from saphir.analysis.pressure import Pressure
from saphir.ir import ops
from saphir.ir.graph import Block, Edge, Value
from saphir.ir.types import I1, I64

JUMP = 1.0  # Out of the block that splits an edge.
COPY = 1.0
SPILL = 4.0  # A store and a load, and the copies that they bring.
UNFOLD = 1.0  # A load that was an operand becomes an instruction.
FORWARDING = 0.5  # What a load waits for a recent store.
RECURRENCE = 5.0  # The same, where each iteration of a loop waits for the one before.

_COSTS = {ops.CALL: 15.0}
_COSTS |= dict.fromkeys([ops.SDIV, ops.UDIV, ops.SREM, ops.UREM, ops.FDIV, ops.FSQRT], 10.0)
_COSTS |= dict.fromkeys([ops.MUL, ops.SMULH, ops.UMULH, ops.FADD, ops.FSUB, ops.FMUL, ops.FMA], 2.0)
_FREE = frozenset([ops.PTRADD, ops.TRUNC, ops.PTRTOINT, ops.INTTOPTR])
_TAKE_MEMORY = ("int_binary", "int_compare", "float_binary", "float_compare", "convert")

_LONGEST_RANGE = 32  # In blocks.


def is_free(value: Value) -> bool:
    """Does code generation fold this into its users? Then it never gets a register of its own."""
    op = value.op
    if op is ops.SHL and value.type is I64:  # The scale of an index.
        return value.args[1].op is ops.CONST and value.args[1].aux <= 3
    if op in _FREE:
        return not value.type.is_vector
    return value.type is I1 and op.is_pure


def is_folded_load(value: Value) -> bool:
    """Is this a load that its only user can take as a memory operand?"""
    if value.op is not ops.LOAD or len(value.uses) != 1:
        return False
    user = next(iter(value.uses))
    if not isinstance(user, Value) or user.block is not value.block:
        return False
    return user.op.shape in _TAKE_MEMORY


def cost(value: Value) -> float:
    return _COSTS.get(value.op, 1.0)


class Registers:
    """Prices live ranges, and remembers those that have been bought."""

    __slots__ = ("_frequencies", "_pressure")

    def __init__(self, analyses: Analyses) -> None:
        self._frequencies = Frequencies(analyses)
        self._pressure = Pressure(analyses)

    def frequency(self, edge: Edge) -> float:
        return self._frequencies.of(edge.source) * self._frequencies.probability(edge)

    def price(self, leader: Value, edge: Edge) -> float:
        """Return the cost of keeping a value alive as far as an edge."""
        blocks = self._extension(leader, edge)
        if blocks is None:
            return SPILL * max(self.frequency(edge), self._frequencies.of(edge.source))
        pressure = self._pressure
        if all(pressure.has_room(leader, b) and not pressure.meets_call(leader, b) for b in blocks):
            return 0.0
        # The store follows the definition, and the load comes where the value is needed.
        assert leader.block is not None
        return SPILL / 2 * (self._frequencies.of(leader.block) + self.frequency(edge))

    def has_room(self, value: Value, block: Block) -> bool:
        return self._pressure.has_room(value, block)

    def buy(self, leader: Value, edge: Edge) -> None:
        for block in self._extension(leader, edge) or ():
            self.hold(leader, block)

    def hold(self, value: Value, block: Block) -> None:
        self._pressure.add(value, block)

    def _extension(self, leader: Value, edge: Edge) -> list[Block] | None:
        """List the blocks that a value would newly outlive, or None if they are many."""
        if leader.block is None or self._pressure.outlives(leader, edge.source):
            return []
        blocks = [edge.source]
        for block in blocks:
            if block is not leader.block:
                for source in [pred.source for pred in block.preds[: _LONGEST_RANGE + 1]]:
                    if source not in blocks and not self._pressure.outlives(leader, source):
                        blocks.append(source)
            if len(blocks) > _LONGEST_RANGE:
                return None
        return blocks
