"""Sources, options, diagnostics and views."""

import math
import pickle

import pytest

import saphir
from tests.api.support import python
from tests.helpers import IS_WINDOWS


def test_the_public_surface_is_lazy():
    code = "import sys; old = set(sys.modules); import saphir; print(set(sys.modules) - old)"
    assert python(code) == "{'saphir'}\n"
    assert all(getattr(saphir, name) for name in saphir.__all__)
    assert not hasattr(saphir, "compile")


def test_paths_and_text_link_together(tmp_path):
    (tmp_path / "include").mkdir()
    (tmp_path / "include/far.h").write_text("#define FAR 100\n")
    (tmp_path / "near.h").write_text("#define NEAR 20\n")
    path = tmp_path / "one.c"
    path.write_text('#include "near.h"\n#include <far.h>\nint one(void) { return FAR + NEAR; }')
    text = "int one(void);\r\nint two(void) { return one() + N; } // in two.c"
    for source in (path, str(path)):
        lib = saphir.compile_c(
            [source, text], include_dirs=[tmp_path / "include"], defines={"N": 3}
        )
        assert (lib.one(), lib.two()) == (120, 123)


def test_defines():
    defines = {
        "ON": None,
        "T": "float",
        "K": -0.1,
        "BIG": math.inf,
        "TWICE(x)": "2 * (x)",
        "B": True,
    }
    lib = saphir.compile_c("double a = K, b = BIG; T c = TWICE(ON + B);", defines=defines)
    assert (lib.a, lib.b, lib.c) == (-0.1, math.inf, 4)


@pytest.mark.parametrize("level", range(4))
def test_levels(level):
    source = "static int g(int x) { return x + 1; } int f(int x) { return g(x); }"
    lib = saphir.compile_c(source, optimize=level)
    assert lib.f(1) == 2 and ("call @g" in lib.ir()) == (level == 0)


def test_libraries():
    source = "unsigned long adler32(unsigned long, const void *, unsigned);"
    source += "long check(const char *s, int n) { return adler32(1, s, n); }"
    with pytest.raises(saphir.CompileError, match="undefined reference to 'adler32'"):
        saphir.compile_c(source)
    with pytest.raises(saphir.CompileError, match="cannot load the library 'saphir_has_none'"):
        saphir.compile_c(source, libraries=["saphir_has_none"])
    zlib = pytest.importorskip("zlib")
    assert saphir.compile_c(source, libraries=["zlib" if IS_WINDOWS else "z"]).check(
        b"abc", 3
    ) == zlib.adler32(b"abc")


def test_names_that_python_or_the_stubs_use_too():
    source = "int ir(void) { return 1; } int strcmp(void) { return 0; } int PyErr_Occurred = 1;"
    lib = saphir.compile_c(source + "int get(const int *p) { return *p; }")
    assert lib.ir() == 1 and "func @ir" in saphir.Library.ir(lib)
    assert lib.get(memoryview(bytes(4)).cast("i")) == 0
    with pytest.raises(TypeError):
        lib.get(memoryview(bytes(4)))


def test_an_error_is_text_and_data():
    with pytest.raises(saphir.CompileError) as caught:
        saphir.compile_c("#warning mind\nint f(void) {\n  return x;\n}", name="kernel.c")
    for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
        first, warning = error.diagnostics
        assert (first.severity, first.file, first.line, first.column) == (
            "error",
            "kernel.c",
            3,
            10,
        )
        assert str(error).startswith(f"kernel.c:3:10: error: {first.message}\n  return x;\n")
        assert isinstance(warning, saphir.Diagnostic)
        assert str(warning) == "kernel.c:1:2: warning: #warning mind"
    assert pickle.loads(pickle.dumps(caught.value.__context__)).message == first.message


def test_warnings_come_from_the_cache_too():
    for _ in range(2):
        with pytest.warns(SyntaxWarning, match="<string>:1:2: warning: #warning mind") as caught:
            saphir.compile_c("#warning mind\nint x;")
        assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("source", "options", "error", "message"),
    [
        (b"int x;", {}, TypeError, "text or a path, not bytes"),
        (None, {}, TypeError, "text or a path, not NoneType"),
        ([], {}, ValueError, "empty list"),
        ("missing.c", {}, saphir.CompileError, "cannot read missing.c"),
        ("#include <sys/epoll.h>", {}, saphir.CompileError, "cannot find the header"),
        ("_Thread_local int x;", {}, saphir.CompileError, "thread-local variable 'x'"),
        (["int x = 1;"] * 2, {}, saphir.CompileError, "multiple definition of 'x'"),
        ("", {"optimize": 4}, ValueError, "optimize must be"),
        ("", {"libraries": "m"}, TypeError, "libraries must be a list"),
        ("", {"defines": ["A"]}, TypeError, "defines must map"),
        ("", {"defines": {"A B": 1}}, ValueError, "not the name of a macro"),
        ("", {"defines": {"A": "1\n2"}}, ValueError, "more than one line"),
        ("", {"defines": {"A": []}}, TypeError, "the macro A must be"),
    ],
)
def test_bad_input(source, options, error, message):
    with pytest.raises(error, match=message):
        saphir.compile_c(source, **options)


def test_a_library_shows_its_ir_assembly_and_remarks():
    source = "void g(void);\nvoid f(int n) {\n  for (int i = 0; i < n; i++) g();\n}\n"
    lib = saphir.compile_c([source, "int calls; void g(void) { calls++; }"], name="loop.c")
    assert "func @f(i32" in lib.ir() and "\nf:" in lib.assembly() and "\ng:" in lib.assembly()
    remarks = lib.remarks()
    assert all(remark.file == "loop.c" for remark in remarks)
    inlined = saphir.compile_c("static int g(int x) { return x; }\nint f(int x) { return g(x); }")
    assert ("optimized", 2) in [
        (r.severity, r.line) for r in inlined.remarks() if "inlin" in str(r)
    ]
