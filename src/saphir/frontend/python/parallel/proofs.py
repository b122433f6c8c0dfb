"""Lets the host make a kernel's checks once, for all its iterations.

A thread has only a few iterations, so it could gain nothing by checking ahead of its own loop. The
host bounds each index over the whole nest instead, by interval arithmetic. If all checks hold, it
launches a copy of the kernel that has none of them.
"""

from __future__ import annotations

from functools import reduce

from saphir.frontend.python.emitter import ONE, ZERO
from saphir.frontend.python.machine import Machine
from saphir.frontend.python.parallel.races import Iteration
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import FALSE, TRUE, Value
from saphir.ir.types import I64

_OVERFLOWS = {ops.ADD: ops.SADD_OVERFLOW, ops.SUB: ops.SSUB_OVERFLOW, ops.MUL: ops.SMUL_OVERFLOW}
_DEEPEST = 12

# The least and the most, and whether those were computed without overflow.
_Interval = tuple[Value, Value, Value]


def prove(m: Machine, iteration: Iteration, counts: dict[Value, Value], is_proved: Value) -> Value:
    """Emit the host's test, and make the checks that it covers depend on the kernel's `is_proved`.

    `counts` has the number of values of each counter. A check under a condition of the iteration's
    is left alone, since the condition may be what makes it hold.
    """
    bounds = _Intervals(m, counts)
    conditions = []
    for value in iteration.values():
        is_check = value.op is ops.ULT or value.op in _OVERFLOWS.values()
        if not is_check or value.block is None or not iteration.runs_always(value.block):
            continue
        left, right = [bounds.of(arg) for arg in value.args]
        if left is None or right is None:
            continue
        if value.op is ops.ULT:
            inside = m.test(ops.SLE, ZERO, left[0]), m.test(ops.SLT, left[1], right[0])
            conditions += [*inside, left[2], right[2]]
        else:
            conditions.append(bounds.apply(ops.CHECKED[value.op][0], left, right)[2])
        builder = Builder(value.block, value.next)
        settled = builder.select(is_proved, TRUE if value.op is ops.ULT else FALSE, FALSE)
        value.replace_uses(settled)
        settled.set_arg(2, value)
    return m.all_of(conditions)


class _Intervals:
    def __init__(self, m: Machine, counts: dict[Value, Value]) -> None:
        self._m = m
        self._known: dict[Value, _Interval | None] = {
            counter: (ZERO, m.sub(count, ONE), TRUE) for counter, count in counts.items()
        }

    def of(self, value: Value, depth: int = _DEEPEST) -> _Interval | None:
        if value.type is not I64:
            return None
        if value.block is None or value.block.function is self._m.function:
            return value, value, TRUE
        if value not in self._known and value.op in _OVERFLOWS and depth:
            left, right = [self.of(arg, depth - 1) for arg in value.args]
            self._known[value] = left and right and self.apply(value.op, left, right)
        return self._known.get(value)

    def apply(self, op: ops.Op, left: _Interval, right: _Interval) -> _Interval:
        m = self._m
        pairs = [(a, b) for a in left[:2] for b in right[:2]]
        if op is not ops.MUL:
            pairs = pairs[::3] if op is ops.ADD else pairs[1:3]
        fits = [m.opposite(m.test(_OVERFLOWS[op], a, b)) for a, b in pairs]
        ends = [m.op(op, a, b) for a, b in pairs]
        least = reduce(lambda a, b: m.op(ops.SMIN, a, b), ends)
        most = reduce(lambda a, b: m.op(ops.SMAX, a, b), ends)
        return least, most, m.all_of([left[2], right[2], *fits])
