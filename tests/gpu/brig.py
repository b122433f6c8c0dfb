"""Runs HSAIL on the host's processor, through HSAILasm and gccbrig."""

import ctypes
import struct
import subprocess

GCCBRIG = "gccbrig-11"


class BrigProgram:
    def __init__(self, brig, kernels):
        self.path, self.kernels = brig.with_suffix(".so"), kernels
        command = [GCCBRIG, "-O0", "-fPIC", "-shared", brig, "-o", self.path]
        subprocess.run(command, check=True, timeout=300)
        self.library = ctypes.CDLL(str(self.path))

    def allow(self, address, size):
        """Native code checks no bounds."""

    def launch(self, kernel, groups, size, arguments):
        section = self.path.with_suffix(".descriptor")
        dump = f"--dump-section=phsa.desc.{kernel}={section}"
        subprocess.run(["objcopy", dump, self.path, self.path.with_suffix(".copy")], check=True)
        descriptor = section.read_bytes()
        group_bytes, private_bytes, argument_bytes = struct.unpack_from("<x3I", descriptor)
        packed = ctypes.create_string_buffer(argument_bytes)
        for (offset, count), data in zip(self.kernels[kernel].parameters, arguments, strict=True):
            packed[offset : offset + count] = data
        grid = [count * each for count, each in zip(groups, size, strict=True)]
        fields = struct.pack("<2xH3H2x5I32x", 3, *size, *grid, private_bytes, group_bytes)
        packet = ctypes.create_string_buffer(fields)
        launch = struct.pack("<Q96xQ", ctypes.addressof(packet), ctypes.addressof(packed))
        entry = self.library[kernel]
        entry.restype = None
        entry(ctypes.create_string_buffer(launch), ctypes.create_string_buffer(group_bytes + 16))
