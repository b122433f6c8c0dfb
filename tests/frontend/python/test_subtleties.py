"""Places where laziness, bounds, unions or our own limits could silently change a result."""

from typing import NamedTuple

import numpy as np
import pytest

import saphir
from saphir.ir.types import F64
from saphir.support.options import Options
from saphir.targets import make_target
from tests.frontend.python.oracle import agrees, check

A = np.arange(6.0)


@agrees((A,))
def test_a_string_shows_values_as_they_were(a):
    items, table = [1], {1: 2}
    text = f"{items} {a!s} {(table, 1)}" + str(a)
    items.append(2)
    a[0] = table[1] = 7
    return text


@agrees((1.5,), (1,))
def test_a_bad_format_fails_where_it_stands(x):
    try:
        return f"{x:d}"
    except ValueError:
        return None


@agrees((0, -3), (1, -3), (2, -3))
def test_an_index_that_always_fails_says_nothing_about_other_paths(way, i):
    if way == 1:
        return ()[i]
    return np.zeros(0)[i] if way else i < 0


@agrees((2**60,), (-1,))
def test_a_range_may_be_longer_than_any_array(i):
    return range(2**62)[i] > 2**58


def spoil(a):
    a[0] = 7
    yield 1


@agrees((A,))
def test_an_expression_is_read_before_a_generator_writes(a):
    later = spoil(a)
    return (a + 1) * (1 in later)


@agrees((np.array([3, 1, 4, 1, 5]),))
def test_a_power_fails_for_elements_that_are_not_read(a):
    return (a ** (a - 5))[4]


@agrees(())
def test_reversed_stops_when_its_list_shrinks():
    items, seen = [1, 2, 3], []
    for x in reversed(items):
        seen.append(x)
        items.clear()
    return seen


@agrees(())
def test_stop_iteration_does_not_leave_a_generator():
    return sum(next(iter([0][n:])) for n in range(2))


@agrees(([np.float64(1.5), np.float32(2), np.int64(3)],), ([300, np.int8(1)],))
def test_each_item_of_a_mixed_list_converts(items):
    out = np.zeros(len(items), np.float32)
    for n, x in enumerate(items):
        out[n] = x
    return out


def quadruple(n, depth):
    return quadruple(n, depth - 1) + 0 if depth else n * 4


def catch_all(n, way):
    try:
        if way == 0:
            return n * 4
        if way == 1:
            return quadruple(n, 3)
        return int(n * 4.0) if way == 2 else (-float(n)) ** 0.5
    except:  # noqa: E722
        return None


@pytest.mark.parametrize("way", range(4))
def test_no_handler_catches_a_limit(way, compiled=saphir.jit(catch_all, cache=False)):  # noqa: B008
    with pytest.raises(ValueError if way == 3 else OverflowError) as caught:
        compiled(2**62, way)
    assert type(caught.value).__module__ == "builtins"


@agrees((np.inf,), (np.nan,), (1.5,))
def test_cpythons_own_overflow_is_caught(x):
    try:
        return int(x)
    except OverflowError:
        return None


def tidy(a):
    try:
        yield 1
    finally:
        a[0] = 9


def test_a_generator_that_would_need_closing_is_refused():
    with pytest.raises(saphir.CompileError, match="'yield' cannot be inside 'try'"):
        check(lambda a: next(tidy(a)), (A,))


class Vector(NamedTuple):
    x: float

    def __add__(self, other):
        return Vector(self.x + other.x)


def test_a_named_tuple_with_operators_is_refused():
    with pytest.raises(TypeError, match="__add__"):
        saphir.jit(lambda v: v + v, cache=False)(Vector(1.0))
    with pytest.raises(saphir.CompileError, match="__add__"):
        check(lambda x: Vector(x) + Vector(x), (1.0,))


@saphir.jit("(int64, float64, uint8)", cache=False)
def declared(n, x, small):
    return n, x, small


@pytest.mark.parametrize(
    "args", [(1, 2, 3), (np.int32(1), np.float32(2), 3.5), (1, 2.0, np.int64(-1))]
)
def test_a_signature_converts_alike_for_compiled_callers(args):
    check(lambda *args: declared(*args), args)


def test_fastmath_fuses_a_product_with_a_sum():
    def fused(a, b, c):
        return a * b - c

    x = 1 + 2.0**-30
    assert saphir.jit(fused, cache=False)(x, x, x * x) == 0
    fast = saphir.jit(fused, cache=False, fastmath=True)
    if not make_target(Options(2, "native")).has_fma(F64):
        pytest.skip("this CPU has no fused multiply-add")
    assert fast(x, x, x * x) == 2.0**-60


@agrees((A, np.zeros(0)), (A, np.ones(2)), (A[:0], np.ones(2)), (A, A - 2))
def test_an_empty_mask_suits_any_array(a, b):
    a[b > 0] = 7
    a[b < 0] = a[b < 0] * 2
    grid = a.reshape(-1, 1) + np.ones(2)
    return (a + 1)[b > 0], grid[b > 0], grid[b.reshape(-1, 1) > np.zeros(2)]


@agrees(*[(np.zeros(4, np.int8), x, 3) for x in (np.uint32(2**32 - 1), np.int16(300), 300)])
def test_a_numpy_scalar_wraps_through_a_mask_but_not_through_a_slice(a, x, n):
    a[np.arange(4) == 0] = x
    a[np.array([1])] = x
    a[2:3] = np.array(x)
    a[n:] = x


BIG = (2**64 - 1, 2**64, 2**64 + 1, -(10**30), 10**400)


