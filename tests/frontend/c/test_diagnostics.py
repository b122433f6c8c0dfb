"""Wrong programs get an error at the right token, and doubtful ones a warning."""

import random
import re

import pytest

from saphir.frontend.c.parser.cursor import NESTING_LIMIT
from saphir.support.diagnostics import CompileError
from saphir.support.options import Context
from tests.frontend.c.support import error_of, lower
from tests.helpers import PROGRAMS

# The error points at what follows the `@`.
ERRORS = [
    ("int x; long @x;", "conflicting types"),
    ("int x; static int @x;", "follows a non-static"),
    ("static int x; int @x;", "follows a static"),
    ("int x = 1; int x = @2;", "redefinition"),
    ("typedef int t; int @t;", "different kind"),
    ("int f(void) {} int @f(void) {}", "redefinition"),
    ("int f(); int @f(char c) {}", "conflicting types"),
    ("void f(int a, int @a);", "redefinition"),
    ("void f(int a) { int @a; }", "redefinition"),
    ("void f(int, @void);", "only parameter"),
    ("int f(a) int @b; {}", "is not one"),
    ("@long char c;", "two or more types"),
    ("static @extern int x;", "one storage class"),
    ("int f@(void)[3];", "cannot return"),
    ("void @x;", "incomplete"),
    ("int a[@-1];", "negative"),
    ("int n; int a[@n];", "must be constant"),
    ("int a@[2][];", "incomplete element"),
    ("struct s { int a; int @a; };", "duplicate member"),
    ("struct s { int a : @33; };", "exceeds"),
    ("struct s { int a[]; int @b; };", "last member"),
    ("struct s {}; struct @s {};", "redefinition"),
    ("struct s { char a[1L << 62], b[1L << 62]; @};", "too large"),
    ("int *const p = (int[]){1}; int x = @*p;", "not constant"),
    ("struct s; union @s *p;", "already the tag"),
    ("enum { A, @A };", "redeclaration"),
    ("int y; int x = @y;", "not constant"),
    ("const int x = @x;", "not constant"),
    ("int x = 1 @/ 0;", "not constant"),
    ("_Thread_local int t; int *p = @&t;", "not constant"),
    ("int a[2] = {@[2] = 1};", "outside the bounds"),
    ("int a[2] = @1;", "invalid initializer"),
    ("struct { int a; } s = {.@b = 1};", "no member"),
    ("_Alignas@(3) int x;", "power of 2"),
    ("int x = @_Generic(1, long: 0);", "no association"),
    ("int x __attribute__((cleanup(@f)));", "automatic"),
    ('void f(void) __attribute__((@optimize("-fno-strict-aliasing")));', "as a flag"),
    ("#@pragma ms_struct on", "not supported"),
    ("_Complex double z; int f(void) { return z @< 1; }", "invalid operands"),
    ("_Complex double z; int f(void) { return z.@real; }", "not a struct"),
    ("typedef int two[2]; @_Atomic two a;", "cannot be atomic"),
    ("float x; void f(void) { __atomic_fetch_add(@&x, 1, 0); }", "cannot work on"),
    ("_Float16 g(void); void f(void) { @g(); }", "not supported"),
    ("@_BitInt(7) x;", "not supported"),
    ('int @f(void) __attribute__((alias("g")));', "not defined here"),
    ('int @f(void) __attribute__((alias("g"))), g(void) __attribute__((alias("f")));', "alias"),
    ('void f(void) __attribute__((@target("unheard-of")));', "unheard-of"),
    ('void f(void) __attribute__((@ifunc("g")));', "not supported"),
    ("void f(void) __attribute__((@constructor(70000)));", "priority"),
    ("int *v __attribute__((@vector_size(2)));", "size of this vector"),
    ("int v __attribute__((vector_size(16))); long f(void) { return @(long)v; }", "convert"),
    ("int v __attribute__((vector_size(16))); void f(void) { v @+ 1.5; }", "invalid operands"),
    ("enum e : char { A = 127, @B };", "too large"),
    ('void f(int x) { asm("" : @"r"(x)); }', "needs '='"),
    ('void f(int x) { @asm("%1" : "=r"(x)); }', "no operand 1"),
    ('void f(int x) { @asm("%[y]" : [x] "=r"(x)); }', "no operand named"),
    ('register long @x asm("rbx");', "not supported"),
    ("int g(int, ...); int f(int n, ...) { return g(n, @__builtin_va_arg_pack()); }", "inlined"),
    ("void f(void) { int @g(void) {} }", "not supported"),
]
ERRORS_IN_A_BODY = [
    ("@&1;", "lvalue"),
    ("@&s.bits;", "bit-field"),
    ("@*i;", "unary '*'"),
    ("i@[i];", "subscripted"),
    ("p @+ p;", "invalid operands"),
    ("p @- &s;", "invalid operands"),
    ("@(double)p;", "cannot convert"),
    ("i = @s;", "incompatible types"),
    ("i = @f(0);", "void"),
    ("f(1, @2);", "too many"),
    ("@i();", "cannot call"),
    ("i@->x;", "needs a pointer"),
    ("i @? s : 1;", "do not match"),
    ("(i, i) @= 1;", "not an lvalue"),
    ("(1 ? i : i) @= 1;", "not an lvalue"),
    ("struct { const int c; } a, b; a @= b;", "read-only"),
    ("int a[1]; a @= 0;", "array"),
    ("if (@s);", "scalar"),
    ("@continue;", "not inside"),
    ("@case 1:;", "not inside"),
    ("switch (i) { case 1 ... 5: @case 3:; }", "duplicate case"),
    ("switch (i) { case @i:; }", "not an integer constant"),
    ("static int d = (&&a - &&b) @* 2; a: b:;", "not constant"),
    ("goto @nowhere;", "not defined"),
    ("a: @a:;", "duplicate label"),
    ("goto @in; int a[i]; in:;", "jump into"),
    ("switch (i) { int a[i]; @case 1:; }", "jump into"),
    ("goto @in; ({ in:; });", "jump into"),
    ("int a[i] = @{0};", "cannot be initialized"),
    ("static int @a[i];", "not constant"),
    ("struct { int n, a[]; } t = {1, {@2}};", "flexible"),
    ("__builtin_va_list v; @__builtin_va_start(v, i);", "fixed arguments"),
    ('asm("" : "=m"(s.@bits));', "needs an address"),
    ("@__builtin_unheard_of();", "not supported"),
    ("@size_t n;", "unknown type name"),
]
WARNINGS = [
    ("p = i;", "pointer from an integer"),
    ("i = p;", "integer from a pointer"),
    ("p = &s;", "incompatible pointer"),
    ("p = (const int *)p;", "discards"),
    ("p == &s;", "distinct pointer"),
    ("g();", "implicit declaration"),
    ("static n;", "defaults to 'int'"),
    ("int a[1] = {1, 2};", "excess elements"),
    ('char a[1] = "ab";', "too long"),
    ("return 1;", "has a value"),
    ("int n __attribute__((shiny));", "unknown attribute"),
]


