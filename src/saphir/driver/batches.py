"""Finishing a large module's functions in parallel.

Once inlining is over, no function's code depends on another's body. The functions are cut into
batches, and a fresh fork takes each through the late passes and code generation. The parent then
replays what the workers emitted, in the module's order. The cut depends only on the module and
no batch sees another's work, so the output is the same for any number of processes.
"""

from __future__ import annotations

from saphir.analysis.call_graph import references
from saphir.codegen.pipeline import Backend
from saphir.codegen.transcript import Replayer, Transcript, shared_objects
from saphir.driver.pool import Pool
from saphir.ir.module import Function, Module, Symbol
from saphir.opt.pipeline import Optimization
from saphir.opt.symbols import remove_unreachable_symbols
from saphir.support.diagnostics import CompileError, InternalError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

# By function: the names that it refers to, and its transcript. Then the batch's warnings.
_Result = tuple[dict[str, list[str]], dict[str, bytes], list[str]]


class Batches:
    """Consecutive functions, about `size` instructions at a time."""

    def __init__(self, module: Module, optimization: Optimization, pool: Pool, size: int) -> None:
        self._module = module
        self._optimization = optimization
        self._pool = pool
        self._size = size
        self.functions: list[list[Function]] = []
        self.sizes: list[int] = []
        for function in module.functions():
            if not self.sizes or self.sizes[-1] >= size:
                self.functions.append([])
                self.sizes.append(0)
            self.functions[-1].append(function)
            self.sizes[-1] += sum([len(block.instructions()) for block in function.blocks])

    def compile(self, backend: Backend) -> None:
        """Stand in for the rest of the optimizer and for `Backend.compile`."""
        module, context = self._module, backend.context
        if not backend.is_recordable:
            self._optimization.finish()
            backend.output.begin_module(module, context.options)
            backend.compile_functions(module, module.functions())
            return
        shared = shared_objects(module, context.options.debug)
        uses, transcripts, warnings = self._gather(backend, shared)
        context.diagnostics.warnings += warnings

        def leads_to(symbol: Symbol) -> Iterable[Symbol]:
            if symbol.name not in uses:
                return references(symbol)
            return [module.symbols[name] for name in uses[symbol.name]]

        if context.options.level and "dead-symbols" not in context.options.disabled_passes:
            remove_unreachable_symbols(module, context.diagnostics, leads_to)
        context.timers.start("assemble")
        backend.output.begin_module(module, context.options)
        replayer = Replayer(backend, module, shared)
        for functions in (module.functions(), replayer.new_functions):
            for function in functions:
                context.timers.function = function.name
                if function.name in transcripts:
                    replayer.replay(function, transcripts.pop(function.name))
        context.timers.function = ""

    def _gather(self, backend: Backend, shared: dict[int, Any]) -> _Result:
        def work(job: int) -> _Result | bool:
            try:
                return self._work(self.functions[job], backend, shared)
            except Exception:
                return False

        self._optimization.import_late_passes()
        timers = backend.context.timers
        timers.function = ""
        gathered: _Result = ({}, {}, [])
        # Only a batch with a huge function is worth starting out of turn.
        sizes = [size // (2 * self._size) for size in self.sizes]
        results = self._pool.run(work, sizes, is_isolated=True)
        try:
            for job, functions in enumerate(self.functions):
                timers.start(f"generating code, {100 * sum(self.sizes[:job]) // sum(self.sizes)}%")
                result = next(results)
                if result is None:
                    raise CompileError(f"compiling '{functions[0].name}' and others was killed")
                if result is False:
                    # Meeting the error ourselves gives it its place, its pass and its traceback.
                    results.close()
                    self._work(functions, backend, shared)
                    raise InternalError("a worker failed, and its work succeeds when repeated")
                gathered[0].update(result[0])
                gathered[1].update(result[1])
                gathered[2].extend(result[2])
        finally:
            results.close()
        return gathered

    def _work(self, functions: list[Function], backend: Backend, shared: dict[int, Any]) -> _Result:
        module, warnings = self._module, backend.context.diagnostics.warnings
        known_warnings = len(warnings)
        self._optimization.run_late(functions)
        uses = {}
        functions = functions.copy()
        for function in functions:
            named = references(function)
            uses[function.name] = [symbol.name for symbol in named if id(symbol) in shared]
            for symbol in named:
                is_new = id(symbol) not in shared and symbol not in functions
                if is_new and isinstance(symbol, Function) and symbol.is_defined():
                    functions.append(symbol)
        backend.output.begin_module(module, backend.context.options)
        transcript = backend.output = Transcript(backend, module, shared)
        backend.compile_functions(module, functions)
        return uses, transcript.functions, warnings[known_warnings:]
