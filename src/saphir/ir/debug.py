"""What a debugger needs to know of the source program, in terms of no particular language.

A front end hangs this on its module. No pass reads it, so it cannot change the code.
"""

from __future__ import annotations

from saphir.ir.graph import Value
from saphir.ir.inlined import CallSite
from saphir.ir.module import Function, Symbol
from saphir.support.location import Location

# Kinds of type. These have only a name and a size:
BOOLEAN = "boolean"
SIGNED = "signed"
UNSIGNED = "unsigned"
SIGNED_CHARACTER = "signed character"
UNSIGNED_CHARACTER = "unsigned character"
FLOAT = "float"
COMPLEX = "complex"
# These are made from their `base`, where None means void:
POINTER = "pointer"
CONST = "const"
VOLATILE = "volatile"
RESTRICT = "restrict"
TYPEDEF = "typedef"
ARRAY = "array"
VECTOR = "vector"
# These have `members`. A function's are its parameters, and its base is its result.
STRUCTURE = "structure"
UNION = "union"
ENUMERATION = "enumeration"
FUNCTION = "function"


class SourceType:
    """A `size` or `length` of -1 is unknown."""

    __slots__ = ("base", "is_variadic", "kind", "length", "members", "name", "size", "size_slot")

    def __init__(
        self, kind: str, name: str = "", size: int = -1, base: SourceType | None = None
    ) -> None:
        self.kind = kind
        self.name = name
        self.size = size
        self.base = base
        self.members: list[Member] = []
        self.length = -1
        self.size_slot: Value | None = None  # Holds the bytes of an array of variable length.
        self.is_variadic = False


class Member:
    """`value` is a field's offset in bits, or an enumerator's value. Bit-fields have a `width`."""

    __slots__ = ("name", "type", "value", "width")

    def __init__(self, name: str, type: SourceType | None, value: int = 0, width: int = 0) -> None:
        self.name = name
        self.type = type
        self.value = value
        self.width = width


class SourceVariable:
    """It lives in a `symbol` or a `slot`, or in neither if the code keeps no place for it."""

    __slots__ = ("is_indirect", "is_parameter", "location", "name", "slot", "symbol", "type")

    def __init__(self, name: str, type: SourceType | None, location: Location) -> None:
        self.name = name
        self.type = type
        self.location = location
        self.is_parameter = False
        self.symbol: Symbol | None = None
        self.slot: Value | None = None
        self.is_indirect = False  # The slot holds the variable's address.


class Scope:
    """A block of the source, or with a `site`, the body of an inlined call."""

    __slots__ = ("children", "parent", "site", "types", "variables")

    def __init__(self, parent: Scope | None) -> None:
        self.parent = parent
        self.site: CallSite | None = None
        self.children: list[Scope] = []
        self.variables: list[SourceVariable] = []
        self.types: list[SourceType] = []  # Those to describe even if no variable has them.
        if parent is not None:
            parent.children.append(self)


class SourceFunction:
    """`scopes` gives the innermost scope at each location in the body."""

    __slots__ = ("body", "name", "scopes", "type")

    def __init__(self, name: str, type: SourceType) -> None:
        self.name = name
        self.type = type
        self.body = Scope(None)
        self.scopes: dict[Location, Scope] = {}


class SourceUnit:
    """`language` is DWARF's number for it."""

    __slots__ = ("functions", "language", "rooms", "scope")

    def __init__(self, language: int) -> None:
        self.language = language
        self.scope = Scope(None)
        self.functions: dict[Function, SourceFunction] = {}
        # For a slot that is aligned beyond the stack: the larger one in which it finds its place.
        self.rooms: dict[Value, Value] = {}
