"""A status line on the terminal, for a compilation that takes a while."""

from __future__ import annotations

import os
import signal
import time

from saphir.support.diagnostics import printable
from saphir.support.timers import Timers

_FIRST_DELAY = 2.0  # In seconds. Most files are done by then, and show nothing.
_INTERVAL = 0.25
_CLEAR_LINE = b"\r\x1b[K"


class Progress:
    """Redraws itself by a timer, so that the compiler pays nothing for it."""

    __slots__ = ("_is_shown", "_started", "timers", "title")

    def __init__(self) -> None:
        self.title = ""
        self.timers = Timers()
        self._is_shown = False
        self._started = time.monotonic()

    def start(self) -> None:
        signal.signal(signal.SIGALRM, self._draw)
        delay = max(_INTERVAL, self._started + _FIRST_DELAY - time.monotonic())
        signal.setitimer(signal.ITIMER_REAL, delay, _INTERVAL)

    def stop(self) -> None:
        """Leave the line empty for a message."""
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, signal.SIG_IGN)
        if self._is_shown:
            self._is_shown = False
            _write(_CLEAR_LINE)

    def _draw(self, number: int, frame: object) -> None:
        timers = self.timers
        parts = [self.title, "" if timers.phase == "other" else timers.phase, timers.function]
        line = f"[{time.monotonic() - self._started:.0f} s] " + ": ".join(filter(None, parts))
        try:
            if os.tcgetpgrp(2) != os.getpgrp():
                return  # A job in the background leaves the terminal to the shell.
            width = os.get_terminal_size(2).columns or 80
        except OSError:
            width = 80
        self._is_shown = True
        _write(_CLEAR_LINE + os.fsencode(printable(line)[: width - 1]))


def _write(data: bytes) -> None:
    try:
        os.write(2, data)
    except OSError:
        pass  # The terminal is gone, which is no reason to stop compiling.
