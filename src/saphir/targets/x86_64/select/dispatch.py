"""Sends each instruction to its rules or its method, and selects the terminators."""

from __future__ import annotations

from saphir.codegen.machine import Constraint, MachineFunction
from saphir.ir import ops
from saphir.ir.graph import Value
from saphir.ir.ops import Op
from saphir.ir.types import F80, I64
from saphir.support.diagnostics import CompileError
from saphir.targets.x86_64 import pseudo
from saphir.targets.x86_64.select import scalars_generated
from saphir.targets.x86_64.select.calls import Calls
from saphir.targets.x86_64.select.comparisons import share_comparisons

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_WITH_SCRATCH = Constraint(early=True)


class Dispatch(Calls):
    def run(self) -> MachineFunction:
        """Translate a legalized function. Its constants may become variables of the module."""
        machine = super().run()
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

    def alloca(self, value: Value) -> None:
        self.machine.has_dynamic_stack = True
        self.append(pseudo.ALLOCA, [self.use(value)], [self.use(value.args[0])])

    def stack_save(self, value: Value) -> None:
        self.machine.has_dynamic_stack = True
        self.append(pseudo.STACK_SAVE, [self.use(value)], [])

    def stack_restore(self, value: Value) -> None:
        self.machine.has_dynamic_stack = True
        self.append(pseudo.STACK_RESTORE, [], [self.use(value.args[0])])

    def jump(self, value: Value) -> None:
        self.link(self.block.succs[0])
        self.append(pseudo.JUMP, [], [])

    def branch(self, value: Value) -> None:
        for edge in self.block.succs:
            self.link(edge)
        self.append(pseudo.BRANCH, [], [], None, self.condition(value.args[0]))

    def jump_table(self, value: Value) -> None:
        default, *numbers = self.link_distinct(self.block.succs)
        table = [default] * (max(value.aux) + 1)
        for case, number in zip(value.aux, numbers, strict=True):
            table[case] = number
        scratch = [self.new_register(I64), self.new_register(I64)]
        self.append(pseudo.JUMP_TABLE, scratch, [self.use(value.args[0])], _WITH_SCRATCH, table)

    def indirect_jump(self, value: Value) -> None:
        self.link_distinct(self.block.succs)
        self.append(pseudo.INDIRECT_JUMP, [], [self.use(value.args[0])])

    def stop(self, value: Value) -> None:
        self.append(pseudo.TRAP if value.op is ops.TRAP else pseudo.UNREACHABLE, [], [])


_METHODS: dict[Op, Callable[[Dispatch, Value], None]] = {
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
