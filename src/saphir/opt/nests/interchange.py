"""Interchange: the loop that walks along memory becomes the innermost.

    for (j) {                               for (j) s[j] = 0;
      s = 0;                                for (k)
      for (k) s += a[i][k] * b[k][j];  =>     for (j) s[j] += a[i][k] * b[k][j];
      c[i][j] = s;                          for (j) c[i][j] = s[j];
    }

The loop is distributed over its body to make perfect nests, and changes places with each inner
loop that gains by it. A variable that then passes between the pieces becomes a buffer on the
stack, and the loop is cut into strips that fit it. Every sum keeps the order of its terms (Allen
and Kennedy, "Automatic Loop Interchange", 1984).
"""

from __future__ import annotations

from saphir.analysis.dependence.polynomials import extremes, unknown
from saphir.ir.target import Target
from saphir.ir.types import I1
from saphir.opt.nests.costs import can_vectorize, far_strides, is_contiguous
from saphir.opt.nests.order import first_broken
from saphir.opt.nests.report import Report, describe
from saphir.opt.nests.tree import For, Nest, Node, Refusal, replaced

_FEWEST_TRIPS = 8
_BUFFER_BYTES = 4096
_MOST_BUFFERS = 4


def interchange(nest: Nest, target: Target, report: Report) -> None:
    originals = nest.loops()
    gains = {loop: _gains(nest, loop, target) for loop in originals}
    settled: set[int] = set()
    # Of two loops that gain as much, the inner one has less to pass.
    for loop in sorted(originals, key=lambda loop: (-sum(gains[loop].values()), -loop.counter)):
        counters = {inner.counter for inner in loop.loops()}
        if not gains[loop] or counters & settled:
            continue
        try:
            pieces, buffers = _with_buffers(nest, loop, _sink(loop, gains[loop]))
            body = replaced(nest.body, loop, pieces)
            broken = first_broken(nest, body)
            if broken is not None:
                raise Refusal(describe(broken))
        except Refusal as refusal:
            report.missed(f"loop not interchanged: {refusal}", loop)
        else:
            nest.body = body
            nest.buffers.update(buffers)
            settled |= counters
            report.done("loop interchanged to become the innermost", loop, loop)


def _gains(nest: Nest, outer: For, target: Target) -> dict[For, int]:
    """Rate the innermost loops that would be better off with this loop inside them."""
    gains = {}
    counter = outer.counter
    for inner in outer.loops()[1:]:
        if not inner.is_innermost() or outer.is_shorter_than(_FEWEST_TRIPS):
            continue
        statements = inner.statements()
        if not any(is_contiguous(place, counter) for s in statements for place in s.places()):
            continue
        saved = far_strides(statements, inner.counter) - far_strides(statements, counter)
        if saved < 0:
            continue
        before = can_vectorize(nest, statements, inner.counter, target)
        gain = 0 if before else 2 * saved + can_vectorize(nest, statements, counter, target)
        if gain:
            gains[inner] = gain
    return gains


def _sink(loop: For, gains: dict[For, int]) -> list[Node]:
    """Distribute a loop over its body, and move it into the loops that lead to a gain."""
    pieces: list[Node] = []
    staying: list[Node] = []
    for node in loop.body:
        if isinstance(node, For) and any(inner in gains for inner in node.loops()):
            if staying:
                pieces.append(loop.around(staying))
                staying = []
            pieces.append(_swap(loop, node, gains))
        else:
            staying.append(node)
    return [*pieces, loop.around(staying)] if staying else pieces


def _swap(outer: For, inner: For, gains: dict[For, int]) -> For:
    """Exchange two loops. The bounds of the new outer one are the shadow of both loops' bounds."""
    sunk, raised = outer.around(inner.body), inner.around([])
    shared = [bound for bound in inner.bounds if bound.stride(outer.counter).terms]
    sunk.bounds = outer.bounds + shared
    shadow = [upper.minus(lower) for upper in sunk.ends(1) for lower in sunk.ends(-1)]
    raised.bounds = extremes(
        [bound for bound in inner.bounds if bound not in shared]
        + [bound for bound in shadow if bound.stride(inner.counter).terms],
        -1,
    )
    for loop in (sunk, raised):
        strides = [bound.stride(loop.counter).terms for bound in loop.bounds]
        is_unit = all(stride in ({(): 1}, {(): -1}) for stride in strides)
        if not is_unit or not loop.ends(1) or not loop.ends(-1):
            raise Refusal("the bounds of an inner loop change too steeply")
    raised.body = _sink(sunk, gains)
    return raised


def _with_buffers(nest: Nest, loop: For, pieces: list[Node]) -> tuple[list[Node], dict[int, For]]:
    """Cut the pieces of a loop into strips, if a variable of one iteration lives in several."""
    copies = [copy for piece in pieces for copy in piece.loops() if copy.counter == loop.counter]
    homes: dict[int, For] = {}
    sizes: dict[int, int] = {}
    for copy in copies:
        for statement in copy.statements():
            for place in statement.places():
                is_private = loop.counter in nest.arrays[place.array].scope
                if is_private and homes.setdefault(place.array, copy) is not copy:
                    if place.type is I1:
                        raise Refusal("a truth value passes between its statements")
                    sizes[place.array] = place.size
    if not sizes:
        return pieces, {}
    if len(sizes) > _MOST_BUFFERS:
        raise Refusal("too many variables pass between its statements")

    strips = For(loop.counter + len(nest.assumptions.ranges), loop.position, loop.location)
    start, counter = unknown(strips.counter), unknown(loop.counter)
    strips.ordered, strips.body = loop.counter, pieces
    strips.bounds = [bound.substitute(loop.counter, start) for bound in loop.bounds]
    strips.step = _BUFFER_BYTES // max(sizes.values())
    for copy in copies:
        within = [counter.minus(start), start.offset(strips.step - 1).minus(counter)]
        is_one_strip = loop.is_shorter_than(strips.step + 1)
        copy.bounds = copy.bounds if is_one_strip else copy.bounds + within
    return [strips], dict.fromkeys(sizes, strips)
