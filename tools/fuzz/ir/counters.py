"""Random counted loops in SSA form, with any width, comparison, step and flags.

C can spell only some of them. Many calls break a flag's promise or never end, and prove nothing.
"""

from __future__ import annotations

import random

from saphir.ir import ops
from saphir.ir.graph import Value, const
from saphir.ir.module import Module
from saphir.ir.types import I8, I16, I32, I64, PTR, Type
from tools.fuzz.calls import Call
from tools.fuzz.ir.values import COMPARISONS, add_function

_TYPES = [I8, I8, I16, I32, I32, I32, I64, I64]
_FLAGS = [0, 0, 0, ops.NSW, ops.NSW, ops.NUW, ops.NSW | ops.NUW]
_OPERATIONS = [ops.ADD] * 4 + [ops.SUB, ops.MUL] * 2 + [ops.AND, ops.XOR, ops.SMAX, ops.UMIN]
_CONTENTS = random.Random(0).randbytes(1024 + 8)


class RandomCounters:
    """`f(i64 x, i64 y, i64 k, ptr p)`, where y is a few steps from x, and k is small."""

    def __init__(self, seed: int) -> None:
        rng = self._rng = random.Random(seed)
        self.module = Module("random")
        self._function, self._b = add_function(self.module, "f", (I64, I64, I64, PTR), (I64,))
        self._x, self._y, self._k, self._pointer = self._function.entry.params
        self._type = rng.choice(_TYPES)
        self._edge = rng.choice([0, 0, 1 << self._type.bits - 1, 1 << rng.choice(_TYPES).bits])
        self._step = rng.choice([1, 1, 1, 1, -1, -1, 2, 3, -2, 4, self._type.mask // 3])
        self._done = self._function.new_block()
        total = self._loop([self._k], self._x, 1)
        self._b.jump(self._done, [total])
        self._b.move_to_end(self._done)
        self._b.ret([self._done.add_param(I64)])

    def call(self) -> Call:
        rng, trips = self._rng, self._rng.choice([0, 1, 1, 2, 3, 5, 9, 18])
        x = self._edge + rng.choice([0, 1, -1, rng.randrange(-6, 7), -trips * self._step])
        y = x + trips * self._step + rng.choice([0, 0, 0, 0, 1, -1])
        return Call([_CONTENTS], [x, y, rng.randrange(4), (0, 0)])

    def _fit(self, value: Value, type: Type) -> Value:
        return self._b.resize(value, type, signed=self._rng.random() < 0.5)

    def _number(self, type: Type, given: Value, trips: int) -> Value:
        """Return what the caller has given, or a constant like it."""
        if self._rng.random() < 0.7:
            return self._fit(given, type)
        return const(type, self._edge + trips * self._step)

    def _expression(self, values: list[Value], depth: int) -> Value:
        rng, b = self._rng, self._b
        if not depth:
            return rng.choice(values + values[-2:])
        left = self._expression(values, depth - 1)
        if rng.random() < 0.35:
            return self._fit(left, rng.choice(_TYPES))
        if rng.random() < 0.15:
            op = rng.choice([ops.SHL, ops.ASHR, ops.LSHR, ops.SDIV, ops.UREM, ops.SREM])
            return b.binary_const(op, left, rng.choice([1, 2, 3, 4]))
        right = const(left.type, rng.choice([1, -1, 2, 3, 100, -128, 255]))
        if rng.random() < 0.5:
            right = self._fit(self._expression(values, rng.randrange(depth)), left.type)
        op = rng.choice(_OPERATIONS)
        may_promise = op in (ops.ADD, ops.SUB, ops.MUL) and rng.random() < 0.3
        return b.binary(op, left, right, rng.choice(_FLAGS) if may_promise else 0)

    def _loop(self, values: list[Value], total: Value, depth: int) -> Value:
        """Emit a loop that adds to `total`, and return what it has come to."""
        rng, b, type = self._rng, self._b, self._type
        first = self._number(type, self._x, rng.randrange(-4, 2))
        tested = type if rng.random() < 0.8 else rng.choice(_TYPES)
        last = self._number(tested, self._y, rng.randrange(-1, 9))
        if depth > 1:
            first = rng.choice([first, self._fit(values[-1], type)])
            last = self._fit(b.binary_const(ops.ADD, first, rng.randrange(4) * self._step), tested)
        step = const(type, self._step)
        if rng.random() < 0.15:
            step = b.binary(ops.ADD, self._fit(self._k, type), step)
        sum_type = rng.choice(_TYPES)
        header, after = self._function.new_block(), self._function.new_block()
        b.jump(header, [first, self._fit(total, sum_type)])
        b.move_to_end(header)
        counter, sum = header.add_param(type), header.add_param(sum_type)
        results = after.add_param(type), after.add_param(sum_type)
        values = [*values, counter]
        following = None

        def advance() -> Value:
            if step.op is ops.CONST and rng.random() < 0.3:
                return b.binary_const(ops.SUB, counter, -self._step, rng.choice(_FLAGS))
            return b.binary(ops.ADD, counter, step, rng.choice(_FLAGS))

        def test(value: Value) -> None:
            operands = [self._fit(value, tested), last][:: 1 if self._step > 0 else -1]
            op, onward = rng.choice(COMPARISONS[1:]), self._function.new_block()
            if rng.random() < 0.3:
                leave, _ = b.branch(b.compare(ops.NEGATED[op], *operands[::-1]), after, onward)
            else:
                _, leave = b.branch(b.compare(op, *operands), onward, after)
            leave.set_args([rng.choice([value, counter]), sum])
            b.move_to_end(onward)

        parts = [
            "test",
            "step",
            *rng.choices(["sum", "sum", "memory", "exit"], k=rng.randint(1, 3)),
        ]
        parts += ["loop"] * (depth == 1 and rng.random() < 0.15)
        for part in rng.sample(parts, len(parts)):
            if part == "test":
                test(following if following and rng.random() < 0.8 else counter)
            elif part == "step":
                following = advance()
                values.append(following)
            elif part == "loop":
                sum = self._fit(self._loop(values, sum, depth + 1), sum_type)
            elif part == "exit":
                self._exit(values, sum)
            else:
                term = self._expression(values, rng.randrange(4))
                term = self._access(term, sum) if part == "memory" else term
                op = rng.choice([ops.ADD, ops.ADD, ops.ADD, ops.SUB, ops.XOR, ops.SMIN])
                sum = b.binary(op, sum, self._fit(term, sum_type))
        assert following is not None
        b.jump(header, [following, sum])
        b.move_to_end(after)
        total = self._fit(results[1], I64)
        return total if rng.random() < 0.4 else b.binary(ops.XOR, total, self._fit(results[0], I64))

    def _exit(self, values: list[Value], sum: Value) -> None:
        rng, b = self._rng, self._b
        left = self._expression(values, rng.randrange(3))
        right = self._number(left.type, rng.choice([self._x, self._y, self._k]), rng.randrange(9))
        test = b.compare(rng.choice(COMPARISONS), *rng.sample([left, right], 2))
        leave, onward = self._function.new_block(), self._function.new_block()
        b.branch(test, leave, onward)[0].unlikely = rng.random() < 0.6
        b.move_to_end(leave)
        b.jump(self._done, [self._fit(rng.choice([sum, left]), I64)])
        b.move_to_end(onward)

    def _access(self, index: Value, other: Value) -> Value:
        """Load or store the element that the index's lowest byte picks."""
        rng, b, type = self._rng, self._b, self._rng.choice([I8, I16, I32])
        is_signed = rng.random() < 0.5
        index = b.resize(b.resize(index, I8, False), I64, is_signed)
        base = b.offset(self._pointer, 512 * is_signed)
        address = b.binary(ops.PTRADD, base, b.binary_const(ops.MUL, index, type.size))
        if rng.random() < 0.5:
            return b.load(type, address)
        b.store(address, self._fit(rng.choice([index, other, const(type, 0)]), type))
        return index
