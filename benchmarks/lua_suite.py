"""Build Lua with saphir at each level, and run Lua's own test suite on each build."""

from __future__ import annotations

import argparse
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks import packages
from benchmarks.catalog import Compiler, lua_program, peer
from benchmarks.measure import Announce, Result, build
from tools.commands import SAPHIR_CC, printable, progress_display, run
from tools.machines import HOST, Machine, add_target_option

_TIMEOUT = 600


def check(compiler: Compiler, announce: Announce, machine: Machine = HOST) -> str | None:
    """Return what went wrong, if anything did."""
    result = Result()
    with tempfile.TemporaryDirectory(prefix="saphir-lua-") as name:
        executables = build(lua_program({}), {compiler: result}, Path(name), announce)
        if result.failures:
            return result.failures[0]
        announce(f"running the suite from {compiler.label}")
        tests = shutil.copytree(packages.LUA.folder() / "testes", Path(name) / "testes")
        # `_U` leaves out the tests that need Lua's internal test library or are not portable.
        lua = [*machine.runner, str(executables[compiler])]
        outcome = run([*lua, "-e_U=true", "all.lua"], _TIMEOUT, tests)
    if outcome.status == 0 and b"final OK !!!" in outcome.stdout:
        return None
    lines = [line for text in (outcome.stdout, outcome.stderr) for line in text.splitlines()[-10:]]
    ending = [printable(line.decode(errors="replace").expandtabs()) for line in lines]
    return "\n".join([f"the suite {outcome.describe()}", *ending])


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.lua_suite", description=__doc__)
    parser.add_argument("--levels", default="0,2", help="the -O levels (default: 0,2)")
    parser.add_argument("--flags", type=shlex.split, default="", help="as --flags=-fverify")
    parser.add_argument("--gcc", action="store_true", help="build with gcc, to check the set-up")
    add_target_option(parser)
    options = parser.parse_args(arguments)
    machine = options.target
    choices = [(f"-O{level}", *options.flags) for level in options.levels.split(",")]
    compilers = [
        peer(machine.gcc, *flags)
        if options.gcc
        else Compiler("saphir", (*SAPHIR_CC, *machine.flags), flags)
        for flags in choices
    ]
    try:
        steps = len(lua_program({}).sources) + 1
    except packages.DownloadError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1

    failed = False
    with progress_display() as progress:
        task = progress.add_task("", total=steps * len(compilers))
        for compiler in compilers:
            problem = check(
                compiler, lambda step: progress.update(task, advance=1, description=step), machine
            )
            print(f"{compiler.label}: {problem or 'passed'}", flush=True)
            failed |= problem is not None
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
