"""What a library offers to Python, gathered while its units are read."""

from __future__ import annotations

from keyword import iskeyword

from saphir.ir.module import WEAK, Function, Symbol
from saphir.runtime.calls import shapes
from saphir.runtime.calls.shapes import Shape
from saphir.runtime.calls.stubs import Stubs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Interface:
    """`exports` and `types` are as `Program` describes them."""

    __slots__ = ("exports", "stubs", "types")

    def __init__(self, release_gil: bool) -> None:
        self.stubs = Stubs(release_gil)
        self.exports: dict[str, tuple[str, tuple[Any, ...], str]] = {}
        self.types: dict[str, tuple[Any, ...]] = {}

    def export(self, name: str, symbol: Symbol, shape: Shape, description: str) -> None:
        if symbol.linkage == WEAK and name in self.exports:
            return  # As in the linker, which gives it no say either.
        if isinstance(symbol, Function):
            shape.stub = self.stubs.entry(shape, symbol.signature)
        self.exports[name] = (symbol.name, shape.flatten(), description)


def function_shape(spelling: str, result: Shape, params: list[Shape], names: list[str]) -> Shape:
    """Give each parameter a name of its own that Python can spell."""
    parts = [("", 0, result)]
    taken: set[str] = set()
    for index, (param, name) in enumerate(zip(params, names, strict=True)):
        name = name if name.isidentifier() else f"arg{index}"
        while iskeyword(name) or name in taken:
            name += "_"
        taken.add(name)
        parts.append((name, 0, param))
    return Shape(shapes.FUNCTION, spelling, 0, 1, tuple(parts))
