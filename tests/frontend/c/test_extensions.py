"""The GNU and C23 features whose effect shows in symbols, across objects, or in a crash."""

import itertools
import random
import signal
import subprocess
from pathlib import Path

import pytest

from saphir.frontend.c.attributes import is_known_attribute, standard_version
from saphir.frontend.c.builtins import is_builtin
from saphir.ir.interpreter import Interpreter
from tests.frontend.c.support import lower
from tests.helpers import build_and_run, needs, needs_x86_64, saphir

HERE = Path(__file__).parent


@needs_x86_64
@needs("ld")
@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("name", ["c23", "threads", "assembly"])
def test_program(name, level, tmp_path):
    result = build_and_run(HERE / f"{name}.c", tmp_path, level, "-std=gnu23", "-pthread")
    assert result.returncode == 0, result.stdout


def test_attributes_and_pragmas_reach_the_symbols():
    source = """
        int tentative, zero = 0, single __attribute__((nocommon));
        #pragma GCC visibility push(protected)
        int inside, own __attribute__((visibility("default")));
        #pragma GCC visibility pop
        #pragma GCC push_options
        #pragma GCC target("avx2,bmi")
        __attribute__((target("no-bmi"), aligned(64))) void fast(void) {}
        #pragma GCC pop_options
        __attribute__((destructor(150))) void plain(void) {}
        #pragma weak second = plain
        void strong(void), faint(void);
        static void a(void) __attribute__((weakref("strong")));
        static void b(void) __attribute__((weakref("faint")));
        void user(void) { a(), b(), strong(); }
        asm(".text");
    """
    module = lower(source, common=True, visibility="hidden")
    symbols = module.symbols
    assert [symbols[name].common for name in ("tentative", "zero", "single")] == [1, 0, 0]
    visibilities = [symbols[name].visibility for name in ("zero", "inside", "own", "strong")]
    assert visibilities == ["hidden", "protected", "default", "default"]
    assert (symbols["fast"].features, symbols["fast"].align) == ({"avx2", "no-bmi"}, 64)
    assert (symbols["plain"].features, symbols["plain"].destructor_priority) == (set(), 150)
    assert (symbols["second"].aliasee, symbols["second"].linkage) == (symbols["plain"], "weak")
    assert (symbols["strong"].linkage, symbols["faint"].linkage) == ("external", "weak")
    assert module.assembly == [".text"]


def test_a_used_static_of_a_function_is_emitted():
    module = lower('void f(void) { static int entry __attribute__((used, section("set"))) = 1; }')
    assert [(variable.section, variable.keep) for variable in module.variables()] == [("set", True)]


def test_feature_tests_admit_only_what_works():
    assert all(map(is_builtin, ["__builtin_shuffle", "__atomic_load_4", "__sync_synchronize"]))
    assert not any(map(is_builtin, ["__builtin_apply", "__atomic_load_3", "shuffle"]))
    assert is_known_attribute("__cleanup__") and not is_known_attribute("ifunc")
    assert [standard_version(name) for name in ("nodiscard", "gnu::packed", "packed")] == [
        202311,
        1,
        0,
    ]


INTEGERS = {
    f"{sign} {name}": (-(1 << bits - 1), 1 << bits - 1) if sign == "signed" else (0, 1 << bits)
    for name, bits in {"char": 8, "int": 32, "long": 64, "__int128": 128}.items()
    for sign in ("signed", "unsigned")
}


@pytest.mark.parametrize("name", ["add", "sub", "mul"])
def test_overflow_builtins_judge_the_exact_result(name):
    dice = random.Random(name)
    triples = dice.sample(list(itertools.product(INTEGERS, repeat=3)), 60)
    source = "".join(
        f"""int f{index}(__int128 a, __int128 b, __int128 expected) {{
            {z} r; int overflows = __builtin_{name}_overflow(({x})a, ({y})b, &r);
            return r == ({z})expected ? overflows : 2; }}"""
        for index, (x, y, z) in enumerate(triples)
    )
    interpreter = Interpreter(lower(source))
    for index, (x, y, z) in enumerate(triples):
        for _ in range(12):
            a, b = (
                dice.choice([low, high - 1, dice.randrange(low, high) >> dice.randrange(128)])
                for low, high in (INTEGERS[x], INTEGERS[y])
            )
            exact = {"add": a + b, "sub": a - b, "mul": a * b}[name]
            answer = interpreter.call(f"f{index}", *[n % (1 << 128) for n in (a, b, exact)])
            assert answer == (exact not in range(*INTEGERS[z])), (x, y, z, a, b)


