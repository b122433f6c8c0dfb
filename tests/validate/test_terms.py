"""The normal forms, and their translation for Z3, agree with `ir/semantics.py`."""

import random

import pytest

from saphir.ir import ops
from saphir.ir.parser import parse_module
from saphir.ir.semantics import Undefined, evaluate
from saphir.ir.types import F32, I1, I8, I16, I32, I64, PTR
from saphir.rules.prover.samples import sample
from saphir.rules.prover.typings import signatures
from saphir.support.location import Source
from saphir.validate.algebra import add, definedness, equal, integer, operation
from saphir.validate.inputs import Evaluator, Inputs
from saphir.validate.memory import MEMORY, Reader, store
from saphir.validate.smt import Solver
from saphir.validate.terms import constant, every, node, select, unknown, workspace
from saphir.validate.vectors import across_lanes

TYPES = (I1, I8, I16, I64, F32, PTR)
SHAPES = ("int_binary", "int_unary", "int_compare", "overflow", "convert", "select", "ptradd")
FLAGS = dict.fromkeys((ops.ADD, ops.SUB, ops.MUL), (ops.NSW, ops.NUW))
FLAGS |= {ops.SHL: (ops.NSW, ops.NUW, ops.IN_RANGE), ops.LSHR: (ops.IN_RANGE,)}
# Those that the normal form knows most about come up most often.
FAVOURITES = [ops.BY_NAME[name] for name in ("add", "sub", "mul", "and", "or", "xor", "eq", "ult")]
OPCODES = [op for op in ops.ALL if op.shape in SHAPES] + [ops.FDIV, ops.FNE]
OPCODES += 3 * [*FAVOURITES, ops.SLT, ops.ZEXT, ops.SEXT, ops.TRUNC, ops.SELECT]


