"""The steps from optimized IR to machine code, which every CPU target takes in this order."""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.codegen import machine
from saphir.codegen.abi import Plan, lower_abi
from saphir.codegen.copies import remove_redundant_copies
from saphir.codegen.frame import Frame
from saphir.codegen.jumps import copy_short_tests, tidy_jumps
from saphir.codegen.layout import lay_out
from saphir.codegen.legalize.wide import lower_wide_function
from saphir.codegen.machine import MachineFunction, RegisterFile
from saphir.codegen.output import Output
from saphir.codegen.regalloc import allocate_registers
from saphir.codegen.tail_calls import expose_tail_calls
from saphir.ir.module import INLINE_ONLY, Function, Module
from saphir.ir.target import Target
from saphir.ir.types import Signature
from saphir.opt.pipeline import clean_up_after_lowering
from saphir.support.options import Context
from saphir.transform.unreachable import remove_unreachable_blocks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_NEED_FRAME = (machine.CALL, machine.ALLOCA, machine.STACK_SAVE, machine.STACK_RESTORE)


class Backend:
    """A target overrides the methods that raise NotImplementedError."""

    is_recordable = False  # It has `describe` and `rebuild`, so workers can generate its code.
    moves_prologues = True  # Its unwind data can describe a prologue that is not at the entry.

    def __init__(self, target: Target, context: Context, output: Output) -> None:
        self.target = target
        self.context = context
        self.output = output

    def plan(self, signature: Signature) -> Plan:
        """Say how the calling convention passes a signature's aggregates."""
        raise NotImplementedError

    def lower_vectors(self, analyses: Analyses) -> None:
        raise NotImplementedError

    def legalize(self, function: Function, analyses: Analyses) -> None:
        """Leave only what selection knows."""
        raise NotImplementedError

    def select(self, function: Function, analyses: Analyses, has_vectors: bool) -> MachineFunction:
        raise NotImplementedError

    def registers(self, code: MachineFunction) -> RegisterFile:
        raise NotImplementedError

    def emit(self, code: MachineFunction, frame: Frame) -> None:
        raise NotImplementedError

    def describe(self, item: Any) -> tuple[Any, ...]:
        """Reduce a row or an operand to numbers, strings, symbols and tuples, for a transcript."""
        raise NotImplementedError

    def rebuild(self, description: tuple[Any, ...]) -> Any:
        raise NotImplementedError

    def compile(self, module: Module) -> None:
        """Send each function to the output. This uses up its body."""
        if self.context.distribute is not None:
            self.context.distribute(self)
            return
        self.output.begin_module(module, self.context.options)
        self.compile_functions(module, module.functions())

    def compile_functions(self, module: Module, functions: list[Function]) -> None:
        """Compile these, and then the routines that they turn out to need."""
        target, timers = self.target, self.context.timers
        functions = [function for function in functions if function.linkage != INLINE_ONLY]
        timers.start("legalize")
        for function in functions.copy():
            timers.function = function.name
            functions += lower_wide_function(function, module, target, self.context)
        for function in functions:
            timers.function = function.name
            analyses = Analyses(function, module, target, self.context)
            self.target = analyses.target  # With the function's own features.
            self._compile(function, analyses)
            function.discard_body()
        self.target, timers.function = target, ""

    def _compile(self, function: Function, analyses: Analyses) -> None:
        options, timers = self.context.options, self.context.timers
        timers.start("legalize")
        observer = self.context.observer
        if observer is not None:
            observer.begin("lower-abi", [analyses])
        remove_unreachable_blocks(function, analyses)
        has_aggregates = lower_abi(function, self.plan)
        self._observe("lower-abi", analyses)
        if has_aggregates and options.level > 0:
            clean_up_after_lowering(function, analyses)
            timers.start("legalize")
        has_vectors = _has_vectors(function)
        if has_vectors:
            self.lower_vectors(analyses)
        self.legalize(function, analyses)
        if options.level >= 2:
            expose_tail_calls(analyses)
        self._observe("legalize", analyses)

        timers.start("select")
        if observer is not None:
            observer.begin("select", [analyses])
        code = self.select(function, analyses, has_vectors)
        code.has_dynamic_stack |= options.frame_pointer  # It is what asks for a frame pointer.
        registers = self.registers(code)
        self._observe("select", analyses, code, registers)

        timers.start("allocate")
        slots = allocate_registers(code, registers)
        self._observe("allocate", analyses, slots)
        if options.verify:
            from saphir.codegen.checker import check_allocation

            timers.start("verify")
            check_allocation(code, registers)

        timers.start("lay out")
        tidy_jumps(code)
        remove_redundant_copies(code, registers)
        code.outgoing.size += -code.outgoing.size % 16
        buffers = None
        if options.stack_protector:
            from saphir.codegen.protector import buffers_to_guard

            buffers = buffers_to_guard(code, options.stack_protector)
        frame = Frame(code, registers, _NEED_FRAME, buffers, self.moves_prologues)
        lay_out(code)
        if options.level >= 2:
            copy_short_tests(code)
        self._observe("lay-out", analyses, code, self.output)

        timers.start("emit")
        if options.debug:
            from saphir.codegen.lines import settle_locations

            settle_locations(code)
        self.emit(code, frame)
        self._observe("emit", analyses, self.output)
        code.discard()

    def _observe(self, step: str, analyses: Analyses, *products: object) -> None:
        """A step either changes the IR, or has something else to show."""
        observer = self.context.observer
        if observer is not None:
            if products:
                observer.found(step, *products)
            observer.end(step, [analyses], changed=not products)


def _has_vectors(function: Function) -> bool:
    for block in function.blocks:
        for param in block.params:
            if param.type.is_vector:
                return True
        value = block.first
        while value is not None:
            for arg in value.args:
                if arg.type.is_vector:
                    return True
            if value.type.is_vector:
                return True
            value = value.next
    return False
