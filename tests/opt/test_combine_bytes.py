"""Bytes that are assembled in order, in reverse, or nearly so, keep their value."""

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


def assembly_of_bytes(rng):
    module, type = Module("bytes"), rng.choice([I16, I32, I64])
    function = Function("main", Signature((PTR, type), (type,)))
    module.add(function)
    b = Builder(function.new_entry())
    pointer, number = b.block.params
    size, start = rng.choice([n for n in (2, 3, 4, 8) if n <= type.size]), rng.choice([0, 0, 1])
    from_memory, is_swapped = rng.random() < 0.6, rng.random() < 0.6

    def nearly(usual, other):
        return other if rng.random() < 0.04 else usual

    pieces = []
    for place in rng.sample(range(size), size):
        index = nearly(start + (size - 1 - place if is_swapped else place), 0)
        if from_memory:
            piece = b.resize(b.load(I8, b.offset(pointer, index)), type, nearly(False, True))
        else:
            moved = b.binary_const(rng.choice([ops.LSHR] * 9 + [ops.ROTL]), number, 8 * index)
            piece = b.binary_const(ops.AND, moved, nearly(0xFF, 0x7F))
        pieces.append(b.binary_const(ops.SHL, piece, nearly(8 * place, 4)))
        if nearly(False, True):
            b.store(b.offset(pointer, 1), const(I8, 0))
    while len(pieces) > 1:
        op = rng.choice([ops.OR, ops.OR, ops.ADD, ops.XOR])
        pieces.append(b.binary(op, pieces.pop(rng.randrange(len(pieces))), pieces.pop()))
    b.ret(pieces)
    return module, 0xF1E2D3C4B5A69788 & type.mask


def result(module, number):
    machine = Interpreter(module)
    return machine.call("main", machine.allocate(bytes(range(0x81, 0x8A))), number)


def test_values_are_kept():
    rng, context = random.Random(0), Context(Options(level=2, verify=True))
    context.diagnostics.counters = events = Counter()
    for _ in range(600):
        module, number = assembly_of_bytes(rng)
        expected = result(module, number)
        passes = [*rng.choice([[], ["simplify"]]), "combine-bytes"]
        run_passes(module, passes, Target(), context)
        assert result(module, number) == expected
    assert events["combine-bytes", "expressions combined"] > 200
