"""Seeded random modules, in the style of a front end: every variable is a slot.

The graphs are arbitrary, irreducible ones too. Each backward edge burns fuel, so that every run
ends, and nothing is undefined.
"""

from __future__ import annotations

import random

from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Block, Value, const
from saphir.ir.module import EXTERNAL, INTERNAL, Function, Label, Module, Variable
from saphir.ir.types import (
    F32,
    F64,
    F80,
    I1,
    I8,
    I16,
    I32,
    I64,
    SCALARS,
    VOID,
    Aggregate,
    Signature,
    vector,
)
from saphir.transform.bits import reinterpret
from tools.fuzz.calls import Call

RECORD = Aggregate(16, 8, ((0, I64), (8, I64)))
OBSERVE = Signature((I32,))
SIGNATURES = [
    Signature((I32, I32), (I32,)),
    Signature((I32, I32), (I32,)),
    Signature((I32, RECORD), (I32, I32)),
    Signature((I32,), (), RECORD),
]
ARITHMETIC = [ops.ADD, ops.SUB, ops.MUL, ops.AND, ops.OR, ops.XOR, ops.SHL, ops.LSHR]
COMPARISONS = [ops.EQ, ops.NE, ops.SLT, ops.SLE, ops.ULT, ops.ULE]
# Memory holds random bytes, and not every pattern is an i1 or an f80.
ANY_TYPE = [type for type in SCALARS.values() if type not in (I1, F80)]
ANY_TYPE += [vector(I32, 4), vector(F32, 4), vector(I16, 4)]
INPUTS = [(0, 0), (1, 2), (3, 1), (0xFFFFFFFF, 7), (0x80000000, 0x12345678)]
CALLS = [Call([], inputs) for inputs in INPUTS]


def random_module(seed: int) -> Module:
    rng = random.Random(seed)
    module = Module("random")
    module.add(Function("observe", OBSERVE))
    for name, linkage in (("memory", EXTERNAL), ("table", INTERNAL)):
        variable = Variable(name, linkage, 16, 8)
        variable.data = rng.randbytes(16)
        module.add(variable)
    callees: list[Function] = []
    for index in range(rng.randrange(3)):
        function = Function(f"helper{index}", rng.choice(SIGNATURES), INTERNAL)
        function.attributes.update(rng.sample(["inline", "always_inline", "cold"], 1))
        _Body(rng, module, function, callees, rng.randint(1, 5))
        callees = [*callees, function]
    _Body(rng, module, Function("f", SIGNATURES[0]), callees, rng.randint(2, 14))
    return module


