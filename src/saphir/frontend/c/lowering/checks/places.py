"""The checks of pointers and subscripts.

A place that is not accessed is only an address, as in `&p->member` or `&array[length]`. Programs
compute those from null, and one past the end, so they get the weaker checks.
"""

from __future__ import annotations

from saphir.frontend.c import constants, tree
from saphir.frontend.c.lowering import arithmetic, expressions
from saphir.frontend.c.lowering.checks.failures import fail_if
from saphir.frontend.c.lowering.checks.numbers import compare
from saphir.frontend.c.lowering.state import Lowering
from saphir.frontend.c.tree import Expr
from saphir.frontend.c.types import (
    PTRDIFF,
    SIZE,
    UNKNOWN,
    VOID_POINTER,
    ArrayType,
    CType,
    PointerType,
    RecordType,
)
from saphir.ir import ops
from saphir.ir.graph import NULL, Value, const
from saphir.ir.types import I64


def dereference(f: Lowering, expr: tree.Dereference, is_accessed: bool) -> Value:
    """Return the address. The pointer that is checked is the one where the whole path starts.

    So `p->array[i]` needs `p` aligned as its record is, which may be packed.
    """
    pointer = expr.pointer
    if not isinstance(pointer, tree.PointerOffset):
        return _start(f, expr, pointer, is_accessed)
    # In `(&a[length])[-1]` the path starts at an element that is never accessed.
    is_aside = isinstance(pointer.pointer, tree.AddressOf) and _decayed(pointer.pointer) is None
    start = _start(f, expr, pointer.pointer, is_accessed and not is_aside)
    index = expressions.value(f, pointer.index)
    f.builder.location = pointer.token
    array = _decayed(pointer.pointer) if pointer.operator == "+" else None
    length = None if array is None else _length(f, array)
    if array is not None and length is not None:
        subscript(f, (index, pointer.index.type), length, array.type, is_accessed)
    else:
        offset(f, pointer.operator, pointer.type, start, index)
    return arithmetic.offset(f, pointer.operator, pointer.type, start, index)


def _start(f: Lowering, expr: tree.Dereference, pointer: Expr, is_accessed: bool) -> Value:
    if isinstance(pointer, tree.AddressOf):
        return expressions.place(f, pointer.operand, is_accessed).address
    address, builder, type = expressions.value(f, pointer), f.builder, expr.type
    builder.location = expr.token
    if is_accessed and "null" in f.checks:
        message = "access to '{type}' through a null pointer"
        fail_if(f, "null", compare(f, ops.EQ, address, NULL), message, type=type.plain)
    if is_accessed and "alignment" in f.checks and type.align > 1:
        number = builder.convert(ops.PTRTOINT, I64, address)
        excess = builder.binary_const(ops.AND, number, type.align - 1)
        is_askew = arithmetic.is_nonzero(builder, excess)
        message = f"access to '{{type}}' at {{}}, which is not a multiple of {type.align}"
        fail_if(f, "alignment", is_askew, message, (address, VOID_POINTER), type=type.plain)
    return address


def callee(f: Lowering, address: Value) -> None:
    if "null" in f.checks:
        fail_if(f, "null", compare(f, ops.EQ, address, NULL), "call through a null pointer")


def _decayed(pointer: Expr) -> Expr | None:
    """Return the array whose first element this points to."""
    if isinstance(pointer, tree.AddressOf) and isinstance(pointer.operand.type, ArrayType):
        assert isinstance(pointer.type, PointerType)
        if pointer.type.target is pointer.operand.type.element:
            return pointer.operand
    return None


def _length(f: Lowering, array: Expr) -> Value | None:
    """Return the length to hold subscripts against, if there is one."""
    type, builder = array.type, f.builder
    assert isinstance(type, ArrayType)
    may_stretch = isinstance(array, tree.Member) and _is_at_the_end(array)
    if "bounds-strict" not in f.checks and (may_stretch or "bounds" not in f.checks):
        return None
    if type.length != UNKNOWN:
        return const(I64, type.length) if type.length else None  # GNU's flexible array.
    if type.size_holder is None or type.element.size == 0:
        return None
    stride = builder.binary_const(ops.UMAX, arithmetic.size_of(f, type.element), 1)
    return builder.binary(ops.UDIV, arithmetic.size_of(f, type), stride)


def _is_at_the_end(expr: Expr) -> bool:
    """Does it end an object that a pointer leads to? Programs allocate more for such an array."""
    while True:
        if isinstance(expr, tree.Member):
            assert isinstance(expr.base.type, RecordType)
            record = expr.base.type.record
            if not record.is_union and expr.field is not record.fields[-1]:
                return False
            expr = expr.base
        elif isinstance(expr, tree.Dereference):
            pointer = expr.pointer
            array = _decayed(
                pointer.pointer if isinstance(pointer, tree.PointerOffset) else pointer
            )
            if array is None:
                return True
            expr = array
        else:
            return False


def subscript(
    f: Lowering, index: tuple[Value, CType], length: Value, type: CType, is_accessed: bool
) -> None:
    check = "bounds" if "bounds" in f.checks else "bounds-strict"
    if check in f.checks:
        is_outside = compare(f, ops.ULE if is_accessed else ops.ULT, length, index[0])
        message = "index {} is out of bounds for '{type}'"
        if length.op is ops.CONST:
            fail_if(f, check, is_outside, message, index, type=type)
        else:
            fail_if(
                f, check, is_outside, message + " of length {}", index, (length, SIZE), type=type
            )


def offset(f: Lowering, operator: str, type: CType, pointer: Value, index: Value) -> None:
    """The address must not wrap round. An unsigned index counts as signed, as it does in gcc."""
    if "pointer-overflow" not in f.checks or pointer.op is ops.CONST or index is const(I64, 0):
        return
    assert isinstance(type, PointerType)
    builder, step = f.builder, constants.stride(type)
    stride = arithmetic.size_of(f, type.target) if step == UNKNOWN else const(I64, step)
    # In integers, since the optimizer takes it that a pointer stays within its object.
    address = builder.convert(ops.PTRTOINT, I64, pointer)
    distance = index if step == 1 else builder.binary(ops.MUL, index, stride)
    if operator == "+":
        carries = builder.compare(ops.ULT, builder.binary(ops.ADD, address, distance), address)
    else:
        carries = builder.compare(ops.ULT, address, distance)
    wraps = builder.binary(ops.XOR, carries, compare(f, ops.SLT, distance, const(I64, 0)))
    if step != 1:
        wraps = builder.binary(ops.OR, wraps, compare(f, ops.SMUL_OVERFLOW, index, stride))
    message = "the pointer {} " + operator + " {} wraps round"
    fail_if(f, "pointer-overflow", wraps, message, (pointer, VOID_POINTER), (index, PTRDIFF))
