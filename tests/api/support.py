import ctypes
import os
import subprocess
import sys
from pathlib import Path

from tests.helpers import IS_WINDOWS, LIBRARY


def start_python(*arguments, cwd=None, **variables):
    environment = {**os.environ, "PYTHONPATH": LIBRARY, **variables}
    command = [sys.executable, *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, env=environment, cwd=cwd, text=True, **pipes)


def output_of(process, timeout=600):
    try:
        output, errors = process.communicate(timeout=timeout)
    finally:
        process.kill()
    assert process.returncode == 0, errors
    return output


def python(code, **options):
    """Run code in a fresh process, and return what it prints."""
    return output_of(start_python("-c", code, **options))


def mappings():
    """Return the start, end and protection of each mapping of this process."""
    if IS_WINDOWS:
        return list(_regions())
    rows = [line.split()[:2] for line in Path("/proc/self/maps").read_text().splitlines()]
    return [(*[int(end, 16) for end in span.split("-")], letters) for span, letters in rows]


def _regions():
    start, region = 0, (ctypes.c_uint64 * 6)()
    while ctypes.windll.kernel32.VirtualQuery(ctypes.c_void_p(start), region, 48):
        end, protection = start + region[3], region[4] >> 32
        yield start, end, "w" * bool(protection & 0xCC) + "x" * bool(protection & 0xF0)
        start = end


def is_executable(address):
    return any(start <= address < end and "x" in letters for start, end, letters in mappings())