class _Body:
    def __init__(
        self,
        rng: random.Random,
        module: Module,
        function: Function,
        callees: list[Function],
        size: int,
    ) -> None:
        self.rng, self.module, self.function, self.callees = rng, module, function, callees
        self.shapes = random.Random(repr(rng.getstate()[1][-3:]))
        module.add(function)
        entry = function.new_entry()
        b = self.builder = Builder(entry)
        self.scalars = [b.slot(4, 4) for _ in range(rng.randint(1, 5))]
        self.records = [b.slot(16, 8) for _ in range(rng.randrange(3))]
        self.fuel = b.slot(4, 4)
        b.store(self.fuel, const(I32, 6))
        for slot in self.scalars:
            b.store(slot, rng.choice([p for p in entry.params if p.type is I32] + [self.small()]))
        for slot in self.records:
            b.emit(ops.MEMSET, VOID, [slot, const(I8, rng.choice([0, 0x35])), const(I64, 16)])
        if RECORD in function.signature.params:
            self.records.append(entry.params[-1])
        self.is_pure = rng.random() < 0.2

        self.blocks = [function.new_block() for _ in range(size)]
        self.labelled = rng.random() < 0.15
        self.landings: dict[int, Block] = {}
        b.jump(self.blocks[0])
        for position, block in enumerate(self.blocks):
            self.position = position
            b.move_to_end(block)
            for _ in range(rng.choice([0, 0, 1, 1, 2, 4])):
                self.statement()
            if rng.random() < 0.4:
                self.diamond()
            # A generator of its own leaves the other choices of each seed as they are.
            if self.shapes.random() < 0.12:
                self.shapes.choice([self.state_machine, self.picking_switch])(self.shapes)
            self.terminator()

    def small(self) -> Value:
        return const(I32, self.rng.choice([0, 0, 1, 1, 2, 3, -1, 1 << 31]))

    def variable(self) -> Value:
        # One variable is the favourite, so that tests often depend on each other.
        slot = self.scalars[0] if self.rng.random() < 0.4 else self.rng.choice(self.scalars)
        return self.builder.load(I32, slot)

    def expression(self) -> Value:
        choice = self.rng.random()
        if choice < 0.3:
            return self.small()
        if choice < 0.5:
            return self.variable()
        if choice < 0.6:
            return self.builder.convert(ops.ZEXT, I32, self.condition())
        return self.builder.binary(self.rng.choice(ARITHMETIC), self.variable(), self.expression())

    def condition(self) -> Value:
        operands = [self.variable(), self.small() if self.rng.random() < 0.8 else self.variable()]
        self.rng.shuffle(operands)
        return self.builder.compare(self.rng.choice(COMPARISONS), *operands)

    def place(self, size: int, is_written: bool) -> tuple[Value, Value]:
        names = ["table"] if not is_written else []
        names += [] if is_written and self.is_pure and self.records else ["memory"]
        base = self.rng.choice(self.records * 3 + [self.module.symbols[n].address for n in names])
        step = 1 if self.rng.random() < 0.1 else size & -size
        return base, self.builder.offset(base, self.rng.randrange(0, 17 - size, step))

    def statement(self) -> None:
        rng, b = self.rng, self.builder
        choice = rng.random()
        type = rng.choice([I8, I16, I32, I32, F32, I64, F64])
        bits = {F32: I32, F64: I64}.get(type, type)
        if choice < 0.4:
            b.store(rng.choice(self.scalars), self.expression())
        elif choice < 0.45:
            type = rng.choice(ANY_TYPE)
            value = b.load(type, self.place(type.size, False)[1])
            b.store(self.place(type.size, True)[1], value)
        elif choice < 0.55:
            value = reinterpret(b, b.resize(self.expression(), bits, signed=True), type)
            b.store(self.place(type.size, True)[1], value)
        elif choice < 0.67:
            value = reinterpret(b, b.load(type, self.place(type.size, False)[1]), bits)
            if bits is I64:
                value = b.binary(ops.ADD, value, b.binary_const(ops.LSHR, value, 32))
            b.store(rng.choice(self.scalars), b.resize(value, I32, signed=False))
        elif choice < 0.77:
            size = rng.choice([16, 16, 8, 12, 3])
            (one, target), (other, source) = self.place(size, True), self.place(size, False)
            if one is not other:
                b.memcpy(target, source, size)
        elif choice < 0.9 and self.callees:
            self.call(rng.choice(self.callees))
        elif not self.is_pure:
            b.call(self.module.symbols["observe"].address, OBSERVE, [self.expression()])

    def diamond(self) -> None:
        b = self.builder
        *arms, join = [self.function.new_block() for _ in range(3)]
        b.branch(self.condition(), *arms)
        for arm in arms:
            b.move_to_end(arm)
            self.statement()
            if self.rng.random() < 0.5:
                b.store(self.scalars[0], self.small())
            b.jump(join)
        b.move_to_end(join)
        if self.rng.random() < 0.3:
            self.statement()

    def state_machine(self, rng: random.Random) -> None:
        b, state = self.builder, self.scalars[0]
        steps = b.slot(4, 4)
        b.store(steps, const(I32, 0))
        head, dispatch, latch, done, *cases = [self.function.new_block() for _ in range(8)]
        b.jump(head)
        b.move_to_end(head)
        b.branch(b.compare(ops.ULT, b.load(I32, steps), const(I32, 5)), dispatch, done)
        b.move_to_end(dispatch)
        if rng.random() < 0.3:
            self.diamond()
        targets = [rng.choice([*cases, latch]) for _ in range(4)]
        b.switch(b.load(I32, state), cases[0], list(enumerate(targets)))
        for case in cases:
            b.move_to_end(case)
            if rng.random() < 0.8:
                b.store(state, const(I32, rng.randrange(5)))
            if rng.random() < 0.5:
                self.diamond()
            b.jump(latch)
        b.move_to_end(latch)
        b.store(steps, b.binary_const(ops.ADD, b.load(I32, steps), 1))
        b.jump(head)
        b.move_to_end(done)

    def picking_switch(self, rng: random.Random) -> None:
        b = self.builder
        numbers = rng.sample(range(-2, 7), rng.randint(3, 8))
        join, default, *cases = [self.function.new_block() for _ in range(len(numbers) + 2)]
        b.switch(self.variable(), default, list(zip(numbers, cases, strict=True)))
        slots = rng.sample(self.scalars, rng.randint(1, min(2, len(self.scalars))))
        low, high = rng.choice([(0, 255), (-128, 127), (-1, 255), (0, 1 << 16), (0, 1 << 32)])
        is_linear = rng.random() < 0.3
        for number, case in zip([9, *numbers], [default, *cases], strict=True):
            b.move_to_end(case)
            if rng.random() < (0.4 if case is default else 0.05):
                self.statement()
            for slot in slots:
                picked = rng.choice([low, high, rng.randint(low, high)])
                b.store(slot, const(I32, low + 77 * number if is_linear else picked))
            b.jump(join)
        b.move_to_end(join)

    def call(self, callee: Function) -> None:
        b, signature = self.builder, callee.signature
        args = [
            self.expression() if p is I32 else self.place(16, False)[1] for p in signature.params
        ]
        if signature.returned:
            result = b.slot(16, 8)
            b.call(callee.address, signature, [result, *args])
            b.memcpy(self.place(16, True)[1], result, 16)
        else:
            call = b.call(callee.address, signature, args)
            for result in call.results or (call,):
                b.store(self.rng.choice(self.scalars), result)

    def terminator(self) -> None:
        rng, b = self.rng, self.builder
        choice = rng.random()
        if choice < 0.05 or self.position == len(self.blocks) - 1:
            self.leave()
        elif choice < 0.3:
            b.jump(self.target())
        elif choice < 0.45:
            cases = rng.sample(range(4), rng.randrange(5))
            b.switch(self.variable(), self.target(), [(case, self.target()) for case in cases])
        elif choice < 0.7 and self.labelled:
            landings = [self.landing(), self.landing()]
            address = b.select(
                self.condition(), *[block.label.address for block in landings if block.label]
            )
            b.indirect_jump(address, list(dict.fromkeys(landings)))
        else:
            edges = b.branch(self.condition(), self.target(), self.target())
            rng.choice(edges).unlikely = rng.random() < 0.2

    def target(self) -> Block:
        if self.rng.random() < 0.7:
            return self.rng.choice(self.blocks[self.position + 1 : self.position + 4])
        return self.burn_fuel(self.function.new_block())

    def landing(self) -> Block:
        index = self.rng.randrange(3)
        if index not in self.landings:
            block = self.landings[index] = self.burn_fuel(self.function.new_block())
            block.label = Label(f"{self.function.name}.{index}", self.function)
            self.function.labels.append(block.label)
        return self.landings[index]

    def burn_fuel(self, block: Block) -> Block:
        b = Builder(block)
        left = b.binary_const(ops.SUB, b.load(I32, self.fuel), 1)
        b.store(self.fuel, left)
        more = b.compare(ops.SLT, const(I32, 0), left)
        b.branch(more, self.rng.choice(self.blocks), self.blocks[-1])
        return block

    def leave(self) -> None:
        rng, b, function = self.rng, self.builder, self.function
        total = self.variable()
        for slot in rng.sample(self.scalars, rng.randint(0, len(self.scalars))):
            total = b.binary(ops.ADD, b.binary_const(ops.MUL, total, 31), b.load(I32, slot))
        if function.signature.returned:
            b.memcpy(function.entry.params[0], self.place(16, False)[1], 16)
        elif function.signature == SIGNATURES[0] and rng.random() < 0.2:
            self.recurse(total)
        b.ret([total, self.variable()][: len(function.signature.results)])

    def recurse(self, total: Value) -> None:
        b, function = self.builder, self.function
        again, done = function.new_block(), function.new_block()
        depth = b.binary_const(ops.AND, function.entry.params[0], 3)
        b.branch(b.compare(ops.NE, depth, const(I32, 0)), again, done)
        b.move_to_end(again)
        args = [b.binary_const(ops.SUB, depth, 1), total]
        result = b.call(function.address, function.signature, args)
        op = self.rng.choice([None, ops.ADD, ops.MUL, ops.XOR, ops.AND, ops.SUB])
        b.ret([b.binary(op, result, total) if op else result])
        b.move_to_end(done)
