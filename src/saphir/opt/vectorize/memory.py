"""The loads and stores of a flattened iteration, with as few masks as can be.

    if (c) a[i] += x;     =>    t = a[i];
    else a[i] -= y;             a[i] = c ? t + x : t - y;

A load needs no mask if it cannot trap. A store is never invented, since another thread may own
the bytes, but stores to one place merge, and may then cover every way through the iteration.
"""

from __future__ import annotations

from saphir.analysis.alias import AliasAnalysis
from saphir.opt.vectorize import nodes
from saphir.opt.vectorize.nodes import ALWAYS, Node, Refusal, describe
from saphir.opt.vectorize.shape import Shape
from saphir.opt.vectorize.streams import Stream, keep_inside_object

_LARGEST_GROUP = 8


class _Place:
    """On the ways that are `known`, it holds `content`. On those that are `touched`, some access
    reaches it. `store` runs on the ways that are `stored`, and nothing has looked at it since."""

    __slots__ = ("content", "known", "store", "stored", "stream", "touched")

    def __init__(self, stream: Stream) -> None:
        self.stream = stream
        self.touched = 0
        self.known = 0
        self.content = ALWAYS
        self.store: Node | None = None
        self.stored = 0


class Memory:
    """Takes the accesses in order. `stores` lists those that remain."""

    __slots__ = ("_alias", "_last_exit", "_places", "_shape", "stores", "unsafe_loads")

    def __init__(self, shape: Shape, streams: list[Stream], alias: AliasAnalysis) -> None:
        self._shape = shape
        self._alias = alias
        self._places: dict[tuple[object, ...], _Place] = {}
        for stream in streams:
            place = self._places.setdefault(stream.place(), _Place(stream))
            assert stream.access.block is not None
            place.touched |= shape.ways[stream.access.block]
        exits = [shape.positions[edge.source.terminator] for edge in shape.early]
        self._last_exit = max(exits, default=-1)
        self.stores: list[Node] = []
        # They could trap if they went ahead of an exit that they follow.
        self.unsafe_loads: list[Node] = []

    def load(self, stream: Stream, ways: int, mask: Node, index: list[Node]) -> Node:
        place = self._places[stream.place()]
        if not ways & ~place.known:
            return place.content
        shape = self._shape
        is_early = shape.positions[stream.access] < self._last_exit
        is_certain = mask is ALWAYS or (place.touched == shape.all_ways and not index)
        is_safe = (not is_certain or is_early) and self._cannot_trap(stream)
        stream.is_speculative = is_safe
        if is_early and not is_safe:
            _require_page_safety(stream, mask)
        for other in self._overlapping(stream):
            if other.stored & ways:
                other.store = None
        if is_certain or is_safe:
            mask = ALWAYS
        node = Node(nodes.LOAD, stream.lane, [mask, *index], stream.access, stream)
        if not is_safe:
            self.unsafe_loads.append(node)
        place.content, place.known = node, ways
        if mask is ALWAYS:
            # A store that moves down past this load would leave it stale on that store's ways.
            pending = [other.stored for other in self._overlapping(stream) if other.store]
            place.known = shape.all_ways
            for stored in pending:
                place.known &= ~stored
        return node

    def store(self, stream: Stream, ways: int, mask: Node, value: Node, index: list[Node]) -> None:
        place = self._places[stream.place()]
        for other in self._overlapping(stream):
            if other is not place:
                other.known &= ~ways
                if other.stored & ways:
                    other.store = None
        origin = stream.access
        keeps_some = place.known & ~ways
        place.content = nodes.select(mask, value, place.content, origin) if keeps_some else value
        place.known |= ways

        earlier = place.store
        if earlier is not None:
            self.stores.remove(earlier)
            if place.stored & ~ways:
                value = nodes.select(mask, value, earlier.args[1], origin)
                ways |= place.stored
                is_total = ways == self._shape.all_ways
                mask = ALWAYS if is_total else nodes.either(earlier.args[0], mask)
        place.store = Node(nodes.STORE, stream.lane, [mask, value, *index], origin, stream)
        place.stored = ways
        self.stores.append(place.store)

    def forget(self) -> None:
        """Nothing is reused or moved across the start or the end of an inner loop."""
        for place in self._places.values():
            place.known, place.store = 0, None

    def _overlapping(self, stream: Stream) -> list[_Place]:
        """List the places that may share a byte with a stream within one iteration."""
        places = []
        for place in self._places.values():
            distance = stream.distance_to(place.stream)
            if distance is None:
                # A waiting store speaks for its place: another type does not keep stores apart.
                access = place.stream.access if place.store is None else place.store.origin
                if self._alias.may_ever_alias(stream.access, access):
                    places.append(place)
            elif -place.stream.size < distance < stream.size:
                places.append(place)
        return places

    def _cannot_trap(self, stream: Stream) -> bool:
        return keep_inside_object(stream, self._shape, self._alias)


def _require_page_safety(stream: Stream, mask: Node) -> None:
    if mask is not ALWAYS or stream.stride not in (0, stream.size):
        raise Refusal(f"{describe(stream.access)} could trap if it ran ahead of an early exit")
    stream.is_paged = stream.stride != 0


def group_accesses(roots: list[Node], groups_loads: bool) -> list[Node]:
    """Find the members of each structure in an array, so that they move in whole vectors.

    A group of loads reads all its members at once, which an exit between them forbids.
    """
    kinds = (nodes.LOAD, nodes.STORE) if groups_loads else (nodes.STORE,)
    groups: dict[tuple[object, ...], list[Node]] = {}
    for node in nodes.walk(roots):
        if node.kind in kinds and node.args[0] is ALWAYS:
            stream = node.aux
            if is_interleaved(stream):
                phase = stream.base.constant % stream.size
                key = (node.kind, stream.base.symbolic_part(), stream.stride, node.type, phase)
                groups.setdefault(key, []).append(node)
    for members in groups.values():
        members.sort(key=lambda node: node.aux.base.constant)
        while members:
            first = members[0].aux
            group = [node for node in members if first.distance_to(node.aux) < abs(first.stride)]
            members = members[len(group) :]
            roots = _form_group(group, roots)
    return roots


def is_interleaved(stream: Stream) -> bool:
    factor, rest = divmod(abs(stream.stride or 0), stream.size)
    return rest == 0 and 1 < factor <= _LARGEST_GROUP


def _form_group(group: list[Node], roots: list[Node]) -> list[Node]:
    streams = [node.aux for node in group]
    first, last = streams[0], streams[-1]
    if not first.is_store():
        for stream in streams:
            stream.window = (stream.distance_to(first), stream.distance_to(last))
        return roots
    offsets = [first.distance_to(stream) for stream in streams]
    if offsets != list(range(0, abs(first.stride), first.size)):
        return roots
    latest = max(group, key=roots.index)
    values = [node.args[1] for node in group]
    whole = Node(nodes.STORE_GROUP, first.lane, values, latest.origin, streams)
    return [
        whole if node is latest else node for node in roots if node is latest or node not in group
    ]
