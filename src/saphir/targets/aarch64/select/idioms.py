"""The sequences that rules name but cannot spell: chains of comparisons, and bit-field inserts."""

from __future__ import annotations

from saphir.analysis.bits import possible_ones
from saphir.codegen.legalize.overflow import take_arithmetic
from saphir.codegen.select import NONE
from saphir.ir import ops
from saphir.ir.graph import TRUE, Value, const
from saphir.ir.types import F64, I32
from saphir.targets.aarch64 import pseudo
from saphir.targets.aarch64.fields import NEGATED
from saphir.targets.aarch64.immediates import is_run
from saphir.targets.aarch64.select import branches_generated, conditions_generated
from saphir.targets.aarch64.select.operands import ZERO, Immediate, Operand, Operands

__all__ = ["Idioms", "Immediate"]

_LONGEST_CHAIN = 4

# For each comparison: its condition, and that with the operands swapped.
_CONDITIONS = {
    **{ops.EQ: ("eq", "eq"), ops.SLT: ("lt", "gt"), ops.ULT: ("lo", "hi")},
    **{ops.NE: ("ne", "ne"), ops.SLE: ("le", "ge"), ops.ULE: ("ls", "hs")},
    **{ops.FEQ: ("eq", "eq"), ops.FLT: ("mi", "gt"), ops.FNE: ("ne", "ne"), ops.FLE: ("ls", "ge")},
}
# The flags N, Z, C and V under which a condition holds. It holds with none set, if it is not here.
_FLAGS = {"eq": 4, "hs": 2, "mi": 8, "hi": 2, "lt": 8, "le": 4}


class Idioms(Operands):
    def zero(self) -> int:
        return ZERO

    def takes_code(self, extension: Value) -> bool:
        """Would folding this extension save an instruction?"""
        is_free = extension.op is ops.ZEXT and self.is_zero_extended(extension.args[0])
        return self.is_local(extension) and not is_free

    def in_float_register(self, value: Value) -> int:
        return self.emit("FMOV32_IN" if value.type is I32 else "FMOV64_IN", F64, [self.use(value)])

    # Conditions.

    def is_flag(self, value: Value) -> bool:
        """Is this i1 computed by setting the flags, here and for one user?"""
        return self.dies(value) and (value.op in _CONDITIONS or self.is_chain(value))

    def is_chain(self, value: Value, length: int = _LONGEST_CHAIN) -> bool:
        """Is this a conjunction or disjunction that conditional comparisons can compute?"""
        if (value.op is not ops.AND and value.op is not ops.OR) or not self.is_local(value):
            return False
        rest, last = _split_chain(value)
        if last.op not in _CONDITIONS or length < 2:
            return False
        return rest.op in _CONDITIONS or (rest.has_one_use() and self.is_chain(rest, length - 1))

    def condition(self, value: Value) -> str:
        """Set the flags from an i1, and return the condition under which it is true."""
        negate = False
        while value.op is ops.XOR and value.args[1] is TRUE:
            value, negate = value.args[0], not negate
        matcher = conditions_generated.MATCHERS.get(value.op)
        if matcher is not None:
            holds = matcher(value, self)
            assert holds is not None
        elif value.op in ops.CHECKED:
            holds = self._overflows(value)
        elif self.is_chain(value):
            holds = self._chain(value)
        else:
            self.emit("TST32", I32, [self.use(value), Immediate(1)])
            holds = "ne"
        return NEGATED[holds] if negate else holds

    def contrary(self, value: Value) -> str:
        return NEGATED[self.condition(value)]

    def _overflows(self, test: Value) -> str:
        """Do the arithmetic, which also serves whatever needs its result."""
        (op, signed), (a, b) = ops.CHECKED[test.op], test.args
        arithmetic = take_arithmetic(test, self.root)
        result = NONE if arithmetic is None else self.use(arithmetic)
        second = self.immediate(b) if b.op is ops.CONST and self.is_small(b) else self.use(b)
        self.emit("ADDSn" if op is ops.ADD else "SUBSn", a.type, [self.use(a), second], result)
        return "vs" if signed else "hs" if op is ops.ADD else "lo"

    def with_carry(self, name: str, a: Value, b: Value, carry: Value) -> int:
        operands: list[Operand] = [self.rz(a), self.rz(b)]
        self._overflows(carry)
        return self.emit(name.upper() + "n", a.type, operands, self.result)

    def only_carry(self, name: str, a: Value, carry: Value) -> int:
        return self.with_carry(name, a, const(a.type, 0), carry)

    def _chain(self, value: Value) -> str:
        """The last comparison is made only if the others leave the answer open."""
        rest, last = _split_chain(value)
        (left, right), type = last.args, last.args[0].type
        swaps = left.op is ops.CONST
        if swaps:
            left, right = right, left
        holds, stem = _CONDITIONS[last.op][swaps], "FCCMPn" if type.is_float else "CCMPn"
        second: Operand
        if right.op is ops.CONST and not type.is_float and abs(type.signed(right.aux)) < 32:
            number = type.signed(right.aux)
            second, stem = Immediate(abs(number)), "CCMNn" if number < 0 else stem
        else:
            second = self.use(right)
        first, earlier = self.use(left), self.condition(rest)
        is_open, answer = (
            (earlier, NEGATED[holds]) if value.op is ops.AND else (NEGATED[earlier], holds)
        )
        self.emit(stem, type, [first, second, Immediate(_FLAGS.get(answer, 0)), is_open])
        return holds

    def branch(self, value: Value) -> None:
        for edge in self.block.succs:
            self.link(edge)
        test = value.args[0]
        matcher = branches_generated.MATCHERS.get(test.op)
        if matcher is not None and matcher(test, self) is not None:
            return
        negated = test.op is ops.XOR and test.args[1] is TRUE
        bit = test.args[0] if negated else test
        if bit.op in _CONDITIONS or bit.op in ops.CHECKED or self.is_chain(bit):
            self.append(pseudo.BRANCH, [], [], None, (f"b{self.condition(test)}_l",))
        else:
            self.jump_on_bit("tbz" if negated else "tbnz", bit, 0)

    # Bit-fields.

    def fills_field(self, kept: Value, value: Value) -> bool:
        """Does a value lie within the one run of bits that a mask clears?"""
        field = ~kept.aux & kept.type.mask
        return is_run(field) and _field_source(value, field) is not None

    def insert_field(self, word: Value, kept: Value, value: Value) -> int:
        field = ~kept.aux & kept.type.mask
        source = _field_source(value, field)
        assert source is not None
        place = [Immediate((field & -field).bit_length() - 1), Immediate(field.bit_count())]
        return self.emit("BFIn", kept.type, [self.own(word), self.use(source), *place], self.result)


def _split_chain(value: Value) -> tuple[Value, Value]:
    first, second = value.args
    return (first, second) if second.op in _CONDITIONS else (second, first)


def _field_source(value: Value, field: int) -> Value | None:
    """Return what has in its low bits all that a value has, which must be in `field`."""
    if value.op is ops.CONST or possible_ones(value) & ~field:
        return None
    start = (field & -field).bit_length() - 1
    value = _unmasked(value, field)
    if not start:
        return value
    is_shifted = value.op is ops.SHL and value.args[1].op is ops.CONST
    if not is_shifted or value.args[1].aux != start:
        return None
    return _unmasked(value.args[0], field >> start)


def _unmasked(value: Value, needed: int) -> Value:
    is_masked = value.op is ops.AND and value.args[1].op is ops.CONST
    return value.args[0] if is_masked and value.args[1].aux & needed == needed else value
