"""Selection for calls, parameters and returns, once the ABI's pass has made them scalar."""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.codegen import machine
from saphir.codegen.legalize.memory import moves
from saphir.codegen.machine import FREE, Address, Constraint, Instruction, Slot
from saphir.codegen.select import NONE
from saphir.ir import ops
from saphir.ir.graph import Value, const
from saphir.ir.module import Function, returns_twice
from saphir.ir.types import F128, I1, I8, I32, I64, PTR, Aggregate, Signature, Type
from saphir.support.diagnostics import CompileError
from saphir.targets.aarch64 import pseudo, varargs
from saphir.targets.aarch64.abi import ARGUMENT_REGISTERS, ON_STACK, Arguments, is_simd
from saphir.targets.aarch64.registers import (
    CALLEE,
    CALLEE_SAVED,
    CALLER_SAVED,
    HALF_SAVED,
    RESULT_POINTER,
    V,
    X,
)
from saphir.targets.aarch64.select.idioms import Idioms
from saphir.targets.aarch64.select.operands import Memory

# The save area of a variadic function has the vector registers first, for their alignment.
_VECTORS_END = 16 * ARGUMENT_REGISTERS
_INTEGERS_END = _VECTORS_END + 8 * ARGUMENT_REGISTERS


class _Layout:
    """Where the arguments of a signature go: by index, in a register or at a stack offset."""

    __slots__ = ("in_registers", "on_stack", "taken")

    def __init__(self, signature: Signature, is_apple: bool) -> None:
        self.taken = Arguments(is_apple)
        hidden = int(signature.returned is not None)
        self.in_registers = [(0, RESULT_POINTER)] * hidden
        self.on_stack: list[tuple[int, Type | Aggregate, int]] = []
        for index, param in enumerate(signature.params):
            is_named = signature.fixed is None or index < signature.fixed
            register = self.taken.take_register(param, is_named)
            if register == ON_STACK:
                offset = self.taken.take_stack(param, is_named)
                self.on_stack.append((hidden + index, param, offset))
            else:
                self.in_registers.append((hidden + index, register))


def _at(slot: Slot, offset: int) -> Memory:
    return Memory(Address(offset=offset, slot=slot), [])


