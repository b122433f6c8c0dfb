"""A frame in the shape that Windows can unwind: one prologue at the entry, and plain epilogues.

higher addresses    arguments, and their home area   <- the canonical frame address (CFA)
                    return address
                    pushed registers, rbp first
                    saved vector registers
                    slots
rbp, if needed ->   outgoing arguments, until `alloca` moves them down with rsp
"""

from __future__ import annotations

from saphir.codegen.frame import LARGEST_UNROLLED_FRAME, PROBE_INTERVAL, Frame
from saphir.codegen.machine import MachineBlock, MachineFunction
from saphir.codegen.output import Output
from saphir.support.diagnostics import CompileError
from saphir.targets.x86_64.output import Memory
from saphir.targets.x86_64.registers import R11, RAX, RBP, RSP, XMM0
from saphir.targets.x86_64.relocations import DWARF_NUMBERS, FIRST_DWARF_VECTOR
from saphir.targets.x86_64.stack import Stack


class MicrosoftStack(Stack):
    def __init__(self, function: MachineFunction, frame: Frame, output: Output, avx: bool) -> None:
        if frame.guard is not None:
            raise CompileError("-fstack-protector is not supported for this target")
        vectors = [register for register in frame.saved if register >= XMM0]
        start = frame.size + -frame.size % 16
        self._vectors = [(register, start + 16 * n) for n, register in enumerate(vectors)]
        self._move = "vmovaps128" if avx else "movaps"
        if vectors:
            frame.saved, frame.size = frame.saved[: -len(vectors)], start + 16 * len(vectors)
        super().__init__(function, frame, output, red_zone=0)
        self.bottom, self.top = 0, self.reserved + 8 * (1 + len(self.pushed))
        for register, offset in self._vectors:
            self._saved += ((FIRST_DWARF_VECTOR + register - XMM0, offset - self.top),)
        self._framed = (DWARF_NUMBERS[self.base], self.top, self._saved)

    def _state(self, register: int, depth: int, saved: int) -> None:
        self.output.unwind((DWARF_NUMBERS[register], depth, self._saved[: 1 + saved]))

    def place_variables(self) -> None:
        self.output.place_slots(self.function, -self.top)

    def prologue(self) -> None:
        count = len(self.pushed)
        for done, register in enumerate(self.pushed, 1):
            self._op("push64_r", register)
            self._state(RSP, 8 + 8 * done, done)
        if self.reserved:
            self._touch_pages()
            self._op("sub64_ri", RSP, self.reserved)
            self._state(RSP, self.top, count)
        if self.base == RBP:
            self._op("mov64_rr", RBP, RSP)
            self._state(RBP, self.top, count)
        for done, (register, offset) in enumerate(self._vectors, 1):
            self._op(self._move + "_mr", Memory(RSP, offset=offset), register)
            self._state(self.base, self.top, count + done)

    def _touch_pages(self) -> None:
        """The stack grows only by its guard page. rsp stays put, as unwinding needs it to."""
        lowest = self.reserved - self.reserved % PROBE_INTERVAL
        if lowest <= LARGEST_UNROLLED_FRAME:
            for depth in range(PROBE_INTERVAL, lowest + 1, PROBE_INTERVAL):
                self._op("test32_mr", Memory(RSP, offset=-depth), RSP)
            return
        again = self.output.new_label()
        self._op("mov64_rr", RAX, RSP)
        self._op("lea64_rm", R11, Memory(RSP, offset=-lowest))
        self.output.bind(again)
        self._op("sub64_ri", RAX, PROBE_INTERVAL)
        self._op("test32_mr", Memory(RAX), RAX)
        self._op("cmp64_rr", RAX, R11)
        self._op("jne_l", again)

    def epilogue(self, block: MachineBlock) -> None:
        if block not in self.frame.blocks:
            return
        for register, offset in self._vectors:
            self._op(self._move + "_rm", register, Memory(self.base, offset=offset))
        # The unwinder knows an epilogue by these instructions, and by a displacement in the `lea`.
        if self.base == RBP:
            self._op("lea64_rm", RSP, Memory(RBP, offset=self.reserved))
        elif self.reserved:
            self._op("add64_ri", RSP, self.reserved)
        for left in range(len(self.pushed), 0, -1):
            self._state(RSP, 8 + 8 * left, left)
            self._op("pop64_r", self.pushed[left - 1])
        self._state(RSP, 8, 0)
