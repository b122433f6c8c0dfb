"""Expanded divisions agree with the divide instruction."""

import random

import pytest

from saphir.analysis.manager import Analyses
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import const
from saphir.ir.module import Function, Module
from saphir.ir.semantics import Undefined, evaluate
from saphir.ir.target import Target
from saphir.ir.types import I8, I16, I32, I64, I128, Signature
from saphir.ir.verifier import verify_function
from saphir.opt.division import expand_division
from saphir.support.options import Context

OPS = [ops.SDIV, ops.UDIV, ops.SREM, ops.UREM]


def check(op, type, divisor, dividends, mask=-1):
    function = Function("f", Signature((type,), (type,)))
    b = Builder(function.new_entry())
    param = function.entry.params[0]
    b.ret([b.binary(op, b.binary_const(ops.AND, param, mask), const(type, divisor))])
    assert expand_division(function, Analyses(function, Module("m"), Target(), Context()))
    verify_function(function)
    *body, end = function.entry.instructions()
    assert not any(value.op in OPS for value in body)
    for dividend in dividends:
        known = {param: dividend & type.mask}
        try:
            expected = evaluate(op, type, type, [known[param] & mask, divisor & type.mask])
        except Undefined:
            continue
        for v in body:
            args = [known.get(arg, arg.aux) for arg in v.args]
            known[v] = evaluate(v.op, v.type, v.args[-1].type, args, v.flags)
        assert known.get(end.args[0], end.args[0].aux) == expected, (divisor, dividend)


def critical_dividends(rng, largest, divisor):
    """A rounded reciprocal errs most just below the highest multiple, so those decide."""
    points = [0, divisor, rng.randint(0, largest)]
    for limit in (largest, largest >> 1):
        points += [limit, limit - limit % divisor]
    return [sign * point + near for point in points for sign in (1, -1) for near in (-1, 0, 1)]


@pytest.mark.parametrize("op", [ops.SDIV, ops.UDIV], ids=str)
def test_every_pair_of_bytes(op):
    for divisor in range(1, 256):
        check(op, I8, divisor, range(256))


@pytest.mark.parametrize("op", OPS, ids=str)
@pytest.mark.parametrize("type", [I8, I16, I32, I64], ids=str)
def test_critical_dividends(op, type):
    rng = random.Random(type.bits)
    divisors = [*range(1, 30), type.mask >> 1, (type.mask >> 1) + 1]
    divisors += [rng.getrandbits(rng.randint(2, type.bits - 1)) + 1 for _ in range(40)]
    divisors += [(1 << rng.randrange(2, type.bits)) + near for near in (-1, 0, 1) * 4]
    for divisor in divisors:
        mask = rng.choice([type.mask, type.mask >> rng.randrange(type.bits)])
        check(op, type, -divisor, critical_dividends(rng, type.mask, divisor))
        check(op, type, divisor, critical_dividends(rng, type.mask, divisor))
        check(op, type, divisor, critical_dividends(rng, mask, divisor), mask)


@pytest.mark.parametrize("op", OPS, ids=str)
def test_powers_of_two_at_128_bits(op):
    for divisor in (1, 2, 1 << 64, 1 << 127):
        check(op, I128, divisor, critical_dividends(random.Random(0), I128.mask, divisor))
