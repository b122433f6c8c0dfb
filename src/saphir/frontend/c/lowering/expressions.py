"""Expressions, for their value, for their place, or only for their effects."""

from __future__ import annotations

from saphir.frontend.c import tree, types
from saphir.frontend.c.lowering import (
    arithmetic,
    calls,
    checks,
    conditions,
    initializers,
    intrinsics,
    memory,
    statements,
)
from saphir.frontend.c.lowering.memory import Place
from saphir.frontend.c.lowering.state import Lowering
from saphir.frontend.c.tree import Expr
from saphir.frontend.c.types import VOID, PointerType, RecordType, VectorType
from saphir.ir import ops
from saphir.ir.graph import NULL, Value, const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

NO_VALUE = NULL  # What a void expression yields.


def value(f: Lowering, expr: Expr) -> Value:
    return _VALUES[type(expr)](f, expr)


def discard(f: Lowering, expr: Expr) -> None:
    while isinstance(expr, tree.Cast) and expr.type is VOID:
        expr = expr.operand
    if isinstance(expr, tree.Assign):
        _assign(f, expr, False)
    elif isinstance(expr, tree.Update):
        _update(f, expr, False)
    elif isinstance(expr, tree.Logical):
        done = f.function.new_block()
        conditions.branch(f, expr, done, done, expr.token)
        f.resume(done)
    elif expr.is_lvalue() and not expr.type.qualifiers & (types.VOLATILE | types.ATOMIC):
        place(f, expr)
    else:
        value(f, expr)


def place(f: Lowering, expr: Expr, is_accessed: bool = False) -> Place:
    """Locate an lvalue, or a record that is the result of an operator."""
    located = _locate(f, expr, is_accessed)
    if f.options.promise_alignment or f.options.offload:
        from saphir.frontend.c.lowering.alignment import of_place

        located.align = of_place(expr)
    return located


def _locate(f: Lowering, expr: Expr, is_accessed: bool) -> Place:
    if isinstance(expr, tree.Name):
        return Place(f.address_of(expr.entity), expr.type)
    if isinstance(expr, tree.Member):
        return _member(f, expr, is_accessed)
    if isinstance(expr, tree.Dereference):
        if f.checks:
            address = checks.places.dereference(f, expr, is_accessed)
        else:
            address = value(f, expr.pointer)
        return Place(address, expr.type, _points_to_punned(expr.pointer))
    if isinstance(expr, tree.StringLiteral):
        return Place(f.symbols.of_string(expr).address, expr.type)
    if isinstance(expr, tree.CompoundLiteral):
        if expr.object.is_automatic:
            initializers.initialize(f, expr.object)
        return Place(f.address_of(expr.object), expr.type)
    if isinstance(expr, tree.Lane):
        return _lane(f, expr, is_accessed)
    if not expr.type.is_value:
        return Place(value(f, expr), expr.type)
    copy = Place(memory.temporary(f, expr.type), expr.type)
    memory.write(f, copy, value(f, expr))
    return copy


def _lane(f: Lowering, expr: tree.Lane, is_accessed: bool) -> Place:
    vector, index = place(f, expr.vector, is_accessed), value(f, expr.index)
    assert isinstance(vector.type, VectorType)
    if f.checks:
        f.builder.location, lanes = expr.token, const(index.type, vector.type.lanes)
        checks.places.subscript(f, (index, expr.index.type), lanes, vector.type, is_accessed)
    address = arithmetic.offset(f, "+", types.pointer_to(expr.type), vector.address, index)
    result = Place(address, expr.type, True)
    is_private = vector.address.op is ops.SLOT and not vector.type.qualifiers & types.VOLATILE
    if is_private and index.op is ops.CONST and index.aux < vector.type.lanes:
        result.whole, result.lane = vector, index.aux
    return result


def _member(f: Lowering, expr: tree.Member, is_accessed: bool) -> Place:
    base, field = _locate(f, expr.base, is_accessed), expr.field
    assert isinstance(base.type, RecordType)
    record = base.type.record
    f.builder.location = expr.token
    address = base.address if field.parts else f.builder.offset(base.address, field.offset)
    is_punned = base.is_punned or record.is_union or record.may_alias
    return Place(address, expr.type, is_punned, field, record.unique_name)


def _points_to_punned(pointer: Expr) -> bool:
    """Is the pointer visibly made from part of a union, or from an object of another type?"""
    is_cast = False
    expr = pointer
    while True:
        if isinstance(expr, tree.PointerOffset):
            expr = expr.pointer
        elif isinstance(expr, tree.Cast) and isinstance(expr.operand.type, PointerType):
            expr, is_cast = expr.operand, True
        elif not isinstance(expr, tree.AddressOf):
            return False
        elif is_cast:
            return True
        else:
            expr = expr.operand
            while isinstance(expr, tree.Member):
                expr = expr.base
                assert isinstance(expr.type, RecordType)
                if expr.type.record.is_union or expr.type.record.may_alias:
                    return True
            if not isinstance(expr, tree.Dereference):
                return False
            expr = expr.pointer


