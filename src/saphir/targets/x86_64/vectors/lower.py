"""Chooses the instructions for each operation on one register.

An opcode in `_STEMS` is that instruction wherever the processor has it for the type. The rest is up
to the function in `_LOWERINGS`.
"""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.codegen.legalize import arithmetic
from saphir.codegen.legalize.vectors import expansions
from saphir.codegen.legalize.vectors.bounds import within
from saphir.codegen.legalize.vectors.split import split_vectors
from saphir.ir import floats, ops
from saphir.ir.graph import Value, const, vector_const
from saphir.ir.module import Function
from saphir.ir.ops import Op
from saphir.ir.types import F32, I32, I64, INTEGERS, VOID, Type, vector
from saphir.targets.x86_64.vectors import conversions, shuffles
from saphir.targets.x86_64.vectors.native import NATIVE, NativeBuilder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_STEMS = {
    ops.ADD: "PADDlv",
    ops.SUB: "PSUBlv",
    ops.MUL: "PMULLlv",
    ops.SMULH: "PMULHlv",
    ops.UMULH: "PMULHUlv",
    ops.AND: "PANDv",
    ops.OR: "PORv",
    ops.XOR: "PXORv",
    ops.ROTL: "PROLVlv",
    ops.SMIN: "PMINSlv",
    ops.SMAX: "PMAXSlv",
    ops.UMIN: "PMINUlv",
    ops.UMAX: "PMAXUlv",
    ops.SADD_SAT: "PADDSlv",
    ops.UADD_SAT: "PADDUSlv",
    ops.SSUB_SAT: "PSUBSlv",
    ops.USUB_SAT: "PSUBUSlv",
    ops.UAVG: "PAVGlv",
    ops.ABS: "PABSlv",
    ops.CLZ: "PLZCNTlv",
    ops.PAIR_DOT: "PMADDWDv",
    ops.SUM_ABS_DIFF: "PSADBWv",
    ops.FADD: "ADDpv",
    ops.FSUB: "SUBpv",
    ops.FMUL: "MULpv",
    ops.FDIV: "DIVpv",
    ops.FMIN: "MINpv",
    ops.FMAX: "MAXpv",
    ops.FSQRT: "SQRTpv",
}

_SHIFTS = {ops.SHL: "PSLL", ops.LSHR: "PSRL", ops.ASHR: "PSRA"}
_MASK_LOGIC = {ops.AND: "KANDQ", ops.OR: "KORQ", ops.XOR: "KXORQ"}
_MASK_PAIRS = {8: "KUNPCKBW", 16: "KUNPCKWD", 32: "KUNPCKDQ"}
_MASK_MOVES = {16: "KMOVW", 32: "KMOVD", 64: "KMOVQ"}
_SIGN_BITS = {8: "PMOVMSKBv", 32: "MOVMSKPSv", 64: "MOVMSKPDv"}
_ROUNDINGS = {ops.FNEAREST: 8, ops.FFLOOR: 9, ops.FCEIL: 10, ops.FTRUNC: 11}
_PREDICATES = {
    **dict.fromkeys((ops.EQ, ops.FEQ), 0),
    **dict.fromkeys((ops.SLT, ops.ULT, ops.FLT), 1),
    **dict.fromkeys((ops.SLE, ops.ULE, ops.FLE), 2),
    **dict.fromkeys((ops.NE, ops.FNE), 4),
}


def lower_vectors(analyses: Analyses) -> None:
    target = analyses.target
    widest = 64 if target.has_cheap_masks else 32 if "avx2" in target.features else 16
    # A preference for narrow vectors gives way to the ABI, and to instructions that are named.
    size = target.vector_bytes
    if size < widest:
        size = max(size, min(_largest_whole(analyses.function), widest))
    split_vectors(analyses, Lowering(analyses.function.entry, target, size))


def _largest_whole(function: Function) -> int:
    values = function.entry.params.copy()
    for block in function.blocks:
        for value in block.instructions():
            if value.op in (ops.CALL, ops.RETURN, ops.ASM, ops.NATIVE):
                values += [value, *value.args, *value.results]
    return max([value.type.size for value in values], default=0)


