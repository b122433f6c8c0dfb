"""Selection for atomic accesses, and for the instructions that a program asks for by name."""

from __future__ import annotations

from saphir.codegen.legalize.thread_locals import LOOK_UP
from saphir.codegen.machine import CALL, FREE, Address, Constraint, Instruction
from saphir.ir import ops
from saphir.ir.graph import Value
from saphir.ir.module import Function, Symbol
from saphir.ir.types import I32, I64, PTR, Signature
from saphir.support.diagnostics import CompileError
from saphir.targets.x86_64.features import require
from saphir.targets.x86_64.instructions import FORMS
from saphir.targets.x86_64.registers import CALLER_SAVED, RAX
from saphir.targets.x86_64.select.calls import Calls
from saphir.targets.x86_64.select.idioms import DIVIDE
from saphir.targets.x86_64.select.operands import Memory

_SWAP = Constraint(uses=(FREE, RAX), defs=(RAX,))
_LOOK_UP = Constraint(defs=(RAX,), clobbers=CALLER_SAVED)
_PREFETCHES = ("PREFETCHNTA", "PREFETCHT2", "PREFETCHT1", "PREFETCHT0")

# By the name that `native` gives: the stem, the feature that brings it, and how many operands.
_NATIVES = {
    **{name: (name.upper() + "n", "bmi2", 2) for name in ("pdep", "pext", "bzhi")},
    "bextr": ("BEXTRn", "bmi1", 2),
    **{f"crc32{size}": (f"CRC32{size.upper()}", "crc32", 2) for size in "bwlq"},
    **{name: (name.upper() + "n", "sse2", 1) for name in ("cvtss2si", "cvtsd2si")},
    **{name: (name.upper() + "n", "sse2", 1) for name in ("cvttss2si", "cvttsd2si")},
}


class Special(Calls):
    """Every store of x86-64 releases and every load acquires, so only `seq_cst` costs more."""

    def atomic_load(self, value: Value) -> None:
        self.load(value.type, self.mem(value.args[0]), self.result)

    def atomic_store(self, value: Value) -> None:
        address, stored = value.args
        if value.aux == "seq_cst":
            self._exchange("xchg", address, self.own(stored), self.new_register(I64))
        else:
            self.store(self.mem(address), stored)

    def atomic_update(self, value: Value) -> None:
        (address, operand), update, type = value.args, value.aux[0], value.type
        if update != "xchg" and not value.uses:
            self.emit(f"LOCK_{update.upper()}b", type, [self.mem(address), self.ri(operand)])
            return
        register = self.own(operand)
        if update == "sub":
            register = self.emit("NEGn", type, [register])
        name = "xchg" if update == "xchg" else "lock_xadd"
        self._exchange(name, address, register, self.use(value))

    def _exchange(self, name: str, address: Value, given: int, taken: int) -> None:
        memory, row = self.mem(address), FORMS[f"{name}{self.root.args[1].type.bits}_mr"]
        uses = [given, *memory.registers]
        self.code.append(Instruction(row, [taken], uses, None, memory.address, None, self.location))

    def atomic_swap(self, value: Value) -> None:
        memory, row = self.mem(value.args[0]), FORMS[f"lock_cmpxchg{value.type.bits}_mr"]
        uses = [self.use(value.args[2]), self.own(value.args[1]), *memory.registers]
        self.code.append(
            Instruction(row, [self.use(value)], uses, None, memory.address, _SWAP, self.location)
        )

    def fence(self, value: Value) -> None:
        if value.aux == "seq_cst":
            self.bare("mfence")

    def prefetch(self, value: Value) -> None:
        self.emit(_PREFETCHES[value.aux], I32, [self.mem(value.args[0])])

    def frame_record(self, value: Value) -> None:
        """The record is the caller's frame pointer and the return address, below the arguments."""
        if value.op is ops.FRAME_ADDRESS:
            self.machine.has_dynamic_stack = True
        stem, offset = ("LEA64", -16) if value.op is ops.FRAME_ADDRESS else ("MOV64", -8)
        place = Memory(Address(offset=offset, slot=self.machine.incoming), [])
        self.emit(stem, PTR, [place], self.result)

    def native(self, value: Value) -> None:
        name, args = value.aux, value.args
        if name == LOOK_UP and args[0].op is ops.SYMBOL:
            self._look_up(args[0].aux)
            return
        if name == "static_chain" and value.type is PTR and self.analyses.target.is_microsoft:
            self.emit("MOV64", PTR, [self.static_chain()], self.result)
            return
        if name == "div" and [arg.type for arg in args] == [I64] * 3:  # high, low, divisor
            defs, uses = [self.result, self.new_register(I64)], [self.own(a) for a in args[::-1]]
            self.append(FORMS["div64_r"], defs, uses, DIVIDE)
            return
        stem, feature, count = _NATIVES.get(name, ("", "", 0))
        takes_floats = name.startswith("cvt")
        if len(args) != count or any(arg.type.is_float != takes_floats for arg in args):
            raise CompileError(f"x86-64 has no instruction '{name}' for these types", self.location)
        require(self.features, feature, name, self.location)
        self.emit(stem, value.type, [self.own(args[0]), *map(self.use, args[1:])], self.result)

    def _look_up(self, variable: Symbol) -> None:
        """Find a thread-local variable by the general-dynamic model."""
        self.forget_constants()
        module, name = self.analyses.module, "__tls_get_addr"
        if name not in module.symbols:
            module.add(Function(name, Signature((PTR,), (PTR,))))
        self.append(CALL, [self.result], [], _LOOK_UP, module.symbols[name])
        self.code[-1].address = Address(symbol=variable, relocation="tlsgd")

    def assembly(self, value: Value) -> None:
        from saphir.targets.x86_64.select.assembly import select_assembly

        select_assembly(self, value)
