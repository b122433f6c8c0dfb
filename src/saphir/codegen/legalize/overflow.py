"""Tests of overflow: in terms of other operations, and next to the arithmetic that they test."""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Value, const
from saphir.ir.types import I32

_MOST_USERS = 32  # Of an operand, in the search for the arithmetic.
_FARTHEST = 16  # How many instructions the arithmetic may sink past.


def widen(at: Builder, test: Value) -> Value:
    """For 8 and 16 bits, whose exact result fits in 32."""
    op, signed = ops.CHECKED[test.op]
    exact = at.emit(op, I32, [at.resize(arg, I32, signed) for arg in test.args])
    wrapped = at.resize(at.resize(exact, test.args[0].type, signed), I32, signed)
    return at.compare(ops.NE, exact, wrapped)


def compute(at: Builder, test: Value) -> Value:
    """For a target without flags, and for integers wider than a register."""
    (op, signed), (a, b) = ops.CHECKED[test.op], test.args
    zero, result = const(a.type, 0), at.binary(op, a, b)
    if op is ops.MUL:
        high = at.binary(ops.SMULH if signed else ops.UMULH, a, b)
        sign = at.binary_const(ops.ASHR, result, a.type.bits - 1) if signed else zero
        return at.compare(ops.NE, high, sign)
    if not signed:
        return at.compare(ops.ULT, result, a) if op is ops.ADD else at.compare(ops.ULT, a, b)
    signs = at.binary(ops.XOR, a, result), at.binary(ops.XOR, b, result if op is ops.ADD else a)
    return at.compare(ops.SLT, at.binary(ops.AND, *signs), zero)


def arithmetic_of(value: Value) -> Value | None:
    """Find the wrapped result that one instruction yields along with a test or a high half."""
    op = ops.CHECKED[value.op][0] if value.op in ops.CHECKED else ops.MUL
    a, b = value.args
    wanted = [(op, [a, b]), (op, [b, a])][: 1 + op.commutative]
    if op is ops.MUL and b.op is ops.CONST and b.aux.bit_count() == 1:
        wanted.append((ops.SHL, [a, const(a.type, b.aux.bit_length() - 1)]))
    elif op is ops.ADD and a is b:
        wanted.append((ops.SHL, [a, const(a.type, 1)]))
    elif op is ops.SUB and b.op is ops.CONST:
        wanted.append((ops.ADD, [a, const(a.type, -b.aux)]))
    scarce = a if b.id < 0 or (a.id >= 0 and len(a.uses) < len(b.uses)) else b
    for user in scarce.uses if len(scarce.uses) <= _MOST_USERS else ():
        if isinstance(user, Value) and user.block is not None and (user.op, user.args) in wanted:
            return user
    return None


def lift_arithmetic(analyses: Analyses, values: list[Value]) -> None:
    """Bring back the arithmetic of these tests and high halves, where it has sunk below them."""
    for value in values:
        arithmetic = arithmetic_of(value) if value.block is not None and value.uses else None
        if arithmetic is None:
            continue
        assert value.block is not None
        assert arithmetic.block is not None
        if arithmetic.block is value.block:
            is_below = arithmetic in _following(value)
        else:
            is_below = analyses.dominators().dominates(value.block, arithmetic.block)
        if is_below:
            arithmetic.unlink()
            arithmetic.speculate()
            value.block.insert(arithmetic, value)


def _following(value: Value) -> list[Value]:
    found: list[Value] = []
    while value.next is not None and len(found) < _FARTHEST:
        value = value.next
        found.append(value)
    return found


def take_arithmetic(value: Value, root: Value) -> Value | None:
    """In selection, take the arithmetic out of its block if the code of `root` can define it."""
    arithmetic = arithmetic_of(value)
    between = root.prev
    for _ in range(_FARTHEST):
        if arithmetic is None or between is None or arithmetic in between.args:
            break
        if between is arithmetic:
            arithmetic.unlink()
            return arithmetic
        between = between.prev
    return None
