"""Random loops compute the same with all the loop passes as with none."""

import ctypes
import random

import pytest

from saphir.driver.stages import compile_object, optimized_module
from saphir.ir.interpreter import Interpreter
from saphir.runtime.loader import load
from saphir.support.options import Context, Options
from saphir.targets.x86_64.target import X86_64
from tests.helpers import needs_avx2
from tests.opt.random_loops import MOST_TRIPS, RandomLoop

TARGET = X86_64("x86-64-v3")
SIGNATURE = ctypes.CFUNCTYPE(ctypes.c_uint64, *[ctypes.c_void_p] * 3, ctypes.c_int, ctypes.c_int)


def checking(level, wrap_signed=False):
    options = Options(level=level, march="x86-64-v3", verify=True)
    options.wrap_signed = wrap_signed
    return Context(options)


def write(folder, text):
    path = folder / "loops.c"
    path.write_text(text)
    return str(path)


def vectorized(context):
    remarks = context.diagnostics.remarks
    return sum(remark.origin == "vectorize" and remark.kind == "optimized" for remark in remarks)


def interpret(module, loop, trips):
    interpreter = Interpreter(module)
    contents = loop.memory()
    buffer = interpreter.allocate(contents)
    for offsets, n, k in loop.calls(trips):
        interpreter.write(buffer, contents)
        result = interpreter.call(loop.name, *[buffer + offset for offset in offsets], n, k)
        yield result, interpreter.read(buffer, len(contents))


def execute(library, loop, trips):
    function = SIGNATURE(library.address(loop.name))
    contents = loop.memory()
    for offsets, n, k in loop.calls(trips):
        buffer = ctypes.create_string_buffer(contents, len(contents))
        start = ctypes.addressof(buffer)
        yield function(*[start + offset for offset in offsets], n, k), buffer.raw


def check(run, plain, optimized, loop, trips):
    outcomes = zip(run(plain, loop, trips), run(optimized, loop, trips), strict=True)
    for call, (expected, actual) in zip(loop.calls(trips), outcomes, strict=True):
        is_same = expected == actual
        assert is_same, f"offsets, n, k = {call} in\n{loop.source}"


def check_interpreted(seeds, folder):
    loops = [RandomLoop(seed) for seed in seeds]
    path = write(folder, "".join(loop.source for loop in loops))
    context = checking(2)
    plain, optimized = (optimized_module(path, TARGET, c) for c in (checking(0), context))
    for loop in loops:
        dice = random.Random(loop.name)
        trips = [dice.randrange(3), dice.randrange(3, 20), dice.randrange(32, 75)]
        check(interpret, plain, optimized, loop, trips)
    return vectorized(context)


def check_native(seeds, folder, wrap_signed=False):
    loops = [RandomLoop(seed) for seed in seeds]
    path = write(folder, "".join(loop.source for loop in loops))
    context = checking(2, wrap_signed)
    plain, optimized = (load([compile_object(path, TARGET, c)], []) for c in (checking(0), context))
    trips = [*range(71), *range(71, MOST_TRIPS, 7), 128, 129, 160]
    for loop in loops:
        check(execute, plain, optimized, loop, trips)
    return vectorized(context)


def test_in_the_interpreter(tmp_path):
    assert check_interpreted(range(50), tmp_path) >= 15


@needs_avx2
def test_natively(tmp_path):
    assert check_native(range(1000, 1120), tmp_path) >= 40


@needs_avx2
def test_natively_when_signed_arithmetic_wraps(tmp_path):
    assert check_native(range(2000, 2030), tmp_path, wrap_signed=True) >= 10


@pytest.mark.parametrize("header", ["int i = 0; i < n; i++", "int i = n - 1; i >= 0; i--"])
def test_vector_code_stays_inside_its_arrays(header, tmp_path):
    source = f"void f(int *a, short *b, int n) {{ for ({header}) a[i] += b[i]; }}"
    context = checking(2)
    interpreter = Interpreter(optimized_module(write(tmp_path, source), TARGET, context))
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
    interpreter = Interpreter(optimized_module(write(tmp_path, source), TARGET, context))
    assert vectorized(context) == 1
    for n in (16, 17, 56, 57):
        a = interpreter.allocate(4 * 256)
        interpreter.call("f", a, first, n)
        added = [(index - first) % 256 for index in range(256)]
        expected = b"".join((i if i < n else 0).to_bytes(4, "little") for i in added)
        assert interpreter.read(a, 4 * 256) == expected
