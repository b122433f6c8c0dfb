"""What each pure opcode computes. The constant folder and the interpreter both ask here.

A value is a pattern: its bits as an unsigned integer, or a tuple of those for a vector.

The tables describe one lane. An entry takes the lane's type and its operands, and returns a
mathematical integer, which `evaluate` wraps to the width of the result.
"""

from __future__ import annotations

from saphir.ir import floats, ops
from saphir.ir.ops import Op
from saphir.ir.types import Type

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


class Undefined(Exception):
    """The operation has no result for these operands."""


def _quotient(type: Type, a: int, b: int) -> int:
    """Divide signed integers, rounding towards zero."""
    x, y = type.signed(a), type.signed(_divisor(b))
    quotient = abs(x) // abs(y) if (x < 0) == (y < 0) else -(abs(x) // abs(y))
    if not _fits_signed(type, quotient):
        raise Undefined("signed division overflows")
    return quotient


def _divisor(b: int) -> int:
    if b == 0:
        raise Undefined("division by zero")
    return b


def _fits_signed(type: Type, number: int) -> bool:
    return -(1 << (type.bits - 1)) <= number < 1 << (type.bits - 1)


def _clamp_signed(type: Type, number: int) -> int:
    return max(-(type.mask >> 1) - 1, min(number, type.mask >> 1))


def _saturate(source: Type, a: int, lowest: int, highest: int) -> int:
    if floats.is_finite(source, a):
        return max(lowest, min(floats.to_int(source, a), highest))
    if floats.is_nan(source, a):
        return 0
    return lowest if floats.is_negative(source, a) else highest


_UNARY: dict[Op, Callable[[Type, int], int]] = {
    ops.ABS: lambda t, a: abs(t.signed(a)),
    ops.CLZ: lambda t, a: t.bits - a.bit_length(),
    ops.CTZ: lambda t, a: (a & -a).bit_length() - 1 if a else t.bits,
    ops.POPCOUNT: lambda t, a: a.bit_count(),
    ops.BSWAP: lambda t, a: int.from_bytes(a.to_bytes(t.size, "little"), "big"),
    ops.FNEG: lambda t, a: a ^ floats.sign_bit(t),
    ops.FABS: lambda t, a: a & ~floats.sign_bit(t),
    ops.FSQRT: floats.square_root,
    ops.FFLOOR: lambda t, a: floats.to_whole(t, a, "down"),
    ops.FCEIL: lambda t, a: floats.to_whole(t, a, "up"),
    ops.FTRUNC: lambda t, a: floats.to_whole(t, a, "zero"),
    ops.FNEAREST: lambda t, a: floats.to_whole(t, a, "nearest"),
}

