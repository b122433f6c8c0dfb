"""Partial unrolling: a tiny counted loop does four iterations for each test.

    do s += a[i];        =>    for (r = (n - 1) / 4; r; r--, i += 4)
    while (++i < n);               s += a[i], s += a[i + 1], s += a[i + 2], s += a[i + 3];
                               do s += a[i]; while (++i < n);

It pays only where counting and branching are a large part of an iteration, and where nothing slow
passes from one iteration to the next. The original loop always runs last, so what follows it
needs no change. Cold loops, vector loops and their scalar remainders are left alone.

A loop of two or three iterations gets slower. Those are typical of code that is busy with calls,
so below -O3 a loop that has calls around it needs a constant trip count, and any other
needs one that is quick to compute.

See Dongarra and Hinds, "Unrolling Loops in FORTRAN", 1979.
"""

from __future__ import annotations

from saphir.analysis.cold import cold_blocks
from saphir.analysis.counters import entry_edge
from saphir.analysis.loops import Loop
from saphir.analysis.manager import Analyses
from saphir.analysis.scev import Evolution
from saphir.analysis.sums import Sum, quotient
from saphir.analysis.trip_count import latch_count
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Block, Value, const
from saphir.ir.module import Function
from saphir.ir.types import I64
from saphir.transform.clone import clone_instruction
from saphir.transform.edges import split_edge
from saphir.transform.expander import Expander
from saphir.transform.loop_forms import loop_location

_FACTOR = 4
_FEWEST_TRIPS = 32
_MOST_WORK = (0, 0, 4, 8)  # By optimization level: instructions, other than to count and address.
_LARGEST_BODY = 24
_MOST_TERMS = 4

# What takes one cycle. Any other operation on a carried value sets the pace of the loop by itself.
_QUICK = frozenset([ops.ADD, ops.SUB, ops.AND, ops.OR, ops.XOR, ops.PTRADD, ops.TRUNC, ops.ZEXT])
_ADDRESSING = frozenset([ops.PTRADD, ops.SHL, ops.SEXT, ops.ZEXT, ops.TRUNC])
_SLOW = frozenset([ops.SDIV, ops.UDIV, ops.SREM, ops.UREM, ops.FDIV, ops.FSQRT])


def unroll_counted_loops(function: Function, analyses: Analyses) -> bool:
    level = min(analyses.context.options.level, 3)
    most_work = _MOST_WORK[level]
    if not most_work or "cold" in function.attributes:
        return False
    innermost = [loop for loop in analyses.loops().all if not loop.children]
    # The vectorizer's loops and their remainder all come from one place in the source.
    vectorized = {loop_location(loop) for loop in innermost if _has_vectors(loop)}
    cold = cold_blocks(analyses.order())
    loops = analyses.loops()
    calling = {
        loops.loop_of(block)
        for block in (analyses.order() if level < 3 else ())
        if block not in cold and any(value.op is ops.CALL for value in block.instructions())
    }
    found = []
    for loop in innermost:
        if loop.header not in cold and loop_location(loop) not in vectorized:
            last = _last_iteration(loop, most_work, analyses)
            if last is None or (last.terms and loop.parent in calling):
                continue
            if last.size <= _MOST_TERMS or level == 3:
                found.append((loop, last))
    found = [(loop, last) for loop, last in found if analyses.allows(loop)]
    diagnostics = analyses.context.diagnostics
    for loop, last in found:
        diagnostics.count("unroll-partly", "loops unrolled")
        diagnostics.optimized(
            "unroll-partly", f"loop unrolled {_FACTOR} times", loop_location(loop)
        )
        _unroll(loop, last)
    if found:
        analyses.invalidate()
    return bool(found)


def _has_vectors(loop: Loop) -> bool:
    return any(
        operand.type.is_vector
        for block in loop.own_blocks
        for value in block.instructions()
        for operand in value.args
    )


def _last_iteration(loop: Loop, most_work: int, analyses: Analyses) -> Sum | None:
    """Return the number of a loop's last iteration, if it is known and unrolling pays."""
    body = loop.header.instructions()[:-1]
    if len(loop.own_blocks) > 1 or len(body) > _LARGEST_BODY or entry_edge(loop) is None:
        return None
    for value in body:
        if value.op in _SLOW or not (value.op.is_pure or value.op in (ops.LOAD, ops.STORE)):
            return None
    if analyses.context.options.level < 3 and sum([v.op is ops.STORE for v in body]) > 1:
        return None  # The stores set the pace.
    evolution = Evolution(loop, analyses)
    count = latch_count(evolution)
    if count is None or count.provisos or count.most() < _FEWEST_TRIPS:
        return None
    if any(own is not None and own.step.terms for own in map(evolution.recurrence, body)):
        return None  # Each copy would need a counter of its own.
    carried = {param for param in loop.header.params if evolution.recurrence(param) is None}
    work = [value for value in body if evolution.recurrence(value) is None]
    for value in work:
        if any(arg in carried for arg in value.args) and value.op is not ops.STORE:
            if value.op not in _QUICK:
                return None
            carried.add(value)
    size = len([value for value in work if value.op not in _ADDRESSING]) - 1  # One is the test.
    return count.last if size <= most_work else None


def _unroll(loop: Loop, last: Sum) -> None:
    header, function = loop.header, loop.header.function
    entry = entry_edge(loop)
    assert entry is not None
    starts = entry.args.copy()
    before = split_edge(entry)
    before.remove_terminator()
    body, after = function.new_block(), function.new_block()
    builder = Builder(before)
    builder.location = loop_location(loop)
    rounds = Expander(builder).expand(quotient(last, _FACTOR))
    _branch(builder, rounds, starts, body, after)

    current = [body.add_param(param.type) for param in header.params]
    left = body.add_param(I64)
    for _ in range(_FACTOR):
        copies = dict(zip(header.params, current, strict=True))
        for value in header.instructions()[:-1]:
            body.insert(clone_instruction(value, function, copies))
        current = [copies.get(arg, arg) for arg in loop.back_edges[0].args]
    builder.move_to_end(body)
    _branch(builder, builder.binary_const(ops.ADD, left, -1), current, body, after)
    builder.move_to_end(after)
    builder.jump(header, [after.add_param(param.type) for param in header.params])


def _branch(builder: Builder, rounds: Value, state: list[Value], body: Block, after: Block) -> None:
    again, done = builder.branch(builder.compare(ops.NE, rounds, const(I64, 0)), body, after)
    again.set_args([*state, rounds])
    done.set_args(state.copy())
