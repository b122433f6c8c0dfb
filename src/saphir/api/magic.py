"""`%%saphir`: a notebook's cell of C, whose functions become Python's."""

from __future__ import annotations

import argparse
import shlex
from typing import Any, NoReturn

from saphir.api.compile import compile_c
from saphir.api.errors import CompileError
from saphir.api.exploration import Exploration
from saphir.api.library import Function, Library


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message}\n{self.format_usage().strip()}")


def _parser() -> _Parser:
    parser = _Parser(prog="%%saphir", add_help=False, allow_abbrev=False)
    add = parser.add_argument
    add("name", nargs="?", help="also bind the library, which has the variables, to this name")
    add("-O", dest="level", type=int, choices=range(4), default=2, help="the level, 2 by default")
    for flag, meaning, help in (
        ("-D", "NAME[=BODY]", "define a macro"),
        ("-I", "FOLDER", "search this folder for headers"),
        ("-l", "LIBRARY", "link a shared library"),
    ):
        add(flag, action="append", default=[], metavar=meaning, help=help)
    add("-fopenmp", action="store_true", help="obey OpenMP's directives")
    add("--release-gil", action="store_true", help="let other threads run during calls")
    add("--explore", action="store_true", help="show what the compiler did")
    return parser


def load_ipython_extension(shell: Any) -> None:
    """`%load_ext saphir` calls this."""
    from IPython.core.error import UsageError

    def saphir(line: str, cell: str) -> Exploration | None:
        try:
            return _run(line, cell, shell)
        except (CompileError, ValueError) as error:
            # IPython prints this one without a traceback, which would only show our own frames.
            raise UsageError(str(error)) from None

    summary = "Compile a cell of C, and define each function that is not static."
    saphir.__doc__ = f"{summary}\n\n{_parser().format_help()}"
    shell.register_magic_function(saphir, "cell")


def _run(line: str, cell: str, shell: Any) -> Exploration | None:
    flags = _parser().parse_args(shlex.split(line))
    if flags.name is not None and not flags.name.isidentifier():
        raise ValueError(f"{flags.name!r} cannot be the name of a Python variable")
    macros = [text.partition("=") for text in flags.D]
    library = compile_c(
        "\n" + cell,  # The magic has the cell's first line.
        defines={name: body if equals else None for name, equals, body in macros},
        include_dirs=flags.I,
        libraries=flags.l,
        optimize=flags.level,
        openmp=flags.fopenmp,
        release_gil=flags.release_gil,
        name="<cell>",
    )
    # A variable would be a copy that C's writes never reach, so those stay in the library.
    names: dict[str, object] = {n: library[n] for n in library if isinstance(library[n], Function)}
    if flags.name is not None:
        names[flags.name] = library
    shell.push(names)
    return Library.explore(library) if flags.explore else None
