"""What C spells out in wide integers, and vector units do in one narrow operation.

    (a + b + 1) >> 1          uavg                 s += a * b, on shorts       pair_dot
    min(a + b, 255)           uadd_sat             s += abs(a - b), on bytes   sum_abs_diff
    abs(a - b)                two of usub_sat      x / 7                       smulh and shifts
    a * b >> 16               smulh or umulh       x / y                       a division of doubles

Each idiom is recognized by the ranges of its operands. It truncates them and extends its result,
and narrowing then removes those conversions.
"""

from __future__ import annotations

from saphir.ir import floats, ops
from saphir.ir.graph import Value
from saphir.ir.ops import Op
from saphir.ir.target import Target
from saphir.ir.types import F32, F64, I8, I16, I32, I64, Type, vector
from saphir.opt.division import reciprocal
from saphir.opt.vectorize import nodes
from saphir.opt.vectorize.nodes import Node, binary, compute, resize

_SATURATING = {
    (ops.ADD, True): ops.SADD_SAT,
    (ops.ADD, False): ops.UADD_SAT,
    (ops.SUB, True): ops.SSUB_SAT,
    (ops.SUB, False): ops.USUB_SAT,
}


def apply_idioms(roots: list[Node], target: Target) -> None:
    order = nodes.walk(roots)
    loads = [node for node in order if node.kind == nodes.LOAD]
    idioms = _Idioms(target, max([load.type.bits for load in loads], default=64))
    for root in roots:
        if root.kind == nodes.REDUCTION and root.op is ops.ADD:
            idioms.group_sum(root)
    for node in nodes.walk(roots):
        node.args = [arg.resolved() for arg in node.args]
        if node.kind == nodes.COMPUTE:
            node.forward = idioms.rewrite(node)
        elif node.kind in (nodes.LOAD, nodes.STORE) and node.aux.terms:
            index = node.args[-1]
            node.args[-1] = resize(index, I32, True) if index.fits(32, True) else index


