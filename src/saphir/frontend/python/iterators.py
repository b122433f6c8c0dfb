"""Iteration. An iterator is a value like any other, and advancing it gives a new one.

A generator's value is its suspended frame, and advancing it translates its code from there to the
next `yield`, in the consumer's loop.
"""

from __future__ import annotations

from contextlib import suppress

from saphir.frontend.python import operations, texts
from saphir.frontend.python.emitter import LONGEST, ONE, ZERO
from saphir.frontend.python.flow import Span
from saphir.frontend.python.joins import Path
from saphir.frontend.python.machine import DeadEnd, Frame, Machine
from saphir.frontend.python.types import Record, Type, Union
from saphir.frontend.python.unions import is_one_of, narrow
from saphir.frontend.python.values import (
    HIGHEST,
    LOWEST,
    Val,
    integer,
    make_tuple,
    record,
)
from saphir.ir import ops
from saphir.ir.graph import FALSE, Value
from saphir.ir.types import I1

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# The paths on which there is an item, with the advanced iterator and the item, and the others.
Outcomes = tuple[list[Path], list[Path]]


def iterator(kind: str, *items: Val) -> Val:
    return record("iterator", items, (kind,))


def iterate(m: Machine, val: Val) -> Val:
    return m.dispatch(val, lambda own: _iterate(m, own))


def _iterate(m: Machine, val: Val) -> Val:
    family = val.type.family
    if family == "iterator":
        return val
    if family == "range":
        return _iterate_range(m, *val.parts)
    if operations.has_method(val, "__iter__"):
        return operations.call_method(m, val, "__iter__")
    if operations.has_method(val, "__len__") and family != "str":
        return iterator("sequence", integer(ZERO), val)
    raise m.error(f"'{texts.described(val)}' object is not iterable{texts.advice(val)}")


def range_length(m: Machine, start: Value, stop: Value, step: Value) -> Value:
    """Count a range's items, without sign."""
    rises = m.test(ops.SLT, ZERO, step)
    low, high = m.pick(rises, start, stop), m.pick(rises, stop, start)
    stride = m.pick(rises, step, m.op(ops.SUB, ZERO, step))
    count = span = m.op(ops.SUB, high, low)
    if stride is not ONE:
        count = m.op(ops.ADD, m.op(ops.UDIV, m.op(ops.SUB, span, ONE), stride), ONE)
    return m.pick(m.test(ops.SLT, low, high), count, ZERO)


def range_item(
    m: Machine, start: Value, stop: Value, step: Value, index: Value, flags: int = 0
) -> Value:
    """Return an item that a range is known to have, with its bounds."""
    (a, b), (c, d), (least, most) = m.bounds(start), m.bounds(stop), m.bounds(step)
    low, high = a if least > 0 else min(a, c + 1), b if most < 0 else max(b, d - 1)
    return m.bounded(m.op(ops.ADD, start, m.op(ops.MUL, index, step), flags), low, high)


def _iterate_range(m: Machine, start: Value, stop: Value, step: Value) -> Val:
    (least, most), (lowest, highest) = m.bounds(step), m.bounds(stop)
    bounds = integer(start), integer(stop), integer(step)
    # The item itself can count, unless the step past the last one could overflow.
    if least > 0 and highest + most - 1 <= HIGHEST:
        return iterator("rising", integer(start), *bounds)
    if most < 0 and lowest + least + 1 >= LOWEST:
        return iterator("falling", integer(start), *bounds)
    return iterator("counted", integer(ZERO), *bounds, integer(range_length(m, start, stop, step)))


def cursors(type: Type) -> list[int]:
    """List the parts of an iterator that are sure to change as it advances."""
    if not isinstance(type, Record) or type.kind != "iterator":
        return []
    inner = [
        at + n for item, at in zip(type.items, type.starts, strict=False) for n in cursors(item)
    ]
    return inner if type.info[0] in ("zip", "strict zip", "generator", "repeat") else [0, *inner]


def advance(m: Machine, val: Val) -> Outcomes:
    if isinstance(val.type, Union):
        first, *others = val.type.members
        items, ends = [], []
        paths = m.fork(is_one_of(m, val, first.__eq__))
        for path, members in zip(paths, ([first], others), strict=True):
            path.resume(m)
            own_items, own_ends = advance(m, narrow(m, val, members))
            items += own_items
            ends += own_ends
        return items, ends
    try:
        return _ADVANCE[val.info[0]](m, val)
    except DeadEnd:
        return [], []


def _step(m: Machine, val: Val, more: Value, take: Callable[[], tuple[Value, Val]]) -> Outcomes:
    """While there is `more`, `take` gives the iterator's new first part, and the item."""
    if more is FALSE:
        return [], [Path(m, [])]
    onward, done = m.fork(more)
    onward.resume(m)
    try:
        cursor, item = take()
    except DeadEnd:
        return [], [done]
    return [Path(m, [Val(val.type, (cursor, *val.parts[1:])), item])], [done]


