"""Finds the loads whose bytes a kernel never writes, which may use the read-only cache."""

from __future__ import annotations

from saphir.analysis.alias import call_writes
from saphir.analysis.origins import OUTSIDE, Origins
from saphir.codegen.gpu.model import callee_name, instructions
from saphir.ir import ops
from saphir.ir.graph import Value
from saphir.ir.module import Function, Variable


def invariant_loads(function: Function) -> set[Value]:
    """Copies must have been expanded. Types are no help here: only distinct objects count."""
    origins = Origins(function)
    body = instructions(function)
    # Every thread runs the kernel's code, so its own writes are all that there are.
    is_whole = "kernel" in function.attributes
    written: dict[Value, None] = {}
    for value in body:
        if value.op is ops.CALL:
            if not callee_name(value) and call_writes(value):
                written[OUTSIDE] = None
        elif value.op.writes and value.args:
            found = origins.of(value.args[0])
            is_whole = is_whole and found is not None
            written.update(dict.fromkeys(found or ()))

    verdicts: dict[Value, bool] = {}

    def is_invariant(origin: Value) -> bool:
        if origin not in verdicts:
            is_constant = isinstance(origin.aux, Variable) and origin.aux.readonly
            verdicts[origin] = is_constant or (
                is_whole and all(_are_apart(origin, other, origins) for other in written)
            )
        return verdicts[origin]

    loads = [value for value in body if value.op is ops.LOAD]
    return {
        load
        for load in loads
        if (sources := origins.of(load.args[0])) is not None and all(map(is_invariant, sources))
    }


def _are_apart(read: Value, written: Value, origins: Origins) -> bool:
    is_group = isinstance(written.aux, Variable) and written.aux.group
    return (is_group and read is not written) or origins.are_distinct(read, written)
