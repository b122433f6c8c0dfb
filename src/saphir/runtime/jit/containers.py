"""Copies lists, dicts and sets into compiled code, and back out with what it has changed."""

from __future__ import annotations

import ctypes
from ctypes import c_int64

import numpy

from saphir.frontend.python.translation import CAPACITY, HEADER, ITEMS, LENGTH, LIVE, SLOTS, WORD
from saphir.frontend.python.types import FLOAT, INT, Container
from saphir.runtime.jit import boxing, layout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _field(owner: int, offset: int) -> c_int64:
    return c_int64.from_address(owner + HEADER + offset)


def _unbox(out: boxing.Unboxer, type: Container, value: Any) -> None:
    if id(value) not in out.containers:
        data = _packed(out, type, value)
        owner, items = out.allocate(SLOTS + WORD), out.allocate(len(data))
        ctypes.memmove(items + HEADER, data, len(data))
        block = layout.Block.from_address(owner)
        block.child, block.count = items, layout.BORROWED
        for offset in (LENGTH, CAPACITY, LIVE):
            _field(owner, offset).value = len(value)
        _field(owner, ITEMS).value, _field(owner, SLOTS).value = items + HEADER, 0
        out.containers[id(value)] = type, owner
        out.boxed[owner] = value
    known, owner = out.containers[id(value)]
    if known.item != type.item:
        raise TypeError(f"one {type.family} is passed both as {known} and as {type}; pass a copy")
    out.parts.append(owner)


def _packed(out: boxing.Unboxer, type: Container, value: Any) -> bytes:
    if type.item is None:
        return b""
    if type.item is INT or type.item is FLOAT:
        return numpy.array(value, type.item.dtype.name).tobytes()
    if type.family != "list":
        value = [(True, key, value[key] if type.family == "dict" else None) for key in value]
    outer, words, rows = out.parts, boxing.words_of(type.item), []
    for item in value:
        out.parts = []
        out.add(type.item, item)
        rows.append(words.pack(*out.parts))
    out.parts = outer
    return b"".join(rows)


def _contents(type: Container, owner: int, boxed: dict[int, Any]) -> Any:
    count, item = _field(owner, LENGTH).value, type.item
    items: Any = []
    if item is not None and count:
        words = boxing.words_of(item)
        data = ctypes.string_at(_field(owner, ITEMS).value, count * words.size)
        if item is INT or item is FLOAT:
            return numpy.frombuffer(data, item.dtype.name).tolist()
        rows = words.iter_unpack(data) if words.size else [()] * count
        items = [boxing.box(item, parts, boxed) for parts in rows]
    if type.family == "list":
        return items
    entries = {key: value for is_live, key, value in items if is_live}
    return entries if type.family == "dict" else set(entries)


def _box(type: Container, parts: Any, boxed: dict[int, Any]) -> Any:
    if parts[0] not in boxed:
        boxed[parts[0]] = _contents(type, parts[0], boxed)
    return boxed[parts[0]]


def write_back(arguments: boxing.Unboxer) -> None:
    for type, owner in arguments.containers.values():
        original, contents = arguments.boxed[owner], _contents(type, owner, arguments.boxed)
        if type.family == "list":
            original[:] = contents
        else:
            original.clear()
            original.update(contents)


boxing.BOXERS[Container] = _box
boxing.UNBOXERS[Container] = _unbox
