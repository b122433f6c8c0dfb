"""The shapes that loop passes rely on.

- A preheader is the only way into a loop and leads nowhere else, so what it holds runs once each
  time that the loop is entered.
- A single latch holds the only back edge.
- An exit is dedicated if all the edges into its target come from one loop.
- A loop is closed if its values leave it only as arguments of exit edges. A copy of a closed loop
  needs no SSA repair, since its exits pass its own values.

Edges into a landing block are fixed, so a loop that such an edge enters, closes or leaves may lack
these forms. `is_regular` tells.
"""

from __future__ import annotations

from saphir.analysis.counters import entry_edge
from saphir.analysis.loops import Loop, Loops
from saphir.analysis.manager import Analyses
from saphir.ir.builder import Builder
from saphir.ir.graph import Block, Edge, User, Value
from saphir.ir.module import Function
from saphir.support.location import Location
from saphir.transform.edges import split_edge
from saphir.transform.ssa import SsaBuilder, block_of


def establish_forms(function: Function, analyses: Analyses) -> bool:
    """Give every loop all four forms. The analyses are valid afterwards."""
    loops = analyses.loops()
    funnels = []
    for loop in loops.all:
        if loop.header.label is None:
            if preheader_of(loop) is None:
                funnels.append(loop.entry_edges())
            if len(loop.back_edges) > 1:
                funnels.append(loop.back_edges)
    for edges in funnels:
        _funnel(edges[0].target, edges)
    if funnels:
        analyses.invalidate()
    shared = _shared_exits(analyses.order(), analyses.loops())
    for edges in shared:
        _funnel(edges[0].target, edges)
    if shared:
        analyses.invalidate()
    return _close_all(analyses) or bool(funnels or shared)


def missing_form(analyses: Analyses) -> str | None:
    """Describe the first fault in the forms of a function's loops, if there is one."""
    loops = analyses.loops()
    exits = _exit_blocks(loops)
    for loop in loops.all:
        if loop.header.label is None and preheader_of(loop) is None:
            return f"the loop at {loop.header} has no preheader"
        if loop.header.label is None and len(loop.back_edges) > 1:
            return f"the loop at {loop.header} has several latches"
        if _can_close(loop, exits[loop], analyses.function):
            for value in _open_values(loop):
                return f"the loop at {loop.header} is not closed over {value}"
    for edges in _shared_exits(analyses.order(), loops):
        return f"the exit {edges[0]} is not dedicated"
    return None


def is_regular(loop: Loop) -> bool:
    """Is this loop sure to have all the forms, once they are established?"""
    return not loop.header.function.labels or all(
        block.label is None and all(edge.target.label is None for edge in block.succs)
        for block in loop.blocks()
    )


def _shared_exits(order: list[Block], loops: Loops) -> list[list[Edge]]:
    """Group, by loop and target, the exit edges whose target has other predecessors too."""
    shared = []
    for block in order:
        if len(block.preds) > 1 and block.label is None:
            groups: dict[Loop, list[Edge]] = {}
            for edge in block.preds:
                loop = loops.loop_of(edge.source)
                if loop is not None and not loop.contains(block):
                    groups.setdefault(loop, []).append(edge)
            shared += [edges for edges in groups.values() if len(edges) < len(block.preds)]
    return shared


def _exit_blocks(loops: Loops) -> dict[Loop, dict[Block, None]]:
    exits: dict[Loop, dict[Block, None]] = {loop: {} for loop in loops.all}
    for inner in loops.all:
        for block in inner.own_blocks:
            for edge in block.succs:
                loop: Loop | None = inner
                while loop is not None and not loop.contains(edge.target):
                    exits[loop][edge.target] = None
                    loop = loop.parent
    return exits


def _can_close(loop: Loop, exits: dict[Block, None], function: Function) -> bool:
    """With one exit there is nothing to join. A join of several may fall on a landing block."""
    return not function.labels or (is_regular(loop) and len(exits) <= 1)


def _open_values(loop: Loop) -> dict[Value, list[User]]:
    """Find the values of a loop's own blocks that are used in blocks outside it."""
    found = {}
    for block in loop.own_blocks:
        for defined in (*block.params, *block.instructions()):
            for value in defined.results or (defined,):
                for user in value.uses:
                    place = block_of(user)
                    if place is not block and not loop.contains(place):
                        found[value] = [u for u in value.uses if not loop.contains(block_of(u))]
                        break
    return found


def is_closed(loop: Loop) -> bool:
    """Ask before copying a loop in a function with labels, where not every loop can be closed."""
    if not loop.header.function.labels:
        return True
    return is_regular(loop) and not any(
        not loop.contains(block_of(user))
        for block in loop.blocks()
        for defined in (*block.params, *block.instructions())
        for value in defined.results or (defined,)
        for user in value.uses
    )


def _close_all(analyses: Analyses) -> bool:
    """Inner loops go first, since the parameters that close one belong to the loop around it."""
    loops = analyses.loops()
    exits = _exit_blocks(loops)
    ssa = None
    changed = False
    for loop in reversed(loops.all):
        if not _can_close(loop, exits[loop], analyses.function):
            continue
        for value, users in _open_values(loop).items():
            changed = True
            dominators, home = analyses.dominators(), block_of(value)
            params = {}
            for exit in exits[loop]:
                if dominators.dominates(home, exit):
                    params[exit] = exit.add_param(value.type)
                    for edge in exit.preds:
                        edge.add_arg(value)
            readers = dict.fromkeys([block_of(user) for user in users])
            if len(params) == 1:
                reaching = dict.fromkeys(readers, next(iter(params.values())))
            else:
                ssa = ssa or SsaBuilder(analyses)
                others = [block for block in readers if block not in params]
                joined = ssa.values_on_entry(value.type, params, others)
                assert joined is not None, "the function has no landing blocks"
                reaching = joined | params
            for user in users:
                user.replace_arg(value, reaching[block_of(user)])
    return changed


def preheader_of(loop: Loop) -> Block | None:
    entry = entry_edge(loop)
    if entry is None or loop.header.label is not None or len(entry.source.succs) != 1:
        return None
    return entry.source


def loop_location(loop: Loop) -> Location | None:
    """Return the place that a remark about the loop names."""
    return loop.back_edges[0].source.terminator.location or loop.header.terminator.location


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
            user.replace_arg(value, param)
        exit.add_arg(value)
    return landing
