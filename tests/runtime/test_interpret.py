import shutil
import subprocess

import pytest

from saphir.ir.interpreter import UndefinedBehaviour
from saphir.ir.parser import parse_module
from saphir.runtime.interpret import interpret_main
from saphir.support.diagnostics import CompileError
from saphir.support.location import Source
from tests.helpers import GCC, IS_X86_64, RUNS_CODE, saphir

pytestmark = pytest.mark.skipif(not RUNS_CODE, reason="the host cannot run our code")
LONG_DOUBLE = "f80" if IS_X86_64 else "f128"


def run(text, argv=("program",), libraries=()):
    text = text.replace("f80", LONG_DOUBLE)
    module = parse_module(Source("test.sir", "sir 1\n" + text))
    return interpret_main(module, list(argv), list(libraries))


def test_variadic_calls_and_va_list(capfd):
    arguments = "i32 -1, f80 0.1, f64 2.5, ptr @word, " + ", ".join(["i64 7, f64 0.5"] * 9)
    status = run(f"""
    var @format = "%d %.20Lf %g %s{" %ld %g" * 9}\\0a\\00"
    var @word = "word\\00"
    var @stdout size 8 align 8
    func @printf(ptr, ...) -> i32
    func @vfprintf(ptr, ptr, ptr) -> i32
    func @say(ptr %format, ...) {{
      %list = slot 32, align 8
      va_start %list
      %file = load ptr @stdout
      call @vfprintf(ptr %file, ptr %format, ptr %list) -> i32
      return
    }}
    func @main() -> i32 {{
      call @printf(ptr @format, ..., {arguments}) -> i32
      call @say(ptr @format, ..., {arguments})
      return 259
    }}""")
    assert status == 3
    assert (
        capfd.readouterr().out == ("-1 0.10000000000000000000 2.5 word" + " 7 0.5" * 9 + "\n") * 2
    )


def test_variadic_structures_arrive_as_the_hosts_compiler_expects(tmp_path):
    (tmp_path / "a.c").write_text("""
        #include <stdarg.h>
        typedef struct { long a[3]; } big;
        typedef struct { double a[3]; } reals;
        typedef struct __attribute__((aligned(16))) { long a, b; } pair;
        int sum(int n, ...) {
            va_list list;
            va_start(list, n);
            n += va_arg(list, big).a[2];
            n += va_arg(list, pair).b;
            n += va_arg(list, reals).a[2];
            return n + va_arg(list, long double);
        }
        int main(void) { return sum(1, (big){0, 0, 2}, (pair){0, 4}, (reals){0, 0, 8}, 16.L); }""")
    assert saphir("run", "--interpret", tmp_path / "a.c").returncode == 31


def test_the_life_of_a_program(capfd):
    def saying(name, attribute=""):
        body = f"call @putchar(i32 {ord(name)}) -> i32\nreturn"
        return f"func @{name}() {attribute} {{\n{body}\n}}\n"

    text = saying("d", "destructor") + saying("c", "constructor") + saying("x") + saying("y")
    text += """
    func @putchar(i32) -> i32
    func @puts(ptr) -> i32
    func @atexit(ptr) -> i32
    func @exit(i32) noreturn
    func @main(i32 %count, ptr %argv) -> i32 {
      call @atexit(ptr @x) -> i32
      call @atexit(ptr @y) -> i32
      %second = ptradd %argv, 8
      %argument = load ptr %second
      call @puts(ptr %argument) -> i32
      call @exit(i32 %count)
      unreachable
    }"""
    assert run(text, ["program", "héllo"]) == 2
    assert capfd.readouterr().out == "chéllo\nyxd"


@pytest.mark.parametrize(
    ("action", "status"),
    [("", ord("a")), ("call @longjmp(ptr @buffer, i32 9)", 9), ("call @exit(i32 4)", 4)],
)
def test_callbacks_return_or_escape(action, status):
    assert run(sorting(action)) == status


def test_undefined_behaviour_crosses_native_frames():
    with pytest.raises(UndefinedBehaviour, match="division by zero"):
        run(sorting("%z = sdiv i32 1, 0"))


