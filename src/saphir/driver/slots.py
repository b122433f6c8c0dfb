"""How many processes may work at once: what make's jobserver allows, or else the idle CPUs.

Every process owns one slot. Each further one is a byte in a pipe, which is taken before a worker
starts and put back when it ends. Workers inherit the pipe, so theirs count against the same limit.
"""

from __future__ import annotations

import os
import re
import stat


class Slots:
    """`jobs` is a fixed limit, or 0 to fit in with whatever else is running."""

    __slots__ = ("_heeds_load", "_reader", "_writer")

    def __init__(self, jobs: int = 0) -> None:
        shared = None if jobs else _open_jobserver()
        self._heeds_load = not jobs and shared is None
        self._reader, self._writer = shared or os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        if shared is None:
            os.write(self._writer, b"+" * (min(jobs or len(os.sched_getaffinity(0)), 4096) - 1))

    def take(self) -> bytes:
        """Return a token, which is empty if there is none now."""
        if self._heeds_load and _is_busy():
            return b""
        try:
            return os.read(self._reader, 1)
        except BlockingIOError:
            return b""

    def put_back(self, token: bytes) -> None:
        os.write(self._writer, token)

    def close(self) -> None:
        os.close(self._reader)
        os.close(self._writer)


def _open_jobserver() -> tuple[int, int] | None:
    pattern = r"--jobserver-(?:auth|fds)=(?:fifo:(\S+)|(\d+),(\d+))"
    found = re.findall(pattern, os.environ.get("MAKEFLAGS", ""))
    if not found:
        return None
    fifo, *descriptors = found[-1]
    # Opening the pipe anew lets us read without blocking, and leaves make's own mode alone.
    paths = [fifo or f"/proc/self/fd/{number}" for number in descriptors]
    try:
        # make closes its pipe for most commands, and the numbers may since name other files.
        reader, writer = map(os.stat, paths)
        if not (stat.S_ISFIFO(reader.st_mode) and os.path.samestat(reader, writer)):
            return None
        return os.open(paths[0], os.O_RDONLY | os.O_NONBLOCK), os.open(paths[1], os.O_WRONLY)
    except OSError:
        return None


def _is_busy() -> bool:
    """Is a process running on every CPU, not counting the one that asks?"""
    try:
        with open("/proc/loadavg", "rb") as file:
            running = int(file.read().split()[3].partition(b"/")[0])
    except (OSError, IndexError, ValueError):
        return False
    return running > (os.cpu_count() or 1)
