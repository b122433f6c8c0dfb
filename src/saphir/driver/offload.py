"""Compiles a module's kernels, and embeds them with what `lib/openmp/device.h` describes."""

from __future__ import annotations

from saphir.codegen.gpu.model import DeviceCode, callee_name, instructions
from saphir.driver.device import compile_device
from saphir.driver.stages import HSAIL
from saphir.ir import kernels
from saphir.ir.builder import Builder
from saphir.ir.graph import const
from saphir.ir.module import INTERNAL, Function, Module, Symbol, Variable
from saphir.ir.offload import IMAGE, Offload
from saphir.ir.parallel import call_known
from saphir.ir.target import Target
from saphir.ir.types import I32, Signature
from saphir.opt.pipeline import Optimization
from saphir.support.options import Context

_WORD = 8
_BEFORE_THE_USERS = 100  # Their constructors have priorities from 101 on.

# On a device, a group is a team.
_INDICES = {
    "omp_get_thread_num": kernels.THREAD_INDEX,
    "omp_get_num_threads": kernels.GROUP_SIZE,
    "omp_get_max_threads": kernels.GROUP_SIZE,
    "omp_get_thread_limit": kernels.GROUP_SIZE,
    "omp_get_team_num": kernels.GROUP_INDEX,
    "omp_get_num_teams": kernels.GROUP_COUNT,
}
_CONSTANTS = {"omp_is_initial_device": 0, "omp_get_level": 1}


def kernel_text(module: Module, target: Target, context: Context) -> str:
    """Return the code of a module's target loops, or if it has none, of its own kernels."""
    if module.offload is not None:
        Optimization(module, target, context)
        if module.offload.kernels:
            return _compile_kernels(module.offload, context).text
    return compile_device(module, context.options.offload, context).text


def _compile_kernels(offload: Offload, context: Context) -> DeviceCode:
    device = offload.device
    for function in device.functions():
        for value in instructions(function):
            name = callee_name(value) if value.type is I32 else ""
            if name in _INDICES:
                value.replace_with(
                    kernels.index(Builder.ahead_of(value), device, _INDICES[name], 0)
                )
            elif name in _CONSTANTS:
                value.replace_with(const(I32, _CONSTANTS[name]))
    return compile_device(device, context.options.offload, context)


def embed_kernels(module: Module, offload: Offload, context: Context) -> None:
    """Define the image that the launches name, and a constructor that registers it."""
    code = _compile_kernels(offload, context)
    is_hsa = context.options.offload == HSAIL
    contents = code.text.encode()
    if is_hsa:
        from saphir.driver.brig import finalize

        context.timers.start("finalize HSAIL")
        contents = finalize(code)

    data = _Data(module)
    described: list[int | Symbol] = []
    for function in offload.kernels:
        kernel = code.kernels[function.name]
        path, line, _ = function.location.resolve() if function.location else (module.name, 0, 0)
        described += [data.text(kernel.symbol), data.text(f"{path}:{line}")]
        described += [kernel.argument_bytes, function in offload.failing]
        described += [kernel.group_bytes, kernel.private_bytes, 0, 0]
    resident: list[int | Symbol] = []
    for variable in offload.resident:
        resident += [data.text(code.variables[variable.name]), variable, variable.size]
    words: list[int | Symbol] = [is_hsa, data.constant(contents), len(contents)]
    words += [data.table(described), len(offload.kernels)]
    words += [data.table(resident), len(offload.resident), 0]
    image = module.symbols.get(IMAGE)
    _register(module, data.table(words, image if isinstance(image, Variable) else None))


def _register(module: Module, image: Variable) -> None:
    constructor = Function(f"{IMAGE}.register", Signature(()), INTERNAL)
    constructor.attributes.add("constructor")
    constructor.constructor_priority = _BEFORE_THE_USERS
    module.add(constructor)
    builder = Builder(constructor.new_entry())
    call_known(builder, module, "__saphir_register_image", [image.address])
    builder.ret([])


class _Data:
    __slots__ = ("_count", "_module")

    def __init__(self, module: Module) -> None:
        self._module = module
        self._count = 0

    def text(self, text: str) -> Variable:
        return self.constant(text.encode(errors="surrogateescape"))

    def constant(self, data: bytes) -> Variable:
        """A zero follows the bytes."""
        variable = self._new()
        variable.data, variable.size, variable.readonly = data, len(data) + 1, True
        return variable

    def table(self, words: list[int | Symbol], declared: Variable | None = None) -> Variable:
        variable = declared or self._new()
        variable.linkage, variable.size, variable.align = INTERNAL, _WORD * len(words), _WORD
        numbers = [word if isinstance(word, int) else 0 for word in words]
        variable.data = b"".join([number.to_bytes(_WORD, "little") for number in numbers])
        variable.relocations = [
            (_WORD * index, word, 0) for index, word in enumerate(words) if isinstance(word, Symbol)
        ]
        return variable

    def _new(self) -> Variable:
        self._count += 1
        variable = Variable(f"{IMAGE}.{self._count}", INTERNAL)
        self._module.add(variable)
        return variable
