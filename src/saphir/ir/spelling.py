"""How `.sir` text spells names, strings, types and numbers, in both directions."""

from __future__ import annotations

import re

from saphir.ir import floats
from saphir.ir.types import F32, I1, SCALARS, Type, pointer, vector

VERSION = 1

NAME = r"[A-Za-z0-9_.$]+"
WORD = r"[A-Za-z_][A-Za-z0-9_.$]*"

_NEEDS_ESCAPE = re.compile(rb'[^ -~]|["\\]')
_ESCAPE = re.compile(rb"\\([0-9a-fA-F]{2})")
_TYPE = re.compile(r"(?:([if]\d+|ptr)|ptr(\d{1,3}))(?:x(\d{1,4}))?")
_INTEGER = re.compile(r"-?(0x[0-9a-fA-F]+|0|[1-9]\d{0,99})")
_DECIMAL = re.compile(r"(-?)(\d{1,999})(?:\.(\d{0,999}))?(?:[eE]([-+]?\d{1,4}))?")


def quote_bytes(data: bytes) -> str:
    return '"' + _NEEDS_ESCAPE.sub(lambda match: b"\\%02x" % match[0][0], data).decode() + '"'


def unquote_bytes(quoted: str) -> bytes:
    raw = quoted[1:-1].encode("utf-8", "surrogateescape")
    return _ESCAPE.sub(lambda match: bytes([int(match[1], 16)]), raw)


def quote(text: str) -> str:
    return quote_bytes(text.encode("utf-8", "surrogateescape"))


def unquote(quoted: str) -> str:
    return unquote_bytes(quoted).decode("utf-8", "surrogateescape")


def quote_unless(plain: str, text: str) -> str:
    """Quote `text` unless it matches the regular expression `plain`."""
    return text if re.fullmatch(plain, text) else quote(text)


def read_type(text: str) -> Type | None:
    match = _TYPE.fullmatch(text)
    if match is None:
        return None
    element = SCALARS.get(match[1]) if match[1] else pointer(int(match[2]))
    if element is None or match[3] is None:
        return element
    lanes = int(match[3])
    return vector(element, lanes) if lanes.bit_count() == 1 else None


def read_integer(text: str) -> int | None:
    return int(text, 0) if _INTEGER.fullmatch(text) else None


def read_scalar(type: Type, text: str) -> int | None:
    """Return the pattern of a constant, or None if `text` is not one of this type."""
    if type.is_float and not text.startswith("0x"):
        return _read_float(type, text)
    if type is I1 and text in ("true", "false"):
        return int(text == "true")
    if type.is_pointer and text == "null":
        return 0
    number = read_integer(text)
    if number is None or not -(1 << (type.bits - 1)) <= number <= type.mask:
        return None
    return number & type.mask


def _read_float(type: Type, text: str) -> int | None:
    sign = floats.sign_bit(type) if text.startswith("-") else 0
    if text in ("inf", "-inf"):
        return sign | floats.infinity(type)
    if text == "nan":
        return floats.nan(type)
    match = _DECIMAL.fullmatch(text)
    if match is None:
        return None
    decimals = match[3] or ""
    exponent = int(match[4] or 0) - len(decimals)
    numerator = int(match[2] + decimals) * 10 ** max(exponent, 0)
    return sign | floats.from_ratio(type, numerator, 10 ** max(-exponent, 0))


def spell_scalar(type: Type, pattern: int) -> str:
    if type.is_float:
        return _spell_float(type, pattern)
    if type is I1:
        return "true" if pattern else "false"
    if type.is_pointer:
        return hex(pattern) if pattern else "null"
    return str(type.signed(pattern))


def _spell_float(type: Type, pattern: int) -> str:
    """Return a short decimal that reads back exactly, or failing that the bit pattern."""
    number = floats.to_float(type, pattern)
    for digits in range(1, 10) if type is F32 else (17,):
        text = repr(float(f"{number:.{digits}g}"))
        if _read_float(type, text) == pattern:
            return text
    return hex(pattern)
