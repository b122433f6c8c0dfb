"""The program's calls of native code, with what can be checked from outside.

The interpreter serves `malloc` itself, so that heap objects have bounds and a lifetime. What the C
library allocates on its own, as in `strdup`, stays the library's and is not watched.
"""

from __future__ import annotations

import ctypes
from collections.abc import Callable

from saphir.ir.interpreter.errors import Misuse
from saphir.ir.interpreter.host import Host, Pattern
from saphir.ir.interpreter.memory import Memory
from saphir.ir.interpreter.regions import Allocation
from saphir.ir.module import Module
from saphir.ir.semantics import Undefined
from saphir.ir.types import I64, PTR, Signature
from saphir.support.location import Location

_ALIGNMENT = 16
_CANARY = bytes(range(0xF5, 0xFD))  # UTF-8 has none of these.
_MALLOC, _FREE = Signature((I64,), (PTR,)), Signature((PTR,))
# The first argument of these points to a block that they may reallocate.
_GROW_A_BLOCK = ("getline", "getdelim", "__getdelim")
# A program that names one of these may hand its blocks to code that takes them for the library's.
_SHARE_THE_HEAP = ("dlopen", "dlmopen", "malloc_usable_size", "argz_", "envz_")

Handler = Callable[..., int | None]


class Library:
    def __init__(self, module: Module, memory: Memory, host: Host) -> None:
        self._memory = memory
        self._host = host
        self._heap = memory.add_heap()
        self._location: Location | None = None  # Of the call in progress.
        self._growers = {host.find(name) for name in _GROW_A_BLOCK}
        # By name: what stands in for a function, and how many arguments it takes.
        self.handlers: dict[str, tuple[Handler, int]] = {
            "malloc": (self._malloc, 1),
            "calloc": (self._calloc, 2),
            "aligned_alloc": (self._aligned_alloc, 2),
            "realloc": (self._realloc, 2),
            "reallocarray": (self._reallocarray, 3),
            "free": (self._free, 1),
        }
        if host.may_free_blocks or any(
            symbol.name in self.handlers
            if symbol.is_defined()
            else symbol.name.startswith(_SHARE_THE_HEAP)
            for symbol in module.symbols.values()
        ):
            self.handlers.clear()

    def serve(self, name: str, args: list[Pattern], location: Location | None) -> list[Pattern]:
        handler, count = self.handlers[name]
        if len(args) < count:
            raise Undefined(f"@{name} is called with too few arguments")
        self._location = location
        result = handler(*args[:count])
        return [] if result is None else [result]

    def call(self, address: int, signature: Signature, args: list[Pattern]) -> list[Pattern]:
        """Call native code. Bytes behind each object that it is given show if it writes too far."""
        if address in self._growers and args:
            self._hand_over(args[0])
        guarded: dict[Allocation, bytes] = {}
        pairs = zip(signature.argument_types(), args, strict=True)
        for index, (type, pointer) in enumerate(pairs):
            region = self._memory.region_of(pointer) if type is PTR else None
            holder = None if region is None else region.holder(pointer, 0)
            if holder is not None:
                guarded[holder] = guarded.get(holder) or _exchange(holder.end, _CANARY)
            # A variadic argument may be there only to be printed, by `%p`.
            elif region is self._heap and (signature.fixed is None or index < signature.fixed):
                nearest = self._heap.nearest(pointer)
                if nearest is not None and not nearest[1]:
                    raise self._memory.misuse("a library function is given an address", pointer, 0)
        try:
            results = self._host.call(address, signature, args)
        finally:
            overrun = [a for a, old in guarded.items() if _exchange(a.end, old) != _CANARY]
        if overrun:
            raise self._memory.misuse("a library function writes", overrun[0].end, 1)
        return results

    def _native(self, name: str, signature: Signature, *args: int) -> int:
        results = self._host.call(self._host.find(name) or 0, signature, list(args))
        address: int = results[0] if results else 0
        return address

    def _allocate(self, size: int, align: int = _ALIGNMENT) -> int:
        """Return 0 if the heap is full. It never reuses an address, so the library takes over."""
        if not self._heap.has_room(size, align):
            return 0
        return self._heap.allocate(size, align, self._location)

    def _malloc(self, size: int) -> int:
        return self._allocate(size) or self._native("malloc", _MALLOC, size)

    def _calloc(self, count: int, size: int) -> int:
        signature = Signature((I64, I64), (PTR,))
        return self._allocate(count * size) or self._native("calloc", signature, count, size)

    def _aligned_alloc(self, align: int, size: int) -> int:
        ours = align.bit_count() == 1 and self._allocate(size, max(align, _ALIGNMENT))
        return ours or self._native("aligned_alloc", Signature((I64, I64), (PTR,)), align, size)

    def _realloc(self, address: int, size: int) -> int:
        if address == 0:
            return self._malloc(size)
        old = self._block("realloc", address)
        if old is None:
            return self._native("realloc", Signature((PTR, I64), (PTR,)), address, size)
        new = size and self._malloc(size)
        if new or not size:
            ctypes.memmove(new or address, address, min(size, old.end - old.start))
            self._heap.free(old, self._location)
        return new

    def _reallocarray(self, address: int, count: int, size: int) -> int:
        return self._realloc(address, min(count * size, I64.mask))

    def _free(self, address: int) -> None:
        block = self._block("free", address)
        if block is None:
            self._native("free", _FREE, address)
        else:
            self._heap.free(block, self._location)

    def _block(self, action: str, address: int) -> Allocation | None:
        """Return the block that starts here, or None if that is for the library to know."""
        region = self._memory.region_of(address)
        if region is None:
            return None
        holder = region.holder(address, 0)
        if holder is None:
            raise self._memory.misuse(action, address, 0)
        if region is not self._heap or holder.start != address:
            place = f"offset {address - holder.start} of a {region.kind} object"
            message = f"{action} at {place}, which is not what malloc returned"
            raise Misuse(message, region.history(holder))
        return holder

    def _hand_over(self, cell: int) -> None:
        """Move the block whose address is in `cell` to the library's heap."""
        address = self._memory.load(PTR, cell)
        block = (
            self._heap.holder(address, 0) if self._heap.start < address < self._heap.end else None
        )
        if block is not None and block.start == address:
            copy = self._native("malloc", _MALLOC, block.end - address)
            ctypes.memmove(copy, address, block.end - address)
            self._memory.store(PTR, cell, copy)
            self._heap.free(block, None)


def _exchange(address: int, data: bytes) -> bytes:
    old = ctypes.string_at(address, len(data))
    ctypes.memmove(address, data, len(data))
    return old
