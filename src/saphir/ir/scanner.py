"""Splits `.sir` text into lines of tokens, and reads the small phrases that they are made of."""

from __future__ import annotations

import re

from saphir.ir import spelling
from saphir.ir.graph import FALSE, NULL, TRUE, Value, const, vector_const
from saphir.ir.spelling import NAME, WORD
from saphir.ir.types import Aggregate, Type
from saphir.support.diagnostics import CompileError
from saphir.support.location import Location, Source, location_at

_STRING = r'"(?:[^"\\\n]|\\[0-9a-fA-F]{2})*"'
_NUMBER = r"-?\d[\w.]*(?:(?<=[eE])[-+]\d+)?|-inf"
_TOKEN = re.compile(
    rf"[ \t\r]+|;.*|(?P<end>\n)"
    rf"|(?P<token>[%@]{NAME}|@?{_STRING}|{WORD}|{_NUMBER}|->|\.\.\.|[-+=,:(){{}}<>])|(?P<stray>.)"
)
_SELF_TYPED = {"true": TRUE, "false": FALSE, "null": NULL}


def scan(source: Source) -> list[Line]:
    """Return the lines that have tokens."""
    lines = []
    line = Line(source)
    for match in _TOKEN.finditer(source.text + "\n"):
        if match.lastgroup == "token":
            line.tokens.append(match[0])
            line.offsets.append(match.start())
        elif match.lastgroup == "stray":
            problem = "malformed string" if match[0] == '"' else f"stray {match[0]!r}"
            raise CompileError(problem, Location(source, match.start()))
        elif match.lastgroup == "end" and line.tokens:
            line.offsets.append(line.offsets[-1] + len(line.tokens[-1]))
            lines.append(line)
            line = Line(source)
    return lines


class Line:
    """The tokens of one line, with a cursor. Past the last token, the text is empty."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.tokens: list[str] = []
        self.offsets: list[int] = []
        self.position = 0

    def peek(self, ahead: int = 0) -> str:
        position = self.position + ahead
        return self.tokens[position] if position < len(self.tokens) else ""

    def take(self) -> str:
        self.position += 1
        return self.tokens[self.position - 1]

    def accept(self, text: str) -> bool:
        found = self.peek() == text
        self.position += int(found)
        return found

    def expect(self, text: str) -> None:
        if not self.accept(text):
            raise self.expected(f"'{text}'")

    def expect_end(self) -> None:
        if self.peek():
            raise self.expected("the end of the line")

    def here(self) -> Location:
        return Location(self.source, self.offsets[self.position])

    def expected(self, what: str) -> CompileError:
        found = f"'{self.peek()[:40]}'" if self.peek() else "the end of the line"
        return CompileError(f"expected {what}, found {found}", self.here())

    def word(self, what: str) -> str:
        if not re.fullmatch(WORD, self.peek()):
            raise self.expected(what)
        return self.take()

    def string(self) -> str:
        if not self.peek().startswith('"'):
            raise self.expected("a string")
        return spelling.unquote(self.take())

    def word_or_string(self) -> str:
        return self.string() if self.peek().startswith('"') else self.word("a name")

    def value_name(self) -> str:
        if not self.peek().startswith("%"):
            raise self.expected("a name that starts with '%'")
        return self.take()

    def symbol_name(self) -> str:
        if not self.peek().startswith("@"):
            raise self.expected("a name that starts with '@'")
        name = self.take()[1:]
        return spelling.unquote(name) if name.startswith('"') else name

    def integer(self) -> int:
        number = spelling.read_integer(self.peek())
        if number is None:
            raise self.expected("an integer")
        self.take()
        return number

    def count(self) -> int:
        if self.peek().startswith("-"):
            raise self.expected("a number that is not negative")
        return self.integer()

    def keyed(self, key: str) -> int:
        self.expect(key)
        return self.count()

    def location(self) -> Location:
        """Read what follows `loc`."""
        file = self.string()
        line = self.keyed(":")
        return location_at(file, line, self.keyed(":"))

    def optional_type(self) -> Type | None:
        type = spelling.read_type(self.peek())
        self.position += int(type is not None)
        return type

    def type(self) -> Type:
        type = self.optional_type()
        if type is None:
            raise self.expected("a type")
        return type

    def aggregate(self) -> Aggregate:
        self.expect("{")
        size = self.keyed("size")
        self.expect(",")
        align = self.keyed("align")
        fields, member_align = [], 0
        while self.accept(","):
            if self.peek() == "member_align":
                member_align = self.keyed("member_align")
                continue
            type = self.type()
            fields.append((self.keyed("at"), type))
        self.expect("}")
        return Aggregate(size, align, tuple(fields), member_align)

    def result_types(self) -> tuple[Type, ...]:
        if not self.accept("->"):
            return ()
        if not self.accept("("):
            return (self.type(),)
        types = [self.type()]
        while self.accept(","):
            types.append(self.type())
        self.expect(")")
        return tuple(types)

    def scalar(self, type: Type) -> int:
        pattern = spelling.read_scalar(type, self.peek())
        if pattern is None:
            raise self.expected(f"a value of type {type}")
        self.take()
        return pattern

    def constant(self, type: Type | None) -> Value:
        if type is None:
            if self.peek() not in _SELF_TYPED:
                raise self.expected("a value, or a type and a constant")
            return _SELF_TYPED[self.take()]
        if not (type.is_vector and self.accept("<")):
            return const(type, self.scalar(type.element))
        lanes = [self.scalar(type.element)]
        while len(lanes) < type.lanes:
            self.expect(",")
            lanes.append(self.scalar(type.element))
        self.expect(">")
        return vector_const(type, tuple(lanes))
