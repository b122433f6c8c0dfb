"""What generated matchers call while they run."""

from __future__ import annotations

from saphir.ir.ops import Op
from saphir.ir.semantics import Undefined, evaluate
from saphir.ir.types import Type


def is_defined(op: Op, type: Type, operand_type: Type, args: list[int], flags: int) -> bool:
    try:
        evaluate(op, type, operand_type, args, flags)
    except Undefined:
        return False
    return True
