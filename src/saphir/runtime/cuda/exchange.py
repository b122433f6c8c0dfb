"""Shares a device's arrays with other libraries, by DLPack and by the CUDA array interface."""

from __future__ import annotations

import ctypes
from ctypes import POINTER, c_char_p, c_int32, c_int64, c_uint8, c_uint16, c_uint64, py_object

import numpy

from saphir.runtime.cuda import memory
from saphir.runtime.cuda.driver import ORDINAL, device

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Numbers from dlpack.h.
_CPU, _CUDA, _CUDA_HOST, _CUDA_MANAGED = 1, 2, 3, 13
_KINDS = {0: "i", 1: "u", 2: "f", 5: "c", 6: "b"}
_READ_ONLY = 1
_LEGACY_STREAM = 1

_get_name = ctypes.PYFUNCTYPE(c_char_p, py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_get_pointer = ctypes.PYFUNCTYPE(c_uint64, py_object, c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class _Tensor(ctypes.Structure):
    _fields_ = (
        ("data", c_uint64),
        *[(name, c_int32) for name in ("device_type", "device_id", "ndim")],
        *[("code", c_uint8), ("bits", c_uint8), ("lanes", c_uint16)],
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("offset", c_uint64),
    )


class _Versioned(ctypes.Structure):
    _fields_ = (
        *[(name, c_int32) for name in ("major", "minor")],
        *[(name, c_uint64) for name in ("manager", "deleter", "flags")],
        ("tensor", _Tensor),
    )


class Loan:
    """Keeps another library's array alive. Work on `stream`, if any, must end before ours starts.

    The `capsule` stays unconsumed, so its own destructor gives the tensor back.
    """

    def __init__(self, lender: object, capsule: object = None, stream: int | None = None) -> None:
        self.lender = lender
        self.capsule = capsule
        self.stream = stream


class DeviceArray:
    """An array on the GPU. Other libraries take it without a copy, and `to_numpy` fetches it."""

    def __init__(self, array: Any) -> None:
        self._array = array

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self._array.shape)

    @property
    def dtype(self) -> Any:
        return self._array.dtype

    def to_numpy(self) -> Any:
        with device() as own:
            return memory.download(own, self._array)

    def __repr__(self) -> str:
        return f"<DeviceArray of {self.dtype}, shape {self.shape}>"

    def __reduce__(self) -> Any:
        raise TypeError("an array on the GPU cannot be pickled or copied; use to_numpy()")

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        """Each call has waited for its kernels, so there is no stream to wait for."""
        own = self._array.__array_interface__
        interface = {name: own[name] for name in ("shape", "typestr", "strides", "data")}
        if not self._array.size:
            interface["data"] = 0, own["data"][1]
        return interface | {"version": 3, "stream": None}

    def __dlpack_device__(self) -> tuple[int, int]:
        return _CUDA, ORDINAL

    def __dlpack__(
        self,
        *,
        stream: Any = None,
        max_version: Any = None,
        dl_device: Any = None,
        copy: Any = None,
    ) -> Any:
        if copy or dl_device not in (None, (_CUDA, ORDINAL)):
            raise BufferError("a DeviceArray is shared as it is; to_numpy() makes a copy")
        versioned = {"max_version": max_version} if _NUMPY_HAS_VERSIONS else {}
        capsule = self._array.__dlpack__(**versioned)
        tensor, _ = _open(capsule)
        tensor.device_type, tensor.device_id = _CUDA, ORDINAL
        return capsule


_NUMPY_HAS_VERSIONS = not numpy.__version__.startswith("2.0.")


def borrow(value: Any) -> Any:
    """Return another library's array as an array of ours. Anything else stays as it is."""
    if isinstance(value, DeviceArray):
        array = value._array
        return memory.like(Loan(value), memory.address_of(array), array)
    if isinstance(value, numpy.ndarray | numpy.generic | type):
        return value
    if hasattr(value, "__dlpack_device__"):
        return _from_dlpack(value)
    interface = getattr(value, "__cuda_array_interface__", None)
    if interface is None:
        return value
    if interface.get("mask") is not None or interface.get("stream") == 0:
        raise TypeError("a CUDA array with a mask, or with stream 0, is not supported")
    address, is_readonly = interface["data"]
    layout = interface["typestr"], interface["shape"], interface.get("strides")
    loan = Loan(value, stream=interface.get("stream"))
    return memory.describe(loan, address, *layout, writable=not is_readonly)


def _from_dlpack(value: Any) -> Any:
    kind, number = map(int, value.__dlpack_device__())
    if kind in (_CPU, _CUDA_HOST):
        return numpy.from_dlpack(value)
    if kind not in (_CUDA, _CUDA_MANAGED) or number != ORDINAL:
        raise TypeError(f"the array is on DLPack's device {kind, number}, not on the first GPU")
    try:  # The lender makes our stream wait for its own.
        capsule = value.__dlpack__(stream=_LEGACY_STREAM, max_version=(1, 0))
    except TypeError:
        capsule = value.__dlpack__(stream=_LEGACY_STREAM)
    tensor, flags = _open(capsule)
    if tensor.code not in _KINDS or tensor.lanes != 1 or tensor.bits % 8:
        raise TypeError(f"DLPack's type {tensor.code} of {tensor.bits} bits is not supported")
    size, ndim = tensor.bits // 8, tensor.ndim
    strides = [size * step for step in tensor.strides[:ndim]] if tensor.strides else None
    layout = f"{_KINDS[tensor.code]}{size}", tensor.shape[:ndim] if ndim else (), strides or None
    address = tensor.data + tensor.offset
    return memory.describe(Loan(value, capsule), address, *layout, writable=not flags & _READ_ONLY)


def _open(capsule: Any) -> tuple[_Tensor, int]:
    name = _get_name(capsule)
    address = _get_pointer(capsule, name)
    if name == b"dltensor":
        return _Tensor.from_address(address), 0
    versioned = _Versioned.from_address(address)
    if name != b"dltensor_versioned" or versioned.major != 1:
        raise TypeError("the DLPack capsule is used up, or of a version that is not supported")
    return versioned.tensor, versioned.flags
