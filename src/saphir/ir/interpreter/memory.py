"""The interpreter's memory. Addresses are the process's own, so native code can follow them."""

from __future__ import annotations

import ctypes

from saphir.ir import semantics
from saphir.ir.interpreter.errors import Misuse
from saphir.ir.interpreter.host import Host, Pattern
from saphir.ir.interpreter.regions import GAP, Region
from saphir.ir.semantics import Undefined
from saphir.ir.types import Type

_JUNK = b"\xa5"
_SPARE_BYTES = 1 << 29  # Address space for the stack, the heap, and `Interpreter.allocate`.

# The addresses at which a process can have memory, as one array of bytes.
_LOWEST, _HIGHEST = 1 << 12, 1 << 48
_PROCESS = memoryview((ctypes.c_ubyte * (_HIGHEST - _LOWEST)).from_address(_LOWEST)).cast("B")


class Memory:
    def __init__(self, objects: list[tuple[int, int]], host: Host | None) -> None:
        """Leave room for static `objects`, each a size and an alignment.

        With a `host`, whatever else the process has mapped is taken to be native code's memory.
        """
        needed = sum(size + align + GAP for size, align in objects)
        self.statics = Region("static", needed + _SPARE_BYTES)
        self.stack = Region("stack", _SPARE_BYTES)
        self.readonly: set[int] = set()
        self._regions = [self.stack, self.statics]
        self._host = host

    def add_heap(self) -> Region:
        self._regions.append(Region("heap", _SPARE_BYTES))
        return self._regions[-1]

    def region_of(self, address: int) -> Region | None:
        for region in self._regions:
            if region.start <= address < region.end:
                return region
        return None

    def view(self, address: int, size: int, writing: bool) -> memoryview:
        """Return these bytes, if the program may touch them."""
        if size and not self._allows(address, size, writing):
            action = f"{'write' if writing else 'read'} of {_bytes(size)}"
            raise self.misuse(action, address, size)
        return _PROCESS[address - _LOWEST : address - _LOWEST + size]

    def _allows(self, address: int, size: int, writing: bool) -> bool:
        region = self.region_of(address)
        if region is None:
            return self.is_foreign(address) and self.is_foreign(address + size - 1)
        holder = region.holder(address, size)
        return holder is not None and not (writing and holder.start in self.readonly)

    def is_foreign(self, address: int) -> bool:
        """Could native code or its data be here?"""
        if self._host is None or not _LOWEST <= address < _HIGHEST:
            return False
        return self.region_of(address) is None and self._host.is_mapped(address)

    def misuse(self, action: str, address: int, size: int) -> Misuse:
        """Say why `action` may not be done to these bytes."""
        region = self.region_of(address)
        nearest = None if region is None else region.nearest(address)
        if address < _LOWEST:
            return Misuse(f"{action} through a null pointer", [])
        if region is None:
            return Misuse(f"{action} at {address:#x}, where there is no object", [])
        if nearest is None:
            return Misuse(f"{action} far out of the bounds of any {region.kind} object", [])
        allocation, is_alive = nearest
        object = f"a {region.kind} object of {_bytes(allocation.end - allocation.start)}"
        offset = address - allocation.start
        if not is_alive:
            when = "was freed" if region.kind == "heap" else "is past its lifetime"
            problem = f"at offset {offset} of {object} that {when}"
        elif region.holder(address, size) is None:
            problem = f"at offset {offset}, out of the bounds of {object}"
        else:
            problem = "to read-only memory"
        return Misuse(f"{action} {problem}", region.history(allocation))

    def read(self, address: int, size: int) -> bytes:
        return bytes(self.view(address, size, False))

    def write(self, address: int, data: bytes) -> None:
        self.view(address, len(data), True)[:] = data

    def load(self, type: Type, address: int) -> Pattern:
        if type.is_vector:
            return semantics.from_bytes(type, self.read(address, type.size))
        return int.from_bytes(self.view(address, type.size, False), "little") & type.mask

    def load_within_page(self, type: Type, address: int) -> Pattern:
        """Bytes outside any object read as a pattern that is unlikely to go unnoticed."""
        if address % type.size:
            raise Undefined(f"page_load of {type} from an address that is not aligned")
        places = range(address, address + type.size)
        valid = [self._allows(place, 1, False) for place in places]
        if not any(valid):
            self.view(address, type.size, False)
        data = [self.read(p, 1) if ok else _JUNK for p, ok in zip(places, valid, strict=True)]
        return semantics.from_bytes(type, b"".join(data))

    def store(self, type: Type, address: int, pattern: Pattern) -> None:
        if type.is_vector:
            self.write(address, semantics.to_bytes(type, pattern))
        else:
            self.write(address, pattern.to_bytes(type.size, "little"))

    def copy(self, target: int, source: int, size: int) -> None:
        if 0 < abs(target - source) < size:
            raise Undefined("memcpy between ranges that overlap")
        self.view(target, size, True)[:] = self.view(source, size, False)

    def fill(self, target: int, byte: int, size: int) -> None:
        self.view(target, size, True)
        ctypes.memset(target, byte, size)


def _bytes(count: int) -> str:
    return "1 byte" if count == 1 else f"{count} bytes"
