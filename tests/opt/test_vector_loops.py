"""Vector code computes what scalar code does, at every width, and stays inside its arrays."""

import ctypes
import math
import operator
import random
import struct

import pytest

from saphir.driver.stages import compile_object, optimized_module
from saphir.ir.interpreter import Interpreter
from saphir.runtime.loader import load
from saphir.support.options import Context, Options
from saphir.targets.x86_64.target import X86_64
from tests.helpers import needs_x86_64, target_for
from tests.opt.comparison import checking, compare
from tools.fuzz.loops.vectors import VectorLoop
from tools.fuzz.recipes import can_run

MARCHES = ["x86-64", "x86-64-v3", "x86-64-v4", "armv8-a"]
BATCH = 20


def vectorized(context):
    return sum("loop vectorized" in remark.message for remark in context.diagnostics.remarks)


def loops_of(batch, march, count=BATCH):
    first = (batch * len(MARCHES) + MARCHES.index(march)) * BATCH
    return [VectorLoop(seed) for seed in range(first, first + count)]


@pytest.mark.parametrize("march", MARCHES)
def test_natively(march, tmp_path):
    if not can_run(march):
        pytest.skip(f"the host cannot run code for {march}")
    context = checking(march=march)
    compare(loops_of(0, march), tmp_path, context)
    assert vectorized(context) > 0


@pytest.mark.parametrize("march", MARCHES)
def test_in_the_interpreter(march, tmp_path):
    loops = loops_of(10_000, march, BATCH // 2)
    trips = {loop: [3 + index, 66 + index] for index, loop in enumerate(loops)}
    compare(loops, tmp_path, checking(march=march), interpreted=trips.get)


@pytest.mark.parametrize("order", ["<", "<=", ">", ">="])
def test_the_extreme_of_floats_minds_nans_and_signed_zeros(order, tmp_path):
    path = tmp_path / "extreme.c"
    path.write_text(f"""
        int f(float *x, float *best, int n) {{
            float m = *best; int at = -1;
            for (int i = 0; i < n; i++) if (x[i] {order} m) {{ m = x[i]; at = i; }}
            *best = m;
            return at;
        }}""")
    context = Context(Options(2, "x86-64-v3", verify=True))
    interpreter = Interpreter(optimized_module(str(path), X86_64("x86-64-v3"), context))
    assert vectorized(context) == 1
    beats = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}[order]
    dice = random.Random(order)
    worse = math.inf if "<" in order else -math.inf
    for n in range(0, 70, 3):
        start, *numbers = dice.choices([0.0, -0.0, math.nan, worse, worse], k=n + 1)
        expected, at = start, -1
        for index, number in enumerate(numbers):
            if beats(number, expected):
                expected, at = number, index
        x, best = (interpreter.allocate(struct.pack(f"{len(v)}f", *v)) for v in (numbers, [start]))
        assert interpreter.call("f", x, best, n) == at % 2**32
        assert interpreter.read(best, 4) == struct.pack("f", expected)


@needs_x86_64
@pytest.mark.parametrize(
    "dividend", ["(short)i", "(i & 65535)", "(i & 4194303)", "((int)(i * 1024u) >> 10)"]
)
def test_division_by_constants_is_exact_for_every_small_dividend(dividend, tmp_path):
    path = tmp_path / "divide.c"
    quotients = " + ".join(f"{dividend} / {d}" for d in (3, 7, -10, 255, 641, 32767, 100003))
    path.write_text(f"""
        unsigned f(int n) {{
            unsigned sum = 0;
            for (int i = 0; i < n; i++) sum += {quotients};
            return sum;
        }}""")
    sums = []
    for context in (Context(Options(0)), Context(Options(2, verify=True))):
        library = load([compile_object(str(path), X86_64(), context)], [])
        sums.append(ctypes.CFUNCTYPE(ctypes.c_uint, ctypes.c_int)(library.address("f"))(3_999_999))
    assert vectorized(context) == 1
    assert sums[0] == sums[1]


