"""Numbers and pointers as arguments and results. Checks are repeated after a good call, because a
stub then takes a shorter way."""

import array
import ctypes
import inspect
import math
import mmap
import random
import sys
import threading

import cffi
import numpy as np
import pytest

import saphir
from tests.helpers import CHAR_IS_SIGNED, IS_WINDOWS

INTEGERS = {
    "signed char": (-128, 127),
    "char": (-128, 127) if CHAR_IS_SIGNED else (0, 255),
    "unsigned char": (0, 255),
    "short": (-(2**15), 2**15 - 1),
    "unsigned short": (0, 2**16 - 1),
    "int": (-(2**31), 2**31 - 1),
    "unsigned": (0, 2**32 - 1),
    "long": (np.iinfo("l").min, np.iinfo("l").max),
    "unsigned long long": (0, 2**64 - 1),
    "_Bool": (0, 1),
}

SOURCE = """
#include <stdlib.h>
#include <string.h>

/* Multiply in place.
   It takes any factor. */
void scale(double *x, int n, double k) { for (int i = 0; i < n; i++) x[i] *= k; }
double sum(const double *x, int n) { double s = 0; while (n--) s += x[n]; return s; }
size_t length(const char *text) { return text ? strlen(text) : 99; }
void fill(void *to, int byte, size_t n) { memset(to, byte, n); }
int first(const int *x) { return *x; }
double corner(const double rows[][3]) { return rows[1][2]; }
double last(int n, int m, const double a[n][m]) { return a[n - 1][m - 1]; }
float half(float x) { return x / 2; }
long double twice(long double x) { return 2 * x; }
const char *word(int has) { return has ? "yes" : NULL; }
double *second(double *x) { return x + 1; }
void *make(void) { int *p = malloc(sizeof *p); *p = 7; return p; }
int take(void *p) { int n = *(int *)p; free(p); return n; }
void point(const char **to) { *to = "there"; }
int keywords(int lambda, int in) { return lambda - in; }
int count(int n, ...) { return n; }
int old(c, f) char c; float f; { return c + f; }
struct empty {};
int odd(struct empty e) { return 1; }
static int hidden(void) { return 1; }
"""


@pytest.fixture(scope="module")
def lib():
    echoes = [f"{type} echo{n}({type} x) {{ return x; }}\n" for n, type in enumerate(INTEGERS)]
    return saphir.compile_c(SOURCE + "".join(echoes))


@pytest.mark.parametrize(("n", "type"), list(enumerate(INTEGERS)))
def test_integers_are_range_checked(lib, n, type):
    echo, (low, high) = lib[f"echo{n}"], INTEGERS[type]
    for value in (low, high, 0, 1, max(low, -1)):
        assert echo(value) == echo(x=value) == value
    assert echo(np.uint8(1)) == echo(True) == echo(np.True_) == 1
    for value in (low - 1, high + 1, 2**64, -(2**64)):
        with pytest.raises(OverflowError, match=f"'x' .* from {low} to {high}, got {value}$"):
            echo(value)
    with pytest.raises(OverflowError, match="got one of 100001 bits"):
        echo(1 << 100_000)
    for value in (1.0, "1", None, np.float32(1)):
        with pytest.raises(TypeError, match="needs an integer, got"):
            echo(value)


def test_floats(lib):
    assert (lib.half(3), lib.half(np.float32(-1)), lib.half(x=-1.0)) == (1.5, -0.5, -0.5)
    assert lib.half(0.2) == np.float32(0.1)
    assert lib.twice(0.1) == 0.2
    assert math.isnan(lib.half(math.nan))
    for value in ("1", b"1", None, 1j):
        with pytest.raises(TypeError, match=r"half\(\) argument 'x' \(float\) needs a real number"):
            lib.half(value)
    with pytest.raises(OverflowError, match="'x'"):
        lib.half(10**400)


def test_random_signatures_deliver_each_argument():
    generator = random.Random(5)
    types = [*INTEGERS, "float", "double", "long double"]
    signatures = [generator.choices(types, k=generator.randrange(1, 20)) for _ in range(12)]
    source = ""
    for n, signature in enumerate(signatures):
        params = "".join(f", {type} a{i}" for i, type in enumerate(signature))
        body = "".join(f"out[{i}] = a{i};" for i in range(len(signature)))
        source += f"void f{n}(long double *out{params}) {{ {body} }}\n"
    lib = saphir.compile_c(source)
    for n, signature in enumerate(signatures * 2):
        values = [generator.randint(*INTEGERS.get(type, (-999, 999))) for type in signature]
        out = np.zeros(len(values), np.longdouble)
        lib[f"f{n % len(signatures)}"](out, *values)
        assert list(out) == [np.longdouble(value) for value in values]


