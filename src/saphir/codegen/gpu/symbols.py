"""The names of a module's symbols in GPU text, and the layout of each kernel."""

from __future__ import annotations

import re

from saphir.analysis.call_graph import CallGraph
from saphir.codegen.gpu.model import (
    DeviceCode,
    DeviceTarget,
    Kernel,
    instructions,
    named_objects,
    slots_of,
)
from saphir.ir import ops
from saphir.ir.module import INTERNAL, Function, Module, Symbol, Variable, direct_callee
from saphir.ir.types import Aggregate
from saphir.support.diagnostics import CompileError


def align_up(number: int, align: int) -> int:
    return number + -number % align


def storage(size: int, align: int) -> tuple[int, int]:
    """Pad an object to whole words, since a narrow atomic access touches all of its word."""
    return align_up(max(size, 1), 4), max(align, 4)


class Symbols:
    """`functions` lists callees before their callers. Names are letters, digits and `_`."""

    __slots__ = ("_target", "functions", "names", "variables")

    def __init__(self, module: Module, target: DeviceTarget) -> None:
        self._target = target
        self.functions = CallGraph(module).bottom_up
        self.variables = module.variables()
        self.names: dict[Symbol, str] = {}
        taken: set[str] = set()
        symbols: list[Symbol] = [*self.functions, *self.variables]
        for symbol in sorted(symbols, key=lambda symbol: symbol.linkage == INTERNAL):
            name = re.sub(r"[^A-Za-z0-9_]", "_", symbol.name)
            if not re.match(r"[A-Za-z]|_\w", name) or name == "WARP_SZ":
                name = "s_" + name
            while name in taken:
                name += "_"
            taken.add(name)
            self.names[symbol] = name

    def describe(self, text: str) -> DeviceCode:
        kernels = {}
        groups: dict[Function, dict[Variable, None]] = {f: {} for f in self.functions}
        private: dict[Function, int] = {}
        for function in self.functions:
            private[function] = self._measure(function, groups, private)
            if "kernel" in function.attributes:
                kernels[function.name] = self._kernel(function, list(groups[function]))
                kernels[function.name].private_bytes = private[function]
        return DeviceCode(
            text, kernels, {v.name: self.names[v] for v in self.variables if not v.group}
        )

    def _measure(
        self,
        function: Function,
        groups: dict[Function, dict[Variable, None]],
        private: dict[Function, int],
    ) -> int:
        """Collect the group variables that a function reaches, and return its deepest stack."""
        own = deepest = 0
        for slot in slots_of(function):
            size, align = storage(*slot.aux)
            own = align_up(own, align) + size
        for symbol in named_objects(function):
            if isinstance(symbol, Variable) and symbol.group:
                groups[function][symbol] = None
        for value in instructions(function):
            callee = direct_callee(value) if value.op is ops.CALL else None
            if callee is not None and callee in private:
                groups[function].update(groups[callee])
                deepest = max(deepest, private[callee])
        return own + deepest

    def _kernel(self, function: Function, groups: list[Variable]) -> Kernel:
        kernel, target = Kernel(self.names[function]), self._target
        for shape in function.signature.params:
            start = align_up(
                kernel.argument_bytes, shape.align if isinstance(shape, Aggregate) else shape.size
            )
            kernel.parameters.append((start, shape.size))
            kernel.argument_bytes = start + max(shape.size, 1)
        for variable in groups:
            size, align = storage(variable.size, variable.align)
            kernel.group_bytes = align_up(kernel.group_bytes, align) + size
        for what, needed, limit in (
            ("group memory", kernel.group_bytes, target.group_limit),
            ("arguments", kernel.argument_bytes, target.argument_limit),
        ):
            if needed > limit:
                message = f"the kernel '{function.name}' needs {needed} bytes of {what}"
                raise CompileError(
                    f"{message}, and {target.name} code has {limit}", function.location
                )
        return kernel
