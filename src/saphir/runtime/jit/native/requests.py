"""The way from compiled code into Python, and the thread that makes loops take it."""

from __future__ import annotations

from saphir.ir import ops
from saphir.ir.graph import ANY, NULL, const
from saphir.ir.module import Module
from saphir.ir.types import I32, I64, PTR, VOID
from saphir.runtime.jit import layout
from saphir.runtime.jit.layout import StateFields as State
from saphir.runtime.jit.native.routine import Routine, word
from saphir.systems import host

# The ticker sleeps in short naps, so that a fork need not wait long for it to end.
_NAPS = 20
_NAP_MILLISECONDS = 5


def write(module: Module) -> None:
    _to_python(module)
    out = Routine(module, layout.POLL, I32, PTR)
    handler = out.python_object("poll")
    out.ret([out.external(layout.TO_PYTHON, I32, out.params[0], handler, NULL, NULL)])
    _tick(module)


def _to_python(module: Module) -> None:
    """Call `handler(state)` with the GIL. If it raises, keep the exception and return -1."""
    out = Routine(module, layout.TO_PYTHON, I32, PTR, PTR, PTR, PTR)
    state, handler, arguments, result = out.params
    out.put(state, State.arguments, arguments)
    out.put(state, State.result, result)
    gil = out.api("PyGILState_Ensure", I32)
    answer = out.api("PyObject_CallOneArg", PTR, handler, out.get(state, State.self))
    out.api("Py_DecRef", VOID, answer)
    error = [State.error_type, State.error_value, State.error_traceback]
    out.api("PyErr_Fetch", VOID, *[out.offset(state, member.offset) for member in error])
    out.api("PyGILState_Release", VOID, gil)
    out.ret([out.select(out.is_set(answer), const(I32, 0), const(I32, -1))])


def _tick(module: Module) -> None:
    out = Routine(module, layout.TICK, PTR, PTR)
    alarm = out.offset(out.params[0], State.alarm.offset)
    loop, ring = out.block_with(I64), out.block_with()
    out.join(loop, word(_NAPS))
    out.require(ops.EQ, out.emit(ops.VOLATILE_LOAD, I64, [alarm], ANY), word(0), ring)
    out.require(ops.NE, loop.params[0], word(0), ring)
    sleep, millisecond = host().nap
    out.external(sleep, VOID, const(I32, _NAP_MILLISECONDS * millisecond))
    out.jump(loop, [out.binary_const(ops.SUB, loop.params[0], 1)])
    out.move_to_end(ring)
    out.emit(ops.VOLATILE_STORE, VOID, [alarm, word(1)], ANY)
    out.ret([NULL])
