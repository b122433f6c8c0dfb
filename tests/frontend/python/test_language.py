"""Control flow, types that change, closures, generators and exceptions, against CPython."""

from collections import namedtuple

import numpy as np

from tests.frontend.python.oracle import agrees

FLOATS = np.array([3.0, -1.5, 4.0, 1.0, -5.0])
EMPTY = np.empty(0)
ARRAYS = (FLOATS,), (EMPTY,), (FLOATS.astype(np.float32),), (np.arange(4, dtype=np.int32),)
Point = namedtuple("Point", "x y", defaults=[7])


@agrees((0,), (1,), (27,), (97,))
def test_while_with_break_and_else(n):
    steps = 0
    while n != 1:
        if n == 0:
            break
        n = n // 2 if n % 2 == 0 else 3 * n + 1
        steps += 1
    else:
        return steps
    return -1


@agrees((0, 10, 3), (10, 0, -3), (5, 5, 1), (0, 3, 0), (2**63 - 5, 2**63 - 1, 3), (3, 0, 1))
def test_range(start, stop, step):
    last = count = 0
    for i in range(start, stop, step):
        last = i
        count += 1
    return last, count


@agrees(*ARRAYS)
def test_an_accumulator_keeps_its_type_until_it_is_added_to(a):
    whole, real = 0, 0.0
    for x in a:
        whole += x
        real += x
    return whole, real


@agrees(*ARRAYS)
def test_many_accumulators_under_conditions(a):
    s = t = u = v = w = x = y = z = 0
    for i in range(len(a)):
        for j in range(len(a)):
            e = a[i] - a[j]
            if e > 0:
                s += e
            if e > 1:
                t += e
            if e > 2:
                u += e
            if e > 3:
                v += e
            if e > 4:
                w += e
            if e > 5:
                x += e
            if e > 8:
                y += e
            if e > 9:
                z += e
    return s, t, u, v, w, x, y, z


@agrees(*ARRAYS)
def test_min_and_max_return_one_of_their_arguments(a):
    low, high = 0, 2.5
    for x in a:
        low, high = min(low, x), max(high, x)
    return low, high


@agrees(*ARRAYS)
def test_none_until_the_first_element(a):
    previous = total = None
    for i, x in enumerate(a):
        if i > 0:
            total = x - previous if total is None else total + x - previous
        previous = x
    return total


@agrees((FLOATS, 0.0), (FLOATS, 9.0))
def test_unbound(a, limit):
    for x in a:
        if x > limit:
            found = x
    return found


@agrees((1, 0), (1.0, 0.0), (np.float64(1), 0), (7, 2), (-7, 2), (2**62 + 1, 3), (-(2**63), 7))
def test_division(a, b):
    return a / b


@agrees((7, 2), (-7, 2), (7, -2), (7, 0), (np.int8(-128), np.int8(-1)), (np.int64(5), 0))
def test_floor_division(a, b):
    return a // b, a % b


@agrees((2**53 + 1, 2.0**53), (2**53, 2.0**53), (1, float("nan")), (2**63 - 1, 2.0**63))
def test_an_int_compares_exactly_with_a_float(a, b):
    return a < b, a == b, a > b, b <= a


@agrees((np.uint64(2**63 + 5),), (np.uint64(3),))
def test_constants_of_over_64_bits(x):
    return (x * 0x9E3779B97F4A7C15) & 0xFFFFFFFFFFFFFFFF, x < 2**63, x / 2**64


@agrees((FLOATS, FLOATS[::-1]), (FLOATS, EMPTY), (FLOATS[:2], FLOATS))
def test_zip_and_enumerate(a, b):
    total = 0.0
    for n, (x, y) in enumerate(zip(a, b), 1):  # noqa: B905
        total += n * x * y
    return total


@agrees((0,), (1,), (-1,), (3,))
def test_tuples(i):
    row = (1, 2.5) + (True,)  # noqa: RUF005
    a, (b, c) = row[0], row[1:]
    return row[i], a, b, c, len(row), Point(a).y, Point(y=b, x=c)


@agrees((4,), (0,))
def test_closures(n):
    count = 0

    def bump(by=1, *, scale=2):
        nonlocal count
        count += by * scale
        return count

    def adder(k):
        return lambda x: x + k

    for i in range(n):
        bump(i) if i % 2 else bump(scale=0.5)
    return count, adder(n)(3)


def _odd_pairs(n):
    for i in range(n):
        if i % 2:
            for j in range(i):
                yield i, j
    yield -1, -1


@agrees((0,), (6,))
def test_generators(n):
    total = 0
    for i, j in _odd_pairs(n):
        total = 3 * total + i - j
    for square in (k * k for k in range(n) if k != 2):
        total += square
    return total


def _fibonacci(n):
    return n if n < 2 else _fibonacci(n - 1) + _fibonacci(n - 2)


def _is_even(n):
    return True if n == 0 else _is_odd(n - 1)


def _is_odd(n):
    return 0.0 if n == 0 else _is_even(n - 1)


def _forever(n):
    return _forever(n + 1) + 1 if n >= 0 else 0


@agrees((0,), (7,), (12,))
def test_recursion(n):
    return _fibonacci(n), _is_even(n)


@agrees((0,), (-1,))
def test_endless_recursion(n):
    return _forever(n)


@agrees((FLOATS, 1, 1), (FLOATS, 9, 1), (FLOATS, 1, 0), (FLOATS, 2, -1), (FLOATS, 2, -2))
def test_try(a, i, d):
    trail = 0
    try:
        try:
            if d < 0:
                raise KeyError(d)
            x = a[i] + 1 / d
        except IndexError:
            x = -1
        except LookupError:
            if d == -2:
                raise
            x = -2
        else:
            trail += 10
        finally:
            trail += 1
            a[0] = trail
    except (ZeroDivisionError, OverflowError):
        x = None
    return x, trail


@agrees((1,), (0,), (-3,))
def test_raise(n):
    if n < 0:
        raise ValueError(f"{n} is negative")
    return n


@agrees((0,), (1,), (2,), (9,))
def test_match(n):
    match n, n % 2:
        case 0, _:
            return 10
        case (1 | 2) as k, 0:
            return k
        case _:
            return -1


_EDGES = 0, 2**61, 2**63 - 3, -(2**63)


@agrees(*[(FLOATS, first, shift) for first in _EDGES for shift in (0, -2, 1, -7, 2**62)])
def test_checks_that_leave_a_loop_still_hold(a, first, shift):
    count = first
    for i in range(len(a)):
        if a[i] > 0 and a[i + shift] > -9:
            count += 1
    return count


@agrees((FLOATS, 2), (EMPTY, 2), (EMPTY, 0), (FLOATS, 0))
def test_a_float_that_may_be_numpys_divides_by_its_own_rules(a, n):
    total = 0.0
    for x in a:
        total += x
    return total / n, total * 2.0 < 1.0
