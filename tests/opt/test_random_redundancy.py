"""GVN-PRE keeps what a program does, and makes no run of it longer.

The graphs are arbitrary, irreducible ones too. Their blocks repeat a few expressions and loads over
a few variables, so that nearly every one is redundant on some path.
"""

import random
from collections import Counter

import pytest

from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import const
from saphir.ir.interpreter import Interpreter, UndefinedBehaviour
from saphir.ir.module import Function, Module
from saphir.ir.parser import parse_module
from saphir.ir.printer import print_module
from saphir.ir.target import Target
from saphir.ir.types import I32, I64, PTR, Signature
from saphir.opt.pipeline import run_passes
from saphir.opt.pre.costs import is_free
from saphir.support.location import Source
from saphir.support.options import Context, Options

BINARY = [ops.ADD, ops.ADD, ops.SUB, ops.MUL, ops.MUL, ops.XOR, ops.AND, ops.UDIV, ops.LSHR]
BINARY += [ops.SREM, ops.SMIN]
SIZE = 256


class Program:
    def __init__(self, seed):
        rng = self.rng = random.Random(seed)
        self.module = Module("random")
        self.stop = self.add("stop", (I32,), ())
        self.peek = self.add("peek", (PTR,), (I32,))
        self.peek.attributes.add("pure")
        b = Builder(self.peek.new_entry())
        b.ret([b.load(I32, b.block.params[0])])

        self.main = self.add("main", (I32, I32, PTR, PTR), (I32,))
        b = self.b = Builder(self.main.new_entry())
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

    def add(self, name, params, results):
        function = Function(name, Signature(params, results))
        self.module.add(function)
        return function

    def address(self, rng):
        b, address = self.b, rng.choice(self.pointers)
        if rng.random() < 0.6:
            scaled = b.binary_const(ops.SHL, b.load(I64, self.index), 2)
            address = b.binary(ops.PTRADD, address, scaled)
        return b.offset(address, rng.choice([0, 4]))

    def expression(self, rng, depth=0):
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

    def repeated(self):
        return self.expression(random.Random(self.rng.choice(self.recipes)))

    def statement(self):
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

    def terminator(self, position):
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


class Stopped(Exception):
    pass


def stop(number):
    """Never return for zero, which guards the divisions that follow."""
    if number == 0:
        raise Stopped


def with_meter(module):
    """Copy a module, with a call of `tick` before each operation that costs something."""
    copy = parse_module(Source("copy", print_module(module)))
    tick = Function("tick", Signature(()))
    copy.add(tick)
    for block in copy.symbols["main"].blocks:
        for value in block.instructions():
            if value.uses and not is_free(value):
                Builder.ahead_of(value).call(tick.address, tick.signature, [])
    return copy


def outcome(module, x, y, distance):
    ticks = []
    machine = Interpreter(module, externals={"stop": stop, "tick": lambda: ticks.append(1)})
    memory = machine.allocate(random.Random(0).randbytes(SIZE))
    try:
        result = machine.call("main", x, y, memory, memory + distance)
    except Stopped:
        result = None
    return (result, machine.read(memory, SIZE)), len(ticks)


def check(seed, passes):
    """Return the passes' counters, and how many runs were compared and got shorter."""
    rng, module = random.Random(seed), Program(seed).module
    context = Context(Options(level=2, verify=True))
    run_passes(module, ["build-ssa", "dead-code"], Target(), context)
    before = with_meter(module)
    context.diagnostics.counters = events = Counter()
    run_passes(module, [*passes, "dead-code"], Target(), context)
    after = with_meter(module)
    for _ in range(5):
        inputs = (rng.randrange(40), rng.randrange(8), rng.choice([0, 4, 128]))
        try:
            expected, old_length = outcome(before, *inputs)
        except UndefinedBehaviour:
            continue
        result, length = outcome(after, *inputs)
        assert result == expected, f"seed {seed}"
        assert length <= old_length, f"seed {seed}"
        events["runs", "shorter"] += length < old_length
    return events


def test_no_run_gets_longer():
    events = sum([check(seed, ["pre"]) for seed in range(250)], Counter())
    assert events["runs", "shorter"] > 300
    assert events["pre", "parameters added"] > 100
    assert events["pre", "instructions hoisted"] > 10
    assert events["pre", "edges split"] > 20


@pytest.mark.parametrize("name", ["sccp", "ranges", "reassociate", "dead-stores"])
def test_other_passes_on_these_graphs(name):
    events = sum([check(seed, [name]) for seed in range(1000, 1060)], Counter())
    assert any(origin == name for origin, _ in events)