def test_every_kind_of_buffer(lib):
    class Subclass(np.ndarray):
        pass

    ffi = cffi.FFI()
    makers = [
        lambda: np.array([1.0, 2.0]),
        lambda: np.array([1.0, 2.0]).view(Subclass),
        lambda: array.array("d", [1, 2]),
        lambda: memoryview(bytearray(array.array("d", [1, 2]))).cast("d"),
        lambda: (ctypes.c_double * 2)(1, 2),
        lambda: ctypes.cast((ctypes.c_double * 2)(1, 2), ctypes.POINTER(ctypes.c_double)),
        lambda: ffi.new("double[]", [1, 2]),
    ]
    for make in makers:
        for _ in range(2):
            x = make()
            assert lib.scale(x, 2, 10) is None
            assert (x[0], x[1], lib.sum(x, 2)) == (10, 20, 30)
    one = ctypes.c_double(3)
    lib.scale(ctypes.byref(one), 1, 2)
    lib.scale(ctypes.c_void_p(ctypes.addressof(one)), 1, 2)
    assert lib.sum(one, 1) == 12
    assert lib.sum(np.ones((2, 3)), 6) == 6
    assert lib.sum(array.array("d"), 0) == lib.sum(np.empty(0), 0) == lib.sum(None, 0) == 0


def read_only():
    x = np.ones(4)
    x.flags.writeable = False
    return x


REFUSALS = [
    (np.ones(4, np.float32), TypeError, "items of float64, got ndarray of float32"),
    (np.ones(4, np.int64), TypeError, "items of float64, got ndarray of int64"),
    (np.ones(4, ">f8"), TypeError, "items of float64, got ndarray of >f8"),
    (np.ones(4, complex), TypeError, "items of float64, got ndarray of complex128"),
    (np.ones(4, object), TypeError, "plain data, got ndarray of Python objects"),
    (np.zeros(4, "M8[s]"), TypeError, "a buffer of float64, .* got ndarray of datetime64"),
    (array.array("f", [1]), TypeError, "items of float64, got array of float32"),
    (bytearray(32), TypeError, "items of float64, got bytearray of uint8"),
    ((ctypes.c_int * 2)(), TypeError, r"items of float64, got .* of int32\[2\]"),
    ((ctypes.c_double.__ctype_be__ * 2)(), TypeError, "items of float64, got .*c_double_be"),
    (ctypes.pointer(ctypes.c_float()), TypeError, "items of float64, got .* of float32"),
    (cffi.FFI().new("long long[2]"), TypeError, "items of float64, got .* of int64"),
    ([1.0], TypeError, "a buffer of float64, a pointer or None, got list"),
    (4096, TypeError, "a buffer of float64, a pointer or None, got int"),
    (np.ones(8)[::2], ValueError, r"a C-contiguous buffer, got the strides \(16,\)"),
    (np.ones((2, 2), order="F"), ValueError, "a C-contiguous buffer"),
    (memoryview(array.array("d", [1] * 4))[::2], ValueError, "a C-contiguous buffer"),
    (read_only(), ValueError, "a writable buffer, got read-only ndarray"),
    (memoryview(bytes(8)).cast("d"), ValueError, "a writable buffer, got read-only memoryview"),
    (np.frombuffer(bytearray(17), float, 2, 1), ValueError, "an address aligned to 8 bytes"),
    (memoryview(bytearray(9))[1:].cast("d"), ValueError, "an address aligned to 8 bytes"),
]


@pytest.mark.parametrize(("value", "error", "message"), REFUSALS, ids=range(len(REFUSALS)))
def test_an_unsuitable_pointer_is_refused(lib, value, error, message):
    for good in (np.ones(1), array.array("d", [1]), memoryview(array.array("d", [1]))):
        lib.scale(good, 1, 1)
        with pytest.raises(error, match=rf"^scale\(\) argument 'x' \(double \*\) needs {message}"):
            lib.scale(value, 0, 1)


def test_const_and_void_targets(lib):
    assert lib.sum(read_only(), 4) == lib.sum(read_only(), 4) == 4
    texts = [
        b"four",
        b"four",
        bytearray(b"abc\0"),
        None,
        ctypes.c_char_p(b"x"),
        np.array([b"a", b"bc"]),
    ]
    assert [lib.length(text) for text in texts] == [4, 4, 3, 99, 1, 1]
    with pytest.raises(TypeError, match="got str"):
        lib.length("text")
    for buffer in (bytearray(4), np.zeros(1, np.int32), mmap.mmap(-1, 4)):
        lib.fill(buffer, 65, 4)
        assert bytes(buffer) == b"AAAA"
    with pytest.raises(ValueError, match="writable"):
        lib.fill(b"four", 0, 0)
    with pytest.raises(TypeError, match="Python objects"):
        lib.fill(np.zeros(1, [("a", "O")]), 0, 0)
    with pytest.raises(TypeError, match="items of int32, got ndarray of uint32"):
        lib.first(np.ones(1, np.uint32))


