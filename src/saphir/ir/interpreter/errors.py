"""The ways in which a run can fail. Each carries the location of the instruction."""

from __future__ import annotations

from saphir.ir.semantics import Undefined
from saphir.support.diagnostics import CompileError, Note


class UndefinedBehaviour(CompileError):
    """The program did something to which the IR gives no meaning."""


class RunError(CompileError):
    """The program reached a `trap`, ran out of steps or stack, or needs what is not there."""


class Misuse(Undefined):
    """Undefined behaviour that concerns an object. The `notes` tell that object's life."""

    def __init__(self, message: str, notes: list[Note]) -> None:
        super().__init__(message)
        self.notes = notes
