"""Options, parameters, signatures, and looking inside."""

import inspect
import io
import traceback

import numpy as np
import pytest

import saphir
from saphir import jit, njit, prange
from tests.api.support import python


def add(a, b=2, *, c=3):
    """Adds."""
    return a + 10 * b + 100 * c


def test_it_looks_like_the_function():
    f = njit(add)
    assert (f.__name__, f.__doc__, f.py_func, f.__wrapped__) == ("add", "Adds.", add, add)
    assert inspect.signature(f) == inspect.signature(add)
    assert jit(f).py_func is add and list(prange(1, 7, 2)) == [1, 3, 5]


def test_numbas_options_are_accepted():
    options = {"nopython": True, "cache": False, "nogil": True, "fastmath": {"fast"}}
    options |= {"boundscheck": False, "parallel": True, "inline": "always", "forceobj": False}
    assert jit(**options)(add)(1) == jit()(add)(1) == jit(add, debug=True)(1) == 321


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"forceobj": True}, ValueError),
        ({"error_model": "c"}, ValueError),
        ({"locals": {"x": "f4"}}, ValueError),
        ({"fast_math": True}, TypeError),
        ({"signature_or_function": len}, TypeError),
        ({"signature_or_function": "f8(f8"}, ValueError),
        ({"signature_or_function": "f8(f8[::1, ::1])"}, ValueError),
        ({"signature_or_function": "print('no')"}, ValueError),
    ],
)
def test_bad_options(options, error):
    with pytest.raises(error):
        jit(**options)


def test_old_numpy_is_refused():
    code = """
import numpy, saphir
numpy.__version__ = "1.26.4"
try: saphir.jit(lambda: 1)
except ImportError as error: print(error)
"""
    assert "NumPy 1.26.4 is installed" in python(code)


def test_error_model():
    assert jit(lambda x: 1.0 / x, error_model="numpy")(0.0) == np.inf
    with pytest.raises(ZeroDivisionError):
        jit(lambda x: 1.0 / x)(0.0)


def test_keywords_and_defaults(call):
    f = jit(add)
    assert call(f, 1) == 321
    assert call(f, 1, c=5) == 521
    assert call(f, 1, b=5) == 351
    assert call(f, b=4, c=6, a=7) == 647
    assert call(f, c=4, b=6, a=7) == 467


def test_changed_defaults_are_noticed(call):
    f = jit(lambda a=1, *, b=2: 10 * a + b)
    assert call(f) == 12
    f.py_func.__defaults__ = (3,)
    assert call(f) == 32
    f.py_func.__kwdefaults__["b"] = 4
    assert call(f) == 34


def test_star_arguments(call):
    f = jit(lambda a, *rest, k=1: (rest, a + k))
    assert call(f, 1) == ((), 2)
    assert call(f, 1, 2.5, 3, k=5) == ((2.5, 3), 6)


@pytest.mark.parametrize(("args", "named"), [((), {}), ((1, 2, 3), {}), ((1,), {"a": 1})])
def test_bad_calls_fail_as_in_python(args, named):
    with pytest.raises(TypeError) as expected:
        add(*args, **named)
    with pytest.raises(TypeError) as actual:
        jit(add)(*args, **named)
    assert str(actual.value) == str(expected.value)


def test_methods():
    from collections import namedtuple

    class Point(namedtuple("Point", "x y")):
        @jit
        def scaled(self, k):
            return self[0] * k

        @staticmethod
        @jit
        def twice(k):
            return 2 * k

    assert Point(2, 3).scaled(4) == Point.scaled(Point(2, 3), 4) == Point(0, 0).twice(4) == 8


def test_signatures_convert(call):
    f = jit(["float64(float64, float64)", "int32(int32, int32)"])(lambda a, b: a * b)
    for args, expected in [((2, 1.5), 3.0), ((np.int32(2), np.int16(3)), np.int32(6))]:
        result = call(f, *args)
        assert result == expected and type(result) is type(expected)
    assert [repr(types) for types in f.signatures] == ["(float64, float64)", "(int32, int32)"]


def test_signatures_refuse():
    f = jit("(f8[::1], i1)")(lambda a, n: a[n])
    a = np.arange(4.0)
    assert [f(a, 1), f(a, 1), f(a, 1), f(a, 2.5)] == [1, 1, 1, 2]
    for args in [(a[::2], 1), (a.astype("f4"), 1), (a, 1j), (np.broadcast_to(a, 4), 1)]:
        with pytest.raises(TypeError, match=r"declared to take \(float64\[::1\], int8\)"):
            f(*args)
    with pytest.raises(OverflowError):
        f(a, 257)


def scale(a, index):
    for i in range(len(a)):
        a[i] = 2 * a[i]
    total = 0.0
    for i in range(len(index)):
        total += a[index[i]]
    return total


def test_looking_inside():
    f, first = jit(scale), scale.__code__.co_firstlineno
    with pytest.raises(TypeError, match="has not been called"):
        f.ir()
    assert f.types(np.ones(3), np.arange(2))["a"] == "float64[::1]"
    assert f.ir().startswith("sir 1") and "scale" in f.assembly()
    remarks = [(r.line - first, r.message) for r in f.remarks() if r.file == __file__]
    assert any(line in (1, 2) and "vectorized" in text for line, text in remarks)
    assert any(line == 5 and "IndexError check stays" in text for line, text in remarks)
    assert any(line == 4 and "fastmath=True" in text for line, text in remarks)
    f.inspect_types(file := io.StringIO())
    assert "index: int64[::1]" in file.getvalue() and list(f.inspect_asm()) == f.signatures


def test_a_compile_error_is_short():
    f = jit(lambda x: open(x))  # noqa: SIM115
    with pytest.raises(saphir.CompileError, match=r"test_decorator\.py:\d+") as caught:
        f(1)
    assert len(traceback.extract_tb(caught.value.__traceback__)) == 2


def test_source_that_is_in_no_file():
    assert python("import saphir; print(saphir.jit(eval('lambda x: x + 1'))(2))") == "3\n"
