"""Symbolic integers and pointers, in the form constant + Σ coefficient × term.

Arithmetic is modulo the width, as in the IR. A term is a value of the function, or an `Operation`
on other sums that is not linear. Equal sums compare equal, and their difference is a constant.

A pointer is a sum that starts from one pointer. The difference of two is an i64, and only
`advanced` may add that to a pointer, since it could cancel or repeat the one that it started from.
"""

from __future__ import annotations

from saphir.analysis.bits import possible_ones
from saphir.ir import ops
from saphir.ir.graph import Value
from saphir.ir.ops import Op
from saphir.ir.semantics import evaluate
from saphir.ir.types import I64, Type


class Sum:
    """Never changed once made. The constant and the coefficients are signed."""

    __slots__ = ("constant", "size", "terms", "type")

    def __init__(self, type: Type, terms: dict[Value | Operation, int], constant: int) -> None:
        self.type = type
        self.terms = terms
        self.constant = type.signed(constant & type.mask)
        self.size = 0  # The number of terms at any depth. Whoever builds sums keeps it small.
        for term in terms:
            self.size += term.size if isinstance(term, Operation) else 1

    def plus(self, other: Sum, factor: int = 1) -> Sum:
        """Return self + factor × other."""
        type = I64 if other.type.is_pointer else self.type
        terms = self.terms.copy()
        for term, coefficient in other.terms.items():
            total = type.signed(terms.get(term, 0) + coefficient * factor & type.mask)
            if total:
                terms[term] = total
            else:
                terms.pop(term, None)
        return Sum(type, terms, self.constant + other.constant * factor)

    def minus(self, other: Sum) -> Sum:
        return self.plus(other, -1)

    def advanced(self, distance: Sum) -> Sum:
        """Add, keeping a pointer's origin: p + (q - p) may reach bytes that `restrict` denies q."""
        shared = [term for term in self.terms if term in distance.terms]
        if self.type.is_pointer and any(term.type.is_pointer for term in shared):
            distance = apply(ops.ADD, I64, distance, number(I64, 0))  # This hides its terms.
        return self.plus(distance)

    def offset(self, count: int) -> Sum:
        return Sum(self.type, self.terms, self.constant + count)

    def symbolic_part(self) -> Sum:
        return Sum(self.type, self.terms, 0)

    def scaled(self, factor: int) -> Sum:
        return number(self.type, 0).plus(self, factor)

    def times(self, other: Sum) -> Sum:
        if not other.terms:
            return self.scaled(other.constant)
        if not self.terms:
            return other.scaled(self.constant)
        # Constants are multiplied out, so that (i + 1) × n and i × n differ by n.
        left, right = self.symbolic_part(), other.symbolic_part()
        product = apply(ops.MUL, self.type, left, right)
        return product.plus(left, other.constant).plus(other, self.constant)

    def converted(self, type: Type, signed: bool) -> Sum:
        """Extend or truncate an integer."""
        if type is self.type:
            return self
        if type.bits > self.type.bits:
            return apply(ops.SEXT if signed else ops.ZEXT, type, self)
        result = number(type, self.constant)
        for term, coefficient in self.terms.items():
            result = result.plus(_truncated(term, type), coefficient)
        return result

    def remember(self, value: Value) -> None:
        """Note that `value` equals this sum, so that a lone operation need not be emitted again."""
        if self.constant == 0 and len(self.terms) == 1:
            for term, coefficient in self.terms.items():
                if coefficient == 1 and isinstance(term, Operation):
                    term.value = value

    def as_value(self) -> Value | None:
        """Return the value that this sum consists of, if it is that simple."""
        if self.constant == 0 and len(self.terms) == 1:
            for term, coefficient in self.terms.items():
                if coefficient == 1 and isinstance(term, Value):
                    return term
        return None

    def as_integer(self) -> Sum:
        return Sum(I64, self.terms, self.constant) if self.type.is_pointer else self

    def is_zero(self) -> bool:
        return not self.terms and self.constant == 0

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Sum)
            and self.type is other.type
            and self.constant == other.constant
            and self.terms == other.terms
        )

    def __hash__(self) -> int:
        return hash((self.constant, frozenset(self.terms.items())))

    def __repr__(self) -> str:
        parts = [f"{term}" if n == 1 else f"{n}*{term}" for term, n in self.terms.items()]
        if self.constant or not parts:
            parts.append(str(self.constant))
        return " + ".join(parts)


