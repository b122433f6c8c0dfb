"""Dead code elimination, by mark and sweep.

    loop(i32 %i, i32 %unused):                  loop(i32 %i):
      %u = add i32 %unused, %i          =>        ...
      ...                                         jump loop(%next)
      jump loop(%next, %u)

Effects and control flow are live, and so is whatever they need. An edge's argument is needed only
if its parameter is, so values that merely feed each other around a loop die together.
"""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.ir import ops
from saphir.ir.graph import Value
from saphir.ir.module import Function, direct_callee


def remove_dead_code(function: Function, analyses: Analyses) -> bool:
    # One spare entry at the end answers for constants and symbols, whose id is -1.
    live = [False] * function.value_count + [True]
    work = []
    candidates = []
    params = []
    order = analyses.order()
    for block in order:
        params += block.params
        value = block.first
        while value is not None:
            op = value.op
            if op.has_effect and not ((op is ops.CALL or op is ops.ASM) and _is_removable(value)):
                live[value.id] = True
                work.append(value)
            else:
                candidates.append(value)
            value = value.next

    while work:
        value = work.pop()
        needed = value.args
        if value.op is ops.PARAM:
            assert value.block is not None
            needed = [edge.args[value.aux] for edge in value.block.preds]
        elif value.op is ops.RESULT:
            needed = [value.aux]
        for arg in needed:
            if not live[arg.id]:
                live[arg.id] = True
                work.append(arg)

    removed = 0
    for value in candidates:
        if not live[value.id]:
            if not value.op.is_pure:
                message = f"removed an unused {value.op}"
                analyses.context.diagnostics.optimized("dead-code", message, value.location)
            value.remove()
            removed += 1
    for param in params[len(function.entry.params) :]:
        if not live[param.id]:
            assert param.block is not None
            param.block.remove_param(param)
            removed += 1
    analyses.context.diagnostics.count("dead-code", "values removed", removed)
    return removed > 0


def _is_removable(call: Value) -> bool:
    if call.op is ops.ASM:
        return bool(call.aux.is_removable())
    callee = direct_callee(call)
    if callee is None or call.aux.fills_memory or "noreturn" in callee.attributes:
        return False
    return "const" in callee.attributes or "pure" in callee.attributes
