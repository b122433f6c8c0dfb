"""Runs a counted loop in chunks, so that something can be done between them (strip mining).

    loop(%i):                           outer(%first):
      %next = add %i, 1                   %limit = smin %first + K, %n
      branch %next < %n, loop, done     loop(%i):
                                          %next = add %i, 1
                                          branch %next < %limit, loop(%next), between
                                        between:
                                          branch %next < %n, outer(%next), done

The old test still decides when to leave, so a chunk that ends early, as when the sum wraps, is
harmless. It must only never go on where the old test would have stopped.
"""

from __future__ import annotations

from saphir.analysis.counters import comparison_on
from saphir.analysis.loops import Loop
from saphir.analysis.sums import opaque
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Edge, Value
from saphir.ir.ops import Op
from saphir.ir.types import I64
from saphir.transform.expander import Expander

_LARGEST_STEP = 1 << 32
# For a counter on the left that rises, and one on the right that falls.
_NEARER = {
    ops.SLT: (ops.SMIN, ops.SMAX),
    ops.SLE: (ops.SMIN, ops.SMAX),
    ops.ULT: (ops.UMIN, ops.UMAX),
    ops.ULE: (ops.UMIN, ops.UMAX),
}


class CountedLatch:
    """The loop goes round by `edge` while `op(*operands)`. Operand `side` follows `counter`."""

    __slots__ = ("counter", "edge", "op", "operands", "side", "step")

    def __init__(
        self, edge: Edge, op: Op, operands: list[Value], side: int, counter: Value, step: int
    ) -> None:
        self.edge = edge
        self.op = op
        self.operands = operands
        self.side = side
        self.counter = counter
        self.step = step


def constant_offset(value: Value) -> tuple[Value, int]:
    """Split a value of 64 bits into another and a signed constant that is added to that."""
    total = 0
    while value.op in (ops.ADD, ops.PTRADD) and value.args[1].op is ops.CONST:
        total, value = total + value.args[1].aux, value.args[0]
    return value, (total + (1 << 63) & I64.mask) - (1 << 63)


def counted_latch(loop: Loop) -> CountedLatch | None:
    edge = loop.back_edges[0]
    stays = [loop.contains(other.target) for other in edge.source.succs]
    test = comparison_on(edge) if len(loop.back_edges) == 1 and sorted(stays) == [0, 1] else None
    if test is None or test[1].type is not I64:
        return None
    op, operands = test[0], [test[1], test[2]]
    side = int(loop.is_invariant(operands[0]))
    counter = constant_offset(operands[side])[0]
    if counter not in loop.header.params or not loop.is_invariant(operands[1 - side]):
        return None
    base, step = constant_offset(edge.args[counter.aux])
    if base is not counter or not 0 < abs(step) <= _LARGEST_STEP:
        return None
    fits = abs(step).bit_count() == 1 if op is ops.NE else op in _NEARER and (step < 0) == side
    return CountedLatch(edge, op, operands, side, counter, step) if fits else None


class Chunks:
    """Until `finish`, `builder` adds to the block that starts each chunk."""

    __slots__ = ("_latch", "builder")

    def __init__(self, latch: CountedLatch) -> None:
        self._latch = latch
        header = latch.edge.target
        outer = header.function.new_block()
        for param in header.params:
            outer.add_param(param.type)
        for edge in [edge for edge in header.preds if edge is not latch.edge]:
            edge.redirect(outer, edge.args.copy())
        self.builder = Builder(outer)
        self.builder.location = latch.edge.source.terminator.location

    def finish(self, rounds: Value) -> Edge:
        """Let a chunk go round at most so often. Return the edge from one chunk to the next."""
        latch, out = self._latch, self.builder
        back, outer = latch.edge, out.block
        header, bottom, branch = back.target, back.source, back.source.terminator
        limited = latch.operands.copy()
        limited[1 - latch.side] = _limit(out, latch, outer.params[latch.counter.aux], rounds)
        out.jump(header, outer.params[: len(header.params)])

        exit, between = bottom.succs[bottom.succs[0] is back], header.function.new_block()
        out.move_to_end(between)
        onward, leave = out.branch(out.compare(latch.op, *latch.operands), outer, exit.target)
        onward.set_args(back.args.copy())
        onward.unlikely = True
        leave.set_args(exit.args.copy())
        exit.redirect(between, [])
        old_test, bottom.succs = branch.args[0], [back, exit]
        branch.set_arg(0, Builder.ahead_of(branch).compare(latch.op, *limited))
        if not old_test.uses:
            old_test.remove()
        return onward


def _limit(out: Builder, latch: CountedLatch, first: Value, rounds: Value) -> Value:
    bound, step = latch.operands[1 - latch.side], latch.step
    offset = constant_offset(latch.operands[latch.side])[1]
    end = Expander(out).expand(opaque(first).plus(opaque(rounds), step).offset(offset))
    if latch.op is not ops.NE:
        return out.binary(_NEARER[latch.op][latch.side], end, bound)
    # The bound is met in this chunk if it is a small, whole number of steps short of its end.
    short = out.binary(ops.SUB, end, bound) if step > 0 else out.binary(ops.SUB, bound, end)
    if abs(step) > 1:
        short = out.binary_const(ops.ROTL, short, 65 - abs(step).bit_length())
    return out.select(out.compare(ops.ULE, short, rounds), bound, end)
