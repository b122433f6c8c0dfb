"""From an optimized module to PTX text."""

from __future__ import annotations

from graphlib import CycleError, TopologicalSorter

from saphir.analysis.manager import Analyses
from saphir.codegen.gpu.lower import lower_module
from saphir.codegen.gpu.model import DeviceCode, DeviceTarget
from saphir.codegen.gpu.symbols import Symbols, storage
from saphir.ir.module import Module, Variable
from saphir.support.diagnostics import CompileError
from saphir.support.options import Context
from saphir.targets.ptx.functions import FunctionWriter, header

_HEADER = ".version 6.3\n.target sm_75\n.address_size 64"


def compile_module(module: Module, target: DeviceTarget, context: Context) -> DeviceCode:
    lower_module(module, target, context)
    symbols = Symbols(module, target)
    variables = [_variable(variable, symbols) for variable in _in_order(symbols.variables)]
    callees = [function for function in symbols.functions if "kernel" not in function.attributes]
    prototypes = [header(function, symbols) + ";" for function in callees]
    bodies = [
        FunctionWriter(function, symbols).write(Analyses(function, module, target, context))
        for function in symbols.functions
    ]
    parts = [_HEADER, "\n".join(variables), "\n".join(prototypes), *bodies]
    return symbols.describe("\n\n".join(filter(None, parts)) + "\n")


def _in_order(variables: list[Variable]) -> list[Variable]:
    """An initializer can only name what is declared before it."""
    named = {v: [s for _, s, _ in v.relocations if isinstance(s, Variable)] for v in variables}
    try:
        return list(TopologicalSorter(named).static_order())
    except CycleError as error:
        variable = error.args[1][0]
        message = f"the initializer of '{variable.name}' leads back to it, which PTX cannot express"
        raise CompileError(message, variable.location) from None


def _variable(variable: Variable, symbols: Symbols) -> str:
    name, data = symbols.names[variable], (variable.data or b"").rstrip(b"\0")
    size, align = storage(variable.size, variable.align)
    if variable.group:
        return f".shared .align {align} .b8 {name}[{size}];"
    if not variable.relocations:
        contents = f" = {{{', '.join(map(str, data))}}}" if data else ""
        return f".visible .global .align {align} .b8 {name}[{size}]{contents};"
    words = [str(int.from_bytes(data[at : at + 8], "little")) for at in range(0, size, 8)]
    for offset, symbol, addend in variable.relocations:
        if offset % 8:
            message = (
                f"'{variable.name}' starts with a misaligned address, which PTX cannot express"
            )
            raise CompileError(message, variable.location)
        words[offset // 8] = f"generic({symbols.names[symbol]})" + (f"+{addend}" if addend else "")
    contents = ", ".join(words)
    return f".visible .global .align {max(align, 8)} .u64 {name}[{len(words)}] = {{{contents}}};"
