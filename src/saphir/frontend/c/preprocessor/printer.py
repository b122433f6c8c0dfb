"""Preprocessed text, for `-E`."""

from __future__ import annotations

from saphir.frontend.c.preprocessor.lexer import SPACED, PPToken, quote, would_merge
from saphir.frontend.c.tokens import PRAGMA
from saphir.support.location import Source

_MOST_BLANK_LINES = 8


def print_tokens(tokens: list[PPToken], name: str, line_markers: bool) -> str:
    """Write each token on the line that it came from, so that later errors point there."""
    pieces = [f"# 1 {quote(name)}\n"] if line_markers else []
    line = 1
    previous = ""  # The last token on the current line.
    source: Source | None = None
    furthest = 0
    for token in tokens:
        # A macro's replacement jumps back and forth among the lines of its arguments: go only on.
        is_pragma = token.kind == PRAGMA
        if token.source is not source or token.offset > furthest or is_pragma or not previous:
            source, furthest = token.source, token.offset
            new_name, new_line, column = token.resolve()
            if previous and (is_pragma or new_line != line or new_name != name):
                pieces.append("\n")
                line += 1
                previous = ""
            if line_markers and new_name == name and 0 <= new_line - line <= _MOST_BLANK_LINES:
                pieces.append("\n" * (new_line - line))
            elif line_markers:
                pieces.append(f"# {new_line} {quote(new_name)}\n")
            name, line = new_name, new_line
            if not previous and not is_pragma:
                pieces.append(" " * (column - 1))
        if is_pragma:
            pieces.append(f"#pragma {token.text}\n")
            line += 1
            continue
        text = token.spelling()
        if previous and (token.flags & SPACED or would_merge(previous, text)):
            pieces.append(" ")
        pieces.append(text)
        previous = text
    if previous:
        pieces.append("\n")
    return "".join(pieces)
