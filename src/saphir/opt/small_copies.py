"""A copy or a fill of one machine word becomes plain accesses, which other passes see through.

    memcpy %to, %from, 4            =>      %word = load i32 %from
                                            store i32 %to, %word

This waits until inlining is over, because a copy between slots is better split along their fields.
"""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Value, const
from saphir.ir.module import Function
from saphir.ir.types import INTEGERS


def expand_small_copies(function: Function, analyses: Analyses) -> bool:
    expanded = 0
    for block in analyses.order():
        value = block.first
        while value is not None:
            following = value.next
            if (value.op is ops.MEMCPY or value.op is ops.MEMSET) and _expand(value):
                expanded += 1
                message = f"{value.op} done with one store"
                analyses.context.diagnostics.optimized("small-copies", message, value.location)
            value = following
    analyses.context.diagnostics.count("small-copies", "copies and fills expanded", expanded)
    return expanded > 0


def _expand(bulk: Value) -> bool:
    target, source, size = bulk.args
    if size.op is not ops.CONST or size.aux not in (1, 2, 4, 8):
        return False
    type = INTEGERS[8 * size.aux]
    builder = Builder.ahead_of(bulk)
    if bulk.op is ops.MEMCPY:
        word = builder.load(type, source)
    elif source.op is ops.CONST:
        word = const(type, source.aux * (type.mask // 255))
    else:
        return False
    builder.store(target, word)
    bulk.remove()
    return True