class Lowering(NativeBuilder):
    def lower(self, request: Value) -> Value:
        op = request.op
        shortcut = _SHORTCUTS.get(op)
        result = None if shortcut is None else shortcut(self, request)
        if result is not None:
            return result
        if op in _STEMS and self.has(_STEMS[op], request.type, len(request.args)):
            return self.native(_STEMS[op], request.type, request.args)
        return _LOWERINGS.get(op, expansions.scalarize)(self, request)

    def named(self, name: str, type: Type, args: list[Value], is_piece: bool) -> Value:
        from saphir.targets.x86_64.vectors.named import named

        return named(self, name, type, args, is_piece)

    def narrow(self, pieces: list[Value], element: Type, overflow: int) -> Value:
        return conversions.narrow(self, pieces, element, overflow)

    def can_clamp(self, source: Type, element: Type, overflow: int) -> bool:
        return conversions.can_clamp(self, source, element, overflow)

    def assemble(self, scalars: list[Value]) -> Value:
        type = vector(scalars[0].type, len(scalars))
        if _inserter(self, type) is None:
            return super().assemble(scalars)
        result = self.view(scalars[0], type)
        for lane in range(1, type.lanes):
            result = self.emit(ops.INSERT, type, [result, scalars[lane]], lane)
        return result


def _is_ones(value: Value) -> bool:
    return value is const(value.type, -1)


def _is_zero(value: Value) -> bool:
    return value is const(value.type, 0)


def _complemented(value: Value) -> Value | None:
    """Return what a value is the complement of."""
    if value.op is not NATIVE:
        return None
    stem = value.aux.stem
    inverts = stem == "KNOTQ" or (stem == "PXORv" and _is_ones(value.args[1]))
    return value.args[0] if inverts else None


def _and_not(at: Lowering, complemented: Value, x: Value) -> Value:
    return at.native("KANDNQ" if x.type.bits == 1 else "PANDNv", x.type, [complemented, x])


# Shortcuts, which are tried first and may decline.


def _logic(at: Lowering, value: Value) -> Value | None:
    op, (a, b) = value.op, value.args
    for x, y in ((a, b), (b, a)):
        if _is_ones(y) if op is ops.AND else _is_zero(y):
            return x
        opposite = _complemented(x)
        if opposite is not None and op is ops.AND:
            return _and_not(at, opposite, y)
        if opposite is not None and op is ops.XOR and _is_ones(y):
            return opposite
    if value.type.bits > 1:
        return None
    if op is ops.XOR and _is_ones(b):
        return at.native("KNOTQ", value.type, [a])
    return at.native(_MASK_LOGIC[op], value.type, [a, b])


def _count_mask(at: Lowering, value: Value) -> Value | None:
    """To add 1 where a mask is set, subtract its -1."""
    for total, addend in (value.args, value.args[::-1]):
        choice = at.meaning(addend)
        if choice.op is ops.SELECT and choice.args[1:] == [const(addend.type, n) for n in (1, 0)]:
            return at.binary(ops.SUB, total, at.spread(choice.args[0], value.type))
    return None


def _multiply_short(at: Lowering, value: Value) -> Value | None:
    """Factors that fill only half of their lanes have quicker instructions."""
    (a, b), type = value.args, value.type
    if type.bits == 64:
        for stem, signed in (("PMULUDQv", False), ("PMULDQv", True)):
            if at.has(stem, type) and within(at, a, 32, signed) and within(at, b, 32, signed):
                return at.native(stem, type, [a, b])
    elif type.bits == 32:
        for x, y in ((a, b), (b, a)):
            if within(at, x, 15, False) and within(at, y, 16, True):
                return at.native("PMADDWDv", type, [x, y])
    return None


# Arithmetic.


