"""Statements."""

from __future__ import annotations

from saphir.frontend.c import tree
from saphir.frontend.c.entities import Label, Region
from saphir.frontend.c.lowering import (
    arithmetic,
    calls,
    conditions,
    expressions,
    initializers,
    licences,
    memory,
)
from saphir.frontend.c.lowering.signatures import is_x87_pair
from saphir.frontend.c.lowering.state import Lowering
from saphir.frontend.c.tree import Statement
from saphir.ir import ops
from saphir.ir import types as ir
from saphir.ir.graph import Block, Value, const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# A longer `case low ... high` is tested by a comparison, not listed value by value.
_LONGEST_LISTED_RANGE = 64
# Nothing can jump into the other kinds, so those are dropped where control cannot reach.
_MAY_HOLD_LABELS = (tree.Compound, tree.If, tree.Loop, tree.Switch, tree.Target)


def statement(f: Lowering, node: Statement) -> None:
    if not f.is_dead() or isinstance(node, _MAY_HOLD_LABELS):
        f.builder.location = node.token
        _STATEMENTS.get(type(node), _directive)(f, node)


def leave_regions(f: Lowering, source: Region | None, target: Region | None) -> None:
    """End the life of the variables that are in scope in `source` but not in `target`."""
    outermost = None
    while source is not None and not source.encloses(target):
        if source.cleanup is not None and not f.is_dead():
            expressions.discard(f, source.cleanup)
        outermost = source.saved_stack or outermost
        source = source.parent
    if outermost is not None and not f.is_dead():
        saved = f.builder.load(ir.PTR, f.slot_of(outermost))
        f.builder.emit(ops.STACK_RESTORE, ir.VOID, [saved])


def return_nothing(f: Lowering) -> None:
    """Return without a value. If the function has a result, that is zero."""
    f.builder.ret([const(type, 0) for type in f.function.signature.results])
    f.stop()


def _compound(f: Lowering, node: tree.Compound) -> None:
    for item in node.items:
        statement(f, item)
    if node.inner is not node.outer:
        leave_regions(f, node.inner, node.outer)


def _evaluate(f: Lowering, node: tree.Evaluate) -> None:
    expressions.discard(f, node.expr)


def _initialize(f: Lowering, node: tree.Initialize) -> None:
    initializers.initialize(f, node.object)


def _allocate(f: Lowering, node: tree.Allocate) -> None:
    builder, array = f.builder, node.object
    if node.region.saved_stack is not None:
        builder.store(f.slot_of(node.region.saved_stack), builder.emit(ops.STACK_SAVE, ir.PTR, []))
    size, align = arithmetic.size_of(f, array.type), max(array.type.align, array.align)
    builder.store(f.slot_of(array), builder.emit(ops.ALLOCA, ir.PTR, [size], align))


def _if(f: Lowering, node: tree.If) -> None:
    function = f.function
    done = function.new_block()
    for number, (condition, body) in enumerate(node.arms, 1):
        is_last = number == len(node.arms) and node.otherwise is None
        if_true, if_false = function.new_block(), done if is_last else function.new_block()
        if not f.is_dead():
            conditions.branch(f, condition, if_true, if_false, condition.token)
        else:
            f.jump(if_false)
        f.resume(if_true)
        statement(f, body)
        f.jump(done)
        if not is_last:
            f.resume(if_false)
    if node.otherwise is not None:
        statement(f, node.otherwise)
        f.jump(done)
    f.resume(done)


def _loop(f: Lowering, node: tree.Loop) -> None:
    head, exit = f.function.new_block(), f.block_of(node.exit)
    condition = node.condition
    if node.tests_first and node.step is None:
        f.blocks[node.next] = head
    f.fall_into(head)
    if node.tests_first and condition is not None:
        body = f.function.new_block()
        conditions.branch(f, condition, body, exit, node.token)
        f.resume(body)
    statement(f, node.body)
    if f.blocks.get(node.next, head) is not head:
        f.jump(f.blocks[node.next])
        f.resume(f.blocks[node.next])
    if node.step is not None and not f.is_dead():
        expressions.discard(f, node.step)
    f.builder.location = node.token
    if node.tests_first or condition is None or f.is_dead():
        f.jump(head)
    else:
        conditions.branch(f, condition, head, exit, node.token)
    if node.reductions:
        licences.license_reductions(f, node.reductions, head)
    f.resume(exit)


