"""Pages for code, and the table by which Windows unwinds its frames."""

from __future__ import annotations

import ctypes
from ctypes import byref, c_bool, c_int, c_int32, c_size_t, c_uint32, c_void_p

from saphir.support.diagnostics import CompileError
from saphir.systems.base import Mapping, System

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_COMMIT_AND_RESERVE, _RELEASE = 0x3000, 0x8000
_READONLY, _READWRITE, _EXECUTE_READ = 0x02, 0x04, 0x20
_THIS_PROCESS = -1


class Allocation(Mapping):
    __slots__ = ("_delete_table", "_free", "_start", "_system", "_table")

    def __init__(self, system: System, size: int, align: int) -> None:
        self._system = system
        # Unmapping may come while Python exits, so it looks nothing up.
        self._free = system.c_function("VirtualFree", c_int, c_void_p, c_size_t, c_uint32)
        self._delete_table = system.c_function("RtlDeleteFunctionTable", c_bool, c_void_p)
        self._table = 0
        parameters = c_void_p, c_size_t, c_uint32, c_uint32
        allocate = system.c_function("VirtualAlloc", c_void_p, *parameters)
        self._start = allocate(None, size + align, _COMMIT_AND_RESERVE, _READWRITE)
        if not self._start:
            raise CompileError(f"cannot map {size} bytes")
        self.base = self._start + -self._start % align

    def _protect(self, start: int, end: int, protection: int) -> None:
        parameters = c_void_p, c_size_t, c_uint32, c_void_p
        protect = self._system.c_function("VirtualProtect", c_int, *parameters)
        old = byref(c_uint32())
        if end > start and not protect(self.base + start, end - start, protection, old):
            raise CompileError("cannot change the protection of the loaded code")

    def install(self, code: bytes) -> None:
        ctypes.memmove(self.base, code, len(code))
        self._protect(0, len(code), _EXECUTE_READ)
        parameters = c_void_p, c_void_p, c_size_t
        flush = self._system.c_function("FlushInstructionCache", c_int, *parameters)
        flush(_THIS_PROCESS, self.base, len(code))

    def freeze(self, start: int, end: int) -> None:
        self._protect(start, end, _READONLY)

    def describe_frames(self, start: int, end: int) -> None:
        """Turn the entries into RUNTIME_FUNCTIONs, which count from `base` and are sorted."""
        if start == end:
            return
        table: Any = (c_int32 * ((end - start) // 4)).from_address(self.base + start)
        offsets = [start + index // 3 * 12 + distance for index, distance in enumerate(table)]
        entries = sorted(zip(offsets[::3], offsets[1::3], offsets[2::3], strict=True))
        table[:] = [offset for entry in entries for offset in entry]
        add = self._system.c_function("RtlAddFunctionTable", c_bool, c_void_p, c_uint32, c_size_t)
        if not add(table, len(entries), self.base):
            raise CompileError("cannot register the unwind data of the loaded code")
        self._table = self.base + start

    def unmap(self) -> None:
        if self._table:
            self._delete_table(self._table)
        self._free(self._start, 0, _RELEASE)
