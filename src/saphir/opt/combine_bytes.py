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
from saphir.analysis.manager import Analyses
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Value
from saphir.ir.module import Function
from saphir.ir.ops import CONST, LOAD
from saphir.ir.types import I8, I16, I32, I64, INTEGERS

# A value and the index of one of its bytes, or None for zero.
_Byte = tuple[Value, int] | None

_WHOLE_BYTES = frozenset([I8, I16, I32, I64])
_MERGES = frozenset([ops.OR, ops.ADD, ops.XOR])  # All the same, where no two bytes meet.
_BY_CONSTANT = frozenset([ops.SHL, ops.LSHR, ops.ROTL, ops.AND])

_DEEPEST = 14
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
    return merge.op in _MERGES and value.type in _WHOLE_BYTES


def _combine(root: Value, parts: list[Value]) -> Value | None:
    traced = _trace(root, _DEEPEST, parts)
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
        is_pair = type is I16
        whole = (
            builder.binary_const(ops.ROTL, whole, 8) if is_pair else builder.unary(ops.BSWAP, whole)
        )
    return builder.resize(whole, root.type, signed=False)


def _trace(value: Value, depth: int, parts: list[Value]) -> list[_Byte] | None:
    """Say where each byte comes from, lowest first, or return None if some byte is a mixture."""
    op, args, size = value.op, value.args, value.type.size
    is_part = depth == _DEEPEST or (depth > 0 and value.has_one_use())
    is_move = op in _BY_CONSTANT and args[1].op is CONST
    is_resize = (op is ops.ZEXT or op is ops.TRUNC) and args[0].type in _WHOLE_BYTES
    if not (is_resize or (is_part and (is_move or op in _MERGES))) or depth == 0:
        return None if op is CONST else [(value, index) for index in range(size)]
    parts.append(value)
    first = _trace(args[0], depth - 1, parts)
    if first is None:
        return None
    if is_resize:
        return [first[index] if index < len(first) else None for index in range(size)]
    if is_move:
        return _move(op, first, args[1].aux)
    second = _trace(args[1], depth - 1, parts) if None in first else None
    if second is None or any(a and b for a, b in zip(first, second, strict=True)):
        return None
    return [a or b for a, b in zip(first, second, strict=True)]


def _move(op: ops.Op, traced: list[_Byte], constant: int) -> list[_Byte] | None:
    size = len(traced)
    if op is ops.AND:
        masks = constant.to_bytes(size, "little")
        if any(byte and mask not in (0, 0xFF) for byte, mask in zip(traced, masks, strict=True)):
            return None
        return [byte if mask else None for byte, mask in zip(traced, masks, strict=True)]
    if constant % 8:
        return None
    count = constant // 8 % size
    zeros: list[_Byte] = [None] * count
    if op is ops.LSHR:
        return traced[count:] + zeros
    return (zeros if op is ops.SHL else traced[size - count :]) + traced[: size - count]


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
