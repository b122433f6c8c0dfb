"""Calls between the interpreter and native code, through ctypes.

ctypes cannot describe unions, packed structures or 128-bit integers. So arguments are sorted into
registers here, by the System V rules for x86-64, and ctypes sees every function as one that takes
six integers, eight doubles and a block of stack. The back end has its own code for those rules:
a reference should not share the faults of what it checks.
"""

from __future__ import annotations

import ctypes
import platform
import struct
from collections.abc import Callable
from functools import cache
from typing import Any

from saphir.ir import semantics
from saphir.ir.interpreter import Host, RunError
from saphir.ir.interpreter.host import Pattern
from saphir.ir.types import F80, PTR, Aggregate, Signature, Type

# Where eight bytes of a value travel.
_INTEGER, _FLOAT, _PADDING, _X87 = "integer", "float", "padding", "x87"
_REGISTER_COUNTS = {_INTEGER: 6, _FLOAT: 8}
_REGISTER_TYPES: dict[str, Any] = {_INTEGER: ctypes.c_uint64, _FLOAT: ctypes.c_double}
_REGISTERS = [_REGISTER_TYPES[kind] for kind, n in _REGISTER_COUNTS.items() for _ in range(n)]
# An image of the arguments is those fourteen registers, eight bytes each, and then the stack.
_REGISTER_IMAGE = struct.Struct("<6Q8d")
_FIRST_OFFSETS = {_INTEGER: 0, _FLOAT: 48}


class _LongDouble(ctypes.c_longdouble):
    """ctypes hands back a subclass as it is, and does not round it to a Python float."""


