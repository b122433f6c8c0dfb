"""`prange` on threads gives CPython's result, or an error at the line of the race."""

import inspect
import signal
import threading
import time

import numpy as np
import pytest

import saphir
from saphir import prange
from saphir.runtime.jit import states
from tests.frontend.python.oracle import agrees, check

RANDOM = np.random.default_rng(8)
# Sums of these are exact in any order.
FLOATS = RANDOM.integers(-99, 99, 1001) / 4
INTEGERS = RANDOM.integers(-99, 99, 1001)
MATRIX = FLOATS[:1000].reshape(40, 25).copy()


@pytest.fixture(autouse=True)
def three_threads():
    before = saphir.get_num_threads()
    saphir.set_num_threads(3)
    yield
    saphir.set_num_threads(before)


def parallel(*cases, **options):
    return agrees(*cases, parallel=True, **options)


def compiled(function):
    return saphir.jit(function, parallel=True, cache=False)


@parallel((FLOATS, 1, 1000, 1), (FLOATS, 999, -1, -7), (FLOATS, 5, 5, 1), (FLOATS, -2, 0, 1))
def test_any_range_with_private_variables(a, start, stop, step):
    out, i, last, flag = np.zeros(len(a)), None, -1, step > 0
    for i in prange(start, stop, step):
        t = a[i] * 2
        if t > 40 and flag:
            last = i
        out[i] = t + i
    return out, i, last


@parallel((FLOATS,), (FLOATS[:2],), (FLOATS[:0],), (FLOATS.astype("f4"),), (INTEGERS.astype("i1"),))
def test_sums_keep_their_types(a):
    s, t, u, count, never = 0, 0.0, 5, 0, False
    for i in prange(len(a)):
        s += a[i]
        t = a[i] + t + 1
        u -= a[i]
        if a[i] > 0:
            count += 1
        if a[i] > 120:
            never += 1
    return s, t, u, count, never


@parallel((INTEGERS,))
def test_other_reductions(a):
    low, high, top, bits, both, odd, product, z, seen = 0, -1e9, a[0], 0, -1, 0, 1, 1j, False
    for i in prange(len(a)):
        low = min(low, a[i])
        high = max(a[i], high)
        top = np.maximum(top, a[i])
        bits |= 1 << i % 40
        both &= a[i] | 5
        odd ^= int(a[i])
        product *= 2 if i % 100 == 0 else -1
        z += complex(i, -i)
        seen |= i == 700
    return low, high, top, bits, both, odd, product, z, seen


def test_python_integers_overflow_within_and_between_threads():
    @compiled
    def total(n, x):
        s = 0
        for _ in prange(n):
            s += x
        return s

    assert total(3, 1 << 61) == 3 << 61
    for n in (4, 40):
        with pytest.raises(OverflowError):
            total(n, 1 << 61)


def test_an_extreme_that_a_nan_would_reset_is_an_error():
    @compiled
    def greatest(a):
        best = 0.0
        for i in prange(len(a)):
            best = max(a[i], best)
        return best

    with pytest.raises(ValueError, match=r"write max\(best, x\)"):
        greatest(np.array([9.0, np.nan, 1.0]))


@parallel((MATRIX,), (MATRIX.T,))
def test_whole_arrays_reduce(a):
    total, scale = np.ones(a.shape[1]), np.ones((2, 2))
    alias = total
    for i in prange(len(a)):
        total += a[i] * total.size
        scale *= -2
    return alias, scale


@parallel((MATRIX,))
def test_nests_closures_and_handlers(a):
    out, s = np.zeros_like(a), 0.0
    for _ in range(2):
        for i in prange(a.shape[0]):
            for j in prange(a.shape[1]):
                s += a[i, j]
                try:
                    out[i, j] += a[i, j + 1]
                except IndexError:
                    out[i, j] += sum(a[i, k] for k in range(j))
    return out, s


def _fibonacci(n):
    return n if n < 2 else _fibonacci(n - 1) + _fibonacci(n - 2)


@parallel((20000,))
def test_threads_allocate_and_share_what_the_caller_allocated(n):
    shared, out, listed = np.ones(5), np.zeros(n), [0] * n
    for i in prange(n):
        either = shared if i % 3 else np.arange(4.0) * i
        own = [either, shared]
        own.append(either)
        out[i] = own[2].sum()
        listed[i] = _fibonacci(i % 5)
    return out, shared, listed


def test_the_lowest_failure_arrives_and_nothing_leaks():
    @compiled
    def pick(a, index):
        for i in prange(len(index)):
            scratch = np.ones(3)
            while index[i] == 77:  # CPython never comes here.
                scratch += 1
            if index[i] == 55:
                raise KeyError(i, 2.5, i + 1)
            a[i] = scratch[index[i]]

    index = np.zeros(900, int)
    index[[450, 500, 600]] = 9, 8, 77
    with pytest.raises(IndexError, match="index 9 ") as caught:
        pick(np.zeros(900), index)
    assert "a[i] = scratch" in str(caught.traceback[-1].statement)
    index[310] = 55
    with pytest.raises(KeyError, match=r"310, 2\.5, 311"):
        pick(np.zeros(900), index)
    members = [member for state in states._states.values() for member in state.team]
    assert len(members) >= 3
    assert all(m.live.next == m.ring and not m.error_type for m in members)


