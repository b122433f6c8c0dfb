"""The states of the threads that help a call with its `prange` loops. See native/team.py."""

from __future__ import annotations

import ctypes

from saphir.runtime.jit import layout, symbols
from saphir.runtime.jit.states import State

_POOL = 32 << 20


class _Cancelled(BaseException):
    """Stops a thread whose iterations come after one that has failed. No caller sees it."""


class Worker(State):
    """It has no ticker, so its alarm means only that it is to stop."""

    def __init__(self) -> None:
        self.prepare(_POOL)

    def poll(self) -> None:
        raise _Cancelled


def _recruit(state: State) -> None:
    """See to it that there is a state for each of `result` threads. The first is the call's."""
    team = state.team = state.team or [state]
    team += [Worker() for _ in range(state.result - len(team))]
    table = (ctypes.c_int64 * len(team))(*[member.address for member in team])
    state.table, state.members, state.member_count = table, ctypes.addressof(table), len(team)


def _disband(state: State) -> None:
    """After a failure, drop the exceptions of the workers. The first is the call's by now."""
    for worker in state.team[1:]:
        worker.take_error()


symbols.share(layout.RECRUIT, _recruit)
symbols.share(layout.DISBAND, _disband)
