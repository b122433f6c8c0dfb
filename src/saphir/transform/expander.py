"""Turning the sums of scalar evolution back into instructions."""

from __future__ import annotations

from saphir.analysis.sums import Operation, Sum
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Value, const
from saphir.ir.types import I64


class Expander:
    """Emits each sum once, so the builder may move only to places that the earlier ones dominate.

    Nothing that it emits has flags or can trap.
    """

    __slots__ = ("_emitted", "builder")

    def __init__(self, builder: Builder) -> None:
        self.builder = builder
        self._emitted: dict[Sum | Operation, Value] = {}

    def expand(self, sum: Sum) -> Value:
        if not sum.terms:
            return const(sum.type, sum.constant)
        if sum not in self._emitted:
            self._emitted[sum] = self._emit(sum)
        return self._emitted[sum]

    def _emit(self, sum: Sum) -> Value:
        builder = self.builder
        if sum.constant:
            variable = self.expand(sum.symbolic_part())
            if sum.type.is_pointer:
                return builder.offset(variable, sum.constant)
            return builder.binary_const(ops.ADD, variable, sum.constant)
        if not sum.type.is_pointer:
            return self._emit_integer(sum)
        terms = sum.terms.copy()
        pointer = next(term for term in terms if term.type.is_pointer)
        assert isinstance(pointer, Value) and terms[pointer] == 1
        del terms[pointer]
        if not terms:
            return pointer
        return builder.binary(ops.PTRADD, pointer, self.expand(Sum(I64, terms, 0)))

    def _emit_integer(self, sum: Sum) -> Value:
        builder = self.builder
        total = None
        for term, coefficient in sorted(sum.terms.items(), key=lambda item: item[1] < 0):
            value = scale(builder, self._term(term), abs(coefficient))
            if coefficient < 0:
                total = builder.binary(ops.SUB, total or const(sum.type, 0), value)
            else:
                total = value if total is None else builder.binary(ops.ADD, total, value)
        assert total is not None
        return total

    def _term(self, term: Value | Operation) -> Value:
        if isinstance(term, Value):
            return self.builder.convert(ops.PTRTOINT, I64, term) if term.type.is_pointer else term
        if term.value is not None:
            return term.value
        if term not in self._emitted:
            args = [self.expand(operand) for operand in term.operands]
            if term.op.commutative and args[0].op is ops.CONST:
                args.reverse()
            self._emitted[term] = self.builder.emit(term.op, term.type, args)
        return self._emitted[term]


def scale(builder: Builder, value: Value, factor: int) -> Value:
    """Multiply by a positive constant."""
    if factor == 1:
        return value
    if factor & (factor - 1) == 0:
        return builder.binary_const(ops.SHL, value, factor.bit_length() - 1)
    return builder.binary_const(ops.MUL, value, factor)
