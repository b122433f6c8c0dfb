"""Runs a `prange` loop's body on the thread pool, with a state for each thread.

The calling thread keeps the call's state, so it goes on looking for signals, also while it waits.
A thread that fails stops those with later iterations, by their alarms. Earlier ones finish.
"""

from __future__ import annotations

from saphir.frontend.python.translation import DETAIL_WORDS, GATHER, MOST_THREADS, RELEASE, WORD
from saphir.ir import ops, parallel
from saphir.ir.graph import ANY, NULL, Block, Value, const
from saphir.ir.module import Module
from saphir.ir.types import I32, I64, PTR, VOID, Signature
from saphir.runtime.jit import layout
from saphir.runtime.jit.layout import Block as Header
from saphir.runtime.jit.layout import StateFields as State
from saphir.runtime.jit.layout import Team
from saphir.runtime.jit.native.routine import Routine, word
from saphir.systems import host

ENTRY = Signature((PTR, PTR, PTR), (I32,))  # The state, the captured values, the pool's thread.

_SHARE = "saphir.team.share"
_CANCEL = "saphir.team.cancel"
_AWAIT = "saphir.team.await"
_OK = const(I32, 0)

# The caller looks at its team this many times, then as often after yielding, and then naps.
_SPINS = 1 << 12
_NAPS_PER_MILLISECOND = 10


def write(module: Module) -> None:
    _gather(module)
    _cancel(module)
    _await(module)
    _share(module)
    _run(module)
    _retain(module)
    _release(module)


def _gather(module: Module) -> None:
    out = Routine(module, GATHER, I32, PTR, I64)
    state, count = out.params
    alone = out.exit(const(I32, 1))
    out.require(ops.EQ, out.external("omp_get_level", I32), _OK, alone)
    wanted = out.resize(out.external("omp_get_max_threads", I32), I64, False)
    wanted = out.binary(ops.SMIN, out.binary(ops.SMIN, wanted, count), word(MOST_THREADS))
    out.require(ops.SLT, word(1), wanted, alone)
    size = out.resize(wanted, I32, False)
    out.require(ops.SLT, out.get(state, State.member_count, I64), wanted, out.exit(size))
    request = out.python_object(layout.RECRUIT), NULL, out.convert(ops.INTTOPTR, PTR, wanted)
    status = out.external(layout.TO_PYTHON, I32, state, *request)
    out.ret([out.select(out.is_set(status), status, size)])


def _member(out: Routine, state: Value, number: Value) -> Value:
    offset = out.binary_const(ops.MUL, number, WORD)
    return out.load(PTR, out.binary(ops.PTRADD, out.get(state, State.members), offset))


def _each(out: Routine, state: Value, first: Value, end: Value) -> tuple[Value, Block, Block]:
    """Start a loop over members. Return one, and the blocks for the next and for after the last."""
    loop, step, done = out.block_with(I64), out.block_with(), out.block_with()
    out.jump(loop, [first])
    out.move_to_end(step)
    out.join(loop, out.binary_const(ops.ADD, loop.params[0], 1))
    out.require(ops.SLT, loop.params[0], end, done)
    return _member(out, state, loop.params[0]), step, done


def _cancel(module: Module) -> None:
    out = Routine(module, _CANCEL, VOID, PTR, I64)
    team, first = out.params
    worker, step, done = _each(out, out.get(team, Team.state), first, out.get(team, Team.size, I64))
    out.emit(ops.VOLATILE_STORE, VOID, [out.offset(worker, State.alarm.offset), word(1)], ANY)
    out.jump(step)
    out.move_to_end(done)
    out.ret([])


