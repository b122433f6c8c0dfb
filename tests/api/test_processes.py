"""Lifetimes, threads, forks and crowds. `make test-stress` runs the last two at full size."""

import gc
import os
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import saphir
from tests.api.support import is_executable, output_of, python, start_python
from tests.helpers import IS_WINDOWS, RUNNER, needs_linux, needs_posix

SOURCE = "int n[1]; int *at(void) { return n; } int f(int (*g)(void)) { return g ? g() : ++*n; }"


@pytest.mark.parametrize("keep", ["lib", "lib.f", "lib.f.ctypes", "lib.n", "lib.at()"])
def test_memory_goes_with_the_last_reference(keep):
    lib = saphir.compile_c(SOURCE)
    gc.disable()
    try:
        assert lib.f(lambda: 2) == 2
        address, kept = lib.f.address, eval(keep, {"lib": lib})
        del lib
        assert is_executable(address)
        del kept
        assert not is_executable(address)
    finally:
        gc.enable()


def test_a_pickle_is_source_and_keeps_sharing():
    lib = saphir.compile_c(SOURCE)
    lib.f(None)
    data = pickle.dumps((lib, lib.f))
    twin, f = pickle.loads(data)
    assert SOURCE.encode() in data and (f(None), f(None), twin.n[0], lib.n[0]) == (1, 2, 2, 1)


def test_threads():
    def work(n):
        lib = saphir.compile_c(
            f"int f(int (*g)(void)) {{ return g() + {n % 6}; }}", release_gil=True
        )
        return {lib.f(lambda: n) for _ in range(100)}

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(12))) == [{n + n % 6} for n in range(12)]


@needs_posix
def test_fork_while_another_thread_compiles(cache):
    code = """if True:
        import gc, os, sys, threading, time
        from saphir import compile_c
        made = []
        thread = threading.Thread(target=lambda: made.append(compile_c("int x = 1;")))
        thread.start()
        while "saphir.api.build" not in sys.modules:
            time.sleep(0.001)
        if os.fork() == 0:
            os._exit(compile_c("int f(void) { return 7; }").f() * gc.isenabled())
        thread.join()
        print(os.waitstatus_to_exitcode(os.wait()[1]), made[0].x)"""
    assert python(code) == "7 1\n"


def test_multiprocessing_and_joblib():
    code = """if True:
        import joblib, multiprocessing, saphir
        f = saphir.compile_c("int f(int x) { return x * x; }").f
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            print(pool.map(f, [2, 3]), joblib.Parallel(2)(joblib.delayed(f)(n) for n in [4, 5]))"""
    assert python(code) == "[4, 9] [16, 25]\n"


@needs_linux
def test_perf_can_name_functions():
    code = f"import os, saphir; print(os.getpid(), saphir.compile_c({SOURCE!r}).f.address)"
    pid, address = python(code, SAPHIR_PERF="1").split()
    path = Path(f"/tmp/perf-{pid}.map")
    starts = {line.split()[2]: line.split()[0] for line in path.read_text().splitlines()}
    path.unlink()
    assert int(starts["saphir::f"], 16) == int(address)


# A victim writes half of an entry, and is killed before it can do more.
WRITER = """
import io, os, random, sys, saphir
from saphir.driver import cache
seed, count, is_victim = map(int, sys.argv[1:])

class Fatal(io.FileIO):
    def write(self, data):
        super().write(data[: len(data) // 2])
        os.kill(os.getpid(), 9)

numbers = random.Random(seed).choices(range(count), k=count)
for step, n in enumerate([*numbers, count + seed]):
    if is_victim and step == count // 2:
        cache.open = lambda name, mode, **options: (
            Fatal(name, "x", **options) if mode == "xb" else open(name, mode, **options)
        )
    assert saphir.compile_c(f"int f(int x) {{ return x * {n} + 1; }}").f(3) == 3 * n + 1
"""


@pytest.mark.parametrize(
    ("rounds", "count"), [(1, 4), pytest.param(3, 400, marks=pytest.mark.stress)]
)
def test_eight_processes_share_a_cache_while_some_are_killed(cache, rounds, count):
    for first in range(0, 8 * rounds, 8):
        crowd = [
            start_python("-c", WRITER, first + n, count, int(n < 3), SAPHIR_CACHE_MB="1")
            for n in range(8)
        ]
        for victim in crowd[:3]:
            assert victim.communicate() == ("", "") and victim.returncode == (
                9 if IS_WINDOWS else -9
            )
        for survivor in crowd[3:]:
            output_of(survivor)
    assert any(name.endswith(".saphir") for name in os.listdir(cache))
    for n in range(count):
        assert saphir.compile_c(f"int f(int x) {{ return x * {n} + 1; }}").f(3) == 3 * n + 1


CHURN = """
import array, gc, sys, saphir

def churn(numbers):
    for n in numbers:
        source = f"struct s{n} {{ int a; }} s; int f(int *x) {{ return *x + s.a + {n}; }}"
        assert saphir.compile_c(source).f(array.array("i", [1])) == n + 1
    gc.collect()
    saphir.compile_c("", cache=False)
    gc.collect()
    resident = int(open("/proc/self/statm").read().split()[1]) * 4096
    spans = [line.split()[0].split("-") for line in open("/proc/self/maps")]
    mapped = sum(int(end, 16) - int(start, 16) for start, end in spans)
    return sys.getallocatedblocks(), len(spans), mapped, resident

count = int(sys.argv[1])
before, after = churn(range(300, 300 + count // 5)), churn(range(10_000, 10_000 + count))
print(*[b - a for a, b in zip(before, after)])
"""


@needs_linux
@pytest.mark.parametrize("count", [150, pytest.param(5000, marks=pytest.mark.stress)])
def test_dropped_libraries_do_not_grow_memory(cache, count):
    output = output_of(start_python("-c", CHURN, count, SAPHIR_VERIFY="0"))
    print("growth in Python's blocks, mappings, mapped and resident bytes:", output)
    blocks, mappings, mapped, resident = map(int, output.split())
    assert blocks < 500 and mappings < 10 and mapped < 2 << 20
    if not RUNNER:  # An emulator's translations of the dropped code stay resident.
        assert resident < 2 << 20
