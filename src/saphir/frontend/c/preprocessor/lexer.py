"""Preprocessing tokens (C17 6.4), cut by one regular expression."""

from __future__ import annotations

import re
from functools import cache

from saphir.frontend.c.preprocessor.limits import Budget
from saphir.frontend.c.preprocessor.source import ASSEMBLY, C17, C23, LogicalSource
from saphir.frontend.c.tokens import (
    CHARACTER,
    IDENTIFIER,
    NUMBER,
    OTHER,
    PUNCTUATOR,
    STRING,
    Token,
)
from saphir.support.diagnostics import CompileError
from saphir.support.location import Location, Source

# Flags of a token.
SPACED = 1  # White space precedes it.
PAINTED = 2  # It named a macro within that macro's own expansion, so it is never replaced.
DIGRAPH = 4  # It was spelled as a digraph.

_DIGRAPHS = {"<:": "[", ":>": "]", "<%": "{", "%>": "}", "%:": "#", "%:%:": "##"}
_DIGRAPH_SPELLINGS = {meaning: spelling for spelling, meaning in _DIGRAPHS.items()}

# What identifiers may hold besides ASCII (C17 D.1).
_EXTENDED_LETTERS = (
    "\xa8\xaa\xad\xaf\xb2-\xb5\xb7-\xba\xbc-\xbe\xc0-\xd6\xd8-\xf6\xf8-\u167f\u1681-\u180d"
    "\u180f-\u1fff\u200b-\u200d\u202a-\u202e\u203f\u2040\u2054\u2060-\u218f\u2460-\u24ff"
    "\u2776-\u2793\u2c00-\u2dff\u2e80-\u2fff\u3004-\u3007\u3021-\u302f\u3031-\ud7ff"
    "\uf900-\ufd3d\ufd40-\ufdcf\ufdf0-\ufe44\ufe47-\ufffd\U00010000-\U000efffd"
)
_UNIVERSAL_NAME = r"\\u[0-9A-Fa-f]{4}|\\U[0-9A-Fa-f]{8}"
_EXTENDED_LETTER = f"[{_EXTENDED_LETTERS}]"


class PPToken(Token):
    """Tokens are shared between the uses of a macro's argument, so they are never changed."""

    __slots__ = ("flags",)

    def __init__(self, kind: int, text: str, source: Source, offset: int, flags: int) -> None:
        self.kind = kind
        self.text = text
        self.source = source
        self.offset = offset
        self.flags = flags

    def with_flags(self, flags: int) -> PPToken:
        return PPToken(self.kind, self.text, self.source, self.offset, flags)

    def spelling(self) -> str:
        return _DIGRAPH_SPELLINGS[self.text] if self.flags & DIGRAPH else self.text


@cache
def _token_pattern(is_plain: bool, dialect: int) -> re.Pattern[str]:
    """Match white space, then a token. The pattern for all of Unicode is slow to compile."""
    letter = r"\w" if dialect == ASSEMBLY else r"[\w$]"
    if not is_plain:
        letter = rf"(?:{letter}|{_EXTENDED_LETTER}|{_UNIVERSAL_NAME})"
    prefix, separator = ("u8|[uUL]", r"| '\w") if dialect == C23 else ("[uUL]", "")
    character = r"\\? [^\n]" if dialect == ASSEMBLY else r"[^'\\\n]* (?: \\. [^'\\\n]* )*"
    return re.compile(
        rf"""(\s*+)
        ( [][(){{}},;?~]
        | [A-Za-z_] \w*+ (?! ['"] | {letter} )  # The commonest case, ahead of its turn.
        | (?:u8|[uUL])? " [^"\\\n]* (?: \\. [^"\\\n]* )* "
        | (?:{prefix})? ' {character} '
        | \.?\d (?: [eEpP][+-] | {letter} | \. {separator} )*
        | {letter}+
        | -> | \+\+ | -- | && | \|\| | <<=? | >>=? | [-+*/%&|^<>=!]= | \.\.\. | \#\#
        | <: | :> | <% | %> | %:%: | %:
        | \S )""",
        re.VERBOSE | re.ASCII,
    )


