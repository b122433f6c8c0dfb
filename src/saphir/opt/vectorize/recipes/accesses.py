"""Recipes for loads and stores, by how their addresses move."""

from __future__ import annotations

from saphir.ir import ops
from saphir.ir.graph import ANY, Value, const, vector_const
from saphir.ir.types import I1, I32, I64, VOID, vector
from saphir.opt.vectorize import nodes
from saphir.opt.vectorize.memory import is_interleaved
from saphir.opt.vectorize.nodes import Node, Refusal, describe
from saphir.opt.vectorize.recipes.values import Recipe
from saphir.opt.vectorize.streams import Stream
from saphir.opt.vectorize.workshop import Workshop


def recipes_for_access(node: Node) -> list[Recipe]:
    stream: Stream = node.aux
    if stream.stride == 0:
        return [UniformStore(node) if stream.is_store() else UniformLoad(node)]
    if abs(stream.stride or 0) == stream.size:
        return [Consecutive(node)]
    choices: list[Recipe] = [LaneByLane(node), Indexed(node)]
    if is_interleaved(stream):
        choices.append(SpreadStore(node) if stream.is_store() else InterleavedLoad(node))
    return choices


class _Access(Recipe):
    __slots__ = ()

    def stored(self, shop: Workshop) -> list[Value]:
        """Return the last operand of a store, and nothing for a load."""
        if self.node.kind == nodes.LOAD:
            return []
        shop.loaded.clear()
        return [shop.vectors[self.node.args[1]]]

    def require_all_lanes(self, shop: Workshop) -> None:
        if shop.active is not None or self.node.args[0] is not nodes.ALWAYS:
            raise Refusal(f"{describe(self.node.origin)} is conditional, and skips elements")


class Consecutive(_Access):
    __slots__ = ()

    def emit(self, shop: Workshop) -> Value | None:
        body, stream, type = shop.body, self.node.aux, shop.type_of(self.node.type)
        mask = None if stream.is_paged else shop.mask(self.node.args[0])
        operands = ([] if mask is None else [mask]) + self.stored(shop)
        is_reversed = stream.stride * shop.direction < 0
        if is_reversed:
            operands = [_reverse(shop, operand) for operand in operands]
        args = [shop.address(stream, 0 if stream.stride > 0 else shop.lanes - 1), *operands]
        if stream.is_store():
            body.emit(
                ops.STORE if mask is None else ops.MASKED_STORE, VOID, args, stream.access.aux
            )
            return None
        op = ops.PAGE_LOAD if stream.is_paged else ops.LOAD if mask is None else ops.MASKED_LOAD
        loaded = body.emit(op, type, args, stream.access.aux)
        return _reverse(shop, loaded) if is_reversed else loaded


def _reverse(shop: Workshop, value: Value) -> Value:
    return shop.body.shuffle(value, value, tuple(range(shop.lanes))[::-1])


class UniformLoad(_Access):
    """A load from one place, which only the overlap checks show that the loop leaves alone."""

    __slots__ = ()

    def emit(self, shop: Workshop) -> Value:
        stream, lane = self.node.aux, self.node.type
        is_fixed = stream.inner_step.is_zero()
        address = shop.expand(stream.base) if is_fixed else shop.address(stream, 0)
        is_certain = self.node.args[0] is nodes.ALWAYS
        builder = shop.setup if is_certain and is_fixed and not shop.exits else shop.body
        if not is_certain:
            address = _if_any(shop, shop.mask(self.node.args[0]), address)
        return shop.fill(builder, builder.load(lane, address, stream.access.aux), lane)


class UniformStore(_Access):
    """A store to one place, where only the last one counts, of a value that lanes agree on."""

    __slots__ = ()

    def emit(self, shop: Workshop) -> None:
        stream, value = self.node.aux, self.node.args[1]
        mask = shop.mask(self.node.args[0])
        if not stream.inner_step.is_zero():
            raise Refusal(f"{describe(stream.access)} writes the same places in every iteration")
        if mask is not None and value.kind != nodes.INVARIANT:
            raise Refusal(f"{describe(stream.access)} sometimes writes one place with a new value")
        last = shop.iterations.index(shop.lanes - 1)
        scalar = shop.body.emit(ops.EXTRACT, self.node.type, self.stored(shop), last)
        shop.body.store(_if_any(shop, mask, shop.expand(stream.base)), scalar, stream.access.aux)


