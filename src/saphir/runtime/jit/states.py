"""The state of a call, and what machine code asks of Python through it.

Loops poll `alarm`, which a short-lived thread sets a while after the last poll. The poll then runs
Python code, and so CPython runs any signal handlers. We install no handler, so any will do.
"""

from __future__ import annotations

import ctypes
import sys
from _thread import _local
from ctypes import c_void_p
from operator import methodcaller

from saphir.runtime.jit import layout, symbols
from saphir.systems import at_fork, host

# The bytes of freed blocks that a state may keep. There is one state for each call in progress.
_POOL_OF_FIRST = 256 << 20
_POOL_OF_OTHERS = 32 << 20

_STACK_RESERVE = 256 << 10  # For a few more frames, and whatever they call.

_states: dict[int, State] = {}
# The addresses of those that no call is using. A call takes the last.
_idle: list[int] = []
_thread = _local()

_restore_error = symbols.api("PyErr_Restore", None, c_void_p, c_void_p, c_void_p)


class State(layout.StateFields):
    error_type: int

    def __init__(self) -> None:
        self.is_first = not _states
        self.prepare(_POOL_OF_FIRST if self.is_first else _POOL_OF_OTHERS)
        _states[self.address] = self

    def prepare(self, pool_limit: int) -> None:
        self.address = ctypes.addressof(self)
        self.ring = self.address + layout.StateFields.live.offset
        self.tickers: list[c_void_p] = []  # At most one. A list lets one thread alone take it.
        self.alarm = 1
        self.self = id(self)
        self.live.next = self.live.previous = self.ring
        self.pool_limit = pool_limit
        self.team: list[State] = []
        symbols.keep_for_ever(self)

    def poll(self) -> None:
        _poll(self)

    def take_error(self) -> BaseException | None:
        """Return and forget the exception that a request raised."""
        error = self.error_type, self.error_value, self.error_traceback
        if error[0]:
            self.error_type = 0
            try:
                _restore_error(*error)
            except BaseException as exception:
                return exception
        return None

    def stop_ticker(self) -> None:
        self.alarm = 1  # The ticker looks at it too.
        try:
            ticker = self.tickers.pop()
        except IndexError:
            return
        host().join_thread(ticker)


def take() -> State:
    try:
        state = _states[_idle.pop()]
    except IndexError:
        state = State()
    state.deepest, state.stack_floor = layout.SHALLOW, 0
    return state


def put_back(state: State) -> None:
    _idle.insert(sys.maxsize if state.is_first else 0, state.address)


def _poll(state: State) -> None:
    state.stop_ticker()
    ticker, tick = c_void_p(), symbols.address(layout.TICK)
    try:
        state.alarm = 0
        host().start_thread(ticker, tick, state.address)
    finally:  # A signal handler may raise at any point.
        if ticker:
            state.tickers.append(ticker)
        else:
            state.alarm = 1


def _deepen(state: State) -> None:
    """Given a stack address and a depth, leave in `result` whether that is too deep."""
    if state.alarm:
        state.poll()
    if not hasattr(_thread, "stack_floor"):
        bottom, size = host().stack()
        if not size:
            raise RecursionError("cannot recurse further, as the size of the stack is unknown")
        _thread.stack_floor = bottom + min(_STACK_RESERVE, size // 2)
    state.deepest, state.stack_floor = sys.getrecursionlimit(), _thread.stack_floor
    state.result = state.result > state.deepest or state.arguments < state.stack_floor


def _stop_tickers() -> None:
    """Python warns of a fork while there are other threads."""
    for state in list(_states.values()):
        state.stop_ticker()


def _forget_tickers() -> None:
    for state in _states.values():
        state.tickers.clear()
        state.alarm = 1


at_fork(before=_stop_tickers, after_in_child=_forget_tickers)
symbols.share("idle_states", _idle)
symbols.share("poll", methodcaller("poll"))
symbols.share("deepen", _deepen)
