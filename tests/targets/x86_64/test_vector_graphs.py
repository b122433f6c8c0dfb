"""Random graphs that mix vector lengths, masks and scalars, also between the psABI's levels.

Lowering keeps values in the pieces that made them and looks through earlier operations, so its
faults show where one operation feeds another. SAPHIR_BATCHES multiplies the work.
"""

import itertools
import os
import random

import pytest

from saphir.ir import ops
from saphir.ir.graph import const
from saphir.ir.types import F32, F64, I1, I8, I16, I32, I64, vector
from tests.helpers import needs_march
from tests.targets.x86_64.expressions import OPERANDS, Apply, Branch, Operand, check
from tests.targets.x86_64.test_opcodes import INTEGERS, leaf, operations
from tests.targets.x86_64.test_vectors import (
    INT_COMBINERS,
    LANES,
    MARCHES,
    has_code,
    shuffle_patterns,
    uniform,
    vector_leaf,
)

BETWEEN_LEVELS = ["x86-64+ssse3", "x86-64+sse4.1", "x86-64+avx", "x86-64+fma", "x86-64+avx2"]
NARROWED = ["x86-64-v3/16", "x86-64-v4/16", "x86-64-v4/32", "znver4"]
BATCHES = int(os.environ.get("SAPHIR_BATCHES", "1"))
COUNTS = [1, 2, 4, 4, 8, 8, 16, 32]

# A float's bits would show which NaN came out, and a division would seldom be defined.
RECIPES = [
    (op, result, types)
    for op, result, types, flags in operations(INTEGERS, [F32, F64])
    if not flags and has_code(op, result, types) and not op.can_trap
    if op is not ops.BITCAST or result.is_float
]