def _constant(f: Lowering, expr: tree.Constant) -> Value:
    return const(expr.type.ir, expr.value)


def _read(f: Lowering, expr: Expr) -> Value:
    source = place(f, expr, True)
    f.builder.location = expr.token
    result = memory.read(f, source)
    if f.checks:
        checks.numbers.loaded(f, result, expr.type)
    return result


def _address(f: Lowering, expr: tree.AddressOf) -> Value:
    return place(f, expr.operand).address


def _label_address(f: Lowering, expr: tree.LabelAddress) -> Value:
    return f.symbols.labels[expr.label].address


def _cast(f: Lowering, expr: tree.Cast) -> Value:
    operand, type = expr.operand, expr.type
    if type is VOID:
        discard(f, operand)
        return NO_VALUE
    if type.underlying is types.BOOL and operand.type.underlying is not types.BOOL:
        return f.builder.convert(ops.ZEXT, type.ir, conditions.truth(f, operand))
    result = value(f, operand)
    if f.checks:
        checks.numbers.conversion(f, result, operand.type, type, expr.token)
    return arithmetic.convert(f.builder, result, operand.type, type) if type.is_value else result


def _unary(f: Lowering, expr: tree.Unary) -> Value:
    operand = value(f, expr.operand)
    f.builder.location = expr.token
    if f.checks and expr.operator == "-":
        checks.numbers.negation(f, expr.type, operand)
    return arithmetic.unary(f, expr.operator, expr.type, operand)


def _binary(f: Lowering, expr: tree.Binary) -> Value:
    # `a + b + c + ...` leans left without limit, so go down that side in a loop.
    spine = [expr]
    left = expr.left
    while isinstance(left, tree.Binary):
        spine.append(left)
        left = left.left
    result = value(f, left)
    for node in reversed(spine):
        right = _right_operand(f, node, node.right)
        f.builder.location = node.token
        if f.checks:
            checks.numbers.binary(f, node.operator, node.type, result, right)
        result = arithmetic.binary(f, node.operator, node.type, result, right)
    return result


def _right_operand(f: Lowering, node: tree.Binary | tree.Update, expr: Expr) -> Value:
    if f.checks and node.operator in ("<<", ">>"):
        return checks.numbers.shift_count(f, node.token, expr)
    return value(f, expr)


def _truth_value(f: Lowering, expr: Expr) -> Value:
    return f.builder.convert(ops.ZEXT, expr.type.ir, conditions.truth(f, expr))


def _pointer_offset(f: Lowering, expr: tree.PointerOffset) -> Value:
    pointer, index = value(f, expr.pointer), value(f, expr.index)
    f.builder.location = expr.token
    if f.checks:
        checks.places.offset(f, expr.operator, expr.type, pointer, index)
    return arithmetic.offset(f, expr.operator, expr.type, pointer, index)


def _pointer_difference(f: Lowering, expr: tree.PointerDifference) -> Value:
    left, right = value(f, expr.left), value(f, expr.right)
    f.builder.location = expr.token
    return arithmetic.difference(f, expr.left.type, left, right)


def _conditional(f: Lowering, expr: tree.Conditional) -> Value:
    type, function = expr.type, f.function
    if isinstance(expr.condition, tree.Query) and expr.if_true is not None:
        return value(f, expr.if_true if value(f, expr.condition).aux else expr.if_false)
    if_true, if_false, done = function.new_block(), function.new_block(), function.new_block()
    if type.is_value:
        result = done.add_param(type.ir)
    else:
        result = NO_VALUE if type is VOID else memory.temporary(f, type)

    tested = NO_VALUE
    if expr.if_true is None:
        tested = value(f, expr.condition)
        f.builder.branch(arithmetic.is_nonzero(f.builder, tested), if_true, if_false)
    else:
        conditions.branch(f, expr.condition, if_true, if_false, expr.token)

    for block, arm in ((if_true, expr.if_true), (if_false, expr.if_false)):
        f.resume(block)
        chosen = tested if arm is None else value(f, arm)
        if arm is None and type.is_value:
            chosen = arithmetic.convert(f.builder, tested, expr.condition.type, type)
        if isinstance(type, RecordType):
            memory.copy(f, result, chosen, type.size)
        f.jump(done, [chosen] if type.is_value else [])
    f.start(done)
    return result


def _assign(f: Lowering, expr: tree.Assign, is_used: bool = True) -> Value:
    # With the value first, the address need not live across any calls in it.
    stored = value(f, expr.value)
    target = place(f, expr.target, True)
    f.builder.location = expr.token
    memory.write(f, target, stored)
    return memory.as_written(f, target, stored) if is_used else NO_VALUE


