"""Takes a `prange` loop over from the interpreter, and translates one iteration of it."""

from __future__ import annotations

from saphir.frontend.python import interpreter, iterators
from saphir.frontend.python.bytecode import ITERATOR_SLOTS
from saphir.frontend.python.emitter import ONE, ZERO
from saphir.frontend.python.flow import Loop, Span
from saphir.frontend.python.instructions import HANDLERS, go_to
from saphir.frontend.python.joins import Path
from saphir.frontend.python.machine import NULL_SLOT, Cell, DeadEnd, Frame, Machine
from saphir.frontend.python.parallel import races, region
from saphir.frontend.python.parallel.body import Body
from saphir.frontend.python.parallel.carried import Variable
from saphir.frontend.python.values import UNSET, Val, integer, known, make_tuple, word
from saphir.ir import ops
from saphir.ir.graph import Block, Value
from saphir.support.diagnostics import CompileError

_MOST_ITERATIONS = 1 << 62  # So that a thread can step past the end.


class InOrder(Exception):
    """Only one order of the iterations is sure to give CPython's result."""


def run(m: Machine, frame: Frame, loop: Loop, slots: list[Val]) -> bool:
    """Translate a loop that `prange` has marked, unless it is to run in order after all."""
    header, (before, bounds) = loop.header, frame.pranges[loop.header]
    frame.span, frame.instruction = header, header.instructions[0]
    is_the_range = slots[-ITERATOR_SLOTS].parts[1:4] == bounds.parts
    # A handler would see what later iterations did.
    if not is_the_range or (m.handling_frame() is not None and not m.outer_settings.device):
        return False
    nest = Nest(m, frame, loop, before, slots)
    if m.outer_settings.device:
        from saphir.frontend.python.parallel.grid import run_nest
    else:
        from saphir.frontend.python.parallel.threads import run_nest

    start = make_tuple([variable.before for variable in nest.variables])
    entry, mark, block = Path(m, []), m.function.block_count, m.function.new_block()
    m.jump(block)
    m.block = block
    has_any = m.test(ops.NE, nest.add_axis(bounds), ZERO)
    try:
        totals = m.choose(has_any, lambda: run_nest(m, nest), lambda: start)
    except InOrder:
        m.discard_since(mark)
        entry.block.remove_terminator()
        entry.resume(m)
        nest.forget_guesses()
        return False
    frame.span, frame.instruction = header, header.instructions[0]
    frame.locals = slots[: len(frame.locals)]
    for variable, total in zip(nest.variables, totals.items(), strict=True):
        nest.assign(variable, variable.after(total))
    kept = [NULL_SLOT] * (ITERATOR_SLOTS + 1) * header.instructions[0].arg
    frame.stack = slots[len(frame.locals) : -ITERATOR_SLOTS] + kept
    go_to(m, frame, header.target)
    return True


