"""What the compiler has to say, as data that can be kept and pickled."""

from __future__ import annotations

from collections import namedtuple

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NamedTuple

    class _Fields(NamedTuple):
        severity: str
        message: str
        file: str | None
        line: int | None
        column: int | None
else:
    _Fields = namedtuple("_Fields", "severity message file line column")


class Diagnostic(_Fields):
    """One message. Its `severity` is "error" or "warning", or for a remark "optimized" or "missed".

    `file`, `line` and `column` are None for a message about the whole, such as a failure to link.
    """

    __slots__ = ()
    __module__ = "saphir"

    def __str__(self) -> str:
        place = "saphir" if self.file is None else f"{self.file}:{self.line}:{self.column}"
        return f"{place}: {self.severity}: {self.message}"


class CompileError(Exception):
    """The source is wrong, or asks for what saphir cannot do.

    Its text is what a compiler would print. `diagnostics` has all the errors, and then any
    warnings.
    """

    __module__ = "saphir"

    def __init__(self, text: str, diagnostics: tuple[Diagnostic, ...] = ()) -> None:
        super().__init__(text)
        self.diagnostics = diagnostics
