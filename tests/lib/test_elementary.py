"""The vector math routines stay within their stated error, and agree with libm on odd arguments."""

import ctypes
import itertools
import math

import pytest

from saphir.ir.types import F32, F64
from tests.helpers import needs_avx2, needs_x86_64
from tools.math_error import NAMES, evaluate, worst_error

MOST_ULPS = 4
ODD = [0.0, -0.0, 1.0, -1.0, -2.0, 3.0, 0.5, 1e-45, 1e-310, 1e30, -1e30, -95.0, -730.0]
ODD += [math.inf, -math.inf, math.nan]

pytestmark = [
    needs_x86_64,
    pytest.mark.parametrize("march", ["x86-64", pytest.param("x86-64-v3", marks=needs_avx2)]),
    pytest.mark.parametrize("element", [F32, F64], ids=str),
    pytest.mark.parametrize("name", NAMES),
]


def test_error(name, element, march):
    assert worst_error(name, element, march, 1600) < MOST_ULPS


def test_odd_arguments(name, element, march):
    number = ctypes.c_float if element is F32 else ctypes.c_double
    function = getattr(ctypes.CDLL("libm.so.6"), name + "f" * (element is F32))
    function.restype = number
    points = list(itertools.product(ODD, ODD))
    for (x, y), result in zip(points, evaluate(name, element, march, points), strict=True):
        expected = function(number(x), number(y))
        tolerance = MOST_ULPS * 2.0 ** (-23 if element is F32 else -52)
        assert result == pytest.approx(expected, rel=tolerance, abs=0, nan_ok=True), (x, y)
