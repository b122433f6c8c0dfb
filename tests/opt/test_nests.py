"""What is done to nests written in C, as the remarks tell it, and that the checks guard it."""

import struct

import pytest

from saphir.driver.stages import optimized_module
from saphir.ir.interpreter import Interpreter
from saphir.ir.printer import print_module
from saphir.support.options import Context, Options
from saphir.targets.x86_64.target import X86_64

SOURCE = """
float A[256][256], B[256][256], X[256], Y[256], Z[256];
float g(float);
float f(int n, int m, float *a, float *b, float *c, float v[n][m], float w[n][m][n], int *p) {{
    float s = 0; int t = 0;
    {nest}
    return s + t;
}}"""
FOR_I, FOR_J, FOR_K = (f"for (int {c} = 0; {c} < n; {c}++) " for c in "ijk")
ROWS, COLUMNS = (f"for (int {c} = 1; {c} < 255; {c}++) " for c in "ij")

SWAPPED = "loop interchanged to become the innermost"
JAM_4, JAM_2 = "loop unrolled 4 times and jammed", "loop unrolled 2 times and jammed"

CHANGED = {
    "columns": (COLUMNS + ROWS + "A[i][j] = A[i - 1][j] + B[i][j];", [SWAPPED], 0),
    "flat columns": (FOR_J + FOR_I + "a[i * n + j] += b[i * n + j];", [SWAPPED], 1),
    "padded rows": (FOR_J + FOR_I + "a[i * (m + 2) + j] *= 2;", [SWAPPED], 0),
    "variable length": (FOR_J + FOR_I + "v[i][j] *= 2;", [SWAPPED], 0),
    "three dimensions": (FOR_K + FOR_J + FOR_I + "w[i][j][k] *= 2;", [SWAPPED], 0),
    "triangle": (COLUMNS + "for (int i = 0; i < j; i++) A[i][j] += B[i][j];", [SWAPPED], 0),
    "bound with a minimum": (
        "for (int j = 0; j < (m < n ? m + 8 : n); j++)" + FOR_I + "a[i * n + j] *= 2;",
        [SWAPPED],
        0,
    ),
    "integer sum": (FOR_J + FOR_I + "t += p[i * n + j];", [SWAPPED], 0),
    "imperfect": (COLUMNS + "{ X[j] += Y[j];" + ROWS + "A[i][j] *= X[j]; }", [SWAPPED], 0),
    "product in place": (
        FOR_I + FOR_J + FOR_K + "c[i * n + j] += a[i * n + k] * b[k * n + j];",
        [SWAPPED, JAM_4, JAM_2],
        2,
    ),
    "product with a sum": (
        FOR_I + FOR_J + "{ float x = 0;" + FOR_K + "x += a[i * n + k] * b[k * n + j];"
        "c[i * n + j] = x; }",
        [SWAPPED, JAM_4, JAM_2],
        2,
    ),
    "matrix by vector": (
        ROWS + "{ float x = 0;" + COLUMNS + "x += A[i][j] * X[j]; Y[i] = x; }",
        [JAM_4],
        0,
    ),
    "recurrence through memory": (
        ROWS + "{ X[i] = X[i - 1] + Y[i]; Z[i] = Y[i] / (Y[i] * Y[i] + 1) / 3; }",
        ["loop distributed into 2 loops"],
        0,
    ),
    "heavy beside a recurrence": (
        FOR_I + "{ a[i] = a[i] / (b[i] * b[i] + 1) / 3; c[i] = s += b[i]; }",
        ["loop distributed into 2 loops"],
        3,
    ),
}

STAY = "must stay after the assignment on line 6 of an earlier iteration"
UNCHANGED = {
    "rows": (ROWS + COLUMNS + "A[i][j] += B[i][j];", None),
    "transpose": (ROWS + COLUMNS + "A[i][j] = B[j][i];", None),
    "few columns": ("for (int j = 0; j < 2; j++)" + ROWS + "A[i][j] = 1 / B[i][j];", None),
    "call": (COLUMNS + ROWS + "A[i][j] = g(B[i][j]);", None),
    "volatile": (COLUMNS + ROWS + "*(volatile float *)&A[i][j] = 0;", None),
    "cycle": (ROWS + "{ X[i] = Y[i - 1] + 1; Y[i] = X[i] * 2; }", None),
    "no recurrence": (ROWS + "{ X[i] = Y[i - 1] + 1; Y[i] = Z[i] * 2; }", None),
    "float sum": (COLUMNS + ROWS + "s += A[i][j];", STAY),
    "diagonal": (COLUMNS + ROWS + "A[i][j] = A[i - 1][j + 1];", STAY),
    "indirect": (FOR_J + FOR_I + "a[p[i] + j] += 1;", "not an affine function"),
    "two strides": (FOR_J + FOR_I + "a[i * n + j] = a[i * m + j];", "do not form dimensions"),
    "hidden by a recurrence": (ROWS + "{ X[i] = Y[i]; Z[i] = s = s * s + 1; }", "too little"),
}


