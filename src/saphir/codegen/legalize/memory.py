"""Expansions of block copies and fills, and of stack memory that is aligned beyond the stack."""

from __future__ import annotations

from saphir.codegen.legalize.driver import Legalizer
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Block, Value, const
from saphir.ir.types import I8, I16, I32, I64, PTR, Type, vector
from saphir.transform.edges import split_edge

STACK_ALIGN = 16

_MOST_MOVES = 8
_MOVED_AS = {16: vector(I8, 16), 8: I64, 4: I32, 2: I16, 1: I8}


def moves(size: int, widest: int = 16) -> list[tuple[int, Type]] | None:
    """Cover `size` bytes with a few moves, as (offset, type), or return None if it takes many."""
    if size > _MOST_MOVES * widest:
        return None
    plan = [(offset, _MOVED_AS[widest]) for offset in range(0, size - widest + 1, widest)]
    offset = len(plan) * widest
    while offset < size:
        rest = size - offset
        width = 1 << rest.bit_length() - 1
        if rest != width and 2 * width <= size:
            width *= 2  # One move that overlaps the last does for several small ones.
            offset = size - width
        plan.append((offset, _MOVED_AS[width]))
        offset += width
    return plan


def copy(at: Legalizer, value: Value) -> None:
    target, source, size = value.args
    plan = moves(size.aux) if size.op is ops.CONST else None
    if plan is None:
        at.call_library("memcpy", [target, source, size], (PTR,))
    for offset, type in plan or ():
        at.store(at.offset(target, offset), at.load(type, at.offset(source, offset)))
    value.remove()


def fill(at: Legalizer, value: Value) -> None:
    target, byte, size = value.args
    known = byte.op is ops.CONST
    plan = moves(size.aux, 16 if known else 8) if size.op is ops.CONST else None
    if plan is None:
        at.call_library("memset", [target, at.convert(ops.ZEXT, I32, byte), size], (PTR,))
    elif known:
        for offset, type in plan:
            at.store(at.offset(target, offset), const(type, byte.aux * (type.mask // 255)))
    else:
        word = at.binary_const(ops.MUL, at.convert(ops.ZEXT, I64, byte), I64.mask // 255)
        for offset, type in plan:
            at.store(at.offset(target, offset), at.resize(word, type, False))
    value.remove()


def aligned_slot(at: Legalizer, value: Value) -> Value:
    size, align = value.aux
    room = at.slot(size + align - STACK_ALIGN, STACK_ALIGN)
    if at.analyses.module.source is not None:
        at.analyses.module.source.rooms[value] = room
    return _align(at, room, align)


def alloca(at: Legalizer, value: Value) -> None:
    """Make the size a multiple of the stack's alignment, with room to align the result."""
    align = max(value.aux, STACK_ALIGN)
    padded = at.binary_const(ops.ADD, value.args[0], align - 1)
    value.set_arg(0, at.binary_const(ops.AND, padded, -STACK_ALIGN))
    value.aux = STACK_ALIGN
    if align > STACK_ALIGN:
        assert value.next is not None
        at.move_ahead_of(value.next)
        users = list(value.uses)
        aligned = _align(at, value, align)
        for user in users:
            user.set_args([aligned if arg is value else arg for arg in user.args])


def _align(at: Legalizer, address: Value, align: int) -> Value:
    negated = at.binary(ops.SUB, const(I64, 0), at.convert(ops.PTRTOINT, I64, address))
    return at.binary(ops.PTRADD, address, at.binary_const(ops.AND, negated, align - 1))


def demote_params(block: Block, type: Type) -> None:
    """Pass a block's parameters of one type through memory.

    Each gets a slot that only the edges write, and that the block reads once, at its start. So
    parameters that swap their values do not overwrite each other.
    """
    for edge in block.preds.copy():
        if len(edge.source.succs) > 1:
            split_edge(edge)
    for param in [param for param in block.params if param.type is type]:
        top = Builder(block, block.first)
        slot = top.slot(STACK_ALIGN, STACK_ALIGN)
        param.replace_uses(top.load(type, slot))
        for edge in block.preds:
            Builder.ahead_of(edge.source.terminator).store(slot, edge.args[param.aux])
        block.remove_param(param)