class Graph:
    def __init__(self, rng):
        self.rng, self.known, self.operands = rng, {}, 0

    def value(self, type, depth):
        rng, shared = self.rng, self.known.setdefault(type, [])
        if shared and rng.random() < (0.25 if depth else 0.6):
            return rng.choice(shared)
        if not depth:
            tree = self.leaf(type)
        elif rng.random() < 0.5:
            tree = self.by_lanes(type, depth - 1)
        else:
            across = self.to_vector if type.is_vector else self.to_scalar
            tree = across(type, depth - 1)
        shared.append(tree)
        return tree

    def leaf(self, type):
        if self.operands == OPERANDS:
            return (vector_leaf if type.is_vector else leaf)(self.rng, "c", type, 0)
        self.operands += 1
        if type.is_vector:
            return vector_leaf(self.rng, self.rng.choice("rmmms"), type, self.operands - 1)
        return Operand(type, self.operands - 1, self.rng.random() < 0.5)

    def by_lanes(self, type, depth):
        op, _, lanes = self.rng.choice([recipe for recipe in RECIPES if recipe[1] is type.element])
        args = [self.value(type.with_element(lane), depth) for lane in lanes]
        if len(args) == 2 and type.is_vector and self.rng.random() < 0.25:
            args[1] = vector_leaf(self.rng, "u", args[1].type, 0)
        return Apply(op, type, args)

    def to_vector(self, type, depth):
        rng, lane, kind = self.rng, type.element, self.rng.randrange(8)
        if kind == 0:
            return Apply(ops.SPLAT, type, [self.value(lane, depth)])
        if kind == 1:
            args = [self.value(type, depth), self.value(lane, depth)]
            return Apply(ops.INSERT, type, args, 0, rng.choice([0, rng.randrange(type.lanes)]))
        if kind == 2:
            args = [self.value(t, depth) for t in (I1, type, type)]
            return Branch(*args) if rng.random() < 0.7 else Apply(ops.SELECT, type, args)
        if kind == 3:
            args = [self.value(t, depth) for t in (type.with_element(I1), type, type)]
            return Apply(ops.SELECT, type, args)
        if kind == 4:
            return self.bitcast(type, depth)
        source = vector(lane, rng.choice([type.lanes, rng.choice(COUNTS)]))
        patterns = [tuple(p) for p in shuffle_patterns(rng, source.lanes) if len(p) == type.lanes]
        patterns.append(tuple(rng.randrange(2 * source.lanes) for _ in range(type.lanes)))
        args = [self.value(source, depth), self.value(source, depth)]
        return Apply(ops.SHUFFLE, type, args, 0, rng.choice(patterns))

    def to_scalar(self, type, depth):
        rng, kind = self.rng, self.rng.randrange(5)
        source = vector(type, rng.choice(COUNTS))
        if kind == 0 and type.is_int:
            combiner = rng.choice(INT_COMBINERS)
            return Apply(ops.REDUCE, type, [self.value(source, depth)], 0, combiner)
        if kind == 1 and type.is_int and source.lanes <= type.bits:
            return Apply(ops.MASK_BITS, type, [self.value(source.with_element(I1), depth)])
        if kind == 2:
            return self.bitcast(type, depth)
        lane = rng.choice([0, rng.randrange(source.lanes)])
        return Apply(ops.EXTRACT, type, [self.value(source, depth)], 0, lane)

    def bitcast(self, type, depth):
        if type.bits == 1:
            sources = [type] if type.lanes > 1 else [I1, vector(I1, 1)]
        else:
            lanes = [t for t in (I8, I16, I32, I64) if type.size // 64 <= t.size <= type.size]
            sources = [vector(t, type.size // t.size) for t in lanes]
            sources += [t for t in lanes if t.size == type.size]
        return Apply(ops.BITCAST, type, [self.value(self.rng.choice(sources), depth)])


@pytest.mark.parametrize(
    "march", [pytest.param(m, marks=needs_march(m)) for m in MARCHES + BETWEEN_LEVELS + NARROWED]
)
def test_mixed_graphs(march):
    for batch in range(BATCHES):
        rng, trees = random.Random(f"{march} {batch}"), []
        for _ in range(40):
            lane = rng.choice([*LANES, I1])
            type = rng.choice([lane, *[vector(lane, rng.choice(COUNTS))] * 4])
            trees.append(Graph(rng).value(type, rng.choice([2, 3, 3, 4])))
        check(trees, march, batch, trials=3)


@pytest.mark.parametrize("march", [pytest.param(m, marks=needs_march(m)) for m in BETWEEN_LEVELS])
def test_unaligned_operands(march):
    """AVX alone brings instructions that need no alignment, but vectors still use SSE's."""
    type = vector(I32, 4)
    check([Apply(ops.ADD, type, [Operand(type, 0, False), Operand(type, 1, True)])], march, 1)


@pytest.mark.parametrize("march", [pytest.param(m, marks=needs_march(m)) for m in MARCHES])
def test_a_mask_of_one_lane_is_a_bit(march):
    type = vector(I8, 1)
    mask = Apply(ops.SLT, vector(I1, 1), [Operand(type, 0, True), Operand(type, 1, True)])
    check([Apply(ops.BITCAST, I1, [mask])], march, 1)


@pytest.mark.parametrize("march", [pytest.param(m, marks=needs_march(m)) for m in MARCHES])
def test_a_lane_among_zeros_does_not_bring_its_neighbours(march):
    """Casts lead from the operand back to a load, by way of an integer that drops the rest."""
    trees = []
    for lane, size in itertools.product([I32, I64], [16, 32, 64]):
        type = vector(lane, size // lane.size)
        loaded = Apply(ops.BITCAST, type, [Operand(vector(I8, size), 1, True)])
        first = Apply(ops.EXTRACT, lane, [loaded], 0, 0)
        alone = Apply(ops.INSERT, type, [uniform(type, 0), first], 0, 0)
        trees.append(Apply(ops.ADD, type, [Operand(type, 0, False), alone]))
    check(trees, march, 1, trials=2)


class InsertByName(Apply):
    def __init__(self, args, source):
        super().__init__(ops.SHUFFLE, args[0].type, args, 0, (4 + source, 1, 2, 3))
        self.immediate = const(I32, source << 6)

    def build(self, at, places, built):
        args = [arg.build(at, places, built) for arg in self.args]
        return at.emit(ops.NATIVE, self.type, [*args, self.immediate], "insertps")


@needs_march("x86-64-v3")
def test_insertps_picks_its_lane_from_what_was_loaded():
    args = [Operand(vector(F32, 4), n, True) for n in (0, 1)]
    check([InsertByName(args, source) for source in range(4)], "x86-64-v3", 1, trials=2)


def rare_shortcuts(lane, lanes):
    """Random graphs seldom have the zeros and the bounds that these need."""
    type, wide = vector(lane, lanes), vector(I64, lanes)
    x, y, zero = Operand(type, 0, True), Operand(type, 1, True), uniform(type, 0)
    block = min(lanes, 16 // lane.size)
    for slide in (-1, 1):
        picks = tuple(n + slide if 0 <= n % block + slide < block else lanes for n in range(lanes))
        yield Apply(ops.SHUFFLE, type, [x, zero], 0, picks)
        yield Apply(ops.SHUFFLE, type, [zero, x], 0, tuple(n ^ lanes for n in picks))
    yield Apply(ops.INSERT, type, [zero, Operand(lane, 0, False)], 0, 0)
    halves = [Apply(ops.LSHR, type, [z, uniform(type, 1)]) for z in (x, y)]
    yield Apply(ops.ULT, vector(I1, lanes), halves)
    for op in (ops.ZEXT, ops.SEXT) if lane is not I64 else ():
        a, b = Apply(op, wide, [x]), Apply(op, wide, [y])
        yield Apply(ops.EXTRACT, I64, [a], 0, 1)
        yield Apply(ops.MUL, wide, [Apply(ops.SUB, wide, [a, b]), b])


@pytest.mark.parametrize("march", [pytest.param(m, marks=needs_march(m)) for m in MARCHES])
def test_rare_shortcuts(march):
    types = itertools.product([I8, I16, I32, I64], [2, 16])
    check([tree for type in types for tree in rare_shortcuts(*type)], march, 1, trials=4)
