"""Where the bytes of an integer come from, through shifts, masks, extensions and merges."""

from __future__ import annotations

from saphir.ir import ops
from saphir.ir.graph import Value
from saphir.ir.ops import CONST
from saphir.ir.types import I8, I16, I32, I64

# A value and the index of one of its bytes, or None for zero.
Byte = tuple[Value, int] | None

WHOLE_BYTES = frozenset([I8, I16, I32, I64])
MERGES = frozenset([ops.OR, ops.ADD, ops.XOR])  # All the same, where no two bytes meet.
_BY_CONSTANT = frozenset([ops.SHL, ops.LSHR, ops.ROTL, ops.AND])

_DEEPEST = 14


def trace_bytes(value: Value, parts: list[Value]) -> list[Byte] | None:
    """Say where each byte comes from, lowest first, or return None if some byte is a mixture.

    The instructions on the way are added to `parts`.
    """
    return _trace(value, _DEEPEST, parts)


def _trace(value: Value, depth: int, parts: list[Value]) -> list[Byte] | None:
    op, args, size = value.op, value.args, value.type.size
    is_part = depth == _DEEPEST or (depth > 0 and value.has_one_use())
    is_move = op in _BY_CONSTANT and args[1].op is CONST
    is_resize = (op is ops.ZEXT or op is ops.TRUNC) and args[0].type in WHOLE_BYTES
    if not (is_resize or (is_part and (is_move or op in MERGES))) or depth == 0:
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


def _move(op: ops.Op, traced: list[Byte], constant: int) -> list[Byte] | None:
    size = len(traced)
    if op is ops.AND:
        masks = constant.to_bytes(size, "little")
        if any(byte and mask not in (0, 0xFF) for byte, mask in zip(traced, masks, strict=True)):
            return None
        return [byte if mask else None for byte, mask in zip(traced, masks, strict=True)]
    if constant % 8:
        return None
    count = constant // 8 % size
    zeros: list[Byte] = [None] * count
    if op is ops.LSHR:
        return traced[count:] + zeros
    return (zeros if op is ops.SHL else traced[size - count :]) + traced[: size - count]