def _classify(type: Type | Aggregate) -> list[str] | None:
    """Return the class of each eight bytes of a value, or None if it travels in memory."""
    fields = type.fields if isinstance(type, Aggregate) else ((0, type),)
    if isinstance(type, Aggregate) and type.size > 16:
        return None
    if any(field.is_vector for _, field in fields):
        raise RunError("the interpreter cannot pass vectors to or from native code")
    classes = [_PADDING] * -(-type.size // 8)
    if fields and all(field is F80 for _, field in fields):
        return [_X87, _PADDING]
    for offset, field in fields:
        if field is not F80 and offset % field.size:
            return None
        kind = _X87 if field is F80 else _FLOAT if field.is_float else _INTEGER
        for word in range(offset // 8, (offset + field.size + 7) // 8):
            if (
                kind == _INTEGER
                or classes[word] == _PADDING
                or (kind, classes[word]) == (_X87, _FLOAT)
            ):
                classes[word] = kind
    return None if _X87 in classes else classes


class _Layout:
    """Where a signature's arguments lie in the image, and which registers hold its results."""

    def __init__(self, signature: Signature) -> None:
        self.size = _REGISTER_IMAGE.size
        self._used = {_INTEGER: 0, _FLOAT: 0}
        # For each argument, the offset of each eight bytes. Padding has none.
        self.places: list[list[int | None]] = []
        self.params = list(signature.params)
        self.result_classes = [c for type in signature.results for c in _classify(type) or []]
        # An aggregate that comes back in registers, of whose address native code knows nothing.
        self.in_registers: Aggregate | None = None
        if signature.returned is not None:
            classes = _classify(signature.returned)
            if classes is None:
                self.params.insert(0, PTR)
            else:
                self.in_registers, self.result_classes = signature.returned, classes
        if len(self.result_classes) > 2:
            raise RunError("native code cannot return this many results")
        for param in self.params:
            self.places.append(self._in_registers(param) or self._on_stack(param))

    def _in_registers(self, type: Type | Aggregate) -> list[int | None]:
        classes = _classify(type)
        if classes is None or _X87 in classes:
            return []
        if any(self._used[c] + classes.count(c) > count for c, count in _REGISTER_COUNTS.items()):
            return []
        places: list[int | None] = []
        for kind in classes:
            if kind == _PADDING:
                places.append(None)
            else:
                places.append(_FIRST_OFFSETS[kind] + 8 * self._used[kind])
                self._used[kind] += 1
        return places

    def _on_stack(self, type: Type | Aggregate) -> list[int | None]:
        align = type.align if isinstance(type, Aggregate) else 16 if type.size > 8 else 8
        if align > 16:
            raise RunError("the interpreter cannot pass over-aligned values to or from native code")
        start = self.size + -self.size % align
        self.size = start + type.size + -type.size % 8
        return list(range(start, self.size, 8))

    def pack(self, args: list[Pattern]) -> bytearray:
        image = bytearray(self.size)
        for param, places, pattern in zip(self.params, self.places, args, strict=True):
            if isinstance(param, Aggregate):
                data = ctypes.string_at(pattern, param.size)
            else:
                data = semantics.to_bytes(param, pattern)
            for word, place in enumerate(places):
                if place is not None:
                    image[place : place + 8] = data[8 * word : 8 * word + 8].ljust(8, b"\0")
        return image

    def unpack(self, image: bytes) -> list[bytes]:
        return [
            b"".join(bytes(8) if place is None else image[place : place + 8] for place in places)
            for places in self.places
        ]


@cache
def _layout(signature: Signature) -> _Layout:
    return _Layout(signature)


@cache
def _structure(*members: Any) -> Any:
    fields = [(f"member{index}", member) for index, member in enumerate(members)]
    return type("Words", (ctypes.Structure,), {"_fields_": fields})


def _stack_block(image_size: int) -> Any:
    """Return a structure that is too large for registers, and covers the stack's part."""
    return _structure(ctypes.c_uint64 * max(5, (image_size - _REGISTER_IMAGE.size) // 8))


def _prototype(result: Any, layout: _Layout) -> Any:
    return ctypes.CFUNCTYPE(result, *_REGISTERS, _stack_block(layout.size), use_errno=True)


class NativeHost(Host):
    """Binds names to the first of `libraries` that has them."""

    def __init__(self, libraries: list[ctypes.CDLL]) -> None:
        if platform.machine() != "x86_64":
            raise RunError("the interpreter can call native code only on x86-64")
        self._libraries = libraries
        self._callbacks: list[object] = []
        # An exception cannot cross native frames. It waits here until they have returned.
        self._pending: BaseException | None = None
        # Python changes the real errno between calls, so the program has its own.
        self._errno = ctypes.c_int()
        self._errno_location = self.wrap(
            Signature((), (PTR,)), lambda _: [ctypes.addressof(self._errno)]
        )

    def find(self, name: str) -> int | None:
        if name == "__errno_location":
            return self._errno_location
        for library in self._libraries:
            try:
                return ctypes.addressof(ctypes.c_char.in_dll(library, name))
            except ValueError:
                continue
        return None

    def call(self, address: int, signature: Signature, args: list[Pattern]) -> list[Pattern]:
        layout = _layout(signature)
        classes = [kind for kind in layout.result_classes if kind != _PADDING]
        if classes == [_X87]:
            result_type = _LongDouble
        else:
            result_type = _structure(*[_REGISTER_TYPES[kind] for kind in classes or [_INTEGER]])
        image = layout.pack(args if layout.in_registers is None else args[1:])
        block = _stack_block(layout.size)
        stack = block.from_buffer_copy(image[_REGISTER_IMAGE.size :].ljust(ctypes.sizeof(block)))
        function = _prototype(result_type, layout)(address)

        ctypes.set_errno(self._errno.value)
        returned = bytes(function(*_REGISTER_IMAGE.unpack_from(image), stack))
        self._errno.value = ctypes.get_errno()
        if self._pending is not None:
            pending, self._pending = self._pending, None
            raise pending

        if layout.result_classes[:1] == [_PADDING]:
            returned = bytes(8) + returned
        if layout.in_registers is not None:
            ctypes.memmove(args[0], returned.ljust(16, b"\0"), layout.in_registers.size)
        return [semantics.from_bytes(t, returned[8 * i :]) for i, t in enumerate(signature.results)]

    def wrap(self, signature: Signature, run: Callable[[list[Pattern]], list[Pattern]]) -> int:
        # Every interpreted function needs an address, but few are ever called natively. So a
        # signature that callbacks cannot have is an error only when such a call comes.
        try:
            layout = _layout(signature)
        except RunError:
            layout = _layout(Signature(()))
        is_float = layout.result_classes == [_FLOAT]

        def callback(*words: Any) -> float | int:
            result = bytes(8)
            self._errno.value = ctypes.get_errno()
            if self._pending is None:
                image = _REGISTER_IMAGE.pack(*words[:-1]) + bytes(words[-1])
                try:
                    result = _answer(signature, image, run).ljust(8, b"\0")
                except BaseException as exception:
                    self._pending = exception
            ctypes.set_errno(self._errno.value)
            number: float | int = struct.unpack("<d" if is_float else "<Q", result)[0]
            return number

        thunk = _prototype(_REGISTER_TYPES[_FLOAT if is_float else _INTEGER], layout)(callback)
        self._callbacks.append(thunk)
        return ctypes.cast(thunk, ctypes.c_void_p).value or 0


def _answer(
    signature: Signature, image: bytes, run: Callable[[list[Pattern]], list[Pattern]]
) -> bytes:
    """Run a call from native code, and return the bytes of the result's register."""
    layout = _layout(signature)
    if len(layout.result_classes) > 1:
        raise RunError(
            "a function that native code calls back cannot return more than 8 bytes in registers"
        )
    buffers = [ctypes.create_string_buffer(data) for data in layout.unpack(image)]
    args = [
        ctypes.addressof(buffer)
        if isinstance(param, Aggregate)
        else semantics.from_bytes(param, buffer.raw)
        for param, buffer in zip(layout.params, buffers, strict=True)
    ]
    if layout.in_registers is not None:
        returned = ctypes.create_string_buffer(8)
        run([ctypes.addressof(returned), *args])
        return returned.raw
    results = run(args)
    if signature.returned is not None:
        return semantics.to_bytes(PTR, args[0])
    return semantics.to_bytes(signature.results[0], results[0]) if results else b""
