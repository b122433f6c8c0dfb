"""Simplification by value ranges and known bits.

    loop(i32 %i):           ; 0 to 99           loop(i32 %i):
      %tens = sdiv i32 %i, 10                     %tens = udiv i32 %i, 10
      %low = and i32 %tens, 255         =>        %wide = zext i64 %tens
      %wide = sext i64 %low                       jump fine
      %bad = slt i32 %i, 0
      branch %bad, error, fine

The rules see only a value's nearest operands. `analysis/ranges.py` also sees around loops and
behind branches (Harrison, "Compiler Analysis of the Value Ranges for Variables", 1977). Decided
comparisons become constants, and `simplify` then folds their branches.
"""

from __future__ import annotations

from saphir.analysis.bounds import ARITHMETIC, Bounds, no_wrap_flags
from saphir.analysis.counters import comparison_on
from saphir.analysis.manager import Analyses
from saphir.analysis.ranges import Ranges
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Value, const
from saphir.ir.module import Function
from saphir.ir.ops import CONST
from saphir.ir.types import I1, I32, I64

_UNSIGNED = {ops.SDIV: ops.UDIV, ops.SREM: ops.UREM, ops.ASHR: ops.LSHR, ops.SEXT: ops.ZEXT}


def simplify_by_ranges(function: Function, analyses: Analyses) -> bool:
    ranges = Ranges(analyses.dominators())
    diagnostics = analyses.context.diagnostics
    changed = False
    for value in ranges.instructions:
        result = ranges.of(value)
        if result is None or not value.uses or not analyses.allows(value):
            continue
        op, operands = value.op, ranges.of_operands(value)
        if result.low == result.high:
            if value.type is I1:
                message = f"the condition is always {'true' if result.low else 'false'}"
                diagnostics.optimized("ranges", message, value.location)
            value.replace_with(const(value.type, result.low))
            event = "constants found"
        elif (same := _same_value(value, operands, ranges)) is not None:
            value.replace_with(same)
            event = "operations that changed nothing"
        elif _make_unsigned(value, operands) | (
            _wrap_once(value, analyses) or _narrow_division(value, operands)
        ):
            diagnostics.optimized("ranges", f"made the {op} cheaper by its range", value.location)
            event = "operations made cheaper"
        else:
            # New flags help later passes, and are no reason to clean up again.
            if op in ARITHMETIC:
                flags = no_wrap_flags(op, operands[0], operands[1]) & ~value.flags
                value.flags |= flags
                diagnostics.count("ranges", "no-wrap flags added", flags.bit_count())
            continue
        diagnostics.count("ranges", event)
        changed = True
    return changed


def _same_value(value: Value, operands: list[Bounds], ranges: Ranges) -> Value | None:
    """Return an earlier value that an instruction always equals."""
    op, args = value.op, value.args
    if len(args) == 2:
        for kept in (0, 1) if op.commutative else (0,):
            if _keeps(op, operands[kept], operands[1 - kept]):
                return args[kept]
    elif op is ops.ABS and operands[0].least >= 0:
        return args[0]
    elif (op is ops.ZEXT or op is ops.SEXT) and args[0].op is ops.TRUNC:
        narrow = args[0]
        original = narrow.args[0]
        if original.type is value.type:
            return (
                original
                if ranges.of_operands(narrow)[0].fits(narrow.type, op is ops.SEXT)
                else None
            )
    return None


def _keeps(op: ops.Op, a: Bounds, b: Bounds) -> bool:
    """Is `a op b` always `a`?"""
    if op is ops.AND:
        return not a.maybe & ~b.sure
    if op is ops.OR:
        return not b.maybe & ~a.sure
    if op is ops.UREM or op is ops.SREM:
        return a.high < b.low and b.least > 0
    if op is ops.SMIN or op is ops.SMAX:
        return a.greatest <= b.least if op is ops.SMIN else a.least >= b.greatest
    if op is ops.UMIN or op is ops.UMAX:
        return a.high <= b.low if op is ops.UMIN else a.low >= b.high
    return False


def _make_unsigned(value: Value, operands: list[Bounds]) -> bool:
    if value.op not in _UNSIGNED or any(operand.least < 0 for operand in operands):
        return False
    # Scalar evolution follows a sext through `nsw`, and a zext only through `nuw`.
    if value.op is ops.SEXT and value.args[0].flags & (ops.NSW | ops.NUW) == ops.NSW:
        return False
    value.op = _UNSIGNED[value.op]
    return True


def _wrap_once(value: Value, analyses: Analyses) -> bool:
    """While i counts from 0 up to n, `(i + 1) % n` needs no division."""
    if value.op is not ops.UREM or value.args[1].op is CONST:
        return False
    following, length = value.args
    counter = _incremented(following.args[0] if following.op is ops.TRUNC else following)
    if counter is None or not _stays_below(counter, length, analyses):
        return False
    builder = Builder.ahead_of(value)
    is_last = builder.compare(ops.EQ, following, length)
    value.replace_with(builder.select(is_last, const(value.type, 0), following))
    return True


def _incremented(value: Value) -> Value | None:
    return value.args[0] if value.op is ops.ADD and value.args[1] is const(value.type, 1) else None


def _stays_below(counter: Value, length: Value, analyses: Analyses) -> bool:
    """Does a counter start at 0, and go round only while short of a length that is not 0?"""
    if counter.op is not ops.PARAM or counter.block is None:
        return False
    loop = analyses.loops().loop_of(counter.block)
    if loop is None or loop.header is not counter.block or not loop.is_invariant(length):
        return False
    if any(edge.args[counter.aux] is not const(counter.type, 0) for edge in loop.entry_edges()):
        return False
    for edge in loop.back_edges:
        test, next = comparison_on(edge), edge.args[counter.aux]
        if test is None or test[1] is not next or _incremented(next) is not counter:
            return False
        op, _, limit = test
        is_extended = limit.op is ops.ZEXT or (limit.op is ops.SEXT and op is ops.SLT)
        is_length = limit is length or (is_extended and limit.args[0] is length)
        if not is_length or op not in (ops.SLT, ops.ULT, ops.NE):
            return False
    return True


def _narrow_division(value: Value, operands: list[Bounds]) -> bool:
    """A division of 32 bits is several times quicker than one of 64 on many machines."""
    if value.op is not ops.UDIV and value.op is not ops.UREM:
        return False
    if value.type is not I64 or value.args[1].op is CONST:
        return False
    if not all(operand.fits(I32, signed=False) for operand in operands):
        return False
    builder = Builder.ahead_of(value)
    left, right = [builder.convert(ops.TRUNC, I32, arg) for arg in value.args]
    value.replace_with(builder.convert(ops.ZEXT, I64, builder.binary(value.op, left, right)))
    return True
