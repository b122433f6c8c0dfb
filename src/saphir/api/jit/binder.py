"""Assigns a call's arguments to parameters, with CPython's own rules and messages."""

from __future__ import annotations

from functools import lru_cache
from types import FunctionType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any

_VARARGS, _VARKEYWORDS = 0x4, 0x8


def bind(function: Any, args: tuple[Any, ...], named: dict[str, Any]) -> tuple[Any, ...]:
    """Return a value for each parameter, in the order of `co_varnames`."""
    code = function.__code__
    stars = code.co_flags & (_VARARGS | _VARKEYWORDS)
    if len(args) == code.co_argcount and not (named or stars or code.co_kwonlyargcount):
        return args
    total = code.co_argcount + code.co_kwonlyargcount + stars.bit_count()
    counts = code.co_posonlyargcount, code.co_argcount, code.co_kwonlyargcount
    echo = FunctionType(
        _echo(code.co_varnames[:total], *counts, stars), {}, None, function.__defaults__
    )
    echo.__kwdefaults__, echo.__qualname__ = function.__kwdefaults__, function.__qualname__
    values: tuple[Any, ...] = echo(*args, **named)
    return values


@lru_cache(256)
def _echo(
    names: tuple[str, ...], unnamed: int, positional: int, named: int, stars: int
) -> CodeType:
    """Return code that has these parameters, and returns their values."""
    listed = "".join([f"p{index}, " for index in range(len(names))])
    code: CodeType = compile(f"lambda {listed}: ({listed})", "<arguments>", "eval").co_consts[0]
    return code.replace(
        co_varnames=names,
        co_posonlyargcount=unnamed,
        co_argcount=positional,
        co_kwonlyargcount=named,
        co_flags=code.co_flags | stars,
    )
