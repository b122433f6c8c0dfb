"""Macro replacement (C17 6.10.3).

The tokens still to be scanned form a stack, with the next one on top. Replacing a macro pushes
an end marker and then the replacement, and the macro is active until its marker comes off. An
active macro's name is painted instead of replaced. This gives the standard's rule against
recursion at no cost per token, where hide sets would be copied onto each one.
"""

from __future__ import annotations

from saphir.frontend.c.preprocessor.lexer import PAINTED, SPACED, Lexer, PPToken
from saphir.frontend.c.preprocessor.limits import (
    DEEPEST_NESTING,
    DEEPEST_PARENTHESES,
    STEPS_PER_USE,
)
from saphir.frontend.c.preprocessor.macros import Macro
from saphir.frontend.c.preprocessor.source import LogicalSource
from saphir.frontend.c.preprocessor.substitution import Invocation
from saphir.frontend.c.tokens import OTHER
from saphir.support.diagnostics import CompileError, FatalError
from saphir.support.location import Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_NOWHERE = LogicalSource(Source("<built-in>", ""))
_END_MARKER = PPToken(OTHER, "", _NOWHERE, 1, 0)


class Builtin(Macro):
    """A macro whose replacement is computed from its name and the stack of tokens after it."""

    __slots__ = ("compute",)

    def __init__(self, name: str, compute: Callable[[PPToken, list[PPToken]], list[PPToken]]):
        super().__init__(name, _NOWHERE, 1, 1)
        self.compute = compute


class Expander:
    __slots__ = ("_active", "_is_strict", "_lexer", "_read_more", "depth", "macros")

    def __init__(
        self, lexer: Lexer, read_more: Callable[[], list[PPToken]], is_strict: bool
    ) -> None:
        self.macros: dict[str, Macro] = {}
        # Zero while scanning the file's own text, and more within arguments and directives.
        self.depth = 0
        self._lexer = lexer
        self._read_more = read_more
        self._is_strict = is_strict
        self._active: list[Macro] = []

    def expand_text(self, tokens: list[PPToken], output: list[PPToken]) -> None:
        """Use up a run of the file's own tokens. An open argument list reads on beyond it."""
        tokens.reverse()
        self._scan(tokens, output)

    def expand(self, tokens: list[PPToken]) -> list[PPToken]:
        """Replace the macros in `tokens`, as if nothing followed them."""
        macros = self.macros
        for token in tokens:
            if token.text in macros:
                break
        else:
            return tokens
        output: list[PPToken] = []
        self.depth += 1
        if self.depth > DEEPEST_NESTING:
            raise FatalError(f"macro arguments nest more than {DEEPEST_NESTING} deep", tokens[0])
        self._scan(tokens[::-1], output)
        self.depth -= 1
        return output

    def abandon(self, stack: list[PPToken]) -> None:
        """After an error, drop the replacements that were under way, and keep the text after."""
        while self._active:
            self._active.pop().is_active = False
        self.depth = 0
        if _END_MARKER in stack:
            del stack[stack.index(_END_MARKER) :]
        stack.reverse()

    def _scan(self, stack: list[PPToken], output: list[PPToken]) -> None:
        macros = self.macros
        while stack:
            token = stack.pop()
            if token.text not in macros:
                if token is _END_MARKER:
                    self._active.pop().is_active = False
                else:
                    output.append(token)
                continue
            macro = macros[token.text]
            if macro.is_active or token.flags & PAINTED:
                output.append(token.with_flags(token.flags | PAINTED))
            elif isinstance(macro, Builtin):
                output += macro.compute(token, stack)
            elif macro.params is None:
                self._replace(macro, token, [], stack)
            elif self.peek(stack) == "(":
                self._replace(macro, token, self._read_arguments(macro, token, stack), stack)
            else:
                output.append(token)

    def peek(self, stack: list[PPToken]) -> str:
        """Bring the next token to the top of the stack and return its text, or "" at the end."""
        while stack and stack[-1] is _END_MARKER:
            stack.pop()
            self._active.pop().is_active = False
        return stack[-1].text if stack else ""

    def read_operand(self, operator: PPToken, stack: list[PPToken]) -> list[PPToken]:
        """Take the parenthesized operand of a builtin off the stack."""
        if self.peek(stack) != "(":
            raise CompileError(f"expected '(' after '{operator.text}'", operator)
        return self._split_arguments(operator, stack, 1)[0]

    def _replace(
        self, macro: Macro, name: PPToken, arguments: list[list[PPToken]], stack: list[PPToken]
    ) -> None:
        parts = macro.parts
        if parts is None:
            parts = macro.read_body(self._lexer)
        steps = STEPS_PER_USE + len(parts)
        for argument in arguments:
            steps += len(argument)
        self._lexer.budget.spend_steps(steps, name)
        tokens = Invocation(macro, name, arguments, self._lexer, self.expand).replacement(parts)
        if tokens:
            first = tokens[0]
            if (first.flags ^ name.flags) & SPACED:
                tokens[0] = first.with_flags(first.flags ^ SPACED)
            macro.is_active = True
            self._active.append(macro)
            tokens.append(_END_MARKER)
            tokens.reverse()
            stack += tokens
        elif name.flags & SPACED and self.peek(stack):
            stack[-1] = stack[-1].with_flags(stack[-1].flags | SPACED)

    def _read_arguments(
        self, macro: Macro, name: PPToken, stack: list[PPToken]
    ) -> list[list[PPToken]]:
        expected = len(macro.params or ())
        arguments = self._split_arguments(name, stack, expected if macro.is_variadic else -1)
        if expected <= 1 and len(arguments) == 1 and not arguments[0]:
            # `f()` has one empty argument or none. In GNU C, variable arguments count as absent.
            is_absent = expected == 0 or (macro.is_variadic and not self._is_strict)
            return [] if is_absent else arguments
        if len(arguments) != expected and not (
            macro.is_variadic and len(arguments) == expected - 1
        ):
            wanted = f"at least {expected - 1}" if macro.is_variadic else str(expected)
            noun = "argument" if wanted == "1" else "arguments"
            message = f"macro '{macro.name}' takes {wanted} {noun}, but was given {len(arguments)}"
            raise CompileError(message, name)
        return arguments

    def _split_arguments(
        self, name: PPToken, stack: list[PPToken], most: int
    ) -> list[list[PPToken]]:
        """Take `(...)` off the stack, and split it at commas into at most `most` arguments."""
        stack.pop()
        argument: list[PPToken] = []
        arguments = [argument]
        nesting = 0
        while True:
            if not stack:
                # As in gcc, directives may stand among the arguments.
                stack += reversed(self._read_more() if self.depth == 0 else [])
                if not stack:
                    raise CompileError(f"unterminated argument list of '{name.text}'", name)
            token = stack.pop()
            text = token.text
            if text == "(":
                nesting += 1
                if nesting > DEEPEST_PARENTHESES:
                    raise FatalError(f"parentheses nest more than {nesting - 1:,} deep", token)
            elif text == ")":
                if nesting == 0:
                    return arguments
                nesting -= 1
            elif text == "," and nesting == 0 and len(arguments) != most:
                argument = []
                arguments.append(argument)
                continue
            elif token is _END_MARKER:
                self._leave_macro_within(arguments)
                continue
            argument.append(token)

    def _leave_macro_within(self, arguments: list[list[PPToken]]) -> None:
        """End a macro whose replacement opened an argument list and did not close it."""
        macro = self._active.pop()
        macro.is_active = False
        for argument in arguments:
            for index, token in enumerate(argument):
                if token.text == macro.name:
                    argument[index] = token.with_flags(token.flags | PAINTED)
