"""Final values: what a loop leaves behind is computed from its trip count, and then it may go.

    for (i = 0; i < n; i++) s += i * i;    =>    s += C(n, 2) + 2 × C(n, 3);

A loop with no effects is deleted if it is known to end and all that it leaves has a recurrence.
If its count has provisos, it stays as a cold fallback. From any other loop, this takes the sums
and counters that only feed themselves. A nest goes from the inside, one level in each round.

See van Engelen, "Efficient Symbolic Analysis for Optimizing Compilers", 2001.
"""

from __future__ import annotations

from saphir.analysis.cold import cold_blocks
from saphir.analysis.counters import entry_edge
from saphir.analysis.loops import Loop
from saphir.analysis.manager import Analyses
from saphir.analysis.scev import Evolution
from saphir.analysis.sums import Sum
from saphir.analysis.trip_count import Proviso, trip_count, undecided
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Block, Edge, Value
from saphir.ir.module import Function
from saphir.transform.edges import split_edge
from saphir.transform.expander import Expander
from saphir.transform.loop_forms import (
    close_loop,
    ensure_single_entries,
    is_regular,
    loop_location,
    outside_users,
)
from saphir.transform.unreachable import remove_unreachable_blocks

_ROUNDS = 4
_LARGEST_CYCLE = 32


class _Plan:
    __slots__ = ("deletes", "exit", "finals", "loop", "provisos")

    def __init__(self, loop: Loop, exit: Edge) -> None:
        self.loop = loop
        self.exit = exit
        self.finals: dict[Value, Sum] = {}
        self.provisos: list[Proviso] = []
        self.deletes = False


def replace_final_values(function: Function, analyses: Analyses) -> bool:
    changed = ensure_single_entries(analyses)
    diagnostics = analyses.context.diagnostics
    loops = analyses.loops().all
    for _ in range(_ROUNDS):
        plans = [plan for loop in loops if (plan := _plan(loop, analyses)) is not None]
        if any(plan.provisos for plan in plans):
            cold = cold_blocks(analyses.order())  # A fallback needs no fallback.
            plans = [plan for plan in plans if not (plan.provisos and plan.loop.header in cold)]
        plans = [plan for plan in plans if analyses.allows(plan.loop)]
        if not plans:
            break
        changed = True
        # A plan may name values of the loops ahead of it, so it must be carried out before theirs.
        for plan in reversed(plans):
            location = loop_location(plan.loop)
            if plan.deletes:
                diagnostics.count("final-values", "loops deleted")
                diagnostics.optimized("final-values", "loop replaced by its results", location)
                _delete(plan)
            else:
                diagnostics.count("final-values", "values computed after a loop", len(plan.finals))
                diagnostics.optimized("final-values", "value computed after the loop", location)
                _compute_afterwards(plan)
        parents = {p.loop.parent.header for p in plans if p.deletes and p.loop.parent is not None}
        analyses.invalidate()
        remove_unreachable_blocks(function, analyses)
        if not parents:
            break
        ensure_single_entries(analyses)
        loops = [loop for loop in analyses.loops().all if loop.header in parents]
    return changed


def _plan(loop: Loop, analyses: Analyses) -> _Plan | None:
    exits = [] if loop.children else loop.exit_edges()
    if len(exits) != 1 or entry_edge(loop) is None or not is_regular(loop):
        return None
    body = [value for block in loop.own_blocks for value in block.instructions()]
    is_idle = not any(value.op.writes for value in body) and not _has_inner_cycle(loop)
    if is_idle:
        wanted = [v for block in loop.own_blocks for v in block.params] + body
        plan = _close(loop, exits[0], wanted, analyses)
        if plan is not None:
            plan.deletes = True
            return plan
    for_nothing_else = [value for param in loop.header.params for value in _own_cycle(param, loop)]
    plan = _Plan(loop, exits[0])
    for value in for_nothing_else:
        own = _close(loop, exits[0], [value], analyses) if outside_users(loop, value) else None
        if own is not None and not own.provisos:
            plan.finals.update(own.finals)
    return plan if plan.finals else None


def _has_inner_cycle(loop: Loop) -> bool:
    """A cycle with several entries is no loop, but may still run for ever."""
    seen: set[Block] = set()
    for block in loop.own_blocks:
        seen.add(block)
        if any(edge.target in seen and edge.target is not loop.header for edge in block.succs):
            return True
    return False


def _own_cycle(param: Value, loop: Loop) -> list[Value]:
    """List what depends on a parameter in the loop, if all that it does is to update that."""
    cycle = [param]
    for value in cycle:
        for user, count in value.uses.items():
            if isinstance(user, Edge):
                if user.target is loop.header:
                    if count > 1 or user.args[param.aux] is not value:
                        return []
                elif loop.contains(user.target):
                    return []
            elif isinstance(user, Value) and not loop.is_invariant(user) and user not in cycle:
                if not user.op.is_pure or len(cycle) == _LARGEST_CYCLE:
                    return []
                cycle.append(user)
    return cycle


def _close(loop: Loop, exit: Edge, values: list[Value], analyses: Analyses) -> _Plan | None:
    """Find closed forms for those of `values` that are used after the loop."""
    evolution = Evolution(loop, analyses)
    recurrences = {}
    for value in values:
        if outside_users(loop, value):
            recurrence = evolution.polynomial(value)
            if recurrence is None:
                return None
            recurrences[value] = recurrence
    count = trip_count(evolution, exit)
    if count is None:
        return None
    horizons = [(count.last, h) for own in recurrences.values() for h in own.horizons]
    provisos = undecided(count.provisos + horizons)
    if provisos is None:
        return None
    plan = _Plan(loop, exit)
    plan.provisos = provisos
    plan.finals = {value: own.at(count.last) for value, own in recurrences.items()}
    return plan


def _compute_afterwards(plan: _Plan) -> None:
    expander = Expander(Builder.ahead_of(split_edge(plan.exit).terminator))
    for value, final in plan.finals.items():
        for user in outside_users(plan.loop, value):
            user.replace_arg(value, expander.expand(final))


def _delete(plan: _Plan) -> None:
    entry = entry_edge(plan.loop)
    assert entry is not None
    builder = Builder(entry.source.function.new_block())
    builder.location = loop_location(plan.loop)
    expander = Expander(builder)
    fallback = split_edge(entry)
    entry.redirect(builder.block, [])
    for small, large in plan.provisos:
        holds = builder.compare(ops.ULE, expander.expand(small), expander.expand(large))
        following = builder.function.new_block()
        builder.branch(holds, following, fallback)[1].unlikely = True
        builder.move_to_end(following)
    finals = [expander.expand(final) for final in plan.finals.values()]
    if plan.provisos:
        builder.jump(close_loop(plan.loop, plan.exit, list(plan.finals)), finals)
        return
    builder.jump(plan.exit.target, plan.exit.args.copy())
    for value, final in zip(plan.finals, finals, strict=True):
        value.replace_uses(final)
