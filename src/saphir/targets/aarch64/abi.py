"""Where AAPCS64 puts arguments and results (section 6.8), and where Apple departs from it.

`codegen/abi.py` carries the plan out. A signature keeps `returned` if its result is in memory, and
that pointer then travels in x8.
"""

from __future__ import annotations

from saphir.codegen.abi import Part, Plan
from saphir.ir.types import F128, I8, I16, I32, I64, I128, PTR, Aggregate, Signature, Type, vector
from saphir.targets.aarch64.registers import V, X

ARGUMENT_REGISTERS = 8  # Of each class.
ON_STACK = -1

_PADDING = Part(0, 0, I64)


def is_simd(type: Type) -> bool:
    return type.is_float or type.is_vector


def classify(aggregate: Aggregate) -> list[Part] | None:
    """Return the parts that travel in registers, or None if the address of a copy does."""
    parts = _homogeneous(aggregate)
    if parts or aggregate.size > 16:
        return parts or None
    for start in range(0, aggregate.size, 8):
        size = min(aggregate.size - start, 8)
        type = I64 if size > 4 else I32 if size > 2 else I16 if size > 1 else I8
        # A pointer that keeps its type can be promoted out of the aggregate.
        inside = [t for at, t in aggregate.fields if start - t.size < at < start + 8]
        if inside and all(
            field == (start, PTR) for field in aggregate.fields if field[1] in inside
        ):
            type = PTR
        parts.append(Part(start, size, type))
    return parts


def _homogeneous(aggregate: Aggregate) -> list[Part]:
    """Find up to four floats of one type, or short vectors of one size, that fill an aggregate."""
    if not aggregate.fields:
        return []
    first = aggregate.fields[0][1]
    size = first.size
    for _, type in aggregate.fields:
        if type.is_vector:
            if not first.is_vector or type.size != size or size not in (8, 16):
                return []
        elif type is not first or not type.is_float:
            return []
    offsets = sorted({offset for offset, _ in aggregate.fields})
    if len(offsets) > 4 or offsets != list(range(0, aggregate.size, size)):
        return []
    carrier = vector(I8, 16) if first is F128 else first  # No value has 128 bits by now.
    return [Part(offset, size, carrier) for offset in offsets]


def natural_alignment(param: Type | Aggregate) -> int:
    """Return the alignment that places an argument, which is at most that of the stack."""
    return min(param.size if isinstance(param, Type) else param.member_align, 16)


class Arguments:
    """Hands out registers and stack space to the arguments of one call, from left to right.

    Apple packs the named arguments that are on the stack, and puts all the others there.
    """

    __slots__ = ("floats", "integers", "is_apple", "stack")

    def __init__(self, is_apple: bool) -> None:
        self.is_apple = is_apple
        self.integers = 0
        self.floats = 0
        self.stack = 0

    def split(self, aggregate: Aggregate, parts: list[Part], is_named: bool) -> list[Part] | None:
        """Return the parts with any padding, or None unless they all have a register."""
        if not parts:
            return parts
        if self.is_apple and not is_named:
            return None
        if is_simd(parts[0].type):
            return parts if self.floats + len(parts) <= ARGUMENT_REGISTERS else None
        is_even = len(parts) == 2 and natural_alignment(aggregate) == 16 and not self.is_apple
        if is_even and self.integers % 2:
            parts = [_PADDING, *parts]
        return parts if self.integers + len(parts) <= ARGUMENT_REGISTERS else None

    def take_register(self, param: Type | Aggregate, is_named: bool) -> int:
        """Return the next register for a scalar, or ON_STACK."""
        if self.is_apple and not is_named:
            return ON_STACK
        if isinstance(param, Aggregate):
            # It did not fit, and no later argument may have the registers that it left.
            if _homogeneous(param):
                self.floats = ARGUMENT_REGISTERS
            else:
                self.integers = ARGUMENT_REGISTERS
        elif is_simd(param):
            if self.floats < ARGUMENT_REGISTERS:
                self.floats += 1
                return V[self.floats - 1]
        elif self.integers < ARGUMENT_REGISTERS:
            self.integers += 1
            return X[self.integers - 1]
        return ON_STACK

    def take_stack(self, param: Type | Aggregate, is_named: bool) -> int:
        """Return the argument's offset from the stack pointer at the call."""
        size, align = stack_layout(param, self.is_apple, is_named)
        offset = self.stack + -self.stack % align
        self.stack = offset + size
        return offset


def stack_layout(param: Type | Aggregate, is_apple: bool, is_named: bool) -> tuple[int, int]:
    """Return the size and the alignment of an argument on the stack."""
    size, align = param.size, natural_alignment(param)
    if is_apple and isinstance(param, Aggregate):
        parts = _homogeneous(param)
        if not parts:
            return size + -size % 8, min(max(param.align, 8), 16)
        align = parts[0].size
    return (size, align) if is_apple and is_named else (size + -size % 8, max(align, 8))


def make_plan(original: Signature, is_apple: bool) -> Plan:
    plan = Plan(original)
    results, returned = original.results, original.returned
    plan.results = None if returned is None else classify(returned)
    if plan.results is not None:
        results, returned = tuple([part.type for part in plan.results]), None
    params: list[Type | Aggregate] = []
    places = Arguments(is_apple)
    fixed = None if original.fixed is None else 0
    for index, param in enumerate(original.params):
        is_named = original.fixed is None or index < original.fixed
        parts = None
        if isinstance(param, Aggregate):
            parts = classify(param)
            if parts is None:
                plan.copied.append(index)
                param = PTR
            else:
                parts = places.split(param, parts, is_named)
        plan.arguments.append(parts)
        for lowered in [param] if parts is None else [part.type for part in parts]:
            params.append(lowered)
            places.take_register(lowered, is_named)
        if original.fixed is not None and is_named:
            fixed = len(params)
    plan.signature = Signature(tuple(params), results, returned, fixed)
    return plan


def named_on_stack(signature: Signature) -> list[int]:
    """Return the indices of the named parameters for which Apple's rules leave no register."""
    boxed = [
        Aggregate(16, 16, ((0, param),)) if param is I128 else param
        for param in signature.params[: signature.fixed]
    ]
    plan, places, found = make_plan(Signature(tuple(boxed)), True), Arguments(True), []
    lowered = iter(plan.signature.params)
    for index, parts in enumerate(plan.arguments):
        pieces = [next(lowered) for _ in range(1 if parts is None else len(parts))]
        if ON_STACK in [places.take_register(piece, True) for piece in pieces]:
            found.append(index)
    return found
