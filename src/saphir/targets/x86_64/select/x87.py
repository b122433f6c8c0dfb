"""Selection for f80. Each value has a slot, and the x87 stack is empty between instructions."""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.codegen.machine import Instruction
from saphir.ir import ops
from saphir.ir.graph import Value
from saphir.ir.module import Function
from saphir.ir.types import F80, I16, I32
from saphir.targets.x86_64.instructions import FORMS
from saphir.targets.x86_64.select.operands import Immediate, Memory, Operands

_ARITHMETIC = {
    ops.FADD: "faddp",
    ops.FSUB: "fsubp",
    ops.FMUL: "fmulp",
    ops.FDIV: "fdivp",
    ops.FNEG: "fchs",
    ops.FABS: "fabs",
    ops.FSQRT: "fsqrt",
}
_CONDITIONS = {ops.FEQ: "e_and_np", ops.FNE: "ne_or_p", ops.FLT: "a", ops.FLE: "ae"}

_ROUND_TO_ZERO = 0x0C00
_IN_MEMORY = -2  # In place of a register: the value is needed, in its slot.


class X87(Operands):
    def __init__(self, function: Function, analyses: Analyses) -> None:
        super().__init__(function, analyses)
        self.homes: dict[Value, Memory] = {}
        self._scratch: Memory | None = None

    def home(self, value: Value) -> Memory:
        """Return where an f80 is kept, and so see to it that it is computed."""
        if value.op is ops.CONST:
            return self.pooled(value)
        if value not in self.homes:
            self.homes[value] = self.temporary(16)
            self.registers[value.id] = _IN_MEMORY
        return self.homes[value]

    def scratch(self) -> Memory:
        """The way between the x87 and the other registers."""
        if self._scratch is None:
            self._scratch = self.temporary(16)
        return self._scratch

    def x87(self, name: str, memory: Memory) -> None:
        row, uses = FORMS[f"{name}_m"], memory.registers.copy()
        self.code.append(Instruction(row, [], uses, None, memory.address, None, self.location))

    def push(self, value: Value) -> None:
        folds = value.op is ops.LOAD and self.can_fold(value)
        self.x87("fld80", self.mem(value.args[0]) if folds else self.home(value))

    def pop(self, value: Value) -> None:
        if value in self.homes:
            self.x87("fstp80", self.homes[value])
        else:
            self.bare("fstp_st0")

    def compare_x87(self, compare: Value) -> str:
        self.push(compare.args[0])
        self.push(compare.args[1])
        self.bare("fucomip")
        self.bare("fstp_st0")
        return _CONDITIONS[compare.op]

    def produce_x87(self, value: Value) -> None:
        """Select an instruction whose result is an f80."""
        op, operand = value.op, value.args[0]
        if op in _ARITHMETIC:
            for arg in value.args:
                self.push(arg)
            self.bare(_ARITHMETIC[op])
        elif op is ops.FPEXT or op is ops.SITOFP:
            self.store(self.scratch(), operand)
            self.x87(f"{'fld' if op is ops.FPEXT else 'fild'}{operand.type.bits}", self.scratch())
        else:
            assert op.shape == "load", op
            self.x87("fld80", self.mem(operand))
        self.pop(value)

    def consume_x87(self, value: Value) -> None:
        """Select a store or a conversion of an f80."""
        assert value.args[-1].type is F80
        self.push(value.args[-1])
        if value.op.shape == "store":
            self.x87("fstp80", self.mem(value.args[0]))
            return
        scratch, bits = self.scratch(), value.type.bits
        if value.op is ops.FPTRUNC:
            self.x87(f"fstp{bits}", scratch)
        elif self.has("sse3"):
            self.x87(f"fisttp{bits}", scratch)
        else:
            saved, changed = scratch.plus(8), scratch.plus(10)
            self.x87("fnstcw", saved)
            control = self.emit("OR32", I32, [self.load(I16, saved), Immediate(_ROUND_TO_ZERO)])
            self.emit("MOV16", I16, [changed, control])
            self.x87("fldcw", changed)
            self.x87(f"fistp{bits}", scratch)
            self.x87("fldcw", saved)
        self.load(value.type, scratch, self.result)