OVERFLOWS = [
    "memcpy(small, text, n)",
    "memset(alias, 0, n)",
    "strcpy(record.name, text + 16 - n)",
    'sprintf(small, "%.*s", (int)n - 1, text)',
    'snprintf(heap, n, "%d", 1)',
    'read(open("/dev/zero", O_RDONLY), small, n)',
    "FD_SET(n == 8 ? 8 : FD_SETSIZE, &set)",
]


@needs_x86_64
@needs("ld")
def test_fortified_calls_stop_an_overflow_and_nothing_else(tmp_path):
    headers = ["fcntl", "stdio", "stdlib", "string", "sys/select", "unistd"]
    cases = "".join(f"case {index}: {call}; break;" for index, call in enumerate(OVERFLOWS))
    source = tmp_path / "fortified.c"
    source.write_text(
        "".join(f"#include <{name}.h>\n" for name in headers)
        + f"""int main(int argc, char **argv) {{
            char small[8], *alias = small, *heap = malloc(8), *text = strdup("abcdefghijklmno");
            struct {{ char name[8]; long after; }} record;
            fd_set set;
            size_t n = argc > 1 ? atoi(argv[2]) : 0;
            switch (argc > 1 ? atoi(argv[1]) : -1) {{ {cases} }}
            return 0;
        }}"""
    )
    assert build_and_run(source, tmp_path, "-O2", "-D_FORTIFY_SOURCE=2").returncode == 0
    for index, call in enumerate(OVERFLOWS):
        fits, overflows = (
            subprocess.run([tmp_path / "program", str(index), n], capture_output=True)
            for n in ("8", "9")
        )
        assert (fits.returncode, overflows.returncode) == (0, -signal.SIGABRT), call


PASSED = {
    "_Complex char": "3 + 4i",
    "_Complex float": "1.5f + 2.0fi",
    "_Complex double": "1.5 + 2.0i",
    "_Complex long double": "1.5L + 2.0Li",
    "_Complex _Float128": "1.5 + 2.0i",
    "__int128": "(__int128)3 << 70",
    "_Float128": "1.25f128",
    "_Float32": "1.25f32",
    "char __attribute__((vector_size(4)))": "{1, 2, 3, 4}",
    "float __attribute__((vector_size(8)))": "{1, 2}",
    "int __attribute__((vector_size(16)))": "{1, 2, 3, 4}",
    "double __attribute__((vector_size(32)))": "{1, 2, 3, 4}",
}


@needs_x86_64
@needs("gcc")
def test_new_types_cross_calls_as_in_gcc(tmp_path):
    """Each type goes both ways: alone, in a structure, and through `...`."""
    shared, callees, checks = "#include <stdarg.h>\n", "", ""
    for n, (type, value) in enumerate(PASSED.items()):
        head = f"T{n} THEIRS(f{n})(int a, T{n} b, S{n} c, ...)"
        shared += f"typedef {type} T{n}; typedef struct {{ T{n} m; }} S{n}; {head};\n"
        callees += f"""{head.replace("THEIRS", "OURS")} {{
            va_list list; va_start(list, c); return a ? b + c.m + va_arg(list, T{n}) : b; }}\n"""
        same = "r[0] == e[0] && r[1] == e[1]" if "vector" in type else "r == e"
        checks += f"""{{ T{n} v = {value}, e = v + v + v, r = THEIRS(f{n})(1, v, (S{n}){{v}}, v);
            if (!({same})) return {n + 1}; }}\n"""
    source = tmp_path / "both.c"
    source.write_text(f"""{shared}{callees} int OURS(check)(void) {{ {checks} return 0; }}
        #ifndef __saphir__
        int saphir_check(void); int main(void) {{ return gcc_check() ?: saphir_check(); }}
        #endif""")
    names = ["-DOURS(f)=saphir_##f", "-DTHEIRS(f)=gcc_##f"]
    built = saphir("cc", "-O1", *names, "-c", source, "-o", tmp_path / "ours.o")
    assert built.returncode == 0, built.stderr.decode()
    names = ["-DOURS(f)=gcc_##f", "-DTHEIRS(f)=saphir_##f"]
    subprocess.run(["gcc", "-w", "-Wno-psabi", *names, source, "ours.o"], cwd=tmp_path, check=True)
    assert subprocess.run([tmp_path / "a.out"]).returncode == 0
