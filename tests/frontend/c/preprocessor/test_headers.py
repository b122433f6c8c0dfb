import os
import subprocess
import sys

import pytest

from saphir.frontend.c.literals import floating_value
from saphir.frontend.c.preprocessor import preprocess, preprocess_to_text, read_source
from saphir.support import files
from saphir.support.location import Source
from saphir.support.options import Context
from saphir.targets.x86_64.target import X86_64
from tests.frontend.c.preprocessor.support import context_with, error_of, expand, tokens_of
from tests.helpers import needs

needs_libc = pytest.mark.skipif(
    not os.path.exists("/usr/include/stdio.h"), reason="libc6-dev is not installed"
)


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, text):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)

    return write


def test_quotes_look_beside_the_includer_and_brackets_do_not(write):
    write("a.h", "top")
    write("sub/a.h", "sub __FILE__ __INCLUDE_LEVEL__")
    write("sub/b.h", '#include "a.h"\n#include <a.h>')
    write("path/a.h", "path")
    source = '#include "sub/b.h"\n#include "a.h"'
    assert expand(source, include_paths=["path"]) == 'sub "sub/a.h" 2 path top'


def test_include_next_goes_on_along_the_path(write):
    write("one/a.h", "1\n#include_next <a.h>")
    write("two/a.h", "2 __has_include_next(<a.h>)")
    assert expand("#include <a.h>", include_paths=["one", "one", "two"]) == "1 2 0"


def test_a_macro_may_name_the_header(write):
    write("path/a-1.h", "found")
    source = "#define NAME(n) <a-n.h>\n#include NAME(1)"
    assert expand(source, include_paths=["path"]) == "found"


def test_pragma_once_knows_a_file_by_any_name(write):
    write("sub/a.h", "#pragma once\na")
    assert expand('#include "sub/a.h"\n#include "sub/../sub/a.h"') == "a"


@pytest.mark.parametrize(
    ("header", "expected", "reads"),
    [
        ("/* c */\n#ifndef A\n#define A\na\n#endif /* A */\n", "a a", 2),
        ("#ifndef A\n#define A\na\n#endif\nb", "a b b a b", 3),
        ("b\n#ifndef A\n#define A\na\n#endif", "b a b b a", 3),
        ("#ifndef A\n#define A\na\n#else\nb\n#endif", "a b a", 3),
    ],
)
def test_only_a_true_guard_saves_a_read(write, monkeypatch, header, expected, reads):
    paths = []
    monkeypatch.setattr(
        files, "read_source", lambda path, _: paths.append(path) or read_source(path)
    )
    write("a.h", header)
    assert expand('#include "a.h"\n#include "a.h"\n#undef A\n#include "a.h"') == expected
    assert len(paths) == reads


def test_errors_in_inclusion(write):
    write("self.h", '#include "self.h"')
    write("open.h", "#if 1")
    assert error_of("#include <no.h>") == "test.c:1:10: error: cannot find the header <no.h>"
    assert error_of("#include no.h") == 'test.c:1:10: error: expected "FILENAME" or <FILENAME>'
    assert error_of('#include "self.h"') == "self.h:1:10: error: #include nested more than 200 deep"
    assert error_of('#include "open.h"\n#endif') == "open.h:1:2: error: unterminated #if"


def test_command_line_macros_apply_in_order():
    macros = [("a", "1"), ("f(x)", "-x"), ("b", "2"), ("a", None), ("__GNUC__", None)]
    assert expand("a f(b) __GNUC__", macros=macros) == "a - 2 __GNUC__"


@pytest.mark.parametrize(
    ("options", "source", "expected"),
    [
        ({}, "__STDC_VERSION__ __STRICT_ANSI__ __x86_64__", "201710L __STRICT_ANSI__ 1"),
        ({"standard": "c99"}, "__STDC_VERSION__ __STRICT_ANSI__", "199901L 1"),
        ({"standard": "gnu89"}, "__STDC_VERSION__ __GNUC_GNU_INLINE__", "__STDC_VERSION__ 1"),
        ({"level": 0}, "__OPTIMIZE__ __NO_INLINE__", "__OPTIMIZE__ 1"),
        ({"level": 2}, "__OPTIMIZE__ __NO_INLINE__", "1 __NO_INLINE__"),
        ({"pic": True}, "__PIC__ __PIE__", "2 __PIE__"),
        ({}, "__SIZE_TYPE__ __UINT32_MAX__ __INT64_C(1)", "long unsigned int 0xffffffffU 1L"),
    ],
)
def test_predefined_macros(options, source, expected):
    assert expand(source, **options) == expected