def _switch(f: Lowering, node: tree.Switch) -> None:
    value = expressions.value(f, node.value)
    if f.is_dead():
        f.fall_into(f.function.new_block())
    # The body comes first, so that labels which stand together can share a block.
    head, exit = f.builder.block, f.block_of(node.exit)
    f.stop()
    statement(f, node.body)
    f.jump(exit)
    f.start(head)
    f.builder.location = node.token
    _dispatch(f, value, node.cases, exit if node.default is None else f.block_of(node.default))
    f.resume(exit)


def _dispatch(
    f: Lowering, value: Value, cases: list[tuple[int, int, Label]], default: Block
) -> None:
    builder = f.builder
    listed = []
    for lowest, highest, label in cases:
        if highest - lowest < _LONGEST_LISTED_RANGE:
            listed += [(case, f.block_of(label)) for case in range(lowest, highest + 1)]
        else:
            distance = builder.binary_const(ops.SUB, value, lowest)
            inside = builder.compare(ops.ULE, distance, const(value.type, highest - lowest))
            outside = f.function.new_block()
            builder.branch(inside, f.block_of(label), outside)
            f.start(outside)
    if listed:
        builder.switch(value, default, listed)
    else:
        builder.jump(default)
    f.stop()


def _target(f: Lowering, node: tree.Target) -> None:
    block = f.builder.block
    is_fresh = block.first is None and not block.params and block is not f.function.entry
    if is_fresh and not f.is_dead() and node.label not in f.blocks:
        f.blocks[node.label] = block
    else:
        f.fall_into(f.block_of(node.label))


def _goto(f: Lowering, node: tree.Goto) -> None:
    leave_regions(f, node.region, node.label.region)
    f.jump(f.block_of(node.label))


def enclosing_expression(region: Region | None) -> Region | None:
    while region is not None and not region.is_expression:
        region = region.parent
    return region


def _computed_goto(f: Lowering, node: tree.ComputedGoto) -> None:
    address, region = expressions.value(f, node.address), enclosing_expression(node.region)
    if region not in f.dispatchers:
        f.dispatchers[region] = f.function.new_block()
        f.dispatchers[region].add_param(ir.PTR)
    f.jump(f.dispatchers[region], [address])


def _return(f: Lowering, node: tree.Return) -> None:
    if node.value is None:
        _clean_up(f, node.region)
        return_nothing(f)
        return
    builder, type, value = f.builder, node.value.type, expressions.value(f, node.value)
    builder.location = node.token
    results = []
    if type.is_value:
        results = [calls.widen(builder, value, type)]
    elif is_x87_pair(type):
        results = [builder.load(ir.F80, builder.offset(value, at)) for at in (0, type.size // 2)]
    elif type.size > 0:
        memory.copy(f, f.function.entry.params[0], value, type.size)
    _clean_up(f, node.region)
    builder.ret(results)
    f.stop()


def _clean_up(f: Lowering, region: Region | None) -> None:
    """Run the cleanups on the way out of a function. Its arrays go with its frame."""
    while region is not None:
        if region.cleanup is not None:
            expressions.discard(f, region.cleanup)
        region = region.parent


def _inline_assembly(f: Lowering, node: tree.InlineAssembly) -> None:
    from saphir.frontend.c.lowering.assembly import assembly

    assembly(f, node)


def _directive(f: Lowering, node: Any) -> None:
    from saphir.frontend.c.openmp.lowering import construct

    construct(f, node)


_STATEMENTS: dict[type, Callable[[Lowering, Any], None]] = {
    tree.Compound: _compound,
    tree.Evaluate: _evaluate,
    tree.Initialize: _initialize,
    tree.Allocate: _allocate,
    tree.If: _if,
    tree.Loop: _loop,
    tree.Switch: _switch,
    tree.Target: _target,
    tree.Goto: _goto,
    tree.ComputedGoto: _computed_goto,
    tree.Return: _return,
    tree.InlineAssembly: _inline_assembly,
}
