"""Addresses at which native code can call Python.

A function pointer carries no context, so each callback needs code of its own: a trampoline, which
hands its own address to a stub. The real arguments stay where they are.

ctypes' callbacks would need memory that is writable and executable at once. Our trampolines are
all alike, so a page of them is written once, and each reads its stub from the page after it.
"""

from __future__ import annotations

from _thread import get_ident
from collections import deque
from ctypes import c_void_p

from saphir.systems import host
from saphir.systems.base import PAGE
from saphir.targets import host_loading

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# A frame has a cell for the result, one for the trampoline's address, and one for each argument.
CELL = 16

# A freed trampoline waits behind this many others, so that a stale pointer gets an error.
_QUARANTINE = 4096

_fresh: deque[int] = deque()
_freed: deque[int] = deque()
_handlers: dict[int, Handler] = {}


class Handler:
    """Runs a callback, given the address of its frame."""

    __slots__ = ("errors", "run", "waiting")

    def __init__(self, run: Callable[[int], None]) -> None:
        self.run = run
        self.waiting: list[int] = []  # The threads that are in a call which was given this.
        self.errors: list[BaseException] = []  # What other threads have raised for them.


def dispatch(frame: int) -> None:
    """Every callback starts here. What this raises, the stub of the outer call passes on."""
    handler = _handlers.get(c_void_p.from_address(frame + CELL).value or 0)
    if handler is None:
        raise expired()
    try:
        if not handler.errors:
            handler.run(frame)
    except BaseException as error:
        if not handler.waiting or get_ident() in handler.waiting:
            raise
        handler.errors.append(error)


def expired() -> ReferenceError:
    return ReferenceError("compiled code called a Python callable that no longer exists")


class Trampoline:
    """While this object lives, a call of `address` runs `handler` by way of `stub`."""

    __slots__ = ("address", "handler")

    def __init__(self, stub: int, handler: Handler) -> None:
        self.handler = handler
        self.address = _allocate()
        c_void_p.from_address(self.address + PAGE).value = stub
        _handlers[self.address] = handler

    def __del__(self) -> None:
        if _handlers and hasattr(self, "address"):  # Python clears globals as it exits.
            del _handlers[self.address]
            _freed.append(self.address)


def _allocate() -> int:
    while True:
        try:
            return (_freed if len(_freed) > _QUARANTINE else _fresh).popleft()
        except IndexError:
            pages, code = host().map(2 * PAGE, PAGE, PAGE), host_loading().trampoline(PAGE)
            pages.install(code * (PAGE // len(code)))
            _fresh.extend(range(pages.base, pages.base + PAGE, len(code)))
