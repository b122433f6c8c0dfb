"""Symbolic execution of a function, with all paths at once and each loop unrolled to a bound."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeAlias

from saphir.analysis.order import reverse_postorder
from saphir.ir import ops
from saphir.ir.graph import Block, Edge, Value
from saphir.ir.module import Function, direct_callee, is_convergent
from saphir.ir.types import I64, PTR, VOID, Aggregate, Type
from saphir.validate.algebra import add, definedness, equal, operation, split
from saphir.validate.effects import (
    allocates,
    function_name,
    is_event,
    is_memmove,
    is_pure_call,
    results_of,
    sees_memory,
    shape_of,
)
from saphir.validate.memory import to_bits
from saphir.validate.regions import ERA, NOW, SHARED, Regions
from saphir.validate.state import Lanes, State, join
from saphir.validate.terms import (
    FALSE,
    TRUE,
    Term,
    Undecided,
    cases,
    constant,
    select,
    spend,
    unknown,
)
from saphir.validate.trace import (
    MOST_EVENTS,
    Event,
    Promise,
    Trace,
    answer_name,
    argument_name,
    probe,
)
from saphir.validate.vectors import across_lanes

# Iterations that depend on no input do not count towards the bound, up to this many.
_FREE_ITERATIONS = 130

# Blocks in the order of execution. A list among them is a loop, whose header comes first.
_Schedule: TypeAlias = "list[Block | _Schedule]"


@dataclass
class Plan:
    """How to execute one of the two functions."""

    function: Function
    bound: int
    is_pic: bool
    shared: set[Term]  # The local objects that are taken to escape.
    kept_slots: set[int]  # The ids of those that both functions have.
    names: dict[str, str] = field(default_factory=dict)  # Slots that stand for the other's.
    bodies: dict[Value, Function] = field(default_factory=dict)  # The calls to step into.
    depth: int = 1  # How deep those may nest.
    claims: set[str] = field(default_factory=set)  # Attributes to check.
    pinned: dict[int, int] = field(default_factory=dict)  # Values for arguments, by index.
    care: Term = TRUE  # Other executions need not be followed.
    is_idle: Callable[[Block, Term], bool] = lambda header, guard: False  # Nor these trips.

    def slot_name(self, path: tuple[int, ...], id: int) -> str:
        """`path` has the ids of the calls that led to the slot's function."""
        name = "slot " + ".".join(map(str, (*path, id)))
        return self.names.get(name, name)


def execute(plan: Plan) -> Trace:
    return _Executor(plan).run()


def schedule(blocks: list[Block]) -> _Schedule:
    """Nest the strongly connected components of blocks in reverse postorder (Bourdoncle, 1993)."""
    left = set(blocks)
    steps: _Schedule = []
    for head in blocks:
        if head in left:
            cycle = set()
            work = [head]
            while work:
                for edge in work.pop().preds:
                    if edge.source in left and edge.source not in cycle:
                        cycle.add(edge.source)
                        work.append(edge.source)
            left -= cycle | {head}
            body = (
                [block for block in blocks if block in cycle and block is not head] if cycle else []
            )
            steps.append([head, *schedule(body)] if cycle else head)
    return steps


class _Activation:
    """A call in progress."""

    def __init__(self, function: Function, path: tuple[int, ...]) -> None:
        self.function, self.path = function, path
        self.arrivals: dict[Block, list[State]] = {}
        self.returns: list[State] = []


