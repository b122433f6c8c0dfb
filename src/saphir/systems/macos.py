"""macOS on Apple silicon."""

from __future__ import annotations

import ctypes
import gc
import operator
import os
from ctypes import c_char_p, c_int, c_size_t, c_void_p
from itertools import starmap

from saphir.support.diagnostics import CompileError
from saphir.systems.base import Mapping, System
from saphir.systems.posix import MAP_PRIVATE, PROT_EXEC, PROT_READ, PROT_WRITE, Pages, Posix

LIB_SYSTEM = "/usr/lib/libSystem.B.dylib"

_MAP_JIT = 0x800
_ANONYMOUS = MAP_PRIVATE | 0x1000
_ATTEMPTS = 16
_OTHER_NAMES = {name: "__" + name for name in ("exp10", "exp10f", "sincos", "sincosf")}
_PACKAGE_FOLDERS = ("/opt/homebrew/lib", "/usr/local/lib", "/opt/local/lib")


class MacOS(Posix):
    """Every processor that it runs on has all the features that we use."""

    replaced = ("atexit",)  # The system's would keep a handler after its library has gone.
    stand_ins = "macos.c"

    def __init__(self) -> None:
        super().__init__()
        self._library = ctypes.CDLL(LIB_SYSTEM)

    def library_files(self, name: str) -> list[str]:
        if "/" in name or name.endswith((".dylib", ".so")):
            return [os.path.abspath(name) if os.path.exists(name) else name]
        if name in ("c", "m", "dl", "pthread"):
            return [LIB_SYSTEM]
        # The system's own libraries are in a shared cache, and only `dlopen` can tell of them.
        file = f"lib{name}.dylib"
        return [file, *[f"{folder}/{file}" for folder in _PACKAGE_FOLDERS]]

    def find_standard(self, name: str) -> int:
        return self.find(self._library, _OTHER_NAMES.get(name, name))

    def environment(self) -> int:
        return c_void_p.from_address(self.c_function("_NSGetEnviron", c_void_p)()).value or 0

    def map(self, size: int, align: int, code_size: int) -> Mapping:
        for _ in range(_ATTEMPTS):
            pages = _JitPages(self, size, align)
            if pages.set_data_apart(code_size):
                return pages
        raise CompileError("cannot map the data of a library next to its code")

    def stack(self) -> tuple[int, int]:
        thread = self.c_function("pthread_self", c_void_p)()
        size = self.c_function("pthread_get_stacksize_np", c_size_t, c_void_p)(thread)
        return self.c_function("pthread_get_stackaddr_np", c_void_p, c_void_p)(thread) - size, size


class _JitPages(Pages):
    """To each thread, all `MAP_JIT` pages are either writable or executable."""

    __slots__ = ()

    def __init__(self, system: System, size: int, align: int) -> None:
        everything = PROT_READ | PROT_WRITE | PROT_EXEC
        super().__init__(system, size, align, everything, _ANONYMOUS | _MAP_JIT)

    def set_data_apart(self, code_size: int) -> bool:
        """Swap the pages after the code for plain ones, or else unmap everything.

        `MAP_JIT` goes with neither `MAP_FIXED` nor `mprotect`, so another thread may take the gap.
        """
        data = self.base + code_size
        size, placed = self.start + self.length - data, None
        self.munmap(data, size)
        try:
            placed = self.mmap(data, size, PROT_READ | PROT_WRITE, _ANONYMOUS)
        finally:
            if placed != data:
                self.munmap(self.start, data - self.start)
                if placed is not None:
                    self.munmap(placed, size)
        return placed == data

    def install(self, code: bytes) -> None:
        function = self.system.c_function
        protect = function("pthread_jit_write_protect_np", None, c_int)
        copy = function("memcpy", c_void_p, c_void_p, c_char_p, c_size_t)
        flush = function("sys_icache_invalidate", None, c_void_p, c_size_t)
        size = len(code)
        steps = (protect, 0), (copy, self.base, code, size), (protect, 1), (flush, self.base, size)
        # A signal handler or a finalizer might call compiled code, which cannot run meanwhile. So
        # the steps are one call, with no bytecode and no collection between them.
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            list(starmap(operator.call, steps))
        finally:
            protect(1)
            if was_collecting:
                gc.enable()