def _if_any(shop: Workshop, mask: Value | None, address: Value) -> Value:
    """Return the address if some lane is on, and otherwise that of a place that does not matter."""
    if mask is None:
        return address
    is_wanted = shop.body.compare(ops.NE, shop.mask_bits(mask), const(I64, 0))
    return shop.body.select(is_wanted, address, shop.body.slot(8, 8))


class InterleavedLoad(_Access):
    """One member of each structure, picked from whole vectors that its neighbours share."""

    __slots__ = ()

    def weaves_in_memory(self, shop: Workshop) -> bool:
        stream = self.node.aux
        is_whole = stream.window[1] - stream.window[0] + stream.size >= stream.stride
        return is_whole and _is_structure(shop, stream)

    def emit(self, shop: Workshop) -> Value:
        self.require_all_lanes(shop)
        stream, lanes = self.node.aux, shop.lanes
        size, factor = stream.size, stream.stride // stream.size
        # All in elements, from this member in the part's first iteration.
        wanted = [iteration * factor for iteration in shop.iterations]
        lowest = min(wanted) + stream.window[0] // size
        end = max(wanted) + stream.window[1] // size + 1
        # The last vector steps back, so as not to read beyond the last member.
        starts = [min(start, end - lanes) for start in range(lowest, end, lanes)]
        pieces = []
        for start in starts:
            key = (
                stream.base.offset(start * size),
                stream.step,
                stream.inner_step,
                stream.lane,
                shop.part,
            )
            if key not in shop.loaded:
                address = shop.address(stream, 0, start * size)
                shop.loaded[key] = shop.body.load(shop.type_of(stream.lane), address, ANY)
            pieces.append(shop.loaded[key])
        holders = [(element - lowest) // lanes for element in wanted]
        return _pick(
            shop, [(pieces[n], at - starts[n]) for n, at in zip(holders, wanted, strict=True)]
        )


class InterleavedStore(Recipe):
    """All members of each structure, woven into whole vectors."""

    __slots__ = ()

    def weaves_in_memory(self, shop: Workshop) -> bool:
        return _is_structure(shop, self.node.aux[0])

    def emit(self, shop: Workshop) -> None:
        if shop.active is not None:
            raise Refusal(f"{describe(self.node.origin)} skips elements")
        shop.loaded.clear()
        first, members = self.node.aux[0], self.operands(shop)
        ascending = sorted(range(shop.lanes), key=lambda lane: shop.iterations[lane] * first.stride)
        sources = [(member, lane) for lane in ascending for member in members]
        lowest = 0 if first.stride > 0 else shop.lanes - 1
        for start in range(0, len(sources), shop.lanes):
            piece = _pick(shop, sources[start : start + shop.lanes])
            shop.body.store(shop.address(first, lowest, start * first.size), piece, ANY)


class SpreadStore(_Access):
    """One member of each structure, by masked stores that leave the others alone."""

    __slots__ = ()

    def emit(self, shop: Workshop) -> None:
        self.require_all_lanes(shop)
        stream, lanes, (value,) = self.node.aux, shop.lanes, self.stored(shop)
        factor = stream.stride // stream.size
        lane_at = {iteration * factor: lane for lane, iteration in enumerate(shop.iterations)}
        end = max(lane_at) + 1
        for start in range(min(lane_at), end, lanes):
            # The next load would wait for a vector that reached into it, even with lanes off.
            start = min(start, end - lanes)
            elements = range(start, start + lanes)
            piece = shop.body.shuffle(value, value, tuple([lane_at.get(n, 0) for n in elements]))
            mask = vector_const(shop.type_of(I1), tuple([int(n in lane_at) for n in elements]))
            args = [shop.address(stream, 0, start * stream.size), mask, piece]
            shop.body.emit(ops.MASKED_STORE, VOID, args, stream.access.aux)


def _is_structure(shop: Workshop, stream: Stream) -> bool:
    members = (stream.stride or 0) // stream.size
    is_short = 0 < members <= shop.analyses.target.longest_structure
    return is_short and shop.direction > 0 and shop.lanes * stream.size >= 8


def _pick(shop: Workshop, sources: list[tuple[Value, int]]) -> Value:
    """Make a vector of the given lanes of others, by a tree of shuffles."""
    groups: dict[Value, dict[int, int]] = {}
    for position, (value, lane) in enumerate(sources):
        groups.setdefault(value, {})[position] = lane
    work = list(groups.items())
    if len(work) == 1:
        work.append((work[0][0], {}))
    while len(work) > 1:
        (a, from_a), (b, from_b) = work.pop(0), work.pop(0)
        picks = from_a | {position: shop.lanes + lane for position, lane in from_b.items()}
        merged = shop.body.shuffle(a, b, tuple([picks.get(n, n) for n in range(shop.lanes)]))
        work.append((merged, {position: position for position in picks}))
    return work[0][0]


class Indexed(_Access):
    """A gather or a scatter."""

    __slots__ = ()

    def goes_by_lanes(self) -> bool:
        return True

    def emit(self, shop: Workshop) -> Value | None:
        stream, type = self.node.aux, shop.type_of(self.node.type)
        if stream.terms:
            base, indices, scale = (
                shop.expand(stream.base),
                shop.vectors[self.node.args[-1]],
                stream.scale,
            )
        else:
            base, indices, scale = shop.address(stream, 0), _strided_offsets(shop, stream), 1
        mask = shop.mask(self.node.args[0]) or const(shop.type_of(I1), 1)
        args = [base, mask, indices, const(I64, scale), *self.stored(shop)]
        if stream.is_store():
            shop.body.emit(ops.SCATTER, VOID, args, stream.access.aux)
            return None
        return shop.body.emit(ops.GATHER, type, args, stream.access.aux)


def _strided_offsets(shop: Workshop, stream: Stream) -> Value:
    if stream.stride is not None:
        return shop.ramp(I32 if abs(stream.stride) * shop.lanes < 1 << 31 else I64, stream.stride)
    return shop.setup.binary(ops.MUL, shop.splat(shop.expand(stream.step), I64), shop.ramp(I64))


class LaneByLane(_Access):
    """A scalar access for each lane, which on many processors beats a gather or a scatter."""

    __slots__ = ()

    def goes_by_lanes(self) -> bool:
        return True

    def emit(self, shop: Workshop) -> Value | None:
        self.require_all_lanes(shop)
        body, stream, lane = shop.body, self.node.aux, self.node.type
        stored = self.stored(shop)
        scalars = {}
        for iteration in range(shop.lanes):
            position = shop.iterations.index(iteration)
            address = self._address(shop, iteration, position)
            if stored:
                scalar = body.emit(ops.EXTRACT, lane, stored.copy(), position)
                body.store(address, scalar, stream.access.aux)
            else:
                scalars[position] = body.load(lane, address, stream.access.aux)
        return None if stored else _assemble(shop, [scalars[n] for n in range(shop.lanes)])

    def _address(self, shop: Workshop, iteration: int, position: int) -> Value:
        body, stream = shop.body, self.node.aux
        if not stream.terms:
            return shop.address(stream, iteration)
        indices = shop.vectors[self.node.args[-1]]
        index = body.resize(
            body.emit(ops.EXTRACT, indices.type.element, [indices], position), I64, True
        )
        offset = body.binary_const(ops.SHL, index, stream.scale.bit_length() - 1)
        return body.binary(ops.PTRADD, shop.expand(stream.base), offset)


def _assemble(shop: Workshop, scalars: list[Value]) -> Value:
    """Fill short vectors, into which a lane is cheap to insert, and join them in pairs."""
    body, lane = shop.body, scalars[0].type
    count = min(shop.analyses.target.vector_widths[0] // lane.size, len(scalars))
    pieces = []
    for start in range(0, len(scalars), count):
        piece = body.emit(ops.SPLAT, vector(lane, count), [scalars[start]])
        for position in range(1, count):
            piece = body.emit(ops.INSERT, piece.type, [piece, scalars[start + position]], position)
        pieces.append(piece)
    while len(pieces) > 1:
        low, high = pieces.pop(0), pieces.pop(0)
        pieces.append(body.shuffle(low, high, tuple(range(2 * low.type.lanes))))
    return pieces[0]
