import pytest

from saphir.frontend.c import tokens
from saphir.frontend.c.preprocessor import preprocess, read_source
from saphir.support.diagnostics import CompileError
from saphir.support.location import Source
from saphir.support.options import Context
from saphir.targets.x86_64.target import X86_64
from tests.frontend.c.preprocessor.support import error_of, expand, tokens_of


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("a+++++b", "a ++ ++ + b"),
        ("a<<=b>>=c->d...e..f", "a <<= b >>= c -> d ... e . . f"),
        ("0xe+1 1e+1 1.e-2f .5p+3x 1+2", "0xe+1 1e+1 1.e-2f .5p+3x 1 + 2"),
        ("<: :> <% %> a %: %:%:", "[ ] { } a # ##"),
        ('L\'a\' u8"b" U"c" Lx"d" u8\'e\'', 'L\'a\' u8"b" U"c" Lx "d" u8 \'e\''),
        (r""" "\"/*"'\''"//"'"'x""", r""""\"/*" '\'' "//" '"' x"""),
        ("a/**/b/***/c/* // */d// /*\ne", "a b c d e"),
        ("a /* \n */ #define b", "a # define b"),
        ("/* \n */ #define a /* \n */ b\na", "b"),
        ("to\\\nken +\\ \n= /\\\n* *\\\n/ 1 // \\\n2", "token += 1"),
        ("$a café caf\\u00e9 \\U0001F600x", "$a café café \U0001f600x"),
        ("#define caf\\u00e9 1\ncafé", "1"),
        ("%:define a 1\n \t# \f define b 2\n#\na b", "1 2"),
        ("??=", "? ? ="),
    ],
)
def test_cuts_tokens(source, expected):
    assert expand(source) == expected


def test_classifies_tokens():
    assert [token.kind for token in tokens_of("é 1 .5 'a' L\"b\" . @ “ \\\\ ?")] == [
        tokens.IDENTIFIER,
        tokens.NUMBER,
        tokens.NUMBER,
        tokens.CHARACTER,
        tokens.STRING,
        tokens.PUNCTUATOR,
        *[tokens.OTHER] * 4,
        tokens.PUNCTUATOR,
    ]


def test_an_empty_file_is_only_its_end():
    (end,) = preprocess(Source("test.c", ""), X86_64(), Context())
    assert (end.kind, str(end)) == (tokens.END, "test.c:1:1")


def test_strict_modes_have_trigraphs():
    source = '??=define a ??( ??/\n??)\na "??!??/"" b'
    assert expand(source, standard="c11") == '[ ] "|\\"" b'


@pytest.mark.parametrize("newline", [b"\n", b"\r\n", b"\r"])
@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
def test_places_survive_the_way_a_file_was_saved(tmp_path, newline, mark):
    lines = [b"#define A 1 \\", b" + 2", b'/* \xe9 */ "\xe9" o\\', b"ne two /*", b"*/\tA __LINE__"]
    path = tmp_path / "saved.c"
    path.write_bytes(mark + newline.join(lines))
    found = [(token.text, *token.resolve()[1:]) for token in tokens_of(read_source(str(path)))]
    assert found == [
        ('"\udce9"', 3, 9),
        ("one", 3, 13),
        ("two", 4, 4),
        ("1", 5, 4),
        ("+", 5, 4),
        ("2", 5, 4),
        ("5", 5, 6),
    ]


def test_an_error_shows_the_line_as_written():
    with pytest.raises(CompileError) as caught:
        expand('a \\\n/* b */ "c')
    assert str(caught.value).splitlines() == [
        'test.c:2:9: error: missing terminating " character',
        '/* b */ "c',
        "        ^",
    ]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("a\n /* b", "2:2: error: unterminated comment"),
        ("'a", "1:1: error: missing terminating ' character"),
        ("a\\u0041", "1:1: error: \\u0041 is not allowed in an identifier"),
        ("\\UFFFFFFFF", "1:1: error: \\UFFFFFFFF is not allowed in an identifier"),
    ],
)
def test_rejects(source, expected):
    assert error_of(source) == f"test.c:{expected}"


def test_utf16_is_named(tmp_path):
    (tmp_path / "wide.c").write_text("int x;", encoding="utf-16")
    with pytest.raises(CompileError, match="save it as UTF-8"):
        read_source(str(tmp_path / "wide.c"))