def _as_longs(at: Lowering, x: Value) -> Value:
    return at.view(x, vector(I64, max(x.type.size // 8, 1)))


def _upper_halves(at: Lowering, x: Value) -> Value:
    return at.binary_const(ops.LSHR, _as_longs(at, x), 32)


def _multiply(at: Lowering, value: Value) -> Value:
    """For low and high halves alike. Lanes of 32 and 64 bits make do with 32 × 32 = 64."""
    op, type, (a, b) = value.op, value.type, value.args
    stem = "PMULDQv" if op is ops.SMULH else "PMULUDQv"
    if type.bits == 8:
        return expansions.multiply_bytes(at, value)
    if op is ops.SMULH and (type.bits == 64 or not at.has(stem, type)):
        return expansions.multiply_high_signed(at, value)
    if op is ops.UMULH and type.bits == 64:
        return expansions.multiply_high_by_halves(at, value)
    low = at.native(stem, type, [a, b])
    if type.bits == 64:
        for x, y in ((a, b), (b, a)):
            if not within(at, x, 32, False):
                cross = at.native(stem, type, [_upper_halves(at, x), y])
                low = at.binary(ops.ADD, low, at.binary_const(ops.SHL, cross, 32))
        return low
    words = vector(I32, max(type.lanes, 2))
    odd = at.native(stem, words, [_upper_halves(at, a), _upper_halves(at, b)])
    half = int(op is not ops.MUL)
    picks = [n % 2 * words.lanes + (n & -2) + half for n in range(type.lanes)]
    return at.shuffle(at.view(low, words), odd, tuple(picks))


def _shift(at: Lowering, value: Value) -> Value:
    op, type, x = value.op, value.type, value.args[0]
    stem, count = _SHIFTS[op], expansions.wrapped_count(at, value)
    scalar = at.uniform(count)
    number = scalar.aux if scalar is not None and scalar.op is ops.CONST else None
    if number == 0:
        return x
    if number is not None and at.has(stem + "lv", type, 1, number):
        return at.native(stem + "lv", type, [x], number)
    if number == 1 and op is ops.SHL:
        return at.binary(ops.ADD, x, x)
    if number == type.bits - 1 and op is ops.ASHR:
        if type.bits == 64:
            signs = expansions.sign_of(at, at.view(x, vector(I32, 2 * type.lanes)))
            return at.shuffle(signs, signs, tuple([n | 1 for n in range(signs.type.lanes)]))
        return at.spread(at.compare(ops.SLT, x, const(type, 0)), type)
    if at.has(stem + "Vlv", type):
        return at.native(stem + "Vlv", type, [x, count])
    if scalar is not None and at.has(stem + "lv", type):
        wide = at.view(at.resize(scalar, I64, False), vector(I64, 2))
        return at.native(stem + "lv", type, [x, wide], reads=16)
    if op is ops.ASHR and (type.bits == 64 or scalar is not None):
        return expansions.shift_signed(at, x, count)
    if scalar is not None:
        return expansions.shift_bytes(at, op, x, scalar)
    if op is ops.SHL and count.op is ops.CONST:
        return at.binary(ops.MUL, x, at.binary(ops.SHL, const(type, 1), count))
    return expansions.shift_bit_by_bit(at, op, x, count)


def _min_max(at: Lowering, value: Value) -> Value:
    op, (a, b) = value.op, value.args
    if (op is ops.UMIN or op is ops.UMAX) and at.has("PSUBUSlv", value.type):
        excess = at.binary(ops.USUB_SAT, a, b)
        return at.binary(ops.SUB, a, excess) if op is ops.UMIN else at.binary(ops.ADD, b, excess)
    return arithmetic.min_max(at, value)


def _change_sign(at: Lowering, value: Value) -> Value:
    type, sign = value.type, floats.sign_bit(value.type)
    if value.op is ops.FNEG:
        return at.native("XORpv", type, [value.args[0], const(type, sign)])
    return at.native("ANDpv", type, [value.args[0], const(type, ~sign)])


def _round(at: Lowering, value: Value) -> Value:
    if "sse4.1" not in at.features:
        return arithmetic.round_float(at, value)
    return at.native("ROUNDpv", value.type, value.args, _ROUNDINGS[value.op])


def _fma(at: Lowering, value: Value) -> Value:
    if "fma" not in at.features or not at.avx:
        return expansions.scalarize(at, value)
    meanings = [at.meaning(arg) for arg in value.args]
    x, y, z = [meaning.op is ops.FNEG for meaning in meanings]
    args = [m.args[0] if m.op is ops.FNEG else a for a, m in zip(value.args, meanings, strict=True)]
    return at.native(f"F{'N' * (x != y)}M{'SUB' if z else 'ADD'}213pv", value.type, args)


# Masks.


def _compare(at: Lowering, value: Value) -> Value:
    op, (a, b) = value.op, value.args
    type = a.type
    if type.is_float:
        stem = "CMPpvK" if at.has_mask_registers else "CMPpv"
        return at.native(stem, type, [a, b], _PREDICATES[op], value.type)
    if at.has_mask_registers:
        stem = "PCMPUlv" if op is ops.ULT or op is ops.ULE else "PCMPlv"
        return at.native(stem, type, [a, b], _PREDICATES[op], value.type)
    if op is ops.EQ:
        return at.native("PCMPEQlv", type, [a, b]) if at.has("PCMPEQlv", type) else _equal(at, a, b)
    if op is ops.SLT:
        return at.native("PCMPGTlv", type, [b, a]) if at.has("PCMPGTlv", type) else _less(at, a, b)
    if op is ops.ULT:
        if all(within(at, x, type.bits - 1, False) for x in (a, b)):
            return at.compare(ops.SLT, a, b)
        a, b = [at.binary_const(ops.XOR, x, 1 << type.bits - 1) for x in (a, b)]
        return at.compare(ops.SLT, a, b)
    if op is ops.ULE and at.has("PMINUlv", type):
        return at.compare(ops.EQ, at.binary(ops.UMIN, a, b), a)
    return at.binary_const(ops.XOR, at.compare(ops.NEGATED[op], b, a), -1)


def _equal(at: Lowering, a: Value, b: Value) -> Value:
    """Lanes of 64 bits are equal if both of their halves are."""
    words = vector(I32, 2 * a.type.lanes)
    halves = at.compare(ops.EQ, at.view(a, words), at.view(b, words))
    swapped = at.shuffle(halves, halves, tuple([n ^ 1 for n in range(words.lanes)]))
    return at.binary(ops.AND, halves, swapped)


def _less(at: Lowering, a: Value, b: Value) -> Value:
    """The sign of the difference tells, unless that overflows."""
    difference = at.binary(ops.SUB, a, b)
    overflow = at.binary(ops.AND, at.binary(ops.XOR, a, b), at.binary(ops.XOR, a, difference))
    return expansions.sign_of(at, at.binary(ops.XOR, difference, overflow))


def _select(at: Lowering, value: Value) -> Value:
    (mask, a, b), type = value.args, value.type
    test, opposite = at.meaning(mask), _complemented(mask)
    if _is_ones(mask) or _is_zero(mask):
        return a if _is_ones(mask) else b
    if test.op is ops.FLT and test.args in ([a, b], [b, a]):
        return at.binary(ops.FMIN if test.args[0] is a else ops.FMAX, a, b)
    if type.bits > 1 and _is_ones(a) and _is_zero(b):
        return at.spread(mask, type.with_element(INTEGERS[type.bits]))
    if opposite is not None:
        return at.select(at.view(opposite, mask.type), b, a)
    if at.has_mask_registers and type.bits > 1:
        if _is_zero(b):
            return at.native("MOVDQUbvZ", type, [mask, a])
        return at.native("PBLENDMlv", type, [mask, b, a])
    if at.avx and type.bits > 1 and not (_is_zero(a) or _is_zero(b)):
        signs = _signs_of(at, mask)
        if signs is not mask and type.bits != 16 and signs.type.bits == type.bits:
            return at.native("PBLENDVBv" if type.bits == 8 else "BLENDVpv", type, [b, a, signs])
        return at.native("BLENDVpv" if type.is_float else "PBLENDVBv", type, [b, a, mask])
    a, b = at.view(a, mask.type), at.view(b, mask.type)
    if _is_zero(a):
        return _and_not(at, mask, b)
    chosen = at.binary(ops.AND, mask, a)
    return chosen if _is_zero(b) else at.binary(ops.OR, chosen, _and_not(at, mask, b))


def _signs_of(at: Lowering, mask: Value) -> Value:
    """Return what has the same sign bits as a mask, and is at hand sooner."""
    test = at.meaning(mask)
    is_sign = test.op is ops.SLT and _is_zero(test.args[1]) and test.args[0].type is mask.type
    return test.args[0] if is_sign else mask


def _mask_bits(at: Lowering, value: Value) -> Value:
    mask = value.args[0]
    lanes = mask.type.lanes
    if at.has_mask_registers:
        stem, exact = _MASK_MOVES.get(lanes, "KMOVB") + "_FROM_K", lanes >= 8
    else:
        if mask.type.bits == 16:
            mask = at.spread(mask, mask.type.with_element(INTEGERS[8]))
        stem, exact = _SIGN_BITS[mask.type.bits], mask.type.size >= 16
        mask = _signs_of(at, mask)
    bits = at.native(stem, mask.type, [mask], None, I64)
    return bits if exact else at.binary_const(ops.AND, bits, (1 << lanes) - 1)


def _shuffle(at: Lowering, value: Value) -> Value:
    """Mask registers are only ever cut up and joined."""
    (a, b), type = value.args, value.type
    if type.bits > 1:
        return shuffles.shuffle(at, value)
    lanes = a.type.lanes
    if type.lanes <= lanes:
        return at.native("KSHIFTRQ", type, [a], value.aux[0]) if value.aux[0] else a
    if lanes in _MASK_PAIRS:
        return at.native(_MASK_PAIRS[lanes], type, [b, a])
    return at.binary(ops.OR, _padded(at, a, type), at.native("KSHIFTLQ", type, [b], lanes))


def _padded(at: Lowering, mask: Value, type: Type) -> Value:
    """Lengthen a mask with lanes that are off."""
    own = vector_const(type, tuple([-(n < mask.type.lanes) for n in range(type.lanes)]))
    return at.binary(ops.AND, at.view(mask, type), own)


# Moving lanes.


def _splat(at: Lowering, value: Value) -> Value:
    x, type = value.args[0], value.type
    if at.avx:
        lane = at.view(x, vector(x.type, 1))
        return at.native("PBROADCASTlv", type, [lane], reads=x.type.size)
    if x.type.bits < 32:
        x = at.binary_const(ops.MUL, at.convert(ops.ZEXT, I32, x), I32.mask // x.type.mask)
    lane = at.view(x, vector(x.type, 1))
    return at.shuffle(lane, lane, (0,) * (16 // x.type.size))


def _inserter(at: Lowering, type: Type) -> str | None:
    stem = "INSERTPSv" if type.element is F32 else "PINSRlv"
    fits = type.size <= 16 and (type.is_int or type.element is F32)
    return stem if fits and at.has(stem, type, 2, 0) else None


def _insert(at: Lowering, value: Value) -> Value:
    (x, scalar), type, lane = value.args, value.type, value.aux
    if lane == 0 and _is_zero(x) and type.is_int and type.bits >= 32:
        return at.view(scalar, type)  # The move from an integer register clears the rest.
    stem = _inserter(at, type)
    if stem is not None:
        place = lane << 4 if type.is_float else lane
        return at.native(stem, type, [x, scalar], place, reads=scalar.type.size)
    picks = [type.lanes if n == lane else n for n in range(type.lanes)]
    return at.shuffle(x, at.view(scalar, type), tuple(picks))


def _extract(at: Lowering, value: Value) -> Value:
    x, type, lane = value.args[0], value.type, value.aux
    count = 16 // type.size
    if x.type.size > 16 and type.is_int:
        x, lane = at.part(x, lane & -count, count), lane % count
    if lane and type.is_int and at.has("PEXTRlv", x.type, 1, lane):
        return at.native("PEXTRlv", x.type, [x], lane, type)
    return at.part(x, lane, 1)


# Memory. Selection takes these as they are, with their addresses.


def _keep(at: Lowering, value: Value) -> Value:
    return at.place(value.op, value.type, value.args, value.aux)


def _load(at: Lowering, value: Value) -> Value:
    if value.type.size >= 4:
        return _keep(at, value)
    return at.place(value.op, INTEGERS[8 * value.type.size], value.args, value.aux)


def _store(at: Lowering, value: Value) -> Value:
    address, x = value.args
    if x.type.size < 4:
        x = at.view(x, INTEGERS[8 * x.type.size])
    return at.place(value.op, VOID, [address, x], value.aux)


def _masked_access(at: Lowering, value: Value) -> Value:
    (address, mask, *stored), type = value.args, value.type
    data = stored[0].type if stored else type
    if _is_ones(mask):
        return at.emit(ops.STORE if stored else ops.LOAD, type, [address, *stored], value.aux)
    if not (at.has_mask_registers or (at.avx and data.bits >= 32)):
        return expansions.access_by_lanes(at, value)
    if data.size < 16:
        mask = _padded(at, mask, vector(mask.type.element, 16 // data.element.size))
    return at.place(value.op, type, [address, mask, *stored], value.aux)


def _indexed_access(at: Lowering, value: Value) -> Value:
    data = value.args[-1].type if value.op is ops.SCATTER else value.type
    exists = at.has_mask_registers or (at.avx and value.op is ops.GATHER)
    mask, indices = value.args[1:3]
    # A gather is as quick as taking the indices out one by one, but slower than loading them so.
    pays = value.op is ops.SCATTER or mask.op is not ops.CONST or not at.is_loaded(indices)
    if exists and pays and data.bits >= 32 and max(data.size, indices.type.size) >= 16:
        return _keep(at, value)
    return expansions.access_by_lanes(at, value)


_SHORTCUTS: dict[Op, Callable[[Lowering, Value], Value | None]] = {
    ops.ADD: _count_mask,
    ops.MUL: _multiply_short,
    **dict.fromkeys(_MASK_LOGIC, _logic),
}

_LOWERINGS: dict[Op, Callable[[Lowering, Value], Value]] = {
    **dict.fromkeys((ops.MUL, ops.SMULH, ops.UMULH), _multiply),
    **dict.fromkeys(_SHIFTS, _shift),
    **dict.fromkeys((ops.SMIN, ops.SMAX, ops.UMIN, ops.UMAX), _min_max),
    **dict.fromkeys((ops.SADD_SAT, ops.SSUB_SAT), arithmetic.saturate_signed),
    **dict.fromkeys((ops.UADD_SAT, ops.USUB_SAT), arithmetic.saturate_unsigned),
    **dict.fromkeys((ops.CLZ, ops.CTZ), expansions.count_zeros),
    **dict.fromkeys((ops.FNEG, ops.FABS), _change_sign),
    **dict.fromkeys(_ROUNDINGS, _round),
    **dict.fromkeys(_PREDICATES, _compare),
    **dict.fromkeys((ops.ZEXT, ops.SEXT), conversions.extend),
    **dict.fromkeys((ops.FPEXT, ops.FPTRUNC), conversions.resize_float),
    **dict.fromkeys((ops.SITOFP, ops.UITOFP), conversions.int_to_float),
    **dict.fromkeys((ops.FPTOSI, ops.FPTOUI), conversions.float_to_int),
    **dict.fromkeys((ops.LOAD, ops.VOLATILE_LOAD), _load),
    **dict.fromkeys((ops.STORE, ops.VOLATILE_STORE), _store),
    **dict.fromkeys((ops.MASKED_LOAD, ops.MASKED_STORE), _masked_access),
    **dict.fromkeys((ops.GATHER, ops.SCATTER), _indexed_access),
    ops.ROTL: expansions.rotate,
    ops.UAVG: arithmetic.average,
    ops.ABS: expansions.absolute,
    ops.POPCOUNT: arithmetic.popcount,
    ops.BSWAP: expansions.swap_bytes,
    ops.FMA: _fma,
    ops.TRUNC: conversions.truncate,
    ops.SELECT: _select,
    ops.SPLAT: _splat,
    ops.INSERT: _insert,
    ops.EXTRACT: _extract,
    ops.SHUFFLE: _shuffle,
    ops.REDUCE: expansions.reduce,
    ops.MASK_BITS: _mask_bits,
}
