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
                _fuse(value)


def _fuse(total: Value) -> None:
    left, right = total.args
    for product, addend in ((right, left), (left, right)):
        is_free = product.op is ops.FMUL and product.flags & ops.REASSOC and product is not addend
        if is_free and product.block is total.block and len(product.uses) == 1:
            out = Builder.ahead_of(total)
            a, b = product.args
            if total.op is ops.FSUB and product is right:
                a = out.unary(ops.FNEG, a)
            elif total.op is ops.FSUB:
                addend = out.unary(ops.FNEG, addend)
            total.replace_uses(out.emit(ops.FMA, total.type, [a, b, addend]))
            total.remove()
            product.remove()
            return
