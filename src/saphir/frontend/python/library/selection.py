"""Functions of each element that are not ufuncs."""

from __future__ import annotations

import numpy as np

from saphir.frontend.python import elementwise, sweeps
from saphir.frontend.python.elementwise import dtype_of, is_array
from saphir.frontend.python.library import intrinsic, traits
from saphir.frontend.python.library.elements import converted, dtype_kind, mapped, pick
from saphir.frontend.python.library.primitives import like, refuse
from saphir.frontend.python.library.views import padded
from saphir.frontend.python.machine import Machine
from saphir.frontend.python.promotion import common
from saphir.frontend.python.types import BOOL_, INT
from saphir.frontend.python.values import Val

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


@intrinsic("fuses")
def where(m: Machine, condition: Val, /, *choices: Val) -> Val:
    if not choices:
        return m.invoke("numpy.nonzero", condition)
    if len(choices) != 2:
        m.fail(ValueError, "either both or neither of x and y should be given")
    row = [elementwise.as_operand(m, val) for val in (condition, *choices)]
    dtype = common(INT if val.type.family == "int" else dtype_of(val) for val in row[1:])
    result = elementwise.expression(m, pick, (BOOL_, dtype, dtype, dtype), row)
    return result if is_array(result) else sweeps.copy(m, result, dtype)


@intrinsic("fuses")
def _output(m: Machine, result: Val, out: Val) -> Val:
    return result if not out.parts else elementwise.deliver(m, "clip", result, out)


@traits("fuses")
def _bound(a: Any, limit: Any, is_upper: bool) -> Any:
    """Return a limit that is absent, or a Python integer beyond the dtype, as one that is idle."""
    kind = dtype_kind(a)
    if kind == "i" or kind == "u":
        info = np.iinfo(np.result_type(a))
        if limit is None:
            return np.result_type(a).type(info.max if is_upper else info.min)
        if type(limit) is int and not is_upper:
            return max(limit, info.min)
        if type(limit) is int and info.bits < 64:
            return min(limit, info.max)
    if limit is None:
        return is_upper if kind == "b" else np.inf if is_upper else -np.inf
    return limit


@traits("fuses")
def clip(a: Any, a_min: Any = None, a_max: Any = None, out: Any = None) -> Any:
    if not isinstance(a, np.ndarray):
        a = np.asarray(a) if isinstance(a, (list, tuple)) else converted(a, np.result_type(a))
    return _output(np.minimum(np.maximum(a, _bound(a, a_min, False)), _bound(a, a_max, True)), out)


@traits("fuses")
def clipped(a: Any, /, min: Any = None, max: Any = None, out: Any = None) -> Any:
    return clip(a, min, max, out)


@traits("fuses")
def round_(a: Any, decimals: int = 0) -> Any:
    if isinstance(a, (list, tuple)):
        a = np.asarray(a)
    if dtype_kind(a) == "b":
        refuse("round() of bool gives float16; convert to float32 first")
    scale, decimals = 1.0, decimals.__index__()
    if decimals:
        scale = _power_of_ten(abs(decimals))
    return mapped(_rounded, np.result_type(a), a, scale, decimals)


def _power_of_ten(exponent: int) -> Any:
    if exponent < 23:  # Exact, and a constant if the exponent is one.
        return 10.0**exponent
    result = 1e22
    for _ in range(min(exponent, 400) - 22):
        result *= 10
    return result


def _rounded(x: Any, scale: Any, decimals: Any) -> Any:
    if dtype_kind(x) == "c":
        real, imag = _rounded(x.real, scale, decimals), _rounded(x.imag, scale, decimals)
        return complex(real, imag)
    if dtype_kind(x) != "f":
        return x if decimals >= 0 else like(x, np.rint(x / scale) * scale)
    factor = like(x, scale)
    return np.rint(x * factor) / factor if decimals >= 0 else np.rint(x / factor) * factor


def real(val: Any) -> Any:
    return (np.asarray(val) if isinstance(val, (list, tuple)) else val).real


def imag(val: Any) -> Any:
    return (np.asarray(val) if isinstance(val, (list, tuple)) else val).imag


def angle(z: Any, deg: bool = False) -> Any:
    turned = np.arctan2(imag(z), real(z)) if np.iscomplexobj(z) else np.arctan2(0, z)
    return turned * (180 / np.pi) if deg else turned


@traits("fuses")
def iscomplexobj(x: Any) -> bool:
    return bool(np.result_type(x).kind == "c")


@traits("fuses")
def isrealobj(x: Any) -> bool:
    return not iscomplexobj(x)


def isclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: bool = False) -> Any:
    if isinstance(b, (list, tuple)):
        b = np.asarray(b)
    if isinstance(b, int):
        b = float(b)
    elif dtype_kind(b) != "f" and dtype_kind(b) != "c":
        b = converted(b, np.float64)
    return (
        (np.less_equal(abs(np.subtract(a, b)), atol + rtol * abs(b)) & np.isfinite(b))
        | np.equal(a, b)
        | (np.isnan(a) & np.isnan(b) & bool(equal_nan))
    )


def allclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: bool = False) -> bool:
    return bool(np.all(isclose(a, b, rtol, atol, equal_nan)))


def array_equal(a1: Any, a2: Any, equal_nan: bool = False) -> bool:
    a, b = np.asarray(a1), np.asarray(a2)
    if a.ndim != b.ndim:
        return False
    if a.ndim:
        for axis in range(a.ndim):
            if a.shape[axis] != b.shape[axis]:
                return False
    return bool(np.all((a == b) | (np.isnan(a) & np.isnan(b) & bool(equal_nan))))


def nan_to_num(x: Any, *, nan: Any = 0.0, posinf: Any = None, neginf: Any = None) -> Any:
    x = np.asarray(x)
    if dtype_kind(x) == "c":
        refuse("nan_to_num takes real numbers here; apply it to .real and .imag")
    if dtype_kind(x) != "f":
        return converted(x, x.dtype)
    high = np.finfo(x.dtype).max if posinf is None else posinf
    low = np.finfo(x.dtype).min if neginf is None else neginf
    return mapped(_finite, x.dtype, x, nan, high, low)


def _finite(x: Any, nan: Any, high: Any, low: Any) -> Any:
    bounded = pick(x == np.inf, like(x, high), pick(x == -np.inf, like(x, low), x))
    return pick(x != x, like(x, nan), bounded)


def divmod_(x1: Any, x2: Any, /) -> Any:
    return np.floor_divide(x1, x2), np.remainder(x1, x2)


def ufunc_outer(ufunc: Any, a: Any, b: Any, /) -> Any:
    b = np.asarray(b)
    return ufunc(padded(np.asarray(a), b.ndim), b)


@traits("fuses")
def contains(a: Any, element: Any) -> bool:
    return bool(np.any(a == element))
