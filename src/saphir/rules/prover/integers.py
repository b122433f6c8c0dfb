"""Terms in Z3's theory of integers, which settles wide products and quotients by algebra.

What that theory lacks, such as most bitwise operations, becomes any number in the term's range.
So a formula that cannot hold here cannot hold at all, but a model may be false.
"""

from __future__ import annotations

import operator
from typing import Any

import z3

from saphir.rules.prover.terms import Number, Term, bounds, width

_RING = {"add": operator.add, "sub": operator.sub, "mul": operator.mul}
_CONNECTIVES = {"and": z3.And, "or": z3.Or, "xor": z3.Xor}


class Integers:
    def __init__(self, context: Any) -> None:
        self.context = context
        self.facts: list[Any] = []  # What a query must assume about the symbols made here.
        self._known: dict[tuple[Term, str], Any] = {}

    def truth(self, number: Number) -> Any:
        """Translate a number that is 0 or 1."""
        if not isinstance(number, Term):
            return z3.BoolVal(bool(number), self.context)
        if not _is_logical(number):
            return self.exact(number) == 1
        kind, args = number.kind, number.args
        if kind == "less":
            return self.exact(args[0]) < self.exact(args[1])
        if kind == "equal":
            # The second test implies the first, and is often plain algebra.
            a, b = [self._residue(arg, width(*args)[0]) for arg in args]
            return z3.Or(self.exact(args[0]) == self.exact(args[1]), a == b)
        return _CONNECTIVES.get(kind, z3.If)(*map(self.truth, args))

    def exact(self, number: Number) -> Any:
        if not isinstance(number, Term):
            return z3.IntVal(number, self.context)
        if (number, "exact") not in self._known:
            self._known[number, "exact"] = self._exact(number)
        return self._known[number, "exact"]

    def value(self, model: Any, variable: Term) -> int:
        return int(model.eval(self.exact(variable), True).as_long())

    def _exact(self, term: Term) -> Any:
        kind, args = term.kind, term.args
        if _is_logical(term):
            return z3.If(self.truth(term), self.exact(1), self.exact(0))
        if kind == "variable":
            signed = self._residue(term, width(term)[0])
            return z3.If(signed < 0, signed + (term.high + 1), signed)
        if kind in ("wrap", "signed"):
            inner, count = args[0], width(term)[0]
            near = self._residue(inner, count)
            is_whole = isinstance(inner, Term) and inner.kind == "variable"
            if kind == "signed" and is_whole and width(inner)[0] == count:
                return near
            fits = z3.And(near >= term.low, near <= term.high)
            return z3.If(fits, near, (near - term.low) % (1 << count) + term.low)
        if kind == "choose":
            return z3.If(self.truth(args[0]), self.exact(args[1]), self.exact(args[2]))
        if kind in _RING:
            return _RING[kind](*map(self.exact, args))
        if kind in ("div", "mod", "shl", "shr"):
            a = self.exact(args[0])
            b = self._power(args[1]) if kind in ("shl", "shr") else self.exact(args[1])
            return a * b if kind == "shl" else a % b if kind == "mod" else a / b
        if kind == "and" and isinstance(args[1], int) and args[1] < 0 and args[1].bit_count() == 1:
            return self.exact(args[0]) - self.exact(args[0]) % -args[1]
        return self._any(term, "any", term.low, term.high)

    def _residue(self, number: Number, count: int) -> Any:
        """Return the simplest expression that has the number's lowest `count` bits."""
        half = 1 << count - 1
        if not isinstance(number, Term):
            return self.exact((number + half) % (2 * half) - half)
        kind, args = number.kind, number.args
        if kind in _RING:
            return _RING[kind](*[self._residue(arg, count) for arg in args])
        if kind == "shl":
            return self._residue(args[0], count) * self._power(args[1])
        if kind == "choose":
            return z3.If(self.truth(args[0]), *[self._residue(arg, count) for arg in args[1:]])
        if count <= width(number)[0]:
            if kind in ("wrap", "signed"):
                return self._residue(args[0], count)
            if kind == "variable":
                return self._any(number, "signed", ~(number.high >> 1), number.high >> 1)
        return self.exact(number)

    def _power(self, exponent: Number) -> Any:
        if isinstance(exponent, Term):
            return self._any(exponent, "power", 1 << exponent.low, 1 << exponent.high)
        return self.exact(1 << exponent)

    def _any(self, term: Term, role: str, low: int, high: int) -> Any:
        if (term, role) not in self._known:
            symbol = self._known[term, role] = z3.Int(f"{role} {len(self.facts)}", self.context)
            self.facts.append(z3.And(symbol >= low, symbol <= high))
        return self._known[term, role]


def _is_logical(term: Term) -> bool:
    if term.kind in _CONNECTIVES or term.kind == "choose":
        return all(set(bounds(arg)) <= {0, 1} for arg in term.args)
    return term.kind in ("less", "equal")
