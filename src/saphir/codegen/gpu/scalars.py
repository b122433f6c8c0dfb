"""Expands the arithmetic that neither GPU language has.

Registers hold 1, 32 or 64 bits. The bits above an i8 or an i16 are unspecified, so only the
operations that would look at them are promoted.
"""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.codegen.gpu.intrinsics import MASKS
from saphir.codegen.gpu.model import callee_name, instructions
from saphir.codegen.legalize import arithmetic, overflow, scalars, switches
from saphir.codegen.legalize.driver import Legalizer
from saphir.ir import ops
from saphir.ir.graph import Value, const
from saphir.ir.module import Function
from saphir.ir.types import I1, I32, I64

TYPE_CHECKING = False
if TYPE_CHECKING:
    from saphir.codegen.legalize.driver import Expansion

_BITWISE = (ops.AND, ops.OR, ops.XOR)
_MODULAR = (*_BITWISE, ops.ADD, ops.SUB, ops.MUL)
_EXTREMES = (ops.SMIN, ops.SMAX, ops.UMIN, ops.UMAX)
SHIFTS = (ops.SHL, ops.LSHR, ops.ASHR)


def _rotate(at: Legalizer, value: Value) -> Value:
    x, count = value.args
    back = at.binary(ops.SUB, const(x.type, 0), count)
    return at.binary(ops.OR, at.binary(ops.SHL, x, count), at.binary(ops.LSHR, x, back))


def _swap_bytes(at: Legalizer, value: Value) -> Value:
    """Swap neighbouring bytes, then neighbouring pairs, and so on."""
    x, width = value.args[0], 8
    while width < x.type.bits:
        mask = x.type.mask // ((1 << width) + 1)
        low = at.binary_const(ops.SHL, at.binary_const(ops.AND, x, mask), width)
        x = at.binary(
            ops.OR, low, at.binary_const(ops.AND, at.binary_const(ops.LSHR, x, width), mask)
        )
        width *= 2
    return x


def _trailing_zeros(at: Legalizer, value: Value) -> Value:
    x = value.args[0]
    below = at.binary(ops.AND, at.binary_const(ops.XOR, x, -1), at.binary_const(ops.ADD, x, -1))
    return at.unary(ops.POPCOUNT, below)


def _select_bits(at: Legalizer, value: Value) -> Value:
    condition, a, b = value.args
    return at.binary(ops.XOR, b, at.binary(ops.AND, condition, at.binary(ops.XOR, a, b)))


def _wrap_count(at: Legalizer, value: Value) -> None:
    """Instructions may clamp a count, where the IR wraps it."""
    count, bits = value.args[1], value.type.bits
    is_known = count.op is ops.CONST
    value.set_arg(
        1,
        const(count.type, count.aux % bits)
        if is_known
        else at.binary_const(ops.AND, count, bits - 1),
    )


def _drop(at: Legalizer, value: Value) -> None:
    value.remove()


_EXPANSIONS: dict[ops.Op, Expansion] = {
    ops.FMIN: arithmetic.min_max,
    ops.FMAX: arithmetic.min_max,
    ops.SADD_SAT: arithmetic.saturate_signed,
    ops.SSUB_SAT: arithmetic.saturate_signed,
    ops.UADD_SAT: arithmetic.saturate_unsigned,
    ops.USUB_SAT: arithmetic.saturate_unsigned,
    ops.UAVG: arithmetic.average,
    ops.ROTL: _rotate,
    ops.BSWAP: _swap_bytes,
    ops.CTZ: _trailing_zeros,
    ops.PREFETCH: _drop,
    **dict.fromkeys(ops.CHECKED, overflow.compute),
}


class ScalarLegalizer(Legalizer):
    __slots__ = ("_switches",)

    def __init__(self, function: Function, analyses: Analyses) -> None:
        super().__init__(function, analyses)
        # Any other switch is a jump table that one of these has become.
        self._switches = {value for value in instructions(function) if value.op is ops.SWITCH}

    def choose(self, value: Value) -> Expansion | None:
        op = value.op
        if op in _EXPANSIONS:
            return _EXPANSIONS[op]
        if op is ops.SWITCH:
            return switches.switch if value in self._switches else None
        if op is ops.SELECT:
            return _select_bits if value.type is I1 else None
        if op is ops.SITOFP or op is ops.UITOFP:
            return scalars.int_to_float if value.args[0].type.bits < 32 else None
        if op is ops.FPTOSI or op is ops.FPTOUI:
            is_plain = value.flags & ops.IN_RANGE and value.type in (I32, I64)
            return None if is_plain else scalars.float_to_int
        if not op.shape.startswith("int_"):
            return None
        type = value.args[0].type
        if type.bits < 32 and op not in (_BITWISE if type is I1 else _MODULAR):
            return arithmetic.min_max if op in _EXTREMES else scalars.promote
        if op in SHIFTS and (value.args[1].op is ops.CONST or not value.flags & ops.IN_RANGE):
            return _wrap_count
        return None


def drop_index_masks(function: Function) -> None:
    for value in instructions(function):
        if value.op is ops.AND and value.args[1].op is ops.CONST:
            possible = MASKS.get(callee_name(value.args[0]))
            if possible is not None and not possible & ~value.args[1].aux:
                value.replace_with(value.args[0])
