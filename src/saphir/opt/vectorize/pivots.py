"""Splitting a loop at a pivot: an element that every iteration reads, in an array that it stores.

    for (j = 0; j < n; j++)        =>    the loop for j < k;  for j = k;  for j > k
        row[j] -= row[k] * x[j];

No overlap check of the whole loop would pass, but those of the first and the last part do. The
parts are chunks of the one loop, which is then planned afresh. So where they end is only a matter
of speed. See index set splitting in Allen and Kennedy, "Optimizing Compilers for Modern
Architectures", 2001.
"""

from __future__ import annotations

from saphir.analysis.sums import Operation, Sum, number
from saphir.ir import ops
from saphir.ir.graph import Value, const
from saphir.ir.types import I64
from saphir.opt.vectorize import nodes
from saphir.opt.vectorize.nodes import Node
from saphir.opt.vectorize.shape import Shape
from saphir.opt.vectorize.streams import Stream
from saphir.transform.chunks import Chunks, counted_latch
from saphir.transform.expander import Expander

_FEWEST_TRIPS = 24
_LONGEST_CHUNK = 1 << 30


def pivot_of(first: Stream, second: Stream, shape: Shape) -> tuple[Stream, Stream] | None:
    """If one stream stays at an element of the array that the other stores, return both in turn."""
    load, store = (second, first) if first.is_store() else (first, second)
    if load.is_store() or load.stride != 0 or abs(store.stride or 0) != store.size:
        return None
    if shape.inner is not None or shape.final_exit is None or shape.last is None:
        return None
    if not shape.last.terms and shape.last.constant < _FEWEST_TRIPS:
        return None
    if not _is_likely_reached(_lead(load, store), shape.last, store.size):
        return None
    return None if counted_latch(shape.loop) is None else (load, store)


def relies_on_start(live: list[Node], shape: Shape) -> bool:
    """Do the nodes draw on where the loop starts? A chunk may start anywhere, and would lose."""
    is_counted = shape.last is not None and not shape.last.terms
    for node in live:
        if node.kind == nodes.LOAD and node.aux.is_speculative and node.aux.stride != 0:
            return True
        if node.kind == nodes.INDUCTION and is_counted and not node.aux.base.terms:
            return True  # Its range is known, so it may have narrow lanes.
    return False


def split_at_pivots(shape: Shape, pivots: list[tuple[Stream, Stream]]) -> None:
    """Give each iteration that stores a pivot a chunk of its own, unless the loop is short."""
    latch = counted_latch(shape.loop)
    assert latch is not None and shape.last is not None
    chunks = Chunks(latch)
    out = chunks.builder
    expand = Expander(out).expand
    done = out.block.add_param(I64)
    for edge in out.block.preds:
        edge.add_arg(const(I64, 0))

    length: Value = const(I64, _LONGEST_CHUNK)
    for lead, size in dict.fromkeys([(_lead(load, store), store.size) for load, store in pivots]):
        iteration = out.binary_const(ops.LSHR, expand(lead), size.bit_length() - 1)
        length = out.binary(ops.UMIN, out.binary(ops.SUB, iteration, done), length)
    is_short = out.compare(ops.ULT, expand(shape.last), const(I64, _FEWEST_TRIPS))
    length = out.select(is_short, const(I64, _FEWEST_TRIPS), out.binary_const(ops.UMAX, length, 1))
    following = out.binary(ops.ADD, done, length)
    chunks.finish(out.binary_const(ops.ADD, length, -1)).add_arg(following)


def _is_likely_reached(lead: Sum, last: Sum, size: int) -> bool:
    """A split costs time, so it is not for an element of another array or row, or past an end."""
    for term, coefficient in lead.terms.items():
        is_product = isinstance(term, Operation) and term.op is ops.MUL
        if term.type.is_pointer or is_product or abs(coefficient) > size:
            return False
    rest = _usual(last).scaled(size).offset(size - 1).minus(_usual(lead))
    return all(room.terms or room.constant >= 0 for room in (lead, rest))


def _usual(sum: Sum) -> Sum:
    """Read a sum as if no extension changed a value, and no count had to be clamped."""
    result = number(I64, sum.constant)
    for term, coefficient in sum.terms.items():
        if isinstance(term, Operation) and term.op in (ops.SEXT, ops.ZEXT, ops.SMAX):
            result = result.plus(_usual(term.operands[0]), coefficient)
        else:
            result = result.plus(Sum(I64, {term: 1}, 0), coefficient)
    return result


def _lead(load: Stream, store: Stream) -> Sum:
    """Return how many bytes the store has to go from its first place to the load's."""
    return load.base.minus(store.base).scaled(1 if store.step.constant > 0 else -1)
