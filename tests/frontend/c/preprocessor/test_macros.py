import random
import re
import subprocess

import pytest

from saphir.frontend.c.tokens import PRAGMA
from saphir.support.diagnostics import CompileError
from saphir.support.location import Source
from tests.frontend.c.preprocessor.support import error_of, expand, tokens_of, warnings_of
from tests.helpers import needs

PRELUDE = """\
#define EMPTY
#define ONE 1
#define ID(a) a
#define STR(...) #__VA_ARGS__
#define XSTR(...) STR(__VA_ARGS__)
#define CAT(a, b) a ## b
#define XCAT(a, b) CAT(a, b)
#line 1
"""


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        # Rescanning.
        ("#define a a b\n#define b a\na b", "a a a b"),
        ("#define a a + 1\nID(ID(a))", "a + 1"),
        ("ID(ID)(2) ID (\n3) ID", "ID ( 2 ) 3 ID"),
        ("#define a ID\na(2) a EMPTY (3)", "2 ID ( 3 )"),
        ("#define a(x) x * b\n#define b(x) a(x)\na(2)(3)", "2 * 3 * b"),
        ("#define open ID(open\nopen 1)", "open 1"),
        ("#define a() b\n#define b() a\na()()()", "b"),
        ("#define LATER(m) m EMPTY\nLATER(STR)(1) ID(LATER(STR)(2))", 'STR ( 1 ) "2"'),
        ("#define a (x) x\na(1)", "( x ) x ( 1 )"),
        ("#define a( x , y )y x\na((1, 2), [3])", "[ 3 ] ( 1 , 2 )"),
        ("#define COMMA ,\n#define a(x) CAT(x)\na(p COMMA q)", "pq"),
        ("ID(1\n#ifdef ONE\n2\n#else\n3\n#endif\n)", "1 2"),
        ("#undef ONE\nONE", "ONE"),
        # Stringizing.
        ("STR(ONE) XSTR(ONE) STR()", '"ONE" "1" ""'),
        ("STR(  a/**/b\n  + c,d  )", '"a b + c,d"'),
        (r"""STR("a\n" '"' \n <:)""", r'''"\"a\\n\" '\"' \n <:"'''),
        ("XSTR(a EMPTY+b ID( c)-ID( d) (ID()))", '"a +b c-d ()"'),
        ("#define a(x, y) [ x+y]\nXSTR(a(, 1))", '"[ +1]"'),
        ("#define a # x\na", "# x"),
        # Pasting.
        ("CAT(ON, E) CAT(ONE, 0) XCAT(ONE, 0)", "1 ONE0 10"),
        ("CAT(, a) CAT(b, ) CAT(,) CAT(a b, c d)", "a b a bc d"),
        ("#define a(x, y, z) [x ## y ## z]\na(1,,3) a(,,3) a(,,)", "[ 13 ] [ 3 ] [ ]"),
        ("CAT(<, <=) CAT(1e, +) CAT(L, 'a') CAT(<, :) CAT(., 5)", "<<= 1e+ L'a' [ .5"),
        ("#define a(x) L ## #x\na(b)", 'L"b"'),
        ("#define a # ## #\nXSTR(x a y)", '"x ## y"'),
        ("ID(a ## b)", "a ## b"),
        ("#define ab a ## b\nab", "ab"),
        # Variable arguments.
        ("#define a(x, ...) __VA_ARGS__ x\na(1) a(2, 3, 4)", "1 3 , 4 2"),
        ("#define a(x, rest...) rest x\na(1, 2, 3)", "2 , 3 1"),
        ("#define a(x, ...) x, ## __VA_ARGS__;\na(0) a(0,) a(0, ONE)", "0 ; 0 , ; 0 , 1 ;"),
        ("#define a(rest...) 0, ## rest;\na() a(1)", "0 ; 0 , 1 ;"),
        (
            "#define a(...) [__VA_OPT__((0), __VA_ARGS__)]\na() a(EMPTY) a(1)",
            "[ ] [ ] [ ( 0 ) , 1 ]",
        ),
        (
            "#define a(x, ...) p ## __VA_OPT__(x##x q x##x) ## r\na(,1) a(s,1) a(s)",
            "p q r pss q ssr pr",
        ),
        ("#define a(...) #__VA_OPT__(p  __VA_ARGS__)\na() a(ONE)", '"" "p 1"'),
        # Computed macros.
        ("#define a __LINE__\n\na __FILE__", '3 "test.c"'),
        ("#define a(x) x x\na(__COUNTER__) __COUNTER__", "0 0 1"),
        ("__has_attribute(__noreturn__) __has_attribute(shiny)", "1 0"),
        ("__has_builtin(__builtin_expect) __has_builtin(__builtin_shine)", "1 0"),
    ],
)
def test_replaces(source, expected):
    assert expand(PRELUDE + source) == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("#define", "1:8: error: expected a macro name"),
        ("#define 1 2", "1:9: error: expected a macro name"),
        ("#define defined", "1:9: error: 'defined' cannot be a macro name"),
        ("#define a(x, x)", "1:9: error: duplicate macro parameter"),
        ("#define a(x,)", "1:13: error: expected a parameter name"),
        ("#define a(", "1:11: error: expected a parameter name"),
        ("#define a(x", "1:12: error: expected ')' after the macro's parameters"),
        ("#define a(..., x)", "1:14: error: expected ')' after the macro's parameters"),
        ("#define a(x) #y", "1:14: error: '#' is not followed by a macro parameter"),
        ("#define a ## b", "1:11: error: '##' needs a token on each side"),
        ("#define a b ##", "1:13: error: '##' needs a token on each side"),
        ("#define a(...) __VA_OPT__(", "1:16: error: unterminated '__VA_OPT__'"),
        ("CAT(1)", "1:1: error: macro 'CAT' takes 2 arguments, but was given 1"),
        ("ID(1, 2)", "1:1: error: macro 'ID' takes 1 argument, but was given 2"),
        ("a ID(1\n", "1:3: error: unterminated argument list of 'ID'"),
        ("CAT(/, /)", "1:1: error: pasting '/' and '/' does not give a valid token"),
        ("STR(\\)", "1:1: error: '#' makes a string that ends in a backslash"),
        ("_Pragma(1)", "1:1: error: '_Pragma' takes one string literal"),
    ],
)
def test_rejects(source, expected):
    assert error_of(PRELUDE + source) == f"test.c:{expected}"


