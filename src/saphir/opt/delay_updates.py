"""Delaying updates: compute a variable's next value only once the old one has been read.

    %next = ptradd %p, 4              %x = load i32 %p
    %x = load i32 %p            =>    %next = ptradd %p, 4

On the left, as `*p++` leaves it, both pointers are live at once, and a loop needs a copy. On the
right they can share a register. This runs last, since other passes take no care of the order in a
block.
"""

from __future__ import annotations

from itertools import islice

from saphir.analysis.manager import Analyses
from saphir.ir import ops
from saphir.ir.graph import Block, Value
from saphir.ir.module import Function

_FARTHEST = 48
_USES_SEARCHED = 16

_STEPS = frozenset([ops.ADD, ops.SUB, ops.PTRADD])
_FOLDED = frozenset([ops.PTRADD, ops.SHL, ops.LOAD])


def delay_updates(function: Function, analyses: Analyses) -> bool:
    delayed = 0
    seen = set()
    for block in analyses.order():
        seen.add(block)
        replaced = _replaced_params(block, seen)
        value = block.terminator.prev
        while value is not None:
            earlier = value.prev
            old = replaced.get(value) or _stepped_from(value)
            last = None if old is None else _last_reader(old, value)
            if last is not None:
                value.unlink()
                block.insert(value, last.next)
                delayed += 1
            value = earlier
    analyses.context.diagnostics.count("delay-updates", "instructions delayed", delayed)
    return delayed > 0


def _replaced_params(block: Block, seen: set[Block]) -> dict[Value, Value]:
    """Map the block's own results to the loop parameters whose next values they are."""
    return {
        arg: param
        for edge in block.succs
        for arg, param in zip(edge.args, edge.target.params, strict=True)
        if edge.target in seen and arg.block is block and (arg.op.is_pure or arg.op is ops.LOAD)
    }


def _stepped_from(value: Value) -> Value | None:
    """Return the operand that a step adds to, if others read it as well."""
    if value.op not in _STEPS or len(value.args[0].uses) < 2:
        return None
    old, stride = value.args
    if stride.op is ops.CONST:
        return old
    # Delaying this keeps the stride alive instead, which is fair only if the sum would just wait.
    return None if any(isinstance(u, Value) and u.block is value.block for u in value.uses) else old


def _last_reader(old: Value, update: Value) -> Value | None:
    """Find the last instruction that reads the old value, as far down as the update can go."""
    stale = _with_folded_users(old, update)
    last = None
    value = update.next
    for _ in range(_FARTHEST):
        if value is None or value.next is None or update in value.args:
            break
        if value.op.writes and update.op is ops.LOAD:
            break
        is_reader = value.op.shape != "int_compare" and not stale.isdisjoint(value.args)
        if is_reader and not _share_condition(value, value.next):
            last = value
        value = value.next
    return last


def _with_folded_users(old: Value, update: Value) -> set[Value]:
    """Instruction selection folds some values into their users, which then read the operands."""
    found = [old]
    for value in found:
        for user in islice(value.uses, _USES_SEARCHED):
            if isinstance(user, Value) and user.block is update.block and user is not update:
                is_folded = user.op in _FOLDED or user.op.shape == "int_compare"
                if is_folded and (user.op is not ops.LOAD or user.has_one_use()):
                    found.append(user)
        if len(found) > _USES_SEARCHED:
            break
    return set(found)


def _share_condition(first: Value, second: Value) -> bool:
    """Two such selects need only one comparison, as long as nothing comes between them."""
    return first.op is second.op is ops.SELECT and first.args[0] is second.args[0]
