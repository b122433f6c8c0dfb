"""What the vectorizer decides about loops written in C, as its remarks tell it."""

import pytest

from saphir.driver.stages import optimized_module
from saphir.ir.printer import print_module
from saphir.support.options import Context, Options
from saphir.targets.x86_64.target import X86_64

SOURCE = """
int g(int), table[256], big[1000]; float expf(float);
long f(int *a, int *b, int *restrict r, unsigned char *p, unsigned char *q, short *s, float *x,
       double *d, int n, unsigned u, long k, int *end, float *restrict z, int **rows) {{
    long t = 0; int m = 0, j = 0; float y = 0;
    {loop}
    return t + m + j + (long)y;
}}"""
UP = "for (int i = 0; i < n; i++) "
ONE_CHECK = "after 1 run-time overlap check"
FAST, SSE2, AVX512 = "fast math", "x86-64", "x86-64-v4"

# A loop, a part of its remark, and then flags other than those of AVX2.
VECTORIZED = [
    (UP + "a[i] += b[i];", f"8 lanes of i32, interleaved 4 times, {ONE_CHECK}"),
    (UP + "a[i] += b[i];", "4 lanes of i32", SSE2),
    (UP + "a[i] += b[i];", "16 lanes of i32", AVX512),
    (UP + "a[i] = b[i] + b[i + 1] + b[i + 2];", ONE_CHECK),
    (UP + "a[i] *= *b;", ONE_CHECK),
    (UP + "a[i + 4] = a[i] + 1;", "4 lanes of i32"),
    # Counters.
    (UP + "a[i] = 3 * i + n;", "8 lanes of i32"),
    (UP + "{ y += 0.5f; x[i] = y; }", "8 lanes of f32", FAST),
    ("for (int i = 0; i < 12; i++) a[i] ^= b[i] * 3;", "8 lanes of i32"),
    ("for (int i = n; i > 0; i--) a[i] = ~a[i - 1];", "8 lanes of i32"),
    ("for (unsigned i = 1; i <= u; i++) a[i - 1] = 2;", "8 lanes of i32"),
    ("for (int i = 0; i < k; i++) a[i] = 2;", "8 lanes of i32"),
    ("for (; a != end; a++) *a <<= 1;", "8 lanes of i32"),
    # Control flow.
    (UP + "if (a[i]) r[i] = 0;", "8 lanes of i32"),
    (UP + "if (p[i]) p[i] = q[i];", "64 lanes of i8", AVX512),
    (UP + "if (x[i] > 0) z[i] += x[i] / 3; else z[i] = x[i] / 5;", "4 lanes of f32", SSE2),
    (UP + "if (a[i] > 0) r[i] = *b * a[i];", "8 lanes of i32"),
    (UP + "switch (a[i]) { case 1: z[i] *= 3; break; case 5: z[i] += x[i]; }", "8 lanes"),
    # Reductions and selections.
    (UP + "m += a[i] * b[i];", "8 lanes of i32, interleaved 4 times"),
    (UP + "t -= s[i];", "16 lanes of i16"),
    (UP + "if (a[i] > m) m = a[i];", "8 lanes of i32"),
    (UP + "if (a[i] & 1) m += a[i];", "8 lanes of i32"),
    (UP + "y += x[i] * z[i];", "8 lanes of f32, interleaved 4 times", FAST),
    (UP + "if (x[i] < y) y = x[i];", "8 lanes of f32"),
    (UP + "if (x[i] < y) { y = x[i]; j = i; }", "8 lanes of f32"),
    (UP + "if (a[i] >= m) { m = a[i]; j = i; }", "8 lanes of i32"),
    (UP + "if (a[i] == 7) j = i;", "8 lanes of i32"),
    (UP + "z[i] = y += x[i];", "8 lanes of f32", FAST),
    # Other variables, and invariant places.
    (UP + "{ r[i] = a[i] - m; m = a[i]; }", "8 lanes of i32"),
    (UP + "a[i] = m = a[i] * 5;", "8 lanes of i32"),
    (UP + "*a += b[i];", ONE_CHECK),
    (UP + "if (x[i] < 0) *r = 1;", "8 lanes of f32"),
    # Addresses and their order.
    (UP + "r[i] = a[n - i];", "8 lanes of i32"),
    (UP + "z[i] = x[2 * i] * x[2 * i + 1];", "8 lanes of f32"),
    (UP + "{ z[2 * i] = x[i] * 3; z[2 * i + 1] = x[i] + 1; }", "8 lanes of f32"),
    (UP + "a[2 * i] = i * i;", "16 lanes of i32", AVX512),
    (UP + "z[i * k] += x[i * k];", "8 lanes of f32"),
    ("for (long i = 0; i < n; i += k) z[i] += x[i];", "8 lanes of f32"),
    (UP + "y += x[a[i]] * z[i];", "lanes of f32", FAST),
    (UP + "r[a[i]] = (x[i] / z[i] + 3) / x[i] / (z[i] + 1) / x[i + 1];", "lanes of f32"),
    (UP + "{ r[i] *= 3; a[i] += r[i + 1]; }", "8 lanes of i32"),
    (UP + "{ a[i] = r[i] * 3; r[i + 1] = b[i]; }", "8 lanes of i32"),
    # Mixed widths and idioms.
    (UP + "d[i] += x[i];", "8 lanes of f32"),
    (UP + "p[i] = p[i] > 99 ? 255 : 0;", "32 lanes of i8, interleaved 4 times"),
    (UP + "s[i] = s[i] * 3 >> 2;", "16 lanes of i16"),
    (UP + "a[i] /= b[i];", "8 lanes of i32"),
    (UP + "x[i] = expf(x[i]);", "8 lanes of f32", FAST),
    # Outer loops.
    (
        UP + "{ float v = z[i]; for (int h = 0; h < k; h++) v = v * v + x[i]; z[i] = v; }",
        "32 lanes",
    ),
    # Early exits.
    (UP + "if (a[i] == 7) { j = i; break; }", "8 lanes of i32"),
    (UP + "if (p[i] != q[i]) { j = i; break; }", "16 lanes of i8"),
    ("while (p[t]) t++;", "32 lanes of i8"),
    (UP + "{ if (big[i] < 0) break; r[i] += big[i]; }", "8 lanes of i32"),
]

