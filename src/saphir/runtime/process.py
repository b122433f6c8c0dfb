"""The C library of this process: its symbols, and what `main` expects of it."""

from __future__ import annotations

import ctypes
import sys
from ctypes import c_char_p, c_int, c_void_p

from saphir.support.diagnostics import CompileError
from saphir.systems import host, host_triple
from saphir.targets import host_loading

_SIGINT, _SIGPIPE, _SIGXFSZ = 2, 13, 25
_SIG_IGN = (1).to_bytes(8, "little")
_SIGACTION_SIZE = 152
_LC_CTYPE = 0


def check_host() -> None:
    host_loading()


class Libraries:
    """Finds symbols in the named libraries and the C library, but not in the rest of Python."""

    __slots__ = ("_named", "_system")

    def __init__(self, names: list[str]) -> None:
        self._system = host()
        self._named = [open_library(name) for name in names]

    def address(self, name: str) -> int:
        """Return 0 if there is no such symbol."""
        system = self._system
        if name in system.replaced:
            return 0
        for library in self._named:
            address = system.find(library, name)
            if address:
                return system.live_copy(name, address)
        return system.find_standard(name)


def open_library(name: str) -> ctypes.CDLL:
    """Open a path, or what `-l` would call `name`."""
    reasons = []
    for candidate in host().library_files(name):
        try:
            return ctypes.CDLL(candidate)
        except OSError as error:
            reasons.append(str(error))
    raise CompileError(f"cannot load the library '{name}': {reasons[0]}")


class PlainC:
    """Undoes, inside a `with`, what Python changed at start-up: three signals and the locale."""

    __slots__ = ("_actions", "_locale", "_setlocale", "_sigaction")

    def __init__(self) -> None:
        if "linux" not in host_triple():
            raise CompileError("running a whole program in this process needs Linux")
        c_function = host().c_function
        # Unlike the signal module, these work on any thread.
        self._sigaction = c_function("sigaction", c_int, c_int, c_void_p, c_void_p)
        self._setlocale = c_function("setlocale", c_char_p, c_int, c_char_p)
        self._actions: dict[int, ctypes.Array[ctypes.c_char]] = {}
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
