"""What the optimizer and the shared lowering may know about PTX."""

from __future__ import annotations

from saphir.codegen.gpu.model import DeviceTarget


class Ptx(DeviceTarget):
    def __init__(self) -> None:
        super().__init__("PTX")
        self.warp_size = 32
        self.allows_recursion = True
        self.allows_addresses_in_data = True
        self.has_atomic_fadd = True
