"""Errors, warnings and optimization remarks, in the form that gcc's users know."""

from __future__ import annotations

from saphir.support.location import Location

TYPE_CHECKING = False
if TYPE_CHECKING:
    from saphir.support.warning_flags import Policy

_WIDEST_EXCERPT = 160
_LONGEST_TRAIL = 6  # Of includes, or of macros. A longer one loses its middle.

Note = tuple[str, Location | None]


class CompileError(Exception):
    """The input is wrong, or asks for something that saphir cannot do.

    Where the front end has found several errors, this is the first, and `later` has the others.
    """

    def __init__(
        self, message: str, location: Location | None = None, notes: list[Note] | None = None
    ) -> None:
        super().__init__(message)
        self.message = message
        self.location = location
        self.notes = notes or []
        self.later: list[CompileError] = []

    def rendered(self) -> str:
        return explain("error", self.message, self.location, self.notes)

    def __str__(self) -> str:
        return "\n".join([error.rendered() for error in (self, *self.later)])

    def __reduce__(self) -> tuple[object, ...]:
        # Dask pickles a public error's context too, and a location leads to all of the source.
        return CompileError, (self.message,)


class FatalError(CompileError):
    """Nothing after this error is worth reading."""


class SettingError(ValueError):
    """A variable of the environment has a value that makes no sense."""


class InternalError(Exception):
    """A check of the compiler's own work failed: a bug in saphir, not in the input."""


class Diagnostics:
    """Collects what one compilation has to say. `flags` are the command line's `-W` flags."""

    __slots__ = ("_policy", "counters", "dumps", "errors", "flags", "remarks", "warnings")

    def __init__(self, counting: bool = False, flags: list[str] | None = None) -> None:
        self.flags = [] if flags is None else flags
        self._policy: Policy | None = None
        self.warnings: list[str] = []
        # Those that were recovered from, each with the number of warnings ahead of it.
        self.errors: dict[CompileError, int] = {}
        self.remarks: list[Remark] = []
        # By pass and event, or None unless `-fstats` asks for them.
        self.counters: dict[tuple[str, str], int] | None = {} if counting else None
        # A pass, and the text of what it changed, for `-fdump-ir`.
        self.dumps: list[tuple[str, str]] = []

    def policy(self) -> Policy:
        if self._policy is None:
            from saphir.support.warning_flags import Policy

            self._policy = Policy(self.flags)
        return self._policy

    def warn(
        self,
        message: str,
        location: Location | None,
        name: str = "",
        notes: list[Note] | None = None,
        pragmas: dict[str, str] | None = None,
    ) -> None:
        """`name` is that of the `-W` flag, which may silence the warning or make it an error."""
        severity = self.policy().severity(name, pragmas)
        if severity == "error":
            flag = f"-Werror={name}" if name else "-Werror"
            self.error(CompileError(f"{message} [{flag}]", location, notes))
        elif severity == "warning":
            self.add_warning(message, f" [-W{name}]" if name else "", location, notes or [])

    def add_warning(
        self, message: str, flag: str, location: Location | None, notes: list[Note]
    ) -> None:
        self.warnings.append(explain("warning", message + flag, location, notes))

    def error(self, error: CompileError) -> None:
        """Keep an error that the caller can recover from, unless there are too many."""
        if len(self.errors) == self.policy().error_limit != 0:
            raise FatalError("too many errors; -fmax-errors=0 shows them all")
        self.errors.setdefault(error, len(self.warnings))

    def failure(self, last: CompileError | None = None) -> CompileError:
        """Return what to raise: all errors so far, and the `last` one, which ended the reading."""
        if last is not None:
            self.errors.setdefault(last, len(self.warnings))
        first, *later = self.errors
        first.later = later
        return first

    def messages(self) -> list[str]:
        """Return the warnings and the errors, in the order in which they came up."""
        texts = self.warnings.copy()
        for error, position in reversed(self.errors.items()):
            texts.insert(position, error.rendered())
        return texts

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


def explain(severity: str, message: str, location: Location | None, notes: list[Note]) -> str:
    """Render a message with the includes that lead to it, the macros that made it, and `notes`."""
    includes = []
    place = location and location.source.includer
    while place is not None:
        name, line, _ = place.resolve()
        includes.append(printable(f"In file included from {name}:{line}:"))
        place = place.source.includer
    macros = [] if location is None else location.source.expansions(location)
    expanded = [render("note", f"expanded from macro '{name}'", at) for name, at in macros]
    lines = [*_shortened(includes[::-1]), render(severity, message, location)]
    return "\n".join([*lines, *_shortened(expanded), *[render("note", *note) for note in notes]])


def _shortened(trail: list[str]) -> list[str]:
    if len(trail) <= _LONGEST_TRAIL:
        return trail
    half = _LONGEST_TRAIL // 2
    return [*trail[:half], f"({len(trail) - 2 * half} more like these)", *trail[-half:]]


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
