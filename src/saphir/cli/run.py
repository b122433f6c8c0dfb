"""`saphir run`: compile a program and run it in this process, with no linker."""

from __future__ import annotations

import os
import signal

from saphir.cli.compilation import compilation
from saphir.cli.flags import parse
from saphir.cli.own_flags import split_at_dashes
from saphir.cli.request import Request
from saphir.driver import stages
from saphir.support import languages
from saphir.support.diagnostics import CompileError
from saphir.systems import host_triple
from saphir.targets import chosen_triple

_HELP = """\
usage: saphir run [OPTION]... FILE... [-- ARGUMENT...]

Compile C or IR (.sir) into this process, call `main` with the arguments, and exit with its
status. The defaults are -O2 and -march=native, and the C and math libraries are loaded.

  --interpret   run one file in the reference interpreter, which stops at undefined behaviour;
                the IR is not optimized unless -O is given
  -l NAME       load the shared library libNAME.so too

The options of saphir-cc for the language, the code and reports apply."""


def run(arguments: list[str]) -> int:
    flags, for_program = split_at_dashes(arguments)
    if "--help" in flags:
        print(_HELP)
        return 0
    is_interpreted = "--interpret" in flags
    flags = [flag for flag in flags if flag != "--interpret"]
    request = parse(flags, 0 if is_interpreted else 2, "native")
    if chosen_triple(request.options) != host_triple():
        raise CompileError("`saphir run` cannot run code for another machine; use saphir-cc")
    libraries = _libraries(request)
    request.check_files()
    if not request.files:
        raise CompileError("no input files")
    argv = [os.path.splitext(request.files[0])[0], *for_program]
    return (_interpret if is_interpreted else _execute)(request, argv, libraries)


def _libraries(request: Request) -> list[str]:
    """Return the names after `-l`, and refuse whatever only a linker could do."""
    writes_rule = request.modes & {"-MD", "-MMD"}
    if request.product or request.output or request.link_kind != "pie" or writes_rule:
        raise CompileError("`saphir run` writes no file; use saphir-cc for that")
    names = []
    for index, argument in enumerate(request.link_arguments):
        if request.languages.get(index) in (languages.C, languages.PREPROCESSED_C, languages.IR):
            continue
        if not argument.startswith("-l"):
            raise CompileError(
                f"`saphir run` cannot load '{argument}'; the program's arguments go after --"
            )
        names.append(argument[2:])
    return names


def _execute(request: Request, argv: list[str], libraries: list[str]) -> int:
    from saphir.runtime.loader import load

    target = stages.make_target(request.options)
    objects = []
    for number in range(len(request.languages)):
        with compilation(request, number) as (path, context):
            objects.append(stages.compile_object(path, target, context))
    program = load(objects, libraries)
    _restore_signals()
    return program.run_main(argv)


def _interpret(request: Request, argv: list[str], libraries: list[str]) -> int:
    from saphir.runtime.interpret import interpret_main

    if len(request.files) > 1:
        raise CompileError("--interpret takes one file")
    read = stages.optimized_module if request.has_level else stages.read_module
    with compilation(request) as (path, context):
        module = read(path, stages.make_target(request.options), context)
    _restore_signals()
    return interpret_main(module, argv, libraries)


def _restore_signals() -> None:
    """Undo Python's handlers: it cannot act on Ctrl-C while native code runs."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
