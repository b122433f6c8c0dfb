"""Where the System V ABI puts arguments and results (AMD64 supplement, section 3.2.3)."""

from __future__ import annotations

from saphir.codegen.abi import Part
from saphir.ir.types import F32, F64, F80, I8, I16, I32, I64, Aggregate, Type, vector
from saphir.targets.x86_64.registers import R8, R9, RAX, RCX, RDI, RDX, RSI, XMM

INTEGER_ARGUMENTS = (RDI, RSI, RDX, RCX, R8, R9)
FLOAT_ARGUMENTS = XMM[:8]
INTEGER_RESULTS = (RAX, RDX)
FLOAT_RESULTS = XMM[:2]

ON_STACK = -1


def uses_sse(type: Type) -> bool:
    return type.is_vector or (type.is_float and type is not F80)


def is_sse_vector(type: Type, widest: int) -> bool:
    """To gcc, a vector of under 8 bytes is an integer, and one of a single float is memory."""
    return 8 <= type.size <= widest and not (type.lanes == 1 and (type.is_float or type.bits > 64))


def classify(aggregate: Aggregate, widest: int = 16) -> list[Part] | None:
    """Split an aggregate into eightbytes, or return None for the class MEMORY.

    An eightbyte of nothing but padding has no part. The class X87 is one part of type f80.
    `widest` is the size of the vector registers.
    """
    size, fields = aggregate.size, aggregate.fields
    types = [type for _, type in fields]
    if size > 16:
        is_one = size <= widest and types and all(t.is_vector and t.size == size for t in types)
        return [Part(0, size, types[0])] if is_one else None
    if any(offset % _alignment(type) for offset, type in fields):
        return None
    if any(type.is_vector and type.is_float and type.lanes == 1 for type in types):
        return None
    if types and all(type is F80 for type in types):
        return [Part(0, F80.size, F80)]
    parts: list[Part] = []
    for start in range(0, size, 8):
        inside = [t for offset, t in fields if start - t.size < offset < start + 8]
        length = min(size - start, 8)
        if not inside:
            continue
        if not all(type.is_float or (type.is_vector and type.size >= 8) for type in inside):
            type = I64 if length > 4 else I32 if length > 2 else I16 if length > 1 else I8
            # A pointer that keeps its type can be promoted out of the aggregate.
            if all(t.is_pointer for t in inside):
                type = inside[0]
        elif F80 in inside:
            return None
        # SSEUP: the upper half of the same register.
        elif start and parts[0:1] and uses_sse(parts[0].type) and all(t.size > 8 for t in inside):
            return [Part(0, 16, inside[0] if inside[0].is_vector else vector(I8, 16))]
        else:
            type = F64 if length > 4 else F32
        parts.append(Part(start, length, type))
    return parts


def _alignment(type: Type) -> int:
    return 16 if type is F80 else type.size


class Arguments:
    """Hands out registers and stack space to the arguments of one call, from left to right."""

    __slots__ = ("floats", "integers", "stack", "stack_align")

    def __init__(self) -> None:
        self.integers = 0
        self.floats = 0
        self.stack = 0
        self.stack_align = 16

    def has_room(self, parts: list[Part]) -> bool:
        """Can all of an aggregate go in registers? Otherwise none of it does."""
        floats = sum([uses_sse(part.type) for part in parts])
        return (
            all(part.type is not F80 for part in parts)
            and self.floats + floats <= len(FLOAT_ARGUMENTS)
            and self.integers + len(parts) - floats <= len(INTEGER_ARGUMENTS)
        )

    def take_register(self, param: Type | Aggregate) -> int:
        """Return the next register for a scalar, or ON_STACK."""
        if isinstance(param, Aggregate) or param is F80:
            return ON_STACK
        if param.is_float or param.is_vector:
            if self.floats == len(FLOAT_ARGUMENTS):
                return ON_STACK
            self.floats += 1
            return FLOAT_ARGUMENTS[self.floats - 1]
        if self.integers == len(INTEGER_ARGUMENTS):
            return ON_STACK
        self.integers += 1
        return INTEGER_ARGUMENTS[self.integers - 1]

    def take_stack(self, param: Type | Aggregate) -> int:
        """Return the argument's offset from the stack pointer at the call."""
        size, align = stack_layout(param)
        offset = (self.stack + align - 1) & -align
        self.stack = offset + size
        self.stack_align = max(self.stack_align, align)
        return offset


def stack_layout(param: Type | Aggregate) -> tuple[int, int]:
    """Return the size and the alignment of an argument on the stack."""
    align = param.align if isinstance(param, Aggregate) else _alignment(param)
    return (param.size + 7) & -8, max(align, 8)
