"""Strength reduction: a multiple of a counter becomes a counter of its own.

    do {                           p = &a[i].x;
      s += a[i].x * a[i].y;   =>   do { s += p[0] * p[1]; p += 3; }
    } while (++i < n);             while (p != end);

An address is left alone if the target folds it into an operand, as it does `base + i × 4`. Each
new counter takes a register, so only innermost loops get them, and only as many as fit
(after Cooper, Simpson and Vick, "Operator Strength Reduction", 2001).
If the old counter is then left with only the exit test, a new one takes that over.

Last, each counter's increment moves behind the uses of its old value, so that the two can share a
register. Simplification would undo some of that, so this pass comes after it.
"""

from __future__ import annotations

from saphir.analysis.address import decompose
from saphir.analysis.counters import entry_edge, stride_of
from saphir.analysis.execution import every_iteration
from saphir.analysis.loops import Loop
from saphir.analysis.manager import Analyses
from saphir.analysis.scev import Evolution, Recurrence
from saphir.analysis.sums import Sum
from saphir.analysis.trip_count import latch_count
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Block, Edge, Value, const
from saphir.ir.module import Function
from saphir.ir.types import I64
from saphir.transform.edges import split_edge
from saphir.transform.expander import Expander, scale
from saphir.transform.loop_forms import ensure_preheaders, outside_users, preheader_of
from saphir.transform.ssa import block_of

_SCRATCH_REGISTERS = 3
_LONGEST_STEP = 1 << 16  # A pointer that is never used might wrap, but not soon by such steps.


def reduce_strength(function: Function, analyses: Analyses) -> bool:
    changed = ensure_preheaders(analyses, _innermost(analyses))
    loops = _innermost(analyses)
    for loop in loops:
        preheader = preheader_of(loop)
        if preheader is not None:
            changed |= _reduce(loop, preheader, analyses)
            changed |= _replace_exit_test(loop, preheader, analyses)
    blocks = function.block_count
    for loop in loops:
        changed |= _end_old_values(loop, analyses)
    if function.block_count > blocks:
        analyses.verify_loops()
        analyses.invalidate()
    return changed


def _innermost(analyses: Analyses) -> list[Loop]:
    return [
        loop for loop in analyses.loops().all if not loop.children and len(loop.back_edges) == 1
    ]


def _reduce(loop: Loop, preheader: Block, analyses: Analyses) -> bool:
    body = [value for block in loop.own_blocks for value in block.instructions()]
    if any(value.op is ops.CALL for value in body):
        return False  # Few registers survive a call, and a multiplication is cheap beside it.
    frequent = every_iteration(loop, analyses.dominators())
    evolution = Evolution(loop, analyses)
    scales = analyses.target.index_scales

    # Values whose recurrences differ only by a constant form a family, which shares a counter.
    families: dict[tuple[Sum, Sum], list[tuple[Value, Recurrence]]] = {}
    replaced: set[Value] = set()
    for value in reversed(body):
        if value.uses and all(user in replaced for user in value.uses):
            replaced.add(value)
        elif value.block in frequent and _is_costly(value, loop, scales):
            recurrence = evolution.recurrence(value)
            if recurrence is not None and not (recurrence.horizons or recurrence.step.is_zero()):
                key = (recurrence.base.symbolic_part(), recurrence.step)
                families.setdefault(key, []).append((value, recurrence))
                replaced.add(value)
    if not families:
        return False

    spare = analyses.target.integer_registers - _SCRATCH_REGISTERS
    spare -= _registers_held(loop, [value for value in body if value not in replaced])
    expander = Expander(Builder.ahead_of(preheader.terminator))
    diagnostics = analyses.context.diagnostics
    steps = set()
    changed = False
    for (_, step), family in families.items():
        spare -= 2 if step.terms and step not in steps else 1
        if spare < 0 or not analyses.allows(family[-1][0]):
            break
        steps.add(step)
        _add_counter(loop, family, expander)
        diagnostics.count("reduce-strength", "counters added")
        message = "multiple of a counter given a counter of its own"
        diagnostics.optimized("reduce-strength", message, family[-1][0].location)
        changed = True
    for value in reversed(body):
        if value.block is not None and value.op.is_pure and not value.uses:
            value.remove()
    return changed


