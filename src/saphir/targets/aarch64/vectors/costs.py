"""What each of NEON's instructions counts for in the price of a vector operation."""

from __future__ import annotations

from saphir.codegen.vector_costs import lowered_cost, plain_price
from saphir.ir.graph import Value
from saphir.ir.ops import Op
from saphir.ir.types import Type
from saphir.targets.aarch64.vectors.lower import Lowering
from saphir.targets.aarch64.vectors.native import stem_of

# What takes longer than one simple instruction, by the start of its stem.
_SLOW = (("fdiv", 5), ("fsqrt", 6), ("addv", 2), ("tbx", 2))


def cost(op: Op, result: Type, operand: Type, aux: object) -> int | None:
    """Answer `Target.vector_cost`."""
    return lowered_cost(Lowering, _price, op, result, operand, aux)


def _price(value: Value) -> int:
    stem = stem_of(value)
    return next((price for start, price in _SLOW if stem.startswith(start)), plain_price(value))
