"""The order in which vector code does its accesses, and what must be checked for it at run time.

Vector code does one access for all its lanes before it starts the next. Where the distance between
two streams is known, it says which must go first, and statements are reordered to suit:

    a[i] *= c[i];               =>    t = a[i + 1 : 8];
    b[i] += a[i + 1];                 a[i : 8] *= c[i : 8];  b[i : 8] += t;

Any other pair is unsafe in an open interval of distances. With equal steps that is the width of a
vector, so `a[i] = b[i] + 1` is safe when `a` equals `b`. Streams with different steps must not
overlap at all. Pairs whose distances differ by a constant share one check, of the smallest interval
that covers them all. Where the loop promises independence, such pairs merely keep their order.
"""

from __future__ import annotations

from saphir.analysis.sums import Sum, apply, number
from saphir.analysis.trip_count import undecided
from saphir.ir import ops
from saphir.ir.types import I64
from saphir.opt.vectorize import nodes
from saphir.opt.vectorize.independence import Independence
from saphir.opt.vectorize.legality import Candidate
from saphir.opt.vectorize.nodes import Node, Refusal, describe
from saphir.opt.vectorize.pivots import pivot_of, relies_on_start
from saphir.opt.vectorize.streams import Stream

_MOST_CHECKS = 20
_RECENT_VECTORS = 4
_LARGEST_TABLE = 1 << 20
# With counts and steps below this, the extent of a stream cannot wrap.
_MODEST = (1 << 31) - 1


class Schedule:
    """The nodes may run in this `order` if a ≤ b, without sign, for each pair of `overlap_checks`
    and of `provisos`. `stalls` counts the loads that straddle two recent stores. No check covers
    the `pivots`, at which the loop must be split first."""

    __slots__ = ("order", "overlap_checks", "pivots", "provisos", "stalls")

    def __init__(self) -> None:
        self.order: list[Node] = []
        self.overlap_checks: list[tuple[Sum, Sum]] = []
        self.provisos: list[tuple[Sum, Sum]] = []
        self.pivots: list[tuple[Stream, Stream]] = []
        self.stalls = 0


