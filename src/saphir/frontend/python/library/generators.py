"""Random numbers from a `numpy.random.Generator`, in its own stream.

Each number comes from the C routine that NumPy uses itself. Arrays of parameters, and parameters
that NumPy might refuse, are left to NumPy's method.
"""

from __future__ import annotations

import ctypes

import numpy as np

from saphir.frontend.python import arrays, sweeps
from saphir.frontend.python.arrays import View
from saphir.frontend.python.conversions import is_number, numbers
from saphir.frontend.python.library import intrinsic, traits
from saphir.frontend.python.library.arguments import shape_argument
from saphir.frontend.python.library.elements import at, in_numpy, put
from saphir.frontend.python.machine import Machine
from saphir.frontend.python.translation import DISTRIBUTIONS, WORD
from saphir.frontend.python.typeof import from_dtype
from saphir.frontend.python.types import FLOAT, NONE
from saphir.frontend.python.unions import cast
from saphir.frontend.python.values import Val, known
from saphir.ir.graph import Value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_BITGEN_WORDS = 5  # The state, and four functions.


def _bitgen_offset(m: Machine) -> int:
    """Find the `bitgen_t` that a generator keeps in itself."""
    generator = np.random.default_rng(0)
    original: Any = generator.bit_generator.ctypes.bit_generator
    wanted = ctypes.string_at(original.value, _BITGEN_WORDS * WORD)
    offset = ctypes.string_at(id(generator), type(generator).__basicsize__).find(wanted)
    if offset < 0:
        raise m.error("the generators of this version of NumPy are not supported")
    return offset


@intrinsic()
def _draw(m: Machine, generator: Val, size: Val, dtype: Val, name: Val, *parameters: Val) -> Val:
    """Call `random_NAME` once, or for each element. A float comes back as one of Python's."""
    number = from_dtype(np.dtype(known(dtype)))
    args = [m.at(generator.value, _bitgen_offset(m)), *[val.value for val in parameters]]

    def one() -> Val:
        return Val(number, [m.call_c(DISTRIBUTIONS + known(name), args, number.parts[0])])

    if size.type == NONE:
        return cast(m, one(), FLOAT) if number.kind == "f" else one()
    view = View(arrays.new(m, number, shape_argument(m, size)))

    def body(index: list[Value], nothing: Val) -> Val:
        view.store(m, index, one())
        return nothing

    sweeps.sweep(m, view.shape, body)
    return view.val()


@intrinsic("unions")
def _are(m: Machine, kinds: Val, *values: Val) -> bool:
    """Are they all single numbers, of these kinds?"""
    return all(is_number(v) and all(n.kind in known(kinds) for n in numbers(v)) for v in values)


def _standard(generator: Any, size: Any, dtype: Any, double: str, single: str) -> Any:
    if np.dtype(dtype) != np.float64 and np.dtype(dtype) != np.float32:
        raise TypeError("the dtype of random floats must be float64 or float32")
    return _draw(generator, size, dtype, double if np.dtype(dtype) == np.float64 else single)


def random(generator: Any, /, size: Any = None, dtype: Any = np.float64) -> Any:
    return _standard(generator, size, dtype, "standard_uniform", "standard_uniform_f")


def standard_normal(generator: Any, /, size: Any = None, dtype: Any = np.float64) -> Any:
    return _standard(generator, size, dtype, "standard_normal", "standard_normal_f")


def standard_exponential(generator: Any, /, size: Any = None, dtype: Any = np.float64) -> Any:
    return _standard(generator, size, dtype, "standard_exponential", "standard_exponential_f")


def _not_negative(x: Any, name: str) -> float:
    if np.signbit(float(x)) and x == x:
        raise ValueError(f"{name} < 0")
    return float(x)


