"""If-conversion: a branch around a little cheap work becomes a `select`.

      branch %c, more, join(%n)
    more:                                   %m = add i32 %n, 4
      %m = add nsw i32 %n, 4        =>      %r = select i32 %c, %m, %n
      jump join(%m)                         jump join(%r)

Both arms then always run, so they must be unable to trap, and cheaper than a mispredicted branch
is on average. Two branches in a row also become one where together they are a range check.
"""

from __future__ import annotations

from saphir.analysis.alias import AliasAnalysis
from saphir.analysis.manager import Analyses
from saphir.analysis.state_variables import feeds_switch
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Block, Edge, Value
from saphir.ir.module import Function
from saphir.ir.ops import BRANCH, CONST, JUMP
from saphir.ir.types import F32, F64

# In simple instructions: what both arms and the selects may cost together.
_BUDGET = 6
_TOO_DEAR = _BUDGET + 1
_LOAD_COST = 2
_COSTS = (
    dict.fromkeys([ops.TRUNC, ops.PTRTOINT, ops.INTTOPTR], 0)
    | dict.fromkeys([ops.ADD, ops.SUB, ops.AND, ops.OR, ops.XOR, ops.PTRADD, ops.SELECT], 1)
    | dict.fromkeys([ops.SHL, ops.LSHR, ops.ASHR, ops.ROTL, ops.ZEXT, ops.SEXT, ops.BITCAST], 1)
    | dict.fromkeys([ops.EQ, ops.NE, ops.SLT, ops.SLE, ops.ULT, ops.ULE, ops.FNEG, ops.FABS], 1)
    | dict.fromkeys([ops.SMIN, ops.SMAX, ops.UMIN, ops.UMAX, ops.ABS, ops.MUL], 2)
    | dict.fromkeys([ops.FADD, ops.FSUB, ops.FMUL, ops.FLT, ops.FLE, ops.FEQ, ops.FNE], 2)
)
# A join is merged into its branch only if the whole might then be an arm of another.
_LONGEST_ARM = 8
_DEEPEST = 6  # How far operands are followed.


def convert_ifs(function: Function, analyses: Analyses) -> bool:
    alias = AliasAnalysis(function)
    diagnostics = analyses.context.diagnostics
    changed = False
    for block in reversed(analyses.order()):  # Inner branches first.
        if not block.removed and _is_even_branch(block):
            if _merge_range_check(block):
                diagnostics.count("if-convert", "range checks merged")
                changed = True
            changed |= _convert(block, alias, analyses)
    if changed:
        analyses.invalidate()
    return changed


def _is_even_branch(block: Block) -> bool:
    return block.terminator.op is BRANCH and not any(edge.unlikely for edge in block.succs)


def _convert(head: Block, alias: AliasAnalysis, analyses: Analyses) -> bool:
    diagnostics = analyses.context.diagnostics
    if_true, if_false = _end_of_arm(head.succs[0]), _end_of_arm(head.succs[1])
    join = if_true.target
    if if_false.target is not join:
        return False
    condition = head.terminator.args[0]
    arms = [edge.source for edge in (if_true, if_false) if edge.source is not head]
    pairs = list(zip(if_true.args, if_false.args, strict=True))
    choices = dict.fromkeys([(a, b) for a, b in pairs if a is not b])
    cost = sum([_select_cost(condition, a) for a, _ in choices])
    location = head.terminator.location
    if cost + sum([_arm_cost(arm, alias) for arm in arms]) > _BUDGET:
        message = "kept a test whose arms have effects, may trap or cost too much"
        diagnostics.missed("if-convert", message, location)
        return False
    for param, (a, b) in zip(join.params, pairs, strict=True):
        if a is not b and (a.op is CONST or b.op is CONST) and feeds_switch(param):
            diagnostics.missed("if-convert", "kept a test that picks a state", location)
            return False
    if any(_is_record(condition, a, b) or _is_record(condition, b, a) for a, b in choices):
        diagnostics.missed("if-convert", "kept a test that the next one would wait for", location)
        return False
    if not analyses.allows(head.terminator):
        return False
    diagnostics.optimized("if-convert", "computed both arms of this test", location)
    diagnostics.count("if-convert", "branches removed")

    for arm in arms:
        _hoist(arm, head)
    builder = Builder.ahead_of(head.terminator)
    selects = {(a, b): builder.select(condition, a, b) for a, b in choices}
    head.keep_only(head.succs[0])
    head.succs[0].redirect(join, [selects.get(pair, pair[0]) for pair in pairs])
    for arm in arms:
        head.function.remove_block(arm)
    if len(join.preds) == 1 and join.terminator.op is JUMP and _is_short(join):
        _absorb(head, join)
    return True