class Dependences:
    """The pairs of streams whose order may matter, each pair in the order of the loop's body.

    A load cannot read what a store of another type has written, but the store may reuse allocated
    memory that the load has read. `_reuses` lists such stores and loads, and the load goes first.
    """

    __slots__ = ("_candidate", "_node_of", "_nodes", "_reuses", "pairs")

    def __init__(self, candidate: Candidate) -> None:
        self._candidate = candidate
        positions = candidate.shape.positions
        self._nodes = _in_program_order(candidate)
        self._node_of: dict[Stream, Node] = {}
        for node in self._nodes:
            if node.kind in (nodes.LOAD, nodes.STORE):
                self._node_of[node.aux] = node
            elif node.kind == nodes.STORE_GROUP:
                self._node_of.update(dict.fromkeys(node.aux, node))
        streams = sorted([*self._node_of, *candidate.cells], key=lambda s: positions[s.access])
        self.pairs: list[tuple[Stream, Stream]] = []
        self._reuses: list[tuple[Node, Node]] = []
        for index, second in enumerate(streams):
            for first in streams[: index + (not second.inner_step.is_zero())]:
                if first.is_store() or second.is_store():
                    self._add_pair(first, second)

    def _add_pair(self, first: Stream, second: Stream) -> None:
        alias, inner = self._candidate.alias, self._candidate.shape.inner
        if alias.may_ever_alias(first.access, second.access):
            self.pairs.append((first, second))
            return
        store, load = (first, second) if first.is_store() else (second, first)
        # A cell is stored after the loop.
        if load.is_store() or store not in self._node_of:
            return
        if not alias.may_reuse(store.access, load.access):
            return
        if inner is None:
            self._reuses.append((self._node_of[store], self._node_of[load]))
        elif store is first or store.access.block is load.access.block is inner.loop.header:
            self.pairs.append((first, second))  # Nothing is reordered in a nest.

    def schedule(self, lanes: int) -> Schedule:
        schedule = Schedule()
        after = {node: exits.copy() for node, exits in self._candidate.after.items()}
        for store, load in self._reuses:
            after.setdefault(store, []).append(load)
        unknown = []
        for first, second in self.pairs:
            if self._candidate.shape.inner is not None:
                if not self._are_columns(first, second, lanes, schedule):
                    unknown.append((first, second))
                continue
            distance = first.distance_to(second) if first.stride else None
            if distance is None:
                unknown.append((first, second))
                continue
            a, b = self._node_of[first], self._node_of[second]
            stride = first.step.constant
            # The second access of iteration k + lag touches what the first does in iteration k.
            lags = [
                lag
                for lag in range(1 - lanes, lanes)
                if -second.size < distance + lag * stride < first.size
            ]
            if lags and lags[-1] >= 0:
                after.setdefault(b, []).append(a)
            if lags and lags[0] < 0:
                after.setdefault(a, []).append(b)
            schedule.stalls += _stalls(first, second, distance, lanes)
        schedule.order = nodes.walk(self._nodes, after)
        unknown = self._trust_promise(schedule, unknown, after)
        self._add_checks(schedule, self._without_pivots(schedule, unknown), lanes)
        return schedule

    def _without_pivots(
        self, schedule: Schedule, pairs: list[tuple[Stream, Stream]]
    ) -> list[tuple[Stream, Stream]]:
        if self._candidate.is_split or relies_on_start(self._nodes, self._candidate.shape):
            return pairs
        pivots = {pair: pivot_of(*pair, self._candidate.shape) for pair in pairs}
        schedule.pivots = [pivot for pivot in pivots.values() if pivot is not None]
        return [pair for pair in pairs if pivots[pair] is None]

    def _trust_promise(
        self, schedule: Schedule, pairs: list[tuple[Stream, Stream]], after: dict[Node, list[Node]]
    ) -> list[tuple[Stream, Stream]]:
        """Order the pairs that the loop calls independent as its body does, and return the rest."""
        promise = Independence(self._candidate.shape.loop, self._candidate.alias)
        rest = []
        for first, second in pairs:
            a, b = self._node_of.get(first), self._node_of.get(second)
            if a is None or b is None or not promise.covers(first.access, second.access):
                rest.append((first, second))
            elif a is not b:
                after.setdefault(b, []).append(a)
        if len(rest) < len(pairs):
            try:
                schedule.order = nodes.walk(self._nodes, after)
            except Refusal:
                return pairs
        return rest

    def _are_columns(self, first: Stream, second: Stream, lanes: int, schedule: Schedule) -> bool:
        """In a nest, no lane may touch what another stores. Does each keep to its own column?"""
        last = self._candidate.shape.last
        rows = [s.inner_step for s in (first, second) if not s.inner_step.is_zero()]
        if not (
            first.stride == second.stride and abs(first.stride or 0) >= first.size == second.size
        ):
            return False
        distance = second.base.minus(first.base)
        if not rows or last is None:
            return distance.is_zero()
        if rows[0] != rows[-1] or distance not in [rows[0].scaled(n) for n in range(-2, 3)]:
            return False
        columns = apply(ops.UMIN, I64, last, number(I64, lanes - 1)).offset(1)
        pitch = rows[0] if rows[0].terms else number(I64, abs(rows[0].constant))
        needs = [(columns.scaled(abs(first.step.constant)), pitch), (pitch, number(I64, _MODEST))]
        if undecided(needs) is None:
            return False
        schedule.provisos += needs
        return True

    def _add_checks(
        self, schedule: Schedule, pairs: list[tuple[Stream, Stream]], lanes: int
    ) -> None:
        rank = {node: index for index, node in enumerate(schedule.order)}
        hulls: dict[tuple[Sum, Sum, Sum], tuple[int, int]] = {}
        for first, second in pairs:
            is_kept = first in self._node_of and second in self._node_of
            is_kept = is_kept and rank[self._node_of[first]] < rank[self._node_of[second]]
            if self._candidate.shape.inner is not None:
                if first is second or first.base.terms == second.base.terms:
                    raise Refusal(_conflict(first, second))
                low, high = self._far_distances(first, second, schedule)
            elif first.stride and first.stride == second.stride:
                low, high = _near_distances(
                    first, second, range(1 - lanes, 0) if is_kept else range(lanes)
                )
            elif is_kept and first.step.terms and not first.terms and _is_same_place(first, second):
                schedule.provisos.append(_between(first.size, first.step, _MODEST))
                continue
            else:
                low, high = self._far_distances(first, second, schedule)

            distance = second.base.minus(first.base)
            low, high = low.offset(-distance.constant), high.offset(-distance.constant)
            if distance.terms or low.terms or high.terms:
                key = (distance.symbolic_part(), low.symbolic_part(), high.symbolic_part())
                lowest, highest = hulls.get(key, (low.constant, high.constant))
                hulls[key] = (min(lowest, low.constant), max(highest, high.constant))
            elif low.constant < 0 < high.constant:
                raise Refusal(_conflict(first, second))
        if len(hulls) > _MOST_CHECKS:
            raise Refusal(f"its arrays would need {len(hulls)} overlap checks; 'restrict' may help")
        for (distance, low, high), (lowest, highest) in hulls.items():
            start, end = low.offset(lowest + 1), high.offset(highest)
            schedule.overlap_checks.append((end.minus(start), distance.minus(start)))

    def _far_distances(self, first: Stream, second: Stream, schedule: Schedule) -> tuple[Sum, Sum]:
        """Return the distances at which two streams meet in any two iterations."""
        first_start, first_end = self._extent(first, second, schedule)
        second_start, second_end = self._extent(second, first, schedule)
        return first_start.minus(second_end), first_end.minus(second_start)

    def _extent(self, stream: Stream, other: Stream, schedule: Schedule) -> tuple[Sum, Sum]:
        """Return where the bytes of all iterations start and end, relative to the stream's base."""
        shape, zero = self._candidate.shape, number(I64, 0)
        if stream.reach is not None and stream.reach[1] - stream.reach[0] < _LARGEST_TABLE:
            return zero.offset(stream.reach[0]), zero.offset(stream.reach[1] + stream.size)
        if stream.terms or (shape.last is None and stream.stride != 0):
            advice = "" if stream.base.terms == other.base.terms else "; 'restrict' may help"
            raise Refusal(_conflict(stream, other) + advice)
        assert stream.access.block is not None
        is_certain = shape.final_exit is not None
        is_certain = is_certain and shape.ways[stream.access.block] == shape.all_ways
        start, end = zero, zero.offset(stream.size)
        inner_last = None if shape.inner is None else shape.inner.last
        for last, step in ((shape.last, stream.step), (inner_last, stream.inner_step)):
            if last is None or step.is_zero():
                continue
            if not is_certain:  # The span need not be that of any object.
                schedule.provisos += [_between(0, last, _MODEST), _between(-_MODEST, step, _MODEST)]
            span = last.times(step)
            if step.terms:
                start = start.plus(apply(ops.SMIN, I64, span, zero))
                end = end.plus(apply(ops.SMAX, I64, span, zero))
            elif step.constant < 0:
                start = start.plus(span)
            else:
                end = end.plus(span)
        return start, end


