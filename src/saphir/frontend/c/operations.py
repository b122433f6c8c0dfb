"""The opcode for each C operator and conversion. Constant folding and lowering both ask here."""

from __future__ import annotations

from saphir.frontend.c.types import CType
from saphir.ir import ops
from saphir.ir.ops import Op

# For signed, unsigned and floating operands. Addresses compare as unsigned.
_BINARY: dict[str, tuple[Op, ...]] = {
    "+": (ops.ADD, ops.ADD, ops.FADD),
    "-": (ops.SUB, ops.SUB, ops.FSUB),
    "*": (ops.MUL, ops.MUL, ops.FMUL),
    "/": (ops.SDIV, ops.UDIV, ops.FDIV),
    "%": (ops.SREM, ops.UREM),
    "&": (ops.AND, ops.AND),
    "|": (ops.OR, ops.OR),
    "^": (ops.XOR, ops.XOR),
    "<<": (ops.SHL, ops.SHL),
    ">>": (ops.ASHR, ops.LSHR),
    "==": (ops.EQ, ops.EQ, ops.FEQ),
    "!=": (ops.NE, ops.NE, ops.FNE),
    "<": (ops.SLT, ops.ULT, ops.FLT),
    "<=": (ops.SLE, ops.ULE, ops.FLE),
}
COMPARISONS = frozenset(["==", "!=", "<", "<=", ">", ">="])
# The IR writes "greater" by swapping the operands.
SWAPPED = {">": "<", ">=": "<="}


def binary_op(operator: str, type: CType) -> Op:
    return _BINARY[operator][2 if type.is_floating else 0 if type.signed else 1]


def floating_conversion_op(source: CType, target: CType) -> Op:
    """Return the opcode between two different arithmetic formats, of which one is floating."""
    if source.is_integer:
        return ops.SITOFP if source.signed else ops.UITOFP
    if target.is_integer:
        return ops.FPTOSI if target.signed else ops.FPTOUI
    return ops.FPEXT if target.ir.bits > source.ir.bits else ops.FPTRUNC