def test_only_a_different_redefinition_warns():
    source = "#define a 1 + 2\n#define a 1  +/**/2\n#define a 1+2\n#define a() 1+2"
    assert warnings_of(source) == [
        f"test.c:{line}:9: warning: 'a' redefined [-Wmacro-redefined]" for line in (3, 4)
    ]


def test_a_body_is_placed_at_its_use_and_an_argument_where_it_stands():
    found = tokens_of("#define ONE 1\n#define a(x) -x\n  a(b\n ONE)")
    assert [f"{token.text} {token}" for token in found] == [
        "- test.c:3:3",
        "b test.c:3:5",
        "1 test.c:4:2",
    ]


def test_pragmas_for_the_compiler_become_tokens():
    source = '#pragma ONE\n#define a(x) x _Pragma(STR(say "b\\n")) x\na(1) ID(_Pragma("c"))'
    found = [(token.text, token.kind == PRAGMA) for token in tokens_of(PRELUDE + source)]
    assert found == [("ONE", True), ("1", False), ('say "b\\n"', True), ("1", False), ("c", True)]


def test_push_and_pop_macro():
    push, pop = '\n#pragma push_macro("a")\n', '\n_Pragma("pop_macro(\\"a\\")")\n'
    source = f"{push}#define a 1{push}#undef a\n#define a 2\na{pop}a{pop}a{pop}a"
    assert expand(source) == "2 1 a a"


def test_dates_follow_source_date_epoch(monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", str(32 * 86400 + 3723))
    assert expand("__DATE__ __TIME__") == '"Feb  2 1970" "01:02:03"'
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "noon")
    assert "SOURCE_DATE_EPOCH" in error_of("__DATE__")


def test_a_long_chain_of_macros_needs_no_recursion():
    source = "".join(f"#define m{n} m{n + 1}\n" for n in range(5000))
    assert expand(source + "m0") == "m5000"


def random_macros(dice):
    """Make a few macros that call each other, with parentheses that need not balance."""

    def text(words, depth=0):
        pieces = []
        for _ in range(dice.randrange(4)):
            pieces.append(dice.choice(words))
            if depth < 2 and dice.random() < 0.4:
                pieces.append(f"({text(words, depth + 1)})")
        return " ".join(pieces)

    names = ["A", "B", "F", "G", "V", "F", "G", "V"]
    odd = ["x ## x", "F ## x", "x ## 1", "#x", "(", ")", ","]
    optional = ["__VA_ARGS__", "__VA_OPT__(F G)", "x ## __VA_OPT__(1 G)", ", ## __VA_ARGS__"]
    return (
        f"#define A {text([*names, '(', 'B ## 1'])}\n#define B {text(names)}\n"
        f"#define F(x) {text([*names, 'x', 'x', 'x', *odd])}\n"
        f"#define G(x) {text([*names, 'x', 'x'])}\n"
        f"#define V(x, ...) {text([*names, 'x', *optional])}\n"
        f"{text(names)} {text(names)} V({text(names)}, {text(names)}) ) ) ;\n"
        + "".join(f"#undef {name}\n" for name in "ABFGV")
    )


@needs("gcc")
def test_random_macros_expand_as_in_gcc():
    dice = random.Random(1)
    cases = {}
    while len(cases) < 500:
        source = random_macros(dice)
        try:
            cases[source] = expand(source)
        except CompileError:
            continue
    command = ["gcc", "-E", "-P", "-x", "c", "-"]
    output = subprocess.check_output(command, input="".join(cases), text=True)
    for (source, ours), theirs in zip(cases.items(), output.split(";"), strict=False):
        # Where a macro vanishes within a string, the standard does not fix the spaces left.
        results = (ours, expand(Source("gcc.i", theirs + ";")))
        assert len({re.sub(' *([()",]) *', r"\1", text) for text in results}) == 1, source
