"""Repeats the front end's reads, to notice a global, cell or attribute that has changed."""

from __future__ import annotations

from struct import pack

import numpy

from saphir.frontend.python.translation import Read
from saphir.frontend.python.typeof import type_of
from saphir.support.diagnostics import CompileError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MISSING = object()


def fetch(holder: Any, kind: str, key: Any) -> Any:
    """Return what is there now, or `MISSING`."""
    if kind == "global":
        value = holder.__globals__.get(key, MISSING)
        return holder.__builtins__.get(key, MISSING) if value is MISSING else value
    if kind == "item":  # Of a function's `__kwdefaults__`.
        return holder.get(key, MISSING)
    if kind == "cell":
        try:
            return holder.__closure__[key].cell_contents
        except (ValueError, LookupError, TypeError):
            return MISSING
    return getattr(holder, key, MISSING)


def content(value: Any) -> object:
    """Return plain data that says all about a number or a string, or else None."""
    cls = type(value)
    if cls in (int, bool, str, bytes):
        return cls.__name__, value
    if cls in (float, complex):  # By their bits, for the sake of NaN and -0.0.
        return cls.__name__, pack("dd", value.real, value.imag)
    if isinstance(value, (numpy.number, numpy.bool_)) and cls.__module__ == "numpy":
        return value.dtype.str, value.tobytes()
    return None


def is_same(old: Any, new: Any) -> bool:
    """Would code that was made for `old` be made for `new` too?"""
    if old is new:
        return True
    if type(old) is not type(new):
        return False
    if isinstance(old, tuple):
        return len(old) == len(new) and all(map(is_same, old, new))
    described = content(old)
    return described is not None and described == content(new)


def hidden_arguments(reads: list[Read]) -> list[Any] | None:
    """Return the values of the reads that are passed, or None if any read has changed."""
    values = []
    for read in reads:
        value = fetch(read.holder, read.kind, read.key)
        if read.passed is None:
            if value is not read.value:
                if not is_same(read.value, value):
                    return None
                read.value = value  # Stubs compare addresses.
        else:
            try:
                if value is MISSING or type_of(value) != read.passed:
                    return None
            except CompileError:
                return None
            values.append(value)
    return values


def changed_numbers(newer: list[Read], older: list[Read]) -> frozenset[str]:
    """Name the numbers that changed between two variants, and have now changed again."""
    before = {(id(read.holder), read.kind, read.key): read.value for read in older}
    names = set()
    for read in newer:
        holder, kind, key, value = read.holder, read.kind, read.key, read.value
        now, old = fetch(holder, kind, key), before.get((id(holder), kind, key), value)
        is_number = isinstance(now, (int, float, complex, numpy.number)) and content(now)
        if is_number and not is_same(old, value) and not is_same(value, now):
            names.add(holder.__code__.co_freevars[key] if kind == "cell" else key)
    return frozenset(names)


def reads_of_defaults(function: Any) -> list[Read]:
    named = function.__kwdefaults__
    return [
        Read(function, "attribute", "__defaults__", function.__defaults__, None),
        Read(function, "attribute", "__kwdefaults__", named, None),
        *[Read(named, "item", name, value, None) for name, value in (named or {}).items()],
    ]
