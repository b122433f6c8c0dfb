"""Turns a parallel copy into a sequence of moves.

A move can go once nothing else still has to read its target. What is then left are cycles, and
each is opened by setting one value aside.
"""

from __future__ import annotations

from saphir.codegen.machine import (
    MOVE,
    RELOAD,
    SPILL,
    Address,
    Instruction,
    MachineFunction,
    RegisterFile,
    Slot,
)

Place = int | Slot  # A physical register, or memory.
# The target, the source or None for a constant, and the virtual register that is copied.
Copy = tuple[Place, Place | None, int]


def transfer(target: Place, source: Place, size: int) -> Instruction:
    """Make the instruction that copies between two places, at most one of them memory."""
    if isinstance(target, Slot):
        assert isinstance(source, int)
        instruction = Instruction(SPILL, [], [], size, Address(slot=target))
        instruction.use_regs = [source]
        return instruction
    if isinstance(source, Slot):
        instruction = Instruction(RELOAD, [], [], size, Address(slot=source))
    else:
        instruction = Instruction(MOVE, [], [], size)
        instruction.use_regs = [source]
    instruction.def_regs = [target]
    return instruction


class Sequencer:
    def __init__(self, function: MachineFunction, registers: RegisterFile) -> None:
        self._function = function
        self._registers = registers
        self._scratch_slots: dict[str, Slot] = {}
        self._widest: list[int] = []

    def sequence(self, copies: list[Copy], occupied: int, output: list[Instruction]) -> None:
        """Append the moves to `output`. No register in `occupied` serves as a spare."""
        pending: dict[Place, Copy] = {}
        readers: dict[Place | None, int] = {}
        for copy in copies:
            target, source, _ = copy
            for end in (target, source):
                if isinstance(end, int):
                    occupied |= 1 << end
            if target != source:
                pending[target] = copy
                readers[source] = readers.get(source, 0) + 1

        for target in [target for target in pending if target not in readers]:
            self._unwind(target, pending, readers, occupied, output)
        for target in list(pending):
            if target in pending:
                _, source, value = pending.pop(target)
                assert source is not None
                aside = self._spare_register(value, occupied)
                place: Place = self._scratch_slot("cycle") if aside is None else aside
                self._copy((place, source, value), occupied, output)
                busy = occupied if aside is None else occupied | 1 << aside
                self._unwind(source, pending, readers, busy, output)
                self._copy((target, place, value), busy, output)

    def _unwind(
        self,
        target: Place | None,
        pending: dict[Place, Copy],
        readers: dict[Place | None, int],
        occupied: int,
        output: list[Instruction],
    ) -> None:
        """Write `target`, which nothing reads any more, and then each place that this frees."""
        while target is not None and target in pending:
            copy = pending.pop(target)
            self._copy(copy, occupied, output)
            target = copy[1]
            readers[target] -= 1
            if readers[target]:
                break

    def _copy(self, copy: Copy, occupied: int, output: list[Instruction]) -> None:
        target, source, value = copy
        size = self._function.sizes[value]
        if isinstance(target, Slot) and not isinstance(source, int):
            self._copy_through_register(copy, occupied, output)
        elif source is None:
            assert isinstance(target, int)
            recipe = self._function.recipes[value]
            instruction = Instruction(recipe.form, [value], [], recipe.immediate, recipe.address)
            instruction.def_regs = [target]
            output.append(instruction)
        else:
            output.append(transfer(target, source, size))

    def _copy_through_register(self, copy: Copy, occupied: int, output: list[Instruction]) -> None:
        target, source, value = copy
        register = self._spare_register(value, occupied)
        restore = []
        if register is None:
            register_class = self._function.classes[value]
            register = self._registers.order[register_class][0]
            slot = self._scratch_slot("borrow")
            output.append(transfer(slot, register, self._widest[register_class]))
            restore.append(transfer(register, slot, self._widest[register_class]))
        self._copy((register, source, value), occupied, output)
        self._copy((target, register, value), occupied, output)
        output.extend(restore)

    def _spare_register(self, value: int, occupied: int) -> int | None:
        for register in self._registers.order[self._function.classes[value]]:
            if not occupied >> register & 1:
                return register
        return None

    def _scratch_slot(self, purpose: str) -> Slot:
        function = self._function
        if not self._widest:
            self._widest = [0] * len(self._registers.order)
            for register_class, size in zip(function.classes, function.sizes, strict=True):
                self._widest[register_class] = max(self._widest[register_class], size)
        if purpose not in self._scratch_slots:
            size = max(self._widest)
            self._scratch_slots[purpose] = function.new_slot(size, min(size, 16))
        return self._scratch_slots[purpose]
