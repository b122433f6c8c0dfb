"""How C promises that an lvalue is aligned, which a packed record on the way to it may lessen."""

from __future__ import annotations

from math import gcd

from saphir.frontend.c import tree
from saphir.frontend.c.tree import Expr
from saphir.frontend.c.types import PointerType


def of_place(expr: Expr) -> int:
    """Return a power of two that divides the address. For a bit-field, that of its record."""
    offset = 0
    while isinstance(expr, tree.Member):
        offset |= 0 if expr.field.parts else expr.field.offset
        expr = expr.base
    # A named object needs no promise: the IR says how it is aligned.
    whole = _of_pointer(expr.pointer) if isinstance(expr, tree.Dereference) else 1
    return gcd(whole, offset)


def _of_pointer(pointer: Expr) -> int:
    assert isinstance(pointer.type, PointerType)
    target = pointer.type.target
    if isinstance(pointer, tree.PointerOffset):
        return gcd(_of_pointer(pointer.pointer), max(target.align, 1), max(target.size, 0))
    source = tree.without_casts(pointer)
    return of_place(source.operand) if isinstance(source, tree.AddressOf) else max(target.align, 1)
