"""Inlining: deciding which calls to replace by the callee's body.

    func @twice(i32 %x) internal {...add %x, %x...}
    %r = call @twice(i32 %a)                            =>     %r = add i32 %a, %a

Functions come bottom-up, so a callee has been simplified, and its own calls inlined, by the time
that it is judged. A call is inlined if the code grows by less than a limit. Whatever promises a
gain raises the limit: a loop around the call, an `inline` hint, a callee that calls nothing,
arguments that will fold. A cold path lowers it to nothing. The last call of an internal function
costs no space at all, as the original goes, unless the caller will be copied in its turn.

Compile time stays linear, because a caller's growth is capped, and so is the number of times that
one piece of code is copied on its way up a chain of calls. Frames stay small,
because their growth is capped too, and the callees' large slots are shared (`shared_slots.py`).
"""

from __future__ import annotations

from saphir.analysis.call_graph import CallGraph
from saphir.analysis.cold import cold_blocks
from saphir.analysis.manager import Analyses
from saphir.ir import ops
from saphir.ir.graph import Value
from saphir.ir.module import INTERNAL, Function, direct_callee, returns_twice
from saphir.ir.target import Target
from saphir.ir.types import Aggregate, Signature
from saphir.opt.shared_slots import LargeSlots, SlotPool, share_slots
from saphir.support.location import Location
from saphir.support.options import Options
from saphir.transform.splice import splice_call
from saphir.transform.unreachable import remove_unreachable_blocks

# Sizes are in instructions. The tuples go by optimization level.
_GROWTH = (16, 6, 16, 40)
_GROWTH_WITH_HINT = (70, 30, 70, 200)
_LARGEST_MOVED = 1000  # The limit for the last call of an internal function.
_CALLER_ALLOWANCE = (800, 400, 800, 2000)  # A caller may double, and grow by this much more.
_TRIFLE = 12  # A call that grows by no more is not charged, so that large callers get it too.
_LOOP = 12  # Later passes will copy parts of a loop, and beside it a call costs little.
_MOST_COPIES = 6

# In bytes. Each level of a recursion pays for the whole frame, also on paths that do not need it.
_FRAME_IN_RECURSION = 96
_FRAME_ALLOWANCE = 2048
_IN_REGISTERS = 16  # The copy of an argument that is no larger will nearly always be split.

_FREE = (ops.SLOT, ops.JUMP, ops.RETURN, ops.UNREACHABLE, ops.PTRTOINT, ops.INTTOPTR, ops.TRUNC)


class _Summary:
    """What a function's body would cost where it is inlined."""

    __slots__ = (
        "_in_registers",
        "allocates",
        "calls",
        "calls_itself",
        "frame",
        "large_slots",
        "obstacle",
        "size",
    )

    def __init__(self, function: Function) -> None:
        self._in_registers = _small_aggregates(function.entry.params, function.signature)
        self.size = 0
        self.frame = 0
        self.large_slots = LargeSlots(function)
        self.allocates = False
        self.calls: list[Value] = []
        self.obstacle = "is variadic" if function.signature.fixed is not None else ""
        for block in function.blocks:
            if block.label is not None:
                self.obstacle = "takes the address of a label"
            value = block.first
            while value is not None:
                self._add(value)
                value = value.next
        self.large_slots.classify(self.calls)
        self.calls_itself = any(call.args[0] is function.address for call in self.calls)

    def _add(self, value: Value) -> None:
        op = value.op
        if op is ops.CALL:
            self.size += _size_of_call(value)
            self.calls.append(value)
            if returns_twice(value):
                self.obstacle = "calls setjmp"
        elif op is ops.SLOT:
            self.frame += 0 if _is_small_argument(value) else value.aux[0]
            self.large_slots.add(value)
        elif op is ops.SWITCH:
            self.size += 2 + len(value.aux)
        elif op is ops.ALLOCA:
            self.allocates = True
        elif op is ops.LOAD or op is ops.STORE:
            address = value.args[0]
            base = address.args[0] if address.op is ops.PTRADD else address
            self.size += base not in self._in_registers
        elif op not in _FREE and (op is not ops.PTRADD or value.args[1].op is not ops.CONST):
            self.size += 1


def _small_aggregates(values: list[Value], signature: Signature) -> list[Value]:
    """Pick the arguments or parameters that point at structures which will end up in registers."""
    shapes = [signature.returned, *signature.params]
    return [
        value
        for value, shape in zip(reversed(values), reversed(shapes), strict=False)
        if isinstance(shape, Aggregate) and shape.size <= _IN_REGISTERS
    ]


def _is_small_argument(slot: Value) -> bool:
    calls = [user for user in slot.uses if isinstance(user, Value) and user.op is ops.CALL]
    return bool(calls) and all(slot in _small_aggregates(c.args[1:], c.aux) for c in calls)


def _size_of_call(call: Value) -> int:
    return 2 + len(call.args)


