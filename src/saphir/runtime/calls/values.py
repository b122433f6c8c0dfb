"""Converts between Python objects and native values, with every check."""

from __future__ import annotations

import ctypes
from _operator import index

from saphir.runtime.calls import foreign, pointers, shapes
from saphir.runtime.calls.pointers import mismatch
from saphir.runtime.calls.shapes import Shape

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_LONGEST_SHOWN = 256  # In bits. Python refuses to print a huge integer.


def to_number(shape: Shape, value: Any, where: str) -> int | float:
    if shape.kind == shapes.FLOAT:
        return _to_float(value, where)
    if shape.size == 1 and isinstance(value, bytes) and len(value) == 1:
        value = int.from_bytes(value, signed=shape.signedness() != shapes.UNSIGNED)
    elif getattr(getattr(value, "dtype", None), "kind", "") == "b" and not value.shape:
        value = bool(value)  # NumPy's booleans do not count as integers.
    try:
        number = index(value)
    except TypeError:
        raise mismatch(where, "an integer", type(value).__name__) from None
    low, high = shape.bounds()
    if not low <= number <= high:
        bits = number.bit_length()
        got = str(number) if bits <= _LONGEST_SHOWN else f"one of {bits} bits"
        raise mismatch(where, f"an integer from {low} to {high}", got, OverflowError)
    is_wrapped = shape.kind == shapes.SIGNLESS and number >= -low
    return number + 2 * low if is_wrapped else number


def _to_float(value: Any, where: str) -> float:
    try:
        return ctypes.c_double(value).value  # Unlike `float`, this does not parse strings.
    except TypeError:
        raise mismatch(where, "a real number", type(value).__name__) from None
    except OverflowError:
        raise mismatch(
            where, "a number that fits a double", "a larger one", OverflowError
        ) from None


def store(shape: Shape, value: Any, address: int, where: str, held: list[object]) -> None:
    """Write a value. What its pointers point to is added to `held`."""
    if shape.kind in shapes.NUMBERS:
        foreign.number_type(shape).from_address(address).value = to_number(shape, value, where)
    elif shape.kind == shapes.POINTER:
        target = 0 if value is None else pointers.data_address(shape.inner, value, where, held)
        ctypes.c_void_p.from_address(address).value = target
    elif shape.kind == shapes.OPAQUE:
        raise TypeError(f"{where} has a type that Python cannot make")
    elif isinstance(value, (tuple, list, dict)):
        _store_parts(shape, value, address, where, held)
    elif shape.kind == shapes.ARRAY and shape.inner.kind == shapes.CHAR and type(value) is bytes:
        if len(value) > shape.size:
            raise mismatch(where, f"at most {shape.size} bytes", str(len(value)), ValueError)
        ctypes.memmove(address, value.ljust(shape.size, b"\0"), shape.size)
    else:
        ctypes.memmove(address, _contents(shape, value, where), shape.size)


def _store_parts(shape: Shape, value: Any, address: int, where: str, held: list[object]) -> None:
    """The memory is zeros to begin with, so a dictionary may leave members out."""
    if shape.kind == shapes.ARRAY:
        parts = [(str(n), n * shape.inner.size, shape.inner) for n in range(shape.length)]
    else:
        parts = shape.members() if isinstance(value, dict) else list(shape.parts)
    names = [name for name, _, _ in parts]
    if not isinstance(value, dict):
        if len(value) != len(parts):
            raise mismatch(where, f"{len(parts)} items", str(len(value)), ValueError)
        value = dict(zip(names, value, strict=True))
    for name in value.keys() - names:
        raise mismatch(where, f"members among {names}", repr(name), ValueError)
    for name, offset, part in parts:
        if name in value:
            store(part, value[name], address + offset, f"{where}, item {name},", held)


def _contents(shape: Shape, value: Any, where: str) -> bytes:
    """Return the bytes of a record or array that has just this shape."""
    needs = f"a tuple, or a record of {foreign.describe(shape)}"
    try:
        view = memoryview(value)
    except (TypeError, ValueError):
        raise mismatch(where, needs, type(value).__name__) from None
    is_ctypes = isinstance(value, foreign.CTYPES_DATA)
    given = foreign.from_ctypes(type(value)) if is_ctypes else pointers.item_shape(value, view)
    is_untyped = shape.kind == shapes.STRUCT and not shape.parts
    if not is_untyped and not shapes.fits(shape.innermost()[0], given.innermost()[0]):
        raise mismatch(where, needs, f"{type(value).__name__} of {foreign.describe(given)}")
    if view.nbytes != shape.size:
        raise mismatch(where, f"{shape.size} bytes", str(view.nbytes), ValueError)
    return view.tobytes()


def new_memory(shape: Shape) -> tuple[object, int]:
    """Return an object that owns zeroed memory for a value, and the aligned address in it."""
    memory = ctypes.create_string_buffer(shape.size + shape.align)
    address = ctypes.addressof(memory)
    return memory, address + -address % shape.align


def load(shape: Shape, address: int, owner: object) -> Any:
    """Read a value. An array or a structure is a view, which keeps `owner` alive."""
    if shape.kind in shapes.NUMBERS:
        return foreign.number_type(shape).from_address(address).value
    if shape.kind == shapes.POINTER:
        return from_pointer(shape, ctypes.c_void_p.from_address(address).value or 0, owner)
    if shape.kind == shapes.RESULTS:
        return tuple([load(part, address + offset, owner) for _, offset, part in shape.parts])
    import numpy

    memory: Any = (ctypes.c_char * shape.size).from_address(address)
    memory._owner = owner
    element, lengths = shape.innermost()
    buffer = memoryview(memory).toreadonly() if shape.is_const else memory
    array = numpy.ndarray(lengths, foreign.to_dtype(element), buffer)
    return array if lengths else array[()]


def load_copy(shape: Shape, address: int) -> Any:
    memory, start = new_memory(shape)
    ctypes.memmove(start, address, shape.size)
    return load(shape, start, memory)


def from_pointer(shape: Shape, address: int, owner: object) -> Any:
    """Return a ctypes pointer that keeps `owner` alive, or None."""
    if not address:
        return None
    pointer = foreign.to_ctypes(shape).from_buffer_copy(address.to_bytes(8, "little"))
    pointer._owner = owner
    return pointer
