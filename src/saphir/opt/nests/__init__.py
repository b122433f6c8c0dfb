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

from saphir.analysis.counters import stride_of
from saphir.analysis.loops import Loop
from saphir.analysis.manager import Analyses
from saphir.ir import ops
from saphir.ir.module import Function

__all__ = ["distribute_loops", "interchange_loops", "jam_loops", "rearrange_nests"]

_STEPS = ("interchange", "distribute", "unroll-and-jam")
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
    candidates = [] if "cold" in function.attributes else _candidates(analyses)
    if not candidates:
        return False
    from saphir.opt.nests.plan import rearrange  # Most files have no nest to pay for the import.

    return rearrange(candidates, analyses, steps)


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
