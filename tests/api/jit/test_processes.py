"""Interrupts, stacks, threads, forks, pickles and memory."""

import os
import pickle
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from saphir import jit
from tests.api.support import output_of, python, start_python
from tests.helpers import IS_WINDOWS, RUNNER, needs_dask_clock, needs_posix


class Stop(BaseException):
    pass


@pytest.fixture
def alarms():
    """Delivers a signal every 20 ms of CPU time. The handler lets two pass, and then raises."""
    seen = []

    def handler(number, frame):
        if frame.f_code.co_filename.endswith("states.py"):  # Not while compiling.
            seen.append(number)
            if len(seen) == 3:
                raise Stop

    previous = signal.signal(signal.SIGVTALRM, handler)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.02, 0.02)
    yield seen
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    signal.signal(signal.SIGVTALRM, previous)


def endless(a, n):
    while True:
        pass


def counted(a, n):
    x = 0.0
    for _ in range(n):
        x = x * 0.5 + 1.0
    return x


def nested(a, n):
    for _ in range(n):
        for i in range(len(a)):
            a[i] = a[i] * 0.5 + 1.0


def recursive(a, n):
    return 1 if n < 2 else (recursive(a, n // 2) + recursive(a, n // 2 - 1)) % 7


def bushy(a, n):
    if n < 2**47:
        return 1
    h = n // 2
    left = bushy(a, h) + bushy(a, h + 1) + bushy(a, h + 2) + bushy(a, h + 3)
    return (left + bushy(a, h + 4) + bushy(a, h + 5) + bushy(a, h + 6) + bushy(a, h + 7)) % 7


def stubborn(a, n):
    try:
        return recursive(a, n)
    except Exception:
        return -1


@pytest.mark.parametrize(
    ("function", "nogil"),
    [(counted, True), *[(f, False) for f in (endless, nested, recursive, bushy, stubborn)]],
)
@needs_posix
def test_a_signal_handler_runs_in_any_loop(function, nogil, alarms):
    with pytest.raises(Stop) as stop:
        jit(function, nogil=nogil)(np.ones(1000), 2**60)
    assert len(alarms) == 3
    assert function.__name__ in [entry.name for entry in stop.traceback]


def test_loops_over_memory_have_no_poll():
    assert jit(nested).ir(np.ones(9), 1).count("call @saphir.poll") >= 1
    assert "saphir.poll" not in jit(copy).ir(np.ones(9), np.ones(9))


def copy(a, b):
    for i in range(len(a)):
        a[i] = 2 * b[i]


def test_control_c():
    code = """
import signal, sys, threading, saphir
@saphir.jit
def spin(n):
    print("ready", flush=True)
    while n: pass
if sys.platform == "win32":  # There the console raises it, on a thread of its own.
    spin(0)
    threading.Timer(1, signal.raise_signal, [signal.SIGINT]).start()
spin(1)
"""
    process = start_python("-c", code)
    try:
        assert process.stdout.readline() == "ready\n"
        if not IS_WINDOWS:
            process.send_signal(signal.SIGINT)
        errors = process.communicate(timeout=60)[1]
    finally:
        process.kill()
    assert "in spin" in errors and errors.endswith("KeyboardInterrupt\n")


@jit
def depth(n):
    return 0.0 if n == 0 else depth(n - 1) * 1.0 + 1.0


def test_recursion_stops_at_the_limit_or_the_end_of_the_stack(call):
    f = jit(depth.py_func)
    assert call(f, 500) == 500
    with pytest.raises(RecursionError):
        call(f, 2 * sys.getrecursionlimit())


def test_recursion_never_overflows_a_stack():
    f, limit = jit(depth.py_func), sys.getrecursionlimit()
    assert f(1) == 1
    sys.setrecursionlimit(10**9)
    size = threading.stack_size(512 << 10)
    try:
        with ThreadPoolExecutor(1) as pool:
            assert f(10_000) == 10_000
            for run in (f, lambda n: pool.submit(f, n).result()):
                with pytest.raises(RecursionError):
                    run(10**8)
    finally:
        threading.stack_size(size)
        sys.setrecursionlimit(limit)


def ramp(n, step):
    a = np.zeros(n)
    for i in range(n):
        a[i] = i * step
    return a


@pytest.mark.parametrize("nogil", [False, True])
def test_threads_compile_and_call_at_once(nogil, translations):
    f = jit(ramp, nogil=nogil, cache=False)

    def work(k):
        step = (k, float(k))[k % 2]
        return all(f(n, step)[-1] == (n - 1) * k for n in range(1, 300))

    with ThreadPoolExecutor(6) as pool:
        assert all(pool.map(work, range(12)))
    assert len(translations) == 2


@pytest.mark.filterwarnings("ignore:.*multi-threaded.*:DeprecationWarning")
@needs_posix
def test_a_forked_child_can_call_compile_and_be_interrupted():
    f = jit(counted)
    assert f(None, 100) == 2
    child = os.fork()
    if child == 0:
        try:
            signal.signal(signal.SIGALRM, lambda *_: os._exit(int(jit(lambda: 7)())))
            signal.setitimer(signal.ITIMER_REAL, 0.05)
            f(None, 10**10)
        finally:
            os._exit(1)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7


def test_pickles():
    cloudpickle = pytest.importorskip("cloudpickle")
    assert pickle.loads(pickle.dumps(depth)) is depth
    assert pickle.loads(pickle.dumps(jit("f8(f8, i8)")(counted)))(0, 1) == 1
    k = 3
    assert pickle.loads(cloudpickle.dumps(jit(lambda x, y=1: k * x + y)))(2) == 7


def test_pickles_of_a_script(tmp_path):
    pytest.importorskip("cloudpickle")
    file = str(tmp_path / "f.pickle")
    writer = f"""
import cloudpickle, pickle, saphir
@saphir.jit
def f(n): return 1 if n < 2 else n * f(n - 1)
open({file!r}, "wb").write(cloudpickle.dumps(f))
print(pickle.loads(pickle.dumps(f))(4))
"""
    assert python(writer) == "24\n"
    reader = f"import pickle; f = pickle.load(open({file!r}, 'rb')); print(f(5), f.__qualname__)"
    assert python(reader) == "120 f\n"


POOL = """
import multiprocessing, saphir

@saphir.jit
def square(x): return x * x

if __name__ == "__main__":
    for method in {"fork", "spawn"} & set(multiprocessing.get_all_start_methods()):
        with multiprocessing.get_context(method).Pool(1) as pool:
            print(pool.map_async(square, [2, 3]).get(60))
"""


def test_multiprocessing(tmp_path):
    (tmp_path / "script.py").write_text(POOL)
    assert output_of(start_python("script.py", cwd=tmp_path)) == "[4, 9]\n" * (2 - IS_WINDOWS)


DASK = """
import dask.array, distributed, numpy as np, saphir

@saphir.jit(nogil=True)
def squares(a):
    out = np.zeros(len(a))
    for i in range(len(a)):
        out[i] = a[i] * a[i]
    return out

if __name__ == "__main__":
    options = {"n_workers": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster):
        print(dask.array.arange(100.0, chunks=10).map_blocks(squares).sum().compute())
"""


@needs_dask_clock
def test_dask(tmp_path):
    pytest.importorskip("distributed")
    (tmp_path / "script.py").write_text(DASK)
    assert output_of(start_python("script.py", cwd=tmp_path)) == "328350.0\n"


CHURN = """
import gc, resource, sys, numpy as np, saphir

@saphir.jit
def f(a, n):
    first, second = np.zeros(100 + n % 50), np.zeros(3000)
    second[0] = first[n % 7]
    return second[: a[n]], a[1:]

def churn(count):
    a = np.arange(4)
    for n in range(count):
        f(a, n % 4)
        try:
            f(a, n + 4)
        except IndexError:
            pass
    gc.collect()
    return sys.getallocatedblocks(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss

if sys.argv[2] == "python":
    sys.modules["saphir.api.jit.dispatcher"]._QUICK_SECONDS = 0
before = churn(1000)
print(*[new - old for old, new in zip(before, churn(int(sys.argv[1])))])
"""


@needs_posix
@pytest.mark.parametrize("way", ["python", "stub"])
@pytest.mark.parametrize("count", [5000, pytest.param(10**6, marks=pytest.mark.stress)])
def test_calls_that_allocate_or_raise_do_not_grow_memory(count, way):
    output = output_of(start_python("-c", CHURN, count, way))
    print("growth in Python's blocks and in resident KiB:", output)
    blocks, resident = map(int, output.split())
    assert blocks < 200 and resident < 1024


@pytest.mark.skipif(bool(RUNNER), reason="an emulator has page faults of its own")
def test_large_temporaries_are_reused():
    resource = pytest.importorskip("resource")

    def work(n):
        total = 0.0
        for i in range(n):
            total += ramp(1 << 23, 1.0)[i]
        return total

    f = jit(work)
    assert f(3) == 3
    faults = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    assert f(10) == 45
    assert resource.getrusage(resource.RUSAGE_SELF).ru_minflt - faults < 200
