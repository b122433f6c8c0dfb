"""The variables that a parallel loop assigns, and that are read by a later iteration or after it.

At the start of an iteration each holds an accumulator: a wrapper around this thread's partial
result, to which only an operator that can be regrouped applies. If it is overwritten unread, the
variable is private, and afterwards has the value that the last iteration to assign it gave it.
Any other use would see an earlier iteration's value, and is refused.
"""

from __future__ import annotations

from saphir.frontend.python import calls, operations
from saphir.frontend.python.conversions import is_number, numbers
from saphir.frontend.python.machine import Cell, Machine
from saphir.frontend.python.promotion import common
from saphir.frontend.python.types import BOOL, UNBOUND, Array, Number, Record, Type, Union
from saphir.frontend.python.unions import is_one_of
from saphir.frontend.python.values import UNSET, Val, number_constant, record, static
from saphir.ir import ops
from saphir.support.diagnostics import CompileError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_ACCUMULATOR = "accumulator"
_LEFT_OVER = Val(Type("value left over from a prange loop"))

# How the partial results of each operator are combined.
COMBINERS = {
    **{name: name for name in ("add", "multiply", "bitwise_and", "bitwise_or", "bitwise_xor")},
    "subtract": "add",
    "divide": "multiply",
}
_IDENTITIES = {"add": -0.0, "multiply": 1, "bitwise_and": -1, "bitwise_or": 0, "bitwise_xor": 0}


