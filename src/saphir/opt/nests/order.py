"""Whether a rearranged tree keeps every pair of dependent accesses in their original order."""

from __future__ import annotations

from saphir.analysis.dependence.distances import Vector
from saphir.opt.nests.tree import For, Nest, Node, Place, Statement


class Dependence:
    """`source` ran before `sink`, as far apart in each shared counter as `distances` says."""

    __slots__ = ("distances", "is_flow", "sink", "source", "source_writes")

    def __init__(
        self, source: Statement, sink: Statement, first: Place, second: Place, vector: Vector
    ) -> None:
        self.source = source
        self.sink = sink
        self.distances = dict(zip(first.counters, vector, strict=False))
        self.source_writes = first.writes
        self.is_flow = first.writes and not second.writes

    def is_within(self, counter: int) -> bool:
        """Does it join iterations that differ in no other counter than this?"""
        return not any(d for other, d in self.distances.items() if other != counter)


def dependences_among(nest: Nest, statements: list[Statement]) -> list[Dependence]:
    found = []
    for source in statements:
        for sink in statements:
            if source is sink and source.is_reduction:
                continue
            pairs = [(source.target, place) for place in sink.places()]
            pairs += [(place, sink.target) for place in source.reads.values()]
            for first, second in pairs:
                for vector in nest.dependences.between(first, second):
                    if next((d for d in vector if d), sink.position - source.position) > 0:
                        found.append(Dependence(source, sink, first, second, vector))
    return found


def first_broken(nest: Nest, body: list[Node]) -> Dependence | None:
    """Return a dependence whose sink may run ahead of its source in this tree."""
    paths: dict[Statement, list[For]] = {}
    runs: dict[Statement, int] = {}
    _trace(body, [], paths, runs)
    ranks = {statement: rank for rank, statement in enumerate(paths)}
    for dependence in dependences_among(nest, list(paths)):
        source, sink = dependence.source, dependence.sink
        is_ordered = ranks[source] < ranks[sink]
        for loop in paths[source]:
            distance = dependence.distances[loop.ordered] if loop in paths[sink] else 0
            if distance < 0 or (distance > 0 and loop.jam == loop.step == 1):
                is_ordered = distance > 0
                break
            # Jammed iterations take turns at each run of statements.
            if distance > 0 and loop.jam > 1 and runs[source] == runs[sink]:
                is_ordered = True
        if not is_ordered:
            return dependence
    return None


def _trace(
    body: list[Node], path: list[For], paths: dict[Statement, list[For]], runs: dict[Statement, int]
) -> None:
    run = len(runs)
    for node in body:
        if isinstance(node, For):
            _trace(node.body, [*path, node], paths, runs)
            run = len(runs)
        elif isinstance(node, Statement):
            paths[node], runs[node] = path, run
