"""How ctypes is made to pass what the host's calling convention asks for.

ctypes cannot describe unions, packed structures or 128-bit integers. So arguments are sorted into
registers here, and ctypes sees every function as one that takes all argument registers and then
some stack. The back ends have their own code for these rules: a reference should not share the
faults of what it checks.
"""

from __future__ import annotations

import ctypes
from functools import cache
from typing import Any

from saphir.ir.interpreter.host import Pattern
from saphir.ir.types import Aggregate, Type


class LongDouble(ctypes.c_longdouble):
    """ctypes hands back a subclass as it is, and does not round it to a Python float."""


@cache
def structure(*members: Any) -> Any:
    fields = [(f"member{index}", member) for index, member in enumerate(members)]
    return type("Words", (ctypes.Structure,), {"_fields_": fields})


class Layout:
    """One signature's arguments and results, as the words that ctypes passes."""

    params: list[Type | Aggregate]  # With a hidden pointer, if that travels like the others.
    word_types: list[Any]
    result_type: Any
    # An aggregate result whose address is not among the words.
    by_value: Aggregate | None
    # A callback can return one register, which is a float or an integer.
    fits_callback: bool
    returns_float: bool

    def pack(self, args: list[Pattern]) -> list[Any]:
        """Return the words of a call, given an argument for each of `params`."""
        raise NotImplementedError

    def unpack(self, words: tuple[Any, ...]) -> list[bytes]:
        """Return the bytes of each of `params`."""
        raise NotImplementedError

    def results(self, returned: bytes) -> list[bytes]:
        """Return the bytes of each result, or those of the aggregate."""
        raise NotImplementedError
