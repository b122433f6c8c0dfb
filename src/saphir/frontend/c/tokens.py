"""Tokens: what the preprocessor hands to the parser."""

from __future__ import annotations

from saphir.support.location import Location, Source

# Keywords are identifiers here, and numbers are not yet taken apart: the parser does both.
IDENTIFIER = 0
NUMBER = 1
CHARACTER = 2
STRING = 3
PUNCTUATOR = 4
OTHER = 5
PRAGMA = 6  # The text is what follows `#pragma`.
END = 7


class Token(Location):
    """A token is its own location, so the IR can point at it for free."""

    __slots__ = ("kind", "text")

    def __init__(self, kind: int, text: str, source: Source, offset: int) -> None:
        self.kind = kind
        # As spelled, with quotes and prefixes. Bytes that are not UTF-8 are surrogate escapes.
        self.text = text
        self.source = source
        self.offset = offset
