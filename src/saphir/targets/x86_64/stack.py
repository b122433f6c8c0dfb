"""The code that sets up, grows, checks and takes down a stack frame, with its unwind states.

higher addresses    arguments on the stack     <- the canonical frame address (CFA)
                    return address
rbp, if needed ->   saved rbp
                    callee-saved registers
                    the guard, and the buffers that it watches
                    other slots
                    what `alloca` has taken
rsp ->              outgoing arguments
"""

from __future__ import annotations

from saphir.codegen.frame import LARGEST_UNROLLED_FRAME, PROBE_INTERVAL, Frame
from saphir.codegen.machine import MachineBlock, MachineFunction, Slot
from saphir.codegen.output import Output
from saphir.ir.module import Function
from saphir.ir.types import Signature
from saphir.support.diagnostics import CompileError
from saphir.targets.x86_64.classify import ON_STACK, Arguments
from saphir.targets.x86_64.instructions import FORMS
from saphir.targets.x86_64.output import Memory
from saphir.targets.x86_64.registers import R10, RBP, RSP
from saphir.targets.x86_64.relocations import ARCHITECTURE, DWARF_NUMBERS

# The bytes below rsp that signal handlers leave alone, and so a function without calls may use.
_RED_ZONE = 128
_LARGEST_FRAME = 2**31 - 4096
_CANARY = Memory(offset=40)  # From the thread pointer.
_SCRATCH = R10  # It holds nothing at the entry, at a return or at a tail call.

_NO_FRAME = ARCHITECTURE.entry_state


