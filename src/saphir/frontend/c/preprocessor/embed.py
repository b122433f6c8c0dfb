"""`#embed` and `__has_embed` (C23 6.10.4), which turn a file's bytes into a list of numbers."""

from __future__ import annotations

from saphir.frontend.c.preprocessor.includes import header_name
from saphir.frontend.c.preprocessor.lexer import SPACED, PPToken
from saphir.frontend.c.tokens import IDENTIFIER, NUMBER, PUNCTUATOR
from saphir.support.diagnostics import CompileError
from saphir.support.files import Files
from saphir.support.location import Location

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_PARAMETERS = ("limit", "prefix", "suffix", "if_empty", "gnu::offset")
_ALIASES = {"clang::offset": "gnu::offset"}


class Resource:
    """The operands of `#embed`: a file's name, and the tokens of each parameter."""

    __slots__ = ("_location", "name", "parameters")

    def __init__(self, tokens: list[PPToken], location: Location) -> None:
        self._location = location
        texts = [token.text for token in tokens]
        length = texts.index(">") + 1 if texts[:1] == ["<"] and ">" in texts else 1
        self.name = header_name(tokens[:length], location)
        self.parameters: dict[str, list[PPToken]] = {}
        stack = tokens[length:][::-1]
        while stack:
            first = stack[-1]
            name = _word(stack, location)
            if [token.text for token in stack[-2:]] == [":", ":"]:
                del stack[-2:]
                name += "::" + _word(stack, location)
            name = _ALIASES.get(name, name)
            if name in self.parameters:
                raise CompileError(f"the parameter '{name}' is given twice", first)
            if stack and stack[-1].text == "(":
                self.parameters[name] = _clause(stack)
            elif name in _PARAMETERS:
                raise CompileError(f"expected '(' after '{name}'", first)
            else:
                self.parameters[name] = []

    def unknown_parameter(self) -> str:
        return next((name for name in self.parameters if name not in _PARAMETERS), "")

    def read(
        self, files: Files, path: str, most: int, evaluate: Callable[[list[PPToken], Location], int]
    ) -> bytes:
        """Return the part of the file that the parameters choose, up to `most` bytes."""
        numbers = {"limit": most, "gnu::offset": 0}
        for name in numbers:
            if name in self.parameters:
                numbers[name] = evaluate(self.parameters[name], self._location)
                if not 0 <= numbers[name] < 1 << 63:
                    raise CompileError(f"the parameter '{name}' is out of range", self._location)
        count = min(numbers["limit"], most)
        return files.read_bytes(path, numbers["gnu::offset"], count, self._location)

    def replacement(self, data: bytes, location: Location) -> list[PPToken]:
        if not data:
            return self.parameters.get("if_empty", [])
        source, offset = location.source, location.offset
        numbers = [PPToken(NUMBER, str(byte), source, offset, SPACED) for byte in range(256)]
        tokens = [PPToken(PUNCTUATOR, ",", source, offset, 0)] * (2 * len(data) - 1)
        tokens[::2] = [numbers[byte] for byte in data]
        return self.parameters.get("prefix", []) + tokens + self.parameters.get("suffix", [])


def _word(stack: list[PPToken], location: Location) -> str:
    if not stack or stack[-1].kind != IDENTIFIER:
        raise CompileError("expected the name of a parameter", stack[-1] if stack else location)
    text = stack.pop().text
    return text[2:-2] if text.startswith("__") and text.endswith("__") else text


def _clause(stack: list[PPToken]) -> list[PPToken]:
    """Take `(...)` off the stack, and return what it encloses."""
    opening = stack.pop()
    tokens: list[PPToken] = []
    depth = 0
    while stack:
        token = stack.pop()
        depth += (token.text == "(") - (token.text == ")")
        if depth < 0:
            return tokens
        tokens.append(token)
    raise CompileError("expected ')' to close this parameter", opening)
