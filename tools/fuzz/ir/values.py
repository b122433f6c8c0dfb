"""Random SSA programs for the passes that reason about values and memory.

They are dense in what those passes look for: repeated expressions and comparisons, mixed widths,
flags, and pointers that sometimes overlap, escape or merge.
"""

from __future__ import annotations

import random
from typing import Any, TypeVar

from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import ANY, Block, Value, access, const
from saphir.ir.module import EXTERNAL, Function, Module, Variable
from saphir.ir.types import I8, I16, I32, I64, PTR, VOID, Signature, Type
from tools.fuzz.calls import Call

T = TypeVar("T")

INTS = [I8, I16, I32, I32, I32, I64, I64]
BINARY = [ops.ADD] * 3 + [ops.SUB] * 2 + [ops.MUL, ops.AND, ops.OR, ops.XOR, ops.SHL, ops.LSHR]
BINARY += [ops.ASHR, ops.SMIN, ops.UMAX, ops.SDIV, ops.UDIV, ops.SREM, ops.UREM]
COMPARISONS = [ops.EQ, ops.NE, ops.SLT, ops.SLE, ops.ULT, ops.ULE]
SIZE = 32


def add_function(
    module: Module,
    name: str,
    params: tuple[Type, ...],
    results: tuple[Type, ...] = (),
    attribute: str = "",
) -> tuple[Function, Builder]:
    function = Function(name, Signature(params, results))
    function.attributes.update([attribute] if attribute else [])
    module.add(function)
    return function, Builder(function.new_entry())


