"""Turns each operation on one register into NEON's instructions, or into simpler operations."""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.codegen.legalize import arithmetic
from saphir.codegen.legalize.vectors import expansions
from saphir.codegen.legalize.vectors.builder import WRAP
from saphir.codegen.legalize.vectors.split import split_vectors
from saphir.ir import ops
from saphir.ir.graph import Value, const, vector_const
from saphir.ir.ops import Op
from saphir.ir.types import I8, I16, vector
from saphir.targets.aarch64.vectors import shuffles
from saphir.targets.aarch64.vectors.instructions import has
from saphir.targets.aarch64.vectors.native import BLEND, REGISTER_BYTES, stem_of
from saphir.targets.aarch64.vectors.structures import find_structures
from saphir.targets.aarch64.vectors.widths import Widths, extension

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# The operations that are one instruction, at the widths that have it.
_DIRECT = {
    **{ops.BY_NAME[name]: name for name in ("smin", "smax", "umin", "umax", "abs", "clz")},
    **{ops.BY_NAME[name]: name for name in ("fadd", "fsub", "fmul", "fdiv", "fneg", "fabs")},
    **{ops.SADD_SAT: "sqadd", ops.UADD_SAT: "uqadd", ops.SSUB_SAT: "sqsub", ops.USUB_SAT: "uqsub"},
    **{ops.FFLOOR: "frintm", ops.FCEIL: "frintp", ops.FTRUNC: "frintz", ops.FNEAREST: "frintn"},
    **{ops.FSQRT: "fsqrt", ops.UAVG: "urhadd"},
}
# These take their operands swapped.
_COMPARISONS = {
    **{ops.EQ: "cmeq", ops.SLT: "cmgt", ops.SLE: "cmge", ops.ULT: "cmhi", ops.ULE: "cmhs"},
    **{ops.FEQ: "fcmeq", ops.FLT: "fcmgt", ops.FLE: "fcmge"},
}
_LOGIC = {ops.AND: ("and", "bic"), ops.OR: ("orr", "orn"), ops.XOR: ("eor", "")}
_SHIFTS = {ops.SHL: ("shl", "ushl"), ops.LSHR: ("ushr", "ushl"), ops.ASHR: ("sshr", "sshl")}


def lower_vectors(analyses: Analyses) -> None:
    if analyses.context.options.level:
        for block in analyses.order():
            find_structures(block)
    split_vectors(analyses, Lowering(analyses.order()[0]))


