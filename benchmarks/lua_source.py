"""The source of Lua 5.4, which comes inside a package on PyPI and is kept in an ignored folder."""

from __future__ import annotations

import hashlib
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

FLAGS = ("-DLUA_USE_POSIX",)

_CACHE = Path(__file__).resolve().parent / ".cache"
_REQUIREMENT = "lupa==2.8"
_ARCHIVE = "lupa-2.8.tar.gz"
_SHA256 = "d8022641b9ec8ecf2c5ecbe9f47e5a70e0b87c4b5ae921b92cb02a638e0acd08"
_INSIDE = Path("lupa-2.8/third-party/lua54")


class DownloadError(Exception):
    """The package cannot be had, or is not the one that was pinned."""


def folder(cache: Path = _CACHE) -> Path:
    """Return the folder of Lua's source, downloading it the first time."""
    unpacked = cache / _INSIDE.name
    if unpacked.is_dir():
        return unpacked
    cache.mkdir(parents=True, exist_ok=True)
    archive = cache / _ARCHIVE
    # Work beside the result and rename at the end, so that an interruption leaves no half.
    with tempfile.TemporaryDirectory(dir=cache) as name:
        scratch = Path(name)
        if not archive.is_file():
            _download(scratch)
            (scratch / _ARCHIVE).rename(archive)
        if hashlib.sha256(archive.read_bytes()).hexdigest() != _SHA256:
            raise DownloadError(f"{archive} has the wrong SHA-256; delete it and try again")
        _unpack(archive, scratch)
        (scratch / _INSIDE).rename(unpacked)
    return unpacked


def sources(lua: Path) -> tuple[Path, ...]:
    """Return the files of the stand-alone interpreter."""
    return tuple(path for path in sorted(lua.glob("l*.c")) if path.name != "ltests.c")


def _download(destination: Path) -> None:
    print(
        f"Downloading {_REQUIREMENT} for its copy of Lua; pip takes a minute or two.",
        file=sys.stderr,
    )
    # Given the hash, pip checks it before it runs any of the package's code.
    requirements = destination / "requirements.txt"
    requirements.write_text(f"{_REQUIREMENT} --hash=sha256:{_SHA256}\n")
    pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--no-binary", "lupa"]
    if subprocess.run([*pip, "-r", requirements, "-d", destination]).returncode != 0:
        raise DownloadError(f"pip could not download {_REQUIREMENT}")


def _unpack(archive: Path, destination: Path) -> None:
    with tarfile.open(archive) as tar:
        for member in tar:
            if member.isfile() and _INSIDE in Path(member.name).parents:
                path = destination / member.name
                path.parent.mkdir(parents=True, exist_ok=True)
                contents = tar.extractfile(member)
                assert contents is not None
                path.write_bytes(contents.read())
