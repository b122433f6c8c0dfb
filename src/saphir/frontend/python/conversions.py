"""The checked conversions of numbers: for arithmetic, for an index, and for an array's element."""

from __future__ import annotations

from saphir.frontend.python.limits import TooBig
from saphir.frontend.python.machine import Machine
from saphir.frontend.python.types import FLOAT, INT, INT64, KINDS, UINT64, Number, Type, Union
from saphir.frontend.python.unions import cast, promoted_view
from saphir.frontend.python.values import NOTHING, Val, as_number, known, number_constant, word
from saphir.ir import floats, ops
from saphir.ir.graph import FALSE, Value, const
from saphir.ir.types import F64, I64

TOO_BIG = (
    "Python int too large for compiled code, where integers have 64 bits; "
    "numpy.uint64 wraps around, and pow(a, b, m) cannot overflow"
)


def is_number(val: Val) -> bool:
    type = val.type
    return isinstance(type, Number) or (
        isinstance(type, Union) and type.members[-1].family == "number"
    )


def numbers(val: Val) -> list[Number]:
    return [member for member in val.type.alternatives() if isinstance(member, Number)]


def is_integer(val: Val) -> bool:
    """Could it be an integer, and if it is not one, another sort of number?"""
    return is_number(val) and any(number.kind in "iu" for number in numbers(val))


def limits(dtype: Number) -> tuple[int, int]:
    bits = 8 * dtype.size
    return (-(1 << bits - 1), (1 << bits - 1) - 1) if dtype.kind == "i" else (0, (1 << bits) - 1)


def _view(val: Val, dtype: Number, is_free: object) -> Val | None:
    """Return the value as a `dtype` without asking what it is, if no alternative needs a check."""
    members = numbers(val)
    if is_free and is_number(val) and all(KINDS[n.kind] <= KINDS[dtype.kind] for n in members):
        return promoted_view(val, dtype)
    return None


def for_arithmetic(m: Machine, val: Val, dtype: Number) -> Val:
    """Convert an operand to the type of NumPy's loop. A Python integer must fit."""
    is_checked = dtype.kind in "iu" and dtype is not INT64
    if isinstance(val.type, Union):
        view = _view(val, dtype, not is_checked or INT not in val.type.members)
        return view or m.dispatch(val, lambda own: for_arithmetic(m, own, dtype))
    if val.type.family == "int":
        return _big_integer(m, known(val), dtype)
    return _fitting(m, val, dtype) if is_checked and val.type is INT else cast(m, val, dtype)


def for_storing(m: Machine, val: Val, dtype: Number, wraps: bool = False) -> Val:
    """Convert a number as `array[i] = number` does, or with `wraps` as `array[mask] = number`."""
    val = as_number(val)
    if isinstance(val.type, Union):
        is_free = dtype.kind in "fc" or all(number.dtype is dtype for number in numbers(val))
        return _view(val, dtype, is_free) or m.dispatch(
            val, lambda own: for_storing(m, own, dtype, wraps)
        )
    if val.type.family == "int":
        return _big_integer(m, known(val), dtype)
    if not isinstance(val.type, Number):
        raise m.error(f"an array of {dtype} cannot hold '{val.type}'")
    source = val.type
    if source.kind == "c" and dtype.kind not in "bc":
        raise m.error(f"a complex number does not convert to {dtype}; take its .real or abs()")
    # NumPy wraps only its own scalars, and unless `wraps` says more, only into unsigned types.
    wraps = (wraps or dtype.kind == "u") and not source.weak
    if dtype.kind not in "iu" or source.kind == "b" or wraps:
        return cast(m, val, dtype)
    return _whole(m, val, dtype)


def for_parameter(m: Machine, val: Val, dtype: Number) -> Val:
    """Convert a number for a declared signature, where no integer wraps around."""
    if dtype.kind not in "iu" or val.number.kind in "bc":
        return for_storing(m, val, dtype)
    return _whole(m, val, dtype)