class Variable:
    """`key` is the index of a local, or a cell. `before` is its value ahead of the loop.

    `combiner` is None unless it is a reduction: then an operator's name, or a function like `max`.
    With `is_reversed`, the variable is that function's second argument.
    """

    __slots__ = (
        "_made",
        "_widened",
        "before",
        "combiner",
        "is_kept",
        "is_needed",
        "is_reversed",
        "key",
        "name",
    )

    def __init__(self, key: int | Cell, name: str, before: Val, is_needed: bool) -> None:
        self.key = key
        self.name = name
        self.before = before
        self.is_needed = is_needed  # After the loop.
        self.is_kept = True  # Its last value can be handed back.
        self.combiner: Any = None
        self.is_reversed = False
        self._made: set[Number] = set()  # The types that its updates give,
        self._widened: set[Number] = set()  # and those that some update turns into another.

    def refusal(self, m: Machine, problem: str = "") -> CompileError:
        problem = (
            problem or "assign it before it is read, or only update it with +=, *=, min or max"
        )
        return m.error(
            f"'{self.name}' carries a value from one iteration of a prange loop to the next; "
            f"{problem}"
        )

    # Within an iteration.

    def enter(self, partial: Val) -> Val:
        """Return what it holds at the start."""
        if UNBOUND in self.before.type.alternatives():
            return UNSET
        return record(_ACCUMULATOR, [partial], self)

    def leave(self, m: Machine, val: Val, partial: Val, last: Val) -> tuple[Val, Val]:
        """Given what it holds at the end, return the new partial result and last value."""
        if any(holder is not self for holder in holders(val.type)):
            raise self.refusal(m)
        if self.combiner is not None:
            if val.type.family != _ACCUMULATOR:
                raise self.refusal(m, "it cannot be both updated and assigned")
            return val.items()[0], last
        members = [member for member in val.type.alternatives() if not _is_unassigned(member)]
        if any(t.owners or holders(t) or calls.holds_code(t) for t in members):
            self.is_kept = False
        if not self.is_kept or not self.is_needed:
            return partial, last
        return partial, later(m, last, val)

    def update(self, m: Machine, name: str, operands: list[Val], in_place: bool) -> Val:
        """Apply an operator to the accumulator and something else."""
        own, other = self._split(m, operands)
        is_first = operands[0] is not other
        if name not in COMBINERS or (not is_first and name != COMBINERS[name]):
            raise self.refusal(m)
        self._choose(m, COMBINERS[name])
        if isinstance(own.type, Array):
            if not in_place or not is_first:
                raise self.refusal(m, "an array must be updated in place, as with +=")
            if name == "divide" and own.type.dtype.kind not in "fc":
                raise self.refusal(m)
        elif not is_number(own) or not is_number(other):
            raise self.refusal(m, "a reduction must be a number throughout, or start as an array")
        mark = m.function.value_count
        row = (own, other) if is_first else (other, own)
        result = operations.binary(m, name, *row, in_place)
        if is_number(result):
            self._made.update(numbers(result))
            self._widened.update(
                a for a in numbers(own) for b in numbers(other) if common([a, b]) is not a
            )
        for part in result.parts if is_number(result) else ():
            # Threads regroup it anyway, so lanes may too.
            if part.op in (ops.FADD, ops.FSUB, ops.FMUL) and part.id >= mark:
                part.flags |= ops.REASSOC
        return record(_ACCUMULATOR, [result], self)

    def compare(self, m: Machine, function: Any, operands: list[Val]) -> Val:
        """Apply a function like `max` to the accumulator and something else."""
        own, other = self._split(m, operands)
        if not is_number(own) or not is_number(other):
            raise self.refusal(m, f"{function.__name__} can reduce only numbers")
        is_reversed = operands[0] is other and function in (min, max)
        self._choose(m, function, is_reversed)
        for val in (own, other) if is_reversed else ():
            if any(number.kind == "f" for number in numbers(val)):
                name = function.__name__
                m.check(
                    operations.truth(m, operations.binary(m, "equal", val, val)),
                    ValueError,
                    f"with a NaN, {name}(x, {self.name}) depends on the order of the iterations; "
                    f"write {name}({self.name}, x)",
                )
        return record(_ACCUMULATOR, [self.combine(m, own, other)], self)

    def _split(self, m: Machine, operands: list[Val]) -> tuple[Val, Val]:
        wrapped = [val for val in operands if val.type.family == _ACCUMULATOR]
        others = [val for val in operands if not holders(val.type)]
        if len(operands) != 2 or len(wrapped) != 1 or len(others) != 1:
            raise self.refusal(m)
        return wrapped[0].items()[0], others[0]

    def _choose(self, m: Machine, combiner: Any, is_reversed: bool = False) -> None:
        if self.combiner is not None and (self.combiner, self.is_reversed) != (
            combiner,
            is_reversed,
        ):
            raise self.refusal(m, "a reduction can have only one kind of operator")
        self.combiner, self.is_reversed = combiner, is_reversed

    # Around the loop.

    def depends_on_order(self, partial: Val) -> bool:
        """May it wrap around in a narrow dtype, until some iteration happens to widen it?"""
        return self.combiner in ("add", "multiply") and any(
            number.kind in "biu" and number.size < 8 and not number.weak
            for number in self._made & self._widened & set(partial.type.alternatives())
        )

    def identity(self, number: Number) -> Val:
        value = _IDENTITIES[self.combiner]
        return number_constant(number, complex(value, -0.0) if number.kind == "c" else value)

    def start(self) -> Val:
        """Return a thread's first partial result. Its type decides that of the arithmetic."""
        type = self.before.type
        if not isinstance(self.combiner, str) or isinstance(type, Array):
            return self.before
        if isinstance(type, Number):
            return self.identity(type)
        assert isinstance(type, Union)
        parts = list(self.before.parts)
        for member, at in zip(numbers(self.before), type.starts, strict=True):
            parts[at : at + len(member.parts)] = self.identity(member).parts
        return Val(type, parts)

    def combine(self, m: Machine, total: Val, partial: Val) -> Val:
        if not isinstance(self.combiner, str):
            row = (partial, total) if self.is_reversed else (total, partial)
            return m.invoke(static(self.combiner), *row)

        def apply() -> Val:
            return operations.binary(m, self.combiner, total, partial, in_place=True)

        if self.combiner.startswith("bitwise"):
            return apply()
        # A sum that is still a `bool` has had no term, and must not turn the total into an `int`.
        return m.choose(is_one_of(m, partial, BOOL.__eq__), lambda: total, apply)

    def after(self, total: Val) -> Val:
        return total if self.is_kept or self.combiner is not None else _LEFT_OVER


def later(m: Machine, earlier: Val, val: Val) -> Val:
    """Return a variable's value if it has been assigned, and else the earlier one."""

    def pick(own: Val) -> Val:
        return earlier if _is_unassigned(own.type.alternatives()[0]) else own

    return m.dispatch(val, pick, _is_unassigned)


def _is_unassigned(type: Type) -> bool:
    return type is UNBOUND or type.family == _ACCUMULATOR


def holders(type: Type) -> list[Variable]:
    """List the variables whose accumulators a value may hold."""
    if isinstance(type, Union):
        return [variable for member in type.members for variable in holders(member)]
    if not isinstance(type, Record):
        return []
    if type.kind == _ACCUMULATOR:
        return [type.info]
    return [variable for item in type.items for variable in holders(item)]
