"""Decides whether one version of a function refines another."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import NamedTuple

from saphir.ir import ops
from saphir.ir.graph import Block, Value
from saphir.ir.interpreter.frames import slots_of
from saphir.ir.module import Function
from saphir.ir.types import I1
from saphir.validate.algebra import equal
from saphir.validate.assumptions import aliasing, layout, tameness
from saphir.validate.execute import Plan, execute
from saphir.validate.inputs import Evaluator, Inputs
from saphir.validate.refinement import no_later, risks
from saphir.validate.replay import confirm
from saphir.validate.smt import Solver, is_abstracted
from saphir.validate.terms import (
    FALSE,
    TRUE,
    Term,
    Undecided,
    every,
    some,
    subterms,
    unknown,
    workspace,
)
from saphir.validate.trace import EPOCH, Promise, Trace, argument_name

PROVED, REFUTED, UNKNOWN = "proved", "counterexample", "unknown"

_STEPS = 30_000  # Of building terms, for each unit of effort.
_WORK = 1_000_000  # Of Z3, likewise.
_LARGEST_BOUND = 32  # How far the bound is raised, in search of an execution that fits.
_LONG_TRIPS = (5, 11, 19, 35, 67)  # Each is a little more than a vector loop may take at once.
_GUESSES = 24  # Random inputs that are tried, before the solver is asked for an execution.


class Verdict(NamedTuple):
    """`notes` has the reason for "unknown", or the lines of a counterexample."""

    answer: str
    notes: list[str]
    bound: int | None = None  # Of a proof, unless it covers every execution.


@dataclass
class Change:
    """Values that survive from `before` to `after` have the same ids in both."""

    before: Function
    after: Function
    # The calls in `before` that are taken to run these bodies, and whether those may nest.
    bodies: dict[Value, Function] = field(default_factory=dict)
    is_recursive: bool = False


class _Refuted(Exception):
    """Its arguments are the lines of a counterexample."""


class Checker:
    def __init__(self, bound: int, effort: int, is_pic: bool) -> None:
        self._bound, self._effort, self._is_pic = bound, effort, is_pic
        self._solver = Solver()
        # For each function, inputs that ran to the end. They are likely to suit its next version.
        self._witnesses: dict[str, Inputs] = {}

    def check(self, change: Change) -> Verdict:
        self._solver.work = _WORK * self._effort
        try:
            with workspace(_STEPS * self._effort):
                return Verdict(PROVED, [], self._prove(change))
        except _Refuted as counterexample:
            return Verdict(REFUTED, list(counterexample.args))
        except Undecided as reason:
            return Verdict(UNKNOWN, [str(reason)])
        except RecursionError:
            return Verdict(UNKNOWN, ["too large"])

    def _prove(self, change: Change) -> int | None:
        """Return the bound of a proof that is not vacuous, or None if it left nothing out."""
        pair = self._refines(change, self._bound, {})
        while not self._can_end(pair, TRUE):
            if pair.source.cut is FALSE or pair.bound >= _LARGEST_BOUND:
                raise Undecided("no well-defined execution ends within the bound")
            pair = self._refines(change, 2 * pair.bound or 1, {})
        if pair.source.cut is FALSE:
            return None
        # A vector loop, say, should not pass on the strength of trips that never get there.
        unseen = [block for block in pair.target.entered if block.id >= change.before.block_count]
        longer = chain([pair], self._longer_runs(change, pair))
        while unseen:
            run = next(longer, None)
            if run is None:
                raise Undecided("no execution within the bound reaches a new loop")
            unseen = [b for b in unseen if not self._can_end(run, run.target.entered.get(b, FALSE))]
        return pair.bound

    def _longer_runs(self, change: Change, pair: _Pair) -> Iterator[_Pair]:
        """Fix the arguments that decide the trips, if any do, since then most branches fold."""
        names = {term.detail for term in subterms([pair.source.cut]) if term.kind == "input"}
        params = [p for p in change.before.entry.params if p.type.is_int and not p.type.is_vector]
        counts = [
            p for p in params if p.type is not I1 and argument_name(p.aux, p.type, 0) in names
        ]
        for trips in _LONG_TRIPS if counts else ():
            pinned = {param.aux: trips if param is counts[-1] else 0 for param in counts}
            yield self._refines(change, trips, pinned)
        bound = pair.bound
        while bound < _LARGEST_BOUND:
            bound = 2 * bound or 1
            yield self._refines(change, bound, {})

    def _refines(self, change: Change, bound: int, pinned: dict[int, int]) -> _Pair:
        """Return only if no execution within the bound goes wrong."""
        pair = _Pair(change, bound, pinned, self._is_pic, self._solver)
        found = risks(pair.source, pair.target)
        if not found:
            return pair
        source, solver = pair.source, self._solver
        epochs = {risk.epoch for risk in found}
        when = epochs.pop() if len(epochs) == 1 else unknown("epoch", EPOCH)
        failure = some([every([r.guard, equal(r.epoch, when), r.failure]) for r in found])

        def assuming(condition: Term, promises: Iterable[Promise]) -> Term:
            return pair.within_layout([condition, *[_kept(p, when) for p in promises]])

        # Each query says more than the last, and costs more. Any "no" is a proof.
        query = assuming(failure, source.promises + source.dead_ends)
        if solver.rules_out(query, solver.work // 8):
            return pair
        query = assuming(query, aliasing(source, source.touches))
        if any(map(is_abstracted, subterms([query]))) and solver.rules_out(query, solver.work // 2):
            return pair
        if solver.find(query) is None:
            return pair
        if pair.is_replayable():
            query = assuming(query, tameness(source))
            # The first example may be one in which the target only takes more trips than the bound.
            for narrower in dict.fromkeys([query, every([query, ~pair.target.cut])]):
                model = solver.find(narrower)
                if model is None:
                    break
                inputs = Inputs(0, model)
                if lines := confirm(*pair.plans, inputs, Evaluator(inputs, set()).value(when)):
                    raise _Refuted(*lines)
        raise Undecided("the interpreter confirms no counterexample")

    def _can_end(self, pair: _Pair, condition: Term) -> bool:
        """Can the source run to its end, well defined, while a condition holds?"""
        source, name = pair.source, pair.plans[0].function.name
        goal = source.ends & condition
        if goal is FALSE:
            return False
        pointers = {t.root.args[0] for t in source.touches if t.root.kind == "cast"}
        for seed in range(_GUESSES + 1):
            inputs = Inputs(seed) if seed else self._witnesses.get(name)
            if inputs is not None and _is_witness(Evaluator(inputs, pointers), source, goal):
                self._witnesses[name] = inputs
                return True
        promises = [*source.promises, *aliasing(source, source.touches)]
        query = pair.within_layout([goal, *[some([~p.guard, p.condition]) for p in promises]])
        model = self._solver.find(query)
        if model is not None:
            self._witnesses[name] = Inputs(0, model)
        return model is not None


def _kept(promise: Promise, when: Term) -> Term:
    return some([~promise.guard, ~no_later(promise.epoch, when), promise.condition])


def _is_witness(evaluator: Evaluator, source: Trace, goal: Term) -> bool:
    value = evaluator.value
    if not value(goal) or not all(value(p.condition) for p in source.promises if value(p.guard)):
        return False
    touches = [touch for touch in source.touches if value(touch.guard)]
    return all(value(p.condition) for p in aliasing(source, touches) if value(p.guard))


class _Pair:
    """The traces of both versions, with one view of which local objects escape."""

    def __init__(
        self, change: Change, bound: int, pinned: dict[int, int], is_pic: bool, solver: Solver
    ) -> None:
        self.bound, before, after = bound, change.before, change.after
        if before.signature != after.signature or not after.restricted <= before.restricted:
            raise Undecided("the function's parameters have changed")
        kept = {slot.id for slot in slots_of(before)} & {slot.id for slot in slots_of(after)}
        plan = Plan(before, bound, is_pic, set(), kept, pinned=pinned)
        source_plan = replace(plan, bodies=change.bodies, depth=bound if change.is_recursive else 1)
        # Rotation, for one, moves the place where trips are counted.
        target_plan = replace(plan, function=after, bound=bound + 1, names={})
        target_plan.claims = after.attributes - before.attributes

        def is_idle(header: Block, guard: Term) -> bool:
            """A new loop often takes more trips at once than the bound allows."""
            is_new = header.id >= before.block_count
            return is_new and solver.rules_out(guard & target_plan.care, solver.work // 16)

        target_plan.is_idle = is_idle
        self.plans = source_plan, target_plan
        while True:
            self.source = execute(source_plan)
            target_plan.care = ~self.source.cut
            self.target = execute(target_plan)
            ours, theirs = _escaped_locals(self.source), _escaped_locals(self.target)
            if plan.shared >= {*ours, *theirs}:
                break
            # Inlining gives slots new ids. Any pairing is sound, and this one is likely.
            gone = [root for root in ours if root not in self.target.objects]
            new = [root for root in theirs if root not in self.source.objects]
            target_plan.names |= {b.detail: a.detail for a, b in zip(gone, new, strict=False)}
            plan.shared.update(ours, theirs)
        self._objects = self.source.objects | self.target.objects
        for root in theirs:
            old, object = self.source.objects.get(root), self.target.objects[root]
            if old and ((old.size or 0) > (object.size or 0) or old.align > object.align):
                raise Undecided("a slot that escapes has shrunk")

    def within_layout(self, conditions: list[Term]) -> Term:
        terms = set(subterms(conditions))
        objects = {root: object for root, object in self._objects.items() if root in terms}
        return every([*conditions, *layout(objects)])

    def is_replayable(self) -> bool:
        """Would a difference between the two be a fault for certain?"""
        source, target = self.source, self.target
        if source.is_loose or target.is_loose:
            return False
        # Callees cannot reach these, but the inputs that stand in for them do.
        hidden = (source.restricted | source.allocations) - {*source.escaped}
        has_calls = any(event.shape[0] is ops.CALL for event in source.events)
        if has_calls and any(touch.writes and touch.root in hidden for touch in source.touches):
            return False
        return set(_escaped_locals(source)) == set(_escaped_locals(target))


def _escaped_locals(trace: Trace) -> list[Term]:
    return [r for r in trace.escaped if r in trace.objects and trace.objects[r].is_local]
