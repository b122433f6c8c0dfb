"""Scalar evolution: how the integers and pointers of one loop change with each iteration.

    loop(i32 %i, i32 %sum):         %i = {0, +, 1}
      %wide = sext i64 %i           %wide = {0, +, 1}, since %i cannot wrap
      %offset = shl i64 %wide, 2    %offset = {0, +, 4}
      %address = ptradd %a, %offset %address = {%a, +, 4}
      %total = add i32 %sum, %i     %sum = {0, +, 0, +, 1}

`recurrences.py` explains the notation. An extension of a narrow value has a recurrence only as
long as that value does not wrap: for ever if a flag or the exit test says so, and otherwise up to
a horizon. "Unknown" is None. It propagates, and searches that go too deep end in it.

The coefficients may vary in the loop around this one, whose `Evolution.of_sum` describes them.
See Pop, Cohen and Silber, "Induction Variable Analysis with Delayed Abstractions", 2005.
"""

from __future__ import annotations

from saphir.analysis.counters import Counter, entry_edge, find_counter
from saphir.analysis.loops import Loop
from saphir.analysis.manager import Analyses
from saphir.analysis.recurrences import Recurrence, chain
from saphir.analysis.sums import Operation, Sum, apply, number, opaque
from saphir.ir import ops
from saphir.ir.graph import Value
from saphir.ir.types import I64, Type

__all__ = ["Evolution", "Recurrence"]

_DEPTH = 16
_LARGEST_SUM = 16  # For each degree.
_HIGHEST_DEGREE = 12
_MOST_ADDITIONS = 16

_ARITHMETIC = frozenset([ops.ADD, ops.SUB, ops.MUL, ops.SHL, ops.PTRADD])
_EXTENSIONS = frozenset([ops.SEXT, ops.ZEXT])


