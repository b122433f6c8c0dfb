"""Marks the float operations that flags and pragmas allow the optimizer to take liberties with."""

from __future__ import annotations

from saphir.frontend.c.entities import Object
from saphir.frontend.c.lowering.state import Lowering
from saphir.ir import ops
from saphir.ir.graph import Block, Value


def license_function(f: Lowering) -> None:
    options = f.options
    licences = ops.REASSOC * options.associative_math | ops.FINITE * options.finite_math
    if licences:
        for block in f.function.blocks:
            for value in block.instructions():
                if _is_float_operation(value):
                    value.flags |= licences


def license_reductions(f: Lowering, variables: list[Object], head: Block) -> None:
    """Free the order of what the loop that starts at `head` computes from these variables."""
    places = {f.slots.get(variable) or _address(f, variable) for variable in variables}
    partial_results: set[Value] = set()
    for block in f.function.blocks:
        if block.id >= head.id:
            for value in block.instructions():
                if value.op is ops.LOAD and value.args[0] in places:
                    partial_results.add(value)
                elif _is_float_operation(value) and not partial_results.isdisjoint(value.args):
                    value.flags |= ops.REASSOC
                    partial_results.add(value)


def _address(f: Lowering, variable: Object) -> Value | None:
    return None if variable.is_automatic else f.symbols.of_entity(variable).address


def _is_float_operation(value: Value) -> bool:
    return value.op.shape.startswith("float") or value.op in (ops.FPEXT, ops.FPTRUNC)
