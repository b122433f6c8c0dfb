"""Combines the partial results of a group's threads, by the reductions that a device has.

A partial result may have one of several types, so each type gets a total of its own, with a word
that says whether any thread had it. The host combines those, by Python's or NumPy's rules.
"""

from __future__ import annotations

from math import inf, nan

from saphir.frontend.python.conversions import TOO_BIG, limits, numbers
from saphir.frontend.python.limits import TooBig
from saphir.frontend.python.machine import Machine
from saphir.frontend.python.types import FLOAT, INT, INT64, UINT64, Number
from saphir.frontend.python.unions import cast, is_one_of, payload
from saphir.frontend.python.values import Val, integer, make_tuple, number_constant, word
from saphir.ir import kernels, ops
from saphir.ir.graph import TRUE, Value, const
from saphir.ir.types import I32

_BITWISE = {"bitwise_and": (ops.AND, -1), "bitwise_or": (ops.OR, 0), "bitwise_xor": (ops.XOR, 0)}
_LEAST, _GREATEST = ("min", "minimum", "fmin"), ("max", "maximum", "fmax")
_SURE_TO_FIT = 2.0**63 - 2.0**20  # A product of floats has rounding errors.
_HALF = word(32)


def over_group(m: Machine, name: str, partial: Val) -> Val:
    """Return a pair for each type: did it occur, and what `restored` makes a total of."""
    pairs = []
    for number in numbers(partial):
        has_it = is_one_of(m, partial, number.__eq__)
        total = _total(m, name, payload(partial, number), has_it)
        pairs.append(make_tuple([integer(m.resized(_any(m, has_it), INT.parts[0], False)), total]))
    return make_tuple(pairs)


def restored(m: Machine, name: str, total: Val) -> Val:
    """Python's integers may have overflowed, which only the host can raise."""
    if isinstance(total.type, Number):
        return total
    first, second = total.items()
    if name == "multiply":
        size = m.pure(ops.FABS, second.value.type, second.value)
        m.check(
            m.test(ops.FLT, size, number_constant(FLOAT, _SURE_TO_FIT).value),
            OverflowError,
            TOO_BIG,
        )
        return first
    high = m.op(ops.ADD, first.value, m.op(ops.LSHR, second.value, _HALF))
    low = m.op(ops.AND, second.value, word(I32.mask))
    fits = m.test(ops.EQ, m.op(ops.ASHR, m.op(ops.SHL, high, _HALF), _HALF), high)
    m.check(fits, TooBig, TOO_BIG)
    return integer(m.op(ops.OR, m.op(ops.SHL, high, _HALF), low))


def _reduce(m: Machine, op: ops.Op, value: Value, has_it: Value, identity: Value) -> Value:
    return kernels.group_reduce(m, m.unit.translation.module, op, m.pick(has_it, value, identity))


def _any(m: Machine, truth: Value) -> Value:
    if truth.op is ops.CONST:
        return truth
    zero = const(I32, 0)
    return m.test(ops.NE, _reduce(m, ops.OR, m.resized(truth, I32, False), TRUE, zero), zero)


def _total(m: Machine, name: str, own: Val, has_it: Value) -> Val:
    number = own.number
    is_known = name in ("add", "multiply", *_BITWISE, *_LEAST, *_GREATEST)
    if not is_known or (number.kind == "c" and name != "add"):
        raise m.error(f"a device cannot reduce '{number}' with {name}")
    if number.kind in "fc":
        real = Val(number.dtype if number.kind == "f" else number, own.parts)
        return Val(number, [_float_total(m, name, real, part, has_it) for part in own.parts])
    wide = UINT64 if number.kind == "u" else INT64
    value = cast(m, own, wide).value
    if number is INT and name == "add":  # The sums of the halves cannot overflow.
        halves = m.op(ops.ASHR, value, _HALF), m.op(ops.AND, value, word(I32.mask))
        return make_tuple([integer(_reduce(m, ops.ADD, half, has_it, word(0))) for half in halves])
    if name in _LEAST:
        op, identity = ops.UMIN if wide is UINT64 else ops.SMIN, limits(wide)[1]
    elif name in _GREATEST:
        op, identity = ops.UMAX if wide is UINT64 else ops.SMAX, limits(wide)[0]
    else:
        op, identity = _BITWISE.get(name) or ((ops.ADD, 0) if name == "add" else (ops.MUL, 1))
    total = cast(m, Val(wide, [_reduce(m, op, value, has_it, word(identity))]), number)
    if number is INT and name == "multiply":  # A product of floats shows whether it has wrapped.
        return make_tuple([total, _total(m, name, cast(m, own, FLOAT), has_it)])
    return total


def _float_total(m: Machine, name: str, model: Val, value: Value, has_it: Value) -> Value:
    def like(number: float) -> Value:
        return number_constant(model.number, number).parts[0]

    if name in ("add", "multiply"):
        op, identity = (ops.FADD, -0.0) if name == "add" else (ops.FMUL, 1.0)
        return _reduce(m, op, value, has_it, like(identity))
    op, identity = (ops.FMIN, inf) if name in _LEAST else (ops.FMAX, -inf)
    is_number = m.test(ops.FEQ, value, value)
    counts = m.all_of([has_it, is_number])
    total = _reduce(m, op, value, counts, like(identity))
    if name.startswith("f"):
        return m.pick(_any(m, counts), total, like(nan))
    return m.pick(_any(m, m.all_of([has_it, m.opposite(is_number)])), like(nan), total)
