"""What the optimizer and the shared lowering may know about HSAIL."""

from __future__ import annotations

from saphir.codegen.gpu.model import GROUP, PRIVATE, DeviceTarget


class Hsail(DeviceTarget):
    def __init__(self) -> None:
        super().__init__("HSAIL")
        self.adds_symbol_and_register = True

    def can_fold(self, segment: str, offset: int, may_be_negative: bool) -> bool:
        # gccbrig widens the parts of a 32-bit address without sign before it adds them.
        if segment in (GROUP, PRIVATE) and may_be_negative:
            return False
        return super().can_fold(segment, offset, may_be_negative)
