"""An estimate of how many registers each block needs, for passes that make values live longer.

Each value is followed back from its uses to its definition (Brandner and others, "Computing
Liveness Sets for SSA-Form Programs", 2011). The walk stops at a block that already has far more
live values than registers, so the cost is linear.
"""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.ir.graph import Block, Edge, Value
from saphir.ir.ops import CALL, SLOT
from saphir.ir.types import I1

_MOST_TRACKED = 40
_RESERVE = 1  # Registers left for constants and symbols, which are not counted.


class Pressure:
    __slots__ = ("_after_calls", "_excess", "_live_out", "_target")

    def __init__(self, analyses: Analyses) -> None:
        self._target = analyses.target
        self._excess: dict[tuple[Block, bool], int] = {}
        self._live_out: dict[Block, set[Value]] = {block: set() for block in analyses.order()}
        # For each block with calls: the last of them, and what follows it.
        self._after_calls: dict[Block, set[Value]] = {}
        for block in analyses.order():
            instructions = block.instructions()
            for value in [*block.params, *instructions]:
                if value.uses and _needs_register(value):
                    self._follow(value, block)
            for index in range(len(instructions) - 1, -1, -1):
                if instructions[index].op is CALL:
                    self._after_calls[block] = set(instructions[index:])
                    break

    def outlives(self, value: Value, block: Block) -> bool:
        return value in self._live_out[block]

    def meets_call(self, value: Value, block: Block) -> bool:
        """Would a value that outlives the block have to survive a call in it?"""
        return block in self._after_calls and value not in self._after_calls[block]

    def has_room(self, value: Value, block: Block) -> bool:
        """Is a register of this value's class free throughout the block?"""
        is_float = _is_float(value)
        rivals = sum([_is_float(other) == is_float for other in self._live_out[block]])
        registers = self._target.float_registers if is_float else self._target.integer_registers
        if (block, is_float) not in self._excess:
            self._excess[block, is_float] = self._peak(block, is_float) - rivals
        return rivals + self._excess[block, is_float] + _RESERVE < registers

    def add(self, value: Value, block: Block) -> None:
        """Note that a value now outlives a block."""
        if len(self._live_out[block]) < _MOST_TRACKED:
            self._live_out[block].add(value)

    def _peak(self, block: Block, is_float: bool) -> int:
        """Count the most values of a class that are live at once in a block."""
        live = {value for value in self._live_out[block] if _is_float(value) == is_float}
        peak = len(live)
        for value in reversed(block.instructions()):
            live.discard(value)
            live.update([a for a in value.args if _needs_register(a) and _is_float(a) == is_float])
            peak = max(peak, len(live))
        return peak

    def _follow(self, value: Value, home: Block) -> None:
        work = []
        for user in value.uses:
            if isinstance(user, Edge):
                work.append(user.source)
            elif isinstance(user, Value) and user.block is not None and user.block is not home:
                work += [edge.source for edge in user.block.preds[:_MOST_TRACKED]]
        while work:
            block = work.pop()
            live = self._live_out[block]
            if value not in live and len(live) < _MOST_TRACKED:
                live.add(value)
                if block is not home:
                    work += [edge.source for edge in block.preds]


def _needs_register(value: Value) -> bool:
    return value.id >= 0 and value.op is not SLOT and value.type is not I1


def _is_float(value: Value) -> bool:
    return value.type.is_float or value.type.is_vector
