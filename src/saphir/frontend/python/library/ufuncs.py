"""What each ufunc does to one element. The operands already have the types of NumPy's loop."""

from __future__ import annotations

from math import inf, pi

from saphir.frontend.python import kernels
from saphir.frontend.python.library import intrinsic
from saphir.frontend.python.library.elements import pick
from saphir.frontend.python.library.primitives import kind, libm, like, scaled
from saphir.frontend.python.machine import Machine
from saphir.frontend.python.types import BOOL_, Number
from saphir.frontend.python.values import Val, constant, known
from saphir.ir import ops
from saphir.ir.graph import const
from saphir.ir.types import INTEGERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def __getattr__(name: str) -> Any:
    """Make the kernel of a ufunc that the C library has, such as `c_asin`."""
    if not name.startswith("c_"):
        raise AttributeError(name)

    def kernel(m: Machine, *args: Val) -> Val:
        if args[0].number.kind == "c":
            return m.invoke(f"complex kernel.{name[2:]}", *args)
        return m.invoke(constant(libm), constant(name[2:]), *args)

    return globals().setdefault(name, intrinsic()(kernel))


@intrinsic()
def on_complex(m: Machine, name: Val, *args: Val) -> Val:
    return m.invoke(f"complex kernel.{known(name)}", *args)


@intrinsic()
def signbit(m: Machine, x: Val) -> Val:
    bits = m.pure(ops.BITCAST, INTEGERS[x.value.type.bits], x.value)
    return Val(BOOL_, [m.test(ops.SLT, bits, const(bits.type, 0))])


@intrinsic()
def copysign(m: Machine, x: Val, y: Val) -> Val:
    type = INTEGERS[x.value.type.bits]
    size, sign = [m.pure(ops.BITCAST, type, val.value) for val in (x, y)]
    size = m.op(ops.AND, size, const(type, type.mask >> 1))
    sign = m.op(ops.AND, sign, const(type, 1 << type.bits - 1))
    return Val(x.type, [m.pure(ops.BITCAST, x.value.type, m.op(ops.OR, size, sign))])


@intrinsic()
def ufunc(m: Machine, name: Val, *args: Val) -> Val:
    """Apply another ufunc, whose result has the type of its operands."""
    type: Number = args[0].number
    return kernels.compute(m, known(name), list(args), type)


@intrinsic()
def bitwise_count(m: Machine, x: Val) -> Val:
    size = kernels.compute(m, "absolute", [x], x.number).value
    wide = m.resized(size, INTEGERS[64], False)
    return Val(constant(0).type, [m.pure(ops.POPCOUNT, wide.type, wide)])


def ldexp(x: Any, exponent: Any) -> Any:
    return scaled(x, max(min(exponent, 4096), -4096))


def power(x: Any, y: Any) -> Any:
    if kind(x) == "c":
        return on_complex("power", x, y)
    if kind(x) == "f":
        return x * x if y == 2 else libm("pow", x, y)
    if y < 0:
        raise ValueError("Integers to negative integer powers are not allowed.")
    if y == 2:
        return x * x
    result = like(x, 1)
    while y:
        if y & 1:
            result *= x
        x *= x
        y >>= 1
    return result


def floor_divide(x: Any, y: Any) -> Any:
    if y == 0:
        return x / y
    rest = libm("fmod", x, y)
    quotient = (x - rest) / y
    if rest != 0 and (y < 0) != (rest < 0):
        quotient -= 1
    if quotient == 0:
        return copysign(quotient, x / y)
    # The division may have rounded to just below a whole number.
    whole = ufunc("floor", quotient)
    return pick(quotient - whole > 0.5, whole + 1, whole)


def remainder(x: Any, y: Any) -> Any:
    rest = libm("fmod", x, y)
    return pick(rest == 0, copysign(rest, y), pick((y < 0) != (rest < 0), rest + y, rest))


def fmod(x: Any, y: Any) -> Any:
    if kind(x) == "f":
        return libm("fmod", x, y)
    rest = x % y
    return pick((rest != 0) & ((x < 0) != (y < 0)), rest - y, rest)


def maximum(x: Any, y: Any) -> Any:
    return pick(x != x, x, pick(x > y, x, y) if kind(x) == "f" else pick(x >= y, x, y))


def minimum(x: Any, y: Any) -> Any:
    return pick(x != x, x, pick(x < y, x, y) if kind(x) == "f" else pick(x <= y, x, y))


def fmax(x: Any, y: Any) -> Any:
    return pick((x >= y) | (y != y), x, y)


def fmin(x: Any, y: Any) -> Any:
    return pick((x <= y) | (y != y), x, y)


def square(x: Any) -> Any:
    return x * x


def reciprocal(x: Any) -> Any:
    if kind(x) == "i" or kind(x) == "u":
        return like(x, 1.0 / like(1.0, x) if x else inf)
    return 1 / x


def same(x: Any) -> Any:
    return x


def rint(x: Any) -> Any:
    return on_complex("rint", x)


def conjugate(x: Any) -> Any:
    return on_complex("conjugate", x) if kind(x) == "c" else x


def sign(x: Any) -> Any:
    if kind(x) == "c":
        return on_complex("sign", x)
    if kind(x) == "u":
        return x != 0
    return pick(x > 0, 1, pick(x < 0, -1, pick(x == 0, 0, x)))


def heaviside(x: Any, middle: Any) -> Any:
    return pick(x > 0, 1, pick(x < 0, 0, pick(x == 0, middle, x)))


def isnan(x: Any) -> Any:
    return x != x


def isinf(x: Any) -> Any:
    if kind(x) == "c":
        return isinf(x.real) | isinf(x.imag)
    return kind(x) == "f" and abs(x) == inf


def isfinite(x: Any) -> Any:
    if kind(x) == "c":
        return isfinite(x.real) & isfinite(x.imag)
    return kind(x) != "f" or abs(x) < inf


def logical_and(x: Any, y: Any) -> Any:
    return bool(x) & bool(y)


def logical_or(x: Any, y: Any) -> Any:
    return bool(x) | bool(y)


def logical_xor(x: Any, y: Any) -> Any:
    return bool(x) ^ bool(y)


def logical_not(x: Any) -> Any:
    return not x


def radians(x: Any) -> Any:
    return x * (like(x, pi) / 180)


def degrees(x: Any) -> Any:
    return x * (180 / like(x, pi))


def logaddexp(x: Any, y: Any) -> Any:
    gap = pick(x == y, 0, -abs(x - y))
    return maximum(x, y) + libm("log1p", libm("exp", gap))


def logaddexp2(x: Any, y: Any) -> Any:
    gap = pick(x == y, 0, -abs(x - y))
    return maximum(x, y) + libm("log1p", libm("exp2", gap)) * 1.4426950408889634


def gcd(x: Any, y: Any) -> Any:
    while y:
        x, y = y, x % y
    return abs(x)


def lcm(x: Any, y: Any) -> Any:
    return abs(x) // gcd(x, y) * abs(y)