def _update(f: Lowering, expr: tree.Update, is_used: bool = True) -> Value:
    # No call in the operand may come between the read and the write (C17 6.5.16.2).
    operand = _right_operand(f, expr, expr.operand)
    target = place(f, expr.target, True)
    builder, type, wide = f.builder, expr.type, expr.operand.type
    builder.location = expr.token
    if target.type.qualifiers & types.ATOMIC:
        return _atomic_update(f, expr, target.address, operand)
    old = memory.read(f, target)
    if isinstance(type, PointerType):
        if f.checks:
            checks.places.offset(f, expr.operator, type, old, operand)
        new = arithmetic.offset(f, expr.operator, type, old, operand)
    else:
        left = arithmetic.convert(builder, old, type, wide)
        if f.checks:
            checks.numbers.loaded(f, old, type)
            checks.numbers.binary(f, expr.operator, wide, left, operand)
        new = arithmetic.binary(f, expr.operator, wide, left, operand, type.size < wide.size)
        if f.checks:
            checks.numbers.conversion(f, new, wide, type, expr.token)
        new = arithmetic.convert(builder, new, wide, type)
    memory.write(f, target, new)
    return old if expr.is_postfix or not is_used else memory.as_written(f, target, new)


def _atomic_update(f: Lowering, expr: tree.Update, address: Value, operand: Value) -> Value:
    from saphir.frontend.c.lowering import atomics

    type = expr.type
    if isinstance(type, PointerType):
        operand = arithmetic.offset(f, "+", type, NULL, operand)
    else:
        operand = f.builder.resize(operand, type.ir, False)
    how = atomics.UPDATES[expr.operator]
    return atomics.update(f, address, type, how, operand, atomics.STRONGEST, not expr.is_postfix)


def _rewrite(f: Lowering, expr: tree.Rewrite) -> Value:
    target, old = place(f, expr.target, True), Place(f.slot_of(expr.old), expr.type, True)
    f.builder.location = expr.token
    memory.write(f, old, memory.read(f, target))
    if target.type.qualifiers & types.ATOMIC:
        from saphir.frontend.c.lowering import atomics

        again, done = f.function.new_block(), f.function.new_block()
        f.fall_into(again)
        new = value(f, expr.value)
        is_stored = atomics.compare_exchange(f, target.address, expr.type, old.address, new)
        f.builder.branch(is_stored, done, again)[1].unlikely = True
        f.start(done)
    else:
        new = value(f, expr.value)
        memory.write(f, target, new)
    return memory.read(f, old) if expr.is_postfix else memory.as_written(f, target, new)


def _parts(f: Lowering, expr: tree.Parts) -> Value:
    parts = [value(f, item) for item in expr.items]
    if isinstance(expr.type, VectorType):
        from saphir.frontend.c.lowering import vectors

        return vectors.from_lanes(f.builder, expr.type.ir, parts)
    return memory.pair(f, expr.type, parts)


def _query(f: Lowering, expr: tree.Query) -> Value:
    from saphir.frontend.c.lowering import queries

    return queries.query(f, expr)


def _comma(f: Lowering, expr: tree.Comma) -> Value:
    for effect in expr.effects:
        discard(f, effect)
    return value(f, expr.last)


def _statement_expression(f: Lowering, expr: tree.StatementExpr) -> Value:
    for item in expr.body.items:
        statements.statement(f, item)
    result = NO_VALUE if expr.result is None else value(f, expr.result)
    if isinstance(expr.type, RecordType):
        original, result = result, memory.temporary(f, expr.type)
        memory.copy(f, result, original, expr.type.size)
    statements.leave_regions(f, expr.body.inner, expr.body.outer)
    return result


def _call(f: Lowering, expr: tree.Call) -> Value:
    return calls.call(f, expr)


def _intrinsic(f: Lowering, expr: tree.Intrinsic) -> Value:
    args = [value(f, arg) for arg in expr.args]
    f.builder.location = expr.token
    if f.checks:
        checks.builtin(f, expr, args)
    return intrinsics.intrinsic(f, expr, args) or NO_VALUE


_VALUES: dict[type, Callable[[Lowering, Any], Value]] = {
    tree.Constant: _constant,
    tree.Name: _read,
    tree.Member: _read,
    tree.Dereference: _read,
    tree.CompoundLiteral: _read,
    tree.AddressOf: _address,
    tree.LabelAddress: _label_address,
    tree.Cast: _cast,
    tree.Unary: _unary,
    tree.Binary: _binary,
    tree.Not: _truth_value,
    tree.Comparison: _truth_value,
    tree.Logical: _truth_value,
    tree.PointerOffset: _pointer_offset,
    tree.PointerDifference: _pointer_difference,
    tree.Conditional: _conditional,
    tree.Assign: _assign,
    tree.Update: _update,
    tree.Rewrite: _rewrite,
    tree.Parts: _parts,
    tree.Lane: _read,
    tree.Query: _query,
    tree.Comma: _comma,
    tree.StatementExpr: _statement_expression,
    tree.Call: _call,
    tree.Intrinsic: _intrinsic,
}
