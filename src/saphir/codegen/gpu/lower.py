"""The steps from an optimized module to instructions that each have a spelling on both targets."""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.codegen.gpu.accesses import AccessLegalizer
from saphir.codegen.gpu.addresses import AddressLowering
from saphir.codegen.gpu.alignment import Alignments
from saphir.codegen.gpu.calls import lower_calls
from saphir.codegen.gpu.check import check_module
from saphir.codegen.gpu.invariant import invariant_loads
from saphir.codegen.gpu.model import DeviceTarget
from saphir.codegen.gpu.scalars import ScalarLegalizer, drop_index_masks
from saphir.codegen.gpu.segments import infer_segments
from saphir.codegen.gpu.vectors import join_accesses
from saphir.ir.module import Module
from saphir.ir.verifier import verify_module
from saphir.opt.dead_code import remove_dead_code
from saphir.opt.pipeline import clean_up_after_lowering
from saphir.opt.simplify import simplify
from saphir.support.options import Context
from saphir.transform.edges import split_edge
from saphir.transform.unreachable import remove_unreachable_blocks


def lower_module(module: Module, target: DeviceTarget, context: Context) -> None:
    """Afterwards the module is fit only for `emit.py`."""

    def each_function() -> list[Analyses]:
        return [Analyses(function, module, target, context) for function in module.functions()]

    optimizes = context.options.level > 0
    check_module(module, target)
    for analyses in each_function():
        lower_calls(analyses.function)
    if context.observer is not None:
        context.observer.end("lower-calls", each_function())
    for analyses in each_function() if optimizes else ():
        clean_up_after_lowering(analyses.function, analyses)

    segments = infer_segments(module)
    alignments = Alignments(module)
    for analyses in each_function():
        function = analyses.function
        if AccessLegalizer(function, analyses, alignments, segments, target).run() and optimizes:
            simplify(function, analyses)
        ScalarLegalizer(function, analyses).run()
        remove_unreachable_blocks(function, analyses)
        remove_dead_code(function, analyses)
    if context.observer is not None:
        context.observer.end("legalize", each_function())
    if context.options.verify:
        verify_module(module)

    segments = infer_segments(module)
    lowerings = [
        AddressLowering(analyses, segments, target, invariant_loads(analyses.function))
        for analyses in each_function()
    ]
    for lowering in lowerings:
        lowering.run()
    for lowering in lowerings:
        lowering.finish()
    for analyses in each_function():
        drop_index_masks(analyses.function)
        remove_dead_code(analyses.function, analyses)
        for block in analyses.order():
            if optimizes:
                join_accesses(block)
            # The copies for an edge's arguments need a place of their own.
            for edge in block.succs if len(block.succs) > 1 else ():
                if edge.args:
                    split_edge(edge)
    if context.observer is not None:
        context.observer.end("lower-addresses", each_function())
