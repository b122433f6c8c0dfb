"""Splitting edges and blocks."""

from __future__ import annotations

from saphir.ir.builder import Builder
from saphir.ir.graph import Block, Edge, Value


def split_edge(edge: Edge) -> Block:
    """Put a new block on an edge. The block's own edge takes over the arguments."""
    assert edge.target.label is None, "an indirect edge cannot be split"
    middle = edge.source.function.new_block()
    builder = Builder(middle)
    builder.location = edge.source.terminator.location
    builder.jump(edge.target, edge.args.copy())
    edge.redirect(middle, [])
    return middle


def split_block(first: Value) -> Block:
    """Move an instruction and all after it, with the outgoing edges, into a new block.

    The old block is left without a terminator. The cost is that of what moves, so a caller that
    splits one block many times works from its end.
    """
    head = first.block
    assert head is not None
    tail = head.function.new_block()
    value: Value | None = first
    while value is not None:
        following = value.next
        value.unlink()
        tail.insert(value)
        value = following
    tail.succs, head.succs = head.succs, []
    for edge in tail.succs:
        edge.source = tail
    return tail
