"""`saphir`: the command that holds the others."""

from __future__ import annotations

import sys

from saphir import __version__
from saphir.cli.reporting import run_command, run_compiler, say
from saphir.support.diagnostics import CompileError

_HELP = """\
usage: saphir COMMAND [ARGUMENT]...

  run FILE.c [-- ARGS]          compile a program and run it in this process
  opt FILE.sir --passes=a,b     run chosen passes on IR and print the result
  explore FILE -o PAGE.html     write a page that shows what the compiler does
  validate FILE                 check that each pass keeps the meaning of the code
  reduce FILE                   find the step at which saphir goes wrong, and shrink the program
  cc [OPTION]... FILE...        compile and link with gcc's flags, like saphir-cc
  cache [clear]                 show or empty the cache of code compiled from Python

`saphir COMMAND --help` says more, and `saphir --version` prints the version."""


def main(arguments: list[str] | None = None) -> int:
    if (sys.argv[1:] if arguments is None else arguments)[:1] == ["cc"]:
        return run_compiler(_dispatch, arguments)
    return run_command(_dispatch, arguments)


def _dispatch(arguments: list[str]) -> int:
    if not arguments:
        say(_HELP)
        return 1
    command, rest = arguments[0], arguments[1:]
    if command == "run":
        from saphir.cli.run import run

        return run(rest)
    if command == "opt":
        from saphir.cli.opt import opt

        return opt(rest)
    if command == "explore":
        from saphir.cli.explore import explore

        return explore(rest)
    if command == "validate":
        from saphir.cli.validate import validate

        return validate(rest)
    if command == "reduce":
        from saphir.cli.reduce import reduce

        return reduce(rest)
    if command == "cc":
        from saphir.cli.cc import compile_and_link

        return compile_and_link(rest)
    if command == "cache":
        from saphir.cli.cache import cache

        return cache(rest)
    if command not in ("--help", "-h", "--version"):
        raise CompileError(
            f"unknown command '{command}'; "
            "the commands are run, opt, explore, validate, reduce, cc and cache"
        )
    from saphir.cli.version import describe_build

    print(f"saphir {__version__}\n{describe_build()}" if command == "--version" else _HELP)
    return 0
