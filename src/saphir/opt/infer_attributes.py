"""Inferring `const`, `pure` and `noreturn` from a function's body, for its callers to use.

    func @first(ptr %p) -> i32 {                func @first(ptr %p) -> i32 pure {
      %x = load i32 %p                  =>        ...
      return %x

Callees come first, so their attributes are known. `const` and `pure` also promise that the call
returns, so a function gets neither if it recurses, or has a loop whose trips cannot be counted.
"""

from __future__ import annotations

from saphir.analysis.alias import call_reads, call_writes
from saphir.analysis.loops import Loop
from saphir.analysis.manager import Analyses
from saphir.analysis.scev import Evolution
from saphir.analysis.trip_count import trip_count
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
        _mark(function, "noreturn", analyses)
    elif not function.attributes & {"const", "returns_twice"}:
        effect = _effect_of_body(order)
        # The call itself reads an aggregate that it passes by value.
        if any(isinstance(param, Aggregate) for param in function.signature.params):
            effect = max(effect, _READS)
        if effect != _ANYTHING and _cycles_end(analyses):
            _mark(function, "const" if effect == _NOTHING else "pure", analyses)
    return changed


def _mark(function: Function, attribute: str, analyses: Analyses) -> None:
    if attribute not in function.attributes:
        function.attributes.discard("pure")
        function.attributes.add(attribute)
        diagnostics = analyses.context.diagnostics
        message = f"found that {function.name} is {attribute}"
        diagnostics.optimized("infer-attributes", message, function.location)
        diagnostics.count("infer-attributes", f"{attribute} functions")


def _cycles_end(analyses: Analyses) -> bool:
    """Is every cycle a loop that goes round a countable number of times?"""
    seen = set()
    retreating = 0
    for block in analyses.order():
        seen.add(block)
        retreating += sum([edge.target in seen for edge in block.succs])
    if not retreating:
        return True
    loops = analyses.loops().all
    if retreating > sum([len(loop.back_edges) for loop in loops]):
        return False
    endless = next((loop for loop in loops if not _is_counted(loop, analyses)), None)
    if endless is not None:
        message = f"{analyses.function.name} has no effects, but this loop may not end"
        location = endless.header.terminator.location
        analyses.context.diagnostics.missed("infer-attributes", message, location)
    return endless is None


def _is_counted(loop: Loop, analyses: Analyses) -> bool:
    evolution = Evolution(loop, analyses)
    for block in (loop.header, loop.back_edges[0].source):
        for edge in block.succs[:2]:
            count = None if loop.contains(edge.target) else trip_count(evolution, edge)
            if count is not None and not count.provisos:
                return True
    return False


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
    for block in order:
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
    if op is ops.PREFETCH:  # Or a call that is only there to prefetch would be deleted.
        return _ANYTHING
    if op is ops.CALL:
        callee = direct_callee(value)
        if callee is None or call_writes(value) or "noreturn" in callee.attributes:
            return _ANYTHING
        return _READS if call_reads(value) else _NOTHING
    return _ANYTHING if op is ops.TRAP or op.writes or op.reads else _NOTHING


def _effect_of_reading(address: Value) -> int:
    base = _base(address)
    is_constant = isinstance(base.aux, Variable) and base.aux.readonly and not base.aux.aliasee
    return _NOTHING if is_constant or base.op is ops.SLOT else _READS


def _base(address: Value) -> Value:
    for _ in range(_LONGEST_ADDRESS):
        if address.op is not ops.PTRADD:
            break
        address = address.args[0]
    return address