class Lowering(Widths):
    def lower(self, request: Value) -> Value:
        op, type = request.op, request.type
        stem = f"{_DIRECT.get(op)}{type.bits}"
        if has(stem):
            return self.native(stem, type, request.args)
        return _METHODS.get(op, expansions.scalarize)(self, request)

    def keep(self, value: Value) -> Value:
        return self.place(value.op, value.type, value.args, value.aux)

    # Integers.

    def arithmetic(self, value: Value) -> Value:
        (a, b), type = value.args, value.type
        if value.op is ops.SUB and a is const(type, 0):
            return self.native(f"neg{type.bits}", type, [b])
        is_spread = stem_of(a)[1:4] == "max" and stem_of(a).replace("max", "min") == stem_of(b)
        if value.op is ops.SUB and is_spread and set(a.args) == set(b.args):
            return self.native(stem_of(a).replace("max", "abd"), type, a.args)
        widened = self.widening(value)
        if widened is not None:
            return widened
        if value.op is ops.MUL and type.bits == 64:
            return self.multiply_long_lanes(value)
        return self.native(f"{value.op.name}{type.bits}", type, value.args)

    def multiply_high(self, value: Value) -> Value:
        if value.type.bits == 64:
            return expansions.scalarize(self, value)
        products = self.both_products(value.op.name[0], value.args)
        return self.native(f"uzp2_{value.type.bits}", value.type, products)

    def pair_dot(self, value: Value) -> Value:
        return self.native("addp32", value.type, self.both_products("s", value.args))

    def sum_abs_diff(self, value: Value) -> Value:
        return self.add_pairs(self.native("uabd8", value.args[0].type, value.args), 8, value.type)

    def popcount(self, value: Value) -> Value:
        return self.add_pairs(self.native("cnt8", vector(I8, 16), value.args), 8, value.type)

    def logic(self, value: Value) -> Value:
        result = self._logic(value)
        if all(arg in self.masks or arg is const(arg.type, -1) for arg in value.args):
            self.masks.add(result)
        return result

    def _logic(self, value: Value) -> Value:
        (plain, inverting), type = _LOGIC[value.op], value.type
        for a, b in (value.args, value.args[::-1]):
            if value.op is ops.XOR and b is const(type, -1):
                return a.args[0] if stem_of(a) == "mvn" else self.native("mvn", type, [a])
            if inverting and stem_of(b) == "mvn":
                return self.native(inverting, type, [a, b.args[0]])
        return self.native(plain, type, value.args)

    def _constant_count(self, value: Value) -> int | None:
        count = self.uniform(value.args[1])
        return count.aux % value.type.bits if count is not None and count.op is ops.CONST else None

    def shift(self, value: Value) -> Value:
        (by_number, by_lanes), x, type = _SHIFTS[value.op], value.args[0], value.type
        number = self._constant_count(value)
        if number == 0:
            return x
        if number is not None:
            if value.op is ops.SHL and extension(x) and number < type.bits // 2:
                return self.native(stem_of(x), type, x.args, number)
            return self.native(f"{by_number}{type.bits}", type, [x], number)
        count = expansions.wrapped_count(self, value)
        if value.op is not ops.SHL:  # A negative count shifts right.
            count = self.binary(ops.SUB, const(type, 0), count)
        return self.native(f"{by_lanes}{type.bits}", type, [x, count])

    def rotate(self, value: Value) -> Value:
        x, type, number = value.args[0], value.type, self._constant_count(value)
        if not number:
            return expansions.rotate(self, value)
        wrapped = self.binary_const(ops.LSHR, x, type.bits - number)
        return self.native(f"sli{type.bits}", type, [wrapped, x], number)

    # Floats.

    def float_min_max(self, value: Value) -> Value:
        if value.flags & ops.FINITE:
            return self.native(f"{value.op.name}nm{value.type.bits}", value.type, value.args)
        return arithmetic.min_max(self, value)

    def fma(self, value: Value) -> Value:
        (*factors, addend), op = value.args, "fmla"
        for a, b in (factors, factors[::-1]):
            if stem_of(a).startswith("fneg"):
                op, factors = "fmls", [a.args[0], b]
        return self.native(f"{op}{value.type.bits}", value.type, [addend, *factors])

    # Masks.

    def comparison(self, value: Value) -> Value:
        (a, b), op, type = value.args, value.op, value.type
        if op is ops.NE and b is const(b.type, 0):
            mask = self.native(f"cmtst{type.bits}", type, a.args if stem_of(a) == "and" else [a, a])
        elif op is ops.NE or op is ops.FNE:
            mask = self.binary_const(ops.XOR, self.compare(ops.NEGATED[op], a, b), -1)
        else:
            mask = self.native(f"{_COMPARISONS[op]}{type.bits}", type, [b, a])
        self.masks.add(mask)
        return mask

    def blend(self, value: Value) -> Value:
        (mask, if_set, if_clear), type = value.args, value.type
        if stem_of(mask) == "mvn":
            mask, if_set, if_clear = mask.args[0], if_clear, if_set
        if if_clear is const(type, 0):
            return self.native("and", type, [if_set, mask])
        if if_set is const(type, 0):
            return self.native("bic", type, [if_clear, mask])
        return self.place(BLEND, type, [mask, if_set, if_clear])

    def mask_bits(self, value: Value) -> Value:
        """Give each lane the weight of its bit, and add them up."""
        lanes, element = value.args[0].type.lanes, value.args[0].type.element
        full = vector(element, REGISTER_BYTES // element.size)
        weights = tuple([1 << lane % 8 if lane < lanes else 0 for lane in range(full.lanes)])
        x = self.native("and", full, [value.args[0], vector_const(full, weights)])
        if lanes == 16:
            x = self.native("zip1_8", vector(I16, 8), [x, self.native("ext", full, [x, x], 8)])
        return self.resize(self.emit(ops.REDUCE, x.type.element, [x], ops.ADD), value.type, False)

    # Lanes.

    def reduce(self, value: Value) -> Value:
        x = value.args[0]
        stem = f"{value.aux.name}v{x.type.bits}"
        if x.type.size < REGISTER_BYTES or not (has(stem) or stem == "addv64"):
            return expansions.reduce(self, value)
        total = self.native(
            *(("addp64", x.type, [x, x]) if stem == "addv64" else (stem, x.type, [x]))
        )
        return self.extract(total, 0)

    def broadcast(self, value: Value) -> Value:
        type = value.type
        if type.is_float:
            return self.native(f"dup_lane{type.bits}", type, value.args, 0)
        return self.native(f"dup{type.bits}", type, value.args)

    def take_lane(self, value: Value) -> Value:
        type = value.type
        if type.is_float and value.aux == 0:
            return value.args[0]
        op = "dup_lane" if type.is_float else "umov"
        return self.native(f"{op}{type.bits}", type, value.args, value.aux)

    def put_lane(self, value: Value) -> Value:
        type = value.type
        if type.is_float:
            return self.native(f"ins_lane{type.bits}", type, value.args, value.aux, 0)
        return self.native(f"ins{type.bits}", type, value.args, value.aux)

    def assemble(self, scalars: list[Value]) -> Value:
        type = vector(scalars[0].type, len(scalars))
        result = self.view(scalars[0], type)
        for lane, scalar in enumerate(scalars[1:], 1):
            result = self.emit(ops.INSERT, type, [result, scalar], lane)
        return result


_METHODS: dict[Op, Callable[[Lowering, Value], Value]] = {
    **dict.fromkeys((ops.LOAD, ops.STORE, ops.VOLATILE_LOAD, ops.VOLATILE_STORE), Lowering.keep),
    **dict.fromkeys((ops.MASKED_LOAD, ops.MASKED_STORE), expansions.access_by_lanes),
    **dict.fromkeys((ops.GATHER, ops.SCATTER), expansions.access_by_lanes),
    **dict.fromkeys((ops.ADD, ops.SUB, ops.MUL), Lowering.arithmetic),
    **dict.fromkeys((ops.SMULH, ops.UMULH), Lowering.multiply_high),
    **dict.fromkeys(_LOGIC, Lowering.logic),
    **dict.fromkeys(_SHIFTS, Lowering.shift),
    **dict.fromkeys((*_COMPARISONS, ops.NE, ops.FNE), Lowering.comparison),
    **dict.fromkeys((ops.SMIN, ops.SMAX, ops.UMIN, ops.UMAX), arithmetic.min_max),
    **dict.fromkeys((ops.FMIN, ops.FMAX), Lowering.float_min_max),
    **dict.fromkeys((ops.CLZ, ops.CTZ), expansions.count_zeros),
    **dict.fromkeys((ops.ZEXT, ops.SEXT), Lowering.extend),
    **dict.fromkeys((ops.SITOFP, ops.UITOFP), Lowering.int_to_float),
    **dict.fromkeys((ops.FPTOSI, ops.FPTOUI), Lowering.float_to_int),
    ops.TRUNC: lambda at, value: at.narrow(value.args, value.type.element, WRAP),
    ops.FPEXT: Lowering.extend_float,
    ops.FPTRUNC: lambda at, value: at.native("fcvtn_32", value.type, value.args),
    ops.UAVG: arithmetic.average,
    ops.ROTL: Lowering.rotate,
    ops.POPCOUNT: Lowering.popcount,
    ops.BSWAP: expansions.swap_bytes,
    ops.FMA: Lowering.fma,
    ops.SELECT: Lowering.blend,
    ops.SPLAT: Lowering.broadcast,
    ops.EXTRACT: Lowering.take_lane,
    ops.INSERT: Lowering.put_lane,
    ops.SHUFFLE: shuffles.shuffle,
    ops.REDUCE: Lowering.reduce,
    ops.MASK_BITS: Lowering.mask_bits,
    ops.PAIR_DOT: Lowering.pair_dot,
    ops.SUM_ABS_DIFF: Lowering.sum_abs_diff,
}
