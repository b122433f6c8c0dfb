"""The bytecode that one iteration of a loop may run."""

from __future__ import annotations

from saphir.frontend.python.bytecode import Instruction
from saphir.frontend.python.flow import Loop, Span


def spans_of(items: list[Span | Loop]) -> list[Span]:
    return [
        span
        for item in items
        for span in ([item] if isinstance(item, Span) else spans_of(item.body))
    ]


def way_out(loop: Loop, items: list[Span | Loop], before: Span) -> Instruction | None:
    """Find a `break`, `return` or `yield` in an iteration. The span `before` starts the loop."""
    inside, spans = set(spans_of(loop.body)), spans_of(items)
    leaving = {s for s in spans if s is before or s.instructions[-1].name in ("return", "yield")}
    for span in spans:
        if span in leaving and span in inside:
            return span.instructions[-1]
    count = 0
    while count != len(leaving):
        count = len(leaving)
        leaving.update(s for s in spans if s not in inside and not leaving.isdisjoint(s.succs))
    return next((span.instructions[0] for span in spans if span in leaving), None)


def assigned(items: list[Span | Loop], names: tuple[str, ...]) -> list[int]:
    """List the slots of a frame that instructions with these names refer to."""
    steps = [step for span in spans_of(items) for step in span.instructions]
    return sorted({step.arg for step in steps if step.name in names})


def only_loop(header: Span, items: list[Span | Loop]) -> Loop | None:
    """Return the `for` loop that is all of an iteration, if its bounds ignore the outer index."""
    loops = [item for item in items if isinstance(item, Loop)]
    first = header.following
    if not loops or first is None or first.following is not loops[0].header:
        return None
    store, *steps = first.instructions
    variables = assigned(items, ("store", "store_cell"))
    if store.name not in ("store", "store_cell") or not steps or steps[-1].name != "get_iter":
        return None
    if any(step.name.startswith(("load", "store")) and step.arg in variables for step in steps):
        return None
    after = loops[0].header.target
    while after is not None and after is not header:
        if any(step.name not in ("pop", "jump") for step in after.instructions):
            return None
        after = after.target or after.following
    return loops[0] if after is header else None
