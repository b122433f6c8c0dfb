"""Expand a switch into a balanced tree of comparisons, bit tests and jump tables.

Neighbouring cases that go the same way form ranges, and ranges that lie close together form
clusters, by a greedy merge in linear time. A binary search picks the cluster.

A switch that remains is a jump table: its operand is an i64 from 0 up to its highest case.
"""

from __future__ import annotations

from saphir.codegen.legalize.driver import Legalizer
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Block, Edge, Value, const
from saphir.ir.types import I32, I64, VOID

_ENTRIES_PER_COMPARISON = 10  # How sparse a table may be.
_SMALLEST_TABLE = 5  # In ranges.
_SMALLEST_BIT_TEST = {1: 3, 2: 5, 3: 6}  # In comparisons saved, by the number of destinations.
_LONGEST_CHAIN = 3  # Up to this many clusters are tried one after the other.


class _Destination:
    __slots__ = ("args", "block", "unlikely")

    def __init__(self, block: Block, args: list[Value], unlikely: bool = False) -> None:
        self.block = block
        self.args = args
        self.unlikely = unlikely

    def link(self, source: Block) -> None:
        source.add_edge(self.block, self.args.copy()).unlikely = self.unlikely


class _Range:
    """The signed values from `low` to `high`, both included."""

    __slots__ = ("destination", "high", "low")

    def __init__(self, low: int, high: int, destination: _Destination) -> None:
        self.low = low
        self.high = high
        self.destination = destination

    def comparisons(self) -> int:
        return 1 if self.low == self.high else 2


def switch(at: Legalizer, value: Value) -> None:
    block, operand = at.block, value.args[0]
    known: dict[tuple[object, ...], _Destination] = {}

    def destination(edge: Edge) -> _Destination:
        key = (edge.target, *edge.args)
        if key not in known:
            known[key] = _Destination(edge.target, edge.args.copy(), edge.unlikely)
        return known[key]

    default = destination(block.succs[0])
    cases = [operand.type.signed(case) for case in value.aux]
    ranges: list[_Range] = []
    for index in sorted(range(len(cases)), key=cases.__getitem__):
        case, goal = cases[index], destination(block.succs[index + 1])
        if ranges and ranges[-1].high == case - 1 and ranges[-1].destination is goal:
            ranges[-1].high = case
        elif goal is not default:
            ranges.append(_Range(case, case, goal))

    half = 1 << operand.type.bits - 1
    if operand.type.bits < 32:
        operand = at.convert(ops.SEXT, I32, operand)
    block.remove_terminator()
    at.reshaped = True
    builder = Builder(block)
    builder.location = at.location
    _Tree(builder, operand, default).build(_clusters(ranges), -half, half - 1)


def _clusters(ranges: list[_Range]) -> list[list[_Range]]:
    """Partition the ranges. A cluster of several is worth a table or a bit test."""
    groups: list[tuple[int, int]] = []  # The first range of each, and its comparisons.
    if ranges and _is_dense(ranges[0], ranges[-1], sum([r.comparisons() for r in ranges])):
        groups.append((0, 0))
    else:
        for index, last in enumerate(ranges):
            start, count = index, last.comparisons()
            while groups and _is_dense(ranges[groups[-1][0]], last, groups[-1][1] + count):
                start, more = groups.pop()
                count += more
            groups.append((start, count))
    clusters = []
    starts = [start for start, _ in groups] + [len(ranges)]
    for index in range(len(groups)):
        group = ranges[starts[index] : starts[index + 1]]
        if len(group) >= _SMALLEST_TABLE or _suits_bit_tests(group):
            clusters.append(group)
        else:
            clusters += [[single] for single in group]
    return clusters


def _is_dense(first: _Range, last: _Range, comparisons: int) -> bool:
    return last.high - first.low < _ENTRIES_PER_COMPARISON * comparisons


def _suits_bit_tests(cluster: list[_Range]) -> bool:
    if cluster[-1].high - cluster[0].low >= 64:
        return False
    smallest = _SMALLEST_BIT_TEST.get(len({r.destination for r in cluster}))
    return smallest is not None and sum([r.comparisons() for r in cluster]) >= smallest


