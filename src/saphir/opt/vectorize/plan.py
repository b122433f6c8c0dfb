"""Choosing how to vectorize a loop: the lanes, the interleaving, and what takes the remainder."""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.analysis.sums import Sum, apply, number
from saphir.analysis.trip_count import undecided
from saphir.ir import ops
from saphir.ir.graph import Edge
from saphir.ir.types import I1, I8, I64, Type
from saphir.opt.vectorize import nodes
from saphir.opt.vectorize.costs import LOOP_OVERHEAD, Rehearsal, scalar_cost, scalar_wait
from saphir.opt.vectorize.dependences import Dependences, Schedule
from saphir.opt.vectorize.idioms import apply_idioms
from saphir.opt.vectorize.legality import Candidate
from saphir.opt.vectorize.narrowing import narrow
from saphir.opt.vectorize.nodes import Node, Refusal, describe
from saphir.opt.vectorize.recipes import Recipe
from saphir.opt.vectorize.streams import Stream

_LEAST_GAIN = 1.25
_LEAST_GAIN_BY_LANES = 2.5  # Single lanes wait for memory, just as the scalar loop does.
_STALL = 140  # The instructions that could have run while a load waits for the cache.
_MOST_LANES = 64
_FEWEST_TRIPS = 4
_SHORTEST_VECTOR = 8  # In bytes.
_MOST_PIECES = 4  # A value in more registers than this needs more masks than there are.

# The number of parts, and the dearest body that is interleaved so many times.
_INTERLEAVING = ((4, 8), (2, 24))
_DEAREST_WITH_REMAINDERS = 200

# Kinds of stage.
WHOLE = "whole"  # Runs while whole vectors are left.
HEAD = "head"  # Runs once, from the aligned address ahead of the first element.
TAIL = "tail"  # Runs to the end, with the lanes beyond it turned off.


class Stage:
    """One vector loop. Each of its iterations does `recipes` `parts` times over."""

    __slots__ = ("kind", "lanes", "parts", "recipes")

    def __init__(self, kind: str, recipes: list[Recipe], lanes: int, parts: int = 1) -> None:
        self.kind = kind
        self.recipes = recipes
        self.lanes = lanes
        self.parts = parts


class Plan:
    """The `stages` run in turn, if a ≤ b, without sign, for each pair (a, b) of `checks`.

    A plan with `pivots` only shows that splitting the loop at them is worth while.
    """

    __slots__ = (
        "candidate",
        "checks",
        "direction",
        "narrowest",
        "overlap_checks",
        "paged",
        "pivots",
        "stages",
        "widest",
    )

    def __init__(self, candidate: Candidate) -> None:
        self.candidate = candidate
        live = nodes.walk(candidate.roots)
        streams = _streams(live)
        types = _types(live)
        self.narrowest, self.widest = types[0], types[-1]
        self.paged = [stream for stream in streams if stream.is_paged]
        moving = [stream for stream in streams if stream.stride != 0]
        goes_down = all(stream.stride == -stream.size for stream in moving)
        self.direction = -1 if moving and goes_down and not candidate.shape.early else 1
        self.stages: list[Stage] = []
        self.checks: list[tuple[Sum, Sum]] = []
        self.overlap_checks = 0
        self.pivots: list[tuple[Stream, Stream]] = []

    def describe(self) -> str:
        if self.pivots:
            load, store = [describe(stream.access) for stream in self.pivots[0]]
            return f"loop split where {store} reaches {load}"
        main = next(stage for stage in self.stages if stage.kind == WHOLE)
        text = f"loop vectorized with {main.lanes} lanes of {self.narrowest}"
        if main.parts > 1:
            text += f", interleaved {main.parts} times"
        if self.overlap_checks:
            plural = "s" if self.overlap_checks > 1 else ""
            text += f", after {self.overlap_checks} run-time overlap check{plural}"
        return text


def best_plan(candidate: Candidate, analyses: Analyses) -> Plan:
    apply_idioms(candidate.roots, analyses.target)
    narrow(candidate.roots)
    return _Planner(candidate, analyses).run()


def _streams(live: list[Node]) -> list[Stream]:
    streams = [node.aux for node in live if node.kind in (nodes.LOAD, nodes.STORE)]
    return streams + [node.aux[0] for node in live if node.kind == nodes.STORE_GROUP]