class Operation:
    """An opcode that cannot trap, applied to sums. `value` computes it already, if one is known."""

    __slots__ = ("_hash", "op", "operands", "size", "type", "value")

    def __init__(self, op: Op, type: Type, operands: tuple[Sum, ...]) -> None:
        self.op = op
        self.type = type
        self.operands = operands
        self.size: int = 1 + sum([operand.size for operand in operands])
        self.value: Value | None = None
        self._hash = hash((op.index, operands))

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Operation)
            and self.op is other.op
            and self.type is other.type
            and self.operands == other.operands
        )

    def __hash__(self) -> int:
        return self._hash

    def __repr__(self) -> str:
        return f"{self.op}({', '.join([repr(operand) for operand in self.operands])})"


def number(type: Type, constant: int) -> Sum:
    return Sum(type, {}, constant)


def opaque(value: Value) -> Sum:
    """Return the sum that is this value, without looking at how it is computed."""
    if value.op is ops.CONST and value.type.is_int:
        return number(value.type, value.aux)
    return Sum(value.type, {value: 1}, 0)


def apply(op: Op, type: Type, *operands: Sum) -> Sum:
    """Return the result of an operation as a sum of one term, or folded to a constant."""
    if any(operand.terms for operand in operands):
        return Sum(type, {Operation(op, type, operands): 1}, 0)
    patterns = [operand.constant & operand.type.mask for operand in operands]
    return number(type, evaluate(op, type, operands[-1].type, patterns))


def quotient(dividend: Sum, divisor: int) -> Sum:
    """Divide without sign by a positive constant."""
    type = dividend.type
    if divisor == 1:
        return dividend
    if divisor & (divisor - 1) == 0:
        return apply(ops.LSHR, type, dividend, number(type, divisor.bit_length() - 1))
    return apply(ops.UDIV, type, dividend, number(type, divisor))


def upper_bound(sum: Sum) -> int:
    """Return a number that a sum never exceeds, without sign."""
    mask = sum.type.mask
    total = sum.constant & mask
    for term, coefficient in sum.terms.items():
        total += (coefficient & mask) * _term_bound(term)
    return min(total, mask)


def _term_bound(term: Value | Operation) -> int:
    if isinstance(term, Value):
        return possible_ones(term)
    op, first, last = term.op, term.operands[0], term.operands[-1]
    if op is ops.ZEXT or op is ops.TRUNC or op is ops.UDIV or op is ops.LSHR:
        bound = upper_bound(first)
        if first is not last and not last.terms:
            divisor = last.constant & last.type.mask
            bound = bound >> divisor if op is ops.LSHR else bound // divisor
        return min(bound, term.type.mask)
    if op is ops.UMIN:
        return min(upper_bound(first), upper_bound(last))
    if op is ops.UMAX or op is ops.SMAX or op is ops.SEXT:
        bound = max(upper_bound(first), upper_bound(last))
        if op is not ops.SEXT or bound <= first.type.mask >> 1:
            return bound
    return term.type.mask


def _truncated(term: Value | Operation, type: Type) -> Sum:
    if isinstance(term, Operation) and (term.op is ops.SEXT or term.op is ops.ZEXT):
        return term.operands[0].converted(type, term.op is ops.SEXT)
    return apply(ops.TRUNC, type, Sum(term.type, {term: 1}, 0).as_integer())
