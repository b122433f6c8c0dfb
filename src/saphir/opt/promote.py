"""Promotion: a memory cell that an innermost loop loads and stores lives in a register meanwhile.

    do *total += a[i];      =>    t = *total;
    while (++i < n);              do t += a[i]; while (++i < n);
                                  *total = t;

Nothing else in the loop may touch the cell, and the new load must not be able to trap. If the loop
might have stored nothing, a new store could trap or race with another thread. So then it is made
only if `t` differs from what was loaded, which proves that the program wrote the cell. Unlike a
flag, that leaves `if (a[i] > *top) *top = a[i]` a plain maximum for the vectorizer.

See Lu and Cooper, "Register Promotion in C Programs", 1997.
"""

from __future__ import annotations

from saphir.analysis.alias import AliasAnalysis
from saphir.analysis.counters import entry_edge
from saphir.analysis.execution import certain_instructions
from saphir.analysis.loops import Loop
from saphir.analysis.manager import Analyses
from saphir.ir import graph, ops
from saphir.ir.builder import Builder
from saphir.ir.graph import ANY, Block, Value
from saphir.ir.module import Function
from saphir.ir.types import INTEGERS, Type
from saphir.transform.edges import split_block, split_edge
from saphir.transform.loop_forms import is_regular, preheader_of
from saphir.transform.ssa import SsaBuilder, block_of

_MOST_ACCESSES = 96
_MOST_CELLS = 8
_MOST_EXITS = 8


class _Cell:
    """`accesses` lists its loads and stores in order. `is_written` says that one store must run."""

    __slots__ = ("accesses", "is_written", "store")

    def __init__(self, store: Value, accesses: list[Value], is_written: bool) -> None:
        self.store = store
        self.accesses = accesses
        self.is_written = is_written


def promote_cells(function: Function, analyses: Analyses) -> bool:
    alias = AliasAnalysis(function)
    found = []
    for loop in analyses.loops().all:
        entry = None if loop.children else entry_edge(loop)
        cells = [] if entry is None else _find_cells(loop, alias)
        if entry is not None and cells and analyses.allows(loop):
            found.append((loop, entry, cells, loop.exit_edges()))
    if not found:
        return False
    # One loop's exit may be the next one's entry, and must come ahead of that one's preheader.
    work = []
    for loop, entry, cells, edges in found:
        preheader = preheader_of(loop) or split_edge(entry)
        work.append((cells, [_load_ahead(cell, loop, preheader) for cell in cells], edges))
    exits = {edge: split_edge(edge) for _, _, edges in work for edge in edges}
    analyses.invalidate()

    ssa = SsaBuilder(analyses)
    diagnostics = analyses.context.diagnostics
    doubtful = []
    for cells, loads, edges in work:
        for cell, load in zip(cells, loads, strict=True):
            diagnostics.count("promote", "cells promoted")
            diagnostics.optimized("promote", "memory kept in a register in a loop", load.location)
            stores = _rewrite(cell, load, [exits[edge] for edge in edges], ssa)
            if not cell.is_written:
                doubtful += [(store, load) for store in stores]
            elif not load.uses:
                load.remove()
    for store, first in reversed(doubtful):
        _store_if_changed(store, first)
    analyses.invalidate()
    return True


def _find_cells(loop: Loop, alias: AliasAnalysis) -> list[_Cell]:
    body = [value for block in loop.own_blocks for value in block.instructions()]
    accesses = [value for value in body if value.op.reads or value.op.writes]
    stores = [v for v in accesses if v.op is ops.STORE and _is_fixed(v.args[0], loop)]
    if not stores or len(accesses) > _MOST_ACCESSES:
        return []
    if any(value.op is not ops.LOAD and value.op is not ops.STORE for value in accesses):
        return []
    if not is_regular(loop) or not 0 < len(loop.exit_edges()) <= _MOST_EXITS:
        return []

    certain = certain_instructions(loop)
    cells: list[_Cell] = []
    for store in stores:
        if any(store in cell.accesses for cell in cells):
            continue
        touching = [other for other in accesses if _is_same_cell(store, other, alias)]
        if _is_disturbed(touching, accesses, certain, alias):
            continue
        sure = [other.op for other in touching if other in certain]
        type = _type(store)
        is_readable = bool(sure) or alias.is_dereferenceable(store.args[0], type.size)
        if ops.STORE in sure or (is_readable and not type.is_vector and type.bits <= 64):
            cells.append(_Cell(store, touching, ops.STORE in sure))
    return cells[:_MOST_CELLS]


