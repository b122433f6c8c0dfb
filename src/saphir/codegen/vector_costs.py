"""Prices a vector operation by lowering it, and counting the instructions that come out.

The prices thus follow the code. Constants are free, since a loop keeps them in registers.
"""

from __future__ import annotations

from saphir.codegen.legalize.vectors.builder import VectorBuilder
from saphir.codegen.legalize.vectors.split import Splitter
from saphir.ir import ops, shapes
from saphir.ir.builder import Builder
from saphir.ir.graph import ANY, Block, Value, const
from saphir.ir.module import Function
from saphir.ir.ops import Op
from saphir.ir.types import I32, I64, PTR, VOID, Signature, Type
from saphir.support.diagnostics import CompileError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_SHIFTS = (ops.SHL, ops.LSHR, ops.ASHR, ops.ROTL)


def lowered_cost(
    lowering: Callable[[Block], VectorBuilder],
    price: Callable[[Value], int],
    op: Op,
    result: Type,
    operand: Type,
    aux: object,
) -> int | None:
    """Answer `Target.vector_cost`, given the target's builder and its price for an instruction."""
    if any(type.lanes.bit_count() != 1 or type.bits > 64 for type in (result, operand)):
        return None
    if op is ops.CONST:
        return 1
    block = Function("", Signature(())).new_entry()
    at = lowering(block)
    splitter = Splitter(at)
    bits = max(result.bits, operand.bits) if op not in ops.ACCESSES or op.writes else result.bits

    args = []
    for type in _operand_types(op, result, operand, aux):
        args.append(block.add_param(type))
        if type.is_vector:
            if type.bits == 1 and bits > 1 and op is not ops.MASK_BITS:
                splitter.widths[args[-1]] = bits
            splitter.split_param(args[-1])
    if op is ops.GATHER or op is ops.SCATTER:
        args[1], args[3] = const(args[1].type, 1), const(I64, 4)
    elif op in _SHIFTS and aux is not True:
        args[1] = const(result, 3)
    value = Builder(block).emit(op, VOID if op.writes else result, args, _aux(op, result, aux))
    at.before = value
    try:
        pieces = splitter.translate(value)
        pieces = splitter.pieces_for(value, value) if value.type.is_vector else pieces
    except CompileError:
        return None
    return None if at.has_scalarized else _total(at, pieces, price)


def _operand_types(op: Op, result: Type, operand: Type, aux: object) -> list[Type]:
    governing = operand if op.writes or op.shape.endswith("compare") else result
    types = [type or operand for type in shapes.expected_types(op, governing)[1]]
    if op in ops.ACCESSES:
        types[0] = PTR
    if op is ops.SCATTER:
        types[2] = aux if isinstance(aux, Type) else operand.with_element(I32)
    elif op is ops.SELECT:
        types[0] = shapes.expected_types(ops.EQ, result)[0]
    return types


def _aux(op: Op, result: Type, aux: object) -> object:
    if op in ops.ACCESSES:
        return ANY
    if op is ops.EXTRACT or op is ops.INSERT:
        return aux if isinstance(aux, int) else 1
    return aux


def _total(at: VectorBuilder, results: list[Value], price: Callable[[Value], int]) -> int:
    needed, total = set(results), 0
    for value in reversed(at.placed):
        if value in needed or value.op.has_effect:
            needed.update(value.args)
            total += price(value)
    return total


def plain_price(value: Value) -> int:
    op = value.op
    if op is ops.BITCAST:  # Only a move to or from an integer register takes an instruction.
        return int(any(v.type.is_int and not v.type.is_vector for v in (value, *value.args)))
    # Selection folds these into addresses.
    return 0 if op is ops.PTRADD or op is ops.SHL or op is ops.TRUNC else 1
