"""CPU time by phase, for `-ftime-report`."""

from __future__ import annotations

from time import process_time


class Timers:
    """A stopwatch that is always running for exactly one phase, so the parts sum to the whole."""

    __slots__ = ("_since", "enabled", "function", "phase", "seconds")

    def __init__(self, enabled: bool = False) -> None:
        self.enabled = enabled
        self.seconds: dict[str, float] = {}
        # What is going on, which a status line or an internal error also wants to know.
        self.phase = "other"
        self.function = ""
        self._since = process_time()

    def start(self, phase: str) -> None:
        """End the current phase, and charge the time from now on to `phase`."""
        if self.enabled:
            now = process_time()
            self.seconds[self.phase] = self.seconds.get(self.phase, 0.0) + now - self._since
            self._since = now
        self.phase = phase

    def report(self) -> str:
        self.start("other")
        total = sum(self.seconds.values()) or 1e-9
        rows = [*self.seconds.items(), ("total", total)]
        return "\n".join(f"{name:<24}{time:8.3f} s {time / total:5.0%}" for name, time in rows)
