"""What saphir lacks, or OpenMP forbids, is an error at its line."""

import pytest

import saphir

LOOP = "for (int i = 0; i < n; i++)"
FOR = "#pragma omp parallel for"
TARGET = "#pragma omp target teams distribute parallel for"

# The statements, the line among them that is at fault, and the message.
CASES = [
    ("#pragma omp parallel\n{}", 1, "'#pragma omp parallel' is not supported"),
    ("#pragma omp task\n;", 1, "'#pragma omp task' is not supported"),
    (f"#pragma omp for\n{LOOP};", 1, "'#pragma omp for' is not supported"),
    (f"{FOR}\n{LOOP}\n#pragma omp critical\nn++;", 3, "'#pragma omp critical' is not supported"),
    ('_Pragma("omp barrier")', 1, "'#pragma omp barrier' is not supported"),
    ("#pragma omp target\n;", 1, "'#pragma omp target' is not supported"),
    (f"{FOR} ordered\n{LOOP};", 1, "'ordered' is not supported on '#pragma omp parallel for'"),
    (f"{TARGET} nowait\n{LOOP};", 1, "'nowait' is not supported"),
    (f"{FOR} schedule(fast)\n{LOOP};", 1, "'fast' is not supported in 'schedule'"),
    (f"{FOR} num_threads(0)\n{LOOP};", 1, "must be positive"),
    (f"{FOR} collapse(1) collapse(1)\n{LOOP};", 1, "more than one 'collapse'"),
    (f"{FOR} private(m)\n{LOOP};", 1, "'m' is not declared"),
    (f"{FOR} private(x) shared(x)\n{LOOP};", 1, "'x' in 'shared' is in more than one clause"),
    (f"{FOR} reduction(& : x)\n{LOOP};", 1, "'x' of type 'double' has no reduction by '&'"),
    (f"{FOR} reduction(+ : p[1:])\n{LOOP};", 1, "the section of 'p' needs a length"),
    (f"{FOR} default(none) shared(n)\n{LOOP}\nx = 1;", 3, "'x' is in no clause"),
    (f"{FOR}\nwhile (n);", 2, "must be followed by a 'for' loop"),
    (f"{FOR}\nfor (x = 0; x < n; x++);", 2, "cannot have the type 'double'"),
    (f"{FOR}\nfor (int i = 0; i * i < n; i++);", 2, "must compare 'i' with a limit"),
    (f"{FOR}\nfor (int i = 1; i < n; i *= 2);", 2, "must step by adding"),
    (f"{FOR}\nfor (int i = 0; i != n; i += 2);", 2, "must step by 1"),
    (f"{FOR} collapse(2)\n{LOOP} {{\nn++; }}", 3, "nested with nothing between"),
    (f"{FOR} collapse(2)\n{LOOP}\nfor (int j = 0; j < i; j++);", 3, "depends on 'i'"),
    (f"{FOR}\n{LOOP}\nbreak;", 3, "jump out of '#pragma omp parallel for'"),
    (f"#pragma omp simd\n{LOOP}\nreturn;", 3, "jump out of '#pragma omp simd'"),
    (f"{FOR}\n{LOOP}\ngoto out;\nout:;", 3, "jump out of"),
    (f"goto in;\n{FOR}\n{LOOP} in:;", 1, "jump into '#pragma omp parallel for'"),
    (f"{TARGET}\n{LOOP}\n{FOR}\n{LOOP};", 3, "is not supported inside"),
    ("#pragma omp atomic\nx = n;", 2, "needs a statement like x++"),
    ("#pragma omp atomic capture\n{ x = n; x++; }", 2, "needs a statement like v = x++"),
    ("#pragma omp target enter data map(from : x)", 1, "use 'to' or 'alloc'"),
    ("#pragma omp target update", 1, "names no data"),
    ("#pragma omp declare target", 1, "only outside functions"),
    ("}\n#pragma omp declare target\nvoid g(void) {", 2, "has no 'end declare target'"),
    ("}\n#pragma omp threadprivate(f)\nvoid g(void) {", 2, "is not supported"),
]


@pytest.mark.parametrize(("statements", "line", "message"), CASES)
def test_error(statements, line, message):
    source = f"void f(int n, double x, int *p) {{ {statements.strip()}\n}}".replace(
        "{ #", "{\n#", 1
    )
    with pytest.raises(saphir.CompileError) as caught:
        saphir.compile_c(source, openmp=True)
    assert message in str(caught.value)
    assert f"<string>:{line + statements.startswith('#')}:" in str(caught.value)
