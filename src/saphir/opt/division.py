"""Division without the divide instruction.

    %q = udiv i32 %x, 10            %wide = zext i64 %x
                            =>      %product = mul i64 %wide, 3435973837
                                    %high = lshr i64 %product, 35
                                    %q = trunc i32 %high

To divide by a constant d, multiply by 2^s / d, rounded up, and shift right by s (Granlund and
Montgomery, "Division by Invariant Integers using Multiplication", 1994). A remainder is
`x - q * d`, and that also serves for any divisor whose quotient is computed anyway.
"""

from __future__ import annotations

from saphir.analysis.bits import possible_ones
from saphir.analysis.dominators import Dominators
from saphir.analysis.manager import Analyses
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Block, Value, const
from saphir.ir.module import Function
from saphir.ir.ops import ADD, ASHR, CONST, LSHR, MUL, SDIV, SUB, UDIV, Op
from saphir.ir.types import I1, I32, I64

_DIVISION_OF = {SDIV: SDIV, ops.SREM: SDIV, UDIV: UDIV, ops.UREM: UDIV}


def expand_division(function: Function, analyses: Analyses) -> bool:
    # The divisions and remainders of the same operands, each after those that dominate it.
    groups: dict[tuple[Op, Value, Value], list[Value]] = {}
    for block in analyses.order():
        for value in block.instructions():
            if value.op in _DIVISION_OF and not value.type.is_vector and value.type is not I1:
                key = (_DIVISION_OF[value.op], value.args[0], value.args[1])
                groups.setdefault(key, []).append(value)
    changed = False
    for (division, _, _), group in groups.items():
        if analyses.allows(group[0]):
            changed |= _expand_group(division, group, analyses.dominators())
        for value in group:
            if value.block is None:
                diagnostics = analyses.context.diagnostics
                message = f"computed the {value.op} without a division of its own"
                diagnostics.optimized("division", message, value.location)
                diagnostics.count("division", "divisions removed")
    return changed


def _expand_group(division: Op, group: list[Value], dominators: Dominators) -> bool:
    changed = False
    dividing_blocks = {value.block for value in group if value.op is division}
    latest: tuple[Value, Block] | None = None
    for value in group:
        builder = Builder.ahead_of(value)
        block = builder.block
        dividend, divisor = value.args
        if latest is not None and dominators.dominates(latest[1], block):
            quotient = latest[0]
        elif divisor.op is CONST and _is_worth_expanding(division, divisor):
            expand = _signed_quotient if division is SDIV else _unsigned_quotient
            quotient = expand(builder, dividend, divisor.aux)
        elif value.op is division:
            quotient = value
        elif block in dividing_blocks:  # The remainder traps just when the division would.
            quotient = builder.binary(division, dividend, divisor)
        else:
            continue
        latest = (quotient, block)
        if value.op is not division:
            multiple = builder.binary(MUL, quotient, divisor)
            value.replace_with(builder.binary(SUB, dividend, multiple))
        elif quotient is not value:
            value.replace_with(quotient)
        changed |= value.block is None
    return changed


def _is_worth_expanding(division: Op, divisor: Value) -> bool:
    magnitude = abs(divisor.type.signed(divisor.aux)) if division is SDIV else divisor.aux
    return magnitude != 0 and (divisor.type.bits <= 64 or magnitude.bit_count() == 1)


def reciprocal(divisor: int, largest: int, shift: int) -> tuple[int, int]:
    """Return m, and the least s from `shift` on, such that x * m >> s is x // divisor for all x
    from 0 to `largest`.

    Rounding m up adds x * excess / (divisor * 2^s) to the true quotient, and while that is below
    1 / divisor it cannot reach the next integer.
    """
    while (-(1 << shift) % divisor) * largest >= 1 << shift:
        shift += 1
    return -(-(1 << shift) // divisor), shift


def _unsigned_quotient(b: Builder, x: Value, divisor: int) -> Value:
    type, largest = x.type, possible_ones(x)
    if divisor > largest:
        return const(type, 0)
    if divisor.bit_count() == 1:
        return b.binary_const(LSHR, x, divisor.bit_length() - 1)
    if divisor > largest >> 1:
        return b.convert(ops.ZEXT, type, b.compare(ops.ULT, const(type, divisor - 1), x))

    multiplier, shift = reciprocal(divisor, largest, 0)
    for wide in (I32, I64):
        if wide.bits >= type.bits and multiplier * largest <= wide.mask:
            product = b.binary_const(MUL, b.resize(x, wide, signed=False), multiplier)
            return b.resize(b.binary_const(LSHR, product, shift), type, signed=False)

    multiplier, shift = reciprocal(divisor, largest, 64)
    if multiplier > I64.mask and divisor % 2 == 0:
        # A shorter dividend needs a shorter multiplier.
        zeros = (divisor & -divisor).bit_length() - 1
        x = b.binary_const(LSHR, x, zeros)
        multiplier, shift = reciprocal(divisor >> zeros, largest >> zeros, 64)
    x = b.resize(x, I64, signed=False)
    high = b.binary_const(ops.UMULH, x, multiplier)
    if multiplier > I64.mask:
        # The 65th bit adds x. Taking the mean of the two instead cannot overflow.
        high = b.binary(ADD, b.binary_const(LSHR, b.binary(SUB, x, high), 1), high)
        shift -= 1
    return b.resize(b.binary_const(LSHR, high, shift - 64), type, signed=False)


def _signed_quotient(b: Builder, x: Value, pattern: int) -> Value:
    type = x.type
    divisor = type.signed(pattern)
    magnitude = abs(divisor)
    if magnitude == 1:
        return x if divisor > 0 else b.binary(SUB, const(type, 0), x)
    sign = b.binary_const(ASHR, x, type.bits - 1)
    if magnitude.bit_count() == 1:
        # A shift rounds down, so a negative dividend first gains `magnitude - 1`.
        shift = magnitude.bit_length() - 1
        bias = b.binary_const(LSHR, sign, type.bits - shift)
        quotient = b.binary_const(ASHR, b.binary(ADD, x, bias), shift)
        return quotient if divisor > 0 else b.binary(SUB, const(type, 0), quotient)

    multiplier, shift = reciprocal(magnitude, 1 << (type.bits - 1), 64 if type is I64 else 0)
    if type is I64:
        floor = b.binary_const(ops.SMULH, x, multiplier)
        if multiplier >> 63:  # It was read as negative, which took x off the upper half.
            floor = b.binary(ADD, floor, x)
        floor = b.binary_const(ASHR, floor, shift - 64)
    else:
        wide = b.resize(x, I64 if type is I32 else I32, signed=True)
        product = b.binary_const(MUL, wide, multiplier)
        floor = b.resize(b.binary_const(ASHR, product, shift), type, signed=True)
    # For a negative dividend the floor is one too low.
    return b.binary(SUB, floor, sign) if divisor > 0 else b.binary(SUB, sign, floor)
