"""Tells whether arrays may share memory. native/arguments.py makes the same tests."""

from __future__ import annotations

from saphir.frontend.python.typeof import type_of
from saphir.frontend.python.types import Array, Container, Record, Type
from saphir.runtime.jit.boxing import data_address

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence
    from typing import Any


def is_disjoint(types: Sequence[Type], values: Sequence[Any], written: Collection[int]) -> bool:
    """Is it certain that no array in a written argument overlaps any array, itself included?"""
    if not written:
        return True
    pending = [(t, v, n in written) for n, (t, v) in enumerate(zip(types, values, strict=True))]
    spans: list[tuple[int, int, bool]] = []
    for type, value, is_written in pending:
        if isinstance(type, Record) and type.kind == "tuple":
            pending += [(*item, is_written) for item in zip(type.items, value, strict=True)]
        elif isinstance(type, Container) and type.item is not None and type.item.owners:
            items = value.values() if type.family == "dict" else value
            pending += [(type_of(item), item, is_written) for item in items]
        elif isinstance(type, Array) and value.size:
            if is_written and type.order == "A" and _overlaps_itself(value):
                return False
            start, end = _span(type, value)
            for other_start, other_end, other_is_written in spans:
                if (is_written or other_is_written) and start < other_end and other_start < end:
                    return False
            spans.append((start, end, is_written))
    return True


def _span(type: Array, array: Any) -> tuple[int, int]:
    start = data_address(array)
    if type.order != "A":
        return start, start + array.nbytes
    reaches = [(n - 1) * stride for n, stride in zip(array.shape, array.strides, strict=True)]
    below = sum([reach for reach in reaches if reach < 0])
    return start + below, start + sum(reaches) - below + array.itemsize


def _overlaps_itself(array: Any) -> bool:
    """It does not if each stride steps over all that the smaller ones cover."""
    covered = array.itemsize
    for stride, count in sorted(zip(map(abs, array.strides), array.shape, strict=True)):
        if count > 1 and stride < covered:
            return True
        covered += stride * (count - 1)
    return False