class Evolution:
    """The recurrences of one loop, found on demand. An edit of the loop makes them stale.

    Ask only about values of the loop and those that it uses. An answer holds wherever its value
    is computed.
    """

    __slots__ = ("_counters", "_extended", "_loops", "_plain", "dominators", "loop")

    def __init__(self, loop: Loop, analyses: Analyses) -> None:
        self.loop = loop
        self.dominators = analyses.dominators()
        self._loops = analyses.loops()
        self._counters: dict[Value, Counter | None] = {}
        self._plain: dict[Value, Recurrence | None] = {}
        self._extended: dict[tuple[Value, bool], Recurrence | None] = {}

    def recurrence(self, value: Value) -> Recurrence | None:
        """Describe a value that is invariant, or has the same step in every iteration."""
        result = self.polynomial(value)
        return None if result is None or result.higher else result

    def polynomial(self, value: Value, depth: int = _DEPTH) -> Recurrence | None:
        """Describe a value by a recurrence of any degree."""
        if value in self._plain:
            return self._plain[value]
        if not _is_described(value.type):
            return None
        self._plain[value] = None  # What turns out to need itself is unknown.
        result = _unless_large(self._derive(value, depth - 1)) if depth else None
        if self.loop.is_invariant(value):
            result = result or chain([opaque(value)])
            result.base.remember(value)
        self._plain[value] = result
        return result

    def assume(self, invariant: Value, constant: int) -> None:
        """Before any question: take an invariant for a small natural number, as a check will."""
        self._plain[invariant] = chain([number(invariant.type, constant)])
        for signed in (True, False):
            self._extended[invariant, signed] = chain([number(I64, constant)])

    def extension(self, value: Value, signed: bool) -> Recurrence | None:
        """Describe the extension of a narrow integer to i64."""
        return self._extend(value, signed, _DEPTH)

    def of_sum(self, sum: Sum) -> Recurrence | None:
        """Describe a coefficient or the trip count of an inner loop."""
        total = chain([number(I64 if sum.type.is_pointer else sum.type, sum.constant)])
        for term, coefficient in sum.terms.items():
            part = self._of_value(term) if isinstance(term, Value) else self._of_operation(term)
            if part is None:
                return None
            if (
                coefficient == 1
                and len(sum.terms) == 1
                and not sum.constant
                and sum.type is term.type
            ):
                return part
            total = total.plus(part, coefficient)
        base = Sum(sum.type, total.base.terms, total.base.constant)
        return Recurrence(base, total.step, total.horizons, total.higher)

    def counter_of(self, value: Value) -> Counter | None:
        """Return the counter whose parameter or increment this value is."""
        header = self.loop.header
        for param in [value] if value.op is ops.PARAM else value.args:
            if param.op is ops.PARAM and param.block is header and _is_described(param.type):
                if param not in self._counters:
                    self._counters[param] = find_counter(param, self.loop, self.dominators)
                counter = self._counters[param]
                if counter is not None and (value is param or value is counter.next):
                    return counter
        return None

    def _of_value(self, value: Value) -> Recurrence | None:
        return chain([opaque(value)]) if self.loop.is_invariant(value) else self.polynomial(value)

    def _of_operation(self, term: Operation) -> Recurrence | None:
        op, type, first = term.op, term.type, term.operands[0]
        value = first.as_value()
        if op in _EXTENSIONS and value is not None and not self.loop.is_invariant(value):
            wide = self.extension(value, op is ops.SEXT)
            return wide and wide.truncated(type)
        operands = []
        for operand in term.operands:
            described = self.of_sum(operand)
            if described is None:
                return None
            operands.append(described)
        if all(operand.is_invariant() for operand in operands):
            horizons = tuple([horizon for operand in operands for horizon in operand.horizons])
            return chain([apply(op, type, *[operand.base for operand in operands])], horizons)
        if op is ops.MUL:
            return operands[0].times(operands[1])
        if op in _EXTENSIONS:
            wide = operands[0].extended(op is ops.SEXT)
            return wide and wide.truncated(type)
        return operands[0].truncated(type) if op is ops.TRUNC else None

    def _derive(self, value: Value, depth: int) -> Recurrence | None:
        op = value.op
        if not self.is_transparent(value):
            return None
        if op in _ARITHMETIC:
            left = self.polynomial(value.args[0], depth)
            return left and _combine(value, left, self.polynomial(value.args[1], depth))
        if op in _EXTENSIONS:
            wide = self._extend(value.args[0], op is ops.SEXT, depth)
            return wide and wide.truncated(value.type)
        if op is ops.TRUNC:
            wide = self.polynomial(value.args[0], depth)
            return wide and wide.truncated(value.type)
        ends = self._ends(value)
        return None if ends is None else self._solve(value, ends[0], ends[1], depth)

    def _ends(self, value: Value) -> tuple[Value, Value] | None:
        """For a parameter of the header, return what enters the loop and what goes round."""
        loop = self.loop
        entry = entry_edge(loop) if value.op is ops.PARAM and value.block is loop.header else None
        if entry is None:
            return None
        next = loop.back_edges[0].args[value.aux]
        agree = all(edge.args[value.aux] is next for edge in loop.back_edges)
        return (entry.args[value.aux], next) if agree else None

    def _solve(self, param: Value, start: Value, next: Value, depth: int) -> Recurrence | None:
        addends = _addends(param, next, self.loop)
        if addends is None:
            return _following(self.polynomial(next, depth), self.polynomial(start, depth))
        type = I64 if param.type.is_pointer else param.type
        step = chain([number(type, 0)])
        for addend, sign in addends:
            part = self.polynomial(addend, depth)
            if part is None:
                return None
            step = step.plus(part.truncated(type), sign)
        first = self.polynomial(start, depth)
        return first and step.summed(first.base)

    def is_transparent(self, value: Value) -> bool:
        """Looking into a loop that has ended would give its inner values uses outside it."""
        if value.block is None:
            return False
        home = self._loops.loop_of(value.block)
        return home is None or home.contains(self.loop.header)

    def _extend(self, value: Value, signed: bool, depth: int) -> Recurrence | None:
        """Return the recurrence of a narrow value's extension to i64."""
        key = (value, signed)
        if key in self._extended:
            return self._extended[key]
        result = self._extended[key] = None
        if depth and self.is_transparent(value):
            result = _unless_large(self._extend_exactly(value, signed, depth - 1))
        if result is None:
            narrow = self.polynomial(value, depth)
            result = narrow and narrow.extended(signed)
        self._extended[key] = result
        return result

    def _extend_exactly(self, value: Value, signed: bool, depth: int) -> Recurrence | None:
        """Move an extension inside an operation that is known not to wrap."""
        op = value.op
        if op is ops.ZEXT or (op is ops.SEXT and signed):
            return self._extend(value.args[0], op is ops.SEXT, depth)
        counter = self.counter_of(value)
        if counter is not None and counter.is_exact(signed):
            start = self._extend(counter.start, signed, depth)
            stride = self._extend(counter.stride, counter.stride_is_signed(signed), depth)
            if start is None or stride is None:
                return None
            step = stride.base.scaled(-1 if counter.next.op is ops.SUB else 1)
            return Recurrence(start.base if value is counter.param else start.base.plus(step), step)
        if op in _ARITHMETIC and value.flags & (ops.NSW if signed else ops.NUW):
            left = self._extend(value.args[0], signed, depth)
            return left and _combine(value, left, self._extend(value.args[1], signed, depth))
        ends = self._ends(value)
        if ends is None or _addends(value, ends[1], self.loop) is not None:
            return None
        return _following(
            self._extend(ends[1], signed, depth), self._extend(ends[0], signed, depth)
        )


