"""Tells Linux's `perf` the names of loaded functions, through the map file that it looks for."""

from __future__ import annotations

import os

from saphir.objects.model import FUNCTION, ObjectFile, encode_name
from saphir.runtime.linker import Image
from saphir.systems import at_fork, host_triple

# The prefix also saves names of one or two letters, which perf would skip.
_LINE = b"%x %x saphir::%s\n"

_lines: list[bytes] = []


def name_functions(objects: list[ObjectFile], image: Image, base: int) -> bool:
    """Return whether `SAPHIR_PERF` asks for it. The file outlives the process."""
    if os.environ.get("SAPHIR_PERF", "") in ("", "0") or "linux" not in host_triple():
        return False
    lines = [
        _LINE % (base + image.offset(s), s.size, encode_name(s.name).replace(b"\n", b"?"))
        for obj in objects
        for s in obj.symbols
        if s.type == FUNCTION and s.section is not None
    ]
    _lines.extend(lines)
    _append(lines)
    return True


def _append(lines: list[bytes]) -> None:
    if not lines:
        return
    flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_NOFOLLOW | os.O_NONBLOCK
    try:
        with open(os.open(f"/tmp/perf-{os.getpid()}.map", flags, 0o600), "wb") as file:
            # Anybody can create a file of this name ahead of us.
            if os.fstat(file.fileno()).st_uid == os.geteuid():
                file.write(b"".join(lines))
    except OSError:
        pass  # The profile then shows addresses.


at_fork(after_in_child=lambda: _append(_lines))