class Inliner:
    """The state of one bottom-up sweep over a module."""

    __slots__ = (
        "_allowance",
        "_copies",
        "_for_size",
        "_graph",
        "_has_forced",
        "_level",
        "_loop_counts",
        "_pic",
        "_reported",
        "_settled",
        "_summaries",
        "_target",
    )

    def __init__(self, graph: CallGraph, options: Options, target: Target) -> None:
        self._target = target
        self._graph = graph
        self._for_size = options.for_size
        self._level = min(options.level, 3)
        self._pic = options.pic
        self._has_forced = any("always_inline" in f.attributes for f in graph.bottom_up)
        self._summaries: dict[Function, _Summary | None] = {}
        self._loop_counts: dict[Function, int] = {}
        self._settled: Function | None = None
        self._allowance: dict[Function, int] = {}
        # How often the most travelled part of each function has been copied already.
        self._copies: dict[Function, int] = {}
        self._reported: set[tuple[Location | None, Function]] = set()

    def offer(self, function: Function, analyses: Analyses) -> None:
        """Make a finished function a candidate for inlining into those that follow."""
        self._summaries[function] = None
        if self._level:
            self._graph.refresh(function)
            self._loop_counts[function] = len(analyses.loops().all)

    def inline_forced_calls(self, function: Function, analyses: Analyses) -> bool:
        """Inline the calls of `always_inline` functions."""
        if not self._has_forced:
            return False
        chosen = []
        for call in _Summary(function).calls:
            callee = self._candidate(call)
            if callee and "always_inline" in callee.attributes and not self._obstacle(call, callee):
                chosen.append(call)
        return self._splice(function, analyses, chosen)

    def inline_calls(self, function: Function, analyses: Analyses) -> bool:
        """Inline the calls that pay. A second round has news only if the first did something."""
        if function is self._settled:
            return False
        changed = self._splice(function, analyses, self._choose(function, analyses))
        self._settled = None if changed else function
        return changed

    def _choose(self, function: Function, analyses: Analyses) -> list[Value]:
        caller = _Summary(function)
        sites = [(call, callee) for call in caller.calls if (callee := self._candidate(call))]
        if not sites:
            return []
        self._allowance.setdefault(function, caller.size + _CALLER_ALLOWANCE[self._level])
        loops = analyses.loops()
        cold = cold_blocks(analyses.order())

        # The allowance goes to the deepest loops first, and there to the smallest callees.
        ranked = []
        for index, (call, callee) in enumerate(sites):
            assert call.block is not None
            is_cold = call.block in cold or "cold" in function.attributes
            heat = -1 if is_cold else loops.depth(call.block)
            ranked.append((-heat, self._summary(callee).size, index))
        chosen = set()
        pool = SlotPool()
        for negated_heat, _, index in sorted(ranked):
            call, callee = sites[index]
            reason = self._obstacle(call, callee)
            reason = reason or self._charge(function, caller, pool, call, -negated_heat)
            if not reason:
                chosen.add(call)
            elif (call.location, callee) not in self._reported:
                self._reported.add((call.location, callee))
                message = f"did not inline {callee.name}, which {reason}"
                analyses.context.diagnostics.missed("inline", message, call.location)
        return [call for call in caller.calls if call in chosen and analyses.allows(call)]

    def _candidate(self, call: Value) -> Function | None:
        callee = direct_callee(call)
        return callee if callee in self._summaries else None

    def _summary(self, callee: Function) -> _Summary:
        summary = self._summaries[callee]
        if summary is None:
            summary = self._summaries[callee] = _Summary(callee)
        return summary

    def _obstacle(self, call: Value, callee: Function) -> str:
        """Say what makes it wrong to inline this call, whatever the gain."""
        if "noinline" in callee.attributes or "returns_twice" in callee.attributes:
            return "is marked noinline"
        if callee.is_replaceable(self._pic) and "always_inline" not in callee.attributes:
            return "may be replaced when the program is linked"
        assert call.block is not None
        if callee.features != call.block.function.features:
            ours = self._target.with_features(call.block.function.features)
            theirs = self._target.with_features(callee.features)
            if not theirs.features <= ours.features:
                return "may use instructions that its caller may not"
            if not all(ours.calls_like(theirs, c.aux) for c in self._summary(callee).calls):
                return "passes vectors in another way than its caller"
        obstacle = self._summary(callee).obstacle
        if not obstacle and call.aux != callee.signature:
            return "is called with another signature"
        return obstacle

    def _charge(
        self, function: Function, caller: _Summary, pool: SlotPool, call: Value, heat: int
    ) -> str:
        """Charge a call to the caller, or say why it does not pay. `heat` is -1 or a loop depth."""
        callee = direct_callee(call)
        assert callee is not None
        body = self._summary(callee)
        copied = [param.size for param in call.aux.params if isinstance(param, Aggregate)]
        frame = body.frame + sum([size for size in copied if size > _IN_REGISTERS])
        frame -= pool.saving(body.large_slots)
        if body.allocates or (frame and not self._frame_fits(function, caller, frame, heat)):
            return "needs too much stack"
        growth = body.size + _LOOP * self._loop_counts[callee] - _size_of_call(call)
        if growth > 0:
            is_disposable = callee.linkage == INTERNAL and not callee.keep and not body.calls_itself
            is_disposable = is_disposable and not self._will_be_copied(function, caller)
            uses = max(self._graph.use_count(callee), 1)
            # A copy loses `restrict`, which is worth more to a large loop than the call costs.
            needs_restrict = callee.restricted and self._loop_counts[callee]
            is_last = is_disposable and uses == 1 and not needs_restrict
            limit = self._limit(call, callee, heat)
            if is_last:
                limit = _LARGEST_MOVED if heat >= 0 else _GROWTH_WITH_HINT[self._level]
            elif is_disposable and limit and not needs_restrict:
                limit += body.size // uses  # This call's share of the original, which may go.
            if growth > limit:
                return "is rarely called here" if heat < 0 else "is too large"
            copies = self._copies.get(callee, 0) + 1
            if copies > _MOST_COPIES:
                return "is made of too many levels of inlined calls"
            # Moving a function takes no space, but it does take time.
            charge = growth // 4 if is_last else growth * (growth > _TRIFLE)
            if charge > self._allowance[function]:
                return "would make its caller too large"
            self._allowance[function] -= charge
            self._copies[function] = max(self._copies.get(function, 0), copies)
        caller.frame += frame
        pool.reserve(body.large_slots)
        return ""

    def _will_be_copied(self, function: Function, summary: _Summary) -> bool:
        """Is it likely to be inlined several times? What moves into it then does take space."""
        if self._graph.use_count(function) < 2 or function in self._graph.recursive:
            return False
        if "always_inline" in function.attributes:
            return True
        limits = _GROWTH_WITH_HINT if "inline" in function.attributes else _GROWTH
        is_small = summary.size <= limits[self._level] + _GROWTH[self._level]
        return is_small and function.linkage == INTERNAL

    def _frame_fits(self, function: Function, caller: _Summary, frame: int, heat: int) -> bool:
        if function in self._graph.recursive:
            return frame <= _FRAME_IN_RECURSION and caller.frame <= _FRAME_ALLOWANCE
        return frame <= _FRAME_IN_RECURSION or (
            heat >= 0 and caller.frame + frame <= max(_FRAME_ALLOWANCE, caller.frame * 5 // 4)
        )

    def _limit(self, call: Value, callee: Function, heat: int) -> int:
        """Return how much the code may grow for this call."""
        if heat < 0 or self._for_size or callee.attributes & {"cold", "noreturn"}:
            return 0
        limit = (_GROWTH_WITH_HINT if "inline" in callee.attributes else _GROWTH)[self._level]
        gain = 0
        for param, arg in zip(callee.entry.params, call.args[1:], strict=True):
            if arg.id < 0 or arg.op is ops.SLOT:
                gain += _gain_from_knowing(param, arg)
        unit = _GROWTH[self._level]
        # Once a leaf is inlined, no call is left to keep values out of the scratch registers.
        # Its own loop would compete for them, though.
        is_leaf = not self._summary(callee).calls and not self._loop_counts[callee]
        if heat:
            limit += 3 * unit if is_leaf else unit
        elif is_leaf:
            limit += unit // 2
        return limit + min(gain, 4 * unit)

    def _splice(self, function: Function, analyses: Analyses, calls: list[Value]) -> bool:
        if not calls:
            return False
        diagnostics = analyses.context.diagnostics
        callees = []
        copies = []
        for call in reversed(calls):
            callee = direct_callee(call)
            assert callee is not None
            message = f"inlined {callee.name} into {function.name}"
            diagnostics.optimized("inline", message, call.location)
            copies.append((self._summary(callee).large_slots, splice_call(call, callee)))
            callees.append(callee)
            if analyses.module.source is not None and call.location is not None:
                from saphir.ir.inlined import mark_inlined

                mark_inlined(copies[-1][1], callee, call.location)
        diagnostics.count("inline", "calls inlined", len(calls))
        diagnostics.count("inline", "slots shared", share_slots(copies))
        analyses.invalidate()
        remove_unreachable_blocks(function, analyses)
        self._graph.refresh(function)
        for callee in callees:
            if callee.linkage == INTERNAL and not self._graph.use_count(callee):
                self._graph.forget(callee)
        return True


def _gain_from_knowing(param: Value, arg: Value) -> int:
    """Estimate what folds away in a callee once an argument is a constant, a symbol or a slot."""
    gain = 0
    for user in param.uses:
        if not isinstance(user, Value):
            continue
        op = user.op
        if op is ops.CALL:
            gain += 60 if user.args[0] is param else 0
        elif arg.op is ops.SLOT:  # If its address goes nowhere else, it will live in registers.
            gain += 2
        elif arg.op is ops.CONST:
            if op is ops.SWITCH:
                gain += 4 * len(user.aux)
            elif op.can_trap and op.is_pure and user.args[1] is param:  # A division by it.
                gain += 20
            elif op.is_pure and all(other is param or other.id < 0 for other in user.args):
                gain += 8 if op.shape == "int_compare" else 1
        if gain > 200:
            break
    return gain
