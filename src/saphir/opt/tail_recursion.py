"""Tail recursion becomes a loop.

    func @factorial(i64 %n) {                   jump again(%n, 1)
      ...                                     again(i64 %n, i64 %product):
      %r = call @factorial(i64 %m)      =>      ...
      %p = mul i64 %r, %n                       %p = mul i64 %product, %n
      return %p                                 jump again(%m, %p)

The call may be followed by one associative and commutative operation. Its other operands are then
gathered in an accumulator, which each remaining return applies (Burstall and Darlington, "A
Transformation System for Developing Recursive Programs", 1977).
"""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.analysis.origins import Origins
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Block, Value, const
from saphir.ir.module import INLINE_ONLY, Function, returns_twice
from saphir.ir.ops import Op
from saphir.ir.types import Aggregate
from saphir.transform.edges import split_block
from saphir.transform.unreachable import remove_unreachable_blocks

_IDENTITIES = {ops.ADD: 0, ops.MUL: 1, ops.AND: -1, ops.OR: 0, ops.XOR: 0}


class _TailCall:
    """A call, and the operation that combines its result before the return, if there is one."""

    __slots__ = ("call", "combine")

    def __init__(self, call: Value, combine: Value | None) -> None:
        self.call = call
        self.combine = combine


def remove_tail_recursion(function: Function, analyses: Analyses) -> bool:
    sites = [site for block in analyses.order() if (site := _find_tail_call(block))]
    if not sites:
        return False
    diagnostics = analyses.context.diagnostics
    location = sites[0].call.location
    obstacle = _obstacle(function, analyses)
    if obstacle:
        diagnostics.missed(
            "tail-recursion", f"{function.name} stays recursive: {obstacle}", location
        )
        return False
    op = next((site.combine.op for site in sites if site.combine), None)
    header = _make_header(function, op)
    for site in sites:
        if site.combine is None or site.combine.op is op:
            _jump_back(site, header, op)
            diagnostics.count("tail-recursion", "calls removed")
    if op is not None:
        for block in function.blocks:
            leave = block.terminator
            if leave.op is ops.RETURN:
                builder = Builder.ahead_of(leave)
                leave.set_arg(0, builder.binary(op, header.params[-1], leave.args[0]))
    # `restrict` held for each call by itself, not for all of them together.
    function.restricted = set()
    analyses.invalidate()
    remove_unreachable_blocks(function, analyses)
    diagnostics.optimized("tail-recursion", "turned recursion into a loop", location)
    return True


def _find_tail_call(block: Block) -> _TailCall | None:
    returned = _returned_values(block)
    if returned is None:
        return None
    call = block.terminator.prev
    while call is not None and call.op.is_pure and not call.op.can_trap:
        call = call.prev
    function = block.function
    if call is None or call.op is not ops.CALL or call.args[0] is not function.address:
        return None
    if call.aux != function.signature or call.results:
        return None
    if not returned:
        return _TailCall(call, None)
    result = returned[0]
    if result is call and call.has_one_use():
        return _TailCall(call, None)
    if result.op in _IDENTITIES and result in call.uses and call.has_one_use():
        return _TailCall(call, result) if result.has_one_use() else None
    return None


def _returned_values(block: Block) -> list[Value] | None:
    """Return what the function returns after this block, if it does nothing else first."""
    last = block.terminator
    if last.op is ops.RETURN:
        return last.args
    if last.op is ops.JUMP:
        edge = block.succs[0]
        leave = edge.target.first
        if leave is not None and leave.op is ops.RETURN:
            return [edge.args[v.aux] if v.block is edge.target else v for v in leave.args]
    return None


def _obstacle(function: Function, analyses: Analyses) -> str:
    """Say why a call might not be this very body, or might need its caller's frame."""
    signature = function.signature
    # Headers write inline-only wrappers that reach the library's definition by its own name.
    if function.is_replaceable(analyses.context.options.pic) or function.linkage == INLINE_ONLY:
        return "it may be replaced when the program is linked"
    if signature.fixed is not None:
        return "it is variadic"
    if any(isinstance(param, Aggregate) for param in signature.params):
        return "it takes a structure by value"
    origins = Origins(function)
    for block in analyses.order():
        for value in block.instructions():
            if value.op is ops.ALLOCA or (value.op is ops.SLOT and origins.escapes(value)):
                return "a call may get a pointer into its frame"
            if value.op is ops.CALL and returns_twice(value):
                return "it calls setjmp"
    return ""


def _make_header(function: Function, op: Op | None) -> Block:
    """Move the entry's code to a new block with the same parameters, and one to accumulate in."""
    entry = function.entry
    assert entry.first is not None
    header = split_block(entry.first)
    for value in header.instructions():
        if value.op is ops.SLOT:
            value.unlink()
            entry.insert(value)
    for param in entry.params:
        param.replace_uses(header.add_param(param.type))
    args = entry.params.copy()
    if op is not None:
        args.append(const(header.add_param(function.signature.results[0]).type, _IDENTITIES[op]))
    builder = Builder(entry)
    builder.location = function.location
    builder.jump(header, args)
    return header


def _jump_back(site: _TailCall, header: Block, op: Op | None) -> None:
    call, block = site.call, site.call.block
    assert block is not None
    block.remove_terminator()
    args = call.args[1:]
    if site.combine is not None:
        call.replace_uses(header.params[-1])
        args.append(site.combine)
    elif op is not None:
        args.append(header.params[-1])
    # What came after the call now runs before it would have returned, and in another order.
    value = call.next
    while value is not None:
        value.speculate()
        value = value.next
    call.remove()
    builder = Builder(block)
    builder.location = call.location
    builder.jump(header, args)