class RandomValues:
    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.module = Module("random")
        self.add_library()
        self.main, b = add_function(self.module, "f", (I32, I64, PTR, PTR, PTR), (I64,))
        self.main.restricted = {4}
        self.b = b
        self.values = self.main.entry.params[:2]
        self.conditions: list[list[Value]] = []
        self.pointers = [*self.main.entry.params[2:], self.memory.address]
        self.addresses: list[Value] = []
        for _ in range(2):
            self.pointers.append(b.slot(SIZE, 8))
            b.emit(ops.MEMSET, VOID, [self.pointers[-1], const(I8, 3), const(I64, SIZE)])
        self.pointers = self.rng.sample(self.pointers, self.rng.randint(1, 6))
        if self.rng.random() < 0.5:
            b.call(self.keep.address, self.keep.signature, [self.rng.choice(self.pointers)])
        self.statements(self.rng.randint(4, 25), depth=0)
        self.values += [b.load(I32, pointer) for pointer in self.pointers[:3]]
        total = const(I64, 0)
        for value in self.values[-12:]:
            total = b.binary(ops.XOR, b.binary_const(ops.MUL, total, 31), self.fit(value, I64))
        b.ret([total])

    def add_library(self) -> None:
        """`keep` remembers a pointer, `bump` writes through that one, and `peek` only reads."""
        self.memory, self.kept = Variable("memory", EXTERNAL, SIZE), Variable("kept", EXTERNAL, 8)
        self.kept.relocations.append((0, self.memory, 0))
        for variable in (self.memory, self.kept):
            variable.data = b""
            self.module.add(variable)
        self.keep, b = add_function(self.module, "keep", (PTR,))
        b.store(self.kept.address, b.block.params[0])
        b.ret([])
        self.bump, b = add_function(self.module, "bump", ())
        pointer = b.load(PTR, self.kept.address)
        b.store(pointer, b.binary_const(ops.ADD, b.load(I64, pointer), 0x100000001))
        b.ret([])
        self.peek, b = add_function(self.module, "peek", (PTR,), (I32,), "pure")
        b.ret([b.load(I32, b.block.params[0])])

    def recent(self, items: list[T]) -> T:
        return self.rng.choice(items[-self.rng.choice([1, 2, 4, 20]) :])

    def fit(self, value: Value, type: Type) -> Value:
        return self.b.resize(value, type, signed=self.rng.random() < 0.5)

    def constant(self, type: Type) -> Value:
        rng = self.rng
        edges = [-1, 0, 0, 1, 1, 2, 3, 4, 5, 7, 8, 255, type.bits - 1, 1 << type.bits - 1]
        return const(type, rng.choice([*edges, rng.getrandbits(type.bits)]))

    def operand(self, type: Type, depth: int = 0) -> Value:
        if self.rng.random() < 0.3:
            return self.constant(type)
        return self.fit(self.expression(depth + 1), type)

    def expression(self, depth: int = 0) -> Value:
        rng, b = self.rng, self.b
        choice = rng.random()
        if choice < 0.3 * depth:
            return self.recent(self.values)
        type = rng.choice(INTS)
        if choice > 0.93:
            return self.fit(self.condition(depth + 1), type)
        left, right = self.operand(type, depth), self.operand(type, depth)
        if choice > 0.86:
            return b.select(self.condition(depth + 1), left, right)
        op = rng.choice(BINARY)
        if op.can_trap:
            right = b.binary_const(ops.OR, right, 1) if right.id >= 0 else const(type, 7)
        may_promise = op in (ops.ADD, ops.SUB, ops.MUL) and type.bits >= 32
        return b.binary(op, left, right, ops.NSW if may_promise and rng.random() < 0.2 else 0)

    def condition(self, depth: int = 1) -> Value:
        rng, b = self.rng, self.b
        choice = rng.random()
        if choice < 0.15 and depth < 3:
            op = rng.choice([ops.AND, ops.OR, ops.XOR])
            return b.binary(op, self.condition(depth + 1), self.condition(depth + 1))
        if choice < 0.65 and self.conditions:
            args = self.recent(self.conditions).copy()
            if rng.random() < 0.6:
                args[1] = self.constant(args[0].type)
        else:
            left = self.expression(depth + 1)
            args = [left, self.operand(left.type, depth + 1)]
        self.conditions.append(args)
        return b.compare(rng.choice(COMPARISONS), *rng.sample(args, 2))

    def address(self) -> Value:
        rng, b = self.rng, self.b
        if self.addresses and rng.random() < 0.6:
            return self.recent(self.addresses)
        address = b.offset(rng.choice(self.pointers), rng.choice([0, 0, 0, 1, 2, 4, 8]))
        if rng.random() < 0.3:
            index = b.binary_const(ops.AND, self.fit(self.recent(self.values), I64), 1)
            address = b.binary(ops.PTRADD, address, b.binary_const(ops.MUL, index, 8))
        self.addresses.append(address)
        return address

    def statements(self, count: int, depth: int) -> None:
        for _ in range(count):
            choice = self.rng.random()
            if choice < 0.25 and depth < 3:
                (self.loop if choice < 0.06 else self.choose)(depth + 1)
            elif choice < 0.55:
                self.values.append(self.expression())
            else:
                self.touch_memory()

    def touch_memory(self) -> None:
        rng, b = self.rng, self.b
        choice, type = rng.random(), rng.choice(INTS)
        promise = rng.choice([ANY, access("int")])
        if choice < 0.38:
            self.values.append(b.load(type, self.address(), promise))
        elif choice < 0.72:
            b.store(self.address(), self.recent(self.values), promise)
        elif choice < 0.76:
            b.emit(ops.MEMSET, VOID, [self.address(), self.constant(I8), const(I64, type.size * 2)])
        elif choice < 0.82:
            b.memcpy(rng.choice(self.pointers), rng.choice(self.pointers), 16)
        elif choice < 0.86:
            self.values.append(b.call(self.peek.address, self.peek.signature, [self.address()]))
        elif choice < 0.9:
            b.call(self.keep.address, self.keep.signature, [rng.choice(self.pointers)])
        elif choice < 0.95:
            b.call(self.bump.address, self.bump.signature, [])
        else:
            self.pointers.append(b.load(PTR, self.kept.address))

    def nested(self, block: Block, count: int, depth: int) -> list[Value]:
        """Fill a block, and return a value and a pointer from it. The rest go out of scope."""
        pools: tuple[list[Any], ...] = self.values, self.conditions, self.pointers, self.addresses
        lengths = [len(pool) for pool in pools]
        self.b.move_to_end(block)
        self.statements(count, depth)
        made = [self.fit(self.recent(self.values), I32), self.recent(self.pointers)]
        for pool, length in zip(pools, lengths, strict=True):
            del pool[length:]
        return made

    def merge(self) -> tuple[Block, Value, Value]:
        block = self.main.new_block()
        return block, block.add_param(I32), block.add_param(PTR)

    def choose(self, depth: int) -> None:
        rng, b = self.rng, self.b
        join, value, pointer = self.merge()
        arms = [self.main.new_block() for _ in range(2)]
        choice = rng.random()
        if choice < 0.15:
            arms.append(self.main.new_block())
            b.switch(self.recent(self.values), arms[0], [(0, arms[1]), (3, arms[2])])
        elif choice < 0.4:
            second = self.main.new_block()
            b.branch(self.condition(), *rng.sample([second, arms[1]], 2))
            b.move_to_end(second)
            tested = self.conditions[-1][0]
            test = b.compare(rng.choice(COMPARISONS), tested, self.constant(tested.type))
            b.branch(test, *rng.sample(arms, 2))
        else:
            b.branch(self.condition(), *arms)
        for arm in arms:
            b.jump(join, self.nested(arm, rng.choice([0, 0, 1, 2, 4]), depth))
        b.move_to_end(join)
        self.values.append(value)
        self.pointers.append(pointer)

    def loop(self, depth: int) -> None:
        b = self.b
        header, value, pointer = self.merge()
        counters = [header.add_param(I32), header.add_param(I32)]
        first = [self.fit(self.recent(self.values), I32), self.recent(self.pointers)]
        b.jump(header, [*first, const(I32, 0), const(I32, self.rng.randrange(2))])
        self.values += [*counters, value]
        self.pointers.append(pointer)
        body, done = self.main.new_block(), self.main.new_block()
        b.move_to_end(header)
        b.branch(b.compare(ops.SLT, counters[0], const(I32, 3)), body, done)
        made = self.nested(body, self.rng.randint(0, 5), depth)
        b.jump(header, made + [b.binary_const(ops.ADD, c, 1, ops.NSW) for c in counters])
        b.move_to_end(done)

    def call(self, overlap: int) -> Call:
        """The first two pointers lie apart, or are equal, or one is to the variable `memory`."""
        x, y = self.rng.choices([0, 1, 3, 4, -1, -7, 255, 1 << 31, 0x123456789], k=2)
        buffers = [bytes(range(n, n + SIZE)) for n in (0, 100, 200)]
        first, second = [(0, 1), (0, 0), (3, 0)][overlap % 3]
        return Call(buffers, [x, y, (first, 0), (second, 0), (2, 0)])