class Expressions:
    """Builds random terms, and beside each the value that it must have."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.given = {}
        self.pool = {type: [self.input(type), self.input(type)] for type in TYPES}
        self.inputs = Inputs(0, lambda name, type, args: self.given[name][1])

    def number(self, type):
        return self.rng.choice([sample(self.rng, type), self.rng.randrange(-2, 5) & type.mask])

    def input(self, type):
        name = f"x{len(self.given)}"
        self.given[name] = unknown(name, type), self.number(type)
        return self.given[name]

    def operand(self, type):
        if self.rng.random() < 0.3:
            number = self.number(type)
            return constant(type, number), number
        return self.rng.choice(self.pool[type][-5:])

    def step(self, opcodes):
        """Return terms with their values: what an instruction promises, and its result."""
        op = self.rng.choice(opcodes)
        typings = [types for types in signatures(op) if set(types) <= set(TYPES)]
        if not typings:
            return []
        type, *types = self.rng.choice(typings)
        terms, numbers = zip(*map(self.operand, types), strict=True)

        def result(flags):
            try:
                return evaluate(op, type, types[-1], list(numbers), flags)
            except Undefined:
                return None

        flags = [0] * op.can_trap + list(FLAGS.get(op, ()))
        found = [(definedness(op, type, terms, f), int(result(f) is not None)) for f in flags]
        if result(0) is not None:
            found.append((operation(op, type, *terms), result(0)))
            self.pool[type].append(found[-1])
        return found


def is_forced(solver, given, claims):
    """Does Z3 find that the terms have these values, and no others?"""
    premises, claims = [
        every([equal(term, constant(term.type, number)) for term, number in pairs])
        for pairs in (given, claims)
    ]
    solver.work = 10**9
    return solver.find(premises & claims) and not solver.find(premises & ~claims)


@pytest.mark.parametrize("batch", range(4))
def test_normal_forms(batch):
    for seed in range(100 * batch, 100 * batch + 100):
        with workspace(10**6):
            expressions = Expressions(seed)
            evaluator = Evaluator(expressions.inputs, set())
            for _ in range(80):
                for term, number in expressions.step(OPCODES):
                    is_nan = term.type is F32 and number & 0x7FFFFFFF > 0x7F800000
                    assert is_nan or evaluator.value(term) == number, (seed, term)


@pytest.mark.parametrize(
    "line",
    [
        "splat i16x4 %x",
        "extract i16 %a, 5",
        "insert i16x8 %a, %x, 2",
        "shuffle i16x4 %a, %b, <15, 0, 8, 3>",
        "reduce smin i16 %a",
        "mask_bits i32 %mask",
        "pair_dot i32x4 %a, %b",
        "sum_abs_diff i64x2 %c, %d",
        "bitcast i64x2 %a",
        "bitcast i8x16 %a",
    ],
)
def test_across_lanes(line):
    params = "i16x8 %a, i16x8 %b, i8x16 %c, i8x16 %d, i1x8 %mask, i16 %x"
    module = parse_module(
        Source("lanes.sir", f"sir 1\nfunc @f({params}) {{\n%r = {line}\nreturn\n}}")
    )
    value = module.symbols["f"].entry.first
    with workspace(10**6):
        expressions = Expressions(line)
        args = [
            [expressions.input(a.type.element) for _ in range(a.type.lanes)] for a in value.args
        ]
        terms, numbers = zip(*[zip(*lanes, strict=True) for lanes in args], strict=True)
        patterns = [lanes if len(lanes) > 1 else lanes[0] for lanes in numbers]
        expected = evaluate(value.op, value.type, value.args[-1].type, patterns, 0, value.aux)
        found = map(Evaluator(expressions.inputs, set()).value, across_lanes(value, list(terms)))
        assert tuple(found) == (expected if value.type.is_vector else (expected,))


def test_translation():
    solver = Solver()
    opcodes = [op for op in OPCODES if op.shape != "float_binary" and op is not ops.BITCAST]
    for seed in range(12):
        with workspace(10**6):
            expressions = Expressions(seed)
            claims = [claim for _ in range(20) for claim in expressions.step(opcodes)]
            assert is_forced(solver, expressions.given.values(), claims), seed


@pytest.mark.parametrize("batch", range(2))
def test_memory(batch):
    """Writes of each kind land near each other, at distances that are known or not."""
    solver = Solver()
    for seed in range(100 * batch, 100 * batch + 100):
        with workspace(10**6):
            expressions = Expressions(seed)
            claims = random_accesses(expressions)
            evaluator = Evaluator(expressions.inputs, set())
            assert [evaluator.value(term) for term, _ in claims] == [n for _, n in claims], seed
            assert seed % 20 or is_forced(solver, expressions.given.values(), claims[-2:]), seed


def random_accesses(expressions):
    rng, reader = expressions.rng, Reader()
    memory, data = node("zeros", MEMORY), bytearray(160)

    def small(limit):
        number, name = rng.randrange(limit), f"n{len(expressions.given)}"
        expressions.given[name] = unknown(name, I64), number
        return rng.choice([expressions.given[name], (constant(I64, number), number)])

    bases = [small(12), small(12)]

    def place():
        (term, number), step = rng.choice(bases), rng.randrange(12)
        return add(term, step), number + step

    claims = []
    for _ in range(6):
        (address, at), (size, count) = place(), small(rng.choice([12, 100]))
        kind, old = rng.choice(["store", "store", "fill", "copy"]), (memory, data[:])
        if kind == "store":
            value, number = expressions.input(type := rng.choice([I8, I16, I32, I64, PTR]))
            memory = store(memory, address, value, None)
            data[at : at + type.size] = number.to_bytes(type.size, "little")
        elif kind == "fill":
            byte, number = expressions.input(I8)
            memory = node(kind, MEMORY, (memory, address, size, byte))
            data[at : at + count] = bytes([number]) * count
        else:
            source, start = place()
            memory = node(kind, MEMORY, (memory, address, size, source, memory))
            data[at : at + count] = data[start : start + count]
        if rng.random() < 0.3:
            condition, holds = expressions.input(I1)
            memory, data = select(condition, memory, old[0]), data if holds else old[1]
        (address, at), type = place(), integer(rng.choice([8, 16, 32, 64]))
        number = int.from_bytes(data[at : at + type.size], "little")
        claims.append((reader.load(memory, address, type), number))
    return claims
