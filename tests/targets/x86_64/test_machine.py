"""Inline assembly, atomics, thread-local storage and wide arguments, held against gcc."""

import ctypes
import subprocess
from pathlib import Path

import pytest

import saphir as api
from tests.helpers import build_and_run, needs, needs_avx2, needs_x86_64, saphir

pytestmark = [needs_x86_64, needs("gcc"), needs("as")]

PROGRAMS = Path(__file__).parent / "programs"


def output_of(*command):
    return subprocess.run(command, capture_output=True, check=True, timeout=60).stdout


def compile_text(folder, text, *flags):
    (folder / "unit.c").write_text(text)
    return saphir("cc", *flags, folder / "unit.c", "-o", folder / "unit", text=True)


@pytest.mark.parametrize("name", ["assembly", "atomics"])
def test_programs(name, tmp_path):
    source = PROGRAMS / f"{name}.c"
    output_of("gcc", "-O1", "-mcx16", "-pthread", source, "-o", tmp_path / "theirs", "-latomic")
    expected = output_of(tmp_path / "theirs")
    for flags in (["-O0", "-g"], ["-O2"], ["-O2", "-fPIC"]):
        assert build_and_run(source, tmp_path, "-pthread", *flags).stdout == expected


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ('asm("no_such_instruction")', "no such instruction"),
        ('asm("inc %1" : "+r"(x))', "has no operand 1"),
        ('asm("" : : "i"(x))', "cannot meet the constraint 'i'"),
        ('asm("" : : "a"(x), "a"(x + 1))', "one register in two roles"),
        ('asm("" : : "a"(x) : "eax")', "one register in two roles"),
        ('asm("" : : : "r99")', "unknown register 'r99'"),
        ('asm("mov %h0, %%al" : : "D"(x))', "cannot be applied to the register rdi"),
        ('asm("" : : "r"(__builtin_alloca(x)) : "rbp")', "frame pointer"),
        ('asm("" : : ' + ", ".join(f'"Q"(x + {n})' for n in range(5)) + ")", "more registers"),
    ],
)
def test_bad_assembly_is_refused_at_its_line(statement, message, tmp_path):
    done = compile_text(tmp_path, f"int f(int x) {{\n{statement};\nreturn x; }}", "-c")
    assert done.returncode == 1
    assert message in done.stderr
    assert "unit.c:2:" in done.stderr
    assert not (tmp_path / "unit").exists()


def test_in_process_code_takes_only_templates_that_we_encode():
    library = api.compile_c("""
        int f(int x) { __asm__("" : "+r"(x) : : "memory"); __asm__("pause"); return x + 1; }
        int sse2(void) { return __builtin_cpu_supports("sse2"); }""")
    assert (library.f(1), library.sse2()) == (2, 1)
    with pytest.raises(api.CompileError, match="needs the system's assembler"):
        api.compile_c('int f(int x) { __asm__("incl %0" : "+r"(x)); return x; }')


@pytest.mark.parametrize("tail", ["", '__asm__("# through the assembler");'])
def test_dlopen_loads_large_thread_locals(tail, tmp_path):
    text = """
        static __thread char big[1 << 20];
        __thread int count = 4;
        int step(int n, double x) { for (int i = 0; i < n; i++) big[i * 999] += ++count;
                                    return n ? big[999] + count + x : 0; }"""
    assert compile_text(tmp_path, text + tail, "-O2", "-fPIC", "-shared").returncode == 0
    assert ctypes.CDLL(str(tmp_path / "unit")).step(3, ctypes.c_double(100)) == 6 + 7 + 100


def vector(element, size):
    return f"{element} __attribute__((vector_size({size})))"


