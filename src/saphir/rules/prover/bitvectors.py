"""Terms in Z3's theories of bit-vectors and of floats. The translation is exact."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import z3

from saphir.ir import floats
from saphir.ir.types import F80, Type
from saphir.rules.prover.opcodes import HUGE_BITS
from saphir.rules.prover.terms import Number, Term, bounds, width

# The low bits of these depend only on the low bits of their operands.
_MODULAR = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
}
_CONNECTIVES = {"and": z3.And, "or": z3.Or, "xor": z3.Xor}
_ARITHMETIC = {
    "fadd": z3.fpAdd,
    "fsub": z3.fpSub,
    "fmul": z3.fpMul,
    "fdiv": z3.fpDiv,
    "fma": z3.fpFMA,
    "fsqrt": z3.fpSqrt,
}
_ROUNDINGS = {"down": z3.RTN, "up": z3.RTP, "zero": z3.RTZ, "nearest": z3.RNE}
_FLOAT_TESTS: dict[str, Callable[..., Any]] = {
    "fless": z3.fpLT,
    "fequal": z3.fpEQ,
    "same": lambda a, b, context: a == b,
    "is_nan": z3.fpIsNaN,
    "is_negative": z3.fpIsNegative,
    "is_finite": lambda a, context: z3.Not(z3.Or(z3.fpIsNaN(a, context), z3.fpIsInf(a, context))),
}


class BitVectors:
    def __init__(self, context: Any) -> None:
        self.context = context
        self.facts: list[Any] = []  # What a query must assume about the symbols made here.
        self._known: dict[tuple[Term, object], Any] = {}

    def truth(self, number: Number) -> Any:
        """Translate a number that is 0 or 1."""
        if not isinstance(number, Term):
            return z3.BoolVal(bool(number), self.context)
        if (number, None) not in self._known:
            self._known[number, None] = self._truth(number)
        return self._known[number, None]

    def bits(self, number: Number, count: int) -> Any:
        """Return the lowest `count` bits of a number's two's complement."""
        if not isinstance(number, Term):
            return z3.BitVecVal(number % (1 << count), count, self.context)
        if (number, count) not in self._known:
            own, is_signed = width(number)
            if count > own:
                extend = z3.SignExt if is_signed else z3.ZeroExt
                result = extend(count - own, self.bits(number, own))
            else:
                result = self._bits(number, count)
                result = z3.Extract(count - 1, 0, result) if result.size() > count else result
            self._known[number, count] = result
        return self._known[number, count]

    def value(self, model: Any, variable: Term) -> int:
        return int(model.eval(self.bits(variable, width(variable)[0]), True).as_long())

    def _truth(self, term: Term) -> Any:
        kind, args = term.kind, term.args
        if kind in ("less", "equal"):
            count, is_signed = width(*args)
            a, b = [self.bits(arg, count) for arg in args]
            return a == b if kind == "equal" else a < b if is_signed else z3.ULT(a, b)
        if kind in _FLOAT_TESTS:
            operands = [self._float(arg, term.detail[1]) for arg in args]
            return _FLOAT_TESTS[kind](*operands, self.context)
        if all(set(bounds(arg)) <= {0, 1} for arg in args):
            if kind in _CONNECTIVES:
                return _CONNECTIVES[kind](*map(self.truth, args))
            if kind == "choose":
                return z3.If(*map(self.truth, args))
        return self.bits(term, 1) == 1

    def _bits(self, term: Term, count: int) -> Any:
        """The result may have more bits than were asked for."""
        kind, args = term.kind, term.args
        if kind == "variable":
            return z3.BitVec(*term.detail, self.context)
        if kind in _MODULAR:
            return _MODULAR[kind](*[self.bits(arg, count) for arg in args])
        if kind in ("wrap", "signed"):
            return self.bits(args[0], count)
        if kind == "choose":
            return z3.If(self.truth(args[0]), self.bits(args[1], count), self.bits(args[2], count))
        if kind in ("less", "equal") or kind in _FLOAT_TESTS:
            return z3.If(self.truth(term), self.bits(1, 1), self.bits(0, 1))
        if kind in ("shl", "shr"):
            own, is_signed = width(args[0])
            count = max(count, width(args[1])[0], own if kind == "shr" else 0)
            a, b = [self.bits(arg, count) for arg in args]
            return a << b if kind == "shl" else a >> b if is_signed else z3.LShR(a, b)
        if kind in ("div", "mod"):
            a, b = [self.bits(arg, width(*args)[0]) for arg in args]
            return z3.UDiv(a, b) if kind == "div" else z3.URem(a, b)
        if kind in ("length", "count"):
            return self._count_bits(kind, self.bits(args[0], width(args[0])[0]), count)
        return self._to_int(term) if kind == "to_int" else self._pattern(term)

    def _count_bits(self, kind: str, operand: Any, count: int) -> Any:
        each = [z3.Extract(n, n, operand) for n in range(operand.size())]
        if kind == "length":
            length = self.bits(0, count)
            for n, bit in enumerate(each):
                length = z3.If(bit == 1, self.bits(n + 1, count), length)
            return length
        while len(each) > 1:
            each += [self.bits(0, each[0].size())] * (len(each) % 2)
            pairs = zip(each[::2], each[1::2], strict=True)
            each = [z3.ZeroExt(1, a) + z3.ZeroExt(1, b) for a, b in pairs]
        return z3.ZeroExt(count, each[0])

    def _sort(self, type: Type) -> Any:
        precision = floats.precision(type)
        return z3.FPSort(type.bits - precision - (type is F80), precision, self.context)

    def _float(self, number: Number, type: Type) -> Any:
        """Read a pattern as a float, without going through the bits where that can be avoided."""
        context, sort = self.context, self._sort(type)
        if isinstance(number, Term):
            kind, args = number.kind, number.args
            if isinstance(number.detail, tuple) and number.detail[0] is type:
                return self._operation(number)
            if kind == "xor" and bounds(args[1]) == bounds(floats.sign_bit(type)):
                return z3.fpNeg(self._float(args[0], type), context)
            if kind == "and" and bounds(args[1]) == bounds(~floats.sign_bit(type)):
                return z3.fpAbs(self._float(args[0], type), context)
        return self._from_pattern(self.bits(number, type.bits), type, sort)

    def _from_pattern(self, pattern: Any, type: Type, sort: Any) -> Any:
        if type is F80:
            pattern = z3.Concat(z3.Extract(79, 64, pattern), z3.Extract(62, 0, pattern))
        return z3.fpBVToFP(pattern, sort, self.context)

    def _operation(self, term: Term) -> Any:
        context, (type, source) = self.context, term.detail
        nearest, sort = z3.RNE(context), self._sort(type)
        if term.kind == "from_int":
            count = width(term.args[0], -1)[0] + 1
            return z3.fpSignedToFP(nearest, self.bits(term.args[0], count), sort, context)
        operands = [self._float(arg, source) for arg in term.args]
        if term.kind == "convert":
            return z3.fpFPToFP(nearest, operands[0], sort, context)
        if term.kind in _ROUNDINGS:
            return z3.fpRoundToIntegral(_ROUNDINGS[term.kind](context), operands[0], context)
        return _ARITHMETIC[term.kind](nearest, *operands, context)

    def _pattern(self, term: Term) -> Any:
        """Name the bits of a result. If that is a NaN, they may be those of any NaN."""
        type = term.detail[0]
        if (term, "pattern") not in self._known:
            pattern = z3.BitVec(f"pattern {len(self.facts)}", type.bits, self.context)
            self._known[term, "pattern"] = pattern
            read = self._from_pattern(pattern, type, self._sort(type))
            self.facts.append(read == self._operation(term))
            if type is F80:
                has_one = z3.Extract(63, 63, pattern) == 1
                self.facts.append(has_one == (z3.Extract(78, 64, pattern) != 0))
        return self._known[term, "pattern"]

    def _to_int(self, term: Term) -> Any:
        context, type, count = self.context, term.detail[1], width(term)[0]
        number = self._float(term.args[0], type)
        huge = self._float(floats.from_int(type, 1 << HUGE_BITS), type)
        whole = z3.fpToSBV(z3.RTZ(context), number, z3.BitVecSort(count, context), context)
        low, high = self.bits(term.low, count), self.bits(term.high, count)
        limit = z3.If(z3.fpIsNegative(number, context), low, high)
        return z3.If(z3.fpLT(z3.fpAbs(number, context), huge, context), whole, limit)
