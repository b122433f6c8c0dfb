"""Places in source text.

A location is a source and an offset into it. Lines and columns are worked out only when
somebody asks, so that making a location costs no more than making a token.
"""

from __future__ import annotations

from bisect import bisect_right


class Source:
    """A text that locations point into. A front end may subclass it to renumber lines."""

    __slots__ = ("_line_starts", "includer", "is_system", "name", "text")

    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.text = text
        self.is_system = False  # It is one of the system's headers, not the user's work.
        self.includer: Location | None = None  # The `#include` that brought it in.
        self._line_starts: list[int] = []

    def resolve(self, offset: int) -> tuple[str, int, int]:
        """Return the file name, line and column of `offset`, counted from 1."""
        starts = self._line_starts
        if not starts:
            start = 0
            for line in self.text.split("\n"):
                starts.append(start)
                start += len(line) + 1
        number = bisect_right(starts, offset)
        return self.name, number, offset - starts[number - 1] + 1

    def line_at(self, offset: int) -> str | None:
        """Return the line that holds `offset`, if the text is known."""
        start = self.text.rfind("\n", 0, offset) + 1
        end = self.text.find("\n", offset)
        return self.text[start:] if end < 0 else self.text[start:end]

    def expansions(self, location: Location) -> list[tuple[str, Location]]:
        """Return the macros that put a token here, each with a place in its definition."""
        return []


class Location:
    __slots__ = ("offset", "source")

    def __init__(self, source: Source, offset: int) -> None:
        self.source = source
        self.offset = offset

    def resolve(self) -> tuple[str, int, int]:
        return self.source.resolve(self.offset)

    def __str__(self) -> str:
        name, line, column = self.resolve()
        return f"{name}:{line}:{column}"


class _AbsentSource(Source):
    """One line of a file whose text we do not have. Offsets are columns."""

    __slots__ = ("line",)

    def __init__(self, name: str, line: int) -> None:
        super().__init__(name, "")
        self.line = line

    def resolve(self, offset: int) -> tuple[str, int, int]:
        return self.name, self.line, offset

    def line_at(self, offset: int) -> str | None:
        return None


def location_at(name: str, line: int, column: int) -> Location:
    """Make a location from its printed parts."""
    return Location(_AbsentSource(name, line), column)
