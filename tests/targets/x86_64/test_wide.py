"""i128, f128 and the tests of overflow compute natively what the IR says."""

import random

import pytest

from saphir.ir import floats, ops
from saphir.ir.types import F32, F64, F80, F128, I1, I8, I16, I32, I64, I128, vector
from saphir.targets.x86_64.target import X86_64
from tests.helpers import needs_x86_64
from tests.targets.x86_64 import expressions
from tests.targets.x86_64.expressions import Apply, Constant, Operand, check, random_pattern
from tests.targets.x86_64.test_opcodes import consume, leaf, operations

pytestmark = needs_x86_64


def hard_pattern(rng, type):
    """Runs of ones and zeros, and extreme exponents, which is where carries and roundings fail."""
    if type.is_vector or type.bits < 32 or rng.random() < 0.3:
        return random_pattern(rng, type)
    bits = rng.getrandbits(type.bits) if rng.random() < 0.4 else 0
    for _ in range(rng.randrange(4)):
        bits ^= (1 << rng.randrange(type.bits + 1)) - 1
    if not type.is_float:
        return bits >> rng.choice([0, 0, rng.randrange(type.bits)])
    scale = rng.choice([0, 0, 0, 60, 126, -126, -149, 1023, -1074, 8190, -8200, 16383, -16440])
    scale += rng.randrange(-3, 4) if rng.random() < 0.7 else rng.randrange(-120, 120)
    digits = floats.precision(type)
    significand = rng.choice([1, -1]) * (bits & (1 << digits) - 1 | 1 << digits - 1)
    return floats.from_ratio(type, significand << max(scale, 0), 1 << digits + max(-scale, 0))


def wide_trees(rng, kinds):
    for op, result, types, flags in operations([I8, I64, I128], [F32, F64, F80, F128]):
        # The library's square root and fused product are not ours to test.
        if {I128, F128} & {result, *types} and op not in (ops.FSQRT, ops.FMA):
            for kind in kinds[: 1 if len(types) == 1 else None]:
                args = [leaf(rng, kind[n], type, n) for n, type in enumerate(types)]
                yield consume(rng, Apply(op, result, args, flags))


@pytest.mark.parametrize(("level", "kinds"), [(0, ["rrr", "mcc"]), (2, ["mmm", "crm", "rcr"])])
def test_every_opcode(level, kinds):
    trees = list(wide_trees(random.Random(level), kinds))
    a, b = Operand(I64, 0, False), Operand(I64, 1, False)
    for extend in (ops.SEXT, ops.ZEXT):
        trees.append(Apply(ops.MUL, I128, [Apply(extend, I128, [x]) for x in (a, b)]))
    for op in (ops.SHL, ops.LSHR, ops.ASHR):
        for count in (0, 1, 63, 64, 65, 127):
            trees.append(Apply(op, I128, [Operand(I128, 0, True), Constant(I128, count)]))
    trees.append(Apply(ops.BITCAST, I128, [Operand(vector(I16, 8), 1, True)]))
    trees.append(Apply(ops.BITCAST, vector(I32, 4), [Operand(F128, 1, True)]))
    check(trees, "x86-64", level, trials=24, level=level, pattern=hard_pattern)


@pytest.mark.parametrize("long_division", ["div", ""])
def test_the_routines_on_many_inputs(long_division, monkeypatch):
    def target(march):
        result = X86_64(march)
        result.long_division = long_division
        return result

    monkeypatch.setattr(expressions, "target_for", target)
    cases = [(ops.UDIV, I128), (ops.FDIV, F128)]
    cases += [(ops.FADD, F128), (ops.FMUL, F128)] if long_division else []
    trees = [Apply(op, t, [Operand(t, 0, True), Operand(t, 1, True)]) for op, t in cases]
    for type in (F32, F64, F80) if long_division else ():
        trees.append(Apply(ops.FPTRUNC, type, [Operand(F128, 0, True)]))
    check(trees, "x86-64", 3, trials=600, level=1, pattern=hard_pattern)


def test_overflow():
    rng, trees = random.Random(4), []
    for op, (arithmetic, _) in ops.CHECKED.items():
        for type in (I8, I16, I32, I64, I128):
            for kinds in ("rr", "mc", "cr"):
                args = [leaf(rng, kind, type, n) for n, kind in enumerate(kinds)]
                test = Apply(op, I1, args)
                trees.append(consume(rng, test))
                result = Apply(arithmetic, type, args)
                trees.append(expressions.Branch(test, Constant(type, 7), result))
                trees.append(Apply(ops.SELECT, type, [test, args[0], result]))
    check(trees, "x86-64", 4, trials=16)
