"""One run of the compiler inside the user's process."""

from __future__ import annotations

from saphir.api.reporting import Log, public_error
from saphir.driver.limits import compiling
from saphir.ir.graph import forget_unused
from saphir.support.diagnostics import CompileError
from saphir.support.options import Context, Options
from saphir.targets import make_target

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Self


class Compilation:
    """Within a `with`, the interpreter is set up for compiling, and errors become public ones."""

    def __init__(self, options: Options) -> None:
        self.log = Log()
        self.context = Context(options)
        self.context.diagnostics = self.log
        self.target = make_target(options)

    def __enter__(self) -> Self:
        forget_unused()  # Or a process that compiles for days would grow.
        compiling.__enter__()
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        compiling.__exit__()
        if isinstance(error, CompileError):
            raise public_error(error, self.log) from None
        if isinstance(error, RecursionError):
            raise public_error(CompileError("the code is nested too deeply")) from None
        if isinstance(error, Exception) and not isinstance(error, MemoryError):
            problem = f"{type(error).__name__}: {error}".partition("\n")[0]
            message = f"internal error: {problem}; please report this bug"
            raise public_error(CompileError(message)) from error
