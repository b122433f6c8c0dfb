"""Putting arguments into a macro's body, with `#`, `##` and `__VA_OPT__` (C17 6.10.3.1-3)."""

from __future__ import annotations

from saphir.frontend.c.preprocessor.lexer import SPACED, Lexer, PPToken, quote
from saphir.frontend.c.preprocessor.macros import EXPANDED, LITERAL, OPTIONAL, Macro, Part
from saphir.frontend.c.tokens import CHARACTER, OTHER, STRING
from saphir.support.diagnostics import CompileError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


class Invocation:
    """One use of a macro. The tokens of the body are placed at `name`."""

    __slots__ = (
        "_arguments",
        "_expand",
        "_expanded",
        "_has_placemarkers",
        "_lexer",
        "_macro",
        "_name",
    )

    def __init__(
        self,
        macro: Macro,
        name: PPToken,
        arguments: list[list[PPToken]],
        lexer: Lexer,
        expand: Callable[[list[PPToken]], list[PPToken]],
    ) -> None:
        self._macro = macro
        self._name = name
        # Variable arguments that were left out altogether have no entry.
        self._arguments = arguments
        self._lexer = lexer
        self._expand = expand
        self._expanded: dict[int, list[PPToken]] = {}
        self._has_placemarkers = False

    def replacement(self, parts: list[Part]) -> list[PPToken]:
        tokens = self._substitute(parts)
        return _without_placemarkers(tokens) if self._has_placemarkers else tokens

    def _substitute(self, parts: list[Part]) -> list[PPToken]:
        result: list[PPToken] = []
        source, offset = self._name.source, self._name.offset
        for part in parts:
            token = part.token
            if part.is_plain:
                result.append(PPToken(token.kind, token.text, source, offset, token.flags))
                continue
            tokens = self._tokens_of(part)
            first = tokens[0]
            position = len(result)
            self._lexer.budget.spend_steps(len(tokens), self._name)
            result += tokens
            if not part.is_pasted:
                if (first.flags ^ token.flags) & SPACED:
                    result[position] = first.with_flags(first.flags ^ SPACED)
            elif result[position - 1].text == "," and self._is_variable_arguments(part):
                # GNU C: `, ## __VA_ARGS__` pastes nothing, and drops the comma if they are absent.
                if part.index == len(self._arguments):
                    del result[position - 1]
            else:
                result[position - 1] = self._paste(result[position - 1], result.pop(position))
        return result

    def _tokens_of(self, part: Part) -> list[PPToken]:
        """Return at least one token. A placemarker, whose text is empty, stands for none."""
        role = part.role
        name = self._name
        if role == EXPANDED:
            tokens = self._expanded_argument(part.index)
        elif role == LITERAL:
            token = part.token
            return [PPToken(token.kind, token.text, name.source, name.offset, token.flags)]
        elif role == OPTIONAL:
            is_present = self._expanded_argument(len(self._macro.params or ()) - 1)
            tokens = self._substitute(part.children) if is_present else []
        else:
            tokens = self._argument(part.index)
        if part.is_quoted:
            return [self._stringize(_without_placemarkers(tokens))]
        if not tokens:
            self._has_placemarkers = True
            return [PPToken(OTHER, "", name.source, name.offset, 0)]
        return tokens

    def _argument(self, index: int) -> list[PPToken]:
        return self._arguments[index] if index < len(self._arguments) else []

    def _expanded_argument(self, index: int) -> list[PPToken]:
        tokens = self._expanded.get(index)
        if tokens is None:
            tokens = self._expanded[index] = self._expand(self._argument(index))
        return tokens

    def _is_variable_arguments(self, part: Part) -> bool:
        macro = self._macro
        return macro.is_variadic and [part.token.text] == (macro.params or [])[-1:]

    def _paste(self, left: PPToken, right: PPToken) -> PPToken:
        if not right.text:
            return left
        if not left.text:
            return right.with_flags(right.flags & ~SPACED | left.flags & SPACED)
        return self._lexer.paste(left, right, self._name)

    def _stringize(self, tokens: list[PPToken]) -> PPToken:
        pieces: list[str] = []
        for token in tokens:
            if pieces and token.flags & SPACED:
                pieces.append(" ")
            self._lexer.budget.spend_steps(len(token.text), self._name)
            is_literal = token.kind in (STRING, CHARACTER)
            pieces.append(quote(token.text)[1:-1] if is_literal else token.spelling())
        text = "".join(pieces)
        if (len(text) - len(text.rstrip("\\"))) % 2:
            raise CompileError("'#' makes a string that ends in a backslash", self._name)
        return PPToken(STRING, f'"{text}"', self._name.source, self._name.offset, 0)


def _without_placemarkers(tokens: list[PPToken]) -> list[PPToken]:
    """Drop placemarkers, and give the space before each to the token that follows."""
    result: list[PPToken] = []
    space = 0
    for token in tokens:
        if not token.text:
            space |= token.flags & SPACED
        else:
            result.append(token.with_flags(token.flags | space) if space else token)
            space = 0
    return result
