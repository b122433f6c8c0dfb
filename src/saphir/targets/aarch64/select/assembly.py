"""What the constraints of inline assembly mean on AArch64."""

from __future__ import annotations

from saphir.codegen.assembly import AssemblySelection
from saphir.codegen.machine import FLOAT, INTEGER, Address
from saphir.ir.graph import Value
from saphir.ir.types import I32, I64, Type
from saphir.targets.aarch64 import pseudo
from saphir.targets.aarch64.fields import CONDITIONS
from saphir.targets.aarch64.immediates import constant_steps, encode_bitmask, is_arithmetic
from saphir.targets.aarch64.registers import FP, LR, PLATFORM, SCRATCH, V, X, register_file
from saphir.targets.aarch64.select.calls import Calls

_GENERAL, _FLOATS = [register_file(True, True).order[kind] for kind in (INTEGER, FLOAT)]
_CLASSES = {**dict.fromkeys("rgXp", _GENERAL), "w": _FLOATS, "x": V[:16], "y": V[:8]}
_BY_NAME = {
    **{f"{letter}{number}": number for letter in "xwr" for number in X},
    **{f"{letter}{number}": V[number] for letter in "vqdshb" for number in range(len(V))},
    **{"ip0": X[16], "ip1": X[17], "fp": FP, "lr": LR},
}


def select_assembly(selector: Calls, value: Value) -> None:
    _Selection(selector, value).run()


class _Selection(AssemblySelection):
    selector: Calls
    general, floats, classes, by_name = _GENERAL, _FLOATS, _CLASSES, _BY_NAME

    def run(self) -> None:
        if LR in map(_BY_NAME.get, self.assembly.clobbers):
            # Only a frame keeps the return address.
            function = self.selector.machine
            function.has_dynamic_stack = True
            self.selector.append(pseudo.FRAME_RECORD, [self.selector.new_register(I64)], [])
            self.selector.code[-1].address = Address(slot=function.incoming)
        super().run()

    def allows(self, letter: str, number: int, type: Type) -> bool:
        if letter in "IJ":
            return is_arithmetic(number if letter == "I" else -number)
        if letter in "KL":
            return encode_bitmask(number, 32 if letter == "K" else 64) >= 0
        if letter in "MN":
            return len(constant_steps(number & (I32 if letter == "M" else I64).mask)) == 1
        return letter in "inX" or (letter == "Z" and number == 0)

    def condition(self, name: str) -> str | None:
        name = {"cs": "hs", "cc": "lo"}.get(name, name)
        return name if name in CONDITIONS else None

    def set_from_flags(self, condition: str, result: int) -> None:
        self.selector.emit("CSET32", I32, [condition], result)

    def cross(self, source: int, source_class: int, target: int) -> int:
        stem = "FMOV64_OUT" if source_class == FLOAT else "FMOV64_IN"
        return self.selector.emit(stem, I64, [source], target)

    def is_allocated(self, clobber: str) -> bool:
        return clobber != "sp" and _BY_NAME.get(clobber) not in (SCRATCH, LR)

    def claim(self, registers: list[int]) -> None:
        is_apple = "apple" in self.selector.analyses.target.features
        for register in registers:
            if register in (SCRATCH, FP, LR) or (register == PLATFORM and is_apple):
                raise self.error(f"x{register} is reserved, and cannot be an operand of an asm")