def _await(module: Module) -> None:
    """Return 0 once the workers have finished, or earlier the status of an interrupt."""
    out = Routine(module, _AWAIT, I32, PTR)
    (team,) = out.params
    state = out.get(team, Team.state)
    size = out.resize(out.external("omp_get_num_threads", I32), I64, False)
    loop, rested, again = out.block_with(I64), out.block_with(), out.block_with()
    out.join(loop, word(0))
    looks = loop.params[0]
    finished = out.emit(ops.ATOMIC_LOAD, I64, [out.offset(team, Team.finished.offset)], "acquire")
    out.require(ops.SLT, out.binary_const(ops.ADD, finished, 1), size, out.exit(_OK))
    out.require(ops.SLT, word(_SPINS), looks, again)
    patient = out.when(out.compare(ops.SLT, looks, word(2 * _SPINS)))
    out.external(host().give_way, I32)
    out.jump(rested)  # On a busy machine, each yield takes a whole time slice.
    out.move_to_end(patient)
    sleep, millisecond = host().nap
    out.external(sleep, VOID, const(I32, max(millisecond // _NAPS_PER_MILLISECOND, 1)))
    out.join(rested)
    alarm = out.emit(ops.VOLATILE_LOAD, I64, [out.offset(state, State.alarm.offset)], ANY)
    out.require(ops.NE, alarm, word(0), again)
    status = out.external(layout.POLL, I32, state)
    out.require(ops.EQ, status, _OK, out.exit(status))
    out.join(again)
    out.jump(loop, [out.binary_const(ops.ADD, looks, 1)])


def _share(module: Module) -> None:
    """What the pool calls in each thread."""
    out = Routine(module, _SHARE, I32, PTR, PTR)
    thread, team = out.params
    number = out.resize(out.external("omp_get_thread_num", I32), I64, False)
    own = _member(out, out.get(team, Team.state), number)
    args = [own, out.get(team, Team.record), thread]
    status = out.call(out.get(team, Team.entry), ENTRY, args)
    end = out.block_with(I32)
    is_leader = out.compare(ops.EQ, number, word(0))
    rest = out.when(out.binary(ops.AND, is_leader, out.compare(ops.EQ, status, _OK)))
    out.jump(end, [out.external(_AWAIT, I32, team)])
    out.move_to_end(rest)
    out.join(end, status)
    rest = out.when(out.is_set(end.params[0]))
    out.put(own, State.status, end.params[0])
    out.external(_CANCEL, VOID, team, out.binary_const(ops.ADD, number, 1))
    out.join(rest)
    finished = out.offset(team, Team.finished.offset)
    out.emit(ops.ATOMIC_RMW, I64, [finished, word(1)], ("add", "release"))
    out.ret([end.params[0]])


def _run(module: Module) -> None:
    out = Routine(module, layout.RUN_TEAM, I32, PTR, PTR, PTR, I32)
    state, entry, record, threads = out.params
    team, size = out.slot(layout.TEAM_BYTES, WORD), out.resize(threads, I64, False)
    schedule = const(I32, parallel.STATIC), word(0)
    for member, value in [(Team.state, state), (Team.entry, entry), (Team.record, record)]:
        out.put(team, member, value)
    several = out.when(out.compare(ops.EQ, size, word(1)))
    out.ret([out.external("__saphir_run_parallel", I32, _alone(module), team, threads, *schedule)])

    out.move_to_end(several)
    out.put(team, Team.size, size)
    out.put(team, Team.finished, word(0))
    out.put(state, State.status, word(0))
    worker, step, done = _each(out, state, word(1), size)
    for member in (State.alarm, State.status, State.error_type, State.stack_floor):
        out.put(worker, member, word(0))
    out.put(worker, State.deepest, word(layout.SHALLOW))
    out.jump(step)
    out.move_to_end(done)

    # Any thread may need the GIL, which the caller may or may not hold.
    gil = out.api("PyGILState_Ensure", I32)
    saved = out.api("PyEval_SaveThread", PTR)
    share = module.symbols[_SHARE].address
    status = out.external("__saphir_run_parallel", I32, share, team, threads, *schedule)
    out.api("PyEval_RestoreThread", VOID, saved)
    out.api("PyGILState_Release", VOID, gil)

    worker, step, done = _each(out, state, word(1), size)
    out.external(layout.SWEEP, VOID, worker)
    out.jump(step)
    out.move_to_end(done)
    out.require(ops.NE, status, _OK, out.exit(status))
    _adopt_failure(out, state, size)
    out.ret([status])


def _alone(module: Module) -> Value:
    out = Routine(module, "saphir.team.alone", I32, PTR, PTR)
    thread, team = out.params
    args = [out.get(team, Team.state), out.get(team, Team.record), thread]
    out.ret([out.call(out.get(team, Team.entry), ENTRY, args)])
    return out.function.address


def _adopt_failure(out: Routine, state: Value, size: Value) -> None:
    """Move the exception of the first thread that failed to the call's state."""
    failed, step, done = _each(out, state, word(0), size)
    out.require(ops.NE, out.get(failed, State.status, I32), _OK, step)
    error = [State.error_type, State.error_value, State.error_traceback]
    for member in error:
        value = out.get(failed, member)
        out.put(failed, member, NULL)
        out.put(state, member, value)
    out.require(ops.NE, failed, state, done)
    out.memcpy(state, failed, WORD * DETAIL_WORDS)
    out.join(done)
    # A request overwrites the exception of the state that makes it, so a spare one does.
    spare = out.slot(State.live.offset, WORD)
    out.put(spare, State.self, out.get(state, State.self))
    out.external(layout.TO_PYTHON, I32, spare, out.python_object(layout.DISBAND), NULL, NULL)
    late = out.when(out.is_set(out.get(spare, State.error_type)))
    for member in error:  # A signal's handler has raised meanwhile, which takes precedence.
        out.api("Py_DecRef", VOID, out.get(state, member))
        out.put(state, member, out.get(spare, member))
    out.join(late)


def _retain(module: Module) -> None:
    out = Routine(module, layout.RETAIN_SHARED, VOID, PTR)
    count = out.offset(out.need(out.params[0], out.exit()), Header.count.offset)
    out.emit(ops.ATOMIC_RMW, I64, [count, word(1)], ("add", "relaxed"))
    out.ret([])


def _release(module: Module) -> None:
    """The caller holds all that is shared, so only a thread's own blocks lose their last count."""
    out = Routine(module, layout.RELEASE_SHARED, VOID, PTR, PTR)
    state, block = out.params
    done = out.exit()
    count = out.offset(out.need(block, done), Header.count.offset)
    shared = out.when(
        out.compare(ops.EQ, out.emit(ops.ATOMIC_LOAD, I64, [count], "relaxed"), word(1))
    )
    out.external(RELEASE, VOID, state, block)
    out.ret([])
    out.move_to_end(shared)
    out.emit(ops.ATOMIC_RMW, I64, [count, word(1)], ("sub", "relaxed"))
    out.ret([])
