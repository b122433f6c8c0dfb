"""What compiled code asks for while it runs. frontend/python/parallel/host.py makes these calls."""

from __future__ import annotations

import ctypes
from contextlib import suppress
from ctypes import byref, c_int64, c_void_p
from math import prod

import numpy

from saphir.frontend.python.parallel import image
from saphir.frontend.python.translation import WORD
from saphir.runtime.cuda import memory
from saphir.runtime.cuda.driver import Device, Program
from saphir.runtime.cuda.session import current

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_GROUP = 256
_WARP = 32
_DEEPEST_GROUP = 64  # Along z.
_MOST_GROUPS = 65535  # Along y and z.
# For each multiprocessor: several times what it holds at once, so that the last wave is a small
# part; or just that, if the host has to combine a row for each.
_GROUPS, _REDUCING_GROUPS = 32, 8

# Those that no launch is using, and that tell of no failure. Allocating one is slow.
clean_reports: list[memory.Allocation] = []


def allocate(size: int, zeroed: bool) -> Any:
    session = current()
    allocation = memory.Allocation(session.device, size, session.spares)
    if zeroed and size:
        session.device.call("cuMemsetD8_v2", allocation.address, 0, size)
    return memory.describe(allocation, allocation.address, numpy.uint8, [allocation.size])


def load(address: int, size: int) -> int:
    bits = c_int64()
    current().device.call("cuMemcpyDtoH_v2", byref(bits), address, size)
    return bits.value


def store(address: int, bits: int, size: int) -> None:
    current().device.call("cuMemcpyHtoD_v2", address, byref(c_int64(bits)), size)


def launch(
    code: image.Image, name: str, is_proved: bool, counts: tuple[int, ...], row: int, words: Any
) -> Any:
    """Run a kernel to its end, and return its report. Each group leaves `row` words there."""
    session, device = current(), current().device
    if code.loaded is None:
        code.loaded = Program(device, code.text, code.symbols)
    kernels = code.loaded.kernels
    function, largest = kernels.get(name + image.PROVED * is_proved, kernels[name])
    if counts:
        enough = device.multiprocessors * (_REDUCING_GROUPS if row else _GROUPS)
        groups, size = choose_grid(counts, min(largest, _GROUP), enough)
    else:
        assert session.grid is not None
        groups, size = session.grid
        if prod(size) > largest:
            raise ValueError(f"this kernel can have {largest} threads in a group, not {prod(size)}")
    report = numpy.zeros(image.ROWS + row * prod(groups), numpy.int64)
    if not prod(groups):
        return report
    buffer = _report_buffer(device, report.nbytes)
    place = buffer.address
    # A parameter of any type is the low end of its word.
    values = (c_int64 * (1 + len(words)))(place, *words)
    first = ctypes.addressof(values)
    pointers = (c_void_p * len(values))(*range(first, first + WORD * len(values), WORD))
    device.call("cuLaunchKernel", function, *groups, *size, 0, None, pointers, None)
    device.call("cuMemcpyDtoH_v2", memory.address_of(report), place, report.nbytes)
    if not report[image.STATUS]:
        clean_reports.append(buffer)
    report[image.LOCK] = prod(groups)
    return report


def _report_buffer(device: Device, size: int) -> memory.Allocation:
    with suppress(IndexError):
        buffer = clean_reports.pop()
        if buffer.size >= size:
            return buffer
    buffer = memory.Allocation(device, size)
    device.call("cuMemsetD8_v2", buffer.address, 0, size)
    return buffer


def choose_grid(counts: tuple[int, ...], threads: int, enough: int) -> tuple[Any, Any]:
    """Return the groups and their size for a nest, whose innermost count is the first.

    A group is a tile that is one warp wide, unless there are too few rows to fill it.
    """
    x, y, z = [1 << max(count - 1, 0).bit_length() for count in (*counts, 1, 1)[:3]]
    width = min(x, threads, max(_WARP, threads // (y * z)))
    height = min(y, threads // width)
    size = width, height, min(z, threads // (width * height), _DEEPEST_GROUP)
    groups = []
    for count, length in zip((*counts, 1, 1), size, strict=False):
        groups.append(min(-(-count // length), enough, _MOST_GROUPS))
        enough = max(enough // max(groups[-1], 1), 1)
    return tuple(groups), size
