"""Copying instructions and blocks, within a function or into another.

`values` maps each original to its copy, and grows as copies are made. An operand that it does not
list stays as it is. Where copies and originals both reach a use, `ssa.repair_ssa` joins them.
"""

from __future__ import annotations

from saphir.ir import ops
from saphir.ir.graph import Block, Edge, Value
from saphir.ir.module import Function


def clone_instruction(original: Value, function: Function, values: dict[Value, Value]) -> Value:
    """Return a copy that is in no block yet. A terminator comes without its edges."""
    return _copy(original, function, [values.get(arg, arg) for arg in original.args], values)


def clone_edge(edge: Edge, source: Block, target: Block, values: dict[Value, Value]) -> Edge:
    copy = source.add_edge(target, [values.get(arg, arg) for arg in edge.args])
    copy.unlikely = edge.unlikely
    return copy


def clone_blocks(
    blocks: list[Block], function: Function, values: dict[Value, Value]
) -> dict[Block, Block]:
    """Copy blocks, given in any order, and return the copy of each.

    Edges among them lead to the copies, and other edges to the same targets as before. Nothing
    leads to the copies yet. A parameter that `values` already lists is not copied, so its block
    must have no predecessor among `blocks`. Slots go to the entry block.
    """
    copies: dict[Block, Block] = {}
    pending: list[tuple[Value, Value]] = []
    entry = function.entry
    for block in blocks:
        assert block.label is None, "a label has only one address"
        copy = copies[block] = function.new_block()
        for param in block.params:
            if param not in values:
                values[param] = copy.add_param(param.type)
        original = block.first
        while original is not None:
            instruction = _copy(original, function, [], values)
            if original.op is ops.SLOT:
                entry.insert(instruction, entry.first)
            else:
                copy.insert(instruction)
                pending.append((original, instruction))
            original = original.next

    for original, instruction in pending:
        instruction.set_args([values.get(arg, arg) for arg in original.args])
    for block in blocks:
        for edge in block.succs:
            clone_edge(edge, copies[block], copies.get(edge.target, edge.target), values)
    return copies


def _copy(
    original: Value, function: Function, args: list[Value], values: dict[Value, Value]
) -> Value:
    copy = values[original] = function.new_value(
        original.op, original.type, args, original.aux, original.flags, original.location
    )
    if original.results:
        copy.results = tuple(
            [function.new_value(ops.RESULT, result.type, [], copy) for result in original.results]
        )
        values.update(zip(original.results, copy.results, strict=True))
    return copy
