"""Runs a whole program in the reference interpreter, with the C library of this process."""

from __future__ import annotations

import ctypes
import locale
import os
import sys

from saphir.ir.interpreter import Interpreter
from saphir.ir.module import Module
from saphir.runtime.native_calls import NativeHost
from saphir.runtime.process import open_library
from saphir.support.diagnostics import CompileError
from saphir.systems import host_triple
from saphir.targets import AARCH64_LINUX

_NEED_THREADS = frozenset(["saphir.parallel", "__saphir_run_parallel", "__saphir_run_target"])
_PARTS_OF_LIBC = frozenset(["c", "m", "dl", "pthread", "rt"])

# The C library may keep pointers into a program that has ended: a stdio buffer, a signal handler.
_finished: list[Interpreter] = []


def interpret_main(module: Module, argv: list[str], libraries: list[str]) -> int:
    """Return the exit status. A library is a path, or a name as it would follow `-l`."""
    if not _NEED_THREADS.isdisjoint(module.symbols):
        raise CompileError("the interpreter cannot run parallel loops; leave out -fopenmp")
    # The process comes first: where it has copied one of libc's variables, libc uses that copy.
    process = ctypes.CDLL(None)
    host = NativeHost([process, *map(open_library, ["m", *libraries])])
    host.is_aapcs = host_triple() == AARCH64_LINUX
    host.may_free_blocks = not _PARTS_OF_LIBC.issuperset(libraries)
    interpreter = Interpreter(module, host=host)
    _finished.append(interpreter)
    environment = ctypes.c_void_p.in_dll(process, "environ").value or 0

    sys.stdout.flush()
    sys.stderr.flush()
    pythons_locale = locale.setlocale(locale.LC_ALL)
    locale.setlocale(locale.LC_ALL, "C")
    try:
        return interpreter.run_main([os.fsencode(argument) for argument in argv], environment)
    finally:
        process.fflush(None)
        locale.setlocale(locale.LC_ALL, pythons_locale)
