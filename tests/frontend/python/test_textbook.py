"""Textbook programs, as users write them."""

import bisect
import enum
import heapq
import math
import random
from typing import NamedTuple

import numpy as np

from tests.frontend.python.oracle import agrees

_rng = random.Random(1)
NUMBERS = [_rng.randrange(20) for _ in range(40)]
GRAPH = [[(_rng.randrange(12), _rng.random()) for _ in range(n % 4)] for n in range(1, 13)]


@agrees((GRAPH, 1), (GRAPH, 3), (GRAPH, 12))
def test_dijkstra(graph, start):
    distances, heap = {}, [(0, start)]
    while heap:
        distance, node = heapq.heappop(heap)
        if node in distances:
            continue
        distances[node] = distance
        for other, weight in graph[node]:
            heapq.heappush(heap, (distance + weight, other))
    return distances


@agrees((NUMBERS,), ([1],), ([2, 1.0, 1, 2.0, True, 1, 2, 1.0],))
def test_heaps_keep_cpythons_layout(items):
    heapq.heapify(items)
    steps = [items.copy(), [heapq.heappushpop(items, 7), heapq.heapreplace(items, 9)]]
    while True:
        try:
            heapq.heappop(items)
        except IndexError:
            return steps
        steps.append(items[:])


@agrees((NUMBERS,))
def test_bisect(items):
    tails, ordered = [], []
    for x in items:
        place = bisect.bisect_left(tails, x)
        tails[place : place + 1] = [x]
        bisect.insort(ordered, x, key=lambda item: item // 3)
    return tails, ordered, bisect.bisect(np.arange(9), 4, 1, 8), items.index(items[2], -5 - 33)


@agrees(({1, 2, 3}, {2.0, 5.0}), ({1}, {1.0, 2.0}), ({1}, {1.0}))
def test_sets(a, b):
    results = [sorted(a & b), sorted(a | b), sorted(a - b), sorted(a ^ b), [min(a), max(b)]]
    tests = a == b, a != b, a < b, a <= b, a > b, a >= b, {1: a == b} == {1.0: True}
    c = a.copy()
    c ^= b
    c |= a
    c &= b
    a -= a
    return results, tests, sorted(c)


def merge_sort(items):
    if len(items) <= 1:
        return items
    left, right = merge_sort(items[: len(items) // 2]), merge_sort(items[len(items) // 2 :])
    merged = []
    while left and right:
        merged.append(left.pop(0) if left[0] < right[0] else right.pop(0))
    return merged + left + right


def fibonacci(n, memo):
    if n not in memo:
        memo[n] = n if n < 2 else fibonacci(n - 1, memo) + fibonacci(n - 2, memo)
    return memo[n]


@agrees((NUMBERS,))
def test_recursion_over_containers(items):
    return merge_sort(items), fibonacci(len(items), {})


@agrees((np.frombuffer(b"kitten", np.uint8), np.frombuffer(b"sitting", np.uint8)))
def test_edit_distance_and_hash(a, b):
    table = [[i + j for j in range(len(b) + 1)] for i in range(len(a) + 1)]
    code = np.uint64(0xCBF29CE484222325)
    for i, x in enumerate(a, 1):
        code = (code ^ (x - ord("a"))) * 0x100000001B3
        for j, y in enumerate(b, 1):
            changed = table[i - 1][j - 1] + (x != y)
            table[i][j] = min(table[i - 1][j] + 1, table[i][j - 1] + 1, changed)
    return table[-1][-1], code ^ code >> 33


class Body(NamedTuple):
    x: float
    y: float = 4.0
    count: int = 0

    @property
    def distance(self):
        return math.sqrt(self.x**2 + self.y**2)

    def mark(self, a):
        a[0] = self.x
        return self._replace(count=self.count + 1)


class Side(enum.IntEnum):
    LEFT = 1
    RIGHT = 2


@agrees((Body(3.0), np.zeros(2), 1))
def test_named_tuples_and_enums(body, a, side):
    before = a + 1 + body.mark(a).count
    first, *others = [body.distance, side == Side.LEFT, Side.RIGHT.value]
    return before, body.mark(a), first, others, Side.RIGHT * 2


class Tally(NamedTuple):
    counts: np.ndarray

    @property
    def next(self):
        self.counts[0] += 10
        return 1.0


@agrees((np.ones(3),))
def test_a_property_runs_after_the_expression_before_it(a):
    return a * 2 + Tally(a).next


@agrees((np.zeros((3, 3)), True), (np.zeros((3, 3)), False))
def test_a_member_of_an_int_enum_serves_as_an_integer(a, flag):
    side = Side.LEFT if flag else Side.RIGHT
    a[side, Side.LEFT] = side
    return a[side], [4, 5, 6][side], list(range(side)), int(side), float(side), -side, not side


class Scale(NamedTuple):
    factor: float

    @staticmethod
    def twice(x):
        return 2 * x


@agrees((1.5,))
def test_a_static_method_and_the_truth_of_an_inner_function(x):
    def apply(key=None):
        return key(x) if key else x

    return apply(), apply(lambda y: -y), Scale(x).twice(x)


@agrees((1,), (2,))
def test_constant_strings_break_ties(n):
    return sorted([(n, "b"), (1, "c"), (1, "a")]), max("x", "y" if n > 1 else "w")
