"""Selection for atomic accesses, thread-local variables, and what else has no rule."""

from __future__ import annotations

from saphir.codegen.legalize.thread_locals import LOOK_UP
from saphir.codegen.machine import CALL, Address, Constraint, Instruction
from saphir.codegen.select import NONE
from saphir.ir import ops
from saphir.ir.graph import Value
from saphir.ir.types import I64, PTR, VOID
from saphir.support.diagnostics import CompileError
from saphir.targets.aarch64 import pseudo
from saphir.targets.aarch64.instructions import row
from saphir.targets.aarch64.pseudo import Mode
from saphir.targets.aarch64.registers import X
from saphir.targets.aarch64.select.calls import Calls
from saphir.targets.aarch64.select.operands import Memory

_APART = Constraint(early=True)
# For each update that Armv8.1 has: what is first done to the operand, and the instruction.
_UPDATES = {
    **{"add": ("", "LDADD"), "sub": ("NEGn", "LDADD"), "xchg": ("", "SWP")},
    **{"and": ("MVNn", "LDCLR"), "or": ("", "LDSET"), "xor": ("", "LDEOR")},
    **{name: ("", f"LD{name.upper()}") for name in ("smin", "smax", "umin", "umax")},
}


def _ordering(order: str) -> str:
    from saphir.targets.aarch64.atomics import ORDERINGS  # This adds their rows to the table.

    return ORDERINGS[order].upper()


class Special(Calls):
    def access(self, value: Value) -> None:
        stores = value.type is VOID
        memory = self.mem(value.args[0], (value.args[1] if stores else value).type.size)
        if value.op is not ops.LOAD and value.op is not ops.STORE:
            old = memory.address
            memory.address = Mode(old, old.extension if isinstance(old, Mode) else "", True)
        if stores:
            self.store(memory, value.args[1])
        else:
            self.load(value.type, memory, self.result)

    def atomic_access(self, value: Value) -> None:
        if not _ordering(value.aux):
            self.access(value)
        elif value.op is ops.ATOMIC_LOAD:
            self.emit("LDARb", value.type, [self.use(value.args[0])], self.result)
        else:
            address, stored = value.args
            self.emit("STLRb", stored.type, [self.rz(stored), self.use(address)])

    def atomic_update(self, value: Value) -> None:
        (update, order), type = value.aux, value.type
        address, operand, ordering = *map(self.use, value.args), _ordering(order)
        if "lse" in self.analyses.target.features and update in _UPDATES:
            prepare, stem = _UPDATES[update]
            operand = self.emit(prepare, type, [operand]) if prepare else operand
            self.emit(f"{stem}{ordering}b", type, [operand, address], self.use(value))
        else:
            defs, how = [self.use(value), self.new_register(type)], (update, order, type.bits)
            self.append(pseudo.UPDATE, defs, [address, operand], _APART, how)

    def atomic_swap(self, value: Value) -> None:
        (address, expected, new), ordering = value.args, _ordering(value.aux)
        if "lse" in self.analyses.target.features:
            uses = [self.own(expected), self.rz(new), self.use(address)]
            self.emit(f"CAS{ordering}b", value.type, [*uses], self.use(value))
        else:
            uses, how = [self.use(arg) for arg in value.args], (value.aux, value.type.bits)
            self.append(pseudo.COMPARE_AND_SWAP, [self.use(value)], uses, _APART, how)

    def fence(self, value: Value) -> None:
        if value.aux != "relaxed":
            self.emit("DMB_ISHLD" if value.aux == "acquire" else "DMB_ISH", I64, [])

    def prefetch(self, value: Value) -> None:
        self.emit(f"PRFM{value.aux}", PTR, [self.near(value.args[0])])

    def frame_record(self, value: Value) -> None:
        is_result = value.op is ops.FRAME_ADDRESS
        self.machine.has_dynamic_stack = True
        record = self.use(value) if is_result else self.new_register(PTR)
        self.append(pseudo.FRAME_RECORD, [record], [])
        self.code[-1].address = Address(slot=self.machine.incoming)
        if not is_result:
            self.load(PTR, Memory(Address(True, 0, 8), [record]), self.result)

    def compute_constant(self, value: Value) -> int:
        """Find a thread-local variable, by the local-exec or the initial-exec model."""
        symbol, pointer = value.aux, self._thread_pointer()
        if symbol.is_replaceable(False):
            distance = self.address_of(Memory(Address(symbol=symbol, relocation="gottprel"), []))
            return self.emit("ADD64", PTR, [pointer, distance])
        for name, relocation in (("add_high_rs", "tprel_hi12"), ("add_rs", "tprel_lo12_nc")):
            address, uses = Address(symbol=symbol, relocation=relocation), [pointer]
            pointer = self.new_register(PTR)
            self.code.append(Instruction(row(name), [pointer], uses, (), address))
        return pointer

    def native(self, value: Value) -> None:
        if value.aux == "static_chain" and value.type is PTR:
            if self.static_chain == NONE:
                self.static_chain = self.new_register(PTR)
            self.emit("MOV64", PTR, [self.static_chain], self.result)
        elif value.aux == LOOK_UP and value.args and value.args[0].op is ops.SYMBOL:
            self._look_up(value)
        else:
            raise CompileError(f"AArch64 has no instruction '{value.aux}'", self.location)

    def _look_up(self, value: Value) -> None:
        """A shared library calls the variable's descriptor, which keeps the other registers."""
        distance = self.new_register(PTR)
        self.append(CALL, [distance], [], Constraint(defs=(X[0],)))
        self.code[-1].address = Address(symbol=value.args[0].aux, relocation="tlsdesc")
        self.emit("ADD64", PTR, [self._thread_pointer(), distance], self.result)

    def _thread_pointer(self) -> int:
        if "apple" in self.analyses.target.features:
            raise CompileError("thread-local variables are not supported on macOS", self.location)
        return self.emit("THREAD", PTR, [])

    def assembly(self, value: Value) -> None:
        from saphir.targets.aarch64.atomics import SWAP_PAIR
        from saphir.targets.aarch64.select.assembly import select_assembly

        if value.aux is SWAP_PAIR:
            defs, uses = [*map(self.use, value.results)], [*map(self.use, value.args)]
            self.append(pseudo.SWAP_PAIR, defs, uses, _APART)
        else:
            select_assembly(self, value)
