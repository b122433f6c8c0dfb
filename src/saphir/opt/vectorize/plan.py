"""Choosing how to vectorize a loop: the recipes, the number of lanes and the interleaving."""

from __future__ import annotations

from saphir.analysis.alias import AliasAnalysis
from saphir.analysis.sums import Sum
from saphir.analysis.trip_count import undecided
from saphir.ir import ops
from saphir.ir.graph import Value
from saphir.ir.ops import Op
from saphir.ir.target import Target
from saphir.ir.types import I1, I8, I16, I32, I64, Type
from saphir.opt.vectorize import recipes
from saphir.opt.vectorize.dependences import conflicting_pairs, overlap_checks
from saphir.opt.vectorize.legality import RESIZING, Candidate, Refusal, Stream, describe
from saphir.opt.vectorize.narrowing import narrowed_opcodes
from saphir.opt.vectorize.recipes import Accumulator, Recipe

_LOOP_OVERHEAD = 2  # The increment and the branch.
_SLOW_SCALARS = {ops.FDIV: 4, ops.FSQRT: 5}
_LEAST_GAIN = 1.25

# The number of parts, and the dearest body that is interleaved so many times.
_INTERLEAVING = ((4, 8), (2, 24))


class Plan:
    """Each vector iteration does `recipes` `parts` times over, with `lanes` lanes each time.

    `checks` are the candidate's provisos and the overlap checks, in the same form.
    """

    __slots__ = ("candidate", "checks", "cost", "lanes", "overlap_checks", "parts", "recipes")

    def __init__(self, candidate: Candidate, steps: list[Recipe], lanes: int, cost: int) -> None:
        self.candidate = candidate
        self.recipes = steps
        self.lanes = lanes
        self.cost = cost
        self.parts = 1
        self.checks: list[tuple[Sum, Sum]] = []
        self.overlap_checks = 0

    def describe(self) -> str:
        text = f"{self.lanes} lanes of {_widest(self.recipes)}"
        if self.parts > 1:
            text += f", interleaved {self.parts} times"
        if self.overlap_checks:
            plural = "s" if self.overlap_checks > 1 else ""
            text += f", after {self.overlap_checks} run-time overlap check{plural}"
        return text


def best_plan(candidate: Candidate, alias: AliasAnalysis, target: Target) -> Plan:
    inputs, work = _needed_values(candidate)
    if not work:
        raise Refusal("it neither stores nor reduces anything")
    pairs = conflicting_pairs(candidate, alias)
    plans = []
    refusals = []
    for int_lane, opcodes in _int_lanes(inputs, work):
        steps = _Chooser(candidate, int_lane, opcodes).recipes(inputs, work)
        try:
            plans.append(_widest_plan(candidate, steps, pairs, target))
        except Refusal as refusal:
            refusals.append(str(refusal))
    if not plans:
        raise Refusal(refusals[0])

    plan = min(plans, key=lambda plan: (plan.cost + _LOOP_OVERHEAD) / plan.lanes)
    scalar = sum([_scalar_cost(value) for value in work]) + _LOOP_OVERHEAD
    if scalar * plan.lanes < (plan.cost + _LOOP_OVERHEAD) * _LEAST_GAIN:
        raise Refusal(f"{plan.lanes} lanes would be no faster than scalar code")
    plan.parts = _parts(plan, target)
    return plan


def _needed_values(candidate: Candidate) -> tuple[list[Value], list[Value]]:
    """List the invariants and inductions that need a vector form, and then the other values."""
    loop = candidate.loop
    needed = dict.fromkeys([reduction.result for reduction in candidate.reductions.values()])
    work = []
    inputs = []
    for value in reversed([*loop.header.params, *candidate.body]):
        if value.op is ops.STORE:
            needed[value.args[1]] = None
        elif value not in needed:
            continue
        elif candidate.is_uniform(value) or candidate.induction(value) is not None:
            inputs.append(value)
            continue
        elif value.op is not ops.LOAD:
            needed.update(dict.fromkeys(value.args))
        work.append(value)
    inputs += [value for value in needed if loop.is_invariant(value)]
    return inputs[::-1], work[::-1]


def _int_lanes(inputs: list[Value], work: list[Value]) -> list[tuple[Type, dict[Value, Op]]]:
    """List the lane types in which the loop's i32s can be computed."""
    choices: list[tuple[Type, dict[Value, Op]]] = [(I32, {})]
    types = {value.type for value in (*inputs, *work)}
    if I32 in types:
        widest_other = max([type.size for type in types if type is not I32], default=0)
        for lane in (I16, I8):
            opcodes = narrowed_opcodes(inputs, work, lane) if lane.size >= widest_other else None
            if opcodes is not None:
                choices.append((lane, opcodes))
    return choices


