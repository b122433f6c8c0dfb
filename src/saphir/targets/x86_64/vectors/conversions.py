"""Conversions between the types of lanes."""

from __future__ import annotations

from saphir.codegen.legalize.arithmetic import float_const
from saphir.codegen.legalize.vectors import expansions
from saphir.codegen.legalize.vectors.bounds import within
from saphir.codegen.legalize.vectors.builder import (
    CLAMP_SIGNED,
    CLAMP_UNSIGNED,
    OF_MASK,
    UNSPECIFIED,
    WRAP,
)
from saphir.ir import ops
from saphir.ir.graph import Value, const
from saphir.ir.types import I32, INTEGERS, Type, vector
from saphir.targets.x86_64.vectors.native import NativeBuilder

_LANES = {8: "B", 16: "W", 32: "D", 64: "Q"}
_INTEGERS = {32: "DQ", 64: "QQ"}
_FLOATS = {32: "PS", 64: "PD"}


def _convert(at: NativeBuilder, stem: str, x: Value, type: Type) -> Value | None:
    """Use an instruction, if it exists, that is named for the wider of its two vectors."""
    wider = x.type if x.type.size > type.size else type
    if not at.has(stem, wider, 1):
        return None
    return at.native(stem, wider, [x], None, type, x.type.size * max(1, 16 // wider.size))


def extend(at: NativeBuilder, value: Value) -> Value:
    x, type, signed = value.args[0], value.type, value.op is ops.SEXT
    if x.type.bits == 1:
        return at.native("PMOVM2lv", type, [x])
    direct = _convert(at, f"PMOV{'S' if signed else 'Z'}X{_LANES[x.type.bits]}lv", x, type)
    if direct is not None:
        return direct
    # Interleave with zeros or signs. The parts of one register share the early steps.
    start, part = 0, at.meaning(x)
    if part.op is ops.SHUFFLE and part.aux == tuple(range(part.aux[0], part.aux[0] + type.lanes)):
        aligned = part.aux[0] % type.lanes == 0 and part.aux[-1] < part.args[0].type.lanes
        x, start = (part.args[0], part.aux[0]) if aligned else (x, 0)
    while x.type.bits < type.bits:
        lanes = 16 // x.type.element.size
        x = at.view(x, vector(x.type.element, lanes))
        zero = const(x.type, 0)
        upper = x if value.aux == OF_MASK else at.compare(ops.SLT, x, zero) if signed else zero
        half, start = divmod(start, lanes // 2)
        firsts = range(half * lanes // 2, (half + 1) * lanes // 2)
        both = at.shuffle(x, upper, tuple([n + k for n in firsts for k in (0, lanes)]))
        x = at.view(both, vector(INTEGERS[2 * x.type.bits], lanes // 2))
    return at.part(x, start, type.lanes)


def can_clamp(at: NativeBuilder, source: Type, element: Type, overflow: int) -> bool:
    has_pack = overflow == CLAMP_SIGNED or element.bits == 8 or "sse4.1" in at.features
    return source.bits <= 32 and has_pack


def narrow(at: NativeBuilder, pieces: list[Value], element: Type, overflow: int) -> Value:
    """Lanes of 64 bits cannot be clamped, and must fit in 32 unless they may wrap."""
    source = pieces[0].type
    type = vector(element, source.lanes * len(pieces))
    if len(pieces) == 1 and overflow == WRAP:
        x, ratio = pieces[0], source.bits // element.bits
        direct = _convert(at, f"PMOV{_LANES[source.bits]}{_LANES[element.bits]}v", x, type)
        if direct is not None:
            return direct
        if "ssse3" in at.features:
            x = at.view(x, vector(element, source.lanes * ratio))
            return at.shuffle(x, x, tuple(range(0, x.type.lanes, ratio)))
    if overflow == WRAP and all(within(at, piece, element.bits, True) for piece in pieces):
        overflow = CLAMP_SIGNED
    elif overflow == WRAP and all(within(at, piece, element.bits, False) for piece in pieces):
        overflow = CLAMP_UNSIGNED if can_clamp(at, I32, element, CLAMP_UNSIGNED) else WRAP

    # Packing works within blocks of 16 bytes, so follow where each lane goes.
    size, bits = max(source.size, 16), source.bits
    padding = [UNSPECIFIED] * (8 * size // bits - source.lanes)
    orders = [[*range(n, n + source.lanes), *padding] for n in range(0, type.lanes, source.lanes)]
    while bits > element.bits:
        wide = vector(INTEGERS[bits], 8 * size // bits)
        pieces = [at.view(piece, wide) for piece in pieces]
        if bits < 64 and overflow == WRAP:
            overflow = (
                CLAMP_UNSIGNED if can_clamp(at, I32, element, CLAMP_UNSIGNED) else CLAMP_SIGNED
            )
            pieces = [_fit(at, piece, element.bits, overflow) for piece in pieces]
        if len(pieces) == 1:
            pieces, orders = pieces * 2, [orders[0], [UNSPECIFIED] * wide.lanes]
        unsigned = overflow == CLAMP_UNSIGNED and bits == 2 * element.bits
        pairs = range(0, len(pieces), 2)
        pieces = [_pack(at, pieces[n], pieces[n + 1], unsigned) for n in pairs]
        orders = [_by_blocks(orders[n], orders[n + 1], 128 // bits) for n in pairs]
        bits //= 2
    packed = at.view(pieces[0], vector(element, len(orders[0])))
    return at.shuffle(packed, packed, tuple([orders[0].index(n) for n in range(type.lanes)]))


def _fit(at: NativeBuilder, x: Value, bits: int, overflow: int) -> Value:
    """Extend the low bits of each lane, so that clamping keeps them."""
    if overflow == CLAMP_UNSIGNED:
        return at.binary_const(ops.AND, x, (1 << bits) - 1)
    spare = x.type.bits - bits
    return at.binary_const(ops.ASHR, at.binary_const(ops.SHL, x, spare), spare)


def _pack(at: NativeBuilder, a: Value, b: Value, unsigned: bool) -> Value:
    if a.type.bits == 64:
        return at.native("SHUFPSv", a.type, [a, b], 0b10_00_10_00)
    stem = f"PACK{'US' if unsigned else 'SS'}{'DW' if a.type.bits == 32 else 'WB'}v"
    return at.native(stem, a.type, [a, b])


def _by_blocks(a: list[int], b: list[int], count: int) -> list[int]:
    return [
        n for start in range(0, len(a), count) for x in (a, b) for n in x[start : start + count]
    ]


def truncate(at: NativeBuilder, value: Value) -> Value:
    return narrow(at, value.args, value.type.element, WRAP)


def resize_float(at: NativeBuilder, value: Value) -> Value:
    stem = "CVTPS2PDv" if value.op is ops.FPEXT else "CVTPD2PSv"
    result = _convert(at, stem, value.args[0], value.type)
    assert result is not None
    return result


def int_to_float(at: NativeBuilder, value: Value) -> Value:
    x, type = value.args[0], value.type
    if x.type.bits < 32:
        return expansions.int_to_float(at, value)
    signed = value.op is ops.SITOFP or within(at, x, x.type.bits - 1, False)
    stem = f"CVT{'' if signed else 'U'}{_INTEGERS[x.type.bits]}2{_FLOATS[type.bits]}v"
    return _convert(at, stem, x, type) or expansions.int_to_float(at, value)


def float_to_int(at: NativeBuilder, value: Value) -> Value:
    x, type, signed = value.args[0], value.type, value.op is ops.FPTOSI
    if not value.flags & ops.IN_RANGE:
        return expansions.saturate(at, value)
    words = type.with_element(I32)
    if type.bits < 32:
        return at.convert(ops.TRUNC, type, at.convert(ops.FPTOSI, words, x, ops.IN_RANGE))
    source = _FLOATS[x.type.bits]
    direct = _convert(at, f"CVTT{source}2{'' if signed else 'U'}{_INTEGERS[type.bits]}v", x, type)
    if direct is not None or type.bits == 64:
        return direct or expansions.scalarize(at, value)
    # What is too big for a signed number converts to just the sign bit.
    small = _convert(at, f"CVTT{source}2DQv", x, type)
    excess = at.binary(ops.FSUB, x, float_const(x.type, 1 << 31))
    large = _convert(at, f"CVTT{source}2DQv", excess, type)
    assert small is not None and large is not None
    return at.binary(ops.OR, small, at.binary(ops.AND, large, expansions.sign_of(at, small)))
