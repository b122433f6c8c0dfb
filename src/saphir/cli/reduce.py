"""`saphir reduce`: find the step at which saphir goes wrong, and shrink the program."""

from __future__ import annotations

import copy
import os
import shutil
import tempfile
import time
from dataclasses import replace

from saphir.cli.flags import parse
from saphir.cli.own_flags import split_at_dashes, take, take_passes
from saphir.cli.reporting import say
from saphir.cli.request import Request
from saphir.driver import stages
from saphir.driver.output import STANDARD_OUTPUT, check_outputs, write_output
from saphir.driver.signals import Interruptible
from saphir.ir.printer import print_module
from saphir.reduce.faults import Fault, find_fault
from saphir.reduce.shrink_c import shrink_c
from saphir.reduce.shrink_ir import shrink_ir
from saphir.reduce.trials import NATIVE, Setup, emulator
from saphir.support import languages
from saphir.support.diagnostics import CompileError, printable
from saphir.support.options import Context
from saphir.systems import host_triple
from saphir.targets import chosen_triple

_HELP = """\
usage: saphir reduce FILE [OPTION]... [-- ARGUMENT...]

Take a whole program, in C or IR (.sir), that saphir compiles wrongly, or any file on which it
crashes. Name the pass and the transformation at fault, and write a small program with that fault.
Give the flags that show it; the default is -O2.

  -o PATH          write the small program here, not to NAME.reduced.c or NAME.reduced.sir
  --emit=ir        shrink a C program's IR, which is quicker and needs no cvise
  --seconds=N      stop shrinking after N seconds (default: 600); with 0, do not shrink
  --passes=a,b     run these passes in place of the level's
  -l NAME          load the shared library libNAME.so too

Many variants of the program are run, each in an empty folder and with no input."""

# A smaller program may not earn a warning that the original is free of.
_GUARDS = ["-Wuninitialized", "-Wmaybe-uninitialized", "-Wreturn-type", "-Wformat"]
_LANGUAGES = (languages.C, languages.PREPROCESSED_C, languages.IR)


class _OutOfTime(Exception):
    pass


def reduce(arguments: list[str]) -> int:
    flags, for_program = split_at_dashes(arguments)
    if "--help" in flags:
        print(_HELP)
        return 0
    seconds, passes = ["600", *take(flags, "--seconds=")][-1], take_passes(flags)
    if not seconds.isdecimal():
        raise CompileError("--seconds= takes a whole number")
    request = parse(flags, level=2)
    setup = _setup(request, passes, for_program)
    path = request.files[0]
    is_ir = request.product == stages.IR or languages.language_of(path) == languages.IR
    suffix = ".sir" if is_ir else ".c"
    output = request.output or os.path.splitext(os.path.basename(path))[0] + ".reduced" + suffix
    check_outputs([output], request.files)
    if output == STANDARD_OUTPUT:
        raise CompileError("`saphir reduce` writes a file, each time that it gets further")
    if int(seconds) and not is_ir and shutil.which("cvise") is None:
        raise CompileError("shrinking C needs cvise; install it, or give --emit=ir or --seconds=0")

    with Interruptible():
        fault = find_fault(path, setup)
        _report(fault, path)
        if fault.wanted is not None and not fault.is_defined:
            _print("The interpreter could not run the program to its end, so it may be at fault")
            _print("itself, and it is not shrunk. Try -fsanitize=undefined, or a shorter run.")
        elif int(seconds):
            _shrink(fault, _whole_text(path, setup, is_ir), suffix, output, int(seconds))
    return 0


def _setup(request: Request, passes: list[str] | None, arguments: list[str]) -> Setup:
    request.check_files()
    others = [word for word in request.link_arguments if not word.startswith("-l")]
    is_source = len(others) == 1 and languages.language_of(others[0]) in _LANGUAGES
    if not is_source or others[0] == "-" or request.product not in (None, stages.IR):
        raise CompileError("`saphir reduce` takes one .c, .i or .sir file")
    options = request.options
    stages.make_target(options)  # It refuses unknown processors.
    triple = chosen_triple(options)
    if triple != host_triple() and shutil.which(emulator(triple)) is None:
        raise CompileError(
            f"cannot find `{emulator(triple)}`; install the Debian package qemu-user"
        )
    options.verify, options.warning_flags = True, _GUARDS
    libraries = [word[2:] for word in request.link_arguments if word.startswith("-l")]
    names = None if passes is None else tuple(passes)
    return Setup(options, names, tuple(arguments), tuple(libraries))


def _report(fault: Fault, path: str) -> None:
    _print(fault.describe())
    culprit = fault.first_bad_step(path)
    if not culprit.steps:
        _print("That is so with no optimization at all: see -fopt-fuel=0.")
        return
    step = culprit.last_step or f"step {culprit.steps}"
    if fault.mode == NATIVE and fault.is_defined:
        _print(f"The IR is right, so the code generator is at fault. The first to show it: {step}.")
    else:
        _print(f"The first step at fault: {step}.")
    _print(f"Compare -fopt-fuel={culprit.steps - 1} with -fopt-fuel={culprit.steps}.")


def _whole_text(path: str, setup: Setup, is_ir: bool) -> str:
    target, context = stages.make_target(setup.options), Context(setup.options)
    if is_ir:
        return print_module(stages.read_module(path, target, context))
    text = stages.compile_file(path, stages.BARE_PREPROCESSED, target, context)
    return text.decode(errors="surrogateescape")


def _shrink(fault: Fault, text: str, suffix: str, output: str, seconds: int) -> None:
    """The best program so far is always in `output`."""
    options = copy.copy(fault.setup.options)
    # The text has these already.
    options.macros, options.forced_includes, options.forced_macros = [], [], []
    fault = replace(fault, setup=replace(fault.setup, options=options))
    deadline = time.monotonic() + seconds
    sizes: list[int] = []
    with tempfile.NamedTemporaryFile(suffix=suffix) as scratch:

        def accepts(candidate: str) -> bool:
            if sizes and time.monotonic() > deadline:
                raise _OutOfTime
            data = candidate.encode(errors="surrogateescape")
            with open(scratch.name, "wb") as file:
                file.write(data)
            if not fault.shows_in(scratch.name):
                return False
            write_output(output, data)
            sizes.append(len(data))
            if os.isatty(2):
                os.write(2, b"\r\x1b[K%d bytes\r" % len(data))
            return True

        if not accepts(text):
            raise CompileError(
                f"the fault is gone once the program is written as one {suffix} file"
            )
        try:
            (shrink_ir if suffix == ".sir" else shrink_c)(text, accepts)
        except _OutOfTime:
            say("The time is up. Reducing the result again goes on from there.")
    _print(f"\nShrunk from {sizes[0]} to {sizes[-1]} bytes, in {output}.")
    _report(find_fault(output, fault.setup), output)


def _print(text: str) -> None:
    print(*map(printable, text.split("\n")), sep="\n", flush=True)