@parallel((FLOATS,))
def test_a_loop_inside_try_runs_in_order(a):
    s = 0.0
    try:
        for i in prange(2000):
            s += a[i]
    except IndexError:
        return s
    return None


@pytest.mark.parametrize("stuck", [0, 2])
def test_an_interrupt_stops_every_thread(stuck):
    @compiled
    def spin(a, stuck):
        for i in prange(3):
            while i >= stuck and a[i] >= 0:
                a[i] += 1

    spin(np.zeros(3), 3)
    timer = threading.Timer(0.05, signal.raise_signal, [signal.SIGINT])
    start = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        spin(np.zeros(3), stuck)
    assert time.monotonic() - start < 5


def test_workers_call_into_python(capsys):
    def products(a, out):
        for i in prange(len(a)):
            print(i, end="")
            out[i] = np.linalg.inv(a[i] @ a[i])

    stack = np.stack([np.eye(50) * 2**n for n in range(4)])
    function = check(products, (stack, stack * 0), parallel=True)
    assert sorted(capsys.readouterr().out) == sorted("0123" * 2)
    stack[3] = 0
    with pytest.raises(np.linalg.LinAlgError):
        function(stack, stack * 0)


def test_the_number_of_threads_decides_how_a_sum_is_grouped():
    @compiled
    def total(a, threads):
        saphir.set_num_threads(threads)
        s = 0.0
        for i in prange(len(a)):
            s += a[i]
        return s, saphir.get_num_threads()

    a = np.array([1.0, 0.0, 1e100, -1e100])
    assert total(a, 2) == (1.0, 2)
    assert total(a, 4) == (0.0, 4)
    assert saphir.get_num_threads() == 4
    for function in (saphir.set_num_threads, lambda count: total(a, count)):
        with pytest.raises(ValueError, match="from 1 to"):
            function(0)


def test_each_thread_vectorizes():
    @compiled
    def kernel(a, b):
        s = 0.0
        for i in prange(1, len(a)):
            a[i] = 2 * b[i] + b[i - 1]
        for i in prange(len(a)):
            s += a[i] * b[i]
        return s

    first = kernel.py_func.__code__.co_firstlineno
    remarks = kernel.remarks(FLOATS.copy(), FLOATS)
    assert {r.line - first for r in remarks if "loop vectorized" in r.message} == {3, 5}


@parallel((MATRIX,))
def test_what_only_resembles_a_race(a):
    flags, out = np.zeros(2), np.zeros(80)
    for i in prange(40):
        if i == 3:
            flags[0] += 1
        if a[i, 0] > 20:
            flags[1] = 1
        a[i, 1] = a[i - 1, 0]
        out[i] = out[i + 40] + 1
        for j in range(3, 25):
            a[i, j] += a[i, j - 1]
    for i in prange(1, 40):
        out[2 * i] = out[2 * i - 1]
    return flags, out


def carried(a):
    previous = 0.0
    for i in prange(len(a)):
        a[i], previous = previous, a[i]  # carries


def running_total(a):
    s = 0.0
    for i in prange(len(a)):
        s += a[i]
        a[i] = s  # carries


def compared(a):
    best = 0.0
    for i in prange(len(a)):
        if a[i] > best:  # carries
            best = a[i]
    return best


def two_operators(a):
    s = 0.0
    for i in prange(len(a)):
        s = s * 2 + a[i]  # one kind of operator
    return s


def one_element(a):
    for i in prange(len(a)):
        a[0] = i  # does not depend


def counted(a):
    for i in prange(len(a)):
        if a[i] > 0:
            a[0] += 1  # does not depend


def one_row(a):
    out = np.zeros(4)
    for i in prange(len(a)):
        for j in range(4):
            out[j] += a[i]  # does not depend


def shifted(a):
    for i in prange(1, len(a)):
        a[i] = a[i - 1]  # another reads


def appended(a):
    found = []
    for i in prange(len(a)):
        found.append(i)  # this list


def broken(a):
    for i in prange(len(a)):
        if a[i]:
            break  # left early
    a[0] = 1


def returned(a):
    for i in prange(len(a)):
        if a[i]:
            return i  # left early
    return -1


RACES = [carried, running_total, compared, two_operators, one_element, counted, one_row, shifted]


@pytest.mark.parametrize("function", [*RACES, appended, broken, returned], ids=lambda f: f.__name__)
def test_a_provable_race_is_an_error_at_its_line(function):
    lines, first = inspect.getsourcelines(function)
    offset, words = next((n, own.split("# ")[1]) for n, own in enumerate(lines) if "# " in own)
    with pytest.raises(saphir.CompileError, match=words.strip()) as caught:
        compiled(function)(FLOATS.copy())
    assert f":{first + offset}:" in str(caught.value)


@parallel(({n * 7: n / 2 for n in range(500)},), ({1: 0.5},))
def test_threads_look_in_shared_dicts_and_sets(table):
    emptied, found, total = {1, 2}, 0, 0.0
    emptied.clear()
    for i in prange(3000):
        found += (i in table) + (i in emptied)
        total += table.get(i, 1.0)
    return found, total


@parallel((np.full(9, 200, np.uint8), 0), (np.full(9, 200, np.uint8), 8))
def test_a_narrow_sum_wraps_until_the_iteration_that_widens_it(a, turn):
    total = 0
    for i in prange(len(a)):
        for _ in range(2):
            total += 0.5 if i == turn else a[i]
    return total
