"""A stand-in for NVIDIA's driver, which runs kernels in the PTX interpreter.

Once `install` has run, whoever opens libcuda.so.1 in this process gets it. Kernels can touch only
what the driver has allocated, new memory holds rubbish, and each call checks what the real one
demands. As a command, it runs the `main` of a shared library:

    python -m tests.gpu.stand_in SHIM PROGRAM
"""

import ctypes
import inspect
import json
import os
import sys
import threading
from collections import Counter
from ctypes import c_int, c_uint64

from tests.gpu.arithmetic import Fault
from tests.gpu.ptx_interpreter import PtxProgram

INVALID_VALUE, OUT_OF_MEMORY, NOT_INITIALIZED, NO_DEVICE, INVALID_DEVICE = 1, 2, 3, 100, 101
INVALID_CONTEXT, NOT_FOUND, ILLEGAL_ADDRESS = 201, 500, 700
MULTIPROCESSORS, LARGEST_GROUP, CAPACITY = 1, 64, 1 << 26
_CONTEXT = 0xC0DE
_NEED_NO_CONTEXT = ("cuInit", "cuGetErrorString", "cuDevice", "cuCtxPush", "cuCtxSet")


class Refusal(Exception):
    """Carries the driver's error code."""


def require(condition, code=INVALID_VALUE):
    if not condition:
        raise Refusal(code)


def put(address, value, type=c_uint64):
    type.from_address(address).value = value


def word(address, index=0):
    return c_uint64.from_address(address + 8 * index).value


def narrow(number):
    """Every argument arrives as a whole register."""
    return number & 0xFFFFFFFF


class Driver:
    """Each `cu` method is one of the driver's functions. `calls` counts them."""

    def __init__(self, has_device=True):
        self.has_device, self.is_initialized = has_device, False
        self.calls = Counter()
        self.allocations, self.ranges = {}, {}
        self.modules, self.functions = [], []
        self.fault = 0
        self._local, self._kept = threading.local(), []

    def install(self, shim):
        table = (ctypes.c_void_p * len(NAMES)).in_dll(ctypes.CDLL(str(shim)), "stand_in")
        for index, name in enumerate(NAMES):
            prototype = ctypes.CFUNCTYPE(c_int, *[c_uint64] * _arity(name))
            self._kept.append(prototype(lambda *args, name=name: self._call(name, args)))
            table[index] = ctypes.cast(self._kept[-1], ctypes.c_void_p)

    def _call(self, name, args):
        self.calls[name] += 1
        try:
            require(self.is_initialized or name in _NEED_NO_CONTEXT[:2], NOT_INITIALIZED)
            require(self._contexts() or name.startswith(_NEED_NO_CONTEXT), INVALID_CONTEXT)
            getattr(self, name)(*args)
        except Refusal as refusal:
            return refusal.args[0]
        except Exception as error:  # ctypes would swallow it, and the call would seem to succeed.
            print(f"the stand-in failed in {name}: {error!r}", file=sys.stderr, flush=True)
            os._exit(70)
        return 0

    def _contexts(self):
        return self._local.__dict__.setdefault("contexts", [])

    def _check_range(self, address, size):
        require(not self.fault, self.fault)
        require(any(at <= address <= at + n - size for at, n in self.ranges.items()))

    def cuGetErrorString(self, error, text):
        self._kept.append(ctypes.create_string_buffer(f"error {narrow(error)}".encode()))
        put(text, ctypes.addressof(self._kept[-1]))

    def cuInit(self, flags):
        require(not narrow(flags))
        require(self.has_device, NO_DEVICE)
        self.is_initialized = True

    def cuDeviceGet(self, device, ordinal):
        require(not narrow(ordinal), INVALID_DEVICE)
        put(device, 0, c_int)

    def cuDeviceGetAttribute(self, value, attribute, device):
        require(narrow(attribute) == 16 and not narrow(device))
        put(value, MULTIPROCESSORS, c_int)

    def cuDevicePrimaryCtxRetain(self, context, device):
        require(not narrow(device), INVALID_DEVICE)
        put(context, _CONTEXT)

    def cuCtxPushCurrent_v2(self, context):
        require(context == _CONTEXT, INVALID_CONTEXT)
        self._contexts().append(context)

    def cuCtxPopCurrent_v2(self, context):
        put(context, self._contexts().pop())

    def cuCtxSynchronize(self):
        require(not self.fault, self.fault)

    def cuStreamSynchronize(self, stream):
        require(not self.fault, self.fault)
        self.calls[f"waits for stream {stream}"] += 1

    def cuPointerGetAttribute(self, value, attribute, address):
        require(narrow(attribute) == 9)
        self._check_range(address, 1)
        put(value, 0, c_int)

    def cuModuleUnload(self, module):
        require(self.modules[module - 1])
        self.modules[module - 1] = None

    def cuModuleLoadDataEx(self, module, image, count, options, values):
        require(set((c_int * narrow(count)).from_address(options)) <= {5, 6})
        program = PtxProgram(ctypes.string_at(image).decode())
        program.exit_releases_barriers = True
        self.ranges.update(
            (start, end - start)
            for start, end in zip(program.memory.starts, program.memory.ends, strict=True)
        )
        self.modules.append(program)
        put(module, len(self.modules))

    def cuModuleGetFunction(self, function, module, name):
        program, name = self.modules[module - 1], ctypes.string_at(name).decode()
        require(name in program.parameters, NOT_FOUND)
        self.functions.append((program, name))
        put(function, len(self.functions))

    def cuModuleGetGlobal_v2(self, address, size, module, name):
        program, name = self.modules[module - 1], ctypes.string_at(name).decode()
        require(name in program.variables, NOT_FOUND)
        put(address, program.variables[name])
        put(size, program.sizes[name])

    def cuFuncGetAttribute(self, value, attribute, function):
        require(narrow(attribute) == 0 and 0 < function <= len(self.functions))
        put(value, LARGEST_GROUP, c_int)

    def cuMemAlloc_v2(self, address, size):
        require(size)
        require(size < CAPACITY, OUT_OF_MEMORY)
        buffer = ctypes.create_string_buffer(b"\xa5" * (size + 256))
        start = ctypes.addressof(buffer) + 255 & -256
        self.allocations[start], self.ranges[start] = buffer, size
        put(address, start)

    def cuMemFree_v2(self, address):
        require(address in self.allocations)
        del self.allocations[address], self.ranges[address]

    def cuMemsetD8_v2(self, device, byte, size):
        self._check_range(device, size)
        ctypes.memset(device, byte & 255, size)

    def cuMemcpyHtoD_v2(self, device, host, size):
        self._check_range(device, size)
        self.calls["bytes in"] += size
        ctypes.memmove(device, host, size)

    def cuMemcpyDtoH_v2(self, host, device, size):
        self._check_range(device, size)
        self.calls["bytes out"] += size
        ctypes.memmove(host, device, size)

    def cuLaunchKernel(self, function, gx, gy, gz, bx, by, bz, shared, stream, params, extra):
        program, name = self.functions[function - 1]
        groups, size = tuple(map(narrow, (gx, gy, gz))), tuple(map(narrow, (bx, by, bz)))
        require(all(groups + size) and size[0] * size[1] * size[2] <= LARGEST_GROUP)
        require(not narrow(shared) and not stream and not (params and extra))
        sizes = program.parameters[name]
        if extra:
            arguments = _unpack(extra, sizes)
        else:
            require(params or not sizes)
            arguments = [ctypes.string_at(word(params, n), size) for n, size in enumerate(sizes)]
        program.memory.starts = sorted(self.ranges)
        program.memory.ends = [start + self.ranges[start] for start in program.memory.starts]
        try:
            program.launch(name, groups, size, arguments)
        except Fault as fault:  # As on a GPU, the launch succeeds and later calls fail.
            print(f"the kernel {name} faulted: {fault}", file=sys.stderr, flush=True)
            self.fault = ILLEGAL_ADDRESS


