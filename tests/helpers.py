"""Builds and runs C programs through the commands, as a user would."""

import ctypes
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from saphir import __path__ as PACKAGE_PATH
from saphir.cli.version import is_compiled
from saphir.targets.aarch64.target import AArch64
from saphir.targets.x86_64.target import X86_64

ROOT = Path(__file__).parent.parent
# Where the saphir under test is: src, or the environment of the compiled build.
LIBRARY = str(Path(PACKAGE_PATH[0]).parent)
PROGRAMS = ROOT / "tests" / "programs"

IS_X86_64 = platform.machine() == "x86_64"
RUNS_CODE = platform.machine() in ("x86_64", "aarch64", "AMD64", "arm64")
# In an emulated Python, these build and run a program for the machine that it believes in.
GCC = os.environ.get("SAPHIR_TEST_GCC", "gcc")
RUNNER = os.environ.get("SAPHIR_TEST_RUNNER", "").split()
CHAR_IS_SIGNED = (sys.platform, platform.machine()) != ("linux", "aarch64")
IS_WINDOWS = sys.platform == "win32"
needs_pure_python = pytest.mark.skipif(is_compiled(), reason="it patches or traces the compiler")
needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux")
needs_dask_clock = pytest.mark.skipif(
    IS_WINDOWS and hasattr(ctypes.CDLL("ntdll"), "wine_get_version"),
    reason="under Wine, Dask's scheduler never finishes calibrating its clock",
)
needs_posix = pytest.mark.skipif(IS_WINDOWS, reason="it needs POSIX")
needs_x86_64 = pytest.mark.skipif(not IS_X86_64, reason="the host cannot run x86-64 code")
needs_avx2 = pytest.mark.skipif(
    not IS_X86_64 or "avx2" not in X86_64("native").features, reason="the host has no AVX2"
)


def target_for(march):
    """On x86-64, single features or the widest vector may follow: "x86-64+avx", "znver4/32"."""
    if march.startswith("arm"):
        return AArch64(march)
    march, _, widest = march.partition("/")
    processor, *changes = march.split("+")
    return X86_64(processor, int(widest or 64), tuple(changes))


def can_run(march):
    target = target_for(march)
    return target.name == platform.machine() and target.features <= type(target)("native").features


def needs_march(march):
    return pytest.mark.skipif(not can_run(march), reason=f"the host cannot run -march={march}")


def needs(program):
    return pytest.mark.skipif(shutil.which(program) is None, reason=f"{program} is not installed")


def saphir(*args, **options):
    """Run the `saphir` command with its checks on, and return the finished process."""
    environment = {**os.environ, "SAPHIR_VERIFY": "1", "PYTHONPATH": LIBRARY}
    command = [sys.executable, "-m", "saphir", *map(str, args)]
    return subprocess.run(command, capture_output=True, env=environment, timeout=300, **options)


def build_and_run(source, folder, *flags):
    """Build an executable in `folder`, run it, and return the finished process."""
    executable = folder / "program"
    built = saphir("cc", *flags, source, "-o", executable, "-lm")
    assert built.returncode == 0, built.stderr.decode(errors="replace")
    return subprocess.run([executable], capture_output=True, timeout=60)