class _Idioms:
    __slots__ = ("_target", "_widest_load")

    def __init__(self, target: Target, widest_load: int) -> None:
        self._target = target
        self._widest_load = widest_load

    def rewrite(self, node: Node) -> Node | None:
        op = node.op
        if op.can_trap:
            return _divide(node)
        if op is ops.LSHR or op is ops.ASHR:
            return self._average(node) or self._high_product(node)
        if op in nodes.ORDERED:
            return self._saturate(node)
        if op is ops.ABS or op is ops.SELECT:
            return self._distance(node)
        x = node.args[0]
        if (op is ops.SITOFP and x.fits(32, True)) or (op is ops.UITOFP and x.fits(31, False)):
            return compute(ops.SITOFP, node.type, [resize(x, I32, True)], node.origin)
        if op is ops.FPTOUI and node.flags & ops.IN_RANGE and node.type.bits < 32:
            whole = compute(ops.FPTOSI, I32, node.args, node.origin, ops.IN_RANGE)
            return resize(whole, node.type, False)
        return None

    def group_sum(self, root: Node) -> None:
        """Let a sum of narrow values add neighbouring lanes as it widens them."""
        (value,) = root.args
        while value.does(ops.SEXT) or (value.does(ops.ZEXT) and value.args[0].low >= 0):
            value = value.args[0]
        if root.type.bits < 32 or value.type.bits < 8:
            return
        pair = _difference(value)
        if pair is None or not all(node.fits(8, False) for node in pair):
            pair = [value, nodes.constant(value.type, 0)]
        if self._widest_load == 8 and pair[0].fits(8, False):
            op, lane = ops.SUM_ABS_DIFF, I8
        else:
            op, lane = ops.PAIR_DOT, I16
            pair = value.args if value.does(ops.MUL) else [value, nodes.constant(value.type, 1)]
            is_exact = value.type.bits >= 32 and (root.type is I32 or value.fits(31, True))
            if self._widest_load > 16 or not all(node.fits(16, True) for node in pair):
                return
            if value.does(ops.MUL) and not is_exact:
                return
        _, bits, group = ops.GROUPS[op]
        operand = self._register_of(lane)
        result = vector(I32 if bits == 32 else I64, operand.lanes // group)
        if self._target.vector_cost(op, result, operand) is not None:
            root.kind, root.op = nodes.GROUPED_SUM, op
            root.args = [resize(node, lane, True) for node in pair]

    def _register_of(self, lane: Type) -> Type:
        return vector(lane, self._target.vector_bytes // lane.size)

    def _narrowly(
        self, op: Op, args: list[Node], lane: Type, signed: bool, whole: Node
    ) -> Node | None:
        """Do an operation in narrow lanes, if its operands fit and the target has it."""
        if lane.bits >= whole.type.bits or not all(arg.fits(lane.bits, signed) for arg in args):
            return None
        type = self._register_of(lane)
        if self._target.vector_cost(op, type, type) is None:
            return None
        return compute(op, lane, [resize(arg, lane, signed) for arg in args], whole.origin)

    def _average(self, node: Node) -> Node | None:
        total = node.args[0]
        if node.args[1].number() != 1 or not total.does(ops.ADD):
            return None
        for inner, outer in (total.args, total.args[::-1]):
            addends = [*inner.args, outer] if inner.does(ops.ADD) else []
            others = [addend for addend in addends if addend.number() != 1]
            for lane in (I8, I16) if len(others) == 2 else ():
                average = self._narrowly(ops.UAVG, others, lane, False, node)
                if average is not None:
                    return resize(average, node.type, False)
        return None

    def _high_product(self, node: Node) -> Node | None:
        product, count = node.args[0], node.args[1].number() or 0
        lane = I16 if node.type is I32 else I32
        if not product.does(ops.MUL) or not 2 * lane.bits == node.type.bits > count >= lane.bits:
            return None
        signed = node.op is ops.ASHR
        high = self._narrowly(ops.SMULH if signed else ops.UMULH, product.args, lane, signed, node)
        if high is None:
            return None
        return resize(binary(node.op, high, count - lane.bits, node.origin), node.type, signed)

    def _saturate(self, node: Node) -> Node | None:
        inner = node
        for _ in range(2):
            if inner.does(*nodes.ORDERED) and inner.args[1].number() is not None:
                is_signed = inner.op is ops.SMIN or inner.op is ops.SMAX
                if is_signed or (inner.args[0].low >= 0 and inner.args[1].low >= 0):
                    inner = inner.args[0]
        if not inner.does(ops.ADD, ops.SUB):
            return None
        for lane in (I8, I16):
            for signed in (False, True):
                lowest = -(1 << (lane.bits - 1)) if signed else 0
                limits = (max(inner.low, lowest), min(inner.high, lowest + lane.mask))
                if (node.low, node.high) == limits and node.low < node.high:
                    op = _SATURATING[inner.op, signed]
                    result = self._narrowly(op, inner.args, lane, signed, node)
                    if result is not None:
                        return resize(result, node.type, signed)
        return None

    def _distance(self, node: Node) -> Node | None:
        pair = _difference(node)
        for lane in (I8, I16) if pair is not None else ():
            up = pair and self._narrowly(ops.USUB_SAT, pair, lane, False, node)
            if up:
                down = binary(ops.USUB_SAT, up.args[1], up.args[0], node.origin)
                return resize(binary(ops.OR, up, down, node.origin), node.type, False)
        return None


def _difference(node: Node) -> list[Node] | None:
    """If a node is the distance between two values that are not negative, return those."""
    if node.type.bits < 32:
        return None
    if node.does(ops.ABS) and node.args[0].does(ops.SUB):
        return node.args[0].args
    if node.does(ops.SELECT):
        test, a, b = node.args
        if a.does(ops.SUB) and b.does(ops.SUB) and a.args == b.args[::-1]:
            tested = [_unextended(arg) for arg in test.args]
            is_unsigned = test.does(ops.ULT, ops.ULE)
            is_signed = test.does(ops.SLT, ops.SLE) and all(arg.low >= 0 for arg in test.args)
            if (is_unsigned or is_signed) and tested == [_unextended(arg) for arg in b.args]:
                return a.args
    return None


def _unextended(node: Node) -> Node:
    return node.args[0] if node.does(ops.ZEXT) else node


def _divide(node: Node) -> Node | None:
    x, y = node.args
    signed = node.op is ops.SDIV or node.op is ops.SREM
    divisor = y.number()
    if divisor and (signed or divisor > 0):
        quotient = _divide_by_constant(x, divisor, signed, node)
    elif all(arg.fits(32, True) and (signed or arg.low >= 0) for arg in node.args):
        # The error of a rounded quotient is below its distance from the next whole number.
        real = F32 if x.fits(23, True) and y.fits(23, True) else F64
        a, b = [compute(ops.SITOFP, real, [resize(v, I32, True)], node.origin) for v in node.args]
        ratio = binary(ops.FDIV, a, b, node.origin)
        quotient = resize(
            compute(ops.FPTOSI, I32, [ratio], node.origin, ops.IN_RANGE), x.type, True
        )
        if x.type is I64 and x.low == -(1 << 31):
            return None
    else:
        return None
    if node.op is ops.SDIV or node.op is ops.UDIV:
        return quotient
    return binary(ops.SUB, x, binary(ops.MUL, quotient, y, node.origin), node.origin)


def _divide_by_constant(x: Node, divisor: int, signed: bool, node: Node) -> Node:
    signed = signed and x.low < 0
    lane = next((type for type in (I16, I32) if x.fits(type.bits, signed)), x.type)
    if abs(divisor) >> (lane.bits - 1):
        lane = x.type
    dividend, magnitude = resize(x, lane, signed), abs(divisor)
    if lane is I32 and x.fits(22, signed) and magnitude.bit_count() > 1:
        quotient = _quotient_by_floats(dividend, magnitude, node.origin)
    elif signed:
        quotient = _signed_quotient(dividend, magnitude, node.origin)
    else:
        largest = x.high if x.low >= 0 else x.type.mask
        quotient = _unsigned_quotient(dividend, magnitude, largest, node.origin)
    quotient = resize(quotient, x.type, signed)
    return (
        quotient
        if divisor > 0
        else binary(ops.SUB, nodes.constant(x.type, 0), quotient, node.origin)
    )


def _quotient_by_floats(x: Node, divisor: int, origin: Value) -> Node:
    """Multiply by a reciprocal that is rounded up. Below 2^22, two roundings add less than the
    1 / divisor that lies between a quotient and the next whole number."""
    pattern = floats.from_ratio(F32, 1, divisor)
    numerator, denominator = floats.to_ratio(F32, pattern)
    factor = nodes.constant(F32, pattern + (numerator * divisor < denominator))
    product = binary(ops.FMUL, compute(ops.SITOFP, F32, [x], origin), factor, origin)
    quotient = compute(ops.FPTOSI, I32, [product], origin, ops.IN_RANGE)
    return quotient.bound(min(x.low, 0) // divisor, max(x.high, 0) // divisor)


def _unsigned_quotient(x: Node, divisor: int, largest: int, origin: Value) -> Node:
    bits = x.type.bits
    if divisor.bit_count() == 1:
        return binary(ops.LSHR, x, divisor.bit_length() - 1, origin)
    multiplier, shift = reciprocal(divisor, largest, bits)
    high = binary(ops.UMULH, x, multiplier, origin)
    if multiplier >> bits:
        half = binary(ops.LSHR, binary(ops.SUB, x, high, origin), 1, origin)
        high, shift = binary(ops.ADD, half, high, origin), shift - 1
    return binary(ops.LSHR, high, shift - bits, origin)


def _signed_quotient(x: Node, divisor: int, origin: Value) -> Node:
    bits = x.type.bits
    if divisor == 1:
        return x
    sign = binary(ops.ASHR, x, bits - 1, origin)
    if divisor.bit_count() == 1:
        shift = divisor.bit_length() - 1
        bias = binary(ops.LSHR, sign, bits - shift, origin)
        return binary(ops.ASHR, binary(ops.ADD, x, bias, origin), shift, origin)
    multiplier, shift = reciprocal(divisor, 1 << (bits - 1), bits)
    floor = binary(ops.SMULH, x, multiplier, origin)
    if multiplier >> (bits - 1):
        floor = binary(ops.ADD, floor, x, origin)
    return binary(ops.SUB, binary(ops.ASHR, floor, shift - bits, origin), sign, origin)