def _types(live: list[Node]) -> list[Type]:
    """List the types of the lanes, narrowest first. Those in memory matter most."""
    varying = [node for node in live if node.type is not I1 and node.kind != nodes.INVARIANT]
    narrowest = min([stream.size for stream in _streams(live)], default=4)
    types = [node.type for node in varying if node.type.size >= narrowest] or [I64]
    return sorted(dict.fromkeys(types), key=lambda type: (type.size, not type.is_float))


def _ends_a_run(exit: Edge) -> bool:
    """Does the loop go on only while a byte is, say, a blank? Runs of zeros are often long."""
    branch = exit.source.terminator
    test = branch.args[0]
    if branch.op is not ops.BRANCH or test.op not in (ops.EQ, ops.NE):
        return False
    byte, other = test.args
    if byte.op in nodes.RESIZING:
        byte = byte.args[0]
    leaves_if_unequal = (test.op is ops.NE) == (exit is exit.source.succs[0])
    return leaves_if_unequal and byte.type is I8 and other.op is ops.CONST and other.aux != 0


class _Planner:
    __slots__ = ("_analyses", "_candidate", "_plan", "_scalar", "_trips")

    def __init__(self, candidate: Candidate, analyses: Analyses) -> None:
        self._candidate = candidate
        self._analyses = analyses
        self._plan = Plan(candidate)
        self._scalar = scalar_cost(candidate)
        trips = candidate.vector_trips()
        self._trips = None if trips is None or trips.terms else trips.constant & I64.mask

    def run(self) -> Plan:
        plan = self._plan
        if self._analyses.context.options.level < 3 and any(
            _ends_a_run(edge) for edge in self._candidate.shape.early
        ):
            raise Refusal("it steps over a run of one byte, which is short as a rule")
        schedule, main = self._best_width()
        lanes = main.lanes
        if not self._pays(main, schedule):
            raise Refusal(
                "a load would wait for stores that it partly overlaps"
                if schedule.stalls
                else f"{lanes} lanes would be no faster than scalar code"
            )
        needs_check = schedule.overlap_checks or schedule.pivots
        if lanes == 2 and needs_check and self._only_copies(schedule):
            raise Refusal("it copies whole words already, and would need an overlap check")
        if plan.paged:
            plan.stages.append(Stage(HEAD, self._rehearse(schedule, lanes, HEAD).recipes, lanes))
        plan.stages.append(Stage(WHOLE, main.recipes, lanes, self._parts(main)))
        if not self._candidate.shape.early:
            self._add_remainders(schedule, main)

        checks = self._candidate.shape.provisos + schedule.provisos + self._alignments(lanes)
        remaining = undecided(checks + schedule.overlap_checks)
        if remaining is None:
            raise Refusal("an index wraps around")
        plan.checks, plan.overlap_checks = remaining, len(schedule.overlap_checks)
        plan.pivots = schedule.pivots
        return plan

    def _only_copies(self, schedule: Schedule) -> bool:
        """Such a loop is often short, so only `-O3` spends code on it."""
        kinds = {node.kind for node in schedule.order} - {nodes.INVARIANT}
        return kinds == {nodes.LOAD, nodes.STORE} and self._analyses.context.options.level < 3

    def _rehearse(self, schedule: Schedule, lanes: int, kind: str = WHOLE) -> Rehearsal:
        rehearsal = Rehearsal(self._candidate, lanes, self._plan.direction, self._analyses)
        return rehearsal.run(schedule.order, kind != WHOLE, kind == HEAD)

    def _price(self, rehearsal: Rehearsal, schedule: Schedule) -> float:
        return (rehearsal.cost + _STALL * schedule.stalls + LOOP_OVERHEAD) / rehearsal.lanes

    def _pays(self, rehearsal: Rehearsal, schedule: Schedule) -> bool:
        by_lanes = [recipe.node.kind for recipe in rehearsal.recipes if recipe.goes_by_lanes()]
        gain = _LEAST_GAIN_BY_LANES if by_lanes else _LEAST_GAIN
        price = self._price(rehearsal, schedule)
        # Stores of single lanes take as long as the wait that they would have hidden in.
        wait = 0 if nodes.STORE in by_lanes else scalar_wait(self._candidate)
        return price * gain <= self._scalar or price * _LEAST_GAIN <= wait

    def _best_width(self) -> tuple[Schedule, Rehearsal]:
        """Start with a full register of the narrowest type, and halve while that is cheaper."""
        plan, target = self._plan, self._analyses.target
        # Arrays that must be aligned alike are so only as far as `malloc` aligns them.
        width = target.vector_widths[0] if len(plan.paged) > 1 else target.vector_bytes
        lanes = min(width // plan.narrowest.size, _MOST_PIECES * width // plan.widest.size)
        for root in self._candidate.roots:
            if root.kind == nodes.GROUPED_SUM:  # Its wide lanes are few.
                lanes = max(lanes, 2 * ops.GROUPS[root.op][2])
        if plan.paged:
            lanes = width // plan.paged[0].size
        elif self._candidate.shape.inner is not None:
            # Parts would run their inner loops in turn. Longer vectors overlap their chains.
            lanes = min(lanes * _INTERLEAVING[0][0], _MOST_LANES)
        while self._trips is not None and lanes > self._trips:
            lanes //= 2
        if lanes < 2 or (self._trips is not None and self._trips < _FEWEST_TRIPS):
            raise Refusal("it has too few iterations")
        dependences = Dependences(self._candidate)
        if self._analyses.context.observer is not None and not self._candidate.is_split:
            self._analyses.context.observer.found("streams", self._candidate, dependences.pairs)
        best: tuple[Schedule, Rehearsal] | None = None
        refusals = []
        while lanes >= 2:
            try:
                schedule = dependences.schedule(lanes)
                rehearsal = self._rehearse(schedule, lanes)
            except Refusal as refusal:
                refusals.append(str(refusal))
            else:
                if best is None or self._price(rehearsal, schedule) < self._price(best[1], best[0]):
                    best = (schedule, rehearsal)
                fits = lanes * plan.widest.size <= width and not schedule.stalls
                if (fits or best[1] is not rehearsal) and self._pays(best[1], best[0]):
                    break
            lanes //= 2
        if best is None:
            raise Refusal(refusals[0])
        return best

    def _parts(self, main: Rehearsal) -> int:
        """Interleave a small body, to spread the cost of the branch and to shorten chains."""
        if self._candidate.shape.early or self._candidate.shape.inner is not None:
            return 1
        for parts, dearest in _INTERLEAVING:
            runs_twice = self._trips is None or self._trips >= 2 * parts * main.lanes
            registers = main.registers + (parts - 1) * main.carried_registers
            if (
                runs_twice
                and main.cost <= dearest
                and registers < self._analyses.target.vector_registers - 2
            ):
                return parts
        return 1

    def _add_remainders(self, schedule: Schedule, main: Rehearsal) -> None:
        """Fewer lanes meet fewer dependences, so the same order and the same checks serve."""
        plan, target, lanes = self._plan, self._analyses.target, main.lanes
        span = lanes * plan.stages[-1].parts
        left = span - 1 if self._trips is None else self._trips % span
        if left < 2 or main.cost > _DEAREST_WITH_REMAINDERS:
            return
        if left >= lanes:
            plan.stages.append(Stage(WHOLE, main.recipes, lanes))
        left %= lanes
        if target.has_cheap_masks and left:
            fewer = min(lanes, target.vector_bytes // plan.narrowest.size)
            masked = self._try(schedule, fewer, TAIL)
            if masked is not None and masked.cost <= 2 * main.cost + LOOP_OVERHEAD:
                plan.stages.append(Stage(TAIL, masked.recipes, fewer))
                return
        fewer = max(lanes // 4, _FEWEST_TRIPS, _SHORTEST_VECTOR // plan.narrowest.size)
        narrower = self._try(schedule, fewer, WHOLE) if left >= fewer else None
        if narrower is not None and self._pays(narrower, schedule):
            plan.stages.append(Stage(WHOLE, narrower.recipes, fewer))

    def _try(self, schedule: Schedule, lanes: int, kind: str) -> Rehearsal | None:
        try:
            return self._rehearse(schedule, lanes, kind)
        except Refusal:
            return None

    def _alignments(self, lanes: int) -> list[tuple[Sum, Sum]]:
        """Loads that may run past their arrays must all reach a multiple of their size together."""
        paged = self._plan.paged
        if not paged:
            return []
        first = paged[0]
        if any(stream.size != first.size for stream in paged):
            raise Refusal("it searches arrays whose elements differ in size")
        address = Sum(I64, first.base.terms, first.base.constant)
        offsets = [(address, first.size)] if first.size > 1 else []
        offsets += [(stream.base.minus(first.base), lanes * first.size) for stream in paged[1:]]
        checks = [
            (apply(ops.AND, I64, offset, number(I64, n - 1)), number(I64, 0))
            for offset, n in offsets
        ]
        if undecided(checks) is None:
            raise Refusal("it searches with loads that cannot all be aligned")
        return checks
