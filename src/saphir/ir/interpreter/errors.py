"""The ways in which a run can fail. Each carries the location of the instruction."""

from __future__ import annotations

from saphir.support.diagnostics import CompileError


class UndefinedBehaviour(CompileError):
    """The program did something to which the IR gives no meaning."""


class RunError(CompileError):
    """The program reached a `trap`, ran out of steps or stack, or needs what is not there."""
