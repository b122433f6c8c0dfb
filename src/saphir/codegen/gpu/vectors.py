"""Joins neighbouring loads, or stores, into one access of two or four registers.

    %x = access [%r + 0], aligned to 8      =>      %x, %y = access [%r + 0]
    %y = access [%r + 4]

Loads move up to the first of their run, and stores down to the last. A run of loads ends at any
write, and a run of stores at any other access.
"""

from __future__ import annotations

from saphir.codegen.gpu.accesses import accessed_type
from saphir.codegen.gpu.alignment import WIDEST
from saphir.codegen.gpu.model import ACCESS, ARGUMENT
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Block, Value
from saphir.ir.types import VOID


def join_accesses(block: Block) -> None:
    # The accesses since the last that they cannot pass, by all that they share but the offset.
    runs: dict[tuple[object, ...], dict[int, Value]] = {}
    positions: dict[Value, int] = {}
    last: tuple[object, ...] = ()
    for position, value in enumerate(block.instructions()):
        if not (value.op.reads or value.op.has_effect):
            continue
        key = _key(value)
        is_store = key[:1] == (ops.STORE,)
        passes = key == last if is_store else key[:1] == last[:1] == (ops.LOAD,)
        if not passes or (is_store and value.aux.offset in runs.get(key, ())):
            for run in runs.values():
                _join_run(run, positions)
            runs = {}
        if key and accessed_type(value).size >= 4 and value.aux.segment != ARGUMENT:
            positions[value] = position
            runs.setdefault(key, {}).setdefault(value.aux.offset, value)
        last = key


def _key(value: Value) -> tuple[object, ...]:
    if value.op is not ACCESS or value.aux.op not in (ops.LOAD, ops.STORE):
        return ()
    at = value.aux
    return at.op, accessed_type(value), value.args[0], at.segment, at.symbol, at.is_invariant


def _join_run(run: dict[int, Value], positions: dict[Value, int]) -> None:
    for offset in sorted(run):
        if offset not in run:
            continue
        first = run[offset]
        size = accessed_type(first).size
        for count in (4, 2):
            offsets = range(offset, offset + count * size, size)
            if count * size <= min(first.aux.align, WIDEST) and all(n in run for n in offsets):
                _join([run.pop(n) for n in offsets], positions)
                break


def _join(members: list[Value], positions: dict[Value, int]) -> None:
    first = members[0]
    in_order = sorted(members, key=positions.__getitem__)
    if first.type is VOID:
        args = [first.args[0], *[member.args[1] for member in members]]
        Builder.ahead_of(in_order[-1]).emit(ACCESS, VOID, args, first.aux)
    else:
        types = (first.type,) * len(members)
        joined = Builder.ahead_of(in_order[0]).emit_several(
            ACCESS, types, [first.args[0]], first.aux
        )
        for member, result in zip(members, joined.results, strict=True):
            member.replace_uses(result)
    for member in members:
        member.remove()
