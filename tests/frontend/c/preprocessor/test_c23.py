import random

import pytest

from saphir.driver.headers import Recorder, Replayer, is_current
from saphir.support.files import Files
from saphir.support.options import Context
from tests.frontend.c.preprocessor.support import error_of, expand, tokens_of


@pytest.fixture(autouse=True)
def resources(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data").write_bytes(b"\xef\xbb\xbf\r\n\0")
    (tmp_path / "empty").touch()
    return tmp_path


@pytest.mark.parametrize(
    ("operands", "expected"),
    [
        ('"data"', "239 , 187 , 191 , 13 , 10 , 0"),
        ("<data> limit(TWO - 1)", "239"),
        ("NAME limit(TWO) prefix((TWO),) suffix(, 0) if_empty(no)", "( 2 ) , 239 , 187 , 0"),
        ('"data" gnu::offset(4) limit(99)', "10 , 0"),
        ('"data" limit(0) prefix(no) if_empty(-1)', "- 1"),
        ('"empty" suffix(no)', ""),
        ('"/dev/zero" limit(2)', "0 , 0"),
    ],
)
def test_embed(operands, expected):
    text = f'#define TWO 2\n#define NAME "data"\n#embed {operands}\n'
    assert expand(text, embed_paths=["."]) == expected


def test_embed_keeps_every_byte(resources):
    dice = random.Random(1)
    for _ in range(20):
        data, start, limit = dice.randbytes(300), dice.randrange(320), dice.randrange(320)
        (resources / "random").write_bytes(data)
        tokens = tokens_of(f'#embed "random" clang::offset({start}) limit({limit})')
        assert bytes(int(token.text) for token in tokens[::2]) == data[start : start + limit]


@pytest.mark.parametrize(
    ("operands", "message"),
    [
        ("<data>", "cannot find the file <data>"),
        ("", 'expected "FILENAME" or <FILENAME>'),
        ('"data" acme::zip(1)', "unknown parameter 'acme::zip'"),
        ('"data" limit(1) __limit__(2)', "the parameter 'limit' is given twice"),
        ('"data" limit(-1)', "the parameter 'limit' is out of range"),
        ('"data" limit(1))', "expected the name of a parameter"),
        ('"data" limit', "expected '(' after 'limit'"),
        ('"data" prefix((', "expected ')'"),
    ],
)
def test_embed_refuses(operands, message):
    assert message in error_of(f"#embed {operands}")


@pytest.mark.parametrize(
    "condition",
    [
        '__has_embed("data") == __STDC_EMBED_FOUND__',
        '__has_embed("empty") == __STDC_EMBED_EMPTY__',
        '__has_embed("data" limit(0)) == __STDC_EMBED_EMPTY__ && defined __STDC__',
        '!__has_embed("absent") && !__has_embed("data" acme::zip)',
        "__has_c_attribute(nodiscard) > 202000 && __has_c_attribute(gnu::packed)",
        "!__has_c_attribute(packed) && !__has_c_attribute(acme::packed)",
        "__has_attribute(gnu::packed) && __has_attribute(__packed__)",
        "true && !false && 1'000 == 1000 && u8'a' == 97",
    ],
)
def test_conditions(condition):
    assert expand(f"#if {condition}\nyes\n#endif", standard="c23") == "yes"


def test_an_apostrophe_separates_digits_only_in_c23():
    text = "1'2 /* ' */ u8'/' 0xA'B // it's\n??-"
    assert expand(text, standard="c23") == "1'2 u8'/' 0xA'B ? ? -"
    assert expand("1'2'3 u8'a'") == "1 '2' 3 u8 'a'"


def test_the_cache_sees_an_embedded_file(resources):
    context = Context()
    recorder = context.files = Recorder()
    expected = [token.text for token in tokens_of('#embed "data"', context)]
    assert is_current(recorder.record, Files())
    (resources / "data").write_bytes(b"\xef\xbb\xbf\n\0")
    assert not is_current(recorder.record, Files())
    context.files = Replayer(recorder.record)
    assert [token.text for token in tokens_of('#embed "data"', context)] == expected
