"""From optimized IR to an object file or assembly text, one function at a time."""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.codegen.copies import remove_redundant_copies
from saphir.codegen.frame import Frame
from saphir.codegen.jumps import copy_short_tests, tidy_jumps
from saphir.codegen.layout import lay_out
from saphir.codegen.machine import MASK
from saphir.codegen.regalloc import allocate_registers
from saphir.ir.module import INLINE_ONLY, Function, Module
from saphir.ir.target import Target
from saphir.objects.model import ObjectFile
from saphir.opt.pipeline import clean_up_after_lowering
from saphir.support.options import Context
from saphir.targets.x86_64 import pseudo
from saphir.targets.x86_64.abi import lower_abi
from saphir.targets.x86_64.assembler import Assembler
from saphir.targets.x86_64.emit import emit_function
from saphir.targets.x86_64.lower import legalize
from saphir.targets.x86_64.output import Output
from saphir.targets.x86_64.registers import WITH_FRAME_POINTER, WITHOUT_FRAME_POINTER, with_masks
from saphir.targets.x86_64.select.dispatch import Dispatch
from saphir.transform.unreachable import remove_unreachable_blocks

_NEED_FRAME = (pseudo.CALL, pseudo.ALLOCA, pseudo.STACK_SAVE, pseudo.STACK_RESTORE)


def compile_to_object(module: Module, target: Target, context: Context) -> ObjectFile:
    """Generate code. This uses up the bodies of the module's functions."""
    assembler = Assembler()
    _compile_functions(module, target, context, assembler)
    return assembler.finish(module)


def compile_to_assembly(module: Module, target: Target, context: Context) -> str:
    """Like `compile_to_object`, but return text for the GNU assembler."""
    from saphir.targets.x86_64.listing import Listing

    listing = Listing()
    _compile_functions(module, target, context, listing)
    return listing.finish(module)


def _compile_functions(module: Module, target: Target, context: Context, output: Output) -> None:
    for function in module.functions():
        if function.linkage != INLINE_ONLY:
            _compile(function, Analyses(function, module, target, context), output)
            function.discard_body()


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


def _compile(function: Function, analyses: Analyses, output: Output) -> None:
    options, timers = analyses.context.options, analyses.context.timers
    timers.start("legalize")
    remove_unreachable_blocks(function, analyses)
    if lower_abi(function, analyses) and options.level > 0:
        clean_up_after_lowering(function, analyses)
        timers.start("legalize")
    selector: type[Dispatch] = Dispatch
    if _has_vectors(function):
        from saphir.targets.x86_64.vectors.lower import lower_vectors
        from saphir.targets.x86_64.vectors.select import VectorSelector

        lower_vectors(analyses)
        selector = VectorSelector
    legalize(function, analyses)

    timers.start("select")
    code = selector(function, analyses).run()

    timers.start("allocate")
    registers = WITH_FRAME_POINTER if code.has_dynamic_stack else WITHOUT_FRAME_POINTER
    if MASK in code.classes:
        registers = with_masks(registers)
    allocate_registers(code, registers)
    if options.verify:
        from saphir.codegen.checker import check_allocation

        timers.start("verify")
        check_allocation(code, registers)

    timers.start("lay out")
    tidy_jumps(code)
    remove_redundant_copies(code, registers)
    code.outgoing.size += -code.outgoing.size % 16
    frame = Frame(code, registers, _NEED_FRAME)
    lay_out(code)
    if options.level >= 2:
        copy_short_tests(code)

    timers.start("emit")
    emit_function(code, frame, output, "avx" in analyses.target.features)
    code.discard()
