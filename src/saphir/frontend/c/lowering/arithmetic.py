"""C's operators and conversions, on values that are already computed."""

from __future__ import annotations

from saphir.frontend.c import constants
from saphir.frontend.c.lowering.state import Lowering
from saphir.frontend.c.operations import SWAPPED, binary_op, floating_conversion_op
from saphir.frontend.c.types import BOOL, UNKNOWN, ArrayType, CType, PointerType, VectorType
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Value, const
from saphir.ir.types import I1, I8, I64, PTR

_MAY_OVERFLOW = frozenset([ops.ADD, ops.SUB, ops.MUL])
_SHIFTS = frozenset([ops.SHL, ops.LSHR, ops.ASHR])


def is_nonzero(builder: Builder, value: Value) -> Value:
    return builder.emit(
        ops.FNE if value.type.is_float else ops.NE, I1, [value, const(value.type, 0)]
    )


def is_zero(builder: Builder, value: Value) -> Value:
    return builder.emit(
        ops.FEQ if value.type.is_float else ops.EQ, I1, [value, const(value.type, 0)]
    )


def convert(builder: Builder, value: Value, source: CType, target: CType) -> Value:
    """Convert between scalar types, or keep the bytes where one type is a vector."""
    if source.ir.is_vector or target.ir.is_vector:
        return value if source.ir is target.ir else builder.convert(ops.BITCAST, target.ir, value)
    if target.underlying is BOOL and source.underlying is not BOOL:
        return builder.convert(ops.ZEXT, I8, is_nonzero(builder, value))
    if source.ir is target.ir:
        return value
    if source.is_floating or target.is_floating:
        flags = ops.IN_RANGE if target.is_integer else 0
        return builder.convert(floating_conversion_op(source, target), target.ir, value, flags)
    if target.ir is PTR:
        return builder.convert(ops.INTTOPTR, PTR, builder.resize(value, I64, source.signed))
    if source.ir is PTR:
        value = builder.convert(ops.PTRTOINT, I64, value)
    return builder.resize(value, target.ir, source.signed)


def binary(
    f: Lowering, operator: str, type: CType, left: Value, right: Value, may_wrap: bool = False
) -> Value:
    if isinstance(type, VectorType):
        return f.builder.binary(binary_op(operator, type.element), left, right)
    op, flags = binary_op(operator, type), 0
    if op in _SHIFTS:
        flags = ops.IN_RANGE
    elif op in _MAY_OVERFLOW:
        flags = ops.NSW if type.signed and not may_wrap and not f.options.wrap_signed else 0
    elif (op is ops.FADD or op is ops.FSUB) and f.options.contract_floats:
        fused = _fuse(f.builder, op, left, right) if f.target.has_fma(type.ir) else None
        if fused is not None:
            return fused
    return f.builder.emit(op, type.ir, [left, right], None, flags)


def _fuse(builder: Builder, op: ops.Op, left: Value, right: Value) -> Value | None:
    """Contract a sum with a product that nothing else uses, so one from the same expression."""
    for product, addend in ((right, left), (left, right)):
        if product.op is ops.FMUL and not product.uses:
            a, b = product.args
            product.remove()
            if op is ops.FSUB and product is right:
                a = builder.unary(ops.FNEG, a)
            elif op is ops.FSUB:
                addend = builder.unary(ops.FNEG, addend)
            return builder.emit(ops.FMA, a.type, [a, b, addend])
    return None


def unary(f: Lowering, operator: str, type: CType, operand: Value) -> Value:
    if operator == "~":
        return f.builder.binary_const(ops.XOR, operand, -1)
    if type.ir.is_float:
        return f.builder.unary(ops.FNEG, operand)
    return binary(f, "-", type, const(type.ir, 0), operand)


def compare(builder: Builder, operator: str, type: CType, left: Value, right: Value) -> Value:
    if operator in SWAPPED:
        operator, left, right = SWAPPED[operator], right, left
    return builder.compare(binary_op(operator, type), left, right)


def size_of(f: Lowering, type: CType) -> Value:
    if isinstance(type, ArrayType) and type.size_holder is not None:
        return f.builder.load(I64, f.slot_of(type.size_holder))
    return const(I64, type.size)


def _stride(f: Lowering, pointer: CType) -> Value:
    assert isinstance(pointer, PointerType)
    stride = constants.stride(pointer)
    return size_of(f, pointer.target) if stride == UNKNOWN else const(I64, stride)


def offset(f: Lowering, operator: str, type: CType, pointer: Value, index: Value) -> Value:
    """Add or subtract `index` elements."""
    builder, stride = f.builder, _stride(f, type)
    if index.op is ops.CONST and stride.op is ops.CONST:
        return builder.offset(pointer, index.aux * stride.aux * (1 if operator == "+" else -1))
    if stride is not const(I64, 1):
        index = builder.binary(ops.MUL, index, stride, ops.NSW)
    if operator == "-":
        index = builder.binary(ops.SUB, const(I64, 0), index)
    return builder.binary(ops.PTRADD, pointer, index)


def difference(f: Lowering, type: CType, left: Value, right: Value) -> Value:
    builder, stride = f.builder, _stride(f, type)
    left, right = (
        builder.convert(ops.PTRTOINT, I64, left),
        builder.convert(ops.PTRTOINT, I64, right),
    )
    distance = builder.binary(ops.SUB, left, right)
    if stride.op is not ops.CONST or stride.aux & (stride.aux - 1):
        return builder.binary(ops.SDIV, distance, stride)
    # The division is exact, so it does not matter which way it rounds.
    shift = stride.aux.bit_length() - 1
    return builder.binary_const(ops.ASHR, distance, shift, ops.IN_RANGE) if shift else distance