_BINARY: dict[Op, Callable[[Type, int, int], int]] = {
    ops.ADD: lambda t, a, b: a + b,
    ops.SUB: lambda t, a, b: a - b,
    ops.MUL: lambda t, a, b: a * b,
    ops.SMULH: lambda t, a, b: t.signed(a) * t.signed(b) >> t.bits,
    ops.UMULH: lambda t, a, b: a * b >> t.bits,
    ops.SDIV: _quotient,
    ops.UDIV: lambda t, a, b: a // _divisor(b),
    ops.SREM: lambda t, a, b: a - _quotient(t, a, b) * b,
    ops.UREM: lambda t, a, b: a % _divisor(b),
    ops.AND: lambda t, a, b: a & b,
    ops.OR: lambda t, a, b: a | b,
    ops.XOR: lambda t, a, b: a ^ b,
    ops.SHL: lambda t, a, b: a << b % t.bits,
    ops.LSHR: lambda t, a, b: a >> b % t.bits,
    ops.ASHR: lambda t, a, b: t.signed(a) >> b % t.bits,
    ops.ROTL: lambda t, a, b: a << b % t.bits | a >> -b % t.bits,
    ops.SMIN: lambda t, a, b: min(t.signed(a), t.signed(b)),
    ops.SMAX: lambda t, a, b: max(t.signed(a), t.signed(b)),
    ops.UMIN: lambda t, a, b: min(a, b),
    ops.UMAX: lambda t, a, b: max(a, b),
    ops.SADD_SAT: lambda t, a, b: _clamp_signed(t, t.signed(a) + t.signed(b)),
    ops.SSUB_SAT: lambda t, a, b: _clamp_signed(t, t.signed(a) - t.signed(b)),
    ops.UADD_SAT: lambda t, a, b: min(a + b, t.mask),
    ops.USUB_SAT: lambda t, a, b: max(a - b, 0),
    ops.UAVG: lambda t, a, b: (a + b + 1) >> 1,
    ops.PTRADD: lambda t, a, b: a + b,
    ops.EQ: lambda t, a, b: a == b,
    ops.NE: lambda t, a, b: a != b,
    ops.SLT: lambda t, a, b: t.signed(a) < t.signed(b),
    ops.SLE: lambda t, a, b: t.signed(a) <= t.signed(b),
    ops.ULT: lambda t, a, b: a < b,
    ops.ULE: lambda t, a, b: a <= b,
    ops.SADD_OVERFLOW: lambda t, a, b: not _fits_signed(t, t.signed(a) + t.signed(b)),
    ops.SSUB_OVERFLOW: lambda t, a, b: not _fits_signed(t, t.signed(a) - t.signed(b)),
    ops.SMUL_OVERFLOW: lambda t, a, b: not _fits_signed(t, t.signed(a) * t.signed(b)),
    ops.UADD_OVERFLOW: lambda t, a, b: a + b > t.mask,
    ops.USUB_OVERFLOW: lambda t, a, b: a < b,
    ops.UMUL_OVERFLOW: lambda t, a, b: a * b > t.mask,
    ops.FADD: floats.add,
    ops.FSUB: floats.subtract,
    ops.FMUL: floats.multiply,
    ops.FDIV: floats.divide,
    ops.FMIN: lambda t, a, b: a if floats.compare(t, a, b) == -1 else b,
    ops.FMAX: lambda t, a, b: a if floats.compare(t, a, b) == 1 else b,
    ops.FEQ: lambda t, a, b: floats.compare(t, a, b) == 0,
    ops.FNE: lambda t, a, b: floats.compare(t, a, b) != 0,
    ops.FLT: lambda t, a, b: floats.compare(t, a, b) == -1,
    ops.FLE: lambda t, a, b: floats.compare(t, a, b) in (-1, 0),
}

_TERNARY: dict[Op, Callable[[Type, int, int, int], int]] = {
    ops.SELECT: lambda t, condition, a, b: a if condition else b,
    ops.FMA: floats.fma,
}

# These take the type of the result, then that of the operand.
_CONVERSIONS: dict[Op, Callable[[Type, Type, int], int]] = {
    ops.ZEXT: lambda to, t, a: a,
    ops.SEXT: lambda to, t, a: t.signed(a),
    ops.TRUNC: lambda to, t, a: a,
    ops.SITOFP: lambda to, t, a: floats.from_int(to, t.signed(a)),
    ops.UITOFP: lambda to, t, a: floats.from_int(to, a),
    ops.FPTOSI: lambda to, t, a: _saturate(t, a, -(to.mask >> 1) - 1, to.mask >> 1),
    ops.FPTOUI: lambda to, t, a: _saturate(t, a, 0, to.mask),
    ops.FPEXT: floats.convert,
    ops.FPTRUNC: floats.convert,
    ops.BITCAST: lambda to, t, a: a,
    ops.PTRTOINT: lambda to, t, a: a,
    ops.INTTOPTR: lambda to, t, a: a,
}

# The terms that these sum over each group of lanes.
_TERMS: dict[Op, Callable[[Type, int, int], int]] = {
    ops.PAIR_DOT: lambda t, a, b: t.signed(a) * t.signed(b),
    ops.SUM_ABS_DIFF: lambda t, a, b: abs(a - b),
}


