"""Operators, `math` and `cmath` on edge values, against CPython."""

import cmath
import itertools
import math
import re

import numpy as np
import pytest

from saphir.frontend.python.library import table
from tests.frontend.python.oracle import agrees, check

INTS = [0, 1, -1, 2, -7, 12, 63, 64, 2**31, 2**53 + 1, 2**63 - 1, -(2**63)]
FLOATS = [0.0, -0.0, 0.5, -1.0, 1.0, 2.0, -2.5, 800.0, 1e-310, 1e300, math.inf, -math.inf, math.nan]
COMPLEXES = [0j, 1 + 0j, -1j, 0.5 - 2j, -3 + 0.25j, 2 + 0j, 800 + 1j]
_BINARY = ["atan2", "copysign", "dist", "fmod", "hypot", "isclose", "nextafter", "pow", "remainder"]
_WHOLE = {"comb": 2, "factorial": 1, "gcd": 2, "isqrt": 1, "lcm": 2, "perm": 2}
_INEXACT = ("gamma", "lgamma", "hypot", "dist")


def function_of(expression):
    has_two = re.search(r"\bb\b", expression)
    return eval(f"lambda {'a, b' if has_two else 'a'}: {expression}")


@pytest.mark.parametrize("symbol", ["+", "-", "*", "/", "//", "%", "<", "==", ">=", "&", ">>"])
def test_operators(symbol):
    pools = [INTS, [True, False]] + ([] if symbol in ("&", ">>") else [FLOATS])
    values = [value for pool in pools for value in pool]
    check(function_of(f"a {symbol} b"), *itertools.product(values, repeat=2))


def test_powers_and_shifts():
    check(function_of("a ** b"), *itertools.product(INTS, [-2, -1, 0, 1, 2, 3, 62, 63, 64]))
    check(function_of("a << b"), *itertools.product(INTS, [-1, 0, 1, 62, 63, 64, 100]))
    real = [(a, b) for a in FLOATS for b in FLOATS if not (a < 0 and b % 1 > 0)]
    check(function_of("a ** b"), *real)
    triples = itertools.product([0, 3, -7, 2**62 + 1], [0, 5, -1, 2**61], [1, 0, -9, 2**63 - 25])
    check(lambda a, b, c: pow(a, b, c), *triples)


@pytest.mark.parametrize("expression", ["a + b", "a * b", "a / b", "a ** b", "a == b"])
def test_complex_operators(expression):
    check(function_of(expression), *itertools.product([*COMPLEXES, 3, np.float64(2)], COMPLEXES))
    check(function_of(expression), *itertools.product(COMPLEXES, [0, -2, np.float64(0)]))


@pytest.mark.parametrize("name", ["-", "abs", "int", "float", "bool", "round", "complex"])
def test_conversions(name):
    values = [*INTS, *FLOATS, True, -(2.0**63), 2.0**63, np.float32(2.5), np.int8(-128)]
    check(function_of(f"{name}(a)"), *zip(values))


@agrees(*itertools.product([2.675, 0.125, -1234.5678, 1e300, math.inf, 1250, 7], [-2, 0, 2, 30]))
def test_round_to_digits(x, digits):
    return round(x, digits)


@pytest.mark.parametrize("name", sorted(table("math").keys() - {"ldexp", "prod", "dist"}))
def test_math(name):
    count = _WHOLE.get(name, 2 if name in _BINARY else 1)
    values = [0, 1, -1, 5, 20, 66] if name in _WHOLE else FLOATS
    values = [*values, 2**63 - 1, (2**31 + 1) ** 2 - 1] if name in ("isqrt", "gcd") else values
    function = function_of(f"math.{name}({'a, b' if count == 2 else 'a'})")
    check(function, *itertools.product(values, repeat=count), rtol=1e-13 * (name in _INEXACT))


@agrees(*itertools.product(FLOATS, [0, -1074, 3, 2000, -(2**62)]))
def test_ldexp(x, exponent):
    return math.ldexp(x, exponent)


@agrees(((1, 2.0), (4, 6)), ([1.0], [2.0, 3.0]))
def test_math_of_sequences(p, q):
    return math.prod(p), math.dist(p, q), math.log(8, 2)


@pytest.mark.parametrize("name", sorted(table("cmath").keys() - {"isclose", "rect"}))
def test_cmath(name):
    check(function_of(f"cmath.{name}(a)"), *zip([*COMPLEXES, -4.0]), rtol=1e-13)


@agrees((2.0, 0.0), (-1.0, 0.5), (1.0, math.inf))
def test_rect(r, phi):
    return cmath.rect(r, phi), cmath.isclose(r, phi, abs_tol=1.5)


@pytest.mark.parametrize("name", ["asin", "asinh"])
def test_the_sign_of_zero_picks_the_side_of_a_cut(name):
    points = [complex(*parts) for x in (0.0, -0.0) for y in (2, -3) for parts in ((x, y), (y, x))]
    check(function_of(f"cmath.{name}(a)"), *zip(points), rtol=1e-13)
