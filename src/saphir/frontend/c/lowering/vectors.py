"""GNU's vectors, which are values of the IR's vector types."""

from __future__ import annotations

from saphir.frontend.c import tree
from saphir.frontend.c.lowering import arithmetic
from saphir.frontend.c.operations import floating_conversion_op
from saphir.frontend.c.types import VectorType
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Value, vector_const
from saphir.ir.types import Type


def from_lanes(builder: Builder, type: Type, lanes: list[Value]) -> Value:
    result = vector_const(type, tuple([lane.aux if lane.op is ops.CONST else 0 for lane in lanes]))
    for index, lane in enumerate(lanes):
        if lane.op is not ops.CONST:
            result = builder.emit(ops.INSERT, type, [result, lane], index)
    return result


def intrinsic(builder: Builder, expr: tree.Intrinsic, args: list[Value]) -> Value:
    name, type = expr.name.removeprefix("vector "), expr.type
    if name == "splat":
        return builder.emit(ops.SPLAT, type.ir, args)
    source = expr.args[0].type
    assert isinstance(type, VectorType) and isinstance(source, VectorType)
    if name == "shuffle":
        vectors, indices = args[: -type.lanes], args[-type.lanes :]
        return builder.shuffle(vectors[0], vectors[-1], tuple([index.aux for index in indices]))
    if name != "convert":
        mask = arithmetic.compare(builder, name, source.element, args[0], args[1])
        return builder.convert(ops.SEXT, type.ir, mask)
    if source.ir is type.ir or (source.element.is_integer and type.element.is_integer):
        return builder.resize(args[0], type.ir, source.element.signed)
    flags = ops.IN_RANGE if type.element.is_integer else 0
    op = floating_conversion_op(source.element, type.element)
    return builder.convert(op, type.ir, args[0], flags)
