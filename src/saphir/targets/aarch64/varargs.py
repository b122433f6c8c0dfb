"""The `va_list` of AAPCS64, and `va_arg` as ordinary IR.

A variadic function saves its argument registers in two areas. For each, the list holds its end, and
the negative distance from there to the next register. Apple's list is only a pointer to the stack.
"""

from __future__ import annotations

from saphir.codegen.abi import Part
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Value, const
from saphir.ir.types import I32, I64, PTR, Aggregate, Type
from saphir.targets.aarch64.abi import classify, is_simd, natural_alignment, stack_layout

# The members of a va_list.
STACK, GR_TOP, VR_TOP, GR_OFFSET, VR_OFFSET = 0, 8, 16, 24, 28


def expand_va_arg(builder: Builder, va_list: Value, type: Type | Aggregate, apple: bool) -> Value:
    """Step over the next argument and return its address. The builder may end in a new block."""
    if isinstance(type, Type):
        type = Aggregate(type.size, type.size, ((0, type),))
    parts = classify(type)
    if parts is None:
        return builder.load(PTR, expand_va_arg(builder, va_list, PTR, apple))
    if not parts:
        return builder.slot(1, type.align)
    if apple:
        return _from_stack(builder, va_list, type, apple)

    top, member, step = (
        (VR_TOP, VR_OFFSET, 16) if is_simd(parts[0].type) else (GR_TOP, GR_OFFSET, 8)
    )
    cursor = builder.offset(va_list, member)
    start = builder.load(I32, cursor)
    if step == 8 and len(parts) == 2 and natural_alignment(type) == 16:
        start = builder.binary_const(ops.AND, builder.binary_const(ops.ADD, start, 15), -16)
    end = builder.binary_const(ops.ADD, start, step * len(parts))
    saved, on_stack, done = [builder.function.new_block() for _ in range(3)]
    builder.branch(builder.compare(ops.SLT, end, const(I32, 1)), saved, on_stack)

    builder.move_to_end(saved)
    builder.store(cursor, end)
    area = builder.load(PTR, builder.offset(va_list, top))
    address = builder.binary(ops.PTRADD, area, builder.convert(ops.SEXT, I64, start))
    builder.jump(done, [address if step == 8 else _joined(builder, address, type, parts)])

    builder.move_to_end(on_stack)
    builder.store(cursor, const(I32, 0))  # No later argument has the registers that are left.
    builder.jump(done, [_from_stack(builder, va_list, type, apple)])
    builder.move_to_end(done)
    return done.add_param(PTR)


def _joined(builder: Builder, address: Value, type: Aggregate, parts: list[Part]) -> Value:
    """The members of a homogeneous aggregate were saved 16 bytes apart."""
    if len(parts) == 1:
        return address
    joined = builder.slot(type.size, type.align)
    for number, part in enumerate(parts):
        source = builder.offset(address, 16 * number)
        builder.memcpy(builder.offset(joined, part.offset), source, part.size)
    return joined


def _from_stack(builder: Builder, va_list: Value, type: Aggregate, apple: bool) -> Value:
    size, align = stack_layout(type, apple, False)
    address = builder.load(PTR, va_list)
    if align > 8:
        padding = builder.binary_const(ops.AND, builder.convert(ops.PTRTOINT, I64, address), 8)
        address = builder.binary(ops.PTRADD, address, padding)
    builder.store(va_list, builder.offset(address, size))
    return address
