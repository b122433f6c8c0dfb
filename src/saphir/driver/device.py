"""The way from a module with kernels to the text of a GPU language."""

from __future__ import annotations

from copy import copy

from saphir.codegen.gpu.intrinsics import prepare_intrinsics
from saphir.codegen.gpu.model import DeviceCode, DeviceTarget
from saphir.driver.device_library import link_library
from saphir.driver.limits import compiling
from saphir.driver.stages import PTX
from saphir.ir import ops
from saphir.ir.graph import User
from saphir.ir.module import EXTERNAL, INTERNAL, Function, Module
from saphir.opt.pipeline import optimize
from saphir.opt.symbols import remove_dead_symbols
from saphir.support.diagnostics import CompileError
from saphir.support.options import Context

# These make library calls, tables of addresses or wide unaligned accesses, or they hide the form
# of addresses from the lowering. The device's own compiler reduces strength and unrolls.
_HOST_PASSES = {
    "memory-idioms",
    "switch-tables",
    "small-copies",
    "combine-bytes",
    "reduce-strength",
    "unroll-partly",
    "thread-states",
}


def compile_device(module: Module, language: str, context: Context) -> DeviceCode:
    """Compile a module's kernels, and what they reach, to `stages.PTX` or `stages.HSAIL`.

    The module may have been optimized or not, and is used up. Raises `CompileError` at whatever
    the device cannot do.
    """
    target: DeviceTarget
    if language == PTX:
        from saphir.targets.ptx.backend import compile_module
        from saphir.targets.ptx.target import Ptx

        target = Ptx()
    else:
        from saphir.targets.hsail.backend import compile_module
        from saphir.targets.hsail.target import Hsail

        target = Hsail()
    context = copy(context)
    options = context.options = copy(context.options)
    options.disabled_passes = options.disabled_passes | _HOST_PASSES
    options.pic = options.math_errno = False
    with compiling:
        context.timers.start("prepare for the device")
        _keep_kernels(module, context)
        link_library(module, target, context)
        prepare_intrinsics(module, target)
        optimize(module, target, context)
        context.timers.start("lower for the device")
        return compile_module(module, target, context)


def _keep_kernels(module: Module, context: Context) -> None:
    """Drop what no kernel reaches. The host may still write the variables that stay."""
    if not any("kernel" in function.attributes for function in module.functions()):
        raise CompileError(f"{module.name} has no kernel, so there is no code for a device")
    _resolve_aliases(module)
    linkages = {variable: variable.linkage for variable in module.variables()}
    module.assembly = []
    for symbol in module.symbols.values():
        is_kernel = isinstance(symbol, Function) and "kernel" in symbol.attributes
        if isinstance(symbol, Function):
            symbol.attributes -= {"constructor", "destructor"}
            symbol.features, symbol.keep = frozenset(), False
        if symbol.is_defined():
            symbol.linkage = EXTERNAL if is_kernel else INTERNAL
    remove_dead_symbols(module, context.diagnostics)
    for variable in module.variables():
        variable.linkage = INTERNAL if linkages[variable] == INTERNAL else EXTERNAL


def _resolve_aliases(module: Module) -> None:
    """Neither language has second names."""
    for variable in module.variables():
        variable.relocations = [(at, s.aliasee or s, add) for at, s, add in variable.relocations]
    for function in module.functions() if module.aliases() else ():
        for block in function.blocks:
            users: list[User] = [*block.instructions(), *block.succs]
            for user in users:
                for index, arg in enumerate(user.args):
                    if arg.op is ops.SYMBOL and arg.aux.aliasee is not None:
                        user.set_arg(index, arg.aux.aliasee.address)
    for alias in module.aliases():
        del module.symbols[alias.name]
