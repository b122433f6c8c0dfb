"""What integer, floating, character and string literals mean (C17 6.4.4 and 6.4.5).

The preprocessor's `#if` and the type checker share these functions, so they know no C types.
"""

from __future__ import annotations

import re

from saphir.frontend.c.tokens import Token
from saphir.support.diagnostics import CompileError

_INTEGER = re.compile(r"(0[xX][0-9a-fA-F]+|0[bB][01]+|[0-9]+)(.*)")
# Many files have no floats, so `re` compiles these two on first use.
_DECIMAL_FLOAT = r"([0-9]*)\.?([0-9]*)(?:[eE]([-+]?[0-9]+))?(.*)"
_HEX_FLOAT = r"0[xX]([0-9a-fA-F]*)\.?([0-9a-fA-F]*)[pP]([-+]?[0-9]+)(.*)"
_ESCAPE = re.compile(
    r"\\(?:([0-7]{1,3})|x([0-9a-fA-F]*)|(u[0-9a-fA-F]{0,4}|U[0-9a-fA-F]{0,8})|(.))", re.DOTALL
)

_FLOAT_SUFFIXES = ("", "f", "l", "q", "w", "f32", "f64", "f128", "f32x", "f64x")
_LONGS = {"": 0, "l": 1, "L": 1, "ll": 2, "LL": 2}
_SIMPLE_ESCAPES = {"a": 7, "b": 8, "e": 27, "E": 27, "f": 12, "n": 10, "r": 13, "t": 9, "v": 11}
# The bytes in one element of a literal with each prefix but `L`.
UNIT_SIZES = {"": 1, "u8": 1, "u": 2, "U": 4}

# Every floating type has overflowed or underflowed long before this power of two or ten.
_EXTREME_EXPONENT = 20_000
# Python refuses to convert much longer runs of decimal digits in one call.
_DIGITS_AT_ONCE = 4000


def is_floating(text: str) -> bool:
    """Is this preprocessing number a floating constant, if it is a constant at all?"""
    if "." in text:
        return True
    if text[1:2] in ("x", "X"):
        return "p" in text or "P" in text
    return "e" in text or "E" in text


def real_part(token: Token) -> Token | None:
    """If this is one of GNU's imaginary constants, return it without its `i` or `j`."""
    text = re.sub("[iIjJ]", "", token.text, count=1)
    if text == token.text or not re.fullmatch(r"[^iIjJ]*[iIjJ]([fF]\w*|[lLuUqQwW]*)", token.text):
        return None
    return Token(token.kind, text, token.source, token.offset)


def integer_value(token: Token) -> tuple[int, bool, int]:
    """Return the value, whether the suffix has a `u`, and how many `l`s it has."""
    match = _INTEGER.fullmatch(token.text.replace("'", ""))
    if match is None:
        raise CompileError(f"invalid integer constant '{token.text}'", token)
    digits, suffix = match.groups()
    length = suffix.removeprefix("u").removeprefix("U") if suffix[:1] in "uU" else suffix
    if length == suffix and suffix[-1:] in ("u", "U"):
        length = suffix[:-1]
    if length not in _LONGS or len(suffix) - len(length) > 1:
        raise CompileError(f"invalid suffix '{suffix}' on integer constant", token)
    if digits[0] != "0":
        value = _decimal(digits)
    elif not digits.isdigit():
        value = int(digits, 0)
    elif "8" in digits or "9" in digits:
        raise CompileError(f"invalid digit in octal constant '{digits}'", token)
    else:
        value = int(digits, 8)
    if value >> 64:
        raise CompileError("integer constant is too large for any integer type", token)
    return value, length != suffix, _LONGS[length]


def floating_value(token: Token) -> tuple[int, int, str]:
    """Return the exact value as a numerator and a denominator, and the suffix in lower case."""
    is_hex = token.text[1:2] in ("x", "X")
    match = re.fullmatch(_HEX_FLOAT if is_hex else _DECIMAL_FLOAT, token.text.replace("'", ""))
    if match is None or not (match[1] or match[2]):
        raise CompileError(f"invalid floating constant '{token.text}'", token)
    whole, fraction, power, suffix = match.groups()
    if suffix.lower() not in _FLOAT_SUFFIXES:
        raise CompileError(f"invalid suffix '{suffix}' on floating constant", token)
    digits = whole + fraction
    exponent = _decimal(power.lstrip("+-")) * (-1 if power[0] == "-" else 1) if power else 0
    if is_hex:
        base, numerator, exponent = 2, int(digits, 16), exponent - 4 * len(fraction)
    else:
        base, numerator, exponent = 10, _decimal(digits), exponent - len(fraction)
    exponent = max(-_EXTREME_EXPONENT - 4 * len(digits), min(exponent, _EXTREME_EXPONENT))
    scale: int = base ** abs(exponent)
    if exponent < 0:
        return numerator, scale, suffix.lower()
    return numerator * scale, 1, suffix.lower()


