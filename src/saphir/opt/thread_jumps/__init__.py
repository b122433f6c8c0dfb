"""Jump threading, or split-if: an edge that already decides a later test skips that test.

    yes:  jump join(true)                   yes:  jump then
    no:   jump join(%c)             =>      no:   jump join(%c)
    join(i1 %b):                            join(i1 %b):
          branch %b, then, else                   branch %b, then, else

An edge decides by what it passes, or by the tests that dominate it. The blocks from there to the
test are copied once for each outcome, without the test (Mueller and Whalley, "Avoiding Conditional
Branches by Code Replication", 1995). `search.py` finds such threads, and `copy.py` makes them. All
decisions of a round come first, so that the trees are rebuilt and SSA is repaired once per round.

Copying a loop's header can give the loop several entries, and loop passes would then not see it.
So only `thread_state_machines` does that, after they have run: each case of a switch in a loop then
jumps straight to the next one, which saves an indirect jump that is hard to predict.
"""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.ir import ops
from saphir.ir.graph import Block, Edge
from saphir.ir.module import Function
from saphir.opt.clean_cfg import clean_cfg
from saphir.opt.thread_jumps.copy import make_threads
from saphir.opt.thread_jumps.search import Search, Thread

__all__ = ["thread_jumps", "thread_state_machines"]

_ROUNDS = 3  # Each takes an edge past one more test.

# In instructions. The tuples go by optimization level.
_LARGEST_THREAD = (10, 4, 10, 16)
_GROWTH = 200  # A function may grow by half, and by this much more.
_LARGEST_TRANSITION = 60
_LARGEST_MACHINE = (400, 0, 400, 1200)


def thread_jumps(function: Function, analyses: Analyses) -> bool:
    diagnostics = analyses.context.diagnostics
    limit = _LARGEST_THREAD[min(analyses.context.options.level, 3)]
    budget = None
    changed = False
    for _ in range(_ROUNDS):
        search = Search(analyses, limit, crosses_headers=False)
        claimed: set[Edge] = set()
        chosen = []
        for block in analyses.order():
            for thread in search.threads_to(block):
                budget = _GROWTH + _size(analyses.order()) // 2 if budget is None else budget
                location = block.terminator.location
                if thread.size > min(limit, budget):
                    message = f"did not thread jumps: {thread.size} instructions to copy"
                    diagnostics.missed("thread-jumps", message, location)
                elif thread.claim_entries(claimed) and analyses.allows(block.terminator):
                    budget -= thread.size
                    chosen.append(thread)
                    diagnostics.optimized("thread-jumps", "threaded jumps past this test", location)
        if not chosen:
            break
        _apply("thread-jumps", chosen, function, analyses)
        changed = True
    return changed


def thread_state_machines(function: Function, analyses: Analyses) -> bool:
    diagnostics = analyses.context.diagnostics
    limit = _LARGEST_MACHINE[min(analyses.context.options.level, 3)]
    switches = [block for block in analyses.order() if block.terminator.op is ops.SWITCH]
    if not switches:
        return False
    loops = analyses.loops()
    search = Search(analyses, _LARGEST_TRANSITION, crosses_headers=True)
    budget = limit + _size(analyses.order()) // 2
    claimed: set[Edge] = set()
    chosen: list[Thread] = []
    for block in switches:
        loop = loops.loop_of(block)
        threads = [] if loop is None else search.threads_to(block)
        # Skipping the switch only on the way into the loop gains nothing.
        if loop is None or not any(loop.contains(e.source) for t in threads for e in t.entries):
            continue
        size = sum([thread.size for thread in threads])
        location = block.terminator.location
        if size > min(limit, budget):
            message = f"did not thread this state machine: {size} instructions to copy"
            diagnostics.missed("thread-states", message, location)
        elif analyses.allows(block.terminator):
            budget -= size
            chosen += [thread for thread in threads if thread.claim_entries(claimed)]
            message = f"threaded {len(threads)} states of this switch round its loop"
            diagnostics.optimized("thread-states", message, location)
    if chosen:
        _apply("thread-states", chosen, function, analyses)
    return bool(chosen)


def _apply(name: str, threads: list[Thread], function: Function, analyses: Analyses) -> None:
    diagnostics = analyses.context.diagnostics
    for thread in threads:
        diagnostics.count(name, "edges threaded", len(thread.entries))
        diagnostics.count(name, "blocks copied", len(thread.blocks))
    make_threads(threads, function, analyses)
    clean_cfg(function, analyses)


def _size(blocks: list[Block]) -> int:
    return sum([len(block.instructions()) for block in blocks])
