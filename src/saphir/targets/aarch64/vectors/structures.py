"""Finds the shuffles that take structures apart or weave them, which `ld2` to `st4` do in memory.

    %a = load i32x4 %p
    %b = load i32x4 %p + 16
    %x = shuffle %a, %b, <0, 2, 4, 6>       =>      %x, %y = ld2 %p
    %y = shuffle %a, %b, <1, 3, 5, 7>

Each lane is traced through any tree of shuffles, so it does not matter who built the tree.
"""

from __future__ import annotations

from saphir.ir import ops
from saphir.ir.assembly import Assembly
from saphir.ir.builder import Builder
from saphir.ir.graph import Block, Value
from saphir.ir.types import I64, Type, vector
from saphir.targets.aarch64.vectors.instructions import structure_row
from saphir.targets.aarch64.vectors.native import REGISTER_BYTES

_COUNTS = (4, 3, 2)
_DEEPEST_TREE = 6


class Transfer(Assembly):
    """An `asm` that is one such row. It takes the address, and then what it stores."""

    __slots__ = ("row",)

    def __init__(self, op: str, count: int, type: Type) -> None:
        self.row = structure_row(op, count, type.bits, type.lanes)
        constraints = ("=w",) * count + ("r",) if op == "ld" else ("r",) + ("w",) * count
        super().__init__(self.row.name, constraints, ("memory",))


def find_structures(block: Block) -> None:
    if any(value.op is ops.SHUFFLE for value in block.instructions()):
        _find_loads(block)
        _find_stores(block)


def _place(access: Value) -> tuple[Value, int]:
    pointer, offset = access.args[0], 0
    while pointer.op is ops.PTRADD and pointer.args[1].op is ops.CONST:
        pointer, offset = pointer.args[0], offset + I64.signed(pointer.args[1].aux)
    return pointer, offset


def _trace(value: Value, lane: int, ends: set[Value]) -> tuple[Value, int]:
    for _ in range(_DEEPEST_TREE):
        if value.op is not ops.SHUFFLE or value in ends:
            break
        source, lane = divmod(value.aux[lane], value.args[0].type.lanes)
        value = value.args[source]
    return value, lane


def _piece_type(type: Type) -> Type | None:
    if not type.is_vector or type.is_pointer or not 8 <= type.bits <= 64 or type.size < 8:
        return None
    lanes = min(type.size, REGISTER_BYTES) // type.element.size
    return vector(type.element, lanes) if lanes > 1 else None


def _find_loads(block: Block) -> None:
    """Between two writes, all loads see the same memory."""
    run: list[Value] = []
    for value in block.instructions():
        if value.op.writes or value.op.is_terminator:
            _Loads(run).replace()
            run = []
        elif value.type.is_vector and (value.op is ops.LOAD or value.op is ops.SHUFFLE):
            run.append(value)


class _Loads:
    def __init__(self, run: list[Value]) -> None:
        self._shuffles = [value for value in run if value.op is ops.SHUFFLE]
        self._places = {value: _place(value) for value in run if value.op is ops.LOAD}
        self._read: dict[Value, set[int]] = {}  # By base: the offsets that are known to exist.
        for load, (base, offset) in self._places.items() if self._shuffles else ():
            self._read.setdefault(base, set()).update(range(offset, offset + load.type.size))
        self._made: dict[tuple[Value, int, int, Type], list[Value]] = {}

    def replace(self) -> None:
        for shuffle in self._shuffles if self._places else ():
            type = _piece_type(shuffle.type)
            found = None if type is None else self._progression(shuffle)
            if type is None or found is None:
                continue
            base, first, count = found
            size, span = type.element.size, count * shuffle.type.size
            # The earliest start that is all read is the one that the other members choose too.
            for member in reversed(range(count)):
                start = first - member * size
                if self._read[base].issuperset(range(start, start + span)):
                    at = Builder.ahead_of(shuffle)
                    offsets = range(start, start + span, count * type.size)
                    pieces = [self._load(at, base, o, count, type)[member] for o in offsets]
                    shuffle.replace_with(_joined(at, pieces))
                    break

    def _progression(self, shuffle: Value) -> tuple[Value, int, int] | None:
        """Return the base, the offset of the first lane, and how many lanes apart they lie."""
        size, found = shuffle.type.element.size, []
        for lane in range(shuffle.type.lanes):
            load, index = _trace(shuffle, lane, set())
            if load not in self._places:
                return None
            base, offset = self._places[load]
            found.append((base, offset + index * size))
        base, first = found[0]
        for count in _COUNTS:
            if found == [(base, first + lane * count * size) for lane in range(len(found))]:
                return base, first, count
        return None

    def _load(self, at: Builder, base: Value, offset: int, count: int, type: Type) -> list[Value]:
        key = (base, offset, count, type)
        if key not in self._made:
            address = at.offset(base, offset)
            self._made[key] = at.asm(Transfer("ld", count, type), [address], (type,) * count)
        return self._made[key]


def _joined(at: Builder, pieces: list[Value]) -> Value:
    while len(pieces) > 1:
        order = tuple(range(2 * pieces[0].type.lanes))
        pieces = [at.shuffle(pieces[n], pieces[n + 1], order) for n in range(0, len(pieces), 2)]
    return pieces[0]


def _find_stores(block: Block) -> None:
    """The stores of a group follow each other, with no other access in between."""
    run: list[Value] = []
    for value in block.instructions():
        if not (value.op.reads or value.op.writes):
            continue
        is_woven = value.op is ops.STORE and value.args[1].op is ops.SHUFFLE
        run = [*run[1 - max(_COUNTS) :], value] if is_woven else []
        if any(len(run) >= count and _replace_stores(run[-count:]) for count in _COUNTS):
            run = []


def _replace_stores(stores: list[Value]) -> bool:
    count, whole = len(stores), stores[0].args[1].type
    type, (base, start) = _piece_type(whole), _place(stores[0])
    if type is None or any(
        store.args[1].type is not whole or _place(store) != (base, start + n * whole.size)
        for n, store in enumerate(stores)
    ):
        return False
    members = _members([store.args[1] for store in stores])
    if not members:
        return False
    at = Builder.ahead_of(stores[-1])
    for first in range(0, whole.lanes, type.lanes):
        order = tuple(range(first, first + type.lanes))
        pieces = [at.shuffle(member, member, order) for member in members]
        address = at.offset(base, start + first * count * type.element.size)
        at.asm(Transfer("st", count, type), [address, *pieces], ())
    for store in stores:
        store.remove()
    return True


def _members(woven: list[Value]) -> list[Value]:
    """Return the vectors whose lanes alternate in these, if there are such."""
    count, lanes = len(woven), woven[0].type.lanes
    # A member may be a shuffle itself, but the tree's own shuffles have one user each.
    ends: set[Value] = set()
    work = [arg for value in woven for arg in value.args]
    for value in work:
        if value.op is ops.SHUFFLE and len(value.uses) == 1 and len(work) < 8 * count * count:
            work += value.args
        else:
            ends.add(value)
    found = [_trace(value, lane, ends) for value in woven for lane in range(lanes)]
    members = [value for value, _ in found[:count]]
    is_woven = found == [(member, lane) for lane in range(lanes) for member in members]
    return members if is_woven else []
