"""Every opcode at every type computes natively what the IR says."""

import itertools
import random

import pytest

from saphir.ir import ops
from saphir.ir.types import F32, F64, F80, I1, I8, I16, I32, I64, PTR
from tests.helpers import needs_avx2, needs_x86_64
from tests.targets.x86_64.expressions import (
    Apply,
    Branch,
    Constant,
    Operand,
    check,
    random_pattern,
)

pytestmark = needs_x86_64
every_level = pytest.mark.parametrize(
    "march", ["x86-64", pytest.param("x86-64-v3", marks=needs_avx2)]
)

INTEGERS = [I1, I8, I16, I32, I64]
FLOATS = [F32, F64, F80]
ARITY = {"unary": 1, "binary": 2, "compare": 2, "ternary": 3}
SHIFTS = [ops.SHL, ops.LSHR, ops.ASHR]


def operations(integers, reals):
    """Yield (op, result, operand types, flags) for all arithmetic on these types of lanes."""
    for op in ops.ALL:
        family, _, kind = op.shape.partition("_")
        for type in {"int": integers, "float": reals}.get(family, []):
            if op is not ops.BSWAP or type.bits > 8:
                yield op, I1 if kind == "compare" else type, [type] * ARITY[kind], 0
    for small, large in itertools.combinations(integers, 2):
        yield from [(ops.ZEXT, large, [small], 0), (ops.SEXT, large, [small], 0)]
        yield ops.TRUNC, small, [large], 0
    for small, large in itertools.combinations(reals, 2):
        yield from [(ops.FPEXT, large, [small], 0), (ops.FPTRUNC, small, [large], 0)]
    for integer, real in itertools.product(integers, reals):
        yield from [(ops.SITOFP, real, [integer], 0), (ops.UITOFP, real, [integer], 0)]
        for op, flags in itertools.product([ops.FPTOSI, ops.FPTOUI], [0, ops.IN_RANGE]):
            yield op, integer, [real], flags
        if integer.bits == real.bits:
            yield from [(ops.BITCAST, real, [integer], 0), (ops.BITCAST, integer, [real], 0)]
    for type in integers + reals:
        yield ops.SELECT, type, [I1, type, type], 0


def leaf(rng, kind, type, index):
    if kind == "c":
        return Constant(type, random_pattern(rng, type))
    return Operand(type, index, kind == "m")


def consume(rng, tree):
    """Use a result in one of the ways that selection treats differently."""
    type = tree.type
    if type is I1 and rng.random() < 0.6:
        arm_type = rng.choice([I8, I32, I64, F32, F64, F80])
        arms = [leaf(rng, rng.choice("rrc"), arm_type, 3), leaf(rng, "c", arm_type, 3)]
        rng.shuffle(arms)
        if rng.random() < 0.5:
            return Branch(tree, *arms)
        return Apply(ops.SELECT, arm_type, [tree, *arms])
    if type.is_int and type.bits < 64 and rng.random() < 0.5:
        return Apply(ops.ZEXT, I64, [tree])
    return tree


@every_level
def test_scalar_opcodes(march):
    rng = random.Random(march)
    trees = []
    for op, result, types, flags in operations(INTEGERS, FLOATS):
        for kinds in ["rrr", "mmm", "rmr", "rcr", "mcc", "crm"][: 2 if len(types) == 1 else 6]:
            args = [leaf(rng, kinds[n], type, n) for n, type in enumerate(types)]
            trees.append(consume(rng, Apply(op, result, args, flags)))
    for op in [ops.EQ, ops.ULT, ops.SLE]:
        trees.append(Apply(op, I1, [Operand(PTR, 0, False), Operand(PTR, 1, True)]))
    check(trees, march, 1, trials=10)


@every_level
def test_scalar_idioms(march):
    trees = []
    for type, op in itertools.product([I32, I64], [ops.SDIV, ops.UDIV]):
        x, y = Operand(type, 0, False), Operand(type, 1, False)
        quotient = Apply(op, type, [x, y])
        a, b = [Apply(ops.SUB, type, [x, Apply(ops.MUL, type, [quotient, y])]) for _ in "ab"]
        trees += [a, Apply(ops.ADD, type, [Apply(ops.XOR, type, [a, quotient]), b])]
    for type, bits in itertools.product([I8, I16], [1, 0x80, 0x100, 0x18000]):
        wide = Apply(ops.ZEXT, I32, [Operand(type, 0, True)])
        masked = Apply(ops.AND, I32, [wide, Constant(I32, bits)])
        trees += [Apply(op, I1, [masked, Constant(I32, 0)]) for op in (ops.EQ, ops.NE)]
    for type in [I32, I64]:
        count = Apply(ops.AND, type, [Operand(type, 1, False), Constant(type, type.bits - 1)])
        for shift, flags in [(count, ops.IN_RANGE), (Operand(type, 1, False), 0)]:
            bit = Apply(ops.SHL, type, [Constant(type, 1), shift], flags)
            mask = Apply(ops.ADD, type, [bit, Constant(type, type.mask)])
            trees.append(Apply(ops.AND, type, [Operand(type, 0, False), mask]))
    high_bit = Apply(ops.AND, I64, [Operand(I64, 0, False), Constant(I64, 1 << 40)])
    trees += [Apply(op, I1, [high_bit, Constant(I64, 0)]) for op in (ops.EQ, ops.NE)]
    for step in [Constant(I64, 8), Constant(I64, 1 << 31), Operand(I64, 1, False)]:
        trees += [Apply(ops.PTRADD, PTR, [Operand(PTR, 0, fold), step]) for fold in (True, False)]

    pair, half = Apply(ops.BITCAST, I64, [Operand(F64, 0, False)]), Constant(I64, 32)
    for part in [pair, Apply(ops.LSHR, I64, [pair, half])]:
        trees.append(Apply(ops.BITCAST, F32, [Apply(ops.TRUNC, I32, [part])]))
    low, high = [
        Apply(ops.ZEXT, I64, [Apply(ops.BITCAST, I32, [Operand(F32, n, False)])]) for n in (0, 1)
    ]
    packed = Apply(ops.OR, I64, [low, Apply(ops.SHL, I64, [high, half])])
    trees += [packed, Apply(ops.BITCAST, F64, [packed])]
    check(trees, march, 3, trials=30)


def random_graph(rng, type, depth, recipes, known):
    """Make an expression in which values, and so masks and flags too, have several users."""
    shared = known.setdefault(type, [])
    if shared and (depth == 0 or rng.random() < 0.3):
        return rng.choice(shared)
    choices = [recipe for recipe in recipes if recipe[1] is type]
    if depth == 0 or not choices:
        return leaf(rng, "c", type, 0)
    op, _, types, flags = rng.choice(choices)
    args = [random_graph(rng, arg, depth - 1, recipes, known) for arg in types]
    shared.append(Apply(op, type, args, flags))
    return shared[-1]


def random_graphs(rng, recipes, count):
    recipes = [r for r in recipes if r[0] is not ops.BITCAST]  # It would show which NaN came out.
    types = [recipe[1] for recipe in recipes if recipe[1].bits > 1]
    trees = []
    for _ in range(count):
        result, known = rng.choice(types), {}
        for index in range(4):
            type = rng.choice([result, rng.choice(types)])
            known.setdefault(type, []).append(Operand(type, index, rng.random() < 0.5))
        trees.append(random_graph(rng, result, 4, recipes, known))
    return trees


@every_level
def test_random_scalar_graphs(march):
    trees = random_graphs(random.Random(march), operations(INTEGERS, FLOATS), 300)
    check(trees, march, 6, trials=4)
