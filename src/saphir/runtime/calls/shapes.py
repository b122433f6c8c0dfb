"""The types of the values that cross between Python and native code."""

from __future__ import annotations

from saphir.targets import host_loading

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Kinds of number.
SIGNED = "signed"
UNSIGNED = "unsigned"
SIGNLESS = "signless"  # An integer of the IR. It takes either range, and reads as signed.
CHAR = "char"
BOOL = "bool"
FLOAT = "float"
INTEGERS = (SIGNED, UNSIGNED, SIGNLESS, CHAR, BOOL)
NUMBERS = (*INTEGERS, FLOAT)

# Kinds with parts.
POINTER = "pointer"  # The target.
ARRAY = "array"  # The element.
STRUCT = "struct"  # The members, which overlap in a union.
RESULTS = "results"  # The several results of a function, laid out like a structure.
FUNCTION = "function"  # The result, then the parameters.

VOID = "void"  # Nothing, or as a target anything.
OPAQUE = "opaque"  # What Python can only point to or skip, such as a bit-field.


class Shape:
    """`name` is the source language's spelling, and each part has a name, an offset and a shape.

    `stub` names the code that serves a function: the entry from Python if we have its definition,
    and the entry into Python if it is a pointer's target. It is empty if there can be none.
    """

    __slots__ = ("align", "is_const", "kind", "name", "parts", "size", "stub")

    def __init__(
        self,
        kind: str,
        name: str,
        size: int = 0,
        align: int = 1,
        parts: tuple[tuple[str, int, Shape], ...] = (),
        is_const: bool = False,
        stub: str = "",
    ) -> None:
        self.kind = kind
        self.name = name
        self.size = size
        self.align = align
        self.parts = parts
        self.is_const = is_const
        self.stub = stub

    @property
    def inner(self) -> Shape:
        """A pointer's target, an array's element or a function's result."""
        return self.parts[0][2]

    @property
    def length(self) -> int:
        return self.size // (self.inner.size or 1)

    def params(self) -> list[Shape]:
        return [shape for _, _, shape in self.parts[1:]]

    def members(self) -> list[tuple[str, int, Shape]]:
        """Return the members that Python can reach."""
        return [part for part in self.parts if part[2].kind != OPAQUE]

    def innermost(self) -> tuple[Shape, tuple[int, ...]]:
        """Return what nested arrays are made of, and their lengths."""
        shape, lengths = self, []
        while shape.kind == ARRAY:
            lengths.append(shape.length)
            shape = shape.inner
        return shape, tuple(lengths)

    def signedness(self) -> str:
        """Return the kind, but for a plain `char` the one that it has on this machine."""
        if self.kind == CHAR:
            return SIGNED if host_loading().CHAR_IS_SIGNED else UNSIGNED
        return self.kind

    def bounds(self) -> tuple[int, int]:
        """Return the least and the greatest value that an integer accepts."""
        half = 1 << (8 * self.size - 1)
        if self.kind == BOOL:
            return 0, 1
        low = 0 if self.signedness() == UNSIGNED else -half
        return low, (half if self.signedness() == SIGNED else 2 * half) - 1

    def flatten(self) -> tuple[Any, ...]:
        parts = tuple([(name, offset, shape.flatten()) for name, offset, shape in self.parts])
        return self.kind, self.name, self.size, self.align, parts, self.is_const, self.stub

    @staticmethod
    def inflate(flat: tuple[Any, ...]) -> Shape:
        kind, name, size, align, flat_parts, is_const, stub = flat
        parts = tuple([(part, offset, Shape.inflate(inner)) for part, offset, inner in flat_parts])
        return Shape(kind, name, size, align, parts, is_const, stub)


ANYTHING = Shape(VOID, "void")


def pointer_to(target: Shape, name: str) -> Shape:
    return Shape(POINTER, name, 8, 8, (("", 0, target),))


def array_of(element: Shape, length: int, name: str) -> Shape:
    size = element.size * length
    return Shape(ARRAY, name, size, element.align, (("", 0, element),), element.is_const)


def fits(needed: Shape, given: Shape) -> bool:
    """Does memory that holds a `given` mean the same when it is read as a `needed`?"""
    kinds = {needed.kind, given.kind}
    if needed.size != given.size:
        return False
    if kinds == {POINTER}:
        return can_point_to(needed.inner, given.inner)
    if kinds == {ARRAY}:
        return fits(needed.inner, given.inner)
    if kinds == {FUNCTION}:
        pairs = zip(needed.parts, given.parts, strict=False)
        return len(needed.parts) == len(given.parts) and all(fits(a[2], b[2]) for a, b in pairs)
    if kinds == {STRUCT}:
        members = {(name, offset): shape for name, offset, shape in given.parts}
        return all(
            (name, offset) in members and fits(shape, members[name, offset])
            for name, offset, shape in needed.members()
        )
    if needed.kind == POINTER:
        return given.kind in (SIGNED, UNSIGNED)  # NumPy holds addresses as integers.
    if kinds & {CHAR, SIGNLESS}:
        return kinds <= {CHAR, SIGNLESS, SIGNED, UNSIGNED}
    return len(kinds) == 1


def can_point_to(needed: Shape, given: Shape) -> bool:
    """As in C, a pointer to void converts to and from any other."""
    return VOID in (needed.kind, given.kind) or fits(needed, given)
