"""Guessing that a stride which only the caller knows is 1, as in `x[i * incx]` it mostly is.

The vector code is then made for that value, and a check sends any other to the scalar loop.
"""

from __future__ import annotations

from saphir.analysis.loops import Loop
from saphir.analysis.manager import Analyses
from saphir.analysis.scev import Evolution
from saphir.analysis.sums import Operation, Sum
from saphir.ir import ops
from saphir.ir.graph import Value

_MOST_GUESSES = 3
_MOST_USES = 32


def likely_ones(loop: Loop, accesses: list[Value], analyses: Analyses) -> list[Value]:
    evolution = Evolution(loop, analyses)
    guesses: dict[Value, None] = {}
    for access in accesses:
        recurrence = evolution.recurrence(access.args[0])
        size = access.type.size or access.args[1].type.size
        stride = None if recurrence is None else _factor(recurrence.step, size)
        if stride is not None and not _is_a_length(stride, loop):
            guesses[stride] = None
    return list(guesses)[:_MOST_GUESSES]


def _factor(step: Sum, size: int) -> Value | None:
    """If a step is an element's size times some value, return that."""
    if step.constant or [abs(coefficient) for coefficient in step.terms.values()] != [size]:
        return None
    (term,) = step.terms
    if isinstance(term, Operation):
        return term.operands[0].as_value() if term.op in (ops.SEXT, ops.ZEXT) else None
    return term


def _is_a_length(stride: Value, loop: Loop) -> bool:
    """What bounds a loop is the length of a row, and what an outer loop changes is seldom 1."""
    if loop.parent is not None and not loop.parent.is_invariant(stride):
        return True
    users = [user for user in stride.uses if isinstance(user, Value)][:_MOST_USES]
    for extension in [user for user in users if user.op in (ops.SEXT, ops.ZEXT)]:
        users += [user for user in extension.uses if isinstance(user, Value)][:_MOST_USES]
    return any(
        user.op.shape == "int_compare" and all(arg.op is not ops.CONST for arg in user.args)
        for user in users
    )
