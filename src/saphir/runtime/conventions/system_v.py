"""The System V rules for x86-64: six integers, eight doubles and a block of stack."""

from __future__ import annotations

import ctypes
import struct
from typing import Any

from saphir.ir import semantics
from saphir.ir.interpreter import RunError
from saphir.ir.interpreter.host import Pattern
from saphir.ir.types import F80, PTR, Aggregate, Signature, Type
from saphir.runtime.conventions import Layout, LongDouble, structure

# Where eight bytes of a value travel.
_INTEGER, _FLOAT, _PADDING, _X87 = "integer", "float", "padding", "x87"
_REGISTER_COUNTS = {_INTEGER: 6, _FLOAT: 8}
_REGISTER_TYPES: dict[str, Any] = {_INTEGER: ctypes.c_uint64, _FLOAT: ctypes.c_double}
_REGISTERS = [_REGISTER_TYPES[kind] for kind, n in _REGISTER_COUNTS.items() for _ in range(n)]
# An image of the arguments is those fourteen registers, eight bytes each, and then the stack.
_REGISTER_IMAGE = struct.Struct("<6Q8d")
_FIRST_OFFSETS = {_INTEGER: 0, _FLOAT: 48}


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


class SystemV(Layout):
    """Where a signature's arguments lie in the image, and which registers hold its results."""

    def __init__(self, signature: Signature) -> None:
        self.size = _REGISTER_IMAGE.size
        self._used = {_INTEGER: 0, _FLOAT: 0}
        # For each argument, the offset of each eight bytes. Padding has none.
        self.places: list[list[int | None]] = []
        self.params = list(signature.params)
        self.result_classes = [c for type in signature.results for c in _classify(type) or []]
        self.by_value = None
        if signature.returned is not None:
            classes = _classify(signature.returned)
            if classes is None:
                self.params.insert(0, PTR)
            else:
                self.by_value, self.result_classes = signature.returned, classes
        if len(self.result_classes) > 2:
            raise RunError("native code cannot return this many results")
        for param in self.params:
            self.places.append(self._in_registers(param) or self._on_stack(param))
        self.word_types = [*_REGISTERS, _stack_block(self.size)]
        kinds = [kind for kind in self.result_classes if kind != _PADDING] or [_INTEGER]
        is_x87 = kinds == [_X87]
        self.result_type = LongDouble if is_x87 else structure(*map(_REGISTER_TYPES.get, kinds))
        self.fits_callback = len(self.result_classes) <= 1
        self.returns_float = self.result_classes == [_FLOAT]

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

    def pack(self, args: list[Pattern]) -> list[Any]:
        image = bytearray(self.size)
        for param, places, pattern in zip(self.params, self.places, args, strict=True):
            if isinstance(param, Aggregate):
                data = ctypes.string_at(pattern, param.size)
            else:
                data = semantics.to_bytes(param, pattern)
            for word, place in enumerate(places):
                if place is not None:
                    image[place : place + 8] = data[8 * word : 8 * word + 8].ljust(8, b"\0")
        block = self.word_types[-1]
        stack = block.from_buffer_copy(image[_REGISTER_IMAGE.size :].ljust(ctypes.sizeof(block)))
        return [*_REGISTER_IMAGE.unpack_from(image), stack]

    def results(self, returned: bytes) -> list[bytes]:
        if self.result_classes[:1] == [_PADDING]:
            returned = bytes(8) + returned
        return [returned.ljust(16, b"\0"), returned[8:]]

    def unpack(self, words: tuple[Any, ...]) -> list[bytes]:
        image = _REGISTER_IMAGE.pack(*words[:-1]) + bytes(words[-1])
        return [
            b"".join(bytes(8) if place is None else image[place : place + 8] for place in places)
            for places in self.places
        ]


def _stack_block(image_size: int) -> Any:
    """Return a structure that is too large for registers, and covers the stack's part."""
    return structure(ctypes.c_uint64 * max(5, (image_size - _REGISTER_IMAGE.size) // 8))