def _is_record(condition: Value, best: Value, rival: Value) -> bool:
    """Is this `if (a[rival] > a[best]) best = rival`? A select would chain each load to the last
    comparison, whereas a record is seldom broken and so the branch is well predicted."""
    if best.op is not ops.PARAM or _comes_from(rival, best, _DEEPEST):
        return False
    loads = [arg for arg in condition.args if arg.op is ops.LOAD]
    return any(_comes_from(load, best, _DEEPEST) for load in loads)


def _comes_from(value: Value, source: Value, depth: int) -> bool:
    return value is source or (
        depth > 0 and any(_comes_from(arg, source, depth - 1) for arg in value.args)
    )


def _end_of_arm(edge: Edge) -> Edge:
    """Follow an edge through a block that only it enters and that only jumps on."""
    arm = edge.target
    if len(arm.preds) == 1 and not arm.params and arm.terminator.op is JUMP:
        return arm.succs[0]
    return edge


def _is_short(block: Block) -> bool:
    value = block.first
    for _ in range(_LONGEST_ARM + 1):
        value = None if value is None else value.next
    return value is None


def _select_cost(condition: Value, choice: Value) -> int:
    type = choice.type
    if type.is_vector or type.bits > 64:
        return _TOO_DEAR
    if type is F32 or type is F64:
        # Floats have no conditional move, but a comparison of floats gives a mask to blend by.
        blends = condition.op.shape == "float_compare" and condition.args[0].type is type
        return 2 if blends else _TOO_DEAR
    return 1


def _arm_cost(arm: Block, alias: AliasAnalysis) -> int:
    if not _is_short(arm):
        return _TOO_DEAR
    cost = 0
    for value in arm.instructions()[:-1]:
        if any(v.type.is_vector or v.type.bits > 64 for v in (value, *value.args)):
            return _TOO_DEAR
        if value.op is ops.LOAD and alias.is_dereferenceable(value.args[0], value.type.size):
            cost += _LOAD_COST
        else:
            cost += _COSTS.get(value.op, _TOO_DEAR)
    return cost


def _hoist(arm: Block, head: Block) -> None:
    for value in arm.instructions()[:-1]:
        value.unlink()
        value.speculate()
        head.insert(value, head.terminator)


def _absorb(head: Block, join: Block) -> None:
    """Move a block that ends in a jump into its only predecessor."""
    edge, onward = head.succs[0], join.succs[0]
    for param, arg in zip(join.params, edge.args, strict=True):
        param.replace_uses(arg)
    for value in join.instructions()[:-1]:
        value.unlink()
        head.insert(value, head.terminator)
    edge.redirect(onward.target, onward.args.copy())
    head.function.remove_block(join)


def _merge_range_check(head: Block) -> bool:
    """Turn `if (a) if (b) goto pass; goto fail;` into `if (a & b)`, for the rules to finish."""
    for onward, failure in (head.succs, head.succs[::-1]):
        second = onward.target
        if len(second.preds) > 1 or second.params or not _is_even_branch(second):
            continue
        test = second.terminator.args[0]
        if second.first is not test or test.next is not second.last or not test.has_one_use():
            continue
        for success, other in (second.succs, second.succs[::-1]):
            tests = [
                (head.terminator.args[0], onward is head.succs[0]),
                (test, success is second.succs[0]),
            ]
            if other.target is failure.target and other.args == failure.args and _combine(tests):
                _hoist(second, head)
                builder = Builder.ahead_of(head.terminator)
                a, b = [t if truth else builder.binary_const(ops.XOR, t, 1) for t, truth in tests]
                head.terminator.set_arg(0, builder.binary(ops.AND, a, b))
                onward.redirect(success.target, success.args.copy())
                head.succs = [onward, failure]
                head.function.remove_block(second)
                return True
    return False


def _combine(tests: list[tuple[Value, bool]]) -> bool:
    """Can one comparison say whether two conditions both have the given truth?"""
    (first, first_truth), (second, second_truth) = tests
    if first.op.shape != "int_compare" or second.op.shape != "int_compare":
        return False
    tested = {arg for arg in first.args + second.args if arg.op is not CONST}
    bounds = [arg.aux for arg in first.args + second.args if arg.op is CONST]
    if len(tested) != 1 or len(bounds) != 2 or not first.args[0].type.is_int:
        return False
    if not first.has_one_use():
        return False
    if first.op.commutative:
        excludes = all(test.op is (ops.NE if truth else ops.EQ) for test, truth in tests)
        a, b = bounds
        return excludes and (abs(a - b) == 1 or (a ^ b).bit_count() == 1)
    first_is_lower = (first.args[0].op is CONST) == first_truth
    second_is_lower = (second.args[0].op is CONST) == second_truth
    return first.op is second.op and first_is_lower != second_is_lower