def test_rows(lib):
    assert lib.corner(np.arange(6.0).reshape(2, 3)) == lib.corner(np.arange(6.0)) == 5
    for wrong in (np.zeros((3, 2)), np.zeros(7)):
        with pytest.raises(ValueError, match=r"rows of the shape \(3,\)"):
            lib.corner(wrong)
    assert lib.last(2, 4, np.arange(8.0).reshape(2, 4)) == 7


def test_pointer_results(lib):
    assert (lib.word(1), lib.word(0)) == (b"yes", None)
    x = np.array([1.0, 2.0])
    assert lib.second(x)[0] == lib.sum(lib.second(x), 1) == 2
    assert lib.take(lib.make()) == 7
    text = ctypes.c_char_p()
    lib.point(ctypes.byref(text))
    assert text.value == b"there"


def test_calls_keep_no_references_or_buffers(lib):
    x, b, k = np.ones(2), array.array("d", [1]), 1.0 + random.random() * 0
    before = [sys.getrefcount(item) for item in (x, b, k)]
    for _ in range(50):
        lib.scale(x, 2, k)
        lib.scale(b, 1, k)
        lib.scale(b, n=1, k=k)
    assert [sys.getrefcount(item) for item in (x, b, k)] == before
    b.append(2)  # This fails while a buffer is held.


def test_the_usual_calls_run_no_python(lib):
    x, b, scale, length = np.ones(2), array.array("d", [1]), lib.scale, lib.length
    scale(x, 2, 1), scale(b, 1, 1), length(b"a")
    y, events = np.zeros(3), []
    sys.setprofile(lambda frame, event, argument: events.append(event))
    scale(y, np.int32(3), 1), scale(b, 1, 1.0), scale(None, 0, 1), length(b"bc")
    sys.setprofile(None)
    assert "call" not in events


def test_arguments_bind_as_in_python(lib):
    assert lib.keywords(5, in_=3) == lib.keywords(in_=3, lambda_=5) == 2
    assert (lib.count(4), lib.old(1, 2.5)) == (4, 3)
    for call, message in [
        (lambda: lib.keywords(1), "is missing the argument 'in_'"),
        (lambda: lib.keywords(1, 2, 3), "takes 2 arguments, got 3"),
        (lambda: lib.keywords(1, 2, z=3), "unexpected keyword argument 'z'"),
        (lambda: lib.keywords(1, lambda_=3), "multiple values"),
        (lambda: lib.count(1, 2), "takes 1 argument, got 2"),
        # For Microsoft, an empty structure has a size.
        *[(lambda: lib.odd(()), "Python cannot call odd")] * (not IS_WINDOWS),
    ]:
        with pytest.raises(TypeError, match=message):
            call()


def test_functions_describe_themselves(lib):
    assert isinstance(lib, saphir.Library) and isinstance(lib.scale, saphir.Function)
    assert lib.scale is lib["scale"] and lib.scale.__name__ == "scale"
    prototype = "void scale(double *x, int n, double k)"
    assert lib.scale.__doc__ == f"{prototype}\n\nMultiply in place.\nIt takes any factor."
    assert repr(lib.scale) == f"<saphir.Function {prototype}>"
    assert str(inspect.signature(lib.sum)) == "(x: 'const double *', n: 'int') -> 'double'"
    assert {"scale", "ir"} <= set(dir(lib)) and "scale" in lib and "hidden" not in lib
    with pytest.raises(AttributeError, match="'hidden' that is not static"):
        lib.hidden()


def test_functions_convert_to_ctypes(lib):
    pointer = lib.sum.ctypes
    assert pointer.argtypes == (ctypes.POINTER(ctypes.c_double), ctypes.c_int)
    assert pointer((ctypes.c_double * 2)(1, 2), 2) == 3
    assert ctypes.cast(pointer, ctypes.c_void_p).value == lib.sum.address


def test_release_gil_lets_python_run():
    source = "void wait(volatile int *flags) { flags[0] = 1; while (!flags[1]); }"
    flags = np.zeros(2, np.int32)
    thread = threading.Thread(target=saphir.compile_c(source, release_gil=True).wait, args=[flags])
    thread.start()
    while not flags[0]:
        assert thread.is_alive()
    flags[1] = 1
    thread.join()
