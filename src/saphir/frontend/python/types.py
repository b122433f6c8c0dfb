"""What is known about a Python value before it runs. Compare types with `==`.

At run time a value is a flat row of IR values, its parts. In memory each part takes a word of
eight bytes, and sits in the low end of it.
"""

from __future__ import annotations

from saphir.ir import types as ir

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any


class Type:
    """`owners` lists the parts that point to a counted block of memory, or are null.

    `family` names the library's table of its methods. A `single_use` value holds an iterator.
    """

    __slots__ = ("_hash", "_key", "family", "owners", "parts", "single_use")

    def __init__(
        self, key: object, parts: tuple[ir.Type, ...] = (), owners: tuple[int, ...] = ()
    ) -> None:
        self._key = key
        self._hash = hash(key)
        self.parts = parts
        self.owners = owners
        self.family = ""
        self.single_use = False

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Type) and self._key == other._key)

    def __hash__(self) -> int:
        return self._hash

    def __repr__(self) -> str:
        return str(self._key)

    def alternatives(self) -> tuple[Type, ...]:
        return (self,)

    def widened(self, other: Type) -> Type | None:
        """Return a type of this same class that covers both, if there is one."""
        return self if self == other else None


class Number(Type):
    """One of Python's four kinds of number, which are `weak`, or one of NumPy's scalar types.

    `kind` is NumPy's letter: b, u, i, f or c. A complex number has two parts. `dtype` is the NumPy
    type that has the same parts. Each exists once.
    """

    __slots__ = ("dtype", "kind", "name", "rank", "size", "weak")

    def __init__(self, name: str, kind: str, part: ir.Type, dtype: Number | None = None) -> None:
        super().__init__(name, (part, part) if kind == "c" else (part,))
        self.family = "number"
        self.name = name
        self.kind = kind
        self.size = part.size * len(self.parts)
        self.weak = dtype is not None
        self.dtype: Number = dtype or self
        self.rank = len(NUMBERS)
        NUMBERS[name] = self

    def __reduce__(self) -> tuple[Any, ...]:
        return number_named, (self.name,)


NUMBERS: dict[str, Number] = {}
KINDS = {"b": 0, "u": 1, "i": 1, "f": 2, "c": 3}  # A number promotes to its own kind, or a later.

BOOL_ = Number("bool_", "b", ir.I1)
INT8 = Number("int8", "i", ir.I8)
UINT8 = Number("uint8", "u", ir.I8)
INT16 = Number("int16", "i", ir.I16)
UINT16 = Number("uint16", "u", ir.I16)
INT32 = Number("int32", "i", ir.I32)
UINT32 = Number("uint32", "u", ir.I32)
INT64 = Number("int64", "i", ir.I64)
UINT64 = Number("uint64", "u", ir.I64)
FLOAT32 = Number("float32", "f", ir.F32)
FLOAT64 = Number("float64", "f", ir.F64)
COMPLEX64 = Number("complex64", "c", ir.F32)
COMPLEX128 = Number("complex128", "c", ir.F64)
BOOL = Number("bool", "b", ir.I1, BOOL_)
INT = Number("int", "i", ir.I64, INT64)
FLOAT = Number("float", "f", ir.F64, FLOAT64)
COMPLEX = Number("complex", "c", ir.F64, COMPLEX128)

# By NumPy's kind and size in bytes.
DTYPES = {(n.kind, n.size): n for n in NUMBERS.values() if not n.weak}
WEAK = {n.dtype: n for n in NUMBERS.values() if n.weak}  # Python's number for a dtype.


def number_named(name: str) -> Number:
    return NUMBERS[name]


class Static(Type):
    """A value that is known in full, and has no parts: None, a string, a module, a function."""

    __slots__ = ("value",)

    def __init__(self, value: Any) -> None:
        by_value = type(value) in (str, bytes, int, frozenset)
        super().__init__((type(value), value if by_value else id(value)))
        self.family = type(value).__name__
        self.value = value

    def __reduce__(self) -> tuple[Any, ...]:
        return Static, (self.value,)

    def __repr__(self) -> str:
        name = getattr(self.value, "__name__", None)
        return name if isinstance(name, str) else repr(self.value)


class Array(Type):
    """The parts are its owner, the address of its first element, its shape and its strides.

    `order` is "C" or "F" if it is known to be contiguous in that order, and otherwise "A".
    Strides are in bytes.
    """

    __slots__ = ("dtype", "ndim", "order", "writable")

    def __init__(self, dtype: Number, ndim: int, order: str = "C", writable: bool = True) -> None:
        order = "C" if ndim == 0 or (ndim == 1 and order == "F") else order
        parts = (ir.PTR, ir.PTR) + (ir.I64,) * (2 * ndim)
        super().__init__(("array", dtype, ndim, order, writable), parts, (0,))
        self.family = "ndarray"
        self.dtype = dtype
        self.ndim = ndim
        self.order = order
        self.writable = writable

    def widened(self, other: Type) -> Type | None:
        if not isinstance(other, Array) or self._sort() != other._sort():
            return None
        return (
            self if self.order == other.order else Array(self.dtype, self.ndim, "A", self.writable)
        )

    def _sort(self) -> tuple[object, ...]:
        return self.dtype, self.ndim, self.writable

    def __reduce__(self) -> tuple[Any, ...]:
        return Array, (self.dtype, self.ndim, self.order, self.writable)

    def __repr__(self) -> str:
        axes = [":"] * self.ndim
        if axes and self.order != "A":
            axes[-1 if self.order == "C" else 0] = "::1"
        return f"{'' if self.writable else 'readonly '}{self.dtype}[{', '.join(axes)}]"


