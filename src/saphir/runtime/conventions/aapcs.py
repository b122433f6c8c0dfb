"""The rules of AAPCS64: eight integers, eight vector registers, and words of stack."""

from __future__ import annotations

import ctypes
from typing import Any

from saphir.ir import semantics
from saphir.ir.interpreter import RunError
from saphir.ir.interpreter.host import Pattern
from saphir.ir.types import Aggregate, Signature, Type
from saphir.runtime.conventions import Layout, LongDouble, structure

_COUNT = 8  # Of each kind of register. The words are the integers, the vectors, then the stack.
_WORD = ctypes.c_uint64


def _float_size(type: Type | Aggregate) -> int:
    """Return the size of the one to four floats that a value consists of, or else 0."""
    fields = type.fields if isinstance(type, Aggregate) else ((0, type),)
    if any(field.is_vector for _, field in fields):
        raise RunError("the interpreter cannot pass vectors to or from native code")
    if not fields or any(field is not fields[0][1] or not field.is_float for _, field in fields):
        return 0
    size = fields[0][1].size
    is_full = {offset for offset, _ in fields} == set(range(0, type.size, size))
    return size if is_full and type.size <= 4 * size else 0


def _is_indirect(type: Type | Aggregate) -> bool:
    return type.size > 16 and not _float_size(type)


class Aapcs(Layout):
    def __init__(self, signature: Signature) -> None:
        self.params = list(signature.params)
        self._next = [0, _COUNT, 2 * _COUNT]  # The next integer, vector and word of stack.
        # For each argument: its words, and how many of its bytes each has.
        self._places = [self._place(param) for param in self.params]
        stack = self._next[2] - 2 * _COUNT
        self.word_types = [_WORD] * _COUNT + [LongDouble] * _COUNT + [_WORD] * stack

        self.by_value = signature.returned
        results: list[Type | Aggregate] = [self.by_value] if self.by_value else [*signature.results]
        sizes = [_float_size(result) for result in results]
        total = sum([result.size + -result.size % 8 for result in results])
        if len(sizes) > 1 and (total > 16 or any(sizes) != all(sizes)):
            raise RunError("native code cannot return these results together")
        self.returns_float = any(sizes)
        # ctypes itself passes the address of a structure that is too large for registers.
        members = [LongDouble] * 4 if self.returns_float else [_WORD * max(total // 8, 2)]
        self.result_type = structure(*members)
        self.fits_callback = total <= 8 and (not any(sizes) or sizes[0] == results[0].size)

    def _place(self, type: Type | Aggregate) -> tuple[range, int]:
        step, size = _float_size(type), 8 if _is_indirect(type) else type.size
        align = type.member_align if isinstance(type, Aggregate) else type.size
        is_even = align >= 16 and size > 8
        kind, count = (1, size // step) if step else (0, -(-size // 8))
        first = self._next[kind] + (is_even and not step) * (self._next[kind] % 2)
        self._next[kind] = min(first + count, _COUNT * (kind + 1))
        if first + count > self._next[kind]:
            step, first, count = 8, self._next[2] + is_even * (self._next[2] % 2), -(-size // 8)
            self._next[2] = first + count
        return range(first, first + count), step or 8

    def pack(self, args: list[Pattern]) -> list[Any]:
        words = [b""] * len(self.word_types)
        copies = []
        for param, (places, step), pattern in zip(self.params, self._places, args, strict=True):
            if isinstance(param, Type):
                data = semantics.to_bytes(param, pattern)
            elif _is_indirect(param):
                copies.append(ctypes.create_string_buffer(param.size + param.align))
                address = ctypes.addressof(copies[-1])
                address += -address % param.align
                ctypes.memmove(address, pattern, param.size)
                data = address.to_bytes(8, "little")
            else:
                data = ctypes.string_at(pattern, param.size)
            for number, place in enumerate(places):
                words[place] = data[number * step : (number + 1) * step]
        packed = [
            type.from_buffer_copy(word.ljust(16, b"\0"))
            for type, word in zip(self.word_types, words, strict=True)
        ]
        packed[0].copies = copies  # They live as long as the words do.
        return packed

    def unpack(self, words: tuple[Any, ...]) -> list[bytes]:
        raw = [
            word.to_bytes(8, "little") if isinstance(word, int) else bytes(word) for word in words
        ]
        found = []
        for param, (places, step) in zip(self.params, self._places, strict=True):
            data = b"".join([raw[place][:step] for place in places])
            if _is_indirect(param):
                data = ctypes.string_at(int.from_bytes(data, "little"), param.size)
            found.append(data)
        return found

    def results(self, returned: bytes) -> list[bytes]:
        if not self.returns_float:
            return [returned, returned[8:]]
        registers = [returned[start : start + 16] for start in range(0, len(returned), 16)]
        if self.by_value is None:
            return registers
        return [b"".join([register[: _float_size(self.by_value)] for register in registers])]
