"""Table entries that last only while a walk of the dominator tree is below their block."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Scopes:
    __slots__ = ("_log", "_marks")

    def __init__(self) -> None:
        self._log: list[tuple[dict[Any, Any], object, object]] = []
        self._marks: list[int] = []  # By depth: the length of the log when that block began.

    def enter(self, depth: int) -> None:
        """Start a block, and undo the entries of all blocks that are not its ancestors."""
        log, marks = self._log, self._marks
        if depth < len(marks):
            for _ in range(len(log) - marks[depth]):
                table, key, old = log.pop()
                if old is None:
                    del table[key]
                else:
                    table[key] = old
            del marks[depth:]
        marks.append(len(log))

    def set(self, table: dict[Any, Any], key: object, entry: object) -> None:
        self._log.append((table, key, table.get(key)))
        table[key] = entry
