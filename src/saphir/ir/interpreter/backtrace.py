"""Where a run stopped, and the calls that led there."""

from __future__ import annotations

from itertools import groupby, pairwise

from saphir.ir.inlined import InlinedLocation
from saphir.ir.interpreter.frames import Frame
from saphir.support.diagnostics import CompileError, Note
from saphir.support.location import Location

_INNERMOST, _OUTERMOST = 8, 3  # The calls between these are left out.


def add_backtrace(error: CompileError, frames: list[Frame]) -> None:
    places = _places(frames)
    if not places:
        return
    error.location = places[0][1]
    calls = [(callee, at) for (callee, _), (_, at) in pairwise(places)]
    notes: list[Note] = []
    for (callee, at), run in groupby(calls):
        count = len(list(run))
        times = f", {count} times over" if count > 1 else ""
        notes.append((f"'{callee}' was called from here{times}", at))
    if len(notes) > _INNERMOST + _OUTERMOST + 1:
        notes[_INNERMOST:-_OUTERMOST] = [("more calls lie between these", None)]
    error.notes[:0] = notes


def _places(frames: list[Frame]) -> list[tuple[str, Location]]:
    """Return each function that is running, and where it stands, from the innermost outwards."""
    places: list[tuple[str, Location]] = []
    for frame in reversed(frames):
        location = frame.at.location or frame.function.location
        while isinstance(location, InlinedLocation):
            places.append((location.site.callee.name, location))
            location = location.site.location
        if location is not None:  # What the compiler made up, such as a check's handler, has none.
            places.append((frame.function.name, location))
    return places
