"""Selection for calls, parameters and returns, once `abi.py` has made them scalar."""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.codegen import machine
from saphir.codegen.legalize.memory import moves
from saphir.codegen.machine import FREE, Address, Constraint, Slot
from saphir.codegen.select import NONE
from saphir.ir import ops
from saphir.ir.graph import Value, const
from saphir.ir.module import Function, returns_twice
from saphir.ir.types import F80, I1, I8, I32, I64, PTR, Aggregate, Signature, Type, vector
from saphir.support.diagnostics import CompileError
from saphir.targets.x86_64 import varargs
from saphir.targets.x86_64.classify import (
    FLOAT_ARGUMENTS,
    FLOAT_RESULTS,
    INTEGER_ARGUMENTS,
    INTEGER_RESULTS,
    ON_STACK,
    Arguments,
    uses_sse,
)
from saphir.targets.x86_64.instructions import FORMS
from saphir.targets.x86_64.microsoft import abi as microsoft
from saphir.targets.x86_64.microsoft import registers as microsoft_registers
from saphir.targets.x86_64.registers import (
    CALLEE_SAVED,
    CALLER_SAVED,
    R10,
    R11,
    RAX,
    RCX,
    RDI,
    RDX,
    RSI,
    XMM0,
    mask,
)
from saphir.targets.x86_64.select.idioms import Idioms
from saphir.targets.x86_64.select.operands import Immediate, Memory

_BLOCK_COPY = Constraint(uses=(RDI, RSI, RCX), clobbers=mask(RDI, RSI, RCX))


class _Layout:
    """Where the arguments of a signature go: by index, in a register or at a stack offset."""

    __slots__ = ("in_registers", "on_stack", "taken")

    def __init__(self, signature: Signature, is_microsoft: bool) -> None:
        self.taken = microsoft.Positions() if is_microsoft else Arguments()
        self.in_registers: list[tuple[int, int]] = []
        self.on_stack: list[tuple[int, int]] = []
        for index, param in enumerate(signature.params):
            register = self.taken.take_register(param)
            if register == ON_STACK:
                self.on_stack.append((index, self.taken.take_stack(param)))
            else:
                self.in_registers.append((index, register))


def _at(slot: Slot, offset: int) -> Memory:
    return Memory(Address(offset=offset, slot=slot), [])