class _Chooser:
    """Picks the recipe for each value, given the lane that stands for i32."""

    __slots__ = ("_candidate", "_int_lane", "_opcodes")

    def __init__(self, candidate: Candidate, int_lane: Type, opcodes: dict[Value, Op]) -> None:
        self._candidate = candidate
        self._int_lane = int_lane
        self._opcodes = opcodes

    def recipes(self, inputs: list[Value], work: list[Value]) -> list[Recipe]:
        steps = [self._for_input(value) for value in inputs if value.type is not I1]
        steps += [self._for_work(value) for value in work]
        integer = {1: I8, 2: I16, 4: I32}.get(_widest(steps).size, I64)
        masks: list[Recipe] = [recipes.InvariantMask(v, integer) for v in inputs if v.type is I1]
        return masks + steps

    def _lane(self, value: Value) -> Type:
        type = value.type
        return I64 if type.is_pointer else self._int_lane if type is I32 else type

    def _for_input(self, value: Value) -> Recipe:
        candidate = self._candidate
        recurrence = None if candidate.is_uniform(value) else candidate.induction(value)
        if recurrence is None:
            return recipes.Invariant(value, self._lane(value))
        return recipes.Induction(value, self._lane(value), recurrence)

    def _for_work(self, value: Value) -> Recipe:
        op, lane = self._opcodes.get(value, value.op), self._lane(value)
        if op is ops.PARAM:
            return Accumulator(self._candidate.reductions[value])
        if op is ops.STORE:
            return recipes.Store(self._candidate.streams[value], self._lane(value.args[1]))
        if op is ops.LOAD:
            stream = self._candidate.streams[value]
            return recipes.Load(stream, lane) if stream.step else recipes.UniformLoad(stream, lane)
        operand = self._lane(value.args[-1])
        if lane is operand and (op in RESIZING or op is ops.PTRTOINT or op is ops.INTTOPTR):
            return recipes.Unchanged(value, lane)
        return recipes.Compute(value, lane, ops.ADD if op is ops.PTRADD else op, operand)


def _widest(steps: list[Recipe]) -> Type:
    return max([step.lane for step in steps], key=lambda lane: (lane.size, lane.is_float))


def _widest_plan(
    candidate: Candidate, steps: list[Recipe], pairs: list[tuple[Stream, Stream]], target: Target
) -> Plan:
    """Fill a vector with the widest type, or use fewer lanes if dependences or trips demand it."""
    lanes = target.vector_bytes // _widest(steps).size
    if lanes & (lanes - 1) or lanes < 2:
        raise Refusal(f"there are no vectors of {_widest(steps)}")
    trips = candidate.vector_trips()
    while not trips.terms and lanes > trips.constant & I64.mask:
        lanes //= 2
        if lanes < 4:
            raise Refusal("it has too few iterations")
    while True:
        try:
            checks = overlap_checks(candidate, pairs, lanes)
            break
        except Refusal:
            lanes //= 2
            if lanes < 2:
                raise

    plan = Plan(candidate, steps, lanes, sum([_price(step, target, lanes) for step in steps]))
    plan.overlap_checks = len(checks)
    remaining = undecided(candidate.provisos + checks)
    if remaining is None:
        raise Refusal("an index wraps around")
    plan.checks = remaining
    return plan


def _price(step: Recipe, target: Target, lanes: int) -> int:
    cost = step.cost(target, lanes)
    if cost is None:
        raise Refusal(f"the target has no vector code for {describe(step.value)}, on {step.lane}")
    return cost


def _scalar_cost(value: Value) -> int:
    if value.op is ops.PARAM or value.op in RESIZING:
        return 0
    return _SLOW_SCALARS.get(value.op, 1)


def _parts(plan: Plan, target: Target) -> int:
    """Interleave a small body, to spread the cost of the branch and to shorten chains of sums."""
    trips = plan.candidate.vector_trips()
    accumulators = len(plan.candidate.reductions)
    for parts, dearest in _INTERLEAVING:
        runs_twice = trips.terms or trips.constant & I64.mask >= 2 * parts * plan.lanes
        if (
            runs_twice
            and plan.cost <= dearest
            and 2 * parts * accumulators <= target.float_registers
        ):
            return parts
    return 1
