"""Bounds hold every result that the semantics can give."""

import random
from functools import reduce

import pytest

from saphir.analysis import bounds
from saphir.ir import ops
from saphir.ir.semantics import Undefined, evaluate
from saphir.ir.types import I1, I8, I16

COMPARISONS = [ops.EQ, ops.NE, ops.SLT, ops.SLE, ops.ULT, ops.ULE]


def sample(rng, type):
    """Return a few patterns that lie close together or share bits, and their bounds."""
    centre = rng.choice([0, 0, 3, 8, type.mask >> 1, type.mask, rng.getrandbits(type.bits)])
    step, spread = rng.choice([1, 1, 4]), rng.choice([0, 1, 3, 20, 200])
    patterns = [centre + step * rng.randint(-spread, spread) & type.mask for _ in range(3)]
    return patterns, reduce(bounds.join, [bounds.exactly(type, p) for p in patterns])


def holds(known, pattern):
    return (
        known is not None
        and known.least <= known.type.signed(pattern) <= known.greatest
        and known.low <= pattern <= known.high
        and known.sure & ~pattern == pattern & ~known.maybe == 0
    )


def signature(rng, op):
    type = rng.choice([I8, I8, I8, I1])
    if op.shape == "convert":
        return (type, [I16]) if op is ops.TRUNC else (I16, [type])
    if op is ops.SELECT:
        return type, [I1, type, type]
    return I1 if op in COMPARISONS else type, [type] * (1 if op.shape == "int_unary" else 2)


@pytest.mark.parametrize("op", sorted(bounds.UNDERSTOOD, key=str), ids=str)
def test_operations(op):
    rng = random.Random(op.name)
    for _ in range(500):
        type, operand_types = signature(rng, op)
        patterns, operands = zip(*[sample(rng, t) for t in operand_types], strict=True)
        flags = rng.randrange(4) if op in bounds.ARITHMETIC else 0
        known = bounds.apply(op, type, flags, list(operands))
        for _ in range(6):
            args = [rng.choice(choices) for choices in patterns]
            if op in bounds.ARITHMETIC:
                evaluate(op, type, type, args, bounds.no_wrap_flags(op, *operands))
            try:
                result = evaluate(op, type, operand_types[-1], args, flags)
            except Undefined:
                continue
            assert holds(known, result), (flags, args, [o.parts() for o in operands])


def test_assumptions_and_widening():
    rng = random.Random(0)
    for _ in range(3000):
        (lefts, a), (rights, b) = sample(rng, I8), sample(rng, I8)
        op = rng.choice(COMPARISONS)
        widened = bounds.widen(a, bounds.join(a, b))
        for left, right in zip(lefts, rights, strict=True):
            assert holds(widened, left) and holds(widened, right)
            if evaluate(op, I1, I8, [left, right]):
                assert holds(bounds.assume(a, op, b, True), left)
                assert holds(bounds.assume(b, op, a, False), right)
