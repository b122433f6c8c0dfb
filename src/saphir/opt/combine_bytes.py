"""Recognizing a wide load or a byte swap that has been spelled out with shifts and masks.

    %a = load i8 %p
    %b = load i8 %next          ; %p + 1            %both = load i16 %p
    %high = shl (zext %a), 8                =>      %r = zext (rotl %both, 8)
    %r = or %high, (zext %b)

Each byte of an `or` is traced back to a byte of memory, a byte of another value, or zero. If the
bytes come from one place, in order or in reverse, then that is what the expression reads.
"""

from __future__ import annotations

from saphir.analysis.address import decompose
from saphir.analysis.byte_sources import MERGES, WHOLE_BYTES, trace_bytes
from saphir.analysis.manager import Analyses
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Value
from saphir.ir.module import Function
from saphir.ir.ops import LOAD
from saphir.ir.types import INTEGERS
from saphir.transform.bits import swap_bytes

_FURTHEST = 80  # Instructions from the result back to the first load.


def combine_bytes(function: Function, analyses: Analyses) -> bool:
    changed = False
    for block in analyses.order():
        done: set[Value] = set()  # The parts of what has been replaced.
        for value in reversed(block.instructions()):
            if _is_root(value) and value not in done:
                parts: list[Value] = []
                replacement = _combine(value, parts)
                if replacement is not None and analyses.allows(value):
                    diagnostics = analyses.context.diagnostics
                    message = "read these bytes in one piece"
                    diagnostics.optimized("combine-bytes", message, value.location)
                    diagnostics.count("combine-bytes", "expressions combined")
                    value.replace_with(replacement)
                    done.update(parts)
                    changed = True
    return changed


def _is_root(value: Value) -> bool:
    merge = value.args[0] if value.op is ops.ROTL else value
    return merge.op in MERGES and value.type in WHOLE_BYTES


def _combine(root: Value, parts: list[Value]) -> Value | None:
    traced = trace_bytes(root, parts)
    if traced is None:
        return None
    found = [byte for byte in traced if byte is not None]
    size = len(found)
    if size not in (2, 4, 8) or None in traced[:size]:
        return None
    sources = list(dict.fromkeys([source for source, _ in found]))
    starts = _starts(sources)
    if starts is None:
        return None
    offsets = [starts[source] + index for source, index in found]
    lowest = min(offsets)
    is_swapped = offsets[0] != lowest
    if (offsets[::-1] if is_swapped else offsets) != list(range(lowest, lowest + size)):
        return None

    builder, type = Builder.ahead_of(root), INTEGERS[8 * size]
    if len(sources) > 1:
        last = _last_of_undisturbed(sources, root)
        if last is None:
            return None
        loader = Builder.ahead_of(last)
        whole = loader.load(type, loader.offset(last.args[0], lowest - starts[last]))
    elif is_swapped and lowest == 0:
        whole = builder.resize(sources[0], type, signed=False)
    else:
        return None
    if is_swapped:
        whole = swap_bytes(builder, whole)
    return builder.resize(whole, root.type, signed=False)


def _starts(sources: list[Value]) -> dict[Value, int] | None:
    """Place the sources relative to each other. Only loads from one object can be placed."""
    if len(sources) == 1:
        return {sources[0]: 0}
    if any(source.op is not LOAD or not source.has_one_use() for source in sources):
        return None
    origin = decompose(sources[0].args[0])
    starts = {}
    for load in sources:
        distance = origin.distance_to(decompose(load.args[0]))
        if distance is None:
            return None
        starts[load] = distance
    return starts


def _last_of_undisturbed(loads: list[Value], root: Value) -> Value | None:
    """Return the last of some loads, if they are near `root` and nothing writes between them."""
    seen: list[Value] = []
    value = root.prev
    for _ in range(_FURTHEST):
        if value is None or (seen and value.op.writes):
            break
        if value in loads:
            seen.append(value)
            if len(seen) == len(loads):
                return seen[0]
        value = value.prev
    return None
