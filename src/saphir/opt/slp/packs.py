"""Packs: the ways to get a list of scalars into the lanes of one vector.

Lanes that do the same become one operation on the packs of their operands. Operands that commute
are first swapped to suit the lane before (Porpodas et al., "Look-Ahead SLP", 2018). Where the lanes
differ, the vector is assembled from the scalars.
"""

from __future__ import annotations

from saphir.analysis.counters import entry_edge
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import ANY, Access, Value, access, vector_const
from saphir.ir.ops import Op
from saphir.ir.target import Target
from saphir.ir.types import I1, vector
from saphir.opt.slp.memory import Memory
from saphir.opt.slp.seeds import LANE_TYPES

IMPOSSIBLE = 1 << 20  # The price of what the target has no code for.

_DEPTH = 12
_MOST_PACKS = 96
_LOOK_AHEAD = 2

_LANEWISE = frozenset(
    [op for op in ops.ALL if op.shape.startswith(("int_", "float_")) or op.shape == "convert"]
) | {ops.SELECT}
_PACKED = _LANEWISE | {ops.LOAD, ops.EXTRACT}
_SHIFTS = frozenset([ops.SHL, ops.LSHR, ops.ASHR, ops.ROTL])
_OPPOSITE = {ops.ADD: ops.SUB, ops.SUB: ops.ADD, ops.FADD: ops.FSUB, ops.FSUB: ops.FADD}
_SLOW_SCALARS = {ops.FDIV: 5, ops.FSQRT: 6}


class Pack:
    """It goes ahead of `anchor`, or without one ahead of its first user.

    `gain` estimates what it saves along with its operands, as if they had no other users.
    """

    __slots__ = ("anchor", "cost", "gain", "lanes", "operands", "type")

    def __init__(self, lanes: list[Value], cost: int, anchor: Value | None = None) -> None:
        self.lanes = lanes
        self.type = vector(lanes[0].type, len(lanes))
        self.cost = cost
        self.gain = -cost
        self.anchor = anchor
        self.operands: list[Pack] = []

    def emit(self, builder: Builder, operands: list[Value]) -> Value:
        raise NotImplementedError


class Assembled(Pack):
    """Constants or one scalar in all lanes, and then the other scalars one by one."""

    __slots__ = ()

    def emit(self, builder: Builder, operands: list[Value]) -> Value:
        filler = _filler(self.lanes)
        if filler is None:
            numbers = [lane.aux if lane.op is ops.CONST else 0 for lane in self.lanes]
            result = vector_const(self.type, tuple(numbers))
        else:
            result = builder.emit(ops.SPLAT, self.type, [filler])
        for index in _inserted(self.lanes):
            result = builder.emit(ops.INSERT, self.type, [result, self.lanes[index]], index)
        return result


class Picked(Pack):
    """The lanes of a vector that exists already, in some `order`."""

    __slots__ = ("order", "source")

    def __init__(self, lanes: list[Value], cost: int, order: tuple[int, ...]) -> None:
        super().__init__(lanes, cost)
        self.order = order
        self.source: Value | None = None

    def emit(self, builder: Builder, operands: list[Value]) -> Value:
        source = self.source or operands[0]
        if source.type is self.type and self.order == tuple(range(len(self.order))):
            return source
        return builder.shuffle(source, source, self.order)


class Loaded(Pack):
    """Loads from consecutive addresses."""

    __slots__ = ()

    def emit(self, builder: Builder, operands: list[Value]) -> Value:
        assert self.anchor is not None
        ahead = self.lanes.index(self.anchor) * self.anchor.type.size
        address = builder.offset(self.anchor.args[0], -ahead)
        return builder.load(self.type, address, joint_access(self.lanes))


class Computed(Pack):
    """One operation, or a sum in some lanes and a difference in the others."""

    __slots__ = ()

    def emit(self, builder: Builder, operands: list[Value]) -> Value:
        op, flags = self.lanes[0].op, -1
        for lane in self.lanes:
            flags &= lane.flags
        if all(lane.op is op for lane in self.lanes):
            return builder.emit(op, self.type, operands, None, flags)
        flags &= ops.LICENCES
        first = builder.emit(op, self.type, operands, None, flags)
        second = builder.emit(_OPPOSITE[op], self.type, operands.copy(), None, flags)
        return builder.shuffle(first, second, _blend(self.lanes))


