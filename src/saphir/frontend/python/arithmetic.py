"""Operators on numbers: Python's rules between its own, and otherwise NumPy's."""

from __future__ import annotations

import operator
from math import inf, nan, nextafter

from saphir.frontend.python import kernels
from saphir.frontend.python.bytecode import SYMBOLS
from saphir.frontend.python.conversions import TOO_BIG, for_arithmetic, numbers
from saphir.frontend.python.emitter import ZERO
from saphir.frontend.python.kernels import COMPARISONS
from saphir.frontend.python.limits import TooBig
from saphir.frontend.python.machine import Machine
from saphir.frontend.python.promotion import resolve
from saphir.frontend.python.types import (
    BOOL,
    BOOL_,
    COMPLEX,
    FLOAT,
    FLOAT64,
    INT,
    INT64,
    KINDS,
    WEAK,
    Number,
    Type,
    Union,
)
from saphir.frontend.python.unions import by_dtype, by_type, is_one_of
from saphir.frontend.python.values import LOWEST, UNKNOWN, Val, constant, known, word
from saphir.ir import ops
from saphir.ir.graph import FALSE, TRUE, Value, const
from saphir.ir.types import I32
from saphir.support.diagnostics import CompileError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_BITWISE = ("bitwise_and", "bitwise_or", "bitwise_xor")
_CHECKED = {
    "add": (ops.ADD, ops.SADD_OVERFLOW),
    "subtract": (ops.SUB, ops.SSUB_OVERFLOW),
    "multiply": (ops.MUL, ops.SMUL_OVERFLOW),
}
_DIVISIONS = ("divide", "floor_divide", "remainder")
# Python and NumPy differ in these by a check at most, so one piece of code serves a union of both.
_SHARED = (*_CHECKED, *_BITWISE, *COMPARISONS, *_DIVISIONS)
_FUNCTIONS = {
    "subtract": "sub",
    "multiply": "mul",
    "divide": "truediv",
    "floor_divide": "floordiv",
    "remainder": "mod",
    "power": "pow",
    "left_shift": "lshift",
    "right_shift": "rshift",
    "bitwise_and": "and_",
    "bitwise_or": "or_",
    "bitwise_xor": "xor",
    "negative": "neg",
    "positive": "pos",
    "absolute": "abs",
    **dict(zip(COMPARISONS, ("lt", "le", "gt", "ge", "eq", "ne"), strict=True)),
}

# The types of the operands and of the result, and whether the rules are Python's.
_Plan = tuple[tuple[Number, ...], bool]


def _is_weak(type: Type) -> bool:
    return isinstance(type, Number) and type.weak


def _plan(name: str, left: Number, right: Number) -> _Plan:
    # A float64 is a float, so a complex number on the left takes it as its own.
    if not (left.weak and right.weak) and not (left is COMPLEX and right is FLOAT64):
        return resolve(name, (left, right)), False
    rank = max(KINDS[left.kind], KINDS[right.kind], name not in _BITWISE)
    common = (BOOL, INT, FLOAT, COMPLEX)[rank].dtype
    is_refused = name in (*_BITWISE, "left_shift", "right_shift") and rank > 1
    if is_refused or (rank == 3 and name in (*COMPARISONS[:4], *_DIVISIONS[1:])):
        raise CompileError(f"unsupported operand types for {SYMBOLS[name]}: '{left}' and '{right}'")
    if name in COMPARISONS:
        is_exact = rank == 2 and INT in (left, right)
        return ((left.dtype, right.dtype, BOOL_) if is_exact else (common, common, BOOL_)), True
    return (common, common, FLOAT64 if name == "divide" and rank == 1 else common), True


def _plan_or_error(name: str, left: Number, right: Number) -> _Plan | str:
    try:
        return _plan(name, left, right)
    except CompileError as error:
        return error.message


