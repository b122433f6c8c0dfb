"""The shapes that loop passes rely on.

A preheader is the only way into a loop and leads nowhere else, so what it holds runs once each
time that the loop is entered. A loop is closed when its values leave it only as the arguments of
one block, so that a second version of the loop can join there.
"""

from __future__ import annotations

from saphir.analysis.counters import entry_edge
from saphir.analysis.loops import Loop
from saphir.analysis.manager import Analyses
from saphir.ir.builder import Builder
from saphir.ir.graph import Block, Edge, User, Value
from saphir.transform.edges import split_edge
from saphir.transform.ssa import block_of


def preheader_of(loop: Loop) -> Block | None:
    entry = entry_edge(loop)
    if entry is None or loop.header.label is not None or len(entry.source.succs) != 1:
        return None
    return entry.source


def ensure_preheaders(analyses: Analyses, loops: list[Loop]) -> bool:
    """Give each loop a preheader, unless its header is a landing block, whose edges are fixed.

    If any was added, the analyses are invalidated and the result is true.
    """
    lacking = [
        (loop.header, loop.entry_edges())
        for loop in loops
        if loop.header.label is None and preheader_of(loop) is None
    ]
    for header, entries in lacking:
        _funnel(header, entries)
    if lacking:
        analyses.invalidate()
    return bool(lacking)


def ensure_single_entries(analyses: Analyses) -> bool:
    """Give a preheader to each innermost loop that several edges enter. Counters need one start."""
    loops = analyses.loops().all
    lacking = [loop for loop in loops if not loop.children and entry_edge(loop) is None]
    return ensure_preheaders(analyses, lacking)


def _funnel(target: Block, edges: list[Edge]) -> None:
    """Lead several edges to their target through one new block."""
    funnel = target.function.new_block()
    args = []
    differing = []
    for index, arg in enumerate(edges[0].args):
        if any(edge.args[index] is not arg for edge in edges):
            differing.append(index)
            arg = funnel.add_param(arg.type)
        args.append(arg)
    builder = Builder(funnel)
    builder.location = edges[0].source.terminator.location
    builder.jump(target, args)
    for edge in edges:
        edge.redirect(funnel, [edge.args[index] for index in differing])


def outside_users(loop: Loop, value: Value) -> list[User]:
    """List the users of a loop's value that lie beyond the loop, exit edges included."""
    return [
        user
        for user in value.uses
        if not loop.contains(user.target if isinstance(user, Edge) else block_of(user))
    ]


def close_loop(loop: Loop, exit: Edge, values: list[Value]) -> Block:
    """Put a block on a loop's only exit edge, and pass `values` out through its parameters."""
    landing = split_edge(exit)
    for value in values:
        param = landing.add_param(value.type)
        for user in outside_users(loop, value):
            substitute(user, value, param)
        exit.add_arg(value)
    return landing


def substitute(user: User, old: Value, new: Value) -> None:
    index = -1
    for _ in range(old.uses[user]):
        index = user.args.index(old, index + 1)
        user.set_arg(index, new)
