"""Loop vectorization: several iterations of a loop run at once, one in each lane.

    do y[i] += a * x[i];     =>    if (n >= 8 && x and y do not overlap closely)
    while (++i < n);                   for (; i + 8 <= n; i += 8) y[i:8] += a * x[i:8];
                                   the original loop, for what is left

There are three steps, and only the last changes the IR:

1. `legality` turns one iteration into a graph of `nodes` without branches. It draws on `shape` for
   the exits, `streams` and `memory` for the accesses, `flatten` for if-conversion, and `carried`
   for what passes from one iteration to the next.
2. `plan` improves that graph by `idioms` and `narrowing`, has `dependences` order it, and chooses
   the `recipes` and the number of lanes by their `costs`.
3. `emit` builds the checks and the vector loops around what the recipes emit. A loop with
   `pivots` is split instead, and starts again.

Either of the first two may refuse, which becomes a remark. The dependence tests follow Allen and
Kennedy, "Automatic Translation of FORTRAN Programs to Vector Form", 1987.
"""

from __future__ import annotations

from saphir.analysis.alias import AliasAnalysis
from saphir.analysis.cold import cold_blocks
from saphir.analysis.loops import Loop
from saphir.analysis.manager import Analyses
from saphir.ir.module import Function
from saphir.opt.vectorize.emit import emit_plan
from saphir.opt.vectorize.legality import Candidate
from saphir.opt.vectorize.nodes import Refusal
from saphir.opt.vectorize.pivots import split_at_pivots
from saphir.opt.vectorize.plan import Plan, best_plan
from saphir.transform.loop_forms import ensure_single_entries

__all__ = ["vectorize_loops"]


def vectorize_loops(function: Function, analyses: Analyses) -> bool:
    if not analyses.target.vector_bytes or not analyses.loops().all:
        return False
    changed = ensure_single_entries(analyses)
    plans = _vectorize(analyses.loops().all, analyses, is_split=False)
    split = {plan.candidate.shape.loop.header for plan in plans if plan.pivots}
    if split:
        chunks = [loop for loop in analyses.loops().all if loop.header in split]
        _vectorize(chunks, analyses, is_split=True)
    return changed or bool(plans)


def _vectorize(loops: list[Loop], analyses: Analyses, is_split: bool) -> list[Plan]:
    function, diagnostics = analyses.function, analyses.context.diagnostics
    alias = AliasAnalysis(function)
    cold = cold_blocks(analyses.order())
    outcomes: dict[Loop | None, Plan | str] = {}
    for loop in reversed(loops):
        try:
            if loop.header in cold or "cold" in function.attributes:
                raise Refusal("it rarely runs")
            if any(isinstance(outcomes[inner], Plan) for inner in loop.children):
                raise Refusal("it contains a loop that is vectorized")
            outcomes[loop] = best_plan(Candidate(loop, analyses, alias, is_split), analyses)
            if not analyses.allows(loop):
                raise Refusal("the fuel has run out")
        except Refusal as refusal:
            outcomes[loop] = str(refusal)

    plans = []
    for loop in loops:
        outcome, location = outcomes[loop], loop.back_edges[0].source.terminator.location
        if isinstance(outcome, Plan):
            diagnostics.optimized("vectorize", outcome.describe(), location)
            plans.append(outcome)
        elif not isinstance(outcomes.get(loop.parent), Plan):
            diagnostics.missed("vectorize", f"loop not vectorized: {outcome}", location)

    # A plan may name values of the loops ahead of it, which emission replaces.
    for plan in reversed(plans):
        if plan.pivots:
            split_at_pivots(plan.candidate.shape, plan.pivots)
        else:
            emit_plan(plan, analyses)
    if plans:
        analyses.invalidate()
    return plans
