"""Converts values to and from their parts, in Python. A part is an `int` or a `float` here.

A new class of type needs an entry in `BOXERS` and `UNBOXERS`. Calls that involve it then work, and
go through Python until native/ learns it too.
"""

from __future__ import annotations

import ctypes
from ctypes import c_int, c_int64, c_void_p, py_object
from struct import Struct

import numpy

from saphir.frontend.python import types as py
from saphir.frontend.python.translation import ALLOCATE, WORD
from saphir.frontend.python.typeof import type_of
from saphir.frontend.python.types import Array, Number, Object, Record, Static, Type, Union
from saphir.ir import types as ir
from saphir.runtime.calls import cpython
from saphir.runtime.jit import layout, symbols
from saphir.runtime.jit.layout import Block

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from saphir.runtime.jit.states import State

    Parts = Sequence[Any]
    Boxed = dict[int, Any]

# For each type of part: ctypes' name, and the `struct` format of its word.
PART_FORMATS: dict[ir.Type, tuple[Any, str]] = {
    ir.I1: (ctypes.c_bool, "b7x"),
    ir.I8: (ctypes.c_int8, "b7x"),
    ir.I16: (ctypes.c_int16, "h6x"),
    ir.I32: (ctypes.c_int32, "i4x"),
    ir.I64: (ctypes.c_int64, "q"),
    ir.PTR: (ctypes.c_int64, "q"),
    ir.F32: (ctypes.c_float, "f4x"),
    ir.F64: (ctypes.c_double, "d"),
}

_PYTHON_NUMBERS: dict[str, Any] = {"b": bool, "i": int, "u": int, "f": float, "c": complex}

_new_array = symbols.api(
    "PyArray_NewFromDescr",
    py_object,
    *(py_object, py_object, c_int, c_void_p, c_void_p, c_void_p, c_int, c_void_p),
)
_set_base = symbols.api("PyArray_SetBaseObject", c_int, py_object, py_object)
_new_reference = symbols.keep_for_ever
_routines: dict[str, Any] = {}
_formats: dict[tuple[ir.Type, ...], Struct] = {}


def routine(name: str, result: Any, *parameters: Any) -> Any:
    """Return a support routine, which is compiled only now."""
    if name not in _routines:
        _routines[name] = symbols.api(name, result, *parameters)
    return _routines[name]


def words_of(type: Type) -> Struct:
    """Return the format of a value in memory."""
    if type.parts not in _formats:
        _formats[type.parts] = Struct("<" + "".join([PART_FORMATS[p][1] for p in type.parts]))
    return _formats[type.parts]


def load(type: Type, address: int) -> Any:
    words = words_of(type)
    return box(type, words.unpack(ctypes.string_at(address, words.size)))


def data_address(array: Any) -> int:
    return c_int64.from_address(id(array) + cpython.ARRAY_DATA).value


def dtype_of(number: Number) -> Any:
    return numpy.dtype(number.dtype.name)


def box(type: Type, parts: Parts, boxed: Boxed | None = None) -> Any:
    """`boxed` has the containers made so far by their owner, so that each becomes one object."""
    return BOXERS[type.__class__](type, parts, {} if boxed is None else boxed)


def _box_number(type: Number, parts: Parts, boxed: Boxed) -> Any:
    value = parts[0]
    if type.kind == "c":
        value = complex(*parts)
    elif type.kind == "b":
        value = bool(value & 1)
    elif type.kind == "u":
        value &= type.parts[0].mask
    return value if type.weak else getattr(numpy, type.name)(value)


def _box_array(type: Array, parts: Parts, boxed: Boxed) -> Any:
    owner, data, *axes = parts
    block = Block.from_address(owner)
    base = _box_object(
        type, [block.object or routine(layout.EXPORT, c_int64, c_int64)(owner)], boxed
    )
    dtype = dtype_of(type.dtype)
    if (
        isinstance(base, numpy.ndarray)
        and [data_address(base), *base.shape, *base.strides] == [data, *axes]
        and (base.dtype, base.flags.writeable) == (dtype, type.writable)
    ):
        return base
    shape = (c_int64 * len(axes))(*axes)
    strides = ctypes.addressof(shape) + WORD * type.ndim
    flags = cpython.ARRAY_WRITEABLE * type.writable
    _new_reference(dtype)  # NumPy takes over this reference, and the next.
    array = _new_array(numpy.ndarray, dtype, type.ndim, shape, strides, data, flags, None)
    _new_reference(base)
    _set_base(array, base)
    return array


def _box_record(type: Record, parts: Parts, boxed: Boxed) -> Any:
    starts = type.starts
    items = [
        box(item, parts[starts[n] : starts[n + 1]], boxed) for n, item in enumerate(type.items)
    ]
    if type.kind == "text":
        return type.info.format(*items)
    if type.kind == "tuple":
        return tuple.__new__(type.info or tuple, items)
    return {"range": range, "slice": slice}[type.kind](*items)


