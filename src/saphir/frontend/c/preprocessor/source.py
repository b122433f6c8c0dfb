"""Translation phases 1 to 3, short of tokens: trigraphs, line splices and comments."""

from __future__ import annotations

import re
from bisect import bisect_right

from saphir.support.diagnostics import CompileError
from saphir.support.location import Location, Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from saphir.frontend.c.preprocessor.macros import Macro

# Like gcc, we take a backslash followed by invisible blanks to be a splice.
_SPLICE = r"\\[ \t\r]*\n"
_SPLICE_OR_TRIGRAPH = r"(?:\\|\?\?/)[ \t\r]*\n|\?\?[=/'()!<>-]"
_TRIGRAPHS = {f"??{key}": value for key, value in zip("=/'()!<>-", "#\\^[]|{}~", strict=True)}

# Literals are matched so that we step over them. One that is left open ends with its line.
_COMMENT_OR_STRING = r"""
      /\* (?: [^*]*+ \*++ (?: [^/*] [^*]*+ \*++ )* / )?
    | //.*
    | " [^"\\\n]* (?: \\. [^"\\\n]* )* "?"""
_CHARACTER = r"' [^'\\\n]* (?: \\. [^'\\\n]* )* '?"
_SEPARATED_NUMBER = r"(?<![\w$]) \d [\w.]*+ (?: '\w [\w.]*+ )+"

# Dialects, which differ in how they cut tokens, and what an apostrophe may belong to in each.
C17 = 0
C23 = 1
ASSEMBLY = 2
_APOSTROPHES = (_CHARACTER, f"{_SEPARATED_NUMBER} | {_CHARACTER}", r"' \\? [^\n] '")

# The flags of a line marker.
ENTERING = " 1"
RETURNING = " 2"
IN_SYSTEM_HEADER = " 3"


class LogicalSource(Source):
    """One inclusion of a file, as the preprocessor sees it.

    In `text`, a newline precedes every line, spliced lines are joined, and comments are blanks.
    Offsets into it resolve to the lines and columns of the file as it was written.
    """

    __slots__ = ("_cuts", "_marks", "_physical", "_shifts", "expanded", "is_plain")

    def __init__(
        self,
        physical: Source,
        trigraphs: bool = False,
        dialect: int = C17,
        includer: Location | None = None,
    ) -> None:
        super().__init__(physical.name, "")
        self._physical = physical
        self.includer = includer
        self.expanded: dict[str, list[Macro]] = {}  # The definitions that the unit has used.
        # From each offset in `_cuts` on, the physical offset is greater by the matching shift.
        self._cuts = [0]
        self._shifts = [-1]
        # What `#line` said: from this offset on, use this name and add this to line numbers.
        self._marks: list[tuple[int, str, int]] = [(-1, physical.name, 0)]
        self.text = self._blank_comments(self._join_lines(physical.text, trigraphs), dialect)
        # Identifiers have only ASCII letters.
        self.is_plain = self.text.isascii() and "\\u" not in self.text and "\\U" not in self.text

    def _join_lines(self, text: str, trigraphs: bool) -> str:
        pieces = ["\n"]
        position = 0
        shift = -1
        for match in re.finditer(_SPLICE_OR_TRIGRAPH if trigraphs else _SPLICE, text):
            start, end = match.span()
            replacement = _TRIGRAPHS.get(match[0], "")
            pieces.append(text[position:start] + replacement)
            position = end
            shift += end - start - len(replacement)
            self._cuts.append(end - shift)
            self._shifts.append(shift)
        pieces.append(text[position:])
        return "".join(pieces)

    def _blank_comments(self, text: str, dialect: int) -> str:
        pieces = re.split(f"(?x)({_COMMENT_OR_STRING} | {_APOSTROPHES[dialect]})", text)
        for index in range(1, len(pieces), 2):
            piece = pieces[index]
            if piece == "/*":
                offset = sum(map(len, pieces[:index]))
                raise CompileError("unterminated comment", Location(self, offset))
            if piece[0] == "/":
                pieces[index] = " " * len(piece)
        return "".join(pieces)

    def twin(self, is_system: bool) -> LogicalSource:
        """Make a view of this text for the lines that a marker assigns to a system header."""
        twin = LogicalSource(Source(self.name, ""))
        twin.text, twin.is_plain, twin.is_system = self.text, self.is_plain, is_system
        twin._physical, twin._marks = self._physical, self._marks
        twin.includer, twin.expanded = self.includer, self.expanded
        twin._cuts, twin._shifts = self._cuts, self._shifts
        return twin

    def renumber(self, newline: int, name: str | None, line: int) -> None:
        """Give the line after the offset `newline` a new number, and perhaps a new file name."""
        physical_line = self._physical.resolve(self._physical_offset(newline))[1] + 1
        name = self._marks[-1][1] if name is None else name
        self._marks.append((newline, name, line - physical_line))

    def resolve(self, offset: int) -> tuple[str, int, int]:
        _, line, column = self._physical.resolve(self._physical_offset(offset))
        _, name, shift = self._marks[bisect_right(self._marks, (offset,)) - 1]
        return name, line + shift, column

    def line_at(self, offset: int) -> str | None:
        return self._physical.line_at(self._physical_offset(offset))

    def expansions(self, location: Location) -> list[tuple[str, Location]]:
        from saphir.frontend.c.preprocessor.origins import expansions

        return expansions(self, location)

    def _physical_offset(self, offset: int) -> int:
        return offset + self._shifts[bisect_right(self._cuts, offset) - 1]
