"""The vector operations that selection has AVX2 code for, and about how many instructions each is.

A mask is as wide as the lanes that were compared, which its type does not say. The price of an
operation on masks leaves out the one or two instructions that may change that width.
"""

from __future__ import annotations

from saphir.ir import ops
from saphir.ir.ops import Op
from saphir.ir.types import F32, F64, I1, I8, I16, I32, I64, Type

_LANES = (I8, I16, I32, I64, F32, F64)

# By the width of the lanes: 8, 16, 32 and 64 bits. Shifts are priced for one count in all lanes.
_INTEGER: dict[Op, tuple[int, int, int, int]] = {
    ops.ADD: (1, 1, 1, 1),
    ops.SUB: (1, 1, 1, 1),
    ops.MUL: (7, 1, 2, 8),
    ops.SMULH: (9, 1, 6, 0),
    ops.UMULH: (7, 1, 6, 0),
    ops.AND: (1, 1, 1, 1),
    ops.OR: (1, 1, 1, 1),
    ops.XOR: (1, 1, 1, 1),
    ops.SHL: (2, 1, 1, 1),
    ops.LSHR: (2, 1, 1, 1),
    ops.ASHR: (4, 1, 1, 4),
    ops.ROTL: (5, 3, 3, 3),
    ops.SMIN: (1, 1, 1, 3),
    ops.SMAX: (1, 1, 1, 3),
    ops.UMIN: (1, 1, 1, 5),
    ops.UMAX: (1, 1, 1, 5),
    ops.ABS: (1, 1, 1, 3),
    ops.EQ: (1, 1, 1, 1),
    ops.NE: (2, 2, 2, 2),
    ops.SLT: (1, 1, 1, 1),
    ops.SLE: (2, 2, 2, 2),
    ops.ULT: (3, 3, 3, 3),
    ops.ULE: (2, 2, 2, 4),
}

_FLOAT = {
    **dict.fromkeys((ops.FADD, ops.FSUB, ops.FMUL, ops.FNEG, ops.FABS, ops.FMA), 1),
    **dict.fromkeys((ops.FEQ, ops.FNE, ops.FLT, ops.FLE), 1),
    ops.FDIV: 5,
    ops.FSQRT: 6,
}

_MASK_LOGIC = (ops.AND, ops.OR, ops.XOR)
_REDUCTIONS = (ops.ADD, ops.MUL, *_MASK_LOGIC, ops.SMIN, ops.SMAX, ops.UMIN, ops.UMAX)


def cost(op: Op, result: Type, operand: Type, aux: object = None) -> int | None:
    """Answer `Target.vector_cost`."""
    if not (_fits(result) and _fits(operand)):
        return None
    lane, source = result.element, operand.element
    if op is ops.CONST or op is ops.SPLAT:
        return 2 if lane is I1 else 1
    if op is ops.LOAD:
        return None if lane is I1 else 1
    if op is ops.STORE:
        return None if source is I1 else 1
    if op is ops.SELECT or op is ops.EXTRACT:
        return 2
    if op is ops.REDUCE:
        return _reduction_cost(operand, aux)
    if op.shape == "convert":
        return _conversion_cost(op, result, operand)
    if source is I1:
        return 1 if op in _MASK_LOGIC else None
    if source.is_float:
        return _FLOAT.get(op)
    costs = _INTEGER.get(op)
    return None if costs is None else costs[source.size.bit_length() - 1] or None


def _fits(type: Type) -> bool:
    if not type.is_vector:
        return True
    lanes = type.lanes
    known = type.element in _LANES or type.element is I1
    return known and lanes >= 2 and lanes & (lanes - 1) == 0 and type.size <= 32


def _reduction_cost(operand: Type, combine: object) -> int | None:
    if not isinstance(combine, Op) or combine not in _REDUCTIONS or not operand.is_int:
        return None
    step = cost(combine, operand, operand)
    return None if step is None else (step + 1) * (operand.lanes.bit_length() - 1) + 1


def _conversion_cost(op: Op, result: Type, operand: Type) -> int | None:
    lane, source = result.element, operand.element
    if op is ops.BITCAST:
        return None if lane is I1 or source is I1 else 0
    if op is ops.ZEXT or op is ops.SEXT or op is ops.FPEXT or op is ops.FPTRUNC:
        return 1
    if op is ops.TRUNC:
        return 3 if operand.size == 32 or lane is I1 else 1
    # Narrow integers convert by way of 32 bits.
    if op is ops.SITOFP or op is ops.UITOFP:
        if source is I32:
            return 1 if op is ops.SITOFP else None
        return 2 if source is I8 or source is I16 else None
    if op is ops.FPTOSI:
        return 1 if lane is I32 else None
    return None