def _unpack(extra, sizes):
    """Cut scalar arguments out of the buffer, which must end with the last."""
    settings = {word(extra, 0): word(extra, 1), word(extra, 2): word(extra, 3)}
    require(set(settings) == {1, 2} and not word(extra, 4))
    arguments, offset = [], 0
    for size in sizes:
        offset += -offset % min(size, 8)
        arguments.append(ctypes.string_at(settings[1] + offset, size))
        offset += size
    require(offset == word(settings[2]))
    return arguments


NAMES = [name for name in vars(Driver) if name.startswith("cu")]


def _arity(name):
    return len(inspect.signature(getattr(Driver, name)).parameters) - 1


def build_shim(folder):
    """Build a library called libcuda.so.1, whose functions jump through a table."""
    from saphir.cli.main import main

    lines = [f"int (*stand_in[{len(NAMES)}])();"]
    for index, name in enumerate(NAMES):
        args = [f"a{n}" for n in range(_arity(name))]
        params = ", ".join(f"long {arg}" for arg in args) or "void"
        lines.append(f"int {name}({params}) {{ return stand_in[{index}]({', '.join(args)}); }}")
    source, shim = folder / "stand_in.c", folder / "stand_in.so"
    source.write_text("\n".join(lines) + "\n")
    flags = ["-shared", "-fPIC", "-Wl,-soname,libcuda.so.1"]
    assert main(["cc", *flags, str(source), "-o", str(shim)]) == 0
    return shim


def _run_program(shim, program):
    """Print the counts of calls after the program's own output, and return its status."""
    driver = Driver(has_device=os.environ.get("CUDA_VISIBLE_DEVICES") != "")
    driver.install(shim)
    status = ctypes.CDLL(program).main()
    ctypes.CDLL(None).fflush(None)
    print(json.dumps(driver.calls))
    return status


if __name__ == "__main__":
    sys.exit(_run_program(*sys.argv[1:]))
