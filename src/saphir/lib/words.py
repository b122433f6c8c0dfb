"""Arithmetic on integers in Python's notation, for routines that work on bit patterns."""

from __future__ import annotations

from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Value, const
from saphir.ir.ops import Op
from saphir.ir.types import I64, I128, Type


class Word:
    """A scalar integer. Each operator emits one instruction, and takes its operands as unsigned."""

    __slots__ = ("builder", "value")

    def __init__(self, builder: Builder, value: Value) -> None:
        self.builder = builder
        self.value = value

    def constant(self, number: int) -> Word:
        return Word(self.builder, self._operand(number))

    def apply(self, op: Op, *others: Word | int) -> Word:
        args = [self.value, *[self._operand(other) for other in others]]
        return Word(self.builder, self.builder.emit(op, self.value.type, args))

    def compare(self, op: Op, other: Word | int) -> Word:
        return Word(self.builder, self.builder.compare(op, self.value, self._operand(other)))

    def equals(self, other: Word | int) -> Word:
        return self.compare(ops.EQ, other)

    def differs(self, other: Word | int) -> Word:
        return self.compare(ops.NE, other)

    def is_negative(self) -> Word:
        return self.compare(ops.SLT, 0)

    def choose(self, if_true: Word, if_false: Word | int) -> Word:
        chosen = self.builder.select(self.value, if_true.value, if_true._operand(if_false))
        return Word(self.builder, chosen)

    def resize(self, type: Type, signed: bool = False) -> Word:
        return Word(self.builder, self.builder.resize(self.value, type, signed))

    def wide(self) -> Word:
        return self.resize(I128)

    def low(self) -> Word:
        return self.resize(I64)

    def high(self) -> Word:
        return (self >> 64).low()

    def _operand(self, other: Word | int) -> Value:
        """A narrower word is extended with zeros."""
        if isinstance(other, int):
            return const(self.value.type, other)
        return self.builder.resize(other.value, self.value.type, False)

    def __add__(self, other: Word | int) -> Word:
        return self.apply(ops.ADD, other)

    def __sub__(self, other: Word | int) -> Word:
        return self.apply(ops.SUB, other)

    def __neg__(self) -> Word:
        return self.constant(0) - self

    def __mul__(self, other: Word | int) -> Word:
        return self.apply(ops.MUL, other)

    def __floordiv__(self, other: Word | int) -> Word:
        return self.apply(ops.UDIV, other)

    def __and__(self, other: Word | int) -> Word:
        return self.apply(ops.AND, other)

    def __or__(self, other: Word | int) -> Word:
        return self.apply(ops.OR, other)

    def __xor__(self, other: Word | int) -> Word:
        return self.apply(ops.XOR, other)

    def __invert__(self) -> Word:
        return self ^ -1

    def __lshift__(self, count: Word | int) -> Word:
        return self.apply(ops.SHL, count)

    def __rshift__(self, count: Word | int) -> Word:
        return self.apply(ops.LSHR, count)

    def __lt__(self, other: Word | int) -> Word:
        return self.compare(ops.ULT, other)

    def __gt__(self, other: Word | int) -> Word:
        return Word(self.builder, self._operand(other)) < self


def unless(condition: Word) -> Builder:
    """Go on only if the condition is false, and return a builder for the other arm."""
    at = condition.builder
    arm, rest = at.function.new_block(), at.function.new_block()
    at.branch(condition.value, arm, rest)
    at.move_to_end(rest)
    return Builder(arm)


def return_if(condition: Word, result: Word) -> None:
    unless(condition).ret([result.value])
