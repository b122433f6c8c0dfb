"""Finding the edges that decide a test.

A test depends on one value, its subject: `%s` in `branch (slt (add %s, 1), 10)`. The search walks
back from the test, and notes for each block the *carrier*: the value there that will be the subject
when the test is reached. Across an edge, a parameter's argument takes over as the carrier.
"""

from __future__ import annotations

from saphir.analysis.edge_facts import EdgeFacts, is_foldable
from saphir.analysis.manager import Analyses
from saphir.ir import ops
from saphir.ir.graph import Block, Edge, Value
from saphir.ir.module import is_unique_call

_MOST_STEPS = 4
_NEVER = 1 << 30  # The size of a block that cannot be copied.


class Thread:
    """Control that comes by one of the `entries`, and keeps to the `route`, leaves by `taken`.

    `route` has each edge's target, since another thread may redirect the edge first. `blocks` are
    those to copy, and `size` is the number of their instructions that would remain.
    """

    __slots__ = ("blocks", "entries", "is_unlikely", "route", "size", "taken")

    def __init__(self, taken: Edge, entries: list[Edge], route: dict[Edge, Block]) -> None:
        self.taken = taken
        self.entries = entries
        self.route = route
        self.size = 0
        self.is_unlikely = taken.unlikely
        found = dict.fromkeys([edge.target for edge in entries])
        self.blocks = list(found)
        for block in self.blocks:
            if block is not taken.source:
                for edge in block.succs:
                    if edge in route and edge.target not in found:
                        found[edge.target] = None
                        self.blocks.append(edge.target)

    def claim_entries(self, claimed: set[Edge]) -> bool:
        """Give up the entries that another thread has, and say whether any is left."""
        self.entries = [edge for edge in self.entries if edge not in claimed]
        claimed.update(self.entries)
        return bool(self.entries)


class Search:
    """Serves one graph. No path from an entry to its test has over `limit` instructions."""

    __slots__ = ("_analyses", "_headers", "_limit", "_sizes")

    def __init__(self, analyses: Analyses, limit: int, crosses_headers: bool) -> None:
        self._analyses = analyses
        self._limit = limit
        self._sizes: dict[Block, int] = {}
        self._headers: set[Block] = set()
        seen = set()
        for block in [] if crosses_headers else analyses.order():
            seen.add(block)
            for edge in block.succs:
                if edge.target in seen:
                    self._headers.add(edge.target)

    def threads_to(self, home: Block) -> list[Thread]:
        """List a thread for each outcome of a block's test that some edge decides."""
        test = home.terminator
        if test.op is not ops.BRANCH and test.op is not ops.SWITCH:
            return []
        subject, steps = _subject(test.args[0])
        if subject.id < 0 or (subject.block is home and not _may_be_known(subject)):
            return []
        saved = 1 + sum([v.block is home and v.has_one_use() for v in steps or [subject]])
        size = max(self._size(home) - saved, 0)
        if size > self._limit:
            return []

        cases = dict(zip(test.aux, home.succs[1:], strict=True)) if test.aux else {}
        is_shared = len(test.args[0].uses) > 1  # An earlier branch may have tested it.
        entries: dict[Edge, list[Edge]] = {}
        route: dict[Edge, Block] = {}
        carriers = {home: subject}
        work = [(home, size)]
        for block, distance in work:
            carrier = carriers[block]
            for edge in block.preds:
                outcome = self._outcome(edge, carrier, steps)
                if outcome is not None:
                    is_false = test.op is ops.BRANCH and not outcome
                    taken = home.succs[1] if is_false else cases.get(outcome, home.succs[0])
                    entries.setdefault(taken, []).append(edge)
                    continue
                earlier, source = _carrier_before(edge, carrier), edge.source
                if earlier is None or source is home:
                    continue
                if source not in carriers and (is_shared or self._is_promising(earlier)):
                    farther = distance + self._size(source) + len(source.succs) - 1
                    if farther <= self._limit:
                        carriers[source] = earlier
                        work.append((source, farther))
                if carriers.get(source) is earlier:
                    route[edge] = block

        return [self._thread(taken, edges, route, size) for taken, edges in entries.items()]

    def _thread(
        self, taken: Edge, entries: list[Edge], route: dict[Edge, Block], home_size: int
    ) -> Thread:
        """If all the ways together are too long, settle for the edges into the test's own block."""
        home = taken.source
        thread = Thread(taken, entries, route)
        thread.size = home_size + sum([self._size(b) for b in thread.blocks if b is not home])
        if thread.size > self._limit and (direct := [e for e in entries if e.target is home]):
            return self._thread(taken, direct, route, home_size)
        return thread

    def _outcome(self, edge: Edge, carrier: Value, steps: list[Value]) -> int | None:
        if len(edge.target.preds) == 1:  # What holds on every way in is value numbering's to find.
            return None
        return EdgeFacts(edge, self._analyses.dominators().idom).constant(carrier, steps)

    def _is_promising(self, carrier: Value) -> bool:
        """Is this a parameter that the search can reach, and that may be a constant there?"""
        block = carrier.block
        if carrier.op is not ops.PARAM or block is None or self._size(block) > self._limit:
            return False
        return any(
            edge.args[carrier.aux].op.shape == "leaf" or edge.args[carrier.aux].op is ops.ZEXT
            for edge in block.preds[: self._limit]
        )

    def _size(self, block: Block) -> int:
        """Count what a copy of the block would hold, as far as it matters."""
        size = self._sizes.get(block)
        if size is None:
            size = self._sizes[block] = self._measure(block)
        return size

    def _measure(self, block: Block) -> int:
        last = block.terminator
        is_fixed = not block.preds or block.label is not None or last.op is ops.INDIRECT_JUMP
        if is_fixed or block in self._headers:
            return _NEVER
        size = 1 + len(block.params) // 8
        value = last.prev
        while value is not None:
            is_call = value.op is ops.CALL
            size += 1 + len(value.args) if is_call else 1
            if size > self._limit + _MOST_STEPS + 1 or (is_call and is_unique_call(value)):
                return _NEVER
            value = value.prev
        return size


def _subject(condition: Value) -> tuple[Value, list[Value]]:
    """Return the subject, and the instructions that lead from it to the condition."""
    steps: list[Value] = []
    while len(steps) < _MOST_STEPS and is_foldable(condition):
        unknown = [arg for arg in condition.args if arg.op is not ops.CONST]
        if len(unknown) != 1 or unknown[0].type.is_vector:
            break
        steps.append(condition)
        condition = unknown[0]
    return condition, steps[::-1]


def _may_be_known(value: Value) -> bool:
    return value.op is ops.PARAM or is_foldable(value)


def _carrier_before(edge: Edge, carrier: Value) -> Value | None:
    if carrier.block is not edge.target:
        return carrier
    return edge.args[carrier.aux] if carrier.op is ops.PARAM else None