def _is_disturbed(
    own: list[Value], accesses: list[Value], certain: set[Value], alias: AliasAnalysis
) -> bool:
    """Might another access touch a cell? Each of its own counts, as some may never run."""
    # A store of another type may take the cell over, and must then be the one that lasts. It cannot
    # be that if the cell is sure to be read or written again before the loop is left. But where a
    # store is made only on a change, it must not be needed to give the cell its type back.
    is_written = any(access.op is ops.STORE and access in certain for access in own)
    sure = [access for access in (own if is_written else own[:1]) if access in certain]
    last = accesses.index(sure[-1]) if sure else 0
    probes = {(access.aux, access.op): access for access in own}
    return any(
        alias.may_alias(probe, other)
        for position, other in enumerate(accesses)
        if other not in own
        for probe in probes.values()
        if not (position < last and probe.op is other.op)
    )


def _is_fixed(address: Value, loop: Loop) -> bool:
    """Hoisting leaves the addition of a constant in the loop."""
    if loop.is_invariant(address):
        return True
    return address.op is ops.PTRADD and all(loop.is_invariant(arg) for arg in address.args)


def _is_same_cell(store: Value, other: Value, alias: AliasAnalysis) -> bool:
    distance = alias.address(store.args[0]).distance_to(alias.address(other.args[0]))
    return distance == 0 and _type(store) is _type(other)


def _type(access: Value) -> Type:
    return access.type if access.op is ops.LOAD else access.args[1].type


def _load_ahead(cell: _Cell, loop: Loop, preheader: Block) -> Value:
    store = cell.store
    builder = Builder.ahead_of(preheader.terminator)
    builder.location = store.location
    address = store.args[0]
    if not loop.is_invariant(address):
        address = builder.binary(ops.PTRADD, address.args[0], address.args[1])
    agree = all(other.aux is store.aux for other in cell.accesses)
    promises = store.aux if agree else ANY
    if not cell.is_written:  # The comparison needs the true bits, whatever type they have now.
        promises = graph.access(align=promises.align)
    return builder.load(_type(store), address, promises)


def _rewrite(cell: _Cell, first: Value, exits: list[Block], ssa: SsaBuilder) -> list[Value]:
    """Return the stores that take the place of the loop's."""
    # What is stored may be a load that is about to go, so each store becomes a copy for a while.
    definitions = {block_of(first): first}
    copies = []
    exposed = []
    for access in cell.accesses:
        block = block_of(access)
        if access.op is ops.STORE:
            definitions[block] = Builder.ahead_of(access).unary(ops.BITCAST, access.args[1])
            copies.append(definitions[block])
            access.remove()
        elif block in definitions:
            access.replace_with(definitions[block])
        else:
            exposed.append(access)

    readers = list(dict.fromkeys([block_of(load) for load in exposed])) + exits
    values = ssa.values_on_entry(first.type, definitions, readers)
    assert values is not None, "the loop has no landing blocks"
    for load in exposed:
        load.replace_with(values[block_of(load)])
    stores = []
    for block in exits:
        builder = Builder.ahead_of(block.terminator)
        builder.location = first.location
        stores.append(builder.store(first.args[0], values[block], first.aux))
    for copy in copies:
        copy.replace_with(copy.args[0])
    return stores


def _store_if_changed(store: Value, first: Value) -> None:
    head, following = block_of(store), store.next
    assert following is not None
    rest = split_block(following)
    storing = split_block(store)
    builder = Builder(head)
    builder.location = store.location
    old, new = first, store.args[1]
    if old.type.is_float:  # Compare the bits, for the sake of NaNs and the two zeros.
        old, new = [builder.convert(ops.BITCAST, INTEGERS[v.type.bits], v) for v in (old, new)]
    builder.branch(builder.compare(ops.NE, old, new), storing, rest)
    builder.move_to_end(storing)
    builder.jump(rest)
