"""The code that sets up, grows, checks and takes down a stack frame, with its unwind states.

higher addresses    arguments on the stack     <- the canonical frame address (CFA)
                    slots, if they are few: one store then takes the room for all of this
                    callee-saved registers
                    return address
x29, if needed ->   saved x29
                    slots, otherwise, with the guard on top
                    what `alloca` has taken
sp ->               outgoing arguments
"""

from __future__ import annotations

from saphir.codegen.frame import LARGEST_UNROLLED_FRAME, PROBE_INTERVAL, Frame
from saphir.codegen.machine import MachineBlock, MachineFunction, Slot
from saphir.codegen.output import Output
from saphir.ir.module import EXTERNAL, Function, Variable
from saphir.ir.types import Signature
from saphir.support.diagnostics import CompileError
from saphir.targets.aarch64.fields import Memory
from saphir.targets.aarch64.registers import FP, LR, SCRATCH, SP, ZR, V, dwarf_number
from saphir.targets.aarch64.relocations import ARCHITECTURE
from saphir.targets.aarch64.writer import Writer

_LARGEST_FRAME = 2**31 - 4096
_NO_FRAME = ARCHITECTURE.entry_state


class Stack(Writer):
    """`bottom` and `top` are the offsets from `base` of the slots and of the incoming arguments.

    Once the return address is saved, its register is a second scratch.
    """

    def __init__(self, function: MachineFunction, frame: Frame, output: Output) -> None:
        super().__init__(output)
        self.function = function
        self.frame = frame
        size, outgoing = frame.size + -frame.size % 16, function.outgoing.size
        if size > _LARGEST_FRAME:
            message = f"the local variables of '{function.source.name}' take more than 2 GiB"
            raise CompileError(message, function.source.location)
        integers = [register for register in frame.saved if register < V[0]]
        floats = [register for register in frame.saved if register >= V[0]]
        if function.has_dynamic_stack:
            integers[:0] = [FP, LR]
        elif frame.makes_calls or size > LARGEST_UNROLLED_FRAME:
            integers.insert(0, LR)
        # Each is one register or a pair, and has 16 bytes.
        self._groups = [
            saved[n : n + 2] for saved in (integers, floats) for n in range(0, len(saved), 2)
        ]
        self._pushed = 16 * len(self._groups)
        reach = 0 if not self._groups else 496 if len(self._groups[0]) == 2 else 240
        slots_on_top = frame.guard is None and self._pushed + size - outgoing <= reach
        if slots_on_top:
            self._pushed += size - outgoing
        self._below = outgoing if slots_on_top else size
        self.base = FP if function.has_dynamic_stack else SP
        self.top = self._pushed + (self._below if self.base == SP else 0)
        self.bottom = self.top - (size if slots_on_top else self._pushed + size)
        self._saved = tuple(
            [
                (dwarf_number(register), 16 * n + 8 * half - self._pushed)
                for n, group in enumerate(self._groups)
                for half, register in enumerate(group)
            ]
        )
        self._framed = (dwarf_number(self.base), self.top, self._saved)
        self._smashed = -1  # The label of the code that reports a smashed guard.

    def place(self, slot: Slot) -> tuple[int, int]:
        """Return a register, and the slot's offset from it."""
        if slot is self.function.outgoing:
            return SP, 0
        return self.base, self.top if slot is self.function.incoming else self.bottom + slot.offset

    def begin_block(self, block: MachineBlock) -> None:
        self.output.unwind(self._framed if self.frame.is_set_up_before(block) else _NO_FRAME)

    def _describe(self, register: int, depth: int) -> None:
        """Unless there is a frame pointer, say that `register` is so far below the CFA."""
        if self.base == SP:
            self.output.unwind((dwarf_number(register), depth, self._saved))

    def _transfer(self, group: list[int], stores: bool, mode: str, *place: object) -> None:
        name = ("st" if stores else "ld") + "rp"[len(group) - 1] + "f" * (group[0] >= V[0])
        kinds = "r" * len(group) * stores + ("ri" if mode else "m")
        self.op(f"{name}64{mode}_{kinds}", *group, *place)

    def prologue(self) -> None:
        for number, group in enumerate(self._groups):
            if number:
                self._transfer(group, True, "", Memory(SP, 16 * number))
            else:
                self._transfer(group, True, "_pre", SP, -self._pushed)
                self.output.unwind((dwarf_number(SP), self._pushed, self._saved[: len(group)]))
        if self.base == FP:
            self.move(FP, SP)
        self.output.unwind((dwarf_number(self.base), self._pushed, self._saved))
        self._reserve()
        if self.frame.guard is not None:
            self._load_canary()
            self.op("str64_rm", LR, self.reach(*self.place(self.frame.guard), 8))
            self.constant(LR, 0)  # A copy of the canary might leak.

    def _reserve(self) -> None:
        """Lower sp page by page. A callee's first store follows the rest, which is less."""
        pages, rest = divmod(self._below, PROBE_INTERVAL)
        depth = self._pushed
        if self._below > LARGEST_UNROLLED_FRAME:
            depth += pages * PROBE_INTERVAL
            self.add(LR, SP, -pages * PROBE_INTERVAL)
            self._describe(LR, depth)
            again = self.output.new_label()
            self.output.bind(again)
            self.add(SP, SP, -PROBE_INTERVAL)
            self._probe()
            self.op("cmp64_uxtx_rri", SP, LR, 0)
            self.op("bne_l", again)
            self._describe(SP, depth)
        else:
            for _ in range(pages):
                self.add(SP, SP, -PROBE_INTERVAL)
                depth += PROBE_INTERVAL
                self._describe(SP, depth)
                self._probe()
        if rest:
            self.add(SP, SP, -rest)
            self._describe(SP, depth + rest)
        if rest > PROBE_INTERVAL // 4 and self.frame.makes_calls:
            self._probe()  # A call stores nothing, so the callee counts on one close by.

    def _probe(self) -> None:
        """Only read, since sp may point at a variable that another thread is writing."""
        self.op("ldr64_m", ZR, Memory(SP))

    def _load_canary(self) -> None:
        self.address(LR, Variable("__stack_chk_guard", EXTERNAL), 0, "got")
        self.op("ldr64_m", LR, Memory(LR))

    def allocate(self, result: int, size: int) -> None:
        output = self.output
        step, test = output.new_label(), output.new_label()
        self.move(SCRATCH, size)
        self.op("b_l", test)
        output.bind(step)
        self.add(SP, SP, -PROBE_INTERVAL)
        self.add(SCRATCH, SCRATCH, -PROBE_INTERVAL)
        self._probe()
        output.bind(test)
        self.op("cmp64_ri", SCRATCH, PROBE_INTERVAL)
        self.op("bhs_l", step)
        self.op("sub64_uxtx_rri", SP, SP, SCRATCH, 0)
        self._probe()
        # The outgoing arguments move down with sp, and leave their old room to the new block.
        self.add(result, SP, self.function.outgoing.size)

    def epilogue(self, block: MachineBlock) -> None:
        if block not in self.frame.blocks:
            return
        if self.frame.guard is not None:
            self._check_guard(self.frame.guard)
        if self.base == FP:
            self.move(SP, FP)
        else:
            self.add(SP, SP, self._below)
            self._describe(SP, self._pushed)
        for number, group in reversed(list(enumerate(self._groups))):
            if number:
                self._transfer(group, False, "", Memory(SP, 16 * number))
            else:
                self._transfer(group, False, "_post", SP, self._pushed)
        self.output.unwind(_NO_FRAME)

    def _check_guard(self, guard: Slot) -> None:
        if self._smashed < 0:
            self._smashed = self.output.new_label()
        self._load_canary()
        self.op("ldr64_m", SCRATCH, self.reach(*self.place(guard), 8))
        self.op("sub64_rr", SCRATCH, SCRATCH, LR)
        intact = self.output.new_label()
        self.op("cbz64_rl", SCRATCH, intact)
        self.op("b_l", self._smashed)
        self.output.bind(intact)

    def finish(self) -> None:
        if self._smashed >= 0:
            self.output.bind(self._smashed)
            self.output.unwind(self._framed)
            self.op("bl_l", Function("__stack_chk_fail", Signature(())))
            self.op("brk_i", 1000)
