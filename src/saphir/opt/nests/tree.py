"""A nest as a tree of counted loops and assignments, which is easier to rearrange than a graph.

A scalar that passes between statements is a variable. To dependence analysis it is an array with
an element for each iteration of the loops around its first assignment.
"""

from __future__ import annotations

from saphir.analysis.dependence.arrays import Reference
from saphir.analysis.dependence.assumptions import Assumptions
from saphir.analysis.dependence.distances import Dependences
from saphir.analysis.dependence.polynomials import ZERO, Polynomial, unknown
from saphir.analysis.loops import Loop
from saphir.ir.graph import ANY, Access, Edge, Value
from saphir.ir.types import Type
from saphir.support.location import Location


class Refusal(Exception):
    """Its message says why a nest stays as it is."""


class Array:
    """What `base` points to, or a variable if that is None. `accesses` are its loads and stores.

    A variable has a value for each iteration of the loops in `scope`.
    """

    __slots__ = ("accesses", "base", "places", "scope")

    def __init__(self, base: Value | None, scope: tuple[int, ...] = ()) -> None:
        self.base = base
        self.scope = scope
        self.accesses: list[Value] = []
        self.places: list[Reference] = []


class Place(Reference):
    """A reference, with what it takes to load or store there."""

    __slots__ = ("access", "type")

    def __init__(
        self, array: int, offset: Polynomial, type: Type, writes: bool, counters: tuple[int, ...]
    ) -> None:
        super().__init__(array, offset, type.size, writes, counters)
        self.type = type
        self.access: Access = ANY

    def again(self, writes: bool, counters: tuple[int, ...]) -> Place:
        """Return another reference to the same bytes."""
        place = Place(self.array, self.offset, self.type, writes, counters)
        place.subscripts, place.access = self.subscripts, self.access
        return place


class Affine:
    """An integer, or with a `base` a pointer, as a function of the counters."""

    __slots__ = ("base", "offset")

    def __init__(self, base: Value | None, offset: Polynomial) -> None:
        self.base = base
        self.offset = offset


class Node:
    """`position` is its place in the text of the original nest."""

    __slots__ = ("location", "position")

    def __init__(self, position: int, location: Location | None) -> None:
        self.position = position
        self.location = location

    def statements(self) -> list[Statement]:
        raise NotImplementedError

    def loops(self) -> list[For]:
        """List this loop and those in it, outer ones first."""
        return []


class Statement(Node):
    """`target = value`, where `steps` compute the value from `reads`, `indices` and invariants.

    The steps are instructions of the original nest. The iterations of a reduction may run in any
    order.
    """

    __slots__ = ("indices", "is_reduction", "reads", "steps", "target", "value")

    def __init__(
        self, target: Place, value: Value, position: int, location: Location | None
    ) -> None:
        super().__init__(position, location)
        self.target = target
        self.value = value
        self.steps: list[Value] = []
        self.reads: dict[Value, Place] = {}
        self.indices: dict[Value, Affine] = {}
        self.is_reduction = False

    def places(self) -> list[Place]:
        return [*self.reads.values(), self.target]

    def statements(self) -> list[Statement]:
        return [self]


class For(Node):
    """Counts up through the values for which none of the `bounds` is negative.

    Each bound has the counter with a coefficient of 1 or -1. `jam` iterations run side by side. A
    loop with a `step` above 1 cuts the iterations of the counter `ordered` into strips.
    """

    __slots__ = ("body", "bounds", "counter", "jam", "ordered", "step")

    def __init__(self, counter: int, position: int, location: Location | None) -> None:
        super().__init__(position, location)
        self.counter = counter
        self.ordered = counter
        self.bounds: list[Polynomial] = []
        self.body: list[Node] = []
        self.step = 1
        self.jam = 1

    def around(self, body: list[Node]) -> For:
        """Return a loop like this one with another body."""
        loop = For(self.counter, self.position, self.location)
        loop.ordered, loop.bounds, loop.step, loop.body = self.ordered, self.bounds, self.step, body
        return loop

    def ends(self, sign: int) -> list[Polynomial]:
        """List the counter's upper bounds, or with a sign of -1 its lower ones."""
        counter = self.counter
        facing = [bound for bound in self.bounds if bound.stride(counter).constant == -sign]
        return [unknown(counter).plus(bound, sign) for bound in facing]

    def is_shorter_than(self, trips: int) -> bool:
        spans = [upper.minus(lower) for upper in self.ends(1) for lower in self.ends(-1)]
        return any(span.is_constant() and span.constant + 1 < trips for span in spans)

    def is_innermost(self) -> bool:
        return all(isinstance(node, Statement) for node in self.body)

    def statements(self) -> list[Statement]:
        return [statement for node in self.body for statement in node.statements()]

    def loops(self) -> list[For]:
        return [self, *[loop for node in self.body for loop in node.loops()]]


class Nest:
    """`body` does what `loop` does, if the `assumptions` hold and the arrays do not overlap.

    `results` has a variable for each value that is used afterwards. `buffers` lists the variables
    that need an element for each iteration of a strip, with the loop over those strips.
    """

    __slots__ = (
        "arrays",
        "assumptions",
        "body",
        "buffers",
        "dependences",
        "entry",
        "exit",
        "loop",
        "results",
        "same",
        "symbols",
    )

    def __init__(self, loop: Loop, entry: Edge, exit: Edge) -> None:
        self.loop = loop
        self.entry = entry
        self.exit = exit
        self.body: list[Node] = []
        self.arrays: list[Array] = []
        self.symbols: dict[int, Value] = {}
        self.assumptions = Assumptions()
        self.dependences = Dependences(self.assumptions.ranges)
        self.results: dict[Value, Place] = {}
        self.same: dict[Value, Value] = {}  # What the parameters of other blocks than headers get.
        self.buffers: dict[int, For] = {}

    def new_variable(self, type: Type, scope: tuple[int, ...]) -> Place:
        """Return the reference that first assigns it."""
        self.arrays.append(Array(None, scope))
        place = Place(len(self.arrays) - 1, ZERO, type, True, scope)
        place.subscripts = (*[unknown(counter) for counter in scope], ZERO)
        return place

    def is_variable(self, place: Place) -> bool:
        return self.arrays[place.array].base is None

    def loops(self) -> list[For]:
        return [loop for node in self.body for loop in node.loops()]


def varies(place: Place, counter: int) -> bool:
    return any(subscript.stride(counter).terms for subscript in place.subscripts)


def replaced(body: list[Node], old: For, new: list[Node]) -> list[Node]:
    """Return a tree that has `new` in the place of `old`. Only the loops around it are copied."""
    result: list[Node] = []
    for node in body:
        if node is old:
            result += new
        elif isinstance(node, For) and old in node.loops():
            result.append(node.around(replaced(node.body, old, new)))
        else:
            result.append(node)
    return result