class Calls(Idioms):
    def __init__(self, function: Function, analyses: Analyses) -> None:
        super().__init__(function, analyses)
        self._is_microsoft = analyses.target.is_microsoft
        self._own = self._layout(function.signature)
        self._static_chain = NONE
        self._save_area: Slot | None = None
        self.claims_rbp: Value | None = None  # An `asm` that names the frame pointer's register.
        self.machine.incoming.size = self._own.taken.stack
        for index, offset in self._own.on_stack:
            if function.entry.params[index].type is F80:
                self.homes[function.entry.params[index]] = _at(self.machine.incoming, offset)

    def _layout(self, signature: Signature) -> _Layout:
        return _Layout(signature, self._is_microsoft)

    # This function's own arguments and results.

    def enter(self) -> None:
        function = self.machine.source
        params = [self.registers[param.id] for param in function.entry.params]
        incoming = [(params[i], fixed) for i, fixed in self._own.in_registers if params[i] != NONE]
        if self._static_chain != NONE:
            incoming.append((self._static_chain, R10))
        if self._save_area is self.machine.incoming:
            incoming += self._fill_home_area()
        elif self._save_area is not None:
            incoming += self._save_registers(self._save_area)
        constraint = Constraint(defs=tuple([fixed for _, fixed in incoming]))
        self.append(machine.ENTRY, [register for register, _ in incoming], [], constraint)
        self.code.insert(0, self.code.pop())

        for index, offset in self._own.on_stack:
            param, place = function.signature.params[index], _at(self.machine.incoming, offset)
            if params[index] == NONE:
                continue
            if isinstance(param, Aggregate):
                self.emit("LEA64", PTR, [place], params[index])
            else:
                self.load(I8 if param is I1 else param, place, params[index])
            # Nothing overwrites an argument, so there is no need to spill it.
            if not self.code[-1].uses:
                self.machine.recipes[params[index]] = self.code[-1]

    def _save_registers(self, area: Slot) -> list[tuple[int, int]]:
        """Store the registers that may hold variadic arguments, and return them."""
        saved, taken, xmm = [], self._own.taken, vector(I8, 16)
        for number in range(taken.integers, len(INTEGER_ARGUMENTS)):
            saved.append((self.new_register(I64), INTEGER_ARGUMENTS[number]))
            self.emit("MOV64", I64, [_at(area, 8 * number), saved[-1][0]])
        for number in range(taken.floats, len(FLOAT_ARGUMENTS)):
            saved.append((self.new_register(xmm), FLOAT_ARGUMENTS[number]))
            self.emit("MOVUPS", xmm, [_at(area, varargs.GP_END + 16 * number), saved[-1][0]])
        return saved

    def _fill_home_area(self) -> list[tuple[int, int]]:
        saved = []
        for position in range(self._own.taken.integers, len(microsoft.INTEGER_ARGUMENTS)):
            saved.append((self.new_register(I64), microsoft.INTEGER_ARGUMENTS[position]))
            self.emit("MOV64", I64, [_at(self.machine.incoming, 8 * position), saved[-1][0]])
        return saved

    def static_chain(self) -> int:
        """Return what r10 held at the entry, which Microsoft's prologue leaves alone."""
        if self._static_chain == NONE:
            self._static_chain = self.new_register(PTR)
        return self._static_chain

    def va_start(self, value: Value) -> None:
        if self._is_microsoft:
            self._save_area, taken = self.machine.incoming, self._own.taken
            rest = _at(self._save_area, 8 * taken.integers + taken.stack - microsoft.HOME_AREA)
            self.emit("MOV64", PTR, [self.mem(value.args[0]), self.emit("LEA64", PTR, [rest])])
            return
        if self._save_area is None:
            self._save_area = self.machine.new_slot(varargs.FP_END, 16)
        va_list, taken = self.mem(value.args[0]), self._own.taken
        self.store(va_list.plus(varargs.GP_OFFSET), const(I32, 8 * taken.integers))
        self.store(va_list.plus(varargs.FP_OFFSET), const(I32, varargs.GP_END + 16 * taken.floats))
        for member, place in (
            (varargs.OVERFLOW_AREA, _at(self.machine.incoming, taken.stack)),
            (varargs.SAVE_AREA, _at(self._save_area, 0)),
        ):
            self.emit("MOV64", PTR, [va_list.plus(member), self.emit("LEA64", PTR, [place])])

    def leave(self, value: Value) -> None:
        call = value.prev
        if call is not None and call.op is ops.CALL and self._is_tail_call(call, value):
            self.covered = self.root = call
            self.location = call.location
            uses, fixed, symbol = self._pass_registers(call, self._layout(call.aux), R11)
            self.append(machine.TAIL_CALL, [], uses, Constraint(tuple(fixed)), symbol)
            return
        for result in reversed(value.args):
            if result.type is F80:
                self.push(result)
        results = [result for result in value.args if result.type is not F80]
        constraint = Constraint(self._result_registers([result.type for result in results]))
        self.append(machine.RETURN, [], [self._passed(result) for result in results], constraint)

    def _is_tail_call(self, call: Value, leave: Value) -> bool:
        if (
            self.analyses.context.options.level < 2
            or self.exposes_frame
            or self.machine.calls_setjmp
        ):
            return False
        if self._is_microsoft and call.args[0].op is not ops.SYMBOL:
            return False  # Its unwinder would not take a jump by a register for an epilogue's end.
        if leave.args:
            matches = leave.args == list(call.results or (call,))
        else:
            matches = F80 not in call.aux.results  # That one must be popped.
        return matches and not self._layout(call.aux).on_stack

    def _result_registers(self, types: list[Type]) -> tuple[int, ...]:
        integers, floats = list(INTEGER_RESULTS), list(FLOAT_RESULTS)
        registers = []
        for type in types:
            free = floats if uses_sse(type) else integers
            if not free:
                raise CompileError("x86-64 cannot return so many values", self.location)
            registers.append(free.pop(0))
        return tuple(registers)

    def _passed(self, value: Value) -> int:
        """Other compilers count on more than the lowest byte of a boolean."""
        if value.type is I1 and not self.is_zero_extended(value):
            return self.emit("MOVZX32_8", I32, [self.use(value)])
        return self.own(value)

    # Calls.

    def call(self, call: Value) -> None:
        self.forget_constants()
        layout = self._layout(call.aux)
        saved = self._align_stack(layout.taken.stack_align)
        for index, offset in layout.on_stack:
            self._pass_on_stack(call.aux.params[index], call.args[index + 1], offset)
        outgoing = self.machine.outgoing
        outgoing.size = max(outgoing.size, layout.taken.stack)
        uses, fixed, symbol = self._pass_registers(call, layout, FREE)

        results = list(call.results or (call,)) if call.aux.results else []
        in_registers = [result for result in results if result.type is not F80]
        lost = microsoft_registers.CALLER_SAVED if self._is_microsoft else CALLER_SAVED
        constraint = Constraint(
            tuple(fixed),
            self._result_registers([result.type for result in in_registers]),
            CALLER_SAVED | CALLEE_SAVED if returns_twice(call) else lost,
        )
        self.append(machine.CALL, [self.use(r) for r in in_registers], uses, constraint, symbol)
        for result in results:
            if result.type is F80:
                self.pop(result)
        if saved != NONE:
            self.append(machine.STACK_RESTORE, [], [saved])

    def _pass_registers(
        self, call: Value, layout: _Layout, callee_register: int
    ) -> tuple[list[int], list[int], object]:
        """Return the uses of a call, their registers, and the callee if it has a name."""
        uses = [self._passed(call.args[index + 1]) for index, _ in layout.in_registers]
        fixed = [register for _, register in layout.in_registers]
        if self._is_microsoft:
            self._pass_microsofts_extras(call, uses, fixed)
        elif call.aux.fixed is not None:
            uses.append(self.own(const(I32, layout.taken.floats)))
            fixed.append(RAX)
        callee = call.args[0]
        if callee.op is ops.SYMBOL and isinstance(callee.aux, Function):
            return uses, fixed, callee.aux
        return [*uses, self.use(callee)], [*fixed, callee_register], None

    def _pass_microsofts_extras(self, call: Value, uses: list[int], fixed: list[int]) -> None:
        if returns_twice(call) and len(uses) == 1:
            # `setjmp` takes the frame to unwind to. With none, `longjmp` just restores registers.
            uses.append(self.own(const(I64, 0)))
            fixed.append(RDX)
        elif call.aux.fixed is not None:  # `va_arg` sees only the integer registers.
            for position, register in enumerate(fixed.copy()):
                if register >= XMM0:
                    uses.append(self.emit("MOVQ_FROM_XMM", I64, [uses[position]]))
                    fixed.append(microsoft.INTEGER_ARGUMENTS[position])

    def _align_stack(self, align: int) -> int:
        """Lower the stack pointer for an argument that needs it, and return its old value."""
        if align <= 16:
            return NONE
        self.machine.has_dynamic_stack = True
        saved = self.new_register(PTR)
        self.append(machine.STACK_SAVE, [saved], [])
        self.append(
            machine.STACK_RESTORE, [], [self.emit("AND64", I64, [saved, Immediate(-align)])]
        )
        return saved

    def _pass_on_stack(self, param: Type | Aggregate, value: Value, offset: int) -> None:
        place = _at(self.machine.outgoing, offset)
        if isinstance(param, Aggregate):
            self._copy(place, self.mem(value), param.size)
        elif param is F80:
            self.push(value)
            self.x87("fstp80", place)
        elif param.is_float or param.is_vector or self.is_immediate(value):
            self.store(place, value)
        else:
            self.emit("MOV64", I64, [place, self._passed(value)])

    def _copy(self, target: Memory, source: Memory, size: int) -> None:
        """A call of `memcpy` would overwrite the arguments that are in place already."""
        # The source has often just been written field by field, which would stall a wider load.
        plan = moves(size, 8 if size <= 32 else 16)
        if plan is None:
            pointers = [self.emit("LEA64", PTR, [place]) for place in (target, source)]
            self.append(
                FORMS["rep_movsb"], [], [*pointers, self.own(const(I64, size))], _BLOCK_COPY
            )
        for offset, type in plan or ():
            piece = self.load(type, source.plus(offset))
            self.emit("MOVUPS" if type.is_vector else "MOVb", type, [target.plus(offset), piece])
