"""Adds the compiled modules to a built copy of the package, and tries them out."""

from __future__ import annotations

import os
import subprocess
import sys
import sysconfig
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from setuptools import Distribution, Extension
from setuptools.command.build_ext import build_ext
from setuptools.errors import BaseError, CCompilerError

from tools.compiled.translate import HERE, BuildError, translate

# Every C file starts with the same huge headers, so several modules are compiled as one. This
# size keeps each run of the C compiler within about 500 MB.
_BYTES_IN_A_UNIT = 2_500_000


def obstacle() -> str | None:
    """Say why this machine cannot have the compiled build, if it cannot."""
    if sys.platform not in ("linux", "darwin"):
        return "it is made only for Linux and macOS"
    if sys.implementation.name != "cpython" or sysconfig.get_config_var("Py_GIL_DISABLED"):
        return "it needs CPython with the GIL"
    with tempfile.TemporaryDirectory() as folder:
        probe = Extension("probe", [str(HERE / "stack.c")])
        try:
            _build_extensions([probe], Path(folder), Path(folder))
        except (BaseError, CCompilerError, OSError):
            return "it needs a C compiler and Python.h"
    return None


def add_compiled_modules(source: Path, built: Path, scratch: Path) -> None:
    """`source` and `built` are the package's folders. A failure leaves `built` as pure Python."""
    remove_compiled_modules(built)
    try:
        extensions = translate(source, scratch)
        _build_extensions(extensions, built.parent, scratch)
        if _compile_sample(built) != _compile_sample(source):
            raise BuildError("its output differs from that of pure Python")
    except BaseException:
        remove_compiled_modules(built)
        raise


def remove_compiled_modules(built: Path) -> None:
    for path in built.parent.rglob("*.so"):
        path.unlink()


class _Builder(build_ext):  # type: ignore[misc]
    def build_extensions(self) -> None:
        """setuptools runs extensions in parallel, but not the files of the one large library."""
        library = self.extensions[0]
        *sources, last = map(Path, library.sources)

        def compile_unit(unit: Path) -> Any:
            flags, folders = library.extra_compile_args, library.include_dirs
            return self.compiler.compile([unit], self.build_temp, [], folders, extra_postargs=flags)

        with ThreadPoolExecutor(self.parallel) as pool:
            for objects in pool.map(compile_unit, _units(sources, Path(self.build_temp))):
                library.extra_objects += objects
        library.sources = [str(last)]
        super().build_extensions()


def _units(sources: list[Path], folder: Path) -> list[Path]:
    units = [path for path in sources if not path.name.startswith("__native_saphir___")]
    groups: list[list[Path]] = []
    for path in sorted(set(sources) - set(units)):
        if not groups or sum(member.stat().st_size for member in groups[-1]) > _BYTES_IN_A_UNIT:
            groups.append([])
        groups[-1].append(path)
    for number, group in enumerate(groups):
        units.insert(0, folder / f"unit{number}.c")
        units[0].write_bytes(b"\n".join(path.read_bytes() for path in group))
    return units


def _build_extensions(extensions: list[Extension], destination: Path, scratch: Path) -> None:
    command = _Builder(Distribution({"ext_modules": extensions}))
    command.build_lib, command.build_temp = str(destination), str(scratch)
    command.force, command.parallel = True, min(os.cpu_count() or 1, 8)
    command.ensure_finalized()
    command.run()


def _compile_sample(package: Path) -> bytes:
    command = [sys.executable, "-B", "-m", "saphir", "cc", "--target=x86_64-linux-gnu", "-O2", "-S"]
    done = subprocess.run(
        [*command, "-fverify", "-o", "-", str(HERE / "sample.c")],
        cwd=package.parent,
        capture_output=True,
    )
    if done.returncode != 0:
        raise BuildError(f"it could not compile a sample: {done.stderr.decode(errors='replace')}")
    return done.stdout
