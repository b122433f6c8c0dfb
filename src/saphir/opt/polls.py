"""Lets a program be interrupted, by testing a flag on the back edges that could run for long.

    latch:                                latch:
      branch %more, loop(%i), done          branch %more, test, done
                                          test:
                                            %alarm = volatile_load i64 %flag
                                            branch %alarm == 0, loop(%i), poll(%i) unlikely
                                          poll(%j):
                                            %status = call @poll(%state)
                                            branch %status == 0, loop(%j), fail

It runs after all other passes, so that none of them sees a call or a second exit. An innermost
loop gets no poll if its trip count is small, or if it steps through memory, which must soon end.
Another counted one is polled only between chunks of many iterations.
No level runs it: it is for front ends whose functions take a state and return a status.
"""

from __future__ import annotations

from saphir.analysis.loops import Loop
from saphir.analysis.manager import Analyses
from saphir.analysis.scev import Evolution
from saphir.analysis.trip_count import trip_count
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import ANY, Edge, Value, const
from saphir.ir.module import Function, Module, direct_callee
from saphir.ir.target import Target
from saphir.ir.types import I32, I64, PTR, Signature
from saphir.support.options import Context
from saphir.transform.chunks import Chunks, CountedLatch, constant_offset, counted_latch
from saphir.transform.edges import split_block, split_edge

_FEW_ITERATIONS = 1 << 16
_FEW_CALLS = 3
_DEPTH = 8
_POLL = Signature((PTR,), (I32,))


def insert_polls(
    roots: list[Function], module: Module, target: Target, context: Context, flag: int, routine: str
) -> None:
    """Poll in `roots`, whose first parameter is the state, and in all that they pass it to.

    While the word at the offset `flag` in the state is nonzero, `routine(state)` is called. If that
    gives a nonzero status, the function returns it as its first result.
    """
    functions = roots.copy()
    for function in functions:
        analyses = Analyses(function, module, target, context)
        state = function.entry.params[0]
        callees = _callees(state)
        functions += [callee for callee in dict.fromkeys(callees) if callee not in functions]
        edges, counted = _edges_to_poll(analyses, state)
        if len(callees) > _FEW_CALLS and function not in roots:  # A shallow tree can be vast.
            rest = split_block(function.entry.terminator)
            edges.append(Builder(function.entry).jump(rest))
        if edges or counted:
            if routine not in module.symbols:
                declared = Function(routine, _POLL)
                declared.attributes.add("cold")
                module.add(declared)
            address = module.symbols[routine].address
            for edge in edges:
                _poll_on(edge, state, flag, address)
            for latch in counted:
                _poll_on(Chunks(latch).finish(const(I64, _FEW_ITERATIONS)), state, flag, address)


def _callees(state: Value) -> list[Function]:
    """List, for each call, the function that is given the state and returns a status."""
    callees = []
    for user in state.uses:
        if isinstance(user, Value) and user.op is ops.CALL and user.args[1:2] == [state]:
            callee = direct_callee(user)
            if callee and callee.is_defined() and callee.signature.results[:1] == (I32,):
                callees.append(callee)
    return callees


def _edges_to_poll(analyses: Analyses, state: Value) -> tuple[list[Edge], list[CountedLatch]]:
    """Every cycle, with one entry or several, has an edge that goes back in the order."""
    rank = {block: rank for rank, block in enumerate(analyses.order())}
    edges = [e for block in rank for e in block.succs if rank[e.target] <= rank[block]]
    exempt, counted = set(), []
    for loop in analyses.loops().all if edges else ():
        if not loop.children and _has_quick_body(loop, state):
            if _ends_soon(loop, analyses):
                exempt.update(loop.back_edges)
            elif latch := counted_latch(loop):
                exempt.add(latch.edge)
                counted.append(latch)
    return [edge for edge in edges if edge not in exempt], counted


def _has_quick_body(loop: Loop, state: Value) -> bool:
    return not any(
        value.op in (ops.MEMCPY, ops.MEMSET) or (value.op is ops.CALL and state in value.args)
        for block in loop.own_blocks
        for value in block.instructions()
    )


def _ends_soon(loop: Loop, analyses: Analyses) -> bool:
    accesses = []
    for block in loop.own_blocks:
        if all(analyses.dominators().dominates(block, e.source) for e in loop.back_edges):
            accesses += [value for value in block.instructions() if value.op in ops.ACCESSES]
    if any(_step(access.args[0], loop, _DEPTH) for access in accesses):
        return True
    evolution = Evolution(loop, analyses)
    for exit in loop.exit_edges():
        count = trip_count(evolution, exit)
        if count is not None and not count.provisos and count.most() <= _FEW_ITERATIONS:
            return True
    return False


def _step(value: Value, loop: Loop, depth: int) -> int | None:
    """Return by how much an address grows in each iteration, if that is a constant.

    Scalar evolution would need a loop with one way in, and by now many have several.
    """
    if loop.is_invariant(value):
        return 0
    op, args = value.op, value.args
    if not depth or value.type not in (I64, PTR):
        return None
    if op is ops.PARAM and value.block is loop.header:
        steps = {constant_offset(edge.args[value.aux]) for edge in loop.back_edges}
        base, step = steps.pop()
        return step if base is value and not steps else None
    if op not in (ops.ADD, ops.PTRADD, ops.SUB, ops.MUL, ops.SHL):
        return None
    left, right = [_step(arg, loop, depth - 1) for arg in args]
    if left is None or right is None:
        return None
    if op is not ops.MUL and op is not ops.SHL:
        return (left - right if op is ops.SUB else left + right) & I64.mask
    if args[1].op is not ops.CONST:
        return None
    factor: int = args[1].aux if op is ops.MUL else 1 << (args[1].aux & 63)
    return left * factor & I64.mask


def _poll_on(edge: Edge, state: Value, flag: int, routine: Value) -> None:
    function, header, args = edge.source.function, edge.target, edge.args.copy()
    test = split_edge(edge)
    location = test.terminator.location
    test.remove_terminator()
    poll, fail = function.new_block(), function.new_block()
    out = Builder(test)
    out.location = location
    alarm = out.emit(ops.VOLATILE_LOAD, I64, [out.offset(state, flag)], ANY)
    onward, aside = out.branch(out.compare(ops.EQ, alarm, const(I64, 0)), header, poll)
    onward.set_args(args)
    aside.set_args(args.copy())
    aside.unlikely = True

    # These copies are what the call makes the allocator spill, and not the loop's own values.
    out.move_to_end(poll)
    copies = [poll.add_param(param.type) for param in header.params]
    status = out.call(routine, _POLL, [state])
    onward, aside = out.branch(out.compare(ops.EQ, status, const(I32, 0)), header, fail)
    onward.set_args(copies)
    aside.unlikely = True
    out.move_to_end(fail)
    out.ret([status, *[const(type, 0) for type in function.signature.results[1:]]])
