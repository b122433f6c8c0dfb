"""The operating systems, one module each, and the one place that picks among them.

`base.System` is the interface. What compiled C asks of a system is in `lib/openmp/system/`.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from saphir.systems.base import System

CPUS = {"x86_64": "x86_64", "amd64": "x86_64", "aarch64": "aarch64", "arm64": "aarch64"}
_NAMES = {"linux": "linux-gnu", "win32": "windows-msvc", "darwin": "apple-darwin"}

_host: list[System] = []


def host_triple() -> str:
    """Name the machine that we run on, which may be one that we cannot compile for."""
    if hasattr(os, "uname"):
        machine = os.uname().machine.lower()
    else:  # Under emulation, it is Python's own processor that counts.
        machine = next((name for name in CPUS if f"({name})" in sys.version.lower()), "unknown")
    cpu = CPUS.get(machine, machine) if sys.maxsize > 1 << 32 else f"32-bit {machine}"
    return f"{cpu}-{_NAMES.get(sys.platform, sys.platform)}"


def host() -> System:
    """On an unknown system, this does no more than cross-compiling needs."""
    if not _host:
        _host.append(_choose(sys.platform))
    return _host[0]


def _choose(platform: str) -> System:
    if platform == "linux":
        from saphir.systems.linux import Linux

        return Linux()
    if platform == "win32":
        from saphir.systems.windows import Windows

        return Windows()
    if platform == "darwin":
        from saphir.systems.macos import MacOS

        return MacOS()
    from saphir.systems.posix import Posix

    return Posix()


def at_fork(**hooks: Callable[[], object]) -> None:
    """Like `os.register_at_fork`, also where no process forks."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(**hooks)
