"""Deciding what to do with each nest of a function, and then doing it."""

from __future__ import annotations

from saphir.analysis.alias import AliasAnalysis
from saphir.analysis.cold import cold_blocks
from saphir.analysis.loops import Loop
from saphir.analysis.manager import Analyses
from saphir.opt.build_ssa import build_ssa
from saphir.opt.nests.checks import Tests
from saphir.opt.nests.distribute import distribute
from saphir.opt.nests.emit import emit_nest
from saphir.opt.nests.interchange import interchange
from saphir.opt.nests.jam import unroll_and_jam
from saphir.opt.nests.lift import lift
from saphir.opt.nests.report import Report
from saphir.opt.nests.tree import Nest, Refusal
from saphir.transform.loop_forms import loop_location
from saphir.transform.unreachable import remove_unreachable_blocks

_STEPS = {"interchange": interchange, "distribute": distribute, "unroll-and-jam": unroll_and_jam}


class _Plan:
    __slots__ = ("is_fallback_cold", "nest", "tests")

    def __init__(self, nest: Nest, tests: Tests, is_fallback_cold: bool) -> None:
        self.nest = nest
        self.tests = tests
        self.is_fallback_cold = is_fallback_cold


def rearrange(candidates: list[Loop], analyses: Analyses, steps: list[str]) -> bool:
    """Try the candidates, which come outer loops first, unless one around them has changed."""
    function = analyses.function
    alias = AliasAnalysis(function)
    cold = cold_blocks(analyses.order())
    plans: list[_Plan] = []
    for loop in candidates:
        if loop.header in cold or (plans and plans[-1].nest.loop.contains(loop.header)):
            continue
        try:
            plan = _plan(loop, analyses, alias, steps)
        except Refusal as refusal:
            message = f"loop not rearranged: {refusal}"
            analyses.context.diagnostics.missed("nests", message, loop_location(loop))
        else:
            if plan is not None and analyses.allows(loop):
                plans.append(plan)
    if not plans:
        return False
    # A nest may name values of those ahead of it, which emission replaces.
    for plan in reversed(plans):
        emit_nest(plan.nest, plan.tests, plan.is_fallback_cold)
    analyses.invalidate()
    remove_unreachable_blocks(function, analyses)
    build_ssa(function, analyses)
    return True


def _plan(loop: Loop, analyses: Analyses, alias: AliasAnalysis, steps: list[str]) -> _Plan | None:
    nest = lift(loop, analyses.loops(), alias)
    if analyses.context.observer is not None:
        analyses.context.observer.found("nest", nest)
    report = Report(analyses.context.diagnostics)
    for step in steps:
        report.step = step
        _STEPS[step](nest, analyses.target, report)
    if not report.steps_done():
        return None
    tests = Tests(nest, alias, report.innermost)
    report.publish(len(tests.overlaps))
    # A nest that is merely jammed was fit for the vectorizer, and its fallback should stay so.
    return _Plan(nest, tests, report.steps_done() != {"unroll-and-jam"})
