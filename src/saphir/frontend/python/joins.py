"""Where paths meet: types become unions, values become block parameters, references move.

A variable that is an int on one path and a float on another is not made a float. It carries a tag,
and the optimizer's jump threading and peeling specialize the code that tests it. Copying the code
for each mix of types instead would double it with every accumulator that starts as `0`.

A path holds one reference to each owner that its variables name, however many views share it. So
counts change only here, and where an array is made or last seen. Arguments are never counted.
"""

from __future__ import annotations

from saphir.frontend.python.emitter import LONGEST
from saphir.frontend.python.types import MOST_ALTERNATIVES, Array, Record, Type, Union, join
from saphir.frontend.python.unions import widen
from saphir.frontend.python.values import Val
from saphir.ir.graph import NULL, Block, Value
from saphir.ir.types import I64

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterable

    from saphir.frontend.python.machine import Cell, Machine

_MOST_ROUNDS = 24


class Path:
    """The open end of a way through the code, with the values that it brings along."""

    __slots__ = ("block", "cells", "computed", "held", "slots")

    def __init__(self, m: Machine, slots: list[Val]) -> None:
        self.block = m.block
        self.slots = slots
        self.cells = m.cells.copy()
        self.held = m.held.copy()
        self.computed = m.computed.copy()

    def resume(self, m: Machine) -> list[Val]:
        m.block, m.cells, m.held, m.computed = self.block, self.cells, self.held, self.computed
        return self.slots

    def row(self, cells: list[Cell]) -> list[Val]:
        return self.slots + [self.cells[cell] for cell in cells]


def owners_in(vals: Iterable[Val]) -> list[Value]:
    return [val.parts[index] for val in vals for index in val.type.owners]


def settle(m: Machine, needed: list[Value], pinned: Container[Value]) -> None:
    """Trade the references that the path holds for one to each of `needed`."""
    spare = {owner: None for owner in m.held if owner not in pinned}
    for owner in needed:
        if owner in spare:
            del spare[owner]
        elif owner is not NULL:
            m.retain(owner)
    for owner in spare:
        m.release(owner)


def merge(m: Machine, paths: list[Path], pinned: Container[Value]) -> list[Val]:
    """Go on from where the paths meet. An owner that is `pinned` is a caller's to release."""
    if len(paths) == 1:
        slots = paths[0].resume(m)
        m.sweep(slots, pinned)
        return slots
    first = paths[0]
    cells = [cell for cell in first.cells if all(cell in path.cells for path in paths)]
    rows = [path.row(cells) for path in paths]
    result = rows[0].copy()
    differing = [n for n, val in enumerate(result) if any(row[n] is not val for row in rows)]
    types = {n: _joined(m, [row[n].type for row in rows]) for n in differing}
    for path, row in zip(paths, rows, strict=True):
        path.resume(m)
        for n in differing:
            row[n] = widen(m, row[n], types[n])

    block = m.function.new_block()
    params: dict[tuple[Value, ...], Value] = {}
    for n in differing:
        parts = []
        for column in zip(*[row[n].parts for row in rows], strict=True):
            if column.count(column[0]) < len(column) and column not in params:
                params[column] = param = block.add_param(column[0].type)
                if param.type is I64:
                    lows, highs = zip(*map(m.bounds, column), strict=True)
                    m.declare_bounds(param, min(lows), max(highs))
            parts.append(params.get(column, column[0]))
        result[n] = Val(types[n], parts)

    named = set(owners_in(result))
    kept = [owner for owner in first.held if owner in named and owner not in pinned]
    counted = [
        column
        for column, param in params.items()
        if param in named and any(o in path.held for o, path in zip(column, paths, strict=True))
    ]
    for index, path in enumerate(paths):
        path.resume(m)
        settle(m, kept + [column[index] for column in counted], pinned)
        m.jump(block, [column[index] for column in params])
    m.block = block
    m.held = {owner: None for owner in first.held if owner in pinned or owner in named}
    m.held.update({params[column]: None for column in counted})
    m.computed = first.computed
    for path in paths[1:]:
        others = path.computed
        m.computed = {key: value for key, value in m.computed.items() if others.get(key) is value}
    count = len(first.slots)
    m.cells = dict(zip(cells, result[count:], strict=True))
    return result[:count]


def _joined(m: Machine, types: list[Type]) -> Type:
    result = types[0]
    for type in types[1:]:
        result = join(result, type)
    if len(result.alternatives()) > MOST_ALTERNATIVES:
        raise m.error(
            f"a variable can have over {MOST_ALTERNATIVES} different types here; "
            "give each its own name"
        )
    return result


class Guess:
    """What one variable is assumed to be at the head of a loop, until a back edge says more."""

    __slots__ = ("counted", "type", "varying")

    def __init__(self, type: Type, varying: Iterable[int] = ()) -> None:
        self.type = type
        self.varying = set(varying)
        self.counted: set[int] = set()


