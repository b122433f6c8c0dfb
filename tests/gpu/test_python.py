"""`device="cuda"` and `saphir.kernel`, from the decorator to the driver."""

import gc
import inspect
import math
import os
import pickle
import subprocess
import sys

import numpy as np
import pytest

import saphir
from benchmarks import gpu as benchmark
from saphir import gpu, prange
from saphir.runtime.cuda.calls import clean_reports
from tests.frontend.python.oracle import check
from tests.gpu import stand_in
from tests.gpu.devices import check_texts, open_stand_in, run_hsail_instead

RANDOM = np.random.default_rng(8)
# Sums of these are exact in any order.
FLOATS = RANDOM.integers(-99, 99, 150) / 4
INTEGERS = RANDOM.integers(-99, 99, 150)
MATRIX = FLOATS.reshape(10, 15).copy()
LANGUAGES = ["ptx", pytest.param("hsail", marks=pytest.mark.stress)]
WEIGHTS = np.array([0.25, 0.5, 0.25])


@pytest.fixture(autouse=True)
def driver():
    """The stand-in, or None on real hardware. No test may leave memory allocated."""
    own = open_stand_in()
    before = own and set(own.allocations)
    yield own
    if own and set(own.allocations) - before - {report.address for report in clean_reports}:
        gc.collect()
        assert set(own.allocations) - before <= {report.address for report in clean_reports}


def on_device(*cases, **options):
    def make(function):
        @pytest.mark.parametrize("language", LANGUAGES)
        def test(language, tmp_path, monkeypatch):
            if language == "hsail":
                run_hsail_instead(monkeypatch)
            check_texts(check(function, *cases, device="cuda", **options), tmp_path)

        return test

    return make


def compiled(function):
    return saphir.jit(function, device="cuda", cache=False)


@on_device(
    (2.0, FLOATS, FLOATS[::-1]), (2.0, FLOATS[:0], FLOATS[:0]), (3.0, FLOATS[:7], FLOATS[:14:2])
)
def test_a_loop_writes_its_argument(a, x, y):
    for i in prange(len(x)):
        y[i] += a * x[i]
    return y[1:]


@on_device((MATRIX, True), (MATRIX[:2], False))
def test_nests_collapse_and_the_host_steps_through_time(a, flag):
    b = a.copy()
    for step in range(2):
        for i in prange(1, a.shape[0] - 1):
            for j in prange(a.shape[1] - 2, 0, -1):
                t = 0.0
                for k in range(3):
                    t += WEIGHTS[k] * a[i + k - 1, j]
                b[i, j] = t if flag else -t
        a, b = b, a
        a[0, 0] += step
    return a, b[0, 0]


@on_device((MATRIX,))
def test_a_triangle_does_not_collapse(a):
    for i in prange(len(a)):
        for j in prange(i):
            a[i, j] = math.floor(math.sqrt(i * j))


@on_device((FLOATS,), (FLOATS.astype("f4")[:3],), (INTEGERS.astype("i1"),))
def test_reductions_keep_their_types(a):
    s, t, count, never, low, high, bits, product = 0, 0.5, 0, 0, 0, a[0], 0, 1
    for i in prange(len(a)):
        s += a[i]
        t -= a[i]
        if a[i] > 0:
            count += i - (1 << 40)
        if a[i] > 120:
            never += a[i]
        low = min(low, a[i])
        high = max(high, a[i])
        bits |= 1 << i % 40
        product *= 2 if i % 10 == 0 else -1
    return s, t, count, never, low, high, bits, product


def test_python_integers_overflow():
    @compiled
    def total(n, x, y):
        s, p = 0, 1
        for _ in prange(n):
            s += x
            p *= y
        return s, p

    assert total(3, -(1 << 61), 1 << 20) == (-3 << 61, 1 << 60)
    for x, y in (1 << 61, 1), (0, 1 << 20):
        with pytest.raises(OverflowError):
            total(4, x, y)


