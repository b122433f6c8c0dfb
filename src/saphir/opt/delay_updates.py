"""Delaying updates: compute a variable's next value only once the old one has been read.

    %next = ptradd %p, 4              %x = load i32 %p
    %x = load i32 %p            =>    %next = ptradd %p, 4

On the left, as `*p++` leaves it, both pointers are live at once, and a loop needs a copy. On the
right they can share a register. For the same reason, a later block's `%p + 8` becomes `%next + 4`.
This runs last, since other passes would undo it.
"""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Block, User, Value, const
from saphir.ir.module import Function

_FARTHEST = 48
_LOOK_BACK = 16

_STEPS = frozenset([ops.ADD, ops.SUB, ops.PTRADD])


def delay_updates(function: Function, analyses: Analyses) -> bool:
    delayed = 0
    seen = set()
    for block in analyses.order():
        seen.add(block)
        for param in block.params:
            delayed += _rebase(param, block)
        replaced = _replaced_params(block, seen)
        value = block.terminator.prev
        while value is not None:
            earlier = value.prev
            olds = [old for old in (replaced.get(value), _stepped_from(value)) if old is not None]
            if olds and _delay(value, olds, block):
                delayed += 1
                message = "update moved below the last read of the old value"
                analyses.context.diagnostics.optimized("delay-updates", message, value.location)
            value = earlier
    analyses.context.diagnostics.count("delay-updates", "updates delayed", delayed)
    return delayed > 0


def _rebase(old: Value, block: Block) -> bool:
    """If later blocks read both `old` and `old + 4`, let them make do with the second."""
    later = []
    updates = []
    for user in old.uses:
        if not isinstance(user, Value):
            return False
        if user.block is not block:
            later.append(user)
        elif _is_constant_step(user) and any(_is_beyond(u, block) for u in user.uses):
            updates.append(user)
    if len(updates) != 1 or not later:
        return False
    update = updates[0]
    if not all(_is_constant_step(user) or _is_only_address(old, user) for user in later):
        return False
    stride = update.args[1]
    for user in later:
        if _is_constant_step(user):
            user.set_args([update, const(stride.type, user.args[1].aux - stride.aux)])
            user.speculate()
        else:
            user.set_arg(0, Builder.ahead_of(user).offset(update, -stride.aux))
    return True


def _is_constant_step(value: Value) -> bool:
    is_addition = value.op is ops.ADD or value.op is ops.PTRADD
    return is_addition and value.args[1].op is ops.CONST and not value.type.is_vector


def _is_only_address(pointer: Value, user: Value) -> bool:
    return user.op is ops.LOAD or (user.op is ops.STORE and user.args[1] is not pointer)


def _is_beyond(user: User, block: Block) -> bool:
    return not isinstance(user, Value) or user.block is not block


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
    assert value.block is not None
    return old if all(_is_beyond(user, value.block) for user in value.uses) else None


def _delay(update: Value, olds: list[Value], block: Block) -> bool:
    """Move an update below the last instruction that reads an old value, as far as it can go."""
    stale = _stale_before(update, olds)
    is_offset = update.op is ops.PTRADD and _is_constant_step(update)
    is_kept = is_offset and any(_is_beyond(user, block) for user in update.uses)
    accesses: list[Value] = []  # They can add the offset themselves, for free.
    passed = 0
    last = None
    value = update.next
    for _ in range(_FARTHEST):
        if value is None or value.next is None or (value.op.writes and update.op is ops.LOAD):
            break
        if update in value.args:
            if not is_kept or not _is_only_address(update, value):
                break
            accesses.append(value)
        if not stale.isdisjoint(value.args):
            if _is_folded(value):
                stale.add(value)
            if value.op.shape != "int_compare" and not _share_condition(value, value.next):
                last, passed = value, len(accesses)
        value = value.next
    if last is None:
        return False
    for access in accesses[:passed]:
        access.set_arg(0, Builder.ahead_of(access).offset(update.args[0], update.args[1].aux))
    update.unlink()
    block.insert(update, last.next)
    return True


def _stale_before(update: Value, olds: list[Value]) -> set[Value]:
    """Return the old values, and those just ahead of the update whose users will read them."""
    earlier: list[Value] = []
    value = update.prev
    while value is not None and len(earlier) < _LOOK_BACK:
        earlier.append(value)
        value = value.prev
    stale = set(olds)
    for value in reversed(earlier):
        if not stale.isdisjoint(value.args) and _is_folded(value):
            stale.add(value)
    return stale


def _is_folded(value: Value) -> bool:
    """Instruction selection folds some values into their users, which then read the operands."""
    if value.op is ops.LOAD:
        return value.has_one_use()
    return value.op is ops.PTRADD or value.op is ops.SHL or value.op.shape == "int_compare"


def _share_condition(first: Value, second: Value) -> bool:
    """Two such selects need only one comparison, as long as nothing comes between them."""
    return first.op is second.op is ops.SELECT and first.args[0] is second.args[0]