def _advance_range(m: Machine, val: Val) -> Outcomes:
    cursor, start, stop, step = val.parts
    rises = val.info[0] == "rising"

    def take() -> tuple[Value, Val]:
        (a, b), (c, d) = m.bounds(start), m.bounds(stop)
        item = m.bounded(cursor, *((a, max(a, d - 1)) if rises else (min(b, c + 1), b)))
        return m.add(item, step), integer(item)

    return _step(m, val, m.pure(ops.SLT, I1, *((cursor, stop) if rises else (stop, cursor))), take)


def _advance_counted(m: Machine, val: Val) -> Outcomes:
    cursor, start, stop, step, count = val.parts

    def take() -> tuple[Value, Val]:
        item = range_item(m, start, stop, step, cursor)
        return m.op(ops.ADD, cursor, ONE, ops.NUW), integer(item)

    return _step(m, val, m.pure(ops.ULT, I1, cursor, count), take)


def _advance_sequence(m: Machine, val: Val) -> Outcomes:
    cursor, sequence = val.items()
    length = operations.call_method(m, sequence, "__len__").value

    def take() -> tuple[Value, Val]:
        index = m.bounded(cursor.value, 0, LONGEST)
        m.assume(m.test(ops.ULT, index, length))
        return m.add(index, ONE), operations.get_item(m, sequence, integer(index))

    more = FALSE if length is ZERO else m.pure(ops.SLT, I1, cursor.value, length)
    return _step(m, val, more, take)


def _advance_repeat(m: Machine, val: Val) -> Outcomes:
    return [Path(m, [val, *val.items()])], []


def _advance_enumerate(m: Machine, val: Val) -> Outcomes:
    cursor, start, inner = val.items()
    items, ends = advance(m, inner)
    for n, path in enumerate(items):
        advanced, item = path.resume(m)
        index = m.bounded(cursor.value, 0, LONGEST)  # Counting further would take years.
        number = operations.binary(m, "add", start, integer(index))
        following = iterator("enumerate", integer(m.add(index, ONE)), start, advanced)
        items[n] = Path(m, [following, make_tuple([number, item])])
    return items, ends


def _advance_zip(m: Machine, val: Val) -> Outcomes:
    pinned, ends = set(m.held), []
    advanced, items = [], []
    for n, inner in enumerate(val.items()):
        paths, own_ends = advance(m, inner)
        if val.info[0] == "strict zip":
            if n:
                own_ends = _mismatch(m, own_ends, f"{n + 1} is shorter")
            else:
                own_ends = _end_together(m, own_ends, val.items()[1:])
        ends += own_ends
        if not paths:
            return [], ends
        following, item = m.rejoin(paths, pinned)
        pinned = set(m.held)
        advanced.append(following)
        items.append(item)
    return [Path(m, [iterator(val.info[0], *advanced), make_tuple(items)])], ends


def _end_together(m: Machine, ends: list[Path], others: list[Val]) -> list[Path]:
    """Return the paths on which the other iterators of a strict `zip` have ended too."""
    for n, other in enumerate(others, 2):
        so_far, ends = ends, []
        for path in so_far:
            path.resume(m)
            items, own_ends = advance(m, other)
            ends += own_ends + _mismatch(m, items, f"{n} is longer")
    return ends


def _mismatch(m: Machine, paths: list[Path], words: str) -> list[Path]:
    """Raise on each path, so that none goes on."""
    for path in paths:
        path.resume(m)
        with suppress(DeadEnd):
            m.fail(ValueError, f"zip() argument {words} than argument 1")
    return []


def suspended(frame: Frame, span: Span | None = None) -> Val:
    """Return a generator that goes on at `span`, or else after the `yield` at hand."""
    span, stack = span or frame.span.following, frame.stack
    assert span is not None
    # A generator expression is then always at the head of its loop, and so has a single type.
    while all(step.name in ("pop", "jump") for step in span.instructions):
        stack = stack[: len(stack) - sum(step.name == "pop" for step in span.instructions)]
        span = span.target or span.following
        assert span is not None
    info = ("generator", frame.function, frame.flow.code, frame.settings, span)
    return record("iterator", frame.slots(span, stack), info)


def _advance_generator(m: Machine, val: Val) -> Outcomes:
    from saphir.frontend.python.interpreter import run

    _, function, code, settings, span = val.info
    frame = Frame(m, function, code, settings)
    count, slots = len(frame.locals), val.items()
    frame.locals, frame.stack = slots[:count], slots[count:]
    run(m, frame, span)
    items, ends = (
        [p for p in paths if not p.block.removed] for paths in (frame.yields, frame.returns)
    )
    return items, ends


_ADVANCE = {
    "rising": _advance_range,
    "falling": _advance_range,
    "counted": _advance_counted,
    "sequence": _advance_sequence,
    "enumerate": _advance_enumerate,
    "repeat": _advance_repeat,
    "zip": _advance_zip,
    "strict zip": _advance_zip,
    "generator": _advance_generator,
}