def _is_costly(value: Value, loop: Loop, scales: tuple[int, ...]) -> bool:
    """Is this a product, or an address with an index that the target cannot fold?"""
    if value.op is ops.MUL:
        return True
    if value.op is not ops.PTRADD:
        return False
    base, index = value.args
    if loop.is_invariant(index):
        return index.op is not ops.CONST and base.op is ops.PTRADD and not loop.is_invariant(base)
    if not scales:
        return True
    if index.op is ops.SHL and index.args[1].op is ops.CONST:
        if 1 << index.args[1].aux % 64 not in scales:
            return True
        index = index.args[0]
    if index.op is ops.PARAM or loop.back_edges[0] in index.uses:
        return base.op is ops.PTRADD and not all(loop.is_invariant(arg) for arg in base.args)
    return True


def _registers_held(loop: Loop, body: list[Value]) -> int:
    """Count the integers and pointers that stay live all the way round."""
    held = set(loop.header.params)
    for value in body:
        held.update([arg for arg in value.args if arg.id >= 0 and loop.is_invariant(arg)])
    return len([value for value in held if not (value.type.is_float or value.type.is_vector)])


def _add_counter(loop: Loop, family: list[tuple[Value, Recurrence]], expander: Expander) -> None:
    leader, recurrence = family[-1]
    entry, back = entry_edge(loop), loop.back_edges[0]
    assert entry is not None
    add = ops.PTRADD if leader.type.is_pointer else ops.ADD
    param = loop.header.add_param(leader.type)
    entry.add_arg(expander.expand(recurrence.base))
    at_latch = Builder.ahead_of(back.source.terminator)
    back.add_arg(at_latch.binary(add, param, expander.expand(recurrence.step)))
    for value, own in family:
        offset = own.base.minus(recurrence.base)
        if offset.is_zero():
            value.replace_with(param)
        else:
            value.op, value.flags = add, 0
            value.set_args([param, const(offset.type, offset.constant)])


def _replace_exit_test(loop: Loop, preheader: Block, analyses: Analyses) -> bool:
    """If a counter serves only to end the loop, compare another with its final value instead."""
    back = loop.back_edges[0]
    branch = back.source.terminator
    if branch.op is not ops.BRANCH or len(loop.header.params) < 2:
        return False
    test = branch.args[0]
    if test.op.shape != "int_compare" or not test.has_one_use():
        return False
    evolution = Evolution(loop, analyses)
    counters = [c for param in loop.header.params if (c := evolution.counter_of(param))]
    idle = [
        counter
        for counter in counters
        if all(user in (counter.next, test) for user in counter.param.uses)
        and all(user in (back, test) for user in counter.next.uses)
        and back.args.count(counter.next) == 1
    ]
    count = latch_count(evolution) if len(counters) > len(idle) > 0 else None
    if count is None or count.provisos:
        return False
    # A counter that cannot wrap repeats no value in a loop that is sure to run to its end.
    calls = [v for block in loop.own_blocks for v in block.instructions() if v.op is ops.CALL]
    runs_to_end = not calls and len(loop.exit_edges()) == 1
    for counter in counters:
        step = counter.constant_step()
        recurrence = None if counter in idle or not step else evolution.recurrence(counter.next)
        if not step or recurrence is None or (count.promises and not runs_to_end):
            continue
        is_exact = runs_to_end and abs(step) <= _LONGEST_STEP
        is_exact = is_exact and (counter.is_exact(True) or counter.is_exact(False))
        never_repeats = is_exact or (count.most() - 1) * abs(step) <= counter.param.type.mask
        if never_repeats and analyses.allows(test):
            end = Expander(Builder.ahead_of(preheader.terminator)).expand(recurrence.at(count.last))
            op = ops.NE if back is back.source.succs[0] else ops.EQ
            branch.set_arg(0, Builder.ahead_of(branch).compare(op, counter.next, end))
            test.remove()
            analyses.context.diagnostics.count("reduce-strength", "exit tests replaced")
            return True
    return False


def _end_old_values(loop: Loop, analyses: Analyses) -> bool:
    """Arrange that no counter is used after its increment, where that costs nothing."""
    back = loop.back_edges[0]
    latch = back.source
    increments = {}
    changed = False
    for param, next in zip(loop.header.params, back.args, strict=True):
        stride = stride_of(param, next)
        if stride is not None and loop.is_invariant(stride):
            changed |= _sink_to_latch(next, latch)
            if next.block is latch:
                increments[next] = param
    if not increments:
        return False
    exits = loop.exit_edges()
    for next, param in increments.items():
        if next.args[1].op is ops.CONST and next.op is not ops.SUB and not next.type.is_vector:
            changed |= _test_next(latch.terminator, param, next)
            changed |= _load_through_next(latch.terminator, param, next)
            if len(exits) == 1 and exits[0].source is latch and outside_users(loop, param):
                _step_back_after(loop, exits[0], param, next, analyses)
                changed = True
    return _delay(latch, increments) or changed


