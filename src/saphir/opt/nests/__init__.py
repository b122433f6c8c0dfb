"""Rearranging loop nests for the cache, the registers and the vectorizer.

    for (j = 0; j < n; j++)               if (a and b do not overlap, and n is in range)
      for (i = 0; i < m; i++)        =>     for (i = 0; i < m; i++)
        a[i * n + j] += b[j];                 for (j = 0; j < n; j++) a[i * n + j] += b[j];
                                          else the original nest

`lift` turns a nest into a `tree` of loops and assignments. `interchange`, `distribute` and `jam`
rearrange the tree where `costs` sees a gain and `order` finds every dependence kept. Only `emit`
changes the IR. So the three share one set of `checks` and one fallback.
"""

from __future__ import annotations

from saphir.analysis.alias import AliasAnalysis
from saphir.analysis.cold import cold_blocks
from saphir.analysis.counters import stride_of
from saphir.analysis.loops import Loop
from saphir.analysis.manager import Analyses
from saphir.ir import ops
from saphir.ir.module import Function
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

__all__ = ["distribute_loops", "interchange_loops", "jam_loops", "rearrange_nests"]

_STEPS = {"interchange": interchange, "distribute": distribute, "unroll-and-jam": unroll_and_jam}

_DEEPEST = 4
_LARGEST = 400


def rearrange_nests(function: Function, analyses: Analyses) -> bool:
    options = analyses.context.options
    steps = [step for step in _STEPS if step not in options.disabled_passes]
    return options.level >= 2 and _rearrange(function, analyses, steps)


def interchange_loops(function: Function, analyses: Analyses) -> bool:
    return _rearrange(function, analyses, ["interchange"])


def distribute_loops(function: Function, analyses: Analyses) -> bool:
    return _rearrange(function, analyses, ["distribute"])


def jam_loops(function: Function, analyses: Analyses) -> bool:
    return _rearrange(function, analyses, ["unroll-and-jam"])


def _rearrange(function: Function, analyses: Analyses, steps: list[str]) -> bool:
    candidates = _candidates(analyses)
    if not candidates or "cold" in function.attributes:
        return False
    alias = AliasAnalysis(function)
    cold = cold_blocks(analyses.order())
    plans: list[tuple[Nest, Tests, bool]] = []
    for loop in candidates:
        if loop.header in cold or (plans and plans[-1][0].loop.contains(loop.header)):
            continue
        try:
            plan = _plan(loop, analyses, alias, steps)
        except Refusal as refusal:
            message = f"loop not rearranged: {refusal}"
            analyses.context.diagnostics.missed("nests", message, loop_location(loop))
        else:
            if plan is not None:
                plans.append(plan)
    if not plans:
        return False
    # A nest may name values of those ahead of it, which emission replaces.
    for nest, tests, is_fallback_cold in reversed(plans):
        emit_nest(nest, tests, is_fallback_cold)
    analyses.invalidate()
    remove_unreachable_blocks(function, analyses)
    build_ssa(function, analyses)
    return True


def _plan(
    loop: Loop, analyses: Analyses, alias: AliasAnalysis, steps: list[str]
) -> tuple[Nest, Tests, bool] | None:
    nest = lift(loop, analyses.loops(), alias)
    report = Report(analyses.context.diagnostics)
    for step in steps:
        report.step = step
        _STEPS[step](nest, analyses.target, report)
    if not report.steps_done():
        return None
    tests = Tests(nest, alias, report.innermost)
    report.publish(len(tests.overlaps))
    # A nest that is merely jammed was fit for the vectorizer, and its fallback should stay so.
    return nest, tests, report.steps_done() != {"unroll-and-jam"}


def _candidates(analyses: Analyses) -> list[Loop]:
    """List the small nests of pure code, loads and stores, outer loops first."""
    shapes: dict[Loop, tuple[int, int]] = {}  # The depth and the size.
    found = []
    for loop in reversed(analyses.loops().all):
        if not all(child in shapes for child in loop.children):
            continue
        body = [value for block in loop.own_blocks for value in block.instructions()]
        effects = [v.op for v in body if not v.op.is_pure and not v.op.is_terminator]
        depth = 1 + max([shapes[child][0] for child in loop.children], default=0)
        size = len(body) + sum([shapes[child][1] for child in loop.children])
        if depth > _DEEPEST or size > _LARGEST or not {ops.LOAD, ops.STORE}.issuperset(effects):
            continue
        is_straight = bool(loop.children) or len(loop.own_blocks) == 1
        if is_straight and not any(value.type.is_vector for value in body):
            shapes[loop] = (depth, size)
            if loop.children or _has_two_statements(loop, effects.count(ops.STORE)):
                found.append(loop)
    return found[::-1]


def _has_two_statements(loop: Loop, stores: int) -> bool:
    pairs = zip(loop.header.params, loop.back_edges[0].args, strict=True)
    strides = [stride_of(param, following) for param, following in pairs]
    variables = [stride for stride in strides if stride is None or not loop.is_invariant(stride)]
    return stores > 0 and stores + len(variables) > 1
