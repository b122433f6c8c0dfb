"""What each scalar opcode computes, as terms. No opcode is defined a second time here.

A private copy of `ir/semantics.py` runs on terms in place of integers. It sees stand-ins for three
built-ins, for `Type.signed`, and for `ir/floats.py`, whose operations become those of IEEE 754.
"""

from __future__ import annotations

import builtins
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from saphir import ir
from saphir.ir import floats, ops, semantics
from saphir.ir.ops import Op
from saphir.ir.types import F80, SCALARS, Type
from saphir.rules.prover.terms import Number, Term, choose, explore, make, negate, node

# `to_int` stops at this power of two, which is beyond every integer type.
HUGE_BITS = 129


def meaning(
    op: Op, type: Type, operand_type: Type, args: list[Number], flags: int = 0
) -> tuple[Number, Number]:
    """Like `semantics.evaluate`. Return the result, and the condition that it is defined."""
    is_known = not any(isinstance(arg, Term) for arg in args)
    module: Any = semantics if is_known else _symbolic_semantics()
    types = (type, operand_type) if is_known else (_Type(type), _Type(operand_type))

    def run() -> Any:
        try:
            return module.evaluate(op, *types, args, flags)
        except module.Undefined:
            return None

    return explore(run)


def is_valid(type: Type, pattern: Number) -> Any:
    """The x87 makes no number whose leading bit disagrees with its exponent."""
    return (pattern >> 63 & 1) == (pattern >> 64 & 0x7FFF != 0) if type is F80 else 1


def is_finite(type: Type, pattern: Number) -> Number:
    if not isinstance(pattern, Term):
        return int(floats.is_finite(type, pattern))
    return _test("is_finite")(type, pattern)


def same_float(type: Type, a: Number, b: Number) -> Number:
    """Have the two the same pattern, or are both NaNs?"""
    if isinstance(a, Term) or isinstance(b, Term):
        return 1 if a is b else _test("same")(type, a, b)
    return int(a == b or (floats.is_nan(type, a) and floats.is_nan(type, b)))


class _Type:
    def __init__(self, type: Type) -> None:
        self.name, self.bits, self.mask, self.size = type.name, type.bits, type.mask, type.size
        self.is_vector = False

    def signed(self, pattern: Number) -> Any:
        return make("signed", pattern, self.bits)


def _float(kind: str, type: Any, source: Any, args: tuple[Number, ...]) -> Term:
    detail = (SCALARS[type.name], source and SCALARS[source.name])
    return node(kind, args, detail, 0, type.mask)


def _arithmetic(kind: str) -> Callable[..., Term]:
    return lambda type, *args: _float(kind, type, type, args)


def _test(kind: str) -> Callable[..., Term]:
    return lambda type, *args: node(kind, args, (None, SCALARS[type.name]), 0, 1)


def _compare(type: Type, a: Number, b: Number) -> Number:
    """The stand-in for None is 2."""
    less, equal = _test("fless"), _test("fequal")
    unless_less = choose(less(type, b, a), 1, choose(equal(type, a, b), 0, 2))
    return choose(less(type, a, b), -1, unless_less)


def _to_int(type: Type, a: Number) -> Term:
    return node("to_int", (a,), (None, SCALARS[type.name]), -1 << HUGE_BITS, 1 << HUGE_BITS)


def _from_bytes(data: list[Number], order: str) -> Number:
    number: Number = 0
    for byte in data[:: 1 if order == "big" else -1]:
        number = number << 8 | byte
    return number


_FLOATS = SimpleNamespace(
    add=_arithmetic("fadd"),
    subtract=_arithmetic("fsub"),
    multiply=_arithmetic("fmul"),
    divide=_arithmetic("fdiv"),
    fma=_arithmetic("fma"),
    square_root=_arithmetic("fsqrt"),
    to_whole=lambda type, a, direction: _float(direction, type, type, (a,)),
    convert=lambda type, source, a: _float("convert", type, source, (a,)),
    from_int=lambda type, a: _float("from_int", type, None, (a,)),
    to_int=_to_int,
    compare=_compare,
    is_finite=_test("is_finite"),
    is_nan=_test("is_nan"),
    is_negative=_test("is_negative"),
    sign_bit=floats.sign_bit,
)


def _import(name: str, *rest: Any) -> Any:
    if name == "saphir.ir":
        return SimpleNamespace(floats=_FLOATS, ops=ops)
    return builtins.__import__(name, *rest)


@cache
def _symbolic_semantics() -> SimpleNamespace:
    stand_ins = {
        "__import__": _import,
        "int": SimpleNamespace(from_bytes=_from_bytes),
        "min": lambda a, b: choose(b < a, b, a),
        "max": lambda a, b: choose(negate(a < b), a, b),
    }
    names: dict[str, Any] = {"__name__": "semantics", "__builtins__": vars(builtins) | stand_ins}
    path = Path(ir.__file__).with_name("semantics.py")
    exec(compile(path.read_text(encoding="utf-8"), path, "exec"), names)
    return SimpleNamespace(**names)
