"""Random loops compute the same with all the loop passes as with none."""

import random

import pytest

from saphir.ir.interpreter import Interpreter
from tests.helpers import needs_avx2
from tests.opt.comparison import checking, compare, compiled
from tools.fuzz.loops.flat import RandomLoop


def vectorized(context):
    remarks = context.diagnostics.remarks
    return sum(remark.origin == "vectorize" and remark.kind == "optimized" for remark in remarks)


def check(seeds, folder, interpreted=None, wrap_signed=False):
    context = checking(wrap_signed=wrap_signed)
    compare([RandomLoop(seed) for seed in seeds], folder, context, interpreted)
    return vectorized(context)


def few_trips(loop):
    dice = random.Random(loop.name)
    return [dice.randrange(3), dice.randrange(3, 20), dice.randrange(32, 75)]


def test_in_the_interpreter(tmp_path):
    assert check(range(50), tmp_path, few_trips) >= 15


@needs_avx2
def test_natively(tmp_path):
    assert check(range(1000, 1120), tmp_path) >= 40


@needs_avx2
def test_natively_when_signed_arithmetic_wraps(tmp_path):
    assert check(range(2000, 2030), tmp_path, wrap_signed=True) >= 10


@pytest.mark.parametrize("header", ["int i = 0; i < n; i++", "int i = n - 1; i >= 0; i--"])
def test_vector_code_stays_inside_its_arrays(header, tmp_path):
    source = f"void f(int *a, short *b, int n) {{ for ({header}) a[i] += b[i]; }}"
    context = checking(2)
    interpreter = Interpreter(compiled(source, tmp_path, context))
    assert vectorized(context) == 1
    for n in range(71):
        a, b = interpreter.allocate(4 * n), interpreter.allocate(b"\x07\0" * n)
        interpreter.call("f", a, b, n)
        assert interpreter.read(a, 4 * n) == b"\x07\0\0\0" * n


@pytest.mark.parametrize("first", [0, 200, 240, 255])
def test_an_index_that_wraps_leaves_the_vector_path(first, tmp_path):
    source = """
        void f(int *a, unsigned char first, int n) {
            for (int i = 0; i < n; i++) a[(unsigned char)(first + i)] += i;
        }"""
    context = checking(2)
    interpreter = Interpreter(compiled(source, tmp_path, context))
    assert vectorized(context) == 1
    for n in (16, 17, 56, 57):
        a = interpreter.allocate(4 * 256)
        interpreter.call("f", a, first, n)
        added = [(index - first) % 256 for index in range(256)]
        expected = b"".join((i if i < n else 0).to_bytes(4, "little") for i in added)
        assert interpreter.read(a, 4 * 256) == expected
