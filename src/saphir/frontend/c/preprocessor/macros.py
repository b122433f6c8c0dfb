"""Macro definitions, and the reading of their bodies."""

from __future__ import annotations

import re

from saphir.frontend.c.preprocessor.lexer import SPACED, Lexer, PPToken, spell
from saphir.frontend.c.preprocessor.source import ASSEMBLY, LogicalSource
from saphir.frontend.c.tokens import IDENTIFIER, OTHER
from saphir.support.diagnostics import CompileError
from saphir.support.location import Location

# What a part of a macro's body stands for.
LITERAL = 0  # Its own token.
EXPANDED = 1  # An argument, with its macros replaced.
UNEXPANDED = 2  # An argument as written: the operand of `#` or `##`.
OPTIONAL = 3  # `__VA_OPT__(...)`.

# The usual form of a definition. Any other is cut into tokens, which is slower.
_SIMPLE_HEAD = re.compile(
    r"([A-Za-z_]\w*) (?: \( ( [A-Za-z_]\w* (?:,\ ?[A-Za-z_]\w*)* ) \) | \s | \Z )",
    re.VERBOSE | re.ASCII,
)


class Part:
    __slots__ = ("children", "index", "is_pasted", "is_plain", "is_quoted", "role", "token")

    def __init__(self, token: PPToken) -> None:
        self.token = token
        self.role = LITERAL
        self.index = 0  # Of the parameter.
        self.children: list[Part] = []  # Within `__VA_OPT__`.
        self.is_pasted = False  # It follows `##`.
        self.is_quoted = False  # It follows `#`.
        self.is_plain = True  # A literal token that is not pasted.


class Macro:
    """The body is the text of `source` from `start` to `end`. It is read on first use."""

    __slots__ = ("end", "is_active", "is_variadic", "name", "params", "parts", "source", "start")

    def __init__(self, name: str, source: LogicalSource, start: int, end: int) -> None:
        self.name = name
        self.source = source
        self.start = start
        self.end = end
        self.params: list[str] | None = None  # None if the macro is object-like.
        self.is_variadic = False
        self.parts: list[Part] | None = None
        self.is_active = False  # Its expansion is being rescanned.

    def read_body(self, lexer: Lexer) -> list[Part]:
        tokens = lexer.tokenize(self.source, self.start, self.end)
        if lexer.dialect == ASSEMBLY:
            self._disarm_hashes(tokens)
        tokens.reverse()
        self.parts = self._read_parts(tokens, None)
        self.source.expanded.setdefault(self.name, []).append(self)
        return self.parts

    def _disarm_hashes(self, tokens: list[PPToken]) -> None:
        """In assembly text, a `#` that precedes no parameter marks a constant or a comment."""
        for index, token in enumerate(tokens):
            following = tokens[index + 1].text if index + 1 < len(tokens) else ""
            if token.text == "#" and following not in (self.params or ()):
                tokens[index] = PPToken(OTHER, "#", token.source, token.offset, token.flags)

    def definition(self, lexer: Lexer) -> str:
        """Write the directive that would define this macro."""
        head = self.name
        if self.params is not None:
            params = ",".join(self.params)
            if self.is_variadic:
                params = params.removesuffix("__VA_ARGS__") + "..."
            head += f"({params})"
        return f"#define {head} {spell(lexer.tokenize(self.source, self.start, self.end))}"

    def _read_parts(self, stack: list[PPToken], optional: PPToken | None) -> list[Part]:
        """Read to the end of the body, or to the parenthesis that closes `optional`."""
        parts: list[Part] = []
        paste: PPToken | None = None
        depth = 0
        while stack and not (optional and depth == 0 and stack[-1].text == ")"):
            token = stack.pop()
            if token.text == "##":
                paste = token
                if not parts:
                    break
                continue
            depth += (token.text == "(") - (token.text == ")")
            part = self._read_part(token, stack, optional)
            if paste is not None:
                paste = None
                part.is_pasted = True
                for operand in (parts[-1], part):
                    if operand.role == EXPANDED:
                        operand.role = UNEXPANDED
            part.is_plain = part.role == LITERAL and not part.is_pasted
            parts.append(part)
        if paste is not None:
            raise CompileError("'##' needs a token on each side", paste)
        return parts

    def _read_part(self, token: PPToken, stack: list[PPToken], optional: PPToken | None) -> Part:
        part = Part(token)
        if self.params is None:
            return part
        operand = token
        if token.text == "#" and token.kind != OTHER:
            part.is_quoted = True
            operand = stack.pop() if stack else token
        if operand.text in self.params:
            part.role = UNEXPANDED if part.is_quoted else EXPANDED
            part.index = self.params.index(operand.text)
        elif operand.text == "__VA_OPT__" and self.is_variadic:
            if optional is not None:
                raise CompileError("'__VA_OPT__' cannot be nested", operand)
            if not stack or stack.pop().text != "(":
                raise CompileError("expected '(' after '__VA_OPT__'", operand)
            part.role = OPTIONAL
            part.children = self._read_parts(stack, operand)
            if not stack:
                raise CompileError("unterminated '__VA_OPT__'", operand)
            stack.pop()
        elif part.is_quoted:
            raise CompileError("'#' is not followed by a macro parameter", token)
        return part

    def is_same_as(self, other: Macro, lexer: Lexer) -> bool:
        if self.params != other.params or self.is_variadic != other.is_variadic:
            return False
        ours = lexer.tokenize(self.source, self.start, self.end)
        return spell(ours) == spell(lexer.tokenize(other.source, other.start, other.end))


def read_definition(source: LogicalSource, start: int, end: int, lexer: Lexer) -> Macro:
    """Read what follows `#define`."""
    head = _SIMPLE_HEAD.match(source.text, start, end)
    if head is not None:
        macro = Macro(head[1], source, head.end(), end)
        if head[2]:
            macro.params = head[2].replace(" ", "").split(",")
    else:
        macro = _read_unusual_definition(source, start, end, lexer)
    if macro.name == "defined":
        raise CompileError("'defined' cannot be a macro name", Location(source, start))
    if macro.params and len(set(macro.params)) < len(macro.params):
        raise CompileError("duplicate macro parameter", Location(source, start))
    return macro


def _read_unusual_definition(source: LogicalSource, start: int, end: int, lexer: Lexer) -> Macro:
    # A blank token marks the end, so that there is always one more to look at.
    stack = [*lexer.tokenize(source, start, end), PPToken(-1, "", source, end, SPACED)][::-1]
    name = stack.pop()
    if name.kind != IDENTIFIER:
        raise CompileError("expected a macro name", name)
    macro = Macro(name.text, source, start, end)
    if stack[-1].text == "(" and not stack[-1].flags & SPACED:
        macro.params = []
        separator = stack.pop()
        if stack[-1].text == ")":
            separator = stack.pop()
        while separator.text != ")":
            param = stack.pop()
            if param.kind != IDENTIFIER and param.text != "...":
                raise CompileError("expected a parameter name", param)
            macro.is_variadic = param.text == "..." or stack[-1].text == "..."
            if macro.is_variadic and param.kind == IDENTIFIER:
                stack.pop()
            macro.params.append(param.text if param.kind == IDENTIFIER else "__VA_ARGS__")
            separator = stack.pop()
            if separator.text != ")" and (macro.is_variadic or separator.text != ","):
                raise CompileError("expected ')' after the macro's parameters", separator)
    macro.start = stack[-1].offset
    return macro
