import ctypes
import math
import sys

import cffi
import numpy as np
import pytest

import saphir
from tests.api.support import mappings

SOURCE = """
#include <stdlib.h>
double sum(double (*f)(double), int n) {
    double s = 0;
    for (int i = 0; i < n; i++) s += f(i);
    return s;
}
double square(double x) { return x * x; }
void sort(int *x, int n, int (*order)(const int *, const int *)) {
    qsort(x, n, sizeof *x, (void *)order);
}

struct big { long a[3]; };
struct small { float x; int n; };
typedef struct big wide(signed char, struct small, long, long, long, long, long, unsigned short,
                        long double, struct big, float);
long spread(wide *f) {
    struct big big = {9, 10, 11};
    return f(-1, (struct small){0.5, 2}, 3, 4, 5, 6, 7, 65535, 8.5, big, 12).a[2];
}
int narrow(signed char (*f)(void), struct small (*g)(void), long double (*h)(void)) {
    return f() + g().n + h();
}

int (*handler)(int);
void keep(int (*f)(int)) { handler = f; }
void ignore(int (*f)(int)) {}
int fire(int x) { return handler(x); }
void *saved(void) { return handler; }

#ifdef _WIN32
void *CreateThread(void *, size_t, void *, void *, unsigned, void *);
unsigned WaitForSingleObject(void *, unsigned);
void on_a_thread(void *(*f)(void *)) {
    WaitForSingleObject(CreateThread(0, 0, f ? f : (void *)handler, 0, 0, 0), -1);
}
#else
int pthread_create(unsigned long *, void *, void *(*)(void *), void *);
int pthread_join(unsigned long, void **);
void on_a_thread(void *(*f)(void *)) {
    unsigned long thread;
    if (!pthread_create(&thread, 0, f ? f : (void *)handler, 0)) pthread_join(thread, 0);
}
#endif
"""


@pytest.fixture(params=[False, True], ids=["holding the GIL", "releasing it"])
def lib(request):
    return saphir.compile_c(SOURCE, release_gil=request.param)


def test_what_passes_as_a_function_pointer(lib):
    by_cffi = cffi.FFI().cast("double (*)(double)", lib.square.address)
    for square in (lambda x: x * x, np.square, lib.square, lib.square.ctypes, by_cffi):
        assert lib.sum(square, 4) == 14
    assert lib.sum(math.sqrt, 2) == 1
    for wrong in (lib.fire, lib.fire.ctypes, ctypes.pointer(ctypes.c_int())):
        with pytest.raises(TypeError, match=r"needs a function of the type double \(double\)"):
            lib.sum(wrong, 1)
    with pytest.raises(TypeError, match="needs a callable, a function pointer or None, got int"):
        lib.sum(3, 1)


def test_a_callback_gets_pointers_and_can_call_back_in(lib):
    x = np.array([3, 1, 2], np.int32)
    lib.sort(x, 3, lambda a, b: b[0] - a[0])
    assert list(x) == [3, 2, 1]
    assert lib.sum(lambda x: lib.sum(lambda y: x, 2), 3) == 6


def test_arguments_in_registers_and_on_the_stack(lib):
    seen = []
    assert lib.spread(lambda *args: seen.extend(args) or {"a": (0, 0, 42)}) == 42
    assert seen.pop(9)["a"].tolist() == [9, 10, 11] and seen.pop(1).item() == (0.5, 2)
    assert seen == [-1, 3, 4, 5, 6, 7, 65535, 8.5, 12]
    assert lib.narrow(lambda: -100, lambda: (0, 20), lambda: 3.0) == -77


@pytest.mark.parametrize("error", [ZeroDivisionError, KeyboardInterrupt, SystemExit])
def test_an_exception_comes_back_and_ends_the_callbacks(lib, error):
    calls = []

    def fail(x):
        calls.append(x)
        if x == 2:
            raise error("at two")
        return x

    with pytest.raises(error, match="at two"):
        lib.sum(fail, 10)
    assert calls == [0, 1, 2] and lib.sum(fail, 2) == 1


def test_a_result_is_checked(lib):
    with pytest.raises(TypeError, match=r"the result of sum\(\) argument 'f' .* got NoneType"):
        lib.sum(lambda x: None, 1)


def test_code_can_keep_a_callback(lib):
    lib.keep(lambda x: 10 // x)
    for n in range(40):
        lib.ignore(lambda x, n=n: n)
    assert lib.fire(2) == 5
    with pytest.raises(ZeroDivisionError):
        lib.fire(0)
    stale = lib.saved()
    lib.handler = abs
    assert lib.fire(-3) == 3
    lib.keep(stale)
    with pytest.raises(ReferenceError, match="no longer exists"):
        lib.fire(1)


def test_exceptions_on_threads_of_the_code(monkeypatch):
    lib = saphir.compile_c(SOURCE, release_gil=True)
    with pytest.raises(ZeroDivisionError):
        lib.on_a_thread(lambda _: 1 / 0)
    lost = []
    monkeypatch.setattr(sys, "unraisablehook", lambda report: lost.append(report.exc_type))
    lib.keep(lambda _: 1 / 0)
    lib.on_a_thread(None)
    assert lost == [ZeroDivisionError]


def test_no_memory_is_writable_and_executable():
    def both():
        return {row for row in mappings() if "wx" in row[2]}

    before = both()
    lib = saphir.compile_c(SOURCE)
    assert lib.sum(lambda x: len(both() - before), 1) == 0


def test_fresh_callables_reuse_trampolines():
    lib, addresses = saphir.compile_c(SOURCE), set()
    for n in range(6000):
        lib.keep(lambda x, n=n: n)
        assert lib.fire(0) == n
        addresses.add(lib.saved().value)
    assert len(addresses) < 5000
