"""Complete unrolling: a small loop with a small constant trip count becomes straight code.

    for (i = 0; i < 3; i++) s += a[i];    =>    s += a[0]; s += a[1]; s += a[2];

The counter turns into constants, so indices fold, and local arrays can then be split into
registers. All iterations but the last are peeled off as copies, each with its exit test decided.
Other exits stay as they are. A nest is unrolled from the inside, one level in each round.
"""

from __future__ import annotations

from saphir.analysis.counters import entry_edge
from saphir.analysis.loops import Loop
from saphir.analysis.manager import Analyses
from saphir.analysis.scev import Evolution
from saphir.analysis.trip_count import trip_count
from saphir.ir import ops
from saphir.ir.graph import Block, Edge, Value
from saphir.ir.module import Function, is_unique_call
from saphir.transform.clone import clone_blocks
from saphir.transform.loop_forms import ensure_single_entries, loop_location, outside_users
from saphir.transform.ssa import block_of, repair_ssa
from saphir.transform.unreachable import remove_unreachable_blocks

_ROUNDS = 3
_MOST_TRIPS = 8
_LARGEST_BODY = 160

# By optimization level: the size of all the copies, leaving out what will fold.
_LARGEST_RESULT = (0, 16, 80, 160)
_CALL_SIZE = 6


class _Candidate:
    """The loop's header runs `trips` times, and then `exit` is taken at the latest."""

    __slots__ = ("entry", "escaping", "exit", "loop", "trips")

    def __init__(self, loop: Loop, entry: Edge, exit: Edge, trips: int) -> None:
        self.loop = loop
        self.entry = entry
        self.exit = exit
        self.trips = trips
        self.escaping = [
            value
            for block in loop.own_blocks
            for defined in (*block.params, *block.instructions())
            for value in defined.results or (defined,)
            if outside_users(loop, value)
        ]


def unroll_tiny_loops(function: Function, analyses: Analyses) -> bool:
    changed = ensure_single_entries(analyses)
    diagnostics = analyses.context.diagnostics
    loops = analyses.loops().all
    for _ in range(_ROUNDS):
        found = [_candidate(loop, analyses) for loop in loops if not loop.children]
        candidates = [c for c in found if c is not None and analyses.allows(c.loop)]
        if not candidates:
            break
        changed = True
        for candidate in candidates:
            diagnostics.count("unroll", "loops unrolled")
            diagnostics.optimized(
                "unroll", "loop unrolled completely", loop_location(candidate.loop)
            )
        parents = {c.loop.parent.header for c in candidates if c.loop.parent is not None}
        _unroll_all(function, analyses, candidates)
        if not parents:
            break
        loops = [loop for loop in analyses.loops().all if loop.header in parents]
    return changed


def _candidate(loop: Loop, analyses: Analyses) -> _Candidate | None:
    entry = entry_edge(loop)
    if entry is None or len(loop.back_edges) > 1 or loop.header.label is not None:
        return None
    evolution, most = Evolution(loop, analyses), _MOST_TRIPS * _scale(analyses)
    for exit in (*loop.header.succs, *loop.back_edges[0].source.succs):
        count = None if loop.contains(exit.target) else trip_count(evolution, exit)
        trips = count and count.constant()
        if trips and trips <= most + 1 and _pays(evolution, exit, trips, analyses):
            return _Candidate(loop, entry, exit, trips)
    return None


def _pays(evolution: Evolution, exit: Edge, trips: int, analyses: Analyses) -> bool:
    loop = evolution.loop
    body = [value for block in loop.own_blocks for value in block.instructions()]
    if len(body) > _LARGEST_BODY or any(_is_unique(value) for value in body):
        return False
    # A loop that tests at the top runs its header once more than the rest.
    rounds = trips if exit.source is loop.back_edges[0].source else trips - 1
    if rounds <= 1:
        return True
    scale = _scale(analyses)
    if rounds > _MOST_TRIPS * scale or _fills_a_vector(evolution, body, rounds, analyses):
        return False

    known = set()
    for param in loop.header.params:
        recurrence = evolution.recurrence(param)
        if recurrence is not None and not recurrence.step.terms and not recurrence.base.terms:
            known.add(param)
    size = 0
    for value in body:
        op = value.op
        fixed = [arg.op is ops.CONST or arg in known for arg in value.args]
        if (op.is_pure or op.is_terminator) and all(fixed):
            known.add(value)
        elif not (op is ops.PTRADD and fixed[1]):
            size += _CALL_SIZE if op is ops.CALL else 1
    return size * rounds <= _LARGEST_RESULT[min(analyses.context.options.level, 3)] * scale


def _scale(analyses: Analyses) -> int:
    """The limits are for 16 registers. A GPU has more, and cannot overlap a loop's iterations."""
    return max(analyses.target.integer_registers // 16, 1)


def _is_unique(value: Value) -> bool:
    """Labels have one address each, and some calls must not be copied."""
    return value.op is ops.INDIRECT_JUMP or (value.op is ops.CALL and is_unique_call(value))


def _fills_a_vector(
    evolution: Evolution, body: list[Value], rounds: int, analyses: Analyses
) -> bool:
    """Eight stores in a row are better left to the vectorizer, which cannot roll them up again."""
    if not analyses.target.vector_bytes or rounds < _MOST_TRIPS:
        return False
    if len(evolution.loop.own_blocks) > 2 or any(value.op is ops.CALL for value in body):
        return False
    accesses = [value for value in body if value.op is ops.LOAD or value.op is ops.STORE]
    for access in accesses:
        size = access.type.size or access.args[1].type.size
        recurrence = evolution.recurrence(access.args[0])
        if recurrence is None or recurrence.step.terms or recurrence.step.constant not in (0, size):
            return False
    return any(access.op is ops.STORE for access in accesses)


def _unroll_all(function: Function, analyses: Analyses, candidates: list[_Candidate]) -> None:
    stand_ins: dict[Value, dict[Block, Value]] = {}
    headers = []
    # A loop's exit may be the next one's entry, so that one must be done before it is copied.
    for candidate in reversed(candidates):
        headers += _unroll(function, candidate, stand_ins)
    analyses.invalidate()
    repair_ssa(function, analyses, stand_ins)
    remove_unreachable_blocks(function, analyses)
    # The next round sees through the copies only if their parameters are gone.
    for header in headers:
        if len(header.preds) == 1:
            for param in reversed(header.params):
                param.replace_uses(header.preds[0].args[param.aux])
                header.remove_param(param)


def _unroll(
    function: Function, candidate: _Candidate, stand_ins: dict[Value, dict[Block, Value]]
) -> list[Block]:
    """Return the header of each iteration."""
    loop, entry, exit = candidate.loop, candidate.entry, candidate.exit
    back = loop.back_edges[0]
    back_index = back.source.succs.index(back)
    stay_index = 1 - exit.source.succs.index(exit)
    headers = []
    for _ in range(candidate.trips - 1):
        values: dict[Value, Value] = {}
        copies = clone_blocks(loop.own_blocks, function, values)
        entry.redirect(copies[loop.header], entry.args.copy())
        entry = copies[back.source].succs[back_index]
        entry.redirect(loop.header, entry.args.copy())
        tester = copies[exit.source]
        tester.keep_only(tester.succs[stay_index])
        for value in candidate.escaping:
            stand_ins.setdefault(value, {})[copies[block_of(value)]] = values[value]
        headers.append(copies[loop.header])
    exit.source.keep_only(exit)
    return [*headers, loop.header]
