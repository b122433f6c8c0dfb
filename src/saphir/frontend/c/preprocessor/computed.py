"""Macros whose values are computed: `__LINE__`, `__has_include`, `defined` and their like."""

from __future__ import annotations

import os
import time

from saphir.frontend.c.attributes import is_known_attribute, standard_version
from saphir.frontend.c.builtins import is_builtin
from saphir.frontend.c.preprocessor.expander import Builtin, Expander
from saphir.frontend.c.preprocessor.includes import header_name
from saphir.frontend.c.preprocessor.lexer import SPACED, PPToken, quote
from saphir.frontend.c.tokens import IDENTIFIER, NUMBER, STRING
from saphir.support.diagnostics import CompileError
from saphir.support.options import remapped

TYPE_CHECKING = False
if TYPE_CHECKING:
    from saphir.frontend.c.preprocessor.directives import Preprocessor

_LAST_SECOND_OF_9999 = 253402300799


class ComputedMacros:
    __slots__ = ("_counter", "_expander", "_now", "_preprocessor", "defined")

    def __init__(self, preprocessor: Preprocessor, expander: Expander) -> None:
        self._preprocessor = preprocessor
        self._expander = expander
        self._counter = 0
        self._now = ""
        # An operator only while a condition is being expanded.
        self.defined = Builtin("defined", self._defined)
        for names, compute in (
            ("__LINE__ __FILE__ __FILE_NAME__ __BASE_FILE__ __INCLUDE_LEVEL__", self._place),
            ("__DATE__ __TIME__ __TIMESTAMP__", self._clock),
            ("__COUNTER__", self._count),
            ("__has_attribute __has_c_attribute __has_builtin", self._has_name),
            ("__has_include __has_include_next", self._has_include),
            ("__has_embed", self._has_embed),
        ):
            for name in names.split():
                expander.macros[name] = Builtin(name, compute)

    def _place(self, name: PPToken, stack: list[PPToken]) -> list[PPToken]:
        if name.text == "__INCLUDE_LEVEL__":
            return _number(self._preprocessor.include_level(), name)
        if name.text == "__BASE_FILE__":
            return _string(self._remap(self._preprocessor.main_name), name)
        path, line, _ = name.resolve()
        if name.text == "__LINE__":
            return _number(line, name)
        return _string(
            self._remap(path) if name.text == "__FILE__" else os.path.basename(path), name
        )

    def _remap(self, path: str) -> str:
        return remapped(path, self._preprocessor.options.macro_prefixes)

    def _clock(self, name: PPToken, stack: list[PPToken]) -> list[PPToken]:
        if not self._now:
            self._preprocessor.files.has_read_clock = True
            epoch = os.environ.get("SOURCE_DATE_EPOCH")
            if epoch and not (epoch.isdecimal() and float(epoch) <= _LAST_SECOND_OF_9999):
                raise CompileError("SOURCE_DATE_EPOCH must be a number of seconds", name)
            self._now = time.asctime(time.gmtime(int(epoch)) if epoch else time.localtime())
        now = self._now  # As in "Thu Jan  1 00:00:00 1970", whatever the locale.
        if name.text == "__DATE__":
            return _string(now[4:11] + now[20:], name)
        return _string(now[11:19] if name.text == "__TIME__" else now, name)

    def _count(self, name: PPToken, stack: list[PPToken]) -> list[PPToken]:
        self._counter += 1
        return _number(self._counter - 1, name)

    def _defined(self, name: PPToken, stack: list[PPToken]) -> list[PPToken]:
        expander = self._expander
        following = expander.peek(stack)
        if following == "(":
            operand = expander.read_operand(name, stack)
        else:
            operand = [stack.pop()] if following else []
        return _number(int(_identifier(operand, name) in expander.macros), name)

    def _has_name(self, name: PPToken, stack: list[PPToken]) -> list[PPToken]:
        tokens = self._expander.expand(self._expander.read_operand(name, stack))
        if name.text == "__has_builtin":
            return _number(int(is_builtin(_identifier(tokens, name))), name)
        if [token.text for token in tokens[1:3]] == [":", ":"]:
            scoped = f"{_identifier(tokens[:1], name)}::{_identifier(tokens[3:], name)}"
            return _number(standard_version(scoped), name)
        operand = _identifier(tokens, name)
        is_gnu = name.text == "__has_attribute" and is_known_attribute(operand)
        return _number(1 if is_gnu else standard_version(operand), name)

    def _has_include(self, name: PPToken, stack: list[PPToken]) -> list[PPToken]:
        operand = self._expander.read_operand(name, stack)
        if operand and operand[0].text != "<":
            operand = self._expander.expand(operand)
        is_next = name.text == "__has_include_next"
        header = self._preprocessor.find_header(header_name(operand, name), is_next)
        return _number(int(header is not None), name)

    def _has_embed(self, name: PPToken, stack: list[PPToken]) -> list[PPToken]:
        operand = self._expander.read_operand(name, stack)
        return _number(self._preprocessor.probe_resource(operand, name), name)


def _identifier(operand: list[PPToken], operator: PPToken) -> str:
    if len(operand) != 1 or operand[0].kind != IDENTIFIER:
        raise CompileError(f"'{operator.text}' takes one identifier", operator)
    return operand[0].text


def _number(value: int, name: PPToken) -> list[PPToken]:
    return [PPToken(NUMBER, str(value), name.source, name.offset, name.flags & SPACED)]


def _string(value: str, name: PPToken) -> list[PPToken]:
    return [PPToken(STRING, quote(value), name.source, name.offset, name.flags & SPACED)]
