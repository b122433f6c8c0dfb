"""Symbolic values. Each exists once, so two that are built alike are equal without a solver.

A condition, which is any term of type `i1`, is a binary decision diagram (Bryant, 1986). So the
condition for reaching a block does not depend on how the branches are arranged. The newest atom is
at the top, where a branch adds to a condition in one step.

| `kind`    | `args`                    | `detail`                                     |
|-----------|---------------------------|----------------------------------------------|
| "const"   |                           | The pattern                                  |
| "input"   | What it depends on        | Its name                                     |
| "test"    | Atom, if true, if false   |                                              |
| "choice"  | Condition, value, ...     |                                              |
| "all"     | Conditions                |                                              |

`algebra.py` and `memory.py` add kinds of their own.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from saphir.ir.types import I1, Type


class Undecided(Exception):
    """The answer is unknown, for the reason given."""


class Term:
    __slots__ = ("args", "detail", "kind", "level", "serial", "type")

    def __init__(self, kind: str, type: Type, args: tuple[Term, ...], detail: Any, serial: int):
        self.kind, self.type, self.args, self.detail, self.serial = kind, type, args, detail, serial
        self.level: int = args[0].serial if kind == "test" else -1

    def __and__(self, other: Term) -> Term:
        return decide(self, other, FALSE)

    def __or__(self, other: Term) -> Term:
        return decide(self, TRUE, other)

    def __invert__(self) -> Term:
        return decide(self, FALSE, TRUE)

    def __lt__(self, other: Term) -> bool:
        """The order of birth, in which operands are sorted."""
        return self.serial < other.serial

    def __repr__(self) -> str:
        detail = "" if self.detail is None else f" {self.detail}"
        return f"({self.kind} {self.type}{detail}{''.join([f' #{a.serial}' for a in self.args])})"


FALSE = Term("const", I1, (), 0, -2)
TRUE = Term("const", I1, (), 1, -1)

Cases = list[tuple[Term, Term]]  # Values, each after its condition. No two conditions overlap.

_terms: dict[tuple[object, ...], Term] = {}
_decisions: dict[tuple[Term, ...], Term] = {}
_budget = 0


@contextmanager
def workspace(budget: int) -> Iterator[None]:
    """Terms live in here. `Undecided` is raised after `budget` steps."""
    global _budget
    _budget = budget
    _terms.update({("const", I1, (), truth.detail): truth for truth in (FALSE, TRUE)})
    try:
        yield
    finally:
        _terms.clear()
        _decisions.clear()


def spend(steps: int) -> None:
    global _budget
    _budget -= steps
    if _budget < 0:
        raise Undecided("too large")


def node(kind: str, type: Type, args: tuple[Term, ...] = (), detail: Any = None) -> Term:
    key = (kind, type, args, detail)
    term = _terms.get(key)
    if term is None:
        spend(1)
        term = _terms[key] = Term(kind, type, args, detail, len(_terms))
    return _test(term, TRUE, FALSE) if type is I1 and kind not in ("const", "test") else term


def constant(type: Type, number: int) -> Term:
    return node("const", type, (), number & type.mask)


def unknown(name: str, type: Type, args: tuple[Term, ...] = ()) -> Term:
    """An input of the function. With `args`, it is any function of those."""
    return node("input", type, args, name)


def _test(atom: Term, if_true: Term, if_false: Term) -> Term:
    return if_true if if_true is if_false else node("test", I1, (atom, if_true, if_false))


def _cofactors(condition: Term, level: int) -> tuple[Term, ...]:
    return condition.args[1:] if condition.level == level else (condition, condition)


def decide(f: Term, g: Term, h: Term) -> Term:
    """The condition that is `g` where `f` holds, and else `h`."""
    if f is TRUE or g is h:
        return g
    if f is FALSE:
        return h
    if (g is TRUE or g is f) and (h is FALSE or h is f):
        return f
    result = _decisions.get((f, g, h))
    if result is None:
        spend(1)
        top = f if f.level >= g.level else g
        top = top if top.level >= h.level else h
        level = top.level
        (f1, f0), (g1, g0), (h1, h0) = (
            _cofactors(f, level),
            _cofactors(g, level),
            _cofactors(h, level),
        )
        result = _decisions[f, g, h] = _test(top.args[0], decide(f1, g1, h1), decide(f0, g0, h0))
    return result


def constrain(f: Term, care: Term) -> Term:
    """A condition that is `f` wherever `care` holds, and is mostly smaller (Coudert and Madre).

    This commutes with "and", "or" and "not". So cases that cover `care` come to cover everything.
    """
    if care is TRUE or f.level < 0:
        return f
    if f is care:
        return TRUE
    result = _decisions.get((f, care))
    if result is None:
        spend(1)
        top = f if f.level >= care.level else care
        (f1, f0), (care1, care0) = _cofactors(f, top.level), _cofactors(care, top.level)
        if care1 is FALSE:
            result = constrain(f0, care0)
        elif care0 is FALSE:
            result = constrain(f1, care1)
        else:
            result = _test(top.args[0], constrain(f1, care1), constrain(f0, care0))
        _decisions[f, care] = result
    return result


def cases(term: Term) -> Cases:
    if term.kind == "choice":
        return list(zip(term.args[::2], term.args[1::2], strict=True))
    return [(TRUE, term)]


def choice(alternatives: Cases, care: Term = TRUE) -> Term:
    """The value whose condition holds. The conditions cover `care`, and nothing else matters."""
    conditions: dict[Term, Term] = {}
    for outer, alternative in alternatives:
        for inner, value in cases(alternative):
            condition = constrain(outer & inner, care)
            if condition is not FALSE:
                conditions[value] = conditions.get(value, FALSE) | condition
    values = sorted(conditions)
    if len(values) == 1:
        return values[0]
    if values[0].type is I1:
        result = FALSE
        for value in values:
            result |= conditions[value] & value
        return result
    return node("choice", values[0].type, tuple([t for v in values for t in (conditions[v], v)]))


def select(condition: Term, if_true: Term, if_false: Term) -> Term:
    return choice([(condition, if_true), (~condition, if_false)])


def every(conditions: Iterable[Term]) -> Term:
    """A conjunction as one atom, for conditions whose diagram would be large and of no use."""
    parts = set(conditions) - {TRUE}
    if FALSE in parts:
        return FALSE
    return node("all", I1, tuple(sorted(parts))) if len(parts) > 1 else next(iter(parts), TRUE)


def some(conditions: Iterable[Term]) -> Term:
    return ~every([~condition for condition in conditions])


def subterms(roots: Iterable[Term], seen: set[Term] | None = None) -> list[Term]:
    """List the terms that these are made of, operands first, and add them to `seen`."""
    seen = set() if seen is None else seen
    found = []
    work = list(roots)
    while work:
        term = work.pop()
        if term not in seen:
            seen.add(term)
            found.append(term)
            work += term.args
    return sorted(found, key=lambda term: term.serial)