def test_float_h_describes_double_as_python_does():
    for name in ("max", "min", "epsilon"):
        (token,) = tokens_of(f"#include <float.h>\nDBL_{name.upper()}")
        numerator, denominator, _ = floating_value(token)
        assert numerator / denominator == getattr(sys.float_info, name)


@needs("gcc")
def test_limits_have_the_values_and_types_that_gcc_gives_them():
    floats = (
        "MANT_DIG DIG DECIMAL_DIG MIN_EXP MAX_EXP MIN_10_EXP MAX_10_EXP MIN MAX EPSILON TRUE_MIN"
    )
    signed = "CHAR SCHAR SHRT INT LONG LLONG INT8 INT64 INT_FAST16 INTPTR PTRDIFF WCHAR WINT"
    unsigned = "UCHAR USHRT UINT ULONG ULLONG UINT16 UINT32 UINT_LEAST64 UINTMAX SIZE"
    names = [f"{type}_{name}" for type in ("FLT", "DBL", "LDBL") for name in floats.split()]
    names += [f"{type}_{end}" for type in signed.split() for end in ("MIN", "MAX")]
    names += [f"{type}_MAX" for type in unsigned.split()]
    includes = "#include <float.h>\n#include <limits.h>\n#include <stdint.h>\n"
    freestanding = X86_64()
    freestanding.system_include_paths = []
    found = preprocess(Source("test.c", includes + ";" + "@".join(names)), freestanding, Context())
    values = " ".join(token.text for token in found).rpartition(";")[2].split("@")
    checks = [
        f'_Static_assert(_Generic({name}, typeof({value}): {name} == {value}), "{name}");'
        for name, value in zip(names, values, strict=True)
    ]
    command = ["gcc", "-fsyntax-only", "-x", "c", "-"]
    assert subprocess.run(command, input=includes + "\n".join(checks), text=True).returncode == 0


def test_stddef_gives_only_what_is_needed():
    source = "#define __need_size_t\n#include <stddef.h>\nNULL"
    assert expand(source) == "typedef long unsigned int size_t ; NULL"
    whole = expand(f"{source}\n#include <stddef.h>\n#include <stddef.h>\nNULL").split()
    assert (whole.count("size_t"), whole.count("ptrdiff_t"), whole.count("NULL")) == (1, 1, 1)


@needs_libc
@pytest.mark.parametrize("paths", [[], ["/usr/include"]])
def test_our_limits_h_joins_the_c_librarys(paths):
    found = expand("#include <limits.h>\nCHAR_BIT PATH_MAX", include_paths=paths)
    assert found == "8 4096"


def preprocess_twice(source):
    """Return the tokens of a source, and those of its preprocessed text."""
    text = preprocess_to_text(Source("test.c", source), X86_64(), context_with())
    return tokens_of(source), tokens_of(Source("test.i", text))


@needs_libc
def test_preprocessed_text_keeps_tokens_and_lines():
    source = '#include <stdio.h>\n#pragma pack(1)\nint a;\n#line 2 "b\\\\.c"\nb' + "\n" * 20 + "c"
    first, second = preprocess_twice(source)
    assert [token.text for token in first] == [token.text for token in second]
    assert [t.resolve()[:2] for t in first[-8:]] == [t.resolve()[:2] for t in second[-8:]]


def test_preprocessed_text_keeps_neighbours_apart():
    words = ["+", "-", ">", "<", "=", "/", "*", ".", "%", ":", "1", "1e", "L", "u8", "'a'", '"b"']
    pairs = [f"I({a})I({b})I({b})" for a in words for b in words]
    source = '#define I(x) x\n#undef __GNUC__\n__GNUC__ _Pragma("p") ' + "\n".join(pairs)
    first, second = preprocess_twice(source)
    assert [(t.kind, t.text) for t in first] == [(t.kind, t.text) for t in second]
