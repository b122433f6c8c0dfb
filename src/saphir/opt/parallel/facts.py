"""Tells a parallel body what its launchers know about the values that it captures.

    func @f(ptr restrict %a) {
      call @saphir.parallel(@body, ..., %a, 100)
    func @body(ptr %thread, ptr %a, i64 %n)   =>   func @body(ptr %thread, ptr restrict %a, i64 %n)
      ... %n ...                                     ... 100 ...

A fact must hold at every launch of the body.
"""

from __future__ import annotations

from saphir.analysis.alias import call_reads, call_writes
from saphir.analysis.origins import OUTSIDE, Origins
from saphir.ir import ops, parallel
from saphir.ir.graph import NULL, User, Value
from saphir.ir.module import Function, Variable
from saphir.ir.types import PTR
from saphir.opt.parallel.launches import callee_name, captures, team_calls


def propagate_constants(launches: list[Value]) -> None:
    for index, param in captures(launches[0]):
        value = launches[0].args[index]
        if _is_same_for_all_threads(value) and all(c.args[index] is value for c in launches):
            param.replace_uses(value)


def mark_restricted(body: Function, launches: list[Value]) -> None:
    if not _may_synchronize(body):
        indices = set.intersection(*[_exclusive_captures(launch) for launch in launches])
        body.restricted |= {param.aux for index, param in captures(launches[0]) if index in indices}


def trust_disjoint(body: Function, indices: set[int]) -> None:
    """Pointers to different objects are `restrict`, if the body comes by no other pointer."""
    values = [value for block in body.blocks for value in block.instructions()]
    sources = (ops.LOAD, ops.CALL, ops.INTTOPTR)
    has_others = any(
        (value.type is PTR and value.op in sources)
        or (
            value.op is ops.CALL
            and not callee_name(value).startswith(parallel.LAUNCH)
            and call_reads(value)
        )
        for value in values
    )
    if not has_others and not _may_synchronize(body):
        origins = Origins(body)
        body.restricted |= {n for n in indices if not origins.escapes(body.entry.params[n])}


def check_independence(body: Function) -> None:
    """A body that can tell its threads apart may give each data that its iterations share."""
    values = [value for block in body.blocks for value in block.instructions()]
    edges = [edge for block in body.blocks for edge in block.succs]
    if any(_may_name_thread(user) for user in (*values, *edges)):
        for value in values:
            value.flags &= ~ops.INDEPENDENT


def _may_name_thread(user: User) -> bool:
    """A call that writes stays in its loop, and there keeps the vectorizer away by itself."""
    if any(isinstance(arg.aux, Variable) and arg.aux.thread_local for arg in user.args):
        return True
    if not isinstance(user, Value) or user.op is not ops.CALL:
        return False
    return not call_writes(user) and not user.type.is_float


def _is_same_for_all_threads(value: Value) -> bool:
    if isinstance(value.aux, Variable):
        return not value.aux.thread_local
    return value.op is ops.CONST or isinstance(value.aux, Function)


def _may_synchronize(body: Function) -> bool:
    """Under a lock, a thread may see another's stores, which `restrict` would deny."""
    for block in body.blocks:
        for value in block.instructions():
            name = callee_name(value)
            if name in (parallel.RANGE, parallel.ON_HOST) or name.startswith(parallel.REDUCE):
                continue
            if value.op is ops.CALL:
                if call_writes(value):
                    return True
            elif value.op.reads and value.op.writes and value.op is not ops.MEMCPY:
                return True
    return False


def _exclusive_captures(launch: Value) -> set[int]:
    """Find the captured pointers that are the body's only way to their objects."""
    assert launch.block is not None
    function = launch.block.function
    pointers = {i: launch.args[i] for i, param in captures(launch) if param.type is PTR}
    # A launch is no escape for a pointer that its body does not keep.
    hidden = []
    for call in team_calls(function):
        if callee_name(call) == parallel.LAUNCH:
            inside = Origins(call.args[parallel.BODY].aux)
            for index, param in captures(call):
                if param.type is PTR and not inside.escapes(param):
                    hidden.append((call, index, call.args[index]))
    for call, index, _ in hidden:
        call.set_arg(index, NULL)

    origins = Origins(function)
    found = {index: origins.of(pointer) for index, pointer in pointers.items()}
    exclusive = set()
    if None not in found.values():
        for index, own in found.items():
            others = [o for i, those in found.items() if i != index for o in those or ()]
            if all(origins.are_distinct(a, b) for a in own or () for b in (OUTSIDE, *others)):
                exclusive.add(index)

    for call, index, pointer in hidden:
        call.set_arg(index, pointer)
    return exclusive
