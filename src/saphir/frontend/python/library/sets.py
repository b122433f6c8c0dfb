"""The operators of sets, and the comparison of dicts."""

from __future__ import annotations

from saphir.frontend.python.library.dicts import add_all, items, keys, make_set
from saphir.frontend.python.library.primitives import refuse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _operand(other: Any) -> Any:
    if not isinstance(other, set):
        refuse("an operator of sets needs another set, not '", other, "'; convert it with set()")
    return other


def union(own: Any, other: Any) -> Any:
    return unite(make_set(own), other)


def unite(own: Any, other: Any) -> Any:
    add_all(own, _operand(other))
    return own


def intersection(own: Any, other: Any) -> Any:
    """Of equal members, such as 1 and 1.0, CPython keeps that of the smaller set."""
    if len(_operand(other)) > len(own):
        return {key for key in keys(own) if key in other}
    return {key for key in keys(other) if key in own}


def intersect(own: Any, other: Any) -> Any:
    return _replace(own, intersection(own, other))


def difference(own: Any, other: Any) -> Any:
    _operand(other)
    return {key for key in keys(own) if key not in other}


def subtract(own: Any, other: Any) -> Any:
    for key in list(keys(_operand(other))):  # It may be the same set.
        own.discard(key)
    return own


def either(own: Any, other: Any) -> Any:
    return unite(difference(own, other), difference(other, own))


def toggle(own: Any, other: Any) -> Any:
    return _replace(own, either(own, other))


def _replace(own: Any, members: Any) -> Any:
    own.clear()
    return unite(own, members)


def is_subset(own: Any, other: Any) -> bool:
    return len(own) <= len(_operand(other)) and all(key in other for key in keys(own))


def is_proper_subset(own: Any, other: Any) -> bool:
    return len(own) < len(_operand(other)) and is_subset(own, other)


def is_superset(own: Any, other: Any) -> bool:
    return is_subset(_operand(other), own)


def is_proper_superset(own: Any, other: Any) -> bool:
    return is_proper_subset(_operand(other), own)


def equal(own: Any, other: Any) -> bool:
    if not isinstance(other, type(own)):
        return False
    if isinstance(own, set):
        return len(own) == len(other) and is_subset(own, other)
    return len(own) == len(other) and all(k in other and v == other[k] for k, v in items(own))


def not_equal(own: Any, other: Any) -> bool:
    return not equal(own, other)
