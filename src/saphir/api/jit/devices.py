"""What `jit(device="cuda")` and `kernel` return."""

from __future__ import annotations

import operator
from functools import partial
from math import prod
from types import TracebackType

from saphir.api.jit.dispatcher import Dispatcher
from saphir.runtime.cuda import session
from saphir.runtime.cuda.exchange import borrow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from saphir.api.jit.variants import Variant
    from saphir.frontend.python.types import Type

_MOST_GROUPS = (2**31 - 1, 65535, 65535)
_LARGEST_GROUP = (1024, 1024, 64)


class DeviceFunction(Dispatcher):
    """A compiled function whose arrays are on the GPU while it runs."""

    def _call(self, /, *args: Any, **named: Any) -> Any:
        __tracebackhide__ = True
        return self._launch(None, *args, **named)

    def _launch(self, grid: Any, /, *args: Any, **named: Any) -> Any:
        __tracebackhide__ = True
        try:
            return self._run(grid, args, named)
        except BaseException as error:
            # A debugger that showed the variables of our frames would read the device's addresses.
            _hide_our_frames(error)
            raise

    def _run(self, grid: Any, args: tuple[Any, ...], named: dict[str, Any]) -> Any:
        _, variant, values = self._prepare(args, named)
        return session.run(variant.kernel, values, grid)

    def _prepare(
        self, args: tuple[Any, ...], named: dict[str, Any]
    ) -> tuple[tuple[Type, ...], Variant, Sequence[Any]]:
        named = {name: session.mapped(borrow, value) for name, value in named.items()}
        return super()._prepare(session.mapped(borrow, args), named)

    def ptx(self, /, *args: Any, **named: Any) -> str:
        """Return the kernels as PTX, for these arguments or the latest call's. It needs no GPU."""
        return str(self._show("ptx", self._request(args, named)))

    def hsail(self, /, *args: Any, **named: Any) -> str:
        """Return the same kernels as HSAIL."""
        return str(self._show("hsail", self._request(args, named)))


class DeviceKernel(DeviceFunction):
    """A function that each thread of a grid runs: `kernel[groups, group_size](arguments)`."""

    def _call(self, /, *args: Any, **named: Any) -> Any:
        name = self.py_func.__name__
        raise TypeError(f"a kernel needs its grid, as in {name}[groups, group_size](...)")

    def __getitem__(self, grid: Any) -> Callable[..., None]:
        if not isinstance(grid, tuple) or len(grid) != 2:
            raise TypeError("a kernel's grid is [groups, group_size], each a number or a tuple")
        groups = _axes("number of groups", grid[0], 0, _MOST_GROUPS)
        size = _axes("size of a group", grid[1], 1, _LARGEST_GROUP)
        if prod(size) > _LARGEST_GROUP[0]:
            raise ValueError(f"a group has at most {_LARGEST_GROUP[0]} threads, not {prod(size)}")
        return partial(self._launch, (groups, size))

    def __repr__(self) -> str:
        return f"<saphir.kernel {self.py_func.__qualname__}>"


def _axes(what: str, given: Any, least: int, most: tuple[int, ...]) -> tuple[int, ...]:
    numbers = [operator.index(n) for n in (given if isinstance(given, tuple | list) else [given])]
    axes = (*numbers, 1, 1)[:3]
    if not 1 <= len(numbers) <= 3 or not all(
        least <= n <= top for n, top in zip(axes, most, strict=True)
    ):
        raise ValueError(f"the {what} has one to three axes, from {least} to {most}, not {given}")
    return axes


def _hide_our_frames(error: BaseException | None) -> None:
    seen = []
    while error is not None and error not in seen:
        seen.append(error)
        kept, entry = [], error.__traceback__
        while entry is not None:
            if not str(entry.tb_frame.f_globals.get("__name__")).startswith("saphir."):
                kept.append(entry)
            entry = entry.tb_next
        trace = None
        for own in reversed(kept):
            trace = TracebackType(trace, own.tb_frame, own.tb_lasti, own.tb_lineno)
        error = error.with_traceback(trace).__context__
