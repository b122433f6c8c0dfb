"""The sequences that rules name but cannot spell: those with flags, fixed registers or loops."""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.codegen.legalize.overflow import take_arithmetic
from saphir.codegen.machine import FREE, Constraint
from saphir.codegen.select import NONE
from saphir.ir import ops
from saphir.ir.graph import TRUE, Value, const
from saphir.ir.module import Function
from saphir.ir.types import F80, I8, I32, I64
from saphir.targets.x86_64.instructions import FORMS, NEGATED
from saphir.targets.x86_64.registers import RAX, RCX, RDX
from saphir.targets.x86_64.select import conditions_generated
from saphir.targets.x86_64.select.operands import Immediate, Memory
from saphir.targets.x86_64.select.x87 import X87

__all__ = ["Idioms", "Immediate"]

_FLOAT_PREDICATES = {ops.FEQ: 0, ops.FLT: 1, ops.FLE: 2, ops.FNE: 4}

_COUNT_IN_CL = Constraint(uses=(FREE, RCX))
_SIGN_EXTEND = Constraint(uses=(RAX,), defs=(RDX,))
_MULTIPLY = Constraint(uses=(FREE, RAX), defs=(RAX, RDX))
DIVIDE = Constraint(uses=(FREE, RAX, RDX), defs=(RAX, RDX))