def _in_program_order(candidate: Candidate) -> list[Node]:
    positions = candidate.shape.positions
    live = nodes.walk(candidate.roots)
    if candidate.shape.inner is None:
        return sorted(live, key=lambda node: positions.get(node.origin, -1))
    # What must happen once in each outer iteration has to stay out of the inner loop.
    places: dict[Node, tuple[int, bool]] = {}
    for node in live:
        place = -1 if node.kind == nodes.INDUCTION else positions.get(node.origin, -1)
        if node.kind in (nodes.LAST, nodes.REDUCTION, nodes.GROUPED_SUM, nodes.SELECTION):
            place = len(positions)
        places[node] = max([(place, node.kind == nodes.REPEAT), *[places[a] for a in node.args]])
    return sorted(live, key=places.__getitem__)


def _conflict(first: Stream, second: Stream) -> str:
    return (
        f"{describe(first.access)} may touch what {describe(second.access)} "
        "does in another iteration"
    )


def _is_same_place(first: Stream, second: Stream) -> bool:
    return first.distance_to(second) == 0 and first.size == second.size


def _between(low: int, value: Sum, high: int) -> tuple[Sum, Sum]:
    return value.offset(-low), number(I64, high - low)


def _near_distances(first: Stream, second: Stream, lags: range) -> tuple[Sum, Sum]:
    """Return the distances at which two streams with one step meet with one of these lags."""
    ends = [-lag * first.step.constant for lag in (lags[0], lags[-1])]
    return number(I64, min(ends) - second.size), number(I64, max(ends) + first.size)


def _stalls(first: Stream, second: Stream, distance: int, lanes: int) -> bool:
    if first.is_store() == second.is_store() or abs(first.step.constant) != first.size:
        return False
    lead = -distance if first.is_store() else distance
    vectors, rest = divmod(lead, first.step.constant * lanes)
    return rest != 0 and 0 <= vectors < _RECENT_VECTORS
