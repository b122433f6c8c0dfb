"""`#pragma GCC diagnostic`."""

from __future__ import annotations

import re
from bisect import bisect_right

from saphir.frontend.c.tokens import Token
from saphir.support.warning_flags import IGNORED, members_of

_PRAGMA = re.compile(r'GCC\s+diagnostic\s+(?:(push|pop)|(ignored|warning|error)\s*"-W([^"]+)")')


class WarningPragmas:
    """`current` has the severities that the pragmas so far have set, by the warning's name."""

    __slots__ = ("_changes", "_positions", "_pushed", "current", "turned_on")

    def __init__(self) -> None:
        self.current: dict[str, str] = {}
        self.turned_on: set[str] = set()  # Anywhere.
        self._pushed: list[dict[str, str]] = []
        self._changes: list[tuple[int, dict[str, str]]] = []
        self._positions: dict[Token, int] = {}

    def obey(self, text: str, position: int) -> None:
        """Follow a pragma that stands ahead of the token at `position`."""
        match = _PRAGMA.match(text)
        if match is None:
            return
        if match[1] == "push":
            self._pushed.append(self.current)
        elif match[1] == "pop":
            self.current = self._pushed.pop() if self._pushed else {}
        else:
            names = members_of(match[3].partition("=")[0])
            self.current = self.current | dict.fromkeys(names, match[2])
            self.turned_on.update(() if match[2] == IGNORED else names)
        self._changes.append((position, self.current))

    def at(self, token: Token, tokens: list[Token]) -> dict[str, str]:
        """All tokens of a macro's body have one location, so only their order can tell."""
        if not self._positions:
            self._positions = {token: index for index, token in enumerate(tokens)}
        position = self._positions.get(token, -1)
        index = bisect_right(self._changes, position, key=lambda change: change[0])
        return self._changes[index - 1][1] if index else {}