class Packer:
    """Builds the packs for one seed. `obstacle` is the first reason why loads were left apart."""

    __slots__ = ("_packs", "memory", "obstacle", "stores", "target")

    def __init__(self, memory: Memory, target: Target) -> None:
        self.memory = memory
        self.target = target
        self.stores: list[Value] = []
        self.obstacle: str | None = None
        self._packs: dict[tuple[Value, ...], Pack] = {}

    def price(self, op: Op, result: Value, operand: Value, lanes: int, aux: object = None) -> int:
        """Price an operation on vectors of the types of two scalars."""
        source = (
            operand.type if op is ops.SPLAT or op is ops.INSERT else vector(operand.type, lanes)
        )
        is_scalar = op is ops.EXTRACT or op is ops.REDUCE
        type = result.type if is_scalar else vector(result.type, lanes)
        cost = self.target.vector_cost(op, type, source, aux)
        return IMPOSSIBLE if cost is None else cost

    def pack(self, lanes: list[Value], depth: int = _DEPTH) -> Pack:
        key = tuple(lanes)
        if key not in self._packs:
            best = self._assembled(lanes)
            if depth and len(self._packs) < _MOST_PACKS and len(set(lanes)) > 1:
                joined = self._joined(lanes, depth - 1)
                if joined is not None and joined.gain >= best.gain:
                    best = joined
            self._packs[key] = best
        return self._packs[key]

    def _assembled(self, lanes: list[Value]) -> Pack:
        first, count = lanes[0], len(lanes)
        if first.type not in LANE_TYPES:
            return Assembled(lanes, IMPOSSIBLE)
        cost = self.price(ops.CONST if _filler(lanes) is None else ops.SPLAT, first, first, count)
        cost += sum([self.price(ops.INSERT, first, first, count, n) for n in _inserted(lanes)])
        loop = self.memory.loop
        if loop is not None and cost < IMPOSSIBLE and all(loop.is_invariant(v) for v in lanes):
            entry = entry_edge(loop)
            if entry is not None:
                return Assembled(lanes, 0, entry.source.terminator)
        return Assembled(lanes, cost)

    def _joined(self, lanes: list[Value], depth: int) -> Pack | None:
        first = lanes[0]
        if all(lane.op is ops.EXTRACT and lane.args[0] is first.args[0] for lane in lanes):
            return self._extracted(lanes)
        if not _is_one_operation(lanes) or not all(v in self.memory.positions for v in lanes):
            return None
        if first.op is ops.LOAD:
            return self._loaded(lanes, depth)
        if first.op not in _LANEWISE or len(set(lanes)) < len(lanes):
            return None
        if not all(v.type in LANE_TYPES or v.type is I1 for v in (first, *first.args)):
            return None
        count, last = len(lanes), first.args[-1]
        differ = first.op in _SHIFTS and any(lane.args[1] is not last for lane in lanes)
        cost = self.price(first.op, first, last, count, True if differ else None)
        if any(lane.op is not first.op for lane in lanes):
            cost = 2 * cost + self.price(ops.SHUFFLE, first, first, count, _blend(lanes))
        if cost >= IMPOSSIBLE:
            return None
        pack = Computed(lanes, cost, self.memory.last(lanes))
        pack.operands = [self.pack(column, depth) for column in self._operands(lanes)]
        pack.gain += sum([operand.gain for operand in pack.operands]) + scalar_cost(first) * count
        return pack

    def _extracted(self, lanes: list[Value]) -> Pack | None:
        source = lanes[0].args[0]
        if source.type.lanes != len(lanes) or lanes[0].type is I1:
            return None
        pack = self._picked(lanes, tuple([lane.aux for lane in lanes]))
        pack.source = source
        return pack

    def _picked(self, lanes: list[Value], order: tuple[int, ...]) -> Picked:
        is_free = order == tuple(range(len(order)))
        cost = 0 if is_free else self.price(ops.SHUFFLE, lanes[0], lanes[0], len(lanes), order)
        return Picked(lanes, cost, order)

    def _loaded(self, lanes: list[Value], depth: int) -> Pack | None:
        memory, first = self.memory, lanes[0]
        ordered = sorted(lanes, key=lambda load: memory.address(load).offset)
        start = memory.address(ordered[0])
        if first.type not in LANE_TYPES or any(
            start.distance_to(memory.address(load)) != index * first.type.size
            for index, load in enumerate(ordered)
        ):
            return None
        if ordered != lanes:
            picked = self._picked(lanes, tuple([ordered.index(lane) for lane in lanes]))
            picked.operands = [self.pack(ordered, depth + 1)]
            picked.gain += picked.operands[0].gain
            return picked
        obstacle = memory.obstacle(lanes, self.stores)
        if obstacle is not None:
            self.obstacle = self.obstacle or obstacle
            return None
        # A pair is often two fields, which a caller that is out of sight has just stored apart.
        risk = len(lanes) == 2
        pack = Loaded(lanes, self.price(ops.LOAD, first, first, len(lanes)) + risk)
        pack.anchor = memory.last(lanes)
        pack.gain += len(lanes)
        return pack

    def _operands(self, lanes: list[Value]) -> list[list[Value]]:
        rows = [lane.args for lane in lanes]
        # A lane whose operands are fixed sets the order for the others.
        fixed = next((n for n, lane in enumerate(lanes) if not lane.op.commutative), 0)
        for index in (*range(fixed + 1, len(lanes)), *range(fixed - 1, -1, -1)):
            if lanes[index].op.commutative:
                model, row = rows[index - 1 if index > fixed else index + 1], rows[index]
                if self._match(model, row[::-1], _LOOK_AHEAD) > self._match(
                    model, row, _LOOK_AHEAD
                ):
                    rows[index] = row[::-1]
        return [list(column) for column in zip(*rows, strict=True)]

    def _match(self, these: list[Value], those: list[Value], depth: int) -> int:
        return sum([self._likeness(a, b, depth) for a, b in zip(these, those, strict=True)])

    def _likeness(self, a: Value, b: Value, depth: int) -> int:
        """Rate two values as neighbouring lanes."""
        if a is b or a.op is b.op is ops.CONST:
            return 3
        if a.op is not b.op or a.block is not b.block:
            return 0
        if a.op is ops.LOAD:
            distance = self.memory.address(a).distance_to(self.memory.address(b))
            return 1 if distance is None else 5 if abs(distance) == a.type.size else 2
        if not depth or a.op not in _LANEWISE:
            return 1
        orders = [b.args, b.args[::-1]] if b.op.commutative else [b.args]
        return 1 + max([self._match(a.args, order, depth - 1) for order in orders])


