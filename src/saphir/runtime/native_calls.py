"""Calls between the interpreter and native code, through ctypes."""

from __future__ import annotations

import ctypes
import errno
import mmap
import struct
from collections.abc import Callable
from functools import cache
from typing import Any

from saphir.ir import semantics
from saphir.ir.interpreter import Host, RunError
from saphir.ir.interpreter.host import Pattern
from saphir.ir.types import PTR, Aggregate, Signature
from saphir.runtime.conventions import Layout
from saphir.runtime.conventions.aapcs import Aapcs
from saphir.runtime.conventions.system_v import SystemV
from saphir.systems import host_triple
from saphir.targets import AARCH64_LINUX, X86_64_LINUX

_MS_ASYNC = 1

_CONVENTIONS: dict[str, Callable[[Signature], Layout]] = {
    X86_64_LINUX: SystemV,
    AARCH64_LINUX: Aapcs,
}


@cache
def _layout(signature: Signature) -> Layout:
    return _CONVENTIONS[host_triple()](signature)


def _prototype(result: Any, layout: Layout) -> Any:
    return ctypes.CFUNCTYPE(result, *layout.word_types, use_errno=True)


class NativeHost(Host):
    """Binds names to the first of `libraries` that has them."""

    def __init__(self, libraries: list[ctypes.CDLL]) -> None:
        if host_triple() not in _CONVENTIONS:
            raise RunError(f"the interpreter cannot call native code on {host_triple()}")
        self._libraries = libraries
        self._callbacks: list[object] = []
        # This does nothing, but fails for a page that is not there.
        words = ctypes.c_int, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int
        self._msync = ctypes.CFUNCTYPE(*words, use_errno=True)(("msync", ctypes.CDLL(None)))
        self._pages: set[int] = set()
        # An exception cannot cross native frames. It waits here until they have returned.
        self._pending: BaseException | None = None
        # Python changes the real errno between calls, so the program has its own.
        self._errno = ctypes.c_int()
        self._errno_location = self.wrap(
            Signature((), (PTR,)), lambda _: [ctypes.addressof(self._errno)]
        )

    def is_mapped(self, address: int) -> bool:
        page = address & -mmap.PAGESIZE
        if page not in self._pages:
            if self._msync(page, 1, _MS_ASYNC) != 0 and ctypes.get_errno() == errno.ENOMEM:
                return False
            self._pages.add(page)
        return True

    def find(self, name: str) -> int | None:
        if name == "__errno_location":
            return self._errno_location
        for library in self._libraries:
            try:
                return ctypes.addressof(ctypes.c_char.in_dll(library, name))
            except ValueError:
                continue
        return None

    def call(self, address: int, signature: Signature, args: list[Pattern]) -> list[Pattern]:
        layout = _layout(signature)
        words = layout.pack(args if layout.by_value is None else args[1:])
        function = _prototype(layout.result_type, layout)(address)

        ctypes.set_errno(self._errno.value)
        returned = layout.results(bytes(function(*words)))
        self._errno.value = ctypes.get_errno()
        if self._pending is not None:
            pending, self._pending = self._pending, None
            raise pending

        if layout.by_value is not None:
            ctypes.memmove(args[0], returned[0], layout.by_value.size)
        return [semantics.from_bytes(t, returned[i]) for i, t in enumerate(signature.results)]

    def wrap(self, signature: Signature, run: Callable[[list[Pattern]], list[Pattern]]) -> int:
        # Every interpreted function needs an address, but few are ever called natively. So a
        # signature that callbacks cannot have is an error only when such a call comes.
        try:
            layout = _layout(signature)
        except RunError:
            layout = _layout(Signature(()))
        is_float = layout.returns_float

        def callback(*words: Any) -> float | int:
            result = bytes(8)
            self._errno.value = ctypes.get_errno()
            if self._pending is None:
                try:
                    result = _answer(signature, words, run).ljust(8, b"\0")
                except BaseException as exception:
                    self._pending = exception
            ctypes.set_errno(self._errno.value)
            number: float | int = struct.unpack("<d" if is_float else "<Q", result)[0]
            return number

        thunk = _prototype(ctypes.c_double if is_float else ctypes.c_uint64, layout)(callback)
        self._callbacks.append(thunk)
        return ctypes.cast(thunk, ctypes.c_void_p).value or 0


def _answer(
    signature: Signature, words: tuple[Any, ...], run: Callable[[list[Pattern]], list[Pattern]]
) -> bytes:
    """Run a call from native code, and return the bytes of the result's register."""
    layout = _layout(signature)
    if not layout.fits_callback:
        raise RunError(
            "a function that native code calls back cannot return more than 8 bytes in registers"
        )
    buffers = [ctypes.create_string_buffer(data) for data in layout.unpack(words)]
    args = [
        ctypes.addressof(buffer)
        if isinstance(param, Aggregate)
        else semantics.from_bytes(param, buffer.raw)
        for param, buffer in zip(layout.params, buffers, strict=True)
    ]
    if layout.by_value is not None:
        returned = ctypes.create_string_buffer(8)
        run([ctypes.addressof(returned), *args])
        return returned.raw
    results = run(args)
    if signature.returned is not None:
        return semantics.to_bytes(PTR, args[0])
    return semantics.to_bytes(signature.results[0], results[0]) if results else b""