def compiled(text, folder, level=2, disabled=()):
    path = folder / "nest.c"
    path.write_text(text)
    context = Context(Options(level=level, march="x86-64-v3", verify=True))
    context.options.disabled_passes.update(disabled)
    return optimized_module(str(path), X86_64("x86-64-v3"), context), context.diagnostics.remarks


NESTS = ("nests", "interchange", "distribute", "unroll-and-jam")


def said(remarks, origins, kind):
    return [r.message for r in remarks if r.origin in origins and r.kind == kind]


@pytest.mark.parametrize("name", CHANGED)
def test_changed(name, tmp_path):
    nest, changes, checks = CHANGED[name]
    _, remarks = compiled(SOURCE.format(nest=nest), tmp_path)
    after = f", after {checks} run-time overlap check{'s' * (checks > 1)}" if checks else ""
    assert said(remarks, NESTS, "optimized") == [change + after for change in changes]
    assert {r.location.resolve()[1] for r in remarks if r.origin in NESTS} == {6}
    assert said(remarks, ["vectorize"], "optimized") or name == "matrix by vector"


@pytest.mark.parametrize("name", UNCHANGED)
def test_unchanged(name, tmp_path):
    nest, cause = UNCHANGED[name]
    _, remarks = compiled(SOURCE.format(nest=nest), tmp_path)
    assert not said(remarks, NESTS, "optimized")
    missed = said(remarks, NESTS, "missed")
    assert any(cause in message for message in missed) if cause else not missed


@pytest.mark.parametrize(
    ("disabled", "left"), [("unroll-and-jam", {"interchange"}), ("interchange", {"unroll-and-jam"})]
)
def test_one_step_can_be_disabled(disabled, left, tmp_path):
    text = SOURCE.format(nest=CHANGED["product with a sum"][0])
    _, remarks = compiled(text, tmp_path, disabled=[disabled])
    assert {r.origin for r in remarks if r.origin in NESTS and r.kind == "optimized"} == left


def test_only_a_nest_with_checks_keeps_a_fallback(tmp_path):
    texts = [SOURCE.format(nest=CHANGED[name][0]) for name in ("columns", "flat columns")]
    fixed, checked = (print_module(compiled(text, tmp_path)[0]) for text in texts)
    assert "unlikely" in checked and "unlikely" not in fixed


def floats(numbers):
    return struct.pack(f"{len(numbers)}f", *numbers)


@pytest.mark.parametrize("columns", [1023, 1025, 2049])
def test_sums_pass_through_several_strips(columns, tmp_path):
    text = """void f(float *out, float *a, int rows, int n) {
        for (int j = 0; j < n; j++) {
            float s = j;
            for (int i = 0; i < rows; i++) s += a[i * n + j];
            out[j] = s;
        }
    }"""
    module, remarks = compiled(text, tmp_path)
    assert said(remarks, NESTS, "optimized")
    machine = Interpreter(module)
    out, a = machine.allocate(4 * columns), machine.allocate(floats(range(5 * columns)))
    machine.call("f", out, a, 5, columns)
    assert machine.read(out, 4 * columns) == floats([6 * j + 10 * columns for j in range(columns)])


@pytest.mark.parametrize("first", [0, 101, 102, 127])
def test_an_index_that_wraps_gets_the_original_nest(first, tmp_path):
    text = """void f(int *a, int first, int n) {
        for (int j = 0; j < 27; j++)
            for (int i = 0; i < n; i++) {
                signed char k = first + j;
                (a + 128 + 256L * i)[k] += i + j;
            }
    }"""
    results = []
    for level in (0, 2):
        module, remarks = compiled(text, tmp_path, level)
        machine = Interpreter(module)
        a = machine.allocate(4 * 256 * 27)
        machine.call("f", a, first, 27)
        results.append(machine.read(a, 4 * 256 * 27))
    assert said(remarks, NESTS, "optimized") and results[0] == results[1]


@pytest.mark.parametrize("last", ["7", "j", "i * 3", "a[j * n + i]"])
def test_an_empty_row_of_a_triangle_keeps_its_first_value(last, tmp_path):
    text = f"""void f(int *restrict a, int *restrict out, int n) {{
        for (int i = 0; i < n; i++) {{
            int t = 100;
            for (int j = 0; j < i; j++) {{ a[j * n + i] += t; t = {last}; }}
            out[i] = t;
        }}
    }}"""
    results = []
    for level in (0, 2):
        module, remarks = compiled(text, tmp_path, level, disabled=["peel"])
        machine = Interpreter(module)
        a, out = machine.allocate(4 * 256), machine.allocate(4 * 16)
        machine.call("f", a, out, 16)
        results.append((machine.read(a, 4 * 256), machine.read(out, 4 * 16)))
    assert results[0] == results[1] and results[1][1][0] == 100
    assert said(remarks, NESTS, "optimized") or not last.startswith("a")
