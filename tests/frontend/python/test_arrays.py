"""Indexing, views, broadcasting and array expressions, against NumPy."""

import itertools
import runpy
from pathlib import Path

import numpy as np
import pytest

import saphir
from tests.frontend.python.oracle import agrees, check

ROW = np.arange(1.0, 8.0)
GRID = np.arange(20.0).reshape(4, 5)
GRIDS = (GRID,), (np.asfortranarray(GRID),), (GRID[::-1, ::2],), (GRID[:1],), (GRID[:0],)


@pytest.mark.parametrize(
    "path", sorted((Path(__file__).parent / "cases").glob("*.py")), ids=lambda p: p.stem
)
def test_cases_that_are_easy_to_get_wrong(path):
    module = runpy.run_path(str(path))
    cases = module["CASES"]
    if path.stem == "int_overflow":
        with pytest.raises(OverflowError):
            saphir.jit(module["kernel"])(*cases.pop())
    check(module["kernel"], *cases)


@agrees(*[(GRID, i, j) for i in (-5, -4, 0, 3, 4) for j in (-6, -1, 4, 5, -(2**63))])
def test_elements(a, i, j):
    a[i, j] += 1
    return a[i][j]


_BOUNDS = (-(2**63), -9, -2, 0, 3, 7, 2**63 - 1)


@agrees(*[(ROW, *bounds) for bounds in itertools.product(_BOUNDS, repeat=3)])
def test_slices(a, i, j, k):
    return a[i:j], a[i:], a[:j], a[i:j:k], a[::k], a[i::-1]


@agrees(*GRIDS)
def test_views(a):
    return a[1:-1, 2:], a[..., 0], a[None, :, ::-2], a[2:-3], a[:, None][:, 0]


@agrees(*GRIDS)
def test_stencil(a):
    b = np.zeros(a.shape)
    b[1:-1, 1:-1] = 0.25 * (a[2:, 1:-1] + a[:-2, 1:-1] + a[1:-1, 2:] + a[1:-1, :-2])
    return b


@agrees((GRID, GRID), (GRID, GRID[:1]), (GRID[:, :1], GRID[:1]), (GRID, GRID[:2]), (GRID, ROW[:5]))
def test_broadcasting(a, b):
    return -a * b + 1, a < b


@agrees(*GRIDS[:3])
def test_overlapping_assignment(a):
    a[1:] += a[:-1]
    a[:, 0] = a[::-1, 1]
    a -= a[1]
    a[0] = a[0, 0] + a[0]


def _zero(a):
    a[:] = 0
    return 1


@agrees((ROW,))
def test_an_expression_is_evaluated_before_its_operand_changes(a):
    b = a.copy()
    b[0], c = 5, b + 1
    return (a + 1) * _zero(a), c


@agrees((ROW, 0), (ROW, 1), (ROW, 4))
def test_arrays_that_trade_places(a, steps):
    b = np.zeros(len(a))
    for step in range(steps):
        b[1:] = a[:-1] + step
        a, b = b, a
        if step == 2:
            b = b + a
    return a, b


@agrees(
    *[
        (np.zeros(1, dtype), value)
        for dtype in (np.int8, np.uint8)
        for value in (300, -1, 2.5, float("nan"), np.int64(300), np.float32(-3))
        if (dtype, value) != (np.uint8, -3)  # NumPy's answer depends on the processor.
    ]
)
def test_storing_converts_as_numpy_does(a, value):
    a[0] = value


@agrees(*[(np.zeros(3, np.uint64), np.ones(n, bool), float("inf")) for n in (2, 3)])
def test_a_mask_is_checked_before_the_value_that_goes_through_it(a, mask, value):
    a[mask] = value


def test_a_read_only_array_is_not_written():
    frozen = ROW.copy()
    frozen.flags.writeable = False
    check(_zero, (frozen,))


def test_an_assignment_reads_first_although_the_strides_differ():
    @saphir.jit
    def spread(a, n):
        a[::2] = a[:n]

    a = np.arange(8)
    spread(a, 4)
    assert a.tolist() == [0, 1, 1, 3, 2, 5, 3, 7]


@agrees((GRID, np.zeros(5)), (GRID, np.zeros(4)), (GRID[:, :1], np.zeros(5)), (GRID, GRID[:1] * 0))
def test_a_reduction_writes_to_out(a, out):
    before = out + a.sum(0, None, out)
    lazy = out * 2 + np.max(a, axis=0, out=out)
    np.mean(a, 0, out=a[1])
    np.cumsum(a[0], out=a[0, ::-1])
    return before, lazy, np.any(a > 9, 1, out=np.ones(4, bool))
