"""Stores of adjacent bytes, in any order and among other accesses, leave the same memory."""

import random
from collections import Counter

from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import const
from saphir.ir.interpreter import Interpreter
from saphir.ir.module import Function, Module
from saphir.ir.target import Target
from saphir.ir.types import I8, I16, I32, I64, PTR, Signature
from saphir.opt.pipeline import run_passes
from saphir.support.options import Context, Options


def scattering_of_bytes(rng):
    module = Module("bytes")
    function = Function("main", Signature((PTR, PTR, I64), (I64,)))
    module.add(function)
    b = Builder(function.new_entry())
    pointer, twin, number = b.block.params
    type, count = rng.choice([I8, I8, I16, I32]), rng.randint(2, 9)
    start, constants = rng.choice([0, 0, 1]), rng.choice([0, 0, 0.3, 1])
    is_swapped, zeros_from = rng.random() < 0.4, rng.choice([1, 2, 9, 9])

    def nearly(usual, other):
        return other if rng.random() < 0.05 else usual

    seen = const(I64, 0)
    for place in rng.sample(range(count), count):
        index = nearly(start + (count - 1 - place if is_swapped else place), 0)
        value = b.binary_const(nearly(ops.LSHR, ops.ASHR), number, index * type.bits % 64)
        value = b.resize(value, nearly(type, I16), False)
        if place >= zeros_from or rng.random() < constants:
            value = const(type, 0 if place >= zeros_from else rng.getrandbits(32))
        b.store(b.offset(nearly(pointer, twin), nearly(place * type.size, 1)), value)
        if rng.random() < 0.1:
            read = b.load(I64, b.offset(rng.choice([pointer, twin]), rng.randrange(32)))
            seen = b.binary(ops.ADD, seen, read)
    b.ret([seen])
    return module


def outcome(module):
    machine = Interpreter(module)
    address = machine.allocate(bytes(range(0x41, 0x71)))
    return machine.call("main", address, address, 0xF1E2D3C4B5A69788), machine.read(address, 48)


def test_memory_is_kept():
    rng, context = random.Random(0), Context(Options(level=2, verify=True))
    context.diagnostics.counters = events = Counter()
    for _ in range(500):
        module = scattering_of_bytes(rng)
        expected = outcome(module)
        run_passes(module, [*rng.choice([[], ["simplify"]]), "merge-stores"], Target(), context)
        assert outcome(module) == expected
    assert events["merge-stores", "stores saved"] > 300
