"""Every vector opcode computes natively what the IR says, at every level of the instruction set.

Vectors come narrower than a register, as wide and wider. Set SAPHIR_THOROUGH to try every size
with every kind of operand, and not a seeded sample.
"""

import itertools
import os
import random

import pytest

from saphir.ir import floats, ops
from saphir.ir.types import F32, F64, F80, I1, I8, I16, I32, I64, PTR, VOID, vector
from saphir.support.diagnostics import CompileError
from saphir.targets.x86_64.target import X86_64
from tests.helpers import needs_march, target_for
from tests.targets.x86_64.expressions import Apply, Branch, Constant, Operand, check, random_pattern
from tests.targets.x86_64.test_opcodes import INTEGERS, leaf, operations, random_graphs

MARCHES = ["x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4"]
every_level = pytest.mark.parametrize(
    "march", [pytest.param(march, marks=needs_march(march)) for march in MARCHES]
)
THOROUGH = "SAPHIR_THOROUGH" in os.environ
LANES = [I8, I16, I32, I64, F32, F64]
COUNTS = [1, 2, 4, 8, 16, 32, 64]
INT_COMBINERS = [ops.ADD, ops.MUL, ops.AND, ops.OR, ops.XOR, ops.SMIN, ops.SMAX, ops.UMIN, ops.UMAX]


def some(rng, choices, count):
    return choices if THOROUGH else rng.sample(choices, min(count, len(choices)))


