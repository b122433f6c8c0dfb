"""The control flow of a code object: its blocks, their order, loops, and live variables."""

from __future__ import annotations

from itertools import pairwise

from saphir.frontend.python.bytecode import ENDS, JUMPS, Instruction, decode, variable_names
from saphir.support.diagnostics import CompileError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType

_READS = ("load", "take", "delete", "load_cell", "store_cell", "delete_cell", "make_cell")


class Span:
    """A basic block of bytecode. `live` has a bit for each variable that is read later."""

    __slots__ = ("following", "handler", "instructions", "live", "start", "succs", "target")

    def __init__(self, start: int, instructions: list[Instruction]) -> None:
        self.start = start
        self.instructions = instructions
        self.following: Span | None = None
        self.target: Span | None = None
        self.handler: Span | None = None
        self.succs: list[Span] = []  # Of those three. What follows a `yield` is entered afresh.
        self.live = 0


class Loop:
    """`body` starts with the header, and is in an order where only back edges go backwards."""

    __slots__ = ("assigned", "assigned_cells", "body", "header")

    def __init__(self, header: Span, spans: list[Span], body: list[Span | Loop]) -> None:
        self.header = header
        self.body = body
        steps = [instruction for span in spans for instruction in span.instructions]
        self.assigned = {step.arg for step in steps if step.name == "store"}
        self.assigned_cells = {step.arg for step in steps if step.name == "store_cell"}


class Flow:
    __slots__ = ("_orders", "code", "entry", "lasting_cells", "names", "returns")

    def __init__(self, code: CodeType) -> None:
        self.code = code
        self.names = variable_names(code)
        instructions = decode(code)
        self.returns = sum(instruction.name == "return" for instruction in instructions)
        _drop_idle_handlers(instructions)
        spans = _split(instructions)
        _find_live(spans)
        self.entry = spans[0]
        self.lasting_cells = _lasting_cells(spans, instructions)
        self._orders: dict[Span, list[Span | Loop]] = {}

    def order(self, entry: Span) -> list[Span | Loop]:
        """Order what can be reached from `entry`, with each loop in one piece."""
        if entry not in self._orders:
            self._orders[entry] = _nest(_reverse_postorder(entry), None)
        return self._orders[entry]

    def iteration(self, header: Span) -> list[Span | Loop]:
        """Order what can be reached from the body of a `for` loop without passing its header."""
        assert header.following is not None
        return _nest(_reverse_postorder(header.following, header), None)


def _drop_idle_handlers(instructions: list[Instruction]) -> None:
    """Forget the handlers that CPython adds to tidy up, if no `try` is around to see the result."""

    def is_idle(handler: tuple[int, int, bool] | None) -> bool:
        while handler is not None:
            index = handler[0]
            if instructions[index].name == "enter_handler":
                return False
            while instructions[index].name not in ENDS:
                index += 1
            handler = instructions[index].handler
        return True

    idle = {h for h in {instruction.handler for instruction in instructions} if is_idle(h)}
    for instruction in instructions:
        if instruction.handler in idle:
            instruction.handler = None


def _split(instructions: list[Instruction]) -> list[Span]:
    leaders = {0}
    for index, instruction in enumerate(instructions):
        if instruction.name in JUMPS:
            leaders.add(instruction.target)
        if instruction.name in JUMPS or instruction.name in ENDS:
            leaders.add(index + 1)
        if instruction.handler is not None:
            leaders.add(instruction.handler[0])
        if instruction.handler != instructions[index - 1].handler:
            leaders.add(index)
    starts = sorted(leaders - {len(instructions)})
    ends = [*starts[1:], len(instructions)]
    spans = {a: Span(a, instructions[a:b]) for a, b in zip(starts, ends, strict=True)}
    for span, end in zip(spans.values(), ends, strict=True):
        last = span.instructions[-1]
        if last.name not in ENDS or last.name == "yield":
            span.following = spans.get(end)
        span.target = spans.get(last.target)
        span.handler = None if last.handler is None else spans[last.handler[0]]
        onward = None if last.name == "yield" else span.following
        span.succs = [succ for succ in (span.handler, span.target, onward) if succ is not None]
    return list(spans.values())


def _find_live(spans: list[Span]) -> None:
    changed = True
    while changed:
        changed = False
        for span in reversed(spans):
            live = 0
            for succ in (span.following, span.target):
                live |= 0 if succ is None else succ.live
            for instruction in reversed(span.instructions):
                if instruction.name == "store":
                    live &= ~(1 << instruction.arg)
                elif instruction.name in _READS:
                    live |= 1 << instruction.arg
            live |= 0 if span.handler is None else span.handler.live
            changed |= live != span.live
            span.live = live


def _lasting_cells(spans: list[Span], instructions: list[Instruction]) -> list[int]:
    """List the cells that a generator, or a function that it names, may use after a `yield`."""
    live = 0
    for span in spans:
        if span.instructions[-1].name == "yield" and span.following is not None:
            live |= span.following.live
    if not live:
        return []
    keeps_closure = any(
        first.name == "complete_function" and second.name == "store" and live >> second.arg & 1
        for first, second in pairwise(instructions)
    )
    cells = [step.arg for step in instructions if step.name == "make_cell"]
    return [index for index in cells if keeps_closure or live >> index & 1]


def _reverse_postorder(entry: Span, avoided: Span | None = None) -> list[Span]:
    order, seen, stack = [], {entry, avoided}, [(entry, iter(entry.succs))]
    while stack:
        succ = next((succ for succ in stack[-1][1] if succ not in seen), None)
        if succ is None:
            order.append(stack.pop()[0])
        else:
            seen.add(succ)
            stack.append((succ, iter(succ.succs)))
    return order[::-1]


def _nest(spans: list[Span], header: Span | None) -> list[Span | Loop]:
    """Group the natural loops among `spans`, other than that of `header`."""
    position = {span: index for index, span in enumerate(spans)}
    preds: dict[Span, list[Span]] = {span: [] for span in spans}
    for span in spans:
        for succ in span.succs:
            if succ in preds:
                preds[succ].append(span)
    result: list[Span | Loop] = []
    placed: set[Span] = set()
    for span in spans:
        if span in placed:
            continue
        work = [pred for pred in preds[span] if position[pred] >= position[span]]
        if span is header or not work:
            result.append(span)
            continue
        members = {span}
        for member in work:
            if position[member] < position[span]:
                raise CompileError("this generator's loops are too tangled; build a list instead")
            if member not in members:
                members.add(member)
                work += preds[member]
        placed |= members
        inside = [member for member in spans if member in members]
        result.append(Loop(span, inside, _nest(inside, span)))
    return result
