"""One concrete case of all that a function depends on, and the values of terms in that case."""

from __future__ import annotations

import random
from collections.abc import Callable

from saphir.ir import floats
from saphir.ir.semantics import Undefined, evaluate
from saphir.ir.types import I1, I8, I64, Type
from saphir.validate.memory import MEMORY
from saphir.validate.terms import Term, cases
from saphir.validate.trace import EPOCH

MEMORY_BYTE = "memory"  # The name of the input that gives a byte, by its epoch and address.

Arguments = list[tuple[Type, int]]
Lookup = Callable[[str, Type, Arguments], int | None]


class Inputs:
    """Each is chosen when first asked for: by a solver's model, or else at random."""

    def __init__(self, seed: int, model: Lookup | None = None) -> None:
        self.chosen: dict[tuple[str, tuple[int, ...]], int] = {}
        self._random = random.Random(seed)
        self._model = model
        self._objects = 0

    def value(self, name: str, type: Type, args: Arguments, is_pointer: bool = False) -> int:
        key = (name, tuple([number for _, number in args]))
        if key not in self.chosen:
            found = self._model(name, type, args) if self._model else None
            self.chosen[key] = self._invent(type, is_pointer) if found is None else found
        return self.chosen[key] & type.mask

    def read(self, epoch: int, address: int, type: Type, is_pointer: bool = False) -> int:
        """Return bytes of the memory that an event left."""
        number, spare = 0, self._invent(type, is_pointer)
        for n in range(type.size):
            key = (MEMORY_BYTE, (epoch, address + n & I64.mask))
            if key not in self.chosen:
                args = [(EPOCH, epoch), (I64, key[1][1])]
                found = self._model(MEMORY_BYTE, I8, args) if self._model else None
                self.chosen[key] = spare >> 8 * n & 255 if found is None else found
            number |= self.chosen[key] << 8 * n
        return number

    def _invent(self, type: Type, is_pointer: bool) -> int:
        """Small numbers keep loops short, and new objects keep the promises about aliasing."""
        if is_pointer or type.is_pointer:
            self._objects += 1
            return (1 << 46) + (self._objects << 32)
        numbers = [0, 0, 0, 1, 1, 1, 2, 3, self._random.randrange(128)]
        number = self._random.choice([0, 1, 1, 1] if type is I1 else numbers)
        return floats.from_int(type, number) if type.is_float else number


class Evaluator:
    """`pointers` are the terms that serve as addresses."""

    def __init__(self, inputs: Inputs, pointers: set[Term]) -> None:
        self._inputs, self._pointers = inputs, pointers
        self._values: dict[Term, int] = {}

    def value(self, term: Term) -> int:
        if term not in self._values:
            self._values[term] = self._compute(term) & term.type.mask
        return self._values[term]

    def _compute(self, term: Term) -> int:
        kind, args = term.kind, term.args
        if kind == "const":
            return int(term.detail)
        if kind == "test":
            return self.value(args[1] if self.value(args[0]) else args[2])
        if term.type is MEMORY:  # So pure functions happen not to read it.
            return 0
        if kind == "choice":
            for condition, case in cases(term):
                if self.value(condition):
                    return self.value(case)
        numbers = [self.value(arg) for arg in args]
        if kind == "all":
            return all(numbers)
        if kind == "cast":
            return numbers[0]
        if kind == "sum":
            return int(sum([a * b for a, b in zip([*numbers, 1], term.detail, strict=True)]))
        if kind == "read":
            return self._inputs.read(numbers[0], numbers[1], term.type, term in self._pointers)
        if kind == "input":
            operands = [(arg.type, number) for arg, number in zip(args, numbers, strict=True)]
            return self._inputs.value(term.detail, term.type, operands, term in self._pointers)
        if kind == "overlay":
            old, value, offset, hits, _ = numbers
            return _overlay(old, value, args[1].type, I64.signed(offset)) if hits else old
        op, type, flags = (term.detail, term.type, 0) if kind == "op" else term.detail
        try:
            result: int = evaluate(op, type, args[-1].type, numbers, flags)
        except Undefined:
            return 0
        return result if kind == "op" else 1


def _overlay(old: int, value: int, type: Type, offset: int) -> int:
    mask, value = [n << 8 * offset if offset > 0 else n >> -8 * offset for n in (type.mask, value)]
    return old & ~mask | value