class RandomBytes(RandomValues):
    """These also store and load words in pieces, nearly always in one byte order or the other."""

    def touch_memory(self) -> None:
        rng, b = self.rng, self.b
        if rng.random() < 0.6:
            return super().touch_memory()
        whole = rng.choice([I16, I32, I32, I64])
        piece = rng.choice([I8, I8, I16]) if whole is not I16 else I8
        shifts = list(range(0, whole.bits, piece.bits))[:: rng.choice([1, -1])]
        if rng.random() < 0.2:
            shifts[rng.randrange(len(shifts))] = rng.choice([0, 4, 8])
        places = list(enumerate(shifts))[rng.random() < 0.1 :]
        rng.shuffle(places)
        base, is_stored = self.address(), rng.random() < 0.5
        word = self.operand(whole) if is_stored else const(whole, 0)
        for index, shift in places:
            address = b.offset(base, index * piece.size)
            if is_stored:
                shifted = b.binary_const(rng.choice([ops.LSHR, ops.ASHR]), word, shift)
                b.store(address, self.fit(shifted, piece))
            else:
                part = b.resize(b.load(piece, address), whole, signed=rng.random() < 0.05)
                word = b.binary(ops.OR, word, b.binary_const(ops.SHL, part, shift))
            if rng.random() < 0.1:
                super().touch_memory()
        self.values.append(word if word.id >= 0 else self.values[0])
