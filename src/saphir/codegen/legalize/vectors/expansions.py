"""Vector operations in terms of simpler ones, for targets that lack them."""

from __future__ import annotations

from saphir.codegen.legalize.arithmetic import float_const
from saphir.codegen.legalize.vectors.builder import VectorBuilder, integers
from saphir.ir import floats, ops
from saphir.ir.graph import Value, const
from saphir.ir.types import F64, I8, I16, I32, I64, VOID, vector

# One lane at a time.


def scalarize(at: VectorBuilder, value: Value) -> Value:
    at.has_scalarized = True
    op, element = value.op, value.type.element
    rows = [[at.extract(arg, lane) for arg in value.args] for lane in range(value.type.lanes)]
    return at.assemble([at.emit(op, element, row, None, value.flags) for row in rows])


def access_by_lanes(at: VectorBuilder, value: Value) -> Value:
    """Lanes that are off go to a spare place on the stack, which takes no branches."""
    mask, stores = value.args[1], value.type is VOID
    type = value.args[-1].type if stores else value.type
    bits = spare = None
    if mask.op is not ops.CONST:
        bits, spare = at.emit(ops.MASK_BITS, I64, [mask]), at.slot(8, 8)
        if not stores:
            at.store(spare, const(I64, 0))
    results = []
    for lane in range(type.lanes):
        if mask.op is ops.CONST and not mask.aux[lane]:
            results.append(const(type.element, 0))
            continue
        if value.op is ops.GATHER or value.op is ops.SCATTER:
            index = at.resize(at.extract(value.args[2], lane), I64, True)
            shift = value.args[3].aux.bit_length() - 1
            offset = at.binary_const(ops.SHL, index, shift) if shift else index
            address = at.binary(ops.PTRADD, value.args[0], offset)
        else:
            address = at.offset(value.args[0], lane * type.element.size)
        if bits is not None and spare is not None:
            is_on = at.compare(ops.NE, at.binary_const(ops.AND, bits, 1 << lane), const(I64, 0))
            address = at.select(is_on, address, spare)
        if stores:
            at.store(address, at.extract(value.args[-1], lane))
        else:
            results.append(at.load(type.element, address))
    return value if stores else at.assemble(results)


def reduce(at: VectorBuilder, value: Value) -> Value:
    """Combine the lower half with the upper until one lane is left."""
    x = value.args[0]
    while x.type.lanes > 1:
        half = x.type.lanes // 2
        x = at.binary(value.aux, at.part(x, 0, half), at.part(x, half, half))
    return at.extract(x, 0)


# Integers.


def sign_of(at: VectorBuilder, x: Value) -> Value:
    return at.binary_const(ops.ASHR, x, x.type.bits - 1)


def absolute(at: VectorBuilder, value: Value) -> Value:
    x = value.args[0]
    sign = sign_of(at, x)
    return at.binary(ops.SUB, at.binary(ops.XOR, x, sign), sign)


