"""Everything besides its input that decides what a compilation in this process produces."""

from __future__ import annotations

import os
import sys
from _imp import extension_suffixes

from saphir import __version__
from saphir.systems import host, host_triple

PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))

_known: list[str] = []


def fingerprint() -> str:
    if not _known:
        python = sys.implementation.cache_tag, extension_suffixes(), host_triple()
        _known.append(repr((__version__, _build(), python, _c_library(), _processor())))
    return _known[0]


def _build() -> list[tuple[str, int, int]]:
    """Like Python with its bytecode, we know that a file has changed by its size and its time."""
    files = []
    folders = [PACKAGE]
    for folder in folders:
        with os.scandir(folder) as entries:
            for entry in entries:
                if entry.name.endswith((".py", ".so", ".pyd", ".h", ".c", ".sir")):
                    status = entry.stat()
                    files.append((entry.path, status.st_size, status.st_mtime_ns))
                elif entry.name != "__pycache__" and entry.is_dir():
                    folders.append(entry.path)
    return sorted(files)


def _c_library() -> str:
    return host().c_library_version()


def _processor() -> list[str]:
    return host().processor()
