"""Colours messages the way that gcc and clang do."""

from __future__ import annotations

import re

_HEADING = re.compile(r"(.*?: )((?:internal |fatal )?error|warning|note)(: .*)")
_CARET = re.compile(r"[ \t]*\^")
_BOLD, _RED, _GREEN, _MAGENTA, _CYAN = "1", "1;31", "1;32", "1;35", "1;36"


def coloured(text: str) -> str:
    lines = text.split("\n")
    for index, line in enumerate(lines):
        is_excerpt = index + 1 < len(lines) and _CARET.fullmatch(lines[index + 1])
        if _CARET.fullmatch(line):
            lines[index] = line[:-1] + _paint(_GREEN, "^")
        elif not is_excerpt and (match := _HEADING.fullmatch(line)):
            place, severity, message = match.groups()
            colour = {"warning": _MAGENTA, "note": _CYAN}.get(severity, _RED)
            lines[index] = _paint(_BOLD, place) + _paint(colour, severity + ":") + message[1:]
    return "\n".join(lines)


def _paint(colour: str, text: str) -> str:
    return f"\x1b[{colour}m{text}\x1b[0m"
