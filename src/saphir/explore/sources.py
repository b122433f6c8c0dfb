"""The user's text: which lines the page needs, made printable and highlighted."""

from __future__ import annotations

import linecache
from typing import Any

from saphir.support.files import Files
from saphir.support.location import Location, Source

# Each kind of token that has a colour, by Pygments' name, with the class that the page gives it.
_CLASSES = (
    ("Token.Comment.Preproc", "directive"),
    ("Token.Name.Decorator", "directive"),
    ("Token.Comment", "comment"),
    ("Token.Keyword.Type", "type"),
    ("Token.Keyword", "keyword"),
    ("Token.Operator.Word", "keyword"),
    ("Token.Literal.String", "string"),
    ("Token.Literal.Number", "number"),
    ("Token.Name.Function", "symbol"),
)


def visible(text: str) -> str:
    """Spell out what would hide or reorder text: controls, and bytes that were not UTF-8."""
    if text.isprintable():
        return text
    return "".join([c if c == "\t" or c.isprintable() else _escape(ord(c)) for c in text])


def _escape(code: int) -> str:
    if 0xDC80 <= code <= 0xDCFF:
        return f"\\x{code & 0xFF:02x}"
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"


class _File:
    def __init__(self, name: str, text: str | None) -> None:
        self.name = name
        self.is_whole = text is not None
        lines = [] if text is None else text.removesuffix("\n").split("\n")
        self.lines = dict(enumerate(lines, 1))


class Sources:
    """Names each place as "file number:line".

    A file is shown whole only if it is the user's and was compiled. Of any other, such as a system
    header or a name from `#line`, only the lines that code comes from are shown.
    """

    def __init__(self, files: Files, units: list[Source], language: str) -> None:
        self._files = files
        self._language = language
        self._units = units
        self._shown: list[_File] = []
        self._places: dict[tuple[Source, int], str] = {}
        self._texts: dict[str, list[_File]] = {}
        self._excerpts: dict[str, _File] = {}

    def place(self, location: Location | None) -> str:
        if location is None:
            return ""
        key = location.source, location.offset
        if key not in self._places:
            self._places[key] = self._find(location)
        return self._places[key]

    def is_users(self, place: str) -> bool:
        return bool(place) and self._shown[int(place.partition(":")[0])].is_whole

    def _find(self, location: Location) -> str:
        name, number, _ = location.resolve()
        line = location.source.line_at(location.offset)
        if line is None:
            return ""
        if name not in self._texts:
            self._texts[name] = [_File(name, text) for text in self._read(name)]
        file = next((f for f in self._texts[name] if f.lines.get(number) == line), None)
        if file is None:
            file = self._excerpts.setdefault(name, _File(name, None))
            file.lines[number] = line
        if file not in self._shown:
            self._shown.append(file)
        return f"{self._shown.index(file)}:{number}"

    def _read(self, name: str) -> list[str]:
        """Several units of a library may have one name."""
        if self._language == "python":
            return ["".join(linecache.getlines(name))]
        units = [*self._units, self._files.main]
        texts = [unit.text for unit in units if unit is not None and unit.name == name]
        if any(path == name and not is_system for path, _, is_system in self._files.included):
            texts.append(self._files.read(name).text)
        return texts

    def describe(self) -> list[dict[str, Any]]:
        """Return each file's name and lines. A line is its number, then classes and texts."""
        described = []
        for file in self._shown:
            numbers = sorted(file.lines)
            lines = [visible(file.lines[number].removesuffix("\r")) for number in numbers]
            # An excerpt may begin a comment and never end it, so its lines are read one by one.
            pieces = [lines] if file.is_whole else [[line] for line in lines]
            tokens = [line for piece in pieces for line in _highlight(piece, self._language)]
            rows = [[number, *line] for number, line in zip(numbers, tokens, strict=True)]
            described.append({"name": visible(file.name), "lines": rows})
        return described


def _highlight(lines: list[str], language: str) -> list[list[str]]:
    if language == "ir":  # The page colours IR itself.
        return [["ir", line] for line in lines]
    from pygments.lexers import get_lexer_by_name

    result: list[list[str]] = [[]]
    for _, kind, text in get_lexer_by_name(language).get_tokens_unprocessed(
        "\n".join([*lines, ""])
    ):
        name = next((name for prefix, name in _CLASSES if str(kind).startswith(prefix)), "")
        for index, part in enumerate(text.split("\n")):
            if index:
                result.append([])
            if result[-1][-2:-1] == [name]:
                result[-1][-1] += part
            elif part:
                result[-1] += name, part
    return result[:-1]