def counts_for(rng, march, bits):
    """One full register, and one other size."""
    full = min(8 * target_for(march).vector_bytes // max(bits, 8), 64)
    return [full, *some(rng, [n for n in COUNTS if n != full and n <= 4 * full], 1)]


def vector_leaf(rng, kind, type, index):
    """A mask comes from comparing lanes of any width."""
    if type.bits == 1 and kind in "rm":
        lane = rng.choice(LANES)
        shape = "float_compare" if lane.is_float else "int_compare"
        op = rng.choice([op for op in ops.ALL if op.shape == shape])
        compared = vector(lane, type.lanes)
        args = [Operand(compared, index, kind == "m"), leaf(rng, "c", compared, index)]
        return Apply(op, type, args)
    if kind == "s":
        return Apply(ops.SPLAT, type, [leaf(rng, rng.choice("rm"), type.element, index)])
    if kind == "u":
        return Constant(type, (random_pattern(rng, type.element),) * type.lanes)
    return leaf(rng, kind, type, index)


def consume(rng, tree):
    """Pass some results along an edge, and use a mask in one of several ways."""
    type = tree.type
    if type.is_vector and rng.random() < 0.2 and all(o.index != 3 for o in tree.operands()):
        other = vector_leaf(rng, "c", type, 3)
        return consume(rng, Branch(Constant(I1, 1), tree, other))
    if not type.is_vector or type.bits > 1 or rng.random() < 0.1:
        return tree
    wide = vector(rng.choice(LANES), type.lanes)
    if wide.is_int and rng.random() < 0.5:
        return Apply(rng.choice([ops.ZEXT, ops.SEXT]), wide, [tree])
    arms = [Operand(wide, 3, True), vector_leaf(rng, "c", wide, 3)]
    arms[1] = rng.choice([arms[1], Constant(wide, (0,) * type.lanes)])
    rng.shuffle(arms)
    return Apply(ops.SELECT, wide, [tree, *arms])


def has_code(op, result, types):
    """Masks have only logic."""
    if op.shape == "convert":
        return result.bits > 1 or op is ops.TRUNC
    return types[-1].bits > 1 or op in (*INT_COMBINERS, ops.SUB, ops.EQ, ops.NE, ops.SELECT)


def in_range(rng, op, result, source):
    """Floats that convert, as an operand that is no constant."""
    least = -(1 << result.bits - 1) if op is ops.FPTOSI else 0
    numbers = [
        least + rng.randrange(result.mask - (result.mask >> 20)) for _ in range(source.lanes)
    ]
    fixed = Constant(source, tuple(floats.from_int(source.element, n) for n in numbers))
    return Branch(Constant(I1, 1), fixed, Operand(source, 0, True))


@every_level
def test_arithmetic(march):
    rng, trees = random.Random(march), []
    for op, lane, operand_lanes, flags in operations(INTEGERS, [F32, F64]):
        if not has_code(op, lane, operand_lanes):
            continue
        for lanes in counts_for(rng, march, operand_lanes[-1].bits):
            result, types = vector(lane, lanes), [vector(type, lanes) for type in operand_lanes]
            variants = ["r", "m"] if len(types) == 1 else ["rrr", "mmm", "mrc", "rcm", "rur", "rsr"]
            for kinds in some(rng, variants, 3 if op in (ops.SHL, ops.LSHR, ops.ASHR) else 1):
                args = [vector_leaf(rng, kinds[n], type, n) for n, type in enumerate(types)]
                args = [in_range(rng, op, result, types[0])] if flags else args
                trees.append(consume(rng, Apply(op, result, args, flags)))
    check(trees, march, 1, trials=3)


def lane_operations(rng, type):
    """Yield (op, result, operand types, aux) for what is not done lane by lane."""
    lane, lanes = type.element, type.lanes
    yield ops.SPLAT, type, [lane], None
    yield ops.SELECT, type, [I1, type, type], None
    for index in some(rng, list(range(lanes)), 2)[-9:]:
        yield ops.EXTRACT, lane, [type], index
        yield ops.INSERT, type, [type, lane], index
    for op in INT_COMBINERS if lane.is_int else [ops.FADD, ops.FMUL, ops.FMIN, ops.FMAX]:
        yield ops.REDUCE, lane, [type], op
    if lane is I1:
        yield ops.MASK_BITS, rng.choice([t for t in INTEGERS if t.bits >= lanes]), [type], None
    for op, (bits, wide, group) in ops.GROUPS.items():
        if lane.is_int and lane.bits == bits and lanes >= group:
            yield op, vector(I32 if wide == 32 else I64, lanes // group), [type, type], None
    for other in LANES if lane is not I1 else ():
        if other.size == type.size:
            yield from [(ops.BITCAST, other, [type], None), (ops.BITCAST, type, [other], None)]
        elif other.size < type.size and other.is_int:
            yield ops.BITCAST, vector(other, type.size // other.size), [type], None


@every_level
def test_operations_across_lanes(march):
    rng, trees = random.Random(march), []
    for lane in [I1, I1, *LANES]:
        for lanes in {*counts_for(rng, march, lane.bits), rng.choice([1, 2, 4])}:
            for op, result, types, aux in lane_operations(rng, vector(lane, lanes)):
                make = [vector_leaf if type.is_vector else leaf for type in types]
                args = [make[n](rng, rng.choice("rm"), type, n) for n, type in enumerate(types)]
                trees.append(consume(rng, Apply(op, result, args, 0, aux)))
            tree = Operand(vector(lane, lanes), 0, True)
            for index in rng.sample(range(lanes), lanes):
                scalar = Operand(lane, 1 + index % 3, rng.random() < 0.5)
                tree = Apply(ops.INSERT, tree.type, [tree, scalar], 0, index)
            trees.append(tree)
    check(trees, march, 2, trials=4)


def shuffle_patterns(rng, lanes):
    """Patterns that instructions exist for, those that vectorizers make, and random ones."""
    both = 2 * lanes
    zipped = [n // 2 + n % 2 * lanes for n in range(both)]
    yield from [zipped, zipped[:lanes], zipped[lanes:], range(both), range(lanes)[::-1]]
    yield from [range(start, both, 2) for start in (0, 1)]
    yield from [range(start, start + lanes) for start in (1, lanes - 1, rng.randrange(lanes))]
    yield from [range(1, both, 4), [n // 4 + n % 4 * (lanes // 2) for n in range(both)]]
    yield [(3 * n + 1) % both for n in range(lanes)]
    yield [n + lanes * rng.randrange(2) for n in range(lanes)]
    yield [rng.randrange(both)] * lanes
    for count in [n for n in COUNTS if n < lanes]:
        start = count * rng.randrange(both // count)
        yield range(start, start + count)
        yield [n ^ count for n in range(lanes)]
        for sources in (1, 2):
            groups = [rng.randrange(sources * lanes // count) for _ in range(lanes // count)]
            yield [group * count + n for group in groups for n in range(count)]
            local = [rng.randrange(count) + lanes * rng.randrange(sources) for _ in range(count)]
            yield [start + n for start in range(0, lanes, count) for n in local]
    for count in some(rng, COUNTS, 2):
        yield [rng.randrange(both) for _ in range(count)]


@pytest.mark.parametrize(
    "march", [pytest.param(march, marks=needs_march(march)) for march in [*MARCHES, "znver4"]]
)
def test_shuffles(march):
    rng, trees = random.Random(march), []
    for lane in [I1, I8, I16, F32, I64]:
        for lanes in counts_for(rng, march, lane.bits):
            type = vector(lane, lanes)
            patterns = [tuple(p) for p in shuffle_patterns(rng, lanes) if 0 < len(p) <= 64]
            for pattern in some(rng, patterns, 6 if lane is I1 else 30):
                args = [vector_leaf(rng, rng.choice("rm"), type, n) for n in range(2)]
                args[1] = rng.choice([args[1]] * 4 + [args[0], vector_leaf(rng, "c", type, 1)])
                result = vector(lane, len(pattern))
                trees.append(consume(rng, Apply(ops.SHUFFLE, result, args, 0, pattern)))
    check(trees, march, 3, trials=3)


@every_level
def test_random_graphs(march):
    trees = []
    for lanes in COUNTS if THOROUGH else [4, 16]:
        target = target_for(march)
        recipes = [
            (op, vector(result, lanes), [vector(type, lanes) for type in types], 0)
            for op, result, types, flags in operations(INTEGERS, [F32, F64])
            if not flags and target.vector_cost(op, vector(result, 2), vector(types[-1], 2))
        ]
        trees += random_graphs(random.Random(lanes), recipes, 200 if THOROUGH else 20)
    check(trees, march, 4, trials=2)


def uniform(type, number):
    return Constant(type, (number & type.mask,) * type.lanes)


def narrowing_idioms(lanes):
    """Clamps that packing can do, and near misses."""
    for wide, narrow in itertools.combinations([I64, I32, I16, I8], 2):
        source, result = vector(wide, lanes), vector(narrow, lanes)
        half, x = 1 << narrow.bits - 1, Operand(source, 0, True)
        halved = Apply(ops.LSHR, source, [x, uniform(source, 1)])
        for low, high in [(0, 2 * half - 1), (-half, half - 1), (0, half), (-1, 2 * half - 1)]:
            above = Apply(ops.SMAX, source, [x, uniform(source, low)])
            for operand in (above, x, halved):
                clamped = Apply(ops.SMIN, source, [operand, uniform(source, high)])
                yield Apply(ops.TRUNC, result, [clamped])
        for op, spare in itertools.product([ops.LSHR, ops.ASHR], [0, 1]):
            count = uniform(source, wide.bits - narrow.bits - spare)
            yield Apply(ops.TRUNC, result, [Apply(op, source, [x, count])])


def product_idioms(lanes):
    for narrow, wide in [(I32, I64), (I16, I32), (I8, I32)]:
        source, result = vector(narrow, lanes), vector(wide, lanes)
        for first, second in itertools.product([ops.ZEXT, ops.SEXT], repeat=2):
            a = Apply(first, result, [Operand(source, 0, True)])
            yield Apply(ops.MUL, result, [a, Apply(second, result, [Operand(source, 1, True)])])
        for number in (0x7FFF, 0x8000, -0x8000):
            yield Apply(ops.MUL, result, [a, uniform(result, number)])
    for type in [vector(F32, lanes), vector(F64, lanes)]:
        for negated in itertools.product([False, True], repeat=3):
            args = [Operand(type, n, n == sum(negated)) for n in range(3)]
            args = [
                Apply(ops.FNEG, type, [a]) if n else a for a, n in zip(args, negated, strict=True)
            ]
            yield Apply(ops.FMA, type, args)


def mask_idioms(lanes):
    mask, wide = vector(I1, lanes), vector(I64, lanes)
    for type in [vector(F32, lanes), vector(F64, lanes)]:
        a, b = Operand(type, 0, False), Operand(type, 1, False)
        less = Apply(ops.FLT, mask, [a, b])
        opposite = Apply(ops.XOR, mask, [less, uniform(mask, 1)])
        for condition in (less, opposite, Apply(ops.AND, mask, [opposite, less])):
            yield from [Apply(ops.SELECT, type, [condition, x, y]) for x, y in ((a, b), (b, a))]
        ones, total = Apply(ops.ZEXT, wide, [less]), Operand(wide, 2, True)
        yield from [Apply(ops.ADD, wide, [total, ones]), Apply(ops.ADD, wide, [ones, total])]
    pointers = vector(PTR, lanes)
    start = Apply(ops.SPLAT, pointers, [Operand(PTR, 0, True)])
    moved = Apply(ops.PTRADD, pointers, [start, Operand(wide, 1, True)])
    yield from [
        Apply(ops.EXTRACT, PTR, [moved], 0, lanes - 1),
        Apply(ops.ULT, mask, [start, moved]),
    ]


@every_level
def test_idioms(march):
    rng, trees = random.Random(march), []
    for idioms in (narrowing_idioms, product_idioms, mask_idioms):
        for lanes in counts_for(rng, march, 16):
            trees += idioms(lanes)
    check(trees, march, 5, trials=3)


@pytest.mark.parametrize(
    ("op", "type"), [(ops.SHL, vector(I1, 8)), (ops.FADD, vector(F80, 2))], ids=str
)
def test_an_operation_without_code_is_refused(op, type):
    assert X86_64().vector_cost(op, type, type) is None
    with pytest.raises(CompileError, match=r"no code for|cannot exceed"):
        check([Apply(op, type, [Operand(type, 0, True), Operand(type, 1, True)])], "x86-64", 5)


@pytest.mark.parametrize(
    ("march", "op", "result", "operand", "aux", "expected"),
    [
        ("x86-64", ops.ADD, (I32, 4), (I32, 4), None, 1),
        ("x86-64", ops.ADD, (I32, 16), (I32, 16), None, 4),
        ("x86-64", ops.SMIN, (I32, 4), (I32, 4), None, 4),
        ("x86-64-v2", ops.SMIN, (I32, 4), (I32, 4), None, 1),
        ("x86-64", ops.SDIV, (I32, 4), (I32, 4), None, None),
        ("x86-64", ops.ZEXT, (I32, 16), (I8, 16), None, 6),
        ("x86-64", ops.SHUFFLE, (F32, 4), (F32, 4), (0, 2, 4, 6), 1),
        ("x86-64-v3", ops.SHUFFLE, (F32, 8), (F32, 8), tuple(range(0, 16, 2)), 2),
        ("x86-64-v3", ops.SHUFFLE, (F32, 8), (F32, 8), tuple(range(7, 15)), 2),
        ("x86-64-v3", ops.SHUFFLE, (I8, 32), (I8, 32), tuple(range(32))[::-1], 2),
        ("x86-64-v3", ops.SHUFFLE, (F64, 8), (F64, 4), (0, 4, 1, 5, 2, 6, 3, 7), 4),
        ("x86-64-v3", ops.TRUNC, (I8, 32), (I32, 32), None, 8),
        ("x86-64-v3", ops.SHL, (I32, 8), (I32, 8), True, 2),
        ("x86-64-v3", ops.MASK_BITS, I32, (I1, 8), None, 1),
        ("x86-64-v4", ops.SHUFFLE, (F32, 16), (F32, 16), tuple(range(0, 32, 2)), 1),
        ("x86-64-v4", ops.MASKED_STORE, VOID, (I8, 64), None, 1),
        ("x86-64-v4", ops.ULT, (I1, 8), (I64, 8), None, 1),
    ],
    ids=str,
)
def test_prices_count_instructions(march, op, result, operand, aux, expected):
    result = vector(*result) if isinstance(result, tuple) else result
    assert X86_64(march).vector_cost(op, result, vector(*operand), aux) == expected
