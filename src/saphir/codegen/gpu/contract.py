"""Fuses a product into the sum that alone uses it, where both have the licences of fast math.

%p = fmul reassoc finite f32 %a, %b
%s = fadd reassoc finite f32 %p, %c    =>    %s = fma f32 %a, %b, %c
"""

from __future__ import annotations

from saphir.codegen.gpu.model import instructions
from saphir.ir import ops
from saphir.ir.graph import Value
from saphir.ir.module import Function
from saphir.opt.contract import fuse


def contract_floats(function: Function) -> None:
    for value in list(instructions(function)):
        if (value.op is ops.FADD or value.op is ops.FSUB) and _is_licensed(value):
            for index in (1, 0):
                product = value.args[index]
                if product.op is ops.FMUL and _is_licensed(product) and product.has_one_use():
                    fuse(value, index)
                    break


def _is_licensed(value: Value) -> bool:
    return value.flags & ops.LICENCES == ops.LICENCES
