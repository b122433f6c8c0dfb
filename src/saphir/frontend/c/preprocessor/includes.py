"""Finding headers, and remembering which of them need not be read again."""

from __future__ import annotations

import os

from saphir.frontend.c.preprocessor.lexer import PPToken, spell
from saphir.frontend.c.tokens import STRING
from saphir.ir.target import Target
from saphir.support.diagnostics import CompileError
from saphir.support.files import Files
from saphir.support.location import Location
from saphir.support.options import Options

OUR_HEADERS = os.path.join(os.path.dirname(os.path.dirname(os.path.abspath(__file__))), "include")


class Header:
    __slots__ = ("guard", "is_system", "next_folder", "path")

    def __init__(self, path: str, is_system: bool = False, next_folder: int = 0) -> None:
        self.path = path
        self.is_system = is_system
        self.next_folder = next_folder  # Where an `#include_next` in this header starts looking.
        self.guard = ""  # The macro whose `#ifndef` encloses the whole file.


class SearchPath:
    """The folders to search. `<name>` starts at `first_angled`."""

    __slots__ = ("first_angled", "first_system", "folders")

    def __init__(self, options: Options, target: Target) -> None:
        standard = [OUR_HEADERS, *target.system_include_paths] if options.standard_headers else []
        # A standard folder keeps its place when a flag names it, or `#include_next` would break.
        system = _without(options.system_paths, standard) + standard
        system += _without(options.after_paths, system)
        self.folders = _without(options.quote_paths, system)
        self.first_angled = len(self.folders)
        self.folders += _without(options.include_paths, system)
        self.first_system = len(self.folders)
        self.folders += system


def _without(folders: list[str], others: list[str]) -> list[str]:
    """Keep the first mention of each folder that is not among `others`."""
    seen = {os.path.abspath(folder) for folder in others} if folders else set()
    kept = []
    for folder in folders:
        if os.path.abspath(folder) not in seen:
            seen.add(os.path.abspath(folder))
            kept.append(folder)
    return kept


class HeaderSearch:
    __slots__ = ("_embed_folders", "_exists", "_found", "_once", "_path")

    def __init__(self, files: Files, options: Options, target: Target) -> None:
        self._exists = files.exists
        self._path = SearchPath(options, target)
        self._embed_folders = options.embed_paths
        self._found: dict[tuple[str, str | None, int], Header | None] = {}
        self._once: set[str] = set()

    def find(self, name: str, includer: Header, is_next: bool) -> Header | None:
        """Look for a header. `name` still has its quotes or angle brackets."""
        is_quoted = name[0] == '"'
        beside = os.path.dirname(includer.path) if is_quoted and not is_next else None
        start = 0 if is_quoted else self._path.first_angled
        key = (name[1:-1], beside, max(start, includer.next_folder) if is_next else start)
        if key not in self._found:
            self._found[key] = self._search(*key, includer.is_system)
        return self._found[key]

    def _search(self, name: str, beside: str | None, start: int, is_system: bool) -> Header | None:
        if beside is not None or os.path.isabs(name):
            path = os.path.join(beside or "", name)
            if self._exists(path):
                return Header(path, is_system)
        folders = self._path.folders
        for index in range(start, len(folders)):
            path = os.path.join(folders[index], name)
            if self._exists(path):
                return Header(path, index >= self._path.first_system, index + 1)
        return None

    def find_resource(self, name: str, includer: Header) -> str | None:
        """Look for the file that `#embed` names."""
        is_near = name[0] == '"' or os.path.isabs(name[1:-1])
        for folder in [os.path.dirname(includer.path)] * is_near + self._embed_folders:
            path = os.path.join(folder, name[1:-1])
            if self._exists(path):
                return path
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