def _whole(m: Machine, val: Val, dtype: Number) -> Val:
    if val.number.kind == "f":
        val = truncated(m, val, UINT64 if dtype is UINT64 else INT, OverflowError)
    return _fitting(m, val, dtype)


def truncated(m: Machine, val: Val, to: Number = INT, beyond: type = TooBig) -> Val:
    """Translate `int(x)` for a float. `beyond` is raised for a finite one that does not fit."""
    x = cast(m, val, FLOAT).value
    low, high = (-1.0, 2.0**64) if to is UINT64 else (-(2.0**63) - 2048, 2.0**63)
    above, below = [const(F64, floats.from_float(F64, limit)) for limit in (low, high)]

    def fail() -> None:
        m.check(m.test(ops.FEQ, x, x), ValueError, "cannot convert float NaN to integer")
        is_finite = m.test(ops.FEQ, m.op(ops.FSUB, x, x), const(F64, 0))
        m.check(is_finite, OverflowError, "cannot convert float infinity to integer")
        m.fail(beyond, "cannot convert float ", Val(FLOAT, [x]), " to a 64-bit integer")

    def look_closer() -> Val:
        m.unless(m.all_of([m.test(ops.FLT, above, x), m.test(ops.FLT, x, below)]), fail)
        return NOTHING

    # One comparison does for all but the lowest integer.
    is_inside = FALSE if to is UINT64 else m.test(ops.FLT, m.pure(ops.FABS, F64, x), below)
    m.choose(m.opposite(is_inside), look_closer, unlikely=True)
    op = ops.FPTOUI if to is UINT64 else ops.FPTOSI
    return Val(to, [m.pure(op, I64, x, flags=ops.IN_RANGE)])


def _fitting(m: Machine, val: Val, dtype: Number) -> Val:
    source, (low, high) = val.number, limits(dtype)
    least, most = limits(source)
    wide = cast(m, val, INT64).value
    if source is not UINT64:
        own = m.bounds(wide)
        least, most = max(least, own[0]), min(most, own[1])
    if least < low or most > high:
        low, high = max(low, least), min(high, most)
        fits = m.test(ops.ULE, m.op(ops.SUB, wide, word(low)), word(high - low))
        message = "Python integer ", val, f" out of bounds for {dtype}"
        m.check(fits if low <= high else const(fits.type, 0), OverflowError, *message)
    return cast(m, val, dtype)


def _big_integer(m: Machine, number: int, dtype: Number) -> Val:
    if dtype.kind in "iu" and not limits(dtype)[0] <= number <= limits(dtype)[1]:
        m.fail(OverflowError, f"Python integer {number} out of bounds for {dtype}")
    try:
        return number_constant(dtype, bool(number) if dtype.kind == "b" else number)
    except OverflowError as error:  # It is beyond the floats.
        m.fail(OverflowError, str(error))


def as_index(m: Machine, val: Val) -> Value:
    """Translate `operator.index(x)`."""
    val = as_number(val)
    if isinstance(val.type, Union):
        view = _view(val, INT64, all(_is_plain_integer(member) for member in val.type.members))
        return (view or m.dispatch(val, lambda own: Val(INT, [as_index(m, own)]))).value
    if val.type.family == "int":
        m.fail(TooBig, TOO_BIG)
    if not isinstance(val.type, Number) or val.type.kind in "fc" or val.type.name == "bool_":
        raise m.error(f"'{val.type}' cannot be interpreted as an integer; use int() or //")
    wide = cast(m, val, INT).value
    if val.type is UINT64:
        m.check(m.test(ops.SLE, word(0), wide), TooBig, TOO_BIG)
        return m.bounded(wide, 0, limits(INT64)[1])
    return wide


def _is_plain_integer(type: Type) -> bool:
    return isinstance(type, Number) and type.kind in "iu" and type is not UINT64
