"""One call of a function for the device: its arrays on the way in, and on the way out."""

from __future__ import annotations

from _thread import _local

import numpy
from numpy.lib.array_utils import byte_bounds

from saphir.frontend.python.typeof import is_tuple
from saphir.frontend.python.types import Container, Record, Type
from saphir.runtime.cuda import memory
from saphir.runtime.cuda.driver import Device, device
from saphir.runtime.cuda.exchange import DeviceArray, Loan
from saphir.runtime.cuda.memory import Allocation, address_of, keeper_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from saphir.runtime.jit.kernel import Kernel

    Grid = tuple[tuple[int, ...], tuple[int, ...]]

_thread = _local()


def current() -> Session:
    session: Session = _thread.session
    return session


def mapped(function: Callable[[Any], Any], value: Any) -> Any:
    """Apply a function to what a tuple holds, at any depth, or else to the value."""
    if is_tuple(value):
        return tuple.__new__(type(value), [mapped(function, item) for item in value])
    return function(value)


def to_device(array: Any) -> DeviceArray:
    array = numpy.require(array, requirements=["A", "C"] if not numpy.isfortran(array) else ["A"])
    with device() as own:
        allocation = Allocation(own, array.nbytes)
        if array.size:
            own.call("cuMemcpyHtoD_v2", allocation.address, address_of(array), array.nbytes)
        own.call("cuStreamSynchronize", None)  # The copy may still be on its way.
    layout = array.dtype, array.shape, array.strides
    return DeviceArray(memory.describe(allocation, allocation.address, *layout))


def run(kernel: Kernel, values: Sequence[Any], grid: Grid | None) -> Any:
    """Call compiled code. `values` has NumPy's arrays, and those that `borrow` gave."""
    if any(map(_hides_arrays, kernel.manifest.types)):
        raise TypeError("a function for a device takes arrays in tuples, but not in lists or dicts")
    outer = getattr(_thread, "session", None)
    with device() as own:
        session = _thread.session = Session(own, grid)
        try:
            return session.run(kernel, values)
        finally:
            _thread.session = outer
            session.close()


class _Copy:
    """Host memory from `start` to `end`, on the device. Arrays that overlap share one."""

    def __init__(self, session: Session, start: int, end: int) -> None:
        # The same place within an aligned block keeps every element aligned.
        padding = start % memory.ALIGN
        self.allocation = Allocation(session.device, end - start + padding)
        self.shift = self.allocation.address + padding - start
        self.start, self.end = start, end
        session.device.call("cuMemcpyHtoD_v2", start + self.shift, start, end - start)


class Session:
    """`grid` is the one that the user gave for an explicit kernel."""

    def __init__(self, own: Device, grid: Grid | None) -> None:
        self.device = own
        self.grid = grid
        self.spares = memory.Spares(own)
        self._given: dict[int, tuple[Any, Any]] = {}  # By the `id` of the array on the device.
        self._keeps_results = False

    def close(self) -> None:
        self._given.clear()
        self.spares.is_open = False
        self.spares.free()

    def run(self, kernel: Kernel, values: Sequence[Any]) -> Any:
        arrays = [array for value in values for array in _arrays(value)]
        for array in arrays:
            self._check(array)
        copies = self._upload([a for a in arrays if a.size and keeper_of(a) is None])
        placed = [mapped(lambda value: self._place(value, copies), value) for value in values]
        try:
            result = kernel.run(placed)
        finally:
            self.device.call("cuStreamSynchronize", None)
            for index in kernel.manifest.written:
                for array in _arrays(placed[index]):
                    host = self._given.get(id(array))
                    if host is not None and array.flags.writeable:
                        memory.download(self.device, array, host[1])
        return self._deliver(result)

    def _check(self, array: Any) -> None:
        if not array.flags.aligned:
            raise TypeError("a device needs aligned arrays; pass a copy")
        loan = keeper_of(array)
        if isinstance(loan, Loan):
            self._keeps_results = True
            is_ours = isinstance(loan.lender, DeviceArray)
            if array.size and not is_ours and not self.device.owns(address_of(array)):
                raise ValueError("the array's memory is not on the first CUDA GPU")
            if loan.stream is not None:
                self.device.call("cuStreamSynchronize", loan.stream)

    def _upload(self, arrays: list[Any]) -> list[_Copy]:
        spans: list[list[int]] = []
        for start, end in sorted(map(byte_bounds, arrays)):
            if spans and start < spans[-1][1]:
                spans[-1][1] = max(spans[-1][1], end)
            else:
                spans.append([start, end])
        return [_Copy(self, *span) for span in spans]

    def _place(self, value: Any, copies: list[_Copy]) -> Any:
        if not isinstance(value, numpy.ndarray) or keeper_of(value) is not None:
            return value
        address = address_of(value)
        copy = next((own for own in copies if value.size and own.start <= address < own.end), None)
        array = memory.like((copy, value), address + copy.shift if copy else 0, value)
        self._given[id(array)] = array, value
        return array

    def _deliver(self, value: Any) -> Any:
        """Arrays go back to where they came from. New ones stay on the device, if any input was."""
        if is_tuple(value):
            return mapped(self._deliver, value)
        if type(value) is list and any(_arrays(item) for item in value):
            return [self._deliver(item) for item in value]
        if type(value) is dict and any(_arrays(item) for item in value.values()):
            return {key: self._deliver(item) for key, item in value.items()}
        if not isinstance(value, numpy.ndarray):
            return value
        keeper = keeper_of(value)
        if id(value) in self._given:
            return self._given[id(value)][1]
        if isinstance(keeper, tuple):
            copy, host = keeper
            if copy is None:
                return numpy.empty(value.shape, value.dtype)
            return _host_view(host, address_of(value) - copy.shift, value)
        if isinstance(keeper, Loan) and isinstance(value.base, memory.Memory):
            return keeper.lender
        return DeviceArray(value) if self._keeps_results else memory.download(self.device, value)


class _View:
    def __init__(self, host: Any, interface: dict[str, Any]) -> None:
        self.host = host
        self.__array_interface__ = interface


def _host_view(host: Any, address: int, model: Any) -> Any:
    data = address, not model.flags.writeable
    return numpy.asarray(_View(host, model.__array_interface__ | {"data": data}))


def _arrays(value: Any) -> list[Any]:
    if isinstance(value, numpy.ndarray):
        return [value]
    items = value.values() if type(value) is dict else value
    is_container = is_tuple(value) or type(value) in (list, dict)
    return [array for item in items for array in _arrays(item)] if is_container else []


def _hides_arrays(type: Type, in_container: bool = False) -> bool:
    if isinstance(type, Container):
        return type.item is not None and _hides_arrays(type.item, True)
    inner = type.items if isinstance(type, Record) else type.alternatives()
    if inner != (type,):
        return any(_hides_arrays(item, in_container) for item in inner)
    return in_container and type.family == "ndarray"
