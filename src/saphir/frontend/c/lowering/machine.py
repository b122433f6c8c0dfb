"""`__builtin_ir`. Where an opcode takes a mask, the sign bits of a vector stand for it."""

from __future__ import annotations

from saphir.frontend.c import tree
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import ANY, Value, const
from saphir.ir.typecheck import type_problem
from saphir.ir.types import I32, INTEGERS, VOID
from saphir.support.diagnostics import CompileError

# The place of the mask among the operands.
_MASKS = {ops.SELECT: 0, ops.MASK_BITS: 0, ops.MASKED_LOAD: 1, ops.MASKED_STORE: 1, ops.GATHER: 1}


def intrinsic(builder: Builder, expr: tree.Intrinsic, args: list[Value]) -> Value | None:
    name = expr.name.removeprefix("ir ")
    type, op = VOID if name.endswith("store") else expr.type.ir, ops.BY_NAME.get(name)
    if op is None:
        return builder.emit(ops.NATIVE, type, args, name)
    if op in (ops.SHL, ops.LSHR, ops.ASHR) and [arg.type for arg in args] == [type, I32]:
        return _shift(builder, op, args[0], args[1])
    aux = ANY if op in ops.ACCESSES else None
    if op is ops.INSERT and args[-1].op is ops.CONST:
        aux = args.pop().aux
    place = _MASKS.get(op, len(args))
    if place < len(args) and args[place].type.bits in INTEGERS:
        lanes = args[place].type.with_element(INTEGERS[args[place].type.bits])
        signed = builder.convert(ops.BITCAST, lanes, args[place])
        args[place] = builder.compare(ops.SLT, signed, const(lanes, 0))
    if op.is_pure or op in ops.ACCESSES:
        value = builder.emit(op, type, args, aux)
        if type_problem(value, builder.function) is None:
            return None if type is VOID else value
    message = f"the operands do not suit '{name}', or one that must be a constant is not"
    raise CompileError(message, expr.token)


def _shift(builder: Builder, op: ops.Op, x: Value, count: Value) -> Value:
    """Shift every lane by one count. A count of the width or more shifts every bit out."""
    type, last = x.type, x.type.bits - 1
    if count.op is ops.CONST:
        if count.aux > last and op is not ops.ASHR:
            return const(type, 0)
        return builder.binary_const(op, x, min(count.aux, last), ops.IN_RANGE)
    least = builder.resize(builder.binary_const(ops.UMIN, count, last), type.element, False)
    shifted = builder.binary(op, x, builder.emit(ops.SPLAT, type, [least]), ops.IN_RANGE)
    if op is ops.ASHR:
        return shifted
    return builder.select(
        builder.compare(ops.ULE, count, const(I32, last)), shifted, const(type, 0)
    )