class Idioms(X87):
    def __init__(self, function: Function, analyses: Analyses) -> None:
        super().__init__(function, analyses)
        # By division: the register in which a later instruction expects its remainder.
        self._remainders: dict[Value, int] = {}

    def number(self, pattern: int) -> int:
        """Return a register that holds a constant of the root's type."""
        return self.use(const(self.root.type, pattern))

    def in_register(self, value: Value) -> bool:
        """Is this neither a constant nor something that is better folded into an operand?"""
        foldable = value.op is ops.PTRADD and self.dies(value)
        return not (foldable or self.is_constant(value) or self.in_memory(value))

    def survives(self, value: Value) -> bool:
        return not self.dies(value)

    def load_result(self, memory: Memory) -> int:
        return self.load(self.root.type, memory, self.result)

    # Conditions.

    def condition(self, value: Value) -> str:
        """Set the flags from an i1, and return the condition under which it is true."""
        negate = False
        while value.op is ops.XOR and value.args[1] is TRUE:
            value, negate = value.args[0], not negate
        matcher = conditions_generated.MATCHERS.get(value.op)
        holds: str | None = "ne"
        if value.op in ops.CHECKED:
            holds = self._overflows(value)
        elif value.op is ops.OR and _halves_compared(value):
            holds = self._compare_pairs(value)
        elif matcher is None:
            register = self.use(value)
            self.emit("TEST8", I8, [register, register])
        elif value.args[0].type is F80:
            holds = self.compare_x87(value)
        else:
            holds = matcher(value, self)
        assert holds is not None
        return NEGATED[holds] if negate else holds

    def _overflows(self, test: Value) -> str:
        """Do the arithmetic, which also serves whatever needs its result."""
        (op, signed), (a, b) = ops.CHECKED[test.op], test.args
        arithmetic, type = take_arithmetic(test, self.root), a.type
        result = self.new_register(type) if arithmetic is None else self.use(arithmetic)
        if op is ops.MUL and not signed:
            defs, uses = [result, self.new_register(type)], [self.use(a), self.own(b)]
            self.append(FORMS[f"mul{type.bits}_r"], defs, uses, _MULTIPLY)
        elif op is ops.SUB and arithmetic is None:
            self.emit("CMPn", type, [self.use(a), self.ri(b)])
        else:
            stem = "IMULn" if op is ops.MUL else "ADDn" if op is ops.ADD else "SUBn"
            self.emit(stem, type, [self.own(a), self.ri(b)], result)
        return "o" if signed else "b"

    def with_carry(self, name: str, a: Value, b: Value, carry: Value) -> int:
        operands: list[int | Immediate | Memory] = [self.own(a), self.rmi(b)]
        self._overflows(carry)
        return self.emit(name.upper() + "n", a.type, operands, self.result)

    def only_carry(self, name: str, a: Value, carry: Value) -> int:
        return self.with_carry(name, a, const(a.type, 0), carry)

    def compares_pairs(self, either: Value) -> bool:
        return bool(_halves_compared(either))

    def _compare_pairs(self, either: Value) -> str:
        """Subtract one pair from the other, for the flags."""
        high, low = _halves_compared(either)
        is_strict, order = low.op is ops.ULT, 1 if low.op is ops.ULT else -1
        (a, b), (a_high, b_high) = low.args[::order], high.args[::order]
        operands: list[int | Immediate | Memory] = [self.own(a_high), self.ri(b_high)]
        self.emit("CMP64", I64, [self.use(a), self.ri(b)])
        self.emit("SBB64", I64, operands)
        holds = "l" if high.op is ops.SLT else "b"
        return holds if is_strict else NEGATED[holds]

    def materialize(self, compare: Value) -> int:
        """Clear a register ahead of the comparison, since `setcc` writes only its lowest byte."""
        equality = compare.op is ops.FEQ or compare.op is ops.FNE
        zeros = [self.emit("MOV32", I32, [Immediate(0)]) for _ in range(1 + equality)]
        conditions = self.condition(compare).split("_")
        if len(conditions) == 1:
            self.append(FORMS[f"set{conditions[0]}_into_r"], [self.result], zeros[:1])
            return self.result
        first, combine, second = conditions
        halves: list[int | Immediate | Memory] = []
        for name, zero in zip((first, second), zeros, strict=True):
            half = self.new_register(I32)
            self.append(FORMS[f"set{name}_into_r"], [half], [zero])
            halves.append(half)
        return self.emit(f"{combine.upper()}32", I32, halves, self.result)

    def conditional_move(self, condition: Value, if_true: Value, if_false: Value) -> int:
        # The instruction overwrites one of the two, so let that be one that is not needed again.
        swap = not self.dies(if_false) and (self.dies(if_true) or if_true.op is ops.CONST)
        if self._is_replaced(if_true) != self._is_replaced(if_false):
            swap = self._is_replaced(if_true)
        elif _only_feeds(if_true, if_false) or _only_feeds(if_false, if_true):
            swap = _only_feeds(if_true, if_false)
        moved, kept = (if_false, if_true) if swap else (if_true, if_false)
        source, target = self.use(moved), self.own(kept)
        holds = self.condition(condition)
        if swap:
            holds = NEGATED[holds]
        if holds == "e_and_np":
            source, target, holds = target, source, "ne_or_p"
        type = self.root.type
        if holds == "ne_or_p":
            target, holds = self.emit("CMOVPn", type, [target, source]), "ne"
        return self.emit(f"CMOV{holds.upper()}n", type, [target, source], self.result)

    def _is_replaced(self, value: Value) -> bool:
        """Is this a parameter whose next value the root computes?"""
        return value.op is ops.PARAM and any(
            edge.target is value.block and edge.args[value.aux] is self.root
            for edge in self.block.succs[:2]
        )

    def float_mask(self, compare: Value) -> int:
        a, b = compare.args
        predicate = Immediate(_FLOAT_PREDICATES[compare.op])
        return self.emit("CMPf", a.type, [self.use(a), self.rm(b), predicate])

    def blend(self, mask: int, if_true: Value, if_false: Value) -> int:
        type, a, b = if_true.type, self.use(if_true), self.use(if_false)
        if self.avx:
            return self.emit("VBLENDVp128", type, [b, a, mask], self.result)
        chosen = self.emit("ANDPS", type, [a, mask])
        return self.emit("ORPS", type, [chosen, self.emit("ANDNPS", type, [mask, b])], self.result)

    # Instructions with fixed registers.

    def shift_by_cl(self, name: str, value: Value, count: Value) -> int:
        uses = [self.own(value), self.count(count)]
        self.append(FORMS[f"{name}{value.type.bits}_r"], [self.result], uses, _COUNT_IN_CL)
        return self.result

    def multiply_high(self, name: str, a: Value, b: Value) -> int:
        """The operand in rax is lost, which matters least for a constant."""
        if not self.is_constant(b) and a.block is self.block and b.block is not self.block:
            a, b = b, a
        low = take_arithmetic(self.root, self.root)
        defs = [self.new_register(I64) if low is None else self.use(low), self.result]
        self.append(FORMS[name], defs, [self.use(a), self.own(b)], _MULTIPLY)
        return self.result

    def can_share(self, quotient: Value) -> bool:
        return quotient.block is self.block and quotient not in self._remainders

    def remainder(self, quotient: Value) -> int:
        """Leave the root to a division further up, which computes the remainder anyway."""
        self.use(quotient)
        self._remainders[quotient] = self.result
        return self.result

    def divide(self, dividend: Value, divisor: Value) -> int:
        root, type = self.root, dividend.type
        other = self._remainders.pop(root, NONE)
        low, signed = self.use(dividend), root.op is ops.SDIV or root.op is ops.SREM
        if signed:
            high = self.new_register(type)
            self.append(FORMS["cdq" if type is I32 else "cqo"], [high], [low], _SIGN_EXTEND)
        else:
            high = self.own(const(I32, 0))
        defs = [self.result, self.new_register(type) if other == NONE else other]
        if root.op is ops.SREM or root.op is ops.UREM:
            defs.reverse()
        row = FORMS[f"{'idiv' if signed else 'div'}{type.bits}_r"]
        self.append(row, defs, [self.use(divisor), low, high], DIVIDE)
        return self.result


def _halves_compared(either: Value) -> list[Value]:
    """Match `a1 < b1 or (a1 == b1 and a0 < b0)`, and return the first and last comparisons."""
    for high, tie in (either.args, either.args[::-1]):
        if high.op in (ops.SLT, ops.ULT) and tie.op is ops.AND and high.args[0].type is I64:
            for equal, low in (tie.args, tie.args[::-1]):
                is_tie = equal.op is ops.EQ and equal.args in (high.args, high.args[::-1])
                if is_tie and low.op in (ops.ULT, ops.ULE) and low.args[0].type is I64:
                    return [high, low]
    return []


def _only_feeds(value: Value, other: Value) -> bool:
    """Is one choice of a select otherwise used only to compute the other, as `x` in `x ^ 1`?"""
    return len(value.uses) == 2 and other in value.uses and value.block is other.block
