"""Each mistake gets one error, with the notes that explain it."""

import re

import pytest

from saphir.support.diagnostics import CompileError
from saphir.support.options import Context
from tests.frontend.c.support import error_of, lower

# An error is expected on each line that ends in `//`, and on no other.
PROGRAMS = [
    """int f(int x) {
        int y = z; //
        x = y + z;
        y = x % 1.5; //
        return x.member; //
    }
    int g(void) { return z; } //""",
    """int f(int x) {
        x = 1 //
        x = 2 //
        return x //
    }""",
    """int f(int x) {
        if (x > y) { //
            x = *x; //
        } else if (x { //
            break; //
        } else x++;
        while (1 +) { //
            continue;
        }
        switch (w) { //
        case 1: break;
        case x: x++; break; //
        default: 1 = 2; //
        }
        do x++; while (v); //
        for (int i = u, j; i < j; i++) { //
            i = j;
            break;
        }
        goto nowhere;
    }""",
    """uint32_t f(int x) { return x; } //
    uint32_t a, *b;
    int g(void) {
        uint32_t c = (uint32_t)1;
        c = a + *b;
        return x; //
    }""",
    """struct s { int a; word b; //
        int c[-1]; //
        int d; };
    typedef struct { thing t; } T; //
    enum e { A = nothing, B }; //
    int f(struct s *p, T t) {
        p->b = p->c[0] + t.t + B;
        return p->a + p->d + p->e; //
    }""",
    """int a[] = { 1, two, { 3 } }; //
    int b = sizeof a;
    int f(void) {
        int c[] = { 1 2 }, d = 1; //
        d = sizeof c;
        f(*({ int e = 1; e.x; })); //
        return ({ b.y; }); //
    }""",
    """int f(int x) {
        if (x)
            x++;
        }
        return x; //
        x = 1;
    }
    int g(void) { return y; } //""",
    "int f(int x) {\n if (x) {\n return 1;\n}\nint g(void) { //\n}\nint h(void) {}",
    """struct s { int a; } //
    int f(void) { return y; }
    int g(void) { return z; } //""",
    """#inlcude <stdio.h> //
    #if 1 + //
    #error skipped
    #else
    #error skipped
    #endif
    #define F(a) a
    #define G F(1, 2) F(1, 2)
    G //
    #undef G
    char *s = "open; //
    F() F(,) //
    #endif //
    #error stop //
    FILE *f;""",
    '#error one //\n#include "missing.h" //\n#error two',
]


@pytest.mark.parametrize("program", PROGRAMS)
def test_one_error_for_each_mistake(program):
    error = error_of(program)
    marked = [n for n, line in enumerate(program.split("\n"), 1) if line.endswith("//")]
    assert [each.location.resolve()[1] for each in (error, *error.later)] == marked, str(error)


@pytest.mark.parametrize(
    ("program", "hint"),
    [
        ("int count; int f(void) { return cuont; }", "did you mean 'count'?"),
        ("int f(int x) { retrun x; }", "did you mean 'return'?"),
        ("struct { int length; } s; int n = sizeof s.lenght;", "did you mean 'length'?"),
        ("typedef int number; nubmer n;", "did you mean 'number'?"),
        ("struct node; node *n;", "did you mean 'struct node'?"),
        ("struct { int a; } *s; int n = sizeof s.a;", "did you mean '->'?"),
        ("#inlcude <stdio.h>", "did you mean '#include'?"),
        ("uint32_t n;", "note: <stdint.h> declares 'uint32_t'"),
        ("int f(int);\nlong f(int);", "test.c:1:5: note: the previous declaration is here"),
        ("struct s {};\nstruct s {};", "test.c:1:8: note: the previous definition is here"),
        ("int f(void) {\n{ }", "test.c:1:13: note: this '{' is still open"),
    ],
)
def test_hint(program, hint):
    assert hint in str(error_of(program))


def test_a_skipped_function_is_not_missed_later():
    context = Context()
    with pytest.raises(CompileError):
        lower("word f(void) { return 1; } int g(void) { return f(); }", context)
    assert len(context.diagnostics.messages()) == 1


def test_a_bad_directive_takes_its_loop_along():
    program = """void f(int *a, int n) {
        #pragma omp parallel for private(nobody)
        for (int i = 0; i < n; i = i + 1) { a[i] = 0; }
        n = *n;
    }"""
    with pytest.raises(CompileError) as caught:
        lower(program, openmp=True)
    assert [e.location.resolve()[1] for e in (caught.value, *caught.value.later)] == [2, 4]


def test_no_wild_guess():
    assert "did you mean" not in str(error_of("int count, y; int n = x + elephant;"))


def test_includes_and_macros_are_traced(tmp_path):
    (tmp_path / "a.h").write_text('#define OUTER(x) 1 + INNER(x)\n#include "b.h"\n#undef INNER')
    (tmp_path / "b.h").write_text("#define INNER(x) x % 2\nint n = OUTER(1.0);\n")
    error = error_of(f'\n#include "{tmp_path}/a.h"\n#define INNER(x) x\nint m = INNER(1 % 2);')
    assert re.findall(r"^.*:\d+:.*", str(error).replace(f"{tmp_path}/", ""), re.M) == [
        "In file included from test.c:2:",
        "In file included from a.h:2:",
        "b.h:2:9: error: invalid operands to '%': 'double' and 'int'",
        "a.h:1:22: note: expanded from macro 'OUTER'",
        "b.h:1:20: note: expanded from macro 'INNER'",
    ]
