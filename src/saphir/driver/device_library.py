"""Gives a device module the C library functions that it calls, from `lib/device.c`."""

from __future__ import annotations

import os

from saphir.analysis.call_graph import references
from saphir.codegen.gpu.model import callee_name, instructions
from saphir.ir import kernels
from saphir.ir.module import INTERNAL, Function, Module, Symbol
from saphir.ir.target import Target
from saphir.support.options import Context, Options


def link_library(module: Module, target: Target, context: Context) -> None:
    """Redirect the calls of undefined functions. Those that the library lacks are left to fail."""
    calls = [
        value
        for function in module.functions()
        for value in instructions(function)
        if callee_name(value) and callee_name(value) not in kernels.SIGNATURES
    ]
    if not calls:
        return
    library = _read_library(target, context)
    work: list[Symbol] = []
    for call in calls:
        routine = library.symbols.get(callee_name(call))
        if isinstance(routine, Function) and routine.linkage != INTERNAL:
            call.set_arg(0, routine.address)
            work.append(routine)
    needed: dict[Symbol, None] = {}
    while work:
        symbol = work.pop()
        if symbol not in needed:
            needed[symbol] = None
            work += references(symbol)
    for symbol in needed:
        symbol.name, symbol.linkage = f"saphir.{symbol.name}", INTERNAL
        module.add(symbol)


def _read_library(target: Target, context: Context) -> Module:
    from saphir import lib
    from saphir.driver.stages import read_module
    from saphir.lib.device_routines import complete_library

    options = Options(context.options.level)  # The user's licences must not reach these formulas.
    options.math_errno = False
    path = os.path.join(os.path.dirname(lib.__file__), "device.c")
    library = read_module(path, target, Context(options))
    complete_library(library)
    return library
