"""Arithmetic on vectors of floats in Python's notation, so that a formula reads as one."""

from __future__ import annotations

from saphir.ir import floats, ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Value, const
from saphir.ir.ops import Op
from saphir.ir.types import F32, INTEGERS, Type


class Lanes:
    """A vector of floats, or of their bit patterns. Each operator emits one instruction.

    No instruction gets a licence, so the optimizer keeps every rounding where the formula has it.
    """

    __slots__ = ("builder", "fused", "value")

    def __init__(self, builder: Builder, value: Value, fused: bool) -> None:
        self.builder = builder
        self.value = value
        self.fused = fused  # The target multiplies and adds in one rounding.

    @property
    def is_single(self) -> bool:
        return self.value.type.element is F32

    @property
    def fraction_bits(self) -> int:
        return 23 if self.value.type.bits == 32 else 52

    def operand(self, other: Lanes | float) -> Value:
        if isinstance(other, Lanes):
            return other.value
        type = self.value.type
        return const(type, self.pattern(other) if type.is_float else int(other))

    def constant(self, number: float) -> Lanes:
        return self._like(self.operand(number))

    def pattern(self, number: float) -> int:
        return floats.from_float(self.value.type.element, number)

    def apply(self, op: Op, *others: Lanes | float) -> Lanes:
        args = [self.value, *[self.operand(other) for other in others]]
        return self._like(self.builder.emit(op, self.value.type, args))

    def convert(self, op: Op, element: Type) -> Lanes:
        type = self.value.type.with_element(element)
        return self._like(self.builder.convert(op, type, self.value))

    def bits(self) -> Lanes:
        return self.convert(ops.BITCAST, INTEGERS[self.value.type.bits])

    def as_floats(self, like: Lanes) -> Lanes:
        return self.convert(ops.BITCAST, like.value.type.element)

    def is_below(self, other: Lanes | float) -> Lanes:
        return self._like(self.builder.compare(ops.FLT, self.value, self.operand(other)))

    def choose(self, if_true: Lanes, if_false: Lanes) -> Lanes:
        return self._like(self.builder.select(self.value, if_true.value, if_false.value))

    def times_plus(self, factor: Lanes | float, addend: Lanes | float) -> Lanes:
        return self.apply(ops.FMA, factor, addend) if self.fused else self * factor + addend

    def polynomial(self, coefficients: list[float]) -> Lanes:
        """Evaluate by Horner's rule. The constant term comes first."""
        total = self.constant(coefficients[-1])
        for coefficient in reversed(coefficients[:-1]):
            total = total.times_plus(self, coefficient)
        return total

    def exact_product(self, other: Lanes) -> tuple[Lanes, Lanes]:
        """Return the rounded product and what rounding lost (Dekker, 1971)."""
        product = self * other
        if self.fused:
            return product, self.apply(ops.FMA, other, product.apply(ops.FNEG))
        (a, a_low), (b, b_low) = self._halves(), other._halves()
        return product, a * b - product + a * b_low + a_low * b + a_low * b_low

    def _halves(self) -> tuple[Lanes, Lanes]:
        scaled = self * (2.0 ** (self.fraction_bits // 2 + 1) + 1)
        high = scaled - (scaled - self)
        return high, self - high

    def _like(self, value: Value) -> Lanes:
        return Lanes(self.builder, value, self.fused)

    def __add__(self, other: Lanes | float) -> Lanes:
        return self.apply(ops.FADD if self.value.type.is_float else ops.ADD, other)

    def __sub__(self, other: Lanes | float) -> Lanes:
        return self.apply(ops.FSUB if self.value.type.is_float else ops.SUB, other)

    def __mul__(self, other: Lanes | float) -> Lanes:
        return self.apply(ops.FMUL, other)

    def __truediv__(self, other: Lanes | float) -> Lanes:
        return self.apply(ops.FDIV, other)

    def __and__(self, other: Lanes | int) -> Lanes:
        return self.apply(ops.AND, other)

    def __or__(self, other: Lanes | int) -> Lanes:
        return self.apply(ops.OR, other)

    def __xor__(self, other: Lanes | int) -> Lanes:
        return self.apply(ops.XOR, other)

    def __lshift__(self, count: int) -> Lanes:
        return self.apply(ops.SHL, count)

    def __rshift__(self, count: int) -> Lanes:
        return self.apply(ops.LSHR, count)