def binary(m: Machine, name: str, left: Val, right: Val) -> Val:
    if name in COMPARISONS:
        left, right = _as_float(m, left, right), _as_float(m, right, left)
    found = {_plan_or_error(name, a, b) for a in numbers(left) for b in numbers(right)}
    plans = [plan for plan in found if not isinstance(plan, str)]
    types, is_python = plans[0] if plans else ((), False)
    is_shared = name in _SHARED and all(type.kind != "c" for type in types)
    if (
        len(plans) < len(found)
        or any(p[0] != types for p in plans)
        or (plans[1:] and not is_shared)
    ):
        row = [left, right]
        for sort in (by_dtype, by_type):
            for n, val in enumerate(row):
                if len(set(map(sort, numbers(val)))) > 1:
                    return m.dispatch_nth(row, n, lambda own: binary(m, name, *own), sort)
        raise m.error(str(found.pop()))
    a, b = for_arithmetic(m, left, types[0]), for_arithmetic(m, right, types[1])
    weak = TRUE if is_python else FALSE
    if plans[1:]:
        weak = m.all_of(is_one_of(m, val, _is_weak) for val in (left, right))
    if weak is FALSE:
        return kernels.compute(m, name, [a, b], types[2])
    result = _in_python(m, name, a, b, types[2], weak)
    if isinstance(result.type, Union):
        return result
    dtype = result.number.dtype
    if weak is TRUE:
        return Val(WEAK[dtype], result.parts)
    return Val(Union((dtype, WEAK[dtype])), (m.resized(weak, I32, False), *result.parts))


def _as_float(m: Machine, val: Val, other: Val) -> Val:
    """To compare a small integer with a float, converting it loses nothing."""
    if val.type is INT and all(number.kind in "fc" for number in numbers(other)):
        low, high = m.bounds(val.value)
        if max(-low, high) <= 2**53:
            return Val(FLOAT, for_arithmetic(m, val, FLOAT64).parts)
    return val


def _in_python(m: Machine, name: str, a: Val, b: Val, result: Number, weak: Value) -> Val:
    """Compute by Python's rules where `weak` holds, and by NumPy's where it does not."""
    dtype, strong = a.number, m.opposite(weak)
    weak_a, weak_b = Val(WEAK[dtype], a.parts), Val(WEAK[b.number], b.parts)
    if name in COMPARISONS and dtype is not b.number:
        return kernels.compute(m, name, _exactly(m, weak_a, weak_b), result)
    if dtype is INT64 and name in _CHECKED:
        op, test = _CHECKED[name]
        low, high = m.exact_bounds(op, a.value, b.value)
        is_safe = low >= LOWEST and high < -LOWEST
        if not is_safe:
            overflows = m.test(test, a.value, b.value)
            m.check(m.any_of([strong, m.opposite(overflows)]), TooBig, TOO_BIG)
        return Val(dtype, [m.op(op, a.value, b.value, ops.NSW if is_safe or weak is TRUE else 0)])
    if name in _DIVISIONS and not m.settings.numpy_errors:
        op = ops.NE if dtype is INT64 else ops.FNE
        nonzero = [m.test(op, part, const(part.type, 0)) for part in b.parts]
        m.check(m.any_of([strong, *nonzero]), ZeroDivisionError, _zero_message(name, weak_b.number))
        if dtype is INT64 and weak is TRUE and m.bounds(b.value)[0] == 0:
            b = Val(dtype, [m.bounded(b.value, 1, m.bounds(b.value)[1])])
    if dtype is INT64 and name == "floor_divide":
        fits = [m.test(ops.NE, a.value, word(LOWEST)), m.test(ops.NE, b.value, word(-1))]
        m.check(m.any_of([strong, *fits]), TooBig, TOO_BIG)
    if dtype is INT64 and name.endswith("_shift"):
        m.check(m.test(ops.SLE, ZERO, b.value), ValueError, "negative shift count")
        shifted = kernels.compute(m, name, [a, b], result)
        if name == "left_shift":
            _check_shift(m, a, b, shifted)
        return shifted
    if name == "power" or (name == "divide" and dtype is not FLOAT64):
        return m.invoke(f"{WEAK[dtype]}.{name}", weak_a, weak_b)
    return kernels.compute(m, name, [a, b], result)


def _check_shift(m: Machine, number: Val, count: Val, shifted: Val) -> None:
    (low, high), most = m.bounds(number.value), m.bounds(count.value)[1]
    if most > 63 or low << max(most, 0) < LOWEST or high << max(most, 0) >= -LOWEST:
        back = kernels.compute(m, "right_shift", [shifted, count], INT64)
        m.check(m.test(ops.EQ, back.value, number.value), TooBig, TOO_BIG)


def _exactly(m: Machine, a: Val, b: Val) -> list[Val]:
    """Return two floats that compare as an integer and a float do."""
    whole, real = (a, b) if a.type is INT else (b, a)
    pair = [m.invoke("int.excess", whole, real), constant(0.0)]
    return [Val(FLOAT64, val.parts) for val in (pair if a is whole else pair[::-1])]


