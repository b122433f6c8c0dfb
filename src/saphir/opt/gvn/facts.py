"""What the branches on the way to a block say about values.

Below the true edge of `slt %i, %n`, the comparison itself is true, `sle %n, %i` is false and
`ne %i, %n` is true. Below that of `slt %i, 10`, so is `slt %i, 20`.
"""

from __future__ import annotations

from saphir.ir import ops
from saphir.ir.graph import FALSE, TRUE, Edge, Value, const
from saphir.ir.ops import CONST
from saphir.opt.gvn.scopes import Scopes

# Two integers stand in one of five relations: they are equal, or the first is less or greater as
# signed and, independently, below or above as unsigned. A set of relations is a mask.
_EQUAL, _LESS_BELOW, _LESS_ABOVE, _GREATER_BELOW, _GREATER_ABOVE = 1, 2, 4, 8, 16
_ANY = 31
_LESS = _LESS_BELOW | _LESS_ABOVE
_GREATER = _GREATER_BELOW | _GREATER_ABOVE
_BELOW = _LESS_BELOW | _GREATER_BELOW
_ABOVE = _LESS_ABOVE | _GREATER_ABOVE

# The relations of `a` to `b`, and of `b` to `a`, for which `a op b` holds.
_HOLDS = {
    ops.EQ: (_EQUAL, _EQUAL),
    ops.NE: (_ANY - _EQUAL, _ANY - _EQUAL),
    ops.SLT: (_LESS, _GREATER),
    ops.SLE: (_LESS | _EQUAL, _GREATER | _EQUAL),
    ops.ULT: (_BELOW, _ABOVE),
    ops.ULE: (_BELOW | _EQUAL, _ABOVE | _EQUAL),
}

# Inclusive bounds: the least and the greatest as signed, then as unsigned.
_Range = tuple[int, int, int, int]


class Facts:
    """`constants` maps values to the constants that they are known to equal."""

    __slots__ = ("_cases", "_ranges", "_relations", "_scopes", "constants")

    def __init__(self, scopes: Scopes) -> None:
        self._scopes = scopes
        self.constants: dict[Value, Value] = {}
        self._relations: dict[tuple[Value, Value], int] = {}
        self._ranges: dict[Value, _Range] = {}
        self._cases: dict[Value, dict[Edge, int]] = {}

    def learn(self, edge: Edge) -> None:
        """Note what holds in a block that only this edge leads to."""
        terminator, succs = edge.source.terminator, edge.source.succs
        if terminator.op is ops.BRANCH:
            self._assume(terminator.args[0], edge is succs[0])
        elif terminator.op is ops.SWITCH and edge is not succs[0]:
            if terminator not in self._cases:
                self._cases[terminator] = dict(zip(succs[1:], terminator.aux, strict=True))
            tested = terminator.args[0]
            self._equate(tested, const(tested.type, self._cases[terminator][edge]))

    def decide(self, comparison: Value) -> Value | None:
        """Return the outcome of a comparison of integers or pointers, if it is known."""
        a, b, holds = _oriented(comparison)
        possible = self._relations.get((a, b), _ANY)
        if b.op is CONST and a in self._ranges:
            possible &= _relations_to(self._ranges[a], b)
        if not possible & holds:
            return FALSE
        return None if possible & ~holds else TRUE

    def _assume(self, condition: Value, truth: bool) -> None:
        work = [(condition, truth)]
        budget = 16
        while work and budget:
            budget -= 1
            condition, truth = work.pop()
            self._equate(condition, TRUE if truth else FALSE)
            op = condition.op
            if op in _HOLDS:
                a, b, holds = _oriented(condition)
                self._relate(a, b, holds if truth else _ANY - holds)
            elif op is (ops.AND if truth else ops.OR):
                work += [(arg, truth) for arg in condition.args]
            elif op is ops.XOR and condition.args[1] is TRUE:
                work.append((condition.args[0], not truth))

    def _relate(self, a: Value, b: Value, possible: int) -> None:
        self._scopes.set(self._relations, (a, b), self._relations.get((a, b), _ANY) & possible)
        if b.op is not CONST:
            return
        if possible == _EQUAL:
            # Any pointer but null may equal a constant, and still be the only way to its object.
            if a.type.is_int or b.aux == 0:
                self._equate(a, b)
        elif possible != _ANY - _EQUAL:
            top = a.type.mask >> 1
            bounds = self._ranges.get(a) or (-top - 1, top, 0, a.type.mask)
            self._scopes.set(self._ranges, a, _narrow(bounds, b, possible))

    def _equate(self, value: Value, constant: Value) -> None:
        if value.id >= 0:
            self._scopes.set(self.constants, value, constant)


def _oriented(comparison: Value) -> tuple[Value, Value, int]:
    """Return the operands in a fixed order, a constant last, and the relations that satisfy it."""
    a, b = comparison.args
    forward, backward = _HOLDS[comparison.op]
    return (a, b, forward) if a.id >= b.id else (b, a, backward)


def _narrow(bounds: _Range, constant: Value, possible: int) -> _Range:
    least, greatest, lowest, highest = bounds
    signed, unsigned = constant.type.signed(constant.aux), constant.aux
    gap = 0 if possible & _EQUAL else 1
    if not possible & _LESS:
        least = max(least, signed + gap)
    if not possible & _GREATER:
        greatest = min(greatest, signed - gap)
    if not possible & _BELOW:
        lowest = max(lowest, unsigned + gap)
    if not possible & _ABOVE:
        highest = min(highest, unsigned - gap)
    if least >= 0 or highest <= constant.type.mask >> 1:  # The two readings agree.
        least = lowest = max(least, lowest)
        greatest = highest = min(greatest, highest)
    return least, greatest, lowest, highest


def _relations_to(bounds: _Range, constant: Value) -> int:
    least, greatest, lowest, highest = bounds
    signed, unsigned = constant.type.signed(constant.aux), constant.aux
    possible = _ANY
    if least >= signed:
        possible &= ~_LESS
    if greatest <= signed:
        possible &= ~_GREATER
    if lowest >= unsigned:
        possible &= ~_BELOW
    if highest <= unsigned:
        possible &= ~_ABOVE
    if not (least <= signed <= greatest and lowest <= unsigned <= highest):
        possible &= ~_EQUAL
    return possible