class _Tree:
    """Builds the search. `low` and `high` always bound what the operand can still be."""

    __slots__ = ("at", "default", "exhaustive", "operand")

    def __init__(self, at: Builder, operand: Value, default: _Destination) -> None:
        self.at = at
        self.operand = operand
        self.default = default
        first = default.block.first
        self.exhaustive = first is not None and first.op is ops.UNREACHABLE

    def build(self, clusters: list[list[_Range]], low: int, high: int) -> None:
        at = self.at
        if not clusters:
            self._jump(self.default)
        elif len(clusters) <= _LONGEST_CHAIN:
            for cluster in clusters[:-1]:
                following = self._new_destination()
                self._try(cluster, low, high, following)
                at.move_to_end(following.block)
            self._try(clusters[-1], low, high, self.default)
        else:  # The depth of this recursion is the logarithm of the number of cases.
            middle = len(clusters) // 2
            pivot = clusters[middle][0].low
            below, above = self._new_destination(), self._new_destination()
            self._branch(self._compare(ops.SLT, self.operand, pivot), below, above)
            at.move_to_end(below.block)
            self.build(clusters[:middle], low, pivot - 1)
            at.move_to_end(above.block)
            self.build(clusters[middle:], pivot, high)

    def _try(self, cluster: list[_Range], low: int, high: int, otherwise: _Destination) -> None:
        """Dispatch among one cluster's cases, and leave for `otherwise` outside its span."""
        first, last = cluster[0].low, cluster[-1].high
        certain = (first <= low and high <= last) or (self.exhaustive and otherwise is self.default)
        if len(cluster) == 1:
            if certain:
                self._jump(cluster[0].destination)
            elif first == last:
                equal = self._compare(ops.EQ, self.operand, first)
                self._branch(equal, cluster[0].destination, otherwise)
            else:
                inside = self._compare(ops.ULE, self._relative_to(first), last - first)
                self._branch(inside, cluster[0].destination, otherwise)
            return

        by_bits = _suits_bit_tests(cluster)
        # A few more entries save the subtraction, unless they would hide cases that are yet to try.
        small = last < 64 if by_bits else first <= 3
        if first > 0 and small and otherwise is self.default:
            first = 0
        index = self._relative_to(first)
        if not certain:
            within = self._new_destination()
            self._branch(self._compare(ops.ULE, index, last - first), within, otherwise)
            self.at.move_to_end(within.block)
        index = self.at.resize(index, I64, False)
        if by_bits:
            self._bit_tests(cluster, index, first)
        else:
            self._table(cluster, index, first)

    def _bit_tests(self, cluster: list[_Range], index: Value, first: int) -> None:
        at = self.at
        masks: dict[_Destination, int] = {}
        for cases in cluster:
            bits = (2 << cases.high - first) - (1 << cases.low - first)
            masks[cases.destination] = masks.get(cases.destination, 0) | bits
        for position, (destination, mask) in enumerate(masks.items(), 1):
            following = self.default if position == len(masks) else self._new_destination()
            shifted = at.binary(ops.LSHR, const(I64, mask), index, ops.IN_RANGE)
            is_set = self._compare(ops.NE, at.binary_const(ops.AND, shifted, 1), 0)
            self._branch(is_set, destination, following)
            at.move_to_end(following.block)

    def _table(self, cluster: list[_Range], index: Value, first: int) -> None:
        block = self.at.block
        (cluster[0].destination if self.exhaustive else self.default).link(block)
        entries = []
        for cases in cluster:
            for case in range(cases.low, cases.high + 1):
                entries.append(case - first)
                cases.destination.link(block)
        self.at.emit(ops.SWITCH, VOID, [index], tuple(entries))

    def _relative_to(self, first: int) -> Value:
        return self.at.binary_const(ops.ADD, self.operand, -first) if first else self.operand

    def _compare(self, op: ops.Op, left: Value, number: int) -> Value:
        return self.at.compare(op, left, const(left.type, number))

    def _new_destination(self) -> _Destination:
        return _Destination(self.at.function.new_block(), [])

    def _jump(self, destination: _Destination) -> None:
        self.at.jump(destination.block, destination.args.copy())

    def _branch(self, condition: Value, if_true: _Destination, if_false: _Destination) -> None:
        self.at.emit(ops.BRANCH, VOID, [condition])
        if_true.link(self.at.block)
        if_false.link(self.at.block)
