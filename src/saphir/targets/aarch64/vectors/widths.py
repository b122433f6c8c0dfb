"""Conversions, and the arithmetic that widens or narrows its lanes on the way.

%x = sext i32x4 (upper half of %a)
%y = sext i32x4 (upper half of %b)      =>      smull2 %a, %b
%z = mul i32x4 %x, %y
"""

from __future__ import annotations

from saphir.codegen.legalize.vectors import expansions
from saphir.codegen.legalize.vectors.bounds import within
from saphir.codegen.legalize.vectors.builder import CLAMP_SIGNED, CLAMP_UNSIGNED, WRAP, integers
from saphir.ir import ops
from saphir.ir.graph import Block, Value
from saphir.ir.types import F64, INTEGERS, Type, vector
from saphir.targets.aarch64.vectors.native import REGISTER_BYTES, NativeBuilder, stem_of

_LONG = {ops.ADD: "addl", ops.SUB: "subl", ops.MUL: "mull"}


class Widths(NativeBuilder):
    def __init__(self, block: Block) -> None:
        super().__init__(block)
        self.masks: set[Value] = set()  # Their lanes are all 0 or -1.
        self._parts: dict[Value, tuple[Value, int]] = {}  # The whole, and the first lane in it.

    def part(self, whole: Value, start: int, lanes: int) -> Value:
        part = super().part(whole, start, lanes)
        if part.id >= 0 and part is not whole and self.uniform(whole) is None:
            self._parts[part] = (whole, start)
        return part

    # Widening.

    def _half_with(self, x: Value) -> tuple[Value, str, int]:
        """Return a register, "2" if its upper half has these lanes, and their start in the half."""
        whole, start = self._parts.get(x, (x, 0))
        if whole.type.element is not x.type.element:
            return x, "", 0
        upper, start = divmod(start, REGISTER_BYTES // 2 // x.type.element.size)
        return whole, "2" * upper, start

    def extend(self, value: Value) -> Value:
        """Double the lanes of a whole half, which the other parts of that half then share."""
        x, signed = value.args[0], value.op is ops.SEXT
        whole, two, start = self._half_with(x)
        bits = x.type.bits
        doubled = vector(INTEGERS[2 * bits], 64 // bits)
        wide = self.native(f"{'s' if signed else 'u'}shll{two}_{bits}", doubled, [whole], 0)
        return self.resize(self.part(wide, start, x.type.lanes), value.type, signed)

    def widening(self, value: Value) -> Value | None:
        """Let a sum, a difference or a product extend its operands itself."""
        op, type = value.op, value.type
        for a, b in [value.args, value.args[::-1]][: 1 + op.commutative]:
            stem = extension(b)
            narrow = self._narrow_like(a, stem) if stem else None
            if narrow is not None:
                return self.native(stem.replace("shll", _LONG[op]), type, [narrow, b.args[0]])
        for a, b in [value.args, value.args[::-1]][: 1 + op.commutative]:
            if op is not ops.MUL and extension(b):
                stem = extension(b).replace("shll", f"{op.name}w")
                return self.native(stem, type, [a, b.args[0]])
        return None

    def _narrow_like(self, x: Value, stem: str) -> Value | None:
        """Return the register of which the extension `stem` would make `x`."""
        if extension(x) == stem:
            return x.args[0]
        bits, scalar = x.type.bits // 2, self.uniform(x)
        if scalar is None or not within(self, x, bits, stem[0] == "s"):
            return None
        return self.splat(vector(INTEGERS[bits], 128 // bits), scalar)

    def multiply_long_lanes(self, value: Value) -> Value:
        """There is no instruction for lanes of 64 bits, unless 32 of each matter."""
        for sign in "us":
            if all(within(self, arg, 32, sign == "s") for arg in value.args):
                halves = [self.narrow([arg], INTEGERS[32], WRAP) for arg in value.args]
                return self.native(f"{sign}mull_32", value.type, halves)
        return expansions.scalarize(self, value)

    def both_products(self, sign: str, args: list[Value]) -> list[Value]:
        bits = args[0].type.bits
        wide = vector(INTEGERS[2 * bits], 64 // bits)
        lower = self.native(f"{sign}mull_{bits}", wide, args)
        is_full = args[0].type.size == REGISTER_BYTES
        return [lower, self.native(f"{sign}mull2_{bits}", wide, args) if is_full else lower]

    def add_pairs(self, x: Value, bits: int, type: Type) -> Value:
        """Sum neighbouring unsigned lanes of so many bits, until they are those of `type`."""
        while bits < type.bits:
            x = self.native(f"uaddlp{bits}", vector(INTEGERS[2 * bits], 64 // bits), [x])
            bits *= 2
        return x

    # Narrowing.

    def can_clamp(self, source: Type, element: Type, overflow: int) -> bool:
        return True

    def narrow(self, pieces: list[Value], element: Type, overflow: int) -> Value:
        if all(piece in self.masks for piece in pieces):
            overflow = WRAP if overflow == CLAMP_SIGNED else overflow
        while len(pieces) > 1 and pieces[0].type.size < REGISTER_BYTES:
            pieces = [self.concatenate(*pieces[n : n + 2]) for n in range(0, len(pieces), 2)]
        op = {WRAP: "xtn", CLAMP_SIGNED: "sqxtn", CLAMP_UNSIGNED: "sqxtun"}[overflow]
        while pieces[0].type.bits > element.bits:
            pieces = [self._halve(op, pieces[n : n + 2]) for n in range(0, len(pieces), 2)]
            op = "uqxtn" if op == "sqxtun" else op
        return pieces[0]

    def _halve(self, op: str, pair: list[Value]) -> Value:
        bits, lanes = pair[0].type.bits // 2, pair[0].type.lanes
        type = vector(INTEGERS[bits], lanes * len(pair))
        counts = {_right_shift(piece) for piece in pair}
        numbers = []
        if op == "xtn" and len(counts) == 1 and 0 < min(counts) <= bits:
            op, numbers, pair = "shrn", [min(counts)], [piece.args[0] for piece in pair]
        if len(pair) == 2 and (op == "xtn" or numbers == [bits]):
            return self.native(f"uzp{1 + len(numbers)}_{bits}", type, pair)
        result = self.native(f"{op}_{bits}", type, pair[:1], *numbers)
        if len(pair) == 2:
            result = self.native(f"{op}2_{bits}", type, [result, pair[1]], *numbers)
        return result

    # Floats.

    def extend_float(self, value: Value) -> Value:
        whole, two, start = self._half_with(value.args[0])
        wide = self.native(f"fcvtl{two}_32", vector(F64, 2), [whole])
        return self.part(wide, start, value.type.lanes)

    def int_to_float(self, value: Value) -> Value:
        x, type, signed = value.args[0], value.type, value.op is ops.SITOFP
        if x.type.bits > type.bits:
            return expansions.scalarize(self, value)  # Two steps would round twice.
        x = self.resize(x, integers(type), signed)
        return self.native(f"{'s' if signed else 'u'}cvtf{type.bits}", type, [x])

    def float_to_int(self, value: Value) -> Value:
        """The processor saturates as the IR does."""
        x, type, signed = value.args[0], value.type, value.op is ops.FPTOSI
        if x.type.bits < type.bits:
            x = self.convert(ops.FPEXT, type.with_element(F64), x)
        if x.type.bits == type.bits:
            return self.native(f"fcvtz{'s' if signed else 'u'}{type.bits}", type, [x])
        wide = self.native(f"fcvtzs{x.type.bits}", integers(x.type), [x])
        return self.narrow([wide], type.element, CLAMP_SIGNED if signed else CLAMP_UNSIGNED)


def extension(x: Value) -> str:
    """Return the stem of the instruction that has made these lanes of narrower ones, or ""."""
    return stem_of(x) if stem_of(x)[1:5] == "shll" and x.aux[1] == 0 else ""


def _right_shift(x: Value) -> int:
    return x.aux[1] if stem_of(x).startswith(("sshr", "ushr")) else 0
