"""Every opcode at every type computes under qemu what the IR says."""

import itertools
import random

import pytest

from saphir.ir import ops
from saphir.ir.types import F32, F64, F128, I1, I8, I16, I32, I64, I128, vector
from tests.targets.aarch64.emulation import needs_arm
from tests.targets.x86_64 import test_vector_graphs as graphs
from tests.targets.x86_64 import test_vectors as vectors
from tests.targets.x86_64.expressions import Apply, Branch, Constant, Operand, check
from tests.targets.x86_64.test_opcodes import INTEGERS, leaf, operations, random_graphs

pytestmark = needs_arm

MARCH = "armv8-a"
FLOATS = [F32, F64]


def consume(rng, tree):
    """Use a result in one of the ways that selection treats differently."""
    if tree.type is I1 and rng.random() < 0.7:
        type = rng.choice([I8, I32, I64, F64])
        arms = [leaf(rng, "c", type, 0), leaf(rng, "c", type, 0)]
        return Branch(tree, *arms) if rng.random() < 0.6 else Apply(ops.SELECT, type, [tree, *arms])
    if tree.type.is_int and tree.type.bits < 64 and rng.random() < 0.6:
        return Apply(ops.ZEXT, I64, [tree])
    return tree


def test_scalar_opcodes():
    rng, trees = random.Random(1), []
    for op, result, types, flags in operations([*INTEGERS, I128], [*FLOATS, F128]):
        is_wide = any(type.bits == 128 for type in (result, *types))
        for kinds in ["rrr", "mmm", "rcr", "crm"][: 1 if is_wide else 2 if len(types) == 1 else 4]:
            args = [leaf(rng, kinds[n], type, n) for n, type in enumerate(types)]
            trees.append(consume(rng, Apply(op, result, args, flags)))
    for (op, (arithmetic, _)), type in itertools.product(ops.CHECKED.items(), [I8, I32, I64, I128]):
        for kinds in ("rr", "mc"):
            args = [leaf(rng, kind, type, n) for n, kind in enumerate(kinds)]
            test, result = Apply(op, I1, args), Apply(arithmetic, type, args)
            trees += [consume(rng, test), Branch(test, Constant(type, 7), result)]
    check(trees, MARCH, 1, trials=8)


def random_condition(rng, depth):
    """Comparisons of operand 3 with constants, in chains."""
    if depth and rng.random() < 0.5:
        parts = [random_condition(rng, depth - 1), random_condition(rng, 0)]
        return Apply(rng.choice([ops.AND, ops.OR]), I1, rng.sample(parts, 2))
    x = Operand(I32, 3, False)
    if rng.random() < 0.3:
        x, other = Apply(ops.BITCAST, F32, [x]), leaf(rng, "c", F32, 3)
        return Apply(
            rng.choice([ops.FEQ, ops.FNE, ops.FLT, ops.FLE]), I1, rng.sample([x, other], 2)
        )
    other = Constant(I32, rng.randrange(-40, 40) & I32.mask)
    op = rng.choice([ops.EQ, ops.NE, ops.SLT, ops.SLE, ops.ULT, ops.ULE])
    return Apply(op, I1, rng.sample([x, other], 2))


def test_chains_of_comparisons_and_bit_fields():
    rng = random.Random(3)
    trees = [consume(rng, random_condition(rng, 3)) for _ in range(150)]
    for type, start, width, spill in itertools.product([I32, I64], [0, 5], [1, 9, 27], [0, 1]):
        low, count = (1 << width) - 1, Constant(type, start)
        x, y = Operand(type, 0, False), Operand(type, 1, False)
        kept = Apply(ops.AND, type, [x, Constant(type, ~(low << start) & type.mask)])
        for mask in (low, low >> 1 | spill << width):
            masked = Apply(ops.AND, type, [y, Constant(type, mask)])
            shifted = Apply(ops.SHL, type, [y, count])
            for field in (
                Apply(ops.SHL, type, [masked, count]) if start else masked,
                Apply(ops.AND, type, [shifted, Constant(type, mask << start & type.mask)]),
            ):
                trees.append(consume(rng, Apply(ops.OR, type, [kept, field])))
    check(trees, MARCH, 3, trials=12)


def test_random_scalar_graphs():
    trees = random_graphs(random.Random(4), operations(INTEGERS, FLOATS), 200)
    check(trees, MARCH, 4, trials=4, level=1)


@pytest.mark.parametrize(
    "test",
    [
        vectors.test_arithmetic,
        vectors.test_operations_across_lanes,
        vectors.test_shuffles,
        vectors.test_random_graphs,
        vectors.test_idioms,
        graphs.test_mixed_graphs,
    ],
)
def test_vectors(test):
    test(MARCH)


def test_widening_and_narrowing():
    rng, trees = random.Random(5), []
    for (narrow, wide), lanes, op in itertools.product(
        [(I8, I16), (I16, I32), (I32, I64), (I8, I32)], [4, 16], [ops.ADD, ops.SUB, ops.MUL]
    ):
        source, result = vector(narrow, lanes), vector(wide, lanes)
        for first, second in itertools.product([ops.ZEXT, ops.SEXT], repeat=2):
            a = Apply(first, result, [Operand(source, 0, True)])
            b = Apply(second, result, [Operand(source, 1, True)])
            number = vectors.uniform(result, rng.choice([3, -3, narrow.mask, narrow.mask + 1]))
            other = Operand(result, 2, True)
            tree = Apply(op, result, rng.sample([a, rng.choice([b, b, number, other])], 2))
            tree = Apply(rng.choice([ops.ADD, ops.SUB]), result, rng.sample([tree, other], 2))
            count = vectors.uniform(result, rng.choice([1, narrow.bits, narrow.bits + 1]))
            shifted = Apply(rng.choice([ops.LSHR, ops.ASHR]), result, [tree, count])
            trees += [
                tree,
                Apply(ops.TRUNC, source, [shifted]),
                Apply(ops.ADD, result, [shifted, a]),
            ]
    check(trees, MARCH, 5, trials=3)
