"""What the vectorizer decides about loops written in C, as its remarks tell it."""

import pytest

from saphir.driver.stages import optimized_module
from saphir.support.options import Context, Options
from saphir.targets.x86_64.target import X86_64

SOURCE = """
int g(int);
long f(int *a, int *b, int *restrict r, unsigned char *p, unsigned char *q, short *s, float *x,
       double *d, int n, unsigned u, long k, int *end) {{
    long t = 0; int m = 0; float y = 0;
    {loop}
    return t + m + (long)y;
}}"""
UP = "for (int i = 0; i < n; i++) "
ONE_CHECK = "after 1 run-time overlap check"

VECTORIZED = [
    (UP + "a[i] += b[i];", f"8 lanes of i32, interleaved 4 times, {ONE_CHECK}"),
    (UP + "r[i] += b[i];", "8 lanes of i32, interleaved 4 times"),
    (UP + "x[i] = a[i];", "8 lanes of f32, interleaved 4 times"),
    (UP + "d[i] += x[i];", "4 lanes of f64, interleaved 4 times"),
    (
        UP + "a[i] = b[i] + b[i + 1] + b[i + 2];",
        f"8 lanes of i32, interleaved 4 times, {ONE_CHECK}",
    ),
    (UP + "a[i] *= *b;", f"8 lanes of i32, interleaved 4 times, {ONE_CHECK}"),
    (UP + "a[i] = ~a[i + 1];", "8 lanes of i32, interleaved 4 times"),
    (UP + "a[i + 4] = a[i] + 1;", "4 lanes of i32, interleaved 4 times"),
    (UP + "a[i] = 3 * i + n;", "8 lanes of i32, interleaved 4 times"),
    (UP + "{ m = a[i]; a[i] = k ? m + 5 : 7; }", "8 lanes of i32, interleaved 4 times"),
    (UP + "a[i] = m = a[i] * 5;", "8 lanes of i32, interleaved 4 times"),
    (UP + "m += a[i] * b[i];", "8 lanes of i32, interleaved 4 times"),
    (UP + "t -= s[i];", "4 lanes of i64, interleaved 4 times"),
    (UP + "if (a[i] > m) m = a[i];", "8 lanes of i32, interleaved 4 times"),
    (UP + "if (a[i] & 1) m += a[i];", "8 lanes of i32, interleaved 4 times"),
    (UP + "p[i] = p[i] > 99 ? 255 : 0;", "32 lanes of i8, interleaved 4 times"),
    (UP + "p[i] = (p[i] + q[i] + 1) >> 1;", f"16 lanes of i16, interleaved 2 times, {ONE_CHECK}"),
    (UP + "s[i] = s[i] * 3 >> 2;", "8 lanes of i32, interleaved 4 times"),
    ("for (int i = 0; i < 8; i++) a[i] ^= 1;", "8 lanes of i32"),
    ("for (int i = n; i > 0; i--) a[i] = ~a[i - 1];", "8 lanes of i32, interleaved 4 times"),
    ("for (unsigned i = 1; i <= u; i++) a[i - 1] = 2;", "8 lanes of i32, interleaved 4 times"),
    ("for (int i = 0; i < k; i++) a[i] = 2;", "8 lanes of i32, interleaved 4 times"),
    ("for (; a != end; a++) *a <<= 1;", "8 lanes of i32, interleaved 4 times"),
]

REFUSED = [
    (UP + "y += x[i];", "a floating-point reduction would round differently in lanes"),
    (UP + "a[i] = g(i);", "it calls 'g'"),
    (UP + "a[2 * i] = 0;", "the store on line 6 skips elements"),
    (UP + "a[b[i]] = 0;", "the address of the store on line 6 does not advance by a fixed step"),
    (UP + "a[i] = m += b[i];", "the store on line 6 needs a value from the iteration before"),
    (UP + "a[i] /= b[i];", "the target has no vector code for the sdiv on line 6, on i32"),
    (UP + "if (a[i]) b[i] = 0;", "it has branches that could not be turned into selects"),
    (UP + "if (a[i]) break; else m++;", "it has more than one exit"),
    (UP + "r[i] = a[n - i];", "it goes up through one array and down through another"),
    (UP + "((volatile int *)a)[i] = 0;", "the volatile_store on line 6 must run once in each"),
    (UP + "m = m * 3 + a[i];", "a value passes from one iteration to the next"),
    (UP + "a[i + 1] = a[i] * b[i];", "the load on line 6 depends on the store on line 6 of an"),
    (UP + "a[i + 3] = a[i] + 1;", "the load on line 6 would wait for stores that it partly"),
    ("while (*p) *p++ = 1;", "the number of iterations is not known when it starts"),
]


def remarks(loop, folder, march="x86-64-v3"):
    path = folder / "loop.c"
    path.write_text(SOURCE.format(loop=loop))
    context = Context(Options(level=2, march=march, verify=True))
    optimized_module(str(path), X86_64(march), context)
    return [remark for remark in context.diagnostics.remarks if remark.origin == "vectorize"]


@pytest.mark.parametrize(("loop", "how"), VECTORIZED)
def test_vectorized(loop, how, tmp_path):
    (remark,) = remarks(loop, tmp_path)
    assert (remark.kind, remark.message) == ("optimized", f"loop vectorized with {how}")
    assert remark.location.resolve()[1] == 6


@pytest.mark.parametrize(("loop", "cause"), REFUSED)
def test_refused(loop, cause, tmp_path):
    (remark,) = remarks(loop, tmp_path)
    assert remark.kind == "missed"
    assert remark.message.startswith(f"loop not vectorized: {cause}")


def test_the_baseline_has_vectors_of_16_bytes(tmp_path):
    (remark,) = remarks(UP + "a[i] = 1;", tmp_path, "x86-64")
    assert "4 lanes of i32" in remark.message
