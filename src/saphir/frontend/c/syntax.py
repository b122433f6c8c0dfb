"""The pieces of declarations that the parser collects before the checker can interpret them.

A declarator reads inside out and an initializer needs its object's type, so neither can be checked
as it is parsed, the way that expressions and statements are.
"""

from __future__ import annotations

from saphir.frontend.c.entities import Entity, Object
from saphir.frontend.c.tokens import Token
from saphir.frontend.c.tree import Expr
from saphir.frontend.c.types import CType


class Attribute:
    """An attribute that matters, by its canonical name. `_Alignas` is one too."""

    __slots__ = ("name", "number", "second_number", "text", "token")

    def __init__(self, name: str, token: Token, number: int = 0, text: str = "") -> None:
        self.name = name
        self.token = token
        self.number = number
        self.second_number = 0
        self.text = text


class Specifiers:
    """`type` is None for `__auto_type`. `storage` is a keyword, or ""."""

    __slots__ = (
        "attributes",
        "is_constexpr",
        "is_implicit",
        "is_inline",
        "is_thread_local",
        "is_untagged_record",
        "qualifiers",
        "storage",
        "token",
        "type",
    )

    def __init__(self, token: Token) -> None:
        self.token = token
        self.type: CType | None = None
        self.is_implicit = False  # No type was named, so it is `int`.
        self.qualifiers = 0
        self.storage = ""
        self.is_constexpr = False
        self.is_inline = False
        self.is_thread_local = False
        # They define a structure or union without a tag, which can be an anonymous member.
        self.is_untagged_record = False
        self.attributes: list[Attribute] = []


class Derivation:
    """One step from a declarator's base type towards the type of its name."""

    __slots__ = ("token",)

    token: Token


class PointerTo(Derivation):
    __slots__ = ("qualifiers",)

    def __init__(self, token: Token, qualifiers: int) -> None:
        self.token = token
        self.qualifiers = qualifiers


class ArrayOf(Derivation):
    __slots__ = ("is_star", "length", "qualifiers")

    def __init__(self, token: Token, length: Expr | None, qualifiers: int, is_star: bool) -> None:
        self.token = token
        self.length = length
        self.qualifiers = qualifiers
        self.is_star = is_star


class FunctionOf(Derivation):
    __slots__ = ("bounds", "is_prototyped", "is_variadic", "names", "params", "scope")

    def __init__(self, token: Token) -> None:
        self.token = token
        self.is_prototyped = False
        self.is_variadic = False
        self.params: list[Object] = []
        self.names: list[Token] = []  # The identifier list of an old-style definition.
        # A definition goes back into the parameters' scope, and evaluates their array bounds.
        self.scope: dict[str, Entity] = {}
        self.bounds: list[Expr] = []


class Declarator:
    """An abstract declarator has the name "", and `token` is where the name would be."""

    __slots__ = ("attributes", "derivations", "name", "symbol_name", "token")

    def __init__(self, token: Token) -> None:
        self.token = token
        self.name = ""
        self.derivations: list[Derivation] = []  # In the order in which they apply.
        self.attributes: list[Attribute] = []
        self.symbol_name = ""  # From `asm("...")`.


class Designator:
    """`.name` where `name` is not "", and otherwise `[first ... last]`."""

    __slots__ = ("first", "last", "name", "token")

    def __init__(self, token: Token, name: str, first: int = 0, last: int = 0) -> None:
        self.token = token
        self.name = name
        self.first = first
        self.last = last


class BracedList:
    """`{ ... }`. Few items have designators, so those are kept by the index of their item."""

    __slots__ = ("designators", "items", "token")

    def __init__(self, token: Token) -> None:
        self.token = token
        self.items: list[Expr | BracedList] = []
        self.designators: dict[int, list[Designator]] = {}