class Record(Type):
    """A fixed row of values, whose parts follow one another. `info` is a hashable constant.

    These kinds can cross into CPython. The others, such as iterators, stay in compiled code.

    "tuple"    `info` is None, or the class of a named tuple.
    "range"    Start, stop and step.
    "slice"    Start, stop and step.
    "text"     A string made at run time. `info` is a template for `str.format` of the items.
    """

    __slots__ = ("info", "items", "kind", "starts")

    def __init__(self, kind: str, items: tuple[Type, ...], info: Any = None) -> None:
        parts: list[ir.Type] = []
        owners: list[int] = []
        self.starts = [0]  # Of each item's parts, and then their end.
        for item in items:
            owners += [len(parts) + index for index in item.owners]
            parts += item.parts
            self.starts.append(len(parts))
        super().__init__((kind, items, info), tuple(parts), tuple(owners))
        self.family = self.kind = kind
        self.single_use = kind == "iterator" or any(item.single_use for item in items)
        self.items = items
        self.info = info

    def widened(self, other: Type) -> Type | None:
        if self == other:
            return self
        if not isinstance(other, Record) or (self.kind, self.info) != (other.kind, other.info):
            return None
        # The items of an array expression decide its type, so they cannot vary.
        if len(self.items) != len(other.items) or self.kind == "expression":
            return None
        return Record(self.kind, tuple(map(join, self.items, other.items)), self.info)

    def __reduce__(self) -> tuple[Any, ...]:
        return Record, (self.kind, self.items, self.info)

    def __repr__(self) -> str:
        if self.kind == "tuple":
            return f"tuple[{', '.join(map(repr, self.items))}]"
        return "str" if self.kind == "text" else self.kind


class Object(Type):
    """A CPython object of class `cls`, such as a random generator, that the caller keeps alive."""

    __slots__ = ("cls",)

    def __init__(self, cls: type) -> None:
        super().__init__(("object", cls), (ir.PTR,))
        self.family = cls.__name__
        self.cls = cls

    def __reduce__(self) -> tuple[Any, ...]:
        return Object, (self.cls,)

    def __repr__(self) -> str:
        return self.cls.__name__


class Container(Type):
    """A "list", "dict" or "set". Its one part is its owner: see `translation.py` for the rest.

    `item` is None if it stays empty. That of a dict or set is a tuple: is it live, key, value.
    `sites` stand for the places where it may have been made.
    """

    __slots__ = ("item", "sites")

    def __init__(self, family: str, item: Type | None, sites: frozenset[int] = frozenset()) -> None:
        super().__init__((family, item, sites), (ir.PTR,), (0,))
        self.family = family
        self.item = item
        self.sites = sites

    def widened(self, other: Type) -> Type | None:
        if not isinstance(other, Container) or other.family != self.family:
            return None
        item = join(self.item, other.item) if self.item and other.item else self.item or other.item
        return Container(self.family, item, self.sites | other.sites)

    def __reduce__(self) -> tuple[Any, ...]:
        return Container, (self.family, self.item, self.sites)

    def __repr__(self) -> str:
        shown = [self.item] if self.item else []
        if isinstance(self.item, Record) and self.family != "list":
            shown = list(self.item.items[1 : 3 if self.family == "dict" else 2])
        return f"{self.family}[{', '.join(map(repr, shown))}]"


class Union(Type):
    """One of several types. Part 0 is an i32, the index of the one that it is now.

    `starts` gives the first part of each alternative. `float` and `float64` share theirs, as do
    the other numbers with one `dtype`. While it is a number, the parts of each number that this
    one promotes to also hold its value, so that arithmetic seldom needs to ask which it is.
    """

    __slots__ = ("members", "starts")

    def __init__(self, members: tuple[Type, ...]) -> None:
        parts: list[ir.Type] = [ir.I32]
        owners: list[int] = []
        placed: dict[Type, int] = {}
        self.starts: list[int] = []
        for member in members:
            key = member.dtype if isinstance(member, Number) else member
            if key not in placed:
                placed[key] = len(parts)
                owners += [len(parts) + index for index in member.owners]
                parts += member.parts
            self.starts.append(placed[key])
        super().__init__(("union", members), tuple(parts), tuple(owners))
        self.single_use = any(member.single_use for member in members)
        self.members = members

    def alternatives(self) -> tuple[Type, ...]:
        return self.members

    def __reduce__(self) -> tuple[Any, ...]:
        return Union, (self.members,)

    def __repr__(self) -> str:
        return " | ".join(map(repr, self.members))


NONE = Static(None)
ELLIPSIS = Static(...)
MOST_ALTERNATIVES = 16  # Of a variable, or of the items of a container.
UNBOUND = Type("unbound")  # What a variable holds before it is assigned.


def join(first: Type, second: Type) -> Type:
    """Return the narrowest type that covers both. It equals `first` if that covers `second`."""
    return first if first == second else union([*first.alternatives(), *second.alternatives()])


def union(types: Iterable[Type]) -> Type:
    """Return the type that covers all these, none of which is a union."""
    members: list[Type] = []
    for type in types:
        for index, member in enumerate(members):
            both = member.widened(type)
            if both is not None:
                members[index] = both
                break
        else:
            members.append(type)
    members.sort(key=lambda member: member.rank if isinstance(member, Number) else len(NUMBERS))
    return members[0] if len(members) == 1 else Union(tuple(members))
