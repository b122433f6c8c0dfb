"""Peeling: the first iterations run ahead of the loop, if the rest is simpler without them.

    do {                                      s += b[0] * last;
      s += b[i] * (i ? b[i - 1] : last);  =>  while (++i < n) s += b[i] * b[i - 1];
    } while (++i < n);

It pays in three cases: a test of a counter has one outcome from then on, a parameter is handed an
invariant, or a parameter is handed a counter, and so becomes one.

See Song and Kavi, "What Can We Gain by Unfolding Loops?", 2004.
"""

from __future__ import annotations

from saphir.analysis.cold import cold_blocks
from saphir.analysis.counters import entry_edge
from saphir.analysis.loops import Loop
from saphir.analysis.manager import Analyses
from saphir.analysis.scev import Evolution
from saphir.ir import ops
from saphir.ir.graph import Value, const
from saphir.ir.module import Function
from saphir.ir.types import I1
from saphir.transform.clone import clone_blocks
from saphir.transform.loop_forms import loop_location
from saphir.transform.versioning import can_copy, finish_copies

_MOST_PEELED = 2
_LARGEST_COPY = (0, 0, 48, 120)  # Instructions in all the copies, by optimization level.


def peel_loops(function: Function, analyses: Analyses) -> bool:
    level = 0 if "cold" in function.attributes else min(analyses.context.options.level, 3)
    budget = _LARGEST_COPY[level]
    found = []
    for loop in analyses.loops().all:
        if not loop.children and can_copy(loop, budget):
            count, outcomes = _plan(loop, analyses)
            if count and can_copy(loop, budget // count):
                found.append((loop, count, outcomes))
    cold = cold_blocks(analyses.order()) if found else set()
    found = [plan for plan in found if plan[0].header not in cold and analyses.allows(plan[0])]
    diagnostics = analyses.context.diagnostics
    for loop, count, outcomes in found:
        diagnostics.count("peel", "iterations peeled", count)
        what = "first iteration" if count == 1 else f"first {count} iterations"
        diagnostics.optimized("peel", f"{what} moved ahead of the loop", loop_location(loop))
        _peel(loop, count)
        for test, outcome in outcomes.items():
            test.replace_with(const(I1, outcome))
    if found:
        finish_copies(analyses)
    return bool(found)


def _plan(loop: Loop, analyses: Analyses) -> tuple[int, dict[Value, bool]]:
    """Return how many iterations to peel, and the tests that are decided after them."""
    body = [value for block in loop.own_blocks for value in block.instructions()]
    if any(value.op is ops.CALL for value in body):
        return 0, {}
    evolution = Evolution(loop, analyses)
    count = max([_settles_after(param, evolution) for param in loop.header.params], default=0)
    outcomes = {}
    for test in body:
        if test.op.shape == "int_compare" and loop.back_edges[0].source.terminator not in test.uses:
            decided = _decided_after(test, evolution)
            if decided is not None:
                count = max(count, decided[0])
                outcomes[test] = decided[1]
    return count, outcomes


def _settles_after(param: Value, evolution: Evolution) -> int:
    """Count the iterations until a parameter is an invariant or trails a counter, or return 0."""
    loop = evolution.loop
    if not any(isinstance(user, Value) for user in param.uses):
        return 0
    value = param
    for count in range(1, _MOST_PEELED + 1):
        value = loop.back_edges[0].args[value.aux]
        source = value.args[0] if value.op is ops.TRUNC else value
        counter = evolution.counter_of(source)
        if loop.is_invariant(value) or (counter is not None and counter.param is not param):
            return count if evolution.recurrence(param) is None else 0
        if value.op is not ops.PARAM or value.block is not loop.header or value is param:
            break
    return 0


def _decided_after(test: Value, evolution: Evolution) -> tuple[int, bool] | None:
    """Return the iteration from which a test of a counter keeps its outcome, and that outcome."""
    for side, (tested, limit) in enumerate((test.args, test.args[::-1])):
        counter = evolution.counter_of(tested)
        step = counter and counter.constant_step()
        if counter is None or not step:
            continue
        op, start = test.op, counter.start
        senses = (True, False) if op.commutative else (op is ops.SLT or op is ops.SLE,)
        signed = next((sense for sense in senses if counter.is_exact(sense)), None)
        if signed is None:
            continue
        if limit is start:
            distance = 0
        elif limit.op is ops.CONST and start.op is ops.CONST:
            first, bound = [v.type.signed(v.aux) if signed else v.aux for v in (start, limit)]
            distance = first - bound
        else:
            continue
        # The counter never turns back, so the outcome is settled once it is past the limit.
        distance += step if tested is counter.next else 0
        differences = [distance + k * step for k in range(_MOST_PEELED + 1)]
        final = _holds(test, step if side == 0 else -step)
        if differences[-1] * step < 0:
            continue
        others = [k for k, d in enumerate(differences) if _holds(test, -d if side else d) != final]
        if others and others[-1] < _MOST_PEELED:
            return others[-1] + 1, final
    return None


def _holds(test: Value, difference: int) -> bool:
    """Evaluate a comparison, given its left operand minus its right."""
    if test.op.commutative:
        return (difference == 0) == (test.op is ops.EQ)
    return difference < 0 or (difference == 0 and (test.op is ops.SLE or test.op is ops.ULE))


def _peel(loop: Loop, count: int) -> None:
    entry, back = entry_edge(loop), loop.back_edges[0]
    assert entry is not None
    for _ in range(count):
        copies = clone_blocks(loop.own_blocks, loop.header.function, {})
        entry.redirect(copies[loop.header], entry.args.copy())
        entry = copies[back.source].succs[back.source.succs.index(back)]
        entry.redirect(loop.header, entry.args.copy())
