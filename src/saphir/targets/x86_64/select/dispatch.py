"""Sends each instruction to its rules or its method, and selects the terminators."""

from __future__ import annotations

from saphir.codegen.machine import MachineFunction
from saphir.ir import ops
from saphir.ir.graph import Value
from saphir.ir.ops import Op
from saphir.ir.types import F80
from saphir.support.diagnostics import CompileError
from saphir.targets.x86_64 import pseudo
from saphir.targets.x86_64.select import scalars_generated
from saphir.targets.x86_64.select.comparisons import share_comparisons
from saphir.targets.x86_64.select.special import Special

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


class Dispatch(Special):
    def run(self) -> MachineFunction:
        """Translate a legalized function. Its constants may become variables of the module."""
        machine = super().run()
        has_frame_pointer = machine.has_dynamic_stack or self.analyses.context.options.frame_pointer
        if self.claims_rbp is not None and has_frame_pointer:
            message = "the asm cannot use rbp, which is this function's frame pointer"
            raise CompileError(message, self.claims_rbp.location)
        for block in machine.blocks if self.analyses.context.options.level else ():
            share_comparisons(block)
        return machine

    def select(self, value: Value) -> None:
        op = value.op
        method = _METHODS.get(op)
        if method is not None:
            method(self, value)
            return
        matchers = scalars_generated.MATCHERS
        if value.type is F80:
            self.produce_x87(value)
            return
        elif value.args[-1].type is F80 and op.shape != "float_compare":
            self.consume_x87(value)
            return
        if op not in matchers or matchers[op](value, self) is None:
            message = f"this processor has no code for {op} of {value.args[-1].type}"
            raise CompileError(message, value.location)

    def branch(self, value: Value) -> None:
        for edge in self.block.succs:
            self.link(edge)
        self.append(pseudo.BRANCH, [], [], None, self.condition(value.args[0]))


_METHODS: dict[Op, Callable[[Dispatch, Value], None]] = {
    ops.ALLOCA: Dispatch.alloca,
    ops.STACK_SAVE: Dispatch.stack_save,
    ops.STACK_RESTORE: Dispatch.stack_restore,
    ops.VA_START: Dispatch.va_start,
    ops.CALL: Dispatch.call,
    ops.ATOMIC_LOAD: Dispatch.atomic_load,
    ops.ATOMIC_STORE: Dispatch.atomic_store,
    ops.ATOMIC_RMW: Dispatch.atomic_update,
    ops.ATOMIC_CAS: Dispatch.atomic_swap,
    ops.FENCE: Dispatch.fence,
    ops.PREFETCH: Dispatch.prefetch,
    ops.RETURN_ADDRESS: Dispatch.frame_record,
    ops.FRAME_ADDRESS: Dispatch.frame_record,
    ops.NATIVE: Dispatch.native,
    ops.ASM: Dispatch.assembly,
    ops.JUMP: Dispatch.jump,
    ops.BRANCH: Dispatch.branch,
    ops.SWITCH: Dispatch.jump_table,
    ops.INDIRECT_JUMP: Dispatch.indirect_jump,
    ops.RETURN: Dispatch.leave,
    ops.UNREACHABLE: Dispatch.stop,
    ops.TRAP: Dispatch.stop,
}