class LoopHead:
    """Translates a loop on a guess about its variables, and again if the guess was too narrow.

    while True:
        slots = head.open()
        ...translate the body...
        if head.close(back_edges):
            break
    """

    def __init__(
        self, m: Machine, slots: list[Val], guesses: dict[object, Guess], pinned: Container[Value]
    ) -> None:
        """`guesses` goes by the index of a slot, or by a cell. It is kept up to date."""
        self._m = m
        self._entry = Path(m, slots)
        self._cells = list(m.cells)
        self._keys: list[object] = [*range(len(slots)), *self._cells]
        self._guesses = guesses
        self._pinned = pinned
        self._rounds = 0
        self._first_block = 0
        self._header: Block = m.block
        self._row: list[Val] = []
        self._kept: list[Value] = []

    def open(self) -> list[Val]:
        m, entry = self._m, self._entry
        m.block, m.cells = entry.block, entry.cells.copy()
        m.held, m.computed = entry.held.copy(), entry.computed.copy()
        self._rounds += 1
        if self._rounds > _MOST_ROUNDS:
            raise m.error("the type of a variable changes with each pass through this loop")
        self._first_block = m.function.block_count
        before, self._header = m.function.new_block(), m.function.new_block()
        m.jump(before)
        m.block = before
        row = entry.row(self._cells)
        for n, key in enumerate(self._keys):
            if key in self._guesses:
                row[n] = self._revise(key, row[n], row[n], entry)
        self._row = row.copy()
        counted = []
        for n, guess in self._guessed():
            parts = list(row[n].parts)
            lengths = _lengths(guess.type)
            for index in sorted(guess.varying):
                parts[index] = self._header.add_param(parts[index].type)
                if index in lengths:
                    m.declare_bounds(parts[index], 0, LONGEST)
                if index in guess.type.owners and row[n].parts[index] in m.held:
                    guess.counted.add(index)
            counted += [parts[index] for index in sorted(guess.counted & guess.varying)]
            self._row[n] = Val(guess.type, parts)
        named = set(owners_in(self._row))
        self._kept = [owner for owner in m.held if owner in named and owner not in self._pinned]
        self._enter(row)
        m.block = self._header
        m.held = {owner: None for owner in m.held if owner in named or owner in self._pinned}
        m.held.update(dict.fromkeys(counted))
        count = len(entry.slots)
        m.cells = dict(zip(self._cells, self._row[count:], strict=True))
        return self._row[:count]

    def close(self, back_edges: list[Path]) -> bool:
        """Connect the back edges. Or else revise the guesses, and delete the loop's code."""
        m, before = self._m, self._summary()
        rows = [path.row(self._cells) for path in back_edges]
        for path, row in zip(back_edges, rows, strict=True):
            path.resume(m)
            for n, (key, own) in enumerate(zip(self._keys, self._row, strict=True)):
                if row[n] is not own:
                    row[n] = self._revise(key, own, row[n], path)
        if self._summary() != before:
            m.discard_since(self._first_block)
            self._entry.block.remove_terminator()
            return False
        for path, row in zip(back_edges, rows, strict=True):
            path.resume(m)
            self._enter(row)
        return True

    def _revise(self, key: object, own: Val, other: Val, path: Path) -> Val:
        """Widen the guess about `own` to cover `other`, and return that in the guessed type."""
        m = self._m
        guess = self._guesses.setdefault(key, Guess(own.type))
        type = _joined(m, [guess.type, other.type])
        if type != guess.type:
            moved = type.parts != guess.type.parts or isinstance(type, Union)
            guess = self._guesses[key] = Guess(type, () if moved else guess.varying)
        wide = widen(m, other, type)
        mine = wide if own is other else widen(m, own, type)
        for index, part in enumerate(wide.parts):
            if part is not mine.parts[index]:
                guess.varying.add(index)
        guess.counted.update(
            index
            for index in type.owners
            if index in guess.varying and wide.parts[index] in path.held
        )
        # Of a number, one part seldom varies alone. Finding each in its turn would take rounds.
        if all(member.family in ("number", "") for member in type.alternatives()) and guess.varying:
            guess.varying.update(range(len(type.parts)))
        return wide

    def _guessed(self) -> list[tuple[int, Guess]]:
        guesses = self._guesses
        return [(n, guesses[key]) for n, key in enumerate(self._keys) if key in guesses]

    def _summary(self) -> list[object]:
        """Describe the guesses that say more than that a variable stays as it is."""
        return [
            (n, guess.type, len(guess.varying), len(guess.counted))
            for n, guess in self._guessed()
            if guess.varying or guess.type != self._row[n].type
        ]

    def _enter(self, row: list[Val]) -> None:
        guessed = self._guessed()
        moved = [row[n].parts[i] for n, guess in guessed for i in sorted(guess.counted)]
        settle(self._m, self._kept + moved, self._pinned)
        args = [row[n].parts[i] for n, guess in guessed for i in sorted(guess.varying)]
        self._m.jump(self._header, args)


def _lengths(type: Type) -> list[int]:
    """List the parts that are the length of an array's axis."""
    if isinstance(type, Array):
        return list(range(2, 2 + type.ndim))
    if isinstance(type, Record):
        return [
            at + n
            for item, at in zip(type.items, type.starts, strict=False)
            for n in _lengths(item)
        ]
    return []
