"""The state of a symbolic execution at one point, and how states join."""

from __future__ import annotations

from typing import Any, TypeAlias

from saphir.validate.terms import FALSE, Term, choice

Lanes: TypeAlias = tuple[Term, ...]  # A vector's, or the only one of a scalar.


class _Merge:
    """A φ-function that is worked out only if somebody asks, since most are dead."""

    __slots__ = ("care", "lanes", "sources")

    def __init__(self, sources: list[tuple[Term, Lanes | _Merge]], care: Term) -> None:
        self.sources, self.care = sources, care
        self.lanes: Lanes = ()


def _resolve(entry: Lanes | _Merge) -> Lanes:
    if isinstance(entry, tuple):
        return entry
    if not entry.lanes:
        guards = [guard for guard, _ in entry.sources]
        columns = zip(*[_resolve(source) for _, source in entry.sources], strict=True)
        entry.lanes = tuple([choice([*zip(guards, c, strict=True)], entry.care) for c in columns])
    return entry.lanes


class State:
    """Maps SSA values, regions of memory and clocks to terms, where `guard` holds."""

    __slots__ = ("entries", "guard")

    def __init__(self, guard: Term, entries: dict[Any, Lanes | _Merge]) -> None:
        self.guard, self.entries = guard, entries

    def lanes(self, key: object) -> Lanes:
        return _resolve(self.entries[key])

    def __getitem__(self, key: object) -> Term:
        return _resolve(self.entries[key])[0]

    def __setitem__(self, key: object, term: Term) -> None:
        self.entries[key] = (term,)

    def fork(self, guard: Term) -> State:
        return State(guard, self.entries.copy())


def join(states: list[State]) -> State:
    """What some state lacks is dropped: its definition does not dominate the join."""
    first, *others = states
    if not others:
        return first
    care = FALSE
    for state in states:
        care |= state.guard
    entries = first.entries.copy()
    differing: set[object] = set()
    for other in others:
        theirs = other.entries
        differing.update([key for key, entry in entries.items() if theirs.get(key) is not entry])
    for key in differing:
        if all(key in state.entries for state in others):
            entries[key] = _Merge([(state.guard, state.entries[key]) for state in states], care)
        else:
            del entries[key]
    return State(care, entries)
