"""Whether two accesses to memory can touch the same bytes.

Three things tell accesses apart, and the first that applies decides:

1. Addresses with one base are compared by arithmetic. What they show outranks any `Access`, so
   that punning a variable in plain sight works.
2. The source language's promises in `Access`. They do not tell two stores apart, since a store may
   give memory a new type, or start a structure in the middle of an old one.
3. The objects that the pointers may point into (`origins.py`).

Arithmetic takes each SSA value to be the same in both addresses. So `a[i]` does not alias
`a[i + 1]`, although the next iteration's `a[i]` is that very place. To move an access whose
address varies in a loop past one of another iteration, ask `may_ever_alias`.
"""

from __future__ import annotations

from math import gcd

from saphir.analysis.address import Address, decompose
from saphir.analysis.bits import possible_ones
from saphir.analysis.origins import Origins
from saphir.ir import ops
from saphir.ir.graph import ANY, Access, Value
from saphir.ir.module import WEAK, Function, Variable, direct_callee, is_convergent
from saphir.ir.types import VOID, Aggregate

_UNBOUNDED = 1 << 63


class Footprint:
    """The bytes that one access touches."""

    __slots__ = ("access", "address", "size")

    def __init__(self, address: Address, size: int, access: Access) -> None:
        self.address = address
        self.size = size
        self.access = access


class AliasAnalysis:
    """Answers stay true while edits keep each value's meaning and let no new pointer escape."""

    __slots__ = ("_addresses", "origins")

    def __init__(self, function: Function) -> None:
        self.origins = Origins(function)
        self._addresses: dict[Value, Address] = {}

    def address(self, pointer: Value) -> Address:
        address = self._addresses.get(pointer)
        if address is None:
            address = self._addresses[pointer] = decompose(pointer)
        return address

    def forget(self, pointer: Value) -> None:
        """Take the pointer apart afresh next time, since its operands have been improved."""
        self._addresses.pop(pointer, None)

    def footprint(self, instruction: Value) -> Footprint:
        """Return what a load reads, or what a store, `memcpy` or `memset` writes.

        An access with a mask may touch less than its footprint.
        """
        op, args = instruction.op, instruction.args
        if op is ops.MEMCPY or op is ops.MEMSET:
            return self._range(args[0], args[2])
        address = self.address(args[0])
        if op is ops.GATHER or op is ops.SCATTER:
            anywhere = Address(address.base, {**address.terms, args[2]: 1}, address.offset)
            return Footprint(anywhere, _UNBOUNDED, instruction.aux)
        type = args[-1].type if instruction.type is VOID else instruction.type
        return Footprint(address, type.size, instruction.aux)

    def may_clobber(self, writer: Value, load: Value) -> bool:
        """Might an instruction of any kind change what a load reads?"""
        return self.may_write(writer, self.footprint(load))

    def may_alias(self, a: Value, b: Value) -> bool:
        """Might two instructions touch the same bytes? One at least is a load or a store."""
        if not _is_access(b):
            a, b = b, a
        place = self.footprint(b)
        if _is_access(a):
            return self.may_overlap(self.footprint(a), place, _both_store(a, b))
        return self.may_read(a, place) or self.may_write(a, place)

    def may_ever_alias(self, a: Value, b: Value) -> bool:
        """Might two loads or stores touch the same bytes, in any two iterations?"""
        first, second = self.footprint(a), self.footprint(b)
        if first.address.base is second.address.base:
            return True
        return self.may_overlap(first, second, _both_store(a, b))

    def may_reuse(self, store: Value, earlier: Value) -> bool:
        """Might a store overwrite the bytes of an earlier access, perhaps with another type?"""
        return self.may_overlap(self.footprint(store), self.footprint(earlier), any_kind=True)

    def may_ever_reuse(self, store: Value, other: Value) -> bool:
        """Like `may_reuse`, for a load or store of any iteration."""
        same_base = self.footprint(store).address.base is self.footprint(other).address.base
        return same_base or self.may_reuse(store, other)

    def may_write(self, instruction: Value, place: Footprint) -> bool:
        op = instruction.op
        if not op.writes or op is ops.VOLATILE_LOAD:
            return False
        if op in ops.ACCESSES or op is ops.MEMCPY or op is ops.MEMSET:
            written = self.footprint(instruction)
            return self.may_overlap(written, place) and not self._is_readonly(place)
        if op is ops.CALL and not call_writes(instruction):
            return False
        if op is ops.ASM and not instruction.aux.touches_memory:
            return False
        return (
            self._is_exposed(place, instruction)
            and not self._is_readonly(place)
            # At a barrier, other threads' writes through the same `restrict` pointer arrive.
            and not (
                op is ops.CALL and self._is_restricted(place) and not is_convergent(instruction)
            )
        )

    def may_read(self, instruction: Value, place: Footprint) -> bool:
        op = instruction.op
        if not op.reads:
            return False
        if op in ops.ACCESSES and op is not ops.VOLATILE_STORE:
            return self.may_overlap(self.footprint(instruction), place)
        if op is ops.MEMCPY:
            return self.may_overlap(self._range(instruction.args[1], instruction.args[2]), place)
        if op is ops.CALL and not call_reads(instruction):
            return False
        if op is ops.ASM and not instruction.aux.touches_memory:
            return False
        return self._is_exposed(place, instruction)

    def may_overlap(self, a: Footprint, b: Footprint, any_kind: bool = False) -> bool:
        first, second = a.access, b.access
        members_differ = first.member != second.member and first.owner == second.owner != ""
        if a.address.base is b.address.base:
            distance = a.address.distance_to(b.address)
            if distance is not None:
                return -b.size < distance < a.size
            return (any_kind or not members_differ) and not _interleave(a, b, members_differ)
        kinds_differ = first.kind != second.kind and first.kind and second.kind
        if (members_differ or kinds_differ) and not any_kind:
            return False
        origins = self.origins
        these, those = origins.of(a.address.base), origins.of(b.address.base)
        if these is None or those is None:
            return True
        for this in these:
            for that in those:
                if not origins.are_distinct(this, that):
                    return True
        return False

    def is_dereferenceable(self, address: Value, size: int) -> bool:
        """Can `size` bytes be read there, anywhere in the function, without a trap?"""
        parts = decompose(address)
        lowest = highest = parts.offset
        for term, coefficient in parts.terms.items():
            reach = coefficient * possible_ones(term)
            lowest, highest = lowest + min(reach, 0), highest + max(reach, 0)
        return lowest >= 0 and highest + size <= self.object_size(parts.base)

    def object_size(self, base: Value) -> int:
        if base.op is ops.SLOT:
            size: int = base.aux[0]
            return size
        if isinstance(base.aux, Variable) and base.aux.linkage != WEAK:
            return base.aux.size
        return self.origins.owned.get(base, 0)

    def _range(self, pointer: Value, size: Value) -> Footprint:
        count = size.aux if size.op is ops.CONST else _UNBOUNDED
        return Footprint(self.address(pointer), count, ANY)

    def _is_readonly(self, place: Footprint) -> bool:
        origins = self.origins.of(place.address.base)
        if origins is None:
            return False
        for origin in origins:
            # A constant alias of a variable still sees the variable change.
            if (
                not isinstance(origin.aux, Variable)
                or origin.aux.aliasee
                or not origin.aux.readonly
            ):
                return False
        return True

    def _is_restricted(self, place: Footprint) -> bool:
        """Does `restrict` keep callees from writing the place? They must still be taken to read it,
        since after a `longjmp` anyone may."""
        origins = self.origins.of(place.address.base)
        return origins is not None and all(map(self.origins.is_exclusive, origins))

    def _is_exposed(self, place: Footprint, instruction: Value) -> bool:
        """Can a call, an atomic access, an `asm` or a move of the stack pointer reach it?"""
        origins = self.origins.of(place.address.base)
        if origins is None:
            return True
        for origin in origins:
            if origin is instruction or origin.op is ops.ALLOCA:
                return True
            if not self.origins.is_private(origin):
                return True
        return False


