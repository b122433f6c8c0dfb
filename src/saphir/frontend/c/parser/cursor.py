"""The parser's position in the tokens, and what it needs to know about keywords."""

from __future__ import annotations

from collections import Counter

from saphir.frontend.c import types
from saphir.frontend.c.checker.state import Checker
from saphir.frontend.c.entities import Typedef
from saphir.frontend.c.parser.pragmas import Pragmas
from saphir.frontend.c.tokens import END, IDENTIFIER, OTHER, Token
from saphir.frontend.c.words import words
from saphir.support.diagnostics import CompileError, FatalError, Note
from saphir.support.location import Location
from saphir.support.options import Options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from saphir.frontend.c.parser.recovery import Recovery

# Keeps the recursion of the parser and the lowering well within what the driver allows.
NESTING_LIMIT = 4000

QUALIFIERS = {"const": types.CONST, "volatile": types.VOLATILE, "__restrict__": types.RESTRICT}
STORAGE_CLASSES = words("auto extern register static typedef")
TYPE_WORDS = words(
    "_Bool _Complex _Float16 _Float32 _Float32x _Float64 _Float64x _Float128 __int128 char double "
    "float int long short signed unsigned void"
)
UNSUPPORTED_SPECIFIERS = words(
    "_BitInt _Decimal32 _Decimal64 _Decimal128 _Imaginary __seg_fs __seg_gs"
)
SPECIFIER_KEYWORDS = STORAGE_CLASSES.union(TYPE_WORDS, QUALIFIERS, UNSUPPORTED_SPECIFIERS) | words(
    "_Alignas _Atomic _Noreturn _Thread_local __attribute__ __auto_type __constexpr__ __inline__ "
    "__typeof__ __typeof_unqual__ enum struct union"
)
KEYWORDS = SPECIFIER_KEYWORDS | words(
    "_Alignof _Generic _Static_assert __asm__ __extension__ __false__ __imag__ __label__ "
    "__nullptr__ __real__ __true__ break case continue default do else for goto if return sizeof "
    "switch while"
)
_C23_SPELLINGS = {
    **{word: f"__{word}__" for word in words("constexpr false nullptr true typeof typeof_unqual")},
    **{word: "_" + word.capitalize() for word in words("alignas alignof bool static_assert")},
    "thread_local": "_Thread_local",
}
_SPELLINGS = {
    **{f"__{word}{tail}": word for word in ("const", "signed", "volatile") for tail in ("", "__")},
    **{f"__{word}": f"__{word}__" for word in words("asm attribute imag inline real restrict")},
    "__typeof": "__typeof__",
    "__typeof_unqual": "__typeof_unqual__",
    "__complex": "_Complex",
    "__int128__": "__int128",
    "__alignof": "_Alignof",
    "__alignof__": "_Alignof",
    "__complex__": "_Complex",
    "__thread": "_Thread_local",
}


def _spellings(options: Options) -> dict[str, str]:
    """Map each other spelling of a keyword to the one that the parser looks for."""
    is_gnu, is_c89 = options.standard.startswith("gnu"), options.is_c89()
    plain = {
        "asm": is_gnu,
        "typeof": is_gnu,
        "inline": is_gnu or not is_c89,
        "restrict": not is_c89,
    }
    return _SPELLINGS | {word: f"__{word}__" for word, is_keyword in plain.items() if is_keyword}


def _mark_standard_attributes(texts: list[str]) -> None:
    """Nothing else starts with `[[`, so its first bracket can pass for `__attribute__`."""
    position = 0
    for _ in range(texts.count("[")):
        position = texts.index("[", position) + 1
        if texts[position] == "[":
            texts[position - 1] = "__attribute__"


