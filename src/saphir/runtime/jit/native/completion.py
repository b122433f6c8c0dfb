"""Adds to a translation's module what the run time has promised, around its optimization."""

from __future__ import annotations

from saphir.frontend.python.translation import (
    ALLOCATE,
    CHECK_DEPTH,
    GATHER,
    RELEASE,
    RETAIN,
    WORD,
    Translation,
)
from saphir.ir import ops
from saphir.ir.graph import ANY, const
from saphir.ir.module import EXTERNAL, INTERNAL, Function, Module, Variable, direct_callee
from saphir.ir.target import Target
from saphir.ir.types import I32, I64, PTR
from saphir.opt.pipeline import optimize
from saphir.opt.polls import insert_polls
from saphir.runtime.jit import layout
from saphir.runtime.jit.layout import StateFields as State
from saphir.runtime.jit.native.routine import Routine, word
from saphir.support.options import Context


def complete(translation: Translation, target: Target, context: Context) -> None:
    """Leave the module optimized, and ready for the back end."""
    module = translation.module
    translation.entry.linkage = EXTERNAL
    _drop_needless_counting(translation)
    optimize(module, target, context)
    roots = [translation.entry]
    if GATHER in module.symbols:
        from saphir.runtime.jit.native.launches import route_launches

        roots += route_launches(module)
    insert_polls(roots, module, target, context, State.alarm.offset, layout.POLL)
    if CHECK_DEPTH in module.symbols:
        _write_depth_check(module)
    for index, host in enumerate(translation.hosts):
        if host.function.name in module.symbols:
            _write_host_call(module, host.function, index)


def _drop_needless_counting(translation: Translation) -> None:
    """If nothing is ever allocated, every owner is borrowed, and no count matters."""
    sources = {ALLOCATE, *[h.function.name for h in translation.hosts if h.result.owners]}
    counting = []
    for function in translation.module.functions():
        for block in function.blocks:
            for value in block.instructions():
                callee = direct_callee(value) if value.op is ops.CALL else None
                if callee is not None and callee.name in sources:
                    return
                if callee is not None and callee.name in (RETAIN, RELEASE):
                    counting.append(value)
    for call in counting:
        call.remove()


def _write_depth_check(module: Module) -> None:
    """Python sets the limits when it is first asked, and serves as the poll of a recursion."""
    out = Routine(module, CHECK_DEPTH, I32, PTR, I64)
    out.function.linkage = INTERNAL
    state, depth = out.params
    here, ask = out.slot(WORD, WORD), out.block_with()
    out.require(ops.SLE, depth, out.get(state, State.deepest, I64), ask)
    floor = out.get(state, State.stack_floor, I64)
    out.require(ops.ULE, floor, out.convert(ops.PTRTOINT, I64, here), ask)
    alarm = out.emit(ops.VOLATILE_LOAD, I64, [out.offset(state, State.alarm.offset)], ANY)
    out.require(ops.EQ, alarm, word(0), ask)
    out.ret([const(I32, 0)])
    out.move_to_end(ask)
    request = out.python_object("deepen"), here, out.convert(ops.INTTOPTR, PTR, depth)
    status = out.external(layout.TO_PYTHON, I32, state, *request)
    out.ret([out.select(out.is_set(status), status, out.get(state, State.result, I32))])


def _write_host_call(module: Module, function: Function, index: int) -> None:
    handler = Variable(f"{layout.HOST}{index}", EXTERNAL)
    module.add(handler)
    out = Routine(module, function.name, I32, *function.signature.argument_types())
    function.linkage = INTERNAL
    state, result, *parts = out.params
    frame = out.slot(WORD * (len(parts) + 1), WORD)
    for place, part in enumerate(parts):
        out.store(out.offset(frame, WORD * place), part)
    out.ret([out.external(layout.TO_PYTHON, I32, state, handler.address, frame, result)])
