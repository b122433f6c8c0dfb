"""Lists, dicts, sets, comprehensions and the built-ins over iterables, against CPython."""

import random
from collections.abc import Mapping, Sequence

import numpy as np
import pytest

import saphir
from tests.frontend.python.oracle import agrees, check

_random = random.Random(1)
LONG = [_random.randrange(40) for _ in range(100)]
LISTS = ([],), ([3, 1, 2],), (LONG,), ([2.5, 1, True],)
TABLE = [5, 6, 7]


@agrees(*LISTS)
def test_a_list_that_is_passed_is_changed(items):
    items.append(0.5)
    items.insert(1, 7)
    items.insert(-99, 8)
    items.extend(items)
    items += (1, 2)
    last, second = items.pop(), items.pop(1)
    del items[0]
    items.remove(0.5)
    items.reverse()
    items[-1] = len(items)
    return last, second, items.index(1), items.count(7), 8 in items


@agrees(([1], 0), ([1], 3))
def test_changes_ahead_of_an_exception_are_kept(items, index):
    items.append(2)
    return items[index]


def test_one_list_stays_one_list():
    def twice(a, b):
        a.append(1)
        made = [len(b)]
        return b, made, made

    items = [0]
    same, first, second = saphir.jit(twice)(items, items)
    assert same is items and items == [0, 1]
    assert first is second and first == [2]


@agrees(*[(LONG[:9], i, j, k) for i in (-20, 2, 7) for j in (-3, 4, 20) for k in (1, 2, -1, -3, 0)])
def test_slices(items, i, j, k):
    taken, shorter = items[i:j:k], items.copy()
    del shorter[i:j:k]
    items[i:j] = [1.5, 2.5]
    items[12:] = [0]
    items[::k] = items[::k][::-1]
    return taken, shorter


@agrees(*LISTS)
def test_sorting(items):
    by_rest = sorted(items, key=lambda x: x % 3, reverse=True)
    pairs = sorted((x % 4, -n) for n, x in enumerate(items))
    items.sort()
    return by_rest, pairs


@agrees(*LISTS, (np.array([2.0, -1.0, 5.0]),), ((1, 2.5),), (range(7, 0, -2),))
def test_built_ins_over_iterables(items):
    some = any(x > 2 for x in items), all(items), sum(items), sum(x * x for x in items if x)
    mapped = list(map(lambda x, y: x - y, items, reversed(items))), list(filter(None, items))
    return some, mapped, max(items, default=None, key=lambda x: -x), min(items)


@agrees((0, 0), (3, 4))
def test_nested_lists(n, m):
    table = [[0] * m for _ in range(n)]
    for i in range(n):
        for j in range(m):
            table[i][j] = i / 2 + (table[i - 1][j] if i else j)
    return table, [x for row in table for x in row if x > 1], table == table[:], [1, 2] < [1, 2, 0]


@agrees((6,))
def test_lists_that_trade_places(n):
    frontier, seen = [0], []
    while frontier:
        following = []
        for x in frontier:
            seen.append(x)
            if x < n:
                following += [x + 2.5, x + 4]
        frontier = following
    return seen


@agrees((3,))
def test_a_list_of_arrays(n):
    rows = []
    for i in range(n):
        row = np.zeros(2)
        rows.append(row)
        row[0] = i
    rows[0][1] = 5
    return rows


@agrees(*LISTS)
def test_counting_in_a_dict(items):
    counts = {}
    for x in items:
        counts[x] = counts.get(x, 0) + 1
    for x in items[::3]:
        counts.pop(x, None)
    counts[1.0] = -1
    counts.setdefault(2, 0.5)
    inverse = {value: key for key, value in counts.items()}
    return counts, inverse, len(counts), list(counts), sum(counts.values()), 3 in counts


@agrees(({}, 1), ({(1, 2): 3.0, (0, 0): 1.0}, 1), ({(1, 2): 3.0}, 2))
def test_a_dict_that_is_passed(table, k):
    table[0, 0] = 7
    del table[k, 2]
    return table.popitem(), {"low": 1, "high": 2.0}["low" if k else "high"]


@agrees(({1: 2, 3: 4},))
def test_a_dict_must_keep_its_size_while_it_is_iterated(table):
    for key in table:
        table[key + 10] = 0


@agrees(*LISTS)
def test_sets(items):
    seen = {1, 2, 3}
    for x in items:
        seen.discard(x) if x in seen else seen.add(x)
    return seen, {x % 3 for x in items}, len(items) in {0, 3}


@agrees((0,), (4,))
def test_containers_are_filled_from_iterators(n):
    items = [*reversed(range(n)), 3]
    items.extend(i * 2 for i in range(n))
    items += map(abs, range(-n, 0))
    table = dict(enumerate(items))
    table.update((-i, i) for i in range(n))
    seen = set(map(abs, table))
    seen.update(i + 20 for i in range(n))
    return items, table, seen


@agrees((4,))
def test_isinstance_does_not_use_up_an_iterator(n):
    items = iter(range(n))
    return isinstance(items, (list, dict, Sequence, Mapping)), sum(items)


def test_a_global_list_is_read_at_each_call():
    compiled = check(lambda i: TABLE[i], (0,), (3,))
    TABLE.append(8)
    assert compiled(3) == TABLE.pop()


def test_the_order_of_a_set_is_refused():
    with pytest.raises(saphir.CompileError, match="order of a set"):
        saphir.jit(lambda: [*{1, 2}])()


@agrees((1,), (2,), (9,))
def test_unpacking_takes_only_one_item_too_many(n):
    seen = []
    try:
        first, second = (seen.append(i) or i for i in range(n))
    except ValueError:
        first, second = {7: 0, 8: 0}
    return first, second, seen


@agrees(([1],), ([1, 2],), ([1, 2, 3, 4],), (np.arange(3.0),))
def test_a_starred_target_takes_any_iterable(items):
    head, *tail = items
    first, *middle, last = (x * 2 for x in items)
    return head, tail, first, middle, last


@agrees(({1: 2.5, 3: 1.0}, {3: 7, 0: 1}), ({1: 2.5}, {2: 0}))
def test_dicts_are_merged(left, right):
    both, same = left | right, left
    left |= right
    left |= [(9, 0)]
    return both, same


def test_only_a_dict_is_merged_into_a_new_one():
    with pytest.raises(saphir.CompileError, match="needs another dict"):
        saphir.jit(lambda: {1: 2} | [(3, 4)])()