class Stack:
    """`bottom` and `top` are the offsets from `base` of the slots and of the incoming arguments."""

    def __init__(
        self, function: MachineFunction, frame: Frame, output: Output, red_zone: int = _RED_ZONE
    ) -> None:
        self.function = function
        self.frame = frame
        self.output = output
        self.pushed = [RBP, *frame.saved] if function.has_dynamic_stack else frame.saved
        pushed = 8 * (1 + len(self.pushed))
        self.reserved = frame.size + -(frame.size + pushed) % 16 if frame.size else 0
        if frame.makes_calls and not frame.size:
            self.reserved = pushed % 16
        if self.reserved > _LARGEST_FRAME:
            message = f"the local variables of '{function.source.name}' take more than 2 GiB"
            raise CompileError(message, function.source.location)
        if function.has_dynamic_stack:
            self.base, self.bottom, self.top = RBP, 16 - pushed - self.reserved, 16
        elif not frame.makes_calls and self.reserved <= red_zone:
            self.base, self.bottom, self.top = RSP, -self.reserved, pushed
            self.reserved = 0
        else:
            self.base, self.bottom, self.top = RSP, 0, self.reserved + pushed
        places = [(DWARF_NUMBERS[r], -16 - 8 * n) for n, r in enumerate(self.pushed)]
        self._saved = (*_NO_FRAME[2], *places)
        self._framed = (DWARF_NUMBERS[self.base], self.top, self._saved)
        self._smashed = -1  # The label of the code that reports a smashed guard.

    def _op(self, name: str, *operands: object) -> None:
        self.output.emit(FORMS[name], *operands)

    def _describe(self, depth: int, has_frame_pointer: bool, saved: int) -> None:
        """rsp is `depth` bytes below the CFA, and so many registers have their copies."""
        register, offset = (RBP, 16) if has_frame_pointer else (RSP, depth)
        self.output.unwind((DWARF_NUMBERS[register], offset, self._saved[: 1 + saved]))

    def place_variables(self) -> None:
        from saphir.objects.dwarf.record import is_large

        taken, offsets = Arguments(), []
        for param in self.function.source.signature.params:
            if taken.take_register(param) == ON_STACK:
                offsets += [taken.take_stack(param)] * is_large(param)
        self.output.place_slots(self.function, self.bottom - self.top, offsets)

    def begin_block(self, block: MachineBlock) -> None:
        self.output.unwind(self._framed if self.frame.is_set_up_before(block) else _NO_FRAME)

    def prologue(self) -> None:
        uses_rbp, depth = self.base == RBP, 8
        for count, register in enumerate(self.pushed, 1):
            self._op("push64_r", register)
            depth += 8
            self._describe(depth, uses_rbp and count > 1, count)
            if uses_rbp and count == 1:
                self._op("mov64_rr", RBP, RSP)
                self._describe(depth, True, count)
        self._reserve(depth)
        if self.frame.guard is not None:
            self._op("movfs64_rm", _SCRATCH, _CANARY)
            self._op("mov64_mr", self._place(self.frame.guard), _SCRATCH)
            self._op("xor32_rr", _SCRATCH, _SCRATCH)  # A copy of the canary might leak.

    def _reserve(self, depth: int) -> None:
        """Lower rsp page by page. A call or a probe follows the rest, which is less than a page."""
        uses_rbp, count = self.base == RBP, len(self.pushed)
        pages, rest = divmod(self.reserved, PROBE_INTERVAL)
        if self.frame.size > LARGEST_UNROLLED_FRAME:
            depth += pages * PROBE_INTERVAL
            self._op("lea64_rm", _SCRATCH, Memory(RSP, offset=-pages * PROBE_INTERVAL))
            if not uses_rbp:
                self.output.unwind((DWARF_NUMBERS[_SCRATCH], depth, self._saved))
            again = self.output.new_label()
            self.output.bind(again)
            self._op("sub64_ri", RSP, PROBE_INTERVAL)
            self._probe()
            self._op("cmp64_rr", RSP, _SCRATCH)
            self._op("jne_l", again)
            self._describe(depth, uses_rbp, count)
        else:
            for _ in range(pages):
                self._op("sub64_ri", RSP, PROBE_INTERVAL)
                depth += PROBE_INTERVAL
                self._describe(depth, uses_rbp, count)
                self._probe()
        if rest:
            self._op("sub64_ri", RSP, rest)
            self._describe(depth + rest, uses_rbp, count)

    def _probe(self) -> None:
        """Only read, since rsp may point at a variable that another thread is writing."""
        self._op("test32_mr", Memory(RSP), RSP)

    def allocate(self, result: int, size: int) -> None:
        output = self.output
        step, test = output.new_label(), output.new_label()
        if result != size:
            self._op("mov64_rr", result, size)
        self._op("jmp_l", test)
        output.bind(step)
        self._op("sub64_ri", RSP, PROBE_INTERVAL)
        self._op("sub64_ri", result, PROBE_INTERVAL)
        output.bind(test)
        self._probe()
        self._op("cmp64_ri", result, PROBE_INTERVAL)
        self._op("jae_l", step)
        self._op("sub64_rr", RSP, result)
        # The outgoing arguments move down with rsp, and leave their old room to the new block.
        self._op("lea64_rm", result, Memory(RSP, offset=self.function.outgoing.size))

    def epilogue(self, block: MachineBlock) -> None:
        """A popped register's copy stays good in the red zone, so its rule need not change."""
        if block not in self.frame.blocks:
            return
        if self.frame.guard is not None:
            if self._smashed < 0:
                self._smashed = self.output.new_label()
            self._op("movfs64_rm", _SCRATCH, _CANARY)
            self._op("sub64_rm", _SCRATCH, self._place(self.frame.guard))
            self._op("jne_l", self._smashed)
        uses_rbp, count = self.base == RBP, len(self.pushed)
        depth = 8 * (1 + count)
        if uses_rbp:
            self._op("lea64_rm", RSP, Memory(RBP, offset=16 - depth))
        elif self.reserved:
            self._op("add64_ri", RSP, self.reserved)
            self._describe(depth, False, count)
        for register in reversed(self.pushed):
            self._op("pop64_r", register)
            depth -= 8
            self._describe(depth, uses_rbp and depth > 8, count)

    def finish(self) -> None:
        if self._smashed >= 0:
            self.output.bind(self._smashed)
            self.output.unwind(self._framed)
            self._op("call_l", Function("__stack_chk_fail", Signature(())))
            self._op("ud2")

    def _place(self, slot: Slot) -> Memory:
        return Memory(self.base, offset=self.bottom + slot.offset)
