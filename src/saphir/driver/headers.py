"""Records of the headers that a compilation looked for, to check a cache entry or to replay."""

from __future__ import annotations

import os

from saphir.driver.fingerprint import PACKAGE
from saphir.support.diagnostics import CompileError
from saphir.support.files import Files
from saphir.support.location import Location, Source

# The C library's headers, as saphir writes them.
STANDARD_HEADERS = os.path.join(PACKAGE, "frontend", "c", "libc")

# For each path that was tried: its text, or else whether it exists. The misses matter, since a
# new file can hide a header that is further along the search path.
Record = dict[str, str | bool]
# A part of a file that `#embed` read has a key of this form, which no path has.
_PART = "{}\0{}\0{}"


def _is_ours(path: str) -> bool:
    """saphir's own headers are left out: they belong to its build, wherever that is installed."""
    return path.startswith(os.path.join(PACKAGE, "frontend", "c", "")) and os.pardir not in path


class Recorder(Files):
    __slots__ = ("record",)

    def __init__(self) -> None:
        super().__init__()
        self.record: Record = {}

    def exists(self, path: str) -> bool:
        exists = super().exists(path)
        return exists if _is_ours(path) else self.record.setdefault(path, exists) is not False

    def read(self, path: str, location: Location | None = None) -> Source:
        # A file is read once, so that an edit in mid-compile cannot make the record untrue.
        text = self.record.get(path)
        if isinstance(text, str):
            return Source(path, text)
        source = super().read(path, location)
        if not _is_ours(path):
            self.record[path] = source.text
        return source

    def read_bytes(self, path: str, offset: int, most: int, location: Location | None) -> bytes:
        key = _PART.format(path, offset, most)
        if key not in self.record:
            self.record[key] = super().read_bytes(path, offset, most, location).decode("latin-1")
        return str(self.record[key]).encode("latin-1")


class Replayer(Recorder):
    """Shows the files as they were recorded, perhaps on another machine."""

    __slots__ = ()

    def __init__(self, record: Record) -> None:
        super().__init__()
        self.record = record

    def exists(self, path: str) -> bool:
        if _is_ours(path):
            return super().exists(path)
        return self.record.get(path, False) is not False

    def read(self, path: str, location: Location | None = None) -> Source:
        if self.record.get(path) is True:
            raise CompileError(f"{path} was not included when this library was made", location)
        return super().read(path, location)


def is_current(record: Record, files: Files) -> bool:
    """Would a compilation find the same in `files` now?"""
    try:
        return all(_is_unchanged(key, seen, files) for key, seen in record.items())
    except CompileError:
        return False


def _is_unchanged(key: str, seen: str | bool, files: Files) -> bool:
    path, *part = key.split("\0")
    if part:
        return files.read_bytes(path, int(part[0]), int(part[1]), None).decode("latin-1") == seen
    return files.exists(path) == (seen is not False) and (
        isinstance(seen, bool) or files.read(path).text == seen
    )
