"""One source's compilation, for the commands that report as soon as it ends."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from saphir.cli.reporting import describe_compilation, say, write_dumps
from saphir.cli.request import Request
from saphir.support.options import Context


@contextmanager
def compilation(request: Request, number: int = 0) -> Iterator[tuple[str, Context]]:
    """Yield a source's path and a context for it. Its messages and dumps follow an error too."""
    path, context = request.sources()[number], Context(request.options, request.is_timed)
    context.language = list(request.languages.values())[number]
    try:
        yield path, context
    finally:
        say(describe_compilation(request, context, path))
        write_dumps(request, context, path)
