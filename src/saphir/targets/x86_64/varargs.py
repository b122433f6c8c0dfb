"""The `va_list` of the System V ABI, and `va_arg` as ordinary IR.

A variadic function saves its argument registers in one area: six integer registers of 8 bytes,
then eight vector registers of 16. The list holds an offset into each part, and a pointer to the
next argument on the stack.
"""

from __future__ import annotations

from saphir.codegen.abi import Part
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Value, const
from saphir.ir.types import F80, I32, I64, PTR, Aggregate, Type
from saphir.targets.x86_64.classify import classify, stack_layout, uses_sse

# The members of a va_list.
GP_OFFSET = 0
FP_OFFSET = 4
OVERFLOW_AREA = 8
SAVE_AREA = 16

# Where each part of the save area ends.
GP_END = 48
FP_END = 176


def expand_va_arg(builder: Builder, va_list: Value, type: Type | Aggregate) -> Value:
    """Step over the next argument and return its address. The builder ends in a new block."""
    if isinstance(type, Type):
        type = Aggregate(type.size, 16 if type is F80 else type.size, ((0, type),))
    parts = classify(type)
    if parts is None or any(part.type is F80 for part in parts):
        return _from_stack(builder, va_list, type)
    if not parts:
        return builder.slot(max(type.size, 1), type.align)

    function = builder.function
    on_stack, done = function.new_block(), function.new_block()
    floats = sum([uses_sse(part.type) for part in parts])
    needs = ((GP_OFFSET, GP_END, 8 * (len(parts) - floats)), (FP_OFFSET, FP_END, 16 * floats))
    for member, end, needed in needs:
        if needed:
            used = builder.load(I32, builder.offset(va_list, member))
            fits = function.new_block()
            builder.branch(builder.compare(ops.ULE, used, const(I32, end - needed)), fits, on_stack)
            builder.move_to_end(fits)
    builder.jump(done, [_from_registers(builder, va_list, type, parts)])
    builder.move_to_end(on_stack)
    builder.jump(done, [_from_stack(builder, va_list, type)])
    builder.move_to_end(done)
    return done.add_param(PTR)


def _from_registers(builder: Builder, va_list: Value, type: Aggregate, parts: list[Part]) -> Value:
    area = builder.load(PTR, builder.offset(va_list, SAVE_AREA))
    saved = []
    for part in parts:
        member, step = (FP_OFFSET, 16) if uses_sse(part.type) else (GP_OFFSET, 8)
        cursor = builder.offset(va_list, member)
        used = builder.load(I32, cursor)
        builder.store(cursor, builder.binary_const(ops.ADD, used, step))
        saved.append(builder.binary(ops.PTRADD, area, builder.convert(ops.ZEXT, I64, used)))
    if parts[0].size == type.size:
        return saved[0]
    joined = builder.slot(type.size, type.align)
    for part, address in zip(parts, saved, strict=True):
        builder.memcpy(builder.offset(joined, part.offset), address, part.size)
    return joined


def _from_stack(builder: Builder, va_list: Value, type: Aggregate) -> Value:
    size, align = stack_layout(type)
    cursor = builder.offset(va_list, OVERFLOW_AREA)
    address = builder.load(PTR, cursor)
    if align > 8:
        negated = builder.binary(
            ops.SUB, const(I64, 0), builder.convert(ops.PTRTOINT, I64, address)
        )
        padding = builder.binary_const(ops.AND, negated, align - 1)
        address = builder.binary(ops.PTRADD, address, padding)
    builder.store(cursor, builder.offset(address, size))
    return address
