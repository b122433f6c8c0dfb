"""Estimates of how often each block runs, from the shape of the code alone.

Branches get probabilities from a few heuristics (Ball and Larus, "Branch Prediction for Free",
1993). Each loop, innermost first, then passes one execution of its header along its edges, with
the inner loops standing for their exits. What returns to the header gives the trip count (Wu and
Larus, "Static Branch Frequency and Program Profile Analysis", 1994).
"""

from __future__ import annotations

from saphir.analysis.loops import Loop, Loops
from saphir.analysis.manager import Analyses
from saphir.ir import ops
from saphir.ir.graph import Block, Edge, Value
from saphir.ir.module import direct_callee

# Weights of an edge, against 1 for an edge about which we know nothing.
_DOOMED = 0.0005
_UNLIKELY = 0.02
_LEAVES_LOOP = 0.08
_IS_EQUAL = 0.55
_IS_NEGATIVE = 0.4
_CALLS = 0.55

_MOST_TRIPS = 100.0
_SWEEPS_OF_CYCLES = 8
_MOST_FREQUENT = 1e30  # Keeps the products of very deep nests finite.


class Frequencies:
    __slots__ = ("_frequency", "_probability")

    def __init__(self, analyses: Analyses) -> None:
        order = analyses.order()
        self._frequency = [0.0] * analyses.function.block_count
        self._probability: dict[Edge, float] = {}
        if len(order) == 1:
            self._frequency[order[0].id] = 1.0
            return
        loops = analyses.loops()
        self._predict(order, loops)
        self._propagate(order, loops)

    def of(self, block: Block) -> float:
        """Return the executions of a block per call of the function."""
        return self._frequency[block.id]

    def probability(self, edge: Edge) -> float:
        return self._probability.get(edge, 1.0)

    def _predict(self, order: list[Block], loops: Loops) -> None:
        doomed: set[Block] = set()  # Every path from here stops the program or reports an error.
        calling: set[Block] = set()
        for block in reversed(order):
            value = block.first
            while value is not None:
                if value.op is ops.CALL:
                    calling.add(block)
                    callee = direct_callee(value)
                    if callee is not None and "cold" in callee.attributes:
                        doomed.add(block)
                value = value.next
            succs = block.succs
            if block.terminator.op is not ops.RETURN and all(e.target in doomed for e in succs):
                doomed.add(block)

        for block in order:
            if len(block.succs) < 2:
                continue
            loop = loops.loop_of(block)
            weights = []
            for edge in block.succs:
                target = edge.target
                if target in doomed and loops.loop_of(target) is None and block not in doomed:
                    weights.append(_DOOMED)
                elif edge.unlikely or (target in doomed and block not in doomed):
                    weights.append(_UNLIKELY)
                elif loop is not None and not loop.contains(target):
                    weights.append(_LEAVES_LOOP)
                else:
                    weights.append(1.0)
            if weights == [1.0, 1.0] and block.terminator.op is ops.BRANCH:
                weights[0] = _odds(block.terminator.args[0])
                for index, edge in enumerate(block.succs):
                    if edge.target in calling and len(edge.target.preds) == 1:
                        weights[index] *= _CALLS
            total = sum(weights)
            for edge, weight in zip(block.succs, weights, strict=True):
                self._probability[edge] = weight / total

    def _propagate(self, order: list[Block], loops: Loops) -> None:
        # A loop's region is its own blocks and the headers of its children.
        regions: dict[Loop | None, list[Block]] = {None: []}
        for block in order:
            loop = loops.loop_of(block)
            if loop is not None and loop.header is block:
                regions[loop.parent].append(block)
                regions[loop] = []
            regions[loop].append(block)

        share = self._frequency  # First relative to the region's start, and in the end absolute.
        exits: dict[Loop, dict[Block, float]] = {}
        trips: dict[Loop, float] = {}
        for region in [*reversed(loops.all), None]:
            blocks = regions[region]
            arriving = {blocks[0]: 1.0}
            self._sweep(blocks, arriving, region, loops, exits)
            # A cycle with several entries is no loop, so what flows back round it goes again.
            for _ in range(_SWEEPS_OF_CYCLES):
                if not any(block in arriving for block in blocks[1:]):
                    break
                self._sweep(blocks[1:], arriving, region, loops, exits)
            if region is not None:
                share[region.header.id] = 0.0  # It is set again in the region around.
                leaving = {b: flow for b, flow in arriving.items() if not region.contains(b)}
                total = sum(leaving.values())
                trips[region] = 1 / max(total, 1 / _MOST_TRIPS)
                exits[region] = {b: flow / total for b, flow in leaving.items() if total}

        for block in order:
            loop = loops.loop_of(block)
            if loop is not None and loop.header is block:
                share[block.id] *= trips[loop]
                loop = loop.parent
            if loop is not None:
                share[block.id] = min(share[block.id] * share[loop.header.id], _MOST_FREQUENT)

    def _sweep(
        self,
        blocks: list[Block],
        arriving: dict[Block, float],
        region: Loop | None,
        loops: Loops,
        exits: dict[Loop, dict[Block, float]],
    ) -> None:
        """Pass what is `arriving` at each block on to its successors, or to its loop's exits."""
        for block in blocks:
            flow = arriving.pop(block, 0.0)
            self._frequency[block.id] += flow
            inner = loops.loop_of(block)
            if inner is not None and inner is not region:
                for target, part in exits[inner].items():
                    arriving[target] = arriving.get(target, 0.0) + flow * part
                continue
            for edge in block.succs:
                part = flow * self._probability.get(edge, 1.0)
                arriving[edge.target] = arriving.get(edge.target, 0.0) + part


def _odds(condition: Value) -> float:
    """Weigh "true" against "false": values are seldom equal, and seldom negative."""
    op = condition.op
    if op.commutative and condition.args[0].op is ops.AND:
        return 1.0  # Nothing is known of flags.
    if op is ops.EQ or op is ops.FEQ:
        return _IS_EQUAL
    if op is ops.NE or op is ops.FNE:
        return 1 / _IS_EQUAL
    if op is ops.SLT:
        left, right = condition.args
        if right.op is ops.CONST and right.aux in (0, 1):
            return _IS_NEGATIVE
        if left.op is ops.CONST and left.aux in (0, left.type.mask):
            return 1 / _IS_NEGATIVE
    return 1.0