def character_value(token: Token, char_is_signed: bool, wchar_size: int = 4) -> tuple[int, str]:
    """Return the value of a character constant, negative where its type is, and its prefix."""
    prefix, body = _split(token, "'")
    size = UNIT_SIZES.get(prefix, wchar_size)
    units = _code_units(body, size, token)
    if not units:
        raise CompileError("empty character constant", token)
    if prefix:
        if len(units) > 1 and prefix != "L":
            raise CompileError("character constant is too long for its type", token)
        return _signed(units[-1], 32) if prefix == "L" else units[-1], prefix
    if len(units) == 1:
        return _signed(units[0], 8) if char_is_signed else units[0], prefix
    # As in gcc, 'ab' is an int with the first character in the higher byte.
    return _signed(int.from_bytes(bytes(units[-4:]), "big"), 32), prefix


def string_value(tokens: list[Token], wchar_size: int = 4) -> tuple[bytes, str]:
    """Join adjacent string literals. Return their little-endian bytes, unterminated, and prefix."""
    parts = [_split(token, '"') for token in tokens]
    joined_prefix = ""
    for token, (prefix, _) in zip(tokens, parts, strict=True):
        if prefix and joined_prefix and prefix != joined_prefix:
            raise CompileError("cannot join string literals with different prefixes", token)
        joined_prefix = prefix or joined_prefix
    size = UNIT_SIZES.get(joined_prefix, wchar_size)
    pieces = []
    for token, (_, body) in zip(tokens, parts, strict=True):
        if size > 1:
            pieces += [unit.to_bytes(size, "little") for unit in _code_units(body, size, token)]
        elif "\\" in body:
            pieces.append(bytes(_code_units(body, size, token)))
        else:
            pieces.append(body.encode("utf-8", "surrogateescape"))
    return b"".join(pieces), joined_prefix


def _split(token: Token, quote: str) -> tuple[str, str]:
    """Return the prefix, and the text between the quotes."""
    start = token.text.index(quote)
    return token.text[:start], token.text[start + 1 : -1]


def _code_units(body: str, size: int, token: Token) -> list[int]:
    """Encode the text between quotes as UTF-8, UTF-16 or UTF-32, by the `size` of a unit."""
    units: list[int] = []
    position = 0
    for match in _ESCAPE.finditer(body):
        units += _encode(body[position : match.start()], size)
        position = match.end()
        octal, hexadecimal, universal, simple = match.groups()
        if simple in _SIMPLE_ESCAPES:
            units.append(_SIMPLE_ESCAPES[simple])
        elif simple is not None:
            units += _encode(simple, size)
        elif universal is not None:
            units += _encode(_universal_character(universal, token), size)
        elif hexadecimal == "":
            raise CompileError("'\\x' is not followed by a hexadecimal digit", token)
        else:
            units.append((int(octal, 8) if octal else int(hexadecimal, 16)) % 256**size)
    units += _encode(body[position:], size)
    return units


def _universal_character(name: str, token: Token) -> str:
    if len(name) != (5 if name[0] == "u" else 9):
        raise CompileError(f"incomplete universal character name '\\{name}'", token)
    code = int(name[1:], 16)
    if code > 0x10FFFF or 0xD800 <= code < 0xE000:
        raise CompileError(f"'\\{name}' is not a valid universal character", token)
    return chr(code)


def _encode(text: str, size: int) -> list[int]:
    if size == 1:
        return list(text.encode("utf-8", "surrogateescape"))
    units = []
    for code in map(ord, text):
        if 0xDC80 <= code <= 0xDCFF:  # A source byte that was not UTF-8 stands for itself.
            units.append(code - 0xDC00)
        elif size == 2 and code > 0xFFFF:
            units += [0xD800 + (code - 0x10000 >> 10), 0xDC00 + (code & 0x3FF)]
        else:
            units.append(code)
    return units


def _decimal(digits: str) -> int:
    value = 0
    for start in range(0, len(digits), _DIGITS_AT_ONCE):
        chunk = digits[start : start + _DIGITS_AT_ONCE]
        value = value * 10 ** len(chunk) + int(chunk)
    return value


def _signed(pattern: int, bits: int) -> int:
    return pattern - (1 << bits) if pattern >> (bits - 1) else pattern
