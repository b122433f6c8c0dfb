"""What stubs know about the objects of CPython and NumPy, and the C API that we call."""

from __future__ import annotations

import ctypes
import sys
from ctypes import c_char_p, c_int, c_void_p, py_object

from saphir.support.diagnostics import CompileError
from saphir.systems import host

# Offsets in objects. The header is larger in some builds, so the sizes come from this one.
_HEADER = object.__basicsize__
OBJECT_TYPE = _HEADER - 8
TUPLE_ITEMS = tuple.__basicsize__
LIST_ITEMS = _HEADER + 8
BYTES_DATA = bytes.__basicsize__ - 1

# `PyArrayObject`, whose layout and flags are the same in NumPy 1 and 2.
ARRAY_DATA = _HEADER
ARRAY_DTYPE = _HEADER + 40
ARRAY_FLAGS = _HEADER + 48
ARRAY_C_CONTIGUOUS = 0x1
ARRAY_WRITEABLE = 0x400

# `Py_buffer`, and the flags of a request for one.
BUFFER_SIZE = 80
BUFFER_OWNER = 8
BUFFER_FORMAT = 40
BUFFER_WRITABLE = 0x1
BUFFER_TYPED_AND_CONTIGUOUS = 0x3C

# A stub's `self` is a tuple. These come first, and then an `Expectation` for each parameter.
STATE_TARGET = 0  # The function's address, as eight bytes.
STATE_FALLBACK = 1  # Called with the arguments that the stub declines.
STATE_OWNED = 2  # What must live as long as the function.
STATE_EXPECTATIONS = 3

# What a pointer parameter has passed before, so that the stub can pass its like unaided.
Expectation = list[object]
EXPECTED_ARRAY_TYPE, EXPECTED_DTYPE, EXPECTED_EXPORTER, EXPECTED_FORMAT = range(4)

# The start of the symbols that stubs import. No identifier of C has a dot.
PREFIX = "python."

_FASTCALL_WITH_KEYWORDS = 0x82


class Address(int):
    """A pointer that has been checked already. Users never hold one."""

    __slots__ = ()


def check_python() -> None:
    """Stubs read objects directly, and rely on the GIL while they do."""
    if sys.implementation.name != "cpython" or "free-threading" in sys.version:
        raise CompileError("calling compiled code needs CPython, in a build that has the GIL")


_new_function = ctypes.PYFUNCTYPE(py_object, c_char_p, py_object, c_void_p)
_get_buffer = ctypes.PYFUNCTYPE(c_int, py_object, c_void_p, c_int)
_release_buffer = ctypes.PYFUNCTYPE(None, c_void_p)
_Buffer = c_void_p * (BUFFER_SIZE // 8)

_api = {
    name: prototype((name, ctypes.pythonapi))
    for name, prototype in (
        ("PyCFunction_NewEx", _new_function),
        ("PyObject_GetBuffer", _get_buffer),
        ("PyBuffer_Release", _release_buffer),
    )
}


def api_address(name: str) -> int:
    """A name in lower case is the C library's, whatever the user's code may define."""
    if name.islower():
        return host().find_standard(name)
    return ctypes.addressof(ctypes.c_char.in_dll(ctypes.pythonapi, name))


def make_builtin(
    name: str, stub: int, target: int, fallback: object, owner: object, expected: list[Expectation]
) -> object:
    """Return a built-in function that runs `stub`, which calls `target`."""
    # The `PyMethodDef` is in `bytes`, which the collector never clears ahead of the function.
    c_name = name.encode("utf-8", "replace")
    fields = (id(c_name) + BYTES_DATA, stub, _FASTCALL_WITH_KEYWORDS, 0)
    method = b"".join([field.to_bytes(8, "little") for field in fields])
    state = (target.to_bytes(8, "little"), fallback, (method, c_name, owner), *expected)
    return _api["PyCFunction_NewEx"](method, state, None)


def buffer_address(view: memoryview) -> int:
    """Return where a contiguous view starts. ctypes would refuse one that is read-only."""
    buffer = _Buffer()
    _api["PyObject_GetBuffer"](view, buffer, BUFFER_TYPED_AND_CONTIGUOUS)
    address: int = buffer[0] or 0
    _api["PyBuffer_Release"](buffer)
    return address
