import os
import shlex
import subprocess
import sys

import pytest

from tests.helpers import ROOT


@pytest.fixture
def tools(tmp_path):
    """A folder for the front of PATH. It has this checkout's saphir-cc, and spoils its rivals."""
    folder = tmp_path / "bin"
    folder.mkdir()
    source, python = shlex.quote(str(ROOT / "src")), shlex.quote(sys.executable)
    scripts = {"saphir-cc": f'PYTHONPATH={source} exec {python} -m saphir cc "$@"'}
    for rival in ("cc", "gcc", "clang", "x86_64-linux-gnu-gcc"):
        scripts[rival] = f"echo {rival} must not be used >&2; exit 1"
    for name, script in scripts.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    return folder


@pytest.fixture
def shell(tools, tmp_path):
    """Run a command line with CC=saphir-cc, and return its output. It must succeed."""

    def run(line, folder=tmp_path, **variables):
        environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith("MAKE")},
            "PATH": f"{tools}{os.pathsep}{os.environ['PATH']}",
            "CC": "saphir-cc",
            **variables,
        }
        finished = subprocess.run(
            line, shell=True, cwd=folder, env=environment, capture_output=True, timeout=3600
        )
        output = finished.stdout.decode(errors="replace")
        assert finished.returncode == 0, (output + finished.stderr.decode(errors="replace"))[-6000:]
        return output

    return run
