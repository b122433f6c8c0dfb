"""What no register holds: i128, f128, and vectors that are passed in another way than whole.

This runs ahead of all other lowering, in three steps:

1. `expand` leaves only simple operations on 128 bits, and calls routines of `lib/` for the rest.
2. `signatures` turns wide arguments and results into aggregates, which any ABI knows how to pass.
3. `pairs` replaces each value of 128 bits, float or not, by two i64.
"""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.ir import ops
from saphir.ir.module import Function, Module
from saphir.ir.target import Target
from saphir.ir.types import Signature, Type
from saphir.opt.pipeline import clean_up_after_lowering
from saphir.support.options import Context
from saphir.transform.unreachable import remove_unreachable_blocks


def lower_wide_function(
    function: Function, module: Module, target: Target, context: Context
) -> list[Function]:
    """Return the routines that this has added to the module, which are lowered too."""
    if not _is_concerned(function):
        return []
    from saphir.codegen.legalize.wide.expand import Expander
    from saphir.codegen.legalize.wide.pairs import split_pairs
    from saphir.codegen.legalize.wide.signatures import box_signatures

    work = [function]
    for current in work:
        analyses = Analyses(current, module, target, context)
        remove_unreachable_blocks(current, analyses)
        expander = Expander(current, analyses)
        expander.run()
        work += expander.new_routines
        box_signatures(current, target)
        split_pairs(analyses)
        if context.options.level > 0:
            clean_up_after_lowering(current, analyses)
    return work[1:]


def _is_concerned(function: Function) -> bool:
    if _has_wide_type(function.signature):
        return True
    for block in function.blocks:
        for param in block.params:
            if param.type.bits == 128:
                return True
        value = block.first
        while value is not None:
            if value.type.bits == 128 or (value.op is ops.CALL and _has_wide_type(value.aux)):
                return True
            for arg in value.args:
                if arg.type.bits == 128:
                    return True
            value = value.next
    return False


def _has_wide_type(signature: Signature) -> bool:
    for type in signature.params + signature.results:
        if isinstance(type, Type) and (type.bits == 128 or type.is_vector):
            return True
    return False
