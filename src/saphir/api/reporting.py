"""Turns the compiler's private errors and messages into the public ones."""

from __future__ import annotations

from saphir.api.errors import CompileError, Diagnostic
from saphir.support import diagnostics
from saphir.support.location import Location


def diagnostic(severity: str, message: str, location: Location | None) -> Diagnostic:
    place = (None, None, None) if location is None else location.resolve()
    return Diagnostic(severity, message, *place)


class Log(diagnostics.Diagnostics):
    """Keeps warnings as data too."""

    __slots__ = ("records",)

    def __init__(self) -> None:
        super().__init__()
        self.records: list[Diagnostic] = []

    def warn(self, message: str, location: Location | None) -> None:
        super().warn(message, location)
        self.records.append(diagnostic("warning", message, location))


def public_error(error: diagnostics.CompileError, log: Log | None = None) -> CompileError:
    log = log or Log()
    first = diagnostic("error", error.message, error.location)
    return CompileError("\n".join([str(error), *log.warnings]), (first, *log.records))
