"""The device's math functions stay close to the C library's, on ordinary and on rare arguments."""

import ctypes
import itertools

import numpy as np
import pytest

from tests.gpu.support import load, needs_gccbrig, on_host, run
from tests.helpers import needs

# The largest distance from glibc's result that is allowed, in units in the last place.
UNARY = {
    0: "round sqrt floor rint",
    2: "log log2 log10 log1p exp2 atan",
    3: "exp sin cos tanh expm1 cosh asin acos asinh acosh atanh",
    4: "tan sinh cbrt erf",
    8: "erfc",
}
BINARY = {0: "fmod remainder fdim copysign", 2: "atan2 hypot", 12: "pow"}
FUNCTIONS = [
    (name, arity, limit)
    for arity, table in ((1, UNARY), (2, BINARY))
    for limit, names in table.items()
    for name in names.split()
]
SPECIAL = [0.0, -0.0, 1, -1, 0.5, -3, 2, 1e-310, 1e-40, 1e300, np.inf, -np.inf, np.nan]
RARE = [709.7, -740, 88.5, -100, 1e22, np.pi, 355, 1.5 * np.pi, 1e250]
LIBM = ctypes.CDLL("libm.so.6")


def source(type, suffix):
    calls = [
        f"{name}{suffix}({', '.join(['x[i]', 'y[i]'][:arity])})" for name, arity, _ in FUNCTIONS
    ]
    stores = "".join(f"*out++ = {call};" for call in calls)
    return f"""#include <math.h>
    void k_math({type} *x, {type} *y, {type} *out) {{
        int i = grid(0);
        out += i * {len(calls)};
        {stores}
    }}"""


def arguments(count):
    generator = np.random.default_rng(5)

    def spread():
        scales = generator.choice([1, 3, 30, 700], count)
        anywhere = np.ldexp(generator.uniform(-1, 1, count), generator.integers(-1074, 1024, count))
        return np.where(
            generator.random(count) < 0.8, generator.uniform(-1, 1, count) * scales, anywhere
        )

    pairs = [*itertools.product(SPECIAL, SPECIAL), *zip(RARE, RARE[::-1], strict=True)]
    return np.concatenate([np.array(pairs).T, [spread(), spread()]], axis=1)


def errors(program, type, count):
    """Return the largest error of each function, with its arguments."""
    suffix, native = ("f", ctypes.c_float) if type is np.float32 else ("", ctypes.c_double)
    with np.errstate(all="ignore"):
        x, y = arguments(count).astype(type)
        out = np.zeros((len(x), len(FUNCTIONS)), type)
        run(program, "k_math", len(x), 1, x.copy(), y.copy(), out)
        worst = {}
        for (name, arity, _), actual in zip(FUNCTIONS, out.T, strict=True):
            reference = LIBM[name + suffix]
            reference.argtypes, reference.restype = [native] * arity, native
            expected = np.array([reference(*pair[:arity]) for pair in zip(x, y, strict=True)], type)
            ulps = np.nan_to_num(abs(actual - expected) / np.spacing(abs(expected)), nan=np.inf)
            ulps[(actual == expected) | np.isnan(actual) & np.isnan(expected)] = 0
            ulps[(expected == 0) & (np.signbit(actual) != np.signbit(expected))] = np.inf
            worst[name] = float(ulps.max()), float(x[ulps.argmax()]), float(y[ulps.argmax()])
    return worst


@pytest.mark.parametrize(
    ("type", "device"),
    [
        (np.float32, "ptx"),
        pytest.param(np.float64, "gccbrig", marks=needs_gccbrig),
        pytest.param(np.float32, "gccbrig", marks=[*needs_gccbrig, pytest.mark.stress]),
        pytest.param(np.float32, "hsail", marks=pytest.mark.stress),
        pytest.param(np.float64, "hsail", marks=pytest.mark.stress),
        pytest.param(np.float64, "ptx", marks=pytest.mark.stress),
    ],
)
def test_distance_from_the_c_library(type, device, tmp_path):
    text = source("float", "f") if type is np.float32 else source("double", "")
    worst = errors(load(text, device, tmp_path), type, 4000 if device == "gccbrig" else 40)
    assert {name: worst[name] for name, _, limit in FUNCTIONS if worst[name][0] > limit} == {}


def test_the_double_that_is_nearest_to_a_zero_of_the_cosine(tmp_path):
    x = np.array([6381956970095103 * 2.0**797])
    run(
        load("double cos(double); void k_cos(double *x) { *x = cos(*x); }", "ptx", tmp_path),
        "k_cos",
        1,
        1,
        x,
    )
    assert x[0] == -4.687165924254628e-19  # From mpmath. glibc's own result is 8 ulps away.


EXACT = """#include <math.h>
#include <stdlib.h>
#include <string.h>
void k_exact(double *x, double *out) {
    for (int i = 0, n; i < 8; i++) {
        double v = x[i], whole;
        float part;
        *out++ = frexp(v, &n), *out++ = n, *out++ = ldexp(v, -1073), *out++ = scalbnf(v, 3);
        *out++ = modf(v, &whole), *out++ = whole, *out++ = modff(v, &part), *out++ = part;
        *out++ = lround(v), *out++ = llrint(v), *out++ = nearbyint(v), *out++ = labs((long)v);
        *out++ = fmin(v, x[8]), *out++ = fmax(v, 1), *out++ = fma(v, v, -1), *out++ = ceil(v);
    }
    sincos(x[0], out, out + 1);
    memmove(x + 1, x, 24), memmove(x + 4, x + 5, 17);
    out[2] = memcmp(x, x + 1, 8) == 0, out[3] = memcmp(x + 2, x + 3, 8) < 0;
}"""


@needs("gcc")
@pytest.mark.parametrize(("device", "level"), [("ptx", 0), ("hsail", 2)])
def test_functions_that_are_exact(device, level, tmp_path):
    source = "void sincos(double, double *, double *);\n" + EXACT
    x = np.array([0, -2.5, 3.5, 0.49999999999999994, 1e-310, -7.25, 1e15 + 0.5, 6, np.nan])
    expected, actual = [(x.copy(), np.zeros(132)) for _ in range(2)]
    on_host(source, tmp_path).k_exact(*[ctypes.c_void_p(array.ctypes.data) for array in expected])
    run(load(source, device, tmp_path, level), "k_exact", 1, 1, *actual)
    assert [array.tobytes() for array in actual] == [array.tobytes() for array in expected]
