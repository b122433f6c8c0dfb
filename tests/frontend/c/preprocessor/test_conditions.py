import pytest

from tests.frontend.c.preprocessor.support import error_of, expand, warnings_of


@pytest.mark.parametrize(
    "condition",
    [
        "1 + 2 * 3 == 7 && (1 + 2) * 3 == 9 && 8 - 4 - 2 == 2",
        "-7 / 2 == -3 && -7 % 2 == -1 && 7 / -2 == -3",
        "(6 & 3) == 2 && (6 | 3) == 7 && (6 ^ 3) == 5 && ~0 == -1 && !5 == 0 && +1",
        "-1 < 0 && -1 > 0u && 1 <= 1 && 2 >= 1 && 1 != 2",
        "0xffffffffffffffff > 0 && 0xffffffff + 1 == 0x100000000 && 010 == 8",
        "0u - 1 == 18446744073709551615u && -1 / 2u == 0x7fffffffffffffff",
        "-8 >> 1 == -4 && -1u >> 63 == 1 && 1 << 62 > 0 && (-1 >> 1u) < 0",
        "1 << 0xffffffffffffff == 0",
        "(1 ? -1 : 0u) > 0 && (0 ? 1 : 0 ? 2 : 3) == 3 && (1 ? 0 ? 4 : 5 : 6) == 5",
        "(0u < 1) - 2 < 0 && !0u - 2 < 0",
        "!(0 && 1 / 0) && (1 || 1 % 0) && (1 ? 2 : 1 / 0) && (2 && 3) == 1",
        "'a' == 97 && '\\377' < 0 && L'\\377' == 255 && U'a' - 98 > 0",
        "unknown == 0 && int == 0 && ONE == 1",
        "defined ONE && defined(ONE) && !defined TWO && !defined ( TWO )",
        "HAS_ONE && defined __has_include && defined __LINE__",
        "__has_include(<linux/errno.h>) == __has_include(HEADER) && !__has_include(<no/such.h>)",
    ],
)
def test_holds(condition):
    prelude = '#define ONE 1\n#define HAS_ONE defined(ONE)\n#define HEADER "linux/errno.h"\n'
    assert expand(f"{prelude}#if {condition}\nyes\n#endif\n#if !({condition})\nno\n#endif") == "yes"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("#if 0\na\n#elif 0\nb\n#elif 1\nc\n#elif 1 / 0\nd\n#else\ne\n#endif", "c"),
        ("#ifdef x\na\n#elifdef y\nb\n#elifndef y\nc\n#endif", "c"),
        ("#if 0\n#ifndef x\na\n#else\nb\n#endif\n#else\nc\n#endif\nd", "c d"),
        ("#if 0\ndon't\n#nonsense\n#error no\n#iffy\n#endif\na", "a"),
        ('#if 0\n/*\n#endif\n*/ "/*"\n#endif\na', "a"),
        ("#if(1)\na\n#endif\n#if!1\nb\n#endif\ndefined", "a defined"),
        ('#line 10 "a\\\\b.c"\n__LINE__ __FILE__\n#line 5\n\n__LINE__', '10 "a\\\\b.c" 6'),
        ('#define N 7 "n.c"\n#line N\n__LINE__ __FILE__', '7 "n.c"'),
        ('# 20 "b.c" 1 3\n__LINE__ __FILE__', '20 "b.c"'),
        ("#line 3 /*\n*/ \\\n\n__LINE__", "3"),
    ],
)
def test_directives(source, expected):
    assert expand(source) == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("#if", "1:4: error: expected a value in #if"),
        ("#if 1 +", "1:8: error: expected a value in #if"),
        ("#if (1", "1:7: error: expected ')' in #if"),
        ("#if 1 2", "1:7: error: expected an operator before '2' in #if"),
        ("#if 1 / 0", "1:7: error: division by zero in #if"),
        ("#if 1.0", "1:5: error: floating constant in #if"),
        ("#if defined", "1:5: error: 'defined' takes one identifier"),
        ("#ifdef", "1:7: error: #ifdef needs a macro name"),
        ("\n#ifdef a\n", "2:2: error: unterminated #ifdef"),
        ("#endif", "1:2: error: #endif without #if"),
        ("#if 1\n#else\n#elif 1\n#endif", "3:2: error: #elif after #else"),
        (
            "#defnie a",
            "1:2: error: invalid preprocessing directive #defnie; did you mean '#define'?",
        ),
        ("#error can't /* go */ on", "1:2: error: #error can't /* go */ on"),
        ('#pragma GCC error "stop"', "1:2: error: stop"),
        ("#line x", "1:7: error: #line needs a line number"),
    ],
)
def test_rejects(source, expected):
    assert error_of(source) == f"test.c:{expected}"


def test_warning_directive():
    assert warnings_of("#warning mind /**/ this") == [
        "test.c:1:2: warning: #warning mind this [-Wcpp]"
    ]
