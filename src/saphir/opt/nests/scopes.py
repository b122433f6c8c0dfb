"""Emitting the arithmetic of a nest, each value once and as far outside as its operands allow."""

from __future__ import annotations

from saphir.analysis.dependence.polynomials import Polynomial
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Value, const
from saphir.ir.ops import Op
from saphir.ir.types import I64, Type


class Scopes:
    """A stack of places to emit, each of which dominates those after it."""

    __slots__ = ("_depths", "_emitted", "_symbols", "builders", "counters")

    def __init__(self, builder: Builder, symbols: dict[int, Value]) -> None:
        self.builders = [builder]
        self.counters: dict[int, Value] = {}
        self._symbols = symbols
        self._depths: dict[Value, int] = {}
        self._emitted: list[dict[tuple[object, ...], Value]] = [{}]

    @property
    def builder(self) -> Builder:
        return self.builders[-1]

    def push(self, builder: Builder) -> None:
        """Enter a scope. The block of the one around it has been terminated."""
        outer = self.builder
        outer.before = outer.block.terminator
        self.builders.append(builder)
        self._emitted.append({})

    def pop(self) -> None:
        self.builders.pop()
        self._emitted.pop()

    def pin(self, value: Value) -> Value:
        """Record that a value belongs to the innermost scope."""
        self._depths[value] = len(self.builders) - 1
        return value

    def pure(
        self,
        op: Op,
        type: Type,
        args: list[Value],
        aux: object = None,
        flags: int = 0,
        outermost: int = 0,
    ) -> Value:
        depth = max([outermost, *[self._depths.get(arg, 0) for arg in args]])
        key = (op, type, aux, flags, *args)
        value = self._emitted[depth].get(key)
        if value is None:
            builder = self.builders[depth]
            builder.location = self.builder.location
            value = self._emitted[depth][key] = builder.emit(op, type, args, aux, flags)
            self._depths[value] = depth
        return value

    def binary(self, op: Op, left: Value, right: Value) -> Value:
        return self.pure(op, left.type, [left, right])

    def fold(self, op: Op, values: list[Value]) -> Value:
        result, *rest = sorted(values, key=lambda value: value.op is ops.CONST)
        for value in rest:
            result = self.binary(op, result, value)
        return result

    def symbol(self, number: int) -> Value:
        value = self._symbols[number]
        return value if value.type is I64 else self.pure(ops.SEXT, I64, [value])

    def integer(self, polynomial: Polynomial) -> Value:
        return self.fold(ops.ADD, self._parts(polynomial) or [const(I64, 0)])

    def address(self, base: Value, offset: Polynomial) -> Value:
        for part in self._parts(offset):
            base = self.binary(ops.PTRADD, base, part)
        return base

    def _parts(self, polynomial: Polynomial) -> list[Value]:
        """List the terms: invariants, then counters from the outside in, then the constant."""
        parts = []
        for monomial, coefficient in sorted(polynomial.terms.items()):
            if monomial and monomial[-1] < 0:
                product = self.fold(ops.MUL, [self.symbol(number) for number in monomial])
                parts.append(self._scale(product, const(I64, coefficient)))
        varying = [
            self._scale(self.counters[counter], self.integer(polynomial.stride(counter)))
            for counter in polynomial.counters()
        ]
        parts += sorted(varying, key=lambda part: self._depths.get(part, 0))
        return [*parts, const(I64, polynomial.constant)] if polynomial.constant else parts

    def _scale(self, value: Value, factor: Value) -> Value:
        if factor.op is not ops.CONST or factor.aux & (factor.aux - 1) or not factor.aux:
            return self.binary(ops.MUL, value, factor)
        shift = factor.aux.bit_length() - 1
        return self.binary(ops.SHL, value, const(I64, shift)) if shift else value
