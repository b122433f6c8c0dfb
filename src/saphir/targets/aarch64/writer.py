"""Writes instructions by name, and the sequences that stand in where an operand does not fit."""

from __future__ import annotations

from saphir.codegen.output import Output
from saphir.ir.module import Symbol
from saphir.targets.aarch64.fields import Memory, fits_access, fits_pair
from saphir.targets.aarch64.immediates import constant_steps
from saphir.targets.aarch64.instructions import row
from saphir.targets.aarch64.registers import SCRATCH, SP

_LOW_PARTS = {"": "lo12", "got": "got_lo12", "gottprel": "gottprel_lo12"}


class Writer:
    """All of these leave the flags alone."""

    def __init__(self, output: Output) -> None:
        self.output = output

    def op(self, name: str, *operands: object) -> None:
        self.output.emit(row(name), *operands)

    def constant(self, register: int, pattern: int) -> None:
        for name, numbers in constant_steps(pattern):
            self.op(name, register, *numbers)

    def move(self, target: int, source: int) -> None:
        if target == SP or source == SP:
            self.op("add64_ri", target, source, 0)
        else:
            self.op("mov64_r", target, source)

    def add(self, target: int, source: int, number: int) -> None:
        stem, size = "sub64" if number < 0 else "add64", abs(number)
        if size >> 24:
            self.constant(SCRATCH, size)
            self.op(f"{stem}_uxtx_rri", target, source, SCRATCH, 0)
            return
        for part in (size & ~0xFFF, size & 0xFFF):
            if part:
                self.op(f"{stem}_ri", target, source, part)
                source = target
        if source != target:
            self.move(target, source)

    def address(self, target: int, symbol: Symbol, offset: int = 0, relocation: str = "") -> None:
        """With a relocation, load what the global offset table has for the symbol."""
        self.op("adrp_s", target, Memory(-1, offset, symbol, relocation))
        low = Memory(target, offset, symbol, _LOW_PARTS[relocation])
        if relocation:
            self.op("ldr64_m", target, low)
        else:
            self.op("add_rs", target, target, low)

    def reach(self, base: int, offset: int, size: int, is_pair: bool = False) -> Memory:
        """Return the operand for an access, which may go by the scratch register."""
        fits = fits_pair if is_pair else fits_access
        if fits(offset, size):
            return Memory(base, offset)
        rest = offset & 0xFFF if fits(offset & 0xFFF, size) else 0
        self.add(SCRATCH, base, offset - rest)
        return Memory(SCRATCH, rest)