def call_writes(call: Value) -> bool:
    """Might a call write memory that the caller can see? Even a pure one fills in its result."""
    callee = direct_callee(call)
    if callee is None or call.aux.returned is not None:
        return True
    promises = callee.attributes
    return "returns_twice" in promises or not ("const" in promises or "pure" in promises)


def call_reads(call: Value) -> bool:
    """Might a call read such memory? Even a const one copies the aggregates that it is passed."""
    callee = direct_callee(call)
    if callee is None or "const" not in callee.attributes:
        return True
    return any(isinstance(param, Aggregate) for param in call.aux.params)


def _is_access(instruction: Value) -> bool:
    return instruction.op in ops.ACCESSES


def _both_store(a: Value, b: Value) -> bool:
    return a.type is VOID and b.type is VOID


def _interleave(a: Footprint, b: Footprint, are_members: bool) -> bool:
    """Do accesses with one base always fall in different parts of a stride, as `x` and `y` do in
    `p[i].x` and `p[j].y`?"""
    these, those = a.address.terms, b.address.terms
    stride = 0
    for term in [*these, *those]:
        stride = gcd(stride, these.get(term, 0) - those.get(term, 0))
    if not are_members:  # Their addresses may wrap, which only a power of two survives.
        stride &= -stride
    return a.size <= (b.address.offset - a.address.offset) % stride <= stride - b.size