class Lexer:
    __slots__ = ("_kinds", "budget", "dialect")

    def __init__(self, dialect: int = C17) -> None:
        self.dialect = dialect
        self.budget = Budget()
        # Programs repeat their words, so each spelling is classified once.
        self._kinds: dict[str, int] = {}

    def tokenize(self, source: LogicalSource, start: int, end: int) -> list[PPToken]:
        tokens: list[PPToken] = []
        kinds = self._kinds
        offset = start
        pattern, run = (
            _token_pattern(source.is_plain, self.dialect),
            source.text[start:end].rstrip(),
        )
        most = self.budget.tokens
        if len(run) > most and pattern.subn("", run, most + 1)[1] > most:
            self.budget.spend_tokens(most + 1, Location(source, start + 1))  # While memory lasts.
        for space, text in pattern.findall(run):
            flags = 0
            if space:
                flags = SPACED
                offset += len(space)
            kind = kinds.get(text)
            if kind is None:
                tokens.append(self._new_spelling(text, source, offset, flags))
            else:
                tokens.append(PPToken(kind, text, source, offset, flags))
            offset += len(text)
        if tokens:
            self.budget.spend_tokens(len(tokens), tokens[0])
        return tokens

    def paste(self, left: PPToken, right: PPToken, use: Location) -> PPToken:
        """Join two tokens into one, as `##` does."""
        first, second = left.spelling(), right.spelling()
        text = first + second
        self.budget.spend_steps(len(text), use)
        # An assembler has other tokens than C, such as `.L1`.
        if self.dialect != ASSEMBLY and self._first_token(text) != text:
            raise CompileError(f"pasting '{first}' and '{second}' does not give a valid token", use)
        return self._new_spelling(text, use.source, use.offset, left.flags & SPACED)

    def would_merge(self, left: str, right: str) -> bool:
        """Would these tokens be read differently if nothing stood between them?"""
        return left + right[0] in ("//", "/*", "..") or self._first_token(left + right) != left

    def _first_token(self, text: str) -> str:
        match = _token_pattern(text.isascii() and "\\" not in text, self.dialect).match(text)
        return match[2] if match else ""

    def _new_spelling(self, text: str, source: Source, offset: int, flags: int) -> PPToken:
        if text in _DIGRAPHS:
            return PPToken(PUNCTUATOR, _DIGRAPHS[text], source, offset, flags | DIGRAPH)
        if text in ("'", '"') and self.dialect != ASSEMBLY:
            raise CompileError(f"missing terminating {text} character", Location(source, offset))
        kind = _classify(text)
        if kind == IDENTIFIER and "\\" in text:
            text = _decode_universal_names(text, Location(source, offset))
        self._kinds[text] = kind
        return PPToken(kind, text, source, offset, flags)


def _classify(text: str) -> int:
    first = text[0]
    if text[-1] == '"':
        return STRING
    if text[-1] == "'":
        return CHARACTER
    if "0" <= first <= "9" or (first == "." and text[1:2].isdigit()):
        return NUMBER
    if not first.isascii():
        return IDENTIFIER if re.match(_EXTENDED_LETTER, first) else OTHER
    if first.isalpha() or first in "_$" or (first == "\\" and len(text) > 1):
        return IDENTIFIER
    return PUNCTUATOR if first in "[](){}.,;:?~!#%^&*-+=|<>/" else OTHER


def _decode_universal_names(identifier: str, location: Location) -> str:
    for name in re.findall(_UNIVERSAL_NAME, identifier):
        letter = chr(min(int(name[2:], 16), 0x10FFFF))
        if letter != "$" and not re.match(_EXTENDED_LETTER, letter):
            raise CompileError(f"{name} is not allowed in an identifier", location)
        identifier = identifier.replace(name, letter)
    return identifier


def spell(tokens: list[PPToken]) -> str:
    """Write tokens out, with one space wherever the source had any."""
    return "".join([" " * (token.flags & SPACED) + token.spelling() for token in tokens]).lstrip()


def quote(text: str) -> str:
    """Make a string literal."""
    escaped = text.replace("\\", "\\\\").replace('"', '\\"')
    return '"' + escaped.replace("\n", "\\n").replace("\r", "\\r") + '"'


def unquote(literal: str) -> str:
    """Take off a string literal's quotes, and the backslashes before quotes and backslashes."""
    return re.sub(r'\\([\\"])', r"\1", literal[literal.index('"') + 1 : -1])
