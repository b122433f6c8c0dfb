"""The text of `#pragma omp`, whose macros are expanded and whose tokens are parsed as C's are."""

from __future__ import annotations

import re

from saphir.frontend.c.preprocessor.expander import Expander
from saphir.frontend.c.preprocessor.lexer import Lexer, PPToken, spell
from saphir.frontend.c.preprocessor.source import LogicalSource
from saphir.frontend.c.tokens import PRAGMA, PUNCTUATOR, Token
from saphir.support.diagnostics import CompileError
from saphir.support.location import Location, Source

# The parser sees a directive's tokens between these two.
START = "#pragma omp"
END = "end of the pragma"

_OMP = re.compile(r"omp\b")
# Under -ffast-math, glibc offers vector versions of its functions so. We need not take them.
_OFFER = re.compile(r"omp\s+declare\s+simd\b")


def expand_macros(text: str, location: Location, expander: Expander) -> str:
    """Return the text of any pragma as the preprocessor should hand it on."""
    if not _OMP.match(text):
        return text
    return "omp " + spell(expander.expand(_tokenize(text, location)))


def open_pragmas(tokens: list[Token]) -> list[Token]:
    result: list[Token] = []
    for token in tokens:
        if token.kind == PRAGMA and token.source.is_system and _OFFER.match(token.text):
            continue
        if token.kind == PRAGMA and _OMP.match(token.text):
            result.append(Token(PUNCTUATOR, START, token.source, token.offset))
            result += _tokenize(token.text, token)
            result.append(Token(PUNCTUATOR, END, token.source, token.offset))
        else:
            result.append(token)
    return result


def _tokenize(text: str, at: Location) -> list[PPToken]:
    """Cut what follows `omp`. A pragma may come from a string, so its tokens share one place."""
    source = LogicalSource(Source("", text.removeprefix("omp")))
    try:
        tokens = Lexer().tokenize(source, 0, len(source.text))
    except CompileError as error:
        raise CompileError(error.message, at) from None
    return [PPToken(token.kind, token.text, at.source, at.offset, token.flags) for token in tokens]
