"""What the interpreter needs in order to mix with native code."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from saphir.ir.types import Signature

# An unsigned integer, or a tuple of them for a vector.
Pattern = Any


class Host:
    """The process around an interpreted program.

    Arguments and results are patterns, as they are in the IR: an aggregate is its address, and a
    returned aggregate's address comes first.
    """

    is_aapcs = False  # Its `va_list` is that of AAPCS64, and not that of System V.
    may_free_blocks = False  # It has other libraries than C's, which may free what they are given.

    def is_mapped(self, address: int) -> bool:
        """Does the process have memory here? If that cannot be told, it does."""
        return True

    def find(self, name: str) -> int | None:
        """Return the address of a native function or variable."""
        raise NotImplementedError

    def call(self, address: int, signature: Signature, args: list[Pattern]) -> list[Pattern]:
        """Call native code. If a callback raised an exception meanwhile, raise that."""
        raise NotImplementedError

    def wrap(self, signature: Signature, run: Callable[[list[Pattern]], list[Pattern]]) -> int:
        """Return a new address at which native code can call `run`."""
        raise NotImplementedError
