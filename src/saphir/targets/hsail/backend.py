"""From an optimized module to HSAIL text."""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.codegen.gpu.lower import lower_module
from saphir.codegen.gpu.model import DeviceCode, DeviceTarget
from saphir.codegen.gpu.symbols import Symbols, storage
from saphir.ir.module import Module, Variable
from saphir.support.options import Context
from saphir.targets.hsail.functions import FunctionWriter

_HEADER = "module &saphir.device:1:0:$full:$large:$default;"


def compile_module(module: Module, target: DeviceTarget, context: Context) -> DeviceCode:
    lower_module(module, target, context)
    symbols = Symbols(module, target)
    variables = [_variable(variable, symbols.names[variable]) for variable in symbols.variables]
    writers = [FunctionWriter(function, symbols) for function in symbols.functions]
    bodies = [w.write(Analyses(w.function, module, target, context)) for w in writers]
    parts = [_HEADER, "\n".join(variables), *bodies]
    code = symbols.describe("\n\n".join(filter(None, parts)) + "\n")
    for kernel in code.kernels.values():
        kernel.private_bytes += sum([writer.spilled_bytes for writer in writers])
    return code


def _variable(variable: Variable, name: str) -> str:
    size, align = storage(variable.size, variable.align)
    if variable.group:
        return f"align({align}) group_u8 &{name}[{size}];"
    # Without an initializer, its contents would be unspecified.
    data = (variable.data or b"").ljust(size, b"\0")
    return f"prog align({align}) global_u8 &{name}[{size}] = u8[]({', '.join(map(str, data))});"
