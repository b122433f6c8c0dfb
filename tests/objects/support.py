"""Compiles in this process, straight to an object or by way of the GNU assembler."""

import subprocess

import pytest

from saphir.driver import stages
from saphir.support.options import Context, Options
from tests.helpers import needs, needs_x86_64
from tests.targets.x86_64.support import needs_binutils, run

needs_tools = [needs_x86_64, needs_binutils, needs("gcc")]
both_routes = pytest.mark.parametrize("route", [stages.OBJECT, stages.ASSEMBLY])


def compile_text(source, text, route=stages.OBJECT, level=0, **choices):
    """Save `text` as `source`, and return the path of its object."""
    source.write_text(text, encoding="utf-8")
    options = Options(level, verify=True)
    for name, value in choices.items():
        setattr(options, name, value)
    output = stages.compile_file(str(source), route, stages.make_target(options), Context(options))
    path = source.with_suffix(".o")
    if route == stages.OBJECT:
        path.write_bytes(output)
    else:
        source.with_suffix(".s").write_bytes(output)
        run("as", source.with_suffix(".s"), "-o", path)
    return path


def link(folder, *inputs, main=None, compiler="gcc"):
    """Link, with `main` as the other compiler's part of the program. Any warning fails."""
    if main is not None:
        harness = folder / ("harness.c" if compiler == "gcc" else "harness.cc")
        harness.write_text(main)
        inputs = (harness, *inputs)
    run(compiler, *inputs, "-o", folder / "program")
    return folder / "program"


def execute(*command):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=60)
