"""The exceptions by which the parser and the checker steer the recovery from an error."""

from __future__ import annotations

from saphir.frontend.c.tokens import Token
from saphir.support.diagnostics import CompileError


class UnknownName(CompileError):
    """The parser's recovery adds a guess at what was meant, if it reports the error at all."""

    def __init__(self, token: Token, is_type: bool) -> None:
        name = token.text
        super().__init__(
            f"unknown type name '{name}'" if is_type else f"'{name}' is not declared", token
        )
        self.name = name
        self.is_type = is_type


class Abandoned(Exception):
    """There is nothing more to read, and the errors so far rule out going on."""


class Consequence(CompileError):
    """A construct cannot be checked, because of an error in it that has been reported."""

    def __init__(self) -> None:
        super().__init__("")
