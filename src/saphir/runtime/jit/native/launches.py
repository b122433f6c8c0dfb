"""Sends the `prange` loops of an optimized module through team.py, which gives each thread a state.

The state stays a `const` call until now, so that it hides nothing from the optimizer.
"""

from __future__ import annotations

from saphir.frontend.python.translation import OWN_STATE, RELEASE, RETAIN
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Value
from saphir.ir.module import Function, Module, direct_callee
from saphir.ir.parallel import call_known
from saphir.ir.types import I32, PTR, Signature
from saphir.runtime.jit import layout

_SHARED = {RETAIN: layout.RETAIN_SHARED, RELEASE: layout.RELEASE_SHARED}


def route_launches(module: Module) -> list[Function]:
    """Return the functions that threads start in, which now take their state first."""
    launches = [
        call
        for function in module.functions()
        for call, callee in _calls(function)
        if callee.name == "__saphir_run_parallel"
    ]
    entries: list[Function] = list(dict.fromkeys([launch.args[1].aux for launch in launches]))
    for entry in entries:
        _take_state(entry)
    for launch in launches:
        builder = Builder.ahead_of(launch)
        args = [builder.function.entry.params[0], *launch.args[1:4]]
        launch.replace_with(call_known(builder, module, layout.RUN_TEAM, args, I32))
    reached = entries.copy()
    for function in reached:
        for call, callee in _calls(function):
            if callee.name in _SHARED:
                call_known(Builder.ahead_of(call), module, _SHARED[callee.name], call.args[1:])
                call.remove()
            elif callee.is_defined() and callee not in reached:
                reached.append(callee)
    return entries


def _calls(function: Function) -> list[tuple[Value, Function]]:
    values = [v for block in function.blocks for v in block.instructions() if v.op is ops.CALL]
    return [(call, callee) for call in values if (callee := direct_callee(call)) is not None]


def _take_state(function: Function) -> None:
    """The pool's record of the thread moves from the first parameter to a new last one."""
    state, thread = function.entry.params[0], function.entry.add_param(PTR)
    state.replace_uses(thread)
    function.signature = Signature(tuple([param.type for param in function.entry.params]), (I32,))
    for call, callee in _calls(function):
        if callee.name == OWN_STATE:
            call.replace_with(state)
        elif callee.name == function.name.removesuffix(".entry") != function.name:
            _take_state(callee)
            call.set_args([call.args[0], state, *call.args[2:], thread])
            call.aux = callee.signature
