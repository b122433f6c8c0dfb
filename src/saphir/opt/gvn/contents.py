"""What memory is known to hold: this removes loads, and stores of the value already there.

Each load and store leaves a record of its address, its value and the version of memory. A later
access to that address finds the record, and asks whether anything since could have changed the
place. The first access to an address finds none, and so costs no alias queries at all.
"""

from __future__ import annotations

from saphir.analysis.address import Address
from saphir.analysis.alias import AliasAnalysis, Footprint, call_reads
from saphir.analysis.dominators import Dominators
from saphir.analysis.memory import MemoryVersions, Version
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import ANY, Access, Block, Value, access, const
from saphir.ir.module import Function
from saphir.ir.ops import CALL, CONST, LOAD, MEMCPY, MEMSET, STORE
from saphir.ir.types import F32, F64, I8, I16, I32, I64, INTEGERS, PTR, Type
from saphir.opt.gvn.scopes import Scopes

# Every bit pattern of these types' bytes is a value, and has an integer of its size.
_PLAIN = frozenset([I8, I16, I32, I64, F32, F64, PTR])


class _Record:
    """In `version`, `place` held `value`, or what the `memset` or `memcpy` `value` put there.

    A speculated load may have the wrong `Access`. So what has been concluded from one, which is all
    since the version `first`, serves only the accesses that have the same.
    """

    __slots__ = ("first", "place", "stored", "value", "version")

    def __init__(self, place: Footprint, value: Value, version: Version, stored: bool) -> None:
        self.place = place
        self.value = value
        self.version = self.first = version
        self.stored = stored


class Contents:
    __slots__ = ("_calls", "_fills", "_now", "_records", "_scopes", "_versions", "alias")

    def __init__(self, function: Function, dominators: Dominators, scopes: Scopes) -> None:
        self.alias = AliasAnalysis(function)
        self._versions = MemoryVersions(dominators, self.alias)
        self._now: Version = function.entry
        self._scopes = scopes
        self._records: dict[tuple[object, int], _Record] = {}  # By anchor and offset.
        self._fills: dict[object, _Record] = {}  # By anchor: the last memset or memcpy.
        self._calls: dict[tuple[object, ...], Value] = {}

    def enter(self, block: Block) -> None:
        self._now = self._versions.at_entry(block)

    def visit(self, instruction: Value) -> Value | None:
        """Step over an instruction that touches memory. Return its value if it is redundant."""
        op = instruction.op
        if op is LOAD:
            return self._load(instruction)
        if op is STORE:
            return self._store(instruction)
        if not self._versions.makes_version(instruction):
            return self._pure_call(instruction) if op is CALL else None
        self._now = instruction
        if (op is MEMSET or op is MEMCPY) and instruction.args[2].op is CONST:
            place = self.alias.footprint(instruction)
            record = _Record(place, instruction, instruction, True)
            self._scopes.set(self._fills, _anchor(place.address), record)
        return None

    def _load(self, load: Value) -> Value | None:
        place = self.alias.footprint(load)
        anchor = _anchor(place.address)
        key = (anchor, place.address.offset)
        record = self._records.get(key)
        if record is not None and record.value.type is load.type and self._holds(record, place):
            if not record.stored and self.alias.object_size(place.address.base):
                _share(record.value, place.access)  # Only these objects are read speculatively.
            if record.version is not self._now:  # The next walk can stop here.
                renewed = _Record(place, record.value, self._now, record.stored)
                renewed.first = record.first
                self._scopes.set(self._records, key, renewed)
            return record.value
        if load.type in _PLAIN:
            value = self._part_of_store(load, place, anchor)
            if value is None and anchor in self._fills:
                value = self._part_of_fill(load, place, self._fills[anchor])
            if value is not None:
                return value
        self._scopes.set(self._records, key, _Record(place, load, self._now, False))
        return None

    def _store(self, store: Value) -> Value | None:
        place, value = self.alias.footprint(store), store.args[1]
        key = (_anchor(place.address), place.address.offset)
        record = self._records.get(key)
        # A store may change the type of memory, so stores of any kind in between count.
        redundant = (
            record is not None
            and record.value is value
            and record.place.access is place.access
            and self._holds(record, Footprint(place.address, place.size, ANY))
        )
        self._now = store
        self._scopes.set(self._records, key, _Record(place, value, store, True))
        return value if redundant else None

    def _pure_call(self, call: Value) -> Value | None:
        if call.results:
            return None
        key = (call.aux, self._now if call_reads(call) else None, *call.args)
        earlier = self._calls.get(key)
        if earlier is None:
            self._scopes.set(self._calls, key, call)
        return earlier

    def _holds(self, record: _Record, place: Footprint) -> bool:
        """Does the record cover the place, and is it still true there?"""
        value = record.value
        start = place.address.offset - record.place.address.offset
        since = record.version if place.access is record.place.access else record.first
        return (
            (value.block is not None or value.id < 0)
            and 0 <= start <= record.place.size - place.size
            and self._versions.is_unchanged(place, since, self._now)
        )

    def _part_of_store(self, load: Value, place: Footprint, anchor: object) -> Value | None:
        """Take a load's bits from a store of another type, which may be wider."""
        offset = place.address.offset
        for start in dict.fromkeys([offset, offset & -2, offset & -4, offset & -8]):
            record = self._records.get((anchor, start))
            if record is None or not record.stored or record.value.type not in _PLAIN:
                continue
            if self._holds(record, place):
                return _extract(Builder.ahead_of(load), record.value, offset - start, load.type)
        return None

    def _part_of_fill(self, load: Value, place: Footprint, record: _Record) -> Value | None:
        if not self._holds(record, place):
            return None
        source = record.value.args[1]
        if record.value.op is MEMSET:
            if source.op is not CONST:
                return None
            return const(load.type, int.from_bytes(bytes([source.aux]) * place.size, "little"))

        # Reading the original pays where it may leave the copy unread.
        original = self.alias.address(source)
        if place.address.base.op is not ops.SLOT or original.base is place.address.base:
            return None
        start = place.address.offset - record.place.address.offset
        there = Address(original.base, original.terms, original.offset + start)
        if not self._versions.is_unchanged(
            Footprint(there, place.size, ANY), record.version, self._now
        ):
            return None
        builder = Builder.ahead_of(load)
        return builder.load(load.type, builder.offset(source, start))


def _share(load: Value, other: Access) -> None:
    """Leave a load only the promises that it has in common with another, whose place it takes."""
    if load.aux is not other:
        load.aux = access(other.kind) if load.aux.kind == other.kind else ANY


def _anchor(address: Address) -> object:
    """Return a key for all of an address but its offset."""
    return (address.base, frozenset(address.terms.items())) if address.terms else address.base


def _extract(builder: Builder, value: Value, start: int, type: Type) -> Value:
    """Read the bytes of `value` from `start` on as a `type`."""
    if not value.type.is_int:
        to_bits = ops.PTRTOINT if value.type is PTR else ops.BITCAST
        value = builder.convert(to_bits, INTEGERS[value.type.bits], value)
    if start:
        value = builder.binary_const(ops.LSHR, value, 8 * start)
    value = builder.resize(value, INTEGERS[type.bits], signed=False)
    if type.is_int:
        return value
    return builder.convert(ops.INTTOPTR if type is PTR else ops.BITCAST, type, value)
