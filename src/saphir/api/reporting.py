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

    def add_warning(
        self, message: str, flag: str, location: Location | None, notes: list[diagnostics.Note]
    ) -> None:
        super().add_warning(message, flag, location, notes)
        self.records.append(diagnostic("warning", message, location))


def public_error(error: diagnostics.CompileError, log: Log | None = None) -> CompileError:
    log = log or Log()
    errors = [diagnostic("error", e.message, e.location) for e in (error, *error.later)]
    return CompileError("\n".join([str(error), *log.warnings]), (*errors, *log.records))