@on_device((MATRIX, FLOATS[:15]), (MATRIX.T, np.array([np.nan, *FLOATS[:9]])), (MATRIX, FLOATS))
def test_array_expressions(a, v):
    b = np.where(a > 0, a * v, 1.0) + np.zeros(a.shape)
    a[1:] += a[:-1]
    return b, b.sum(), a.sum(axis=0), (a * v).max(), a @ v, (a > 0).any(), a.T


@on_device((FLOATS[:48].reshape(2, 3, 2, 4), FLOATS[:4]), rtol=1e-14)
def test_four_axes_and_math(a, v):
    return np.exp(a / 9) * np.sin(v)


@on_device((np.abs(INTEGERS) % 7,))
def test_atomics_in_a_loop(keys):
    counts, sums = np.zeros(7, np.int32), np.zeros((7, 2))
    ends = np.zeros(2, np.int64)
    for i in prange(len(keys)):
        gpu.atomic_add(counts, keys[i], 1)
        gpu.atomic_add(sums, (keys[i], -1), i)
        gpu.atomic_max(ends, 0, i)
        gpu.atomic_min(ends, 1, -i)
    next_place, places = np.zeros(1, int), np.zeros(len(keys))
    for _ in prange(len(keys)):
        places[gpu.atomic_add(next_place, 0, 1)] = 1
    return counts, sums, ends, places


def test_fast_math_fuses_products_and_sums():
    def polynomial(x):
        return (x * x - 1) * 3 + (x - x * 1.25 * x)

    assert "fma" in check(polynomial, (FLOATS,), device="cuda", fastmath=True).ptx()
    assert "fma" not in compiled(polynomial).ptx(FLOATS)


def test_the_host_makes_the_checks_unless_one_might_fail():
    def shifted(a, out, n, by):
        for i in prange(n):
            for j in prange(5):
                out[i, j] = a[i * by + j]

    out = np.zeros((10, 5))
    cases = [(FLOATS, out, 10, by) for by in (3, -3, 16, 17, -17, 1 << 62)]
    for case in cases[3:]:  # Iterations after the one that fails may have run.
        with pytest.raises(IndexError):
            compiled(shifted)(*case)
    text = check(shifted, *cases[:3], (FLOATS, out, 0, 1), device="cuda").ptx()
    checked, proved = text.split(".entry")[1:]
    assert "atom" in checked and "atom" not in proved


def test_overlapping_arguments_share_memory():
    @compiled
    def fill_then_read(a, b):
        a[:] = 1.0
        return b.sum()

    whole = np.zeros(9)
    assert fill_then_read(whole[:6:2], whole[2:]) == 2
    assert list(whole) == [1, 0, 1, 0, 1, 0, 0, 0, 0]


def test_the_lowest_failure_arrives_with_its_line():
    @compiled
    def pick(a, index):
        s = 0.0
        for i in prange(len(index)):
            if index[i] == 555:
                raise KeyError(i, 2.5, np.float32(i + 1))
            s += a[index[i]]
        return s

    index = np.zeros(700, int)
    index[[130, 131, 600, 699]] = 151, 152, 153, -151
    with pytest.raises(IndexError, match=r"index 151 is out of bounds .* size 150") as caught:
        pick(FLOATS, index)
    assert "s += a[index[i]]" in str(caught.traceback[-1].statement)
    assert not any(entry.name == "run" for entry in caught.traceback)
    index[70] = 555
    with pytest.raises(KeyError, match=r"70, 2\.5, np.float32\(71"):
        pick(FLOATS, index)
    assert pick(FLOATS, index[:70]) == 70 * FLOATS[0]


class ByInterface:
    def __init__(self, array, **changes):
        self.array = array
        self.__cuda_array_interface__ = array.__cuda_array_interface__ | changes


class ByDlpack:
    def __init__(self, array):
        self.array, self.streams = array, []
        self.__dlpack_device__ = array.__dlpack_device__

    def __dlpack__(self, *, stream, max_version=None):
        self.streams.append(stream)
        return self.array.__dlpack__(stream=stream, max_version=max_version)


class ByOldDlpack(ByDlpack):
    def __dlpack__(self, stream):
        return super().__dlpack__(stream=stream)


@compiled
def doubled(a):
    a *= 2
    return a, a[1:, ::2], a + 1


