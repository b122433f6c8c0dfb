"""Each warning comes where it should, under its flag, and nowhere else."""

import re
import shutil
import subprocess

import pytest

from saphir.support.diagnostics import CompileError
from saphir.support.options import Context, Options
from tests.frontend.c.support import lower

PRELUDE = """int printf(const char *, ...), scanf(const char *, ...), g(int), *ip; char *cp; long l;
void stop(void) __attribute__((noreturn)), say(int, const char *, ...)
__attribute__((format(printf, 2, 3))); enum e { A, B }; int (*hook)(int);
"""

# The warning points at what follows the `@`.
WARNED = [
    ("format", 'printf("%d", @l);'),
    ("format", 'printf("%s", @x);'),
    ("format", 'printf("%lld", @l);'),
    ("format", 'printf("%f", @x);'),
    ("format", 'printf("%.*s", @l, cp);'),
    ("format", 'printf(@"%d %d", x);'),
    ("format", 'printf(@"100%");'),
    ("format", 'printf(@"%y", x);'),
    ("format", 'printf("%2$s %1$d", @cp, cp);'),
    ("format", 'say(1, "%p", @x);'),
    ("format", 'scanf("%d", @x);'),
    ("format", 'double d; scanf("%f", @&d);'),
    ("format", 'scanf("%*d %[a-z]", @ip);'),
    ("format-extra-args", 'printf("%d", x, @x);'),
    ("format-security", "printf(@cp);"),
    ("uninitialized", "int y; g(@y);"),
    ("uninitialized", "int y; while (x--) @y += x; g(y);"),
    ("uninitialized", "int y; while (x--) y = @y + x; g(y);"),
    ("uninitialized", "while (x--) { int y; g(@y); y = x; }"),
    ("uninitialized", "int y; if (x) y = 1; else g(@y);"),
    ("maybe-uninitialized", "int y; if (x) y = 1; g(@y);"),
    ("unused-variable", "int @y;"),
    ("unused-variable", "static int @y = 1;"),
    ("unused-but-set-variable", "int @y; y = x;"),
    ("unused-label", "@out: ;"),
    ("unused-value", "x @== 1;"),
    ("unused-value", "for (; x; x @+ 1);"),
    ("unused-result", "int h(void) __attribute__((warn_unused_result)); @h();"),
    ("deprecated-declarations", "int h(void) __attribute__((deprecated)); @h();"),
    ("incompatible-pointer-types", "ip = @cp;"),
    ("pointer-sign", "unsigned *p = @ip; (void)p;"),
    ("int-conversion", "ip = @x;"),
    ("discarded-qualifiers", "const int *p = ip; ip = @p;"),
    ("implicit-function-declaration", "@h();"),
    ("parentheses", "if (x @= 1) g(x);"),
    ("parentheses", "while ((x) @= (1)) g(x);"),
    ("div-by-zero", "g(x @/ 0);"),
    ("div-by-zero", "x @%= 0;"),
    ("shift-count-overflow", "g(1 @<< 32);"),
    ("shift-count-negative", "g(x @>> -1);"),
    ("address", 'g(cp @== "a");'),
    ("sign-compare", "g(x @< sizeof x);"),
]
WARNED = [(name, f"void f(int x) {{ (void)x; {code} }}") for name, code in WARNED] + [
    ("return-type", "int f(int x) { if (x) return 1; @}"),
    ("return-type", "int f(int x) { for (;;) if (g(x)) break; @}"),
    ("return-type", "int f(int x) { switch (x) { case 1: return 1; } @}"),
    ("return-type", "int f(int x) { if (x) goto out; return 1; out: g(x); @}"),
    ("return-local-addr", "int *f(void) { int a[2] = {0}; return @a; }"),
    ("return-local-addr", "int *f(int x) { return @&x; }"),
    ("unused-function", "static void @f(void) {}"),
    ("unused-variable", "static int @y;"),
    ("unused-const-variable", "static const int @y = 1;"),
    ("unused-parameter", "void f(int @x) {}"),
    ("attributes", "int y __attribute__((@shiny));"),
    ("implicit-int", "@y;"),
]

