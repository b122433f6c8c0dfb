"""NVIDIA's driver, through ctypes, and the primary context of its first device."""

from __future__ import annotations

import ctypes
from _thread import allocate_lock
from ctypes import POINTER, byref, c_char_p, c_int, c_size_t, c_ubyte, c_uint, c_uint64, c_void_p
from sys import is_finalizing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

ORDINAL = 0  # CUDA_VISIBLE_DEVICES chooses which device that is.

# Numbers from cuda.h.
_OUT_OF_MEMORY = 2
_MULTIPROCESSOR_COUNT = 16
_MAX_THREADS_PER_BLOCK = 0
_POINTER_DEVICE_ORDINAL = 9
_JIT_ERROR_LOG, _JIT_ERROR_LOG_SIZE = 5, 6

_HANDLE = POINTER(c_void_p)
_FUNCTIONS: dict[str, tuple[Any, ...]] = {
    "cuGetErrorString": (c_int, POINTER(c_char_p)),
    "cuInit": (c_uint,),
    "cuDeviceGet": (POINTER(c_int), c_int),
    "cuDeviceGetAttribute": (POINTER(c_int), c_int, c_int),
    "cuDevicePrimaryCtxRetain": (_HANDLE, c_int),
    "cuCtxPushCurrent_v2": (c_void_p,),
    "cuCtxPopCurrent_v2": (_HANDLE,),
    "cuStreamSynchronize": (c_void_p,),
    "cuPointerGetAttribute": (c_void_p, c_int, c_uint64),
    "cuModuleLoadDataEx": (_HANDLE, c_char_p, c_uint, POINTER(c_int), _HANDLE),
    "cuModuleUnload": (c_void_p,),
    "cuModuleGetFunction": (_HANDLE, c_void_p, c_char_p),
    "cuFuncGetAttribute": (POINTER(c_int), c_int, c_void_p),
    "cuMemAlloc_v2": (POINTER(c_uint64), c_size_t),
    "cuMemFree_v2": (c_uint64,),
    "cuMemsetD8_v2": (c_uint64, c_ubyte, c_size_t),
    "cuMemcpyHtoD_v2": (c_uint64, c_void_p, c_size_t),
    "cuMemcpyDtoH_v2": (c_void_p, c_uint64, c_size_t),
    "cuLaunchKernel": (c_void_p, *[c_uint] * 7, c_void_p, _HANDLE, _HANDLE),
}

_opening = allocate_lock()
_opened: list[Device] = []


class Device:
    """Within `with`, its context is this thread's. All our work is on the legacy default stream."""

    def __init__(self) -> None:
        try:
            library = ctypes.CDLL("libcuda.so.1")
            self._functions = {name: library[name] for name in _FUNCTIONS}
        except (OSError, AttributeError) as error:
            raise RuntimeError(
                f"running on a GPU needs NVIDIA's driver, which cannot be loaded: {error}"
            ) from None
        for name, parameters in _FUNCTIONS.items():
            self._functions[name].argtypes = parameters
        device, count, self._context = c_int(), c_int(), c_void_p()
        try:
            self.call("cuInit", 0)
            self.call("cuDeviceGet", byref(device), ORDINAL)
        except RuntimeError as error:
            raise RuntimeError(f"NVIDIA's driver offers no GPU: {error}") from None
        self.call("cuDeviceGetAttribute", byref(count), _MULTIPROCESSOR_COUNT, device)
        self.call("cuDevicePrimaryCtxRetain", byref(self._context), device)
        self.multiprocessors = count.value
        self._is_ending = is_finalizing  # By then, this module's names are gone.

    def __enter__(self) -> Device:
        self.call("cuCtxPushCurrent_v2", self._context)
        return self

    def __exit__(self, *exception: object) -> None:
        self._functions["cuCtxPopCurrent_v2"](byref(c_void_p()))

    def call(self, name: str, *args: Any) -> None:
        result = self._functions[name](*args)
        if result:
            text = c_char_p()
            self._functions["cuGetErrorString"](result, byref(text))
            exception = MemoryError if result == _OUT_OF_MEMORY else RuntimeError
            raise exception(f"{name} failed: {(text.value or b'unknown error').decode()}")

    def give_up(self, name: str, handle: Any) -> None:
        """Free something from a finalizer. After a fault the driver refuses, which is no error."""
        if not self._is_ending() and not self._functions["cuCtxPushCurrent_v2"](self._context):
            self._functions[name](handle)
            self.__exit__()

    def owns(self, address: int) -> bool:
        ordinal = c_int(-1)
        self._functions["cuPointerGetAttribute"](byref(ordinal), _POINTER_DEVICE_ORDINAL, address)
        return ordinal.value == ORDINAL


class Program:
    """PTX that the driver has compiled. `kernels` has each one's handle and largest group."""

    def __init__(self, device: Device, text: str, symbols: dict[str, str]) -> None:
        self._device, self._module = device, c_void_p()
        log = ctypes.create_string_buffer(4096)
        options = (c_int * 2)(_JIT_ERROR_LOG, _JIT_ERROR_LOG_SIZE)
        values = (c_void_p * 2)(ctypes.addressof(log), len(log))
        try:
            device.call(
                "cuModuleLoadDataEx", byref(self._module), text.encode(), 2, options, values
            )
        except RuntimeError as error:
            raise RuntimeError(f"{error}\n{log.value.decode(errors='replace')}".strip()) from None
        self.kernels: dict[str, tuple[c_void_p, int]] = {}
        for name, symbol in symbols.items():
            function, largest = c_void_p(), c_int()
            device.call("cuModuleGetFunction", byref(function), self._module, symbol.encode())
            device.call("cuFuncGetAttribute", byref(largest), _MAX_THREADS_PER_BLOCK, function)
            self.kernels[name] = function, largest.value

    def __del__(self) -> None:
        if self._module:
            self._device.give_up("cuModuleUnload", self._module)


def device() -> Device:
    """Raises `RuntimeError` with what is missing."""
    with _opening:
        if not _opened:
            _opened.append(Device())
    return _opened[0]
