"""Linux, with glibc."""

from __future__ import annotations

import ctypes
import os
from ctypes import byref, c_int, c_size_t, c_void_p

from saphir.support.diagnostics import CompileError
from saphir.systems import host_triple
from saphir.systems.base import Mapping
from saphir.systems.posix import MAP_PRIVATE, PROT_EXEC, PROT_READ, PROT_WRITE, Pages, Posix

_MAP_ANONYMOUS = 0x20
_CPU_FIELDS = ("vendor_id", "cpu family", "model", "flags", "Features", "CPU part")

# Their `.so` files are linker scripts or are missing, so they are known by their real names.
_C_LIBRARIES = {
    "c": "libc.so.6",
    "m": "libm.so.6",
    "dl": "libdl.so.2",
    "pthread": "libpthread.so.0",
    "rt": "librt.so.1",
    "util": "libutil.so.1",
}


class Linux(Posix):
    huge_page_advice = 14

    def __init__(self) -> None:
        super().__init__()
        self._process = ctypes.CDLL(None)
        self._standard: list[ctypes.CDLL] = []

    def c_library_version(self) -> str:
        try:
            return os.confstr("CS_GNU_LIBC_VERSION") or ""
        except (OSError, ValueError):
            return ""

    def processor(self) -> list[str]:
        words = []
        try:
            with open("/proc/cpuinfo", encoding="utf-8", errors="replace") as file:
                for line in file:
                    if not line.strip():
                        break
                    if line.startswith(_CPU_FIELDS):
                        words += line.partition(":")[2].split()
        except OSError:
            pass  # We then compile for the baseline.
        return words

    def cache_folder(self) -> str:
        # Importing platformdirs takes 15 ms, so its commonest answer is given here.
        base = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
        return os.path.join(base, "saphir") if os.path.isabs(base) else super().cache_folder()

    def library_files(self, name: str) -> list[str]:
        if "/" in name or name.endswith(".so") or ".so." in name:
            return [os.path.abspath(name) if os.path.exists(name) else name]
        if name in _C_LIBRARIES:
            return [_C_LIBRARIES[name]]
        return [f"lib{name}.so", *_versioned_files(f"lib{name}.so.")]

    def _find_in_glibc(self, name: str) -> int:
        if not self._standard:
            try:
                # Before glibc 2.34, threads and `dlopen` were apart.
                self._standard = [ctypes.CDLL(_C_LIBRARIES[n]) for n in ("c", "m", "pthread", "dl")]
            except OSError as error:
                raise CompileError(f"running code in this process needs glibc: {error}") from None
        return next(filter(None, (self.find(library, name) for library in self._standard)), 0)

    def find_standard(self, name: str) -> int:
        address = self._find_in_glibc(name)
        return address and (self.find(self._process, name) or address)

    def live_copy(self, name: str, address: int) -> int:
        """The executable may hold the live copy of `stdout` or `environ`, or replace `malloc`."""
        return self.find_standard(name) if address == self._find_in_glibc(name) else address

    def environment(self) -> int:
        return c_void_p.in_dll(self._process, "environ").value or 0

    def map(self, size: int, align: int, code_size: int) -> Mapping:
        return _Pages(self, size, align, PROT_READ | PROT_WRITE, MAP_PRIVATE | _MAP_ANONYMOUS)

    def stack(self) -> tuple[int, int]:
        thread = self.c_function("pthread_self", c_void_p)()
        attributes, bottom, size = (c_size_t * 16)(), c_size_t(), c_size_t()
        if not self.c_function("pthread_getattr_np", c_int, c_void_p, c_void_p)(thread, attributes):
            get = self.c_function("pthread_attr_getstack", c_int, c_void_p, c_void_p, c_void_p)
            get(attributes, byref(bottom), byref(size))
            self.c_function("pthread_attr_destroy", c_int, c_void_p)(attributes)
        return bottom.value, size.value


def _versioned_files(prefix: str) -> list[str]:
    """Without its development package, a library has only names like `libz.so.1`. Newest first."""
    paths = []
    standard = "/usr/local/lib", f"/usr/lib/{host_triple()}", "/usr/lib64", "/usr/lib"
    for folder in [*os.environ.get("LD_LIBRARY_PATH", "").split(":"), *standard]:
        try:
            versions = [
                name[len(prefix) :] for name in os.listdir(folder) if name.startswith(prefix)
            ]
        except OSError:
            continue
        for version in sorted(filter(str.isdecimal, versions), key=int, reverse=True):
            paths.append(os.path.join(folder, prefix + version))
    return paths


class _Pages(Pages):
    __slots__ = ()

    def install(self, code: bytes) -> None:
        ctypes.memmove(self.base, code, len(code))
        if not host_triple().startswith("x86_64"):
            # New code may still be in the data cache, and old code in the instruction cache.
            try:
                flush = ctypes.CDLL("libgcc_s.so.1")["__clear_cache"]
            except OSError:
                pass  # Linux also does this for a fresh page when it first becomes executable.
            else:
                flush(c_void_p(self.base), c_void_p(self.base + len(code)))
        self.protect(0, len(code), PROT_READ | PROT_EXEC)
