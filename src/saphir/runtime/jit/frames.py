"""Puts the user's lines into tracebacks, although no interpreter ran them."""

from __future__ import annotations

from types import FunctionType, TracebackType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import CodeType

    # A file, a function's name and a line.
    Place = tuple[str, str, int]


def places(frames: tuple[tuple[CodeType, int], ...]) -> tuple[Place, ...]:
    return tuple([(code.co_filename, code.co_name, line) for code, line in frames])


def _suspended() -> Iterator[None]:
    yield


def add_frames(error: BaseException, path: tuple[Place, ...]) -> BaseException:
    """Put `path` ahead of what the exception has been through, less our own frames."""
    trace = error.__traceback__
    while trace is not None and trace.tb_frame.f_globals.get("__package__") == __package__:
        trace = trace.tb_next
    for file, name, line in reversed(path):
        code = _suspended.__code__.replace(
            co_filename=file, co_name=name, co_qualname=name, co_firstlineno=line
        )
        # A generator that has not started has a frame with no caller, which keeps nothing alive.
        trace = TracebackType(trace, FunctionType(code, {})().gi_frame, -1, line)
    return error.with_traceback(trace)


def has_added_frames(error: BaseException) -> bool:
    return error.__traceback__ is not None and error.__traceback__.tb_lasti < 0
