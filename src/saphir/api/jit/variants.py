"""The code of a function for one tuple of types. Only a miss in the cache imports the compiler."""

from __future__ import annotations

from saphir.api.jit import cache
from saphir.api.reporting import public_error
from saphir.driver.limits import compiling
from saphir.driver.lock import compiler_lock
from saphir.frontend.python.translation import Read, Settings
from saphir.runtime.jit.kernel import Kernel
from saphir.support.diagnostics import CompileError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from saphir.frontend.python.types import Type


class Request:
    """All that the front end is given."""

    __slots__ = ("function", "result", "settings", "types")

    def __init__(
        self, function: Any, types: tuple[Type, ...], result: Type | None, settings: Settings
    ) -> None:
        self.function = function
        self.types = types
        self.result = result
        self.settings = settings


class Variant:
    """It is good for as long as its `reads` give the same."""

    __slots__ = ("kernel", "reads", "request")

    def __init__(self, request: Request, use_cache: bool, nogil: bool) -> None:
        function = request.function
        own_code = Read(function, "attribute", "__code__", function.__code__, None)
        found = cache.look_up(request) if use_cache else None
        if found is None:
            with compiler_lock, compiling:
                from saphir.api.jit.build import build

                found = build(request)
            if use_cache:
                cache.store(request, *found)
        reads, manifest, objects = found
        has_own_code = any(r.holder is function and r.key == "__code__" for r in reads)
        self.request = request
        self.reads = reads if has_own_code else [own_code, *reads]
        try:
            self.kernel = Kernel(manifest, objects, nogil)
        except CompileError as error:
            raise public_error(error) from None
