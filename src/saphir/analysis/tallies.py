"""Tallies: variables to which each iteration adds a little or nothing, as in `if x: count += 1`.

They have no recurrence, but the trip count bounds them, which is enough to rule out overflow.
"""

from __future__ import annotations

from saphir.analysis.bits import possible_ones
from saphir.analysis.counters import entry_edge
from saphir.analysis.loops import Loop
from saphir.ir import ops
from saphir.ir.graph import Value

_MOST_STEPS = 32
_SMALL = 1 << 32


def magnitude(value: Value) -> int:
    """Return a bound on the absolute value of a signed integer."""
    op, type = value.op, value.type
    if op is ops.CONST:
        return abs(type.signed(value.aux))
    if op is ops.SEXT:
        return 1 << value.args[0].type.bits - 1
    if op is ops.SELECT and all(arg.op is ops.CONST for arg in value.args[1:]):
        return max(magnitude(value.args[1]), magnitude(value.args[2]))
    return min(possible_ones(value), 1 << type.bits - 1)


def find_tally(value: Value, loop: Loop) -> tuple[Value, int] | None:
    """If a value is a tally, return its start, and the most that one iteration moves it by."""
    entry = entry_edge(loop)
    params: set[Value] = set()
    known: dict[Value, int | None] = {}

    def drift(step: Value) -> int | None:
        """Bound how far a value is from a parameter of the header, which joins `params`."""
        if step not in known:
            known[step] = None  # What turns out to need itself is no tally.
            if step.op is ops.PARAM and step.block is loop.header:
                params.add(step)
                known[step] = 0
            elif len(known) <= _MOST_STEPS and not loop.is_invariant(step):
                sources, added = _sources(step)
                drifts = [drift(source) for source in sources]
                if drifts and None not in drifts:
                    known[step] = added + max([own or 0 for own in drifts])
        return known[step]

    drifts = [drift(value)]
    if entry is None or len(params) != 1:
        return None
    (param,) = params
    drifts += [drift(edge.args[param.aux]) for edge in loop.back_edges]
    if None in drifts or len(params) != 1:
        return None
    return entry.args[param.aux], max([own or 1 for own in drifts])


def _sources(value: Value) -> tuple[list[Value], int]:
    """Return the values that this one may be, and the most that it adds to them."""
    if value.op is ops.PARAM and value.block is not None:
        return [edge.args[value.aux] for edge in value.block.preds], 0
    if value.op is ops.SELECT:
        return value.args[1:], 0
    if value.op is ops.ADD or value.op is ops.SUB:
        total, addend = value.args
        if value.op is ops.ADD and magnitude(total) < magnitude(addend):
            total, addend = addend, total
        if magnitude(addend) <= _SMALL:
            return [total], magnitude(addend)
    return [], 0
