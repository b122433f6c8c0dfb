"""Translates shapes to and from the types of the buffer protocol, NumPy, ctypes and cffi."""

from __future__ import annotations

import ctypes
import sys

from saphir.runtime.calls import shapes
from saphir.runtime.calls.shapes import ANYTHING, Shape, array_of, pointer_to

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

CTYPES_FUNCTION: Any = vars(ctypes)["_CFuncPtr"]
CTYPES_DATA: Any = ctypes.Array.__base__

# The letters of the `struct` module, which ctypes and NumPy share.
_KINDS = {
    **dict.fromkeys("bhilqn", shapes.SIGNED),
    **dict.fromkeys("BHILQN", shapes.UNSIGNED),
    **dict.fromkeys("efdg", shapes.FLOAT),
    "c": shapes.CHAR,
    "?": shapes.BOOL,
}
_NUMPY_NAMES = {shapes.SIGNED: "int", shapes.UNSIGNED: "uint", shapes.FLOAT: "float"}

_SIGNED = {1: ctypes.c_int8, 2: ctypes.c_int16, 4: ctypes.c_int32, 8: ctypes.c_int64}
_CTYPES: dict[str, dict[int, Any]] = {
    shapes.SIGNED: _SIGNED,
    shapes.SIGNLESS: _SIGNED,
    shapes.UNSIGNED: {
        1: ctypes.c_uint8,
        2: ctypes.c_uint16,
        4: ctypes.c_uint32,
        8: ctypes.c_uint64,
    },
    shapes.BOOL: {1: ctypes.c_bool},
    shapes.FLOAT: {4: ctypes.c_float, 8: ctypes.c_double, 16: ctypes.c_longdouble},
}

_CHAR = Shape(shapes.CHAR, "char", 1)

# ctypes never forgets a type that has been pointed to, so equal structures share one.
_structures: dict[tuple[Any, ...], Any] = {}


def describe(shape: Shape) -> str:
    """Name a type as a user of NumPy would."""
    if shape.kind in _NUMPY_NAMES:
        return f"{_NUMPY_NAMES[shape.kind]}{8 * shape.size}"
    if shape.kind == shapes.ARRAY:
        element, lengths = shape.innermost()
        return describe(element) + "".join([f"[{length}]" for length in lengths])
    if shape.kind == shapes.STRUCT:
        members = ", ".join([f"{name}: {describe(m)} at {at}" for name, at, m in shape.members()])
        return f"{{{members}}} in {shape.size} bytes"
    return shape.name.removeprefix("const ")


def _from_letter(letter: str, size: int, name: str) -> Shape:
    if letter in ("P", "z", "Z"):
        return pointer_to(_CHAR if letter == "z" else ANYTHING, name)
    return Shape(_KINDS.get(letter, shapes.OPAQUE), name, size)


def from_format(format: str, size: int) -> Shape:
    """Return the shape of a buffer's items, unless they are structures."""
    letter = format.lstrip("@=<")
    if letter[-1:] == "s" and letter[:-1].isdecimal():
        return array_of(_CHAR, size, f"S{size}")
    return _from_letter(letter, size, f"items of the format {format!r}")


def from_dtype(dtype: Any) -> Shape:
    if dtype.subdtype is not None:
        shape = from_dtype(dtype.subdtype[0])
        for length in reversed(dtype.subdtype[1]):
            shape = array_of(shape, length, str(dtype))
        return shape
    if dtype.names is not None:
        parts = [(n, dtype.fields[n][1], from_dtype(dtype.fields[n][0])) for n in dtype.names]
        return Shape(shapes.STRUCT, str(dtype), dtype.itemsize, 1, tuple(parts))
    if dtype.char == "S":
        return array_of(_CHAR, dtype.itemsize, str(dtype))
    return _from_letter(dtype.char if dtype.isnative else "", dtype.itemsize, str(dtype))


def to_dtype(shape: Shape) -> Any:
    import numpy

    if shape.kind == shapes.ARRAY:
        element, lengths = shape.innermost()
        return numpy.dtype((to_dtype(element), lengths))
    if shape.kind == shapes.STRUCT:
        members = shape.members()
        fields: Any = {
            "names": [name for name, _, _ in members],
            "offsets": [offset for _, offset, _ in members],
            "formats": [_member_dtype(member) for _, _, member in members],
            "itemsize": shape.size,
        }
        return numpy.dtype(fields)
    if shape.kind in shapes.NUMBERS:
        return numpy.dtype(number_type(shape))
    return numpy.dtype("uintp" if shape.kind == shapes.POINTER else f"V{shape.size}")


def _member_dtype(shape: Shape) -> Any:
    is_text = shape.kind == shapes.ARRAY and shape.inner.kind == shapes.CHAR
    return f"S{shape.size}" if is_text else to_dtype(shape)


def from_ctypes(type: Any, depth: int = 2) -> Shape:
    """Structures can point to themselves, so pointers are followed only `depth` times."""
    if type is None:
        return ANYTHING
    name, size = type.__name__, ctypes.sizeof(type)
    if hasattr(type, "_saphir_shape"):
        known: Shape = type._saphir_shape
        return known
    if issubclass(type, ctypes._Pointer):
        return pointer_to(from_ctypes(type._type_, depth - 1) if depth else ANYTHING, name)
    if issubclass(type, CTYPES_FUNCTION):
        return pointer_to(ANYTHING, name)
    if issubclass(type, ctypes.Array):
        return array_of(from_ctypes(type._type_, depth), int(type._length_), name)
    if issubclass(type, (ctypes.Structure, ctypes.Union)):
        fields = [f for base in type.__mro__ for f in vars(base).get("_fields_", ()) if len(f) == 2]
        parts = [(f, getattr(type, f).offset, from_ctypes(member, 0)) for f, member in fields]
        return Shape(shapes.STRUCT, name, size, 1, tuple(parts))
    is_native = getattr(type, "__ctype_le__", type).__name__ == name or not name.endswith("_be")
    return _from_letter(getattr(type, "_type_", "") if is_native else "", size, name)


