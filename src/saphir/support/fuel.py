"""Optimization fuel: the optimizer takes a given number of steps, and then no more.

A step is one run of a pass, or one transformation within it. The program is complete whenever the
fuel runs out, so a search over the amount finds the first step that breaks it.

See Whalley, "Automatic Isolation of Compiler Errors", 1994.
"""

from __future__ import annotations

from saphir.support.location import Location


class Fuel:
    __slots__ = ("last", "limit", "location", "running", "used")

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.used = 0
        self.running = ""  # The pass that took the last step.
        self.last = ""  # What it worked on.
        self.location: Location | None = None

    def start(self, name: str, subject: str, location: Location | None = None) -> bool:
        """Take the step of running a pass, if there is fuel for it."""
        if self.used < self.limit:
            self.running = name
        return self.spend(subject, location)

    def spend(self, subject: str, location: Location | None) -> bool:
        if self.used == self.limit:
            return False
        self.used += 1
        self.last, self.location = subject, location
        return True

    def describe(self) -> str:
        if not self.used:
            return "the optimizer took no step"
        return f"step {self.used} is the pass '{self.running}' on {self.last}"
