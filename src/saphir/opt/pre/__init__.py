"""Partial redundancy elimination by value: GVN-PRE.

A computation is partially redundant if some of the paths to it have computed its value already.
Computing it on the other paths too makes it fully redundant, and a parameter takes its place.

    left:   %a = mul i32 %x, 9              left:   %a = mul i32 %x, 9
            jump join(%x)                           jump join(%x, %a)
    right:  jump join(%y)             =>    right:  %b = mul i32 %y, 9
    join(i32 %z):                                   jump join(%y, %b)
            %c = mul i32 %z, 9              join(i32 %z, i32 %c):

`%c` is not spelled like `%a`, but it has that value when control comes from the left. At a loop's
header, the same step hoists invariants and reuses what the last iteration loaded.

The pass follows VanDrunen and Hosking, "Value-Based Partial Redundancy Elimination" (2004):

    numbers.py          Which instructions have the same value, and what a value is called on the
                        far side of an edge (φ-translation).
    available.py        Which values have been computed on every path to a point.
    anticipated.py      Which values will be computed on every path from a point.
    insertion.py        Where a value is anticipated and partly available, make it available.
    costs.py            Whether that is worth a register.

Code is only added where it was anticipated, so no path gets longer and nothing new can trap.
"""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.ir.module import Function
from saphir.opt.pre.anticipated import anticipate
from saphir.opt.pre.available import Available
from saphir.opt.pre.insertion import Inserter
from saphir.opt.pre.numbers import Numbers

__all__ = ["eliminate_partial_redundancies"]


def eliminate_partial_redundancies(function: Function, analyses: Analyses) -> bool:
    if len(analyses.order()) == 1:
        return False
    numbers = Numbers(function, analyses.dominators())
    available = Available(numbers, analyses.dominators())
    anticipated = anticipate(numbers, analyses.order())
    if analyses.context.observer is not None:
        analyses.context.observer.found("sets", analyses, numbers, available, anticipated)
    inserter = Inserter(analyses, numbers, available, anticipated)
    changed = inserter.insert()
    changed |= _eliminate(numbers, available, analyses)
    inserter.split_edges()
    return changed


def _eliminate(numbers: Numbers, available: Available, analyses: Analyses) -> bool:
    """Replace each instruction whose value is available by the leader of that value."""
    eliminated = 0
    for block, instructions in numbers.instructions.items():
        for instruction in instructions:
            leader = available.at_exit(numbers.of(instruction), block)
            if leader is not None and leader is not instruction and analyses.allows(instruction):
                instruction.replace_with(leader)
                eliminated += 1
    analyses.context.diagnostics.count("pre", "instructions eliminated", eliminated)
    return eliminated > 0
