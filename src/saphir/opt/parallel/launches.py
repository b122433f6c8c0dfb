"""Finding the launches of parallel bodies, and the calls that a body makes to its team."""

from __future__ import annotations

from saphir.analysis.call_graph import CallGraph
from saphir.ir import ops, parallel
from saphir.ir.graph import Value
from saphir.ir.module import INTERNAL, Function, Module, direct_callee
from saphir.ir.types import I32, PTR, Signature
from saphir.support.diagnostics import CompileError


def callee_name(value: object) -> str:
    """Name the function that an instruction calls, or return ""."""
    callee = direct_callee(value) if isinstance(value, Value) and value.op is ops.CALL else None
    return "" if callee is None else callee.name


def team_calls(function: Function) -> list[Value]:
    """List the calls that `ir/parallel.py` defines, launches included."""
    values = [value for block in function.blocks for value in block.instructions()]
    return [value for value in values if callee_name(value).startswith(parallel.LAUNCH)]


def launches_by_body(module: Module) -> dict[Function, list[Value]]:
    """An outer body comes before those that it launches. Inlining may have copied a launch."""
    graph = CallGraph(module)
    launches: dict[Function, list[Value]] = {}
    for function in reversed(graph.bottom_up):
        for call in team_calls(function):
            if callee_name(call) == parallel.LAUNCH:
                launches.setdefault(_body_of(call), []).append(call)
    for body, calls in launches.items():
        if graph.use_count(body) != len(calls):
            raise CompileError(f"the parallel body {body} has other uses", body.location)
    return launches


def captures(launch: Value) -> list[tuple[int, Value]]:
    """Pair the index of each captured operand with the body's parameter for it."""
    body: Function = launch.args[parallel.BODY].aux
    return list(enumerate(body.entry.params[1:], parallel.CAPTURES))


def record_layout(body: Function) -> tuple[dict[Value, int], int]:
    """Lay out the captured values that a body uses, like a structure. Return offsets and size."""
    offsets: dict[Value, int] = {}
    size = 0
    for param in body.entry.params[1:]:
        if param.uses:
            offsets[param] = size + -size % min(param.type.size, 8)
            size = offsets[param] + param.type.size
    return offsets, size


def _body_of(launch: Value) -> Function:
    body = launch.args[parallel.BODY].aux if len(launch.args) >= parallel.CAPTURES else None
    types = (PTR, *[arg.type for arg in launch.args[parallel.CAPTURES :]])
    if not isinstance(body, Function) or not body.is_defined() or body.linkage != INTERNAL:
        raise CompileError("a launch needs an internal function as its body", launch.location)
    if body.signature != Signature(types, (I32,)):
        raise CompileError(f"the launch does not match the signature of {body}", launch.location)
    return body
