"""Unroll-and-jam: several iterations of an outer loop share one run of the loops inside it.

    for (k)                                  for (k; ; k += 2)
      for (j) c[j] += a[k] * b[k][j];   =>     for (j) c[j] = c[j] + a[k] * b[k][j]
                                                              + a[k + 1] * b[k + 1][j];

That pays when the iterations update the same element, which then stays in a register, or when each
has a sum of its own, since sums that must keep their order can overlap only with other sums (Carr
and Kennedy, "Improving the Ratio of Memory Operations to Floating-Point Operations in Loops",
1994). This module chooses the factors, and `emit` makes the copies.
"""

from __future__ import annotations

from saphir.ir.target import Target
from saphir.opt.nests.costs import far_strides
from saphir.opt.nests.order import first_broken
from saphir.opt.nests.report import Report
from saphir.opt.nests.tree import For, Nest, Place, varies

_FEWEST_INNER_TRIPS = 16
_LARGEST_RESULT = 96  # Steps and references of all the copies.
_FACTOR = 4
_SECOND_FACTOR = 2


def unroll_and_jam(nest: Nest, target: Target, report: Report) -> None:
    loops = nest.loops()
    for inner in loops:
        if not inner.is_innermost() or inner.is_shorter_than(_FEWEST_INNER_TRIPS):
            continue
        outer = [loop for loop in loops if loop.step == 1 and inner in loop.loops()[1:]]
        if any(loop.jam > 1 for loop in outer) or not outer:
            continue
        places = [place for s in inner.statements() for place in s.places()]
        first = outer[-1]
        updates = _updates_in_place(places, first, inner)
        if not updates and not _has_own_sum(nest, inner, first):
            continue
        for factor in (_FACTOR, _SECOND_FACTOR):
            if _fits(inner, [first], factor, target):
                _try_jam(nest, first, factor, report)
                break
        if updates and first.jam > 1 and len(outer) > 1 and _shares_reads(places, outer[-2], inner):
            copies = first.jam * _SECOND_FACTOR
            if _fits(inner, outer[-2:], copies, target):
                _try_jam(nest, outer[-2], _SECOND_FACTOR, report)


def _updates_in_place(places: list[Place], outer: For, inner: For) -> bool:
    """Do the outer iterations all store to one row, while they read rows of their own?"""
    return any(varies(place, outer.counter) for place in places) and any(
        place.writes and varies(place, inner.counter) and not varies(place, outer.counter)
        for place in places
    )


def _has_own_sum(nest: Nest, inner: For, outer: For) -> bool:
    """Does the inner loop wait for a float that each outer iteration has to itself?"""
    statements = inner.statements()
    if far_strides(statements, inner.counter) > far_strides(statements, outer.counter) + 1:
        return False
    places = [place for s in statements for place in s.places()]
    return any(
        varies(s.target, outer.counter)
        and not varies(s.target, inner.counter)
        and (_shares_reads(places, outer, inner) if s.is_reduction else s.target.type.is_float)
        for s in statements
    )


def _shares_reads(places: list[Place], outer: For, inner: For) -> bool:
    return any(
        not place.writes and varies(place, inner.counter) and not varies(place, outer.counter)
        for place in places
    )


def _fits(inner: For, outer: list[For], copies: int, target: Target) -> bool:
    """Is the result small, with registers for what stays the same in the inner loop?"""
    statements = inner.statements()
    size = sum([len(s.steps) + len(s.reads) + 1 for s in statements])
    places = {(p.array, p.offset): p for s in statements for p in s.places()}.values()
    values = pointers = 0
    for place in places:
        shares = [loop for loop in outer if not varies(place, loop.counter)]
        count = copies
        for loop in shares:
            count //= loop.jam if loop.jam > 1 else copies // max([o.jam for o in outer])
        if varies(place, inner.counter):
            pointers += count
        else:
            values += count
    spare = 4
    return (
        size * copies <= _LARGEST_RESULT
        and values + spare <= target.float_registers
        and pointers + spare <= target.integer_registers
    )


def _try_jam(nest: Nest, loop: For, factor: int, report: Report) -> None:
    inside = loop.loops()[1:]
    is_triangular = any(b.stride(loop.counter).terms for inner in inside for b in inner.bounds)
    if is_triangular or loop.is_shorter_than(factor):
        return
    loop.jam = factor
    broken = first_broken(nest, nest.body)
    if broken is None:
        report.done("loops unrolled and jammed", f"loop unrolled {factor} times and jammed", loop)
    else:
        loop.jam = 1
        report.missed(f"loop not unrolled and jammed: {report.describe(broken)}", loop)