class Nest:
    """A `prange` loop, and those inside it that share its threads. `counts` has one for each."""

    def __init__(
        self, m: Machine, frame: Frame, loop: Loop, before: Span, slots: list[Val]
    ) -> None:
        self.m, self.frame, self.location = m, frame, m.location
        self.counts: list[Value] = []
        self._ranges: list[Val] = []
        self._headers: list[Span] = []
        self._items: list[Span | Loop] = []
        self._enter(loop, before)
        self._slots = slots
        self.forget_guesses()
        self._latest: tuple[Block, Block, list[Value]] | None = None
        assert loop.header.target is not None
        names, live, live_after = frame.flow.names, loop.header.live, loop.header.target.live
        self.variables = [
            Variable(n, names[n], slots[n], bool(live_after >> n & 1))
            for n in region.assigned(self._items, ("store", "delete"))
            if live >> n & 1 and not isinstance(known(slots[n]), Cell)
        ]
        for n in region.assigned(self._items, ("store_cell", "delete_cell")):
            cell = known(slots[n])
            if isinstance(cell, Cell) and cell in m.cells:
                self.variables.append(Variable(cell, cell.name, m.cells[cell], True))

    def forget_guesses(self) -> None:
        """Earlier guesses about the inner loops name the variables of another round."""
        for span in region.spans_of(self._items):
            self.frame.guesses.pop(span, None)

    def _enter(self, loop: Loop, before: Span) -> None:
        items = self.frame.flow.iteration(loop.header)
        step = region.way_out(loop, items, before)
        if step is not None:
            raise CompileError(
                "a prange loop cannot be left early, since its iterations have no order; use range",
                self.m.unit.location(self.frame.flow.code, step.line, step.column),
            )
        self._headers.append(loop.header)
        self._items = items

    def add_axis(self, bounds: Val) -> Value:
        m = self.m
        count = iterators.range_length(m, *bounds.parts)
        start, stop, step = bounds.parts
        if start is ZERO and step is ONE:
            count = m.op(ops.SMAX, stop, ZERO)
        is_small = m.test(ops.ULT, count, word(_MOST_ITERATIONS))
        m.check(is_small, OverflowError, "a prange loop has too many iterations")
        self._ranges.append(bounds)
        self.counts.append(m.bounded(count, 0, _MOST_ITERATIONS))
        return self.counts[-1]

    def collapse(self) -> bool:
        """Take in the next loop, if it is a `prange` that is all of the body of the last."""
        m, frame, header = self.m, self.frame, self._headers[-1]
        inner, first = region.only_loop(header, self._items), header.following
        if inner is None or first is None:
            return False
        start, mark = Path(m, []), m.function.block_count
        effects = m.written, len(m.unit.translation.hosts)
        m.written, block = set(), m.function.new_block()
        m.jump(block)
        m.block = block
        frame.pranges.pop(inner.header, None)
        count = len(frame.locals)
        frame.locals, frame.stack = self._slots[:count], self._slots[count:]
        try:
            interpreter.step_through(m, frame, first, 1)
            is_pure = not m.written and len(m.unit.translation.hosts) == effects[1]
        except (CompileError, DeadEnd):  # It is met again inside.
            is_pure = False
        m.written, m.location = effects[0], self.location
        frame.span, frame.instruction = self._headers[0], self._headers[0].instructions[0]
        if not is_pure or inner.header not in frame.pranges:
            m.discard_since(mark)
            start.block.remove_terminator()
            start.resume(m)
            return False
        self._enter(inner, first)
        self._slots = frame.locals + frame.stack
        self.add_axis(frame.pranges[inner.header][1])
        return True

    def assign(self, variable: Variable, val: Val) -> None:
        if isinstance(variable.key, Cell):
            self.m.cells[variable.key] = val
        else:
            self.frame.locals[variable.key] = val

    def first_state(self, partials: list[Val]) -> Val:
        """Return what a thread carries: each variable's partial result, and its last value."""
        return make_tuple([make_tuple([partial, UNSET]) for partial in partials])

    def iterate(self, counters: list[Value], state: Val) -> Val:
        """Translate the iteration with these numbers, counted from 0."""
        m, frame, header = self.m, self.frame, self._headers[-1]
        first, cells, pinned = m.block, m.cells.copy(), set(m.held)
        count = len(frame.locals)
        frame.locals, frame.stack = self._slots[:count], self._slots[count:]
        pairs = [pair.items() for pair in state.items()]
        for variable, (partial, _) in zip(self.variables, pairs, strict=True):
            self.assign(variable, variable.enter(partial))
        for own, bounds, counter in zip(self._headers, self._ranges, counters, strict=True):
            frame.stack.append(_index(m, bounds, counter))
            if own is not header and own.following is not None:
                store = own.following.instructions[0]
                HANDLERS[store.name](m, frame, store.arg)
        waiting, frame.waiting = frame.waiting, {}
        self._latest = None
        try:
            assert header.following is not None
            go_to(m, frame, header.following)
            for item in self._items:
                interpreter.run_item(m, frame, item)
            paths = frame.waiting.pop(header, [])
        finally:
            frame.waiting, m.location = waiting, self.location
            frame.span, frame.instruction = self._headers[0], self._headers[0].instructions[0]
        slots = m.rejoin(paths, pinned)
        for name, old, new in zip(frame.flow.names, self._slots, slots, strict=False):
            if old.type.single_use and new.type != old.type and new is not UNSET:
                raise Variable(0, name, old, True).refusal(m, "make the iterator inside the loop")
        results = []
        for variable, (partial, last) in zip(self.variables, pairs, strict=True):
            key = variable.key
            val = m.cells.pop(key) if isinstance(key, Cell) else slots[key]
            results.append(make_tuple(variable.leave(m, val, partial, last)))
        for cell, val in m.cells.items():
            if cell in cells and (val.type, val.parts) != (cells[cell].type, cells[cell].parts):
                raise Variable(cell, cell.name, val, True).refusal(
                    m, "update it in the loop itself"
                )
        m.cells = cells
        m.sweep([], pinned)
        self._latest = first, m.block, counters
        return make_tuple(results)

    def check(self, body: Body, private: list[Value]) -> None:
        """Refuse the races that can be proved. What the `private` values lead to is not shared."""
        body.check_containers()
        if self._latest is not None:
            first, last, counters = self._latest
            for counter, count in zip(counters, self.counts, strict=True):
                iteration = races.Iteration(first, last, [counter, *private])
                races.check(iteration, counter, self.m.bounds(count), body.accesses)


def _index(m: Machine, bounds: Val, counter: Value) -> Val:
    start, stop, step = bounds.parts
    index = iterators.range_item(m, start, stop, step, counter, ops.NSW * (step is ONE))
    if m.bounds(step)[0] > 0 and m.bounds(start)[0] >= 0:
        m.assume(m.test(ops.ULT, index, stop))
    return integer(index)
