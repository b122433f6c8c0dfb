"""The GPU that the Python doors' tests use: a real one if there is one, and else the stand-in."""

import ctypes
import functools
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from saphir.api.jit import build
from saphir.driver.stages import HSAIL, PTX
from tests.gpu import stand_in
from tests.gpu.hsail_interpreter import HsailProgram
from tests.gpu.support import assemble

_PROBE = "from saphir.runtime.cuda.driver import device; device()"


@functools.cache
def has_hardware():
    """Ask another process, since the stand-in cannot replace a driver that is already loaded."""
    return not subprocess.run([sys.executable, "-c", _PROBE], capture_output=True).returncode


@functools.cache
def open_stand_in():
    """Return the stand-in, or None on real hardware."""
    if has_hardware():
        return None
    driver = stand_in.Driver()
    with tempfile.TemporaryDirectory() as folder:
        shim = stand_in.build_shim(Path(folder))
        driver.library = ctypes.CDLL(str(shim))
        driver.install(shim)
    return driver


def run_hsail_instead(monkeypatch):
    """Give the stand-in each kernel's HSAIL, and that language's interpreter."""
    if has_hardware():
        pytest.skip("NVIDIA's driver cannot run HSAIL")

    monkeypatch.setattr(stand_in, "PtxProgram", HsailProgram)
    monkeypatch.setattr(build, "_optimized", _optimized_as_hsail)


def _optimized_as_hsail(request, job):
    translation = build._translated(request)
    build._device_text(translation, HSAIL, job)
    build.complete(translation, job.target, job.context)
    return translation


def check_texts(function, folder, *args):
    """Both assemblers must accept the kernels, where they are installed."""
    for language, tool, show in (PTX, "ptxas", function.ptx), (HSAIL, "HSAILasm", function.hsail):
        if shutil.which(tool):
            assemble(SimpleNamespace(text=show(*args)), language, folder)