def from_ctypes_function(function: Any) -> Shape:
    if function.argtypes is None:
        return ANYTHING
    types = [function.restype, *function.argtypes]
    if not all(t is None or (isinstance(t, type) and issubclass(t, CTYPES_DATA)) for t in types):
        return ANYTHING  # ctypes lets any converter stand for a type.
    return _function([from_ctypes(type) for type in types])


def _function(types: list[Shape]) -> Shape:
    name = f"{types[0].name} ({', '.join([type.name for type in types[1:]])})"
    return Shape(shapes.FUNCTION, name, 0, 1, tuple([("", 0, type) for type in types]))


def number_type(shape: Shape) -> Any:
    """Return the ctypes type whose `value` is this kind of number."""
    return _CTYPES[shape.signedness()][shape.size]


def to_ctypes(shape: Shape) -> Any:
    if shape.kind == shapes.VOID:
        return None
    if shape.kind == shapes.POINTER:
        target = shape.inner
        is_typed = target.size > 0 and target.kind != shapes.OPAQUE
        return ctypes.POINTER(to_ctypes(target)) if is_typed else ctypes.c_void_p
    if shape.kind == shapes.ARRAY:
        return to_ctypes(shape.inner) * shape.length
    if shape.kind == shapes.STRUCT:
        key = shape.flatten()
        return _structures.get(key) or _structures.setdefault(key, _structure(shape))
    if shape.kind == shapes.CHAR:
        return ctypes.c_char
    return number_type(shape) if shape.kind in shapes.NUMBERS else ctypes.c_uint8 * shape.size


def _structure(shape: Shape) -> Any:
    """Lay the members out naturally if that is right, since only then can ctypes pass it."""
    members = shape.members()
    fields = [(name, to_ctypes(member)) for name, _, member in members]
    namespace = {"_saphir_shape": shape, "_is_exact": False}
    base: Any = ctypes.Structure if any(at for _, at, _ in members[1:]) else ctypes.Union
    base = base if len(members) > 1 else ctypes.Structure
    natural: Any = type(shape.name, (base,), {**namespace, "_fields_": fields})
    if ctypes.sizeof(natural) == shape.size and all(
        getattr(natural, name).offset == offset for name, offset, _ in members
    ):
        natural._is_exact = (
            base is ctypes.Structure
            and ctypes.alignment(natural) == shape.align
            and all(_is_exact(member) for _, _, member in shape.parts)
        )
        return natural
    padded, end = [], 0
    for field, (_, offset, member) in zip(fields, members, strict=True):
        if offset >= end:
            padded += [("", ctypes.c_uint8 * (offset - end)), field]
            end = offset + member.size
    padded.append(("", ctypes.c_uint8 * (shape.size - end)))
    packed = {"_pack_": 1, "_layout_": "ms", "_fields_": padded}
    return type(shape.name, (ctypes.Structure,), namespace | packed)


def _is_exact(shape: Shape) -> bool:
    shape = shape.innermost()[0]
    if shape.kind == shapes.STRUCT:
        return bool(to_ctypes(shape)._is_exact)
    return shape.kind not in (shapes.OPAQUE, shapes.RESULTS)


def to_ctypes_function(shape: Shape) -> Any:
    types = [part for _, _, part in shape.parts]
    for type in types:
        if not _is_exact(type):
            raise TypeError(f"ctypes cannot pass '{type.name}' by value")
    return ctypes.CFUNCTYPE(*map(to_ctypes, types))


def cffi_pointer(value: object) -> tuple[int, Shape] | None:
    """Return the address in a cffi pointer or array, and what is there."""
    backend = sys.modules.get("_cffi_backend")
    if backend is None or not isinstance(value, backend.FFI.CData):
        return None
    type = backend.typeof(value)
    if type.kind not in ("pointer", "array", "function"):
        return None
    address = int(backend.cast(backend.new_primitive_type("uintptr_t"), value))
    if type.kind == "function":
        return address, _function([_from_cffi(backend, t, 1) for t in (type.result, *type.args)])
    return address, _from_cffi(backend, type.item, 1)


def _from_cffi(backend: Any, type: Any, depth: int) -> Shape:
    kind, name = type.kind, type.cname
    if kind == "void" or (kind in ("struct", "union") and type.fields is None):
        return ANYTHING
    if kind in ("pointer", "function"):
        follow = depth and kind == "pointer"
        return pointer_to(_from_cffi(backend, type.item, depth - 1) if follow else ANYTHING, name)
    if kind == "array":
        return array_of(_from_cffi(backend, type.item, depth), type.length or 0, name)
    size = backend.sizeof(type)
    if kind in ("struct", "union"):
        parts = [(n, field.offset, _from_cffi(backend, field.type, 0)) for n, field in type.fields]
        return Shape(shapes.STRUCT, name, size, 1, tuple(parts))
    if "complex" in name.lower():
        return Shape(shapes.OPAQUE, name, size)
    letter = {"char": "c", "_Bool": "?", "float": "f", "double": "d", "long double": "g"}.get(name)
    return _from_letter(letter or ("i" if int(backend.cast(type, -1)) < 0 else "I"), size, name)