def in_a_body(code):
    return f"struct {{ int bits : 2; }} s; int *p; void f(int i) {{ {code} }}"


@pytest.mark.parametrize(
    ("marked", "words"), ERRORS + [(in_a_body(code), words) for code, words in ERRORS_IN_A_BODY]
)
def test_error(marked, words):
    error = error_of(marked.replace("@", ""))
    assert words in error.message
    assert error.location.resolve() == ("test.c", 1, marked.index("@") + 1)


@pytest.mark.parametrize(("code", "words"), WARNINGS)
def test_warning(code, words):
    context = Context()
    lower(in_a_body(code), context)
    [warning] = context.diagnostics.warnings
    assert words in warning


@pytest.mark.parametrize("path", sorted(PROGRAMS.glob("bad/*.c")), ids=lambda path: path.stem)
def test_bad_program(path):
    line, word = re.match(rb"/\* error at line (\d+): (.*) \*/", path.read_bytes()).groups()
    error = error_of(path)
    assert error.location.resolve()[1] == int(line)
    assert word.decode() in f"error: {error.message}"
    assert not error.later or path.stem == "binary_junk"


@pytest.mark.parametrize("path", sorted(PROGRAMS.glob("language/*.c")), ids=lambda path: path.stem)
def test_good_programs_get_no_warnings(path):
    context = Context()
    lower(path, context)
    assert context.diagnostics.warnings == []


@pytest.mark.parametrize(
    ("before", "opening", "middle", "closing", "after"),
    [
        ("int f(int x) { return ", "(", "x", ")", "; }"),
        ("int f(int x) { return ", "- ", "x", "", "; }"),
        ("int f(int x) { return ", "x ? 1 : ", "x", "", "; }"),
        ("int f(int x) { return ", "", "x", " < x", "; }"),
        ("int f(int x) { return ", "f(", "x", ")", "; }"),
        ("void f(int x) { ", "if (x) ", ";", "", "}"),
        ("void f(void) ", "{", "", "}", ""),
        ("int ", "(", "x", ")", ";"),
        ("int x = ", "{", "1", "}", ";"),
        ("", "struct { ", "int x;", "} x;", ""),
    ],
)
def test_nesting_has_a_limit(before, opening, middle, closing, after):
    def nested(depth):
        return before + opening * depth + middle + closing * depth + after

    assert lower(nested(NESTING_LIMIT - 10)).symbols
    assert "nesting is deeper" in error_of(nested(NESTING_LIMIT + 10)).message


@pytest.mark.parametrize(
    ("before", "link", "after"),
    [
        ("if (x) x++;", "else if (x == {}) x--;", ""),
        ("x = x", "+ {}", ";"),
        ("x = x", "|| x == {}", ";"),
        ("x++", ", x = {}", ";"),
        ("switch (x) if (x) ", "case {}:", "x++;"),
    ],
)
def test_chains_have_no_limit(before, link, after):
    chain = "\n".join(link.format(n) for n in range(2 * NESTING_LIMIT))
    assert lower(f"void f(int x) {{ {before} {chain} {after} }}").symbols["f"].is_defined()


def mutants(text, count, seed):
    """Yield the program with a few of its tokens dropped, replaced or inserted."""
    tokens = re.findall(r"""^#.*\n|"(?:\\.|[^"\n])*"|'.*?'|\w+|\.\.\.|->|\s+|.""", text, re.M)
    words = [index for index, token in enumerate(tokens) if token.strip() and token[0] != "#"]
    dice = random.Random(seed)
    for _ in range(count):
        mutant = tokens.copy()
        index, other = dice.choice(words), tokens[dice.choice(words)]
        mutant[index] = dice.choice(["", other, other, f"{other} {tokens[index]}"])
        yield "".join(mutant)


@pytest.mark.parametrize("name", ["control", "variable_arrays"])
def test_damaged_programs_give_valid_ir_or_an_error(name):
    folder = PROGRAMS / "language"
    text = re.sub("#include <.*>", "typedef long jmp_buf[25];", (folder / f"{name}.c").read_text())
    outcomes = set()
    for mutant in mutants(text, 120, seed=1):
        try:
            lower(mutant, include_paths=[str(folder)])
            outcomes.add("lowered")
        except CompileError:
            outcomes.add("refused")
    assert outcomes == {"lowered", "refused"}