class Calls(Idioms):
    def __init__(self, function: Function, analyses: Analyses) -> None:
        super().__init__(function, analyses)
        self._is_apple = "apple" in analyses.target.features
        self._own = _Layout(function.signature, self._is_apple)
        self.static_chain = NONE
        self._save_area: Slot | None = None
        self.machine.incoming.size = self._own.taken.stack

    def address_of(self, place: Memory, into: int = NONE) -> int:
        into = self.new_register(PTR) if into == NONE else into
        self.code.append(
            Instruction(pseudo.ADDRESS, [into], [], (), place.address, None, self.location)
        )
        return into

    # This function's own arguments and results.

    def enter(self) -> None:
        params = [self.registers[param.id] for param in self.machine.source.entry.params]
        incoming = [(params[i], fixed) for i, fixed in self._own.in_registers if params[i] != NONE]
        if self.static_chain != NONE:
            incoming.append((self.static_chain, CALLEE))
        if self._save_area is not None:
            incoming += self._save_registers(self._save_area)
        constraint = Constraint(defs=tuple([fixed for _, fixed in incoming]))
        self.append(machine.ENTRY, [register for register, _ in incoming], [], constraint)
        self.code.insert(0, self.code.pop())

        for index, param, offset in self._own.on_stack:
            if params[index] == NONE:
                continue
            place = _at(self.machine.incoming, offset)
            if isinstance(param, Aggregate):
                self.address_of(place, params[index])
            else:
                self.load(I8 if param is I1 else param, place, params[index])
            # Nothing overwrites an argument, so there is no need to spill it.
            self.machine.recipes[params[index]] = self.code[-1]

    def _save_registers(self, area: Slot) -> list[tuple[int, int]]:
        """Store the registers that may hold variadic arguments, and return them."""
        saved, taken = [], self._own.taken
        for number in range(taken.integers, ARGUMENT_REGISTERS):
            saved.append((self.new_register(I64), X[number]))
            self.emit("STR64", I64, [saved[-1][0], _at(area, _VECTORS_END + 8 * number)])
        for number in range(taken.floats, ARGUMENT_REGISTERS):
            saved.append((self.new_register(F128), V[number]))
            self.emit("STRF128", F128, [saved[-1][0], _at(area, 16 * number)])
        return saved

    def va_start(self, value: Value) -> None:
        va_list, taken = self.near(value.args[0]), self._own.taken
        pointers = [(varargs.STACK, _at(self.machine.incoming, taken.stack + -taken.stack % 8))]
        if not self._is_apple:
            if self._save_area is None:
                self._save_area = self.machine.new_slot(_INTEGERS_END, 16)
            pointers.append((varargs.GR_TOP, _at(self._save_area, _INTEGERS_END)))
            pointers.append((varargs.VR_TOP, _at(self._save_area, _VECTORS_END)))
            for member, size, used in (
                (varargs.GR_OFFSET, 8, taken.integers),
                (varargs.VR_OFFSET, 16, taken.floats),
            ):
                self.store(va_list.plus(member), const(I32, size * (used - ARGUMENT_REGISTERS)))
        for member, place in pointers:
            self.emit("STR64", PTR, [self.address_of(place), va_list.plus(member)])

    def leave(self, value: Value) -> None:
        call = value.prev
        if call is not None and call.op is ops.CALL and self._is_tail_call(call, value):
            self.covered = self.root = call
            self.location = call.location
            layout = _Layout(call.aux, self._is_apple)
            uses, fixed, symbol = self._pass_registers(call, layout, CALLEE)
            self.append(machine.TAIL_CALL, [], uses, Constraint(tuple(fixed)), symbol)
            return
        constraint = Constraint(self._result_registers(value.args))
        self.append(machine.RETURN, [], [self._passed(r) for r in value.args], constraint)

    def _is_tail_call(self, call: Value, leave: Value) -> bool:
        level = self.analyses.context.options.level
        if level < 2 or self.exposes_frame or self.machine.calls_setjmp:
            return False
        matches = not leave.args or leave.args == list(call.results or (call,))
        return matches and not _Layout(call.aux, self._is_apple).on_stack

    def _result_registers(self, results: list[Value]) -> tuple[int, ...]:
        places = Arguments(False)
        registers = tuple([places.take_register(result.type, True) for result in results])
        if ON_STACK in registers:
            raise CompileError("AArch64 cannot return so many values", self.location)
        return registers

    def _passed(self, value: Value) -> int:
        """Other compilers count on more than the lowest bit of a boolean."""
        is_dirty = value.type is I1 and not self.is_zero_extended(value)
        return self.boolean(value) if is_dirty else self.own(value)

    # Calls.

    def call(self, call: Value) -> None:
        self.forget_constants()
        layout, outgoing = _Layout(call.aux, self._is_apple), self.machine.outgoing
        for index, param, offset in layout.on_stack:
            self._pass_on_stack(param, call.args[index + 1], _at(outgoing, offset))
        outgoing.size = max(outgoing.size, layout.taken.stack)
        uses, fixed, symbol = self._pass_registers(call, layout, FREE)
        results = list(call.results or (call,)) if call.aux.results else []
        constraint = Constraint(
            tuple(fixed),
            self._result_registers(results),
            CALLER_SAVED | CALLEE_SAVED if returns_twice(call) else CALLER_SAVED,
        )
        self.append(machine.CALL, [self.use(r) for r in results], uses, constraint, symbol)

    def _pass_registers(
        self, call: Value, layout: _Layout, callee_register: int
    ) -> tuple[list[int], list[int], object]:
        """Return the uses of a call, their registers, and the callee if it has a name."""
        uses = [self._passed(call.args[index + 1]) for index, _ in layout.in_registers]
        fixed = [register for _, register in layout.in_registers]
        callee = call.args[0]
        if callee.op is ops.SYMBOL and isinstance(callee.aux, Function):
            return uses, fixed, callee.aux
        return [*uses, self.use(callee)], [*fixed, callee_register], None

    def _pass_on_stack(self, param: Type | Aggregate, value: Value, place: Memory) -> None:
        if isinstance(param, Type):
            self.store(place, value)
            return
        source, plan = self.near(value), moves(param.size)
        assert plan is not None  # A larger aggregate is passed by its address.
        for offset, type in plan:
            piece = self.load(type, source.plus(offset))
            self.emit("STRF128" if is_simd(type) else "STRb", type, [piece, place.plus(offset)])

    def protect_wide_values(self) -> None:
        """A callee preserves half of v8 to v15. If that is too little for any value, trust none."""
        sizes, recipes = self.machine.sizes, self.machine.recipes
        if 16 not in sizes:
            return
        calls, crosses = [], False
        for block in self.machine.blocks:
            fresh = set(block.params)  # Defined since the last call, in this block.
            for instruction in block.instructions:
                uses = instruction.uses
                if instruction is block.instructions[-1]:
                    uses = uses + [arg for edge in block.succs for arg in edge.args]
                crosses |= any(sizes[r] > 8 and r not in fresh and r not in recipes for r in uses)
                if instruction.form is machine.CALL:
                    calls.append(instruction)
                    fresh.clear()
                fresh.update(instruction.defs)
        for call in calls if crosses else ():
            assert call.constraint is not None
            call.constraint.clobbers |= HALF_SAVED
