"""Random programs in which nearly every expression and load is redundant on some path.

The graphs are arbitrary, irreducible ones too. Their blocks repeat a few expressions and loads over
a few variables. `stop` never returns for zero, which guards the divisions that follow.
"""

from __future__ import annotations

import random

from saphir.ir import ops
from saphir.ir.graph import Value, const
from saphir.ir.module import Function, Module
from saphir.ir.types import I32, I64, PTR, Signature
from tools.fuzz.calls import Call
from tools.fuzz.ir.values import add_function

BINARY = [ops.ADD, ops.ADD, ops.SUB, ops.MUL, ops.MUL, ops.XOR, ops.AND, ops.UDIV, ops.LSHR]
BINARY += [ops.SREM, ops.SMIN]
CONTENTS = random.Random(0).randbytes(256)


class RandomRedundancy:
    def __init__(self, seed: int) -> None:
        rng = self.rng = random.Random(seed)
        self.module = Module("random")
        self.stop = Function("stop", Signature((I32,)))
        self.module.add(self.stop)
        self.peek, b = add_function(self.module, "peek", (PTR,), (I32,), "pure")
        b.ret([b.load(I32, b.block.params[0])])

        self.main, b = add_function(self.module, "f", (I32, I32, PTR, PTR), (I32,))
        self.b = b
        x, y, *self.pointers = b.block.params
        self.variables = [b.slot(4, 4) for _ in range(3)]
        self.total, self.index, self.fuel = b.slot(4, 4), b.slot(8, 8), b.slot(4, 4)
        for slot, value in zip(self.variables, (x, y, const(I32, 1)), strict=True):
            b.store(slot, value)
        b.store(self.total, const(I32, 0))
        b.store(self.index, const(I64, 1))
        b.store(self.fuel, const(I32, 0))
        self.recipes = [rng.getrandbits(32) for _ in range(rng.randint(1, 4))]
        self.blocks = [self.main.new_block() for _ in range(rng.randint(4, 12))]
        b.jump(self.blocks[0])
        for position, block in enumerate(self.blocks[:-1]):
            b.move_to_end(block)
            for _ in range(rng.randrange(4)):
                self.statement()
            self.terminator(position)
        b.move_to_end(self.blocks[-1])
        self.statement()
        b.ret([b.load(I32, self.total)])

    def address(self, rng: random.Random) -> Value:
        b, address = self.b, rng.choice(self.pointers)
        if rng.random() < 0.6:
            scaled = b.binary_const(ops.SHL, b.load(I64, self.index), 2)
            address = b.binary(ops.PTRADD, address, scaled)
        return b.offset(address, rng.choice([0, 4]))

    def expression(self, rng: random.Random, depth: int = 0) -> Value:
        b, choice = self.b, rng.random()
        if choice < 0.3 * depth:
            return b.load(I32, rng.choice(self.variables))
        if choice > 0.95:
            return b.call(self.peek.address, self.peek.signature, [self.address(rng)])
        if choice > 0.7:
            return b.load(I32, self.address(rng))
        op, left = rng.choice(BINARY), self.expression(rng, depth + 1)
        right = const(I32, 3) if rng.random() < 0.3 else self.expression(rng, depth + 2)
        return b.binary(op, left, right, ops.NSW if op is ops.ADD and rng.random() < 0.3 else 0)

    def repeated(self) -> Value:
        return self.expression(random.Random(self.rng.choice(self.recipes)))

    def statement(self) -> None:
        rng, b, choice = self.rng, self.b, self.rng.random()
        if choice < 0.1:
            *arms, join = [self.main.new_block() for _ in range(3)]
            b.branch(b.compare(ops.SLT, b.load(I32, self.total), b.load(I32, self.fuel)), *arms)
            for arm in arms:
                b.move_to_end(arm)
                self.statement()
                b.jump(join)
            b.move_to_end(join)
        elif choice < 0.7:
            mixed = b.binary_const(ops.ROTL, b.load(I32, self.total), 5)
            b.store(self.total, b.binary(ops.ADD, mixed, self.repeated()))
        elif choice < 0.82:
            value = rng.choice([self.repeated(), const(I32, rng.randrange(3))])
            b.store(rng.choice(self.variables), value)
        elif choice < 0.95:
            b.store(self.address(rng), b.load(I32, self.total))
        else:
            b.call(self.stop.address, self.stop.signature, [b.load(I32, self.variables[1])])

    def terminator(self, position: int) -> None:
        rng, b, choice = self.rng, self.b, self.rng.random()
        near = [rng.choice(self.blocks[position + 1 : position + 4]) for _ in range(3)]
        tested = b.load(I32, rng.choice([*self.variables, self.total]))
        if choice < 0.25:
            b.jump(near[0])
        elif choice < 0.45:
            b.store(self.index, b.binary_const(ops.ADD, b.load(I64, self.index), 1))
            spent = b.binary_const(ops.ADD, b.load(I32, self.fuel), 1)
            b.store(self.fuel, spent)
            more = b.compare(ops.SLT, spent, const(I32, 6))
            b.branch(more, rng.choice(self.blocks[: position + 1]), near[0])
        elif choice < 0.55:
            b.switch(b.binary_const(ops.AND, tested, 3), near[0], [(0, near[1]), (1, near[2])])
        else:
            bit = b.binary_const(ops.AND, tested, 1 << rng.randrange(3))
            b.branch(b.compare(ops.EQ, bit, const(I32, 0)), near[0], near[1])

    def call(self) -> Call:
        x, y, distance = self.rng.randrange(40), self.rng.randrange(8), self.rng.choice([0, 4, 128])
        return Call([CONTENTS], [x, y, (0, 0), (0, distance)])
