"""What a compilation sees of the world outside its main source."""

from __future__ import annotations

import os

from saphir.support.diagnostics import CompileError
from saphir.support.location import Location, Source

LARGEST_SOURCE = 128  # In MB.


class Files:
    """Reads headers from the disk. A subclass may record what is read, or replay a record."""

    __slots__ = ("has_read_clock", "included", "main")

    def __init__(self) -> None:
        self.has_read_clock = False  # Then the same files do not give the same program twice.
        self.main: Source | None = None  # Standard input could not be read again.
        # Each inclusion: its path, its depth, and whether it is a system header.
        self.included: list[tuple[str, int, bool]] = []

    def exists(self, path: str) -> bool:
        return os.path.exists(path) and not os.path.isdir(path)

    def read(self, path: str, location: Location | None = None) -> Source:
        return read_source(path, location)

    def read_bytes(self, path: str, offset: int, most: int, location: Location | None) -> bytes:
        try:
            with open(path, "rb") as file:
                if offset:
                    file.seek(offset)
                return file.read(most)
        except OSError as error:
            raise CompileError(f"cannot read {path}: {error.strerror}", location) from None


def read_source(path: str, location: Location | None = None) -> Source:
    """Read a file, or standard input for "-". Bytes that are not UTF-8 become surrogates."""
    is_stdin = path == "-" and location is None
    try:
        with open(
            0 if is_stdin else path,
            encoding="utf-8",
            errors="surrogateescape",
            closefd=not is_stdin,
        ) as file:
            pieces: list[str] = []
            while len(pieces) <= LARGEST_SOURCE and (piece := file.read(1 << 20)):
                pieces.append(piece)
    except OSError as error:
        raise CompileError(f"cannot read {path}: {error.strerror}", location) from None
    if len(pieces) > LARGEST_SOURCE:
        raise CompileError(f"{path} is larger than {LARGEST_SOURCE} MB", location)
    text = "".join(pieces)
    if text.startswith(("\udcff\udcfe", "\udcfe\udcff")):
        raise CompileError(f"{path} is in UTF-16 or UTF-32; save it as UTF-8", location)
    # Editors on Windows may add a byte order mark, and those of DOS a closing Ctrl-Z.
    return Source("<stdin>" if is_stdin else path, text.removeprefix("\ufeff").removesuffix("\x1a"))
