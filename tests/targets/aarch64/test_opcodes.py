"""Every opcode at every type, and every selection rule, computes under qemu what the IR says."""

import itertools
import random

import pytest

from saphir.ir import ops
from saphir.ir.types import F32, F64, F128, I1, I8, I16, I32, I64, I128, PTR, SCALARS, vector
from saphir.rules.reader import read_rules
from saphir.rules.scope import is_literal
from tests.helpers import ROOT
from tests.targets.aarch64.emulation import needs_arm
from tests.targets.x86_64 import test_vectors as vectors
from tests.targets.x86_64.expressions import Apply, Branch, Constant, Operand, check, random_pattern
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


class Misfit(Exception):
    """The types that were drawn do not suit the pattern."""


def telling_constant(rng, name, type):
    """Shift counts, runs of ones and small numbers, which is what guards look for."""
    if type.is_float:
        return random_pattern(rng, type)
    count = rng.randrange(type.bits)
    run = (2 << rng.randrange(type.bits)) - 1
    small = rng.choice([rng.randrange(40), 4095, 4096, 4097, 1 << count, (1 << count) + 1])
    choices = {"#m": [run, run >> 9, run << 3, ~(run >> 9 << 3)], "#c": [small, -small, run]}
    return rng.choice(choices.get(name, [3, 3, count, type.bits - 3])) & type.mask


def instantiate(rng, node, type, bound):
    """Make a tree of this type that a rule's pattern might match."""
    allowed = [SCALARS[name] for text in node.types for name in text.split("/") if name in SCALARS]
    if (allowed and type not in allowed) or ("float" in node.types and not type.is_float):
        raise Misfit
    if is_literal(node):
        return Constant(type, (1 if node.head == "true" else int(node.head, 0)) & type.mask)
    if node.is_leaf or node.head == "load":
        name = node.head if node.head != "_" else len(bound)
        if name not in bound:
            if node.head[0] == "#":
                bound[name] = Constant(type, telling_constant(rng, name, type))
            elif type is I1 and rng.random() < 0.8:
                bound[name] = random_condition(rng, 1)
            else:
                bound[name] = Operand(type, place_of(type, bound), not node.is_leaf)
        if bound[name].type is not type:
            raise Misfit
        return bound[name]
    op = ops.BY_NAME[node.head]
    if op.shape == "convert":
        recipes = [r[2] for r in operations(INTEGERS, FLOATS) if r[0] is op and r[1] is type]
    elif op.shape.endswith(("compare", "overflow")):
        family = FLOATS if op.shape.startswith("float") else [I32, I64]
        recipes = [[compared] * 2 for compared in family] if type is I1 else []
    elif op is ops.PTRADD or op is ops.SELECT or type is PTR:
        recipes = {ops.PTRADD: [[PTR, I64]] * (type is PTR), ops.SELECT: [[I1, type, type]]}.get(op)
    else:
        is_right = type.is_float == op.shape.startswith("float") and (op, type) != (ops.BSWAP, I8)
        recipes = [[type] * len(node.args)] * (is_right and (type is not I1 or op.commutative))
    if not recipes:
        raise Misfit
    pairs = zip(node.args, rng.choice(recipes), strict=True)
    return Apply(op, type, [instantiate(rng, arg, arg_type, bound) for arg, arg_type in pairs])


def place_of(type, bound):
    """Operand 3 is for conditions, so a fourth one shares the place of the first."""
    operands = [tree for tree in bound.values() if isinstance(tree, Operand)]
    if len(operands) >= 3 and operands[0].type is not type:
        raise Misfit
    return len(operands) % 3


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


@pytest.mark.parametrize(("name", "copies"), [("scalars", 6), ("conditions", 4), ("branches", 12)])
def test_what_rules_match(name, copies):
    rng, trees = random.Random(name), []
    path = ROOT / "src/saphir/targets/aarch64/select" / f"{name}.rules"
    for rule in read_rules(path.read_text(), name):
        found = []
        for _ in range(60 * copies):
            try:
                type = rng.choice([*INTEGERS, I32, I64, *FLOATS, PTR])
                found.append(consume(rng, instantiate(rng, rule.pattern, type, {})))
            except Misfit:
                continue
            if len(found) == copies:
                break
        trees += found
    check(trees, MARCH, 2, trials=5)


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
