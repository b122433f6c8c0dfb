"""What must be true of a loop's addresses for several iterations to run at once.

Vector code does one access for all its lanes before it starts the next. That is wrong only where
the second access of one iteration touches what the first touches in a later lane. With equal
steps, that means a distance between 0 and the width of a vector, both excluded: so
`a[i] = b[i] + 1` is safe when `a` equals `b`. Streams with different steps must not overlap at all.

Either way, a pair of streams is unsafe in an open interval of distances. Pairs whose distances
differ by a constant share one check, of the smallest interval that covers them all.
"""

from __future__ import annotations

from saphir.analysis.alias import AliasAnalysis
from saphir.analysis.sums import Sum, number
from saphir.ir import ops
from saphir.ir.types import I64
from saphir.opt.vectorize.legality import Candidate, Refusal, Stream, describe

_MOST_CHECKS = 12

# A load that straddles two recent stores waits until both reach the cache.
_RECENT_VECTORS = 8


def conflicting_pairs(candidate: Candidate, alias: AliasAnalysis) -> list[tuple[Stream, Stream]]:
    """List the streams whose order may matter, each pair in the order of the loop's body."""
    streams = list(candidate.streams.values())
    return [
        (first, second)
        for index, second in enumerate(streams)
        for first in streams[:index]
        if (first.access.op is ops.STORE or second.access.op is ops.STORE)
        and alias.may_ever_alias(first.access, second.access)
    ]


def overlap_checks(
    candidate: Candidate, pairs: list[tuple[Stream, Stream]], lanes: int
) -> list[tuple[Sum, Sum]]:
    """Return pairs (a, b) such that this many lanes are safe if a ≤ b, without sign, in each."""
    hulls: dict[tuple[Sum, Sum, Sum], tuple[int, int]] = {}
    for first, second in pairs:
        distance = second.base.minus(first.base)
        low, high = _unsafe_distances(first, second, lanes, candidate.last.offset(1))
        low, high = low.offset(-distance.constant), high.offset(-distance.constant)
        if distance.terms or low.terms or high.terms:
            key = (distance.symbolic_part(), low.symbolic_part(), high.symbolic_part())
            lowest, highest = hulls.get(key, (low.constant, high.constant))
            hulls[key] = (min(lowest, low.constant), max(highest, high.constant))
        elif low.constant < 0 < high.constant:
            raise Refusal(
                f"{describe(first.access)} depends on {describe(second.access)} "
                "of an earlier iteration"
            )
        elif first.step == second.step:
            _check_forwarding(first, second, distance.constant, lanes)
    if len(hulls) > _MOST_CHECKS:
        raise Refusal(f"its arrays would need {len(hulls)} overlap checks; 'restrict' may help")

    checks = []
    for (distance, low, high), (lowest, highest) in hulls.items():
        start, end = low.offset(lowest + 1), high.offset(highest)
        checks.append((end.minus(start), distance.minus(start)))
    return checks


def _unsafe_distances(first: Stream, second: Stream, lanes: int, trips: Sum) -> tuple[Sum, Sum]:
    if first.step == second.step:
        width = first.step * lanes
        return number(I64, min(width, 0)), number(I64, max(width, 0))
    first_start, first_end = _extent(first, trips)
    second_start, second_end = _extent(second, trips)
    return first_start.minus(second_end), first_end.minus(second_start)


def _extent(stream: Stream, trips: Sum) -> tuple[Sum, Sum]:
    """Return where the bytes of all iterations start and end, relative to the stream's base."""
    if stream.step < 0:
        return trips.scaled(stream.step).offset(stream.size), number(I64, stream.size)
    end = trips.scaled(stream.step) if stream.step else number(I64, stream.size)
    return number(I64, 0), end


def _check_forwarding(first: Stream, second: Stream, distance: int, lanes: int) -> None:
    if first.access.op is second.access.op:
        return
    load, lead = (first, distance) if first.access.op is ops.LOAD else (second, -distance)
    vectors, rest = divmod(lead, load.step * lanes)
    if rest and 0 <= vectors < _RECENT_VECTORS:
        raise Refusal(f"{describe(load.access)} would wait for stores that it partly overlaps")
