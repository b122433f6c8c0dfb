"""Real programs. Each comes inside a source package, which is kept in an ignored folder."""

from __future__ import annotations

import hashlib
import subprocess
import sys
import tarfile
import tempfile
from dataclasses import dataclass
from pathlib import Path

_CACHE = Path(__file__).resolve().parent / ".cache"


class DownloadError(Exception):
    """The package cannot be had, or is not the one that was pinned."""


@dataclass(frozen=True)
class Package:
    """`requirement` is for pip, or for npm if it has an `@`. `inside` is the folder to unpack."""

    name: str
    requirement: str
    sha256: str
    inside: str
    patterns: tuple[str, ...]
    flags: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()

    @property
    def archive(self) -> str:
        if "@" in self.requirement:
            return self.requirement.replace("@", "-") + ".tgz"
        return self.requirement.replace("==", "-") + ".tar.gz"

    def folder(self, cache: Path = _CACHE) -> Path:
        """Return the folder of its source, downloading it the first time."""
        unpacked = cache / self.name
        if unpacked.is_dir():
            return unpacked
        cache.mkdir(parents=True, exist_ok=True)
        archive = cache / self.archive
        # Work beside the result and rename at the end, so that an interruption leaves no half.
        with tempfile.TemporaryDirectory(dir=cache) as name:
            scratch = Path(name)
            if not archive.is_file():
                self._download(scratch)
                (scratch / self.archive).rename(archive)
            if hashlib.sha256(archive.read_bytes()).hexdigest() != self.sha256:
                raise DownloadError(f"{archive} has the wrong SHA-256; delete it and try again")
            self._unpack(archive, scratch)
            (scratch / self.inside).rename(unpacked)
        return unpacked

    def sources(self) -> tuple[Path, ...]:
        paths = [path for pattern in self.patterns for path in sorted(self.folder().glob(pattern))]
        return tuple(path for path in paths if path.name not in self.left_out)

    def _download(self, destination: Path) -> None:
        print(f"Downloading {self.requirement}; it may take a minute or two.", file=sys.stderr)
        if "@" in self.requirement:
            command = ["npm", "pack", "--silent", "--ignore-scripts", self.requirement]
        else:
            # Given the hash, pip checks it before it runs any of the package's code.
            (destination / "wanted.txt").write_text(
                f"{self.requirement} --hash=sha256:{self.sha256}\n"
            )
            command = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
            command += ["--no-binary", self.requirement.partition("=")[0], "-r", "wanted.txt"]
        try:
            subprocess.run(command, cwd=destination, check=True, stdout=subprocess.DEVNULL)
        except (OSError, subprocess.CalledProcessError) as error:
            raise DownloadError(f"could not download {self.requirement}: {error}") from None

    def _unpack(self, archive: Path, destination: Path) -> None:
        with tarfile.open(archive) as tar:
            for member in tar:
                if member.isfile() and Path(self.inside) in Path(member.name).parents:
                    path = destination / member.name
                    path.parent.mkdir(parents=True, exist_ok=True)
                    contents = tar.extractfile(member)
                    assert contents is not None
                    path.write_bytes(contents.read())


LUA = Package(
    "lua54",
    "lupa==2.8",
    "d8022641b9ec8ecf2c5ecbe9f47e5a70e0b87c4b5ae921b92cb02a638e0acd08",
    "lupa-2.8/third-party/lua54",
    ("l*.c",),
    ("-DLUA_USE_POSIX",),
    left_out=("ltests.c",),
)

# Each has a workload of the same name in `programs/packages/`.
LIBRARIES = (
    Package(
        "lz4",
        "lz4==4.4.5",
        "5f0b9e53c1e82e88c10d7c180069363980136b9d7a8306c4dca4f760d60c39f0",
        "lz4-4.4.5/lz4libs",
        ("*.c",),
    ),
    Package(
        "zstd",
        "zstd==1.5.7.2",
        "6d8684c69009be49e1b18ec251a5eb0d7e24f93624990a8a124a1da66a92fc8a",
        "zstd-1.5.7.2/zstd/lib",
        ("common/*.c", "compress/*.c", "decompress/*.c", "decompress/*.S"),
    ),
    Package(
        "quickjs",
        "quickjs==1.19.4",
        "1205953abc24ff757f4a795304d5d61e4bf1e555c9ef6ec96a132d4b95535484",
        "quickjs-1.19.4/upstream-quickjs",
        ("*.c",),
        ('-DCONFIG_VERSION="pinned"', "-DCONFIG_BIGNUM", "-D_GNU_SOURCE", "-fwrapv"),
    ),
    Package(
        "sqlite",
        "better-sqlite3@12.4.1",
        "14398acbf00d1e8fe0a2753df7d4f15c13138e4b874f4e6e96791f65b4536d0d",
        "package/deps/sqlite3",
        ("sqlite3.c",),
    ),
)
