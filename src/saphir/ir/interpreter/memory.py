"""The interpreter's memory. Addresses are the process's own, so native code can follow them.

Objects lie in increasing order with gaps between them, and the stack is slow to reuse an address.
An access that is out of bounds, or to an object that has died, thus usually hits no object at all.
"""

from __future__ import annotations

import ctypes
import mmap
from bisect import bisect_right

from saphir.ir import semantics
from saphir.ir.interpreter.errors import RunError
from saphir.ir.interpreter.host import Pattern
from saphir.ir.semantics import Undefined
from saphir.ir.types import Type

_GAP = 256
_JUNK = b"\xa5"
_SPARE_BYTES = 1 << 29  # Address space for the stack, and for `Interpreter.allocate`.
_QUARANTINE = 1 << 20  # How much dead stack may pile up above the last live object,
_QUARANTINE_LIMIT = 1 << 26  # unless the stack is already this deep.

# The addresses at which a process can have memory, as one array of bytes.
_LOWEST, _HIGHEST = 1 << 12, 1 << 48
_PROCESS = memoryview((ctypes.c_ubyte * (_HIGHEST - _LOWEST)).from_address(_LOWEST)).cast("B")


class Region:
    """A range of addresses whose objects die in the reverse order of their birth."""

    def __init__(self, name: str, size: int) -> None:
        self.name = name
        try:
            self._mapping = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE)
        except (OSError, OverflowError):
            raise RunError(f"cannot reserve {size} bytes for the {name}") from None
        self.start = ctypes.addressof(ctypes.c_ubyte.from_buffer(self._mapping))
        self.end = self.start + size
        self._top = self._touched = self.start
        # The live objects, after an empty one that is always there.
        self._starts = [self.start]
        self._ends = [self.start]

    def allocate(self, size: int, align: int) -> int:
        """Return the address of a new object, full of zeros."""
        start = (self._top + _GAP + align - 1) & -align
        end = start + size
        if end + _GAP > self.end:
            raise RunError(f"the interpreter's {self.name} is full")
        if start < self._touched:
            ctypes.memset(start, 0, size)
        self._top = end
        self._touched = max(self._touched, end)
        self._starts.append(start)
        self._ends.append(end)
        return start

    def mark(self) -> int:
        return self._ends[-1]

    def release(self, mark: int) -> None:
        """End the lives of the objects allocated since `mark`."""
        kept = bisect_right(self._starts, mark)
        if kept == 0 or self._ends[kept - 1] != mark:
            raise Undefined("the stack is restored to a state that was not saved, or is gone")
        del self._starts[kept:], self._ends[kept:]
        if self._top - mark > _QUARANTINE or self._top - self.start > _QUARANTINE_LIMIT:
            self._top = mark

    def holder(self, address: int, size: int) -> int | None:
        """Return the start of the live object that has all these bytes."""
        index = bisect_right(self._starts, address) - 1
        return self._starts[index] if address + size <= self._ends[index] else None


class Memory:
    def __init__(self, objects: list[tuple[int, int]], trusts_others: bool) -> None:
        """Leave room for static `objects`, each a size and an alignment.

        With `trusts_others`, an address outside both regions is taken to be native code's memory.
        """
        needed = sum(size + align + _GAP for size, align in objects)
        self.statics = Region("static memory", needed + _SPARE_BYTES)
        self.stack = Region("stack", _SPARE_BYTES)
        self.readonly: set[int] = set()
        self._trusts_others = trusts_others

    def view(self, address: int, size: int, writing: bool) -> memoryview:
        """Return these bytes, if the program may touch them."""
        problem = self._problem(address, size, writing) if size else None
        if problem is not None:
            raise Undefined(f"{'write' if writing else 'read'} of {size} bytes {problem}")
        return _PROCESS[address - _LOWEST : address - _LOWEST + size]

    def _problem(self, address: int, size: int, writing: bool) -> str | None:
        if self.stack.start <= address < self.stack.end:
            if self.stack.holder(address, size) is None:
                return "out of the bounds of a stack object, or after its lifetime"
        elif self.statics.start <= address < self.statics.end:
            holder = self.statics.holder(address, size)
            if holder is None:
                return "out of the bounds of a static object"
            if writing and holder in self.readonly:
                return "to read-only memory"
        elif address < _LOWEST:
            return "through a null pointer"
        elif not self._trusts_others or address + size > _HIGHEST:
            return f"at {address:#x}, where there is no object"
        return None

    def is_foreign(self, address: int) -> bool:
        """Could native code or its data be here?"""
        ours = any(region.start <= address < region.end for region in (self.stack, self.statics))
        return _LOWEST <= address < _HIGHEST and not ours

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
        valid = [self._problem(place, 1, False) is None for place in places]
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
