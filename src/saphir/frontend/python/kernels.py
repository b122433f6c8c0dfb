"""What NumPy's ufuncs do to one element, where that is a few instructions.

The library's "kernel" table has the others.
"""

from __future__ import annotations

from saphir.frontend.python.library import find
from saphir.frontend.python.machine import Machine
from saphir.frontend.python.types import Number
from saphir.frontend.python.unions import cast
from saphir.frontend.python.values import Val, constant
from saphir.ir import ops
from saphir.ir.graph import Value, const
from saphir.ir.ops import Op
from saphir.ir.types import I1, I8, I64

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

COMPARISONS = ("less", "less_equal", "greater", "greater_equal", "equal", "not_equal")

_BITWISE = {"bitwise_and": ops.AND, "bitwise_or": ops.OR, "bitwise_xor": ops.XOR}
_INTEGER = {"add": ops.ADD, "subtract": ops.SUB, "multiply": ops.MUL, **_BITWISE}
_OPCODES: dict[str, dict[str, Op]] = {
    "b": {"add": ops.OR, "multiply": ops.AND, "maximum": ops.OR, "minimum": ops.AND, **_BITWISE},
    "i": {**_INTEGER, "maximum": ops.SMAX, "minimum": ops.SMIN, "absolute": ops.ABS},
    "u": {**_INTEGER, "maximum": ops.UMAX, "minimum": ops.UMIN},
    "f": {
        "add": ops.FADD,
        "subtract": ops.FSUB,
        "multiply": ops.FMUL,
        "divide": ops.FDIV,
        "negative": ops.FNEG,
        "absolute": ops.FABS,
        "fabs": ops.FABS,
        "sqrt": ops.FSQRT,
        "floor": ops.FFLOOR,
        "ceil": ops.FCEIL,
        "trunc": ops.FTRUNC,
        "rint": ops.FNEAREST,
    },
    "c": {"add": ops.FADD, "subtract": ops.FSUB, "negative": ops.FNEG},
}
_ORDERS = {"i": (ops.SLT, ops.SLE), "u": (ops.ULT, ops.ULE), "f": (ops.FLT, ops.FLE)}


def licences(m: Machine) -> int:
    return ops.LICENCES if m.settings.fastmath else 0


def compute(m: Machine, kernel: Any, args: list[Val], result: Number) -> Val:
    """Apply a ufunc, by name, or a function of the library's, to numbers of the types it takes."""
    parts = _directly(m, kernel, args) if isinstance(kernel, str) else None
    if parts is not None:
        return Val(result, parts)
    if isinstance(kernel, str):
        name, kernel = kernel, find("kernel", kernel)
        if kernel is None:
            raise m.error(f"numpy.{name} of '{args[0].type}' is not supported")

    return m.dispatch(m.invoke(constant(kernel), *args), lambda own: cast(m, own, result))


def _directly(m: Machine, name: str, args: list[Val]) -> list[Value] | None:
    kind, a, b = args[0].number.kind, args[0].parts[0], args[-1].parts[0]
    op = _OPCODES[kind].get(name)
    if op is not None:
        flags = licences(m) if a.type.is_float else 0
        columns = zip(*[arg.parts for arg in args], strict=True)
        if len(args) == 2:
            return [m.op(op, x, y, flags) for x, y in columns]
        return [m.pure(op, a.type, x, flags=flags) for (x,) in columns]
    if name == "positive" or (name == "absolute" and kind in "bu"):
        return list(args[0].parts)
    if name in COMPARISONS and kind != "c":
        return [_compare(m, name, *args)]
    if kind in "fc":
        return None
    if name == "invert":
        return [m.op(ops.XOR, a, const(a.type, -1))]
    if name == "negative":
        return [m.op(ops.SUB, const(a.type, 0), a)]
    if name in ("left_shift", "right_shift"):
        return [_shift(m, name == "left_shift", kind == "i", a, b)]
    if name in ("floor_divide", "remainder"):
        return [_divide(m, name == "remainder", kind == "i", a, b)]
    return None


def _compare(m: Machine, name: str, left: Val, right: Val) -> Value:
    if name.startswith("greater"):
        name, left, right = name.replace("greater", "less"), right, left
    kind, a, b = left.number.kind, left.value, right.value
    is_mixed = kind != right.number.kind
    if name.startswith("less"):
        if kind == "b":
            kind, a, b = "u", m.resized(a, I8, False), m.resized(b, I8, False)
        op = _ORDERS["u" if is_mixed else kind][name != "less"]
    else:
        op = ((ops.FEQ, ops.FNE) if kind == "f" else (ops.EQ, ops.NE))[name != "equal"]
    answer = m.pure(op, I1, a, b, flags=licences(m)) if kind == "f" else m.test(op, a, b)
    if not is_mixed:
        return answer
    # One is an int64 and one a uint64, and a negative number is the smaller.
    is_negative = m.test(ops.SLT, a if kind == "i" else b, const(a.type, 0))
    if name == "not_equal" or (name != "equal" and kind == "i"):
        return m.any_of([is_negative, answer])
    return m.all_of([m.opposite(is_negative), answer])


def _shift(m: Machine, is_left: bool, signed: bool, a: Value, count: Value) -> Value:
    """A count that is negative or too large shifts everything out."""
    bits = a.type.bits
    in_range = m.test(ops.ULT, count, const(a.type, bits))
    if signed and not is_left:
        return m.op(ops.ASHR, a, m.pick(in_range, count, const(a.type, bits - 1)))
    return m.pick(in_range, m.op(ops.SHL if is_left else ops.LSHR, a, count), const(a.type, 0))


def _divide(m: Machine, wants_rest: bool, signed: bool, a: Value, b: Value) -> Value:
    """Round towards minus infinity. Dividing by zero gives zero, and the lowest by -1 wraps."""
    zero, one = const(a.type, 0), const(a.type, 1)
    if b.op is ops.CONST and m.bounds(b)[0] > 0 and b.aux & (b.aux - 1) == 0:
        if wants_rest:
            return m.op(ops.AND, a, const(a.type, b.aux - 1))
        return m.op(ops.ASHR if signed else ops.LSHR, a, const(a.type, b.aux.bit_length() - 1))
    is_zero = m.test(ops.EQ, b, zero)
    if not signed or min(m.bounds(a)[0], m.bounds(b)[0]) >= 0:
        answer = m.op(ops.UREM if wants_rest else ops.UDIV, a, m.pick(is_zero, one, b))
        return answer if wants_rest else m.pick(is_zero, zero, answer)
    is_odd = m.any_of([is_zero, m.test(ops.EQ, b, const(a.type, -1))])
    safe = m.pick(is_odd, one, b)
    rest = m.op(ops.SREM, a, safe)
    is_off = m.test(ops.SLT, rest, zero)
    if m.bounds(b)[0] < 0:
        signs_differ = m.test(ops.SLT, m.op(ops.XOR, rest, safe), zero)
        is_off = m.all_of([m.test(ops.NE, rest, zero), signs_differ])
    if wants_rest:
        answer = m.pick(is_off, m.op(ops.ADD, rest, safe), rest)
        is_small = a.type is I64 and m.bounds(b)[0] >= 0
        return m.bounded(answer, 0, max(m.bounds(b)[1] - 1, 0)) if is_small else answer
    answer = m.op(ops.SUB, m.op(ops.SDIV, a, safe), m.resized(is_off, a.type, False))
    return m.pick(is_odd, m.op(ops.MUL, a, b), answer)
