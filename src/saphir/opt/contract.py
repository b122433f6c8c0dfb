"""Fuses a product with the sum that is its only user, where both may be regrouped.

    %p = fmul %a, %b
    %s = fsub %p, %c     =>     %s = fma %a, %b, (fneg %c)

It runs after the loop passes, which then see plain sums. No level runs it: it is for front ends
that have no expressions within which to fuse, as C has.
"""

from __future__ import annotations

from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Value
from saphir.ir.module import Function
from saphir.ir.target import Target


def contract_products(function: Function, target: Target) -> None:
    for block in function.blocks:
        for value in list(block.instructions()):
            is_sum = value.op is ops.FADD or value.op is ops.FSUB
            if is_sum and value.flags & ops.REASSOC and target.has_fma(value.type):
                _fuse_either(value)


def _fuse_either(total: Value) -> None:
    for index in (1, 0):
        product, addend = total.args[index], total.args[1 - index]
        is_free = product.op is ops.FMUL and product.flags & ops.REASSOC and product is not addend
        if is_free and product.block is total.block and len(product.uses) == 1:
            fuse(total, index)
            return


def fuse(total: Value, index: int) -> None:
    """Replace a sum or a difference, and the product that is its operand `index`."""
    builder, product = Builder.ahead_of(total), total.args[index]
    operands = [*product.args, total.args[1 - index]]
    if total.op is ops.FSUB:
        negated = 0 if index else 2
        operands[negated] = builder.unary(ops.FNEG, operands[negated])
    total.replace_with(builder.emit(ops.FMA, total.type, operands))
    product.remove()
