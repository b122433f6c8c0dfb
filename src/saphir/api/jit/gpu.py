"""What kernels are written with, and arrays that stay on the GPU. This is `saphir.gpu`.

An axis is 0, 1 or 2, for x, y or z. The atomic operations return the element's old value. They
also work in `prange` loops, and in plain Python, where they are not atomic.
"""

from __future__ import annotations

import numpy

from saphir.frontend.python.typeof import from_dtype
from saphir.runtime.cuda import session
from saphir.runtime.cuda.exchange import DeviceArray
from saphir.support.diagnostics import CompileError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = [
    "DeviceArray",
    "atomic_add",
    "atomic_compare_exchange",
    "atomic_exchange",
    "atomic_max",
    "atomic_min",
    "barrier",
    "grid_index",
    "grid_size",
    "group_array",
    "group_count",
    "group_index",
    "group_size",
    "thread_index",
    "to_device",
]

_ONLY_IN_KERNELS = "only a function decorated with saphir.kernel has threads in groups"


def to_device(array: Any) -> DeviceArray:
    """Copy an array to the GPU, for several calls to use."""
    array = numpy.asarray(array)
    try:
        from_dtype(array.dtype)
    except CompileError as error:
        raise TypeError(error.message) from None
    return session.to_device(array)


def thread_index(axis: int = 0) -> int:
    """Return this thread's position in its group."""
    raise RuntimeError(_ONLY_IN_KERNELS)


def group_index(axis: int = 0) -> int:
    """Return this group's position among the groups."""
    raise RuntimeError(_ONLY_IN_KERNELS)


def group_size(axis: int = 0) -> int:
    """Return the number of threads along a group."""
    raise RuntimeError(_ONLY_IN_KERNELS)


def group_count(axis: int = 0) -> int:
    """Return the number of groups."""
    raise RuntimeError(_ONLY_IN_KERNELS)


def grid_index(axis: int = 0) -> int:
    """Return this thread's position in the whole grid."""
    raise RuntimeError(_ONLY_IN_KERNELS)


def grid_size(axis: int = 0) -> int:
    """Return the number of threads along the whole grid."""
    raise RuntimeError(_ONLY_IN_KERNELS)


def barrier() -> None:
    """Wait for the whole group, whose threads then see each other's writes."""
    raise RuntimeError(_ONLY_IN_KERNELS)


def group_array(shape: int | tuple[int, ...], dtype: Any) -> Any:
    """Return an array of constant shape that the group shares. It starts out unspecified."""
    raise RuntimeError(_ONLY_IN_KERNELS)


def atomic_add(array: Any, index: Any, value: Any) -> Any:
    return atomic_exchange(array, index, array[index] + array.dtype.type(value))


def atomic_min(array: Any, index: Any, value: Any) -> Any:
    return atomic_exchange(array, index, min(array[index], value))


def atomic_max(array: Any, index: Any, value: Any) -> Any:
    return atomic_exchange(array, index, max(array[index], value))


def atomic_exchange(array: Any, index: Any, value: Any) -> Any:
    old, array[index] = array[index], value
    return old


def atomic_compare_exchange(array: Any, index: Any, expected: Any, value: Any) -> Any:
    """Store `value` if the element is `expected`."""
    return atomic_exchange(array, index, value if array[index] == expected else array[index])
