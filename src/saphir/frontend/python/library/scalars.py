"""The built-ins and methods of numbers."""

from __future__ import annotations

from saphir.frontend.python import kernels
from saphir.frontend.python.conversions import as_index
from saphir.frontend.python.library import intrinsic
from saphir.frontend.python.library.essentials import to_float, to_int
from saphir.frontend.python.library.primitives import kind, like, refuse
from saphir.frontend.python.machine import Machine
from saphir.frontend.python.outline import call_host
from saphir.frontend.python.values import Val, integer, known, word
from saphir.ir import ops
from saphir.ir.types import I64, I128

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


@intrinsic("unions")
def real(m: Machine, x: Val) -> Any:
    """Convert as the `math` module does: like `float`, but not from text."""
    if x.type.family == "str":
        raise m.error("must be a real number, not str")
    return to_float(m, x)


@intrinsic()
def kernel(m: Machine, name: Val, *args: Val) -> Val:
    """Apply a ufunc to numbers of one type, and return one of that same type."""
    type = args[0].number
    operands = [Val(type.dtype, arg.parts) for arg in args]
    return Val(type, kernels.compute(m, known(name), operands, type.dtype).parts)


@intrinsic("unions")
def index(m: Machine, x: Val, /) -> Val:
    return integer(as_index(m, x))


def _magnitude(m: Machine, x: Val) -> Any:
    if x.number.kind not in "bi" or not x.number.weak:
        raise m.error(f"'{x.type}' has no such method; convert it with int()")
    return m.pure(ops.ABS, I64, as_index(m, x))


@intrinsic()
def bit_length(m: Machine, x: Val, /) -> Val:
    return integer(m.sub(word(64), m.pure(ops.CLZ, I64, _magnitude(m, x))))


@intrinsic()
def bit_count(m: Machine, x: Val, /) -> Val:
    return integer(m.pure(ops.POPCOUNT, I64, _magnitude(m, x)))


def is_integer(x: Any, /) -> bool:
    return kind(x) != "f" or bool(x - kernel("floor", x) == 0)


def conjugate(x: Any, /) -> Any:
    return like(x, complex(x.real, -x.imag)) if kind(x) == "c" else x.real


def quotient_and_rest(a: Any, b: Any, /) -> Any:
    return a // b, a % b


def power(base: Any, exp: Any, mod: Any = None) -> Any:
    if mod is None:
        return base**exp
    if not (isinstance(base, int) and isinstance(exp, int) and isinstance(mod, int)):
        raise TypeError("pow() with a modulus needs Python's integers; convert them with int()")
    if mod == 0:
        raise ValueError("pow() 3rd argument cannot be 0")
    size = abs(mod)
    factor, result = base % size, 1 % size
    if exp < 0:
        factor, exp = _inverse(factor, size), -exp
    while exp:
        if exp & 1:
            result = _product(result, factor, size)
        factor, exp = _product(factor, factor, size), exp >> 1
    return result + mod if mod < 0 and result else result


@intrinsic()
def _product(m: Machine, a: Val, b: Val, modulus: Val) -> Val:
    x, y, size = [m.resized(as_index(m, val), I128, False) for val in (a, b, modulus)]
    return integer(m.resized(m.op(ops.UREM, m.op(ops.MUL, x, y), size), I64, False))


def _inverse(x: int, modulus: int) -> int:
    a, b, u, v = x, modulus, 1, 0
    while b:
        a, b, u, v = b, a % b, v, u - a // b * v
    if a != 1:
        raise ValueError("base is not invertible for the given modulus")
    return u % modulus


@intrinsic()
def _round_in_python(m: Machine, x: Val, digits: Val) -> Val:
    return call_host(m, "builtins.round", [x, digits], x.type, may_fail=False)


@intrinsic()
def _is_pythons(m: Machine, x: Val) -> bool:
    return x.number.weak


def rounded(number: Any, ndigits: Any = None) -> Any:
    if kind(number) in ("", "c") or (kind(number) == "b" and not _is_pythons(number)):
        refuse("round() needs a real number, not '", number, "'")
    if ndigits is None:
        return _whole(number)
    return _to_digits(number, index(ndigits))


@intrinsic()
def _whole(m: Machine, x: Val) -> Any:
    return to_int(m, kernels.compute(m, "rint", [x], x.number) if x.number.kind == "f" else x)


def _to_digits(x: Any, digits: int) -> Any:
    if not _is_pythons(x):
        return x.round(digits)
    if kind(x) == "f" and 0 <= digits <= 18:
        scale = float(10**digits)
        whole = kernel("rint", x * scale)
        # Away from a tie, the error of the product cannot change the digits.
        if abs(whole) < 2.0**44 and abs(x * scale - whole) < 0.49:
            return whole / scale
    return _round_in_python(x.real, digits)