def uniform(generator: Any, /, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
    if not _are("biuf", low, high):
        return in_numpy(".uniform", generator, low, high, size)
    span = float(high) - float(low)
    if not np.isfinite(span):
        raise OverflowError("high - low range exceeds valid bounds")
    return _draw(generator, size, float, "uniform", float(low), _not_negative(span, "high - low"))


def normal(generator: Any, /, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
    if not _are("biuf", loc, scale):
        return in_numpy(".normal", generator, loc, scale, size)
    return _draw(generator, size, float, "normal", float(loc), _not_negative(scale, "scale"))


def lognormal(generator: Any, /, mean: Any = 0.0, sigma: Any = 1.0, size: Any = None) -> Any:
    if not _are("biuf", mean, sigma):
        return in_numpy(".lognormal", generator, mean, sigma, size)
    return _draw(generator, size, float, "lognormal", float(mean), _not_negative(sigma, "sigma"))


def exponential(generator: Any, /, scale: Any = 1.0, size: Any = None) -> Any:
    if not _are("biuf", scale):
        return in_numpy(".exponential", generator, scale, size)
    return _draw(generator, size, float, "exponential", _not_negative(scale, "scale"))


def gamma(generator: Any, /, shape: Any, scale: Any = 1.0, size: Any = None) -> Any:
    if not _are("biuf", shape, scale):
        return in_numpy(".gamma", generator, shape, scale, size)
    shape, scale = _not_negative(shape, "shape"), _not_negative(scale, "scale")
    return _draw(generator, size, float, "gamma", shape, scale)


def poisson(generator: Any, /, lam: Any = 1.0, size: Any = None) -> Any:
    if not _are("biuf", lam) or not 0 <= lam < 1e18:
        return in_numpy(".poisson", generator, lam, size)
    count = _draw(generator, size, int, "poisson", float(lam))
    return int(count) if size is None else count


def integers(
    generator: Any,
    /,
    low: Any,
    high: Any = None,
    size: Any = None,
    dtype: Any = np.int64,
    endpoint: bool = False,
) -> Any:
    if high is None:
        low, high = 0, low
    if not _are("i", low, high) or dtype is not np.int64:
        return in_numpy(".integers", generator, low, high, size, dtype, endpoint)
    if (low > high or (low == high and not endpoint)) and (size is None or np.prod(size)):
        raise ValueError("low > high" if endpoint else "low >= high")
    span = np.int64(high) - np.int64(low) - (not endpoint)
    return _draw(generator, size, int, "bounded_uint64", np.int64(low), span, 0, 0)


@traits("mutates", "lists")
def shuffle(generator: Any, /, x: Any, axis: int = 0) -> None:
    if isinstance(x, np.ndarray) and (x.ndim != 1 or axis != 0 or not x.flags.writeable):
        in_numpy(".shuffle", generator, x, axis)
        return
    if axis != 0:
        raise NotImplementedError("Axis argument is only supported on ndarray objects")
    for n in range(len(x) - 1, 0, -1):
        other = _draw(generator, None, int, "interval", n)
        if isinstance(x, np.ndarray):
            element = at(x, other)
            put(x, other, at(x, n))
            put(x, n, element)
        else:
            x[n], x[other] = x[other], x[n]


def permutation(generator: Any, /, x: Any, axis: int = 0) -> Any:
    result = np.arange(x) if _are("iu", x) else np.array(x)
    if result.ndim != 1 or axis != 0:
        return in_numpy(".permutation", generator, x, axis)
    shuffle(generator, result)
    return result


def choice(generator: Any, /, a: Any, size: Any = None, replace: bool = True, p: Any = None) -> Any:
    if p is None and replace and not isinstance(size, tuple):
        if _are("i", a) and a > 0:
            index = integers(generator, 0, a, size)
            return int(index) if size is None else index
        if isinstance(a, np.ndarray) and a.ndim == 1 and len(a):
            return a[integers(generator, 0, len(a), size)]
    return in_numpy(".choice", generator, a, size, replace, p)