def sorting(action):
    return f"""
    var @letters = "dbac"
    var @buffer size 200 align 8 = zeros
    func @qsort(ptr, i64, i64, ptr)
    func @_setjmp(ptr) -> i32 returns_twice
    func @longjmp(ptr, i32) noreturn
    func @exit(i32) noreturn
    func @compare(ptr %p, ptr %q) -> i32 {{
      {action}
      %a = load i8 %p
      %b = load i8 %q
      %difference = sub i8 %a, %b
      %order = sext i32 %difference
      return %order
    }}
    func @main() -> i32 {{
      %r = call @_setjmp(ptr @buffer) -> i32
      switch i32 %r, default: done(%r), 0: sort
    sort:
      call @qsort(ptr @letters, i64 4, i64 1, ptr @compare)
      %first = load i32 @letters
      jump done(%first)
    done(i32 %status):
      return %status
    }}"""


def test_errno_survives_until_it_is_read():
    status = run("""
    var @huge = "1e99999\\00"
    func @strtod(ptr, ptr) -> f64
    func @__errno_location() -> ptr
    func @main() -> i32 {
      call @strtod(ptr @huge, ptr null) -> f64
      %address = call @__errno_location() -> ptr
      %errno = load i32 %address
      return %errno
    }""")
    assert status == 34  # ERANGE


def test_long_double_keeps_all_its_bits():
    status = run("""
    func @fabsl(f80) -> f80
    func @main() -> i32 {
      %x = call @fabsl(f80 -0.1) -> f80
      %same = feq f80 %x, 0.1
      %status = zext i32 %same
      return %status
    }""")
    assert status == 1


# A C type with a member `x` that can hold 21, its IR form, and where `x` is.
AGGREGATES = [
    ("struct { char c[2], x; }", "size 3, align 1, i8 at 0, i8 at 1, i8 at 2", "i8", 2),
    ("struct { float f, x; }", "size 8, align 4, f32 at 0, f32 at 4", "f32", 4),
    ("union { float x; int i; }", "size 4, align 4, f32 at 0, i32 at 0", "f32", 0),
    ("struct { long l; double x; }", "size 16, align 8, i64 at 0, f64 at 8", "f64", 8),
    ("struct { double d; long x; }", "size 16, align 8, f64 at 0, i64 at 8", "i64", 8),
    ("struct { long l, x; }", "size 16, align 8, i64 at 0, i64 at 8", "i64", 8),
    ("struct { long double x; }", "size 16, align 16, f80 at 0", "f80", 0),
    ("union { long double x; int i; }", "size 16, align 16, f80 at 0, i32 at 0", "f80", 0),
    ("struct __attribute__((packed)) { char c; int x; }", "size 5, align 1, i32 at 1", "i32", 1),
    ("struct { long l[9], x; }", "size 80, align 8", "i64", 72),
]


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    if shutil.which(GCC) is None:
        pytest.skip("needs gcc")
    source = ""
    for n, (declaration, *_) in enumerate(AGGREGATES):
        source += f"""
        typedef {declaration} T{n};
        T{n} add{n}(T{n} a, int b, int c, int d, T{n} e, int last) {{
            a.x += e.x + last;
            return a;
        }}
        int pass{n}(int (*f)(int, int, int, int, int, T{n}, int), T{n} *p) {{
            return f(0, 0, 0, 0, 0, *p, 1);
        }}"""
    path = tmp_path_factory.mktemp("native") / "libaggregates.so"
    command = [GCC, "-shared", "-fPIC", "-Wno-psabi", "-xc", "-", "-o", path]
    subprocess.run(command, input=source, text=True, check=True)
    return str(path)


@pytest.mark.parametrize("n", range(len(AGGREGATES)))
def test_aggregates_pass_both_ways(library, n):
    _, shape, type, offset = AGGREGATES[n]
    shape = "{" + shape + "}"
    equal = "feq" if type.startswith("f") else "eq"
    text = f"""
    func @add{n}()
    func @pass{n}()
    func @check(i32 %a, i32 %b, i32 %c, i32 %d, i32 %e, {shape} %sum, i32 %last) -> i32 {{
      %member = ptradd %sum, {offset}
      %x = load {type} %member
      %right = {equal} {type} %x, 45
      %result = select i32 %right, %last, 0
      return %result
    }}
    func @main() -> i32 {{
      %in = slot 80, align 16
      %out = slot 80, align 16
      %member = ptradd %in, {offset}
      store {type} %member, 21
      call @add{n}(returned {shape} %out, {shape} %in, i32 0, i32 0, i32 0, {shape} %in, i32 3)
      %status = call @pass{n}(ptr @check, ptr %out) -> i32
      return %status
    }}"""
    assert run(text, libraries=[library]) == 1


def test_a_missing_library_or_main_is_an_error():
    with pytest.raises(CompileError, match="cannot load the library"):
        run("", libraries=["./no-such-library.so"])
    with pytest.raises(CompileError, match="no function 'main'"):
        run("")
