"""Errors, warnings and optimization remarks, in the form that gcc's users know."""

from __future__ import annotations

from saphir.support.location import Location

_WIDEST_EXCERPT = 160


class CompileError(Exception):
    """The input is wrong, or asks for something that saphir cannot do."""

    def __init__(self, message: str, location: Location | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.location = location

    def __str__(self) -> str:
        return render("error", self.message, self.location)


class InternalError(Exception):
    """A check of the compiler's own work failed: a bug in saphir, not in the input."""


class Diagnostics:
    """Collects what one compilation has to say short of an error."""

    __slots__ = ("counters", "dumps", "remarks", "warnings")

    def __init__(self, counting: bool = False) -> None:
        self.warnings: list[str] = []
        self.remarks: list[Remark] = []
        # By pass and event, or None unless `-fstats` asks for them.
        self.counters: dict[tuple[str, str], int] | None = {} if counting else None
        # A pass, and the text of what it changed, for `-fdump-ir`.
        self.dumps: list[tuple[str, str]] = []

    def warn(self, message: str, location: Location | None) -> None:
        self.warnings.append(render("warning", message, location))

    def optimized(self, origin: str, message: str, location: Location | None) -> None:
        self.remarks.append(Remark("optimized", origin, message, location))

    def missed(self, origin: str, message: str, location: Location | None) -> None:
        self.remarks.append(Remark("missed", origin, message, location))

    def count(self, origin: str, event: str, amount: int = 1) -> None:
        """Add to a counter of the pass `origin`, such as "blocks merged"."""
        counters = self.counters
        if counters is not None and amount:
            counters[origin, event] = counters.get((origin, event), 0) + amount

    def statistics(self) -> list[str]:
        rows = sorted((self.counters or {}).items())
        return [f"{amount:8} {origin}: {event}" for (origin, event), amount in rows]


class Remark:
    """What the pass named `origin` did ("optimized") or why it did not ("missed")."""

    __slots__ = ("kind", "location", "message", "origin")

    def __init__(self, kind: str, origin: str, message: str, location: Location | None) -> None:
        self.kind = kind
        self.origin = origin
        self.message = message
        self.location = location

    def __str__(self) -> str:
        return f"{self.location or 'saphir'}: {self.kind}: {self.message}"


def render(severity: str, message: str, location: Location | None) -> str:
    """Format `file:line:column: severity: message`, then the source line and a caret."""
    heading = printable(f"{location or 'saphir'}: {severity}: {message}")
    if location is None:
        return heading
    line = location.source.line_at(location.offset)
    if line is None:
        return heading
    column = location.resolve()[2] - 1
    # Machine-made lines can be megabytes long: show the part around the caret.
    start = max(0, column - _WIDEST_EXCERPT // 2) if len(line) > _WIDEST_EXCERPT else 0
    excerpt = printable(line[start : start + _WIDEST_EXCERPT].rstrip("\r"))
    indent = "".join(c if c == "\t" else " " for c in excerpt[: column - start])
    return f"{heading}\n{excerpt}\n{indent}^"


def printable(text: str) -> str:
    """Keep control characters and undecodable bytes away from the user's terminal."""
    return "".join(c if c == "\t" or c.isprintable() else "?" for c in text)