def _sink_to_latch(next: Value, latch: Block) -> bool:
    """Move an increment past the branches of the body, if nothing among them reads it."""
    if next.block is latch or any(block_of(user) is not latch for user in next.uses):
        return False
    next.unlink()
    latch.insert(next, latch.first)
    return True


def _test_next(branch: Value, param: Value, next: Value) -> bool:
    """Turn a comparison of the old value with a constant into one of the new value."""
    if branch.op is not ops.BRANCH:
        return False
    test = branch.args[0]
    if test.op.shape != "int_compare" or not test.has_one_use() or param not in test.args:
        return False
    limit = test.args[1] if test.args[0] is param else test.args[0]
    if limit.op is not ops.CONST:
        return False
    type = param.type
    moved = type.signed(limit.aux) + next.args[1].type.signed(next.args[1].aux)
    keeps_order = next.flags & ops.NSW and type.signed(moved & type.mask) == moved
    if not (test.op.commutative or (test.op is ops.SLT and keeps_order)):
        return False
    args = [next if arg is param else const(type, moved) for arg in test.args]
    branch.set_arg(0, Builder.ahead_of(branch).compare(test.op, args[0], args[1]))
    test.remove()
    return True


def _load_through_next(branch: Value, param: Value, next: Value) -> bool:
    """A load that the exit test folds happens after the increment, so address it from there."""
    test = branch.args[0] if branch.op is ops.BRANCH else branch
    load = test.prev
    while load is not None and load.op is not ops.LOAD and load.op.is_pure:
        if load is not next and param in load.args:
            return False
        load = load.prev
    if load is None or load.op is not ops.LOAD or load.block is not branch.block:
        return False
    if test not in load.uses or not load.has_one_use():
        return False
    address = decompose(load.args[0])
    factor = 1 if address.base is param else address.terms.get(param, 0)
    if not factor or len(address.terms) > 1 or any(n < 0 for n in address.terms.values()):
        return False

    builder = Builder.ahead_of(load)
    pointer = next if address.base is param else address.base
    for term, coefficient in address.terms.items():
        index = scale(builder, next if term is param else term, coefficient)
        pointer = builder.binary(ops.PTRADD, pointer, index)
    load.set_arg(0, builder.offset(pointer, address.offset - factor * I64.signed(next.args[1].aux)))
    next.unlink()
    builder.block.insert(next, builder.block.first)  # `_delay` finds its place.
    return True


def _step_back_after(loop: Loop, exit: Edge, param: Value, next: Value, analyses: Analyses) -> None:
    """Recompute the old value after the loop, rather than copy it in each iteration."""
    builder = Builder.ahead_of(split_edge(exit).terminator)
    analyses.loops().add_split_edge(builder.block)
    stride = next.args[1]
    old = builder.binary(next.op, next, const(stride.type, -stride.aux))
    for user in outside_users(loop, param):
        user.replace_arg(param, old)


def _delay(latch: Block, increments: dict[Value, Value]) -> bool:
    """Move each increment to just ahead of its first user, or else of the exit test."""
    order = latch.instructions()
    end = _gather_exit_test(latch, increments)
    waiting: dict[Value, None] = {}
    for value in latch.instructions():
        if value in increments:
            waiting[value] = None
            continue
        # What the test compares goes last, since an addition may set the flags for it.
        unrelated = [next for next in waiting if next not in value.args] if value is end else []
        for next in unrelated + value.args:
            if next in waiting:
                del waiting[next]
                next.unlink()
                latch.insert(next, value)
    return latch.instructions() != order


def _gather_exit_test(latch: Block, increments: dict[Value, Value]) -> Value:
    """Put the comparison next to the branch. Return the first of what should stay together."""
    branch = latch.terminator
    test = branch.args[0] if branch.op is ops.BRANCH else branch
    if not (test.op.shape.endswith("compare") and test.block is latch and test.has_one_use()):
        return branch
    test.unlink()
    latch.insert(test, branch)
    operand = test.prev
    if operand is None or operand not in test.args or operand in increments:
        return test
    is_apart = operand.op.is_pure and not any(arg in increments.values() for arg in operand.args)
    return operand if is_apart else test
