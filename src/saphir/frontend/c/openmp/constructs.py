"""The trees of OpenMP's directives."""

from __future__ import annotations

from saphir.frontend.c import tree
from saphir.frontend.c.entities import Label, Object
from saphir.frontend.c.tokens import Token
from saphir.frontend.c.tree import Expr, Statement
from saphir.ir import parallel

# What a map does. `lib/openmp/maps.c` has the same numbers.
TO = 1
FROM = 2
ALWAYS = 4  # Copy even if the data is on the device already.
DELETE = 8  # Drop all references.
IMPLICIT = 16  # If only a part is on the device, that will do.

# The attribute of a variable that `declare target` gives a copy on the device.
RESIDENT = "declare target"


class Item:
    """A variable in a clause, or a part of it such as `s.a` or `p[1:n]`.

    `first` is the lvalue, or the first element of a section. A section also has its `last` element,
    and a length for each of its dimensions. If the part is reached through pointers, `pointer` is
    the last of them. If it lies in a structure, `holder` is the outermost one past that pointer.
    """

    __slots__ = (
        "first",
        "holder",
        "last",
        "lengths",
        "pointer",
        "pointer_holder",
        "token",
        "variable",
    )

    def __init__(self, token: Token, variable: Object) -> None:
        self.token = token
        self.variable = variable
        self.first: Expr = tree.Name(variable.type, token, variable)
        self.last: Expr | None = None
        self.lengths: list[Expr] = []
        self.pointer: Expr | None = None
        self.holder: Expr | None = None
        self.pointer_holder: Expr | None = None  # The structure in which `pointer` lies.

    def is_in_variable(self) -> bool:
        """Is the part in the variable, or where the variable itself points?"""
        return self.pointer is None or isinstance(self.pointer, tree.Name)


class Clauses:
    """`names` has those that are present, and `values` the operand of each that takes just one.

    A condition is under "if target", "if parallel" or both.
    """

    __slots__ = (
        "collapse",
        "has_default_none",
        "linear",
        "lists",
        "maps",
        "names",
        "reductions",
        "schedule",
        "values",
    )

    def __init__(self) -> None:
        self.names: set[str] = set()
        self.values: dict[str, Expr] = {}
        self.lists: dict[str, list[Object]] = {}
        self.reductions: list[tuple[str, Item]] = []
        self.linear: dict[Object, Expr] = {}  # Each variable's step.
        self.maps: list[tuple[int, Item]] = []
        self.collapse = 1
        self.schedule = parallel.STATIC
        self.has_default_none = False

    def listed(self, *names: str) -> list[Object]:
        return [variable for name in names for variable in self.lists.get(name, ())]


class Level:
    """One loop of a nest: `for (variable = start; variable operator limit; variable += step)`.

    `limit` has the type in which the two are compared. `step` is an integer, to be subtracted if
    `is_subtracted`.
    """

    __slots__ = ("is_subtracted", "limit", "operator", "start", "step", "token", "variable")

    limit: Expr
    operator: str
    step: Expr
    is_subtracted: bool

    def __init__(self, token: Token, variable: Object, start: Expr) -> None:
        self.token = token
        self.variable = variable
        self.start = start


class Construct(tree.Directive):
    """`name` is that of the directive, such as "parallel for"."""

    __slots__ = ("clauses", "name")

    def __init__(self, token: Token, name: str, clauses: Clauses) -> None:
        self.token = token
        self.name = name
        self.clauses = clauses


class LoopConstruct(Construct):
    """`outer` has the variables of the surroundings that the construct may name."""

    __slots__ = ("body", "levels", "next", "outer")

    body: Statement
    next: Label

    def __init__(self, token: Token, name: str, clauses: Clauses) -> None:
        super().__init__(token, name, clauses)
        self.levels: list[Level] = []
        self.outer: set[Object] = set()


class DataConstruct(Construct):
    """Moves data. Only `target data` has a `body`."""

    __slots__ = ("body",)

    def __init__(self, token: Token, name: str, clauses: Clauses, body: Statement | None) -> None:
        super().__init__(token, name, clauses)
        self.body = body


class AtomicConstruct(Construct):
    """An atomic access to `target`, in terms of `copy`, a hidden variable that stands for it.

    After the `preparations`, `update` changes the copy. `capture` reads the copy, before the update
    or after it. If no instruction can access the target, `locked` is the statement as written.
    """

    __slots__ = ("capture", "captures_old", "copy", "locked", "preparations", "target", "update")

    target: Expr
    copy: Object

    def __init__(self, token: Token, clauses: Clauses) -> None:
        super().__init__(token, "atomic", clauses)
        self.preparations: list[Expr] = []
        self.update: Expr | None = None
        self.capture: Expr | None = None
        self.captures_old = True
        self.locked: Statement | None = None
