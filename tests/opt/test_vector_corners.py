"""Loops of kinds that the generator of random loops does not make, held against the interpreter."""

import random
import struct

import pytest

from saphir.ir.interpreter import Interpreter
from saphir.opt.pipeline import optimize
from saphir.support.options import Context, Options
from saphir.targets.x86_64.target import X86_64
from tests.frontend.c.support import lower

SOURCE = """
double sqrt(double); float unknown(float) __attribute__((const));
long f(int *restrict a, unsigned char *restrict p, unsigned char *restrict q, short *restrict s,
       float *restrict x, int n, int (*g)(int)) {{
    long t = 1; int m = 0; float y = 2;
    for (int i = 0; i < n; i++) {{ {body} }}
    return t + m + (long)y;
}}"""
AVX2, AVX512 = "x86-64-v3", "x86-64-v4"
SIZE, TRIPS = 160, (5, 77)

VECTORIZED = [
    "m += p[i] > q[i] ? p[i] - q[i] : q[i] - p[i];",
    "m += p[i] > q[i] ? q[i] - p[i] : p[i] - q[i];",
    "int d = p[i] - q[i], e = q[i] - p[i]; m += s[i] > 0 ? d : e;",
    "t += (short)(s[i] * s[i + 1]);",
    "p[i] = x[i] * x[i];",
    "a[i] = (s[i] + 9) * p[i] >> 16;",
    "s[i] = (s[i] + p[i] + 1) >> 1;",
    "a[i] = s[i] / 40000 + (unsigned short)s[i] / 50000;",
    "a[i] = a[i] / 4 + s[i] / -8 + p[i] / -4 + s[i] / -1;",
    "if (x[i] > 0) a[i] = x[i] * 1e8f;",
    "y = __builtin_fminf(y, x[i]);",
    "y = __builtin_fmaxf(y, x[i]);",
    "y = x[i] * x[i + 1] + y;",
    "y = x[i] * 3 + y; x[i] = y;",
    "if (p[i] == 3) break; m += q[i];",
    "if (a[i] > 1000000) break; if (a[i] & 1) m = a[i];",
]

REFUSED = [
    ("m += g(i);", "it calls a function through a pointer"),
    ("x[i] = sqrt(x[i]);", "it calls 'sqrt', which may set errno"),
    ("x[i] = unknown(x[i]);", "it calls 'unknown'"),
    ("m |= __builtin_add_overflow(a[i], n, &a[i]);", "it checks for overflow"),
    ("x[i] = x[i] * 1.1L;", "there are no vectors of f80"),
    (
        "".join(f"if (a[i] == {n * n}) p[i + {n}] = 0; s[i]++;" for n in range(20)),
        "too many branch",
    ),
    ("".join(f"if (a[i + {n}] == n) return {n};" for n in range(20)), "it has too many exits"),
    ("".join(f"a[i] += s[i + {n}];" for n in range(99)), "it is too large"),
    ("a[i] = (long)a[i] / (s[i] | 1);", "needs a vector sdiv of i64"),
    ("if (p[i]) goto two; one: a[i]++; two: if (a[i] & 3) goto one;", "a cycle of jumps"),
    ("if (100 / a[i] > 5) break; if (100 / s[i] > 5) break;", "could trap if it ran ahead"),
    ("m ^= a[i]; if (m == 7) break;", "both an early exit and a running result"),
]


def compiled(body, march=None, **options):
    context = Context(Options(2, march or AVX2, verify=True))
    context.options.disabled_passes = {"nests", "unroll"}
    module = lower(SOURCE.format(body=body), context, march or AVX2, **options)
    if march:
        optimize(module, X86_64(march), context)
    return module, [r.message for r in context.diagnostics.remarks if r.origin == "vectorize"]


def outcome(module, n):
    """The floats are small and whole, so that no order of sums rounds."""
    rng = random.Random(n)
    ints = struct.pack(f"{SIZE}i", *[rng.randint(-(10**6), 10**6 + 10**4) for _ in range(SIZE)])
    floats = struct.pack(f"{SIZE}f", *[rng.randint(-15, 15) or 1 for _ in range(SIZE)])
    arrays = [ints, rng.randbytes(SIZE), rng.randbytes(SIZE), rng.randbytes(2 * SIZE), floats]
    interpreter = Interpreter(module)
    starts = [interpreter.allocate(data) for data in arrays]
    result = interpreter.call("f", *starts, n, 0)
    return result, [
        interpreter.read(at, len(data)) for at, data in zip(starts, arrays, strict=True)
    ]


