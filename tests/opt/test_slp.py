"""What straight-line vectorization decides, and that random blocks compute what they did."""

import pytest

from tests.helpers import needs_avx2, needs_x86_64
from tests.opt.comparison import checking, compare, compiled
from tools.fuzz.loops.blocks import RandomBlock

SOURCE = """
struct pair {{ double x, y; }};
void g(void);
int f(float *restrict r, float *a, float *b, int *p, int *q, double *d, float k, struct pair s) {{
    {code}
    return 0;
}}"""


def four(statement):
    return " ".join(statement.replace("#", str(lane)) for lane in range(4))


FLOATS = "4 stores vectorized with 4 lanes of f32"
VECTORIZED = {
    "restrict": (four("r[#] = a[#] * k + b[#];"), FLOATS),
    "in place": (four("a[#] *= k;"), FLOATS),
    "loads first": (four("float t# = a[#] + b[#];") + four("a[#] = t#;"), FLOATS),
    "reversed": (four("r[#] = a[3 - #] * b[#];"), FLOATS),
    "constants": (four("p[#] = 7 * # + 1;"), "4 stores vectorized with 4 lanes of i32"),
    "conversion": (four("a[#] = p[#];"), FLOATS),
    "select": (four("r[#] = a[#] < k ? b[#] * 0 + k : a[#];").replace("b[", "a["), FLOATS),
    "commuted": ("r[0] = a[0] * k; r[1] = k * a[1]; r[2] = k * a[2]; r[3] = a[3] * k;", FLOATS),
    "alternating": (
        "r[0] = a[0] + b[0]; r[1] = a[1] - b[1]; r[2] = a[2] + b[2]; r[3] = a[3] - b[3];",
        FLOATS,
    ),
    "pair": ("d[0] = d[0] / d[2]; d[1] = d[1] / d[3];", "2 stores vectorized with 2 lanes of f64"),
    "dot product": (
        "int t = 0; for (int i = 0; i < 4; i++) t += p[i] * q[i] + p[i + 4] * q[i + 4]; return t;",
        "a reduction vectorized with 8 lanes of i32",
    ),
}

REFUSED = {
    "overlap": (four("a[#] = b[#] * k;"), "may touch the same memory in between"),
    "call": (four("r[#] = a[#] * k; g();"), "may touch the same memory in between"),
    "strided": (four("r[#] = a[5 * #];"), "no faster"),
    "just stored": ("a[1] = k; if (*p) g();" + four("r[#] = a[#];"), "wait for recent stores"),
    "by value": ("d[0] = s.x * 3; d[1] = s.y * 3;", "passed in pieces"),
    "float sum": ("return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];", None),
    "volatile": (four("((volatile int *)p)[#] = 0;"), None),
}


def remarks(code, folder):
    context = checking()
    compiled(SOURCE.format(code=code), folder, context)
    return [remark for remark in context.diagnostics.remarks if remark.origin == "slp"]


@pytest.mark.parametrize("name", VECTORIZED)
def test_vectorized(name, tmp_path):
    code, message = VECTORIZED[name]
    (remark,) = remarks(code, tmp_path)
    assert (remark.kind, remark.message) == ("optimized", message)
    assert remark.location.resolve()[1] == 5


@pytest.mark.parametrize("name", REFUSED)
def test_refused(name, tmp_path):
    code, cause = REFUSED[name]
    found = remarks(code, tmp_path)
    assert all(remark.kind == "missed" for remark in found)
    assert cause in found[0].message if cause else not found


def groups(context):
    return context.diagnostics.counters["slp", "groups vectorized"]


@pytest.mark.parametrize(
    ("march", "seeds"),
    [
        pytest.param("x86-64", range(20), marks=needs_x86_64),
        pytest.param("x86-64-v3", range(100, 140), marks=needs_avx2),
    ],
)
def test_natively(march, seeds, tmp_path):
    context = checking(march=march)
    compare([RandomBlock(seed) for seed in seeds], tmp_path, context)
    assert groups(context) >= len(seeds) // 4


def test_in_the_interpreter(tmp_path):
    blocks = [RandomBlock(seed) for seed in range(200, 220)]
    context = checking()
    compare(blocks, tmp_path, context, interpreted=lambda block: range(3))
    assert groups(context) >= 3
