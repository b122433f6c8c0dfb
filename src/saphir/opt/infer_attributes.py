"""Inferring `const`, `pure` and `noreturn` from a function's body, for its callers to use.

    func @first(ptr %p) -> i32 {                func @first(ptr %p) -> i32 pure {
      %x = load i32 %p                  =>        ...
      return %x

Callees come first, so their attributes are known. `const` and `pure` also promise that the call
returns, so a function with a loop or a recursion gets neither.
"""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Block, Value
from saphir.ir.module import INLINE_ONLY, Function, Variable, direct_callee
from saphir.ir.types import Aggregate
from saphir.transform.edges import split_block
from saphir.transform.unreachable import remove_unreachable_blocks

# What an instruction does that a caller could notice.
_NOTHING = 0
_READS = 1
_ANYTHING = 2

_LONGEST_ADDRESS = 8


def infer_attributes(function: Function, analyses: Analyses) -> bool:
    changed = _stop_after_noreturn_calls(function, analyses)
    if function.is_replaceable(analyses.context.options.pic) or function.linkage == INLINE_ONLY:
        return changed
    order = analyses.order()
    if not any(block.terminator.op is ops.RETURN for block in order):
        function.attributes.add("noreturn")
    elif not function.attributes & {"const", "returns_twice"}:
        effect = _effect_of_body(order)
        # The call itself reads an aggregate that it passes by value.
        if any(isinstance(param, Aggregate) for param in function.signature.params):
            effect = max(effect, _READS)
        if effect != _ANYTHING:
            function.attributes.discard("pure")
            function.attributes.add("const" if effect == _NOTHING else "pure")
    return changed


def _stop_after_noreturn_calls(function: Function, analyses: Analyses) -> bool:
    changed = False
    for block in analyses.order():
        value = block.first
        while value is not None and value.next is not None:
            callee = direct_callee(value) if value.op is ops.CALL else None
            if callee is not None and "noreturn" in callee.attributes:
                if value.next.op is not ops.UNREACHABLE:
                    split_block(value.next)
                    Builder(block).unreachable()
                    changed = True
                break
            value = value.next
    if changed:
        analyses.invalidate()
        remove_unreachable_blocks(function, analyses)
    return changed


def _effect_of_body(order: list[Block]) -> int:
    effect = _NOTHING
    seen = set()
    for block in order:
        seen.add(block)
        if any(edge.target in seen for edge in block.succs):
            return _ANYTHING
        value = block.first
        while value is not None:
            if not value.op.is_pure:
                effect = max(effect, _effect(value))
                if effect == _ANYTHING:
                    return effect
            value = value.next
    return effect


def _effect(value: Value) -> int:
    op = value.op
    if op is ops.LOAD:
        return _effect_of_reading(value.args[0])
    if op is ops.STORE or op is ops.MEMSET or op is ops.MEMCPY:
        if _base(value.args[0]).op is not ops.SLOT:
            return _ANYTHING
        return _effect_of_reading(value.args[1]) if op is ops.MEMCPY else _NOTHING
    if op is ops.CALL:
        callee = direct_callee(value)
        if callee is None or value.aux.returned is not None or "noreturn" in callee.attributes:
            return _ANYTHING
        if "const" in callee.attributes:
            return _NOTHING
        return _READS if "pure" in callee.attributes else _ANYTHING
    return _ANYTHING if op is ops.TRAP or op.writes or op.reads else _NOTHING


def _effect_of_reading(address: Value) -> int:
    base = _base(address)
    is_constant = isinstance(base.aux, Variable) and base.aux.readonly
    return _NOTHING if is_constant or base.op is ops.SLOT else _READS


def _base(address: Value) -> Value:
    for _ in range(_LONGEST_ADDRESS):
        if address.op is not ops.PTRADD:
            break
        address = address.args[0]
    return address
