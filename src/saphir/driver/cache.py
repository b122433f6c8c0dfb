"""The disk cache of compiled code. Whatever goes wrong with it costs a compile and no more.

An entry is one file: a checksum, then marshalled data. It is written under another name and then
renamed, so no process needs a lock. Entries become machine code in this process, so neither they
nor their folder are trusted if another user could have written them.

So that a write need not list the folder, each adds a byte per block to the file `tally`. Once
that is longer than the limit, the entries that were used least recently go.
"""

from __future__ import annotations

import marshal
import os
import stat

from saphir.driver.fingerprint import fingerprint
from saphir.support.diagnostics import SettingError
from saphir.systems import host

try:
    from _blake2 import blake2b  # hashlib's own, without the 5 ms that it takes to load OpenSSL.
except ImportError:
    from hashlib import blake2b

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SUFFIX = ".saphir"
_PARTIAL = ".saphir-partial"
_TALLY = "saphir-tally"
_DIGEST_SIZE = 20
_BLOCK = 4096
_DEFAULT_MEGABYTES = 256


def make_key(*parts: object) -> str:
    """Name what this build makes of `parts` on this machine. Their `repr` must say it all."""
    text = fingerprint() + repr(parts)
    return blake2b(text.encode(), digest_size=_DIGEST_SIZE).hexdigest()


class Cache:
    """The cache that the environment names. `limit` is in bytes."""

    __slots__ = ("folder", "limit")

    def __init__(self) -> None:
        self.folder = os.environ.get("SAPHIR_CACHE_DIR") or host().cache_folder()
        megabytes = os.environ.get("SAPHIR_CACHE_MB") or str(_DEFAULT_MEGABYTES)
        if not megabytes.isdecimal():
            raise SettingError(f"SAPHIR_CACHE_MB must be a whole number, not {megabytes!r}")
        self.limit = int(megabytes) << 20

    def get(self, key: str) -> Any:
        """Return what was stored, or None."""
        if not self.limit:
            return None
        try:
            with _Folder(self.folder) as folder:
                return folder.read(key)
        except OSError:
            return None

    def put(self, key: str, value: Any) -> None:
        data = marshal.dumps(value)
        blocks = _blocks(_DIGEST_SIZE + len(data))
        room = self.limit // _BLOCK
        if blocks > room:
            return
        try:
            os.makedirs(self.folder, 0o700, exist_ok=True)
            with _Folder(self.folder) as folder:
                folder.make_room(blocks, room)
                folder.write(key, data)
        except OSError:
            pass

    def usage(self) -> tuple[int, int]:
        """Return the number of entries and their bytes. Raises `OSError` if it is not usable."""
        with _Folder(self.folder) as folder:
            files = folder.files()
        return sum([name.endswith(_SUFFIX) for _, name, _ in files]), _BLOCK * _total(files)

    def clear(self) -> None:
        """Remove our files, and leave any others."""
        with _Folder(self.folder) as folder:
            folder.evict(-1)
            folder.remove(_TALLY)


class _Folder:
    __slots__ = ("_folder", "_open")

    def __init__(self, path: str) -> None:
        self._folder = host().open_folder(path)
        self._open = self._folder.open
        if not self._folder.is_private():
            self._folder.close()
            raise PermissionError(None, "other users can write to it")

    def __enter__(self) -> _Folder:
        return self

    def __exit__(self, *exception: object) -> None:
        self._folder.close()

    def read(self, key: str) -> Any:
        with open(key + _SUFFIX, "rb", opener=self._open) as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode) or not self._folder.is_private(file.fileno()):
                return None
            checksum, data = file.read(_DIGEST_SIZE), file.read()
            if checksum != _checksum(key, data):
                return None
            try:
                self._folder.touch(key + _SUFFIX, file.fileno())
            except OSError:
                pass  # A read-only cache still serves what it has.
        return marshal.loads(data)

    def write(self, key: str, data: bytes) -> None:
        partial = os.urandom(_DIGEST_SIZE).hex() + _PARTIAL
        try:
            with open(partial, "xb", opener=self._open) as file:
                file.write(_checksum(key, data) + data)
            self._folder.replace(partial, key + _SUFFIX)
        except BaseException:
            self.remove(partial)
            raise

    def make_room(self, blocks: int, room: int) -> None:
        with open(_TALLY, "ab", buffering=0, opener=self._open) as tally:
            used = os.fstat(tally.fileno()).st_size
            if not used or used + blocks > room:
                # A quarter more than is needed, so that the next scan is far off.
                tally.truncate(self.evict(room * 3 // 4 - blocks))
            tally.write(bytes(blocks))

    def evict(self, room: int) -> int:
        """Remove the oldest files until the rest fit in `room` blocks, and return their blocks."""
        files = sorted(self.files())
        used = _total(files)
        for _, name, blocks in files:
            if used <= room:
                break
            self.remove(name)
            used -= blocks
        return used

    def files(self) -> list[tuple[int, str, int]]:
        """List the time, name and blocks of each entry, and of what killed writers have left."""
        files = []
        for name in self._folder.names():
            if name[2 * _DIGEST_SIZE :] in (_SUFFIX, _PARTIAL):
                try:
                    status = self._folder.status(name)
                except FileNotFoundError:
                    continue
                if not stat.S_ISDIR(status.st_mode):
                    files.append((status.st_mtime_ns, name, _blocks(status.st_size)))
        return files

    def remove(self, name: str) -> None:
        try:
            self._folder.unlink(name)
        except FileNotFoundError:
            pass  # Another process was quicker.


def _checksum(key: str, data: bytes) -> bytes:
    """It covers the key too, so that an entry is worthless under another's name."""
    return blake2b(data, digest_size=_DIGEST_SIZE, key=key.encode()).digest()


def _blocks(size: int) -> int:
    return -(-size // _BLOCK)


def _total(files: list[tuple[int, str, int]]) -> int:
    return sum([blocks for _, _, blocks in files])
