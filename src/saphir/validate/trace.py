"""What a function does, for all inputs at once.

Its behaviour is a series of events, such as calls, of which the last is a return or a trap. Epoch n
is the time after n events. The answer to an event, and the memory that it leaves, are inputs that
depend on its epoch alone. That is enough: two functions whose events have agreed so far get the
same answers, and nothing matters after the first disagreement.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from saphir.ir.graph import Access, Block
from saphir.ir.module import Variable
from saphir.ir.types import I16, I64, Type
from saphir.validate.terms import FALSE, Term, unknown

EPOCH = I16
MOST_EVENTS = EPOCH.mask >> 1  # So that no difference of epochs wraps.


def probe() -> Term:
    """An arbitrary offset. Two blocks of memory are equal if they are equal there."""
    return unknown("probe", I64)


def argument_name(index: int, type: Type, lane: int) -> str:
    return f"argument {index} {type} {lane}"


def answer_name(index: int, type: Type, lane: int) -> str:
    return f"answer {index} {type} {lane}"


class Event(NamedTuple):
    guard: Term  # The condition that it happens.
    epoch: Term
    shape: tuple[object, ...]  # Its opcode, and all else that is constant about it.
    args: tuple[Term, ...]
    era: Term
    memory: Term | None  # What it can see.


class Promise(NamedTuple):
    """Behaviour is undefined if `guard` holds and `condition` does not."""

    guard: Term
    epoch: Term
    condition: Term


class Touch(NamedTuple):
    """An access to memory, through a pointer that has one root."""

    guard: Term
    epoch: Term
    era: Term  # The epoch that began with the last event that could change memory.
    root: Term
    address: Term
    size: Term
    writes: bool
    access: Access


class Object(NamedTuple):
    """A piece of memory whose address is a root. A size of None is not known."""

    size: int | None
    align: int
    is_local: bool  # It comes to be with the call, so no parameter points into it.


@dataclass
class Trace:
    events: list[Event] = field(default_factory=list)
    promises: list[Promise] = field(default_factory=list)
    touches: list[Touch] = field(default_factory=list)
    # An `unreachable` right after a call. It is undefined too, but only if the call returns.
    dead_ends: list[Promise] = field(default_factory=list)
    # What `restrict` promises, which holds if the pointer turns out not to escape.
    exclusions: list[tuple[Term, Promise]] = field(default_factory=list)
    objects: dict[Term, Object] = field(default_factory=dict)
    constants: dict[Term, Variable] = field(default_factory=dict)
    params: set[Term] = field(default_factory=set)
    restricted: set[Term] = field(default_factory=set)
    allocations: set[Term] = field(default_factory=set)  # What `malloc` functions returned.
    numbered: set[Term] = field(default_factory=set)  # Roots that became integers.
    escaped: dict[Term, None] = field(default_factory=dict)  # Roots, in the order of their escape.
    entered: dict[Block, Term] = field(default_factory=dict)  # For each loop's header, a guard.
    ends: Term = FALSE  # The condition that the last event comes within the bound.
    cut: Term = FALSE  # The condition that the bound is exceeded.
    # It has freedoms that terms do not model, such as `reassoc`, so a difference proves nothing.
    is_loose: bool = False
