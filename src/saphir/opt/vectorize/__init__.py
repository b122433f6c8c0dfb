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
3. `emit` builds the checks and the vector loops around what the recipes emit.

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
from saphir.opt.vectorize.plan import Plan, best_plan
from saphir.transform.loop_forms import ensure_single_entries

__all__ = ["vectorize_loops"]


def vectorize_loops(function: Function, analyses: Analyses) -> bool:
    if not analyses.target.vector_bytes or not analyses.loops().all:
        return False
    changed = ensure_single_entries(analyses)
    diagnostics = analyses.context.diagnostics
    alias = AliasAnalysis(function)
    cold = cold_blocks(analyses.order())
    loops = analyses.loops().all
    outcomes: dict[Loop, Plan | str] = {}
    for loop in reversed(loops):
        try:
            if loop.header in cold or "cold" in function.attributes:
                raise Refusal("it rarely runs")
            if any(isinstance(outcomes[inner], Plan) for inner in loop.children):
                raise Refusal("it contains a loop that is vectorized")
            outcomes[loop] = best_plan(Candidate(loop, analyses, alias), analyses)
            if not analyses.allows(loop):
                raise Refusal("the fuel has run out")
        except Refusal as refusal:
            outcomes[loop] = str(refusal)

    plans = []
    for loop in loops:
        outcome, location = outcomes[loop], loop.back_edges[0].source.terminator.location
        if isinstance(outcome, Plan):
            diagnostics.optimized(
                "vectorize", f"loop vectorized with {outcome.describe()}", location
            )
            plans.append(outcome)
        elif loop.parent is None or not isinstance(outcomes[loop.parent], Plan):
            diagnostics.missed("vectorize", f"loop not vectorized: {outcome}", location)

    # A plan may name values of the loops ahead of it, which emission replaces.
    for plan in reversed(plans):
        emit_plan(plan, analyses)
    if plans:
        analyses.invalidate()
    return changed or bool(plans)
