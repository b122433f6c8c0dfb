"""Finding headers, and remembering which of them need not be read again."""

from __future__ import annotations

import os

from saphir.frontend.c.preprocessor.lexer import PPToken, spell
from saphir.frontend.c.tokens import STRING
from saphir.support.diagnostics import CompileError
from saphir.support.files import Files
from saphir.support.location import Location

_OUR_HEADERS = os.path.join(os.path.dirname(os.path.dirname(os.path.abspath(__file__))), "include")


class Header:
    __slots__ = ("guard", "is_system", "next_folder", "path")

    def __init__(self, path: str, is_system: bool = False, next_folder: int = 0) -> None:
        self.path = path
        self.is_system = is_system
        self.next_folder = next_folder  # Where an `#include_next` in this header starts looking.
        self.guard = ""  # The macro whose `#ifndef` encloses the whole file.


class HeaderSearch:
    __slots__ = ("_exists", "_first_system", "_folders", "_found", "_once")

    def __init__(self, files: Files, user_folders: list[str], system_folders: list[str]) -> None:
        self._exists = files.exists
        system = [_OUR_HEADERS, *system_folders]
        # A system folder keeps its place when `-I` names it too, or `#include_next` would break.
        seen = {os.path.abspath(folder) for folder in system}
        self._folders: list[str] = []
        for folder in user_folders:
            if os.path.abspath(folder) not in seen:
                seen.add(os.path.abspath(folder))
                self._folders.append(folder)
        self._first_system = len(self._folders)
        self._folders += system
        self._found: dict[tuple[str, str | None, int], Header | None] = {}
        self._once: set[str] = set()

    def find(self, name: str, includer: Header, is_next: bool) -> Header | None:
        """Look for a header. `name` still has its quotes or angle brackets."""
        beside = os.path.dirname(includer.path) if name[0] == '"' and not is_next else None
        key = (name[1:-1], beside, includer.next_folder if is_next else 0)
        if key not in self._found:
            self._found[key] = self._search(*key, includer.is_system)
        return self._found[key]

    def _search(self, name: str, beside: str | None, start: int, is_system: bool) -> Header | None:
        if beside is not None or os.path.isabs(name):
            path = os.path.join(beside or "", name)
            if self._exists(path):
                return Header(path, is_system)
        for index in range(start, len(self._folders)):
            path = os.path.join(self._folders[index], name)
            if self._exists(path):
                return Header(path, index >= self._first_system, index + 1)
        return None

    def include_once(self, header: Header) -> None:
        self._once.add(os.path.realpath(header.path))

    def is_included_once(self, header: Header) -> bool:
        return bool(self._once) and os.path.realpath(header.path) in self._once


def header_name(tokens: list[PPToken], location: Location) -> str:
    """Put `"name"` or `<name>` together from tokens."""
    if len(tokens) == 1 and tokens[0].kind == STRING and tokens[0].text[0] == '"':
        return tokens[0].text
    if len(tokens) > 2 and tokens[0].text == "<" and tokens[-1].text == ">":
        return f"<{spell(tokens[1:-1])}>"
    raise CompileError('expected "FILENAME" or <FILENAME>', location)