def multiply_bytes(at: VectorBuilder, value: Value) -> Value:
    """Multiply the even and the odd bytes apart, in lanes of 16 bits."""
    op = value.op
    a, b = [at.view(arg, vector(I16, (arg.type.lanes + 1) // 2)) for arg in value.args]
    odd_b = at.binary_const(ops.AND, b, 0xFF00)
    if op is ops.MUL:
        even = at.binary_const(ops.AND, at.binary(op, a, b), 0xFF)
        return at.binary(ops.OR, even, at.binary(op, at.binary_const(ops.LSHR, a, 8), odd_b))
    even = at.binary(op, at.binary_const(ops.SHL, a, 8), at.binary_const(ops.SHL, b, 8))
    odd = at.binary(op, at.binary_const(ops.AND, a, 0xFF00), odd_b)
    return at.binary(
        ops.OR, at.binary_const(ops.LSHR, even, 8), at.binary_const(ops.AND, odd, 0xFF00)
    )


def multiply_high_by_halves(at: VectorBuilder, value: Value) -> Value:
    """Long multiplication of unsigned numbers that have two digits each."""
    half = value.type.bits // 2

    def low(x: Value) -> Value:
        return at.binary_const(ops.AND, x, (1 << half) - 1)

    def high(x: Value) -> Value:
        return at.binary_const(ops.LSHR, x, half)

    def product_plus(x: Value, y: Value, carry: Value) -> Value:
        return at.binary(ops.ADD, at.binary(ops.MUL, x, y), carry)

    a, b = value.args
    first = product_plus(high(a), low(b), high(at.binary(ops.MUL, low(a), low(b))))
    second = product_plus(low(a), high(b), low(first))
    return at.binary(ops.ADD, product_plus(high(a), high(b), high(first)), high(second))


def multiply_high_signed(at: VectorBuilder, value: Value) -> Value:
    """Read as unsigned, a negative factor adds the other one to the upper half."""
    a, b = value.args
    first, second = [at.binary(ops.AND, sign_of(at, x), y) for x, y in ((a, b), (b, a))]
    return at.binary(ops.SUB, at.binary(ops.UMULH, a, b), at.binary(ops.ADD, first, second))


def count_zeros(at: VectorBuilder, value: Value) -> Value:
    """Turn just the zeros at one end into ones, and count those."""
    x = value.args[0]
    if value.op is ops.CTZ:
        x = at.binary(ops.OR, x, at.binary(ops.SUB, const(x.type, 0), x))
    else:
        for step in range(x.type.bits.bit_length() - 1):
            x = at.binary(ops.OR, x, at.binary_const(ops.LSHR, x, 1 << step))
    return at.unary(ops.POPCOUNT, at.binary_const(ops.XOR, x, -1))


def swap_bytes(at: VectorBuilder, value: Value) -> Value:
    size, last = value.type.size, value.type.element.size - 1
    x = at.view(value.args[0], vector(I8, size))
    return at.shuffle(x, x, tuple([byte ^ last for byte in range(size)]))


# Shifts. Apart from the first two, these take a count that is in range.


def wrapped_count(at: VectorBuilder, value: Value) -> Value:
    count, top = value.args[1], value.type.bits - 1
    scalar = at.uniform(count)
    if value.flags & ops.IN_RANGE and count.op is not ops.CONST:
        return count
    if scalar is None:
        return at.binary_const(ops.AND, count, top)
    return at.splat(count.type, at.binary_const(ops.AND, scalar, top))


def rotate(at: VectorBuilder, value: Value) -> Value:
    x, count = value.args
    scalar = at.uniform(count)
    if scalar is None:
        back = at.binary(ops.SUB, const(count.type, 0), count)
    else:
        back = at.splat(count.type, at.binary(ops.SUB, const(scalar.type, 0), scalar))
    return at.binary(ops.OR, at.binary(ops.SHL, x, count), at.binary(ops.LSHR, x, back))


def shift_bit_by_bit(at: VectorBuilder, op: ops.Op, x: Value, count: Value) -> Value:
    """Shift each lane by its own count, with a constant shift for each bit of the count."""
    for position in range(x.type.bits.bit_length() - 1):
        step = const(x.type, 1 << position)
        is_set = at.compare(ops.EQ, at.binary(ops.AND, count, step), step)
        x = at.select(is_set, at.binary(op, x, step), x)
    return x


def shift_bytes(at: VectorBuilder, op: ops.Op, x: Value, count: Value) -> Value:
    """Shift by a scalar in lanes of 16 bits, and clear what came from the neighbour."""
    words = at.view(x, vector(I16, (x.type.lanes + 1) // 2))
    shifted = at.binary(op, words, at.splat(words.type, count), ops.IN_RANGE)
    kept = at.splat(x.type, at.binary(op, const(I8, 0xFF), count))
    return at.binary(ops.AND, at.view(shifted, x.type), kept)


def shift_signed(at: VectorBuilder, x: Value, count: Value) -> Value:
    """Shift in zeros, then extend the sign from where it has landed."""
    sign = at.binary(ops.LSHR, const(x.type, 1 << x.type.bits - 1), count, ops.IN_RANGE)
    shifted = at.binary(ops.LSHR, x, count, ops.IN_RANGE)
    return at.binary(ops.SUB, at.binary(ops.XOR, shifted, sign), sign)


# Conversions, by way of signed i32.


def int_to_float(at: VectorBuilder, value: Value) -> Value:
    x, type, signed = value.args[0], value.type, value.op is ops.SITOFP
    if x.type.bits < 32:
        return at.convert(ops.SITOFP, type, at.resize(x, type.with_element(I32), signed))
    if x.type.bits == 64:
        return _long_to_double(at, x, signed) if type.element is F64 else scalarize(at, value)
    # Both halves convert exactly, so only their sum is rounded.
    high = at.convert(ops.SITOFP, type, at.binary_const(ops.LSHR, x, 16))
    low = at.convert(ops.SITOFP, type, at.binary_const(ops.AND, x, 0xFFFF))
    return at.binary(ops.FADD, at.binary(ops.FMUL, high, float_const(type, 1 << 16)), low)


def _long_to_double(at: VectorBuilder, x: Value, signed: bool) -> Value:
    """Put the halves into the significands of 2^52 and 2^84, and take those away again."""
    type, bias = x.type.with_element(F64), 1 << 63 if signed else 0
    low = at.binary_const(ops.AND, x, I32.mask)
    low = at.binary_const(ops.OR, low, floats.from_int(F64, 1 << 52))
    high = at.binary_const(ops.LSHR, x, 32)
    high = at.binary_const(ops.XOR, high, floats.from_int(F64, (1 << 84) + bias))
    high = at.binary(ops.FSUB, at.view(high, type), float_const(type, (1 << 84) + (1 << 52) + bias))
    return at.binary(ops.FADD, high, at.view(low, type))


def saturate(at: VectorBuilder, value: Value) -> Value:
    """Convert floats to integers, of which any may be out of range."""
    x, type = value.args[0], value.type
    lowest = -(1 << type.bits - 1) if value.op is ops.FPTOSI else 0
    beyond, zero = lowest + (1 << type.bits), const(x.type, 0)
    too_big = at.compare(ops.FLE, float_const(x.type, beyond), x)
    x = at.select(at.compare(ops.FLT, x, float_const(x.type, beyond)), x, zero)
    x = at.binary(ops.FMAX, x, float_const(x.type, lowest))
    greatest = at.binary_const(ops.AND, at.spread(too_big, integers(type)), beyond - 1)
    return at.binary(ops.OR, at.convert(value.op, type, x, ops.IN_RANGE), greatest)
