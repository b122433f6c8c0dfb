"""Sends each instruction to its rules or its method."""

from __future__ import annotations

from saphir.codegen.machine import MachineFunction
from saphir.ir import ops
from saphir.ir.graph import Value
from saphir.ir.ops import Op
from saphir.support.diagnostics import CompileError
from saphir.targets.aarch64.select import scalars_generated
from saphir.targets.aarch64.select.combine import combine
from saphir.targets.aarch64.select.special import Special

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


class Dispatch(Special):
    def run(self) -> MachineFunction:
        """Translate a legalized function. Its constants may become variables of the module."""
        function = super().run()
        if self.analyses.context.options.level:
            combine(function)
        self.protect_wide_values()
        # Apple asks for a chain of frame records.
        function.has_dynamic_stack |= "apple" in self.analyses.target.features
        return function

    def select(self, value: Value) -> None:
        op = value.op
        method = _METHODS.get(op)
        if method is not None:
            method(self, value)
            return
        matcher = scalars_generated.MATCHERS.get(op)
        if matcher is None or matcher(value, self) is None:
            type = value.args[-1].type if value.args else value.type
            raise CompileError(f"this processor has no code for {op} of {type}", value.location)


_METHODS: dict[Op, Callable[[Dispatch, Value], None]] = {
    ops.LOAD: Dispatch.access,
    ops.STORE: Dispatch.access,
    ops.VOLATILE_LOAD: Dispatch.access,
    ops.VOLATILE_STORE: Dispatch.access,
    ops.ATOMIC_LOAD: Dispatch.atomic_access,
    ops.ATOMIC_STORE: Dispatch.atomic_access,
    ops.ATOMIC_RMW: Dispatch.atomic_update,
    ops.ATOMIC_CAS: Dispatch.atomic_swap,
    ops.FENCE: Dispatch.fence,
    ops.NATIVE: Dispatch.native,
    ops.ASM: Dispatch.assembly,
    ops.PREFETCH: Dispatch.prefetch,
    ops.FRAME_ADDRESS: Dispatch.frame_record,
    ops.RETURN_ADDRESS: Dispatch.frame_record,
    ops.ALLOCA: Dispatch.alloca,
    ops.STACK_SAVE: Dispatch.stack_save,
    ops.STACK_RESTORE: Dispatch.stack_restore,
    ops.VA_START: Dispatch.va_start,
    ops.CALL: Dispatch.call,
    ops.JUMP: Dispatch.jump,
    ops.BRANCH: Dispatch.branch,
    ops.SWITCH: Dispatch.jump_table,
    ops.INDIRECT_JUMP: Dispatch.indirect_jump,
    ops.RETURN: Dispatch.leave,
    ops.UNREACHABLE: Dispatch.stop,
    ops.TRAP: Dispatch.stop,
}
