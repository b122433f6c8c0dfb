"""What each ufunc does to one complex number."""

from __future__ import annotations

from math import inf, nan, pi

from saphir.frontend.python.library import intrinsic
from saphir.frontend.python.library.elements import pick
from saphir.frontend.python.library.primitives import libm, like
from saphir.frontend.python.library.ufuncs import ufunc
from saphir.frontend.python.machine import Machine
from saphir.frontend.python.types import COMPLEX128, DTYPES
from saphir.frontend.python.unions import cast
from saphir.frontend.python.values import Val, constant, known
from saphir.ir.module import Function
from saphir.ir.types import F64, Aggregate, Signature

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PAIR = Aggregate(16, 8, ((0, F64), (8, F64)))


@intrinsic()
def pair(m: Machine, real: Val, imag: Val) -> Val:
    """Make a complex number in the precision of its real part."""
    return Val(DTYPES["c", 2 * real.number.size], [real.value, cast(m, imag, real.number).value])


@intrinsic()
def complex_libm(m: Machine, name: Val, *args: Val) -> Val:
    """Call the C library in double precision. Each ABI has its own way to pass such a pair."""
    result, *places = [m.slot(_PAIR.size, _PAIR.align) for _ in range(len(args) + 1)]
    for place, val in zip(places, args, strict=True):
        for (offset, _), part in zip(_PAIR.fields, cast(m, val, COMPLEX128).parts, strict=True):
            m.store(m.offset(place, offset), part)
    module, signature = m.unit.translation.module, Signature((_PAIR,) * len(args), (), _PAIR)
    function = module.symbols.get(known(name))
    if function is None:
        function = Function(known(name), signature)
        module.add(function)
    m.call(function.address, signature, [result, *places])
    halves = [m.load(type, m.offset(result, offset)) for offset, type in _PAIR.fields]
    return cast(m, Val(COMPLEX128, halves), args[0].number)


def __getattr__(name: str) -> Any:
    """Make the kernel of a ufunc that the C library has, such as `c_acos`."""
    if not name.startswith("c_"):
        raise AttributeError(name)

    def kernel(m: Machine, z: Val) -> Val:
        return m.invoke(constant(complex_libm), constant("c" + name[2:]), z)

    return globals().setdefault(name, intrinsic()(kernel))


def multiply(x: Any, y: Any) -> Any:
    return pair(x.real * y.real - x.imag * y.imag, x.real * y.imag + x.imag * y.real)


def divide(x: Any, y: Any) -> Any:
    """Smith's method, which avoids the square of the divisor."""
    is_wide = abs(y.real) >= abs(y.imag)
    large, small = pick(is_wide, y.real, y.imag), pick(is_wide, y.imag, y.real)
    ratio = pick(y == 0, 0, small / large)
    scale = 1 / pick(y == 0, 0, large + small * ratio)
    real = pick(is_wide, x.real + x.imag * ratio, x.real * ratio + x.imag)
    imag = pick(is_wide, x.imag - x.real * ratio, x.imag * ratio - x.real)
    return pair(pick(y == 0, x.real, real) * scale, pick(y == 0, x.imag, imag) * scale)


def power(x: Any, y: Any) -> Any:
    if y == 0:
        return like(x, 1)
    if y == 2:
        return pick(x == 0, 0, x * x)
    if x == 0:
        return like(x, 0 if y.real > 0 else complex(nan, nan))
    if y.imag != 0 or not abs(y.real) < 100 or y.real != ufunc("floor", y.real):
        return complex_libm("cpow", x, y)
    if y == 1:
        return x
    count, result = like(1, abs(y.real)), like(x, 1)
    if y == 3:
        return x * (x * x)
    while count:
        if count & 1:
            result *= x
        x *= x
        count >>= 1
    return 1 / result if y.real < 0 else result


def absolute(z: Any) -> Any:
    return libm("hypot", z.real, z.imag)


def magnitude(z: Any) -> Any:
    """Like `absolute` but for the last bit, in a form that vectorizes."""
    wide = like(0j, z)
    x, y = abs(wide.real), abs(wide.imag)
    is_huge, is_tiny = x + y > 2.0**500, x + y < 2.0**-500
    scale = pick(is_huge, 2.0**-600, pick(is_tiny, 2.0**600, 1.0))
    back = pick(is_huge, 2.0**600, pick(is_tiny, 2.0**-600, 1.0))
    length = ufunc("sqrt", (x * scale) * (x * scale) + (y * scale) * (y * scale)) * back
    return pick((x == inf) | (y == inf), inf, length)


def equal(x: Any, y: Any) -> Any:
    return (x.real == y.real) & (x.imag == y.imag)


def not_equal(x: Any, y: Any) -> Any:
    return (x.real != y.real) | (x.imag != y.imag)


def less(x: Any, y: Any) -> Any:
    is_ordered = (x.imag == x.imag) & (y.imag == y.imag)
    return ((x.real < y.real) & is_ordered) | ((x.real == y.real) & (x.imag < y.imag))


def less_equal(x: Any, y: Any) -> Any:
    return less(x, y) | equal(x, y)


def greater(x: Any, y: Any) -> Any:
    return less(y, x)


def greater_equal(x: Any, y: Any) -> Any:
    return less_equal(y, x)


def conjugate(z: Any) -> Any:
    return pair(z.real, -z.imag)


def rint(z: Any) -> Any:
    return pair(ufunc("rint", z.real), ufunc("rint", z.imag))


def sign(z: Any) -> Any:
    size = absolute(z)
    if size == inf:
        if abs(z.real) == inf and abs(z.imag) == inf:
            return like(z, complex(nan, nan))
        is_real = abs(z.real) == inf
        unit = like(size, pick(pick(is_real, z.real, z.imag) > 0, 1, -1))
        return pair(pick(is_real, unit, 0), pick(is_real, 0, unit))
    return pick(size == 0, 0, pair(z.real / size, z.imag / size))


def _times(z: Any, factor: float) -> Any:
    return pair(z.real * factor, z.imag * factor)


def log2(z: Any) -> Any:
    return _times(complex_libm("clog", z), 1.4426950408889634)


def log10(z: Any) -> Any:
    return _times(complex_libm("clog", z), 0.4342944819032518)


def exp2(z: Any) -> Any:
    return complex_libm("cexp", _times(z, 0.6931471805599453))


def log1p(z: Any) -> Any:
    real = z.real + 1
    return pair(libm("log", libm("hypot", real, z.imag)), libm("atan2", z.imag, real))


def expm1(z: Any) -> Any:
    half = libm("sin", z.imag / 2)
    real = libm("expm1", z.real) * libm("cos", z.imag) - 2 * half * half
    return pair(real, libm("exp", z.real) * libm("sin", z.imag))


def c_asinh(z: Any) -> Any:
    if z.real == 0 and abs(z.imag) > 1:  # On this cut, Microsoft's C library loses the real part.
        real = libm("copysign", libm("acosh", abs(z.imag)), z.real)
        return pair(real, libm("copysign", like(z.real, pi / 2), z.imag))
    return complex_libm("casinh", z)


def c_asin(z: Any) -> Any:
    turned = c_asinh(pair(-z.imag, z.real))
    return pair(turned.imag, -turned.real)
