"""saphir: an optimizing compiler written in Python.

The public surface is the two commands, `saphir` and `saphir-cc`, and the names in `__all__`.
Every subpackage is private.
"""

__version__ = "0.1.0"

__all__ = [
    "CompileError",
    "Diagnostic",
    "Exploration",
    "Function",
    "IRBuilder",
    "Library",
    "__version__",
    "compile_c",
    "compile_ir",
    "get_num_threads",
    "gpu",
    "jit",
    "kernel",
    "njit",
    "prange",
    "set_num_threads",
]

# Each name is imported on first use, because the commands pay for this module on every run.
_HOMES = {
    "CompileError": "errors",
    "Diagnostic": "errors",
    "Exploration": "exploration",
    "Function": "library",
    "IRBuilder": "builder",
    "Library": "library",
    "compile_c": "compile",
    "compile_ir": "compile",
    "get_num_threads": "jit.threads",
    "gpu": "jit",
    "jit": "jit.decorator",
    "load_ipython_extension": "magic",
    "kernel": "jit.decorator",
    "njit": "jit.decorator",
    "prange": "jit.decorator",
    "set_num_threads": "jit.threads",
}

TYPE_CHECKING = False
if TYPE_CHECKING:
    from saphir.api.builder import IRBuilder
    from saphir.api.compile import compile_c, compile_ir
    from saphir.api.errors import CompileError, Diagnostic
    from saphir.api.exploration import Exploration
    from saphir.api.jit import gpu
    from saphir.api.jit.decorator import jit, kernel, njit, prange
    from saphir.api.jit.threads import get_num_threads, set_num_threads
    from saphir.api.library import Function, Library
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'saphir' has no attribute {name!r}")
        home = __import__(f"saphir.api.{_HOMES[name]}", fromlist=[name])
        value = globals()[name] = getattr(home, name)
        return value

    def __dir__() -> list[str]:
        return __all__