def _zero_message(name: str, type: Number) -> str:
    """Ask this version of CPython for its own words."""
    zero = {INT: 0, FLOAT: 0.0, COMPLEX: 0j}[type]
    try:
        getattr(operator, _FUNCTIONS[name])(zero, zero)
    except ZeroDivisionError as error:
        return str(error)
    raise AssertionError


def unary(m: Machine, name: str, val: Val) -> Val:
    """Translate `-x`, `+x`, `~x` or `abs(x)`."""
    if isinstance(val.type, Union):
        members = val.type.members
        if members == (FLOAT64, FLOAT) and name != "invert":
            result = kernels.compute(m, name, [Val(FLOAT64, val.parts[1:])], FLOAT64)
            return Val(val.type, (val.parts[0], *result.parts))
        return m.dispatch(val, lambda own: unary(m, name, own))
    number = INT if val.type is BOOL else val.number
    if number.weak and name == "invert" and number is not INT:
        raise m.error(f"bad operand type for unary ~: '{number}'")
    if number is COMPLEX and name == "absolute":
        return m.invoke("complex.absolute", val)
    types = (number.dtype,) * 2 if number.weak else resolve(name, (number,), m)
    operand = for_arithmetic(m, val, types[0])
    if number is INT and name in ("negative", "absolute"):
        m.check(m.test(ops.NE, operand.value, word(LOWEST)), TooBig, TOO_BIG)
    result = kernels.compute(m, name, [operand], types[1])
    return Val(number, result.parts) if number.weak else result


def fold(m: Machine, name: str, *values: Any) -> Val:
    """Apply an operator to constants, of which one is too big for an `int` of ours."""
    if name in ("power", "left_shift") and abs(values[1]) > 4096:
        m.fail(TooBig, TOO_BIG)
    try:
        return constant(getattr(operator, _FUNCTIONS.get(name, name))(*values))
    except (ArithmeticError, ValueError) as error:
        m.fail(type(error), str(error))
    except TypeError as error:
        raise m.error(str(error)) from None


def with_big_integer(m: Machine, name: str, left: Val, right: Val) -> Val:
    """One operand is a constant that needs over 64 bits, such as a mask for a `uint64`."""
    if isinstance(left.type, Union):
        return m.dispatch(left, lambda own: with_big_integer(m, name, own, right))
    if isinstance(right.type, Union):
        return m.dispatch(right, lambda own: with_big_integer(m, name, left, own))
    values = known(left), known(right)
    big, other = (values[0], right) if left.type.family == "int" else (values[1], left)
    number = other.number if other.parts else INT
    if number.weak and UNKNOWN not in values:
        return fold(m, name, *values)
    if (
        name in COMPARISONS
        and number.kind in "biu"
        and not (number.name == "uint64" and big >> 64 == 0)
    ):
        sign = fold(m, name, *[big if val is not other else 0 for val in (left, right)])
        return sign if number.weak else Val(BOOL_, sign.parts)
    if number.weak and number.kind in "bi":
        value = for_arithmetic(m, other, INT64).value
        if name == "remainder" and other is left and big > 0:
            m.check(m.test(ops.SLE, ZERO, value), TooBig, TOO_BIG)
            return Val(INT, [value])
        if name == "bitwise_and" and big > 0:
            m.check(m.test(ops.SLE, ZERO, value), TooBig, TOO_BIG)
            return Val(INT, [m.op(ops.AND, value, word(big & (-LOWEST - 1)))])
        m.fail(TooBig, TOO_BIG)
    if number.weak and name in COMPARISONS:
        bound = constant(_float_bound(name, big, other is left))
        return binary(m, name, *[val if val is other else bound for val in (left, right)])
    types = _plan(
        name, *[number if val is other else FLOAT if number.weak else INT for val in (left, right)]
    )[0]
    if number.name == "uint64" and name in COMPARISONS:
        types = (number, number, BOOL_)
    a, b = for_arithmetic(m, left, types[0]), for_arithmetic(m, right, types[1])
    if number.weak:
        return binary(m, name, Val(WEAK[types[0]], a.parts), Val(WEAK[types[1]], b.parts))
    return kernels.compute(m, name, [a, b], types[2])


def _float_bound(name: str, big: int, is_right: bool) -> float:
    """Return a float that every float compares with as it does with `big`."""
    try:
        near = float(big)
    except OverflowError:
        near = inf if big > 0 else -inf
    if near == big:
        return near
    if name in ("equal", "not_equal"):
        return nan
    if (name in ("less", "greater_equal")) == is_right:
        return near if near > big else nextafter(near, inf)
    return near if near < big else nextafter(near, -inf)
