"""Unbounded integers that are not known yet. Python's operators build expressions of them.

A term knows its least and greatest value, so a solver can give it just the bits that it needs.
Conditions are terms that are 0 or 1, and floats are their bit patterns. Each term exists once.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias
from weakref import WeakValueDictionary

Number: TypeAlias = "Term | int"

# The other kinds are "variable", "choose", and operations on floats, whose `detail` has the types.
_FOLD: dict[str, Callable[..., int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": lambda a, b: a // b if b else 0,  # Where b is zero, nothing uses these two.
    "mod": lambda a, b: a % b if b else 0,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "shl": operator.lshift,
    "shr": operator.rshift,
    "less": operator.lt,
    "equal": operator.eq,
    "wrap": lambda a, bits: a % (1 << bits),
    "signed": lambda a, bits: (a + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1),
    "length": int.bit_length,
    "count": int.bit_count,
}
_terms: WeakValueDictionary[tuple[object, ...], Term] = WeakValueDictionary()
# For each `explore` that is running: the conditions met on this path, and how they came out.
_paths: list[dict[Term, bool]] = []


def _operator(kind: str) -> tuple[Callable[[Term, Number], Any], Callable[[Term, Number], Any]]:
    return (lambda a, b: make(kind, a, b)), (lambda a, b: make(kind, b, a))


class Term:
    __slots__ = ("__weakref__", "args", "detail", "high", "kind", "low")

    def __init__(self, kind: str, args: tuple[Number, ...], detail: Any, low: int, high: int):
        self.kind, self.args, self.detail, self.low, self.high = kind, args, detail, low, high

    __add__, __radd__ = _operator("add")
    __sub__, __rsub__ = _operator("sub")
    __mul__, __rmul__ = _operator("mul")
    __floordiv__, __rfloordiv__ = _operator("div")
    __mod__, __rmod__ = _operator("mod")
    __and__, __rand__ = _operator("and")
    __or__, __ror__ = _operator("or")
    __xor__, __rxor__ = _operator("xor")
    __lshift__, __rlshift__ = _operator("shl")
    __rshift__, __rrshift__ = _operator("shr")
    __lt__, __gt__ = _operator("less")
    __hash__ = object.__hash__

    def __eq__(self, other: Any) -> Any:
        return make("equal", self, other)

    def __ne__(self, other: Any) -> Any:
        return negate(self == other)

    def __le__(self, other: Number) -> Any:
        return negate(self > other)

    def __ge__(self, other: Number) -> Any:
        return negate(self < other)

    def __neg__(self) -> Any:
        return 0 - self

    def __invert__(self) -> Any:
        return self ^ -1

    def __abs__(self) -> Any:
        if self.low >= 0:
            return self
        return node("choose", (self < 0, -self, self), None, 0, max(-self.low, self.high))

    def __bool__(self) -> bool:
        if not _paths:
            raise TypeError("only code under `explore` can branch on a term")
        condition = self if (self.low, self.high) == (0, 1) else self != 0
        if isinstance(condition, Term):
            return _paths[-1].setdefault(condition, True)
        return bool(condition)

    def bit_length(self) -> Any:
        return make("length", abs(self))

    def bit_count(self) -> Any:
        return make("count", abs(self))

    def to_bytes(self, size: int, order: str) -> list[Number]:
        return [self >> 8 * n & 255 for n in range(size)][:: 1 if order == "little" else -1]

    def __repr__(self) -> str:
        return f"({self.kind} {self.detail or ''} {' '.join(map(repr, self.args))})"


def variable(name: str, bits: int) -> Term:
    return node("variable", (), (name, bits), 0, (1 << bits) - 1)


def node(kind: str, args: tuple[Number, ...], detail: Any, low: int, high: int) -> Term:
    key = (kind, detail, low, high, *[(id(a),) if isinstance(a, Term) else a for a in args])
    term = _terms.get(key)
    if term is None:
        term = _terms[key] = Term(kind, args, detail, low, high)
    return term


def bounds(number: Number) -> tuple[int, int]:
    return (number.low, number.high) if isinstance(number, Term) else (number, number)


def width(*numbers: Number) -> tuple[int, bool]:
    """Return how many bits hold each of the numbers, and whether one of those bits is a sign."""
    ends = [end for number in numbers for end in bounds(number)]
    is_signed = min(ends) < 0
    return max(max([max(end, ~end) for end in ends]).bit_length() + is_signed, 1), is_signed


def make(kind: str, *operands: Number) -> Any:
    """Return an operation on integers, which is a plain `int` if only one value is possible."""
    args = tuple([arg if isinstance(arg, Term) else int(arg) for arg in operands])
    if not any(isinstance(arg, Term) for arg in args):
        return int(_FOLD[kind](*args))
    simpler = _simpler(kind, args[0], args[-1])
    if simpler is not None:
        return simpler
    low, high = _range(kind, args[0], args[-1])
    return low if low == high else node(kind, args, None, low, high)


def _simpler(kind: str, a: Number, b: Number) -> Any:
    if isinstance(b, Term):
        if kind in ("and", "or") and not isinstance(a, Term):
            return _simpler(kind, b, a)
        return 1 if kind == "equal" and a is b else None
    assert isinstance(a, Term)
    if kind == "and" and b >= 0 and b & (b + 1) == 0:
        return make("wrap", a, b.bit_length())
    if kind in ("div", "mod") and b > 0 and b.bit_count() == 1:
        return make("shr" if kind == "div" else "wrap", a, b.bit_length() - 1)
    if kind == "wrap" and a.low >= 0 and a.high < 1 << b:
        return a
    if kind == "wrap" and a.kind in ("wrap", "signed") and b <= a.args[1]:
        return make("wrap", a.args[0], b)
    if kind == "signed":
        inner = a.args[0] if a.kind == "wrap" and a.args[1] == b else a
        low, high = bounds(inner)
        return inner if -(1 << b - 1) <= low and high < 1 << b - 1 else None
    return a if b == 0 and kind in ("add", "sub", "or", "xor", "shl", "shr") else None


def _range(kind: str, a: Number, b: Number) -> tuple[int, int]:
    (a_low, a_high), (b_low, b_high) = bounds(a), bounds(b)
    if kind in ("add", "sub", "mul", "shl", "shr", "less", "length"):
        # These are monotonic in each operand.
        operands = [(x, y) for x in (a_low, a_high) for y in (b_low, b_high)]
        ends = [int(_FOLD[kind](*pair[: 1 if kind == "length" else 2])) for pair in operands]
        return min(ends), max(ends)
    if kind in ("div", "mod"):
        if a_low < 0 or b_low < 0:
            raise NotImplementedError("the prover divides only numbers that are not negative")
        return 0, a_high
    if kind == "equal":
        return 0, int(a_low <= b_high and b_low <= a_high)
    if kind == "wrap":
        return 0, (1 << b_low) - 1
    if kind == "count":
        return 0, a_high.bit_length()
    if kind == "and" and max(a_low, b_low) >= 0:
        return 0, min([high for low, high in (bounds(a), bounds(b)) if low >= 0])
    bits, is_signed = (b_low, True) if kind == "signed" else width(a, b)
    return (-(1 << bits - 1), (1 << bits - 1) - 1) if is_signed else (0, (1 << bits) - 1)


def negate(condition: Number) -> Any:
    return condition ^ 1


def choose(condition: Number, a: Number, b: Number) -> Number:
    if not isinstance(condition, Term):
        return a if condition else b
    low, high = min(bounds(a) + bounds(b)), max(bounds(a) + bounds(b))
    return a if a is b or low == high else node("choose", (condition, a, b), None, low, high)


def explore(function: Callable[[], Number | None]) -> tuple[Number, Number]:
    """Run a function down each path that its branches on terms allow.

    Return its value, and the condition that it has one, which is where it does not return None.
    """
    value, defined = _explore(function, {})
    return 0 if value is None else value, defined


def _explore(
    function: Callable[[], Number | None], decided: dict[Term, bool]
) -> tuple[Number | None, Number]:
    _paths.append(path := dict(decided))
    try:
        value = function()
    finally:
        _paths.pop()
    value = int(value) if isinstance(value, bool) else value
    defined: Number = int(value is not None)
    while len(path) > len(decided):
        condition, _ = path.popitem()
        other, other_defined = _explore(function, {**path, condition: False})
        defined = choose(condition, defined, other_defined)
        if other is not None:
            value = other if value is None else choose(condition, value, other)
    return value, defined


def subterms(number: Number, seen: set[Term] | None = None) -> Iterator[Term]:
    """Yield each term of an expression once, operands first."""
    seen = set() if seen is None else seen
    if isinstance(number, Term) and number not in seen:
        seen.add(number)
        for arg in number.args:
            yield from subterms(arg, seen)
        yield number


def spell(number: Number) -> str:
    """Write an expression down, with a line for each of its terms."""
    names: dict[Term, str] = {}
    lines = []
    for term in subterms(number):
        args = [names[arg] if isinstance(arg, Term) else hex(arg) for arg in term.args]
        names[term] = f"%{len(names)}"
        lines.append(f"{term.kind} {term.detail} {' '.join(args)} {term.low:x}..{term.high:x}")
    return "\n".join(lines) or str(int(bounds(number)[0]))


def substitute(number: Number, values: dict[Term, Number]) -> Number:
    known = dict(values)
    for term in subterms(number):
        if term not in known:
            args = tuple([known[arg] if isinstance(arg, Term) else arg for arg in term.args])
            if term.kind in _FOLD:
                known[term] = make(term.kind, *args)
            elif term.kind == "choose" and not isinstance(args[0], Term):
                known[term] = choose(*args)
            else:
                known[term] = node(term.kind, args, term.detail, term.low, term.high)
    return known[number] if isinstance(number, Term) else number