REFUSED = [
    (UP + "y += x[i];", "the fadd on line 6 would round differently in lanes; -fassociative-math"),
    (UP + "a[i] = g(i);", "it calls 'g'"),
    (UP + "x[i] = expf(x[i]);", "it calls 'expf', which has a vector form only under -ffast-math"),
    (UP + "a[b[i]] = 0;", "does in another iteration; 'restrict' may help"),
    (UP + "r[a[i]]++;", "the load on line 6 may touch what the store on line 6 does in another"),
    (UP + "r[i] = *rows[i];", "the load on line 6 goes through a pointer that each iteration"),
    (UP + "if (p[i]) p[i] = q[i];", "would be no faster than scalar code"),
    (UP + "((volatile int *)a)[i] = 0;", "the volatile_store on line 6 must run once in each"),
    (UP + "y = y * 3 + x[i];", "feeds the next iteration, and is not a reduction"),
    (UP + "m = m * 3 + a[i];", "feeds the next iteration, and is not a reduction"),
    (UP + "m = (m >> 1) + a[i];", "the ashr on line 6 needs a value from the iteration before"),
    (UP + "{ if (a[i]) m = b[i]; r[i] = m; }", "is used while it holds an earlier iteration's"),
    (UP + "{ a[i + 2] = a[i] * a[i + 1]; b[i] = 0; }", "depends on the store on line 6 of an"),
    (UP + "a[i + 3] = a[i] + 1;", "a load would wait for stores that it partly overlaps"),
    (UP + "r[i] = table[p[i]];", "would be no faster than scalar code"),
    (UP + "if (a[i] > 0) *r = a[i];", "sometimes writes one place with a new value"),
    (UP + "if (a[9 * i]) { j = i; break; }", "could trap if it ran ahead of an early exit"),
    (UP + "if (p[i] == s[i]) { j = i; break; }", "it searches arrays whose elements differ in"),
    ("while (*p) *p++ = 1;", "which only a loop without stores can allow"),
    ("while (j * j < n) j++;", "the number of iterations is not known when it starts"),
    ("if (__builtin_expect(k, 0)) " + UP + "a[i] += b[i];", "it rarely runs"),
]

