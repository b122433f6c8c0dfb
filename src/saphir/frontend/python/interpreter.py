"""Runs bytecode over values that stand for IR, each block once per guess about its loops."""

from __future__ import annotations

from saphir.frontend.python.bytecode import ENDS, ITERATOR_SLOTS, JUMPS
from saphir.frontend.python.flow import Loop, Span
from saphir.frontend.python.instructions import HANDLERS, go_to
from saphir.frontend.python.iterators import cursors
from saphir.frontend.python.joins import Guess, LoopHead, Path
from saphir.frontend.python.machine import Cell, DeadEnd, Frame, Machine
from saphir.frontend.python.types import UNBOUND, Number, Record, Static, Type, Union
from saphir.frontend.python.values import Val, known
from saphir.support.diagnostics import CompileError

_DEEPEST = 100


def run(m: Machine, frame: Frame, entry: Span) -> None:
    """Translate from `entry` on, and leave the ways out in `frame.returns` and `frame.yields`."""
    if len(m.frames) > _DEEPEST:
        raise m.error("calls are nested too deeply; a function that calls itself must be a global")
    location = m.location
    frame.waiting[entry] = [Path(m, frame.slots(entry, frame.stack))]
    m.frames.append(frame)
    try:
        for item in frame.flow.order(entry):
            run_item(m, frame, item)
    finally:
        m.frames.pop()
        m.location = location


def step_through(m: Machine, frame: Frame, span: Span, skipped: int = 0) -> None:
    frame.span = span
    code, in_library = frame.flow.code, frame.in_library
    for instruction in span.instructions[skipped:]:
        frame.instruction = instruction
        if not in_library:
            m.location = m.unit.location(code, instruction.line, instruction.column)
        if m.team is None:
            HANDLERS[instruction.name](m, frame, instruction.arg)
        else:
            m.team.execute(frame, instruction)


def run_item(m: Machine, frame: Frame, item: Span | Loop) -> None:
    span = item if isinstance(item, Span) else item.header
    first = span.instructions[0]
    if not frame.in_library and span in frame.waiting:
        m.location = m.unit.location(frame.flow.code, first.line, first.column)
    try:
        slots = m.rejoin(frame.waiting.pop(span, []), frame.pinned)
        if isinstance(item, Loop):
            _run_loop(m, frame, item, slots)
            return
        count = len(frame.locals)
        frame.locals, frame.stack = slots[:count], slots[count:]
        step_through(m, frame, span)
        last = span.instructions[-1].name
        if last not in ENDS and last not in JUMPS:
            go_to(m, frame, span.following)
    except DeadEnd:
        pass


def _run_loop(m: Machine, frame: Frame, loop: Loop, slots: list[Val]) -> None:
    header = loop.header
    if header in frame.pranges and m.team is None:
        from saphir.frontend.python.parallel import loops

        if loops.run(m, frame, loop, slots):
            return
    # An enclosing loop's next round starts from what this one has learned.
    known_before = frame.guesses.get(header)
    if known_before is None or any(_is_stale(m, guess.type) for guess in known_before.values()):
        frame.guesses[header] = _first_guesses(m, loop, slots)
    head = LoopHead(m, slots, frame.guesses[header], frame.pinned)
    while True:
        slots = head.open()
        frame.waiting[header] = [Path(m, slots)]
        errors = []
        for item in loop.body:
            try:
                run_item(m, frame, item)
            except CompileError as error:  # It may be about a type that is yet to widen.
                errors.append(error)
        back_edges = [path for path in frame.waiting.pop(header, []) if not path.block.removed]
        if head.close(back_edges):
            if errors:
                raise errors[0]
            return


def _is_stale(m: Machine, type: Type) -> bool:
    """Does it name a cell of an earlier round? Each round makes its closures anew."""
    if isinstance(type, Static):
        cell = type.value
        return isinstance(cell, Cell) and cell.holder is None and cell not in m.cells
    if isinstance(type, Union):
        return any(_is_stale(m, member) for member in type.members)
    return isinstance(type, Record) and any(_is_stale(m, item) for item in type.items)


def _first_guesses(m: Machine, loop: Loop, slots: list[Val]) -> dict[object, Guess]:
    """Guess that the iterator varies, and the numbers that are assigned. It saves a round."""
    assigned: dict[object, Val] = {index: slots[index] for index in sorted(loop.assigned)}
    for index in sorted(loop.assigned_cells):
        cell = known(slots[index])
        if isinstance(cell, Cell) and cell in m.cells:
            assigned[cell] = m.cells[cell]
    guesses = {
        key: Guess(val.type, range(len(val.parts)))
        for key, val in assigned.items()
        if all(isinstance(type, Number) or type is UNBOUND for type in val.type.alternatives())
    }
    if loop.header.instructions[0].name == "for_iter":
        index = len(slots) - ITERATOR_SLOTS
        guesses[index] = Guess(slots[index].type, cursors(slots[index].type))
    return guesses