def _box_union(type: Union, parts: Parts, boxed: Boxed) -> Any:
    member, start = type.members[parts[0]], type.starts[parts[0]]
    return box(member, parts[start : start + len(member.parts)], boxed)


def _box_object(type: Type, parts: Parts, boxed: Boxed) -> Any:
    return ctypes.cast(parts[0], py_object).value


BOXERS: dict[type, Callable[[Any, Parts, Boxed], Any]] = {
    Number: _box_number,
    Static: lambda type, parts, boxed: type.value,
    Array: _box_array,
    Record: _box_record,
    Union: _box_union,
    Object: _box_object,
}


class Unboxer:
    """Collects the `parts` of a call's arguments. It must live for as long as they are in use."""

    __slots__ = ("_held", "boxed", "containers", "parts", "state")

    def __init__(self, state: State) -> None:
        self.state = state
        self.parts: list[Any] = []
        self.boxed: Boxed = {}
        self.containers: dict[int, tuple[Any, int]] = {}  # By `id`: the type, and the owner.
        self._held: list[object] = []

    def add(self, type: Type, value: Any) -> None:
        UNBOXERS[type.__class__](self, type, value)

    def allocate(self, size: int) -> int:
        """Return a block that the call will free."""
        allocate = routine(ALLOCATE, c_int64, c_int64, c_int64, c_int)
        block: int = allocate(self.state.address, size, 0)
        if not block:
            raise MemoryError
        return block

    def owned(self, type: Array, array: Any) -> tuple[int, Any]:
        """Return an owner, and an array that fits `type`."""
        block = Block(count=layout.BORROWED, object=id(array))
        self._held.append((block, array))
        return ctypes.addressof(block), array


class AnswerUnboxer(Unboxer):
    """For the answer of a host call, which must be made to fit, and outlives the request."""

    __slots__ = ()

    def owned(self, type: Array, array: Any) -> tuple[int, Any]:
        needs: Any = ["A", *"W" * type.writable, *type.order.strip("A")]
        array = numpy.require(array, dtype_of(type.dtype), needs)
        if array.ndim != type.ndim:
            raise TypeError(f"expected an array of {type.ndim} dimensions, got {array.ndim}")
        owner = self.allocate(0)
        _new_reference(array)
        Block.from_address(owner).object = id(array)
        return owner, array


def _unbox_number(out: Unboxer, type: Number, value: Any) -> None:
    value = _PYTHON_NUMBERS[type.kind](value)
    if type.kind == "c":
        out.parts += value.real, value.imag
        return
    if type.kind == "u":
        value -= (value >> (8 * type.size - 1)) << (8 * type.size)
    elif type is py.INT and not -(1 << 63) <= value < 1 << 63:
        raise OverflowError("Python int too large: compiled code has integers of 64 bits")
    out.parts.append(value)


def _unbox_array(out: Unboxer, type: Array, value: Any) -> None:
    owner, array = out.owned(type, value)
    out.parts += owner, data_address(array), *array.shape, *array.strides


def _unbox_record(out: Unboxer, type: Record, value: Any) -> None:
    items = value if type.kind == "tuple" else (value.start, value.stop, value.step)
    for item_type, item in zip(type.items, items, strict=True):
        out.add(item_type, item)


def _unbox_union(out: Unboxer, type: Union, value: Any) -> None:
    actual = type_of(value)
    fits = [n for n, member in enumerate(type.members) if member.widened(actual) is not None]
    if not fits:
        raise TypeError(f"expected {type}, got {actual}")
    outer, parts = out.parts, [fits[0]] + [0] * (len(type.parts) - 1)
    for index, (member, start) in enumerate(zip(type.members, type.starts, strict=True)):
        out.parts = []
        if index == fits[0]:
            out.add(member, value)
        elif (
            isinstance(member, Number)
            and isinstance(actual, Number)
            and py.KINDS[actual.kind] <= py.KINDS[member.kind]
        ):
            out.add(member, _promoted(value, actual, member))
        parts[start : start + len(out.parts)] = out.parts
    out.parts = outer + parts


def _promoted(value: Any, source: Number, to: Number) -> Any:
    """Return what a union keeps in the parts of another of its numbers, as `unions.cast` would."""
    with numpy.errstate(all="ignore"):
        exact = float(value) if source is py.INT and to.kind in "fc" else value
        return numpy.asarray(exact).astype(dtype_of(to))[()]


UNBOXERS: dict[type, Callable[[Unboxer, Any, Any], None]] = {
    Number: _unbox_number,
    Static: lambda out, type, value: None,
    Array: _unbox_array,
    Record: _unbox_record,
    Union: _unbox_union,
    Object: lambda out, type, value: out.parts.append(id(value)),
}
