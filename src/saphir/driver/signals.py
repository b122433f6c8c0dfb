"""Ending tidily when we are told to: temporary files go, and so do workers."""

from __future__ import annotations

# `signal` would spend a millisecond of each start on its enumerations.
import _signal as signal  # type: ignore[import-not-found]


class Terminated(KeyboardInterrupt):
    """Like Ctrl-C, for the signal `number`."""

    def __init__(self, number: int) -> None:
        super().__init__()
        self.number = number


def _terminate(number: int, frame: object) -> None:
    raise Terminated(number)


class Interruptible:
    """Within `with`, SIGTERM and SIGHUP unwind the stack, unless they were ignored or handled."""

    __slots__ = ("_caught",)

    def __init__(self) -> None:
        self._caught: list[int] = []

    def __enter__(self) -> None:
        for number in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
            if signal.getsignal(number) == signal.SIG_DFL:
                try:
                    signal.signal(number, _terminate)
                except ValueError:
                    return  # Only the main thread may.
                self._caught.append(number)

    def __exit__(self, *exception: object) -> None:
        while self._caught:
            signal.signal(self._caught.pop(), signal.SIG_DFL)
