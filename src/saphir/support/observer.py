"""The one hook through which the explorer and the validator watch a compilation."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Observer:
    """`Context.observer` is None unless somebody watches, so each call follows a test of that.

    A step is a pass, or a stage of the code generator. `subjects` has the `Analyses` of each
    function that it works on. An observer may read all that it is given, and changes no code.
    """

    __slots__ = ()

    def begin(self, step: str, subjects: list[Any]) -> None:
        """A step that directly follows another on the same function need not announce itself."""
        raise NotImplementedError

    def end(self, step: str, subjects: list[Any], changed: bool = True) -> None:
        raise NotImplementedError

    def found(self, topic: str, *facts: Any) -> None:
        """Take what the running step has worked out. `explore/recorder.py` lists the topics."""
        raise NotImplementedError