@pytest.mark.parametrize("body", VECTORIZED)
def test_vectorized(body):
    options = {"associative_math": True, "finite_math": True, "contract_floats": True}
    expected = [outcome(compiled(body, **options)[0], n) for n in TRIPS]
    said = []
    for march in (AVX2, AVX512):
        module, remarks = compiled(body, march, **options)
        assert [outcome(module, n) for n in TRIPS] == expected
        said += remarks
    assert any("loop vectorized" in remark for remark in said), said


@pytest.mark.parametrize(
    "body",
    [
        "a[i] = a[n >> 1] + i;",
        "a[i] ^= a[0];",
        "a[i] ^= a[n - 1] + 1;",
        "a[n - 1 - i] = a[30] + p[i];",
        "if (a[i] > a[9]) a[i] = a[9] - a[50];",
        "a[i] += i; m += a[40];",
    ],
)
def test_a_loop_is_split_where_it_stores_what_each_iteration_reads(body):
    expected = [outcome(compiled(body)[0], n) for n in TRIPS]
    for march in (AVX2, AVX512):
        module, (split, vectorized) = compiled(body, march)
        assert split.startswith("loop split where the store on line 6 reaches the load on line 6")
        assert vectorized.startswith("loop vectorized")
        assert [outcome(module, n) for n in TRIPS] == expected


def test_only_the_pivot_of_a_split_loop_is_left_to_scalar_code():
    interpreter = Interpreter(compiled("a[i] += a[n >> 1];", AVX512)[0])
    interpreter.call("f", interpreter.allocate(bytes(4000)), 0, 0, 0, 0, 1000, 0)
    assert interpreter.steps < 1000


@pytest.mark.parametrize(
    "body",
    [
        "a[i + 1] += a[0];",
        "a[i] += s[n >> 1];",
        "a[i] += a[n];",
        "a[n - i] += a[0];",
        "a[i] += a[n + 2];",
        "a[i] += a[(long)n * n];",
        "a[i] += a[50L * n];",
    ],
)
def test_a_loop_that_cannot_reach_what_it_reads_stays_whole(body):
    (remark,) = compiled(body, AVX2)[1]
    assert remark.startswith("loop vectorized")


@pytest.mark.parametrize(
    "loop",
    [
        "for (long i = 0; i < 200; i++) x[i] = x[k] * i;",
        "for (int i = 0; i < n; i++) a[i] = (c[i] > 0 ? b[i] : 1) + a[k];",
    ],
)
def test_a_loop_stays_whole_if_its_vector_code_needs_to_know_its_start(loop):
    context = Context(Options(2, "x86-64", verify=True))
    source = f"int a[300], b[300], c[300]; float x[300]; void f(int n, int k) {{ {loop} }}"
    optimize(lower(source, context), X86_64("x86-64"), context)
    (remark,) = [r.message for r in context.diagnostics.remarks if r.origin == "vectorize"]
    assert remark.startswith("loop vectorized")


def test_a_loop_whose_parts_would_stay_scalar_is_not_split():
    (remark,) = compiled("((long *)a)[i] = ((long *)a)[n >> 1];", "x86-64")[1]
    assert remark.startswith("loop not vectorized: it copies whole words")


@pytest.mark.parametrize(("body", "cause"), REFUSED, ids=[cause for _, cause in REFUSED])
def test_refused(body, cause):
    (remark,) = compiled(body, AVX2)[1]
    assert cause in remark


@pytest.mark.parametrize(
    ("statement", "is_left"),
    [("a[i] = b[i] + *b;", True), ("a[2 * i] = b[i];", False), ("t += b[i];", False)],
)
def test_a_tiny_loop_that_fills_a_vector_is_not_unrolled(statement, is_left):
    loop = f"for (int i = 0; i < 8; i++) {statement}"
    module = lower(f"int f(int *restrict a, int *b, int t) {{ {loop} return t; }}")
    context = Context(Options(2, AVX2, verify=True))
    optimize(module, X86_64(AVX2), context)
    origins = {r.origin for r in context.diagnostics.remarks if r.kind == "optimized"}
    assert ("vectorize" in origins) == is_left
