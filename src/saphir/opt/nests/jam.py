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

from math import prod

from saphir.ir.target import Target
from saphir.opt.nests.costs import far_strides
from saphir.opt.nests.order import first_broken
from saphir.opt.nests.report import Report, describe
from saphir.opt.nests.tree import For, Nest, Place, varies

_FEWEST_INNER_TRIPS = 16
_LARGEST_RESULT = 96  # Steps and references of all the copies.
_SPARE_REGISTERS = 4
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
        fitting = [n for n in (_FACTOR, _SECOND_FACTOR) if _fits(inner, {first: n}, target)]
        if not fitting or not _try_jam(nest, first, fitting[0], inner, report):
            continue
        if updates and len(outer) > 1 and _shares_reads(places, outer[-2], inner):
            factors = {first: first.jam, outer[-2]: _SECOND_FACTOR}
            if _fits(inner, factors, target):
                _try_jam(nest, outer[-2], _SECOND_FACTOR, inner, report)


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


def _fits(inner: For, factors: dict[For, int], target: Target) -> bool:
    """Is the result small, with a register for each row and each value that stays the same?"""
    statements = inner.statements()
    size = sum([len(s.steps) + len(s.reads) + 1 for s in statements])
    values = rows = _SPARE_REGISTERS
    for place in {(p.array, p.offset): p for s in statements for p in s.places()}.values():
        copies = prod([n for loop, n in factors.items() if varies(place, loop.counter)])
        if varies(place, inner.counter):
            rows += copies
        else:
            values += copies
    is_small = size * prod(factors.values()) <= _LARGEST_RESULT
    return is_small and values <= target.float_registers and rows <= target.integer_registers


def _try_jam(nest: Nest, loop: For, factor: int, inner: For, report: Report) -> bool:
    bounds = [bound for inside in loop.loops()[1:] for bound in inside.bounds]
    if loop.is_shorter_than(factor) or any(bound.stride(loop.counter).terms for bound in bounds):
        return False
    loop.jam = factor
    broken = first_broken(nest, nest.body)
    if broken is None:
        report.done(f"loop unrolled {factor} times and jammed", loop, inner)
    else:
        loop.jam = 1
        report.missed(f"loop not unrolled and jammed: {describe(broken)}", loop)
    return broken is None
