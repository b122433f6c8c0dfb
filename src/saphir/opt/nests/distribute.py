"""Distribution: a recurrence gets a loop to itself, so that the rest can be vectorized.

    for (i) {                          for (i) a[i] = sqrt(b[i]);
      a[i] = sqrt(b[i]);         =>    for (i) c[i] = c[i - 1] + a[i];
      c[i] = c[i - 1] + a[i];
    }

Statements on a cycle of dependences stay together, and the groups run in an order that their
dependences allow (Allen and Kennedy, "Automatic Translation of FORTRAN Programs to Vector Form",
1987). The wait for a recurrence hides some other work for free, so splitting off a little does
not pay. A loop with no recurrence stays whole, since the vectorizer reorders its statements.
"""

from __future__ import annotations

from saphir.ir import ops
from saphir.ir.target import Target
from saphir.opt.nests.costs import blocks_vectors, has_vector_code, lanes_of
from saphir.opt.nests.order import Dependence, dependences_among
from saphir.opt.nests.report import Report
from saphir.opt.nests.tree import Nest, Node, Statement, replaced

_FEWEST_TRIPS = 16
_LEAST_GAIN = 1.25

# A rough model of a processor, in cycles and instructions.
_ISSUE_WIDTH = 3
_LOOP_OVERHEAD = 2
_FLOAT_LATENCY = 3
_SLOW = {ops.FDIV: 12, ops.FSQRT: 15, ops.SDIV: 18, ops.UDIV: 18, ops.SREM: 18, ops.UREM: 18}


class _Group:
    __slots__ = ("is_vector", "statements")

    def __init__(self, statements: list[Statement], is_vector: bool) -> None:
        self.statements = statements
        self.is_vector = is_vector


def distribute(nest: Nest, target: Target, report: Report) -> None:
    for loop in nest.loops():
        statements = loop.statements()
        if not loop.is_innermost() or len(statements) < 2 or loop.is_shorter_than(_FEWEST_TRIPS):
            continue
        counter = loop.counter
        able = [s for s in statements if has_vector_code(s, counter, target)]
        if not able:
            continue
        edges = [d for d in dependences_among(nest, statements) if d.is_within(counter)]
        edges = [d for d in edges if d.distances[counter] >= 0]
        blocking = [d for d in edges if blocks_vectors(d, counter)]
        if not _has_recurrence(statements, edges, counter):
            continue
        groups = []
        for cycle in _cycles(nest, statements, edges, counter):
            is_blocked = any(d.source in cycle and d.sink in cycle for d in blocking)
            groups.append(_Group(cycle, not is_blocked and all(s in able for s in cycle)))
        groups = _merge(groups, edges, counter)
        if not any(group.is_vector for group in groups):
            continue
        after = sum([_cycles_taken(group, edges, counter, target) for group in groups])
        if _cycles_taken(_Group(statements, False), edges, counter, target) < after * _LEAST_GAIN:
            report.missed("loop not distributed: too little of it could be vectorized", loop)
            continue
        pieces: list[Node] = [loop.around([*group.statements]) for group in groups]
        nest.body = replaced(nest.body, loop, pieces)
        report.done(f"loop distributed into {len(pieces)} loops", loop, loop)


def _has_recurrence(statements: list[Statement], edges: list[Dependence], counter: int) -> bool:
    """Is some value computed from its own of a recent iteration?"""
    flows = [edge for edge in edges if edge.is_flow]
    needs = _closure(statements, [(edge.sink, edge.source) for edge in flows])
    return any(blocks_vectors(edge, counter) and edge.sink in needs[edge.source] for edge in flows)


def _closure(
    statements: list[Statement], pairs: list[tuple[Statement, Statement]]
) -> dict[Statement, set[Statement]]:
    """Find all that each statement reaches through the pairs, itself included."""
    reached = {statement: {statement} for statement in statements}
    for start, end in pairs:
        reached[start].add(end)
    for middle in statements:
        for statement in statements:
            if middle in reached[statement]:
                reached[statement] |= reached[middle]
    return reached


def _cycles(
    nest: Nest, statements: list[Statement], edges: list[Dependence], counter: int
) -> list[list[Statement]]:
    """List the strongly connected components, each after those that it depends on."""
    pairs = [(edge.sink, edge.source) for edge in edges]
    for edge in edges:
        # A variable of one iteration cannot pass from one loop to another.
        array = edge.source.target.array
        if counter in nest.arrays[array].scope and array not in nest.buffers:
            pairs.append((edge.source, edge.sink))
    needs = _closure(statements, pairs)
    cycles: list[list[Statement]] = []
    left = statements
    while left:
        first = next(s for s in left if all(s in needs[o] for o in left if o in needs[s]))
        cycles.append([s for s in left if s in needs[first]])
        left = [s for s in left if s not in needs[first]]
    return cycles


def _merge(groups: list[_Group], edges: list[Dependence], counter: int) -> list[_Group]:
    """Move each group up into the last of its kind, unless it depends on one in between."""
    merged: list[_Group] = []
    for group in groups:
        home = None
        for earlier in reversed(merged):
            between = [
                d for d in edges if d.source in earlier.statements and d.sink in group.statements
            ]
            # A vector load would wait for the recent stores that it straddles.
            stalls = any(d.is_flow and d.distances[counter] for d in between)
            if earlier.is_vector == group.is_vector and not (group.is_vector and stalls):
                home = earlier
            if home is not None or between:
                break
        if home is None:
            merged.append(group)
        else:
            home.statements += group.statements
    return merged


def _cycles_taken(group: _Group, edges: list[Dependence], counter: int, target: Target) -> float:
    """Estimate the time of one iteration."""
    statements = group.statements
    steps = {step for s in statements for step in s.steps}
    places = {(p.array, p.offset, p.writes) for s in statements for p in s.places()}
    work = (sum([_SLOW.get(step.op, 1) for step in steps]) + len(places)) / _ISSUE_WIDTH
    if group.is_vector:
        return 2 * work / lanes_of(statements, target)
    latency = 0
    for edge in edges:
        source = edge.source
        if edge.is_flow and source is edge.sink and source in statements:
            latency = max(latency, _chain(source) // max(edge.distances[counter], 1))
    return max(work + _LOOP_OVERHEAD / _ISSUE_WIDTH, latency)


def _chain(statement: Statement) -> int:
    """Return the cycles from reading the target's own array to having the new value."""
    ready = {v: 0 for v, place in statement.reads.items() if place.array == statement.target.array}
    for step in statement.steps:
        waits = [ready[arg] for arg in step.args if arg in ready]
        if waits:
            latency = _FLOAT_LATENCY if step.type.is_float else 1
            ready[step] = max(waits) + _SLOW.get(step.op, latency)
    return ready.get(statement.value, 0)
