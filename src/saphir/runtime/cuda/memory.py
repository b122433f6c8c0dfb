"""A device's memory.

Compiled code takes and returns it as NumPy arrays whose addresses are the device's, so that types,
views and ownership work as on the host. Reading one would crash, so none may reach the user.
"""

from __future__ import annotations

from ctypes import byref, c_uint64

import numpy
from numpy.lib.array_utils import byte_bounds

from saphir.runtime.cuda.driver import Device

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

ALIGN = 256  # Of what the driver allocates.


class Memory:
    """The base of such an array. `keeper` keeps the memory alive."""

    def __init__(self, keeper: object, interface: dict[str, Any]) -> None:
        self.keeper = keeper
        self.__array_interface__ = interface


class Allocation:
    """When it is dropped while it has `spares`, it goes there for the same call to use again."""

    address = 0

    def __init__(self, device: Device, size: int, spares: Spares | None = None) -> None:
        self.device, self.size, self.spares = device, max(size, 1), spares
        self.address = spares.take(self.size) if spares else 0
        if not self.address:
            address = c_uint64()
            try:
                device.call("cuMemAlloc_v2", byref(address), self.size)
            except MemoryError:
                if spares is None or not spares.free():
                    raise MemoryError(f"unable to allocate {size} bytes on the GPU") from None
                device.call("cuMemAlloc_v2", byref(address), self.size)
            self.address = address.value

    def __del__(self) -> None:
        if self.address and self.spares is not None and self.spares.is_open:
            self.spares.blocks.append((self.size, self.address))
        elif self.address:
            self.device.give_up("cuMemFree_v2", self.address)


class Spares:
    """Freed blocks. The driver is slow to allocate, and waits for all kernels when it frees."""

    def __init__(self, device: Device) -> None:
        self.device, self.is_open = device, True
        self.blocks: list[tuple[int, int]] = []

    def take(self, size: int) -> int:
        found = next((block for block in self.blocks if block[0] == size), None)
        if found is None:
            return 0
        self.blocks.remove(found)
        return found[1]

    def free(self) -> bool:
        blocks, self.blocks = self.blocks, []
        for _, address in blocks:
            self.device.give_up("cuMemFree_v2", address)
        return bool(blocks)


def describe(
    keeper: object, address: int, dtype: Any, shape: Any, strides: Any = None, writable: bool = True
) -> Any:
    """Return an array at an address of the device's."""
    interface = {"version": 3, "typestr": numpy.dtype(dtype).str, "shape": tuple(shape)}
    # An empty array may come with a null address, for which NumPy would allocate.
    interface |= {"strides": strides and tuple(strides), "data": (address or ALIGN, not writable)}
    return numpy.asarray(Memory(keeper, interface))


def like(keeper: object, address: int, model: Any) -> Any:
    return describe(keeper, address, model.dtype, model.shape, model.strides, model.flags.writeable)


def keeper_of(array: Any) -> Any:
    """Return what keeps a device's array alive, or None for one of the host's."""
    base = array.base
    while isinstance(base, numpy.ndarray):
        base = base.base
    return base.keeper if isinstance(base, Memory) else None


def address_of(array: Any) -> int:
    return int(array.__array_interface__["data"][0])


def download(device: Device, array: Any, target: Any = None) -> Any:
    """Copy a device's array to a new one, or to a `target` with the same strides."""
    if not array.size:
        return numpy.empty(array.shape, array.dtype)
    start, end = byte_bounds(array)
    if array.flags.forc:
        target = numpy.empty_like(array, order="A") if target is None else target
        device.call("cuMemcpyDtoH_v2", address_of(target), start, end - start)
        return target
    # What lies between the elements of a target is not ours to write.
    whole = numpy.empty(end - start, numpy.uint8)
    device.call("cuMemcpyDtoH_v2", address_of(whole), start, end - start)
    view: Any = numpy.ndarray(
        array.shape, array.dtype, whole, address_of(array) - start, array.strides
    )
    if target is None:
        return view.copy("K")
    target[...] = view
    return target
