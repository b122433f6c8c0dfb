"""Microsoft's x64 calling convention.

Each argument takes one word. The first four travel in the registers of their positions, and the
caller reserves their words all the same: the home area. What fits no word goes by a copy's address.
"""

from __future__ import annotations

from saphir.codegen.abi import Part, Plan
from saphir.ir.builder import Builder
from saphir.ir.graph import Value
from saphir.ir.types import F80, I8, I128, INTEGERS, PTR, Aggregate, Box, Signature, Type, vector
from saphir.targets.x86_64.classify import ON_STACK, Arguments, uses_sse
from saphir.targets.x86_64.registers import R8, R9, RCX, RDX, XMM

INTEGER_ARGUMENTS = (RCX, RDX, R8, R9)
HOME_AREA = 8 * len(INTEGER_ARGUMENTS)


class Positions(Arguments):
    """`integers` counts the positions that are taken, by whatever class."""

    __slots__ = ()

    def __init__(self) -> None:
        super().__init__()
        self.stack = HOME_AREA

    def take_register(self, param: Type | Aggregate) -> int:
        position = self.integers
        if isinstance(param, Aggregate) or param is F80 or position == len(INTEGER_ARGUMENTS):
            return ON_STACK
        self.integers += 1
        return XMM[position] if uses_sse(param) else INTEGER_ARGUMENTS[position]


def _word(aggregate: Aggregate) -> list[Part] | None:
    if aggregate.size not in (1, 2, 4, 8):
        return None
    # A pointer that keeps its type can be promoted out of the aggregate.
    is_pointer = aggregate.fields == ((0, PTR),)
    return [Part(0, aggregate.size, PTR if is_pointer else INTEGERS[8 * aggregate.size])]


def _result(aggregate: Aggregate, widest: int) -> list[Part] | None:
    """A vector comes back in a register, and so does `__int128`, but no structure of either."""
    if isinstance(aggregate, Box) and 16 <= aggregate.size <= widest:
        type = aggregate.fields[0][1]
        if type is I128:
            return [Part(0, 16, vector(I8, 16))]
        if type.is_vector:
            return [Part(0, aggregate.size, type)]
    return _word(aggregate)


def make_plan(original: Signature, widest: int) -> Plan:
    plan = Plan(original)
    params: list[Type | Aggregate] = []
    results, fixed = original.results, original.fixed
    if original.returned is not None:
        plan.results = _result(original.returned, widest)
        results = (PTR,) if plan.results is None else (plan.results[0].type,)
        if plan.results is None:
            params.append(PTR)
            fixed = None if fixed is None else fixed + 1
    for index, param in enumerate(original.params):
        parts = _word(param) if isinstance(param, Aggregate) else None
        plan.arguments.append(parts)
        if parts is not None:
            param = parts[0].type
        elif isinstance(param, Aggregate):
            plan.copied.append(index)
            param = PTR
        params.append(param)
    plan.signature = Signature(tuple(params), results, None, fixed)
    return plan


def expand_va_arg(builder: Builder, va_list: Value, type: Type | Aggregate) -> Value:
    """A variadic function fills its home area, so the list is a pointer to the next word."""
    word = builder.load(PTR, va_list)
    builder.store(va_list, builder.offset(word, 8))
    return word if type.size in (1, 2, 4, 8) else builder.load(PTR, word)