def are_alike(lanes: list[Value]) -> bool:
    """Might packing these save anything? It does not for a pair that takes no computing."""
    if len(set(lanes)) == 1 or all(lane.op is ops.CONST for lane in lanes):
        return len(lanes) > 2
    return _is_one_operation(lanes) and (lanes[0].op in _PACKED)


def scalar_cost(value: Value) -> int:
    is_extension = value.op is ops.ZEXT or value.op is ops.SEXT
    if value.op is ops.TRUNC or (is_extension and value.args[0].op is ops.LOAD):
        return 0
    return _SLOW_SCALARS.get(value.op, 1)


def joint_access(accesses: list[Value]) -> Access:
    """Keep what the source promises of all the lanes."""
    first: Access = accesses[0].aux
    if all(other.aux is first for other in accesses):
        return first
    return access(first.kind) if all(other.aux.kind == first.kind for other in accesses) else ANY


def _is_one_operation(lanes: list[Value]) -> bool:
    first = lanes[0]
    opposite = _OPPOSITE.get(first.op)
    return all(
        (lane.op is first.op or lane.op is opposite)
        and (not first.args or first.op is ops.CALL or lane.args[0].type is first.args[0].type)
        for lane in lanes
    )


def _blend(lanes: list[Value]) -> tuple[int, ...]:
    return tuple([n if lane.op is lanes[0].op else n + len(lanes) for n, lane in enumerate(lanes)])


def _filler(lanes: list[Value]) -> Value | None:
    """Return the scalar to start all lanes with, or None if the constants go further."""
    variables = [lane for lane in lanes if lane.op is not ops.CONST]
    commonest = max(variables, key=variables.count, default=None)
    if commonest is None or variables.count(commonest) <= len(lanes) - len(variables):
        return None
    return commonest


def _inserted(lanes: list[Value]) -> list[int]:
    filler = _filler(lanes)
    return [
        index
        for index, lane in enumerate(lanes)
        if lane is not filler and (filler is not None or lane.op is not ops.CONST)
    ]
