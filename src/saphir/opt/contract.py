"""Contraction: fuse a product with the sum that is its only user, where both may be regrouped.

    %p = fmul reassoc %a, %b
    %s = fsub reassoc %p, %c     =>     %s = fma %a, %b, (fneg %c)

It runs after the loop passes, which then see plain sums, and only under `-ffp-contract=fast`.
Without the licence to regroup, C may fuse only within an expression, which its front end does.
"""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Value
from saphir.ir.module import Function


def contract_products(function: Function, analyses: Analyses) -> bool:
    if not analyses.context.options.contract_floats:
        return False
    fused = 0
    for block in function.blocks:
        for value in block.instructions():
            is_sum = value.op is ops.FADD or value.op is ops.FSUB
            if is_sum and value.flags & ops.REASSOC and analyses.target.has_fma(value.type):
                index = _product_operand(value)
                if index is not None and analyses.allows(value):
                    _fuse(value, index)
                    fused += 1
    analyses.context.diagnostics.count("contract", "products fused", fused)
    return fused > 0


def _product_operand(total: Value) -> int | None:
    for index in (1, 0):
        product, addend = total.args[index], total.args[1 - index]
        is_free = product.op is ops.FMUL and product.flags & ops.REASSOC and product is not addend
        if is_free and product.block is total.block and len(product.uses) == 1:
            return index
    return None


def _fuse(total: Value, index: int) -> None:
    builder, product = Builder.ahead_of(total), total.args[index]
    operands = [*product.args, total.args[1 - index]]
    if total.op is ops.FSUB:
        negated = 0 if index else 2
        operands[negated] = builder.unary(ops.FNEG, operands[negated])
    total.replace_with(builder.emit(ops.FMA, total.type, operands))
    product.remove()
