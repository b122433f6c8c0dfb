"""The state of a call in progress, and how arguments and results cross between calls."""

from __future__ import annotations

import struct

from saphir.ir import ops, semantics
from saphir.ir.graph import Value
from saphir.ir.interpreter.host import Pattern
from saphir.ir.interpreter.memory import Memory
from saphir.ir.module import Function
from saphir.ir.semantics import Undefined
from saphir.ir.types import PTR, Aggregate, Signature, Type

# A System V `va_list` holds two offsets into the saved registers, and then two pointers. These
# offsets say that no register is left, so every argument is fetched through the first pointer.
_VA_LIST = struct.Struct("<IIQQ")
_INTEGERS_USED_UP = 48
_FLOATS_USED_UP = 176
# In that of AAPCS64 the pointer comes first, and offsets of zero say the same.
_AAPCS_VA_LIST = struct.Struct("<Q24x")


class Frame:
    __slots__ = ("at", "function", "serial", "setjmp_calls", "stack_mark", "values", "varargs")

    def __init__(self, function: Function, serial: int, stack_mark: int) -> None:
        self.function = function
        self.serial = serial  # Tells this call from every other, even one that has returned.
        self.stack_mark = stack_mark
        self.values: list[Pattern] = [None] * function.value_count
        assert function.entry.first is not None
        self.at: Value = function.entry.first
        self.varargs = 0
        self.setjmp_calls: dict[int, Value] = {}

    def receive(
        self, memory: Memory, signature: Signature, args: list[Pattern], is_aapcs: bool
    ) -> None:
        """Take the arguments of a call that was made with `signature`."""
        own = self.function.signature
        params = self.function.entry.params
        given = signature.argument_types()
        if len(given) < len(params) or (own.returned is None) != (signature.returned is None):
            raise Undefined(f"{self.function} is called with the wrong arguments")
        for param, type, pattern in zip(params, given, args, strict=False):
            self.values[param.id] = _reinterpret(param.type, type, pattern)

        hidden = len(params) - len(own.params)
        for param, declared in zip(params[hidden:], own.params, strict=True):
            if isinstance(declared, Aggregate):
                copy = memory.stack.allocate(declared.size, declared.align)
                memory.copy(copy, self.values[param.id], declared.size)
                self.values[param.id] = copy
        if own.fixed is not None:
            types, rest = signature.params[len(own.params) :], args[len(params) :]
            if is_aapcs:
                types, rest = _as_aapcs_passes(memory, types, rest)
            self.varargs = _spill(memory, types, rest)

    def va_list(self, is_aapcs: bool) -> bytes:
        if self.function.signature.fixed is None:
            raise Undefined("va_start in a function that is not variadic")
        if is_aapcs:
            return _AAPCS_VA_LIST.pack(self.varargs)
        return _VA_LIST.pack(_INTEGERS_USED_UP, _FLOATS_USED_UP, self.varargs, 0)

    def finish_call(self, types: tuple[Type, ...], results: list[Pattern]) -> None:
        """Give the call at which this frame waits its results, and move on."""
        call = self.at
        for index, value in enumerate(call.results or (call,)):
            if value.uses:
                if index >= len(results):
                    raise Undefined("the callee returned no value, but its result is used")
                self.values[value.id] = _reinterpret(value.type, types[index], results[index])
        assert call.next is not None
        self.at = call.next


def slots_of(function: Function) -> list[Value]:
    return [value for value in function.entry.instructions() if value.op is ops.SLOT]


def _reinterpret(type: Type, given: Type, pattern: Pattern) -> Pattern:
    """Let caller and callee disagree where old C relies on it: within one integer register."""
    if type is given:
        return pattern
    if any(t.is_float or t.is_vector or t.bits > 64 for t in (type, given)):
        raise Undefined(f"a call passes {given} where {type} is expected")
    return pattern & type.mask


def _as_aapcs_passes(
    memory: Memory, types: tuple[Type | Aggregate, ...], args: list[Pattern]
) -> tuple[tuple[Type | Aggregate, ...], list[Pattern]]:
    """More than 16 bytes go as the address of a copy, unless they are up to four like members."""
    passed: list[tuple[Type | Aggregate, Pattern]] = []
    for type, pattern in zip(types, args, strict=True):
        if type.size > 16 and not (isinstance(type, Aggregate) and _is_homogeneous(type)):
            data = (
                semantics.to_bytes(type, pattern)
                if isinstance(type, Type)
                else memory.read(pattern, type.size)
            )
            copy = memory.stack.allocate(
                type.size, type.align if isinstance(type, Aggregate) else 16
            )
            memory.write(copy, data)
            passed.append((PTR, copy))
        elif isinstance(type, Aggregate):
            passed.append((Aggregate(type.size, min(type.member_align, 16), ()), pattern))
        else:
            passed.append((type, pattern))
    return tuple([type for type, _ in passed]), [pattern for _, pattern in passed]


def _is_homogeneous(type: Aggregate) -> bool:
    kinds = {(t.is_vector, t.size) if t.is_vector or t.is_float else None for _, t in type.fields}
    kind = kinds.pop() if len(kinds) == 1 else None
    if kind is None or (kind[0] and kind[1] not in (8, 16)) or type.size > 4 * kind[1]:
        return False
    return {offset for offset, _ in type.fields} == set(range(0, type.size, kind[1]))


def _spill(memory: Memory, types: tuple[Type | Aggregate, ...], args: list[Pattern]) -> int:
    """Lay out variadic arguments as they would lie on the machine's stack."""
    area = bytearray()
    area_align = 16
    for type, pattern in zip(types, args, strict=True):
        if isinstance(type, Aggregate):
            data, align = memory.read(pattern, type.size), type.align
        else:
            data, align = semantics.to_bytes(type, pattern), 1 << (type.size - 1).bit_length()
        area += bytes(-len(area) % align) + data + bytes(-len(data) % 8)
        area_align = max(area_align, align)
    address = memory.stack.allocate(len(area), area_align)
    memory.write(address, bytes(area))
    return address
