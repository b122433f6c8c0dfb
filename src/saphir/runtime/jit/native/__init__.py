"""Generates the machine code of the run time, as IR.

It is written in its final form and not optimized, since a first result waits for some of it.
"""

from __future__ import annotations

from importlib import import_module

from saphir.driver.lock import is_verifying
from saphir.ir.module import Module
from saphir.objects.flat import flatten
from saphir.support.options import Context, Options
from saphir.targets import compile_to_object, make_target

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def compile_support(writer: str, plan: tuple[Any, ...]) -> Any:
    """Return the flat object of what `write` in the named module adds to an empty one."""
    module = Module(f"<{writer}>")
    import_module(f"{__name__}.{writer}").write(module, *plan)
    options = Options(verify=is_verifying())
    if options.verify:
        from saphir.ir.verifier import verify_module

        verify_module(module)
    return flatten(compile_to_object(module, make_target(options), Context(options)))
