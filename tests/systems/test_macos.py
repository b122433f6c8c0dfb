"""The macOS loader, against a stand-in for libSystem that enforces Apple's rules on Linux."""

import ctypes
import subprocess

import pytest

from saphir.driver.openmp import runtime_object
from saphir.support.diagnostics import CompileError
from saphir.systems import macos
from saphir.systems.base import PAGE
from tests.api.support import is_executable
from tests.helpers import needs, needs_linux, needs_x86_64

STAND_IN = """
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
char *jit, *flushed;
size_t jit_size;
int stolen, is_protected = 1;
void *mmap(void *at, size_t size, int protection, int flags, int file, off_t offset) {
    int is_jit = flags & 0x800;
    if ((flags & ~0x800) != 0x1002 || !is_jit != !(protection & PROT_EXEC)) return MAP_FAILED;
    if (at && stolen) stolen--, at = (void *)(1L << 40);
    at = (void *)syscall(SYS_mmap, at, size, is_jit ? 5L : protection, 0x22L, -1L, 0L);
    if (is_jit) jit = at, jit_size = size;
    return at;
}
int munmap(void *at, size_t size) {
    if ((char *)at > jit && (char *)at < jit + jit_size) jit_size = (char *)at - jit;
    return syscall(SYS_munmap, at, size);
}
int mprotect(void *at, size_t size, int protection) {
    if ((char *)at >= jit && (char *)at < jit + jit_size) return -1;
    return syscall(SYS_mprotect, at, size, (long)protection);
}
void pthread_jit_write_protect_np(int on) {
    syscall(SYS_mprotect, jit, jit_size, (is_protected = on) ? 5L : 3L);
}
void sys_icache_invalidate(char *at, size_t size) { flushed = at + size; }
"""


@needs("gcc")
@needs_linux
@needs_x86_64
def test_code_and_data_are_mapped_apart(tmp_path, monkeypatch):
    path = str(tmp_path / "libSystem.so")
    command = ["gcc", "-shared", "-fPIC", "-xc", "-", "-o", path]
    subprocess.run(command, input=STAND_IN, text=True, check=True)
    monkeypatch.setattr(macos, "LIB_SYSTEM", path)
    system, library = macos.MacOS(), ctypes.CDLL(path)
    ctypes.c_int.in_dll(library, "stolen").value = 3
    pages = system.map(3 * PAGE, PAGE, PAGE)
    code = b"\x8b\x05" + (2 * PAGE - 6).to_bytes(4, "little") + b"\xc3"  # Return the variable.
    pages.install(code)
    pages.freeze(PAGE, 2 * PAGE)
    ctypes.c_int.from_address(pages.base + 2 * PAGE).value = 42
    assert ctypes.CFUNCTYPE(ctypes.c_int)(pages.base)() == 42
    assert ctypes.c_void_p.in_dll(library, "flushed").value == pages.base + len(code)
    assert not is_executable(pages.base + PAGE)
    pages.unmap()
    assert not is_executable(pages.base)
    ctypes.c_int.in_dll(library, "stolen").value = 100
    with pytest.raises(CompileError, match="next to its code"):
        system.map(2 * PAGE, PAGE, PAGE)


def test_the_pool_uses_libsystems_names(monkeypatch):
    monkeypatch.setenv("SAPHIR_CACHE_MB", "0")
    names = {symbol.name for symbol in runtime_object("host", "aarch64-apple-darwin").symbols}
    assert {"__stderrp", "dispatch_once_f"} <= names and not {"stderr", "syscall"} & names