# A loop, and an instruction that its vector form must have.
IDIOMS = [
    ("p[i] = (p[i] + q[i] + 1) >> 1;", "uavg i8x32"),
    ("{ int v = p[i] + q[i]; p[i] = v > 255 ? 255 : v; }", "uadd_sat i8x32"),
    ("{ int v = p[i] - q[i]; p[i] = v < 0 ? 0 : v; }", "usub_sat i8x32"),
    ("{ int v = s[i] + 9; s[i] = v < -32768 ? -32768 : v > 32767 ? 32767 : v; }", "sadd_sat i16"),
    ("p[i] = __builtin_abs(p[i] - q[i]);", "usub_sat i8x32"),
    ("m += __builtin_abs(p[i] - q[i]);", "sum_abs_diff i64x4"),
    ("m += p[i] == 32;", "sum_abs_diff i64x4"),
    ("m += s[i] * s[i + 1];", "pair_dot i32x8"),
    ("s[i] = s[i] * s[i + 1] >> 16;", "smulh i16x16"),
    ("p[i] = p[i] * q[i] / 255;", "umulh i16x32"),
    ("a[i] %= 7;", "smulh i32x8"),
]


def optimize(loop, folder, flags):
    path = folder / "loop.c"
    path.write_text(SOURCE.format(loop=loop))
    march = next((flag for flag in flags if flag != FAST), "x86-64-v3")
    options = Options(level=2, march=march, verify=True)
    if FAST in flags:
        options.associative_math = options.finite_math = options.approximate_math = True
        options.math_errno = False
    # These would take some of the loops before the vectorizer sees them.
    options.disabled_passes = {"nests", "unroll"}
    context = Context(options)
    return optimized_module(str(path), X86_64(march), context), context


def remarks(loop, folder, *flags):
    _, context = optimize(loop, folder, flags)
    return [remark for remark in context.diagnostics.remarks if remark.origin == "vectorize"]


@pytest.mark.parametrize("case", VECTORIZED, ids=" ".join)
def test_vectorized(case, tmp_path):
    loop, how, *flags = case
    (remark,) = [r for r in remarks(loop, tmp_path, *flags) if r.kind == "optimized"]
    assert how in remark.message
    assert remark.location.resolve()[1] == 6


@pytest.mark.parametrize(("loop", "cause"), REFUSED)
def test_refused(loop, cause, tmp_path):
    (remark,) = remarks(loop, tmp_path)
    assert remark.kind == "missed"
    assert cause in remark.message


def test_a_copy_of_words_is_not_worth_a_check_for_two_lanes(tmp_path):
    (remark,) = remarks(UP + "rows[i] = rows[i + k];", tmp_path, SSE2)
    assert "it copies whole words already" in remark.message


@pytest.mark.parametrize(("byte", "kind"), [(32, "missed"), (0, "optimized")])
def test_only_a_run_of_zeros_is_taken_to_be_long(byte, kind, tmp_path):
    loop = UP + f"if (((unsigned char *)a)[i] != {byte}) {{ b[0] = i; break; }}"
    assert remarks(loop, tmp_path)[0].kind == kind


@pytest.mark.parametrize(("statement", "instruction"), IDIOMS)
def test_idiom(statement, instruction, tmp_path):
    module, _ = optimize(UP + statement, tmp_path, ())
    assert instruction in print_module(module)


def test_masks_take_the_remainder_where_they_are_cheap(tmp_path):
    module, _ = optimize(UP + "a[i] += b[i];", tmp_path, [AVX512])
    assert "masked_store i32x16" in print_module(module)


def test_fewer_lanes_take_the_remainder_elsewhere(tmp_path):
    module, _ = optimize(UP + "a[i] += b[i];", tmp_path, ())
    assert "store i32x4" in print_module(module)