@pytest.mark.parametrize("big", BIG, ids=range(len(BIG)))
def test_a_float_compares_exactly_with_an_integer_of_over_64_bits(big):
    def compare(x):
        return (x < big, x <= big, x == big, x != big, big < x, big <= x, big > x, big >= x)

    near = float(big) if big < 10**308 else np.inf
    floats = [float(np.nextafter(near, end)) for end in (-np.inf, near, np.inf)]
    check(compare, *[(x,) for x in (*floats, np.nan)])


LARGEST_POWER, BEYOND_FLOATS = 2**1023, 2**1024


@agrees((1.0,), (0.0,))
def test_an_integer_converts_to_a_float_as_far_as_those_reach(x):
    return x * LARGEST_POWER if x else x * BEYOND_FLOATS


@saphir.jit(cache=False)
def bump(a):
    a[0] += 1
    return 0


@agrees((A,))
def test_an_expression_is_evaluated_before_a_decorated_key_writes(a):
    return (a + 1) + min([a], key=bump)


@pytest.mark.parametrize(
    "routine",
    [
        lambda a: a[:1].squeeze(),
        lambda a: np.array([a for _ in a[a < 0]]),
        lambda a: np.array([a if x else a > 0 for x in a]),
        lambda a: np.concatenate([a if x else a > 0 for x in a]),
        lambda a: np.cross(a[:2], a[:2]),
    ],
)
def test_no_handler_catches_what_only_numpy_can_do(routine):
    def guarded(a):
        try:
            return routine(a).size
        except (TypeError, ValueError):
            return -1

    with pytest.raises((TypeError, ValueError)):
        saphir.jit(guarded, cache=False)(A)


@agrees(({n: -n for n in range(40)}, 3), ({}, 0), ({0: 1}, 1))
def test_a_dict_stays_whole_as_its_last_items_come_and_go(table, seed):
    seen = [table.popitem()]
    for _ in range(500):
        seed = seed * 48271 % 2147483647
        if seed % 5 < 3:
            table[seed % 61] = seed
        elif seed % 5 == 3 and table:
            seen.append(table.popitem())
        else:
            seen.append((0, table.pop(seed % 61, 0)))
    return seen


@agrees((A, [1, 2]), (np.arange(3), [4]))
def test_lists_of_integers_are_joined_like_arrays(a, items):
    either = a if len(items) > 1 else a > 0
    return (
        np.concatenate((items, a)),
        np.concatenate((either, a)),
        np.column_stack([items, items]),
        np.concatenate([items[:n] for n in range(1, 3)]),
    )


@agrees(([3, 1, 2], np.array([1, 5, 7]), True), ([3, 1, 2], np.array([1, 5, 7]), False))
def test_numpy_takes_over_an_operator_with_a_sequence(items, a, flag):
    grown = items
    grown += a
    either = a[0] if flag else 1
    table = {(n, n): n for n in range(5)}
    found = [np.int64(n) in table for n in range(20)]
    return grown, items == a[0], a[1] - (1, 2), items * a[0], either != items, found


@agrees(([3, 1, 2], True), ([0, 1, 0], False))
def test_lists_ranges_and_mixed_items_inside_numpys_arguments(items, flag):
    either = 1 if flag else 0.5
    return (
        np.shape([items, items]),
        np.sum([items, items], axis=0),
        np.max([either, 0]),
        np.lexsort((items, items[::-1])),
        np.take(items, [2, 0]),
        np.allclose(items, range(3)),
        np.concatenate([items[:n] for n in (1, 2)], axis=None),
    )


@agrees((A + 1,))
def test_the_starred_arguments_of_an_inner_function_are_worked_out_first(a):
    def change(*args):
        a[0] = 0
        args[1].append(2)
        return args

    return change(a * 2, [1])


def test_a_routine_of_numpys_inside_try_is_refused_by_its_name():
    def f(a):
        try:
            return np.sort(a)
        except ValueError:
            return a

    with pytest.raises(saphir.CompileError, match=r"the exceptions of sort\(\) cannot"):
        saphir.jit(f, cache=False)(A)


@agrees(({1: 2.5, 3: 1.0}, 3))
def test_an_inner_loop_over_a_closure_survives_the_widening_of_the_outer_one(table, n):
    def multiples(k):
        return (k * j for j in range(k))

    total = 0
    for k in range(n):
        for key, value in table.items():
            for j in multiples(k):
                total += key * value + j
    return total


@agrees((A, 6, 6), (A, 5, 6), (A, 7, 6), (A, 6, 5), (A, 6, 7), (A[:0], 0, 0))
def test_a_strict_zip_raises_where_an_iterator_ends_alone(a, m, n):
    seen = []
    try:
        for x, j, k in zip(a * 2, (np.ones(2) * j for j in range(m)), range(n), strict=True):
            seen.append(x + j[0] + k)
    except ValueError:
        seen.append(-1)
    return seen, list(zip(a, range(m), strict=False))


@agrees(({1: 2.5, 3: 1.0}, 3))
def test_a_generator_has_closures_and_goes_through_a_dict(table, n):
    def scaled(k):
        for j in range(k):
            yield sum([k * j for _ in range(2)])
            k += 1

    def entries():
        for key, value in table.items():
            yield key * value

    def early(k):  # Its cell is done with by the first `yield`.
        for x in [k * j for j in range(2)]:  # noqa: UP028
            yield x

    pairs = [x + y for x in scaled(n) for y in scaled(2)]
    return pairs, list(entries()), sum(x for k in range(n) for x in early(k))


@agrees((A,), ([0, 2, -1],), ([],))
def test_a_generator_goes_through_map_filter_and_reversed(items):
    def products(a):
        for x in filter(None, map(lambda p, q: p * q, a, reversed(a))):
            yield x
            yield -x

    def nested(a):
        for x in filter(lambda p: p > 1, a):
            for y in map(abs, (x, -1)):
                yield y + 1

    return list(products(items)), list(nested(items))
