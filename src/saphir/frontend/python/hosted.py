"""What compiled code calls in CPython to reach NumPy. It is small, since cached code loads it."""

from __future__ import annotations

import numpy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def describe(value: Any) -> str:
    """Say as much of an answer as compiled code relies on."""
    if isinstance(value, numpy.ndarray):
        return f"{value.dtype}[{value.ndim} axes]"
    if isinstance(value, tuple):
        return f"({', '.join(map(describe, value))})"
    return type(value).__name__


def call(name: str, expected: str, /, *args: Any, **keywords: Any) -> Any:
    """Call NumPy's function, or with a leading dot, a method of the first argument."""
    found: Any = numpy
    if name[0] == ".":
        found, args = args[0], args[1:]
    for step in name.strip(".").split("."):
        found = getattr(found, step)
    answer = found(*args, **keywords)
    if describe(answer) not in expected.split(" or "):
        raise TypeError(
            f"{name.strip('.')}() gave {describe(answer)}, but the compiled code expects "
            f"{expected}; call it outside, and pass the result in"
        )
    return answer


def matmul(a: Any, b: Any, out: Any) -> None:
    numpy.matmul(a, b, out)
