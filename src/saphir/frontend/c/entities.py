"""What a name can denote: an object, a function, a type, a constant, a tag or a label."""

from __future__ import annotations

from saphir.frontend.c.tokens import Token
from saphir.frontend.c.types import CType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from saphir.frontend.c.tree import Expr, Piece, Statement

# Linkage.
NO_LINKAGE = 0
INTERNAL = 1
EXTERNAL = 2


class Entity:
    __slots__ = ("name", "token", "type")

    def __init__(self, name: str, type: CType, token: Token) -> None:
        self.name = name
        self.type = type
        self.token = token


class Typedef(Entity):
    __slots__ = ()


class Tag(Entity):
    __slots__ = ("is_defined", "keyword")

    def __init__(self, name: str, type: CType, token: Token, keyword: str) -> None:
        super().__init__(name, type, token)
        self.keyword = keyword
        self.is_defined = False  # From the opening brace on.


class Enumerator(Entity):
    __slots__ = ("enumeration", "value")

    def __init__(
        self, name: str, type: CType, token: Token, value: int, enumeration: CType
    ) -> None:
        super().__init__(name, type, token)
        self.enumeration = enumeration
        self.value = value


class Addressable(Entity):
    """An object or a function. All declarations of a name with linkage share one."""

    __slots__ = (
        "alias",
        "align",
        "attributes",
        "is_defined",
        "linkage",
        "mentions",
        "section",
        "symbol_name",
        "visibility",
    )

    def __init__(self, name: str, type: CType, token: Token, linkage: int) -> None:
        self.name = name
        self.type = type
        self.token = token
        self.linkage = linkage
        self.is_defined = False
        self.mentions = 0  # How many expressions name it.
        self.symbol_name = name
        self.section: str | None = None
        self.alias = ""  # The symbol for which this is another name.
        self.align = 1  # What the declaration asks for. The type may need more.
        self.visibility = ""
        self.attributes: tuple[str, ...] = ()  # The names of those that are simply on or off.


class Object(Addressable):
    __slots__ = (
        "image",
        "initializer",
        "is_automatic",
        "is_register",
        "is_thread_local",
        "may_change",
        "register",
    )

    def __init__(
        self, name: str, type: CType, token: Token, is_automatic: bool, linkage: int = NO_LINKAGE
    ) -> None:
        super().__init__(name, type, token, linkage)
        self.is_automatic = is_automatic
        self.is_register = False
        self.is_thread_local = False
        self.may_change = False  # It is assigned to, or its address is taken.
        self.register = ""  # From `register ... asm("name")`.
        self.initializer: list[Piece] | None = None
        self.image: Image | None = None  # What the initializer of a static object comes to.


class Image:
    """The bytes of a constant initializer, less trailing zeros, and the addresses among them."""

    __slots__ = ("addresses", "data", "distances", "size")

    def __init__(self, data: bytes, addresses: dict[int, tuple[Expr, int]], size: int) -> None:
        self.data = data
        self.addresses = addresses  # By offset: what is pointed into, and how many bytes into it.
        # By offset: the size of an integer, and the two labels whose distance it holds.
        self.distances: dict[int, tuple[int, Label, Label]] = {}
        self.size = size  # A flexible array member makes this more than the size of the type.


class Function(Addressable):
    __slots__ = (
        "definition",
        "features",
        "format",
        "has_extern_declaration",
        "has_plain_inline",
        "priorities",
    )

    def __init__(self, name: str, type: CType, token: Token, linkage: int) -> None:
        super().__init__(name, type, token, linkage)
        self.definition: Definition | None = None
        self.features: tuple[str, ...] = ()  # What `target` asks for, in order.
        self.format: tuple[str, int, int] | None = None  # The arguments of that attribute.
        self.priorities: dict[str, int] | None = None  # As a "constructor" and a "destructor".
        # Some declaration at file scope says `extern`, or lacks `inline`.
        self.has_extern_declaration = False
        # Some declaration says `inline` without `extern`.
        self.has_plain_inline = False


class Definition:
    """A function's body. An old-style definition is `passed` its parameters promoted."""

    __slots__ = (
        "body",
        "is_extern_inline",
        "is_resumed",
        "kept",
        "labels",
        "params",
        "passed",
        "queries",
        "site",
    )

    def __init__(self, params: list[Object], passed: list[CType], is_extern_inline: bool) -> None:
        self.params = params
        self.passed = passed
        self.is_extern_inline = is_extern_inline
        self.body: list[Statement] = []
        self.labels: list[Label] = []  # Those whose address is taken.
        self.is_resumed = False  # By `__builtin_longjmp`, after which all locals keep their values.
        self.kept: list[Object] = []  # Its static variables that are marked `used`.
        self.queries: set[str] = set()  # The names of those in its body.
        self.site: CallSite | None = None  # For a copy that serves only certain calls.


class CallSite:
    """What some calls of an inline function tell about its parameters."""

    __slots__ = ("constants", "depth", "extents", "pack")

    def __init__(self, depth: int) -> None:
        self.depth = depth  # How many copies have led to this one.
        self.constants: dict[Object, int] = {}
        # For each kind of `__builtin_object_size`: the size of an object, and an offset in it.
        self.extents: dict[Object, tuple[tuple[int, int] | None, ...]] = {}
        self.pack: list[Expr] = []  # The parameters that stand for `...`.


class Region:
    """A stretch of a function that jumps cannot freely cross.

    It is a statement expression, or the scope of a name of variably modified type: no jump may
    enter those. If that name is an array, leaving the region frees it, by going back to the stack
    pointer in `saved_stack`. Or it is the scope of a variable whose `cleanup` runs on leaving.
    """

    __slots__ = ("cleanup", "construct", "depth", "is_expression", "parent", "saved_stack")

    def __init__(self, parent: Region | None, is_expression: bool) -> None:
        self.parent = parent
        self.depth: int = 1 if parent is None else parent.depth + 1
        self.is_expression = is_expression
        self.saved_stack: Object | None = None
        self.cleanup: Expr | None = None
        self.construct = ""  # The OpenMP directive whose block this is. No jump may leave that.

    def encloses(self, other: Region | None) -> bool:
        while other is not None and other.depth > self.depth:
            other = other.parent
        return other is self


class Label:
    """A place to jump to: a named label, a `case`, or where `break` or `continue` goes."""

    __slots__ = ("function", "is_placed", "may_be_unused", "name", "region", "token")

    def __init__(self, name: str, token: Token, function: Function) -> None:
        self.name = name
        self.token = token
        self.function = function
        self.is_placed = False
        self.may_be_unused = False
        self.region: Region | None = None
