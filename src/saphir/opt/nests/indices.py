"""The integers and pointers of a nest, as polynomials in its counters and invariants.

A polynomial equals its value modulo the value's width. Where more is needed, at an extension or a
comparison, it is assumed to fit that width, and a check ahead of the nest sees to that.
"""

from __future__ import annotations

from saphir.analysis.dependence.polynomials import ZERO, Polynomial, constant, unknown
from saphir.analysis.loops import Loops
from saphir.ir import ops
from saphir.ir.graph import Value
from saphir.ir.types import I32
from saphir.opt.nests.tree import Affine, Nest

_DEPTH = 16
_MOST_TERMS = 16

_ARITHMETIC = frozenset([ops.ADD, ops.SUB, ops.MUL, ops.SHL, ops.PTRADD])


class Indices:
    """`known` starts with the counters. `same` has the arguments of other block parameters."""

    __slots__ = ("_loops", "_nest", "known", "same")

    def __init__(self, nest: Nest, loops: Loops) -> None:
        self._nest = nest
        self._loops = loops
        self.known: dict[Value, Affine | None] = {}
        self.same = nest.same

    def resolve(self, value: Value) -> Value:
        return self.same.get(value, value)

    def of(self, value: Value, depth: int = _DEPTH) -> Affine | None:
        value, type = self.resolve(value), value.type
        if value in self.known:
            return self.known[value]
        if type.is_float or type.is_vector or not 8 <= type.bits <= 64:
            return None
        result = self._derive(value, depth - 1) if depth else None
        if result is None and self._nest.loop.is_invariant(value):
            result = Affine(value, ZERO) if type.is_pointer else Affine(None, self._symbol(value))
        self.known[value] = result
        return result

    def exact(self, value: Value, signed: bool, depth: int = _DEPTH) -> Affine | None:
        """Return a polynomial that equals the value, read with or without a sign."""
        type, assumptions = value.type, self._nest.assumptions
        if value.op is ops.CONST and type.is_int:
            return Affine(None, constant(type.signed(value.aux) if signed else value.aux))
        result = self.of(value, depth)
        if result is not None:
            assumptions.require_exact(result.offset)
            lowest = -(type.mask >> 1) - 1 if signed else 0
            if type.bits < 64:
                assumptions.require(constant(lowest + type.mask).minus(result.offset))
            if type.bits < 64 or (type.is_int and not signed):
                assumptions.require(result.offset.offset(-lowest))
        return result

    def _symbol(self, value: Value) -> Polynomial:
        symbols = self._nest.symbols
        symbols[-1 - len(symbols)] = value
        return unknown(-len(symbols))

    def _derive(self, value: Value, depth: int) -> Affine | None:
        op, args = value.op, value.args
        if op is ops.CONST and value.type.is_int:
            return Affine(None, constant(value.type.signed(value.aux)))
        if value.block is None:
            return None
        if self._nest.loop.is_invariant(value) and not self._is_transparent(value):
            return None
        if op is ops.SEXT or op is ops.ZEXT:
            return self.exact(args[0], op is ops.SEXT, depth)
        if op is ops.TRUNC:
            return self.of(args[0], depth)
        if op not in _ARITHMETIC:
            return None
        left, right = self.of(args[0], depth), self.of(args[1], depth)
        if left is None or right is None:
            return None
        if op is ops.SHL:
            if args[1].op is not ops.CONST or args[1].aux >= value.type.bits:
                return None
            result = left.offset.scaled(1 << args[1].aux)
        elif op is ops.MUL:
            result = left.offset.times(right.offset)
        else:
            result = left.offset.plus(right.offset, -1 if op is ops.SUB else 1)
        is_simple = result.is_affine() and len(result.terms) <= _MOST_TERMS
        return Affine(left.base, result) if is_simple else None

    def _is_transparent(self, invariant: Value) -> bool:
        """Leave alone what a loop that has ended computed, and what may well have wrapped."""
        assert invariant.block is not None
        home = self._loops.loop_of(invariant.block)
        if home is not None and not home.contains(self._nest.loop.header):
            return False
        return invariant.op in _ARITHMETIC or (
            invariant.op is not ops.TRUNC and [arg.type for arg in invariant.args] == [I32]
        )
