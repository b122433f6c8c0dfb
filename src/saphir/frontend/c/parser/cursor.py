"""The parser's position in the tokens, and what it needs to know about keywords."""

from __future__ import annotations

from collections import Counter

from saphir.frontend.c import types
from saphir.frontend.c.checker.state import Checker
from saphir.frontend.c.entities import Typedef
from saphir.frontend.c.parser.pragmas import Pragmas
from saphir.frontend.c.tokens import END, IDENTIFIER, OTHER, Token
from saphir.frontend.c.words import words
from saphir.support.diagnostics import CompileError
from saphir.support.location import Location

# Keeps the recursion of the parser and the lowering well within what the driver allows.
NESTING_LIMIT = 4000

QUALIFIERS = {"const": types.CONST, "volatile": types.VOLATILE, "__restrict__": types.RESTRICT}
STORAGE_CLASSES = words("auto extern register static typedef")
TYPE_WORDS = words("_Bool _Complex __int128 char double float int long short signed unsigned void")
SPECIFIER_KEYWORDS = STORAGE_CLASSES.union(TYPE_WORDS, QUALIFIERS) | words(
    "_Alignas _Atomic _Noreturn _Thread_local __attribute__ __auto_type __inline__ __typeof__ enum "
    "struct union"
)
KEYWORDS = SPECIFIER_KEYWORDS | words(
    "_Alignof _Generic _Static_assert __asm__ __extension__ __imag__ __label__ __real__ break case "
    "continue default do else for goto if return sizeof switch while"
)
_SPELLINGS = {
    **{f"__{word}{tail}": word for word in ("const", "signed", "volatile") for tail in ("", "__")},
    **{f"__{word}": f"__{word}__" for word in ("asm", "attribute", "inline", "restrict", "typeof")},
    "__alignof": "_Alignof",
    "__alignof__": "_Alignof",
    "__complex__": "_Complex",
    "__thread": "_Thread_local",
}


def _spellings(standard: str) -> dict[str, str]:
    """Map each other spelling of a keyword to the one that the parser looks for."""
    is_gnu, is_c89 = standard.startswith("gnu"), standard[-2:] in ("89", "90")
    plain = {
        "asm": is_gnu,
        "typeof": is_gnu,
        "inline": is_gnu or not is_c89,
        "restrict": not is_c89,
    }
    return _SPELLINGS | {word: f"__{word}__" for word, is_keyword in plain.items() if is_keyword}


class Cursor:
    """`token` is the next one, and `text` its text, with keywords in their canonical spelling."""

    __slots__ = (
        "_mentions",
        "_texts",
        "_tokens",
        "checker",
        "depth",
        "position",
        "pragmas",
        "text",
        "token",
    )

    def __init__(self, tokens: list[Token], checker: Checker) -> None:
        self.checker = checker
        self.pragmas = Pragmas()
        tokens = self.pragmas.remove_pragmas(tokens, checker.context.diagnostics)
        self._tokens = [*tokens, tokens[-1], tokens[-1]]  # Looking ahead never runs off the end.
        spelling = _spellings(checker.context.options.standard).get
        self._texts = [spelling(token.text, token.text) for token in self._tokens]
        self._mentions: Counter[str] | None = None
        self.position = 0
        self.token = self._tokens[0]
        self.text = self._texts[0]
        self.depth = 0

    def advance(self) -> Token:
        token = self.token
        self.position = position = self.position + 1
        self.token = self._tokens[position]
        self.text = self._texts[position]
        return token

    def accept(self, text: str) -> bool:
        if self.text != text:
            return False
        self.advance()
        return True

    def expect(self, text: str) -> Token:
        if self.text != text:
            raise self.error(f"'{text}'", after_previous=text in ";)]")
        return self.advance()

    def identifier(self) -> Token:
        if self.token.kind != IDENTIFIER or self.text in KEYWORDS:
            raise self.error("an identifier")
        return self.advance()

    def peek(self, distance: int = 1) -> str:
        return self._texts[self.position + distance]

    def at_identifier(self, distance: int = 0) -> bool:
        position = self.position + distance
        return self._tokens[position].kind == IDENTIFIER and self._texts[position] not in KEYWORDS

    def at_specifier(self, distance: int = 0) -> bool:
        """Does a declaration specifier stand there? Here C's grammar needs the symbol table."""
        text = self._texts[self.position + distance]
        return text in SPECIFIER_KEYWORDS or isinstance(
            self.checker.scopes.visible.get(text), Typedef
        )

    def past_parentheses(self, distance: int) -> int:
        """Return the distance to what follows the parentheses that open at `distance`."""
        texts, position, depth = self._texts, self.position + distance, 0
        while True:
            text = texts[position]
            if text == "(":
                depth += 1
            elif text == ")":
                depth -= 1
            elif self._tokens[position].kind == END:
                raise CompileError("expected ')' before the end of the input", self.token)
            position += 1
            if depth <= 0:
                return position - self.position

    def skip_parentheses(self) -> None:
        if self.text != "(":
            raise self.error("'('")
        self.skip(self.past_parentheses(0))

    def skip(self, distance: int) -> None:
        self.position += distance - 1
        self.advance()

    def count_mentions(self, text: str) -> int:
        """Count the tokens of the whole unit that have this text."""
        if self._mentions is None:
            self._mentions = Counter(self._texts)
        return self._mentions[text]

    def nest(self) -> None:
        """Go one level deeper. The caller restores `depth`."""
        self.depth += 1
        if self.depth > NESTING_LIMIT:
            raise CompileError(f"nesting is deeper than {NESTING_LIMIT} levels", self.token)

    def error(self, expected: str, after_previous: bool = False) -> CompileError:
        token = self.token
        if token.kind == OTHER:
            return CompileError(f"stray '{token.text[:20]}' in the program", token)
        location: Location = token
        if (after_previous or token.kind == END) and self.position:
            previous = location = self._tokens[self.position - 1]
            # A token from a macro is not spelled where it points.
            if previous.source.text.startswith(previous.text, previous.offset):
                location = Location(previous.source, previous.offset + len(previous.text))
        found = "the end of the input" if token.kind == END else f"'{token.text[:40]}'"
        return CompileError(f"expected {expected} before {found}", location)