@pytest.mark.parametrize("wrap", [lambda array: array, ByInterface, ByDlpack, ByOldDlpack])
def test_device_arrays_are_not_copied(wrap, driver):
    array = gpu.to_device(MATRIX)
    given = wrap(array)
    if driver:
        driver.calls.clear()
    same, view, new = doubled(given)
    if driver:
        assert not driver.calls["bytes in"] and driver.calls["bytes out"] < MATRIX.nbytes
    assert same is given and getattr(given, "streams", [1]) == [1]
    np.testing.assert_array_equal(array.to_numpy(), MATRIX * 2)
    del array, given, same
    np.testing.assert_array_equal(view.to_numpy(), MATRIX[1:, ::2] * 2)
    np.testing.assert_array_equal(doubled(ByDlpack(new))[2].to_numpy(), MATRIX * 4 + 3)


def test_what_an_interface_says_is_obeyed(driver):
    array = gpu.to_device(MATRIX)
    address = array.__cuda_array_interface__["data"][0]
    doubled(ByInterface(array, stream=2))
    assert not driver or driver.calls["waits for stream 2"]
    with pytest.raises(ValueError, match="read-only"):
        doubled(ByInterface(array, data=(address, True)))
    with pytest.raises(ValueError, match="not on the first CUDA GPU"):
        doubled(ByInterface(array, data=(MATRIX.ctypes.data, False)))
    with pytest.raises(TypeError, match="mask"):
        doubled(ByInterface(array, mask=array))
    with pytest.raises(TypeError, match="not in lists"):
        compiled(lambda arrays: arrays[0][0])([FLOATS])


TILE = 4


@saphir.kernel
def tiled_product(a, b, c):
    left = gpu.group_array((TILE, TILE), np.float32)
    right = gpu.group_array((TILE, TILE), np.float32)
    x, y = gpu.thread_index(0), gpu.thread_index(1)
    column, row = gpu.grid_index(0), gpu.grid_index(1)
    total = np.float32(0)
    for start in range(0, a.shape[1], TILE):
        left[y, x] = a[row, start + x] if row < a.shape[0] and start + x < a.shape[1] else 0
        right[y, x] = b[start + y, column] if start + y < len(b) and column < b.shape[1] else 0
        gpu.barrier()
        for k in range(TILE):
            total += left[y, k] * right[k, x]
        gpu.barrier()
    if row < c.shape[0] and column < c.shape[1]:
        c[row, column] = total


def test_a_tiled_product(tmp_path):
    a, b = FLOATS[:70].astype("f4").reshape(7, 10), FLOATS[:50].astype("f4").reshape(10, 5)
    c = np.zeros((7, 5), "f4")
    tiled_product[(2, 2), (TILE, TILE)](a, b, c)
    np.testing.assert_array_equal(c, a @ b)
    check_texts(tiled_product, tmp_path)
    assert "ld.shared" in tiled_product.ptx() and "ld.global.nc" in tiled_product.ptx()
    assert tiled_product.ptx().count("mul.rn.f32") == TILE
    assert "barrier" in tiled_product.hsail()
    # Threads leave while others wait at a barrier.
    with pytest.raises(IndexError, match="index 4 is out of bounds for axis 1 with size 4"):
        tiled_product[1, (TILE + 1, TILE)](a, b, c)
    assert pickle.loads(pickle.dumps(tiled_product)) is tiled_product


