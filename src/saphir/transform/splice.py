"""Replacing a call by a copy of the callee's body.

%r = call @f(%a)            jump copy_of_f
use %r              =>    copy_of_f:  ...%a...; jump rest(%result)
                          rest(%r):   use %r
"""

from __future__ import annotations

from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Block, Value
from saphir.ir.module import Function
from saphir.ir.types import PTR, VOID, Aggregate
from saphir.transform.clone import clone_blocks, clone_instruction
from saphir.transform.edges import split_block


def splice_call(call: Value, callee: Function) -> dict[Value, Value]:
    """Inline one call whose signature is the callee's, and return the copy of each value.

    What follows the call moves to a new block, so take the calls of one block from last to first.
    That block is unreachable if the callee never returns.
    """
    builder = Builder.ahead_of(call)
    values = dict(zip(callee.entry.params, _pass_arguments(builder, call), strict=True))
    blocks = callee.blocks
    # What the callee allocates is freed when it returns, which matters if the call is in a loop.
    allocates = any(value.op is ops.ALLOCA for block in blocks for value in block.instructions())
    mark = builder.emit(ops.STACK_SAVE, PTR, []) if allocates else None

    if len(blocks) == 1 and callee.entry.terminator.op is ops.RETURN:
        results = _copy_straight_line(callee.entry, builder, values)
    else:
        results = _copy_graph(blocks, call, values)
    if mark is not None:
        Builder.ahead_of(call).emit(ops.STACK_RESTORE, VOID, [mark])
    for old, new in zip(call.results or (call,), results, strict=False):
        old.replace_uses(new)
    call.remove()
    return values


def _pass_arguments(builder: Builder, call: Value) -> list[Value]:
    """Return what the entry block receives: for an aggregate, a copy that the callee may change."""
    args = call.args[1:]
    params = call.aux.params
    for index, param in enumerate(params, len(args) - len(params)):
        if isinstance(param, Aggregate):
            copy = builder.slot(param.size, param.align)
            builder.memcpy(copy, args[index], param.size)
            args[index] = copy
    return args


def _copy_straight_line(body: Block, builder: Builder, values: dict[Value, Value]) -> list[Value]:
    entry = builder.function.entry
    for original in body.instructions()[:-1]:
        copy = clone_instruction(original, builder.function, values)
        if copy.op is ops.SLOT:
            entry.insert(copy, entry.first)
        else:
            builder.block.insert(copy, builder.before)
    return [values.get(result, result) for result in body.terminator.args]


def _copy_graph(blocks: list[Block], call: Value, values: dict[Value, Value]) -> list[Value]:
    head = call.block
    assert head is not None
    function = head.function
    rest = split_block(call)
    if head is function.entry:
        for value in rest.instructions():
            if value.op is ops.SLOT:
                value.unlink()
                head.insert(value, head.first)
    results = [rest.add_param(type) for type in call.aux.results]

    copies = clone_blocks(blocks, function, values)
    builder = Builder(head)
    builder.location = call.location
    builder.jump(copies[blocks[0]])
    for copy in copies.values():
        last = copy.terminator
        if last.op is ops.RETURN:
            copy.add_edge(rest, last.args.copy())
            last.set_args([])
            last.op = ops.JUMP
    return results
