"""Where the interpreter's objects lie, and what it remembers of them for its reports.

Objects lie in increasing order with gaps between them, and an address is slow to be reused. An
access that is out of bounds, or to an object that has died, thus usually hits no object at all.
"""

from __future__ import annotations

import ctypes
import mmap
from bisect import bisect_right
from collections import deque

from saphir.ir.interpreter.errors import RunError
from saphir.ir.semantics import Undefined
from saphir.support.diagnostics import Note
from saphir.support.location import Location

GAP = 256
_QUARANTINE = 1 << 20  # How much dead stack may pile up above the last live object,
_QUARANTINE_LIMIT = 1 << 26  # unless the stack is already this deep.
_MOST_REMEMBERED = 1 << 16  # Of the dead.


class Allocation:
    __slots__ = ("birth", "death", "end", "start")

    def __init__(self, start: int, end: int, birth: Location | None) -> None:
        self.start = start
        self.end = end
        self.birth = birth
        self.death: Location | None = None  # Where it was freed, if it was on the heap.

    def distance(self, address: int) -> int:
        return max(self.start - address, address - self.end, 0)


class Region:
    """A range of addresses. `kind` says what lives there: "static", "stack" or "heap" objects."""

    def __init__(self, kind: str, size: int) -> None:
        self.kind = kind
        try:
            self._mapping = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE)
        except (OSError, OverflowError):
            raise RunError(f"cannot reserve {size} bytes for {kind} objects") from None
        self.start = ctypes.addressof(ctypes.c_ubyte.from_buffer(self._mapping))
        self.end = self.start + size
        self._top = self._touched = self.start
        # The live objects, after an empty one that is always there.
        self._starts = [self.start]
        self._live = [Allocation(self.start, self.start, None)]
        self._dead: deque[Allocation] = deque(maxlen=_MOST_REMEMBERED)

    def has_room(self, size: int, align: int) -> bool:
        return self._top + GAP + align + size + GAP <= self.end

    def allocate(self, size: int, align: int, birth: Location | None = None) -> int:
        """Return the address of a new object, full of zeros."""
        start = (self._top + GAP + align - 1) & -align
        end = start + size
        if end + GAP > self.end:
            raise RunError(f"the interpreter's {self.kind} is full")
        if start < self._touched:
            ctypes.memset(start, 0, size)
        self._top = end
        self._touched = max(self._touched, end)
        self._starts.append(start)
        self._live.append(Allocation(start, end, birth))
        return start

    def mark(self) -> int:
        return self._live[-1].end

    def release(self, mark: int) -> None:
        """End the lives of the objects allocated since `mark`."""
        kept = bisect_right(self._starts, mark)
        if kept == 0 or self._live[kept - 1].end != mark:
            raise Undefined("the stack is restored to a state that was not saved, or is gone")
        self._dead += self._live[kept:]
        del self._starts[kept:], self._live[kept:]
        if self._top - mark > _QUARANTINE or self._top - self.start > _QUARANTINE_LIMIT:
            self._top = mark

    def free(self, allocation: Allocation, death: Location | None) -> None:
        index = bisect_right(self._starts, allocation.start) - 1
        del self._starts[index], self._live[index]
        allocation.death = death
        self._dead.append(allocation)

    def holder(self, address: int, size: int) -> Allocation | None:
        """Return the live object that has all these bytes."""
        allocation = self._live[bisect_right(self._starts, address) - 1]
        return allocation if address + size <= allocation.end else None

    def nearest(self, address: int) -> tuple[Allocation, bool] | None:
        """Return the object that `address` was probably meant for, and whether it is alive."""
        index = bisect_right(self._starts, address)
        known = [(live, True) for live in self._live[max(index - 1, 1) : index + 1]]
        known += [(dead, False) for dead in reversed(self._dead)]
        best = min(known, key=lambda pair: pair[0].distance(address), default=None)
        return best if best is not None and best[0].distance(address) <= GAP else None

    def history(self, allocation: Allocation) -> list[Note]:
        verb = "allocated" if self.kind == "heap" else "declared"
        events = {"freed": allocation.death, verb: allocation.birth}
        return [(f"the object was {event} here", at) for event, at in events.items() if at]