WIDE_TYPES = [
    "__int128",
    "_Float128",
    "_Complex long double",
    "_Complex _Float128",
    *[vector("char", size) for size in (1, 2, 4, 8, 16, 32, 64, 128)],
    *[vector(element, size) for element, size in (("float", 4), ("float", 8), ("int", 4))],
    *[vector(element, size) for element, size in (("double", 8), ("long", 8), ("double", 32))],
    "struct { __int128 a; }",
    "struct { _Float128 a; }",
    "union { _Float128 a; long b; }",
    "union { _Float128 a; double b[2]; }",
    f"struct {{ {vector('float', 32)} a; }}",
    f"struct {{ {vector('short', 8)} a; long b; }}",
    f"struct {{ {vector('char', 4)} a; float b; }}",
]
WIDE_CALLS = """
typedef {type} T{n};
T{n} pick{n}(long, T{n}, long, long, double, T{n}, long, T{n}, int), last{n}(int, ...);
#ifdef CALLEE
T{n} pick{n}(long a, T{n} x, long b, long c, double d, T{n} y, long e, T{n} z, int which) {{
  return a + b + c + d + e != 15 ? (T{n}){{0}} : which == 0 ? x : which == 1 ? y : z;
}}
T{n} last{n}(int count, ...) {{
  va_list list; T{n} x;
  for (va_start(list, count); count--; va_arg(list, int)) x = va_arg(list, T{n});
  return x;
}}
#else
__attribute__((constructor)) static void check{n}(void) {{
  T{n} v[3], r;
  for (int i = 0; i < sizeof v; i++) ((char *)v)[i] = 0xC0 | i * 7 % 61;
  for (int i = 0; i < 3; i++) {{
    r = pick{n}(1, v[0], 2, 3, 4, v[1], 5, v[2], i);
    if (DIFFER(r, v[i])) puts("named {type}");
    r = last{n}(2 * i + 1, v[0], 0, v[0], 0, v[1], 0, v[1], 0, v[2], 0);
    if (DIFFER(r, v[i])) puts("variadic {type}");
  }}
}}
#endif
"""


@pytest.mark.parametrize(
    "flags",
    [
        ["-O0"],
        pytest.param(["-O2", "-mavx"], marks=needs_avx2),
        pytest.param(["-O2", "-mavx2", "-mprefer-vector-width=128"], marks=needs_avx2),
    ],
)
def test_wide_values_pass_both_ways(flags, tmp_path):
    source = tmp_path / "calls.c"
    source.write_text(
        "#include <stdarg.h>\n#include <stdio.h>\n"
        "#define DIFFER(a, b) _Generic(a, _Complex long double: "
        "*(_Complex long double *)&a != *(_Complex long double *)&b, "
        "default: __builtin_memcmp(&a, &b, sizeof a))\n"
        '#ifndef CALLEE\nint main(void) { puts("done"); }\n#endif\n'
        + "".join(WIDE_CALLS.format(n=n, type=type) for n, type in enumerate(WIDE_TYPES))
    )
    for side in ("CALLER", "CALLEE"):
        common = [*flags, "-w", "-c", f"-D{side}", source, "-o"]
        output_of("gcc", *common, tmp_path / f"theirs{side}.o", "-O0")
        done = saphir("cc", *common, tmp_path / f"ours{side}.o", text=True)
        assert done.returncode == 0, done.stderr
    for caller, callee in (("ours", "theirs"), ("theirs", "ours")):
        objects = tmp_path / f"{caller}CALLER.o", tmp_path / f"{callee}CALLEE.o"
        output_of("gcc", *objects, "-o", tmp_path / "program")
        assert output_of(tmp_path / "program") == b"done\n"


def test_a_const_function_still_fills_in_its_result(tmp_path):
    text = """
        typedef struct { long a[4]; } big;
        __attribute__((const, noinline)) big make(long x) { return (big){{x, x, x, x}}; }
        int main(int count, char **words) { return make(count + 6).a[3]; }"""
    (tmp_path / "unit.c").write_text(text)
    assert build_and_run(tmp_path / "unit.c", tmp_path, "-O2").returncode == 7


MIXED_FEATURES = """
    typedef int eight __attribute__((vector_size(32)));
    __attribute__((noinline)) eight twice(eight v) { return v + v; }
    static int plain(int x) { return twice((eight){0, 1, 2, 3, 4, 5, 6, x})[7]; }
    __attribute__((target("avx2"))) int main(int count, char **words) { return BODY; }"""


@needs_avx2
def test_inlining_does_not_change_how_a_call_passes_vectors(tmp_path):
    (tmp_path / "unit.c").write_text(MIXED_FEATURES)
    assert (
        build_and_run(tmp_path / "unit.c", tmp_path, "-O2", "-DBODY=plain(count)").returncode == 2
    )


def test_caller_and_callee_must_pass_vectors_alike(tmp_path):
    done = compile_text(tmp_path, MIXED_FEATURES, "-DBODY=twice((eight){count})[0]")
    assert "unit.c:5:" in done.stderr
    assert "passes its vectors in another way" in done.stderr
