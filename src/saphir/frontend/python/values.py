"""Python values as the translator holds them: a type, and an IR value for each of its parts."""

from __future__ import annotations

import sys

from saphir.frontend.python.typeof import PYTHON_NUMBERS, class_of, from_dtype, is_tuple
from saphir.frontend.python.types import (
    BOOL,
    INT,
    UNBOUND,
    Number,
    Record,
    Static,
    Type,
)
from saphir.ir import floats, ops
from saphir.ir.graph import Value, const
from saphir.ir.types import I64

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

LOWEST = -(1 << 63)
HIGHEST = (1 << 63) - 1
UNKNOWN: Any = object()


class Val:
    """It never changes. Containers keep what changes in memory."""

    __slots__ = ("parts", "type")

    def __init__(self, type: Type, parts: Sequence[Value] = ()) -> None:
        self.type = type
        self.parts = tuple(parts)

    @property
    def value(self) -> Value:
        """The only part of a real number."""
        (part,) = self.parts
        return part

    @property
    def number(self) -> Number:
        assert isinstance(self.type, Number), self.type
        return self.type

    @property
    def info(self) -> Any:
        assert isinstance(self.type, Record), self.type
        return self.type.info

    def items(self) -> list[Val]:
        """Take a record apart."""
        type = self.type
        assert isinstance(type, Record), type
        starts, parts = type.starts, self.parts
        return [Val(item, parts[starts[n] : starts[n + 1]]) for n, item in enumerate(type.items)]

    def __repr__(self) -> str:
        return f"{self.type}{list(self.parts)}"


def static(value: Any) -> Val:
    return Val(Static(value))


NOTHING = static(None)
UNSET = Val(UNBOUND)


def record(kind: str, items: Iterable[Val], info: Any = None) -> Val:
    items = list(items)
    type = Record(kind, tuple([item.type for item in items]), info)
    return Val(type, [part for item in items for part in item.parts])


def make_tuple(items: Iterable[Val]) -> Val:
    return record("tuple", items)


def integer(value: Value) -> Val:
    return Val(INT, (value,))


def boolean(value: Value) -> Val:
    return Val(BOOL, (value,))


def word(number: int) -> Value:
    return const(I64, number)


def number_constant(type: Number, value: Any) -> Val:
    part = type.parts[0]
    if not part.is_float:
        return Val(type, (const(part, int(value)),))
    halves = (value.real, value.imag) if type.kind == "c" else (value,)
    return Val(type, [const(part, floats.from_float(part, float(half))) for half in halves])


def constant(value: Any) -> Val:
    """Return an object that is known while compiling. An integer of over 64 bits is static."""
    cls = type(value)
    if cls is Val:
        assert isinstance(value, Val)
        return value
    if cls in PYTHON_NUMBERS and (cls is not int or LOWEST <= value <= HIGHEST):
        return number_constant(PYTHON_NUMBERS[cls], value)
    if is_tuple(value):
        return record("tuple", map(constant, value), None if cls is tuple else cls)
    if cls is slice or cls is range:
        return record(cls.__name__, map(constant, (value.start, value.stop, value.step)))
    if cls.__module__ == "numpy" and any(base.__name__ == "generic" for base in cls.__mro__):
        return number_constant(from_dtype(value.dtype), value)
    return static(value)


def known(val: Val) -> Any:
    """Return the object that a value is certain to be, or else `UNKNOWN`."""
    type = val.type
    if isinstance(type, Static):
        return type.value
    if any(part.op is not ops.CONST for part in val.parts):
        return UNKNOWN
    if isinstance(type, Number):
        part = type.parts[0]
        if part.is_float:
            halves = [floats.to_float(part, half.aux) for half in val.parts]
            return class_of(type)(complex(*halves) if type.kind == "c" else halves[0])
        return class_of(type)(part.signed(val.value.aux) if type.kind == "i" else val.value.aux)
    if type.family == "tuple":
        items = tuple([known(item) for item in val.items()])
        return UNKNOWN if any(item is UNKNOWN for item in items) else items
    return UNKNOWN


def is_enum(value: object) -> bool:
    return "enum" in sys.modules and isinstance(value, sys.modules["enum"].Enum)


def as_number(val: Val) -> Val:
    """Where a number is needed, a member of an `IntEnum` is its value."""
    member: Any = val.type.value if isinstance(val.type, Static) else None
    is_plain = is_enum(member) and isinstance(member, sys.modules["enum"].IntEnum)
    return constant(member.value) if is_plain else val


def text(*pieces: str | Val | Value) -> Val:
    """Return a string that CPython puts together, should it ever need it."""
    template, items = "", []
    for piece in pieces:
        if isinstance(piece, str):
            template += piece.replace("{", "{{").replace("}", "}}")
        else:
            template += "{}"
            items.append(piece if isinstance(piece, Val) else integer(piece))
    return record("text", items, template) if items else static(template.format())