def test_no_member_is_loaded_ahead_of_the_exit_that_guards_it(tmp_path):
    path = tmp_path / "pairs.c"
    path.write_text("""
        int pairs[1000];
        int f(int n) {
            int sum = 0;
            for (int i = 0; i < n && pairs[2 * i]; i++) sum += pairs[2 * i - 1] * i;
            return sum;
        }""")
    context = Context(Options(2, "x86-64-v4", verify=True))
    module = optimized_module(str(path), X86_64("x86-64-v4"), context)
    assert vectorized(context) == 1
    assert Interpreter(module).call("f", 100) == 0


def vectorized_program(text, folder, march="x86-64-v3"):
    """Return an interpreter of the optimized program, and how many loops were vectorized."""
    path = folder / "program.c"
    path.write_text(text)
    context = Context(Options(2, march, verify=True))
    return Interpreter(optimized_module(str(path), target_for(march), context)), vectorized(context)


@pytest.mark.parametrize("march", MARCHES)
def test_the_minimum_of_a_quotient_is_extended_without_a_sign(march, tmp_path):
    text = """
        void f(int *restrict out, unsigned char *p, int n) {
            for (int i = 0; i < n; i++) {
                int mean = (p[i] + p[i + 1] + p[i + 2]) / 3;
                out[i] = mean < p[i] ? mean : p[i];
            }
        }"""
    interpreter, count = vectorized_program(text, tmp_path, march)
    data = random.Random(1).randbytes(82)
    out = interpreter.allocate(bytes(320))
    interpreter.call("f", out, interpreter.allocate(data), 80)
    expected = [min(sum(data[i : i + 3]) // 3, data[i]) for i in range(80)]
    assert list(struct.unpack("80i", interpreter.read(out, 320))) == expected
    assert count == 1


def test_an_indexed_load_may_start_where_a_vectorized_loop_has_ended(tmp_path):
    text = """
        void f(float *restrict x, float *restrict out, int *restrict index, long n) {
            float *p; long i = 0;
            do { p = x + (index[i] & 7) + 3; out[i] = x[i] * 3; } while (++i < n);
            for (long j = 0; j < n; j++)
                out[j] += p[index[j]] / x[j] / x[j + 1] / x[j + 2] / x[j + 3] / x[j + 4];
        }"""
    interpreter, count = vectorized_program(text, tmp_path)
    x = interpreter.allocate(struct.pack("80f", *[1] * 40, *range(40)))
    index = interpreter.allocate(struct.pack("32i", *range(30, 62)))
    out = interpreter.allocate(bytes(128))
    interpreter.call("f", x, out, index, 32)
    expected = [3 + max(j - 2, 0) + (j < 2) for j in range(32)]
    assert list(struct.unpack("32f", interpreter.read(out, 128))) == expected
    assert count == 2


@pytest.mark.parametrize(
    ("statement", "width"),
    [("s = p[i + 1];", 1), ("for (int j = 1; j <= m; j++) s = s * 3 + p[i + j];", 4)],
)
def test_memory_is_read_before_a_store_gives_it_another_type(statement, width, tmp_path):
    text = f"""
        void f(float *x, int *p, int *restrict out, int n, int m) {{
            for (int i = 0; i < n; i++) {{ x[i] = i; int s = 0; {statement} if (s) out[i] = s; }}
        }}"""
    interpreter, count = vectorized_program(text, tmp_path)
    memory = interpreter.allocate(struct.pack("80i", *range(80)))
    out = interpreter.allocate(bytes(280))
    interpreter.call("f", memory, memory, out, 70, width)
    expected = [sum((i + width - j) * 3**j for j in range(width)) for i in range(70)]
    assert list(struct.unpack("70i", interpreter.read(out, 280))) == expected
    assert count == 1
