"""`jit` and `njit`, which check their options."""

from __future__ import annotations

from types import FunctionType

import numpy

from saphir.frontend.python.markers import prange

if int(numpy.__version__.partition(".")[0]) >= 2:
    from saphir.api.jit.dispatcher import Dispatcher

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = ["jit", "kernel", "njit", "prange"]

# Numba's options that change nothing here. Checks stay on, and the optimizer decides on inlining.
_IGNORED = frozenset(
    """
    boundscheck debug forceinline inline looplift no_cfunc_wrapper no_cpython_wrapper no_rewrites
    nopython target_backend _nrt
    """.split()  # noqa: SIM905
)


def jit(
    signature_or_function: Any = None,
    *,
    cache: bool = True,
    nogil: bool = False,
    fastmath: bool | set[str] = False,
    parallel: bool = False,
    error_model: str = "python",
    device: str | None = None,
    **others: Any,
) -> Any:
    """Compile a function to machine code when it is called, for the types that it is given.

    The result is the one that CPython and NumPy give, or a clear error.

    signature_or_function: the function, or else a signature such as "float64(float64[:], int64)"
        or a list of them. Arguments are then converted to one of those.
    cache: use the disk cache.
    nogil: let other Python threads run during a call.
    fastmath: allow floating-point rewrites that change results, and assume no NaN or infinity.
    parallel: let the iterations of `prange` loops run at the same time.
    error_model: with "numpy", dividing Python's numbers by zero gives what NumPy would.
    device: with "cuda", `prange` loops and array expressions run on the GPU.

    Numba's `nopython`, `boundscheck` and `inline` are accepted, and change nothing.
    """
    if int(numpy.__version__.partition(".")[0]) < 2:
        raise ImportError(
            f"saphir.jit follows NumPy 2's rules, but NumPy {numpy.__version__} is installed"
        )
    if others.pop("forceobj", False):
        raise ValueError("forceobj=True is not supported: leave such a function undecorated")
    if others.pop("locals", None):
        raise ValueError("locals= is not supported: convert the variables, as in np.float32(x)")
    for name in others.keys() - _IGNORED:
        raise TypeError(f"jit() got an unexpected keyword argument {name!r}")
    if error_model not in ("python", "numpy"):
        raise ValueError(f"error_model must be 'python' or 'numpy', not {error_model!r}")
    if device not in (None, "cpu", "cuda"):
        raise ValueError(f"device must be 'cpu' or 'cuda', not {device!r}")
    options: dict[str, Any] = {
        "cache": bool(cache),
        "nogil": bool(nogil),
        "fastmath": _is_fast(fastmath),
        "parallel": bool(parallel),
        "numpy_errors": error_model == "numpy",
    }
    declared = []
    is_function = isinstance(signature_or_function, (FunctionType, Dispatcher))
    if signature_or_function is not None and not is_function:
        from saphir.api.jit.signatures import parse_signatures

        declared = parse_signatures(signature_or_function)

    def decorate(function: Any) -> Dispatcher:
        function = function.py_func if isinstance(function, Dispatcher) else function
        if not isinstance(function, FunctionType):
            raise TypeError(f"jit() needs a Python function, not {type(function).__name__}")
        if device == "cuda":
            from saphir.api.jit.devices import DeviceFunction

            return DeviceFunction(function, options | {"device": device}, declared)
        return Dispatcher(function, options, declared)

    return decorate(signature_or_function) if is_function else decorate


def kernel(
    function: Any = None,
    *,
    cache: bool = True,
    fastmath: bool | set[str] = False,
    error_model: str = "python",
) -> Any:
    """Compile a function that each thread of a GPU's grid runs: `f[groups, group_size](arguments)`.

    `saphir.gpu` has what it is written with. The options are those of `jit`.
    """

    def decorate(function: Any) -> Dispatcher:
        plain = jit(cache=cache, fastmath=fastmath, error_model=error_model)(function)
        from saphir.api.jit.devices import DeviceKernel

        return DeviceKernel(plain.py_func, plain._options | {"device": "kernel"}, [])

    return decorate if function is None else decorate(function)


def _is_fast(fastmath: Any) -> bool:
    """A set of LLVM's flags is a licence for only those, so it counts if it has all that we use."""
    if not isinstance(fastmath, (set, frozenset, dict)):
        return bool(fastmath)
    flags = {flag for flag in fastmath if not isinstance(fastmath, dict) or fastmath[flag]}
    return "fast" in flags or flags >= {"reassoc", "contract", "afn", "nnan", "ninf", "nsz"}


njit = jit
