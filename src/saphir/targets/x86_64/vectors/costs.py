"""What each instruction counts for in the price of a vector operation."""

from __future__ import annotations

from saphir.codegen.vector_costs import lowered_cost, plain_price
from saphir.ir import ops
from saphir.ir.graph import Value
from saphir.ir.ops import Op
from saphir.ir.target import Target
from saphir.ir.types import Type
from saphir.targets.x86_64.vectors.lower import Lowering
from saphir.targets.x86_64.vectors.native import NATIVE

# What takes longer than one simple instruction, by the start of its row's name.
_SLOW = (("div", 5), ("sqrt", 6), ("pmulld", 2), ("pmullq", 3), ("blendv", 2), ("pblendvb", 2))


def cost(target: Target, op: Op, result: Type, operand: Type, aux: object) -> int | None:
    """Answer `Target.vector_cost`."""
    return lowered_cost(
        lambda block: Lowering(block, target),
        lambda value: _price(value, "avx512f" in target.features),
        op,
        result,
        operand,
        aux,
    )


def _price(value: Value, has_mask_registers: bool) -> int:
    op = value.op
    if op is NATIVE:
        name = value.aux.row.name.removeprefix("v")
        return next((price for start, price in _SLOW if name.startswith(start)), 1)
    if op is ops.GATHER:
        return 3 * value.type.lanes
    if op is ops.SCATTER:
        return 4 * value.args[-1].type.lanes
    if op is ops.MASKED_LOAD or op is ops.MASKED_STORE:
        return (
            1
            if has_mask_registers
            else 2
            if op is ops.MASKED_LOAD
            else 2 * value.args[2].type.lanes
        )
    return plain_price(value)
