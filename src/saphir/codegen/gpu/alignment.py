"""What is known of the alignment of addresses. An IR access needs none, and a GPU's does."""

from __future__ import annotations

from saphir.analysis.address import decompose
from saphir.analysis.alias import AliasAnalysis
from saphir.analysis.bits import possible_ones
from saphir.ir import ops
from saphir.ir.graph import Access, Edge, Value
from saphir.ir.module import Function, Module, Variable
from saphir.ir.types import PTR, Aggregate

WIDEST = 16
_DEPTH = 4


def _lowest_bit(number: int) -> int:
    number |= WIDEST
    return number & -number


class Alignments:
    """For the pointers of a module: `address ≡ remainder (mod modulus)`, found optimistically
    from the objects that they lead into, through φs, selects and the parameters of functions."""

    __slots__ = ("_facts",)

    def __init__(self, module: Module) -> None:
        self._facts: dict[Value, tuple[int, int]] = {}
        work: list[Value] = []
        for function in module.functions():
            if "kernel" in function.attributes:
                shapes = function.signature.params
                for param, shape in zip(function.entry.params, shapes, strict=True):
                    self._meet(param, (shape.align if isinstance(shape, Aggregate) else 1, 0), work)
            for block in function.blocks:
                users: list[Value | Edge] = [*block.succs, *block.instructions()]
                for user in users:
                    self._visit(user, work)
        while work:
            for follower in work.pop().uses:
                assert isinstance(follower, Value | Edge)
                self._visit(follower, work)

    def of(self, pointer: Value) -> tuple[int, int]:
        """Return the modulus and the remainder."""
        return self._known(pointer) or (1, 0)

    def proved(self, pointer: Value) -> int:
        modulus, remainder = self.of(pointer)
        return _lowest_bit(modulus | remainder)

    def of_access(self, access: Value, alias: AliasAnalysis) -> int:
        """Add what the source language promises, unless this may be a speculated load."""
        address, how = access.args[0], access.aux
        proved = self.proved(address)
        if not isinstance(how, Access) or how.align <= proved:
            return proved
        if access.op is ops.LOAD and alias.is_dereferenceable(address, access.type.size):
            return proved
        return min(how.align, WIDEST)

    def _known(self, pointer: Value) -> tuple[int, int] | None:
        if isinstance(pointer.aux, Variable):
            return _lowest_bit(pointer.aux.align), 0
        if pointer.op is ops.CONST:
            return WIDEST, pointer.aux % WIDEST
        if pointer.op is ops.PTRADD and pointer not in self._facts:  # It is new.
            parts = decompose(pointer)
            base = None if parts.base.op is ops.PTRADD else self._known(parts.base)
            return (
                None
                if base is None or parts.terms
                else (base[0], (base[1] + parts.offset) % base[0])
            )
        return self._facts.get(pointer)

    def _meet(self, pointer: Value, fact: tuple[int, int] | None, work: list[Value]) -> None:
        if fact is not None and pointer.type is PTR:
            old = self._facts.get(pointer)
            other = old or fact
            modulus = _lowest_bit(fact[0] | other[0] | fact[1] - other[1])
            if (modulus, fact[1] % modulus) != old:
                self._facts[pointer] = modulus, fact[1] % modulus
                work.append(pointer)

    def _given(self, pointer: Value) -> tuple[int, int] | None:
        return self._facts.get(pointer) if pointer.id >= 0 else self._known(pointer)

    def _visit(self, user: Value | Edge, work: list[Value]) -> None:
        if isinstance(user, Edge):
            for arg, param in zip(user.args, user.target.params, strict=True):
                self._meet(param, self._given(arg), work)
            return
        op, args = user.op, user.args
        if op is ops.CALL and isinstance(args[0].aux, Function) and args[0].aux.is_defined():
            for arg, param in zip(args[1:], args[0].aux.entry.params, strict=True):
                self._meet(param, self._given(arg), work)
        if op is ops.PTRADD:
            base = self._given(args[0])
            if base is not None:
                step, offset = _congruence(args[1], _DEPTH)
                self._meet(user, (min(base[0], step), base[1] + offset), work)
        elif op is ops.SELECT:
            for arg in args[1:]:
                self._meet(user, self._given(arg), work)
        else:
            self._meet(user, (user.aux[1] if op is ops.SLOT else 1, 0), work)


def _congruence(number: Value, depth: int) -> tuple[int, int]:
    """Return a modulus and a remainder for an integer."""
    op, args = number.op, number.args
    if op is ops.CONST:
        return WIDEST, number.aux % WIDEST
    if depth and (op is ops.ADD or op is ops.SUB):
        (a, first), (b, second) = [_congruence(arg, depth - 1) for arg in args]
        return min(a, b), first + second if op is ops.ADD else first - second
    return _lowest_bit(possible_ones(number)), 0
