"""Emits IR, and works out at once what is constant.

This is no optimizer. Types depend on constants, as in `x ** 2` or `shape[axis]`, so those must be
known while translating. And Python checks nearly every operation. Knowing that lengths and counters
are small and not negative, and what this path has already computed, spares the passes most of that.
"""

from __future__ import annotations

from saphir.frontend.python.values import HIGHEST, LOWEST, word
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import FALSE, TRUE, Block, Value, const
from saphir.ir.ops import Op
from saphir.ir.semantics import Undefined, evaluate
from saphir.ir.types import I1, I64, Type

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

LONGEST = 1 << 56  # No array, list or axis has more elements.
ZERO = word(0)
ONE = word(1)

_ZERO_IS_NEUTRAL = (ops.ADD, ops.SUB, ops.OR, ops.XOR, ops.SHL, ops.ASHR, ops.LSHR, ops.PTRADD)


class Emitter(Builder):
    __slots__ = ("_bounds", "computed")

    def __init__(self, block: Block) -> None:
        super().__init__(block)
        # What the path so far has computed, by opcode and operands.
        self.computed: dict[tuple[object, ...], Value] = {}
        self._bounds: dict[Value, tuple[int, int]] = {}

    def pure(self, op: Op, type: Type, *args: Value, flags: int = 0) -> Value:
        if all(arg.op is ops.CONST for arg in args):
            try:
                return const(type, evaluate(op, type, args[-1].type, [a.aux for a in args], flags))
            except Undefined:  # A check ahead of it keeps it from running.
                pass
        key = (op, type, flags, *args)
        value = self.computed.get(key)
        if value is None:
            value = self.computed[key] = self.emit(op, type, list(args), None, flags)
            if type is I64:
                self._derive_bounds(value)
        return value

    def op(self, op: Op, left: Value, right: Value, flags: int = 0) -> Value:
        if op.commutative and left.op is ops.CONST:
            left, right = right, left
        if right.op is ops.CONST and not left.type.is_float:
            number = right.aux
            if number == 0 and op in _ZERO_IS_NEUTRAL:
                return left
            if op is ops.MUL and number in (0, 1):
                return left if number else right
            if op is ops.AND and number in (0, right.type.mask):
                return left if number else right
            if op is ops.OR and number == right.type.mask:
                return right
        if (op is ops.SMIN or op is ops.SMAX) and left.type is I64:
            for small, large in ((left, right), (right, left)):
                if small is large or self.bounds(small)[1] <= self.bounds(large)[0]:
                    return small if op is ops.SMIN else large
        return self.pure(op, left.type, left, right, flags=flags)

    # Arithmetic on indices and sizes, which is known not to overflow.

    def add(self, left: Value, right: Value) -> Value:
        return self.op(ops.ADD, left, right, ops.NSW)

    def sub(self, left: Value, right: Value) -> Value:
        return ZERO if left is right else self.op(ops.SUB, left, right, ops.NSW)

    def mul(self, left: Value, right: Value) -> Value:
        return self.op(ops.MUL, left, right, ops.NSW)

    def at(self, address: Value, offset: Value | int) -> Value:
        return self.op(ops.PTRADD, address, word(offset) if isinstance(offset, int) else offset)

    def test(self, op: Op, left: Value, right: Value) -> Value:
        if left is right and op.shape == "int_compare":
            return TRUE if op in (ops.EQ, ops.SLE, ops.ULE) else FALSE
        if left.type is I64 and op.shape == "int_compare":
            (a, b), (c, d) = self.bounds(left), self.bounds(right)
            if op is ops.EQ or op is ops.NE:
                if b < c or d < a:
                    return FALSE if op is ops.EQ else TRUE
            elif op is ops.SLT or op is ops.SLE or min(a, c) >= 0:
                strict = op is ops.SLT or op is ops.ULT
                if b + strict <= c or a + strict > d:
                    return TRUE if b + strict <= c else FALSE
        return self.pure(op, I1, left, right)

    def pick(self, condition: Value, if_true: Value, if_false: Value) -> Value:
        if condition.op is ops.CONST or if_true is if_false:
            return if_true if condition is TRUE else if_false
        return self.pure(ops.SELECT, if_true.type, condition, if_true, if_false)

    def opposite(self, condition: Value) -> Value:
        return self.op(ops.XOR, condition, TRUE)

    def all_of(self, conditions: Iterable[Value]) -> Value:
        result = TRUE
        for condition in conditions:
            result = self.op(ops.AND, result, condition)
        return result

    def any_of(self, conditions: Iterable[Value]) -> Value:
        result = FALSE
        for condition in conditions:
            result = self.op(ops.OR, result, condition)
        return result

    def resized(self, value: Value, type: Type, signed: bool) -> Value:
        if value.type is type:
            return value
        widen = ops.SEXT if signed else ops.ZEXT
        return self.pure(widen if type.bits > value.type.bits else ops.TRUNC, type, value)

    def bounds(self, value: Value) -> tuple[int, int]:
        """Return the least and the most that an integer can be, read as signed."""
        type = value.type
        if value.op is ops.CONST:
            return type.signed(value.aux), type.signed(value.aux)
        return self._bounds.get(value) or (-(type.mask >> 1) - 1, type.mask >> 1)

    def declare_bounds(self, value: Value, low: int, high: int) -> Value:
        """Record what holds for a new i64 wherever it exists."""
        self._bounds[value] = max(low, LOWEST), min(high, HIGHEST)
        return value

    def bounded(self, value: Value, low: int, high: int) -> Value:
        """Return an i64 that this path has checked, under a name that carries its bounds."""
        least, most = self.bounds(value)
        if value.op is ops.CONST or (low <= least and most <= high):
            return value
        key = ("bounded", value, low, high)
        if key not in self.computed:
            copy = self.computed[key] = self.emit(ops.ADD, I64, [value, ZERO])
            self.declare_bounds(copy, max(low, least), min(high, most))
        return self.computed[key]

    def exact_bounds(self, op: Op, left: Value, right: Value) -> tuple[int, int]:
        """Return the bounds of a sum, difference or product, as if it could not overflow."""
        (a, b), (c, d) = self.bounds(left), self.bounds(right)
        if op is ops.MUL:
            return min(a * c, a * d, b * c, b * d), max(a * c, a * d, b * c, b * d)
        return (a + c, b + d) if op is ops.ADD else (a - d, b - c)

    def _derive_bounds(self, value: Value) -> None:
        op, args = value.op, value.args
        if op is ops.ADD or op is ops.SUB or op is ops.MUL:
            low, high = self.exact_bounds(op, args[0], args[1])
            if value.flags & ops.NSW or (low >= LOWEST and high <= HIGHEST):
                self.declare_bounds(value, low, high)
        elif op is ops.ZEXT:
            self.declare_bounds(value, 0, args[0].type.mask)
        elif op is ops.SEXT:
            self.declare_bounds(value, *self.bounds(args[0]))
        elif len(args) > 1 and args[-1].type is I64:
            (a, b), (c, d) = self.bounds(args[-2]), self.bounds(args[-1])
            if op is ops.SELECT:
                self.declare_bounds(value, min(a, c), max(b, d))
            elif op is ops.SMIN or op is ops.SMAX:
                choose = min if op is ops.SMIN else max
                self.declare_bounds(value, choose(a, c), choose(b, d))
            elif op is ops.AND and max(a, c) >= 0:
                self.declare_bounds(value, 0, b if c < 0 else d if a < 0 else min(b, d))
            elif (op is ops.OR or op is ops.XOR) and min(a, c) >= 0:
                self.declare_bounds(value, 0, (1 << max(b, d).bit_length()) - 1)
            elif op is ops.ASHR and 0 <= c == d < 64:
                self.declare_bounds(value, a >> c, b >> c)
            elif op is ops.UDIV and min(a, c) >= 0:
                self.declare_bounds(value, 0, b // max(c, 1))
            elif op is ops.UREM and c >= 0:
                self.declare_bounds(value, 0, max(d - 1, 0))
