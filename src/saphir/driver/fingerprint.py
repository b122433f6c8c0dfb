"""Everything besides its input that decides what a compilation in this process produces."""

from __future__ import annotations

import os
import sys

from saphir import __version__
from saphir.targets import host_triple

PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))

_CPU_FIELDS = (b"vendor_id", b"cpu family", b"model", b"flags", b"Features", b"CPU part")

_known: list[str] = []


def fingerprint() -> str:
    if not _known:
        python = sys.implementation.cache_tag, sys.abiflags, host_triple()
        _known.append(repr((__version__, _build(), python, _c_library(), _processor())))
    return _known[0]


def _build() -> list[tuple[str, int, int]]:
    """Like Python with its bytecode, we know that a file has changed by its size and its time."""
    files = []
    folders = [PACKAGE]
    for folder in folders:
        with os.scandir(folder) as entries:
            for entry in entries:
                if entry.name.endswith((".py", ".so", ".h", ".c", ".sir")):
                    status = entry.stat()
                    files.append((entry.path, status.st_size, status.st_mtime_ns))
                elif entry.name != "__pycache__" and entry.is_dir():
                    folders.append(entry.path)
    return sorted(files)


def _c_library() -> str | None:
    try:
        return os.confstr("CS_GNU_LIBC_VERSION")
    except (OSError, ValueError):
        return None


def _processor() -> list[bytes]:
    """Return the lines that describe the first CPU. Without them, we compile for the baseline."""
    lines = []
    try:
        with open("/proc/cpuinfo", "rb") as file:
            for line in file:
                if not line.strip():
                    break
                if line.startswith(_CPU_FIELDS):
                    lines.append(line)
    except OSError:
        pass
    return lines