class _Executor:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._trace = Trace()
        self._regions = Regions(self._trace, plan.shared, plan.is_pic)
        self._call = _Activation(plan.function, ())
        self._foregone = 0  # Counts the branches that were computed, but depended on no input.
        self._plain: set[Term] = set()  # The answers to events that allocate nothing.
        self._result: Term | None = None  # Where an aggregate is returned.

    def run(self) -> Trace:
        function, regions = self._plan.function, self._regions
        state = regions.start()
        for param, shape in zip(function.entry.params, _shapes(function), strict=True):
            names = [argument_name(param.aux, param.type, n) for n in range(param.type.lanes)]
            state.entries[param] = tuple([unknown(name, param.type.element) for name in names])
            if param.aux in self._plan.pinned:
                state[param] = constant(param.type, self._plan.pinned[param.aux])
            elif isinstance(shape, Aggregate):
                regions.allocate(state, state[param], shape.size, shape.align, is_zeroed=False)
            elif param.type.is_pointer:
                self._trace.params.add(state[param])
                if param.aux in function.restricted:
                    self._trace.restricted.add(state[param])
                    regions.restrict(state, state[param])
        if function.signature.returned is not None:
            self._result = state[function.entry.params[0]]
        self._run_body(state)
        # On another path, another event may have an allocation's epoch, and so its term.
        for root in sorted(self._trace.allocations & self._plain):
            self._trace.allocations.remove(root)
            self._trace.is_loose = True
            regions.escape(root)
        if "pure" in self._plan.claims or "const" in self._plan.claims:
            self._check_purity()
        return self._trace

    def _check_purity(self) -> None:
        trace = self._trace
        breaches = [(e.guard, e.epoch) for e in trace.events if e.shape[0] is not ops.RETURN]
        for touch in trace.touches:
            is_seen = touch.writes or "const" in self._plan.claims
            if is_seen and not self._regions.is_own(touch.root):
                breaches.append((touch.guard, touch.epoch))
        trace.promises += [Promise(guard, epoch, FALSE) for guard, epoch in breaches]

    # Control.

    def _run_body(self, state: State) -> None:
        call = self._call
        call.arrivals[call.function.entry] = [state]
        self._run_steps(schedule(reverse_postorder(call.function)))
        for states in call.arrivals.values():
            self._cut(states)

    def _cut(self, states: list[State]) -> None:
        for state in states:
            self._trace.cut |= state.guard

    def _run_steps(self, steps: _Schedule) -> None:
        for step in steps:
            if isinstance(step, list):
                self._run_loop(step)
            elif step in self._call.arrivals:
                self._run_block(step, join(self._call.arrivals.pop(step)))

    def _run_loop(self, loop: _Schedule) -> None:
        header, arrivals, entered = loop[0], self._call.arrivals, self._trace.entered
        assert isinstance(header, Block)
        rounds = free = 0
        last = self._guard_at(header)
        entered[header] = entered.get(header, FALSE) | last
        while True:
            if self._plan.is_idle(header, last):
                arrivals.pop(header, None)
            foregone = self._foregone
            self._run_steps(loop)
            guard = self._guard_at(header)
            if guard is FALSE:
                return
            if guard is last and free < _FREE_ITERATIONS and self._foregone > foregone:
                free += 1
            elif (rounds := rounds + 1) > self._plan.bound:
                return self._cut(arrivals.pop(header))
            last = guard

    def _guard_at(self, block: Block) -> Term:
        guard = FALSE
        for state in self._call.arrivals.get(block, ()):
            guard |= state.guard
        return guard

    def _run_block(self, block: Block, state: State) -> None:
        *body, last = block.instructions()
        spend(len(body) + len(state.entries) // 32)
        for value in body:
            args = [self._operand(state, arg) for arg in value.args]
            if value.op.is_pure:
                state.entries[value] = self._compute(state, value, args)
            else:
                self._act(state, value, args)
                if state.guard is FALSE:
                    return
        args = [self._operand(state, arg) for arg in last.args]
        if last.op is ops.RETURN:
            self._return(state, last, args)
        elif last.op is ops.TRAP:
            self._event(state, last, args)
            self._trace.ends |= state.guard
        elif last.op is ops.UNREACHABLE and body and self._may_not_return(body[-1]):
            self._stop(state)
        else:
            edges, otherwise = self._edges(block, args)
            self._regions.promise(state, FALSE, otherwise)
            for condition, edge in edges:
                self._follow(state, condition, edge)

    def _edges(self, block: Block, args: list[Lanes]) -> tuple[list[tuple[Term, Edge]], Term]:
        """Return the condition for each edge, and that for none."""
        op, edges = block.terminator.op, block.succs
        if op is ops.JUMP:
            return [(TRUE, edges[0])], FALSE
        if op is ops.UNREACHABLE:
            return [], TRUE
        value = args[0][0]
        self._foregone += value.kind == "const" and block.terminator.args[0].id >= 0
        if op is ops.BRANCH:
            return [(value, edges[0]), (~value, edges[1])], FALSE
        if op is ops.SWITCH:
            numbered = sorted(zip(block.terminator.aux, edges[1:], strict=True), key=lambda c: c[0])
            tests = [(constant(value.type, number), edge) for number, edge in numbered]
        else:
            tests = [(self._regions.symbol(e.target.label), e) for e in edges if e.target.label]
        found, otherwise = [], TRUE
        for key, edge in tests:
            matches = equal(value, key)
            found.append((otherwise & matches, edge))
            otherwise &= ~matches
        return ([*found, (otherwise, edges[0])], FALSE) if op is ops.SWITCH else (found, otherwise)

    def _follow(self, state: State, condition: Term, edge: Edge) -> None:
        guard = state.guard & condition
        is_back = edge.target in self._trace.entered
        if guard is not FALSE and not (is_back and guard & self._plan.care is FALSE):
            arrival = state.fork(guard)
            for param, arg in zip(edge.target.params, edge.args, strict=True):
                arrival.entries[param] = self._operand(state, arg)
            self._call.arrivals.setdefault(edge.target, []).append(arrival)

    def _may_not_return(self, value: Value) -> bool:
        if value.op is ops.CALL:
            return not (value in self._plan.bodies or is_pure_call(value) or is_memmove(value))
        return value.op is ops.ASM and is_event(value)

    def _stop(self, state: State) -> None:
        """The last event is not meant to return."""
        self._trace.ends |= state.guard
        self._trace.dead_ends.append(Promise(state.guard, state[NOW], FALSE))
        state.guard = FALSE

    def _return(self, state: State, value: Value, args: list[Lanes]) -> None:
        if "noreturn" in self._call.function.attributes:
            self._regions.promise(state, FALSE)
        elif self._call.path:
            for index, lanes in enumerate(args):
                state.entries["result", index] = lanes
            self._call.returns.append(state)
        else:
            if self._result is not None:
                byte = operation(ops.PTRADD, PTR, self._result, probe())
                args = [(self._regions.peek(state, byte),)]
            self._event(state, value, args)
            self._trace.ends |= state.guard

    # Instructions.

    def _operand(self, state: State, value: Value) -> Lanes:
        if value.id >= 0:
            return state.lanes(value)
        if value.op is ops.SYMBOL:
            return (self._regions.symbol(value.aux),)
        patterns = value.aux if value.type.is_vector else (value.aux,)
        return tuple([constant(value.type.element, pattern) for pattern in patterns])

    def _compute(self, state: State, value: Value, args: list[Lanes]) -> Lanes:
        op, type = value.op, value.type.element
        if value.flags & (ops.LICENCES | ops.INDEPENDENT) or (op is ops.REDUCE and type.is_float):
            self._trace.is_loose = True
        if value.type.is_vector or value.args[0].type.is_vector:
            result = across_lanes(value, args)
            if result is not None:
                return result
            args = [arg * (value.type.lanes // len(arg)) for arg in args]
        flags = [flag for flag in (ops.NSW, ops.NUW, ops.IN_RANGE) if value.flags & flag]
        lanes = []
        for row in zip(*args, strict=True):
            for flag in flags + [0] * op.can_trap:
                self._regions.promise(state, definedness(op, type, row, flag))
            if op is ops.PTRTOINT:
                self._regions.escape(row[0])
                self._trace.numbered.update([split(case)[0] for _, case in cases(row[0])])
            lanes.append(operation(op, type, *row))
        return tuple(lanes)

    def _act(self, state: State, value: Value, args: list[Lanes]) -> None:
        op, regions = value.op, self._regions
        if op is ops.SLOT:
            is_kept = not self._call.path and value.id in self._plan.kept_slots
            size, align = value.aux
            state[value] = self._slot(state, value.id, size, align, not is_kept)
        elif op is ops.MEMCPY:
            regions.copy(state, args[0][0], args[1][0], args[2][0], may_overlap=False)
        elif op is ops.MEMSET:
            regions.fill(state, args[0][0], args[1][0], args[2][0])
        elif op in ops.ACCESSES:
            self._access(state, value, args)
        elif op is ops.CALL:
            self._make_call(state, value, args)
        elif is_event(value):
            self._trace.is_loose |= op is ops.STACK_SAVE  # Inlining adds these.
            self._event(state, value, args)
        elif op is not ops.PREFETCH:
            self._apply(state, value, args)

    def _slot(self, state: State, id: int, size: int, align: int, is_zeroed: bool) -> Term:
        root = unknown(self._plan.slot_name(self._call.path, id), PTR)
        self._regions.allocate(state, root, size, align, is_zeroed)
        return root

    def _access(self, state: State, value: Value, args: list[Lanes]) -> None:
        op, regions, base = value.op, self._regions, args[0][0]
        if op is ops.PAGE_LOAD:
            raise Undecided("page_load is not modelled")
        is_store = value.type is VOID
        type = value.args[-1].type if is_store else value.type
        lane = type.element
        offsets = [constant(I64, n * lane.size) for n in range(type.lanes)]
        if op is ops.GATHER or op is ops.SCATTER:
            indices = [i if i.type is I64 else operation(ops.SEXT, I64, i) for i in args[2]]
            offsets = [operation(ops.MUL, I64, index, args[3][0]) for index in indices]
        mask = args[1] if op.shape not in ("load", "store") else (TRUE,) * type.lanes
        places = [operation(ops.PTRADD, base.type, base, offset) for offset in offsets]
        if is_store:
            for place, is_on, term in zip(places, mask, args[-1], strict=True):
                regions.store(state, place, term, value.aux, is_on)
        else:
            zero = constant(lane, 0)
            state.entries[value] = tuple(
                [
                    select(is_on, regions.load(state, place, lane, value.aux, is_on), zero)
                    for place, is_on in zip(places, mask, strict=True)
                ]
            )
        if op is ops.VOLATILE_LOAD:
            self._event(state, value, [*args, state.lanes(value)])
        elif op is ops.VOLATILE_STORE:
            self._event(state, value, args)

    # Calls and other events.

    def _make_call(self, state: State, call: Value, args: list[Lanes]) -> None:
        callee = direct_callee(call)
        promises = set() if callee is None else callee.attributes
        self._trace.is_loose |= bool(call.flags)
        if "returns_twice" in promises:
            raise Undecided("setjmp is not modelled")
        if call in self._plan.bodies:
            self._step_into(state, call, args[1:])
        elif is_memmove(call):
            self._regions.copy(state, args[1][0], args[2][0], args[3][0], may_overlap=True)
            state.entries[call] = args[1]
        elif is_pure_call(call):
            reads = "const" not in promises or Aggregate in map(type, call.aux.params)
            if reads and "const" in self._plan.claims:
                self._regions.promise(state, FALSE)
            self._apply(state, call, args[1:] + [state.lanes(SHARED)] * reads)
        else:
            self._event(state, call, args)
            if allocates(call):
                self._trace.allocations.add(state[call])
                self._regions.restrict(state, state[call])
            if "noreturn" in promises:
                self._stop(state)

    def _apply(self, state: State, value: Value, args: list[Lanes]) -> None:
        """An instruction that we know nothing of, except that it is a function of these."""
        operands = self._pass_on(args)
        if value.op is ops.CALL:
            name = function_name(value, -1, VOID, 0)
            self._regions.promise(state, unknown(name, TRUE.type, operands))
        self._answer(state, value, operands, lambda *lane: function_name(value, *lane))

    def _event(self, state: State, value: Value, args: list[Lanes]) -> None:
        epoch, memory = state[NOW], state[SHARED] if sees_memory(value) else None
        event = Event(state.guard, epoch, shape_of(value), self._pass_on(args), state[ERA], memory)
        self._trace.events.append(event)
        if len(self._trace.events) >= MOST_EVENTS:
            raise Undecided("too large")
        self._answer(state, value, (epoch,), answer_name)
        if not allocates(value):
            self._plain.update([t for r in results_of(value) for t in state.lanes(r)])
        state[NOW] = add(epoch, 1)
        if memory is not None:
            self._regions.forget(state)
            if value.op is not ops.CALL or is_convergent(value):
                self._regions.synchronize(state)

    def _pass_on(self, args: list[Lanes]) -> tuple[Term, ...]:
        terms = [term for lanes in args for term in lanes]
        for term in terms:
            self._regions.escape(term)
        return tuple([to_bits(term) for term in terms])

    def _answer(
        self,
        state: State,
        value: Value,
        operands: tuple[Term, ...],
        name: Callable[[int, Type, int], str],
    ) -> None:
        for index, result in enumerate(results_of(value)):
            type = result.type
            names = [name(index, type, lane) for lane in range(type.lanes)]
            state.entries[result] = tuple([unknown(n, type.element, operands) for n in names])

    def _step_into(self, state: State, call: Value, args: list[Lanes]) -> None:
        caller, callee = self._call, self._plan.bodies[call]
        if len(caller.path) >= self._plan.depth:
            self._cut([state])
            state.guard = FALSE
            return
        own = {key: entry for key, entry in state.entries.items() if isinstance(key, Value)}
        inner = State(state.guard, {k: e for k, e in state.entries.items() if k not in own})
        self._call = _Activation(callee, (*caller.path, call.id))
        has_result = callee.signature.returned is not None
        for param, shape, lanes in zip(callee.entry.params, _shapes(callee), args, strict=True):
            inner.entries[param] = lanes
            if isinstance(shape, Aggregate) and param.aux >= has_result:
                inner[param] = self._slot(inner, param.id, shape.size, shape.align, True)
                self._regions.copy(inner, inner[param], lanes[0], constant(I64, shape.size), True)
        self._run_body(inner)
        returns, self._call = self._call.returns, caller
        after = join(returns) if returns else State(FALSE, {})
        state.guard = after.guard
        state.entries = {k: e for k, e in after.entries.items() if not isinstance(k, Value)} | own
        for index, result in enumerate(results_of(call)):
            if returns:
                state.entries[result] = state.entries.pop(("result", index))


def _shapes(function: Function) -> list[Type | Aggregate]:
    returned = function.signature.returned
    return [*([] if returned is None else [returned]), *function.signature.params]
