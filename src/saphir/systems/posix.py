"""What Linux and macOS share."""

from __future__ import annotations

import ctypes
import os
import stat
from ctypes import byref, c_char_p, c_int, c_int64, c_size_t, c_void_p

from saphir.support.diagnostics import CompileError
from saphir.systems.base import Folder, Mapping, System

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PROT_READ, PROT_WRITE, PROT_EXEC = 1, 2, 4
MAP_PRIVATE = 2
_MAP_FAILED = (1 << 64) - 1


class Posix(System):
    def c_library_version(self) -> str:
        return os.uname().release

    def open_folder(self, path: str) -> Folder:
        return _Folder(path)

    def find(self, library: ctypes.CDLL, name: str) -> int:
        dlsym = self._functions.get(("dlsym",))
        if dlsym is None:
            prototype = ctypes.CFUNCTYPE(c_void_p, c_void_p, c_char_p)
            dlsym = self._functions["dlsym",] = prototype(("dlsym", ctypes.CDLL(None)))
        return dlsym(library._handle, name.encode("utf-8", "surrogateescape")) or 0

    def at_exit(self, function: int, handle: int) -> None:
        self.c_function("__cxa_atexit", c_int, c_void_p, c_void_p, c_void_p)(function, None, handle)

    def finalizer(self, handle: int) -> Any:
        return self.c_function("__cxa_finalize", None, c_void_p)

    def start_thread(self, thread: c_void_p, function: int, argument: int) -> None:
        create = self.c_function("pthread_create", c_int, c_void_p, c_void_p, c_void_p, c_void_p)
        create(byref(thread), None, function, argument)

    def join_thread(self, thread: c_void_p) -> None:
        self.c_function("pthread_join", c_int, c_void_p, c_void_p)(thread, None)


class Pages(Mapping):
    __slots__ = ("length", "munmap", "start", "system")

    def __init__(self, system: System, size: int, align: int, protection: int, flags: int) -> None:
        self.system = system
        self.munmap = system.c_function("munmap", c_int, c_void_p, c_size_t)
        self.length = size + align
        self.start = self.mmap(None, self.length, protection, flags)
        self.base = self.start + -self.start % align

    def mmap(self, hint: int | None, size: int, protection: int, flags: int) -> int:
        parameters = c_void_p, c_size_t, c_int, c_int, c_int, c_int64
        mmap = self.system.c_function("mmap", c_void_p, *parameters)
        start: int = mmap(hint, size, protection, flags, -1, 0)
        if start == _MAP_FAILED:
            raise _system_error(f"cannot map {size} bytes")
        return start

    def protect(self, start: int, end: int, protection: int) -> None:
        mprotect = self.system.c_function("mprotect", c_int, c_void_p, c_size_t, c_int)
        if end > start and mprotect(self.base + start, end - start, protection):
            raise _system_error("cannot change the protection of the loaded code")

    def freeze(self, start: int, end: int) -> None:
        self.protect(start, end, PROT_READ)

    def unmap(self) -> None:
        self.munmap(self.start, self.length)


def _system_error(message: str) -> CompileError:
    return CompileError(f"{message}: {os.strerror(ctypes.get_errno())}")


class _Folder(Folder):
    __slots__ = ("_fd",)

    def __init__(self, path: str) -> None:
        self._fd = os.open(path, os.O_RDONLY | os.O_DIRECTORY)

    def is_private(self, file: int | None = None) -> bool:
        status = os.fstat(self._fd if file is None else file)
        return status.st_uid == os.geteuid() and not status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)

    def open(self, name: str, flags: int) -> int:
        """Neither follow a link nor wait for a pipe."""
        return os.open(name, flags | os.O_NOFOLLOW | os.O_NONBLOCK, 0o600, dir_fd=self._fd)

    def touch(self, name: str, file: int) -> None:
        os.utime(file)

    def replace(self, old: str, new: str) -> None:
        os.replace(old, new, src_dir_fd=self._fd, dst_dir_fd=self._fd)

    def unlink(self, name: str) -> None:
        os.unlink(name, dir_fd=self._fd)

    def names(self) -> list[str]:
        return os.listdir(self._fd)

    def status(self, name: str) -> os.stat_result:
        return os.stat(name, dir_fd=self._fd, follow_symlinks=False)

    def close(self) -> None:
        os.close(self._fd)
