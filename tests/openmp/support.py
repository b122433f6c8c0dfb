"""Builds OpenMP programs in this process, and runs them in another."""

import os
import subprocess
from pathlib import Path

from saphir.cli.main import main

PROGRAMS = Path(__file__).parent / "programs"


def build(source, output, *flags):
    """`source` is a path, or C text."""
    if isinstance(source, str):
        text, source = source, output.with_suffix(".c")
        source.write_text(text, encoding="utf-8")
    command = ["cc", "-fopenmp", f"-I{PROGRAMS}", str(source), *map(str, flags)]
    assert main([*command, "-o", str(output), "-lm"]) == 0
    return output


def run(*command, **variables):
    environment = {**os.environ, **{name: str(value) for name, value in variables.items()}}
    return subprocess.run(command, capture_output=True, text=True, env=environment, timeout=120)
