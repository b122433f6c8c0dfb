import random
from fractions import Fraction

import pytest

from saphir.frontend.c import literals
from saphir.frontend.c.tokens import NUMBER, Token
from saphir.support.diagnostics import CompileError
from saphir.support.location import Source


def token(text):
    return Token(NUMBER, text, Source("test.c", text), 0)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0", (0, False, 0)),
        ("0777u", (511, True, 0)),
        ("0xFFlu", (255, True, 1)),
        ("0b11ULL", (3, True, 2)),
        ("18446744073709551615", (2**64 - 1, False, 0)),
    ],
)
def test_integers(text, expected):
    assert literals.integer_value(token(text)) == expected


@pytest.mark.parametrize("text", ["08", "0x", "1uu", "1lL", "1lul", "1ulu", "1_0", "9" * 5000])
def test_bad_integers(text):
    with pytest.raises(CompileError):
        literals.integer_value(token(text))


def test_floats_are_exact():
    dice = random.Random(1)
    for _ in range(300):
        number = dice.uniform(0, 1) * 10 ** dice.randint(-30, 30)
        for text, expected in ((number.hex(), Fraction(number)), (f"{number:e}", None)):
            numerator, denominator, suffix = literals.floating_value(token(text + "L"))
            assert (Fraction(numerator, denominator), suffix) == (expected or Fraction(text), "l")


def test_extreme_exponents_are_clamped():
    assert literals.floating_value(token("1e99999999999999"))[0] > 10**5000
    assert literals.floating_value(token("1e-99999999999999"))[1] > 10**5000


@pytest.mark.parametrize("text", ["1e", "1.0ff", "0x1.8", "0x.p1", "1..2", "2.0i"])
def test_bad_floats(text):
    with pytest.raises(CompileError):
        literals.floating_value(token(text))


def test_characters():
    assert literals.character_value(token(r"'\377'"), True) == (-1, "")
    assert literals.character_value(token(r"'\377'"), False) == (255, "")
    assert literals.character_value(token(r"u'\u20ac'"), True) == (0x20AC, "u")


def test_strings_take_the_prefix_of_any_part():
    parts = [token(r'"\x1"'), token('u"😀"')]
    assert literals.string_value(parts) == ("\1😀".encode("utf-16-le"), "u")
    assert literals.string_value([token('"\udce9\\n"')]) == (b"\xe9\n", "")


@pytest.mark.parametrize("texts", [[r'"\x"'], [r'"\u12"'], [r'"\ud800"'], ['u"a"', 'L"b"']])
def test_bad_strings(texts):
    with pytest.raises(CompileError):
        literals.string_value([token(text) for text in texts])