def test_indices_and_exchanges(tmp_path):
    @saphir.kernel(cache=False)
    def survey(out, winners):
        out[gpu.grid_index(2), gpu.grid_index(1), gpu.grid_index()] = (
            gpu.thread_index(2)
            + 10 * gpu.group_index(1)
            + 100 * gpu.group_size(1)
            + 1000 * gpu.group_count(1)
            + 10000 * gpu.grid_size(0)
        )
        if gpu.atomic_compare_exchange(winners, 0, 0, 7) == 0:
            gpu.atomic_add(winners, 1, 1)
        if gpu.atomic_exchange(winners, 2, 5) == 0:
            gpu.atomic_add(winners, 3, 1)

    out, winners = np.zeros((2, 6, 4), int), np.zeros(4, "u4")
    survey[(1, 2), (4, 3, 2)](out, winners)
    z, y, _ = np.indices(out.shape)
    np.testing.assert_array_equal(out, z + 10 * (y // 3) + 42300)
    assert list(winners) == [7, 1, 5, 1]
    check_texts(survey, tmp_path)
    for grid in (1, 0), (1, (32, 33)), (-1, 1), (1, (1, 1, 1, 1)):
        with pytest.raises(ValueError, match="group"):
            survey[grid]
    with pytest.raises(TypeError, match=r"survey\[groups, group_size\]"):
        survey(out, winners)


def test_kernels_come_from_the_cache(tmp_path, monkeypatch):
    def negated(a):
        return -a

    monkeypatch.setenv("SAPHIR_CACHE_DIR", str(tmp_path))
    saphir.jit(negated, device="cuda")(FLOATS)
    monkeypatch.setattr("saphir.api.jit.build.build", None)
    np.testing.assert_array_equal(saphir.jit(negated, device="cuda")(FLOATS), -FLOATS)


def test_without_a_device_the_error_says_what_is_missing():
    program = "import numpy, saphir; saphir.jit(lambda a: -a, device='cuda')(numpy.ones(3))"
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    done = subprocess.run(
        [sys.executable, "-c", program], env=environment, capture_output=True, text=True
    )
    assert "RuntimeError" in done.stderr and "NVIDIA's driver" in done.stderr


def allocates(a):
    for i in prange(len(a)):
        a[i] = np.zeros(3)[0]  # cannot allocate


def prints(a):
    for i in prange(len(a)):
        print(a[i])  # cannot call print


def reads_a_list(a):
    numbers = [1, 2]
    for i in prange(len(a)):
        a[i] = numbers[i % 2]  # cannot read a list


def accumulates(a):
    return np.cumsum(a)  # no version for a device


def solves(a):
    return np.median(a)  # runs on the host


def _factorial(n):
    return n * _factorial(n - 1) if n else 1


def recurses(a):
    for i in prange(len(a)):
        a[i] = _factorial(i)  # recursion


def reduces_an_array(a):
    total = np.zeros(3)
    for i in prange(len(a)):  # whole array
        total += a[i]


def races_within_a_nest(a):
    for i in prange(len(a)):
        for j in prange(5):
            a[i] += j  # race


def has_no_group(a):
    gpu.barrier()  # saphir.kernel


def launches(a):
    tiled_product(a, a, a)  # cannot be called from here


def wraps_then_widens(a):
    total = 0
    for i in prange(len(a)):  # wraps around until
        total += 0.5 if a[i] > 0 else np.uint8(200)
    return total


REFUSED = [allocates, prints, reads_a_list, accumulates, solves, reduces_an_array]
REFUSED += [races_within_a_nest, has_no_group, launches, wraps_then_widens]


@pytest.mark.parametrize("function", REFUSED, ids=lambda function: function.__name__)
def test_what_a_device_cannot_do_is_an_error_at_its_line(function):
    lines, first = inspect.getsourcelines(function)
    offset, words = next((n, own.split("# ")[1]) for n, own in enumerate(lines) if "# " in own)
    with pytest.raises(saphir.CompileError, match=words.strip()) as caught:
        compiled(function)(FLOATS.copy())
    assert f":{first + offset}:" in str(caught.value)


def test_recursion_is_refused():
    with pytest.raises(saphir.CompileError, match="recursion"):
        compiled(recurses)(FLOATS.copy())


@pytest.mark.stress
@pytest.mark.parametrize("case", benchmark.CASES, ids=lambda case: case.name)
def test_the_benchmark_checks_and_times_each_kernel(case, monkeypatch):
    monkeypatch.setattr(stand_in, "LARGEST_GROUP", 256)
    seconds = benchmark.time_ours(case, case.tiny, 1)
    table = benchmark.time_table([(case, seconds / 4, seconds, seconds / 2)])
    assert "| 0.50 |" in table and (f"{case.passes * 25}%" in table or not case.passes)