QUIET = [
    'printf("%hhd %c %zu %lx %% %5.2f %p %s %m", x, x, sizeof x, l, 1.f, (void *)ip, cp);',
    'printf("%1$d %1$d %2$*1$s", x, cp);',
    'char *s; scanf("%*s %ms %ld %[]%d] %n", &s, &l, cp, &x);',
    "printf(cp, x);",
    "int y; if (x) y = 1; else y = 2; g(y);",
    "int y; if (x) y = 1; else stop(); g(y);",
    "int y; if (x) y = 1; if (x) g(y);",
    "int y; if (x && (y = g(x))) g(y);",
    "int y; if (!x || (y = g(x)) < 0) return; g(y);",
    "int y; for (int i = 0; i < x; i++) { if (i) g(y); y = i; }",
    "int y; do { y = g(x); } while (y); g(y);",
    "int y; goto set; use: g(y); return; set: y = 1; goto use;",
    "int y; switch (x) { case 1: y = 1; break; default: y = 2; } g(y);",
    'int y; scanf("%d", &y); g(y);',
    'int y; __asm__("" : "=r"(y)); g(y);',
    "int y; g(sizeof y); if (0) g(y);",
    "int y; (void)y; int z __attribute__((unused)); out: __attribute__((unused));",
    "x && g(x); x ? g(1) : g(2); *(volatile int *)ip; 0 && g(x); *ip++ = 0;",
    "__builtin_prefetch(ip, 0, 1); __builtin_assume_aligned(ip, 4);",
    "int v[x]; __typeof__(v) w; ip = x ? v : w;",
    "int y; if (x > 0) y = 1; else if (x <= 0) y = 2; g(y);",
    "int y; if (x > 0) y = 1; else { if (x <= 0) y = 2; } g(y);",
    "if ((x = g(x))) g(x);",
    "g(sizeof x > 4 ? x >> 32 : 0); l >>= 40;",
    "g(({ g(x); x + 1; }));",
    "unsigned u = x; unsigned char c = x; g(u < 3 && c < u && (unsigned)x < u);",
]
QUIET = [f"void f(int x) {{ (void)x; {code} }}" for code in QUIET] + [
    "int f(int x) { if (x) return 1; stop(); }",
    "int f(int x) { while (1) if (g(x)) return 1; }",
    "int f(int x) { do { return x; } while (0); }",
    "int f(int x) { switch (x) { case 1: return 1; default: __builtin_unreachable(); } }",
    "int f(int x) { again: if (g(x)) return 1; goto again; }",
    "int main(void) {}",
    "int *f(int *p) { static int a[2]; return p ? &p[1] : a; }",
    "static inline void f(void) {} static void h(void) __attribute__((unused)); void h(void) {}",
    'static void f(void) {} void h(void) __attribute__((alias("f")));',
    "void f(int x __attribute__((unused))) {}",
]
FLAGS = "-Wall -Wextra -Wformat-security"


def messages(source, flags=""):
    options = Options()
    options.warning_flags = flags.split()
    context = Context(options)
    try:
        lower(source, context)
    except CompileError:
        assert context.diagnostics.errors
    return context.diagnostics.messages()


def kinds(source, flags=""):
    """Return the line, the severity and the flag of each message."""
    found = re.findall(r":(\d+):\d+: (\w+): .* \[-W(.*)\]", "\n".join(messages(source, flags)))
    return [" ".join(message) for message in found]


@pytest.mark.parametrize(("name", "marked"), WARNED)
def test_warning(name, marked):
    source = PRELUDE + marked.replace("@", "")
    [message] = messages(source, FLAGS)
    assert re.match(rf"test.c:4:{marked.index('@') + 1}: warning: .* \[-W{name}\]\n", message)
    assert messages(source, f"-Wno-{name} {FLAGS}".replace("-Wformat-security", "")) == []


@pytest.mark.parametrize("code", QUIET)
def test_no_false_alarm(code):
    assert messages(PRELUDE + code, FLAGS) == []


@pytest.mark.skipif(not shutil.which("gcc"), reason="needs gcc")
def test_gcc_has_the_same_names():
    names = {name for name, _ in WARNED}
    command = ["gcc", "-fsyntax-only", "-xc", "/dev/null", *[f"-Werror={name}" for name in names]]
    assert subprocess.run(command, capture_output=True).stderr == b""


TWO = "int f(int x) {\nint y;\nreturn x / 0; }"


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("", ["3 warning div-by-zero"]),
        ("-Wall", ["2 warning unused-variable", "3 warning div-by-zero"]),
        ("-Wall -w -Werror", []),
        ("-Wno-unused -Wall -Wno-div-by-zero", []),
        ("-Wunused-variable -Wno-unused -Wno-div-by-zero", ["2 warning unused-variable"]),
        ("-Werror", ["3 error error=div-by-zero"]),
        ("-Werror -Wno-error", ["3 warning div-by-zero"]),
        ("-Wno-error=div-by-zero -Werror", ["3 warning div-by-zero"]),
        ("-Werror=unused", ["2 error error=unused-variable", "3 warning div-by-zero"]),
        ("-Wno-error=unused-variable", ["3 warning div-by-zero"]),
    ],
)
def test_flags(flags, expected):
    assert kinds(TWO, flags) == expected


def test_pragmas():
    source = """#pragma GCC diagnostic push
        #pragma GCC diagnostic error "-Wunused"
        void f(void) { int a; }
        #pragma GCC diagnostic ignored "-Wunused-variable"
        static void g(void) { int b; }
        #pragma GCC diagnostic pop
        #define QUIETLY(s) _Pragma("GCC diagnostic push") \\
            _Pragma("GCC diagnostic ignored \\"-Wdiv-by-zero\\"") s /= 0; \\
            _Pragma("GCC diagnostic pop")
        int h(int x) { int c; QUIETLY(x)
            return x / 0; }
        #pragma GCC diagnostic ignored "-Wcpp"
        #warning unheard
    """
    expected = ["3 error error=unused-variable", "11 warning div-by-zero"]
    assert kinds(source) == [*expected, "5 error error=unused-function"]


def test_system_headers_and_their_macros_are_silent(tmp_path):
    header = "static int s; int *t = 1;\n#define DECLARE int u\n"
    source = f'#include "{tmp_path}/a.h"\nvoid f(void) {{ DECLARE; }}'
    (tmp_path / "a.h").write_text(header)
    assert len(kinds(source, "-Wall")) == 3
    (tmp_path / "a.h").write_text("#pragma GCC system_header\n" + header)
    assert kinds(source, "-Wall") == []
