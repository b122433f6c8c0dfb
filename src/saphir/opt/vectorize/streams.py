"""Where each load and store goes from one iteration to the next, and whether it may go early."""

from __future__ import annotations

from saphir.analysis.address import decompose
from saphir.analysis.alias import AliasAnalysis
from saphir.analysis.sums import Sum, number, opaque
from saphir.ir import ops
from saphir.ir.graph import Value
from saphir.ir.types import I1, I64, Type
from saphir.opt.vectorize.nodes import Refusal, describe, lane_of
from saphir.opt.vectorize.shape import Shape

_MOST_STREAMS = 64


class Stream:
    """In iteration k, `access` touches a `lane` at `base` + k × `step` + Σ coefficient × term.

    Only an indexed stream has `terms`. Their sum is its index times `scale`, and `reach` bounds it.
    `stride` is the step of any other stream, if that is a constant. `window` holds the offsets of
    the lowest and the highest member of its interleaved group, from its own base. Each iteration
    of an inner loop adds `inner_step`.
    """

    __slots__ = (
        "access",
        "base",
        "inner_step",
        "is_paged",
        "is_speculative",
        "lane",
        "reach",
        "scale",
        "size",
        "step",
        "stride",
        "terms",
        "window",
    )

    def __init__(self, access: Value, base: Sum, step: Sum, terms: dict[Value, int]) -> None:
        self.access = access
        self.lane: Type = lane_of(access.type if access.op is ops.LOAD else access.args[1].type)
        self.size = self.lane.size
        self.base = base
        self.step = step
        self.terms = terms
        self.stride = None if terms or step.terms else step.constant
        self.inner_step = number(I64, 0)
        self.scale = 1
        self.reach: tuple[int, int] | None = None
        self.window = (0, 0)
        # It may run past the end of its object, so its loads must be aligned.
        self.is_paged = False
        # It is loaded even where the loop would not, since it stays inside its object.
        self.is_speculative = False

    def is_store(self) -> bool:
        return self.access.op is ops.STORE

    def place(self) -> tuple[object, ...]:
        """Return a key that two streams share if they are the same bytes in every iteration."""
        terms = frozenset(self.terms.items())
        return self.base, self.step, self.inner_step, terms, self.lane, self.access.aux

    def distance_to(self, other: Stream) -> int | None:
        """Return `other - self` in bytes, if that is the same constant in every iteration."""
        if (self.step, self.inner_step, self.terms) != (other.step, other.inner_step, other.terms):
            return None
        return (
            other.base.constant - self.base.constant
            if self.base.terms == other.base.terms
            else None
        )


def find_streams(shape: Shape) -> dict[Value, Stream]:
    accesses = [value for value in shape.positions if value.op in (ops.LOAD, ops.STORE)]
    if len(accesses) > _MOST_STREAMS:
        raise Refusal("it has too many loads and stores")
    streams = {access: _stream(access, shape) for access in accesses}
    for stream in streams.values():
        if stream.lane is I1:
            raise Refusal(f"{describe(stream.access)} is of a single bit")
    return streams


def _stream(access: Value, shape: Shape) -> Stream:
    recurrence, inner_step = None, number(I64, 0)
    if shape.inner is not None and access.block is shape.inner.loop.header:
        recurrence, inner_step = shape.inner.address(access)
    recurrence = recurrence or shape.evolution.recurrence(access.args[0])
    if recurrence is not None:
        for horizon in recurrence.horizons:
            shape.require_at_most(horizon)
        stream = Stream(access, recurrence.base, recurrence.step, {})
        stream.inner_step = inner_step
        return stream

    address = decompose(access.args[0], shape.evolution.is_transparent)
    recurrence = shape.induction(address.base)
    if recurrence is None:
        raise Refusal(f"{describe(access)} goes through a pointer that each iteration looks up")
    base, step = recurrence.base.offset(address.offset), recurrence.step
    terms = {}
    for term, coefficient in address.terms.items():
        if shape.loop.is_invariant(term):
            base = base.plus(opaque(term), coefficient)
        else:
            terms[term] = coefficient
    return Stream(access, base, step, terms)


def keep_inside_object(stream: Stream, shape: Shape, alias: AliasAnalysis) -> bool:
    """If a stream lies in an object of known size, see that vector code stays in there."""
    if len(stream.base.terms) != 1 or stream.stride is None or not stream.inner_step.is_zero():
        return False
    (pointer,) = stream.base.terms
    offset = stream.base.constant
    room = (alias.object_size(pointer) if isinstance(pointer, Value) else 0) - offset - stream.size
    if offset < 0 or room < 0:
        return False
    if stream.stride == 0:
        return True
    last = (room if stream.stride > 0 else offset) // abs(stream.stride)
    if shape.last is not None and not shape.last.terms and shape.final_exit is not None:
        return shape.last.constant & I64.mask <= last
    shape.require_at_most(number(I64, last))
    return True