class Cursor:
    """`token` is the next one, and `text` its text, with keywords in their canonical spelling."""

    __slots__ = (
        "_mentions",
        "_recovery",
        "_texts",
        "checker",
        "depth",
        "position",
        "pragmas",
        "text",
        "token",
        "tokens",
    )

    def __init__(self, tokens: list[Token], checker: Checker) -> None:
        self.checker = checker
        self.pragmas = Pragmas()
        tokens = self.pragmas.remove_pragmas(tokens, checker)
        self.tokens = [*tokens, tokens[-1], tokens[-1]]  # Looking ahead never runs off the end.
        checker.tokens = self.tokens
        self._recovery: Recovery | None = None
        spellings = _spellings(checker.context.options)
        spelling = (spellings | _C23_SPELLINGS if checker.is_c23 else spellings).get
        self._texts = [spelling(token.text, token.text) for token in self.tokens]
        _mark_standard_attributes(self._texts)
        self._mentions: Counter[str] | None = None
        self.position = 0
        self.token = self.tokens[0]
        self.text = self._texts[0]
        self.depth = 0

    def advance(self) -> Token:
        token = self.token
        self.position = position = self.position + 1
        self.token = self.tokens[position]
        self.text = self._texts[position]
        return token

    def accept(self, text: str) -> bool:
        if self.text != text:
            return False
        self.advance()
        return True

    def expect(self, text: str) -> Token:
        if self.text != text:
            error = self.error(f"'{text}'", after_previous=text in ";)]")
            if text == ";" and self.recovery().supplies_semicolon(error):
                return self.token
            raise error
        return self.advance()

    def recovery(self) -> Recovery:
        if self._recovery is None:
            from saphir.frontend.c.parser.recovery import Recovery

            self._recovery = Recovery(self)
        return self._recovery

    def identifier(self) -> Token:
        if self.token.kind != IDENTIFIER or self.text in KEYWORDS:
            raise self.error("an identifier")
        return self.advance()

    def peek(self, distance: int = 1) -> str:
        return self._texts[self.position + distance]

    def at_identifier(self, distance: int = 0) -> bool:
        position = self.position + distance
        return self.tokens[position].kind == IDENTIFIER and self._texts[position] not in KEYWORDS

    def at_specifier(self, distance: int = 0) -> bool:
        """Does a declaration specifier stand there? Here C's grammar needs the symbol table."""
        text = self._texts[self.position + distance]
        return text in SPECIFIER_KEYWORDS or isinstance(
            self.checker.scopes.visible.get(text), Typedef
        )

    def past_parentheses(self, distance: int) -> int:
        """Return the distance to what follows the parentheses that open at `distance`."""
        return self._past(distance, "(", ")")

    def past_attributes(self, distance: int) -> int:
        while self.peek(distance) == "__attribute__":
            if self.peek(distance + 1) == "[":
                distance = self._past(distance + 1, "[", "]")
                distance += self.peek(distance) == "]"
            else:
                distance = self.past_parentheses(distance + 1)
        return distance

    def at_standard_attribute(self) -> bool:
        return self.text == "__attribute__" and self.token.text != self.text and self.peek() == "["

    def _past(self, distance: int, opening: str, closing: str) -> int:
        texts, position, depth = self._texts, self.position + distance, 0
        while True:
            text = texts[position]
            if text == opening:
                depth += 1
            elif text == closing:
                depth -= 1
            elif self.tokens[position].kind == END:
                raise CompileError(f"expected '{closing}' before the end of the input", self.token)
            position += 1
            if depth <= 0:
                return position - self.position

    def skip_parentheses(self) -> None:
        if self.text != "(":
            raise self.error("'('")
        self.skip(self.past_parentheses(0))

    def skip(self, distance: int) -> None:
        self.seek(self.position + distance)

    def seek(self, position: int) -> None:
        self.position = position - 1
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
            raise FatalError(f"nesting is deeper than {NESTING_LIMIT} levels", self.token)

    def error(
        self, expected: str, after_previous: bool = False, notes: list[Note] | None = None
    ) -> CompileError:
        token = self.token
        if token.kind == OTHER:
            return CompileError(f"stray {_name_stray(token.text)} in the program", token)
        location: Location = token
        if (after_previous or token.kind == END) and self.position:
            previous = location = self.tokens[self.position - 1]
            # A token from a macro is not spelled where it points.
            if previous.source.text.startswith(previous.text, previous.offset):
                location = Location(previous.source, previous.offset + len(previous.text))
        found = "the end of the input" if token.kind == END else f"'{token.text[:40]}'"
        return CompileError(f"expected {expected} before {found}", location, notes)


def _name_stray(text: str) -> str:
    """A character that cannot be seen, such as a no-break space, is named by its number."""
    code = ord(text[0])
    if 0xDC80 <= code <= 0xDCFF:
        return f"byte {code - 0xDC00:#x}, which is not UTF-8,"
    return f"'{text[:20]}'" if text.isprintable() else f"character U+{code:04X}"