def evaluate(
    op: Op, type: Type, operand_type: Type, args: list[Any], flags: int = 0, aux: Any = None
) -> Any:
    """Return the pattern of a pure instruction's result, or raise `Undefined`.

    `type` is that of the result, and `operand_type` that of the last operand.
    """
    if not type.is_vector and not operand_type.is_vector:
        return _evaluate_lane(op, type, operand_type, args, flags)
    lane, operand_lane = type.element, operand_type.element
    if op is ops.SPLAT:
        return (args[0],) * type.lanes
    if op is ops.EXTRACT:
        return args[0][aux]
    if op is ops.REDUCE:
        return _reduce(aux, lane, list(args[0]))
    if op is ops.INSERT:
        return (*args[0][:aux], args[1], *args[0][aux + 1 :])
    if op is ops.SHUFFLE:
        both = args[0] + args[1]
        return tuple([both[index] for index in aux])
    if op is ops.MASK_BITS:
        return sum([bit << index for index, bit in enumerate(args[0])])
    if op in _TERMS:
        terms = [_TERMS[op](operand_lane, a, b) for a, b in zip(args[0], args[1], strict=True)]
        group = len(terms) // type.lanes
        return tuple([sum(terms[n : n + group]) & type.mask for n in range(0, len(terms), group)])
    if op is ops.BITCAST and (type.lanes != operand_type.lanes or lane is type):
        return from_bytes(type, to_bytes(operand_type, args[0]))
    # A scalar among vectors, such as the condition of a select, stands for every lane.
    columns = [arg if isinstance(arg, tuple) else (arg,) * type.lanes for arg in args]
    rows = zip(*columns, strict=True)
    return tuple([_evaluate_lane(op, lane, operand_lane, list(row), flags) for row in rows])


def update(name: str, type: Type, old: int, operand: int) -> int:
    """Return what `atomic_rmw` stores."""
    if name == "xchg":
        return operand
    new = ~(old & operand) if name == "nand" else _BINARY[ops.BY_NAME[name]](type, old, operand)
    return new & type.mask


def _reduce(op: Op, type: Type, lanes: list[int]) -> int:
    """Any order is allowed. This one, the lower half with the upper, is what machines do best."""
    while len(lanes) > 1:
        half = len(lanes) // 2
        lanes = [_BINARY[op](type, lanes[n], lanes[half + n]) & type.mask for n in range(half)]
    return lanes[0]


def _evaluate_lane(op: Op, type: Type, operand_type: Type, args: list[int], flags: int) -> int:
    if flags and flags & ~ops.LICENCES:
        _check_promises(op, type, operand_type, args, flags)
    if len(args) == 2:
        result = _BINARY[op](operand_type, args[0], args[1])
    elif len(args) == 3:
        result = _TERNARY[op](operand_type, args[0], args[1], args[2])
    elif op in _CONVERSIONS:
        result = _CONVERSIONS[op](type, operand_type, args[0])
    else:
        result = _UNARY[op](operand_type, args[0])
    return result & type.mask


def _check_promises(op: Op, type: Type, operand_type: Type, args: list[int], flags: int) -> None:
    a = args[0]
    if op is ops.FPTOSI or op is ops.FPTOUI:
        number = floats.to_int(operand_type, a) if floats.is_finite(operand_type, a) else None
        if number is None or not (
            _fits_signed(type, number) if op is ops.FPTOSI else 0 <= number <= type.mask
        ):
            raise Undefined(f"the float does not fit in {type}")
        return
    b = args[1]
    if flags & ops.IN_RANGE and b >= type.bits:
        raise Undefined(f"the shift count {type.signed(b)} is out of range for {type}")
    # The table's entries do not wrap, so they also give the exact result of signed operands.
    if flags & ops.NSW and not _fits_signed(
        type, _BINARY[op](type, type.signed(a), type.signed(b))
    ):
        raise Undefined(f"signed overflow in {op} of {type.signed(a)} and {type.signed(b)}")
    if flags & ops.NUW and not 0 <= _BINARY[op](type, a, b) <= type.mask:
        raise Undefined(f"unsigned overflow in {op} of {a} and {b}")


def to_bytes(type: Type, pattern: Any) -> bytes:
    """Return a value as it lies in memory: little-endian, with the first lane first."""
    size = type.element.size
    lanes: tuple[int, ...] = pattern if type.is_vector else (pattern,)
    return b"".join([lane.to_bytes(size, "little") for lane in lanes])


def from_bytes(type: Type, data: bytes) -> Any:
    size = type.element.size
    lanes = [
        int.from_bytes(data[start : start + size], "little") & type.mask
        for start in range(0, type.size, size)
    ]
    return tuple(lanes) if type.is_vector else lanes[0]
