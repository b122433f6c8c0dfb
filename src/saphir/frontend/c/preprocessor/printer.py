"""Preprocessed text, for `-E`."""

from __future__ import annotations

from saphir.frontend.c.preprocessor.lexer import SPACED, Lexer, PPToken, quote
from saphir.frontend.c.preprocessor.source import IN_SYSTEM_HEADER
from saphir.frontend.c.tokens import PRAGMA
from saphir.support.location import Location, Source

_MOST_BLANK_LINES = 8


class Note:
    """A line between tokens: a marker with `flag`, or else the directive `text`.

    Every file gets a marker, even one without tokens, since ccache reads them to learn what an
    object depends on.
    """

    __slots__ = ("flag", "index", "location", "text")

    def __init__(self, index: int, location: Location, flag: str, text: str) -> None:
        self.index = index  # Of the token that follows.
        self.location = location
        self.flag = flag
        self.text = text


class Printer:
    """Writes each token on the line that it came from, so that later errors point there."""

    __slots__ = ("_has_markers", "_lexer", "_line", "_name", "_pieces", "_previous")

    def __init__(self, lexer: Lexer, name: str, has_markers: bool) -> None:
        self._lexer = lexer
        self._has_markers = has_markers
        self._pieces = [f"# 1 {quote(name)}\n"] if has_markers else []
        self._name = name
        self._line = 1
        self._previous = ""  # The last token on the current line.

    def text(self) -> str:
        self._end_line()
        return "".join(self._pieces)

    def write(self, tokens: list[PPToken], notes: list[Note]) -> None:
        start = 0
        for note in notes:
            self._write_tokens(tokens[start : note.index])
            self.write_note(note)
            start = note.index
        self._write_tokens(tokens[start:])

    def write_note(self, note: Note) -> None:
        self._end_line()
        self._go_to(note.location, note.flag)
        if note.text:
            self._pieces.append(note.text + "\n")
            self._line += 1

    def write_line(self, tokens: list[PPToken], location: Location) -> None:
        """Keep `tokens` on one line, as an assembler needs them."""
        self._end_line()
        self._go_to(location, "")
        for token in tokens:
            if token.kind != PRAGMA:
                self._write_token(token)

    def _write_tokens(self, tokens: list[PPToken]) -> None:
        source: Source | None = None
        furthest = 0
        for token in tokens:
            if token.kind == PRAGMA:
                self.write_note(Note(0, token, "", f"#pragma {token.text}"))
                continue
            # A replacement jumps back and forth among the lines of its arguments: go only on.
            if token.source is not source or token.offset > furthest or not self._previous:
                source, furthest = token.source, token.offset
                column = self._go_to(token, "")
                if not self._previous:
                    self._pieces.append(" " * (column - 1))
            self._write_token(token)

    def _write_token(self, token: PPToken) -> None:
        text, previous = token.spelling(), self._previous
        if previous and (token.flags & SPACED or self._lexer.would_merge(previous, text)):
            self._pieces.append(" ")
        self._pieces.append(text)
        self._previous = text

    def _end_line(self) -> None:
        if self._previous:
            self._pieces.append("\n")
            self._line += 1
            self._previous = ""

    def _go_to(self, location: Location, flag: str) -> int:
        """Move to the line of `location`, and return its column."""
        name, line, column = location.resolve()
        if flag or line != self._line or name != self._name:
            self._end_line()
            gap = line - self._line
            if not self._has_markers:
                pass
            elif name == self._name and 0 <= gap <= _MOST_BLANK_LINES and not flag:
                self._pieces.append("\n" * gap)
            else:
                flag += IN_SYSTEM_HEADER if location.source.is_system else ""
                self._pieces.append(f"# {line} {quote(name)}{flag}\n")
            self._name, self._line = name, line
        return column
