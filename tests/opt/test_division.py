"""Expanded divisions agree with the divide instruction."""

import random

import pytest
import z3

from saphir.analysis.manager import Analyses
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import const
from saphir.ir.module import Function, Module
from saphir.ir.semantics import Undefined, evaluate
from saphir.ir.target import Target
from saphir.ir.types import I8, I16, I32, I64, I128, Signature
from saphir.ir.verifier import verify_function
from saphir.opt import division
from saphir.opt.division import expand_division
from saphir.rules.prover.integers import Integers
from saphir.rules.prover.opcodes import meaning
from saphir.rules.prover.solver import Solver
from saphir.rules.prover.terms import negate, variable
from saphir.support.options import Context

OPS = [ops.SDIV, ops.UDIV, ops.SREM, ops.UREM]


def expand(op, type, divisor, mask):
    """Return the dividend, the instructions that divide it, and their result."""
    function = Function("f", Signature((type,), (type,)))
    b = Builder(function.new_entry())
    param = function.entry.params[0]
    b.ret([b.binary(op, b.binary_const(ops.AND, param, mask), const(type, divisor))])
    assert expand_division(function, Analyses(function, Module("m"), Target(), Context()))
    verify_function(function)
    *body, end = function.entry.instructions()
    assert not any(value.op in OPS for value in body)
    return param, body, end.args[0]


def check(op, type, divisor, dividends, mask=-1):
    param, body, result = expand(op, type, divisor, mask)
    for dividend in dividends:
        known = {param: dividend & type.mask}
        try:
            expected = evaluate(op, type, type, [known[param] & mask, divisor & type.mask])
        except Undefined:
            continue
        for v in body:
            args = [known.get(arg, arg.aux) for arg in v.args]
            known[v] = evaluate(v.op, v.type, v.args[-1].type, args, v.flags)
        assert known.get(result, result.aux) == expected, (divisor, dividend)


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


def is_impossible(condition):
    return Solver().ask(Integers, condition, 5_000_000) is None


def test_the_bound_that_reciprocal_checks_is_enough():
    """For all divisors, shifts and dividends: `scale` is 2^s, and m is scale / d, rounded up."""
    d, m, scale, excess, x, largest, quotient, rest = z3.Ints("d m scale e x largest q r")
    solver = z3.Solver()
    solver.set("rlimit", 5_000_000)
    solver.add(d > 0, scale > 0, m * d == scale + excess, excess >= 0, excess * largest < scale)
    solver.add(x >= 0, x <= largest, x == quotient * d + rest, rest >= 0, rest < d)
    solver.add(z3.Or(x * m < quotient * scale, x * m >= (quotient + 1) * scale))
    assert solver.check() == z3.unsat


def can_differ(op, type, divisor):
    """Ask Z3 about every dividend at once."""
    param, body, result = expand(op, type, divisor, -1)
    known = {param: variable("x", type.bits)}
    expected, is_defined = meaning(op, type, type, [known[param], divisor & type.mask])
    stays_defined = 1
    for v in body:
        args = [known.get(arg, arg.aux) for arg in v.args]
        known[v], defined = meaning(v.op, v.type, v.args[-1].type, args, v.flags)
        stays_defined &= defined
    agrees = stays_defined & (known.get(result, result.aux) == expected)
    return not is_impossible(is_defined & negate(agrees))


@pytest.mark.parametrize("op", [ops.SDIV, ops.UDIV], ids=str)
@pytest.mark.parametrize("type", [I16, I32, I64], ids=str)
def test_all_dividends(op, type):
    """The divisors reach each sequence that the pass has."""
    divisors = [3, 7, 8, 10, 14, 15, 641, -3, -7, -8, type.mask >> 1, (type.mask >> 1) + 1]
    assert [divisor for divisor in divisors if can_differ(op, type, divisor)] == []


def test_a_reciprocal_that_is_too_short_is_caught(monkeypatch):
    right = division.reciprocal
    monkeypatch.setattr(division, "reciprocal", lambda d, top, shift: right(d, top >> 4, shift))
    assert can_differ(ops.UDIV, I64, 7)