def _is_described(type: Type) -> bool:
    return not type.is_vector and not type.is_float and 8 <= type.bits <= 64


def _unless_large(recurrence: Recurrence | None) -> Recurrence | None:
    if recurrence is None:
        return None
    degree = 1 + len(recurrence.higher)
    is_small = degree <= _HIGHEST_DEGREE and recurrence.size() <= _LARGEST_SUM * degree
    return recurrence if is_small else None


def _addends(param: Value, next: Value, loop: Loop) -> list[tuple[Value, int]] | None:
    """If `next` is `param` plus or minus other values, list those with their signs.

    The additions may be done in a wider type, since that does not change the low bits.
    """
    work: list[tuple[Value, list[tuple[Value, int]]]] = [(next, [])]
    for value, addends in work:
        if value is param:
            return addends
        if len(work) > 2 * _MOST_ADDITIONS or loop.is_invariant(value):
            continue
        op, args = value.op, value.args
        if op is ops.ADD or op is ops.PTRADD or op is ops.SUB:
            work.append((args[0], [*addends, (args[1], -1 if op is ops.SUB else 1)]))
        if op is ops.ADD:
            work.append((args[1], [*addends, (args[0], 1)]))
        elif (op is ops.TRUNC or op in _EXTENSIONS) and args[0].type.bits >= param.type.bits:
            work.append((args[0], addends))
    return None


def _following(leader: Recurrence | None, start: Recurrence | None) -> Recurrence | None:
    """A parameter that is handed another value trails it, if it starts where that would have."""
    if leader is None or start is None:
        return None
    result = leader.delayed()
    return result if result.base == start.base else None


def _combine(value: Value, left: Recurrence, right: Recurrence | None) -> Recurrence | None:
    """Do the arithmetic of `value` on the recurrences of its operands."""
    if right is None:
        return None
    op = value.op
    if op is ops.SHL:
        count = value.args[1]
        is_known = count.op is ops.CONST and count.aux < value.type.bits
        return left.scaled(1 << count.aux) if is_known else None
    return left.times(right) if op is ops.MUL else left.plus(right, -1 if op is ops.SUB else 1)
