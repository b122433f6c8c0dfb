"""The C library of this process: its symbols, its mappings, and what `main` expects of it."""

from __future__ import annotations

import ctypes
import os
import sys
from ctypes import c_char_p, c_int, c_long, c_size_t, c_void_p

from saphir.objects.model import encode_name
from saphir.support.diagnostics import CompileError
from saphir.targets import host_loading, host_triple

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PROT_READ = 1
PROT_WRITE = 2
PROT_EXEC = 4
_MAP_PRIVATE_ANONYMOUS = 0x22
_MAP_FAILED = (1 << 64) - 1

_SIGINT, _SIGPIPE, _SIGXFSZ = 2, 13, 25
_SIG_IGN = (1).to_bytes(8, "little")
_SIGACTION_SIZE = 152
_LC_CTYPE = 0

# Their `.so` files are linker scripts or are missing, so they are known by their real names.
_C_LIBRARIES = {
    "c": "libc.so.6",
    "m": "libm.so.6",
    "dl": "libdl.so.2",
    "pthread": "libpthread.so.0",
    "rt": "librt.so.1",
    "util": "libutil.so.1",
}
_LIBRARY_FOLDERS = ("/usr/local/lib", f"/usr/lib/{host_triple()}", "/usr/lib64", "/usr/lib")

_functions: dict[tuple[object, ...], Any] = {}


def check_host() -> None:
    host_loading()


def c_function(name: str, result: Any, *parameters: Any) -> Any:
    function = _functions.get((name, result, parameters))
    if function is None:
        prototype = ctypes.CFUNCTYPE(result, *parameters, use_errno=True)
        function = _functions[name, result, parameters] = prototype((name, ctypes.CDLL(None)))
    return function


class Libraries:
    """Finds symbols in the named libraries, libc and libm, but not in the rest of Python."""

    __slots__ = ("_dlsym", "_global", "_named", "_standard")

    def __init__(self, names: list[str]) -> None:
        self._dlsym = c_function("dlsym", c_void_p, c_void_p, c_char_p)
        self._global = [ctypes.CDLL(None)]
        self._standard = [open_library(name) for name in ("c", "m")]
        self._named = [open_library(name) for name in names]

    def address(self, name: str) -> int:
        """Return 0 if there is no such symbol."""
        standard = self._search(self._standard, name)
        found = self._search(self._named, name) or standard
        if found and found == standard:
            # The executable may hold the live copy of `stdout` or `environ`, or replace `malloc`.
            return self._search(self._global, name) or found
        return found

    def _search(self, libraries: list[ctypes.CDLL], name: str) -> int:
        for library in libraries:
            address: int | None = self._dlsym(library._handle, encode_name(name))
            if address:
                return address
        return 0


def open_library(name: str) -> ctypes.CDLL:
    """Open a path, or what `-l` would call `name`."""
    if "/" in name or name.endswith(".so") or ".so." in name:
        candidates = [os.path.abspath(name) if os.path.exists(name) else name]
    elif name in _C_LIBRARIES:
        candidates = [_C_LIBRARIES[name]]
    else:
        candidates = [f"lib{name}.so", *_versioned_files(f"lib{name}.so.")]
    reasons = []
    for candidate in candidates:
        try:
            return ctypes.CDLL(candidate)
        except OSError as error:
            reasons.append(str(error))
    raise CompileError(f"cannot load the library '{name}': {reasons[0]}")


def _versioned_files(prefix: str) -> list[str]:
    """Without its development package, a library has only names like `libz.so.1`. Newest first."""
    paths = []
    for folder in [*os.environ.get("LD_LIBRARY_PATH", "").split(":"), *_LIBRARY_FOLDERS]:
        try:
            versions = [
                name[len(prefix) :] for name in os.listdir(folder) if name.startswith(prefix)
            ]
        except OSError:
            continue
        for version in sorted(filter(str.isdecimal, versions), key=int, reverse=True):
            paths.append(os.path.join(folder, prefix + version))
    return paths


class Mapping:
    """Zeroed, writable pages that start at the aligned address `base`."""

    __slots__ = ("_length", "_munmap", "_start", "base")

    def __init__(self, size: int, align: int) -> None:
        mmap = c_function("mmap", c_void_p, c_void_p, c_size_t, c_int, c_int, c_int, c_long)
        self._munmap = c_function("munmap", c_int, c_void_p, c_size_t)
        self._length = size + align
        self._start = mmap(
            None, self._length, PROT_READ | PROT_WRITE, _MAP_PRIVATE_ANONYMOUS, -1, 0
        )
        if self._start == _MAP_FAILED:
            raise _system_error(f"cannot map {size} bytes")
        self.base: int = self._start + -self._start % align

    def protect(self, start: int, end: int, protection: int) -> None:
        mprotect = c_function("mprotect", c_int, c_void_p, c_size_t, c_int)
        if end > start and mprotect(self.base + start, end - start, protection):
            raise _system_error("cannot change the protection of the loaded code")

    def make_executable(self, start: int, end: int) -> None:
        """New code may still be in the data cache, and old code in the instruction cache."""
        if not host_loading().HAS_COHERENT_CODE:
            try:
                flush = ctypes.CDLL("libgcc_s.so.1")["__clear_cache"]
            except OSError:
                pass  # Linux also does this for a fresh page when it first becomes executable.
            else:
                flush(c_void_p(self.base + start), c_void_p(self.base + end))
        self.protect(start, end, PROT_READ | PROT_EXEC)

    def unmap(self) -> None:
        self._munmap(self._start, self._length)


def _system_error(message: str) -> CompileError:
    return CompileError(f"{message}: {os.strerror(ctypes.get_errno())}")


class PlainC:
    """Undoes, inside a `with`, what Python changed at start-up: three signals and the locale."""

    __slots__ = ("_actions", "_locale", "_setlocale", "_sigaction")

    def __init__(self) -> None:
        # Unlike the signal module, these work on any thread.
        self._sigaction = c_function("sigaction", c_int, c_int, c_void_p, c_void_p)
        self._setlocale = c_function("setlocale", c_char_p, c_int, c_char_p)
        self._actions: dict[int, Any] = {}
        self._locale = b""

    def __enter__(self) -> None:
        for stream in (sys.stdout, sys.stderr):
            if stream is not None and not stream.closed:
                stream.flush()
        for signal in (_SIGINT, _SIGPIPE, _SIGXFSZ):
            action = self._actions[signal] = ctypes.create_string_buffer(_SIGACTION_SIZE)
            self._sigaction(signal, None, action)
            # If SIGINT is ignored, that was the wish of our parent and not of Python.
            if signal != _SIGINT or not action.raw.startswith(_SIG_IGN):
                self._sigaction(signal, bytes(_SIGACTION_SIZE), None)
        self._locale = self._setlocale(_LC_CTYPE, None)
        self._setlocale(_LC_CTYPE, b"C")

    def __exit__(self, *exception: object) -> None:
        self._setlocale(_LC_CTYPE, self._locale)
        for signal, action in self._actions.items():
            self._sigaction(signal, action, None)
