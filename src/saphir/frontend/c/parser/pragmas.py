"""The pragmas that change what a program means."""

from __future__ import annotations

import re
from bisect import bisect_right

from saphir.frontend.c.checker.state import Checker
from saphir.frontend.c.syntax import Attribute
from saphir.frontend.c.tokens import PRAGMA, Token
from saphir.support.diagnostics import CompileError

# Few files need these, so `re` compiles them on first use.
_PACK = r"\s*pack\s*\((.*)\)\s*"
_SIMD = r"\s*omp\s+simd\b"
_REDUCTION = r"\breduction\s*\([^:()]*:([^()]*)\)"
_ALIGNMENTS = ("0", "1", "2", "4", "8", "16")
# Ignoring one of these would change what the program does.
_UNSUPPORTED = ("scalar_storage_order", "ms_struct")
_DIALECT_OPTIONS = ("no-strict-aliasing", "no-strict-overflow", "wrapv", "trapv", "no-fast-math")


def check_optimize_options(text: str, token: Token) -> None:
    """`optimize`, as a pragma or an attribute, is ignored only as long as it merely tunes."""
    for option in _DIALECT_OPTIONS:
        if option in text:
            message = f"-f{option} for part of a file is not supported; pass it as a flag"
            raise CompileError(message, token)


class Pragmas:
    """`reductions` has the names that a pragma lists, by the token that follows it."""

    __slots__ = (
        "_positions",
        "_pushed",
        "_targets",
        "_values",
        "_visibilities",
        "implied",
        "of_symbols",
        "reductions",
    )

    def __init__(self) -> None:
        self.reductions: dict[Token, list[str]] = {}
        # `weak` and `redefine_extname`, each with its one or two names.
        self.of_symbols: list[tuple[Token, str, str, str]] = []
        # From each position on, the attributes that every declaration has.
        self.implied: list[tuple[int, list[Attribute]]] = []
        self._targets: list[list[Attribute]] = [[]]
        self._visibilities: list[Attribute] = []
        self._positions = [0]
        self._values = [0]
        self._pushed: list[tuple[str, int]] = []

    def packing_at(self, position: int) -> int:
        """Return the greatest alignment that members may have there, or 0."""
        return self._values[bisect_right(self._positions, position) - 1]

    def attributes_at(self, position: int) -> list[Attribute]:
        index = bisect_right(self.implied, position, key=lambda change: change[0])
        return self.implied[index - 1][1] if index else []

    def remove_pragmas(self, tokens: list[Token], checker: Checker) -> list[Token]:
        """A pragma may stand anywhere, so the grammar is simpler without them."""
        pragmas = [index for index, token in enumerate(tokens) if token.kind == PRAGMA]
        for count, index in enumerate(pragmas):
            words = [*re.findall(r"\w+", tokens[index].text), ""]
            if words[0] in _UNSUPPORTED:
                raise CompileError(f"'#pragma {words[0]}' is not supported", tokens[index])
            if words[:2] == ["GCC", "optimize"]:
                check_optimize_options(tokens[index].text, tokens[index])
            if words[:2] == ["GCC", "diagnostic"]:
                from saphir.frontend.c.warnings.pragmas import WarningPragmas

                checker.warning_pragmas = checker.warning_pragmas or WarningPragmas()
                checker.warning_pragmas.obey(tokens[index].text, index - count)
            if words[0] in ("weak", "redefine_extname") and words[1]:
                self.of_symbols.append((tokens[index], words[0], words[1], words[2]))
            if words[0] == "GCC" and self._imply(words[1:], tokens[index]):
                self.implied.append((index - count, self._targets[-1] + self._visibilities[-1:]))
            if re.match(_SIMD, tokens[index].text):
                names = ",".join(re.findall(_REDUCTION, tokens[index].text))
                self.reductions[tokens[index + 1]] = names.replace(",", " ").split()
            match = re.fullmatch(_PACK, tokens[index].text)
            if match is None:
                continue
            value = self._apply([word.strip() for word in match[1].split(",")])
            if value is None:
                checker.warn("ignoring a malformed '#pragma pack'", tokens[index], "pragmas")
            else:
                self._positions.append(index - count)
                self._values.append(value)
        return [token for token in tokens if token.kind != PRAGMA] if pragmas else tokens

    def _imply(self, words: list[str], token: Token) -> bool:
        """Follow `#pragma GCC words`. Return whether it is one that gives attributes."""
        targets = self._targets
        if words[0] == "target":
            features = ",".join(re.findall(r'"([^"]*)"', token.text))
            targets[-1] = [*targets[-1], Attribute("target", token, 0, features)]
        elif words[0] == "push_options":
            targets.append(targets[-1])
        elif words[0] == "pop_options" and len(targets) > 1:
            targets.pop()
        elif words[0] == "reset_options":
            targets[-1] = []
        elif words[:2] == ["visibility", "push"]:
            self._visibilities.append(Attribute("pragma visibility", token, 0, words[2]))
        elif words[:2] == ["visibility", "pop"]:
            del self._visibilities[-1:]
        else:
            return False
        return True

    def _apply(self, words: list[str]) -> int | None:
        """Return the packing after `pack(words)`, or None if that makes no sense."""
        action, current = words[0], self._values[-1]
        if action not in ("push", "pop"):
            is_valid = len(words) == 1 and (not action or action in _ALIGNMENTS)
            return int(action or "0") if is_valid else None
        numbers = [word for word in words[1:] if not word.isidentifier()]
        name = "".join(word for word in words[1:] if word.isidentifier())
        if action == "push" and all(number in _ALIGNMENTS for number in numbers):
            self._pushed.append((name, current))
            return int(numbers[0]) if numbers else current
        if action == "push" or numbers or not self._pushed:
            return None
        if name and name in dict(self._pushed):
            while self._pushed[-1][0] != name:
                self._pushed.pop()
        return self._pushed.pop()[1]
